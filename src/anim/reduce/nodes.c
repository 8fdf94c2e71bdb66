/* The nodes that a clip moves, and how much error each of its tracks may start with. The work for a
 * clip is in proportion to its tracks, not to the scene. */
#include "anim/editing.h"
#include "anim/reduce/reduce.h"
#include "anim/skeleton.h"
#include "base/table.h"
#include "scene/morphs.h"
#include "scene/store.h"

/* A larger subtree is measured as one sphere around its top. */
enum { MAX_LISTED_SUBTREE = 512 };

/* The sum of how far each morph moves any vertex. */
static double morph_reach(const kiln_mesh *mesh)
{
    double sum = 0;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        double furthest = 0;
        for (size_t v = 0; v < kiln_delta_count(mesh, morph); v++) {
            kiln_vec3 delta = kiln_vec3_of_floats(morph->position_deltas + 3 * v);
            furthest = fmax(furthest, kiln_dot(delta, delta));
        }
        sum += sqrt(furthest);
    }
    return sum;
}

static double largest_of(const double scale[3])
{
    return fmax(fmax(fabs(scale[0]), fabs(scale[1])), fabs(scale[2]));
}

/* How far a scale is from being the same on all axes. */
static double unevenness_of(double x, double y, double z)
{
    double lowest = fmin(fmin(x, y), z);
    return lowest > 0 ? fmax(fmax(x, y), z) / lowest - 1 : INFINITY;
}

bool kiln_survey_hierarchy(kiln_arena *arena, const kiln_scene *scene,
                           kiln_reduction_hierarchy *out)
{
    out->worlds = kiln_alloc(arena, scene->node_count, sizeof *out->worlds);
    out->nodes = kiln_alloc(arena, scene->node_count, sizeof *out->nodes);
    out->morph_reaches = kiln_alloc(arena, scene->mesh_count, sizeof *out->morph_reaches);
    if (!out->worlds || !out->nodes || !out->morph_reaches) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        const double *scale = node->transform.scale;
        out->worlds[n] = kiln_matrix_of_transform(&node->transform);
        out->nodes[n] = (kiln_subtree){.first_child = KILN_NONE,
                                       .size = 1,
                                       .scale = largest_of(scale),
                                       .unevenness = unevenness_of(scale[0], scale[1], scale[2])};
        if (node->parent != KILN_NONE) {
            out->worlds[n] = kiln_matrix_multiply(&out->worlds[node->parent], &out->worlds[n]);
            out->nodes[n].scale *= out->nodes[node->parent].scale;
            out->nodes[n].unevenness += out->nodes[node->parent].unevenness;
        }
    }
    for (uint32_t n = scene->node_count; n-- > 0;) {
        const kiln_node *node = &scene->nodes[n];
        if (node->parent != KILN_NONE) {
            kiln_subtree *above = &out->nodes[node->parent];
            out->nodes[n].next_sibling = above->first_child;
            above->first_child = n;
            above->size += out->nodes[n].size;
            above->extent =
                fmax(above->extent, kiln_length(kiln_vec3_of(node->transform.translation)) +
                                        largest_of(node->transform.scale) * out->nodes[n].extent);
        }
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        out->morph_reaches[i] = morph_reach(&scene->meshes[i]);
    }
    return true;
}

typedef struct lister {
    kiln_clip_reducer *r;
    kiln_arena *arena;
    const kiln_subtree *subtrees;
    kiln_table seen;
    KILN_LIST(uint32_t) nodes;
} lister;

/* Sets `*is_new` unless the node was listed already. */
static bool list_node(lister *l, uint32_t node, bool *is_new)
{
    uint32_t *seen = kiln_table_at_copy(l->arena, &l->seen, KILN_KEY_OF(node));
    *is_new = seen && *seen == KILN_NONE;
    if (*is_new) {
        *seen = 0;
    }
    return seen && (!*is_new || KILN_APPEND(l->arena, &l->nodes, node));
}

/* Lists the nodes with tracks, their small subtrees, and the nodes above them. */
static bool list_nodes(lister *l)
{
    const kiln_clip_reducer *r = l->r;
    bool is_new = false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < r->track_count; i++) {
        ok = list_node(l, r->tracks[i].source->node, &is_new);
    }
    size_t with_tracks = l->nodes.count;
    for (size_t i = 0; ok && i < l->nodes.count; i++) {
        const kiln_subtree *subtree = &l->subtrees[l->nodes.items[i]];
        for (uint32_t n = subtree->first_child;
             ok && n != KILN_NONE && subtree->size <= MAX_LISTED_SUBTREE;
             n = l->subtrees[n].next_sibling) {
            ok = list_node(l, n, &is_new);
        }
    }
    for (size_t i = 0; ok && i < with_tracks; i++) {
        is_new = true;
        for (uint32_t n = r->scene->nodes[l->nodes.items[i]].parent; ok && is_new && n != KILN_NONE;
             n = r->scene->nodes[n].parent) {
            ok = list_node(l, n, &is_new);
        }
    }
    l->nodes.count = kiln_sort_unique_nodes(l->nodes.items, l->nodes.count);
    return ok;
}

/* What the allowances are estimated from. */
typedef struct estimate {
    double scale;                      /* the largest in the world */
    double reach;                      /* to the furthest point that the node moves */
    double unevenness;                 /* summed from the root */
    double tracks_above, tracks_below; /* that lose keys, on the longest chain through it */
    double own_tracks;
} estimate;

static void estimate_scale(const kiln_clip_reducer *r, const kiln_moved_node *moved, estimate *out)
{
    const double *rest = r->scene->nodes[moved->node].transform.scale;
    const kiln_track *track =
        moved->tracks[KILN_SCALE] == KILN_NONE ? NULL : r->tracks[moved->tracks[KILN_SCALE]].source;
    double scale = track ? 0 : largest_of(rest);
    double unevenness = track ? 0 : unevenness_of(rest[0], rest[1], rest[2]);
    for (size_t key = 0; track && key < track->key_count; key++) {
        const float *v = track->values + 3 * key;
        scale = fmax(scale, largest_of((double[]){v[0], v[1], v[2]}));
        unevenness = fmax(unevenness, unevenness_of(v[0], v[1], v[2]));
    }
    out->scale *= scale;
    out->unevenness += unevenness;
}

/* Errors down a chain partly cancel, so each track starts with more than an equal share. */
static void set_allowances(const kiln_clip_reducer *r, const kiln_moved_node *moved,
                           const estimate *own, double outer_scale)
{
    double share = r->tolerance * pow(fmax(own->tracks_above + own->tracks_below, 1), -0.35);
    const double allowances[] = {share / outer_scale, share / own->reach,
                                 share / own->reach * own->scale / outer_scale};
    for (size_t property = 0; property <= KILN_SCALE; property++) {
        if (moved->tracks[property] != KILN_NONE) {
            r->tracks[moved->tracks[property]].allowance =
                kiln_clamp(allowances[property], 0, 1e30);
        }
    }
}

static bool estimate_allowances(const lister *l)
{
    const kiln_clip_reducer *r = l->r;
    estimate *estimates = kiln_alloc(l->arena, r->nodes.count, sizeof *estimates);
    double *outer_scales = kiln_alloc(l->arena, r->nodes.count, sizeof *outer_scales);
    if (!estimates || !outer_scales) {
        return false;
    }
    for (size_t n = 0; n < r->nodes.count; n++) {
        kiln_moved_node *moved = &r->nodes.items[n];
        uint32_t parent = r->scene->nodes[moved->node].parent;
        estimate own = {.scale = 1};
        if (moved->parent != KILN_NONE) {
            own = estimates[moved->parent];
        } else if (parent != KILN_NONE) {
            own = (estimate){.scale = l->subtrees[parent].scale,
                             .unevenness = l->subtrees[parent].unevenness};
        }
        outer_scales[n] = own.scale;
        estimate_scale(r, moved, &own);
        own.own_tracks = 0;
        for (size_t property = 0; property <= KILN_SCALE; property++) {
            uint32_t track = moved->tracks[property];
            own.own_tracks +=
                track != KILN_NONE && !kiln_track_is_constant(r->scene, r->tracks[track].source);
        }
        own.tracks_above += own.own_tracks;
        own.reach = r->radius + moved->extent * own.scale;
        moved->is_conformal = own.unevenness < 5e-5;
        estimates[n] = own;
    }
    for (size_t n = r->nodes.count; n-- > 0;) {
        const kiln_moved_node *moved = &r->nodes.items[n];
        set_allowances(r, moved, &estimates[n], outer_scales[n]);
        if (moved->parent != KILN_NONE) {
            estimate *above = &estimates[moved->parent];
            double length =
                kiln_length(kiln_vec3_of(r->scene->nodes[moved->node].transform.translation));
            above->reach = fmax(above->reach, estimates[n].reach + length * above->scale);
            above->tracks_below =
                fmax(above->tracks_below, estimates[n].tracks_below + estimates[n].own_tracks);
        }
    }
    return true;
}

/* Morphs move no node, so each track gets all of the tolerance. */
static void set_morph_allowance(const kiln_clip_reducer *r,
                                const kiln_reduction_hierarchy *hierarchy,
                                kiln_reduced_track *track)
{
    uint32_t node = track->source->node;
    double reach =
        hierarchy->morph_reaches[r->scene->nodes[node].mesh] * hierarchy->nodes[node].scale;
    track->allowance = kiln_clamp(r->tolerance / reach, 0, 1e30);
}

bool kiln_list_moved_nodes(kiln_clip_reducer *r, kiln_arena *arena,
                           const kiln_reduction_hierarchy *hierarchy)
{
    lister l = {.r = r, .arena = arena, .subtrees = hierarchy->nodes};
    if (!list_nodes(&l)) {
        return false;
    }
    if (!l.nodes.items) {
        return true; /* the clip has only pointer tracks */
    }
    kiln_moved_node *all = kiln_alloc(arena, l.nodes.count, sizeof *all);
    uint32_t *places = kiln_alloc(arena, l.nodes.count, sizeof *places);
    if (!all || !places) {
        return false;
    }
    for (uint32_t i = 0; i < l.nodes.count; i++) {
        uint32_t node = l.nodes.items[i];
        uint32_t *seen = kiln_table_at(arena, &l.seen, KILN_KEY_OF(l.nodes.items[i]));
        if (!seen) {
            return false;
        }
        *seen = i;
        all[i] = (kiln_moved_node){
            node,
            KILN_NONE,
            {KILN_NONE, KILN_NONE, KILN_NONE},
            hierarchy->nodes[node].size > MAX_LISTED_SUBTREE ? hierarchy->nodes[node].extent : 0,
            false};
    }
    for (uint32_t i = 0; i < r->track_count; i++) {
        const kiln_track *track = r->tracks[i].source;
        if (track->property == KILN_MORPH_WEIGHTS) {
            set_morph_allowance(r, hierarchy, &r->tracks[i]);
        } else {
            all[kiln_table_get(&l.seen, KILN_KEY_OF(track->node))].tracks[track->property] = i;
        }
    }
    r->nodes.items = all;
    for (size_t i = 0; i < l.nodes.count; i++) {
        kiln_moved_node moved = all[i];
        uint32_t parent = r->scene->nodes[moved.node].parent;
        moved.parent =
            parent == KILN_NONE ? KILN_NONE : places[kiln_table_get(&l.seen, KILN_KEY_OF(parent))];
        bool moves =
            (moved.parent & moved.tracks[0] & moved.tracks[1] & moved.tracks[2]) != KILN_NONE;
        places[i] = moves ? (uint32_t)r->nodes.count : KILN_NONE;
        all[r->nodes.count] = moved;
        r->nodes.count += moves;
    }
    return estimate_allowances(&l);
}
