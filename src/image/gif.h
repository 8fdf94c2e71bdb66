/* Animated GIFs. */
#ifndef KILN_IMAGE_GIF_H
#define KILN_IMAGE_GIF_H

#include "base/buffer.h"
#include "image/image.h"

/* The frames have the same size, and loop over `seconds`. They share a palette, so that nothing
 * flickers. A pixel is transparent if its alpha is below one half. */
bool kiln_encode_gif(const kiln_pixels *frames, size_t count, double seconds, kiln_buffer *out);

#endif
