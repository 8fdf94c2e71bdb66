/* The prims of the stage, which are composed when they are first asked for. */
#include "formats/usd/index.h"

static void add_opinions(usd_stage *stage, const usd_arc *arc, usd_opinions *out)
{
    usd_time_map time = {0, 1};
    for (const usd_arc *at = arc; at->parent; at = at->parent) {
        time = kiln_usd_chain_times(at->time, time);
    }
    for (size_t i = 0; i < arc->stack->layers.count && kiln_usd_charge(stage, 1); i++) {
        const usd_layer_use *use = &arc->stack->layers.items[i];
        const usd_opinion opinion = {kiln_usd_find_spec(use->layer, arc->site), use->layer, arc,
                                     kiln_usd_chain_times(time, use->time)};
        stage->failed |= opinion.spec && !KILN_APPEND(&stage->temporary, out, opinion);
    }
}

static void collect_opinions(usd_stage *stage, usd_prim *prim)
{
    usd_opinions opinions = {0};
    usd_arcs arcs = kiln_usd_strength_order(stage, prim->index);
    for (size_t i = 0; i < arcs.count; i++) {
        if (kiln_usd_contributes(arcs.items[i])) {
            add_opinions(stage, arcs.items[i], &opinions);
        }
    }
    prim->opinions =
        kiln_duplicate(&stage->ctx->scratch, opinions.items, opinions.count, sizeof(usd_opinion));
    prim->opinion_count = prim->opinions ? opinions.count : 0;
    stage->failed |= !prim->opinions;
}

static usd_prim *find_prim(const usd_stage *stage, const usd_path *path)
{
    uint32_t index = kiln_table_get(&stage->prim_table, KILN_KEY_OF(path->index));
    return index == KILN_NONE ? NULL : stage->prims.items[index];
}

static usd_prim *compose_prim(usd_stage *stage, usd_prim *parent, const usd_path *path)
{
    kiln_arena *scratch = &stage->ctx->scratch;
    usd_arc *index = kiln_usd_build_index(stage, parent, path);
    usd_prim *prim = index ? kiln_alloc(scratch, 1, sizeof *prim) : NULL;
    uint32_t *slot =
        prim ? kiln_table_at_copy(scratch, &stage->prim_table, KILN_KEY_OF(path->index)) : NULL;
    if (!slot || !KILN_APPEND(scratch, &stage->prims, prim)) {
        stage->failed = true;
        return NULL;
    }
    *slot = (uint32_t)stage->prims.count - 1;
    *prim = (usd_prim){parent, path, .index = index};
    collect_opinions(stage, prim);
    prim->type = kiln_usd_text_of(kiln_usd_metadata(stage, prim, NULL, USD_TYPE_NAME), "");
    prim->is_instance = kiln_usd_is_instance(stage, index);
    return prim;
}

usd_prim *kiln_usd_prim_at(usd_stage *stage, const usd_path *path)
{
    usd_path_list missing = {0};
    usd_prim *prim = NULL;
    for (; path && !stage->failed && !(prim = find_prim(stage, path)); path = path->parent) {
        stage->failed |= !KILN_APPEND(&stage->temporary, &missing, path);
    }
    while (missing.count && !stage->failed) {
        path = missing.items[--missing.count];
        if (path->kind != USD_PRIM) {
            return NULL;
        }
        prim = compose_prim(stage, prim, path);
    }
    return stage->failed || !prim || !prim->opinion_count ? NULL : prim;
}

static bool is_inherited(const usd_arc *arc)
{
    while (arc && !(arc->kind == USD_ARC_INHERIT && arc->is_new)) {
        arc = arc->parent;
    }
    return arc != NULL;
}

/* A class that a prim only inherits does not make the prim a class. */
static bool is_defined(const usd_prim *prim)
{
    for (size_t i = 0; i < prim->opinion_count; i++) {
        const usd_opinion *opinion = &prim->opinions[i];
        if (opinion->spec->specifier == USD_DEF ||
            (opinion->spec->specifier == USD_CLASS && !is_inherited(opinion->arc))) {
            return opinion->spec->specifier == USD_DEF;
        }
    }
    return false;
}

bool kiln_usd_children(usd_stage *stage, usd_prim *prim, usd_prims *out)
{
    uint32_t listing = ++stage->listing;
    for (size_t i = prim->opinion_count; i--;) {
        const usd_path_list *names = &prim->opinions[i].spec->children;
        for (size_t k = 0; k < names->count && kiln_usd_charge(stage, 1); k++) {
            const usd_path *path =
                kiln_usd_path(&stage->pool, prim->path, USD_PRIM, names->items[k]->name);
            usd_prim *child = path ? kiln_usd_prim_at(stage, path) : NULL;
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
