/* The first image of a TIFF file, through libtiff if it is present. */
#include "image/codecs/codecs.h"

bool kiln_tiff_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, WIDTH_TAG = 256, HEIGHT_TAG = 257, SHORT_TYPE = 3 };
    if (size < HEADER_SIZE || (memcmp(bytes, "II*\0", 4) != 0 && memcmp(bytes, "MM\0*", 4) != 0)) {
        return false;
    }
    uint32_t (*number)(const uint8_t *, size_t) =
        *bytes == 'I' ? kiln_little_endian : kiln_big_endian;
    size_t directory = number(bytes + 4, 4);
    if (directory > size - 2) {
        return false;
    }
    out->width = out->height = 0;
    size_t count = number(bytes + directory, 2);
    for (size_t at = directory + 2; count && at + ENTRY_SIZE <= size; at += ENTRY_SIZE, count--) {
        uint32_t tag = number(bytes + at, 2);
        uint32_t value = number(bytes + at + 8, number(bytes + at + 2, 2) == SHORT_TYPE ? 2 : 4);
        out->width = tag == WIDTH_TAG ? value : out->width;
        out->height = tag == HEIGHT_TAG ? value : out->height;
    }
    return true;
}

static bool fail_without_library(kiln_decoder *decoder)
{
    return kiln_decoder_fail(decoder, "is TIFF, which needs libtiff");
}

#ifndef KILN_TIFF_LIBRARY

bool kiln_tiff_decode(kiln_decoder *decoder)
{
    return fail_without_library(decoder);
}

#else

#include "image/optional_library.h"

#include <tiffio.h>

typedef struct tiff_source {
    const uint8_t *bytes;
    size_t size;
    toff_t position;
} tiff_source;

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted)
{
    tiff_source *source = handle;
    if (source->position >= source->size) {
        return 0;
    }
    size_t left = source->size - (size_t)source->position;
    size_t size = (size_t)wanted < left ? (size_t)wanted : left;
    memcpy(out, source->bytes + source->position, size);
    source->position += size;
    return (tmsize_t)size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    tiff_source *source = handle;
    offset += origin == SEEK_CUR ? source->position : 0;
    offset += origin == SEEK_END ? source->size : 0;
    source->position = offset;
    return offset;
}

static toff_t size_of(thandle_t handle)
{
    return ((tiff_source *)handle)->size;
}

static int do_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

static int ignore_message(TIFF *tiff, void *user, const char *module, const char *format,
                          va_list arguments)
{
    (void)tiff;
    (void)user;
    (void)module;
    (void)format;
    (void)arguments;
    return 1;
}

static bool open_tiff(kiln_decoder *decoder, void *library, tiff_source *source, TIFF **out)
{
    enum { WIDEST_PIXEL = 8, SPARE_BYTES = 16 << 20 };
    KILN_IMPORT(library, create_options, TIFFOpenOptionsAlloc);
    KILN_IMPORT(library, free_options, TIFFOpenOptionsFree);
    KILN_IMPORT(library, limit_memory, TIFFOpenOptionsSetMaxSingleMemAlloc);
    KILN_IMPORT(library, on_error, TIFFOpenOptionsSetErrorHandlerExtR);
    KILN_IMPORT(library, on_warning, TIFFOpenOptionsSetWarningHandlerExtR);
    KILN_IMPORT(library, open_client, TIFFClientOpenExt);
    if (!create_options || !free_options || !limit_memory || !on_error || !on_warning ||
        !open_client) {
        return fail_without_library(decoder);
    }
    /* One strip may hold the whole image, and a tile may be larger than a small image. */
    uint64_t largest = (uint64_t)decoder->width * decoder->height * WIDEST_PIXEL + decoder->size;
    TIFFOpenOptions *options = kiln_has_room(decoder->ctx, largest) ? create_options() : NULL;
    if (!options) {
        return false;
    }
    limit_memory(options, (tmsize_t)(largest + SPARE_BYTES));
    on_error(options, ignore_message, NULL);
    on_warning(options, ignore_message, NULL);
    *out = open_client("", "rm", source, read_bytes, read_bytes, seek, do_nothing, size_of, NULL,
                       NULL, options);
    free_options(options);
    return *out || kiln_decoder_fail_damaged(decoder);
}

static void divide_by_alpha(const kiln_pixels *pixels)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        uint8_t *pixel = pixels->rgba + 4 * i;
        for (size_t c = 0; pixel[3] && c < 3; c++) {
            int value = (pixel[c] * UINT8_MAX + pixel[3] / 2) / pixel[3];
            pixel[c] = (uint8_t)(value < UINT8_MAX ? value : UINT8_MAX);
        }
    }
}

static bool read_pixels(kiln_decoder *decoder, void *library, TIFF *tiff)
{
    KILN_IMPORT(library, get_field, TIFFGetFieldDefaulted);
    KILN_IMPORT(library, set_field, TIFFSetField);
    KILN_IMPORT(library, is_supported, TIFFRGBAImageOK);
    KILN_IMPORT(library, read_rgba, TIFFReadRGBAImageOriented);
    if (!get_field || !set_field || !is_supported || !read_rgba) {
        return fail_without_library(decoder);
    }
    uint32_t width = 0;
    uint32_t height = 0;
    get_field(tiff, TIFFTAG_IMAGEWIDTH, &width);
    get_field(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (width != decoder->width || height != decoder->height) {
        return kiln_decoder_fail_damaged(decoder);
    }
    char message[1024];
    if (!is_supported(tiff, message)) {
        return kiln_decoder_fail(decoder,
                                 "is a TIFF with floats, 32-bit samples or a rare colour model");
    }
    /* libtiff multiplies colour by straight alpha, which loses it. It leaves associated alpha be.
     */
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    get_field(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    bool is_premultiplied = extra_count && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    if (extra_count == 1) {
        set_field(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_ASSOCALPHA});
    }
    void *rgba = decoder->pixels.rgba;
    if (!read_rgba(tiff, width, height, rgba, ORIENTATION_TOPLEFT, true)) {
        return kiln_decoder_fail_damaged(decoder);
    }
    if (is_premultiplied) {
        divide_by_alpha(&decoder->pixels);
    }
    return true;
}

bool kiln_tiff_decode(kiln_decoder *decoder)
{
    void *library = KILN_OPEN_OPTIONAL(KILN_TIFF_LIBRARY);
    KILN_IMPORT(library, close_tiff, TIFFClose);
    if (!close_tiff) {
        return fail_without_library(decoder);
    }
    tiff_source source = {decoder->bytes, decoder->size, 0};
    TIFF *tiff = NULL;
    if (!kiln_decoder_allocate(decoder) || !open_tiff(decoder, library, &source, &tiff)) {
        return false;
    }
    bool ok = read_pixels(decoder, library, tiff);
    close_tiff(tiff);
    return ok;
}

#endif
