#include "base/sizes.h"
#include "image/image.h"

bool kiln_pixels_create(kiln_arena *arena, uint32_t width, uint32_t height, kiln_pixels *out)
{
    size_t count = kiln_saturated_size((uint64_t)width * height);
    *out = (kiln_pixels){width, height, kiln_alloc(arena, count, 4)};
    return out->rgba != NULL;
}

void kiln_pixels_release(kiln_arena *arena, kiln_pixels *pixels)
{
    kiln_release(arena, pixels->rgba, 4 * kiln_pixel_count(pixels));
    pixels->rgba = NULL;
}

bool kiln_pixels_have_alpha(const kiln_pixels *pixels)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        if (pixels->rgba[4 * i + 3] != UINT8_MAX) {
            return true;
        }
    }
    return false;
}
