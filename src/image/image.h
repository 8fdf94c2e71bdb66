/* Recognising, decoding and encoding images. */
#ifndef KILN_IMAGE_IMAGE_H
#define KILN_IMAGE_IMAGE_H

#include "base/context.h"

#include <meshkiln/image.h>

/* For messages: the formats that can be decoded. */
#define KILN_IMAGE_FORMAT_NAMES "PNG, JPEG, WebP, TGA, BMP, PSD, DDS, TIFF, GIF or HDR"

/* Their extensions, separated by spaces, in the order in which a search prefers them. */
#define KILN_IMAGE_EXTENSIONS "png tga jpg jpeg bmp webp tif tiff dds psd gif hdr"

/* Reads only the header. If it is that of an image we know, sets the format and size in pixels. */
bool kiln_image_identify(kiln_span bytes, kiln_image *out);

/* Whether the file is long enough for the pixels that its header claims, at the best compression
 * that its format has. */
bool kiln_image_can_be_whole(const kiln_image *image);

/* Whether it is a PNG or a JPEG that every glTF viewer reads. */
bool kiln_image_is_portable(const kiln_image *image);

/* False for the formats that are only recognised and passed through. */
bool kiln_image_has_decoder(const kiln_image *image);

const char *kiln_image_mime_type(kiln_image_format format);

bool kiln_pixels_create(kiln_arena *arena, uint32_t width, uint32_t height, kiln_pixels *out);
void kiln_pixels_release(kiln_arena *arena, kiln_pixels *pixels);
bool kiln_pixels_have_alpha(const kiln_pixels *pixels);

static inline size_t kiln_pixel_count(const kiln_pixels *pixels)
{
    return (size_t)pixels->width * pixels->height;
}

bool kiln_check_pixel_limit(kiln_context *ctx, const kiln_image *image);

/* Decodes into scratch memory. An image that is damaged or has no decoder gets a warning, and
 * leaves `out->rgba` NULL. */
bool kiln_image_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out);

/* The same, halved until neither side is above `max_side`. Colour is averaged in linear light.
 * JPEG and non-interlaced PNG never take the memory of their full size. */
bool kiln_image_decode_reduced(kiln_context *ctx, const kiln_image *image, uint32_t max_side,
                               bool is_color, kiln_pixels *out);

/* As kiln_image_decode(), but sets `*problem`, such as "is damaged", in place of the warning. */
bool kiln_image_try_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out,
                           const char **problem);

/* Rows from the top, three floats a pixel, in linear light. */
typedef struct kiln_float_pixels {
    uint32_t width;
    uint32_t height;
    float *rgb;
} kiln_float_pixels;

/* Decodes a panorama into scratch memory, halved until it is at most `max_width` wide. Formats
 * other than Radiance are taken as sRGB. An image that cannot be decoded is an error. */
bool kiln_image_decode_linear(kiln_context *ctx, const kiln_image *image, uint32_t max_width,
                              kiln_float_pixels *out);

/* The file has an alpha channel only if a pixel needs it. */
bool kiln_encode_png(kiln_arena *arena, const kiln_pixels *pixels, kiln_span *out);

typedef struct kiln_lossy_opts {
    uint32_t quality; /* 1 to 100; for WebP, 100 is lossless */
    bool is_data;     /* the channels are unrelated values, so JPEG does not subsample them */
    bool keeps_hidden_color; /* the colour of transparent pixels matters */
} kiln_lossy_opts;

/* Encodes PNG, JPEG or WebP into scratch memory. JPEG drops alpha, and PNG ignores `opts`. */
bool kiln_encode_as(kiln_context *ctx, const kiln_pixels *pixels, kiln_image_format format,
                    kiln_lossy_opts opts, kiln_span *out);

#endif
