/* Root motion along a straight line, from where a clip starts to where it ends. */
#include "anim/root_motion.h"
#include "anim/skeleton.h"
#include "scene/space.h"

static const double MIN_TRAVEL = 1e-7; /* metres; less is rounding */

/* At the clip's start or end. `known` is above the node and has its `worlds`, or is KILN_NONE. */
static kiln_matrix world_at(const kiln_root_extractor *m, uint32_t node, uint32_t known,
                            bool at_end)
{
    const kiln_node *nodes = m->scene->nodes;
    kiln_matrix world = kiln_matrix_identity();
    for (; node != known; node = nodes[node].parent) {
        kiln_transform transform =
            kiln_sample_node(&nodes[node], &m->tracks[node], at_end ? m->duration : 0);
        kiln_matrix local = kiln_matrix_of_transform(&transform);
        world = kiln_matrix_multiply(&local, &world);
    }
    return known == KILN_NONE ? world : kiln_matrix_multiply(&m->worlds[at_end][known], &world);
}

/* Adds a steady move by `shift` over the clip. The track first gets keys at both ends of it. To
 * cancel a new joint's steady move, steps become lines with a jump between them. */
static bool add_drift(const kiln_root_extractor *m, kiln_track *track, kiln_vec3 shift,
                      double duration)
{
    bool splits = track->interpolation == KILN_STEP && m->mode == KILN_ROOT_MOTION_ROOT;
    kiln_key_list keys;
    bool ok = kiln_start_keys(&keys, m->ctx, m->scene, 3) &&
              (track->times[0] <= 0 || kiln_put_key(&keys, 0, track->values));
    for (size_t i = 0; ok && i < track->key_count; i++) {
        float before = nextafterf(track->times[i], 0);
        ok = (!splits || !i || before <= track->times[i - 1] ||
              kiln_put_key(&keys, before, track->values + 3 * (i - 1))) &&
             kiln_put_key(&keys, track->times[i], track->values + 3 * i);
    }
    ok = ok && (track->times[track->key_count - 1] >= duration ||
                kiln_put_sample(&keys, duration, track, duration));
    for (size_t i = 0; ok && i < keys.times.count; i++) {
        float *value = keys.values.items + 3 * i;
        kiln_vec3_store_floats(kiln_add(kiln_vec3_of_floats(value),
                                        kiln_scaled(shift, keys.times.items[i] / duration)),
                               value);
    }
    ok = ok && kiln_finish_keys(&keys, track);
    track->interpolation = ok && splits ? KILN_LINEAR : track->interpolation;
    return ok;
}

static bool is_negligible(const kiln_root_extractor *m, kiln_vec3 travel)
{
    return kiln_length(travel) * m->scene->space.metres_per_unit <= MIN_TRAVEL;
}

/* Subtracts a world-space travel from a node whose ancestors do not rotate. */
static bool remove_travel(kiln_root_extractor *m, uint32_t node, kiln_vec3 travel)
{
    if (is_negligible(m, travel)) {
        return true;
    }
    kiln_track *track = kiln_require_track(m, node, KILN_TRANSLATION);
    uint32_t parent = m->scene->nodes[node].parent;
    kiln_matrix space = parent == KILN_NONE ? kiln_matrix_identity() : m->worlds[0][parent];
    kiln_matrix inverse = kiln_matrix_inverse(&space);
    m->removed[node] = kiln_add(m->removed[node], travel);
    return track && add_drift(m, track, kiln_transform_vector(&inverse, kiln_scaled(travel, -1)),
                              m->duration);
}

/* Each node of a root chain loses its own travel. Below a node that rotates, a straight path would
 * curve, so that node loses all the remaining travel of the hips. */
static bool remove_from_chain(kiln_root_extractor *m, uint32_t node)
{
    uint32_t parent = m->scene->nodes[node].parent;
    m->removed[node] = parent == KILN_NONE ? (kiln_vec3){0} : m->removed[parent];
    m->is_end[node] = true;
    if (parent != KILN_NONE && m->is_end[parent]) {
        return true;
    }
    m->is_end[node] = m->hips[node] == node || kiln_property_changes(m, node, KILN_ROTATION) ||
                      kiln_property_changes(m, node, KILN_SCALE);
    uint32_t watched = m->is_end[node] ? m->hips[node] : node;
    kiln_matrix start = world_at(m, watched, parent, false);
    kiln_matrix end = world_at(m, watched, parent, true);
    kiln_vec3 up = kiln_axis_vector(m->scene->space.up);
    kiln_vec3 travel = kiln_subtract(kiln_column(&end, 3), kiln_column(&start, 3));
    bool ok = remove_travel(m, node, kiln_subtract(travel, kiln_scaled(up, kiln_dot(travel, up))));
    m->worlds[0][node] = start;
    m->worlds[1][node] = world_at(m, node, parent, true);
    return ok;
}

static bool is_listed(const kiln_root_extractor *m, uint32_t node)
{
    return node != KILN_NONE && m->listed_in[node] == m->clip + 1;
}

/* What a node must still lose to have lost as much as the hips. */
static kiln_vec3 travel_left(const kiln_root_extractor *m, uint32_t node)
{
    return kiln_subtract(m->removed[m->hips[m->roots[node]]], m->removed[node]);
}

/* Nodes without tracks matter only where a new joint would carry them off. */
static bool list_branches(kiln_root_extractor *m, kiln_node_list *branches)
{
    const kiln_clip *clip = &m->scene->clips[m->clip];
    bool ok = true;
    for (uint32_t i = 0; ok && i < clip->track_count; i++) {
        ok = KILN_APPEND(&m->arena, branches, clip->tracks[i].node);
    }
    for (size_t i = 0; m->mode == KILN_ROOT_MOTION_ROOT && i < m->chains.count; i++) {
        uint32_t parent = m->chains.items[i];
        if (m->is_end[parent] || is_negligible(m, travel_left(m, parent))) {
            continue;
        }
        for (uint32_t n = m->first_children[parent]; ok && n != KILN_NONE;
             n = m->next_siblings[n]) {
            ok = KILN_APPEND(&m->arena, branches, n);
        }
    }
    branches->count = kiln_sort_unique_nodes(branches->items, branches->count);
    return ok;
}

static bool remove_from_branch(kiln_root_extractor *m, uint32_t node)
{
    uint32_t parent = m->scene->nodes[node].parent;
    bool is_main_chain = m->in_root_chain[node] && m->hips[node] == m->hips[m->roots[node]];
    if (!is_listed(m, parent) || m->is_end[parent] || is_main_chain ||
        !kiln_follows_hips(m, node)) {
        return true;
    }
    if (!is_listed(m, node)) {
        m->removed[node] = m->removed[parent];
    }
    return remove_travel(m, node, travel_left(m, node));
}

static bool record_root_keys(kiln_root_extractor *m, uint32_t root)
{
    kiln_root_keys *keys = kiln_alloc(&m->ctx->scratch, 1, sizeof *keys);
    float *numbers = kiln_alloc_zeroed(&m->ctx->scratch, 8, sizeof *numbers);
    if (!keys || !numbers) {
        return false;
    }
    numbers[1] = (float)m->duration;
    kiln_vec3_store_floats(m->removed[m->hips[root]], numbers + 5);
    *keys = (kiln_root_keys){.translation = {0, KILN_TRANSLATION, KILN_LINEAR,
                                             numbers[1] > 0 ? 2 : 1, numbers, numbers + 2}};
    m->keys[root] = keys;
    return true;
}

bool kiln_remove_straight_travel(kiln_root_extractor *m)
{
    kiln_node_list branches = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < m->chains.count; i++) {
        ok = remove_from_chain(m, m->chains.items[i]);
    }
    ok = ok && list_branches(m, &branches);
    for (size_t i = 0; ok && branches.items && i < branches.count; i++) {
        ok = remove_from_branch(m, branches.items[i]);
    }
    for (size_t i = 0; ok && m->mode == KILN_ROOT_MOTION_ROOT && i < m->chains.count; i++) {
        uint32_t node = m->chains.items[i];
        ok = m->roots[node] != node || record_root_keys(m, node);
    }
    return ok;
}
