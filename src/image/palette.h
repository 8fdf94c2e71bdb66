/* Colour quantization by Heckbert's median cut. */
#ifndef KILN_IMAGE_PALETTE_H
#define KILN_IMAGE_PALETTE_H

#include "image/image.h"

/* The first colour is reserved for transparency. The second is exactly that of the first pixel,
 * which is usually the background. */
typedef struct kiln_palette {
    uint8_t colors[256][3];
    size_t count;
    uint8_t *nearest; /* by a colour's cell; 0 until it is needed */
} kiln_palette;

bool kiln_choose_palette(kiln_arena *arena, const kiln_pixels *frames, size_t count,
                         kiln_palette *out);

/* Writes an index for each pixel. Ordered dithering hides banding. */
void kiln_apply_palette(kiln_palette *palette, const kiln_pixels *frame, uint8_t *indices);

#endif
