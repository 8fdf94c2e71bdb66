/* Drawing one line of text. */
#ifndef MESHKILN_APP_LABEL_H
#define MESHKILN_APP_LABEL_H

#include "base/context.h"

/* Adds the coverage of centred text to `mask`, which has a byte for each pixel. Text that is too
 * long loses its middle. Characters that cannot be drawn get a warning. Returns false without
 * memory. */
bool draw_label(kiln_context *ctx, const char *text, uint32_t width, uint32_t height,
                uint8_t *mask);

#endif
