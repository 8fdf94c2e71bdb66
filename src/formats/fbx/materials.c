/* Converts Lambert, Phong and the tools' own physical materials to metallic-roughness. Physical
 * properties have names such as "Maya|baseColor", whose last part means the same in every tool. */
#include "formats/fbx/geometry.h"
#include "scene/material.h"

static const struct {
    const char *physical;
    const char *classic;
    const char *toggle; /* of Maya's Stingray material */
} MAP_NAMES[KILN_MAP_COUNT] = {
    [KILN_MAP_BASE_COLOR] = {"baseColor base_color_map baseColorMap TEX_color_map", "DiffuseColor",
                             "use_color_map"},
    [KILN_MAP_OPACITY] =
        {"opacity opacity_map cutout_map AlphaMap geometry_opacity_map geometryOpacity",
         "TransparentColor TransparencyFactor", ""},
    [KILN_MAP_METALLIC] =
        {"metalness metalness_map metalnessMap base_metalness_map baseMetalness TEX_metallic_map",
         "", "use_metallic_map"},
    [KILN_MAP_ROUGHNESS] = {"specularRoughness roughness_map roughnessMap specular_roughness_map "
                            "glossiness_map TEX_roughness_map",
                            "", "use_roughness_map"},
    [KILN_MAP_NORMAL] = {"norm_map normalMap TEX_normal_map", "NormalMap", "use_normal_map"},
    [KILN_MAP_BUMP] = {"normalCamera bump_map", "Bump", ""},
    [KILN_MAP_OCCLUSION] = {"ao_map ambientOcclusionMap TEX_ao_map", "", "use_ao_map"},
    [KILN_MAP_EMISSIVE] =
        {"emissionColor emit_color_map emissionMap emission_color_map TEX_emissive_map",
         "EmissiveColor EmissiveFactor", "use_emissive_map"},
    [KILN_MAP_SPECULAR] =
        {"specularColor specular_color_map refl_color_map specularColorMap specular_map",
         "SpecularColor", ""},
};

typedef struct material_reader {
    fbx_reader *fbx;
    const fbx_object *object;
    fbx_material *out;
} material_reader;

/* The part after the last bar; empty if there is no bar. */
static kiln_span physical_name(kiln_span name)
{
    size_t size = 0;
    while (size < name.size && name.data[name.size - 1 - size] != '|') {
        size++;
    }
    return kiln_span_from(name, size < name.size ? name.size - size : name.size);
}

/* Reads the first physical property among `names`. A single number fills all three. */
static bool physical_color(const material_reader *r, const char *names, double out[3])
{
    const fbx_record *list = r->object->properties;
    for (const fbx_record *property = list ? list->first_child : NULL; property;
         property = property->next) {
        kiln_span values;
        if (kiln_is_among(physical_name(kiln_fbx_split_property(r->fbx, property, &values)),
                          names)) {
            size_t count = kiln_fbx_numbers(r->fbx, values, out, 3);
            out[1] = count == 1 ? out[0] : out[1];
            out[2] = count == 1 ? out[0] : out[2];
            return count > 0;
        }
    }
    return false;
}

static double physical(const material_reader *r, const char *names, double fallback)
{
    double values[3] = {0};
    return physical_color(r, names, values) ? (values[0] + values[1] + values[2]) / 3 : fallback;
}

static void set_color(float out[3], const double color[3], double factor, double max)
{
    for (size_t i = 0; i < 3; i++) {
        out[i] = (float)kiln_clamp(color[i] * factor, 0, max);
    }
}

static void read_physical_layers(const material_reader *r)
{
    kiln_material *material = &r->out->factors;
    double coat_roughness = physical(r, "coatRoughness coat_roughness clearcoatRoughness", 0);
    double ior = physical(r, "specularIOR specular_ior trans_ior indexOfRefraction", material->ior);
    material->clearcoat =
        kiln_unit_clamp(physical(r, "coat coat_weight coatWeight coating clearcoat", 0) *
                        physical(r, "enableClearCoat", 1));
    material->clearcoat_roughness = kiln_unit_clamp(
        physical(r, "coat_roughness_inv", 0) != 0 ? 1 - coat_roughness : coat_roughness);
    material->sheen = kiln_unit_clamp(physical(r, "sheen fuzz_weight fuzzWeight", 0));
    material->anisotropy =
        kiln_unit_clamp(physical(r, "specularAnisotropy specular_roughness_anisotropy", 0));
    material->anisotropy_rotation = (float)(2 * KILN_PI * physical(r, "specularRotation", 0));
    material->ior = (float)fmax(ior, 1);
}

static void read_physical(const material_reader *r, const double base[3])
{
    enum { GLTF_MASK = 2, GLTF_BLEND = 3 };
    const double max_transparency = 0.8; /* keeps glass visible */
    kiln_material *material = &r->out->factors;
    double emission[3] = {0};
    physical_color(r, "emissionColor emission_color emit_color emissive", emission);
    r->out->emission =
        fmax(physical(r, "emission emission_weight emissionLuminance emissive_intensity", 1), 0);
    r->out->is_glossiness = physical(r, "roughness_inv useGlossiness", 0) == 1;
    r->out->base_factor = physical(r, "base base_weight baseWeight", 1);
    set_color(material->base_color, base, r->out->base_factor, 1);
    set_color(material->emissive, emission, r->out->emission, 1e30);
    double roughness = physical(r, "specularRoughness specular_roughness roughness glossiness", 1);
    material->roughness = kiln_unit_clamp(r->out->is_glossiness ? 1 - roughness : roughness);
    material->metallic =
        kiln_unit_clamp(physical(r, "metalness base_metalness baseMetalness metallic", 0));
    read_physical_layers(r);

    double transmission =
        physical(r, "transmission transmission_weight transmissionWeight transparency", 0) *
        physical(r, "enableTransmission", 1);
    material->base_color[3] =
        kiln_unit_clamp(physical(r, "opacity geometry_opacity geometryOpacity", 1) *
                        (1 - max_transparency * transmission));
    kiln_warn_about(r->fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(r->fbx, r->object),
                    NULL, transmission > 0,
                    "the transmission of \"%.*s\" becomes plain transparency",
                    KILN_SHOW(r->object->name));
    double mode = physical(r, "alphaMode", 0);
    material->alpha_mode = mode == GLTF_BLEND ? KILN_ALPHA_BLEND : material->alpha_mode;
    material->alpha_mode = mode == GLTF_MASK ? KILN_ALPHA_MASK : material->alpha_mode;
    material->alpha_cutoff = kiln_unit_clamp(physical(r, "alphaCutoff", 0.5));
    material->double_sided = physical(r, "DoubleSided", 0) != 0;
    material->unlit = physical(r, "unlit", 0) != 0;
}

/* Old files store the product of a colour and its factor under the short name. */
static double classic_color(const material_reader *r, const char *const names[3], double color[3])
{
    if (!kiln_fbx_vector(r->fbx, r->object, names[0], color)) {
        kiln_fbx_vector(r->fbx, r->object, names[2], color);
    }
    return kiln_fbx_scalar(r->fbx, r->object, names[1], 1);
}

/* Exporters disagree on the meaning of TransparentColor, but agree on Opacity. A transparency that
 * would hide the material completely is taken as an exporter's mistake. */
static double classic_opacity(const material_reader *r)
{
    double color[] = {1, 1, 1};
    if (!r->fbx->is_from_blender) {
        kiln_fbx_vector(r->fbx, r->object, "TransparentColor", color);
    }
    double alpha = 1 - kiln_fbx_scalar(r->fbx, r->object, "TransparencyFactor", 0) *
                           (color[0] + color[1] + color[2]) / 3;
    return kiln_fbx_scalar(r->fbx, r->object, "Opacity",
                           kiln_fbx_scalar(r->fbx, r->object, "Alpha", alpha > 0 ? alpha : 1));
}

static void read_classic(const material_reader *r)
{
    const fbx_reader *fbx = r->fbx;
    kiln_material *material = &r->out->factors;
    double diffuse[] = {0.8, 0.8, 0.8};
    double emission[3] = {0};
    double specular[3] = {0};
    r->out->base_factor =
        classic_color(r, (const char *[]){"DiffuseColor", "DiffuseFactor", "Diffuse"}, diffuse);
    set_color(material->base_color, diffuse, r->out->base_factor, 1);
    r->out->emission = fmax(
        classic_color(r, (const char *[]){"EmissiveColor", "EmissiveFactor", "Emissive"}, emission),
        0);
    set_color(material->emissive, emission, r->out->emission, 1e30);
    material->base_color[3] = kiln_unit_clamp(classic_opacity(r));

    double factor =
        classic_color(r, (const char *[]){"SpecularColor", "SpecularFactor", "Specular"}, specular);
    double exponent = kiln_fbx_scalar(fbx, r->object, "ShininessExponent",
                                      kiln_fbx_scalar(fbx, r->object, "Shininess", 20));
    bool is_lambert = kiln_span_is_nocase(
        kiln_fbx_text(&fbx->tree, r->object->record, "ShadingModel"), "lambert");
    if (fbx->has_principled_materials) {
        material->roughness = kiln_unit_clamp(1 - sqrt(fmax(exponent, 0)) / 10);
        material->metallic =
            kiln_unit_clamp(kiln_fbx_scalar(fbx, r->object, "ReflectionFactor", 0));
    } else if (!is_lambert && factor * (specular[0] + specular[1] + specular[2]) > 0) {
        material->roughness = kiln_roughness_of_shininess(exponent);
    }
}

static bool is_switched_off(const material_reader *r, kiln_span name, kiln_map map)
{
    char toggle[80];
    snprintf(toggle, sizeof toggle, "%.*s_on", (int)(name.size < 64 ? name.size : 64), name.data);
    return physical(r, toggle, 1) == 0 || physical(r, MAP_NAMES[map].toggle, 1) == 0;
}

bool kiln_fbx_is_texture(const fbx_object *object)
{
    return kiln_fbx_is(object, "Texture", NULL) || kiln_fbx_is(object, "LayeredTexture", NULL);
}

/* Exporters repeat a physical material's maps in the classic slots. The physical ones win. */
static void choose_texture(const material_reader *r, const fbx_connection *link, bool is_physical)
{
    kiln_span name = physical_name(link->property);
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        const char *classic = MAP_NAMES[i].classic;
        if (r->fbx->has_principled_materials &&
            (i == KILN_MAP_METALLIC || i == KILN_MAP_ROUGHNESS)) {
            classic = i == KILN_MAP_METALLIC ? "ReflectionFactor" : "ShininessExponent";
        }
        if (kiln_is_among(name, MAP_NAMES[i].physical)) {
            r->out->textures[i] = is_switched_off(r, name, (kiln_map)i) ? NULL : link->object;
            return;
        }
        if (kiln_is_among(link->property, classic)) {
            r->out->textures[i] = r->out->textures[i] ? r->out->textures[i] : link->object;
            return;
        }
    }
    if ((name.size > 0) == is_physical && !kiln_is_among(link->property, "AmbientColor") &&
        !kiln_is_among(name, "TEX_brdf_lut TEX_global_diffuse_cube TEX_global_specular_cube")) {
        kiln_warn(r->fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(r->fbx, r->object),
                  "the map \"%.*s\" has no place in a metallic-roughness material, and is left out",
                  KILN_SHOW(link->property));
    }
}

const fbx_material *kiln_fbx_read_material(fbx_reader *fbx, fbx_object *object)
{
    if (object->cache) {
        return object->cache;
    }
    material_reader r = {fbx, object, kiln_fbx_alloc_cache(fbx, object, sizeof *r.out)};
    if (!r.out) {
        return NULL;
    }
    double base[] = {1, 1, 1};
    bool is_physical = physical_color(&r, "baseColor base_color", base);
    r.out->factors = kiln_material_default();
    if (is_physical) {
        read_physical(&r, base);
    } else {
        read_classic(&r);
    }
    size_t property_count = kiln_fbx_child_count(object->properties);
    for (size_t i = 0; i < object->sources.count; i++) {
        if (kiln_fbx_is_texture(object->sources.items[i].object)) {
            if (!kiln_fbx_count_visits(fbx, object, property_count)) {
                return NULL;
            }
            choose_texture(&r, &object->sources.items[i], is_physical);
        }
    }
    return r.out;
}

/* In every tool that writes FBX, a map replaces its factor and is not multiplied by it. */
void kiln_fbx_replace_factors(const kiln_scene *scene, fbx_material *bound)
{
    const double white[] = {1, 1, 1};
    kiln_material *material = &bound->factors;
    if (kiln_has_image(scene, material, KILN_MAP_BASE_COLOR)) {
        set_color(material->base_color, white, bound->base_factor, 1);
    }
    if (kiln_has_image(scene, material, KILN_MAP_EMISSIVE)) {
        set_color(material->emissive, white, bound->emission, 1e30);
    }
    material->metallic =
        kiln_has_image(scene, material, KILN_MAP_METALLIC) ? 1 : material->metallic;
    material->roughness =
        kiln_has_image(scene, material, KILN_MAP_ROUGHNESS) ? 1 : material->roughness;
    material->maps[KILN_MAP_ROUGHNESS].inverted = bound->is_glossiness;
    bool has_opacity = kiln_has_image(scene, material, KILN_MAP_OPACITY);
    material->base_color[3] = has_opacity ? 1 : material->base_color[3];
    if (material->alpha_mode == KILN_ALPHA_OPAQUE &&
        (has_opacity || material->base_color[3] < 0.999F)) {
        material->alpha_mode = KILN_ALPHA_BLEND;
    }
}
