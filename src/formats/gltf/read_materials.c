/* Materials, read by the rows of the material tables. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/material.h"
#include "scene/material_table.h"
#include "scene/store.h"

/* The object that holds a factor or texture of the material. */
static gltf_item holder_of(gltf_item material, kiln_gltf_location location)
{
    gltf_item holder =
        location.extension ? kiln_gltf_extension(material, location.extension) : material;
    return location.object ? kiln_gltf_inside(holder, location.object) : holder;
}

static void warn_of_other_members(gltf_reader *gltf, gltf_item material)
{
    const kiln_json *extensions = kiln_json_member(material.json, "extensions");
    for (size_t e = 0; e < kiln_json_member_count(extensions); e++) {
        const kiln_json *extension = &extensions->items[e];
        bool is_known = kiln_gltf_is_in_material_tables(extension->key, NULL);
        for (size_t i = 0; is_known && i < kiln_json_member_count(extension); i++) {
            const char *key = extension->items[i].key;
            bool is_kept = kiln_gltf_is_in_material_tables(extension->key, key) ||
                           kiln_is_among(kiln_span_of(key), "extras extensions");
            kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                            !is_kept, "%s has no member \"%.100s\", so that is left out",
                            extension->key, key);
        }
    }
}

static bool read_factor(gltf_reader *gltf, gltf_item item, uint32_t row, kiln_material *material)
{
    const kiln_material_factor *factor = &kiln_material_factors[row];
    gltf_item holder = holder_of(item, factor->gltf);
    float *values = kiln_factor_in(material, row);
    if (factor->gltf.extension && !holder.json) {
        return true;
    }
    if (factor->width == 1) {
        double value = kiln_gltf_number(holder, factor->gltf.key, factor->gltf_default);
        *values = (float)kiln_clamp(value, factor->min, factor->max);
        return true;
    }
    for (uint32_t i = 0; i < factor->width; i++) {
        values[i] = factor->gltf_default;
    }
    return kiln_gltf_clamped_floats(gltf, holder, factor->gltf.key, values, factor->width,
                                    factor->min, factor->max);
}

/* Without `with_pbr`, leaves what "pbrMetallicRoughness" holds as it is. */
static bool read_tables(gltf_reader *gltf, gltf_item item, bool with_pbr, kiln_material *material)
{
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        kiln_gltf_location location = kiln_material_factors[row].gltf;
        if (location.key && (with_pbr || !location.object) &&
            !read_factor(gltf, item, row, material)) {
            return false;
        }
    }
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        const kiln_texture_slot *slot = &kiln_texture_slots[row];
        kiln_texture *map = kiln_texture_in(material, row);
        if (slot->gltf.key && (with_pbr || !slot->gltf.object)) {
            map->channel = slot->gltf_channel;
            gltf_item info = kiln_gltf_inside(holder_of(item, slot->gltf), slot->gltf.key);
            if (!kiln_gltf_read_map(gltf, info, map)) {
                return false;
            }
        }
    }
    kiln_combine_factors(material);
    return true;
}

/* 0 stands for an infinite index, with which the specular colour alone sets the reflection. */
static void read_special_ior(gltf_block *block, gltf_item item, kiln_material *material)
{
    kiln_context *ctx = block->gltf->ctx;
    double ior =
        kiln_gltf_number(kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_IOR]), "ior", 1);
    if (ior == 0) {
        material->ior = GLTF_NEARLY_INFINITE_IOR;
        kiln_json_bool(&block->json, "@infiniteIor", true);
    } else if (ior < 1) {
        kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                  "materials[%u] has an index of refraction below 1, which becomes 1", item.index);
    }
}

static bool read_specular_glossiness(gltf_reader *gltf, gltf_item source, kiln_material *material)
{
    kiln_texture *gloss = &material->maps[KILN_MAP_ROUGHNESS];
    gloss->channel = KILN_CHANNEL_ALPHA;
    gloss->inverted = true;
    float glossiness = kiln_unit_clamp(kiln_gltf_number(source, "glossinessFactor", 1));
    bool ok =
        kiln_gltf_clamped_floats(gltf, source, "diffuseFactor", material->base_color, 4, 0, 1) &&
        kiln_gltf_read_map(gltf, kiln_gltf_inside(source, "diffuseTexture"),
                           &material->maps[KILN_MAP_BASE_COLOR]) &&
        kiln_gltf_read_map(gltf, kiln_gltf_inside(source, "specularGlossinessTexture"), gloss);

    /* Roughness is 1 - factor * texel, which a factor times an inverted map gives only for a factor
     * of 1. For a low factor, a constant is closer. */
    if (glossiness < 0.5F) {
        *gloss = kiln_texture_default();
    }
    material->roughness = gloss->image == KILN_NONE ? 1 - glossiness : 1;
    kiln_warn(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
              "a specular-glossiness material is taken as a non-metal with its diffuse colour and "
              "glossiness; only glTF output keeps the original");
    return ok;
}

/* While these notes match the material, the writer gives back the file's own values. */
static void keep_specular_glossiness(gltf_block *block, gltf_item item,
                                     const kiln_material *material)
{
    kiln_json_integer(&block->json, "@fingerprint", kiln_gltf_pbr_fingerprint(material));
    kiln_gltf_keep_ref(block, "@baseColor", KILN_ELEMENT_IMAGE,
                       material->maps[KILN_MAP_BASE_COLOR].image, false);
    kiln_gltf_keep_ref(block, "@roughness", KILN_ELEMENT_IMAGE,
                       material->maps[KILN_MAP_ROUGHNESS].image, false);
    kiln_json_put(&block->json, "@pbr", kiln_gltf_inside(item, "pbrMetallicRoughness").json);
}

bool kiln_gltf_read_material(gltf_reader *gltf, gltf_item item, uint32_t *out)
{
    *out = item.json ? gltf->remap[GLTF_MATERIALS][item.index] : KILN_NONE;
    if (!item.json || *out != KILN_NONE) {
        return true;
    }
    kiln_material material = kiln_material_default();
    material.name = kiln_gltf_text(item, "name");
    material.double_sided = kiln_gltf_number(item, "doubleSided", 0) != 0;
    material.unlit = kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_UNLIT]).json != NULL;
    for (size_t mode = 0; mode < KILN_COUNT_OF(kiln_gltf_alpha_modes); mode++) {
        if (strcmp(kiln_gltf_text(item, "alphaMode"), kiln_gltf_alpha_modes[mode]) == 0) {
            material.alpha_mode = (kiln_alpha_mode)mode;
        }
    }
    gltf_item pbr = kiln_gltf_inside(item, "pbrMetallicRoughness");
    gltf_item glossy = kiln_gltf_extension(item, GLTF_SPECULAR_GLOSSINESS);
    bool has_pbr = !glossy.json || kiln_gltf_inside(pbr, "baseColorTexture").json;
    if ((!has_pbr && !read_specular_glossiness(gltf, glossy, &material)) ||
        !read_tables(gltf, item, has_pbr, &material)) {
        return false;
    }
    warn_of_other_members(gltf, item);
    gltf_block block = kiln_gltf_begin_block(gltf);
    read_special_ior(&block, item, &material);
    kiln_gltf_keep_object(&block, "pbrMetallicRoughness", pbr.json);
    if (glossy.json) {
        keep_specular_glossiness(&block, item, &material);
    }
    *out = gltf->remap[GLTF_MATERIALS][item.index] = kiln_copy_material(gltf->scene, &material);
    return *out != KILN_NONE &&
           kiln_gltf_finish_element(&block, item, &gltf->scene->materials[*out].metadata);
}
