#include "io/authored.h"

#include "base/maths.h"
#include "scene/material.h"

/* A multiple of 255, so that bytes fall on entries. Interpolating errs by less than 1e-6. */
enum { TABLE_STEPS = 4 * 255 };

static float linear_of(const float *table, float encoded)
{
    double position = kiln_unit_clamp(encoded) * (double)TABLE_STEPS;
    if (!table) {
        return (float)kiln_to_linear(position / TABLE_STEPS);
    }
    size_t step = position < TABLE_STEPS ? (size_t)position : TABLE_STEPS - 1;
    return (float)(table[step] + (position - (double)step) * (table[step + 1] - table[step]));
}

/* Scanners write bytes. Exporters of HDR colours write large numbers too, but not whole ones. */
static bool are_bytes(const float *colors, size_t count, uint32_t stride)
{
    bool has_large = false;
    for (size_t i = 0; i < count; i++) {
        for (const float *value = colors + i * stride; value < colors + i * stride + 3; value++) {
            if (*value >= 2 && (*value > 255 || *value != floorf(*value))) {
                return false;
            }
            has_large |= *value >= 2;
        }
    }
    return has_large;
}

void kiln_linearise_vertex_colors(const float *colors, size_t count, uint32_t stride,
                                  uint32_t width, float *out)
{
    float table[TABLE_STEPS + 1];
    bool uses_table = count > TABLE_STEPS;
    for (size_t i = 0; uses_table && i <= TABLE_STEPS; i++) {
        table[i] = (float)kiln_to_linear((double)i / TABLE_STEPS);
    }
    bool has_bytes = are_bytes(colors, count, stride);
    for (size_t i = 0; i < count; i++, colors += stride, out += 4) {
        /* Among bytes, (1, 1, 1) is the white of a vertex that has no colour. */
        bool is_white = colors[0] == 1 && colors[1] == 1 && colors[2] == 1;
        float divisor = has_bytes && !is_white ? 255 : 1;
        for (size_t k = 0; k < 3; k++) {
            out[k] = linear_of(uses_table ? table : NULL, colors[k] / divisor);
        }
        float alpha = width >= 4 ? colors[3] : 1;
        out[3] = has_bytes && alpha > 1 ? alpha / 255 : alpha;
    }
}

void kiln_repair_byte_color(kiln_context *ctx, kiln_place place, double color[3])
{
    float values[3];
    kiln_vec3_store_floats(kiln_vec3_of(color), values);
    if (!are_bytes(values, 1, 3)) {
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        color[i] = kiln_to_linear(kiln_unit_clamp(color[i] / 255));
    }
    kiln_warn(ctx, KILN_WARNING_REPAIRED, place,
              "a diffuse colour is above 1, and is read as sRGB from 0 to 255");
}

void kiln_warn_if_invisible(kiln_context *ctx, const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (scene->materials[i].base_color[3] > 0) {
            return;
        }
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        if (scene->clips[i].pointer_track_count) { /* which may fade the model in */
            return;
        }
    }
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
                    scene->material_count > 0,
                    "every material has an opacity of 0, so the model is invisible; its exporter "
                    "may have meant opaque");
}

double kiln_intensity_of_watts(kiln_light_kind kind, double watts)
{
    const double lumens_per_watt = 683;
    return watts * lumens_per_watt / (kind == KILN_LIGHT_DIRECTIONAL ? 1 : 4 * KILN_PI);
}

void kiln_set_blender_specular(kiln_material *material, double specular)
{
    material->specular_factor = kiln_unit_clamp(2 * specular);
    for (size_t i = 0; i < 3; i++) {
        material->specular_color[i] = (float)kiln_clamp(2 * specular, 1, 1e6);
        material->specular[i] = material->specular_color[i] * material->specular_factor;
    }
}

kiln_texture kiln_opacity_map_of(const kiln_scene *scene, const kiln_material *material)
{
    if (material->alpha_mode == KILN_ALPHA_OPAQUE) {
        return kiln_texture_default();
    }
    if (kiln_has_image(scene, material, KILN_MAP_OPACITY)) {
        return material->maps[KILN_MAP_OPACITY];
    }
    kiln_texture map = material->maps[KILN_MAP_BASE_COLOR];
    map.channel = KILN_CHANNEL_ALPHA;
    bool may_have_alpha = kiln_has_image(scene, material, KILN_MAP_BASE_COLOR) &&
                          scene->images[map.image].format != KILN_IMAGE_JPEG;
    return may_have_alpha ? map : kiln_texture_default();
}
