/* A material as a UsdPreviewSurface, with its images as PNG or JPEG files. */
#include "formats/usd/exporter.h"
#include "image/image.h"
#include "image/maps.h"
#include "scene/material.h"
#include "scene/material_table.h"

static const char KEPT_FACTORS[] =
    "base_color metallic roughness emissive ior clearcoat clearcoat_roughness alpha_cutoff";
static const char KEPT_MAPS[] =
    "base_color opacity metallic roughness normal bump occlusion emissive";

typedef struct material_writer {
    usd_exporter *e;
    const kiln_material *material;
    usd_spec *prim, *surface;
    const usd_spec *readers[KILN_MAX_UV_SETS]; /* their outputs */
} material_writer;

static bool encode_image(usd_exporter *e, const kiln_image *image, kiln_map map,
                         usd_image_file *file, const char **extension)
{
    kiln_arena *scratch = &e->ctx->scratch;
    bool passes = image->format == KILN_IMAGE_PNG || image->format == KILN_IMAGE_JPEG;
    kiln_pixels pixels = {0};
    kiln_pixels normals = {0};
    *extension = image->format == KILN_IMAGE_JPEG ? "jpg" : "png";
    file->bytes = (kiln_span){(const char *)image->data, image->size};
    if (passes && map != KILN_MAP_BUMP) {
        return true;
    }
    if (!kiln_image_decode(e->ctx, image, &pixels)) {
        return false;
    }
    bool ok = true;
    if (!pixels.rgba) {
        file->bytes = (kiln_span){0};
    } else if (map == KILN_MAP_BUMP && !kiln_looks_like_normals(&pixels)) {
        *extension = "png";
        ok = kiln_pixels_create(scratch, pixels.width, pixels.height, &normals);
        if (ok) {
            kiln_normals_from_heights(&pixels, &normals);
        }
        ok = ok && kiln_encode_png(scratch, &normals, &file->bytes);
    } else if (!passes) {
        ok = kiln_encode_png(scratch, &pixels, &file->bytes);
    }
    kiln_pixels_release(scratch, &pixels);
    kiln_pixels_release(scratch, &normals);
    return ok;
}

/* Returns the asset path, or NULL if the map has no image that can be written. */
static const char *image_path(material_writer *w, kiln_map map)
{
    usd_exporter *e = w->e;
    kiln_output *out = e->writer->out;
    if (e->failed || !kiln_has_image(e->scene, w->material, map)) {
        return NULL;
    }
    bool is_packaged = e->writer->format == KILN_FORMAT_USDZ;
    const kiln_image *image = &e->scene->images[w->material->maps[map].image];
    usd_image_file *file = &e->images[2 * w->material->maps[map].image + (map == KILN_MAP_BUMP)];
    if (!is_packaged && !kiln_output_has_folder(out)) {
        kiln_warn(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name),
                  "a stream has no folder for images, so \"%.200s\" is left out; usdz holds them",
                  image->name);
        return NULL;
    }
    if (file->is_prepared) {
        return file->name;
    }
    const char *extension = NULL;
    file->is_prepared = true;
    e->failed |= !encode_image(e, image, map, file, &extension);
    if (e->failed || !file->bytes.data) {
        return NULL;
    }
    kiln_span stem = kiln_path_stem(kiln_span_of(image->name));
    if (is_packaged) {
        const char *copy = kiln_span_copy(&e->ctx->scratch, stem);
        file->name = copy ? kiln_format_text(&e->ctx->scratch, "textures/%s.%s",
                                             kiln_usd_identifier(e, e->images, copy), extension)
                          : NULL;
    } else {
        file->name =
            kiln_output_companion_name(out, stem.size ? stem : kiln_span_of("image"), extension);
    }
    e->failed |= !file->name;
    return file->name;
}

static usd_spec *add_shader(material_writer *w, const char *name, const char *id)
{
    usd_spec *shader = kiln_usd_define(w->e, w->prim, "Shader", name);
    kiln_usd_set_text(w->e, shader, "uniform token", "info:id", id);
    return shader;
}

static void connect(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                    const usd_spec *output)
{
    kiln_usd_append(e, kiln_usd_set(e, prim, type, name, NULL, 0), USD_CONNECTIONS, output, "");
}

static const usd_spec *add_primvar_reader(material_writer *w, const char *name, const char *id,
                                          const char *type)
{
    usd_spec *reader = add_shader(w, name, id);
    kiln_usd_set_text(w->e, reader, "string", "inputs:varname", name);
    return kiln_usd_set(w->e, reader, type, "outputs:result", NULL, 0);
}

static const usd_spec *coordinates_of(material_writer *w, const kiln_texture *texture)
{
    usd_exporter *e = w->e;
    if (!w->readers[texture->uv_set]) {
        char name[16];
        snprintf(name, sizeof name, "st%.0u", texture->uv_set);
        w->readers[texture->uv_set] =
            add_primvar_reader(w, name, "UsdPrimvarReader_float2", "float2");
    }
    double offset[2];
    const double scale[] = {texture->scale[0], texture->scale[1]};
    kiln_texture_bottom_left_offset(texture, offset);
    if (offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1 &&
        texture->rotation == 0) {
        return w->readers[texture->uv_set];
    }
    usd_spec *transform = add_shader(w, "transform", "UsdTransform2d");
    connect(e, transform, "float2", "inputs:in", w->readers[texture->uv_set]);
    kiln_usd_set_numbers(e, transform, "float2", "inputs:translation", offset);
    kiln_usd_set_numbers(e, transform, "float2", "inputs:scale", scale);
    kiln_usd_set_numbers(e, transform, "float", "inputs:rotation",
                         &(double){texture->rotation * 180 / KILN_PI});
    return kiln_usd_set(e, transform, "float2", "outputs:result", NULL, 0);
}

/* Returns NULL if the map has no image. The shader gives each texel times `scale`, plus `bias`. */
static usd_spec *add_texture(material_writer *w, kiln_map map, const double scale[4],
                             const double bias[4])
{
    static const char *const wraps[] = {"repeat", "clamp", "mirror"};
    usd_exporter *e = w->e;
    const kiln_texture *texture = &w->material->maps[map];
    const char *path = image_path(w, map);
    if (!path) {
        return NULL;
    }
    usd_spec *shader = add_shader(w, kiln_texture_slots[map].name, "UsdUVTexture");
    kiln_usd_set_text(e, shader, "asset", "inputs:file", path);
    kiln_usd_set_text(e, shader, "token", "inputs:sourceColorSpace",
                      kiln_texture_slots[map].is_srgb ? "sRGB" : "raw");
    kiln_usd_set_text(e, shader, "token", "inputs:wrapS", wraps[texture->wrap[0]]);
    kiln_usd_set_text(e, shader, "token", "inputs:wrapT", wraps[texture->wrap[1]]);
    kiln_usd_set_numbers(e, shader, "float4", "inputs:scale", scale);
    kiln_usd_set_numbers(e, shader, "float4", "inputs:bias", bias);
    connect(e, shader, "float2", "inputs:st", coordinates_of(w, texture));
    return shader;
}

/* Returns the texture's shader, or NULL if the input is only a colour. */
static usd_spec *set_color(material_writer *w, const char *input, kiln_map map, const float *color,
                           float alpha)
{
    const double factor[] = {color[0], color[1], color[2], alpha};
    usd_spec *shader = add_texture(w, map, factor, (const double[4]){0});
    if (shader) {
        connect(w->e, w->surface, "color3f", input,
                kiln_usd_set(w->e, shader, "float3", "outputs:rgb", NULL, 0));
    } else {
        kiln_usd_set_numbers(w->e, w->surface, "color3f", input, factor);
    }
    return shader;
}

static kiln_channel channel_of(material_writer *w, kiln_map map)
{
    const kiln_texture *texture = &w->material->maps[map];
    kiln_pixels pixels = {0};
    if (texture->channel || map != KILN_MAP_OPACITY) {
        return texture->channel ? texture->channel : KILN_CHANNEL_RED;
    }
    w->e->failed |= !kiln_image_decode(w->e->ctx, &w->e->scene->images[texture->image], &pixels);
    bool has_alpha = pixels.rgba && kiln_pixels_have_alpha(&pixels);
    kiln_pixels_release(&w->e->ctx->scratch, &pixels);
    return has_alpha ? KILN_CHANNEL_ALPHA : KILN_CHANNEL_RED;
}

/* The input goes from `low` to `high` as its map goes from 0 to 1. */
static void set_scalar(material_writer *w, const char *input, kiln_map map, double low, double high)
{
    static const char *const outputs[] = {"outputs:r", "outputs:g", "outputs:b", "outputs:a"};
    bool is_inverted = w->material->maps[map].inverted;
    double scale = is_inverted ? low - high : high - low;
    double bias = is_inverted ? high : low;
    usd_spec *shader = add_texture(w, map, (const double[]){scale, scale, scale, scale},
                                   (const double[]){bias, bias, bias, bias});
    if (shader) {
        const char *output = outputs[channel_of(w, map) - KILN_CHANNEL_RED];
        connect(w->e, w->surface, "float", input,
                kiln_usd_set(w->e, shader, "float", output, NULL, 0));
    } else {
        kiln_usd_set_numbers(w->e, w->surface, "float", input, &high);
    }
}

static void set_base(material_writer *w, bool has_vertex_colors)
{
    usd_exporter *e = w->e;
    const kiln_material *material = w->material;
    const float *color = material->base_color;
    bool is_white = color[0] == 1 && color[1] == 1 && color[2] == 1;
    usd_spec *base = NULL;
    if (has_vertex_colors && is_white && !kiln_has_image(e->scene, material, KILN_MAP_BASE_COLOR)) {
        connect(e, w->surface, "color3f", "inputs:diffuseColor",
                add_primvar_reader(w, "displayColor", "UsdPrimvarReader_float3", "float3"));
    } else {
        base = set_color(w, "inputs:diffuseColor", KILN_MAP_BASE_COLOR, color, color[3]);
        kiln_warn_about(
            e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL, has_vertex_colors,
            "UsdPreviewSurface cannot multiply \"%.200s\" by vertex colours", material->name);
    }
    if (material->alpha_mode == KILN_ALPHA_OPAQUE) {
        return;
    }
    if (base && !kiln_has_image(e->scene, material, KILN_MAP_OPACITY)) {
        connect(e, w->surface, "float", "inputs:opacity",
                kiln_usd_set(e, base, "float", "outputs:a", NULL, 0));
    } else {
        set_scalar(w, "inputs:opacity", KILN_MAP_OPACITY, 0, color[3]);
    }
    if (material->alpha_mode == KILN_ALPHA_MASK) {
        kiln_usd_set_numbers(e, w->surface, "float", "inputs:opacityThreshold",
                             &(double){material->alpha_cutoff});
    }
}

/* Apple's rules allow no other scale and bias for a normal map, so its strength cannot be kept. */
static void set_normal(material_writer *w)
{
    usd_exporter *e = w->e;
    kiln_map map =
        kiln_has_image(e->scene, w->material, KILN_MAP_NORMAL) ? KILN_MAP_NORMAL : KILN_MAP_BUMP;
    usd_spec *shader =
        add_texture(w, map, (const double[]){2, 2, 2, 1}, (const double[]){-1, -1, -1, 0});
    if (shader) {
        connect(e, w->surface, "normal3f", "inputs:normal",
                kiln_usd_set(e, shader, "float3", "outputs:rgb", NULL, 0));
        kiln_warn_about(e->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(e->ctx->name), NULL,
                        w->material->maps[map].strength != 1,
                        "the normal map of \"%.200s\" is written at full strength",
                        w->material->name);
    }
}

static void warn_of_losses(usd_exporter *e, const kiln_material *material)
{
    static const char format[] = "UsdPreviewSurface has no %s%s, which \"%.200s\" uses";
    kiln_place place = kiln_in_file(e->ctx->name);
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const char *name = kiln_material_factors[i].name;
        bool is_lost = !kiln_material_factors[i].is_part && !kiln_factor_is_default(material, i) &&
                       !kiln_is_among(kiln_span_of(name), KEPT_FACTORS);
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, place, name, is_lost, format, name, "",
                        material->name);
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        const char *name = kiln_texture_slots[i].name;
        bool is_lost = kiln_texture_of(material, i)->image != KILN_NONE &&
                       !kiln_is_among(kiln_span_of(name), KEPT_MAPS);
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, place, name, is_lost, format, name, " map",
                        material->name);
    }
    kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, place, "unlit", material->unlit, format, "unlit",
                    " mode", material->name);
}

const usd_spec *kiln_usd_export_material(usd_exporter *e, uint32_t index, bool has_vertex_colors)
{
    const usd_spec **slot = &e->materials[2 * index + has_vertex_colors];
    if (*slot) {
        return *slot;
    }
    const kiln_material *material = &e->scene->materials[index];
    e->looks = e->looks ? e->looks : kiln_usd_define(e, e->root, "Scope", "Materials");
    material_writer w = {e, material,
                         .prim = kiln_usd_define(e, e->looks, "Material", material->name)};
    w.surface = add_shader(&w, "surface", "UsdPreviewSurface");
    connect(e, w.prim, "token", "outputs:surface",
            kiln_usd_set(e, w.surface, "token", "outputs:surface", NULL, 0));
    set_base(&w, has_vertex_colors);
    set_color(&w, "inputs:emissiveColor", KILN_MAP_EMISSIVE, material->emissive, 1);
    set_scalar(&w, "inputs:metallic", KILN_MAP_METALLIC, 0, material->metallic);
    set_scalar(&w, "inputs:roughness", KILN_MAP_ROUGHNESS, 0, material->roughness);
    set_scalar(&w, "inputs:occlusion", KILN_MAP_OCCLUSION,
               1 - material->maps[KILN_MAP_OCCLUSION].strength, 1);
    set_normal(&w);
    kiln_usd_set_numbers(e, w.surface, "float", "inputs:ior", &(double){material->ior});
    if (material->clearcoat > 0) {
        kiln_usd_set_numbers(e, w.surface, "float", "inputs:clearcoat",
                             &(double){material->clearcoat});
        kiln_usd_set_numbers(e, w.surface, "float", "inputs:clearcoatRoughness",
                             &(double){material->clearcoat_roughness});
    }
    warn_of_losses(e, material);
    return *slot = w.prim;
}
