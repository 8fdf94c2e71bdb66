/* JPEG, through TurboJPEG. */
#include "image/codecs/codecs.h"

#include <limits.h>
#include <turbojpeg.h>

enum { START_OF_SCAN = 0xDA, END_OF_IMAGE = 0xD9, MAX_HALVINGS = 3 };

typedef struct jpeg_header {
    const uint8_t *frame; /* the start-of-frame segment */
    size_t scan_at;       /* the offset of the first start-of-scan marker; 0 if there is none */
    bool has_stray_bytes;
} jpeg_header;

enum { MARKER_AT = 1, HEIGHT_AT = 5, WIDTH_AT = 7, COMPONENTS_AT = 9, FRAME_SIZE = 10 };

static jpeg_header read_header(const uint8_t *bytes, size_t size)
{
    jpeg_header header = {0};
    if (size < 3 || kiln_big_endian(bytes, 3) != 0xFFD8FF) {
        return header;
    }
    for (size_t at = 2; !header.scan_at && at + FRAME_SIZE <= size;) {
        uint8_t marker = bytes[at + 1];
        if (bytes[at] != 0xFF || marker == 0xFF || marker == 0) {
            header.has_stray_bytes |= bytes[at] != 0xFF; /* 0xFF is legal padding */
            at++;
            continue;
        }
        if (!header.frame && kiln_byte_is_among(marker, "\xC0\xC1\xC2\xC9\xCA")) {
            header.frame = bytes + at;
        }
        header.scan_at = marker == START_OF_SCAN ? at : 0;
        at += 2 + kiln_big_endian(bytes + at + 2, 2);
    }
    return header;
}

bool kiln_jpeg_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    const uint8_t *frame = read_header(bytes, size).frame;
    if (frame) {
        out->height = kiln_big_endian(frame + HEIGHT_AT, 2);
        out->width = kiln_big_endian(frame + WIDTH_AT, 2);
    }
    return frame != NULL;
}

bool kiln_jpeg_is_portable(const uint8_t *bytes, size_t size)
{
    jpeg_header header = read_header(bytes, size);
    return header.frame && !header.has_stray_bytes && header.frame[COMPONENTS_AT] != 4 &&
           header.frame[MARKER_AT] <= 0xC2;
}

static bool has_end_marker(const kiln_decoder *decoder, size_t scan_at)
{
    for (size_t at = decoder->size - 1; at > scan_at; at--) {
        if (decoder->bytes[at] == END_OF_IMAGE && decoder->bytes[at - 1] == 0xFF) {
            return true;
        }
    }
    return false;
}

/* After these warnings every pixel has still been decoded. The library gives only their text. */
static bool is_harmless(tjhandle handle)
{
    static const char *const texts[] = {"extraneous bytes", "Invalid SOS parameters",
                                        "unknown JFIF revision", "Unknown Adobe color",
                                        "Inconsistent progression"};
    if (tjGetErrorCode(handle) != TJERR_WARNING) {
        return false;
    }
    const char *message = tjGetErrorStr2(handle);
    for (size_t i = 0; i < KILN_COUNT_OF(texts); i++) {
        if (strstr(message, texts[i])) {
            return true;
        }
    }
    return false;
}

/* Adobe's programs store the inks inverted, and every other writer follows them. */
static void convert_cmyk(const kiln_pixels *pixels)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        uint8_t *pixel = pixels->rgba + 4 * i;
        for (size_t c = 0; c < 3; c++) {
            pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / UINT8_MAX);
        }
        pixel[3] = UINT8_MAX;
    }
}

static bool decompress(kiln_decoder *decoder, const uint8_t *bytes, size_t size, bool is_cmyk)
{
    const kiln_pixels *out = &decoder->pixels;
    tjhandle handle = tjInitDecompress();
    if (!handle) {
        return false;
    }
    /* Windows's long has 32 bits, and a longer file is decoded as one that is cut short. */
    bool ok = tjDecompress2(handle, bytes, size < ULONG_MAX ? (unsigned long)size : ULONG_MAX,
                            out->rgba, (int)out->width, 0, (int)out->height,
                            is_cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS) == 0 ||
              (bytes == decoder->bytes && is_harmless(handle));
    tjDestroy(handle);
    if (ok && is_cmyk) {
        convert_cmyk(out);
    }
    return ok || kiln_decoder_fail_damaged(decoder);
}

/* The library cannot tell a missing end marker from missing pixels unless the marker is there. It
 * reports only the first warning, which could hide that pixels are missing, so none is harmless. */
static bool decompress_with_end_marker(kiln_decoder *decoder, bool is_cmyk)
{
    size_t size = decoder->size + 2;
    uint8_t *copy = kiln_alloc(&decoder->ctx->scratch, size, 1);
    if (!copy) {
        return false;
    }
    memcpy(copy, decoder->bytes, decoder->size);
    copy[size - 2] = 0xFF;
    copy[size - 1] = END_OF_IMAGE;
    bool ok = decompress(decoder, copy, size, is_cmyk);
    kiln_release(&decoder->ctx->scratch, copy, size);
    return ok;
}

/* TurboJPEG takes a size and picks the largest scale that fits, which for a tiny image may not be
 * the one that was meant. Both round alike once a side has 8 pixels left. */
static uint32_t own_halvings(const kiln_decoder *decoder)
{
    enum { BLOCK_SIDE = 8 };
    uint32_t halvings = decoder->halvings < MAX_HALVINGS ? decoder->halvings : MAX_HALVINGS;
    return decoder->width >= BLOCK_SIDE || decoder->height >= BLOCK_SIDE ? halvings : 0;
}

bool kiln_jpeg_decode(kiln_decoder *decoder)
{
    jpeg_header header = read_header(decoder->bytes, decoder->size);
    if (!header.frame || !header.scan_at) {
        return kiln_decoder_fail_damaged(decoder);
    }
    uint32_t halvings = own_halvings(decoder);
    decoder->halvings -= halvings;
    if (!kiln_pixels_create(&decoder->ctx->scratch, kiln_halved(decoder->width, halvings),
                            kiln_halved(decoder->height, halvings), &decoder->pixels)) {
        return false;
    }
    /* A progressive file is held whole, as 16-bit coefficients. */
    uint8_t components = header.frame[COMPONENTS_AT];
    bool is_progressive = kiln_byte_is_among(header.frame[MARKER_AT], "\xC2\xCA");
    if (is_progressive &&
        !kiln_has_room(decoder->ctx, (uint64_t)decoder->width * decoder->height * 2 * components)) {
        return false;
    }
    if (has_end_marker(decoder, header.scan_at)) {
        return decompress(decoder, decoder->bytes, decoder->size, components == 4);
    }
    return decompress_with_end_marker(decoder, components == 4);
}

bool kiln_encode_jpeg(kiln_context *ctx, const kiln_pixels *pixels, kiln_lossy_opts opts,
                      kiln_span *out)
{
    enum { MAX_SIDE = 65500, FULL_CHROMA_QUALITY = 90 };
    if (pixels->width > MAX_SIDE || pixels->height > MAX_SIDE) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "is %u by %u, but JPEG holds at most %d pixels a side", pixels->width,
                         pixels->height, MAX_SIDE);
    }
    int sampling = opts.is_data || opts.quality >= FULL_CHROMA_QUALITY ? TJSAMP_444 : TJSAMP_420;
    tjhandle handle =
        kiln_has_room(ctx, 8 * (uint64_t)kiln_pixel_count(pixels)) ? tjInitCompress() : NULL;
    if (!handle) {
        return false;
    }
    /* Progressive files get optimised Huffman tables, and are about a tenth smaller. */
    unsigned char *file = NULL;
    unsigned long size = 0;
    bool ok = tjCompress2(handle, pixels->rgba, (int)pixels->width, 0, (int)pixels->height,
                          TJPF_RGBX, &file, &size, sampling, (int)opts.quality,
                          TJFLAG_PROGRESSIVE | TJFLAG_ACCURATEDCT) == 0;
    *out = (kiln_span){ok ? kiln_duplicate(&ctx->scratch, file, size, 1) : NULL, size};
    tjFree(file);
    tjDestroy(handle);
    return out->data != NULL;
}
