/* The sources of image-based lighting: the built-in studio, a gradient sky, and a panorama. */
#include "render/renderer.h"
#include "scene/material.h"

#include <stdlib.h>

enum { STUDIO_SIDE = 128, GRADIENT_SIDE = 64, MAX_PANORAMA_SIDE = 512 };

/* A rectangular light with soft edges. The studio is made for a camera that looks along -Z. */
typedef struct softbox {
    float azimuth, elevation; /* radians from +Z towards +X, and up */
    float half_size[2];       /* at a distance of 1 */
    float color[3];
} softbox;

static const softbox SOFTBOXES[] = {
    {-0.65F, 0.72F, {0.36F, 0.27F}, {3.3F, 3.2F, 3.05F}}, /* the key, above left */
    {1.15F, 0.15F, {0.17F, 0.55F}, {1.6F, 1.7F, 1.85F}},  /* the fill, on the right */
    {2.75F, 0.6F, {0.55F, 0.2F}, {3.0F, 3.0F, 3.1F}},     /* the rim, behind */
    {-1.9F, 0.12F, {0.12F, 0.5F}, {2.0F, 2.0F, 2.0F}},
};

/* The axes of each softbox: right, up and out. */
typedef float studio_axes[KILN_COUNT_OF(SOFTBOXES)][3][3];

static float smooth_step(float from, float to, float value)
{
    float t = (value - from) / (to - from);
    t = t < 0 ? 0 : t;
    return t > 1 ? 1 : t * t * (3 - 2 * t);
}

/* Walls that darken towards the horizon, and a bright floor, give chrome its contrast. */
static void studio_radiance(const void *user, const float direction[3], float rgb[3])
{
    const float(*axes)[3][3] = *(const studio_axes *)user;
    const float y = direction[1];
    float wall = 0.1F + 0.4F * smooth_step(-0.05F, 0.9F, y);
    float floor = 0.24F + 0.08F * direction[2] + 0.2F * smooth_step(-0.9F, -0.15F, y);
    rgb[0] = rgb[1] = rgb[2] = floor + (wall - floor) * smooth_step(-0.16F, -0.02F, y);
    for (size_t i = 0; i < KILN_COUNT_OF(SOFTBOXES); i++) {
        float local[3];
        for (size_t k = 0; k < 3; k++) {
            local[k] =
                axes[i][k][0] * direction[0] + axes[i][k][1] * y + axes[i][k][2] * direction[2];
        }
        if (local[2] < 0.5F) {
            continue;
        }
        float inside =
            smooth_step(0.05F, -0.05F, fabsf(local[0] / local[2]) - SOFTBOXES[i].half_size[0]) *
            smooth_step(0.05F, -0.05F, fabsf(local[1] / local[2]) - SOFTBOXES[i].half_size[1]);
        for (size_t k = 0; k < 3; k++) {
            rgb[k] += inside * SOFTBOXES[i].color[k];
        }
    }
}

static bool prefilter_studio(kiln_arena *arena, kiln_light_atlas *out)
{
    studio_axes axes;
    for (size_t i = 0; i < KILN_COUNT_OF(SOFTBOXES); i++) {
        const double azimuth = SOFTBOXES[i].azimuth;
        const double elevation = SOFTBOXES[i].elevation;
        kiln_vec3 outward = {sin(azimuth) * cos(elevation), sin(elevation),
                             cos(azimuth) * cos(elevation)};
        kiln_vec3 right = kiln_perpendicular(outward);
        kiln_vec3_store_floats(right, axes[i][0]);
        kiln_vec3_store_floats(kiln_cross(outward, right), axes[i][1]);
        kiln_vec3_store_floats(outward, axes[i][2]);
    }
    return kiln_prefilter(arena, &(kiln_light_source){studio_radiance, &axes, STUDIO_SIDE, false},
                          out);
}

/* As sky.frag draws it. */
static void gradient_radiance(const void *user, const float direction[3], float rgb[3])
{
    const kiln_environment *sky = user;
    const float level = 1 - fabsf(direction[1]);
    for (size_t k = 0; k < 3; k++) {
        float pole = sky->sky_colors[direction[1] > 0 ? 0 : 2][k];
        rgb[k] =
            (float)kiln_to_linear(pole + (sky->sky_colors[1][k] - pole) * level * level * level);
    }
}

/* The panorama is equirectangular, with +Y at the top and +X in the middle. */
static void panorama_radiance(const void *user, const float direction[3], float rgb[3])
{
    const kiln_float_pixels *image = user;
    const float pi = (float)KILN_PI;
    float x = (float)image->width * (1.5F + atan2f(direction[2], direction[0]) / (2 * pi)) - 0.5F;
    float y = (float)image->height * acosf((float)kiln_clamp(direction[1], -1, 1)) / pi - 0.5F;
    y = y < 0 ? 0 : y;
    const uint32_t left = (uint32_t)x;
    const uint32_t top = (uint32_t)y;
    rgb[0] = rgb[1] = rgb[2] = 0;
    for (uint32_t i = 0; i < 4; i++) {
        size_t row = top + i / 2 < image->height ? top + i / 2 : image->height - 1;
        const float *texel = image->rgb + 3 * (row * image->width + (left + i % 2) % image->width);
        float weight = (1 - fabsf(x - (float)left - (float)(i & 1))) *
                       (1 - fabsf(y - (float)top - (float)(i >> 1)));
        for (size_t k = 0; k < 3; k++) {
            rgb[k] += weight * fminf(texel[k], 1e9F);
        }
    }
}

bool kiln_render_prefilter_panorama(kiln_context *ctx, const kiln_image *image,
                                    kiln_light_atlas *out)
{
    kiln_float_pixels pixels;
    if (!kiln_image_decode_linear(ctx, image, 2 * MAX_PANORAMA_SIDE, &pixels)) {
        return false;
    }
    kiln_light_source source = {panorama_radiance, &pixels, GRADIENT_SIDE, true};
    while (2 * source.side < pixels.width) {
        source.side *= 2;
    }
    return kiln_prefilter(&ctx->scratch, &source, out);
}

void kiln_render_upload_environment(const kiln_light_atlas *atlas, kiln_gpu_environment *out)
{
    *out = (kiln_gpu_environment){.width = atlas->width, .height = atlas->height};
    kiln_render_start_texture(&out->texture, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB9_E5, (GLsizei)atlas->width, (GLsizei)atlas->height, 0,
                 GL_RGB, GL_FLOAT, atlas->texels);
}

const kiln_gpu_environment *kiln_render_studio(kiln_renderer *renderer)
{
    if (!renderer->studio.texture) {
        kiln_arena arena = {.budget = renderer->ctx->scratch.budget};
        kiln_light_atlas atlas;
        if (prefilter_studio(&arena, &atlas)) {
            kiln_render_upload_environment(&atlas, &renderer->studio);
        }
        kiln_arena_free(&arena);
    }
    return renderer->studio.texture ? &renderer->studio : NULL;
}

bool kiln_render_upload_gradient(kiln_context *ctx, const kiln_environment *sky,
                                 kiln_gpu_environment *out)
{
    kiln_light_atlas atlas;
    if (!kiln_prefilter(&ctx->scratch,
                        &(kiln_light_source){gradient_radiance, sky, GRADIENT_SIDE, false},
                        &atlas)) {
        return false;
    }
    kiln_render_upload_environment(&atlas, out);
    return true;
}

kiln_gpu_environment *kiln_gpu_environment_create(kiln_renderer *renderer, const char *name,
                                                  const void *data, size_t size)
{
    kiln_context *ctx = renderer->ctx;
    kiln_image image = {.name = name};
    if (!kiln_image_identify((kiln_span){data, size}, &image)) {
        kiln_set_error(ctx, KILN_ERROR_FORMAT, kiln_in_file(name),
                       "is no panorama that can be read; it must be " KILN_IMAGE_FORMAT_NAMES);
        return NULL;
    }
    image.data = data;
    image.size = size;
    const char *scene_name = ctx->name;
    kiln_light_atlas atlas;
    ctx->name = name;
    bool ok = kiln_render_prefilter_panorama(ctx, &image, &atlas);
    ctx->name = scene_name;
    kiln_gpu_environment *environment = ok ? malloc(sizeof *environment) : NULL;
    if (environment) {
        kiln_render_upload_environment(&atlas, environment);
    }
    return environment;
}

void kiln_gpu_environment_free(kiln_gpu_environment *environment)
{
    if (environment) {
        glDeleteTextures(1, &environment->texture);
        free(environment);
    }
}
