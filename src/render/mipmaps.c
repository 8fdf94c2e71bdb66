/* Uploading a texture with its mipmaps. On llvmpipe, glGenerateMipmap() takes a third of the time
 * of a whole thumbnail, so the levels are made here. */
#include "render/renderer.h"
#include "scene/material.h"

enum { LEVEL_COUNT = 1 << 14 };

/* Lookup tables between 8-bit values and the 14-bit linear values that are averaged. */
typedef struct curve {
    uint16_t levels[UINT8_MAX + 1];
    uint8_t bytes[LEVEL_COUNT];
} curve;

static void fill_curve(curve *out, bool is_srgb)
{
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        double value = (double)i / UINT8_MAX;
        out->levels[i] =
            (uint16_t)lrint((is_srgb ? kiln_to_linear(value) : value) * (LEVEL_COUNT - 1));
    }
    uint8_t byte = 0;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        if (byte < UINT8_MAX && 2 * level > out->levels[byte] + out->levels[byte + 1]) {
            byte++;
        }
        out->bytes[level] = byte;
    }
}

/* Works in place. Each new pixel is the mean of the corners of the block that it replaces. */
static kiln_pixels halve(kiln_pixels from, const curve *scale)
{
    kiln_pixels to = {from.width / 2 + (from.width == 1), from.height / 2 + (from.height == 1),
                      from.rgba};
    uint8_t *out = to.rgba;
    for (uint32_t y = 0; y < to.height; y++) {
        const uint8_t *top = from.rgba + 4 * (size_t)from.width * (y * from.height / to.height);
        const uint8_t *bottom =
            from.rgba + 4 * (size_t)from.width * ((y + 1) * from.height / to.height - 1);
        for (uint32_t x = 0; x < to.width; x++, out += 4) {
            size_t left = 4 * (size_t)(x * from.width / to.width);
            size_t right = 4 * (size_t)((x + 1) * from.width / to.width - 1);
            for (size_t i = 0; i < 3; i++, left++, right++) {
                int sum = scale->levels[top[left]] + scale->levels[top[right]] +
                          scale->levels[bottom[left]] + scale->levels[bottom[right]];
                out[i] = scale->bytes[(sum + 2) / 4];
            }
            out[3] = (uint8_t)((top[left] + top[right] + bottom[left] + bottom[right] + 2) / 4);
        }
    }
    return to;
}

GLuint kiln_render_upload_texture(kiln_pixels pixels, bool is_color)
{
    curve scale;
    fill_curve(&scale, is_color);
    GLint max_side = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &max_side);
    while (pixels.width > (uint32_t)max_side || pixels.height > (uint32_t)max_side) {
        pixels = halve(pixels, &scale);
    }
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture);
    for (GLint level = 0;; level++) {
        glTexImage2D(GL_TEXTURE_2D, level, is_color ? GL_SRGB8_ALPHA8 : GL_RGBA8,
                     (GLsizei)pixels.width, (GLsizei)pixels.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     pixels.rgba);
        if (pixels.width == 1 && pixels.height == 1) {
            return texture;
        }
        pixels = halve(pixels, &scale);
    }
}
