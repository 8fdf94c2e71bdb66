#ifndef KILN_FORMATS_RAW_TEXT_H
#define KILN_FORMATS_RAW_TEXT_H

#include "base/buffer.h"

/* Writes `before`, then the numbers as "%09f" would, with spaces between them. */
void kiln_raw_put_floats(kiln_buffer *text, const char *before, const float *values, size_t count);

#endif
