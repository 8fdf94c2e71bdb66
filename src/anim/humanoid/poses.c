/* Choosing the pose in which a skeleton is measured. A rest pose may be a frame of a clip, or in a
 * BVH file no pose of a body at all, so the bind pose and the clips are tried too. */
#include "anim/humanoid/body.h"

enum { FIRST_FRAME = 2 };

/* The cost up to which a rest or bind pose is taken without looking at the clips. */
static const double NEUTRAL_ENOUGH = 0.6;

/* The skin with the most joints; NULL if there is none, or if a scale mirrors one of its joints. */
static const kiln_skin *main_skin(const kiln_body *body)
{
    const kiln_skin *best = NULL;
    for (uint32_t s = 0; s < body->scene->skin_count; s++) {
        const kiln_skin *skin = &body->scene->skins[s];
        if (body->nodes[skin->joints[0]].is_joint &&
            (!best || skin->joint_count > best->joint_count)) {
            best = skin;
        }
    }
    for (uint32_t i = 0; best && i < best->joint_count; i++) {
        kiln_vec3 signs = body->rest[best->joints[i]].signs;
        if (signs.x + signs.y + signs.z < 3 ||
            !(kiln_matrix_determinant(&best->inverse_binds[i]) > 0)) {
            return NULL;
        }
    }
    return best;
}

static bool take_bind_pose(kiln_body *body, kiln_arena *scratch, const kiln_skin *skin)
{
    bool *is_bound = kiln_alloc_zeroed(scratch, body->scene->node_count, sizeof *is_bound);
    if (!is_bound) {
        return false;
    }
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_matrix bind = kiln_matrix_inverse(&skin->inverse_binds[i]);
        kiln_transform parts;
        kiln_matrix_decompose(&bind, &parts);
        body->pose[skin->joints[i]] = kiln_world_below(NULL, &parts);
        is_bound[skin->joints[i]] = true;
    }
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        /* Exporters give joints without weights any bind matrix. */
        uint32_t parent = body->scene->nodes[n].parent;
        bool follows =
            !body->nodes[n].deforms && parent != KILN_NONE && body->nodes[parent].deforms;
        if (!is_bound[n] || follows) {
            kiln_update_world(body->pose, body->scene, NULL, n, 0);
        }
    }
    return true;
}

static bool take_frame(kiln_body *body, kiln_arena *scratch, const kiln_clip *clip, double fraction)
{
    const kiln_node_tracks *tracks = kiln_index_tracks(scratch, body->scene, clip);
    double time = kiln_clip_duration(clip) * fraction;
    for (uint32_t n = 0; tracks && n < body->scene->node_count; n++) {
        kiln_update_world(body->pose, body->scene, tracks, n, time);
    }
    return tracks != NULL;
}

bool kiln_take_pose(kiln_body *body, size_t index, bool *exists)
{
    const kiln_scene *scene = body->scene;
    kiln_arena scratch = {.budget = body->arena->budget};
    bool ok = true;
    body->pose_source = index < FIRST_FRAME ? (kiln_pose_source)index : KILN_CLIP_POSE;
    if (body->pose_source == KILN_REST_POSE) {
        *exists = true;
        memcpy(body->pose, body->rest, scene->node_count * sizeof *body->pose);
    } else if (body->pose_source == KILN_BIND_POSE) {
        const kiln_skin *skin = main_skin(body);
        *exists = skin != NULL;
        ok = !skin || take_bind_pose(body, &scratch, skin);
    } else {
        size_t frames =
            (size_t)(KILN_CANDIDATE_POSES - FIRST_FRAME) / (scene->clip_count > 1 ? 2U : 1U);
        size_t clip = (index - FIRST_FRAME) / frames;
        *exists = clip < scene->clip_count;
        ok = !*exists || take_frame(body, &scratch, &scene->clips[clip],
                                    (double)((index - FIRST_FRAME) % frames) / (double)frames);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static kiln_vec3 bone_between(const kiln_body *body, const kiln_world *pose, size_t from, size_t to)
{
    return kiln_subtract(kiln_world_position(&pose[body->joints[to]]),
                         kiln_world_position(&pose[body->joints[from]]));
}

/* How far the direction of a left bone is from the mirror image of its twin's. */
static double asymmetry(const kiln_body *body, const kiln_world *pose, size_t bone, kiln_vec3 left)
{
    size_t twin = kiln_on_side(bone, 1);
    kiln_vec3 own = kiln_direction_of(bone_between(body, pose, bone, bone + 1));
    kiln_vec3 other = kiln_direction_of(bone_between(body, pose, twin, twin + 1));
    other = kiln_subtract(other, kiln_scaled(left, 2 * kiln_dot(other, left)));
    return kiln_length(kiln_subtract(own, other));
}

double kiln_pose_cost(const kiln_body *body, const kiln_world *pose)
{
    kiln_vec3 down = kiln_subtract(kiln_centre_of(body, pose, KILN_BONE_LEFT_UPPER_LEG),
                                   kiln_centre_of(body, pose, KILN_BONE_LEFT_UPPER_ARM));
    kiln_vec3 left = kiln_direction_of(kiln_span_across(body, pose, KILN_BONE_LEFT_UPPER_LEG));
    double alignment =
        kiln_cosine_between(left, kiln_span_across(body, pose, KILN_BONE_LEFT_UPPER_ARM));
    if (!(alignment > 0.3)) {
        return INFINITY;
    }
    double cost = 4 * (1 - alignment);
    for (size_t side = 0; side < 2; side++) {
        size_t thigh = kiln_on_side(KILN_BONE_LEFT_UPPER_LEG, side);
        double uprightness = kiln_cosine_between(down, bone_between(body, pose, thigh, thigh + 2));
        if (!(uprightness > 0.45)) {
            return INFINITY;
        }
        cost += 1 - uprightness;
        cost += (1 - kiln_cosine_between(bone_between(body, pose, thigh, thigh + 1),
                                         bone_between(body, pose, thigh + 1, thigh + 2))) /
                2;
    }
    return cost + (asymmetry(body, pose, KILN_BONE_LEFT_UPPER_LEG, left) +
                   asymmetry(body, pose, KILN_BONE_LEFT_LOWER_LEG, left) +
                   asymmetry(body, pose, KILN_BONE_LEFT_UPPER_ARM, left)) /
                      2;
}

bool kiln_choose_pose(kiln_body *body)
{
    size_t best = 0;
    double lowest = INFINITY;
    bool exists = false;
    for (size_t i = 0; i < KILN_CANDIDATE_POSES && !(i == FIRST_FRAME && lowest < NEUTRAL_ENOUGH);
         i++) {
        if (!kiln_take_pose(body, i, &exists)) {
            return false;
        }
        /* The margin keeps an earlier pose that is as good. */
        double cost = exists ? kiln_pose_cost(body, body->pose) : INFINITY;
        if (cost + 0.02 < lowest) {
            lowest = cost;
            best = i;
        }
    }
    body->found = isfinite(lowest);
    if (!kiln_take_pose(body, best, &exists)) {
        return false;
    }
    kiln_measure_reaches(body);
    return true;
}

kiln_quat kiln_body_rotation(const kiln_body *body, const kiln_world *pose)
{
    kiln_vec3 up =
        kiln_direction_of(kiln_subtract(kiln_centre_of(body, pose, KILN_BONE_LEFT_UPPER_ARM),
                                        kiln_centre_of(body, pose, KILN_BONE_LEFT_FOOT)));
    /* A character may lean or stoop, and still stands on a level floor. */
    kiln_vec3 axis = kiln_nearest_axis(up);
    up = kiln_dot(up, axis) > cos(kiln_radians(30)) ? axis : kiln_normalized(up, axis);
    return kiln_quat_of_axes(kiln_span_across(body, pose, KILN_BONE_LEFT_UPPER_LEG), up);
}
