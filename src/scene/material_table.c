#include "scene/material_table.h"

#include "base/arena.h"

#include <float.h>

#define FIELD(field)                                                                               \
    .name = #field, .offset = offsetof(kiln_material, field),                                      \
    .width = sizeof((kiln_material){0}.field) / (sizeof(float))
#define FRACTION .min = 0, .max = 1
#define AT_LEAST(value) .min = (value), .max = FLT_MAX
#define CORE(key) .gltf = {NULL, NULL, key}
#define PBR(key) .gltf = {NULL, "pbrMetallicRoughness", key}
#define KHR(extension, key) .gltf = {"KHR_materials_" extension, NULL, key}
#define DEFAULT(value) .initial = (value), .gltf_default = (value)

const kiln_material_factor kiln_material_factors[] = {
    {FIELD(base_color), DEFAULT(1), FRACTION, PBR("baseColorFactor")},
    {FIELD(metallic), .gltf_default = 1, FRACTION, PBR("metallicFactor")},
    {FIELD(roughness), DEFAULT(1), FRACTION, PBR("roughnessFactor")},
    {FIELD(emissive), AT_LEAST(0), CORE("emissiveFactor")},
    {FIELD(alpha_cutoff), DEFAULT(0.5F), AT_LEAST(0), CORE("alphaCutoff")},
    {FIELD(specular), DEFAULT(1), AT_LEAST(0), KHR("specular", "specularColorFactor")},
    {FIELD(ior), DEFAULT(1.5F), AT_LEAST(1), KHR("ior", "ior")},
    {FIELD(clearcoat), FRACTION, KHR("clearcoat", "clearcoatFactor")},
    {FIELD(clearcoat_roughness), FRACTION, KHR("clearcoat", "clearcoatRoughnessFactor")},
    {FIELD(anisotropy), FRACTION, KHR("anisotropy", "anisotropyStrength")},
    {FIELD(anisotropy_rotation), AT_LEAST(-FLT_MAX), KHR("anisotropy", "anisotropyRotation")},
    {FIELD(sheen), FRACTION},
};
const uint32_t kiln_material_factor_count = KILN_COUNT_OF(kiln_material_factors);

#define MAP(map, label) .name = (label), .offset = offsetof(kiln_material, maps[KILN_MAP_##map])
#define CHANNEL(channel) .gltf_channel = KILN_CHANNEL_##channel

const kiln_texture_slot kiln_texture_slots[] = {
    {MAP(BASE_COLOR, "base_color"), .is_srgb = true, PBR("baseColorTexture")},
    {MAP(OPACITY, "opacity")},
    {MAP(METALLIC, "metallic"), PBR("metallicRoughnessTexture"), CHANNEL(BLUE)},
    {MAP(ROUGHNESS, "roughness"), PBR("metallicRoughnessTexture"), CHANNEL(GREEN)},
    {MAP(NORMAL, "normal"), .uses_tangents = true, CORE("normalTexture"),
     .gltf_strength_key = "scale"},
    {MAP(BUMP, "bump"), .uses_tangents = true},
    {MAP(OCCLUSION, "occlusion"), CORE("occlusionTexture"), CHANNEL(RED),
     .gltf_strength_key = "strength"},
    {MAP(EMISSIVE, "emissive"), .is_srgb = true, CORE("emissiveTexture")},
    {MAP(SPECULAR, "specular"), .is_srgb = true, KHR("specular", "specularColorTexture")},
};
const uint32_t kiln_texture_slot_count = KILN_COUNT_OF(kiln_texture_slots);

const float *kiln_factor_of(const kiln_material *material, uint32_t factor)
{
    return (const void *)((const char *)material + kiln_material_factors[factor].offset);
}

float *kiln_factor_in(kiln_material *material, uint32_t factor)
{
    return (void *)((char *)material + kiln_material_factors[factor].offset);
}

const kiln_texture *kiln_texture_of(const kiln_material *material, uint32_t slot)
{
    return (const void *)((const char *)material + kiln_texture_slots[slot].offset);
}

kiln_texture *kiln_texture_in(kiln_material *material, uint32_t slot)
{
    return (void *)((char *)material + kiln_texture_slots[slot].offset);
}

bool kiln_factor_is_default(const kiln_material *material, uint32_t factor)
{
    const float *values = kiln_factor_of(material, factor);
    for (uint32_t i = 0; i < kiln_material_factors[factor].width; i++) {
        if (values[i] != kiln_material_factors[factor].initial) {
            return false;
        }
    }
    return true;
}
