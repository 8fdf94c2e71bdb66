/* Reading PNG, through libpng. Gamma and colour profiles are ignored, as glTF requires. */
#include "image/codecs/codecs.h"

#include <png.h>

/* Walks the chunks to the last, so that a file that was cut short is not passed on. */
bool kiln_png_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12, HEADER_END = 33 };
    if (size < HEADER_END || memcmp(bytes, "\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16) != 0) {
        return false;
    }
    out->width = kiln_big_endian(bytes + 16, 4);
    out->height = kiln_big_endian(bytes + 20, 4);
    for (uint64_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= size;
         at += CHUNK_OVERHEAD + (uint64_t)kiln_big_endian(bytes + at, 4)) {
        if (memcmp(bytes + at + 4, "IEND", 4) == 0) {
            return true;
        }
    }
    return false;
}

double kiln_png_best_ratio(const uint8_t *bytes)
{
    enum { DEFLATE_RATIO = 1032, DEPTH_AT = 24 };
    return (double)DEFLATE_RATIO / (bytes[DEPTH_AT] ? bytes[DEPTH_AT] : 1);
}

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    kiln_span *rest = png_get_io_ptr(png);
    if (size > rest->size) {
        png_error(png, "cut short");
    }
    memcpy(out, rest->data, size);
    *rest = kiln_span_from(*rest, size);
}

static void stop_quietly(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static bool read_reduced(kiln_decoder *decoder, png_structp png)
{
    kiln_reducer reducer = {decoder->width, decoder->height, decoder->halvings,
                            .is_color = decoder->is_color};
    uint8_t *row = kiln_alloc(&decoder->ctx->scratch, decoder->width, 4);
    if (!row || !kiln_reducer_start(&reducer, &decoder->ctx->scratch)) {
        return false;
    }
    decoder->pixels = reducer.result;
    decoder->halvings = 0;
    for (size_t y = 0; y < decoder->height; y++) {
        png_read_row(png, row, NULL);
        kiln_reducer_add_row(&reducer, row);
    }
    return true;
}

static bool read_pixels(kiln_decoder *decoder, png_structp png, png_infop info)
{
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but tRNS */
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (decoder->halvings && passes == 1) {
        return read_reduced(decoder, png);
    }
    if (!kiln_decoder_allocate(decoder)) {
        return false;
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < decoder->height; y++) {
            png_read_row(png, decoder->pixels.rgba + 4 * y * decoder->width, NULL);
        }
    }
    return true;
}

/* The simplified API needs no setjmp, but always applies the file's gamma. */
static bool read_catching_errors(kiln_decoder *decoder, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png))) {
        return kiln_decoder_fail_damaged(decoder);
    }
    return read_pixels(decoder, png, info);
}

bool kiln_png_decode(kiln_decoder *decoder)
{
    kiln_span rest = {(const char *)decoder->bytes, decoder->size};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, stop_quietly, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &rest, read_bytes);
    bool ok = info && read_catching_errors(decoder, png, info);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
