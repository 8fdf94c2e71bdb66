/* Prefabs, and how an entity inherits keys from them. */
#include "formats/yaml/reader.h"

enum { MAX_PREFAB_CHAIN = 15 };

const char *const kiln_yaml_entity_keys[] = {
    "name",     "prefab",   "model",   "shape", "mesh",     "material", "materials", "shader",
    "position", "rotation", "look_at", "scale", "joint",    "velocity", "spin",      "keyframes",
    "clip",     "speed",    "offset",  "loop",  "nodes",    "morphs",   "camera",    "light",
    "sound",    "hidden",   "without", "parts", "children", NULL};

_Static_assert(KILN_COUNT_OF(kiln_yaml_entity_keys) == ENTITY_KEY_COUNT + 1,
               "a name for each entity_key");

static bool pick_keys(scene_reader *r, tree_entry source, const char *what, tree_entry *out)
{
    static const char *const misplaced[][2] = {
        {"color", "material\" or \"light"},
        {"opacity metallic roughness emissive unlit texture normal_map tiles maps values",
         "material"},
        {"fov near far", "camera"},
        {"intensity reach angle", "light"},
        {"volume", "sound"}};
    for (size_t i = 0; i < kiln_tree_size(source.value) * KILN_COUNT_OF(misplaced); i++) {
        const tree_node *key = kiln_tree_entry(source.value, i / KILN_COUNT_OF(misplaced)).key;
        const char *const *row = misplaced[i % KILN_COUNT_OF(misplaced)];
        if (kiln_is_among(kiln_span_of(key->text), row[0])) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(&r->file, key),
                             "\"%s\" is no key of %s; it belongs under \"%s\"", key->text, what,
                             row[1]);
        }
    }
    return kiln_tree_pick(&r->file, source, what, kiln_yaml_entity_keys, out);
}

/* Reports a misspelt key even in a prefab that is not used yet. Aliases may repeat an entity. */
bool kiln_yaml_check_prefabs(scene_reader *r)
{
    kiln_arena *scratch = &r->ctx->scratch;
    KILN_LIST(tree_entry) waiting = {0};
    kiln_table seen = {0};
    size_t count = kiln_tree_size(r->prefabs.map);
    r->is_open = kiln_alloc_zeroed(scratch, count, sizeof *r->is_open);
    bool ok = r->is_open != NULL;
    for (size_t i = 0; ok && i < count + waiting.count; i++) {
        tree_entry keys[ENTITY_KEY_COUNT] = {0};
        ok = pick_keys(r, i < count ? kiln_tree_entry(r->prefabs.map, i) : waiting.items[i - count],
                       "a prefab", keys);
        const tree_entry children = keys[ENTITY_CHILDREN];
        uintptr_t list = (uintptr_t)children.value;
        if (!ok || !children.value || children.value->kind != TREE_LIST) {
            continue;
        }
        uint32_t *mark = kiln_table_at_copy(scratch, &seen, KILN_KEY_OF(list));
        for (size_t k = 0; ok && mark && *mark == KILN_NONE && k < children.value->items.count;
             k++) {
            ok = KILN_APPEND(scratch, &waiting,
                             (tree_entry){children.key, children.value->items.items[k]});
        }
        if (!mark) {
            return false;
        }
        *mark = 0;
    }
    return ok;
}

static bool find_prefab(scene_reader *r, tree_entry entry, const source_chain *so_far,
                        uint32_t *out)
{
    char suggestion[96];
    kiln_place place = kiln_tree_place(&r->file, entry.key);
    if (!kiln_tree_is(&r->file, entry, TREE_TEXT, "a prefab's name")) {
        return false;
    }
    *out = kiln_yaml_look_up(&r->prefabs, entry.value->text, suggestion);
    if (*out == KILN_NONE) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place, "there is no prefab \"%.200s\"%s",
                         entry.value->text, suggestion);
    }
    bool is_circular = r->is_open[*out];
    size_t prefab_count = 0;
    for (size_t i = 0; i < so_far->count; i++) {
        is_circular |= so_far->sources[i].prefab == *out;
        prefab_count += so_far->sources[i].prefab != KILN_NONE;
    }
    if (is_circular) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place,
                         "the prefab \"%.200s\" would contain itself", entry.value->text);
    }
    return (prefab_count < MAX_PREFAB_CHAIN && so_far->count < MAX_ENTITY_SOURCES) ||
           kiln_fail(r->ctx, KILN_ERROR_LIMIT, place, "over %d prefabs build on each other",
                     MAX_PREFAB_CHAIN);
}

/* Of keys that exclude each other, the nearest wins. */
static bool drop_excluded(scene_reader *r, tree_entry *own, const tree_entry *nearer,
                          const entity_key *group, size_t count)
{
    const tree_node *given = NULL;
    bool is_decided = false;
    for (size_t i = 0; i < count; i++) {
        const tree_node *key = own[group[i]].key;
        if (given && key) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(&r->file, key),
                             "give either \"%s\" or \"%s\", not both", given->text, key->text);
        }
        given = key ? key : given;
        is_decided |= nearer[group[i]].value != NULL;
    }
    for (size_t i = 0; is_decided && i < count; i++) {
        own[group[i]] = (tree_entry){0};
    }
    return true;
}

static bool inherit(scene_reader *r, tree_entry *own, scene_entity *entity)
{
    static const entity_key geometry[] = {ENTITY_MODEL, ENTITY_SHAPE, ENTITY_MESH};
    static const entity_key orientation[] = {ENTITY_ROTATION, ENTITY_LOOK_AT};
    tree_entry *out = entity->keys;
    if (!drop_excluded(r, own, out, geometry, KILN_COUNT_OF(geometry)) ||
        !drop_excluded(r, own, out, orientation, KILN_COUNT_OF(orientation))) {
        return false;
    }
    if (out[ENTITY_MATERIAL].value) {
        own[ENTITY_MATERIALS] = (tree_entry){0};
    }
    entity->shader_yields |=
        !out[ENTITY_SHADER].value && (out[ENTITY_MATERIAL].value || out[ENTITY_MATERIALS].value);
    for (size_t i = 0; i < ENTITY_KEY_COUNT; i++) {
        out[i] = out[i].value ? out[i] : own[i];
    }
    return true;
}

/* Marks the keys that farther sources are not to give. */
static bool read_without(scene_reader *r, tree_entry list, bool *is_blocked)
{
    bool ok = kiln_tree_is(&r->file, list, TREE_LIST, "a list of keys, such as [clip, light]") &&
              (!list.value || kiln_yaml_charge(r, list.key, list.value->expanded_size));
    for (size_t i = 0; ok && list.value && i < list.value->items.count; i++) {
        const tree_node noun = {
            .kind = TREE_TEXT, .line = list.key->line, .text = "key of an entity"};
        size_t key = 0;
        ok = kiln_tree_choice(&r->file, (tree_entry){&noun, list.value->items.items[i]},
                              kiln_yaml_entity_keys, &key);
        if (ok) {
            is_blocked[key] = true;
        }
    }
    return ok;
}

bool kiln_yaml_gather_keys(scene_reader *r, source_chain *chain, scene_entity *out)
{
    bool is_blocked[ENTITY_KEY_COUNT] = {0};
    for (size_t i = 0; i < chain->count; i++) {
        entity_source *source = &chain->sources[i];
        tree_entry own[ENTITY_KEY_COUNT] = {0};
        if (!pick_keys(r, source->map, "an entity", own)) {
            return false;
        }
        for (size_t key = 0; key < ENTITY_KEY_COUNT; key++) {
            own[key] = is_blocked[key] ? (tree_entry){0} : own[key];
        }
        source->children = own[ENTITY_CHILDREN];
        source->parts = own[ENTITY_PARTS];
        if (!inherit(r, own, out) || !read_without(r, own[ENTITY_WITHOUT], is_blocked)) {
            return false;
        }
        if (!own[ENTITY_PREFAB].value) {
            continue;
        }
        if (i + 1 < chain->count) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED,
                             kiln_tree_place(&r->file, own[ENTITY_PREFAB].key),
                             "\"parts\" cannot change a child's prefab");
        }
        uint32_t prefab = 0;
        if (!find_prefab(r, own[ENTITY_PREFAB], chain, &prefab)) {
            return false;
        }
        chain->sources[chain->count++] =
            (entity_source){.map = kiln_tree_entry(r->prefabs.map, prefab), .prefab = prefab};
    }
    return true;
}
