/* Root motion along a curved path. The path is the hips' position on the ground and their facing,
 * smoothed so that the sway of each stride stays in the hips. */
#include "anim/frames.h"
#include "anim/root_motion.h"
#include "anim/world.h"
#include "base/sizes.h"
#include "scene/space.h"
#include "scene/store.h"

/* The deviation of the Gaussian that smooths the path. It removes nine tenths of a walk's sway. */
static const double SMOOTHING_SECONDS = 0.4;
static const double SMOOTHING_RATE = 15;

typedef struct path {
    kiln_root_extractor *m;
    kiln_vec3 up;
    kiln_times times;
    kiln_node_list chain; /* from the root to the hips */
    double *points;       /* by time: x, y, z and the angle about `up` from the first facing */
} path;

static kiln_world world_at(const path *p, size_t depth, double time)
{
    kiln_world world = {kiln_matrix_identity(), KILN_NO_ROTATION, {1, 1, 1}};
    for (size_t i = 0; i < depth; i++) {
        uint32_t node = p->chain.items[i];
        kiln_transform local =
            kiln_sample_node(&p->m->scene->nodes[node], &p->m->tracks[node], time);
        world = kiln_world_below(&world, &local);
    }
    return world;
}

/* The facing is read from the hips' axis that stays most level, which is the one across them. It
 * counts for less while that axis is steep, as in a cartwheel. */
static void trace_facing(const path *p, const kiln_quat *rotations)
{
    kiln_vec3 across = {0};
    double least = INFINITY;
    for (size_t axis = 0; axis < 3; axis++) {
        kiln_vec3 candidate = {axis == 0, axis == 1, axis == 2};
        double steepness = 0;
        for (size_t i = 0; i < p->times.count; i++) {
            steepness += fabs(kiln_dot(kiln_quat_rotate(rotations[i], candidate), p->up));
        }
        across = steepness < least ? candidate : across;
        least = fmin(least, steepness);
    }
    p->points[3] = 0;
    for (size_t i = 1; i < p->times.count; i++) {
        kiln_vec3 before = kiln_reject(kiln_quat_rotate(rotations[i - 1], across), p->up);
        kiln_vec3 after = kiln_reject(kiln_quat_rotate(rotations[i], across), p->up);
        double weight = kiln_smooth_step(fmin(kiln_length(before), kiln_length(after)), 0.2, 0.5);
        p->points[4 * i + 3] =
            p->points[4 * i - 1] + weight * kiln_angle_about(p->up, before, after);
    }
}

static bool trace_hips(path *p)
{
    kiln_quat *rotations = kiln_alloc(&p->m->arena, p->times.count, sizeof *rotations);
    p->points = kiln_alloc(&p->m->arena, p->times.count, 4 * sizeof *p->points);
    if (!rotations || !p->points) {
        return false;
    }
    for (size_t i = 0; i < p->times.count; i++) {
        kiln_world hips = world_at(p, p->chain.count, p->times.items[i]);
        kiln_vec3_store(kiln_reject(kiln_world_position(&hips), p->up), p->points + 4 * i);
        rotations[i] = hips.rotation;
    }
    trace_facing(p, rotations);
    return true;
}

static void mix_points(const double *from, double t, double *out)
{
    for (size_t k = 0; k < 4; k++) {
        out[k] = from[k] + (from[4 + k] - from[k]) * kiln_clamp(t, 0, 1);
    }
}

/* Diffusion on an even grid with its ends held, so that the path starts and ends where the hips do.
 */
static bool smooth_path(const path *p)
{
    const float *times = p->times.items;
    size_t last = p->times.count - 1;
    double length = (double)times[last] - times[0];
    size_t steps = (size_t)kiln_clamp(ceil(length * SMOOTHING_RATE), 1, 4 * (double)last);
    double step = length / (double)steps;
    double *grid = kiln_alloc(&p->m->arena, steps + 1, 4 * sizeof *grid);
    if (!grid) {
        return false;
    }
    for (size_t i = 0, key = 0; i <= steps; i++) {
        double time = times[0] + step * (double)i;
        while (key + 1 < last && times[key + 1] <= time) {
            key++;
        }
        mix_points(p->points + 4 * key, (time - times[key]) / ((double)times[key + 1] - times[key]),
                   grid + 4 * i);
    }
    size_t passes = (size_t)fmin(2 * pow(SMOOTHING_SECONDS / step, 2), 1000);
    for (size_t pass = 0; pass < 4 * passes; pass++) {
        double *values = grid + pass % 4;
        double before = values[0];
        for (size_t i = 4; i < 4 * steps; i += 4) {
            double own = values[i];
            values[i] = (before + 2 * own + values[i + 4]) / 4;
            before = own;
        }
    }
    for (size_t i = 0; i <= last; i++) {
        double place = ((double)times[i] - times[0]) / step;
        size_t cell = (size_t)kiln_clamp(floor(place), 0, (double)steps - 1);
        mix_points(grid + 4 * cell, place - (double)cell, p->points + 4 * i);
    }
    return true;
}

static bool replace_keys(const path *p, uint32_t node, kiln_property property, const float *values)
{
    kiln_track *track = kiln_require_track(p->m, node, property);
    size_t width = property == KILN_ROTATION ? 4 : 3;
    kiln_key_list keys;
    bool ok = track && kiln_start_keys(&keys, p->m->ctx, p->m->scene, width);
    for (size_t i = 0; ok && i < p->times.count; i++) {
        ok = kiln_put_key(&keys, p->times.items[i], values + i * width);
    }
    if (!ok || !kiln_finish_keys(&keys, track)) {
        return false;
    }
    track->interpolation = KILN_LINEAR;
    return true;
}

/* Expresses the motion of a node, whose parent is still, relative to the path. */
static bool remove_path(const path *p, uint32_t node, const kiln_world *parent)
{
    kiln_root_extractor *m = p->m;
    float *translations = kiln_alloc(&m->arena, p->times.count, 7 * sizeof(float));
    if (!translations) {
        return false;
    }
    float *rotations = translations + 3 * p->times.count;
    kiln_matrix inverse = kiln_matrix_inverse(&parent->matrix);
    kiln_vec3 start = m->mode == KILN_ROOT_MOTION_ROOT ? (kiln_vec3){0} : kiln_vec3_of(p->points);
    for (size_t i = 0; i < p->times.count; i++) {
        kiln_transform local =
            kiln_sample_node(&m->scene->nodes[node], &m->tracks[node], p->times.items[i]);
        kiln_world world = kiln_world_below(parent, &local);
        kiln_quat undo = kiln_quat_from_axis_angle(p->up, -p->points[4 * i + 3]);
        kiln_vec3 position = kiln_quat_rotate(
            undo, kiln_subtract(kiln_world_position(&world), kiln_vec3_of(p->points + 4 * i)));
        kiln_vec3_store_floats(kiln_transform_point(&inverse, kiln_add(position, start)),
                               translations + 3 * i);
        kiln_quat rotation =
            kiln_quat_relative(parent->rotation, kiln_quat_multiply(undo, world.rotation));
        kiln_quat_store_floats(kiln_quat_mirrored(kiln_quat_normalized(rotation), parent->signs),
                               rotations + 4 * i);
    }
    return replace_keys(p, node, KILN_TRANSLATION, translations) &&
           replace_keys(p, node, KILN_ROTATION, rotations);
}

static bool record_root_keys(const path *p, uint32_t root)
{
    kiln_arena *scratch = &p->m->ctx->scratch;
    uint32_t count = (uint32_t)p->times.count;
    kiln_root_keys *keys = kiln_alloc(scratch, 1, sizeof *keys);
    float *times = kiln_duplicate(scratch, p->times.items, count, sizeof *times);
    float *values = kiln_alloc(scratch, count, 7 * sizeof *values);
    if (!keys || !times || !values) {
        return false;
    }
    *keys =
        (kiln_root_keys){{0, KILN_TRANSLATION, KILN_LINEAR, count, times, values},
                         {0, KILN_ROTATION, KILN_LINEAR, count, times, values + 3 * (size_t)count}};
    for (size_t i = 0; i < count; i++) {
        kiln_vec3_store_floats(kiln_vec3_of(p->points + 4 * i), keys->translation.values + 3 * i);
        kiln_quat_store_floats(kiln_quat_from_axis_angle(p->up, p->points[4 * i + 3]),
                               keys->rotation.values + 4 * i);
    }
    p->m->keys[root] = keys;
    return true;
}

static bool moves(const kiln_root_extractor *m, uint32_t node)
{
    return kiln_property_changes(m, node, KILN_TRANSLATION) ||
           kiln_property_changes(m, node, KILN_ROTATION) ||
           kiln_property_changes(m, node, KILN_SCALE);
}

/* The topmost node of the chain that moves loses the path, as do the branches above it. */
static bool remove_tree_path(path *p, uint32_t root)
{
    kiln_root_extractor *m = p->m;
    size_t depth = 0;
    for (uint32_t n = m->hips[root]; n != KILN_NONE; n = m->scene->nodes[n].parent) {
        depth++;
    }
    if (!KILN_RESERVE(&m->arena, &p->chain, depth)) {
        return false;
    }
    p->chain.count = depth;
    size_t top = depth;
    for (uint32_t n = m->hips[root]; n != KILN_NONE; n = m->scene->nodes[n].parent) {
        p->chain.items[--depth] = n;
        top = moves(m, n) ? depth : top;
    }
    if (top == p->chain.count) {
        return true;
    }
    bool ok =
        kiln_check_key_limit(m->ctx, m->scene,
                             kiln_saturated_size((uint64_t)p->times.count * p->chain.count)) &&
        trace_hips(p) && smooth_path(p);
    for (size_t i = 0; ok && i < top; i++) {
        kiln_world parent = world_at(p, i + 1, 0);
        for (uint32_t n = m->first_children[p->chain.items[i]]; ok && n != KILN_NONE;
             n = m->next_siblings[n]) {
            ok = n == p->chain.items[i + 1] || !kiln_follows_hips(m, n) ||
                 remove_path(p, n, &parent);
        }
    }
    kiln_world parent = world_at(p, top, 0);
    return ok && remove_path(p, p->chain.items[top], &parent) &&
           (m->mode != KILN_ROOT_MOTION_ROOT || record_root_keys(p, root));
}

bool kiln_remove_paths(kiln_root_extractor *m)
{
    path p = {.m = m, .up = kiln_axis_vector(m->scene->space.up)};
    bool ok = kiln_list_sample_times(&m->arena, m->scene, &m->scene->clips[m->clip], &p.times);
    for (size_t i = 0; ok && p.times.count > 1 && i < m->chains.count; i++) {
        uint32_t node = m->chains.items[i];
        p.chain.count = 0;
        ok = m->roots[node] != node || remove_tree_path(&p, node);
    }
    return ok;
}
