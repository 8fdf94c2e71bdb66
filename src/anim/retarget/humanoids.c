/* Moving a clip between two humanoids, frame by frame. The first pass takes the source's anatomical
 * rotations; the feet are then planted; and the second pass turns the result into local keys. */
#include "anim/editing.h"
#include "anim/frames.h"
#include "anim/retarget/links.h"
#include "base/sizes.h"
#include "scene/store.h"

/* What takes a link from the space of its carrier to that of its parent. */
typedef struct parent_space {
    kiln_quat rotation;
    kiln_matrix matrix;
    kiln_vec3 signs;
} parent_space;

typedef struct kiln_humanoid_retargeter {
    const kiln_merger *m;
    kiln_links links;
    parent_space *spaces;        /* by link */
    KILN_LIST(uint32_t) sampled; /* nodes of the source, parents first */
    kiln_world *worlds;          /* by node of the source */
    kiln_quat *rotations;        /* by link, in the current frame */
    kiln_vec3 *positions;
    kiln_vec3 hips_offset; /* from between the thighs, in the hips' anatomical space */
    double scale;
    uint64_t generated_bytes;

    /* Of the current clip. */
    const kiln_node_tracks *tracks;
    kiln_gait gait;
    float **rotation_keys;    /* by link: first anatomical, then local */
    float **translation_keys; /* NULL for a link that keeps its offset */
} retargeter;

static const kiln_link *link_at(const retargeter *r, size_t index)
{
    return &r->links.list.items[index];
}

static parent_space parent_space_of(const retargeter *r, const kiln_link *link)
{
    const kiln_body *body = r->links.target;
    uint32_t parent = body->scene->nodes[link->node].parent;
    kiln_transform carrier = kiln_transform_identity();
    kiln_quat rotation = body->heading;
    if (link->carrier != KILN_NONE) {
        rotation = kiln_quat_multiply(rotation, link_at(r, link->carrier)->rest);
        kiln_vec3_store(kiln_world_position(&body->rest[link_at(r, link->carrier)->node]),
                        carrier.translation);
    }
    kiln_quat_store(rotation, carrier.rotation);
    parent_space space = {rotation, kiln_matrix_of_transform(&carrier), {1, 1, 1}};
    if (parent != KILN_NONE) {
        kiln_matrix inverse = kiln_matrix_inverse(&body->rest[parent].matrix);
        space =
            (parent_space){kiln_quat_relative(body->rest[parent].rotation, rotation),
                           kiln_matrix_multiply(&inverse, &space.matrix), body->rest[parent].signs};
    }
    return space;
}

static kiln_quat source_rotation(const retargeter *r, uint32_t node)
{
    const kiln_body *source = r->links.source;
    return kiln_quat_relative(source->heading,
                              kiln_quat_multiply(r->worlds[node].rotation, source->frames[node]));
}

static kiln_vec3 source_position(const retargeter *r, size_t bone)
{
    const kiln_body *source = r->links.source;
    kiln_vec3 position =
        kiln_unrotate(source->heading, kiln_world_position(&r->worlds[source->joints[bone]]));
    return kiln_scaled(kiln_subtract(position, source->origin), r->scale);
}

static kiln_quat rotation_of(const retargeter *r, const kiln_link *link)
{
    if (link->sources[0] == KILN_NONE) {
        return kiln_quat_multiply(r->rotations[link->anchor],
                                  kiln_quat_relative(link_at(r, link->anchor)->rest, link->rest));
    }
    kiln_quat first = source_rotation(r, link->sources[0]);
    if (link->blend == 0) {
        return first;
    }
    kiln_quat second = source_rotation(r, link->sources[1]);
    if (link->twists) {
        kiln_quat change = kiln_quat_relative(first, second);
        second =
            kiln_quat_multiply(first, kiln_quat_normalized((kiln_quat){change.x, 0, 0, change.w}));
    }
    return kiln_quat_slerp(first, second, link->blend);
}

static void place_link(const retargeter *r, size_t index)
{
    const kiln_link *link = link_at(r, index);
    r->positions[index] = kiln_add(r->positions[link->anchor],
                                   kiln_quat_rotate(r->rotations[link->anchor], link->offset));
}

static void place_hips(const retargeter *r, kiln_vec3 centre)
{
    r->positions[0] = kiln_add(centre, kiln_quat_rotate(r->rotations[0], r->hips_offset));
}

/* The toes' height counts from where they are when the foot is flat. */
static kiln_vec3 toes_of(kiln_vec3 ankle, kiln_quat foot, kiln_vec3 toes)
{
    ankle.y -= toes.y;
    return kiln_add(ankle, kiln_quat_rotate(foot, toes));
}

static void record_foot(const retargeter *r, size_t side, kiln_foot_frame *foot)
{
    const kiln_body *source = r->links.source;
    size_t bone = kiln_on_side(KILN_BONE_LEFT_FOOT, side);
    uint32_t thigh = r->links.legs[side];
    bool has_toes = source->toes[side].z > 0 && r->links.target->toes[side].z > 0;
    for (uint32_t i = 0; i < 3; i++) {
        place_link(r, thigh + i);
    }
    foot->thigh = r->positions[thigh];
    foot->wanted[0] = foot->wanted[1] = source_position(r, bone);
    foot->posed[0] = foot->posed[1] = r->positions[thigh + 2];
    if (has_toes) {
        foot->wanted[1] = toes_of(foot->wanted[0], source_rotation(r, source->joints[bone]),
                                  kiln_scaled(source->toes[side], r->scale));
        foot->posed[1] =
            toes_of(foot->posed[0], r->rotations[thigh + 2], r->links.target->toes[side]);
    }
}

static void sample_frame(const retargeter *r, size_t index)
{
    kiln_gait_frame *frame = &r->gait.frames[index];
    for (size_t i = 0; i < r->sampled.count; i++) {
        kiln_update_world(r->worlds, r->links.source->scene, r->tracks, r->sampled.items[i],
                          r->gait.times[index]);
    }
    for (size_t i = 0; i < r->links.list.count; i++) {
        r->rotations[i] = rotation_of(r, link_at(r, i));
        kiln_quat_store_floats(r->rotations[i], r->rotation_keys[i] + 4 * index);
    }
    frame->hips = kiln_midpoint(source_position(r, KILN_BONE_LEFT_UPPER_LEG),
                                source_position(r, KILN_BONE_RIGHT_UPPER_LEG));
    place_hips(r, frame->hips);
    record_foot(r, 0, &frame->feet[0]);
    record_foot(r, 1, &frame->feet[1]);
}

static void store_local_keys(const retargeter *r, size_t index, size_t frame)
{
    const kiln_link *link = link_at(r, index);
    const parent_space *space = &r->spaces[index];
    bool is_carried = link->carrier != KILN_NONE;
    kiln_quat carrier = is_carried ? r->rotations[link->carrier] : KILN_NO_ROTATION;
    kiln_quat world = kiln_quat_multiply(r->rotations[index],
                                         kiln_quat_inverse(r->links.target->frames[link->node]));
    kiln_quat local = kiln_quat_multiply(space->rotation, kiln_quat_relative(carrier, world));
    kiln_quat_store_floats(kiln_quat_normalized(kiln_quat_mirrored(local, space->signs)),
                           r->rotation_keys[index] + 4 * frame);
    if (r->translation_keys[index]) {
        kiln_vec3 offset = is_carried
                               ? kiln_subtract(r->positions[index], r->positions[link->carrier])
                               : kiln_add(r->positions[index], r->links.target->origin);
        kiln_vec3_store_floats(kiln_transform_point(&space->matrix, kiln_unrotate(carrier, offset)),
                               r->translation_keys[index] + 3 * frame);
    }
}

static void finish_frame(const retargeter *r, size_t index)
{
    const kiln_gait_frame *frame = &r->gait.frames[index];
    size_t count = r->links.list.count;
    for (size_t i = 0; i < count; i++) {
        r->rotations[i] = kiln_quat_of_floats(r->rotation_keys[i] + 4 * index);
    }
    place_hips(r, frame->hips);
    for (size_t side = 0; side < 2; side++) {
        uint32_t thigh = r->links.legs[side];
        const kiln_vec3 bones[] = {link_at(r, thigh + 1)->offset, link_at(r, thigh + 2)->offset};
        place_link(r, thigh);
        kiln_solve_leg(r->rotations + thigh, bones,
                       kiln_subtract(frame->feet[side].goal, r->positions[thigh]));
    }
    for (size_t i = 1; i < count; i++) {
        place_link(r, i);
    }
    for (size_t i = 0; i < count; i++) {
        store_local_keys(r, i, index);
    }
}

/* A character's rest pose shows where its floor is. A bare skeleton's clip corrects that, unless it
 * never comes near it, as when it swims or hangs. */
static bool find_floor(const retargeter *r, kiln_arena *arena, double *height)
{
    const kiln_body *source = r->links.source;
    *height = 0;
    if (source->stands_on_floor && source->pose_source == KILN_REST_POSE &&
        source->nodes[source->pelvis].in_skinned_tree) {
        return true;
    }
    if (!kiln_estimate_floor(arena, &r->gait, height)) {
        return false;
    }
    bool is_far = *height > 0.15 * r->gait.leg_length || *height < -0.35 * r->gait.leg_length;
    *height = source->stands_on_floor && is_far ? 0 : *height;
    return true;
}

static bool is_constant(const float *values, size_t width, size_t count, double tolerance)
{
    for (size_t i = width; i < count * width; i++) {
        if (!(fabs((double)values[i] - values[i % width]) <= tolerance)) {
            return false;
        }
    }
    return true;
}

/* A constant track gets one key, or none if it restates the rest pose. The hips' translation keeps
 * all of its keys, and so the clip's length. */
static bool add_track(const retargeter *r, uint32_t clip, size_t index, kiln_property property)
{
    kiln_scene *scene = r->m->target.scene;
    kiln_track track = {link_at(r, index)->node,
                        property,
                        KILN_LINEAR,
                        (uint32_t)r->gait.count,
                        (float *)r->gait.times,
                        property == KILN_ROTATION ? r->rotation_keys[index]
                                                  : r->translation_keys[index]};
    const kiln_transform *rest = &scene->nodes[track.node].transform;
    size_t width = property == KILN_ROTATION ? 4 : 3;
    double tolerance =
        property == KILN_ROTATION ? 1e-6 : 1e-5 * kiln_length(kiln_vec3_of(rest->translation));
    for (size_t i = 0; i < width * track.key_count; i++) {
        if (!isfinite(track.values[i])) {
            return kiln_fail(r->m->ctx, KILN_ERROR_LIMIT, kiln_in_file(r->m->ctx->name),
                             "would move \"%.200s\" further than a float can hold",
                             scene->nodes[track.node].name);
        }
    }
    kiln_align_rotations(&track);
    if ((index || property == KILN_ROTATION) &&
        is_constant(track.values, width, track.key_count, tolerance)) {
        double change = property == KILN_ROTATION
                            ? kiln_quat_angle_between(kiln_quat_of_floats(track.values),
                                                      kiln_quat_of(rest->rotation)) /
                                  10
                            : kiln_length(kiln_subtract(kiln_vec3_of_floats(track.values),
                                                        kiln_vec3_of(rest->translation)));
        if (change <= tolerance) {
            return true;
        }
        track.key_count = 1;
    }
    return kiln_append_track(r->m->ctx, scene, clip, &track);
}

static bool allocate_frames(retargeter *r, kiln_arena *arena, const kiln_clip *given)
{
    enum { BYTES_PER_KEY = 60 }; /* as JSON */
    kiln_context *ctx = r->m->ctx;
    kiln_times times;
    if (!kiln_list_sample_times(arena, r->links.source->scene, given, &times)) {
        return false;
    }
    size_t keys = kiln_saturated_size((uint64_t)times.count * r->links.list.count);
    r->generated_bytes +=
        (uint64_t)BYTES_PER_KEY * times.count * (r->links.list.count + r->sampled.count);
    if (!kiln_check_key_limit(ctx, r->m->target.scene, keys) ||
        !kiln_check_expansion(ctx, kiln_in_file(ctx->name), "the retargeted clips",
                              r->generated_bytes,
                              r->links.source->scene->store->key_count * sizeof(float))) {
        return false;
    }
    r->gait.times = times.items;
    r->gait.count = times.count;
    r->gait.frames = kiln_alloc(arena, times.count, sizeof *r->gait.frames);
    for (size_t i = 0; i < r->links.list.count; i++) {
        bool slides = !i || link_at(r, i)->anchor != link_at(r, i)->carrier;
        r->rotation_keys[i] = kiln_alloc(arena, times.count, (slides ? 7 : 4) * sizeof(float));
        if (!r->rotation_keys[i]) {
            return false;
        }
        r->translation_keys[i] = slides ? r->rotation_keys[i] + 4 * times.count : NULL;
    }
    return r->gait.frames != NULL;
}

bool kiln_retarget_humanoid(retargeter *r, kiln_arena *arena, const kiln_clip *given,
                            const kiln_node_tracks *tracks, uint32_t clip)
{
    enum { FRAMES_PER_CHECK = 1024 };
    bool moves = false;
    for (uint32_t t = 0; t < given->track_count; t++) {
        const kiln_track *track = &given->tracks[t];
        moves |= track->property != KILN_MORPH_WEIGHTS && r->links.is_sampled[track->node];
    }
    if (!moves) {
        return true;
    }
    r->tracks = tracks;
    bool ok = allocate_frames(r, arena, given);
    for (size_t i = 0; ok && i < r->gait.count; i++) {
        sample_frame(r, i);
        ok = i % FRAMES_PER_CHECK || kiln_check_cancel(r->m->ctx);
    }
    double floor_height = 0;
    if (!ok || !find_floor(r, arena, &floor_height)) {
        return false;
    }
    kiln_plant_feet(&r->gait, floor_height);
    for (size_t i = 0; i < r->gait.count; i++) {
        finish_frame(r, i);
    }
    for (size_t i = 0; ok && i < r->links.list.count; i++) {
        ok = (!r->translation_keys[i] || add_track(r, clip, i, KILN_TRANSLATION)) &&
             add_track(r, clip, i, KILN_ROTATION);
    }
    return ok;
}

/* Only a joint's first link is a pair that a map could state. */
static bool report_pairs(const retargeter *r)
{
    const kiln_merger *m = r->m;
    bool *is_reported =
        kiln_alloc_zeroed(&m->ctx->scratch, m->source.scene->node_count, sizeof *is_reported);
    for (size_t bone = KILN_BONE_LEFT_SHOULDER; is_reported && bone < KILN_BONE_COUNT; bone++) {
        if (r->links.source->joints[bone] != KILN_NONE) {
            is_reported[r->links.source->joints[bone]] = true;
        }
    }
    bool ok = is_reported != NULL;
    for (size_t i = 0; ok && i < r->links.list.count; i++) {
        const kiln_link *link = link_at(r, i);
        uint32_t given = link->sources[0];
        if (given == KILN_NONE || link->blend != 0) {
            continue;
        }
        bool is_same_bone = false;
        for (size_t bone = KILN_BONE_LEFT_SHOULDER; bone < KILN_BONE_COUNT; bone++) {
            is_same_bone |= r->links.source->joints[bone] == given &&
                            r->links.target->joints[bone] == link->node;
        }
        ok = (is_reported[given] && !is_same_bone) || kiln_report_pair(m, given, link->node);
        is_reported[given] = true;
    }
    return ok;
}

static bool stretches(const kiln_track *track)
{
    for (size_t i = 3; track->property == KILN_SCALE && i < 3 * (size_t)track->key_count; i++) {
        if (fabsf(track->values[i] - track->values[i % 3]) > 0.05F * fabsf(track->values[i % 3])) {
            return true;
        }
    }
    return false;
}

/* Controls and end joints move no vertex, so nothing is lost with them. */
static bool warn_of_lost_motion(const retargeter *r)
{
    const kiln_merger *m = r->m;
    const kiln_body *source = r->links.source;
    const kiln_scene *scene = source->scene;
    bool *is_lost = kiln_alloc_zeroed(&m->ctx->scratch, scene->node_count, sizeof *is_lost);
    for (uint32_t c = 0; is_lost && c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            const kiln_skeleton_node *node = &source->nodes[track->node];
            bool is_seen =
                node->deforms
                    ? !(node->words & (KILN_WORD_CONTROL | KILN_WORD_END | KILN_WORD_TWIST))
                    : scene->nodes[track->node].mesh != KILN_NONE ||
                          scene->nodes[track->node].camera != KILN_NONE;
            kiln_warn_about(
                m->ctx, KILN_WARNING_DROPPED, kiln_in_file(m->ctx->name), NULL,
                r->links.is_sampled[track->node] && stretches(track),
                "the model keeps its own bone lengths, so the scaling of \"%.200s\" is left out",
                scene->nodes[track->node].name);
            is_lost[track->node] |= track->property != KILN_MORPH_WEIGHTS && is_seen &&
                                    !r->links.is_sampled[track->node] &&
                                    !kiln_track_is_constant(scene, track);
        }
    }
    return is_lost && kiln_warn_of_unmatched(m, scene, is_lost, "this file's");
}

static void warn_of_swapped_names(const kiln_merger *m, const kiln_body *body, const char *whose)
{
    kiln_warn_about(m->ctx, KILN_WARNING_REPAIRED, kiln_in_file(m->ctx->name), whose,
                    body->has_swapped_names,
                    "%s toes show that \"%.200s\" is its left leg, whatever its name says", whose,
                    body->scene->nodes[body->joints[KILN_BONE_LEFT_UPPER_LEG]].name);
}

retargeter *kiln_start_humanoid_retargeting(const kiln_merger *m)
{
    kiln_arena *scratch = &m->ctx->scratch;
    retargeter *r = kiln_alloc_zeroed(scratch, 1, sizeof *r);
    if (!r || !kiln_link_bodies(m, &r->links)) {
        return NULL;
    }
    const kiln_body *target = r->links.target;
    size_t count = r->links.list.count;
    r->m = m;
    r->spaces = kiln_alloc(scratch, count, sizeof *r->spaces);
    r->worlds = kiln_alloc(scratch, m->source.scene->node_count, sizeof *r->worlds);
    r->rotations = kiln_alloc(scratch, count, sizeof *r->rotations);
    r->positions = kiln_alloc(scratch, count, sizeof *r->positions);
    r->rotation_keys = kiln_alloc(scratch, 2 * count, sizeof *r->rotation_keys);
    if (!r->spaces || !r->worlds || !r->rotations || !r->positions || !r->rotation_keys) {
        return NULL;
    }
    r->translation_keys = r->rotation_keys + count;
    for (uint32_t n = 0; n < m->source.scene->node_count; n++) {
        if (r->links.is_sampled[n] && !KILN_APPEND(scratch, &r->sampled, n)) {
            return NULL;
        }
    }
    for (size_t i = 0; i < count; i++) {
        r->spaces[i] = parent_space_of(r, link_at(r, i));
    }
    r->hips_offset = kiln_scaled(
        kiln_add(link_at(r, r->links.legs[0])->offset, link_at(r, r->links.legs[1])->offset), -0.5);
    r->scale = target->leg_length / r->links.source->leg_length;
    r->gait.leg_length = target->leg_length;
    warn_of_swapped_names(m, r->links.source, "this file's");
    warn_of_swapped_names(m, target, "the model's");
    return warn_of_lost_motion(r) && report_pairs(r) ? r : NULL;
}
