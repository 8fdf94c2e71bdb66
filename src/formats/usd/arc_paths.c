/* Takes paths from one side of an arc to the other. */
#include "formats/usd/index.h"

bool kiln_usd_is_within(const usd_path *path, const usd_path *ancestor)
{
    while (path != ancestor && path->parent && path->depth >= ancestor->depth) {
        path = path->parent;
    }
    return path == ancestor;
}

const usd_path *kiln_usd_ancestor(const usd_path *path, uint32_t generations)
{
    for (path = path->plain; generations && path->parent; generations--) {
        path = path->parent;
    }
    return path;
}

const usd_path *kiln_usd_replace_prefix(usd_stage *stage, const usd_path *path,
                                        const usd_path *from, const usd_path *to)
{
    if (!path || !kiln_usd_is_within(path, from)) {
        return NULL;
    }
    if (from == to) {
        return path;
    }
    usd_path_list below = {0};
    for (; path != from && !stage->failed; path = path->parent) {
        stage->failed |= !KILN_APPEND(&stage->temporary, &below, path);
    }
    while (below.count && kiln_usd_charge(stage, 1)) {
        const usd_path *element = below.items[--below.count];
        to = kiln_usd_path(&stage->pool, to, element->kind, element->name);
    }
    stage->failed |= !to;
    return stage->failed ? NULL : to;
}

typedef struct path_pair {
    const usd_path *from, *to;
} path_pair;

/* The first pair that has the path maps it. It cannot end up where an earlier pair takes others. */
static const usd_path *map(usd_stage *stage, const usd_path *path, const path_pair *pairs,
                           size_t count, bool keeps_others)
{
    size_t used = 0;
    while (path && used < count && !kiln_usd_is_within(path, pairs[used].from)) {
        used++;
    }
    if (used < count) {
        path = kiln_usd_replace_prefix(stage, path, pairs[used].from, pairs[used].to);
    } else if (!keeps_others) {
        return NULL;
    }
    for (size_t i = 0; path && i < used; i++) {
        path = kiln_usd_is_within(path, pairs[i].to) ? NULL : path;
    }
    return path;
}

const usd_path *kiln_usd_map_up(usd_stage *stage, const usd_arc *arc, const usd_path *path,
                                bool keeps_others)
{
    const path_pair pairs[] = {{arc->source, arc->target}, {arc->outer_source, arc->outer_target}};
    return map(stage, path, pairs, arc->outer_source ? 2 : 1, keeps_others);
}

const usd_path *kiln_usd_map_down(usd_stage *stage, const usd_arc *arc, const usd_path *path,
                                  bool keeps_others)
{
    const path_pair pairs[] = {{arc->target, arc->source}, {arc->outer_target, arc->outer_source}};
    return map(stage, path, pairs, arc->outer_source ? 2 : 1, keeps_others);
}

const usd_path *kiln_usd_site_for(usd_stage *stage, const usd_arc *arc, const usd_path *path)
{
    const usd_path *variant = arc->site;
    while (variant != variant->plain && variant->kind != USD_VARIANT) {
        variant = variant->parent;
    }
    if (!path || variant->kind != USD_VARIANT || !kiln_usd_is_within(path, variant->plain)) {
        return path;
    }
    return kiln_usd_replace_prefix(stage, path, variant->plain, variant);
}

const usd_path *kiln_usd_map_path(usd_stage *stage, const usd_arc *arc, const usd_path *path)
{
    for (path = path ? path->plain : NULL; path && arc->parent; arc = arc->parent) {
        const usd_path *mapped = kiln_usd_map_up(stage, arc, path, false);
        /* Within one layer stack, the paths outside an arc keep their meaning. */
        path = mapped || arc->stack != arc->parent->stack ? mapped : path;
    }
    return path;
}
