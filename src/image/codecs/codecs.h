/* What each image format provides to the table in image/formats.c. */
#ifndef KILN_IMAGE_CODECS_H
#define KILN_IMAGE_CODECS_H

#include "image/image.h"
#include "image/reduce.h"

typedef struct kiln_decoder {
    kiln_context *ctx;
    const uint8_t *bytes;
    size_t size;
    uint32_t width; /* as the header states them */
    uint32_t height;

    /* Each side is to be halved this many times. A codec may do some of that itself, and subtracts
     * what it did. */
    uint32_t halvings;
    bool is_color;

    kiln_pixels pixels;  /* the result, in scratch memory */
    const char *problem; /* on failure, such as "is damaged"; NULL if memory ran out */
} kiln_decoder;

kiln_decoder kiln_decoder_for(kiln_context *ctx, const kiln_image *image);

/* Checks the limits, decodes and reduces. Returns true with no pixels if the image has a problem.
 */
bool kiln_run_decoder(kiln_decoder *decoder, const kiln_image *image);

/* Sets the problem and returns false. */
bool kiln_decoder_fail(kiln_decoder *decoder, const char *problem);
bool kiln_decoder_fail_damaged(kiln_decoder *decoder);

/* Allocates `pixels` at full size. */
bool kiln_decoder_allocate(kiln_decoder *decoder);

/* Whether the memory limit leaves room for what a library is about to allocate. */
bool kiln_has_room(kiln_context *ctx, uint64_t bytes);

/* These read only headers, and set `width` and `height`. */
typedef bool kiln_identify_function(const uint8_t *bytes, size_t size, kiln_image *out);
kiln_identify_function kiln_png_identify, kiln_jpeg_identify, kiln_tga_identify, kiln_bmp_identify,
    kiln_gif_identify, kiln_psd_identify, kiln_hdr_identify, kiln_dds_identify, kiln_tiff_identify,
    kiln_webp_identify, kiln_ktx2_identify, kiln_avif_identify;

typedef bool kiln_decode_function(kiln_decoder *decoder);
kiln_decode_function kiln_png_decode, kiln_jpeg_decode, kiln_stb_decode, kiln_bmp_decode,
    kiln_psd_decode, kiln_hdr_decode, kiln_dds_decode, kiln_tiff_decode, kiln_webp_decode;

bool kiln_encode_jpeg(kiln_context *ctx, const kiln_pixels *pixels, kiln_lossy_opts opts,
                      kiln_span *out);
bool kiln_encode_webp(kiln_context *ctx, const kiln_pixels *pixels, kiln_lossy_opts opts,
                      kiln_span *out);

/* The most pixels that a bit of this file can stand for. */
double kiln_png_best_ratio(const uint8_t *bytes);
double kiln_bmp_best_ratio(const uint8_t *bytes);

bool kiln_jpeg_is_portable(const uint8_t *bytes, size_t size);

/* Passes each row of a Radiance file to `visit` as linear RGB, from the top. */
bool kiln_hdr_read_rows(kiln_decoder *decoder,
                        void (*visit)(void *user, size_t y, const float *rgb), void *user);

/* Each decodes a 4 by 4 block to 16 RGBA pixels. The BC4 one fills only the first channel. */
void kiln_decode_bc1(const uint8_t *block, bool has_alpha, uint8_t *rgba);
void kiln_decode_bc4(const uint8_t *block, bool is_signed, uint8_t *rgba);
void kiln_decode_bc7(const uint8_t *block, uint8_t *rgba);

static inline uint32_t kiln_big_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static inline uint32_t kiln_little_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint32_t)bytes[i] << 8 * i;
    }
    return value;
}

static inline bool kiln_byte_is_among(uint8_t value, const char *choices)
{
    return value && strchr(choices, value);
}

#endif
