/* The first image of a DirectDraw Surface, at its largest level. */
#include "image/codecs/codecs.h"

#include <math.h>

enum { FLAGS_AT = 80, CODE_AT = 84, DEPTH_AT = 88, MASKS_AT = 92, HEADER_SIZE = 128 };
enum { DX10_HEADER_SIZE = 20, HAS_ALPHA = 3, HAS_CODE = 4, HAS_RGB = 0x40, IS_GREY = 0x20000 };

typedef enum dds_coding { PLAIN, BC1, BC2, BC3, RXGB, BC4, BC5, BC7 } dds_coding;

typedef struct dds_layout {
    const char *codes; /* four-character codes, separated by spaces */
    uint32_t first_dxgi, last_dxgi;
    dds_coding coding;
    bool is_signed;
    uint32_t size;     /* bytes in a block, or in a pixel if PLAIN */
    uint32_t masks[4]; /* if PLAIN */
} dds_layout;

static const dds_layout LAYOUTS[] = {
    {"DXT1", 70, 72, BC1, false, 8, {0}},
    {"DXT2 DXT3", 73, 75, BC2, false, 16, {0}},
    {"DXT4 DXT5", 76, 78, BC3, false, 16, {0}},
    {"RXGB", 1, 0, RXGB, false, 16, {0}}, /* Doom 3's normal maps, with red in alpha */
    {"ATI1 BC4U", 79, 80, BC4, false, 8, {0}},
    {"BC4S", 81, 81, BC4, true, 8, {0}},
    {"ATI2 BC5U", 82, 83, BC5, false, 16, {0}},
    {"BC5S", 84, 84, BC5, true, 16, {0}},
    {"", 97, 99, BC7, false, 16, {0}},
    {"", 27, 29, PLAIN, false, 4, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
    {"", 61, 61, PLAIN, false, 1, {0xFF, 0xFF, 0xFF, 0}},
    {"", 87, 87, PLAIN, false, 4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {"", 88, 88, PLAIN, false, 4, {0xFF0000, 0xFF00, 0xFF, 0}},
    {"", 90, 91, PLAIN, false, 4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {"", 92, 93, PLAIN, false, 4, {0xFF0000, 0xFF00, 0xFF, 0}},
};

bool kiln_dds_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    if (size < HEADER_SIZE || memcmp(bytes, "DDS |\0\0\0", 8) != 0) {
        return false;
    }
    out->height = kiln_little_endian(bytes + 12, 4);
    out->width = kiln_little_endian(bytes + 16, 4);
    return true;
}

static bool read_masks(const uint8_t *bytes, uint32_t flags, dds_layout *out)
{
    uint32_t depth = kiln_little_endian(bytes + DEPTH_AT, 4);
    *out = (dds_layout){.coding = PLAIN, .size = depth / 8};
    for (size_t c = 0; c < 3; c++) {
        out->masks[c] = kiln_little_endian(bytes + MASKS_AT + (flags & IS_GREY ? 0 : 4 * c), 4);
    }
    out->masks[3] = flags & HAS_ALPHA ? kiln_little_endian(bytes + MASKS_AT + 12, 4) : 0;

    /* Pillow writes grey files with masks that lie outside the pixel. */
    if (flags & IS_GREY && depth <= 16 && out->masks[0] >> depth) {
        *out = (dds_layout){.size = depth / 8, .masks = {0xFF, 0xFF, 0xFF, depth > 8 ? 0xFF00 : 0}};
    }
    return flags & (HAS_RGB | IS_GREY | HAS_ALPHA) && depth % 8 == 0 && depth && depth <= 32;
}

static bool find_layout(const kiln_decoder *decoder, dds_layout *out, size_t *pixels_at)
{
    const uint8_t *bytes = decoder->bytes;
    uint32_t flags = kiln_little_endian(bytes + FLAGS_AT, 4);
    *pixels_at = HEADER_SIZE;
    if (!(flags & HAS_CODE)) {
        return read_masks(bytes, flags, out);
    }
    kiln_span code = {(const char *)bytes + CODE_AT, 4};
    uint32_t dxgi = 0;
    if (kiln_span_is(code, "DX10") && decoder->size >= HEADER_SIZE + DX10_HEADER_SIZE) {
        dxgi = kiln_little_endian(bytes + HEADER_SIZE, 4);
        *pixels_at += DX10_HEADER_SIZE;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(LAYOUTS); i++) {
        *out = LAYOUTS[i];
        if (kiln_is_among(code, out->codes) ||
            (dxgi >= out->first_dxgi && dxgi <= out->last_dxgi)) {
            return true;
        }
    }
    return false;
}

static void decode_plain(const dds_layout *layout, const uint8_t *data, const kiln_pixels *out)
{
    for (size_t c = 0; c < 4; c++) {
        uint64_t mask = layout->masks[c];
        for (size_t i = 0; i < kiln_pixel_count(out); i++) {
            uint64_t value = kiln_little_endian(data + i * layout->size, layout->size) & mask;
            uint8_t absent = c == 3 ? UINT8_MAX : 0;
            out->rgba[4 * i + c] = (uint8_t)(mask ? (value * UINT8_MAX + mask / 2) / mask : absent);
        }
    }
}

/* BC5 is used for normal maps, which leave out Z. */
static uint8_t normal_z(const uint8_t *pixel)
{
    float x = (float)pixel[0] / 127.5F - 1;
    float y = (float)pixel[1] / 127.5F - 1;
    return (uint8_t)(127.5F * sqrtf(fmaxf(1 - x * x - y * y, 0)) + 128);
}

static void decode_block(const dds_layout *layout, const uint8_t *block, uint8_t rgba[64])
{
    dds_coding coding = layout->coding;
    if (coding == BC7) {
        kiln_decode_bc7(block, rgba);
    } else if (coding == BC4 || coding == BC5) {
        kiln_decode_bc4(block, layout->is_signed, rgba);
        kiln_decode_bc4(coding == BC5 ? block + 8 : block, layout->is_signed, rgba + 1);
        for (uint8_t *pixel = rgba; pixel < rgba + 64; pixel += 4) {
            pixel[2] = coding == BC5 ? normal_z(pixel) : pixel[0];
            pixel[3] = UINT8_MAX;
        }
    } else {
        kiln_decode_bc1(coding == BC1 ? block : block + 8, coding == BC1, rgba);
    }
    if (coding == BC3 || coding == RXGB) {
        kiln_decode_bc4(block, false, coding == BC3 ? rgba + 3 : rgba);
    }
    for (size_t i = 0; coding == BC2 && i < 16; i++) {
        rgba[4 * i + 3] = (uint8_t)(17 * (block[i / 2] >> 4 * (i % 2) & 15));
    }
}

static void decode_blocks(const dds_layout *layout, const uint8_t *block, const kiln_pixels *out)
{
    for (size_t y = 0; y < out->height; y += 4) {
        for (size_t x = 0; x < out->width; x += 4, block += layout->size) {
            uint8_t rgba[64];
            size_t columns = out->width - x < 4 ? out->width - x : 4;
            decode_block(layout, block, rgba);
            for (size_t row = 0; row < 4 && y + row < out->height; row++) {
                memcpy(out->rgba + 4 * ((y + row) * out->width + x), rgba + 16 * row, 4 * columns);
            }
        }
    }
}

bool kiln_dds_decode(kiln_decoder *decoder)
{
    dds_layout layout;
    size_t pixels_at = 0;
    if (!find_layout(decoder, &layout, &pixels_at)) {
        return kiln_decoder_fail(decoder, "is a DDS that is not BC1 to BC5, BC7 or plain colour");
    }
    uint32_t halvings = layout.coding == PLAIN ? 0 : 2;
    uint64_t count =
        (uint64_t)kiln_halved(decoder->width, halvings) * kiln_halved(decoder->height, halvings);
    if (count > (decoder->size - pixels_at) / layout.size) {
        return kiln_decoder_fail_damaged(decoder);
    }
    if (!kiln_decoder_allocate(decoder)) {
        return false;
    }
    if (layout.coding == PLAIN) {
        decode_plain(&layout, decoder->bytes + pixels_at, &decoder->pixels);
    } else {
        decode_blocks(&layout, decoder->bytes + pixels_at, &decoder->pixels);
    }
    return true;
}
