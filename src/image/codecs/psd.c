/* The merged image of a Photoshop file. stb_image is not used: it refuses grey files, and takes a
 * saved alpha channel for transparency, which changes the colours under it. */
#include "image/codecs/codecs.h"

enum { HEADER_SIZE = 26, GREY = 1, INDEXED = 2, RGB = 3, CMYK = 4, PALETTE_SIZE = 768 };

typedef struct psd_file {
    const uint8_t *at;
    const uint8_t *end;
    size_t channel_count;
    size_t sample_size; /* bytes */
    uint32_t mode;
    bool is_large; /* PSB, whose lengths are twice as wide */
    bool is_packed;
    bool has_transparency;
    const uint8_t *palette;
    const uint8_t *row_sizes;
} psd_file;

bool kiln_psd_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    if (size < HEADER_SIZE || memcmp(bytes, "8BPS\0", 5) != 0) {
        return false;
    }
    out->height = kiln_big_endian(bytes + 14, 4);
    out->width = kiln_big_endian(bytes + 18, 4);
    return bytes[5] == 1 || bytes[5] == 2;
}

/* Returns NULL if the file is too short. */
static const uint8_t *take(psd_file *file, uint64_t size)
{
    if (size > (uint64_t)(file->end - file->at)) {
        return NULL;
    }
    file->at += size;
    return file->at - size;
}

static const uint8_t *take_section(psd_file *file, size_t length_size, size_t *size)
{
    const uint8_t *length = take(file, length_size);
    *size = length ? kiln_big_endian(length + length_size - 4, 4) : 0;
    return length ? take(file, *size) : NULL;
}

/* A negative layer count means that the first extra channel is the merged transparency. A 16-bit
 * file keeps its layers elsewhere, and marks the transparency with a block of its own. */
static bool says_transparent(const uint8_t *layers, size_t size, size_t length_size)
{
    if (size < length_size + 2) {
        return false;
    }
    if (kiln_big_endian(layers + length_size - 4, 4)) {
        return layers[length_size] > INT8_MAX;
    }
    return kiln_span_find((kiln_span){(const char *)layers, size}, "8BIMMt16") != NULL;
}

static bool read_sections(psd_file *file, size_t height)
{
    size_t length_size = file->is_large ? 8 : 4;
    size_t size = 0;
    file->palette = take_section(file, 4, &size);
    if (!file->palette || (file->mode == INDEXED && size < PALETTE_SIZE) ||
        !take_section(file, 4, &size)) {
        return false;
    }
    const uint8_t *layers = take_section(file, length_size, &size);
    const uint8_t *compression = layers ? take(file, 2) : NULL;
    if (!compression || kiln_big_endian(compression, 2) > 1) {
        return false;
    }
    file->has_transparency = says_transparent(layers, size, length_size);
    file->is_packed = compression[1];
    file->row_sizes =
        take(file, file->is_packed ? (uint64_t)file->channel_count * height * length_size / 2 : 0);
    return file->row_sizes != NULL;
}

static bool unpack_bits(const uint8_t *at, const uint8_t *end, uint8_t *out, size_t size)
{
    enum { NO_OPERATION = 128 };
    while (size && at < end) {
        uint8_t code = *at++;
        if (code == NO_OPERATION) {
            continue;
        }
        bool is_run = code > NO_OPERATION;
        size_t count = is_run ? 257U - code : code + 1U;
        size_t stored = is_run ? 1 : count;
        if (count > size || stored > (size_t)(end - at)) {
            return false;
        }
        if (is_run) {
            memset(out, *at, count);
        } else {
            memcpy(out, at, count);
        }
        at += stored;
        out += count;
        size -= count;
    }
    return !size;
}

/* Returns the next row of samples, which may be in `buffer`; or NULL. */
static const uint8_t *take_row(psd_file *file, uint8_t *buffer, size_t size)
{
    if (!file->is_packed) {
        return take(file, size);
    }
    size_t field = file->is_large ? 4 : 2;
    const uint8_t *packed = take(file, kiln_big_endian(file->row_sizes, field));
    file->row_sizes += field;
    return packed && unpack_bits(packed, file->at, buffer, size) ? buffer : NULL;
}

static size_t color_channel_count(uint32_t mode)
{
    return mode == RGB || mode == CMYK ? mode : 1;
}

static void store_sample(const psd_file *file, size_t channel, uint8_t value, uint8_t *pixel)
{
    if (channel == color_channel_count(file->mode)) {
        pixel[3] = value;
    } else if (file->mode == GREY) {
        memset(pixel, value, 3);
    } else if (file->mode != INDEXED && channel < 3) {
        pixel[channel] = value;
    } else {
        for (size_t c = 0; c < 3; c++) { /* an index, or black ink, which is stored inverted */
            pixel[c] =
                (uint8_t)(file->mode == INDEXED ? file->palette[256 * c + value]
                                                : (uint8_t)((pixel[c] * value + 127) / UINT8_MAX));
        }
    }
}

static bool read_channel(psd_file *file, size_t channel, uint8_t *buffer, const kiln_pixels *out)
{
    uint8_t *pixel = out->rgba;
    for (size_t y = 0; y < out->height; y++) {
        const uint8_t *row = take_row(file, buffer, out->width * file->sample_size);
        if (!row) {
            return false;
        }
        for (size_t x = 0; x < out->width; x++, pixel += 4) {
            store_sample(file, channel, row[x * file->sample_size], pixel);
        }
    }
    return true;
}

/* Photoshop composites a transparent image over white. Other writers do not, which shows as a
 * colour darker than its alpha would allow. */
static bool has_white_matte(const kiln_pixels *pixels)
{
    enum { TOLERANCE = 2 };
    for (size_t i = 0; i < 4 * kiln_pixel_count(pixels); i++) {
        if (i % 4 < 3 && pixels->rgba[i] + pixels->rgba[i | 3] + TOLERANCE < UINT8_MAX) {
            return false;
        }
    }
    return true;
}

static void remove_white_matte(const kiln_pixels *pixels)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        uint8_t *pixel = pixels->rgba + 4 * i;
        int alpha = pixel[3];
        for (size_t c = 0; alpha && c < 3; c++) {
            int value = ((pixel[c] - (UINT8_MAX - alpha)) * UINT8_MAX + alpha / 2) / alpha;
            pixel[c] = (uint8_t)(value > 0 ? value : 0);
        }
    }
}

bool kiln_psd_decode(kiln_decoder *decoder)
{
    const uint8_t *bytes = decoder->bytes;
    uint32_t depth = kiln_big_endian(bytes + 22, 2);
    psd_file file = {bytes + HEADER_SIZE,
                     bytes + decoder->size,
                     .channel_count = kiln_big_endian(bytes + 12, 2),
                     .sample_size = depth / 8,
                     .mode = kiln_big_endian(bytes + 24, 2),
                     .is_large = bytes[5] == 2};
    if ((depth != 8 && depth != 16) || file.mode < GREY || file.mode > CMYK) {
        return kiln_decoder_fail(decoder,
                                 "is not an 8-bit or 16-bit grey, indexed, RGB or CMYK PSD");
    }
    size_t color_count = color_channel_count(file.mode);
    if (file.channel_count < color_count || !read_sections(&file, decoder->height)) {
        return kiln_decoder_fail_damaged(decoder);
    }
    uint8_t *buffer = kiln_alloc(&decoder->ctx->scratch, decoder->width, file.sample_size);
    if (!buffer || !kiln_decoder_allocate(decoder)) {
        return false;
    }
    memset(decoder->pixels.rgba, UINT8_MAX, 4 * kiln_pixel_count(&decoder->pixels));
    for (size_t channel = 0; channel < file.channel_count && channel <= color_count; channel++) {
        if (!read_channel(&file, channel, buffer, &decoder->pixels)) {
            return kiln_decoder_fail_damaged(decoder);
        }
    }
    if (file.has_transparency && has_white_matte(&decoder->pixels)) {
        remove_white_matte(&decoder->pixels);
    }
    return true;
}
