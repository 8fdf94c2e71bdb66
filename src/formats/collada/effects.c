/* The common profile's Lambert, Phong, Blinn and constant shading, as metallic-roughness. */
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "io/authored.h"
#include "scene/material.h"
#include "scene/store.h"

#include <stdlib.h>

/* The <color> or <float> in `holder`, or in the parameter that it names; or NULL. */
static const xml_element *value_of(const dae_effect *effect, const xml_element *holder)
{
    const xml_element *param = kiln_xml_child(holder, "param");
    holder =
        param ? kiln_dae_parameter(effect, kiln_span_of(kiln_xml_attribute(param, "ref"))) : holder;
    const xml_element *value = holder ? holder->first_child : NULL;
    while (value && !kiln_is_among(kiln_span_of(value->name), "color float float3 float4")) {
        value = value->next;
    }
    return kiln_xml_text(value).size ? value : NULL;
}

static bool read_color(dae_reader *dae, const dae_effect *effect, const xml_element *holder,
                       double rgba[4])
{
    const xml_element *value = value_of(effect, holder);
    if (!kiln_xml_is(value, "float")) {
        return kiln_dae_numbers(dae, value, 3, 4, rgba);
    }
    rgba[0] = rgba[1] = rgba[2] = kiln_dae_setting(dae, value, rgba[0]);
    return true;
}

/* SketchUp before 7.1, and Autodesk's exporter where it names no mode, write 0 for opaque. */
static bool inverts_transparency(const dae_reader *dae, const char *mode)
{
    const char *name = kiln_span_find(dae->tool, "SketchUp ");
    if (name) {
        char *rest = NULL;
        long major = strtol(name + strlen("SketchUp "), &rest, 10);
        return major > 0 && (major < 7 || (major == 7 && strncmp(rest, ".0", 2) == 0));
    }
    return !*mode && kiln_span_find(dae->tool, "FBX");
}

static double opacity_of(const dae_reader *dae, const char *mode, const double color[4],
                         double amount)
{
    double luminance = 0.212671 * color[0] + 0.715160 * color[1] + 0.072169 * color[2];
    double value = (kiln_span_starts(kiln_span_of(mode), "RGB") ? luminance : color[3]) * amount;
    if (kiln_span_find(kiln_span_of(mode), "ZERO") || inverts_transparency(dae, mode)) {
        return 1 - value;
    }
    return !*mode && value == 0 && !dae->override_count
               ? 1
               : value; /* no exporter means "invisible" by this */
}

static bool read_opacity(dae_reader *dae, const dae_effect *effect, kiln_material *material,
                         double diffuse_alpha)
{
    const xml_element *shader = effect->shader;
    const xml_element *transparent = kiln_xml_child(shader, "transparent");
    const xml_element *transparency = value_of(effect, kiln_xml_child(shader, "transparency"));
    const char *mode = kiln_xml_attribute(transparent, "opaque");
    double color[] = {1, 1, 1, 1};
    if (!read_color(dae, effect, transparent, color)) {
        return false;
    }
    double alpha = diffuse_alpha > 0 ? diffuse_alpha : 1;
    kiln_texture *map = &material->maps[KILN_MAP_OPACITY];
    if (kiln_xml_child(transparent, "texture")) {
        /* If the image is also the diffuse map, exporters mean its alpha, whatever the mode says.
         */
        bool is_own = map->image == material->maps[KILN_MAP_BASE_COLOR].image;
        map->inverted = !is_own && kiln_span_find(kiln_span_of(mode), "ZERO");
        alpha = *mode == 'A' && !map->inverted
                    ? opacity_of(dae, mode, color, kiln_dae_setting(dae, transparency, 1))
                    : 1;
    } else if (value_of(effect, transparent) || transparency) {
        alpha = opacity_of(dae, mode, color, kiln_dae_setting(dae, transparency, 1));
    }
    material->base_color[3] = kiln_unit_clamp(alpha);
    bool blends = alpha < 0.999 || kiln_has_image(dae->scene, material, KILN_MAP_OPACITY);
    material->alpha_mode = blends ? KILN_ALPHA_BLEND : KILN_ALPHA_OPAQUE;
    return true;
}

/* Constant shading has its colour in <emission>. */
static const xml_element *diffuse_of(const xml_element *shader)
{
    return kiln_xml_child(shader, kiln_xml_is(shader, "constant") ? "emission" : "diffuse");
}

static const xml_element *emission_of(const xml_element *shader)
{
    return kiln_xml_is(shader, "constant") ? NULL : kiln_xml_child(shader, "emission");
}

static bool read_maps(dae_reader *dae, dae_effect *effect)
{
    const xml_element *shader = effect->shader;
    const xml_element *specular = kiln_xml_child(shader, "specular");
    if (!kiln_xml_child(specular, "texture")) { /* 3ds Max has a map for the strength too */
        specular = kiln_xml_find(effect->technique, "specularLevel");
    }
    return kiln_dae_texture(dae, effect, diffuse_of(shader), KILN_MAP_BASE_COLOR) &&
           kiln_dae_texture(dae, effect, emission_of(shader), KILN_MAP_EMISSIVE) &&
           kiln_dae_texture(dae, effect, specular, KILN_MAP_SPECULAR) &&
           kiln_dae_texture(dae, effect, kiln_xml_find(effect->technique, "bump normal"),
                            KILN_MAP_BUMP) &&
           kiln_dae_texture(dae, effect, kiln_xml_child(shader, "transparent"), KILN_MAP_OPACITY);
}

bool kiln_dae_read_factors(dae_reader *dae, const dae_effect *effect, kiln_material *material)
{
    const xml_element *shader = effect->shader;
    if (!shader) {
        return true;
    }
    const xml_element *specular = kiln_xml_child(shader, "specular");
    double base[] = {1, 1, 1, 1};
    double emissive[] = {0, 0, 0, 1};
    double specular_color[] = {specular != NULL, 0, 0, 1};
    if (!read_color(dae, effect, diffuse_of(shader), base) ||
        !read_color(dae, effect, emission_of(shader), emissive) ||
        !read_color(dae, effect, specular, specular_color)) {
        return false;
    }
    if (!dae->override_count) {
        kiln_repair_byte_color(dae->ctx, kiln_dae_place(dae, shader), base);
    }
    for (size_t i = 0; i < 3; i++) {
        material->base_color[i] = kiln_unit_clamp(base[i]);
        material->emissive[i] = (float)fmax(emissive[i], 0);
    }
    if (specular_color[0] + specular_color[1] + specular_color[2] > 0) {
        const xml_element *shininess = value_of(effect, kiln_xml_child(shader, "shininess"));
        material->roughness = kiln_roughness_of_shininess(kiln_dae_setting(dae, shininess, 0));
    }
    if (dae->is_from_modern_blender) { /* which stores its Metallic input here */
        const xml_element *metallic = value_of(effect, kiln_xml_child(shader, "reflectivity"));
        material->metallic = kiln_unit_clamp(kiln_dae_setting(dae, metallic, 0));
    }
    material->unlit = kiln_xml_is(shader, "constant");
    if (!read_opacity(dae, effect, material, base[3])) {
        return false;
    }
    kiln_reset_mapped_factors(dae->scene, material);
    return true;
}

static const dae_effect *read_effect(dae_reader *dae, xml_element *material)
{
    if (material->cache) {
        return material->cache;
    }
    dae_effect *effect = kiln_dae_alloc_cache(dae, material, sizeof *effect);
    if (!effect) {
        return NULL;
    }
    effect->material = kiln_material_default();
    effect->instance = kiln_xml_child(material, "instance_effect");
    xml_element *element = effect->element =
        effect->instance ? kiln_dae_resolve(dae, effect->instance, "url", "effect") : NULL;
    if (element && !kiln_dae_charge(dae, material, (double)element->size)) {
        return NULL;
    }
    effect->technique = kiln_xml_child(element, "profile_COMMON/technique");
    effect->shader = kiln_xml_find(effect->technique, "phong blinn lambert constant");
    if (element && !effect->shader) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, element),
                  "the effect \"%.200s\" has no shading in <profile_COMMON>, and is plain white",
                  kiln_dae_name(element));
    }
    effect->material.double_sided =
        kiln_dae_setting(dae, kiln_xml_find(element, "double_sided"), 0) != 0;
    if (effect->shader &&
        !(read_maps(dae, effect) && kiln_dae_warn_of_unused_textures(dae, effect))) {
        return NULL;
    }
    bool ok = kiln_dae_read_factors(dae, effect, &effect->material) &&
              kiln_dae_read_extras(dae, material, &effect->material.metadata.extras);
    return ok ? effect : NULL;
}

static uint32_t uv_set_named(const xml_element *binding, const dae_primitive *primitive,
                             const char *name)
{
    const xml_element *input = kiln_xml_child(binding, "bind_vertex_input");
    while (input && strcmp(kiln_xml_attribute(input, "semantic"), name) != 0) {
        input = kiln_xml_next(input);
    }
    unsigned long number = strtoul(kiln_xml_attribute(input, "input_set"), NULL, 10);
    for (uint32_t set = 0; input && set < KILN_MAX_UV_SETS && primitive->desc.uvs[set].values;
         set++) {
        if (primitive->uv_sets[set] == number) {
            return set;
        }
    }
    return 0;
}

/* Returns the index, or KILN_NONE. */
static uint32_t add_material(dae_reader *dae, const dae_effect *effect,
                             const kiln_material *material)
{
    uint32_t index = kiln_copy_material(dae->scene, material);
    if (index == KILN_NONE || !effect->element) {
        return index;
    }
    dae_effect_use use = {effect, index, effect->element->cache};
    effect->element->cache = kiln_duplicate(dae->scratch, &use, 1, sizeof use);
    return effect->element->cache ? index : KILN_NONE;
}

bool kiln_dae_material(dae_reader *dae, const xml_element *binding, const dae_geometry *geometry,
                       const dae_primitive *primitive, uint32_t *material)
{
    /* Without a binding, exporters use the material's id as the symbol. */
    xml_element *element =
        binding ? kiln_dae_resolve(dae, binding, "target", "material")
                : kiln_dae_find(dae, kiln_span_of(primitive->symbol), "material", NULL);
    const dae_effect *effect = element ? read_effect(dae, element) : NULL;
    *material = KILN_NONE;
    if (!effect) {
        return !element;
    }
    kiln_material bound = effect->material;
    bound.double_sided |= geometry->double_sided;
    uintptr_t key[2 + KILN_MAP_COUNT] = {(uintptr_t)element, bound.double_sided};
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        key[2 + i] = bound.maps[i].uv_set =
            effect->textures[i] ? uv_set_named(binding, primitive,
                                               kiln_xml_attribute(effect->textures[i], "texcoord"))
                                : 0;
    }
    uint32_t *index = kiln_table_at_copy(dae->scratch, &dae->material_cache, KILN_KEY_OF(key));
    if (index && *index == KILN_NONE) {
        bound.name = kiln_dae_name(element);
        *index = add_material(dae, effect, &bound);
    }
    *material = index ? *index : KILN_NONE;
    return *material != KILN_NONE;
}
