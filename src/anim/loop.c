/* Closing a clip into a loop. Each end takes half of the difference between the two, and that
 * offset fades out towards the middle, so the motion keeps its own timing. */
#include "anim/editing.h"
#include "anim/skeleton.h"
#include "anim/world.h"
#include "scene/space.h"
#include "scene/store.h"

static const double MAX_BLEND_SECONDS = 0.4; /* at each end */
static const double BLEND_RATE = 30;

/* A body that moves by less than this part of its own size stands in place. */
static const double MIN_TRAVEL = 0.2;

typedef struct looper {
    kiln_context *ctx;
    kiln_scene *scene;
    double duration;
    double blend;
    kiln_vec3 *travels; /* by node: the part of its translation's change that is kept */
} looper;

static kiln_vec3 own_travel(const kiln_scene *scene, const kiln_world *starts,
                            const kiln_track *track)
{
    uint32_t parent = scene->nodes[track->node].parent;
    kiln_vec3 change =
        kiln_subtract(kiln_vec3_of_floats(track->values + 3 * ((size_t)track->key_count - 1)),
                      kiln_vec3_of_floats(track->values));
    change = parent == KILN_NONE ? change : kiln_transform_vector(&starts[parent].matrix, change);
    return kiln_reject(change, kiln_axis_vector(scene->space.up));
}

/* A walk keeps its travel along the ground, and so do the IK feet beside its hips. */
static bool find_travels(looper *l, const kiln_clip *clip)
{
    const kiln_scene *scene = l->scene;
    kiln_arena *scratch = &l->ctx->scratch;
    const bool *is_joint = kiln_joints_or_moved_nodes(scratch, scene);
    const bool *in_chain = is_joint ? kiln_find_root_chains(scratch, scene, is_joint) : NULL;
    const kiln_node_tracks *tracks = kiln_index_tracks(scratch, scene, clip);
    kiln_world *starts = kiln_alloc(scratch, scene->node_count, sizeof *starts);
    double *sizes = kiln_alloc_zeroed(scratch, scene->node_count, sizeof *sizes);
    kiln_vec3 *below = kiln_alloc_zeroed(scratch, scene->node_count, sizeof *below);
    l->travels = kiln_alloc_zeroed(scratch, scene->node_count, sizeof *l->travels);
    if (!in_chain || !tracks || !starts || !sizes || !below || !l->travels) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        kiln_update_world(starts, scene, tracks, n, 0);
    }
    for (uint32_t n = scene->node_count; n-- > 0;) {
        uint32_t parent = scene->nodes[n].parent;
        if (in_chain[n] && tracks[n].of[KILN_TRANSLATION]) {
            kiln_vec3 travel = own_travel(scene, starts, tracks[n].of[KILN_TRANSLATION]);
            l->travels[n] = sizes[n] > 0 && kiln_length(travel) > MIN_TRAVEL * sizes[n]
                                ? travel
                                : (kiln_vec3){0};
        }
        if (parent != KILN_NONE) {
            double length = kiln_length(kiln_subtract(kiln_world_position(&starts[n]),
                                                      kiln_world_position(&starts[parent])));
            sizes[parent] = fmax(sizes[parent], sizes[n] + (in_chain[n] ? 0 : length));
            below[parent] = in_chain[n] ? kiln_add(below[n], l->travels[n]) : below[parent];
        }
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        if (parent == KILN_NONE || !tracks[n].of[KILN_TRANSLATION]) {
            continue;
        }
        kiln_vec3 travel = own_travel(scene, starts, tracks[n].of[KILN_TRANSLATION]);
        if (!in_chain[n] &&
            kiln_length(kiln_subtract(travel, below[parent])) < kiln_length(travel)) {
            l->travels[n] = below[parent];
        }
        kiln_matrix inverse = kiln_matrix_inverse(&starts[parent].matrix);
        l->travels[n] = kiln_transform_vector(&inverse, l->travels[n]);
    }
    return true;
}

/* The track's own keys, and frames at both ends for the offset to fade over. */
static bool put_blend_keys(const looper *l, kiln_key_list *keys, const kiln_track *track)
{
    size_t steps = (size_t)fmax(ceil(l->blend * BLEND_RATE), 2);
    size_t key = 0;
    bool ok = true;
    for (size_t i = 0; ok && i <= 2 * steps + 1; i++) {
        double time = i <= steps
                          ? l->blend * (double)i / (double)steps
                          : l->duration - l->blend * (double)(2 * steps + 1 - i) / (double)steps;
        for (; ok && key < track->key_count && track->times[key] < time + 1e-4; key++) {
            ok = kiln_put_key(keys, track->times[key], track->values + key * keys->width);
        }
        bool is_end = i == 0 || i == 2 * steps + 1;
        if (ok && (!keys->times.count || time - keys->times.items[keys->times.count - 1] >
                                             (is_end ? 1e-4 : 0.5 / BLEND_RATE))) {
            ok = kiln_put_sample(keys, time, track, time);
        }
    }
    return ok;
}

static bool close_track(const looper *l, kiln_track *track, size_t width)
{
    const float *first = track->values;
    const float *last = track->values + (track->key_count - 1) * width;
    double travel[3] = {0};
    if (track->property == KILN_TRANSLATION) {
        kiln_vec3_store(l->travels[track->node], travel);
    }
    if (track->interpolation == KILN_STEP || memcmp(first, last, width * sizeof *first) == 0) {
        return true; /* a step is meant to jump */
    }
    kiln_key_list keys;
    if (!kiln_start_keys(&keys, l->ctx, l->scene, width) || !put_blend_keys(l, &keys, track)) {
        return false;
    }
    for (size_t key = 0; key < keys.times.count; key++) {
        double from_start = keys.times.items[key] - keys.times.items[0];
        double to_end = keys.times.items[keys.times.count - 1] - keys.times.items[key];
        double share =
            (kiln_smooth_step(to_end, 0, l->blend) - kiln_smooth_step(from_start, 0, l->blend)) / 2;
        float *value = keys.values.items + key * width;
        if (track->property == KILN_ROTATION) {
            kiln_quat change =
                kiln_quat_relative(kiln_quat_of_floats(first), kiln_quat_of_floats(last));
            kiln_quat offset = kiln_quat_slerp(
                KILN_NO_ROTATION, share < 0 ? kiln_quat_inverse(change) : change, fabs(share));
            kiln_quat_store_floats(kiln_quat_multiply(kiln_quat_of_floats(value), offset), value);
            continue;
        }
        for (size_t i = 0; i < width; i++) {
            value[i] += (float)(share * ((double)last[i] - first[i] - (i < 3 ? travel[i] : 0)));
        }
    }
    return kiln_finish_keys(&keys, track);
}

bool kiln_loop_clip(kiln_scene *scene, uint32_t clip, kiln_error *err)
{
    kiln_context ctx;
    looper l = {.ctx = &ctx, .scene = scene};
    bool ok = kiln_start_edit(&ctx, scene, clip) && find_travels(&l, &scene->clips[clip]);
    l.duration = ok ? kiln_clip_duration(&scene->clips[clip]) : 0;
    l.blend = fmin(MAX_BLEND_SECONDS, l.duration / 3);
    for (size_t i = 0; ok && l.duration > 0 && i < kiln_count_all_tracks(&scene->clips[clip]);
         i++) {
        size_t width = 0;
        kiln_track track = kiln_get_any_track(scene, &scene->clips[clip], i, &width);
        ok = kiln_check_cancel(&ctx) && close_track(&l, &track, width);
        kiln_set_any_track(&scene->clips[clip], i, &track);
    }
    return kiln_context_finish(&ctx, ok, err);
}
