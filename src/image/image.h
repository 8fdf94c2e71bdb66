/* Recognising, decoding and encoding images. */
#ifndef KILN_IMAGE_IMAGE_H
#define KILN_IMAGE_IMAGE_H

#include "base/context.h"

#include <meshkiln/image.h>

/* Reads only the header. If it is that of an image we know, sets the format and size in pixels. */
bool kiln_image_identify(kiln_span bytes, kiln_image *out);

/* Whether the file is long enough for the pixels that its header claims, at the best compression
 * that its format has. */
bool kiln_image_can_be_whole(const kiln_image *image);

bool kiln_pixels_create(kiln_arena *arena, uint32_t width, uint32_t height, kiln_pixels *out);
void kiln_pixels_release(kiln_arena *arena, kiln_pixels *pixels);
bool kiln_pixels_have_alpha(const kiln_pixels *pixels);

bool kiln_check_pixel_limit(kiln_context *ctx, const kiln_image *image);

/* Decodes into scratch memory. A damaged image gets a warning, and leaves `out->rgba` NULL. */
bool kiln_image_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out);

/* The file has an alpha channel only if a pixel needs it. Overwrites `pixels`. */
bool kiln_encode_png(kiln_arena *arena, kiln_pixels *pixels, kiln_span *out);

#endif
