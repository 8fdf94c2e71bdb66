/* Radiance HDR. stb_image is not used: version 2.27 never returns from a file that is cut short
 * (CVE-2021-42715), and it cannot give one row at a time. */
#include "image/codecs/codecs.h"

#include "base/numbers.h"

#include <math.h>

typedef struct hdr_header {
    uint32_t width;
    uint32_t height;
    bool is_bottom_up;
    bool is_xyz;
    kiln_span rows;
} hdr_header;

static bool take_side(kiln_span *line, uint32_t *out)
{
    int64_t side = 0;
    bool ok = kiln_word_to_integer(kiln_take_word(line), &side) && side > 0 && side <= INT32_MAX;
    *out = ok ? (uint32_t)side : 0;
    return ok;
}

static bool read_header(const uint8_t *bytes, size_t size, hdr_header *out)
{
    kiln_span rest = {(const char *)bytes, size};
    *out = (hdr_header){0};
    if (!kiln_span_starts(rest, "#?")) {
        return false;
    }
    kiln_span line;
    do {
        line = kiln_span_trim(kiln_take_until(&rest, '\n'));
        out->is_xyz |= kiln_span_is(line, "FORMAT=32-bit_rle_xyze");
    } while (line.size);
    line = kiln_take_until(&rest, '\n');
    out->rows = rest;
    kiln_span vertical = kiln_take_word(&line);
    out->is_bottom_up = kiln_span_is(vertical, "+Y");
    return kiln_is_among(vertical, "-Y +Y") && take_side(&line, &out->height) &&
           kiln_span_is(kiln_take_word(&line), "+X") && take_side(&line, &out->width);
}

bool kiln_hdr_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    hdr_header header;
    bool ok = read_header(bytes, size, &header);
    out->width = header.width;
    out->height = header.height;
    return ok;
}

/* Fills every fourth byte of `out`. */
static bool read_runs(kiln_span *rest, size_t width, uint8_t *out)
{
    enum { RUN_FLAG = 128 };
    for (size_t x = 0; x < width;) {
        const uint8_t *at = (const uint8_t *)rest->data;
        if (!rest->size) {
            return false;
        }
        bool is_run = at[0] > RUN_FLAG;
        size_t count = is_run ? at[0] - (size_t)RUN_FLAG : at[0];
        size_t size = 1 + (is_run ? 1 : count);
        if (!count || count > width - x || size > rest->size) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            out[4 * x++] = at[is_run ? 1 : 1 + i];
        }
        *rest = kiln_span_from(*rest, size);
    }
    return true;
}

static bool read_row(kiln_span *rest, size_t width, uint8_t *rgbe)
{
    enum { MAX_PACKED_WIDTH = 0x7FFF };
    if (rest->size >= 4 && width <= MAX_PACKED_WIDTH &&
        kiln_big_endian((const uint8_t *)rest->data, 4) == (0x02020000U | width)) {
        *rest = kiln_span_from(*rest, 4);
        return read_runs(rest, width, rgbe) && read_runs(rest, width, rgbe + 1) &&
               read_runs(rest, width, rgbe + 2) && read_runs(rest, width, rgbe + 3);
    }
    if (rest->size / 4 < width) {
        return false;
    }
    memcpy(rgbe, rest->data, 4 * width);
    *rest = kiln_span_from(*rest, 4 * width);
    return true;
}

bool kiln_hdr_read_rows(kiln_decoder *decoder,
                        void (*visit)(void *user, size_t y, const float *rgb), void *user)
{
    enum { EXPONENT_BIAS = 128 + 8 };
    hdr_header header;
    read_header(decoder->bytes, decoder->size, &header);
    if (header.is_xyz) {
        return kiln_decoder_fail(decoder, "is in XYZ rather than RGB");
    }
    size_t width = decoder->width;
    uint8_t *rgbe = kiln_alloc(&decoder->ctx->scratch, width, 4);
    float *rgb = kiln_alloc(&decoder->ctx->scratch, width, 3 * sizeof(float));
    if (!rgbe || !rgb) {
        return false;
    }
    float scales[256] = {0};
    for (int i = 1; i <= UINT8_MAX; i++) {
        scales[i] = ldexpf(1, i - EXPONENT_BIAS);
    }
    for (size_t y = 0; y < decoder->height; y++) {
        if (!read_row(&header.rows, width, rgbe)) {
            return kiln_decoder_fail(decoder, "is damaged or cut short");
        }
        for (size_t x = 0; x < width; x++) {
            for (size_t i = 0; i < 3; i++) {
                rgb[3 * x + i] = (float)rgbe[4 * x + i] * scales[rgbe[4 * x + 3]];
            }
        }
        visit(user, header.is_bottom_up ? decoder->height - 1 - y : y, rgb);
    }
    return true;
}

static void store_as_srgb(void *user, size_t y, const float *rgb)
{
    const kiln_pixels *pixels = user;
    uint8_t *out = pixels->rgba + 4 * y * pixels->width;
    for (size_t x = 0; x < pixels->width; x++, out += 4) {
        for (size_t i = 0; i < 3; i++) {
            out[i] = kiln_linear_to_srgb_byte(rgb[3 * x + i]);
        }
        out[3] = UINT8_MAX;
    }
}

bool kiln_hdr_decode(kiln_decoder *decoder)
{
    return kiln_decoder_allocate(decoder) &&
           kiln_hdr_read_rows(decoder, store_as_srgb, &decoder->pixels);
}
