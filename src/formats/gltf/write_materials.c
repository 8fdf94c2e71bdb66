/* Materials. The core values are written by name, and extensions from the material tables. */
#include "formats/gltf/writer.h"
#include "scene/material_table.h"

#include <math.h>

/* What fills a row of kiln_texture_slots. */
typedef struct slot_content {
    kiln_texture map;
    uint32_t image; /* the document's, or KILN_NONE */
} slot_content;

typedef struct material_writer {
    gltf_writer *gltf;
    uint32_t index;
    kiln_material material; /* with its factors split as in glTF */
    gltf_kept kept;
    bool keeps_glossiness; /* its source's specular-glossiness values are written */
    slot_content *slots;
} material_writer;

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

static bool has_transform(const kiln_texture *map)
{
    return map->offset[0] != 0 || map->offset[1] != 0 || map->rotation != 0 || map->scale[0] != 1 ||
           map->scale[1] != 1;
}

static void put_map(material_writer *w, uint32_t row)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    const kiln_texture_slot *slot = &kiln_texture_slots[row];
    const kiln_texture *map = &w->slots[row].map;
    const char *transform = kiln_gltf_extensions[GLTF_TEXTURE_TRANSFORM];
    if (w->slots[row].image == KILN_NONE) {
        return;
    }
    gltf_kept kept = kiln_gltf_open_block(gltf, map->metadata.preserved);
    kiln_json_object(json, slot->gltf.key);
    kiln_json_integer(
        json, "index",
        kiln_gltf_add_texture(gltf, map, w->slots[row].image, kiln_gltf_kept(kept, "@texture")));
    if (map->uv_set) {
        kiln_json_integer(json, "texCoord", map->uv_set);
    }
    if (slot->gltf_strength_key) {
        float strength =
            row == KILN_MAP_OCCLUSION ? fminf(fmaxf(map->strength, 0), 1) : map->strength;
        put_unless(json, slot->gltf_strength_key, &strength, 1, 1);
    }
    kiln_json_object(json, "extensions");
    if (has_transform(map) || kiln_gltf_kept_extension(kept, transform).json ||
        kiln_gltf_is_animated(gltf, KILN_ELEMENT_MATERIAL, w->index, transform)) {
        kiln_gltf_begin_extension(gltf, GLTF_TEXTURE_TRANSFORM);
        put_unless(json, "offset", map->offset, 2, 0);
        put_unless(json, "rotation", &map->rotation, 1, 0);
        put_unless(json, "scale", map->scale, 2, 1);
        kiln_gltf_end_extension(gltf, kept, transform);
    }
    kiln_gltf_put_carried(gltf, json, kept, NULL);
    kiln_json_end_optional(json, '}');
    kiln_gltf_put_extras(gltf, json, map->metadata.extras);
    kiln_json_end_object(json);
}

static bool lies_in(kiln_gltf_location location, const char *extension)
{
    return location.extension && strcmp(location.extension, extension) == 0;
}

/* An extension whose first factor defaults to 0 has no effect while that factor is 0. */
static bool has_effect(const material_writer *w, uint32_t first_row)
{
    const kiln_material_factor *first = &kiln_material_factors[first_row];
    bool differs = !kiln_factor_is_default(&w->material, first_row);
    for (uint32_t row = first_row; first->gltf_default != 0 && row < kiln_material_factor_count;
         row++) {
        differs |= lies_in(kiln_material_factors[row].gltf, first->gltf.extension) &&
                   !kiln_factor_is_default(&w->material, row);
    }
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        differs |= lies_in(kiln_texture_slots[slot].gltf, first->gltf.extension) &&
                   w->slots[slot].image != KILN_NONE;
    }
    return differs && !w->material.unlit;
}

static void put_table_extension(material_writer *w, const char *extension)
{
    kiln_gltf_use_extension(w->gltf, extension, false);
    kiln_json_object(&w->gltf->json, extension);
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        if (lies_in(factor->gltf, extension)) {
            put_unless(&w->gltf->json, factor->gltf.key, kiln_factor_of(&w->material, row),
                       factor->width, factor->gltf_default);
        }
    }
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        if (lies_in(kiln_texture_slots[row].gltf, extension)) {
            put_map(w, row);
        }
    }
    kiln_gltf_end_extension(w->gltf, w->kept, extension);
}

static bool is_first_of_extension(uint32_t row)
{
    const char *extension = kiln_material_factors[row].gltf.extension;
    bool is_first = extension != NULL;
    for (uint32_t earlier = row; is_first && earlier--;) {
        is_first = !lies_in(kiln_material_factors[earlier].gltf, extension);
    }
    return is_first;
}

static void put_extensions(material_writer *w)
{
    gltf_writer *gltf = w->gltf;
    kiln_json_object(&gltf->json, "extensions");
    if (w->material.unlit) {
        kiln_gltf_begin_extension(gltf, GLTF_UNLIT);
        kiln_gltf_end_extension(gltf, w->kept, kiln_gltf_extensions[GLTF_UNLIT]);
    }
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const char *extension = kiln_material_factors[row].gltf.extension;
        if (is_first_of_extension(row) &&
            (has_effect(w, row) || kiln_gltf_kept_extension(w->kept, extension).json ||
             kiln_gltf_is_animated(gltf, KILN_ELEMENT_MATERIAL, w->index, extension))) {
            put_table_extension(w, extension);
        }
    }
    kiln_gltf_put_carried(gltf, &gltf->json, w->kept,
                          w->keeps_glossiness ? NULL : GLTF_SPECULAR_GLOSSINESS);
    kiln_json_end_optional(&gltf->json, '}');
}

static void put_pbr(material_writer *w)
{
    kiln_buffer *json = &w->gltf->json;
    if (w->keeps_glossiness) {
        kiln_gltf_put_verbatim(w->gltf, json, "pbrMetallicRoughness",
                               kiln_gltf_kept(w->kept, "@pbr").json);
        return;
    }
    kiln_json_object(json, "pbrMetallicRoughness");
    put_unless(json, "baseColorFactor", w->material.base_color, 4, 1);
    put_map(w, KILN_MAP_BASE_COLOR);
    kiln_json_float(json, "metallicFactor", w->material.metallic);
    kiln_json_float(json, "roughnessFactor", w->material.roughness);
    put_map(w, KILN_MAP_ROUGHNESS);
    kiln_gltf_end_element(w->gltf, json, kiln_gltf_kept(w->kept, "pbrMetallicRoughness"), NULL);
}

static void put_material(material_writer *w)
{
    kiln_buffer *json = &w->gltf->json;
    const kiln_material *material = &w->material;
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, material->name);
    put_pbr(w);
    put_map(w, KILN_MAP_NORMAL);
    put_map(w, KILN_MAP_OCCLUSION);
    put_map(w, KILN_MAP_EMISSIVE);
    put_unless(json, "emissiveFactor", material->emissive_color, 3, 0);
    if (material->alpha_mode != KILN_ALPHA_OPAQUE) {
        kiln_json_string(json, "alphaMode", kiln_gltf_alpha_modes[material->alpha_mode]);
    }
    if (material->alpha_mode == KILN_ALPHA_MASK) {
        kiln_json_float(json, "alphaCutoff", material->alpha_cutoff);
    }
    if (material->double_sided) {
        kiln_json_bool(json, "doubleSided", true);
    }
    put_extensions(w);
    kiln_gltf_put_extras(w->gltf, json, material->metadata.extras);
    kiln_json_end_object(json);
}

/* Web viewers no longer read specular-glossiness, so they get what the reader made of it. */
static void choose_workflow(material_writer *w)
{
    const kiln_texture *maps = w->material.maps;
    w->keeps_glossiness = false;
    if (!kiln_gltf_kept_extension(w->kept, GLTF_SPECULAR_GLOSSINESS).json) {
        return;
    }
    w->keeps_glossiness = !w->gltf->is_for_web &&
                          kiln_gltf_can_carry(w->kept, GLTF_SPECULAR_GLOSSINESS) &&
                          kiln_gltf_is_unedited(w->kept, kiln_gltf_pbr_fingerprint(&w->material)) &&
                          kiln_gltf_kept_index(kiln_gltf_kept(w->kept, "@baseColor")) ==
                              maps[KILN_MAP_BASE_COLOR].image &&
                          kiln_gltf_kept_index(kiln_gltf_kept(w->kept, "@roughness")) ==
                              maps[KILN_MAP_ROUGHNESS].image;
    kiln_warn_about(w->gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->gltf->ctx->name), NULL,
                    !w->keeps_glossiness,
                    "the specular-glossiness material \"%.200s\" becomes metallic-roughness",
                    w->material.name);
}

static bool fill_slots(material_writer *w)
{
    gltf_writer *gltf = w->gltf;
    uint32_t *uv_sets = &gltf->uv_sets_needed[w->index];
    *uv_sets = w->keeps_glossiness &&
               kiln_gltf_kept(kiln_gltf_kept_extension(w->kept, GLTF_SPECULAR_GLOSSINESS),
                              "specularGlossinessTexture")
                   .json;
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        slot_content *slot = &w->slots[row];
        kiln_derivation derivation;
        kiln_plan_gltf_slot(gltf->ctx, gltf->scene, &w->material, row, &slot->map, &derivation);
        bool is_in_source = w->keeps_glossiness && kiln_texture_slots[row].gltf.object;
        slot->image = is_in_source ? derivation.image : KILN_NONE;
        if (!is_in_source && !kiln_gltf_find_or_add_image(gltf, &derivation, &slot->image)) {
            return false;
        }
        if (slot->image != KILN_NONE && slot->map.uv_set >= *uv_sets) {
            *uv_sets = slot->map.uv_set + 1;
        }
    }
    return true;
}

bool kiln_gltf_write_materials(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_MATERIAL];
    material_writer w = {
        .gltf = gltf, .slots = kiln_alloc(gltf->scratch, kiln_texture_slot_count, sizeof *w.slots)};
    gltf->uv_sets_needed = kiln_alloc(gltf->scratch, order->count, sizeof(uint32_t));
    if (!w.slots || !gltf->uv_sets_needed) {
        return false;
    }
    kiln_json_array(&gltf->json, "materials");
    for (uint32_t i = 0; i < order->count; i++) {
        w.index = order->elements[i];
        w.material = kiln_split_factors(&gltf->scene->materials[w.index]);
        w.kept = kiln_gltf_open_block(gltf, w.material.metadata.preserved);
        if (w.material.ior == GLTF_NEARLY_INFINITE_IOR &&
            kiln_gltf_kept(w.kept, "@infiniteIor").json) {
            w.material.ior = 0;
        }
        choose_workflow(&w);
        if (!kiln_report_progress(gltf->ctx, "packing textures", (double)i / order->count) ||
            !fill_slots(&w)) {
            return false;
        }
        put_material(&w);
    }
    kiln_json_end_optional(&gltf->json, ']');
    return true;
}
