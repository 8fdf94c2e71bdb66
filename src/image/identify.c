/* Reads an image's format and size without decoding it. */
#include "image/image.h"

static uint32_t big_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static uint32_t little_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static bool is_one_of(uint8_t value, const char *choices)
{
    return value && strchr(choices, value);
}

/* Walks the chunks to the last, so that a file that was cut short is not passed on. */
static bool identify_png(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12, HEADER_END = 33 };
    if (size < HEADER_END || memcmp(bytes, "\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16) != 0) {
        return false;
    }
    out->width = big_endian(bytes + 16, 4);
    out->height = big_endian(bytes + 20, 4);
    for (uint64_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= size;
         at += CHUNK_OVERHEAD + (uint64_t)big_endian(bytes + at, 4)) {
        if (memcmp(bytes + at + 4, "IEND", 4) == 0) {
            return true;
        }
    }
    return false;
}

static bool identify_jpeg(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { FRAME_HEADER_SIZE = 9 };
    if (size < 2 || big_endian(bytes, 2) != 0xFFD8) {
        return false;
    }
    for (size_t at = 2; at + FRAME_HEADER_SIZE <= size && bytes[at] == 0xFF;) {
        uint8_t marker = bytes[at + 1];
        if (is_one_of(marker, "\xC0\xC1\xC2")) {
            out->height = big_endian(bytes + at + 5, 2);
            out->width = big_endian(bytes + at + 7, 2);
            return true;
        }
        at += marker == 0xFF ? 1 : 2 + big_endian(bytes + at + 2, 2);
    }
    return false;
}

static bool identify_bmp(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_END = 26, OLD_HEADER_SIZE = 12 };
    if (size < HEADER_END || memcmp(bytes, "BM", 2) != 0 || little_endian(bytes + 14, 4) > 255 ||
        !is_one_of(bytes[14], "\x0C\x28\x38\x6C\x7C")) {
        return false;
    }
    size_t field = bytes[14] == OLD_HEADER_SIZE ? 2 : 4;
    uint32_t height = little_endian(bytes + 18 + field, field);
    out->width = little_endian(bytes + 18, field);
    out->height = height > INT32_MAX ? 0 - height : height; /* negative if stored from the top */
    return true;
}

/* TGA has no signature, so every field must make sense, and the size must fit the pixels. */
static bool identify_tga(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_SIZE = 18, RUN_LENGTH_FLAG = 8, MAX_RUN = 128 };
    if (size <= HEADER_SIZE || bytes[1] > 1 || !is_one_of(bytes[2], "\x01\x02\x03\x09\x0A\x0B") ||
        !is_one_of(bytes[16], "\x08\x0F\x10\x18\x20")) {
        return false;
    }
    out->width = little_endian(bytes + 12, 2);
    out->height = little_endian(bytes + 14, 2);
    uint64_t needed = (uint64_t)out->width * out->height * ((bytes[16] + 7U) / 8);
    return size - HEADER_SIZE >= (bytes[2] & RUN_LENGTH_FLAG ? needed / MAX_RUN : needed);
}

bool kiln_image_identify(kiln_span bytes, kiln_image *out)
{
    static bool (*const tests[])(const uint8_t *, size_t, kiln_image *) = {
        [KILN_IMAGE_PNG] = identify_png,
        [KILN_IMAGE_JPEG] = identify_jpeg,
        [KILN_IMAGE_TGA] = identify_tga,
        [KILN_IMAGE_BMP] = identify_bmp,
    };
    for (size_t format = KILN_IMAGE_PNG; format < KILN_COUNT_OF(tests); format++) {
        kiln_image found = *out;
        if (tests[format]((const uint8_t *)bytes.data, bytes.size, &found) && found.width &&
            found.height) {
            *out = found;
            out->format = (kiln_image_format)format;
            return true;
        }
    }
    return false;
}

bool kiln_image_can_be_whole(const kiln_image *image)
{
    enum { DEFLATE_RATIO = 1032, JPEG_BLOCK = 64, PNG_DEPTH_AT = 24, BMP_DEPTH_AT = 28 };
    double pixels = (double)image->width * image->height;
    double bits = 8 * (double)image->size;
    if (image->format == KILN_IMAGE_PNG && image->size > PNG_DEPTH_AT) {
        return pixels * image->data[PNG_DEPTH_AT] <= bits * DEFLATE_RATIO;
    }
    if (image->format == KILN_IMAGE_BMP) {
        /* Only those without compression can be decoded. The oldest header has its depth earlier.
         */
        return image->size > BMP_DEPTH_AT &&
               pixels * image->data[BMP_DEPTH_AT - (image->data[14] == 12 ? 4 : 0)] <= bits;
    }
    return image->format != KILN_IMAGE_JPEG || pixels <= bits * JPEG_BLOCK;
}

const char *kiln_image_extension(kiln_image_format format)
{
    static const char *const extensions[] = {"", "png", "jpg", "tga", "bmp"};
    return (size_t)format < KILN_COUNT_OF(extensions) ? extensions[format] : "";
}
