/* Entities, and the prefabs that they take their keys from. */
#include "formats/yaml/reader.h"
#include "scene/store.h"

enum { MAX_PREFAB_CHAIN = 16 };

static const char *const KEYS[] = {
    "name",     "prefab",  "model",  "shape",    "material", "materials", "shader", "position",
    "rotation", "look_at", "scale",  "velocity", "spin",     "clip",      "speed",  "offset",
    "loop",     "nodes",   "camera", "light",    "hidden",   "children",  NULL};

_Static_assert(KILN_COUNT_OF(KEYS) == ENTITY_KEY_COUNT + 1, "a name for each entity_key");

/* An entity, then its prefab, that one's prefab, and so on. */
typedef struct chain {
    size_t count;
    uint32_t prefabs[MAX_PREFAB_CHAIN];
    tree_entry children[MAX_PREFAB_CHAIN];
} chain;

static bool pick_keys(scene_reader *r, tree_entry source, const char *what, tree_entry *out)
{
    static const char *const misplaced[][2] = {
        {"color", "material\" or \"light"},
        {"opacity metallic roughness emissive unlit texture normal_map tiles maps values",
         "material"},
        {"fov near far", "camera"},
        {"intensity reach angle", "light"}};
    for (size_t i = 0; i < kiln_tree_size(source.value) * KILN_COUNT_OF(misplaced); i++) {
        const tree_node *key = kiln_tree_entry(source.value, i / KILN_COUNT_OF(misplaced)).key;
        const char *const *row = misplaced[i % KILN_COUNT_OF(misplaced)];
        if (kiln_is_among(kiln_span_of(key->text), row[0])) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(&r->file, key),
                             "\"%s\" is no key of %s; it belongs under \"%s\"", key->text, what,
                             row[1]);
        }
    }
    return kiln_tree_pick(&r->file, source, what, KEYS, out);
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

static bool find_prefab(scene_reader *r, tree_entry entry, const chain *so_far, uint32_t *out)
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
    for (size_t i = 0; i < so_far->count; i++) {
        is_circular |= so_far->prefabs[i] == *out;
    }
    if (is_circular) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place,
                         "the prefab \"%.200s\" would contain itself", entry.value->text);
    }
    return so_far->count < MAX_PREFAB_CHAIN ||
           kiln_fail(r->ctx, KILN_ERROR_LIMIT, place, "over %d prefabs build on each other",
                     MAX_PREFAB_CHAIN - 1);
}

/* Of a pair of keys that exclude each other, the nearer one wins. */
static bool inherit(scene_reader *r, tree_entry *own, scene_entity *entity)
{
    tree_entry *out = entity->keys;
    static const entity_key exclusive[][2] = {{ENTITY_MODEL, ENTITY_SHAPE},
                                              {ENTITY_ROTATION, ENTITY_LOOK_AT}};
    for (size_t i = 0; i < KILN_COUNT_OF(exclusive); i++) {
        tree_entry *a = &own[exclusive[i][0]];
        tree_entry *b = &own[exclusive[i][1]];
        if (a->value && b->value) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(&r->file, b->key),
                             "give either \"%s\" or \"%s\", not both", a->key->text, b->key->text);
        }
        if (out[exclusive[i][0]].value || out[exclusive[i][1]].value) {
            *a = *b = (tree_entry){0};
        }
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

static bool gather_keys(scene_reader *r, tree_entry source, scene_entity *out, chain *links)
{
    for (uint32_t prefab = KILN_NONE;; source = kiln_tree_entry(r->prefabs.map, prefab)) {
        tree_entry own[ENTITY_KEY_COUNT] = {0};
        if (!pick_keys(r, source, "an entity", own) || !inherit(r, own, out)) {
            return false;
        }
        links->prefabs[links->count] = prefab;
        links->children[links->count++] = own[ENTITY_CHILDREN];
        if (!own[ENTITY_PREFAB].value) {
            return true;
        }
        if (!find_prefab(r, own[ENTITY_PREFAB], links, &prefab)) {
            return false;
        }
    }
}

bool kiln_yaml_read_transform(scene_reader *r, const tree_entry *keys, kiln_transform *out)
{
    const tree_file *file = &r->file;
    bool is_uniform = keys[ENTITY_SCALE].value && keys[ENTITY_SCALE].value->kind == TREE_TEXT;
    kiln_vec3 position = kiln_vec3_of(out->translation);
    kiln_vec3 scale = kiln_vec3_of(out->scale);
    kiln_vec3 degrees = {0};
    kiln_vec3 target = {0};
    if (!kiln_tree_vector(file, keys[ENTITY_POSITION], &position) ||
        !kiln_tree_vector(file, keys[ENTITY_ROTATION], &degrees) ||
        !kiln_tree_vector(file, keys[ENTITY_LOOK_AT], &target) ||
        !(is_uniform ? kiln_tree_number(file, keys[ENTITY_SCALE], -INFINITY, INFINITY, &scale.x)
                     : kiln_tree_vector(file, keys[ENTITY_SCALE], &scale))) {
        return false;
    }
    if (keys[ENTITY_LOOK_AT].value) {
        bool is_upright = target.x == position.x && target.z == position.z;
        kiln_matrix looking = kiln_matrix_look_at(
            position, target, is_upright ? (kiln_vec3){0, 0, -1} : (kiln_vec3){0, 1, 0});
        kiln_matrix_decompose(&looking, out);
    } else if (keys[ENTITY_ROTATION].value) {
        kiln_quat_store(kiln_quat_from_euler_degrees(degrees), out->rotation);
    }
    kiln_vec3_store(position, out->translation);
    kiln_vec3_store(is_uniform ? (kiln_vec3){scale.x, scale.x, scale.x} : scale, out->scale);
    return true;
}

static bool read_motion(scene_reader *r, const scene_entity *entity)
{
    kiln_mover mover = {entity->node, KILN_SPIN_FROM_REST,
                        .position =
                            kiln_vec3_of(r->scene->nodes[entity->node].transform.translation)};
    return kiln_tree_vector(&r->file, entity->keys[ENTITY_VELOCITY], &mover.velocity) &&
           kiln_tree_vector(&r->file, entity->keys[ENTITY_SPIN], &mover.spin) &&
           (kiln_length(mover.velocity) + kiln_length(mover.spin) == 0 ||
            KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->movers, mover));
}

static const char *name_of(const tree_entry *keys)
{
    static const entity_key sources[] = {ENTITY_NAME, ENTITY_PREFAB, ENTITY_SHAPE, ENTITY_MODEL};
    for (size_t i = 0; i < KILN_COUNT_OF(sources); i++) {
        const tree_node *value = keys[sources[i]].value;
        if (value && *value->text) {
            return sources[i] == ENTITY_MODEL ? kiln_path_file_name(kiln_span_of(value->text)).data
                                              : value->text;
        }
    }
    const tree_node *other = keys[keys[ENTITY_CAMERA].value ? ENTITY_CAMERA : ENTITY_LIGHT].key;
    return other ? other->text : "entity";
}

static void warn_of_unused_keys(scene_reader *r, const tree_entry *keys)
{
    static const entity_key needs[][2] = {
        {ENTITY_MATERIAL, ENTITY_MODEL}, {ENTITY_MATERIALS, ENTITY_MODEL},
        {ENTITY_SHADER, ENTITY_MODEL},   {ENTITY_CLIP, ENTITY_MODEL},
        {ENTITY_NODES, ENTITY_MODEL},    {ENTITY_SPEED, ENTITY_MODEL},
        {ENTITY_OFFSET, ENTITY_MODEL},   {ENTITY_LOOP, ENTITY_CLIP}};
    for (size_t i = 0; i < KILN_COUNT_OF(needs); i++) {
        const tree_node *key = keys[needs[i][0]].key;
        bool is_met =
            keys[needs[i][1]].key || (needs[i][1] == ENTITY_MODEL && keys[ENTITY_SHAPE].key);
        if (key && !is_met) {
            kiln_warn_about(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, key), key->text,
                            1, "\"%s\" does nothing on an entity without a \"%s\"", key->text,
                            KEYS[needs[i][1]]);
        }
    }
}

static bool add_entity(scene_reader *r, tree_entry source, uint32_t depth, uint32_t *node,
                       chain *links)
{
    scene_entity entity = {.depth = depth};
    const tree_entry *keys = entity.keys;
    if (!gather_keys(r, source, &entity, links) ||
        !kiln_tree_is(&r->file, keys[ENTITY_NAME], TREE_TEXT, "a word") ||
        !kiln_append_node(r->ctx, r->scene, name_of(keys), *node, &entity.node)) {
        return false;
    }
    *node = entity.node;
    warn_of_unused_keys(r, keys);
    return kiln_tree_flag(&r->file, keys[ENTITY_HIDDEN], &r->scene->nodes[*node].hidden) &&
           kiln_yaml_read_transform(r, keys, &r->scene->nodes[*node].transform) &&
           (!keys[ENTITY_CAMERA].value || kiln_yaml_add_camera(r, &entity)) &&
           (!keys[ENTITY_LIGHT].value || kiln_yaml_add_light(r, &entity)) &&
           read_motion(r, &entity) && kiln_yaml_place_model(r, &entity);
}

static const char LIST_OF_ENTITIES[] = "a list of entities, each a \"- \" and then its keys";

/* A list of entities that is being read. */
typedef struct open_list {
    tree_entry list;
    size_t next;
    uint32_t parent, depth;
    uint32_t prefab; /* whose children these are, or KILN_NONE */
} open_list;

typedef KILN_LIST(open_list) list_stack;

static bool check_list(scene_reader *r, const open_list *top)
{
    return kiln_tree_is(&r->file, top->list, TREE_LIST, LIST_OF_ENTITIES) &&
           (top->depth < r->ctx->limits.depth ||
            kiln_fail(r->ctx, KILN_ERROR_LIMIT, kiln_tree_place(&r->file, top->list.key),
                      "the nesting is past the depth limit of %u", r->ctx->limits.depth));
}

/* A prefab's children are pushed last, and so come before the entity's own. */
static bool read_entity(scene_reader *r, open_list from, list_stack *stack)
{
    const tree_node *item = from.list.value->items.items[from.next];
    const tree_node key = {TREE_TEXT, item->line, from.list.key->text, {0}};
    if (item->kind != TREE_MAP) {
        return kiln_tree_refuse(&r->file, (tree_entry){&key, item}, LIST_OF_ENTITIES);
    }
    chain links = {0};
    uint32_t node = from.parent;
    bool ok = add_entity(r, (tree_entry){&key, item}, from.depth, &node, &links);
    for (size_t i = 0; ok && i < links.count; i++) {
        const open_list children = {links.children[i], 0, node, from.depth + 1, links.prefabs[i]};
        ok = !children.list.value || KILN_APPEND(&r->ctx->scratch, stack, children);
    }
    return ok;
}

bool kiln_yaml_read_entities(scene_reader *r, tree_entry list)
{
    list_stack stack = {0};
    bool ok =
        !list.value || KILN_APPEND(&r->ctx->scratch, &stack,
                                   (open_list){list, .parent = KILN_NONE, .prefab = KILN_NONE});
    while (ok && stack.count) {
        const open_list top = stack.items[stack.count - 1];
        if (top.next == 0 && !check_list(r, &top)) {
            return false;
        }
        bool has_more = top.next < top.list.value->items.count;
        if (top.prefab != KILN_NONE) {
            r->is_open[top.prefab] = has_more;
        }
        if (has_more) {
            stack.items[stack.count - 1].next++;
            ok = read_entity(r, top, &stack);
        } else {
            stack.count--;
        }
    }
    return ok;
}
