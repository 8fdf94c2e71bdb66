#include "scene/material_table.h"

#include "base/arena.h"
#include "scene/material.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { FLOAT_SIZE = sizeof(float) };

#define FIELD(field)                                                                               \
    .name = #field, .offset = offsetof(kiln_material, field),                                      \
    .width = sizeof((kiln_material){0}.field) / FLOAT_SIZE
#define FRACTION .min = 0, .max = 1
#define AT_LEAST(value) .min = (value), .max = FLT_MAX
#define LENGTH AT_LEAST(0), .is_length = true
#define PART .is_part = true
#define CORE(key) .gltf = {NULL, NULL, key}
#define PBR(key) .gltf = {NULL, "pbrMetallicRoughness", key}
#define KHR(extension, key) .gltf = {"KHR_materials_" extension, NULL, key}
#define INITIAL(value) .initial = (value), .initial_values = {value, value, value, value}
#define DEFAULT(value) INITIAL(value), .gltf_default = (value)

const kiln_material_factor kiln_material_factors[] = {
    {FIELD(base_color), DEFAULT(1), FRACTION, PBR("baseColorFactor")},
    {FIELD(metallic), .gltf_default = 1, FRACTION, PBR("metallicFactor")},
    {FIELD(roughness), DEFAULT(1), FRACTION, PBR("roughnessFactor")},
    {FIELD(emissive), AT_LEAST(0), .is_derived = true},
    {FIELD(emissive_color), FRACTION, PART, CORE("emissiveFactor")},
    {FIELD(alpha_cutoff), DEFAULT(0.5F), AT_LEAST(0), CORE("alphaCutoff")},
    {FIELD(specular), DEFAULT(1), AT_LEAST(0), .is_derived = true},
    {FIELD(specular_factor), DEFAULT(1), FRACTION, PART, KHR("specular", "specularFactor")},
    {FIELD(specular_color), DEFAULT(1), AT_LEAST(0), PART, KHR("specular", "specularColorFactor")},
    {FIELD(emissive_strength), DEFAULT(1), AT_LEAST(0), PART,
     KHR("emissive_strength", "emissiveStrength")},
    {FIELD(ior), DEFAULT(1.5F), AT_LEAST(1), KHR("ior", "ior")},
    {FIELD(clearcoat), FRACTION, KHR("clearcoat", "clearcoatFactor")},
    {FIELD(clearcoat_roughness), FRACTION, KHR("clearcoat", "clearcoatRoughnessFactor")},
    {FIELD(anisotropy), FRACTION, KHR("anisotropy", "anisotropyStrength")},
    {FIELD(anisotropy_rotation), AT_LEAST(-FLT_MAX), KHR("anisotropy", "anisotropyRotation")},
    {FIELD(sheen), FRACTION, .is_derived = true},
    {FIELD(sheen_color), FRACTION, PART, KHR("sheen", "sheenColorFactor")},
    {FIELD(sheen_roughness), INITIAL(0.5F), FRACTION, KHR("sheen", "sheenRoughnessFactor")},
    {FIELD(transmission), FRACTION, KHR("transmission", "transmissionFactor")},
    {FIELD(thickness), LENGTH, KHR("volume", "thicknessFactor")},
    {FIELD(attenuation_distance), LENGTH, KHR("volume", "attenuationDistance")},
    {FIELD(attenuation_color), DEFAULT(1), FRACTION, KHR("volume", "attenuationColor")},
    {FIELD(dispersion), AT_LEAST(0), KHR("dispersion", "dispersion")},
    {FIELD(iridescence), FRACTION, KHR("iridescence", "iridescenceFactor")},
    {FIELD(iridescence_ior), DEFAULT(1.3F), AT_LEAST(1), KHR("iridescence", "iridescenceIor")},
    {FIELD(iridescence_thickness_min), DEFAULT(100), AT_LEAST(0),
     KHR("iridescence", "iridescenceThicknessMinimum")},
    {FIELD(iridescence_thickness_max), DEFAULT(400), AT_LEAST(0),
     KHR("iridescence", "iridescenceThicknessMaximum")},
    {FIELD(diffuse_transmission), FRACTION,
     KHR("diffuse_transmission", "diffuseTransmissionFactor")},
    {FIELD(diffuse_transmission_color), DEFAULT(1), FRACTION,
     KHR("diffuse_transmission", "diffuseTransmissionColorFactor")},
};
const uint32_t kiln_material_factor_count = KILN_COUNT_OF(kiln_material_factors);

#define MAP(map, label) .name = (label), .offset = offsetof(kiln_material, maps[KILN_MAP_##map])
#define SLOT(field) .name = #field, .offset = offsetof(kiln_material, field##_map)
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
    {SLOT(specular_factor), KHR("specular", "specularTexture"), CHANNEL(ALPHA)},
    {SLOT(clearcoat), KHR("clearcoat", "clearcoatTexture"), CHANNEL(RED)},
    {SLOT(clearcoat_roughness), KHR("clearcoat", "clearcoatRoughnessTexture"), CHANNEL(GREEN)},
    {SLOT(clearcoat_normal), .uses_tangents = true, KHR("clearcoat", "clearcoatNormalTexture"),
     .gltf_strength_key = "scale"},
    {SLOT(anisotropy), .uses_tangents = true, KHR("anisotropy", "anisotropyTexture")},
    {SLOT(sheen_color), .is_srgb = true, KHR("sheen", "sheenColorTexture")},
    {SLOT(sheen_roughness), KHR("sheen", "sheenRoughnessTexture"), CHANNEL(ALPHA)},
    {SLOT(transmission), KHR("transmission", "transmissionTexture"), CHANNEL(RED)},
    {SLOT(thickness), KHR("volume", "thicknessTexture"), CHANNEL(GREEN)},
    {SLOT(iridescence), KHR("iridescence", "iridescenceTexture"), CHANNEL(RED)},
    {SLOT(iridescence_thickness), KHR("iridescence", "iridescenceThicknessTexture"),
     CHANNEL(GREEN)},
    {SLOT(diffuse_transmission), KHR("diffuse_transmission", "diffuseTransmissionTexture"),
     CHANNEL(ALPHA)},
    {SLOT(diffuse_transmission_color), .is_srgb = true,
     KHR("diffuse_transmission", "diffuseTransmissionColorTexture")},
};
const uint32_t kiln_texture_slot_count = KILN_COUNT_OF(kiln_texture_slots);

/* A program that fills in a material from zeros, and knows only the fields of the first release,
 * leaves the later ones at zero. No valid material has this index of refraction. */
static bool lacks_later_fields(const kiln_material *material)
{
    return material->iridescence_ior == 0;
}

static bool is_later_field(size_t offset)
{
    return offset >= offsetof(kiln_material, emissive_color);
}

static void set_defaults(kiln_material *material, size_t first_offset)
{
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        float *values = (void *)((char *)material + factor->offset);
        for (uint32_t i = 0; factor->offset >= first_offset && i < factor->width; i++) {
            values[i] = factor->initial;
        }
    }
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        if (kiln_texture_slots[row].offset >= first_offset) {
            kiln_texture *texture = (void *)((char *)material + kiln_texture_slots[row].offset);
            *texture = kiln_texture_default();
        }
    }
}

static void complete(kiln_material *material)
{
    if (lacks_later_fields(material)) {
        set_defaults(material, offsetof(kiln_material, emissive_color));
    }
}

kiln_material kiln_material_default(void)
{
    kiln_material material = {.name = ""};
    set_defaults(&material, 0);
    return material;
}

const float *kiln_factor_of(const kiln_material *material, uint32_t factor)
{
    const kiln_material_factor *row = &kiln_material_factors[factor];
    if (is_later_field(row->offset) && lacks_later_fields(material)) {
        return row->initial_values;
    }
    return (const void *)((const char *)material + row->offset);
}

float *kiln_factor_in(kiln_material *material, uint32_t factor)
{
    complete(material);
    return (void *)((char *)material + kiln_material_factors[factor].offset);
}

const kiln_texture *kiln_texture_of(const kiln_material *material, uint32_t slot)
{
    static const kiln_texture none = {.image = KILN_NONE, .scale = {1, 1}, .strength = 1};
    if (slot >= KILN_MAP_COUNT && lacks_later_fields(material)) {
        return &none;
    }
    return (const void *)((const char *)material + kiln_texture_slots[slot].offset);
}

kiln_texture *kiln_texture_in(kiln_material *material, uint32_t slot)
{
    complete(material);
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

static float largest(const float color[3])
{
    return fmaxf(fmaxf(color[0], color[1]), color[2]);
}

static float product(float a, float b)
{
    return fminf(a * b, FLT_MAX);
}

/* Makes `color` times `*scale` equal `whole`, with a scale of `fallback` if they did not. */
static void split(const float whole[3], float color[3], float *scale, float fallback)
{
    bool agree = true;
    for (size_t i = 0; i < 3; i++) {
        agree &= product(color[i], *scale) == whole[i];
    }
    if (!agree) {
        *scale = fallback;
        for (size_t i = 0; i < 3; i++) {
            color[i] = whole[i] / fallback;
        }
    }
}

kiln_material kiln_split_factors(const kiln_material *material)
{
    kiln_material out = *material;
    complete(&out);
    split(out.emissive, out.emissive_color, &out.emissive_strength,
          fmaxf(largest(out.emissive), 1));
    split(out.specular, out.specular_color, &out.specular_factor, 1);
    float peak = largest(out.sheen_color);
    for (size_t i = 0; peak != out.sheen && i < 3; i++) {
        out.sheen_color[i] = peak > 0 ? out.sheen_color[i] / peak * out.sheen : out.sheen;
    }
    return out;
}

void kiln_combine_factors(kiln_material *material)
{
    for (size_t i = 0; i < 3; i++) {
        material->emissive[i] = product(material->emissive_color[i], material->emissive_strength);
        material->specular[i] = product(material->specular_color[i], material->specular_factor);
    }
    material->sheen = largest(material->sheen_color);
}
