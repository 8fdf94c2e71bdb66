/* Decides which map each of a material's textures becomes, and warns of those that become none. */
#include "formats/fbx/materials.h"

#include <stdio.h>

#define MAP(map) offsetof(kiln_material, maps[KILN_MAP_##map])
#define SLOT(name) offsetof(kiln_material, name##_map)

static const struct {
    size_t offset;
    const char *parameters; /* of Maya, 3ds Max, Arnold, V-Ray and Corona */
    const char *classic;    /* Lambert and Phong, with the short names of version 6's layers */
    const char *blender;
    const char *toggle;   /* of Maya's Stingray material */
    const char *keywords; /* parts of the names that hardware shaders use */
} MAPS[FBX_MAP_COUNT] = {
    {MAP(BASE_COLOR),
     "baseColor base_color base_color_map baseColorMap TEX_color_map texmap_diffuse texmapDiffuse",
     "DiffuseColor Diffuse", "", "use_color_map", "diffuse albedo color"},
    {MAP(OPACITY),
     "opacity opacity_map cutout_map AlphaMap geometry_opacity_map geometryOpacity "
     "texmap_opacity texmapOpacity",
     "TransparentColor TransparencyFactor Transparent", "", "", "opacity alpha"},
    {MAP(METALLIC),
     "metalness metalness_map metalnessMap base_metalness_map baseMetalness "
     "TEX_metallic_map texmap_metalness",
     "", "ReflectionFactor", "use_metallic_map", "metal"},
    {MAP(ROUGHNESS),
     "specularRoughness specular_roughness roughness_map roughnessMap "
     "specular_roughness_map glossiness_map TEX_roughness_map",
     "", "ShininessExponent Shininess", "use_roughness_map", "rough"},
    {MAP(NORMAL), "norm_map normalMap TEX_normal_map", "NormalMap", "", "use_normal_map", "normal"},
    {MAP(BUMP), "normalCamera normal geometryNormal bump_map texmap_bump texmapBump", "Bump", "",
     "", "bump"},
    {MAP(OCCLUSION), "ao_map ambientOcclusionMap TEX_ao_map", "", "", "use_ao_map", "occlusion"},
    {MAP(EMISSIVE),
     "emissionColor emission_color emit_color_map emissionMap emission_color_map "
     "TEX_emissive_map texmap_self_illumination",
     "EmissiveColor EmissiveFactor Emissive", "", "use_emissive_map", "emissi glow incandesc"},
    {MAP(SPECULAR),
     "specularColor specular_color specular_color_map refl_color_map "
     "specularColorMap specular_map",
     "SpecularColor Specular", "", "", "spec"},
    {SLOT(specular_factor),
     "specular specularWeight specular_weight_map reflectivity_map specularMap", "",
     "SpecularFactor", "", ""},
    {SLOT(clearcoat), "coat coatWeight coat_map coat_weight_map clearcoatMap", "", "", "", ""},
    {SLOT(clearcoat_roughness),
     "coatRoughness coat_roughness coat_rough_map coat_roughness_map clearcoatRoughnessMap", "", "",
     "", ""},
    {SLOT(clearcoat_normal), "clearcoatNormalMap", "", "", "", ""},
    {SLOT(sheen_color),
     "sheenColor sheen_color sheen_color_map sheenColorMap fuzzColor fuzz_color_map", "", "", "",
     ""},
    {SLOT(sheen_roughness),
     "sheenRoughness sheen_roughness sheen_rough_map sheenRoughnessMap fuzzRoughness "
     "fuzz_roughness_map",
     "", "", "", ""},
    {SLOT(transmission),
     "transmission transmissionWeight transmission_weight_map transparency_map "
     "transmissionMap",
     "", "", "", ""},
};

kiln_texture *kiln_fbx_map_in(kiln_material *material, size_t map)
{
    return (void *)((char *)material + MAPS[map].offset);
}

size_t kiln_fbx_classic_map(const fbx_reader *fbx, kiln_span property)
{
    bool is_principled = fbx->is_from_modern_blender || fbx->is_from_meshkiln;
    size_t map = 0;
    while (map < FBX_MAP_COUNT && !kiln_is_among(property, MAPS[map].classic) &&
           !(is_principled && kiln_is_among(property, MAPS[map].blender))) {
        map++;
    }
    return map;
}

/* Arnold in 3ds Max connects textures to "NAME.shader". */
static kiln_span parameter_of(kiln_span property)
{
    kiln_span name = kiln_fbx_parameter_name(property);
    const char *suffix = kiln_span_find(name, ".shader");
    return suffix ? kiln_span_between(name.data, suffix) : name;
}

static bool has_keyword(kiln_span name, const char *keywords)
{
    for (kiln_span rest = kiln_span_of(keywords); rest.size;) {
        kiln_span keyword = kiln_take_word(&rest);
        for (size_t i = 0; i + keyword.size <= name.size; i++) {
            if (kiln_spans_equal_nocase((kiln_span){name.data + i, keyword.size}, keyword)) {
                return true;
            }
        }
    }
    return false;
}

/* The author of a hardware shader names its textures. Base colour is tried last, since its keywords
 * also occur in names such as "SpecularColorMap". */
static size_t map_by_keyword(kiln_span name)
{
    if (has_keyword(name, "cube env reflect ibl lut ramp lightmap detail power blend")) {
        return FBX_MAP_COUNT;
    }
    for (size_t map = FBX_MAP_COUNT; map-- > 0;) {
        if (has_keyword(name, MAPS[map].keywords)) {
            return map;
        }
    }
    return FBX_MAP_COUNT;
}

typedef struct map_chooser {
    fbx_reader *fbx;
    const fbx_object *object;
    bool is_hardware_shader;
    const fbx_record *bindings; /* of that shader, or NULL */
} map_chooser;

static void find_hardware_shader(map_chooser *c)
{
    for (size_t i = 0; i < c->object->destinations.count; i++) {
        const fbx_object *implementation = c->object->destinations.items[i].object;
        if (!kiln_fbx_is(implementation, "Implementation", NULL)) {
            continue;
        }
        kiln_span values =
            kiln_fbx_property(c->fbx, implementation, kiln_span_of("ShaderLanguage"));
        if (values.data &&
            kiln_is_among(kiln_fbx_take_text(&c->fbx->tree, &values), "CGFX HLSL GLSL OGSFX SFX")) {
            const fbx_object *table = kiln_fbx_source(implementation, "BindingTable", NULL);
            c->is_hardware_shader = true;
            c->bindings = table ? table->record : NULL;
        }
    }
}

/* An entry of the binding table is a property, its kind, and the shader's semantic for it. */
static kiln_span semantic_of(const map_chooser *c, kiln_span property)
{
    const fbx_tree *tree = &c->fbx->tree;
    for (const fbx_record *entry = kiln_fbx_child(c->bindings, "Entry"); entry;
         entry = kiln_fbx_next(entry)) {
        kiln_span rest = entry->values;
        if (kiln_span_equal(kiln_fbx_take_text(tree, &rest), property)) {
            kiln_fbx_take_text(tree, &rest);
            return kiln_fbx_take_text(tree, &rest);
        }
    }
    return kiln_span_of("");
}

static size_t map_of(const map_chooser *c, kiln_span property)
{
    kiln_span name = parameter_of(property);
    size_t map = name.size ? 0 : kiln_fbx_classic_map(c->fbx, property);
    while (name.size && map < FBX_MAP_COUNT && !kiln_is_among(name, MAPS[map].parameters)) {
        map++;
    }
    if (map == FBX_MAP_COUNT && c->is_hardware_shader) {
        map = map_by_keyword(semantic_of(c, property));
    }
    if (map == FBX_MAP_COUNT && c->is_hardware_shader) {
        map = map_by_keyword(name);
    }
    return map;
}

static bool is_switched_off(const map_chooser *c, kiln_span property, size_t map)
{
    kiln_span name = parameter_of(property);
    int size = (int)(name.size < 64 ? name.size : 64);
    char toggles[256];
    snprintf(toggles, sizeof toggles, "%.*s_on %.*s.connected Use%.*s %s", size, name.data, size,
             name.data, size, name.data, MAPS[map].toggle);
    return name.size && kiln_fbx_parameter(c->fbx, c->object, toggles, 1) == 0;
}

/* Exporters repeat a physical material's maps in the classic properties, and the diffuse map as the
 * ambient one. Such a copy loses nothing if its file is used. */
static bool may_be_copy(const map_chooser *c, kiln_span property, size_t map)
{
    kiln_span name = parameter_of(property);
    return map < FBX_MAP_COUNT || kiln_span_is(property, "AmbientColor") ||
           kiln_span_starts(name, "mapM") ||
           (!name.size && kiln_fbx_is_physical(c->fbx, c->object));
}

static bool warn_if_unused(const map_chooser *c, const fbx_material *chosen,
                           const fbx_connection *link)
{
    const fbx_texture *texture = kiln_fbx_texture(c->fbx, link->object);
    if (!texture) {
        return false;
    }
    size_t map = map_of(c, link->property);
    bool is_used = map < FBX_MAP_COUNT && chosen->textures[map] == link->object;
    for (size_t i = 0; !is_used && i < FBX_MAP_COUNT && may_be_copy(c, link->property, map); i++) {
        const fbx_texture *other =
            chosen->textures[i] ? kiln_fbx_texture(c->fbx, chosen->textures[i]) : NULL;
        if (chosen->textures[i] && !other) {
            return false;
        }
        is_used = other && kiln_span_equal(other->path, texture->path);
    }
    /* Every Stingray material has these three for the viewport's lighting. */
    if (is_used || kiln_is_among(parameter_of(link->property),
                                 "TEX_brdf_lut TEX_global_diffuse_cube TEX_global_specular_cube")) {
        return true;
    }
    const char *reason = "a metallic-roughness material has no such map";
    if (map < FBX_MAP_COUNT) {
        reason = is_switched_off(c, link->property, map) ? "it is switched off"
                                                         : "another texture fills that map";
    }
    kiln_span name = texture->path.size ? kiln_path_file_name(texture->path) : link->object->name;
    kiln_warn_about(c->fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(c->fbx, c->object), reason,
                    1, "the texture \"%.*s\" on \"%.*s\" is left out, since %s", KILN_SHOW(name),
                    KILN_SHOW(link->property), reason);
    return true;
}

const fbx_material *kiln_fbx_choose_maps(fbx_reader *fbx, fbx_object *object)
{
    if (object->cache) {
        return object->cache;
    }
    fbx_material *chosen = kiln_fbx_alloc_cache(fbx, object, sizeof *chosen);
    if (!chosen || !kiln_fbx_index_parameters(fbx, object)) {
        return NULL;
    }
    map_chooser c = {.fbx = fbx, .object = object};
    find_hardware_shader(&c);
    if (!kiln_fbx_count_visits(fbx, object,
                               (1 + object->sources.count) * kiln_fbx_child_count(c.bindings))) {
        return NULL;
    }
    for (size_t i = 0; i < object->sources.count; i++) {
        const fbx_connection *link = &object->sources.items[i];
        size_t map = kiln_fbx_is_texture(link->object) ? map_of(&c, link->property) : FBX_MAP_COUNT;

        /* A parameter's texture wins over that of a classic property. */
        if (map < FBX_MAP_COUNT && (parameter_of(link->property).size || !chosen->textures[map])) {
            chosen->textures[map] = is_switched_off(&c, link->property, map) ? NULL : link->object;
        }
    }
    for (size_t i = 0; i < object->sources.count; i++) {
        const fbx_connection *link = &object->sources.items[i];
        if (kiln_fbx_is_texture(link->object) && !warn_if_unused(&c, chosen, link)) {
            return NULL;
        }
    }
    return chosen;
}
