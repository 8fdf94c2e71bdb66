#include "formats/gltf/writer.h"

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

static void put_factor_extension(gltf_writer *gltf, gltf_extension extension, const char *key,
                                 float value, const char *second_key, float second)
{
    kiln_gltf_begin_extension(gltf, extension);
    kiln_json_float(&gltf->json, key, value);
    put_unless(&gltf->json, second_key, &second, 1, 0);
    kiln_json_end_object(&gltf->json);
}

static void put_extensions(gltf_writer *gltf, const kiln_material *material,
                           const kiln_texture *specular_map, float emissive_strength)
{
    kiln_buffer *json = &gltf->json;
    const float *specular = material->specular;
    if (specular_map->image != KILN_NONE || specular[0] != 1 || specular[1] != 1 ||
        specular[2] != 1) {
        kiln_gltf_begin_extension(gltf, GLTF_SPECULAR);
        put_unless(json, "specularColorFactor", specular, 3, 1);
        put_map(gltf, "specularColorTexture", specular_map, NULL);
        kiln_json_end_object(json);
    }
    if (emissive_strength > 1) {
        put_factor_extension(gltf, GLTF_EMISSIVE_STRENGTH, "emissiveStrength", emissive_strength,
                             NULL, 0);
    }
    if (material->ior != 1.5F) {
        put_factor_extension(gltf, GLTF_IOR, "ior", material->ior, NULL, 0);
    }
    if (material->clearcoat > 0) {
        put_factor_extension(gltf, GLTF_CLEARCOAT, "clearcoatFactor", material->clearcoat,
                             "clearcoatRoughnessFactor", material->clearcoat_roughness);
    }
    if (material->anisotropy > 0) {
        put_factor_extension(gltf, GLTF_ANISOTROPY, "anisotropyStrength", material->anisotropy,
                             "anisotropyRotation", material->anisotropy_rotation);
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
    put_map(gltf, "baseColorTexture", &maps[GLTF_BASE_COLOR_SLOT], NULL);
    kiln_json_float(json, "metallicFactor", material->metallic);
    kiln_json_float(json, "roughnessFactor", material->roughness);
    put_map(gltf, "metallicRoughnessTexture", &maps[GLTF_METALLIC_ROUGHNESS_SLOT], NULL);
    kiln_json_end_object(json);

    maps[GLTF_OCCLUSION_SLOT].strength = fminf(fmaxf(maps[GLTF_OCCLUSION_SLOT].strength, 0), 1);
    put_map(gltf, "normalTexture", &maps[GLTF_NORMAL_SLOT], "scale");
    put_map(gltf, "occlusionTexture", &maps[GLTF_OCCLUSION_SLOT], "strength");
    put_map(gltf, "emissiveTexture", &maps[GLTF_EMISSIVE_SLOT], NULL);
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
        put_extensions(gltf, material, &maps[GLTF_SPECULAR_SLOT], strength);
    }
    kiln_json_end_optional(json, '}');
    kiln_json_end_object(json);
}

bool kiln_gltf_write_materials(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    gltf->uv_sets_needed =
        kiln_alloc_zeroed(gltf->scratch, scene->material_count, sizeof(uint32_t));
    kiln_json_array(&gltf->json, "materials");
    for (uint32_t i = 0; gltf->uv_sets_needed && i < scene->material_count; i++) {
        kiln_texture maps[GLTF_SLOT_COUNT];
        uint32_t *needed = &gltf->uv_sets_needed[i];
        kiln_report_progress(gltf->ctx, "packing textures", (double)i / scene->material_count);
        for (size_t slot = 0; slot < GLTF_SLOT_COUNT; slot++) {
            if (!kiln_gltf_fill_slot(gltf, &scene->materials[i], (gltf_slot)slot, &maps[slot])) {
                return false;
            }
            if (maps[slot].image != KILN_NONE && maps[slot].uv_set >= *needed) {
                *needed = maps[slot].uv_set + 1;
            }
        }
        put_material(gltf, &scene->materials[i], maps);
    }
    kiln_json_end_optional(&gltf->json, ']');
    return gltf->uv_sets_needed != NULL;
}
