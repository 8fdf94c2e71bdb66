/* The factors of Lambert, Phong and the tools' own physical materials, as metallic-roughness. In
 * every tool that writes FBX, a map replaces its value and is not multiplied by it. */
#include "formats/fbx/materials.h"
#include "io/authored.h"
#include "scene/material.h"

typedef struct material_reader {
    const fbx_reader *fbx;
    const fbx_object *object;
    kiln_material *out;
} material_reader;

static double parameter(const material_reader *r, const char *names, double fallback)
{
    return kiln_fbx_parameter(r->fbx, r->object, names, fallback);
}

static double scalar(const material_reader *r, const char *name, double fallback)
{
    return kiln_fbx_scalar(r->fbx, r->object, name, fallback);
}

static bool is_found(const material_reader *r, const kiln_texture *map)
{
    return map->image != KILN_NONE &&
           r->fbx->scene->images[map->image].format != KILN_IMAGE_MISSING;
}

static bool replaces_factor(const material_reader *r, const kiln_texture *map)
{
    return is_found(r, map) && !r->fbx->is_from_meshkiln;
}

static float fraction(const material_reader *r, const kiln_texture *map, double value)
{
    return replaces_factor(r, map) ? 1 : kiln_unit_clamp(value);
}

static void set_color(const material_reader *r, const kiln_texture *map, float out[3],
                      const double color[3], double factor, double max)
{
    for (size_t i = 0; i < 3; i++) {
        out[i] = (float)kiln_clamp((replaces_factor(r, map) ? 1 : color[i]) * factor, 0, max);
    }
}

static void read_coat_and_sheen(const material_reader *r)
{
    kiln_material *m = r->out;
    double coat = parameter(r, "coat coat_weight coatWeight coating clearcoat", 0);
    double roughness = parameter(r, "coatRoughness coat_roughness clearcoatRoughness", 0);
    m->clearcoat =
        fraction(r, &m->clearcoat_map, coat) * kiln_unit_clamp(parameter(r, "enableClearCoat", 1));
    m->clearcoat_roughness =
        fraction(r, &m->clearcoat_roughness_map,
                 parameter(r, "coat_roughness_inv", 0) != 0 ? 1 - roughness : roughness);
    m->clearcoat_normal_map.strength = (float)parameter(r, "clearcoatNormal", 1);

    double color[] = {1, 1, 1};
    kiln_fbx_parameter_vector(r->fbx, r->object, "sheenColor sheen_color fuzz_color fuzzColor",
                              color);
    double weight = parameter(r, "sheen fuzz_weight fuzzWeight enableSheen", 0);
    set_color(r, &m->sheen_color_map, m->sheen_color, color, weight, 1);
    m->sheen = fmaxf(m->sheen_color[0], fmaxf(m->sheen_color[1], m->sheen_color[2]));
    if (m->sheen > 0) {
        m->sheen_roughness = fraction(
            r, &m->sheen_roughness_map,
            parameter(r, "sheenRoughness sheen_roughness fuzz_roughness fuzzRoughness", 0.5));
    }
}

static void read_specular(const material_reader *r)
{
    kiln_material *m = r->out;
    m->ior =
        (float)fmax(parameter(r, "specularIOR specular_ior trans_ior indexOfRefraction", 1.5), 1);
    m->anisotropy = kiln_unit_clamp(
        parameter(r, "specularAnisotropy specular_anisotropy specular_roughness_anisotropy", 0));
    m->anisotropy_rotation =
        (float)(2 * KILN_PI * parameter(r, "specularRotation specular_rotation", 0));

    /* In a specular-glossiness material, "Specular" is a reflectance and no weight. */
    if (parameter(r, "enableSpecular", 1) == 0 ||
        parameter(r, "metalness base_metalness baseMetalness", -1) < 0) {
        return;
    }
    double color[] = {1, 1, 1};
    kiln_fbx_parameter_vector(r->fbx, r->object, "specularColor specular_color refl_color", color);
    set_color(r, &m->maps[KILN_MAP_SPECULAR], m->specular_color, color, 1, 1e6);
    m->specular_factor =
        fraction(r, &m->specular_factor_map,
                 parameter(r, "specular specular_weight specularWeight reflectivity", 1));
    for (size_t i = 0; i < 3; i++) {
        m->specular[i] = m->specular_color[i] * m->specular_factor;
    }
}

static void read_transmission(const material_reader *r)
{
    kiln_material *m = r->out;
    double weight =
        parameter(r, "transmission transmission_weight transmissionWeight transparency", 0);
    m->transmission = fraction(r, &m->transmission_map, weight) *
                      kiln_unit_clamp(parameter(r, "enableTransmission", 1));

    /* glTF has one colour for reflected and transmitted light. */
    double tint[3] = {0};
    if (!is_found(r, &m->maps[KILN_MAP_BASE_COLOR]) && !is_found(r, &m->transmission_map) &&
        kiln_fbx_parameter_vector(r->fbx, r->object,
                                  "transmissionColor transmission_color trans_color", tint)) {
        for (size_t i = 0; i < 3; i++) {
            m->base_color[i] += m->transmission * (kiln_unit_clamp(tint[i]) - m->base_color[i]);
        }
    }
    if (parameter(r, "enableVolume", 0) != 0) {
        double color[] = {1, 1, 1};
        kiln_fbx_parameter_vector(r->fbx, r->object, "volumeColor", color);
        set_color(r, &(kiln_texture){.image = KILN_NONE}, m->attenuation_color, color, 1, 1);
        m->thickness = (float)fmax(parameter(r, "volumeThickness", 0), 0);
        m->attenuation_distance = (float)fmax(parameter(r, "volumeDistance", 0), 0);
    }
}

static void read_physical_maps(const material_reader *r)
{
    kiln_texture *maps = r->out->maps;
    double depth = parameter(r, "bump_map_amt normalCameraFactor", 1);
    maps[KILN_MAP_BUMP].strength = (float)(depth != 0 ? depth : 1);
    bool is_gltf = parameter(r, "alphaMode", -1) >= 0;
    maps[KILN_MAP_NORMAL].strength = (float)parameter(r, is_gltf ? "normal" : "bump_map_amt", 1);
    maps[KILN_MAP_OCCLUSION].strength = kiln_unit_clamp(parameter(r, "ambientOcclusion", 1));

    /* Maya's Stingray material transforms all of its maps at once. */
    double offset[3] = {0};
    double scale[3] = {1, 1, 1};
    kiln_fbx_parameter_vector(r->fbx, r->object, "uv_offset", offset);
    kiln_fbx_parameter_vector(r->fbx, r->object, "uv_scale", scale);
    bool is_transformed = offset[0] != 0 || offset[1] != 0 || scale[0] != 1 || scale[1] != 1;
    for (size_t i = 0; is_transformed && i < KILN_MAP_COUNT; i++) {
        kiln_texture_set_bottom_left_transform(&maps[i], offset, scale, 0);
    }
}

static void read_physical(const material_reader *r)
{
    enum { GLTF_MASK = 2, GLTF_BLEND = 3 };
    kiln_material *m = r->out;
    double base[] = {1, 1, 1};
    double emission[3] = {0};
    kiln_fbx_parameter_vector(r->fbx, r->object, "baseColor base_color", base);
    kiln_fbx_parameter_vector(r->fbx, r->object, "emissionColor emission_color emit_color emissive",
                              emission);
    set_color(r, &m->maps[KILN_MAP_BASE_COLOR], m->base_color, base,
              parameter(r, "base base_weight baseWeight", 1), 1);
    set_color(r, &m->maps[KILN_MAP_EMISSIVE], m->emissive, emission,
              parameter(r, "emission emission_weight emissionLuminance emissive_intensity", 1),
              1e30);

    bool is_glossiness = parameter(r, "roughness_inv useGlossiness", 0) == 1;
    double roughness = parameter(r, "specularRoughness specular_roughness roughness glossiness", 1);
    m->roughness =
        fraction(r, &m->maps[KILN_MAP_ROUGHNESS], is_glossiness ? 1 - roughness : roughness);
    m->maps[KILN_MAP_ROUGHNESS].inverted = is_glossiness;
    m->metallic = fraction(r, &m->maps[KILN_MAP_METALLIC],
                           parameter(r, "metalness base_metalness baseMetalness metallic", 0));
    m->base_color[3] = fraction(r, &m->maps[KILN_MAP_OPACITY],
                                parameter(r, "opacity geometry_opacity geometryOpacity", 1));
    read_coat_and_sheen(r);
    read_specular(r);
    read_transmission(r);
    read_physical_maps(r);

    double mode = parameter(r, "alphaMode", 0);
    if (mode == GLTF_BLEND || mode == GLTF_MASK) {
        m->alpha_mode = mode == GLTF_BLEND ? KILN_ALPHA_BLEND : KILN_ALPHA_MASK;
    }
    m->alpha_cutoff = kiln_unit_clamp(parameter(r, "alphaCutoff", 0.5));
    m->double_sided = parameter(r, "DoubleSided", 0) != 0;
    m->unlit = parameter(r, "unlit", 0) != 0;
}

/* `names` are those of the colour, its factor, and their product, which is all that old files have.
 * A hardware shader has a parameter in place of the colour. Returns the factor. */
static double classic_color(const material_reader *r, const char *const names[3], double color[3])
{
    if (!kiln_fbx_parameter_vector(r->fbx, r->object, names[0], color) &&
        !kiln_fbx_vector(r->fbx, r->object, names[0], color)) {
        kiln_fbx_vector(r->fbx, r->object, names[2], color);
    }
    return scalar(r, names[1], 1);
}

/* Exporters disagree on the meaning of TransparentColor, but agree on Opacity. That is only derived
 * from the other two, so it does not follow their animation. At rest, a transparency that would
 * hide the material completely is taken as an exporter's mistake. */
static double classic_opacity(const material_reader *r)
{
    double color[] = {1, 1, 1};
    if (!r->fbx->is_from_blender) {
        kiln_fbx_vector(r->fbx, r->object, "TransparentColor", color);
    }
    double alpha = 1 - scalar(r, "TransparencyFactor", 0) * (color[0] + color[1] + color[2]) / 3;
    for (const fbx_track *track = r->object->tracks; track; track = track->next_of_object) {
        if (kiln_is_among(track->property, "TransparentColor TransparencyFactor") &&
            track->varies) {
            return alpha;
        }
    }
    return parameter(r, "Opacity", scalar(r, "Opacity", scalar(r, "Alpha", alpha > 0 ? alpha : 1)));
}

/* Blender stores its Principled shader as Phong, by formulas of its own. */
static void read_principled(const material_reader *r, double exponent)
{
    kiln_material *m = r->out;
    m->roughness = fraction(r, &m->maps[KILN_MAP_ROUGHNESS], 1 - sqrt(fmax(exponent, 0)) / 10);
    m->metallic = fraction(r, &m->maps[KILN_MAP_METALLIC], scalar(r, "ReflectionFactor", 0));
    kiln_set_blender_specular(
        m, is_found(r, &m->specular_factor_map) ? 0.5 : 2 * scalar(r, "SpecularFactor", 0.25));
    m->maps[KILN_MAP_NORMAL].strength = m->maps[KILN_MAP_BUMP].strength =
        (float)scalar(r, "BumpFactor", 1);
}

static void read_classic(const material_reader *r)
{
    kiln_material *m = r->out;
    double diffuse[] = {0.8, 0.8, 0.8};
    double emission[3] = {0};
    double specular[3] = {0};
    double factor =
        classic_color(r, (const char *[]){"DiffuseColor", "DiffuseFactor", "Diffuse"}, diffuse);
    if (!r->object->tracks) {
        kiln_repair_byte_color(r->fbx->ctx, kiln_fbx_place_of(r->fbx, r->object), diffuse);
    }
    set_color(r, &m->maps[KILN_MAP_BASE_COLOR], m->base_color, diffuse, factor, 1);
    factor =
        classic_color(r, (const char *[]){"EmissiveColor", "EmissiveFactor", "Emissive"}, emission);
    set_color(r, &m->maps[KILN_MAP_EMISSIVE], m->emissive, emission, fmax(factor, 0), 1e30);
    m->base_color[3] = fraction(r, &m->maps[KILN_MAP_OPACITY], classic_opacity(r));

    double exponent =
        parameter(r, "SpecularPower", scalar(r, "ShininessExponent", scalar(r, "Shininess", 20)));
    if (r->fbx->is_from_modern_blender || r->fbx->is_from_meshkiln) {
        read_principled(r, exponent);
        return;
    }
    factor =
        classic_color(r, (const char *[]){"SpecularColor", "SpecularFactor", "Specular"}, specular);
    bool is_lambert = kiln_span_is_nocase(
        kiln_fbx_text(&r->fbx->tree, r->object->record, "ShadingModel"), "lambert");
    bool has_highlight = !is_lambert && factor * (specular[0] + specular[1] + specular[2]) > 0;
    m->roughness = fraction(r, &m->maps[KILN_MAP_ROUGHNESS],
                            has_highlight ? kiln_roughness_of_shininess(exponent) : 1);
    m->metallic = fraction(r, &m->maps[KILN_MAP_METALLIC], 0);

    /* Exporters that ignore this factor leave it at 0. */
    double depth = parameter(r, "NormalHeight", scalar(r, "BumpFactor", 1));
    m->maps[KILN_MAP_NORMAL].strength = m->maps[KILN_MAP_BUMP].strength =
        (float)(depth != 0 ? depth : 1);
}

bool kiln_fbx_is_physical(const fbx_reader *fbx, const fbx_object *object)
{
    return kiln_fbx_parameter_vector(fbx, object, "baseColor base_color", (double[3]){0});
}

void kiln_fbx_read_factors(const fbx_reader *fbx, const fbx_object *object, kiln_material *material)
{
    material_reader r = {fbx, object, material};
    if (kiln_fbx_is_physical(fbx, object)) {
        read_physical(&r);
    } else {
        read_classic(&r);
    }
    bool is_transparent =
        is_found(&r, &material->maps[KILN_MAP_OPACITY]) || material->base_color[3] < 0.999F;
    if (material->alpha_mode == KILN_ALPHA_OPAQUE && is_transparent) {
        material->alpha_mode = KILN_ALPHA_BLEND;
    }
}
