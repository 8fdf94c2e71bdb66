/* Walking the lists of entities, with their prefabs' children expanded. It keeps its own stack,
 * since prefabs can nest deeper than a thread's stack would allow. */
#include "formats/yaml/reader.h"
#include "scene/store.h"

/* What a node costs in the largest output format, with the work of posing it. */
enum { ENTITY_COST = 1024, NAME_COST = 4 };

static const char LIST_OF_ENTITIES[] = "a list of entities, each a \"- \" and then its keys";

typedef struct open_list {
    entity_source source; /* whose children these are */
    size_t next;
    uint32_t depth;
    uint32_t parent, parent_node;    /* KILN_NONE at the top */
    uint32_t first_node, node_count; /* of the parent's model */
    const entity_source *nearer;     /* the parent's sources whose "parts" apply */
    size_t nearer_count;
} open_list;

typedef struct walker {
    scene_reader *reader;
    KILN_LIST(open_list) stack;
    source_chain chain;
    kiln_table part_counts; /* by parent and name */
    kiln_table noted;       /* the maps of "parts", and their keys that have found a child */
    KILN_LIST(const tree_node *) part_maps;
    bool failed;
} walker;

/* Returns whether the node is new. */
static bool note_node(walker *w, const tree_node *node)
{
    uintptr_t key = (uintptr_t)node;
    uint32_t *mark = kiln_table_at_copy(&w->reader->ctx->scratch, &w->noted, KILN_KEY_OF(key));
    bool is_new = mark && *mark == KILN_NONE;
    if (mark) {
        *mark = 0;
    }
    w->failed |= !mark;
    return is_new;
}

/* A part's key is its name, and for later ones of the same name "NAME 2" and so on. */
static const char *name_part(walker *w, const open_list *list, const char *name)
{
    kiln_arena *scratch = &w->reader->ctx->scratch;
    const char *key = kiln_format_text(scratch, "%u %s", list->parent, name);
    uint32_t *count = key ? kiln_table_at(scratch, &w->part_counts, kiln_span_of(key)) : NULL;
    if (!count) {
        return NULL;
    }
    *count = *count == KILN_NONE ? 1 : *count + 1;
    return *count == 1 ? name : kiln_format_text(scratch, "%s %u", name, *count);
}

static bool add_overrides(walker *w, const open_list *list, const char *part)
{
    scene_reader *r = w->reader;
    for (size_t i = 0; i < list->nearer_count; i++) {
        const tree_node *parts = list->nearer[i].parts.value;
        for (size_t k = 0; k < kiln_tree_size(parts); k++) {
            const tree_entry entry = kiln_tree_entry(parts, k);
            if (strcmp(entry.key->text, part) == 0 && w->chain.count + 1 < MAX_ENTITY_SOURCES) {
                note_node(w, entry.key);
                w->chain.sources[w->chain.count++] = (entity_source){
                    .map = entry, .prefab = KILN_NONE, .is_own = list->nearer[i].is_own};
            }
        }
        if (parts && !kiln_yaml_charge(r, parts, 8 * kiln_tree_size(parts))) {
            return false;
        }
    }
    return true;
}

static bool gather(walker *w, const open_list *list, tree_entry item, scene_entity *entity,
                   const char **part)
{
    const entity_source own = {.map = item, .prefab = KILN_NONE, .is_own = list->source.is_own};
    w->chain.count = 0;
    w->chain.sources[w->chain.count++] = own;
    if (!kiln_yaml_gather_keys(w->reader, &w->chain, entity)) {
        return false;
    }
    if (own.is_own || !(list->nearer_count || w->reader->outline)) {
        return true;
    }
    w->chain.count = 0;
    *part = name_part(w, list, kiln_yaml_entity_name(entity->keys));
    if (!*part || !add_overrides(w, list, *part)) {
        return false;
    }
    *entity = (scene_entity){0};
    w->chain.sources[w->chain.count++] = own;
    return kiln_yaml_gather_keys(w->reader, &w->chain, entity);
}

/* A listed mesh is made once, however many entities have it. */
static uint64_t cost_of(const scene_entity *entity)
{
    uint64_t cost = ENTITY_COST + NAME_COST * strlen(kiln_yaml_entity_name(entity->keys));
    for (size_t i = 0; i < ENTITY_PARTS; i++) {
        cost +=
            entity->keys[i].value && i != ENTITY_MESH ? entity->keys[i].value->expanded_size : 0;
    }
    return cost;
}

static uint32_t find_parent_node(scene_reader *r, const open_list *list, tree_entry joint)
{
    if (!joint.value) {
        return list->parent_node;
    }
    if (!list->node_count) {
        kiln_warn(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, joint.key),
                  "\"joint\" does nothing, since the entity's parent has no model");
        return list->parent_node;
    }
    uint32_t found = KILN_YAML_FIND(r, joint.value, "joint", r->scene->nodes + list->first_node,
                                    list->node_count);
    return found == KILN_NONE ? list->parent_node : list->first_node + found;
}

static bool add_to_outline(scene_reader *r, const open_list *list, const scene_entity *entity,
                           const char *part)
{
    kiln_arena *arena = kiln_scene_arena(r->scene);
    tree_node *keys =
        kiln_duplicate(arena, &(tree_node){.kind = TREE_MAP, .text = ""}, 1, sizeof *keys);
    bool ok = keys != NULL;
    for (size_t i = 0; ok && i < ENTITY_KEY_COUNT; i++) {
        const tree_entry entry = entity->keys[i];
        ok = !entry.value || (KILN_APPEND(arena, &keys->items, (tree_node *)entry.key) &&
                              KILN_APPEND(arena, &keys->items, (tree_node *)entry.value));
    }
    const kiln_entity record = {.node = entity->node,
                                .parent = list->parent,
                                .end = (uint32_t)r->outline->entities.count + 1,
                                .part = part ? kiln_span_copy(arena, kiln_span_of(part)) : NULL,
                                .index = (uint32_t)list->next,
                                .keys = keys,
                                .model = entity->summary,
                                .first_node = entity->first_node,
                                .node_count = entity->node_count,
                                .clip = entity->clip};
    return ok && (!part || record.part) && KILN_APPEND(arena, &r->outline->entities, record);
}

/* The farthest source's children are pushed last, and so come first. */
static bool push_children(walker *w, const scene_entity *entity)
{
    scene_reader *r = w->reader;
    kiln_arena *scratch = &r->ctx->scratch;
    open_list list = {.depth = entity->depth + 1,
                      .parent = (uint32_t)r->entity_nodes.count - 1,
                      .parent_node = entity->node,
                      .first_node = entity->first_node,
                      .node_count = entity->node_count};
    if (entity->keys[ENTITY_PARTS].value) {
        list.nearer =
            kiln_duplicate(scratch, w->chain.sources, w->chain.count, sizeof(entity_source));
    }
    bool ok = list.nearer || !entity->keys[ENTITY_PARTS].value;
    for (size_t i = 0; ok && i < w->chain.count; i++) {
        list.source = w->chain.sources[i];
        list.nearer_count = list.nearer ? i : 0;
        const tree_entry parts = list.source.parts;
        ok = kiln_tree_is(&r->file, parts, TREE_MAP,
                          "a map, with the name of a prefab's child before each") &&
             (!parts.value || !note_node(w, parts.value) ||
              KILN_APPEND(scratch, &w->part_maps, parts.value)) &&
             (!list.source.children.value || KILN_APPEND(scratch, &w->stack, list));
    }
    return ok;
}

static bool read_entity(walker *w, const open_list *list)
{
    scene_reader *r = w->reader;
    const tree_node *item = list->source.children.value->items.items[list->next];
    const tree_node key = {
        .kind = TREE_TEXT, .line = item->line, .text = list->source.children.key->text};
    scene_entity entity = {0};
    const char *part = NULL;
    if (item->kind != TREE_MAP) {
        return kiln_tree_refuse(&r->file, (tree_entry){&key, item}, LIST_OF_ENTITIES);
    }
    if (!gather(w, list, (tree_entry){&key, item}, &entity, &part) ||
        !kiln_yaml_charge(r, item, cost_of(&entity)) ||
        !kiln_tree_is(&r->file, entity.keys[ENTITY_JOINT], TREE_TEXT,
                      "the name of a node of the parent's model")) {
        return false;
    }
    entity.depth = list->depth;
    return kiln_yaml_add_entity(r, &entity, find_parent_node(r, list, entity.keys[ENTITY_JOINT])) &&
           KILN_APPEND(&r->ctx->scratch, &r->entity_nodes, entity.node) &&
           (!r->outline || add_to_outline(r, list, &entity, part)) && push_children(w, &entity);
}

static bool check_list(scene_reader *r, const open_list *list)
{
    const tree_entry children = list->source.children;
    return kiln_tree_is(&r->file, children, TREE_LIST, LIST_OF_ENTITIES) &&
           (list->depth < r->ctx->limits.depth ||
            kiln_fail(r->ctx, KILN_ERROR_LIMIT, kiln_tree_place(&r->file, children.key),
                      "the nesting is past the depth limit of %u", r->ctx->limits.depth));
}

static void warn_of_unused_parts(walker *w)
{
    scene_reader *r = w->reader;
    for (size_t i = 0; i < w->part_maps.count; i++) {
        for (size_t k = 0; k < kiln_tree_size(w->part_maps.items[i]); k++) {
            const tree_node *key = kiln_tree_entry(w->part_maps.items[i], k).key;
            kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, key),
                            NULL, note_node(w, key), "the entity's prefab has no child \"%.200s\"",
                            key->text);
        }
    }
}

bool kiln_yaml_read_entities(scene_reader *r, tree_entry list)
{
    walker *w = kiln_alloc_zeroed(&r->ctx->scratch, 1, sizeof *w);
    const open_list top = {.source = {.children = list, .prefab = KILN_NONE, .is_own = true},
                           .parent = KILN_NONE,
                           .parent_node = KILN_NONE};
    if (!w || (list.value && !KILN_APPEND(&r->ctx->scratch, &w->stack, top))) {
        return false;
    }
    w->reader = r;
    while (w->stack.count) {
        const open_list each = w->stack.items[w->stack.count - 1];
        if (each.next == 0 && !check_list(r, &each)) {
            return false;
        }
        bool has_more = each.next < each.source.children.value->items.count;
        if (each.source.prefab != KILN_NONE) {
            r->is_open[each.source.prefab] = has_more;
        }
        if (r->outline && each.parent != KILN_NONE) {
            r->outline->entities.items[each.parent].end = (uint32_t)r->outline->entities.count;
        }
        w->stack.items[w->stack.count - 1].next++;
        w->stack.count -= !has_more;
        if (has_more && !read_entity(w, &each)) {
            return false;
        }
    }
    warn_of_unused_parts(w);
    return !w->failed;
}
