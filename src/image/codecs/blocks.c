/* The block compression of Direct3D, as Microsoft's "Texture Block Compression" pages define it.
 * Debian has no C library for it: libsquish is C++, and lacks BC7. */
#include "image/codecs/codecs.h"

enum { BLOCK_PIXELS = 16 };

/* Repeats the high bits in the low ones, so that the largest value becomes 255. */
static uint8_t widen(uint32_t value, uint32_t bits)
{
    value <<= 8 - bits;
    return (uint8_t)(value | value >> bits);
}

void kiln_decode_bc1(const uint8_t *block, bool has_alpha, uint8_t *rgba)
{
    uint8_t colors[4][4] = {{0}};
    uint32_t ends[2] = {kiln_little_endian(block, 2), kiln_little_endian(block + 2, 2)};
    bool has_four = ends[0] > ends[1] || !has_alpha;
    for (size_t i = 0; i < 2; i++) {
        colors[i][0] = widen(ends[i] >> 11, 5);
        colors[i][1] = widen(ends[i] >> 5 & 63, 6);
        colors[i][2] = widen(ends[i] & 31, 5);
        colors[i][3] = UINT8_MAX;
    }
    for (size_t c = 0; c < 4; c++) {
        int a = colors[0][c];
        int b = colors[1][c];
        colors[2][c] = (uint8_t)(has_four ? (2 * a + b) / 3 : (a + b) / 2);
        colors[3][c] = (uint8_t)(has_four ? (a + 2 * b) / 3 : 0);
    }
    uint32_t indices = kiln_little_endian(block + 4, 4);
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        memcpy(rgba + 4 * i, colors[indices >> 2 * i & 3], 4);
    }
}

void kiln_decode_bc4(const uint8_t *block, bool is_signed, uint8_t *rgba)
{
    int a = is_signed ? block[0] ^ 128 : block[0];
    int b = is_signed ? block[1] ^ 128 : block[1];
    int values[8] = {a, b, [6] = 0, [7] = UINT8_MAX};
    int steps = a > b ? 7 : 5;
    for (int i = 1; i < steps; i++) {
        values[i + 1] = ((steps - i) * a + i * b) / steps;
    }
    uint64_t indices = kiln_little_endian(block + 2, 3) | (uint64_t)kiln_little_endian(block + 5, 3)
                                                              << 24;
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        rgba[4 * i] = (uint8_t)values[indices >> 3 * i & 7];
    }
}

/* All but the first are numbers of bits. */
typedef struct bc7_mode {
    uint8_t subsets, partition, rotation, selector, color, alpha;
    uint8_t end_parity, subset_parity; /* a low bit that the channels of one or both ends share */
    uint8_t index, second_index;
} bc7_mode;

static const bc7_mode BC7_MODES[] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

/* The subset of each pixel: one bit a pixel for two subsets, and two bits for three. */
static const uint16_t TWO_SUBSETS[64] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80,
    0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310,
    0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA,
    0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC,
    0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6,
    0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};
static const uint32_t THREE_SUBSETS[64] = {
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};

/* A bit for each anchor pixel, whose index is stored without its highest bit. */
static const uint16_t TWO_ANCHORS[64] = {
    0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001,
    0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101,
    0x0101, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101, 0x0101, 0x0005, 0x0005, 0x8001,
    0x8001, 0x0041, 0x0101, 0x0005, 0x0101, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005,
    0x0005, 0x8001, 0x8001, 0x0041, 0x0041, 0x0005, 0x0041, 0x0101, 0x8001, 0x8001, 0x0005,
    0x0005, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0005, 0x8001};
static const uint16_t THREE_ANCHORS[64] = {
    0x8009, 0x0109, 0x8101, 0x8009, 0x8101, 0x8009, 0x8009, 0x8101, 0x8101, 0x8101, 0x8041,
    0x8041, 0x8041, 0x8021, 0x8009, 0x0109, 0x8009, 0x0109, 0x8101, 0x8009, 0x8009, 0x0109,
    0x8041, 0x0501, 0x0029, 0x8101, 0x0141, 0x0441, 0x8101, 0x8021, 0x8401, 0x8101, 0x8101,
    0x8009, 0x8009, 0x0421, 0x0441, 0x0501, 0x0301, 0x8401, 0x8041, 0x8009, 0x8101, 0x8021,
    0x8009, 0x8041, 0x8041, 0x8101, 0x8009, 0x8009, 0x8021, 0x8021, 0x8021, 0x8101, 0x8021,
    0x8401, 0x8021, 0x8401, 0x8101, 0xA001, 0x8009, 0x9001, 0x8009, 0x0109};

/* Removes the lowest `count` bits, at most 8, from a 128-bit number. */
static uint32_t take_bits(uint64_t bits[2], uint32_t count)
{
    uint32_t value = (uint32_t)bits[0] & ((1U << count) - 1);
    if (count) {
        bits[0] = bits[0] >> count | bits[1] << (64 - count);
        bits[1] >>= count;
    }
    return value;
}

static void take_ends(uint64_t bits[2], const bc7_mode *mode, uint8_t ends[6][4])
{
    size_t count = 2 * (size_t)mode->subsets;
    for (size_t c = 0; c < 4; c++) {
        for (size_t i = 0; i < count; i++) {
            ends[i][c] = (uint8_t)take_bits(bits, c < 3 ? mode->color : mode->alpha);
        }
    }
    uint32_t extra = mode->end_parity | mode->subset_parity;
    uint32_t parity = 0;
    for (size_t i = 0; i < count; i++) {
        if (mode->end_parity || i % 2 == 0) {
            parity = take_bits(bits, extra);
        }
        for (size_t c = 0; c < 4; c++) {
            uint32_t size = c < 3 ? mode->color : mode->alpha;
            ends[i][c] =
                size ? widen((uint32_t)ends[i][c] << extra | parity, size + extra) : UINT8_MAX;
        }
    }
}

/* Weights run from 0 to 64. */
static void take_weights(uint64_t bits[2], uint32_t size, uint32_t anchors, uint32_t *weights)
{
    uint32_t last = (1U << size) - 1;
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        weights[i] = (64 * take_bits(bits, size - (anchors >> i & 1)) + last / 2) / last;
    }
}

static uint32_t anchors_of(const bc7_mode *mode, uint32_t partition)
{
    if (mode->subsets == 1) {
        return 1;
    }
    return mode->subsets == 2 ? TWO_ANCHORS[partition] : THREE_ANCHORS[partition];
}

static size_t subset_of(const bc7_mode *mode, uint32_t partition, size_t pixel)
{
    if (mode->subsets == 1) {
        return 0;
    }
    return mode->subsets == 2 ? TWO_SUBSETS[partition] >> pixel & 1U
                              : THREE_SUBSETS[partition] >> 2 * pixel & 3U;
}

void kiln_decode_bc7(const uint8_t *block, uint8_t *rgba)
{
    if (!block[0]) {
        memset(rgba, 0, (size_t)4 * BLOCK_PIXELS); /* a reserved mode */
        return;
    }
    uint64_t bits[2];
    memcpy(bits, block, sizeof bits);
    const bc7_mode *mode = BC7_MODES;
    while (!take_bits(bits, 1)) {
        mode++;
    }
    uint32_t partition = take_bits(bits, mode->partition);
    uint32_t rotation = take_bits(bits, mode->rotation);
    uint32_t color_set = take_bits(bits, mode->selector);
    uint32_t alpha_set = mode->second_index && !color_set;
    uint8_t ends[6][4] = {{0}};
    uint32_t weights[2][BLOCK_PIXELS] = {{0}};
    take_ends(bits, mode, ends);
    take_weights(bits, mode->index, anchors_of(mode, partition), weights[0]);
    if (mode->second_index) {
        take_weights(bits, mode->second_index, 1, weights[1]);
    }
    for (size_t i = 0; i < BLOCK_PIXELS; i++, rgba += 4) {
        size_t first = 2 * subset_of(mode, partition, i);
        for (size_t c = 0; c < 4; c++) {
            uint32_t weight = weights[c < 3 ? color_set : alpha_set][i];
            rgba[c] =
                (uint8_t)(((64 - weight) * ends[first][c] + weight * ends[first + 1][c] + 32) >> 6);
        }
        if (rotation) {
            uint8_t alpha = rgba[rotation - 1];
            rgba[rotation - 1] = rgba[3];
            rgba[3] = alpha;
        }
    }
}
