/* Variant sets. Any site of a prim can select a variant of a set that another site has. */
#include "formats/usd/index.h"

/* One prim's path in the namespace of each arc that can have a say on it, strongest first. */
typedef struct place {
    const usd_arc *arc;
    const usd_path *site;
} place;

typedef KILN_LIST(place) place_list;

static bool stays_in_stack(const usd_arc *arc)
{
    return arc->stack == arc->parent->stack;
}

static const usd_path *path_below(usd_stage *stage, const usd_arc *top, const usd_path *path,
                                  const usd_arc *arc)
{
    if (arc == top || !kiln_usd_charge(stage, 1)) {
        return path;
    }
    return kiln_usd_map_down(stage, arc, path_below(stage, top, path, arc->parent),
                             stays_in_stack(arc));
}

/* An ancestor of a referenced prim has no path in the layer stack that references it. */
static place_list places_of(usd_indexer *x, usd_arc *top, const usd_path *path)
{
    usd_stage *stage = x->stage;
    bool is_own = path == top->site->plain;
    for (const usd_path *above = NULL;
         top->parent && (above = kiln_usd_map_up(stage, top, path, stays_in_stack(top)));
         top = top->parent) {
        path = above;
    }
    place_list places = {0};
    usd_arcs arcs = kiln_usd_strength_order(stage, top);
    for (size_t i = 0; i < arcs.count; i++) {
        const usd_arc *arc = arcs.items[i];
        const usd_path *site = is_own ? arc->site->plain : path_below(stage, top, path, arc);
        site = arc->variant ? kiln_usd_site_for(stage, arc, site) : site;
        stage->failed |= site && !KILN_APPEND(&stage->temporary, &places, (place){arc, site});
    }
    return places;
}

static bool is_open(const usd_arc *arc, const usd_path *site)
{
    return !arc->inert_depth || site->depth < arc->inert_depth;
}

static const usd_path *variant_path(usd_stage *stage, const usd_path *site, const char *set,
                                    const char *selection)
{
    const char *name = kiln_usd_variant_name(&stage->pool, set, selection);
    const usd_path *path = kiln_usd_path(&stage->pool, site, USD_VARIANT, name);
    stage->failed |= !path;
    return path;
}

/* NULL unless the text is "SET=SELECTION" for this set. */
static const char *selection_in(const char *text, const char *set)
{
    size_t length = strlen(set);
    return strncmp(text, set, length) == 0 && text[length] == '=' ? text + length + 1 : NULL;
}

/* The caller's choice counts wherever the set has that variant. */
static const char *chosen_variant(usd_stage *stage, place_list places, const char *set)
{
    const kiln_load_opts *opts = stage->reader->opts;
    for (size_t i = opts->variant_count; i--;) {
        const char *selection = selection_in(opts->variants[i], set);
        for (size_t k = 0; selection && k < places.count; k++) {
            const place *at = &places.items[k];
            if (is_open(at->arc, at->site) &&
                kiln_usd_has_spec(stage, at->arc->stack,
                                  variant_path(stage, at->site, set, selection))) {
                stage->used_selections[i] = true;
                return selection;
            }
        }
    }
    return NULL;
}

/* A prim keeps its first selection of a set, even if that variant makes another. OpenUSD leaves out
 * the prims that are inside an ancestor's variant. */
static const char *earlier_variant(place_list places, const char *set)
{
    for (size_t i = 0; i < places.count; i++) {
        const usd_path *variant = places.items[i].arc->variant;
        const usd_path *owner = variant;
        while (owner && owner->kind == USD_VARIANT) {
            owner = owner->parent;
        }
        if (owner == places.items[i].site->plain && selection_in(variant->name, set)) {
            return selection_in(variant->name, set);
        }
    }
    return NULL;
}

static const char *authored_variant(usd_stage *stage, place_list places, const char *set)
{
    for (size_t p = 0; p < places.count; p++) {
        const place *at = &places.items[p];
        for (size_t i = 0; is_open(at->arc, at->site) && i < at->arc->stack->layers.count; i++) {
            const usd_spec *spec =
                kiln_usd_find_spec(at->arc->stack->layers.items[i].layer, at->site);
            const usd_value *map = kiln_usd_field(spec, USD_VARIANT_SELECTIONS);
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

static bool has_variant_of(usd_stage *stage, const usd_arc *arc, const usd_path *site,
                           const char *set)
{
    for (const usd_arc *child = arc->first_child; child; child = child->next_sibling) {
        if (!kiln_usd_charge(stage, 1) || (child->variant && child->variant->parent == site &&
                                           selection_in(child->variant->name, set))) {
            return true;
        }
    }
    return false;
}

static bool is_in_new_class(const usd_arc *arc)
{
    while (arc && !(kiln_usd_is_class(arc) && !kiln_usd_age(arc) && !arc->inert_depth)) {
        arc = arc->parent;
    }
    return arc != NULL;
}

/* `site` is the arc's own, or an ancestor of it. */
static bool add_variant_at(usd_indexer *x, usd_arc *arc, const usd_path *site)
{
    usd_stage *stage = x->stage;
    usd_entries sets = {0};
    if (is_open(arc, site)) {
        sets = kiln_usd_compose_list(stage, arc, site, USD_VARIANT_SETS);
    }
    for (size_t i = 0; i < sets.count; i++) {
        const char *set = sets.items[i].item.text;
        if (has_variant_of(stage, arc, site, set)) {
            continue;
        }
        place_list places = places_of(x, arc, site->plain);
        const char *selection = chosen_variant(stage, places, set);
        selection = selection ? selection : earlier_variant(places, set);
        selection = selection ? selection : authored_variant(stage, places, set);
        const usd_path *variant = selection ? variant_path(stage, site, set, selection) : NULL;
        const usd_arc model = {
            .parent = arc,
            .kind = USD_ARC_VARIANT,
            .stack = arc->stack,
            .site = variant ? kiln_usd_replace_prefix(stage, arc->site, site, variant) : NULL,
            .source = site->plain,
            .target = site->plain,
            .time = {0, 1},
            .depth = site->depth,
            .variant = variant,
            .set_number = (uint32_t)i};
        if (model.site && kiln_usd_add_arc(x, &model, site != arc->site && is_in_new_class(arc))) {
            return true;
        }
    }
    return false;
}

/* The sets above the arc's innermost variant have been added already. */
static bool add_variant_above(usd_indexer *x, usd_arc *arc)
{
    usd_path_list sites = {0};
    for (const usd_path *at = arc->site; at->kind != USD_VARIANT && at->parent->parent;
         at = at->parent) {
        x->stage->failed |= !KILN_APPEND(&x->stage->temporary, &sites, at->parent);
    }
    while (sites.count && !x->stage->failed) {
        if (add_variant_at(x, arc, sites.items[--sites.count])) {
            return true;
        }
    }
    return false;
}

bool kiln_usd_add_variant(usd_indexer *x, bool of_ancestors)
{
    usd_arcs arcs = kiln_usd_strength_order(x->stage, x->root);
    for (size_t i = 0; i < arcs.count && !x->stage->failed; i++) {
        usd_arc *arc = arcs.items[i];
        if (of_ancestors ? arc->lacks_outer_variants && add_variant_above(x, arc)
                         : arc->has_spec && add_variant_at(x, arc, arc->site)) {
            return true;
        }
    }
    return false;
}
