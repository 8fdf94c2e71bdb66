/* Moving a clip between joints that are paired by name. In the world, a joint rotates as its
 * partner does, times its frame. Between a joint and the matched one above it, either rig may have
 * nodes of its own. */
#include "anim/keys.h"
#include "anim/retarget/merge.h"
#include "anim/sampler.h"
#include "anim/skeleton.h"
#include "scene/space.h"
#include "scene/store.h"

typedef struct follower {
    const kiln_merger *m;
    const kiln_node_tracks *tracks; /* of the source */
    uint32_t joint;
    uint32_t partner;
    uint32_t
        top; /* the source's node at which the chain down to the partner starts, or KILN_NONE */

    /* From the space of `top` to that of the joint's parent. */
    kiln_quat rotation;
    kiln_matrix to_parent;
    size_t axes[3]; /* the partner's axis that lies along each of the joint's */
    bool is_copy;   /* the partner's transforms serve as they are */
} follower;

static bool is_below(const kiln_scene *scene, uint32_t node, uint32_t top)
{
    while (node != KILN_NONE && node > top) {
        node = scene->nodes[node].parent;
    }
    return node == top;
}

static kiln_matrix matrix_of_rotation(kiln_quat rotation, double size)
{
    kiln_transform transform = {.scale = {size, size, size}};
    kiln_quat_store(rotation, transform.rotation);
    return kiln_matrix_of_transform(&transform);
}

/* Where the node above a rig stands on the ground. */
static kiln_vec3 standing_point(const kiln_rig *rig, uint32_t node, kiln_vec3 up)
{
    uint32_t parent = rig->scene->nodes[node].parent;
    kiln_vec3 point = parent == KILN_NONE ? (kiln_vec3){0} : kiln_column(&rig->worlds[parent], 3);
    return kiln_subtract(point, kiln_scaled(up, kiln_dot(point, up)));
}

static void find_parent_space(follower *f, uint32_t above)
{
    const kiln_merger *m = f->m;
    const kiln_rig *target = &m->target;
    uint32_t parent = target->scene->nodes[f->joint].parent;
    kiln_quat inverse = {0, 0, 0, 1};
    double size = m->travel_scale;
    if (above != KILN_NONE) {
        inverse = kiln_quat_inverse(m->fits[above].frame);
        size *= kiln_world_size(&m->source, f->top) / kiln_world_size(target, above);
    }
    f->rotation = inverse;
    f->to_parent = matrix_of_rotation(inverse, size);
    if (above == KILN_NONE) {
        kiln_vec3 up = kiln_axis_vector(target->scene->space.up);
        kiln_vec3 shift =
            kiln_subtract(standing_point(target, f->joint, up),
                          kiln_scaled(standing_point(&m->source, f->partner, up), size));
        kiln_vec3_store(shift, f->to_parent.m + 12);
    }
    if (parent != above) {
        kiln_matrix between = kiln_matrix_inverse(&target->worlds[parent]);
        inverse = kiln_quat_inverse(target->rotations[parent]);
        if (above != KILN_NONE) {
            between = kiln_matrix_multiply(&between, &target->worlds[above]);
            inverse = kiln_quat_multiply(inverse, target->rotations[above]);
        }
        f->rotation = kiln_quat_multiply(inverse, f->rotation);
        f->to_parent = kiln_matrix_multiply(&between, &f->to_parent);
    }
}

static follower start_follower(const kiln_merger *m, const kiln_node_tracks *tracks, uint32_t joint)
{
    follower f = {.m = m, .tracks = tracks, .joint = joint, .partner = m->target.partners[joint]};
    uint32_t above = m->fits[joint].above;
    f.top = above == KILN_NONE ? KILN_NONE : m->target.partners[above];
    if (above != KILN_NONE && !is_below(m->source.scene, f.partner, f.top)) { /* the trees differ */
        f.top = m->source.scene->nodes[f.partner].parent;
        above = f.top == KILN_NONE ? KILN_NONE : above;
    }
    find_parent_space(&f, above);
    f.is_copy = m->is_same_rig && m->target.scene->nodes[joint].parent == above &&
                m->source.scene->nodes[f.partner].parent == f.top;
    kiln_matrix frame = matrix_of_rotation(m->fits[joint].frame, 1);
    for (size_t i = 0; i < 3; i++) {
        const double *axis = frame.m + 4 * i;
        f.axes[i] = fabs(axis[1]) > fabs(axis[0]) ? 1 : 0;
        f.axes[i] = fabs(axis[2]) > fabs(axis[f.axes[i]]) ? 2 : f.axes[i];
    }
    return f;
}

/* The joint's transform for one of its partner's, with the nodes between as they are at `time`. */
static kiln_transform follow(const follower *f, kiln_transform given, double time)
{
    if (f->is_copy) {
        return given;
    }
    const kiln_merger *m = f->m;
    const kiln_node *nodes = m->source.scene->nodes;
    const kiln_transform *rest = &m->target.scene->nodes[f->joint].transform;
    kiln_vec3 position = kiln_vec3_of(given.translation);
    kiln_quat rotation = kiln_quat_multiply(kiln_quat_of(given.rotation), m->fits[f->joint].frame);
    for (uint32_t n = nodes[f->partner].parent; n != f->top; n = nodes[n].parent) {
        kiln_transform between = kiln_sample_node(&nodes[n], &f->tracks[n], time);
        kiln_matrix matrix = kiln_matrix_of_transform(&between);
        position = kiln_transform_point(&matrix, position);
        rotation = kiln_quat_multiply(kiln_quat_of(between.rotation), rotation);
    }
    kiln_transform result = *rest;
    if (m->is_same_body || m->fits[f->joint].in_root_chain) {
        kiln_vec3_store(kiln_transform_point(&f->to_parent, position), result.translation);
    }
    kiln_quat_store(kiln_quat_multiply(f->rotation, rotation), result.rotation);
    for (size_t i = 0; i < 3; i++) {
        double usual = nodes[f->partner].transform.scale[f->axes[i]];
        result.scale[i] = given.scale[f->axes[i]] * (usual != 0 ? rest->scale[i] / usual : 1);
    }
    return result;
}

static void evaluate(void *source, double time, bool before, double *values)
{
    time = before ? nextafterf((float)time, -1) : time;
    const follower *f = source;
    kiln_transform result = follow(
        f, kiln_sample_node(&f->m->source.scene->nodes[f->partner], &f->tracks[f->partner], time),
        time);
    kiln_transform_to_row(&result, values);
}

static bool has_transform_tracks(const kiln_node_tracks *tracks)
{
    return tracks->of[KILN_TRANSLATION] || tracks->of[KILN_ROTATION] || tracks->of[KILN_SCALE];
}

static bool moves_between(const follower *f)
{
    const kiln_node *nodes = f->m->source.scene->nodes;
    uint32_t n = nodes[f->partner].parent;
    while (n != f->top && !has_transform_tracks(&f->tracks[n])) {
        n = nodes[n].parent;
    }
    return n != f->top;
}

/* The motion of the nodes between is folded into the joint's own. */
static bool add_folded(follower *f, kiln_arena *arena, uint32_t clip)
{
    KILN_LIST(kiln_key_time) key_times = {0};
    for (uint32_t n = f->partner; n != f->top; n = f->m->source.scene->nodes[n].parent) {
        for (size_t property = 0; property <= KILN_SCALE; property++) {
            const kiln_track *track = f->tracks[n].of[property];
            for (size_t i = 0; track && i < track->key_count; i++) {
                kiln_key_time key_time = {track->times[i], track->interpolation == KILN_STEP, true};
                if (!KILN_APPEND(arena, &key_times, key_time)) {
                    return false;
                }
            }
        }
    }
    kiln_motion motion = {.node = f->joint,
                          .evaluate = evaluate,
                          .source = f,
                          .key_times = key_times.items,
                          .key_time_count = key_times.count};
    return kiln_add_motion(f->m->ctx, f->m->target.scene, (kiln_clip_span){clip, 0, INFINITY},
                           &motion);
}

static bool differs_from_rest(const follower *f, kiln_property property, kiln_transform *value)
{
    kiln_transform rest = f->m->target.scene->nodes[f->joint].transform;
    if (property == KILN_ROTATION) {
        return kiln_quat_angle_between(kiln_quat_of(rest.rotation), kiln_quat_of(value->rotation)) >
               1e-5;
    }
    kiln_vec3 usual = kiln_vec3_of(kiln_property_of(&rest, property));
    return kiln_length(kiln_subtract(usual, kiln_vec3_of(kiln_property_of(value, property)))) >
           1e-4 * kiln_length(usual);
}

/* Exporters key every translation, with the noise of their matrices. */
static bool slides(const kiln_merger *m, const kiln_track *track)
{
    const kiln_scene *source = m->source.scene;
    double metres = kiln_world_size(&m->source, source->nodes[track->node].parent) *
                    source->space.metres_per_unit;
    double furthest = 0;
    for (size_t key = 1; key < track->key_count; key++) {
        furthest =
            fmax(furthest, kiln_length(kiln_subtract(kiln_vec3_of_floats(track->values + 3 * key),
                                                     kiln_vec3_of_floats(track->values))));
    }
    return furthest * metres > 1e-3;
}

/* What the clip leaves alone rests as in the source, which takes a key if the target differs. */
static bool add_property(const follower *f, kiln_arena *arena, uint32_t clip,
                         kiln_property property)
{
    const kiln_merger *m = f->m;
    const kiln_track *given = f->tracks[f->partner].of[property];
    kiln_transform rest = m->source.scene->nodes[f->partner].transform;
    kiln_transform still = follow(f, rest, 0);
    bool keeps_length =
        property == KILN_TRANSLATION && !m->is_same_body && !m->fits[f->joint].in_root_chain;
    if (keeps_length && given && slides(m, given)) {
        kiln_warn(
            m->ctx, KILN_WARNING_DROPPED, kiln_in_file(m->ctx->name),
            "was made on another body, and the model keeps its own bone lengths, so \"%.200s\" "
            "turns but does not slide",
            m->source.scene->nodes[given->node].name);
    }
    if (keeps_length || (!given && !differs_from_rest(f, property, &still))) {
        return true;
    }
    size_t width = property == KILN_ROTATION ? 4 : 3;
    kiln_track track =
        given ? *given : (kiln_track){.property = property, .key_count = 1, .times = &(float){0}};
    track.node = f->joint;
    track.values = kiln_alloc(arena, track.key_count, width * sizeof(float));
    for (size_t key = 0; track.values && key < track.key_count; key++) {
        for (size_t i = 0; given && i < width; i++) {
            kiln_property_of(&rest, property)[i] = given->values[key * width + i];
        }
        kiln_transform result = follow(f, rest, 0);
        for (size_t i = 0; i < width; i++) {
            track.values[key * width + i] = (float)kiln_property_of(&result, property)[i];
        }
    }
    return track.values && kiln_append_track(m->ctx, m->target.scene, clip, &track);
}

/* A prop or a camera that the clip does not move stays where the model has it. */
static bool is_prop(const kiln_node *node)
{
    return node->mesh != KILN_NONE || node->camera != KILN_NONE || node->light != KILN_NONE;
}

static bool add_joint(const kiln_merger *m, kiln_arena *arena, const kiln_node_tracks *tracks,
                      uint32_t clip, uint32_t joint)
{
    follower f = start_follower(m, tracks, joint);
    if (moves_between(&f)) {
        return add_folded(&f, arena, clip);
    }
    if (!has_transform_tracks(&tracks[f.partner]) && is_prop(&m->target.scene->nodes[joint])) {
        return true;
    }
    return add_property(&f, arena, clip, KILN_TRANSLATION) &&
           add_property(&f, arena, clip, KILN_ROTATION) &&
           add_property(&f, arena, clip, KILN_SCALE);
}

typedef KILN_LIST(uint32_t) joint_list;

/* The joints that a clip can affect, so that the work for a clip is linear in its tracks. */
typedef struct kiln_followers {
    const kiln_merger *m;
    joint_list resting_differently; /* they need keys in every clip */
    joint_list *of_source_node;     /* those that its motion reaches */
} kiln_followers;

static bool rests_differently(const follower *f)
{
    kiln_transform still = follow(f, f->m->source.scene->nodes[f->partner].transform, 0);
    return !is_prop(&f->m->target.scene->nodes[f->joint]) &&
           (differs_from_rest(f, KILN_TRANSLATION, &still) ||
            differs_from_rest(f, KILN_ROTATION, &still) ||
            differs_from_rest(f, KILN_SCALE, &still));
}

kiln_followers *kiln_start_retargeting_by_name(const kiln_merger *m)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const kiln_scene *source = m->source.scene;
    kiln_followers *all = kiln_alloc(scratch, 1, sizeof *all);
    joint_list *lists = kiln_alloc_zeroed(scratch, source->node_count, sizeof *lists);
    const kiln_node_tracks *no_tracks =
        kiln_alloc_zeroed(scratch, source->node_count, sizeof *no_tracks);
    bool *is_moved = kiln_alloc_zeroed(scratch, source->node_count, sizeof *is_moved);
    if (!all || !lists || !no_tracks || !is_moved) {
        return NULL;
    }
    *all = (kiln_followers){.m = m, .of_source_node = lists};
    kiln_mark_moved_nodes(source, is_moved);
    for (uint32_t joint = 0; joint < m->target.scene->node_count; joint++) {
        if (!m->target.is_matched[joint]) {
            continue;
        }
        follower f = start_follower(m, no_tracks, joint);
        bool ok = !rests_differently(&f) || KILN_APPEND(scratch, &all->resting_differently, joint);
        for (uint32_t n = f.partner; ok && n != f.top; n = source->nodes[n].parent) {
            ok = !is_moved[n] || KILN_APPEND(scratch, &lists[n], joint);
        }
        if (!ok) {
            return NULL;
        }
    }
    return all;
}

static bool append_joints(kiln_arena *arena, joint_list *list, const joint_list *more)
{
    for (size_t i = 0; i < more->count; i++) {
        if (!KILN_APPEND(arena, list, more->items[i])) {
            return false;
        }
    }
    return true;
}

bool kiln_retarget_by_name(kiln_followers *all, kiln_arena *arena, const kiln_clip *given,
                           const kiln_node_tracks *tracks, uint32_t clip)
{
    joint_list joints = {0};
    bool ok = append_joints(arena, &joints, &all->resting_differently);
    for (uint32_t i = 0; ok && i < given->track_count; i++) {
        ok = append_joints(arena, &joints, &all->of_source_node[given->tracks[i].node]);
    }
    if (!joints.items) {
        return ok;
    }
    joints.count = kiln_sort_unique_nodes(joints.items, joints.count);
    for (size_t i = 0; ok && i < joints.count; i++) {
        ok = add_joint(all->m, arena, tracks, clip, joints.items[i]);
    }
    return ok;
}
