/* TGA, GIF and uncompressed BMP, through stb_image. */
#include "image/codecs/codecs.h"

#include <stb/stb_image.h>

/* TGA has no signature, so every field must make sense, and the size must fit the pixels. */
bool kiln_tga_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_SIZE = 18, RUN_LENGTH_FLAG = 8, MAX_RUN = 128 };
    if (size <= HEADER_SIZE || bytes[1] > 1 ||
        !kiln_byte_is_among(bytes[2], "\x01\x02\x03\x09\x0A\x0B") ||
        !kiln_byte_is_among(bytes[16], "\x08\x0F\x10\x18\x20")) {
        return false;
    }
    out->width = kiln_little_endian(bytes + 12, 2);
    out->height = kiln_little_endian(bytes + 14, 2);
    uint64_t needed = (uint64_t)out->width * out->height * ((bytes[16] + 7U) / 8);
    return size - HEADER_SIZE >= (bytes[2] & RUN_LENGTH_FLAG ? needed / MAX_RUN : needed);
}

bool kiln_gif_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_SIZE = 13 };
    if (size < HEADER_SIZE ||
        (memcmp(bytes, "GIF87a", 6) != 0 && memcmp(bytes, "GIF89a", 6) != 0)) {
        return false;
    }
    out->width = kiln_little_endian(bytes + 6, 2);
    out->height = kiln_little_endian(bytes + 8, 2);
    return true;
}

/* stb_image takes missing bytes for zeros. Only through callbacks can a short file be noticed. */
typedef struct byte_source {
    kiln_span rest;
    int buffer_size; /* of stb_image's own read-ahead, which its first read fills */
    bool is_cut_short;
} byte_source;

static int read_bytes(void *user, char *out, int wanted)
{
    byte_source *source = user;
    size_t size = (size_t)wanted < source->rest.size ? (size_t)wanted : source->rest.size;
    source->buffer_size = source->buffer_size ? source->buffer_size : wanted;
    source->is_cut_short |= size < (size_t)wanted && (!size || wanted != source->buffer_size);
    memcpy(out, source->rest.data, size);
    source->rest = kiln_span_from(source->rest, size);
    return (int)size;
}

static void skip_bytes(void *user, int count)
{
    kiln_span *rest = &((byte_source *)user)->rest;
    *rest = kiln_span_from(*rest, (size_t)count < rest->size ? (size_t)count : rest->size);
}

static int is_at_end(void *user)
{
    return !((byte_source *)user)->rest.size;
}

bool kiln_stb_decode(kiln_decoder *decoder)
{
    enum { MAX_BYTES_PER_PIXEL = 9 }; /* for GIF: the frame, its background and a mask */
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    size_t count = (size_t)decoder->width * decoder->height;
    if (!kiln_decoder_allocate(decoder) ||
        !kiln_has_room(decoder->ctx, (uint64_t)count * MAX_BYTES_PER_PIXEL)) {
        return false;
    }
    byte_source source = {.rest = {(const char *)decoder->bytes, decoder->size}};
    int width = 0;
    int height = 0;
    int channels = 0;
    stbi_uc *rgba = stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 4);
    bool ok = rgba && !source.is_cut_short && (uint32_t)width == decoder->width &&
              (uint32_t)height == decoder->height;
    if (ok) {
        memcpy(decoder->pixels.rgba, rgba, 4 * count);
    }
    stbi_image_free(rgba);
    return ok || kiln_decoder_fail_damaged(decoder);
}
