/* WebP, through libwebp if it is present. */
#include "image/codecs/codecs.h"

bool kiln_webp_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { LOSSLESS_HEADER_SIZE = 25, HEADER_SIZE = 30, SIDE_MASK = 0x3FFF };
    if (size < LOSSLESS_HEADER_SIZE || memcmp(bytes, "RIFF", 4) != 0 ||
        memcmp(bytes + 8, "WEBPVP8", 7) != 0 || kiln_little_endian(bytes + 4, 4) > size - 8) {
        return false;
    }
    if (bytes[15] == 'L') {
        uint32_t sides = kiln_little_endian(bytes + 21, 4);
        out->width = (sides & SIDE_MASK) + 1;
        out->height = (sides >> 14 & SIDE_MASK) + 1;
        return true;
    }
    if (size < HEADER_SIZE) {
        return false;
    }
    if (bytes[15] == 'X') {
        out->width = kiln_little_endian(bytes + 24, 3) + 1;
        out->height = kiln_little_endian(bytes + 27, 3) + 1;
        return true;
    }
    out->width = kiln_little_endian(bytes + 26, 2) & SIDE_MASK;
    out->height = kiln_little_endian(bytes + 28, 2) & SIDE_MASK;
    return bytes[15] == ' ';
}

static bool fail_decoding(kiln_decoder *decoder)
{
    return kiln_decoder_fail(decoder, "is WebP, which needs libwebp");
}

static bool fail_encoding(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                     "writing WebP needs libwebp, which is not installed or was not built in");
}

#ifndef KILN_WEBP_LIBRARY

bool kiln_webp_decode(kiln_decoder *decoder)
{
    return fail_decoding(decoder);
}

bool kiln_encode_webp(kiln_context *ctx, const kiln_pixels *pixels, kiln_lossy_opts opts,
                      kiln_span *out)
{
    (void)pixels;
    (void)opts;
    (void)out;
    return fail_encoding(ctx);
}

#else

#include "base/buffer.h"
#include "image/optional_library.h"

#include <webp/decode.h>
#include <webp/encode.h>

bool kiln_webp_decode(kiln_decoder *decoder)
{
    enum { FLAGS_AT = 20, IS_ANIMATED = 2 };
    void *library = KILN_OPEN_OPTIONAL(KILN_WEBP_LIBRARY);
    KILN_IMPORT(library, decode_into, WebPDecodeRGBAInto);
    if (!decode_into) {
        return fail_decoding(decoder);
    }
    if (decoder->bytes[15] == 'X' && decoder->bytes[FLAGS_AT] & IS_ANIMATED) {
        return kiln_decoder_fail(decoder, "is an animated WebP");
    }
    size_t size = (size_t)decoder->width * decoder->height * 4;
    if (!kiln_decoder_allocate(decoder) || !kiln_has_room(decoder->ctx, size)) {
        return false;
    }
    return decode_into(decoder->bytes, decoder->size, decoder->pixels.rgba, size,
                       (int)decoder->width * 4) ||
           kiln_decoder_fail_damaged(decoder);
}

static int append_bytes(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    kiln_buffer *file = picture->custom_ptr;
    kiln_put_bytes(file, data, size);
    return !file->failed;
}

static void configure(WebPConfig *config, kiln_lossy_opts opts)
{
    enum { LOSSLESS_EFFORT = 50, SHARP_CHROMA_QUALITY = 85 };
    config->lossless = opts.quality >= 100;
    config->quality = config->lossless ? LOSSLESS_EFFORT : (float)opts.quality;

    /* Lossy WebP halves the resolution of chroma, in which normals and packed channels mostly lie.
     */
    config->use_sharp_yuv = opts.is_data && opts.quality >= SHARP_CHROMA_QUALITY;
    config->exact = opts.keeps_hidden_color;
}

bool kiln_encode_webp(kiln_context *ctx, const kiln_pixels *pixels, kiln_lossy_opts opts,
                      kiln_span *out)
{
    enum { WORK_BYTES_PER_PIXEL = 24 };
    void *library = KILN_OPEN_OPTIONAL(KILN_WEBP_LIBRARY);
    KILN_IMPORT(library, init_config, WebPConfigInitInternal);
    KILN_IMPORT(library, init_picture, WebPPictureInitInternal);
    KILN_IMPORT(library, import_rgba, WebPPictureImportRGBA);
    KILN_IMPORT(library, free_picture, WebPPictureFree);
    KILN_IMPORT(library, encode, WebPEncode);
    WebPConfig config;
    WebPPicture picture;
    if (!init_config || !init_picture || !import_rgba || !free_picture || !encode ||
        !init_config(&config, WEBP_PRESET_DEFAULT, 0, WEBP_ENCODER_ABI_VERSION) ||
        !init_picture(&picture, WEBP_ENCODER_ABI_VERSION)) {
        return fail_encoding(ctx);
    }
    if (pixels->width > WEBP_MAX_DIMENSION || pixels->height > WEBP_MAX_DIMENSION) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "is %u by %u, but WebP holds at most %d pixels a side", pixels->width,
                         pixels->height, WEBP_MAX_DIMENSION);
    }
    kiln_buffer file = {.arena = &ctx->scratch};
    configure(&config, opts);
    picture.use_argb = true;
    picture.width = (int)pixels->width;
    picture.height = (int)pixels->height;
    picture.writer = append_bytes;
    picture.custom_ptr = &file;
    bool ok = kiln_has_room(ctx, (uint64_t)WORK_BYTES_PER_PIXEL * kiln_pixel_count(pixels)) &&
              import_rgba(&picture, pixels->rgba, 4 * picture.width) && encode(&config, &picture);
    free_picture(&picture);
    *out = kiln_buffer_span(&file);
    return ok;
}

#endif
