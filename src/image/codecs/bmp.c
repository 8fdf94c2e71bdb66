/* BMP. stb_image decodes all but the run-length kinds. */
#include "image/codecs/codecs.h"

enum { PIXELS_AT = 10, INFO_AT = 14, DEPTH_AT = 28, COMPRESSION_AT = 30, HEADER_END = 34 };
enum { OLD_INFO_SIZE = 12, RLE8 = 1, RLE4 = 2 };

bool kiln_bmp_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    if (size < HEADER_END - 4 || memcmp(bytes, "BM", 2) != 0 ||
        kiln_little_endian(bytes + INFO_AT, 4) > UINT8_MAX ||
        !kiln_byte_is_among(bytes[INFO_AT], "\x0C\x28\x38\x6C\x7C")) {
        return false;
    }
    size_t field = bytes[INFO_AT] == OLD_INFO_SIZE ? 2 : 4;
    uint32_t height = kiln_little_endian(bytes + 18 + field, field);
    out->width = kiln_little_endian(bytes + 18, field);
    out->height = height > INT32_MAX ? 0 - height : height; /* negative if stored from the top */
    return field == 2 || size >= HEADER_END;
}

static uint32_t compression_of(const uint8_t *bytes)
{
    return bytes[INFO_AT] == OLD_INFO_SIZE ? 0 : kiln_little_endian(bytes + COMPRESSION_AT, 4);
}

static bool is_run_length(const uint8_t *bytes)
{
    return compression_of(bytes) == RLE8 || compression_of(bytes) == RLE4;
}

double kiln_bmp_best_ratio(const uint8_t *bytes)
{
    enum { MAX_RUN_PER_BIT = 16 };
    uint8_t depth = bytes[DEPTH_AT - (bytes[INFO_AT] == OLD_INFO_SIZE ? 4 : 0)];
    return is_run_length(bytes) ? MAX_RUN_PER_BIT : 1.0 / (depth ? depth : 1);
}

typedef struct run_reader {
    const kiln_pixels *pixels;
    uint8_t palette[256][4];
    bool has_nibbles;
    bool is_top_down;
    size_t x;
    size_t y;
} run_reader;

/* With 4 bits a pixel, `position` in the run chooses the nibble. Some writers also encode a row's
 * padding, so pixels past its end are skipped. */
static void put_pixel(run_reader *self, uint8_t value, size_t position)
{
    const kiln_pixels *pixels = self->pixels;
    if (self->has_nibbles) {
        value = position % 2 ? value & 15 : value >> 4;
    }
    if (self->x < pixels->width && self->y < pixels->height) {
        size_t row = self->is_top_down ? self->y : pixels->height - 1 - self->y;
        memcpy(pixels->rgba + 4 * (row * pixels->width + self->x), self->palette[value], 4);
    }
    self->x++;
}

static bool read_runs(run_reader *self, const uint8_t *at, const uint8_t *end)
{
    enum { END_OF_ROW, END_OF_IMAGE, MOVE };
    while (end - at >= 2) {
        size_t count = *at++;
        uint8_t value = *at++;
        if (count) {
            for (size_t i = 0; i < count; i++) {
                put_pixel(self, value, i);
            }
        } else if (value == END_OF_ROW) {
            self->x = 0;
            self->y++;
        } else if (value == END_OF_IMAGE) {
            return true;
        } else if (value == MOVE && end - at >= 2) {
            self->x += *at++;
            self->y += *at++;
        } else {
            size_t size = self->has_nibbles ? (value + 1U) / 2 : value;
            size += size % 2;
            if (size > (size_t)(end - at)) {
                return false;
            }
            for (size_t i = 0; i < value; i++) {
                put_pixel(self, at[self->has_nibbles ? i / 2 : i], i);
            }
            at += size;
        }
    }
    return self->y + (self->x >= self->pixels->width) >= self->pixels->height;
}

bool kiln_bmp_decode(kiln_decoder *decoder)
{
    const uint8_t *bytes = decoder->bytes;
    if (!is_run_length(bytes)) {
        return kiln_stb_decode(decoder);
    }
    size_t palette_at = (size_t)INFO_AT + bytes[INFO_AT];
    size_t pixels_at = kiln_little_endian(bytes + PIXELS_AT, 4);
    if (pixels_at < palette_at || pixels_at > decoder->size) {
        return kiln_decoder_fail_damaged(decoder);
    }
    if (!kiln_decoder_allocate(decoder)) {
        return false;
    }
    run_reader self = {&decoder->pixels, .has_nibbles = compression_of(bytes) == RLE4,
                       .is_top_down = kiln_little_endian(bytes + 22, 4) > INT32_MAX};
    for (size_t i = 0; i < KILN_COUNT_OF(self.palette); i++) {
        for (size_t c = 0; c < 3 && palette_at + 4 * i + 4 <= pixels_at; c++) {
            self.palette[i][c] = bytes[palette_at + 4 * i + 2 - c];
        }
        self.palette[i][3] = UINT8_MAX;
    }
    for (size_t i = 0; i < kiln_pixel_count(&decoder->pixels); i++) {
        memcpy(decoder->pixels.rgba + 4 * i, self.palette[0],
               4); /* for the pixels that are skipped */
    }
    return read_runs(&self, bytes + pixels_at, bytes + decoder->size) ||
           kiln_decoder_fail_damaged(decoder);
}
