/* Writing PNG. One fixed filter and libdeflate are several times faster than libpng's search among
 * filters and zlib, at about the same size. */
#include "image/image.h"

#include <libdeflate.h>
#include <stdlib.h>

enum { LEVEL = 6, PAETH_FILTER = 4, CHUNK_OVERHEAD = 12, MAX_CHUNK_SIZE = 1 << 30 };

/* `row` and `above` each start with a pixel of zeros. */
static void filter_row(const uint8_t *restrict row, const uint8_t *restrict above, size_t size,
                       size_t step, uint8_t *restrict out)
{
    for (size_t i = 0; i < size; i++) {
        int16_t left = row[i];
        int16_t corner = above[i];
        int16_t up = above[i + step];
        int16_t left_error = (int16_t)abs(up - corner);
        int16_t up_error = (int16_t)abs(left - corner);
        int16_t corner_error = (int16_t)abs(left + up - 2 * corner);
        int16_t other = (int16_t)(up_error <= corner_error ? up : corner);
        bool takes_left = (left_error <= up_error) & (left_error <= corner_error);
        out[i] = (uint8_t)(row[i + step] - (takes_left ? left : other));
    }
}

/* Returns the filtered rows, each after its filter's number; or NULL without memory. */
static uint8_t *filter_rows(kiln_arena *arena, const kiln_pixels *pixels, size_t step)
{
    size_t size = pixels->width * step;
    size_t stride = size + 8;
    uint8_t *pair = kiln_alloc_zeroed(arena, 2, stride);
    uint8_t *out = pair ? kiln_alloc(arena, pixels->height, size + 1) : NULL;
    for (size_t y = 0; out && y < pixels->height; y++) {
        const uint8_t *rgba = pixels->rgba + 4 * y * pixels->width;
        uint8_t *row = pair + y % 2 * stride;
        for (size_t x = 0; x < pixels->width; x++) {
            memcpy(row + (x + 1) * step, rgba + 4 * x, 4); /* the next overwrites a spare alpha */
        }
        out[y * (size + 1)] = PAETH_FILTER;
        filter_row(row, pair + (y + 1) % 2 * stride, size, step, out + y * (size + 1) + 1);
    }
    return out;
}

static void store_big_endian(uint8_t *at, size_t value)
{
    for (size_t i = 0; i < 4; i++) {
        at[i] = (uint8_t)(value >> (24 - 8 * i));
    }
}

static uint8_t *put_chunk(uint8_t *at, const char *type, const uint8_t *data, size_t size)
{
    store_big_endian(at, size);
    memcpy(at + 4, type, 4);
    memcpy(at + 8, data, size);
    store_big_endian(at + 8 + size, libdeflate_crc32(0, at + 4, 4 + size));
    return at + CHUNK_OVERHEAD + size;
}

static bool put_file(kiln_arena *arena, const kiln_pixels *pixels, bool has_alpha,
                     const uint8_t *packed, size_t packed_size, kiln_span *out)
{
    enum { RGB = 2, RGBA = 6 };
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    uint8_t header[13] = {[8] = 8, [9] = has_alpha ? RGBA : RGB};
    store_big_endian(header, pixels->width);
    store_big_endian(header + 4, pixels->height);
    size_t chunk_count = 3 + packed_size / MAX_CHUNK_SIZE;
    uint8_t *file = kiln_alloc(
        arena, sizeof signature + sizeof header + packed_size + chunk_count * CHUNK_OVERHEAD, 1);
    if (!file) {
        return false;
    }
    memcpy(file, signature, sizeof signature);
    uint8_t *at = put_chunk(file + sizeof signature, "IHDR", header, sizeof header);
    for (size_t done = 0; done < packed_size; done += MAX_CHUNK_SIZE) {
        size_t left = packed_size - done;
        at = put_chunk(at, "IDAT", packed + done, left < MAX_CHUNK_SIZE ? left : MAX_CHUNK_SIZE);
    }
    at = put_chunk(at, "IEND", header, 0);
    *out = kiln_span_between((const char *)file, (const char *)at);
    return true;
}

bool kiln_encode_png(kiln_arena *arena, const kiln_pixels *pixels, kiln_span *out)
{
    bool has_alpha = kiln_pixels_have_alpha(pixels);
    size_t step = has_alpha ? 4 : 3;
    size_t size = pixels->height * (pixels->width * step + 1);
    uint8_t *rows = filter_rows(arena, pixels, step);
    struct libdeflate_compressor *compressor = rows ? libdeflate_alloc_compressor(LEVEL) : NULL;
    if (!compressor) {
        return false;
    }
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *packed = kiln_alloc(arena, room, 1);
    size_t packed_size =
        packed ? libdeflate_zlib_compress(compressor, rows, size, packed, room) : 0;
    libdeflate_free_compressor(compressor);
    kiln_release(arena, rows, size);
    bool ok = packed_size && put_file(arena, pixels, has_alpha, packed, packed_size, out);
    kiln_release(arena, packed, room);
    return ok;
}
