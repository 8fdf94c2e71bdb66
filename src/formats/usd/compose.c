/* Composition. A prim's index is a tree of arcs, whose depth-first order is the strength order of
 * its opinions. A child starts from its parent's tree, and adds the arcs that it authors itself.
 * Each layer stack composes its own prims on demand, which gives the target of a reference the
 * arcs of its ancestors. */
#include "formats/usd/stage.h"

enum { MAX_ARC_DEPTH = 48, STEPS_PER_ARC = 16 };

static void expand(usd_stage *stage, usd_arc *arc);

static void *allocate(usd_stage *stage, size_t count, size_t size)
{
    void *memory = kiln_alloc(&stage->ctx->scratch, count, size);
    stage->failed |= !memory;
    return memory;
}

/* The next arc below `root` in strength order, or NULL. */
static usd_arc *next_arc(const usd_arc *arc, const usd_arc *root, bool enters_children)
{
    if (enters_children && arc->first_child) {
        return arc->first_child;
    }
    while (arc != root && !arc->next_sibling) {
        arc = arc->parent;
    }
    return arc == root ? NULL : arc->next_sibling;
}

static usd_opinion opinion_of(const usd_arc *arc, size_t layer)
{
    const usd_layer_use *use = &arc->stack->layers.items[layer];
    const usd_spec *spec = arc->is_inert ? NULL : kiln_usd_find_spec(use->layer, arc->site);
    return (usd_opinion){spec, use->layer, arc, use->time};
}

static bool has_spec(usd_stage *stage, const usd_arc *arc)
{
    for (size_t i = 0; i < arc->stack->layers.count && kiln_usd_charge(stage, 1); i++) {
        if (opinion_of(arc, i).spec) {
            return true;
        }
    }
    return false;
}

static usd_entries compose_list(usd_stage *stage, const usd_arc *arc, usd_key key)
{
    usd_entries list = {0};
    for (size_t i = arc->stack->layers.count; i-- && !stage->failed;) {
        usd_opinion opinion = opinion_of(arc, i);
        kiln_usd_apply_list(stage, &opinion, key, &list);
    }
    return list;
}

/* Copies a parent's tree for its child `name`, without the branches that have no opinions on it.
 * Inside an instance, only the arcs that the instance itself has authored count. */
static usd_arc *descend(usd_stage *stage, const usd_arc *from, const char *name,
                        const usd_path *instance)
{
    usd_arc copy = *from;
    copy.site = kiln_usd_path(&stage->pool, from->site, USD_PRIM, name);
    if (!copy.site || !kiln_usd_charge(stage, STEPS_PER_ARC)) {
        stage->failed = true;
        return NULL;
    }
    if (instance && from->parent && from->target == from->parent->site->plain) {
        instance = NULL;
    }
    copy.is_inert |= instance != NULL;
    copy.first_child = copy.next_sibling = NULL;
    usd_arc **link = &copy.first_child;
    for (const usd_arc *child = from->first_child; child; child = child->next_sibling) {
        *link = descend(stage, child, name, instance);
        link = *link ? &(*link)->next_sibling : link;
    }
    if (from->parent && !copy.first_child && !has_spec(stage, &copy)) {
        return NULL;
    }
    usd_arc *arc = allocate(stage, 1, sizeof *arc);
    if (arc) {
        *arc = copy;
        for (usd_arc *child = arc->first_child; child; child = child->next_sibling) {
            child->parent = arc;
        }
    }
    return arc;
}

/* Among arcs of one kind, those authored deeper in namespace are stronger. */
static void attach(usd_arc *parent, usd_arc *arc)
{
    arc->parent = parent;
    arc->source = arc->site->plain;
    arc->target = parent->site->plain;
    usd_arc **link = &parent->first_child;
    while (*link && ((*link)->kind < arc->kind || ((*link)->kind == arc->kind &&
                                                   (*link)->target->depth >= arc->target->depth))) {
        link = &(*link)->next_sibling;
    }
    arc->next_sibling = *link;
    *link = arc;
}

static bool is_within(const usd_path *path, const usd_path *ancestor)
{
    while (path != ancestor && path->parent && path->depth >= ancestor->depth) {
        path = path->parent;
    }
    return path == ancestor;
}

/* Also true for a chain of arcs that is too long to be anything else. */
static bool would_be_cycle(const usd_stage *stage, const usd_arc *parent, const usd_stack *stack,
                           const usd_path *path)
{
    size_t depth = stage->arc_depth;
    for (const usd_arc *arc = parent; arc; arc = arc->parent, depth++) {
        const usd_path *site = arc->site->plain;
        if (arc->stack == stack && (is_within(site, path) || is_within(path, site))) {
            return true;
        }
    }
    return depth > 2 * (size_t)MAX_ARC_DEPTH;
}

/* Returns the new arc, whose own arcs are added too; or NULL if it would be a cycle. */
static usd_arc *add_arc(usd_stage *stage, usd_arc *parent, usd_arc_kind kind, usd_stack *stack,
                        const usd_path *path, usd_time_map time)
{
    if (!path->parent || path->kind != USD_PRIM || would_be_cycle(stage, parent, stack, path)) {
        return NULL;
    }
    stage->arc_depth++;
    const usd_prim *above = kiln_usd_prim_at(stage, stack, path->parent);
    const usd_arc bare = {.stack = stack, .site = path->parent};
    usd_arc *arc = descend(stage, above && above->index ? above->index : &bare, path->name, NULL);
    if (arc) {
        arc->kind = kind;
        arc->time = time;
        attach(parent, arc);
        expand(stage, arc);
    }
    stage->arc_depth--;
    return arc;
}

/* Returns NULL if the path is not below the arc's source. */
static const usd_path *replace_prefix(usd_stage *stage, const usd_arc *arc, const usd_path *path)
{
    if (arc->source == arc->target || !is_within(path, arc->source)) {
        return arc->source == arc->target && is_within(path, arc->source) ? path : NULL;
    }
    usd_path_list below = {0};
    for (; path != arc->source && !stage->failed; path = path->parent) {
        stage->failed |= !KILN_APPEND(&stage->temporary, &below, path);
    }
    const usd_path *mapped = arc->target;
    while (below.count && kiln_usd_charge(stage, 1)) {
        const usd_path *element = below.items[--below.count];
        mapped = kiln_usd_path(&stage->pool, mapped, element->kind, element->name);
    }
    stage->failed |= !mapped;
    return mapped;
}

const usd_path *kiln_usd_map_path(usd_stage *stage, const usd_arc *arc, const usd_path *path)
{
    for (path = path ? path->plain : NULL; path && arc->parent; arc = arc->parent) {
        const usd_path *mapped = replace_prefix(stage, arc, path);
        /* Within one layer stack, the paths outside an arc keep their meaning. */
        path = mapped || arc->stack != arc->parent->stack ? mapped : path;
    }
    return path;
}

static bool has_class(usd_stage *stage, const usd_arc *arc, usd_arc_kind kind,
                      const usd_stack *stack, const usd_path *path)
{
    while (arc->parent) {
        arc = arc->parent;
    }
    for (const usd_arc *at = arc; at && kiln_usd_charge(stage, 1); at = next_arc(at, arc, true)) {
        if (at->kind == kind && at->stack == stack && at->site == path) {
            return true;
        }
    }
    return false;
}

/* A class also applies in each layer stack that references the prim, where it can be overridden. */
static void add_class(usd_stage *stage, usd_arc *arc, usd_arc_kind kind, const usd_path *path)
{
    uint32_t id = ++stage->class_count;
    for (usd_arc *at = arc; at && !stage->failed; at = at->parent) {
        usd_arc *added = NULL;
        if (at == arc || !has_class(stage, at, kind, at->stack, path)) {
            added = add_arc(stage, at, kind, at->stack, path, (usd_time_map){0, 1});
        }
        if (added) {
            added->class_id = id;
        }
        const usd_path *mapped = at->parent ? replace_prefix(stage, at, path) : NULL;
        path = mapped ? mapped : path;
    }
}

static const usd_path *default_prim(usd_stage *stage, const usd_stack *stack)
{
    const usd_spec *root = stack->layers.items[0].layer->specs.items[0];
    kiln_span rest = kiln_span_of(kiln_usd_text_of(kiln_usd_field(root, USD_DEFAULT_PRIM), ""));
    const usd_path *path = &stage->pool.root;
    while (path && rest.size) {
        kiln_span name = kiln_take_until(&rest, '/');
        if (name.size) {
            path = kiln_usd_path(&stage->pool, path, USD_PRIM, kiln_usd_token(&stage->pool, name));
        }
    }
    stage->failed |= !path;
    return path;
}

static void add_reference(usd_stage *stage, usd_arc *arc, usd_arc_kind kind, const usd_entry *entry)
{
    const usd_item *item = &entry->item;
    if (!*item->text && !item->path) {
        return;
    }
    usd_stack *stack = *item->text ? kiln_usd_open_stack(stage, entry) : arc->stack;
    const usd_path *path = stack && !item->path ? default_prim(stage, stack) : item->path;
    if (!stack || !path) {
        return;
    }
    usd_time_map time = kiln_usd_arc_time(item, entry->from.layer, stack->layers.items[0].layer);
    if (*item->text) {
        time = kiln_usd_chain_times(entry->from.time, time);
    } else {
        time = kiln_usd_arc_time(item, entry->from.layer, entry->from.layer);
    }
    const usd_arc *added = add_arc(stage, arc, kind, stack, path->plain, time);
    const char *problem = "it forms a cycle";
    if (added) {
        problem = added->first_child || has_spec(stage, added) ? NULL : "there is no such prim";
    } else if (!path->parent) {
        problem = "it names no prim, and the layer has no defaultPrim";
    }
    if (problem && !stage->failed) {
        kiln_warn_about(stage->ctx, KILN_WARNING_BROKEN_REFERENCE,
                        kiln_usd_opinion_place(&entry->from), problem, 1,
                        "the reference to @%.200s@<%.200s> is left out, because %s", item->text,
                        kiln_usd_path_text(&stage->pool, path), problem);
    }
}

/* Adds the arcs that the specs of `arc`, and of the arcs that it already has, author. */
static void expand(usd_stage *stage, usd_arc *arc)
{
    static const struct {
        usd_key key;
        usd_arc_kind kind;
    } fields[] = {{USD_INHERITS, USD_ARC_INHERIT},
                  {USD_REFERENCES, USD_ARC_REFERENCE},
                  {USD_PAYLOADS, USD_ARC_PAYLOAD},
                  {USD_SPECIALIZES, USD_ARC_SPECIALIZE}};
    for (usd_arc *at = arc; at && !stage->failed; at = next_arc(at, arc, true)) {
        if (at->expanded_site == at->site) {
            continue;
        }
        at->expanded_site = at->site;
        for (size_t i = 0; i < KILN_COUNT_OF(fields) && kiln_usd_charge(stage, 1); i++) {
            usd_entries list = compose_list(stage, at, fields[i].key);
            for (size_t k = 0; k < list.count && kiln_usd_charge(stage, 1); k++) {
                if (fields[i].kind == USD_ARC_REFERENCE || fields[i].kind == USD_ARC_PAYLOAD) {
                    add_reference(stage, at, fields[i].kind, &list.items[k]);
                } else if (list.items[k].item.path) {
                    add_class(stage, at, fields[i].kind, list.items[k].item.path->plain);
                }
            }
        }
    }
}

static bool variant_arc(usd_stage *stage, usd_arc *arc, const char *set, const char *selection,
                        usd_arc *out)
{
    const char *name = kiln_usd_variant_name(&stage->pool, set, selection);
    *out = (usd_arc){.kind = USD_ARC_VARIANT, .stack = arc->stack, .time = {0, 1}};
    out->site = kiln_usd_path(&stage->pool, arc->site, USD_VARIANT, name);
    stage->failed |= !out->site;
    return out->site != NULL;
}

/* The caller's choice counts wherever the set has that variant. */
static const char *chosen_variant(usd_stage *stage, usd_arc *root, const char *set)
{
    const kiln_load_opts *opts = stage->reader->opts;
    for (size_t i = opts->variant_count; i--;) {
        kiln_span selection = kiln_span_of(opts->variants[i]);
        if (!kiln_span_is(kiln_take_until(&selection, '='), set)) {
            continue;
        }
        for (usd_arc *arc = root; arc && kiln_usd_charge(stage, 1);
             arc = next_arc(arc, root, true)) {
            usd_arc variant;
            if (variant_arc(stage, arc, set, selection.data, &variant) &&
                has_spec(stage, &variant)) {
                stage->used_selections[i] = true;
                return selection.data;
            }
        }
    }
    return NULL;
}

static const char *authored_variant(usd_stage *stage, const usd_arc *root, const char *set)
{
    for (const usd_arc *arc = root; arc; arc = next_arc(arc, root, true)) {
        for (size_t i = 0; i < arc->stack->layers.count; i++) {
            const usd_value *map = kiln_usd_field(opinion_of(arc, i).spec, USD_VARIANT_SELECTIONS);
            size_t count = map && map->kind == USD_ITEMS ? map->count : 0;
            for (size_t k = 0; k < count; k++) {
                if (map->items[k].text == set && map->items[k].selection) {
                    return map->items[k].selection;
                }
            }
            if (!kiln_usd_charge(stage, 1 + count)) {
                return NULL;
            }
        }
    }
    return NULL;
}

static bool has_variant_of(usd_stage *stage, const usd_arc *arc, const char *set)
{
    for (const usd_arc *child = arc->first_child; child; child = child->next_sibling) {
        kiln_span name = kiln_span_of(child->site->name);
        if (!kiln_usd_charge(stage, 1) ||
            (child->site->kind == USD_VARIANT && kiln_span_is(kiln_take_until(&name, '='), set))) {
            return true;
        }
    }
    return false;
}

/* Adds the strongest variant that has a selection, and returns whether there was one. A variant can
 * select others, so they are added one at a time. */
static bool add_next_variant(usd_stage *stage, usd_arc *root)
{
    for (usd_arc *arc = root; arc && !stage->failed; arc = next_arc(arc, root, true)) {
        usd_entries sets = compose_list(stage, arc, USD_VARIANT_SETS);
        for (size_t i = 0; i < sets.count; i++) {
            const char *set = sets.items[i].item.text;
            if (has_variant_of(stage, arc, set)) {
                continue;
            }
            const char *selection = chosen_variant(stage, root, set);
            selection = selection ? selection : authored_variant(stage, root, set);
            usd_arc *variant = selection ? allocate(stage, 1, sizeof *variant) : NULL;
            if (variant && variant_arc(stage, arc, set, selection, variant)) {
                attach(arc, variant);
                expand(stage, variant);
                return true;
            }
        }
    }
    return false;
}

static void add_opinions(usd_stage *stage, const usd_arc *arc, usd_opinions *out)
{
    usd_time_map time = {0, 1};
    for (const usd_arc *at = arc; at->parent; at = at->parent) {
        time = kiln_usd_chain_times(at->time, time);
    }
    for (size_t i = 0; i < arc->stack->layers.count && kiln_usd_charge(stage, 1); i++) {
        usd_opinion opinion = opinion_of(arc, i);
        opinion.time = kiln_usd_chain_times(time, opinion.time);
        stage->failed |= opinion.spec && !KILN_APPEND(&stage->temporary, out, opinion);
    }
}

typedef KILN_LIST(const usd_arc *) arc_list;

/* Queues a specializes arc. Its copy in a referencing layer stack goes before it. */
static void defer(usd_stage *stage, arc_list *queue, size_t first, const usd_arc *arc)
{
    size_t place = first;
    while (place < queue->count && queue->items[place]->class_id != arc->class_id) {
        place++;
    }
    if (!kiln_usd_charge(stage, queue->count / 16) || !KILN_APPEND(&stage->temporary, queue, arc)) {
        stage->failed = true;
        return;
    }
    for (size_t i = queue->count - 1; i > place; i--) {
        queue->items[i] = queue->items[i - 1];
    }
    queue->items[place] = arc;
}

/* Whatever a prim specializes is weaker than all its other opinions, wherever it is authored. */
static void collect_opinions(usd_stage *stage, usd_prim *prim)
{
    usd_opinions opinions = {0};
    arc_list roots = {0};
    defer(stage, &roots, 0, prim->index);
    for (size_t i = 0; i < roots.count; i++) {
        const usd_arc *root = roots.items[i];
        bool enters = true;
        for (const usd_arc *arc = root; arc && !stage->failed; arc = next_arc(arc, root, enters)) {
            enters = arc == root || arc->kind != USD_ARC_SPECIALIZE;
            if (enters) {
                add_opinions(stage, arc, &opinions);
            } else {
                defer(stage, &roots, i + 1, arc);
            }
        }
    }
    usd_opinion *kept = allocate(stage, opinions.count, sizeof *kept);
    if (kept && opinions.count) {
        prim->opinions = memcpy(kept, opinions.items, opinions.count * sizeof *kept);
        prim->opinion_count = opinions.count;
    }
}

static bool is_instance(usd_stage *stage, const usd_prim *prim)
{
    if (kiln_usd_number_of(kiln_usd_metadata(stage, prim, NULL, USD_INSTANCEABLE), 0) == 0) {
        return false;
    }
    for (const usd_arc *arc = prim->index; arc; arc = next_arc(arc, prim->index, true)) {
        if (arc->parent && arc->target == arc->parent->site->plain &&
            (arc->first_child || has_spec(stage, arc))) {
            return true;
        }
    }
    return false;
}

static usd_prim *find_prim(const usd_stage *stage, const usd_stack *stack, const usd_path *path)
{
    uint32_t index = kiln_table_get(&stack->prim_table, KILN_KEY_OF(path));
    return index == KILN_NONE ? NULL : stage->prims.items[index];
}

static usd_prim *compose_prim(usd_stage *stage, usd_stack *stack, usd_prim *parent,
                              const usd_path *path)
{
    kiln_arena *scratch = &stage->ctx->scratch;
    usd_prim *prim = allocate(stage, 1, sizeof *prim);
    uint32_t *slot = kiln_table_at_copy(scratch, &stack->prim_table, KILN_KEY_OF(path));
    if (!prim || !slot || !KILN_APPEND(scratch, &stage->prims, prim)) {
        stage->failed = true;
        return NULL;
    }
    *slot = (uint32_t)stage->prims.count - 1;
    *prim = (usd_prim){parent, path, .type = ""};
    usd_arc *index = NULL;
    if (parent) {
        index =
            descend(stage, parent->index, path->name, parent->is_instance ? parent->path : NULL);
    } else if ((index = allocate(stage, 1, sizeof *index))) {
        *index = (usd_arc){.stack = stack, .site = path};
    }
    if (!index) {
        return NULL;
    }
    expand(stage, index);
    while (add_next_variant(stage, index)) {
    }
    prim->index = index;
    collect_opinions(stage, prim);
    prim->type = kiln_usd_text_of(kiln_usd_metadata(stage, prim, NULL, USD_TYPE_NAME), "");
    prim->is_instance = is_instance(stage, prim);
    return prim;
}

usd_prim *kiln_usd_prim_at(usd_stage *stage, usd_stack *stack, const usd_path *path)
{
    usd_path_list missing = {0};
    usd_prim *prim = NULL;
    for (; path && !stage->failed && !(prim = find_prim(stage, stack, path)); path = path->parent) {
        stage->failed |= !KILN_APPEND(&stage->temporary, &missing, path);
    }
    while (missing.count && !stage->failed) {
        path = missing.items[--missing.count];
        if (path->kind != USD_PRIM || (prim && !prim->index)) {
            return NULL;
        }
        usd_prim *known = find_prim(stage, stack, path);
        prim = known ? known : compose_prim(stage, stack, prim, path);
    }
    return stage->failed || !prim || !prim->opinion_count ? NULL : prim;
}

/* A class that a prim only inherits does not make the prim a class. */
static bool is_defined(const usd_prim *prim)
{
    bool is_def = false;
    for (size_t i = 0; i < prim->opinion_count && !is_def; i++) {
        const usd_opinion *opinion = &prim->opinions[i];
        const usd_arc *arc = opinion->arc;
        bool is_inherited = arc->kind == USD_ARC_INHERIT && arc->source == arc->site->plain;
        if (opinion->spec->specifier == USD_CLASS && !is_inherited) {
            return false;
        }
        is_def = opinion->spec->specifier == USD_DEF;
    }
    return is_def;
}

bool kiln_usd_children(usd_stage *stage, usd_prim *prim, usd_prims *out)
{
    uint32_t listing = ++stage->listing;
    for (size_t i = prim->opinion_count; i--;) {
        const usd_path_list *names = &prim->opinions[i].spec->children;
        for (size_t k = 0; k < names->count && kiln_usd_charge(stage, 1); k++) {
            const usd_path *path =
                kiln_usd_path(&stage->pool, prim->path, USD_PRIM, names->items[k]->name);
            usd_prim *child = path ? kiln_usd_prim_at(stage, stage->root_stack, path) : NULL;
            stage->failed |= !path;
            if (!child || child->listing == listing) {
                continue;
            }
            child->listing = listing;
            if (is_defined(child) &&
                kiln_usd_number_of(kiln_usd_metadata(stage, child, NULL, USD_ACTIVE), 1) != 0) {
                stage->failed |= !KILN_APPEND(&stage->temporary, out, child);
            }
        }
    }
    return !stage->failed;
}
