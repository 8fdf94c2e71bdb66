#include "image/gif.h"

#include "image/palette.h"

#include <gif_lib.h>
#include <math.h>

typedef struct rectangle {
    size_t left, top, right, bottom; /* inclusive */
} rectangle;

static int append(GifFileType *gif, const GifByteType *bytes, int size)
{
    kiln_buffer *out = gif->UserData;
    kiln_put_bytes(out, bytes, (size_t)size);
    return out->failed ? 0 : size;
}

static bool has_transparency(const kiln_pixels *frames, size_t count)
{
    bool found = false;
    for (size_t i = 0; !found && i < count; i++) {
        found = kiln_pixels_have_alpha(&frames[i]);
    }
    return found;
}

static bool put_header(GifFileType *gif, const kiln_pixels *frame, const kiln_palette *palette)
{
    GifColorType colors[256] = {0};
    memcpy(colors, palette->colors, palette->count * sizeof *colors);
    int bits = GifBitSize((int)palette->count);
    ColorMapObject map = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colors};
    static const char application[] = "NETSCAPE2.0";
    static const uint8_t loop_forever[] = {1, 0, 0};
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, (int)frame->width, (int)frame->height, 8, 0, &map) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif, sizeof application - 1, application) &&
           EGifPutExtensionBlock(gif, sizeof loop_forever, loop_forever) &&
           EGifPutExtensionTrailer(gif);
}

/* Bounds the pixels that differ. A frame cannot be empty, so equal frames give one pixel. */
static rectangle changed_area(const uint8_t *a, const uint8_t *b, size_t width, size_t height)
{
    rectangle area = {.left = width, .top = height};
    for (size_t y = 0; y < height; y++, a += width, b += width) {
        if (memcmp(a, b, width) == 0) {
            continue;
        }
        area.top = area.top < y ? area.top : y;
        area.bottom = y;
        for (size_t x = 0; x < width; x++) {
            if (a[x] != b[x]) {
                area.left = area.left < x ? area.left : x;
                area.right = area.right > x ? area.right : x;
            }
        }
    }
    return area.top < height ? area : (rectangle){0};
}

static bool put_frame(GifFileType *gif, const GraphicsControlBlock *control, uint8_t *indices,
                      rectangle area)
{
    GifByteType extension[4];
    int size = (int)EGifGCBToExtension(control, extension);
    int width = (int)(area.right + 1 - area.left);
    bool ok = EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, size, extension) &&
              EGifPutImageDesc(gif, (int)area.left, (int)area.top, width,
                               (int)(area.bottom + 1 - area.top), false, NULL);
    for (size_t y = area.top; ok && y <= area.bottom; y++) {
        ok = EGifPutLine(gif, indices + y * (size_t)gif->SWidth + area.left, width);
    }
    return ok;
}

bool kiln_encode_gif(const kiln_pixels *frames, size_t count, double seconds, kiln_buffer *out)
{
    size_t width = frames->width;
    size_t height = frames->height;
    kiln_palette palette;
    uint8_t *indices[] = {kiln_alloc(out->arena, width, height),
                          kiln_alloc(out->arena, width, height)};
    if (!indices[0] || !indices[1] || !kiln_choose_palette(out->arena, frames, count, &palette)) {
        return false;
    }
    /* A transparent frame is cleared before the next. An opaque one stays, and shows through. */
    bool is_transparent = has_transparency(frames, count);
    GraphicsControlBlock control = {
        .DisposalMode = is_transparent ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT,
        .TransparentColor = is_transparent ? 0 : NO_TRANSPARENT_COLOR,
    };
    GifFileType *gif = EGifOpen(out, append, NULL);
    bool ok = gif && put_header(gif, frames, &palette);
    for (size_t i = 0; ok && i < count; i++) {
        /* Delays are whole hundredths, so each carries the rounding error of the earlier ones. */
        double delay = nearbyint(100 * seconds * (double)(i + 1) / (double)count) -
                       nearbyint(100 * seconds * (double)i / (double)count);
        control.DelayTime = (int)fmin(fmax(delay, 2), UINT16_MAX);
        kiln_apply_palette(&palette, &frames[i], indices[i % 2]);
        ok = put_frame(gif, &control, indices[i % 2],
                       i && !is_transparent ? changed_area(indices[0], indices[1], width, height)
                                            : (rectangle){0, 0, width - 1, height - 1});
    }
    return gif && EGifCloseFile(gif, NULL) && ok && !out->failed;
}
