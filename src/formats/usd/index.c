/* Builds a prim's index. The order of the steps is OpenUSD's, because a class is left out if its
 * site is already in the index. */
#include "formats/usd/index.h"

enum { MAX_ARC_DEPTH = 96, STEPS_PER_ARC = 12 };

static void finish_prim(usd_indexer *x);

bool kiln_usd_has_spec(usd_stage *stage, const usd_stack *stack, const usd_path *site)
{
    for (size_t i = 0; i < stack->layers.count && kiln_usd_charge(stage, 1); i++) {
        if (kiln_usd_find_spec(stack->layers.items[i].layer, site)) {
            return true;
        }
    }
    return false;
}

usd_entries kiln_usd_compose_list(usd_stage *stage, const usd_arc *arc, const usd_path *site,
                                  usd_key key)
{
    usd_entries list = {0};
    for (size_t i = arc->stack->layers.count; i-- && !stage->failed;) {
        const usd_layer_use *use = &arc->stack->layers.items[i];
        usd_opinion opinion = {kiln_usd_find_spec(use->layer, site), use->layer, arc, use->time};
        kiln_usd_apply_list(stage, &opinion, key, &list);
    }
    return list;
}

static usd_arc *new_arc(usd_indexer *x, const usd_arc *model)
{
    usd_stage *stage = x->stage;
    usd_arc *arc = kiln_duplicate(&stage->ctx->scratch, model, 1, sizeof *model);
    if (!arc || !kiln_usd_charge(stage, STEPS_PER_ARC) ||
        !KILN_APPEND(&stage->temporary, &x->arcs, arc)) {
        stage->failed = true;
        return NULL;
    }
    return arc;
}

static bool is_in_new_arc(const usd_arc *arc)
{
    while (arc && !arc->is_new) {
        arc = arc->parent;
    }
    return arc != NULL;
}

bool kiln_usd_is_instance(usd_stage *stage, usd_arc *root)
{
    usd_arcs arcs = root->first_child ? kiln_usd_strength_order(stage, root) : (usd_arcs){0};
    const usd_value *flag = NULL;
    bool has_content = false;
    for (size_t i = 0; i < arcs.count; i++) {
        const usd_arc *arc = arcs.items[i];
        size_t count = kiln_usd_contributes(arc) ? arc->stack->layers.count : 0;
        for (size_t k = 0; !flag && k < count; k++) {
            flag = kiln_usd_field(kiln_usd_find_spec(arc->stack->layers.items[k].layer, arc->site),
                                  USD_INSTANCEABLE);
        }
        has_content |= count && is_in_new_arc(arc);
    }
    return has_content && kiln_usd_number_of(flag, 0) != 0;
}

/* Moves every site to its child. Inside an instance, only the arcs count that it has itself. */
static void descend(usd_indexer *x, const char *name, bool is_instance)
{
    usd_stage *stage = x->stage;
    bool enters = true;
    for (usd_arc *arc = is_instance ? x->root : NULL; arc;
         arc = kiln_usd_next_arc(arc, x->root, enters)) {
        enters = !kiln_usd_contributes(arc) || !is_in_new_arc(arc);
        arc->inert_depth = enters && !arc->inert_depth ? arc->site->depth : arc->inert_depth;
    }
    for (size_t i = 0; i < x->arcs.count && !stage->failed; i++) {
        usd_arc *arc = x->arcs.items[i];
        arc->site = kiln_usd_path(&stage->pool, arc->site, USD_PRIM, name);
        stage->failed |= !arc->site;
        arc->has_spec = arc->has_spec && kiln_usd_has_spec(stage, arc->stack, arc->site);
        arc->is_new = arc->lacks_outer_variants = arc->has_new_classes = false;
    }
    memset(x->expanded, 0, sizeof x->expanded);
}

/* Builds the arcs of `site`, from its outermost prim or its innermost variant down. */
static void index_from_top(usd_indexer *x, usd_stack *stack, const usd_path *site)
{
    usd_stage *stage = x->stage;
    usd_path_list below = {0};
    for (; site->kind == USD_PRIM && site->parent->parent; site = site->parent) {
        stage->failed |= !KILN_APPEND(&stage->temporary, &below, site);
    }
    x->root = new_arc(x, &(usd_arc){.stack = stack,
                                    .site = site,
                                    .has_spec = kiln_usd_has_spec(stage, stack, site)});
    while (!stage->failed) {
        finish_prim(x);
        if (!below.count) {
            return;
        }
        descend(x, below.items[--below.count]->name, kiln_usd_is_instance(stage, x->root));
    }
}

/* The site that one of an inner index will have when that has reached its goal. */
static const usd_path *site_in_outer(const usd_indexer *x, const usd_path *site)
{
    return x->outer ? kiln_usd_replace_prefix(x->stage, x->goal, x->root->site, site) : NULL;
}

/* Also true for a chain of arcs that is too long to be anything else. */
static bool would_be_cycle(const usd_indexer *x, const usd_arc *model)
{
    size_t depth = 0;
    const usd_arc *arc = model->parent;
    for (const usd_path *site = model->site; site;
         site = site_in_outer(x, site), arc = x->outer_arc, x = x->outer) {
        for (; arc; arc = arc->parent) {
            if (++depth > MAX_ARC_DEPTH ||
                (model->kind != USD_ARC_VARIANT && arc->stack == model->stack &&
                 (kiln_usd_is_within(arc->site, site) || kiln_usd_is_within(site, arc->site)))) {
                return true;
            }
        }
    }
    return false;
}

static bool is_duplicate(const usd_indexer *x, const usd_stack *stack, const usd_path *site)
{
    for (; site && kiln_usd_charge(x->stage, x->arcs.count / 16);
         site = site_in_outer(x, site), x = x->outer) {
        for (size_t i = 0; i < x->arcs.count; i++) {
            const usd_arc *arc = x->arcs.items[i];
            if (arc->stack == stack && arc->site == site && !arc->inert_depth) {
                return true;
            }
        }
    }
    return false;
}

/* The variants of the inner arcs are left for later, since the outer ones may select them. */
static usd_arc *add_with_ancestors(usd_indexer *x, const usd_arc *model, bool skips_duplicates)
{
    usd_stage *stage = x->stage;
    usd_indexer inner = {.stage = stage,
                         .outer = x,
                         .outer_arc = model->parent,
                         .goal = model->site,
                         .skips_duplicates = skips_duplicates};
    index_from_top(&inner, model->stack, model->site);
    if (stage->failed || !KILN_RESERVE(&stage->temporary, &x->arcs, inner.arcs.count)) {
        stage->failed = true;
        return NULL;
    }
    x->has_lost_class |= inner.has_lost_class;
    usd_arc root = *model;
    root.first_child = inner.root->first_child;
    root.has_spec = inner.root->has_spec;
    root.inert_depth = inner.root->inert_depth;
    *inner.root = root;
    for (size_t i = 0; i < inner.arcs.count; i++) {
        usd_arc *arc = x->arcs.items[x->arcs.count++] = inner.arcs.items[i];
        arc->expanded_site = arc->site;
        arc->lacks_outer_variants = true;
        arc->has_new_classes = false;
    }
    return inner.root;
}

usd_arc *kiln_usd_add_arc(usd_indexer *x, const usd_arc *model, bool skips_duplicates)
{
    usd_stage *stage = x->stage;
    const usd_path *site = model->site;
    skips_duplicates |= x->skips_duplicates;
    if (!site->parent || site->kind == USD_PROPERTY || would_be_cycle(x, model) ||
        (skips_duplicates && is_duplicate(x, model->stack, site))) {
        return NULL;
    }
    usd_arc *arc = NULL;
    if (site->kind == USD_PRIM && site->parent->parent && !model->inert_depth) {
        arc = add_with_ancestors(x, model, skips_duplicates);
    } else if ((arc = new_arc(x, model))) {
        arc->has_spec = kiln_usd_has_spec(stage, arc->stack, site);
    }
    if (arc) {
        arc->is_new = true;
        arc->authored = arc->authored ? arc->authored : arc;
        kiln_usd_insert_arc(stage, arc);
        kiln_usd_note_classes(arc);
    }
    return arc;
}

static const usd_path *default_prim(usd_stage *stage, const usd_stack *stack)
{
    const usd_spec *root = stack->layers.items[0].layer->specs.items[0];
    kiln_span rest = kiln_span_of(kiln_usd_text_of(kiln_usd_field(root, USD_DEFAULT_PRIM), ""));
    const usd_path *path = &stage->pool.root;
    while (rest.size) {
        kiln_span name = kiln_take_until(&rest, '/');
        if (name.size) {
            path = kiln_usd_path(&stage->pool, path, USD_PRIM, kiln_usd_token(&stage->pool, name));
            stage->failed |= !path;
        }
    }
    return path;
}

static void warn_of_reference(usd_stage *stage, const usd_entry *entry, const usd_path *path,
                              const char *problem)
{
    if (!stage->failed) {
        kiln_warn_about(stage->ctx, KILN_WARNING_BROKEN_REFERENCE,
                        kiln_usd_opinion_place(&entry->from), problem, 1,
                        "the reference to @%.200s@<%.200s> is left out, because %s",
                        entry->item.text, kiln_usd_path_text(&stage->pool, path), problem);
    }
}

static void add_reference(usd_indexer *x, usd_arc *parent, usd_arc_kind kind,
                          const usd_entry *entry)
{
    usd_stage *stage = x->stage;
    const usd_item *item = &entry->item;
    if (!*item->text && !item->path) {
        return;
    }
    usd_stack *stack = *item->text ? kiln_usd_open_stack(stage, entry) : parent->stack;
    const usd_path *path = stack && !item->path ? default_prim(stage, stack) : item->path;
    if (!stack || !path) {
        return;
    }
    usd_arc model = {.parent = parent,
                     .kind = kind,
                     .stack = stack,
                     .site = path->plain,
                     .source = path->plain,
                     .target = parent->site->plain,
                     .time = kiln_usd_arc_time(item, entry->from.layer, entry->from.layer),
                     .depth = parent->site->depth};
    if (*item->text) {
        model.time =
            kiln_usd_chain_times(entry->from.time, kiln_usd_arc_time(item, entry->from.layer,
                                                                     stack->layers.items[0].layer));
    }
    const usd_arc *arc = kiln_usd_add_arc(x, &model, false);
    if (arc) {
        stage->failed |=
            !KILN_APPEND(&stage->temporary, &x->references, (usd_reference){arc, *entry});
    } else if (!path->parent) {
        warn_of_reference(stage, entry, path, "it names no prim, and the layer has no defaultPrim");
    } else if (path->kind == USD_PROPERTY) {
        warn_of_reference(stage, entry, path, "it names a property");
    } else if (would_be_cycle(x, &model)) {
        warn_of_reference(stage, entry, path, "it forms a cycle");
    }
}

/* A variant may yet give an inner index the prim, unless that has no parent. */
static void check_references(usd_indexer *x)
{
    for (size_t i = 0; i < x->references.count; i++) {
        const usd_arc *top = x->references.items[i].arc;
        if (!top->has_spec && !kiln_usd_has_spec_below(top) &&
            (!x->outer || top->site->depth == 1)) {
            warn_of_reference(x->stage, &x->references.items[i].entry, top->site,
                              "there is no such prim");
        }
    }
    x->references.count = 0;
}

static const struct {
    usd_key key;
    usd_arc_kind kind;
} FIELDS[USD_ARC_FIELD_COUNT] = {{USD_REFERENCES, USD_ARC_REFERENCE},
                                 {USD_PAYLOADS, USD_ARC_PAYLOAD},
                                 {USD_INHERITS, USD_ARC_INHERIT},
                                 {USD_SPECIALIZES, USD_ARC_SPECIALIZE}};

enum { REFERENCES, PAYLOADS, INHERITS, SPECIALIZES };

/* Adds the arcs in one field of the next site that has any. Returns whether there was one. */
static bool expand_next(usd_indexer *x, size_t field)
{
    usd_stage *stage = x->stage;
    usd_entries list = {0};
    usd_arc *arc = NULL;
    while (!list.count && x->expanded[field] < x->arcs.count) {
        arc = x->arcs.items[x->expanded[field]++];
        if (kiln_usd_contributes(arc) && arc->expanded_site != arc->site &&
            kiln_usd_charge(stage, 1)) {
            list = kiln_usd_compose_list(stage, arc, arc->site, FIELDS[field].key);
        }
    }
    for (size_t i = 0; i < list.count && kiln_usd_charge(stage, 1); i++) {
        if (field <= PAYLOADS) {
            add_reference(x, arc, FIELDS[field].kind, &list.items[i]);
        } else if (list.items[i].item.path) {
            kiln_usd_add_class(x, arc, FIELDS[field].kind, list.items[i].item.path->plain);
        }
    }
    return list.count > 0;
}

static bool take_step(usd_indexer *x)
{
    if (expand_next(x, REFERENCES) || expand_next(x, PAYLOADS) || expand_next(x, INHERITS) ||
        kiln_usd_imply_classes(x) || expand_next(x, SPECIALIZES)) {
        return true;
    }
    if (x->outer) {
        return false;
    }
    if (kiln_usd_add_variant(x, true)) {
        return true;
    }
    kiln_usd_rank_specializes(x);
    return kiln_usd_add_variant(x, false);
}

static void finish_prim(usd_indexer *x)
{
    while (!x->stage->failed && take_step(x)) {
    }
    if (!x->stage->failed) {
        check_references(x);
    }
}

static void keep(usd_arc *arc)
{
    for (; arc && !arc->is_kept; arc = arc->parent) {
        arc->is_kept = true;
    }
}

/* Marks the arcs that the children start from. The others can lead to no opinion on them. */
static void mark_kept(const usd_indexer *x)
{
    for (size_t i = 0; i < x->arcs.count; i++) {
        usd_arc *arc = x->arcs.items[i];
        if (kiln_usd_contributes(arc) || !kiln_usd_age(arc)) {
            keep(arc);
        }
    }
    for (bool is_done = false; !is_done;) {
        is_done = true;
        for (usd_arc *arc = x->root->next_ranked; arc; arc = arc->next_ranked) {
            if (arc->is_kept && !arc->authored->is_kept) {
                keep(arc->authored);
                is_done = false;
            }
        }
    }
}

/* The copy of the first arc that is kept, of a list of siblings or of ranked arcs. */
static usd_arc *copy_of_kept(usd_arc *arc, bool by_rank)
{
    while (arc && !arc->is_kept) {
        arc = by_rank ? arc->next_ranked : arc->next_sibling;
    }
    return arc ? arc->copy : NULL;
}

static void copy_kept(usd_indexer *x, usd_arc *root)
{
    x->root = root->copy = new_arc(x, root);
    for (usd_arc *arc = root->first_child; arc; arc = kiln_usd_next_arc(arc, root, arc->is_kept)) {
        arc->copy = arc->is_kept ? new_arc(x, arc) : NULL;
    }
    for (size_t i = 0; i < x->arcs.count && !x->stage->failed; i++) {
        usd_arc *arc = x->arcs.items[i];
        arc->parent = arc->parent ? arc->parent->copy : NULL;
        arc->first_child = copy_of_kept(arc->first_child, false);
        arc->next_sibling = copy_of_kept(arc->next_sibling, false);
        arc->next_ranked = copy_of_kept(arc->next_ranked, true);
        arc->authored = arc->authored && arc->authored->is_kept ? arc->authored->copy : arc;
        arc->origin = NULL;
        arc->is_kept = false;
    }
}

usd_arc *kiln_usd_build_index(usd_stage *stage, const usd_prim *parent, const usd_path *path)
{
    usd_indexer x = {.stage = stage};
    if (parent) {
        copy_kept(&x, parent->index);
        if (!x.root || stage->failed) {
            return NULL;
        }
        descend(&x, path->name, parent->is_instance);
        finish_prim(&x);
    } else {
        x.root =
            new_arc(&x, &(usd_arc){.stack = stage->root_stack, .site = path, .has_spec = true});
    }
    if (!x.root || stage->failed) {
        return NULL;
    }
    kiln_usd_warn_of_ambiguity(&x);
    mark_kept(&x);
    return x.root;
}
