/* What KHR_meshopt_compression adds to EXT_meshopt_compression, and meshoptimizer before 1.0 lacks:
 * version 1 of the attribute codec, and the colour filter. See the extension's appendices A and B.
 */
#include "formats/gltf/meshopt_v1.h"

#include <math.h>

enum { GROUP_SIZE = 16, MAX_BLOCK_ELEMENTS = 256, MAX_BLOCK_BYTES = 8192, MIN_TAIL_SIZE = 24 };
enum { CONTROL_ZEROS = 2, CONTROL_LITERAL = 3 };
enum { CHANNEL_BYTES, CHANNEL_SHORTS, CHANNEL_XOR };

/* Returns NULL if fewer bytes remain. */
static const uint8_t *take(kiln_span *rest, size_t size)
{
    if (size > rest->size) {
        return NULL;
    }
    const uint8_t *taken = (const uint8_t *)rest->data;
    *rest = kiln_span_from(*rest, size);
    return taken;
}

static bool read_group(kiln_span *rest, unsigned bits, uint8_t *out)
{
    const uint8_t *packed = take(rest, GROUP_SIZE * bits / 8);
    unsigned sentinel = (1U << bits) - 1;
    for (unsigned i = 0; packed && i < GROUP_SIZE; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        out[i] = (uint8_t)(bits ? (unsigned)packed[i * bits / 8] >> shift & sentinel : 0);
        if (out[i] == sentinel && bits % 8) {
            const uint8_t *whole = take(rest, 1);
            if (!whole) {
                return false;
            }
            out[i] = *whole;
        }
    }
    return packed != NULL;
}

/* Reads the deltas of one byte position for all of a block's elements. */
static bool read_deltas(kiln_span *rest, unsigned control, size_t count, uint8_t *out)
{
    static const unsigned bit_counts[] = {0, 1, 2, 4, 8};
    if (control == CONTROL_ZEROS) {
        memset(out, 0, count);
        return true;
    }
    if (control == CONTROL_LITERAL) {
        const uint8_t *literal = take(rest, count);
        return literal && memcpy(out, literal, count);
    }
    size_t group_count = (count + GROUP_SIZE - 1) / GROUP_SIZE;
    const uint8_t *header = take(rest, (group_count + 3) / 4);
    bool ok = header != NULL;
    for (size_t i = 0; ok && i < group_count; i++) {
        unsigned mode = (unsigned)header[i / 4] >> (2 * (i % 4)) & 3;
        ok = read_group(rest, bit_counts[control + mode], out + GROUP_SIZE * i);
    }
    return ok;
}

static uint32_t apply_delta(uint32_t previous, uint32_t delta, unsigned channel)
{
    if (channel % 16 == CHANNEL_XOR) {
        unsigned rotation = channel / 16;
        return previous ^ (delta >> rotation | delta << ((32 - rotation) & 31));
    }
    unsigned bits = channel == CHANNEL_SHORTS ? 16 : 8;
    uint32_t mask = (1U << bits) - 1;
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        uint32_t step = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        value |= (((previous >> shift) + step) & mask) << shift;
    }
    return value;
}

static bool read_block(kiln_span *rest, const uint8_t *channels, const char *previous, size_t count,
                       size_t stride, char *out)
{
    uint8_t deltas[4][MAX_BLOCK_ELEMENTS];
    const uint8_t *controls = take(rest, stride / 4);
    for (size_t c = 0; controls && c < stride / 4; c++) {
        if (channels[c] > CHANNEL_SHORTS && channels[c] % 16 != CHANNEL_XOR) {
            return false;
        }
        for (unsigned k = 0; k < 4; k++) {
            if (!read_deltas(rest, (unsigned)controls[c] >> (2 * k) & 3, count, deltas[k])) {
                return false;
            }
        }
        uint32_t value = 0;
        memcpy(&value, previous + 4 * c, sizeof value);
        for (size_t i = 0; i < count; i++) {
            uint32_t delta = deltas[0][i] | (uint32_t)deltas[1][i] << 8 |
                             (uint32_t)deltas[2][i] << 16 | (uint32_t)deltas[3][i] << 24;
            value = apply_delta(value, delta, channels[c]);
            memcpy(out + i * stride + 4 * c, &value, sizeof value);
        }
    }
    return controls != NULL;
}

bool kiln_gltf_decode_attributes_v1(kiln_span encoded, size_t count, size_t stride, char *out)
{
    size_t tail_size = stride + stride / 4;
    size_t padded_tail_size = tail_size > MIN_TAIL_SIZE ? tail_size : MIN_TAIL_SIZE;
    if (encoded.size < 1 + padded_tail_size) {
        return false;
    }
    const char *previous = kiln_span_end(encoded) - tail_size;
    const uint8_t *channels = (const uint8_t *)previous + stride;
    kiln_span rest = {encoded.data + 1, encoded.size - 1 - padded_tail_size};
    size_t block_size = MAX_BLOCK_BYTES / stride / GROUP_SIZE * GROUP_SIZE;
    block_size = block_size < MAX_BLOCK_ELEMENTS ? block_size : MAX_BLOCK_ELEMENTS;
    for (size_t done = 0; done < count; done += block_size) {
        size_t size = count - done < block_size ? count - done : block_size;
        if (!read_block(&rest, channels, previous, size, stride, out + done * stride)) {
            return false;
        }
        previous = out + (done + size - 1) * stride;
    }
    return rest.size == 0;
}

void kiln_gltf_decode_color_filter(void *data, size_t count, size_t stride)
{
    size_t size = stride / 4;
    int sign_bit = size == 1 ? 0x80 : 0x8000;
    for (char *element = data; count--; element += stride) {
        uint16_t in[4] = {0};
        for (size_t k = 0; k < 4; k++) {
            memcpy(&in[k], element + k * size, size);
        }
        int range = 1;
        while (range < in[3]) {
            range = 2 * range + 1;
        }
        int orange = (in[1] ^ sign_bit) - sign_bit;
        int green = (in[2] ^ sign_bit) - sign_bit;
        int alpha = in[3] & range >> 1;
        const int rgba[] = {in[0] + orange - green, in[0] + green, in[0] - orange - green,
                            alpha << 1 | (alpha & 1)};
        for (size_t k = 0; k < 4; k++) {
            uint16_t value = (uint16_t)llround(rgba[k] * (2.0 * sign_bit - 1) / range);
            memcpy(element + k * size, &value, size);
        }
    }
}
