#include "draw/paint.h"

#include <stdlib.h>

/* A face is sampled at up to the square of this many places. */
enum { MOST_SAMPLE_ROWS = 8 };

static const float PLAIN_SURFACE = 0.7F;
static const float PLAIN_LINE = 0.1F;
static const double LEAST_BLENDED_ALPHA = 0.25;

typedef struct kiln_decoded_image {
    kiln_pixels pixels;
    bool was_tried;
    bool has_alpha;
} kiln_decoded_image;

static uint32_t byte_of_linear(double value)
{
    value = kiln_clamp(value, 0, 1);
    double encoded = value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
    return (uint32_t)lround(encoded * UINT8_MAX);
}

uint32_t kiln_pack_linear(const double color[3])
{
    return byte_of_linear(color[0]) << 16 | byte_of_linear(color[1]) << 8 |
           byte_of_linear(color[2]);
}

bool kiln_start_painter(kiln_painter *painter, kiln_context *ctx, const kiln_scene *scene,
                        bool grey)
{
    *painter = (kiln_painter){.ctx = ctx, .scene = scene, .grey = grey};
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        double value = (double)i / UINT8_MAX;
        painter->linear_of_byte[i] =
            (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    painter->images = kiln_alloc_zeroed(&ctx->scratch, scene->image_count, sizeof *painter->images);
    return painter->images != NULL;
}

void kiln_finish_painter(kiln_painter *painter)
{
    kiln_context *ctx = painter->ctx;
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
                    painter->translucent_count,
                    "a translucent face is drawn opaque, or left out if it is nearly clear");
    for (uint32_t i = 0; i < painter->scene->image_count; i++) {
        if (painter->images[i].pixels.rgba) {
            kiln_pixels_release(&ctx->scratch, &painter->images[i].pixels);
        }
    }
}

static bool decode_once(kiln_painter *painter, uint32_t index)
{
    kiln_context *ctx = painter->ctx;
    const kiln_image *image = &painter->scene->images[index];
    kiln_decoded_image *decoded = &painter->images[index];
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

static bool choose_layer(kiln_painter *painter, kiln_map map, kiln_paint_layer *layer)
{
    const kiln_texture *texture = &painter->material->maps[map];
    if (texture->image == KILN_NONE || texture->uv_set >= painter->mesh->uv_set_count) {
        return true;
    }
    if (!decode_once(painter, texture->image)) {
        return false;
    }
    const kiln_pixels *pixels = &painter->images[texture->image].pixels;
    double rotation = texture->rotation;
    *layer = (kiln_paint_layer){pixels->rgba ? texture : NULL, pixels,
                                painter->mesh->uvs[texture->uv_set], cos(rotation), sin(rotation)};
    return true;
}

bool kiln_choose_paint(kiln_painter *painter, const kiln_mesh *mesh,
                       const kiln_primitive *primitive)
{
    painter->mesh = mesh;
    painter->is_surface = primitive->topology == KILN_TRIANGLES;
    painter->base = painter->emissive = painter->opacity = (kiln_paint_layer){0};
    painter->material = NULL;
    if (primitive->material == KILN_NONE) {
        return true;
    }
    painter->material = &painter->scene->materials[primitive->material];
    bool is_opaque = painter->material->alpha_mode == KILN_ALPHA_OPAQUE;
    bool ok = ((painter->grey && is_opaque) ||
               choose_layer(painter, KILN_MAP_BASE_COLOR, &painter->base)) &&
              (painter->grey || choose_layer(painter, KILN_MAP_EMISSIVE, &painter->emissive)) &&
              (is_opaque || choose_layer(painter, KILN_MAP_OPACITY, &painter->opacity));
    const kiln_texture *opacity = painter->opacity.texture;
    if (opacity) {
        bool takes_alpha = !opacity->channel && painter->images[opacity->image].has_alpha;
        painter->opacity_channel = takes_alpha ? KILN_CHANNEL_ALPHA : opacity->channel;
    }
    return ok;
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

static kiln_point place_on_image(const kiln_paint_layer *layer, size_t vertex)
{
    const kiln_texture *texture = layer->texture;
    double u = (double)layer->uvs[2 * vertex] * texture->scale[0];
    double v = (double)layer->uvs[2 * vertex + 1] * texture->scale[1];
    return (kiln_point){texture->offset[0] + layer->cosine * u + layer->sine * v,
                        texture->offset[1] - layer->sine * u + layer->cosine * v};
}

static const uint8_t *texel_at(const kiln_paint_layer *layer, double u, double v)
{
    const kiln_pixels *pixels = layer->pixels;
    size_t row = wrap(v, layer->texture->wrap[1], pixels->height);
    return pixels->rgba +
           4 * (row * pixels->width + wrap(u, layer->texture->wrap[0], pixels->width));
}

/* The mean of the texels at the centres of equal parts of the element; white without a texture. */
static void average(const kiln_painter *painter, const kiln_paint_layer *layer,
                    const uint32_t vertices[3], bool is_srgb, double mean[4])
{
    mean[0] = mean[1] = mean[2] = mean[3] = layer->texture ? 0 : 1;
    if (!layer->texture) {
        return;
    }
    kiln_point a = place_on_image(layer, vertices[0]);
    kiln_point b = place_on_image(layer, vertices[1]);
    kiln_point c = place_on_image(layer, vertices[2]);
    double texels = (fabs(b.x - a.x) + fabs(c.x - a.x)) * layer->pixels->width +
                    (fabs(b.y - a.y) + fabs(c.y - a.y)) * layer->pixels->height;
    int rows = (int)kiln_clamp(texels / 4, 1, MOST_SAMPLE_ROWS);
    for (int i = 0; i < rows * rows; i++) {
        div_t cell = div(i, rows);
        double s = (cell.rem + 1.0 / 3) / rows;
        double t = (cell.quot + 1.0 / 3) / rows;
        if (s + t > 1) {
            s = 1 - s;
            t = 1 - t;
        }
        const uint8_t *texel = texel_at(layer, a.x + s * (b.x - a.x) + t * (c.x - a.x),
                                        a.y + s * (b.y - a.y) + t * (c.y - a.y));
        for (size_t k = 0; k < 4; k++) {
            double value = is_srgb && k < 3 ? painter->linear_of_byte[texel[k]] : texel[k] / 255.0;
            mean[k] += value / (rows * rows);
        }
    }
}

static double mapped_opacity(const kiln_painter *painter, const uint32_t vertices[3])
{
    if (!painter->opacity.texture) {
        return 1;
    }
    double mean[4];
    average(painter, &painter->opacity, vertices, false, mean);
    double value = painter->opacity_channel ? mean[painter->opacity_channel - KILN_CHANNEL_RED]
                                            : (mean[0] + mean[1] + mean[2]) / 3;
    return painter->opacity.texture->inverted ? 1 - value : value;
}

static bool is_solid_enough(kiln_painter *painter, double alpha)
{
    const kiln_material *material = painter->material;
    if (!material || material->alpha_mode == KILN_ALPHA_OPAQUE) {
        return true;
    }
    if (material->alpha_mode == KILN_ALPHA_MASK) {
        /* A card of leaves is mostly holes, and should show all the same. */
        return alpha >= material->alpha_cutoff * (painter->base.texture ? 0.5 : 1);
    }
    painter->translucent_count += alpha < 0.99;
    return alpha >= LEAST_BLENDED_ALPHA;
}

static void find_base_color(const kiln_painter *painter, const uint32_t vertices[3], double base[4])
{
    const float *colors = painter->mesh->colors;
    average(painter, &painter->base, vertices, true, base);
    for (size_t k = 0; k < 4; k++) {
        base[k] *= painter->material ? painter->material->base_color[k] : 1;
        if (colors) {
            base[k] *= (colors[4 * (size_t)vertices[0] + k] + colors[4 * (size_t)vertices[1] + k] +
                        colors[4 * (size_t)vertices[2] + k]) /
                       3;
        }
    }
}

bool kiln_paint(kiln_painter *painter, kiln_element *element)
{
    const kiln_material *material = painter->material;
    bool is_plain = painter->grey || (!material && !painter->mesh->colors);
    double base[4];
    double emitted[4];
    find_base_color(painter, element->vertices, base);
    average(painter, &painter->emissive, element->vertices, true, emitted);
    for (size_t k = 0; k < 3; k++) {
        if (is_plain) {
            element->color[k] = painter->is_surface ? PLAIN_SURFACE : PLAIN_LINE;
        } else if (material && material->unlit) {
            element->glow[k] = (float)base[k];
        } else {
            element->color[k] = (float)base[k];
            element->glow[k] = material ? (float)emitted[k] * material->emissive[k] : 0;
        }
    }
    return is_solid_enough(painter, base[3] * mapped_opacity(painter, element->vertices));
}
