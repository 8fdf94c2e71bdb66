/* The strength of arcs. It is their depth-first order, except that whatever a prim specializes is
 * weaker than all its other opinions, wherever it is authored. */
#include "formats/usd/index.h"

usd_arc *kiln_usd_next_arc(const usd_arc *arc, const usd_arc *root, bool enters_children)
{
    if (enters_children && arc->first_child) {
        return arc->first_child;
    }
    while (arc != root && !arc->next_sibling) {
        arc = arc->parent;
    }
    return arc == root ? NULL : arc->next_sibling;
}

bool kiln_usd_has_spec_below(const usd_arc *top)
{
    const usd_arc *arc = top->first_child;
    while (arc && !arc->has_spec) {
        arc = kiln_usd_next_arc(arc, top, true);
    }
    return arc != NULL;
}

static bool is_below(const usd_arc *arc, const usd_arc *ancestor)
{
    while (arc && arc != ancestor) {
        arc = arc->parent;
    }
    return arc != NULL;
}

static bool comes_before(usd_stage *stage, const usd_arc *a, const usd_arc *b)
{
    while (a && a != b && kiln_usd_charge(stage, 1)) {
        const usd_arc *next = a->first_child;
        for (; !next && a; a = a->parent) {
            next = a->next_sibling;
        }
        a = next;
    }
    return a == b;
}

/* Copies of one specializes arc stay together, with the one nearest the stage first. */
static bool specializes_first(usd_stage *stage, const usd_arc *a, const usd_arc *b)
{
    bool are_nested = is_below(a->authored, b->authored) || is_below(b->authored, a->authored);
    if (!are_nested && a->rank_depth != b->rank_depth) {
        return a->rank_depth > b->rank_depth;
    }
    if (a->authored != b->authored) {
        return comes_before(stage, a->authored, b->authored);
    }
    return a->distance > b->distance;
}

/* `arc` is not in the tree yet. Arcs that are authored deeper in namespace are stronger. */
static bool is_stronger(usd_stage *stage, const usd_arc *arc, const usd_arc *sibling)
{
    if (arc->kind != sibling->kind) {
        return arc->kind < sibling->kind;
    }
    if (arc->depth != sibling->depth) {
        return arc->depth > sibling->depth;
    }
    if (arc->origin != sibling->origin) {
        return !arc->origin ||
               (sibling->origin && comes_before(stage, arc->origin, sibling->origin));
    }
    return arc->set_number < sibling->set_number;
}

void kiln_usd_insert_arc(usd_stage *stage, usd_arc *arc)
{
    usd_arc **link = &arc->parent->first_child;
    size_t count = 0;
    for (; *link && !is_stronger(stage, arc, *link); count++) {
        link = &(*link)->next_sibling;
    }
    kiln_usd_charge(stage, count / 16);
    arc->next_sibling = *link;
    *link = arc;
}

static void rank(usd_indexer *x, usd_arc *arc)
{
    arc->rank_depth = x->root->site->depth;
    usd_arc **link = &x->root->next_ranked;

    /* What a specialized prim specializes in turn is weaker still. */
    for (usd_arc *at = *link; at && kiln_usd_charge(x->stage, 1); at = at->next_ranked) {
        link = is_below(arc->authored->parent, at->authored) ? &at->next_ranked : link;
    }
    while (*link && kiln_usd_charge(x->stage, 1) && !specializes_first(x->stage, arc, *link)) {
        link = &(*link)->next_ranked;
    }
    arc->next_ranked = *link;
    *link = arc;
}

void kiln_usd_rank_specializes(usd_indexer *x)
{
    for (usd_arc *arc = x->root; arc; arc = kiln_usd_next_arc(arc, x->root, true)) {
        if (arc->kind == USD_ARC_SPECIALIZE && !arc->rank_depth) {
            rank(x, arc);
        }
    }
}

static void list_subtree(usd_stage *stage, usd_arc *top, usd_arcs *out)
{
    bool enters = true;
    for (usd_arc *arc = top; arc && kiln_usd_charge(stage, 1);
         arc = kiln_usd_next_arc(arc, top, enters)) {
        enters = arc == top || !arc->rank_depth;
        stage->failed |= enters && !KILN_APPEND(&stage->temporary, out, arc);
    }
}

usd_arcs kiln_usd_strength_order(usd_stage *stage, usd_arc *root)
{
    usd_arcs arcs = {0};
    list_subtree(stage, root, &arcs);
    for (usd_arc *arc = root->parent ? NULL : root->next_ranked; arc; arc = arc->next_ranked) {
        list_subtree(stage, arc, &arcs);
    }
    return arcs;
}
