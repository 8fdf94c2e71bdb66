/* Bounds-checked reading of a crate file, and its two kinds of compression. */
#include "formats/usd/crate.h"

#include <limits.h>
#include <lz4.h>

/* No LZ4 block expands more than this. */
enum { MAX_LZ4_RATIO = 255 };

static bool fail_with(usd_crate *crate, kiln_status status, const char *problem)
{
    kiln_span bytes = crate->layer->bytes;
    const char *at = bytes.data + (crate->offset < bytes.size ? crate->offset : bytes.size);
    crate->failed = true;
    return kiln_fail(crate->ctx, status, kiln_usd_place(crate->layer, at), "%s", problem);
}

bool kiln_usd_crate_fail(usd_crate *crate, const char *problem)
{
    return fail_with(crate, KILN_ERROR_MALFORMED, problem);
}

const char *kiln_usd_crate_take(usd_crate *crate, uint64_t count, size_t size)
{
    kiln_span bytes = crate->layer->bytes;
    if (crate->failed) {
        return NULL;
    }
    if (crate->offset > bytes.size || count > (bytes.size - crate->offset) / size) {
        fail_with(crate, KILN_ERROR_TRUNCATED, "the data runs past the end of the file");
        return NULL;
    }
    const char *data = bytes.data + crate->offset;
    crate->offset += (size_t)count * size;
    return data;
}

uint64_t kiln_usd_crate_uint(usd_crate *crate, size_t size)
{
    uint64_t value = 0;
    const char *data = kiln_usd_crate_take(crate, 1, size);
    if (data) {
        memcpy(&value, data, size);
    }
    return value;
}

double kiln_usd_crate_double(usd_crate *crate)
{
    uint64_t bits = kiln_usd_crate_uint(crate, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t kiln_usd_crate_count(usd_crate *crate, size_t size)
{
    uint64_t count = kiln_usd_crate_uint(crate, sizeof count);
    size_t start = crate->offset;
    bool fits = kiln_usd_crate_take(crate, count, size) != NULL;
    crate->offset = start;
    return fits ? (size_t)count : 0;
}

/* The first byte counts the chunks. With 0, the rest is one LZ4 block. Returns the size, or -1. */
static int64_t decompress(kiln_span packed, char *out, size_t capacity)
{
    size_t chunk_count = (uint8_t)packed.data[0];
    size_t total = 0;
    packed = kiln_span_from(packed, 1);
    for (size_t i = 0; i < chunk_count || i == 0; i++) {
        uint32_t size = (uint32_t)packed.size;
        if (chunk_count && packed.size >= sizeof size) {
            memcpy(&size, packed.data, sizeof size);
            packed = kiln_span_from(packed, sizeof size);
        }
        if (size > packed.size || size > INT_MAX) {
            return -1;
        }
        size_t room = capacity - total < INT_MAX ? capacity - total : INT_MAX;
        int written = LZ4_decompress_safe(packed.data, out + total, (int)size, (int)room);
        if (written < 0) {
            return -1;
        }
        total += (size_t)written;
        packed = kiln_span_from(packed, size);
    }
    return (int64_t)total;
}

char *kiln_usd_crate_unpack(usd_crate *crate, uint64_t min_size, uint64_t *size)
{
    size_t packed_size = kiln_usd_crate_count(crate, 1);
    uint64_t largest = (uint64_t)packed_size * MAX_LZ4_RATIO;
    if (!packed_size || min_size > largest) {
        kiln_usd_crate_fail(crate, "the compressed data is too short for its count");
        return NULL;
    }
    *size = *size < largest ? *size : largest;
    char *bytes = *size < SIZE_MAX ? kiln_alloc(&crate->ctx->scratch, (size_t)*size + 1, 1) : NULL;
    if (!bytes) {
        return NULL;
    }
    kiln_span packed = {crate->layer->bytes.data + crate->offset, packed_size};
    int64_t written = decompress(packed, bytes, (size_t)*size);
    if (written < (int64_t)min_size) {
        kiln_usd_crate_fail(crate, "the compressed data is damaged");
        return NULL;
    }
    crate->offset += packed_size;
    *size = (uint64_t)written;
    return bytes;
}

static int64_t read_signed(const char *data, size_t size)
{
    int8_t small = 0;
    int16_t medium = 0;
    int32_t large = 0;
    int64_t huge = 0;
    switch (size) {
    case 1:
        return *(int8_t *)memcpy(&small, data, 1);
    case 2:
        return *(int16_t *)memcpy(&medium, data, 2);
    case 4:
        return *(int32_t *)memcpy(&large, data, 4);
    default:
        return *(int64_t *)memcpy(&huge, data, 8);
    }
}

/* Integers are stored as differences. The commonest difference comes first, then two bits for each
 * integer: 0 for that difference, or else the size of its own, which follows. */
static bool decode_integers(kiln_span encoded, size_t count, size_t size, void *out)
{
    const uint8_t *codes = (const uint8_t *)encoded.data + size;
    const char *at = encoded.data + size + (count + 3) / 4;
    int64_t common = read_signed(encoded.data, size);
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned code = codes[i / 4] >> 2 * (i % 4) & 3;
        size_t width = code ? size >> (3 - code) : 0;
        if (width > (size_t)(kiln_span_end(encoded) - at)) {
            return false;
        }
        value += (uint64_t)(code ? read_signed(at, width) : common);
        at += width;
        if (size == sizeof(uint32_t)) {
            ((uint32_t *)out)[i] = (uint32_t)value;
        } else {
            ((uint64_t *)out)[i] = value;
        }
    }
    return true;
}

void *kiln_usd_crate_integers(usd_crate *crate, uint64_t count, size_t size)
{
    kiln_arena *scratch = &crate->ctx->scratch;
    if (count > UINT32_MAX) {
        kiln_usd_crate_fail(crate, "an array has more than 4 billion integers");
        return NULL;
    }
    uint64_t header_size = count ? size + (count + 3) / 4 : 0;
    uint64_t encoded_size = header_size + count * size;
    char *encoded = kiln_usd_crate_unpack(crate, header_size, &encoded_size);
    void *integers = encoded ? kiln_alloc(scratch, (size_t)count, size) : NULL;
    if (integers && count &&
        !decode_integers((kiln_span){encoded, (size_t)encoded_size}, (size_t)count, size,
                         integers)) {
        kiln_usd_crate_fail(crate, "the compressed integers end early");
        return NULL;
    }
    if (encoded) {
        kiln_release(scratch, encoded, (size_t)encoded_size);
    }
    return integers;
}

static const char *text_at(usd_crate *crate, const char **texts, size_t count, uint64_t index)
{
    if (index >= count) {
        kiln_usd_crate_fail(crate, "a value refers to a token or string that the file lacks");
        return "";
    }
    return texts[index];
}

const char *kiln_usd_crate_token(usd_crate *crate, uint64_t index)
{
    return text_at(crate, crate->tokens, crate->token_count, index);
}

const char *kiln_usd_crate_string(usd_crate *crate, uint64_t index)
{
    return text_at(crate, crate->strings, crate->string_count, index);
}

const usd_path *kiln_usd_crate_path(usd_crate *crate, uint64_t index)
{
    if (index >= crate->path_count) {
        kiln_usd_crate_fail(crate, "a value refers to a path that the file lacks");
        return NULL;
    }
    return crate->paths[index];
}
