/* Materials, shaders, and which of them an entity's meshes get. */
#include "base/suggest.h"
#include "formats/yaml/reader.h"
#include "scene/material.h"
#include "scene/store.h"

/* The keys of the material table's factors follow these. */
enum {
    OPACITY,
    UNLIT,
    TEXTURE,
    NORMAL_MAP,
    TILES,
    SHADER,
    MAPS,
    VALUES,
    INHERIT,
    FIRST_FACTOR,
    MAX_KEYS = 64
};

static const char *const KEYS[] = {"opacity", "unlit", "texture", "normal_map", "tiles",
                                   "shader",  "maps",  "values",  "inherit"};

typedef KILN_LIST(kiln_uniform) uniform_list;

static void warn_of_unknown_tag(scene_reader *r, const tree_node *name)
{
    kiln_suggestion best = {.typed = name->text};
    for (kiln_built_in each = KILN_STANDARD_SHADER; each < KILN_BROKEN_SHADER; each++) {
        kiln_offer(&best, kiln_built_in_tag(each));
    }
    kiln_warn_about(r->ctx, KILN_WARNING_MISSING_FILE, kiln_tree_place(&r->file, name), name->text,
                    1, "an error shader stands in, because there is no \"%.200s.glsl\"%s",
                    name->text, best.text);
}

/* A file wins over the built-in shader of the same name. */
static bool find_shader(scene_reader *r, const tree_node *name, uint32_t *out)
{
    static const char *const folders[] = {"", "shaders/"};
    kiln_path_search *search = &r->reader->external_files.search;
    kiln_built_in built_in = kiln_find_built_in(kiln_span_of(name->text));
    bool is_tag = !kiln_path_extension(kiln_span_of(name->text)).size;
    const char *path = NULL;
    for (size_t i = 0; is_tag && search->folder && !path && i < KILN_COUNT_OF(folders); i++) {
        const char *whole =
            kiln_format_text(search->arena, "%s%s%s.glsl", search->folder, folders[i], name->text);
        path = whole ? kiln_resolve_path(search, search->folder,
                                         kiln_span_of(whole + strlen(search->folder)))
                     : NULL;
        if (!whole || search->failed || (!path && !kiln_add_file_use(r->scene, whole, false))) {
            return false;
        }
    }
    if (!path && !built_in && is_tag) {
        warn_of_unknown_tag(r, name);
    } else if (!path && !built_in && !kiln_yaml_find_file(r, name, "shader", &path)) {
        return false;
    }
    return path ? kiln_use_shader_file(&r->library, path, out)
                : kiln_use_built_in(&r->library, built_in ? built_in : KILN_BROKEN_SHADER, out);
}

static bool read_shader(scene_reader *r, tree_entry entry, uint32_t *out)
{
    if (!kiln_tree_is(&r->file, entry, TREE_TEXT, "a shader's path, or a built-in one's name")) {
        return false;
    }
    uint32_t *known =
        kiln_table_at(&r->ctx->scratch, &r->shaders_by_name, kiln_span_of(entry.value->text));
    bool ok = known && (*known != KILN_NONE || find_shader(r, entry.value, known));
    *out = ok ? *known : KILN_NONE;
    return ok;
}

/* A shader is offered the plain material's colour and maps under these names. */
static bool offer_plain(scene_reader *r, const kiln_material *plain, uniform_list *out)
{
    static const struct {
        const char *name;
        kiln_map map;
    } maps[] = {{"mainTex", KILN_MAP_BASE_COLOR},
                {"map_ambient", KILN_MAP_BASE_COLOR},
                {"skyTexture", KILN_MAP_BASE_COLOR},
                {"bumpTex", KILN_MAP_NORMAL},
                {"specTex", KILN_MAP_SPECULAR}};
    kiln_uniform color = {"base_color",
                          KILN_NONE,
                          4,
                          {[3] = plain->alpha_mode == KILN_ALPHA_BLEND ? plain->base_color[3] : 1}};
    const kiln_uniform tiles = {"tiles", KILN_NONE, 1, {plain->maps[KILN_MAP_BASE_COLOR].scale[0]}};
    for (size_t i = 0; i < 3; i++) {
        color.values[i] = (float)kiln_to_srgb(plain->base_color[i]);
    }
    bool ok = KILN_APPEND(&r->ctx->scratch, out, color) &&
              (tiles.values[0] == 1 || KILN_APPEND(&r->ctx->scratch, out, tiles));
    for (size_t i = 0; ok && i < KILN_COUNT_OF(maps); i++) {
        const kiln_uniform map = {.name = maps[i].name, .image = plain->maps[maps[i].map].image};
        ok = map.image == KILN_NONE || KILN_APPEND(&r->ctx->scratch, out, map);
    }
    return ok;
}

static bool read_uniforms(scene_reader *r, tree_entry map, bool are_maps, uint32_t shader,
                          uniform_list *out)
{
    bool ok = kiln_tree_is(&r->file, map, TREE_MAP, "a map, with a uniform's name before each");
    for (size_t i = 0; ok && i < kiln_tree_size(map.value); i++) {
        tree_entry entry = kiln_tree_entry(map.value, i);
        kiln_uniform uniform = {.name = kiln_scene_text(r->scene, kiln_span_of(entry.key->text)),
                                .image = KILN_NONE};
        const kiln_shader *used = shader == KILN_NONE ? NULL : &r->runtime->shaders.items[shader];
        if (used && !kiln_shader_mentions(used, entry.key->text)) {
            kiln_warn_about(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, entry.key),
                            entry.key->text, 1, "the shader \"%.200s\" has no uniform \"%.100s\"",
                            used->name, entry.key->text);
        }
        ok = uniform.name &&
             (are_maps ? kiln_yaml_read_image(r, entry, &uniform.image)
                       : kiln_tree_values(&r->file, entry, uniform.values, &uniform.count)) &&
             KILN_APPEND(&r->ctx->scratch, out, uniform);
    }
    return ok;
}

static bool shade(scene_reader *r, uint32_t material, uint32_t shader, uniform_list uniforms)
{
    return kiln_shade_material(r->scene, material,
                               (kiln_shading){shader, (uint32_t)uniforms.count, uniforms.items});
}

static bool read_factor(const tree_file *file, tree_entry entry, uint32_t factor,
                        kiln_material *out)
{
    const kiln_material_factor *row = &kiln_material_factors[factor];
    float *values = kiln_factor_in(out, factor);
    float color[4] = {0};
    double number = 0;
    if (row->width < 3) {
        bool ok = kiln_tree_number(file, entry, row->min > -1e9 ? row->min : -INFINITY,
                                   row->max < 1e9 ? row->max : INFINITY, &number);
        *values = (float)number;
        return ok;
    }
    bool ok = kiln_tree_color(file, entry, color);
    for (size_t i = 0; ok && i < 3; i++) {
        values[i] = kiln_unit_clamp(kiln_to_linear(color[i]));
    }
    if (row->width == 4 && color[3] < 1) {
        values[3] = color[3];
        out->alpha_mode = KILN_ALPHA_BLEND;
    }
    return ok;
}

/* Changes only what the keys give. */
static bool read_plain(scene_reader *r, const tree_entry *keys, kiln_material *out)
{
    const tree_file *file = &r->file;
    double opacity = 1;
    double tiles = 1;
    bool ok = kiln_tree_flag(file, keys[UNLIT], &out->unlit) &&
              kiln_tree_number(file, keys[TILES], 0, INFINITY, &tiles) &&
              kiln_yaml_read_image(r, keys[TEXTURE], &out->maps[KILN_MAP_BASE_COLOR].image) &&
              kiln_yaml_read_image(r, keys[NORMAL_MAP], &out->maps[KILN_MAP_NORMAL].image) &&
              kiln_tree_number(file, keys[OPACITY], 0, 1, &opacity);
    out->base_color[3] = keys[OPACITY].value ? 1 : out->base_color[3];
    for (uint32_t factor = 0, key = FIRST_FACTOR; ok && factor < kiln_material_factor_count;
         factor++) {
        if (kiln_factor_key(factor)) {
            ok = !keys[key].value || read_factor(file, keys[key], factor, out);
            key++;
        }
    }
    for (size_t i = 0; keys[TILES].value && i < KILN_MAP_COUNT; i++) {
        out->maps[i].scale[0] = out->maps[i].scale[1] = (float)tiles;
    }
    out->base_color[3] = kiln_unit_clamp(out->base_color[3] * opacity);
    out->alpha_mode = keys[OPACITY].value ? KILN_ALPHA_BLEND : out->alpha_mode;
    return ok;
}

static bool pick_keys(const scene_reader *r, tree_entry entry, tree_entry *out)
{
    const char *names[MAX_KEYS + 1] = {0};
    memcpy((void *)names, (const void *)KEYS, sizeof KEYS);
    for (uint32_t factor = 0, key = FIRST_FACTOR;
         factor < kiln_material_factor_count && key < MAX_KEYS; factor++) {
        names[key] = kiln_factor_key(factor);
        key += names[key] != NULL;
    }
    return kiln_tree_pick(&r->file, entry, "a material", names, out);
}

/* `base` is the material to start from, or KILN_NONE. */
static bool make_material(scene_reader *r, tree_entry entry, const char *name, uint32_t base,
                          uint32_t *out)
{
    tree_entry keys[MAX_KEYS] = {0};
    kiln_material plain = kiln_shown_material(r->scene, base);
    uniform_list uniforms = {0};
    uint32_t shader = KILN_NONE;
    plain.name = base == KILN_NONE ? name : plain.name;
    if (!pick_keys(r, entry, keys) || !kiln_tree_flag(&r->file, keys[INHERIT], &(bool){false}) ||
        !read_plain(r, keys, &plain) ||
        !kiln_yaml_charge(r, entry.value, sizeof plain + entry.value->expanded_size) ||
        (*out = kiln_copy_material(r->scene, &plain)) == KILN_NONE ||
        !kiln_set_culled(r->scene, *out, kiln_is_single_sided(r->scene, base))) {
        return false;
    }
    const kiln_shading *inherited = kiln_shading_of(r->scene, base);
    if (inherited && !keys[SHADER].value) {
        shader = inherited->shader;
        for (uint32_t i = 0; i < inherited->uniform_count; i++) {
            if (!KILN_APPEND(&r->ctx->scratch, &uniforms, inherited->uniforms[i])) {
                return false;
            }
        }
    }
    if (shader == KILN_NONE && !keys[SHADER].value && !keys[MAPS].value && !keys[VALUES].value) {
        return true;
    }
    return (!keys[SHADER].value || read_shader(r, keys[SHADER], &shader)) &&
           offer_plain(r, &plain, &uniforms) &&
           read_uniforms(r, keys[MAPS], true, shader, &uniforms) &&
           read_uniforms(r, keys[VALUES], false, shader, &uniforms) &&
           shade(r, *out, shader, uniforms);
}

/* Returns the entry of a named material. Without one it warns, and returns an empty entry. */
static tree_entry find_material(scene_reader *r, const tree_node *name)
{
    char suggestion[96];
    uint32_t index = kiln_yaml_look_up(&r->materials, name->text, suggestion);
    if (index != KILN_NONE) {
        return kiln_tree_entry(r->materials.map, index);
    }
    kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, name),
                    name->text, 1, "an error material stands in, because there is no \"%.200s\"%s",
                    name->text, suggestion);
    return (tree_entry){0};
}

/* A material is made once, or with "inherit" once for each that it replaces. */
bool kiln_yaml_read_material(scene_reader *r, tree_entry entry, const char *name,
                             uint32_t *material)
{
    uintptr_t key[2] = {(uintptr_t)entry.value, KILN_NONE};
    if (entry.value->kind == TREE_TEXT &&
        kiln_table_get(&r->materials_by_node, KILN_KEY_OF(key)) == KILN_NONE) {
        const tree_entry named = find_material(r, entry.value);
        entry = named.value ? named : entry;
        name = named.value ? named.key->text : name;
        key[0] = (uintptr_t)entry.value;
    }
    bool inherits = false;
    kiln_tree_is_flag(kiln_tree_get(entry.value, "inherit"), &inherits);
    key[1] = inherits ? *material : KILN_NONE;
    uint32_t *known = kiln_table_at_copy(&r->ctx->scratch, &r->materials_by_node, KILN_KEY_OF(key));
    bool ok = known != NULL;
    if (ok && *known == KILN_NONE) {
        ok = entry.value->kind == TREE_TEXT
                 ? kiln_use_placeholder(&r->library, KILN_BROKEN_MATERIAL, known)
                 : make_material(r, entry, name, (uint32_t)key[1], known);
    }
    *material = ok ? *known : KILN_NONE;
    return ok;
}

/* NULL if the material has no uniforms. It may have them without a shader, which its entity gives.
 */
static const kiln_shading *uniforms_of(const scene_reader *r, uint32_t material)
{
    if (material >= r->runtime->shadings.count) {
        return NULL;
    }
    const kiln_shading *shading = &r->runtime->shadings.items[material];
    return shading->uniform_count ? shading : NULL;
}

/* A material keeps its uniforms for the new shader. */
static bool make_shaded(scene_reader *r, uint32_t material, uint32_t shader, uint32_t *out)
{
    const kiln_shading *old = uniforms_of(r, material);
    kiln_material plain =
        material == KILN_NONE ? kiln_material_default() : r->scene->materials[material];
    uniform_list uniforms = {old ? old->uniforms : NULL, old ? old->uniform_count : 0, 0};
    *out = kiln_copy_material(r->scene, &plain);
    return *out != KILN_NONE && (old || offer_plain(r, &plain, &uniforms)) &&
           shade(r, *out, shader, uniforms);
}

static bool apply_shader(scene_reader *r, tree_entry entry, uint32_t *material)
{
    const kiln_shading *old = kiln_shading_of(r->scene, *material);
    uint32_t key[2] = {*material};
    if (old && r->runtime->shaders.items[old->shader].built_in == KILN_BROKEN_MATERIAL) {
        return true;
    }
    if (!read_shader(r, entry, &key[1])) {
        return false;
    }
    uint32_t *known = kiln_table_at_copy(&r->ctx->scratch, &r->shaded_materials, KILN_KEY_OF(key));
    bool ok = known && (*known != KILN_NONE || make_shaded(r, key[0], key[1], known));
    *material = ok ? *known : KILN_NONE;
    return ok;
}

typedef struct material_choice {
    scene_reader *reader;
    const scene_entity *entity;
} material_choice;

static bool choose_material(void *user, uint32_t *material)
{
    scene_reader *r = ((material_choice *)user)->reader;
    const scene_entity *entity = ((material_choice *)user)->entity;
    const tree_node *by_name = entity->keys[ENTITY_MATERIALS].value;
    const char *own = *material == KILN_NONE ? "" : r->scene->materials[*material].name;
    tree_entry chosen = entity->keys[ENTITY_MATERIAL];
    for (size_t i = 0; i < kiln_tree_size(by_name); i++) {
        tree_entry entry = kiln_tree_entry(by_name, i);
        chosen = strcmp(entry.key->text, own) == 0 ? entry : chosen;
    }
    if (chosen.value &&
        !kiln_yaml_read_material(r, chosen, r->scene->nodes[entity->node].name, material)) {
        return false;
    }
    bool has_shader = kiln_shading_of(r->scene, *material) != NULL;
    if (entity->keys[ENTITY_SHADER].value) {
        return (chosen.value && has_shader && entity->shader_yields) ||
               apply_shader(r, entity->keys[ENTITY_SHADER], material);
    }
    if (chosen.value && !has_shader && uniforms_of(r, *material)) {
        kiln_warn(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, chosen.key),
                  "\"maps\" and \"values\" do nothing, since neither the material nor its entity "
                  "has a \"shader\"");
    }
    return true;
}

bool kiln_yaml_apply_materials(scene_reader *r, const scene_entity *entity, uint32_t *mesh)
{
    const tree_entry *keys = entity->keys;
    return !(keys[ENTITY_MATERIAL].value || keys[ENTITY_MATERIALS].value ||
             keys[ENTITY_SHADER].value) ||
           kiln_override_materials(&r->library, mesh, choose_material,
                                   &(material_choice){r, entity});
}
