/* Materials. The core values are written by name, and extensions from the material tables. */
#include "formats/gltf/writer.h"
#include "scene/material_table.h"

#include <math.h>

/* Returns the key's index in `section`, and sets `*is_new` if the caller must write the element. */
static uint32_t find_or_add(gltf_writer *gltf, kiln_table *table, gltf_section *section,
                            kiln_span key, bool *is_new)
{
    uint32_t *index = kiln_table_at_copy(gltf->scratch, table, key);
    gltf->failed |= !index;
    *is_new = index && *index == KILN_NONE;
    if (*is_new) {
        *index = section->count++;
    }
    return index ? *index : 0;
}

static uint32_t texture_for(gltf_writer *gltf, const kiln_texture *map)
{
    bool is_new = false;
    const uint32_t wraps[] = {kiln_gltf_wraps[map->wrap[0]], kiln_gltf_wraps[map->wrap[1]],
                              map->pixelated};
    uint32_t sampler =
        find_or_add(gltf, &gltf->samplers_by_wrap, &gltf->samplers, KILN_KEY_OF(wraps), &is_new);
    if (is_new) {
        kiln_json_object(&gltf->samplers.json, NULL);
        kiln_json_integer(&gltf->samplers.json, "wrapS", wraps[0]);
        kiln_json_integer(&gltf->samplers.json, "wrapT", wraps[1]);
        if (map->pixelated) {
            kiln_json_integer(&gltf->samplers.json, "magFilter", GLTF_NEAREST);
        }
        kiln_json_end_object(&gltf->samplers.json);
    }
    const uint32_t pair[] = {map->image, sampler};
    uint32_t texture =
        find_or_add(gltf, &gltf->textures_by_pair, &gltf->textures, KILN_KEY_OF(pair), &is_new);
    if (is_new) {
        kiln_json_object(&gltf->textures.json, NULL);
        kiln_json_integer(&gltf->textures.json, "source", map->image);
        kiln_json_integer(&gltf->textures.json, "sampler", sampler);
        kiln_json_end_object(&gltf->textures.json);
    }
    return texture;
}

static void put_unless(kiln_buffer *json, const char *key, const float *values, size_t count,
                       float usual)
{
    size_t same = 0;
    while (same < count && values[same] == usual) {
        same++;
    }
    if (same < count && count == 1) {
        kiln_json_float(json, key, values[0]);
    } else if (same < count) {
        kiln_json_floats(json, key, values, count);
    }
}

static void put_map(gltf_writer *gltf, const char *key, const kiln_texture *map,
                    const char *strength_key)
{
    kiln_buffer *json = &gltf->json;
    if (map->image == KILN_NONE) {
        return;
    }
    kiln_json_object(json, key);
    kiln_json_integer(json, "index", texture_for(gltf, map));
    if (map->uv_set) {
        kiln_json_integer(json, "texCoord", map->uv_set);
    }
    if (strength_key) {
        put_unless(json, strength_key, &map->strength, 1, 1);
    }
    if (map->offset[0] != 0 || map->offset[1] != 0 || map->rotation != 0 || map->scale[0] != 1 ||
        map->scale[1] != 1) {
        kiln_json_object(json, "extensions");
        kiln_gltf_begin_extension(gltf, GLTF_TEXTURE_TRANSFORM);
        put_unless(json, "offset", map->offset, 2, 0);
        put_unless(json, "rotation", &map->rotation, 1, 0);
        put_unless(json, "scale", map->scale, 2, 1);
        kiln_json_end_object(json);
        kiln_json_end_object(json);
    }
    kiln_json_end_object(json);
}

static bool lies_in(kiln_gltf_location location, const char *extension)
{
    return location.extension && strcmp(location.extension, extension) == 0;
}

/* An extension whose first factor defaults to 0 has no effect while that factor is 0. */
static bool has_effect(const kiln_material *material, const kiln_texture *maps, uint32_t first_row)
{
    const kiln_material_factor *first = &kiln_material_factors[first_row];
    bool differs = !kiln_factor_is_default(material, first_row);
    for (uint32_t row = first_row; first->gltf_default != 0 && row < kiln_material_factor_count;
         row++) {
        differs |= lies_in(kiln_material_factors[row].gltf, first->gltf.extension) &&
                   !kiln_factor_is_default(material, row);
    }
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        differs |= lies_in(kiln_texture_slots[slot].gltf, first->gltf.extension) &&
                   maps[slot].image != KILN_NONE;
    }
    return differs;
}

static void put_table_extension(gltf_writer *gltf, const kiln_material *material,
                                const kiln_texture *maps, const char *extension)
{
    kiln_gltf_begin_named_extension(gltf, extension);
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        if (lies_in(factor->gltf, extension)) {
            put_unless(&gltf->json, factor->gltf.key, kiln_factor_of(material, row), factor->width,
                       factor->gltf_default);
        }
    }
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        const kiln_texture_slot *slot = &kiln_texture_slots[row];
        if (lies_in(slot->gltf, extension)) {
            put_map(gltf, slot->gltf.key, &maps[row], slot->gltf_strength_key);
        }
    }
    kiln_json_end_object(&gltf->json);
}

static bool is_first_of_extension(uint32_t row)
{
    const char *extension = kiln_material_factors[row].gltf.extension;
    bool is_first = extension != NULL;
    for (uint32_t earlier = 0; is_first && earlier < row; earlier++) {
        is_first = !lies_in(kiln_material_factors[earlier].gltf, extension);
    }
    return is_first;
}

static void put_extensions(gltf_writer *gltf, const kiln_material *material,
                           const kiln_texture *maps, float emissive_strength)
{
    kiln_buffer *json = &gltf->json;
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        if (!is_first_of_extension(row)) {
            continue;
        }
        const char *extension = kiln_material_factors[row].gltf.extension;
        if (emissive_strength > 1 && strcmp(extension, kiln_gltf_extensions[GLTF_IOR]) == 0) {
            kiln_gltf_begin_extension(gltf, GLTF_EMISSIVE_STRENGTH);
            kiln_json_float(json, "emissiveStrength", emissive_strength);
            kiln_json_end_object(json);
        }
        if (has_effect(material, maps, row)) {
            put_table_extension(gltf, material, maps, extension);
        }
    }
    if (material->sheen > 0) {
        const float color[] = {material->sheen, material->sheen, material->sheen};
        kiln_gltf_begin_extension(gltf, GLTF_SHEEN);
        kiln_json_floats(json, "sheenColorFactor", color, 3);
        kiln_json_float(json, "sheenRoughnessFactor", 0.5F);
        kiln_json_end_object(json);
    }
}

static void put_material(gltf_writer *gltf, const kiln_material *material, kiln_texture *maps)
{
    kiln_buffer *json = &gltf->json;
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, material->name);
    kiln_json_object(json, "pbrMetallicRoughness");
    put_unless(json, "baseColorFactor", material->base_color, 4, 1);
    put_map(gltf, "baseColorTexture", &maps[KILN_MAP_BASE_COLOR], NULL);
    kiln_json_float(json, "metallicFactor", material->metallic);
    kiln_json_float(json, "roughnessFactor", material->roughness);
    put_map(gltf, "metallicRoughnessTexture", &maps[KILN_MAP_ROUGHNESS], NULL);
    kiln_json_end_object(json);

    maps[KILN_MAP_OCCLUSION].strength = fminf(fmaxf(maps[KILN_MAP_OCCLUSION].strength, 0), 1);
    put_map(gltf, "normalTexture", &maps[KILN_MAP_NORMAL], "scale");
    put_map(gltf, "occlusionTexture", &maps[KILN_MAP_OCCLUSION], "strength");
    put_map(gltf, "emissiveTexture", &maps[KILN_MAP_EMISSIVE], NULL);
    const float *light = material->emissive;
    float strength = fmaxf(fmaxf(light[0], light[1]), fmaxf(light[2], 1));
    const float emissive[] = {light[0] / strength, light[1] / strength, light[2] / strength};
    put_unless(json, "emissiveFactor", emissive, 3, 0);
    if (material->alpha_mode != KILN_ALPHA_OPAQUE) {
        kiln_json_string(json, "alphaMode", kiln_gltf_alpha_modes[material->alpha_mode]);
    }
    if (material->alpha_mode == KILN_ALPHA_MASK) {
        kiln_json_float(json, "alphaCutoff", material->alpha_cutoff);
    }
    if (material->double_sided) {
        kiln_json_bool(json, "doubleSided", true);
    }
    kiln_json_object(json, "extensions");
    if (material->unlit) {
        kiln_gltf_begin_extension(gltf, GLTF_UNLIT);
        kiln_json_end_object(json);
    } else {
        put_extensions(gltf, material, maps, strength);
    }
    kiln_json_end_optional(json, '}');
    kiln_json_end_object(json);
}

bool kiln_gltf_write_materials(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    gltf->uv_sets_needed =
        kiln_alloc_zeroed(gltf->scratch, scene->material_count, sizeof(uint32_t));
    kiln_texture *maps = kiln_alloc(gltf->scratch, kiln_texture_slot_count, sizeof *maps);
    if (!maps || !gltf->uv_sets_needed) {
        return false;
    }
    kiln_json_array(&gltf->json, "materials");
    for (uint32_t i = 0; i < scene->material_count; i++) {
        uint32_t *needed = &gltf->uv_sets_needed[i];
        if (!kiln_report_progress(gltf->ctx, "packing textures",
                                  (double)i / scene->material_count)) {
            return false;
        }
        for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
            if (!kiln_gltf_fill_slot(gltf, &scene->materials[i], slot, &maps[slot])) {
                return false;
            }
            if (maps[slot].image != KILN_NONE && maps[slot].uv_set >= *needed) {
                *needed = maps[slot].uv_set + 1;
            }
        }
        put_material(gltf, &scene->materials[i], maps);
    }
    kiln_json_end_optional(&gltf->json, ']');
    return true;
}
