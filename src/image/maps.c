#include "image/maps.h"

#include "base/maths.h"

static const uint8_t *pixel_at(const kiln_pixels *pixels, size_t x, size_t y)
{
    return pixels->rgba + 4 * (y * pixels->width + x);
}

static uint8_t brightness(const uint8_t *pixel)
{
    return (uint8_t)((54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2]) / 256);
}

void kiln_copy_channel(const kiln_pixels *from, kiln_channel channel, bool inverted,
                       const kiln_pixels *to, size_t target)
{
    uint8_t *out = to->rgba + target;
    if (channel && from->width == to->width && from->height == to->height) {
        const uint8_t *values = from->rgba + (channel - KILN_CHANNEL_RED);
        uint8_t flip = inverted ? UINT8_MAX : 0;
        for (size_t i = 0, size = 4 * kiln_pixel_count(to); i < size; i += 4) {
            out[i] = values[i] ^ flip;
        }
        return;
    }
    for (size_t y = 0; y < to->height; y++) {
        size_t row = (size_t)((uint64_t)y * from->height / to->height);
        for (size_t x = 0; x < to->width; x++, out += 4) {
            size_t column =
                from->width == to->width ? x : (size_t)((uint64_t)x * from->width / to->width);
            const uint8_t *pixel = pixel_at(from, column, row);
            uint8_t value = channel ? pixel[channel - KILN_CHANNEL_RED] : brightness(pixel);
            *out = inverted ? UINT8_MAX - value : value;
        }
    }
}

bool kiln_looks_like_normals(const kiln_pixels *pixels)
{
    size_t count = (size_t)pixels->width * pixels->height;
    size_t blue = 0;
    for (const uint8_t *pixel = pixels->rgba; pixel < pixels->rgba + 4 * count; pixel += 4) {
        blue += pixel[2] > 200 && pixel[0] + pixel[1] < 2 * pixel[2] - 100;
    }
    return blue > count / 8;
}

/* White is a hundredth of the image's width above black, at any resolution. */
void kiln_normals_from_heights(const kiln_pixels *heights, const kiln_pixels *to)
{
    size_t width = heights->width;
    size_t height = heights->height;
    double steepness = (double)width / 100 / UINT8_MAX / 2;
    uint8_t *out = to->rgba;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, out += 4) {
            int right = brightness(pixel_at(heights, (x + 1) % width, y)) -
                        brightness(pixel_at(heights, (x + width - 1) % width, y));
            int down = brightness(pixel_at(heights, x, (y + 1) % height)) -
                       brightness(pixel_at(heights, x, (y + height - 1) % height));
            double normal[3];
            kiln_vec3 slope = {-right * steepness, down * steepness, 1};
            kiln_vec3_store(kiln_normalized(slope, slope), normal);
            for (size_t i = 0; i < 3; i++) {
                out[i] = (uint8_t)(127.5 * normal[i] + 127.999);
            }
            out[3] = UINT8_MAX;
        }
    }
}
