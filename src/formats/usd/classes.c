/* Inherits and specializes. A class also applies, as an implied arc, in each layer stack between
 * its author and the stage, so that it can be overridden there. */
#include "formats/usd/index.h"

/* `model` has the class's plain path as its site. Returns the arc, which may be an earlier one. */
static usd_arc *add(usd_indexer *x, usd_arc model)
{
    usd_arc *parent = model.parent;
    model.stack = parent->stack;
    model.site = kiln_usd_site_for(x->stage, parent, model.site);
    model.depth = parent->site->depth;
    model.time = (usd_time_map){0, 1};
    if (!model.site || !kiln_usd_charge(x->stage, x->arcs.count / 16)) {
        return NULL;
    }
    for (usd_arc *child = parent->first_child; child; child = child->next_sibling) {
        if (child->stack == model.stack && child->site == model.site) {
            return child;
        }
    }

    /* Within one layer stack the implied arc has nothing to add, but must be carried further. */
    if (model.origin && model.origin->stack == model.stack && model.origin->site == model.site) {
        model.inert_depth = 1;
    }
    return kiln_usd_add_arc(x, &model, !model.inert_depth);
}

void kiln_usd_add_class(usd_indexer *x, usd_arc *parent, usd_arc_kind kind, const usd_path *path)
{
    add(x, (usd_arc){.parent = parent,
                     .kind = kind,
                     .site = path,
                     .source = path,
                     .target = parent->site->plain});
}

/* Classes of classes are carried as one tree, from the prim that has the first of them. */
void kiln_usd_note_classes(usd_arc *arc)
{
    while (kiln_usd_is_class(arc)) {
        uint32_t age = kiln_usd_age(arc);
        const usd_arc *first = arc;
        for (; kiln_usd_is_class(arc) && kiln_usd_age(arc) == age; arc = arc->parent) {
            first = arc;
        }
        if (kiln_usd_is_within(first->site->plain,
                               kiln_usd_ancestor(arc->site, kiln_usd_age(arc)))) {
            break;
        }
    }
    arc->has_new_classes = true;
}

/* The copy of `origin` below `parent`, with its paths taken across the arc `across`. */
static usd_arc *imply(usd_indexer *x, const usd_arc *across, usd_arc *origin, usd_arc *parent)
{
    usd_stage *stage = x->stage;
    usd_arc model = {.parent = parent,
                     .kind = origin->kind,
                     .site = kiln_usd_map_up(stage, across, origin->site->plain, true),
                     .source = kiln_usd_map_up(stage, across, origin->source, true),
                     .target = kiln_usd_map_up(stage, across, origin->target, true),
                     .origin = origin,
                     .authored = origin->authored,
                     .distance = origin->distance + 1};
    if (!model.site) {
        x->has_lost_class = true;
        return NULL;
    }
    if (origin->outer_source) {
        model.outer_source = kiln_usd_map_up(stage, across, origin->outer_source, true);
        model.outer_target = kiln_usd_map_up(stage, across, origin->outer_target, true);
    }
    if (!model.source || !model.target ||
        kiln_usd_replace_prefix(stage, model.site, model.source, model.target) !=
            parent->site->plain) {
        /* The class is an ancestor's, and `across` takes only a part of that ancestor. */
        model.outer_source = model.source;
        model.outer_target = model.target;
        model.source = model.site;
        model.target = parent->site->plain;
    }
    model.outer_source = model.outer_target ? model.outer_source : NULL;
    return add(x, model);
}

static void imply_children(usd_indexer *x, const usd_arc *across, const usd_arc *from, usd_arc *to)
{
    for (usd_arc *child = from->first_child; child && kiln_usd_charge(x->stage, 1);
         child = child->next_sibling) {
        bool is_same_chain =
            from == across && kiln_usd_is_class(from) && kiln_usd_age(from) == kiln_usd_age(child);
        usd_arc *copy =
            kiln_usd_is_class(child) && !is_same_chain ? imply(x, across, child, to) : NULL;
        if (copy) {
            imply_children(x, across, child, copy);
        }
    }
}

/* Later arcs go first, so that children do before their parents. */
bool kiln_usd_imply_classes(usd_indexer *x)
{
    for (size_t i = x->arcs.count; i-- > 1 && kiln_usd_charge(x->stage, 1);) {
        usd_arc *arc = x->arcs.items[i];
        if (arc->has_new_classes) {
            arc->has_new_classes = false;
            imply_children(x, arc, arc, arc->parent);
            return true;
        }
    }
    return false;
}
