/* Warns of the rare indices whose result in OpenUSD follows from no rule: it differs between
 * releases, or depends on which instance was composed first. */
#include "formats/usd/index.h"

/* The arcs that an inner indexer has built for a target are those that lack outer variants. */
static bool is_ambiguous_specializes(const usd_arc *arc)
{
    if (arc->kind != USD_ARC_SPECIALIZE) {
        return false;
    }
    const usd_arc *parent = arc->parent;
    bool is_of_target = arc->lacks_outer_variants && parent->lacks_outer_variants;
    bool is_of_target_ancestor = is_of_target && kiln_usd_age(arc);
    bool leads_into_instance = arc->lacks_outer_variants && arc->inert_depth && !is_of_target;
    bool is_indirect = is_of_target || (parent->parent && parent->stack == parent->parent->stack);
    return is_of_target_ancestor || leads_into_instance ||
           (is_indirect && kiln_usd_has_spec_below(arc));
}

/* Instances share one prototype, which such a class makes different for each of them. */
static bool is_class_of_own_instance(const usd_arc *root, const usd_arc *arc)
{
    return root->inert_depth && kiln_usd_is_class(arc) && kiln_usd_contributes(arc) &&
           arc->stack == root->stack &&
           kiln_usd_is_within(arc->site->plain,
                              kiln_usd_ancestor(root->site, root->site->depth - root->inert_depth));
}

void kiln_usd_warn_of_ambiguity(const usd_indexer *x)
{
    const char *cause = x->has_lost_class ? "a class whose path a reference takes over" : NULL;
    for (size_t i = 0; !cause && i < x->arcs.count; i++) {
        if (is_ambiguous_specializes(x->arcs.items[i])) {
            cause = "a specializes arc that is nested in other arcs";
        } else if (is_class_of_own_instance(x->root, x->arcs.items[i])) {
            cause = "a class that is overridden inside an instance";
        }
    }
    if (cause) {
        usd_stage *stage = x->stage;
        kiln_warn_about(stage->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(stage->ctx->name),
                        cause, 1,
                        "<%.200s> has %s, which OpenUSD may compose differently; usdcat --flatten "
                        "settles it",
                        kiln_usd_path_text(&stage->pool, x->root->site), cause);
    }
}
