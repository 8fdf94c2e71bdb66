#include "vector/paint.h"

#include "base/maths.h"
#include "scene/material.h"

#include <stdlib.h>

/* A face is sampled at up to the square of this many places. */
enum { MAX_SAMPLE_ROWS = 8 };

static const float PLAIN_SURFACE = 0.7F;
static const float PLAIN_LINE = 0.1F;

typedef struct kiln_decoded_image {
    kiln_pixels pixels;
    bool was_tried;
    bool has_alpha;
} kiln_decoded_image;

static uint32_t byte_of_linear(double value)
{
    return (uint32_t)lround(kiln_to_srgb(kiln_clamp(value, 0, 1)) * UINT8_MAX);
}

uint32_t kiln_color_in_light(const kiln_tint *tint, double light)
{
    uint32_t color = 0;
    for (size_t k = 0; k < 3; k++) {
        color = color << 8 | byte_of_linear(tint->color[k] * light + tint->glow[k]);
    }
    return color;
}

kiln_palette *kiln_create_palette(kiln_context *ctx, const kiln_scene *scene, bool grey)
{
    kiln_palette *palette = kiln_alloc(&ctx->scratch, 1, sizeof *palette);
    if (!palette) {
        return NULL;
    }
    *palette = (kiln_palette){.ctx = ctx, .scene = scene, .grey = grey};
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        palette->linear_of_byte[i] = (float)kiln_to_linear((double)i / UINT8_MAX);
    }
    palette->images = kiln_alloc_zeroed(&ctx->scratch, scene->image_count, sizeof *palette->images);
    return palette->images ? palette : NULL;
}

static bool decode_once(kiln_palette *palette, uint32_t index)
{
    kiln_context *ctx = palette->ctx;
    const kiln_image *image = &palette->scene->images[index];
    kiln_decoded_image *decoded = &palette->images[index];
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
    if (!kiln_image_decode(ctx, image, &decoded->pixels)) {
        return false;
    }
    decoded->has_alpha = decoded->pixels.rgba && kiln_pixels_have_alpha(&decoded->pixels);
    return true;
}

static bool choose_layer(kiln_palette *palette, const kiln_paint *paint, kiln_map map,
                         kiln_paint_layer *layer)
{
    const kiln_texture *texture = &paint->material->maps[map];
    if (texture->image == KILN_NONE || texture->uv_set >= paint->mesh->uv_set_count) {
        return true;
    }
    if (!decode_once(palette, texture->image)) {
        return false;
    }
    const kiln_pixels *pixels = &palette->images[texture->image].pixels;
    double rotation = texture->rotation;
    *layer = (kiln_paint_layer){pixels->rgba ? texture : NULL, pixels,
                                paint->mesh->uvs[texture->uv_set], cos(rotation), sin(rotation)};
    return true;
}

bool kiln_mix_paint(kiln_palette *palette, const kiln_mesh *mesh, const kiln_primitive *primitive,
                    kiln_paint *out)
{
    *out = (kiln_paint){palette, mesh, .is_surface = primitive->topology == KILN_TRIANGLES};
    if (primitive->material == KILN_NONE) {
        return true;
    }
    out->material = &palette->scene->materials[primitive->material];
    bool is_opaque = out->material->alpha_mode == KILN_ALPHA_OPAQUE;
    bool ok = ((palette->grey && is_opaque) ||
               choose_layer(palette, out, KILN_MAP_BASE_COLOR, &out->base)) &&
              (palette->grey || choose_layer(palette, out, KILN_MAP_EMISSIVE, &out->emissive)) &&
              (is_opaque || choose_layer(palette, out, KILN_MAP_OPACITY, &out->opacity));
    const kiln_texture *opacity = out->opacity.texture;
    if (opacity) {
        bool takes_alpha = !opacity->channel && palette->images[opacity->image].has_alpha;
        out->opacity_channel = takes_alpha ? KILN_CHANNEL_ALPHA : opacity->channel;
    }
    return ok;
}

bool kiln_paint_varies(const kiln_paint *paint)
{
    return !paint->palette->grey &&
           (paint->base.texture || paint->emissive.texture || paint->mesh->colors);
}

/* A place on a face. */
typedef struct spot {
    const uint32_t *vertices;
    double s, t;
} spot;

static double blend(const float *values, size_t stride, spot at)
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
static const uint8_t *texel_at(const kiln_paint_layer *layer, spot at)
{
    static const uint8_t white[] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};
    const kiln_texture *texture = layer->texture;
    if (!texture) {
        return white;
    }
    double u = blend(layer->uvs, 2, at) * texture->scale[0];
    double v = blend(layer->uvs + 1, 2, at) * texture->scale[1];
    size_t column = wrap(texture->offset[0] + layer->cosine * u + layer->sine * v, texture->wrap[0],
                         layer->pixels->width);
    size_t row = wrap(texture->offset[1] - layer->sine * u + layer->cosine * v, texture->wrap[1],
                      layer->pixels->height);
    return layer->pixels->rgba + 4 * (row * layer->pixels->width + column);
}

static double base_factor(const kiln_paint *paint, size_t channel, spot at)
{
    const float *colors = paint->mesh->colors;
    return (paint->material ? paint->material->base_color[channel] : 1) *
           (colors ? blend(colors + channel, 4, at) : 1);
}

static double opacity_at(const kiln_paint *paint, spot at)
{
    double opacity = base_factor(paint, 3, at) * texel_at(&paint->base, at)[3] / UINT8_MAX;
    if (!paint->opacity.texture) {
        return opacity;
    }
    const uint8_t *texel = texel_at(&paint->opacity, at);
    double value = paint->opacity_channel ? texel[paint->opacity_channel - KILN_CHANNEL_RED]
                                          : (texel[0] + texel[1] + texel[2]) / 3.0;
    return opacity * (paint->opacity.texture->inverted ? UINT8_MAX - value : value) / UINT8_MAX;
}

kiln_tint kiln_tint_at(const kiln_paint *paint, const uint32_t vertices[3], double s, double t)
{
    const kiln_material *material = paint->material;
    if (paint->palette->grey || (!material && !paint->mesh->colors)) {
        float plain = paint->is_surface ? PLAIN_SURFACE : PLAIN_LINE;
        return (kiln_tint){.color = {plain, plain, plain}};
    }
    const spot at = {vertices, s, t};
    const float *linear = paint->palette->linear_of_byte;
    const uint8_t *base = texel_at(&paint->base, at);
    const uint8_t *emitted = texel_at(&paint->emissive, at);
    bool is_unlit = material && material->unlit;
    kiln_tint tint = {0};
    for (size_t k = 0; k < 3; k++) {
        tint.glow[k] = material ? linear[emitted[k]] * material->emissive[k] : 0;
        (is_unlit ? tint.glow : tint.color)[k] =
            (float)(linear[base[k]] * base_factor(paint, k, at));
    }
    return tint;
}

/* Roughly how many texels lie across a face. */
static double texels_across(const kiln_paint_layer *layer, const uint32_t vertices[3])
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
static spot sample_spot(const uint32_t vertices[3], int index, int rows)
{
    div_t cell = div(index, rows);
    double s = (cell.rem + 1.0 / 3) / rows;
    double t = (cell.quot + 1.0 / 3) / rows;
    return s + t > 1 ? (spot){vertices, 1 - s, 1 - t} : (spot){vertices, s, t};
}

double kiln_mean_tint(const kiln_paint *paint, const uint32_t vertices[3], kiln_tint *out)
{
    double texels = texels_across(&paint->base, vertices) +
                    texels_across(&paint->emissive, vertices) +
                    texels_across(&paint->opacity, vertices);
    int rows = (int)kiln_clamp(texels / 4, 1, MAX_SAMPLE_ROWS);
    int count = rows * rows;
    bool is_opaque = !paint->material || paint->material->alpha_mode == KILN_ALPHA_OPAQUE;
    double opacity = 0;
    *out = (kiln_tint){0};
    for (int i = 0; i < count; i++) {
        spot at = sample_spot(vertices, i, rows);
        kiln_tint tint = kiln_tint_at(paint, vertices, at.s, at.t);
        kiln_add_tint(out, &tint, 1.0F / (float)count);
        opacity += is_opaque ? 1 : opacity_at(paint, at);
    }
    return opacity / count;
}
