/* Small images, made and decoded without the library's own image code. */
#ifndef KILN_TESTS_IMAGES_H
#define KILN_TESTS_IMAGES_H

#include "support/files.h"

/* Rows from the top. A pixel is 0xRRGGBBAA. */
typedef struct picture {
    uint32_t width;
    uint32_t height;
    const uint32_t *pixels;
} picture;

#define RED 0xFF0000FFU
#define GREEN 0x00FF00FFU
#define BLUE 0x0000FFFFU
#define WHITE 0xFFFFFFFFU

blob png_of(picture image);
blob png_of_color(uint32_t color);
picture decode_png(blob file);

/* The pixel at a glTF texture coordinate from 0 to 1. */
uint32_t pixel_at(picture image, double u, double v);

#endif
