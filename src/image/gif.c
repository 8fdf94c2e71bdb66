#include "image/gif.h"

#include "image/palette.h"

#include <cgif.h>
#include <math.h>

static int append(void *out, const uint8_t *bytes, const size_t size)
{
    kiln_put_bytes(out, bytes, size);
    return ((kiln_buffer *)out)->failed ? -1 : 0;
}

static bool has_transparency(const kiln_pixels *frames, size_t count)
{
    bool found = false;
    for (size_t i = 0; !found && i < count; i++) {
        found = kiln_pixels_have_alpha(&frames[i]);
    }
    return found;
}

bool kiln_encode_gif(const kiln_pixels *frames, size_t count, double seconds, kiln_buffer *out)
{
    kiln_palette palette;
    uint8_t *indices = kiln_alloc(out->arena, frames->width, frames->height);
    if (!indices || !kiln_choose_palette(out->arena, frames, count, &palette)) {
        return false;
    }
    bool is_transparent = has_transparency(frames, count);
    CGIF *gif = cgif_newgif(&(CGIF_Config){
        .pGlobalPalette = palette.colors[0],
        .numGlobalPaletteEntries = (uint16_t)palette.count,
        .attrFlags = CGIF_ATTR_IS_ANIMATED | (is_transparent ? CGIF_ATTR_HAS_TRANSPARENCY : 0),
        .width = (uint16_t)frames->width,
        .height = (uint16_t)frames->height,
        .numLoops = CGIF_INFINITE_LOOP,
        .pWriteFn = append,
        .pContext = out,
    });
    bool ok = gif != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        /* Delays are whole hundredths, so each carries the rounding error of the earlier ones. */
        double delay = nearbyint(100 * seconds * (double)(i + 1) / (double)count) -
                       nearbyint(100 * seconds * (double)i / (double)count);
        kiln_apply_palette(&palette, &frames[i], indices);
        ok =
            cgif_addframe(gif, &(CGIF_FrameConfig){
                                   .pImageData = indices,
                                   .genFlags = is_transparent ? 0 : CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                                   .delay = (uint16_t)fmin(fmax(delay, 2), UINT16_MAX)}) == CGIF_OK;
    }
    return gif && cgif_close(gif) == CGIF_OK && ok;
}
