#include "vector/surface.h"

#include "base/maths.h"
#include "scene/material.h"

#include <stdlib.h>

/* A face is sampled on a grid of at most this many rows and columns. */
enum { MAX_SAMPLE_ROWS = 8 };

/* A drawing has far fewer tiles than a texture has pixels, so large textures are reduced. */
enum { MAX_TEXTURE_SIDE = 2048, MAX_CACHED_PIXELS = 64 << 20 };

static const float DEFAULT_FACE_GREY = 0.7F;
static const float DEFAULT_LINE_GREY = 0.1F;

typedef struct kiln_decoded_image {
    kiln_pixels pixels;
    bool was_tried;
    bool has_alpha;
} kiln_decoded_image;

static uint32_t byte_of_linear(double value)
{
    return (uint32_t)lround(kiln_to_srgb(kiln_clamp(value, 0, 1)) * UINT8_MAX);
}

uint32_t kiln_shade(const kiln_surface_color *unshaded, double light)
{
    uint32_t color = 0;
    for (size_t k = 0; k < 3; k++) {
        color = color << 8 | byte_of_linear(unshaded->diffuse[k] * light + unshaded->emissive[k]);
    }
    return color;
}

kiln_texture_cache *kiln_create_texture_cache(kiln_context *ctx, const kiln_scene *scene,
                                              const float *color)
{
    kiln_texture_cache *cache = kiln_alloc(&ctx->scratch, 1, sizeof *cache);
    if (!cache) {
        return NULL;
    }
    *cache = (kiln_texture_cache){.ctx = ctx, .scene = scene, .has_one_color = color != NULL};
    for (size_t i = 0; color && i < 3; i++) {
        cache->color[i] = (float)kiln_to_linear(color[i]);
    }
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        cache->linear_of_byte[i] = (float)kiln_to_linear((double)i / UINT8_MAX);
    }
    cache->images = kiln_alloc_zeroed(&ctx->scratch, scene->image_count, sizeof *cache->images);
    return cache->images ? cache : NULL;
}

static bool decode_once(kiln_texture_cache *cache, uint32_t index)
{
    kiln_context *ctx = cache->ctx;
    const kiln_image *image = &cache->scene->images[index];
    kiln_decoded_image *decoded = &cache->images[index];
    if (decoded->was_tried || !image->data) {
        return true;
    }
    decoded->was_tried = true;
    if ((uint64_t)image->width * image->height > ctx->limits.pixels) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the image \"%.200s\" has more pixels than the limit of %u, and is left out",
                  image->name, ctx->limits.pixels);
        return true;
    }
    cache->pixel_count += (uint64_t)image->width * image->height;
    cache->stored_size += image->size;
    if (!kiln_check_expansion(ctx, kiln_in_file(ctx->name), "the images", cache->pixel_count,
                              cache->stored_size)) {
        return false;
    }
    uint32_t max_side = MAX_TEXTURE_SIDE;
    while ((uint64_t)max_side * max_side * cache->scene->image_count > MAX_CACHED_PIXELS) {
        max_side /= 2;
    }
    if (!kiln_image_decode_reduced(ctx, image, max_side ? max_side : 1, true, &decoded->pixels)) {
        return false;
    }
    decoded->has_alpha = decoded->pixels.rgba && kiln_pixels_have_alpha(&decoded->pixels);
    return true;
}

static bool resolve_map(kiln_texture_cache *cache, const kiln_surface *surface, kiln_map map,
                        kiln_surface_map *layer)
{
    const kiln_texture *texture = &surface->material->maps[map];
    if (texture->image == KILN_NONE || texture->uv_set >= surface->mesh->uv_set_count) {
        return true;
    }
    if (!decode_once(cache, texture->image)) {
        return false;
    }
    const kiln_pixels *pixels = &cache->images[texture->image].pixels;
    double rotation = texture->rotation;
    *layer = (kiln_surface_map){pixels->rgba ? texture : NULL, pixels,
                                surface->mesh->uvs[texture->uv_set], cos(rotation), sin(rotation)};
    return true;
}

bool kiln_resolve_surface(kiln_texture_cache *cache, const kiln_mesh *mesh,
                          const kiln_primitive *primitive, kiln_surface *out)
{
    *out = (kiln_surface){cache, mesh, .is_triangle = primitive->topology == KILN_TRIANGLES};
    if (primitive->material == KILN_NONE) {
        return true;
    }
    out->material = &cache->scene->materials[primitive->material];
    bool is_opaque = out->material->alpha_mode == KILN_ALPHA_OPAQUE;
    bool ok =
        ((cache->has_one_color && is_opaque) ||
         resolve_map(cache, out, KILN_MAP_BASE_COLOR, &out->base)) &&
        (cache->has_one_color || resolve_map(cache, out, KILN_MAP_EMISSIVE, &out->emissive)) &&
        (is_opaque || resolve_map(cache, out, KILN_MAP_OPACITY, &out->opacity));
    const kiln_texture *opacity = out->opacity.texture;
    if (opacity) {
        bool takes_alpha = !opacity->channel && cache->images[opacity->image].has_alpha;
        out->opacity_channel = takes_alpha ? KILN_CHANNEL_ALPHA : opacity->channel;
    }
    return ok;
}

bool kiln_surface_varies(const kiln_surface *surface)
{
    return !surface->cache->has_one_color &&
           (surface->base.texture || surface->emissive.texture || surface->mesh->colors);
}

/* A point on a triangle, in barycentric coordinates. */
typedef struct barycentric {
    const uint32_t *vertices;
    double s, t;
} barycentric;

static double interpolate(const float *values, size_t stride, barycentric at)
{
    return (1 - at.s - at.t) * values[stride * at.vertices[0]] +
           at.s * values[stride * at.vertices[1]] + at.t * values[stride * at.vertices[2]];
}

static size_t wrap(double coordinate, kiln_wrap mode, uint32_t size)
{
    if (mode == KILN_WRAP_REPEAT) {
        coordinate -= floor(coordinate);
    } else if (mode == KILN_WRAP_MIRROR) {
        coordinate = fabs(coordinate - 2 * floor(coordinate / 2 + 0.5));
    }
    return (size_t)kiln_clamp(coordinate * size, 0, size - 1);
}

/* White without a texture. */
static const uint8_t *texel_at(const kiln_surface_map *layer, barycentric at)
{
    static const uint8_t white[] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};
    const kiln_texture *texture = layer->texture;
    if (!texture) {
        return white;
    }
    double u = interpolate(layer->uvs, 2, at) * texture->scale[0];
    double v = interpolate(layer->uvs + 1, 2, at) * texture->scale[1];
    size_t column = wrap(texture->offset[0] + layer->cosine * u + layer->sine * v, texture->wrap[0],
                         layer->pixels->width);
    size_t row = wrap(texture->offset[1] - layer->sine * u + layer->cosine * v, texture->wrap[1],
                      layer->pixels->height);
    return layer->pixels->rgba + 4 * (row * layer->pixels->width + column);
}

static double base_factor(const kiln_surface *surface, size_t channel, barycentric at)
{
    const float *colors = surface->mesh->colors;
    return (surface->material ? surface->material->base_color[channel] : 1) *
           (colors ? interpolate(colors + channel, 4, at) : 1);
}

static double opacity_at(const kiln_surface *surface, barycentric at)
{
    double opacity = base_factor(surface, 3, at) * texel_at(&surface->base, at)[3] / UINT8_MAX;
    if (!surface->opacity.texture) {
        return opacity;
    }
    const uint8_t *texel = texel_at(&surface->opacity, at);
    double value = surface->opacity_channel ? texel[surface->opacity_channel - KILN_CHANNEL_RED]
                                            : (texel[0] + texel[1] + texel[2]) / 3.0;
    return opacity * (surface->opacity.texture->inverted ? UINT8_MAX - value : value) / UINT8_MAX;
}

kiln_surface_color kiln_color_at(const kiln_surface *surface, const uint32_t vertices[3], double s,
                                 double t)
{
    const kiln_material *material = surface->material;
    if (surface->cache->has_one_color && surface->is_triangle) {
        const float *color = surface->cache->color;
        return (kiln_surface_color){.diffuse = {color[0], color[1], color[2]}};
    }
    if (surface->cache->has_one_color || (!material && !surface->mesh->colors)) {
        float plain = surface->is_triangle ? DEFAULT_FACE_GREY : DEFAULT_LINE_GREY;
        return (kiln_surface_color){.diffuse = {plain, plain, plain}};
    }
    const barycentric at = {vertices, s, t};
    const float *linear = surface->cache->linear_of_byte;
    const uint8_t *base = texel_at(&surface->base, at);
    const uint8_t *emitted = texel_at(&surface->emissive, at);
    bool is_unlit = material && material->unlit;
    kiln_surface_color unshaded = {0};
    for (size_t k = 0; k < 3; k++) {
        unshaded.emissive[k] = material ? linear[emitted[k]] * material->emissive[k] : 0;
        (is_unlit ? unshaded.emissive : unshaded.diffuse)[k] =
            (float)(linear[base[k]] * base_factor(surface, k, at));
    }
    return unshaded;
}

/* Roughly how many texels lie across a face. */
static double texels_across(const kiln_surface_map *layer, const uint32_t vertices[3])
{
    double texels = 0;
    for (size_t axis = 0; layer->texture && axis < 2; axis++) {
        const float *uvs = layer->uvs + axis;
        double first = uvs[2 * (size_t)vertices[0]];
        double span =
            fabs(uvs[2 * (size_t)vertices[1]] - first) + fabs(uvs[2 * (size_t)vertices[2]] - first);
        texels += span * fabsf(layer->texture->scale[axis]) *
                  (axis ? layer->pixels->height : layer->pixels->width);
    }
    return texels;
}

/* The centre of one of the `rows` squared equal triangles that make up a face. */
static barycentric sample_point(const uint32_t vertices[3], int index, int rows)
{
    div_t cell = div(index, rows);
    double s = (cell.rem + 1.0 / 3) / rows;
    double t = (cell.quot + 1.0 / 3) / rows;
    return s + t > 1 ? (barycentric){vertices, 1 - s, 1 - t} : (barycentric){vertices, s, t};
}

double kiln_mean_color(const kiln_surface *surface, const uint32_t vertices[3],
                       kiln_surface_color *out)
{
    double texels = texels_across(&surface->base, vertices) +
                    texels_across(&surface->emissive, vertices) +
                    texels_across(&surface->opacity, vertices);
    int rows = (int)kiln_clamp(texels / 4, 1, MAX_SAMPLE_ROWS);
    int count = rows * rows;
    bool is_opaque = !surface->material || surface->material->alpha_mode == KILN_ALPHA_OPAQUE;
    double opacity = 0;
    *out = (kiln_surface_color){0};
    for (int i = 0; i < count; i++) {
        barycentric at = sample_point(vertices, i, rows);
        kiln_surface_color unshaded = kiln_color_at(surface, vertices, at.s, at.t);
        kiln_accumulate_color(out, &unshaded, 1.0F / (float)count);
        opacity += is_opaque ? 1 : opacity_at(surface, at);
    }
    return opacity / count;
}
