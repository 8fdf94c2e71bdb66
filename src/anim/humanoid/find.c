/* The order in which a humanoid is looked for: a table, then names, then shape. */
#include "anim/humanoid/body.h"
#include "scene/store.h"

/* A larger scene is a level or a crowd, and is not searched. */
enum { MAX_NODES = 100000, MAX_SHAPE_POSES = 6 };

#define FINGER(name) name "Proximal", name "Intermediate", name "Distal"
#define SIDE(side)                                                                                 \
    side "Shoulder", side "UpperArm", side "LowerArm", side "Hand", side "ThumbMetacarpal",        \
        side "ThumbProximal", side "ThumbDistal", FINGER(side "Index"), FINGER(side "Middle"),     \
        FINGER(side "Ring"), FINGER(side "Little"), side "UpperLeg", side "LowerLeg", side "Foot", \
        side "Toes"

static const char *const BONE_NAMES[KILN_BONE_COUNT] = {
    "hips", "spine", "chest", "upperChest", "neck", "head", SIDE("left"), SIDE("right")};

static const kiln_bone LIMB_BONES[] = {KILN_BONE_LEFT_UPPER_ARM, KILN_BONE_LEFT_LOWER_ARM,
                                       KILN_BONE_LEFT_UPPER_LEG, KILN_BONE_LEFT_LOWER_LEG,
                                       KILN_BONE_LEFT_FOOT};

const char *kiln_bone_name(kiln_bone bone)
{
    return (size_t)bone < KILN_BONE_COUNT ? BONE_NAMES[bone] : NULL;
}

static size_t limb_bone(size_t index)
{
    return kiln_on_side(LIMB_BONES[index / 2], index % 2);
}

static bool has_limbs(const kiln_body *body)
{
    for (size_t i = 0; i < 2 * KILN_COUNT_OF(LIMB_BONES); i++) {
        if (body->joints[limb_bone(i)] == KILN_NONE) {
            return false;
        }
    }
    return true;
}

static void clear_joints(uint32_t *joints)
{
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        joints[bone] = KILN_NONE;
    }
}

/* VRM 0 calls the thumb's bones proximal, intermediate and distal. */
static void read_table(kiln_body *body)
{
    uint32_t old_thumbs[2] = {KILN_NONE, KILN_NONE};
    for (uint32_t n = body->scene->node_count; n-- > 0;) {
        const char *name = body->scene->nodes[n].humanoid_bone;
        if (!name || (body->root != KILN_NONE && body->nodes[n].root != body->root)) {
            continue;
        }
        for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
            body->joints[bone] = strcmp(name, BONE_NAMES[bone]) == 0 ? n : body->joints[bone];
        }
        old_thumbs[0] = strcmp(name, "leftThumbIntermediate") == 0 ? n : old_thumbs[0];
        old_thumbs[1] = strcmp(name, "rightThumbIntermediate") == 0 ? n : old_thumbs[1];
    }
    for (size_t side = 0; side < 2; side++) {
        uint32_t *thumb = body->joints + kiln_on_side(KILN_BONE_LEFT_THUMB, side);
        if (thumb[0] == KILN_NONE) {
            thumb[0] = thumb[1];
            thumb[1] = old_thumbs[side];
        }
    }
}

void kiln_swap_sides(uint32_t joints[KILN_BONE_COUNT])
{
    for (size_t bone = KILN_BONE_LEFT_SHOULDER; bone < KILN_BONE_RIGHT_SHOULDER; bone++) {
        uint32_t left = joints[bone];
        joints[bone] = joints[kiln_on_side(bone, 1)];
        joints[kiln_on_side(bone, 1)] = left;
    }
}

uint32_t kiln_toe_of(const kiln_body *body, size_t side)
{
    const uint32_t *foot = body->joints + kiln_on_side(KILN_BONE_LEFT_FOOT, side);
    if (foot[1] != KILN_NONE) {
        return foot[1];
    }
    for (uint32_t n = *foot + 1; n < body->scene->node_count; n++) {
        if ((body->nodes[n].words & (KILN_WORD_TOE | KILN_WORD_TWIST | KILN_WORD_CONTROL)) ==
                KILN_WORD_TOE &&
            kiln_is_within(body, n, *foot)) {
            return n;
        }
    }
    return body->nodes[*foot].longest;
}

static double measure_leg_length(const kiln_body *body)
{
    double sum = 0;
    for (size_t i = 0; i < 4; i++) {
        const uint32_t *joints =
            body->joints + kiln_on_side(KILN_BONE_LEFT_UPPER_LEG + i / 2, i % 2);
        sum += kiln_length(kiln_between_joints(body, joints[0], joints[1]));
    }
    return sum / 2;
}

double kiln_facing_of_toes(const kiln_body *body)
{
    kiln_vec3 front = kiln_quat_rotate(kiln_body_rotation(body, body->pose), (kiln_vec3){0, 0, 1});
    double sum = 0;
    for (size_t side = 0; side < 2; side++) {
        uint32_t toe = kiln_toe_of(body, side);
        uint32_t foot = body->joints[kiln_on_side(KILN_BONE_LEFT_FOOT, side)];
        sum += toe == KILN_NONE ? 0 : kiln_dot(front, kiln_between_joints(body, foot, toe));
    }
    return sum / 2 / measure_leg_length(body);
}

/* Some artists name the sides as they see them from the front. Following such names would make the
 * character walk backwards, so joints that are called toes overrule them. */
static bool check_limbs(kiln_body *body)
{
    body->found = false;
    if (!has_limbs(body)) {
        return true;
    }
    if (!kiln_choose_pose(body)) {
        return false;
    }
    uint32_t toe = body->found ? kiln_toe_of(body, 0) : KILN_NONE;
    if (toe != KILN_NONE && (body->nodes[toe].words & KILN_WORD_TOE) &&
        kiln_facing_of_toes(body) < -0.05) {
        kiln_swap_sides(body->joints);
        body->has_swapped_names = true;
    }
    return true;
}

/* On failure, the joints that the names gave stay, for a map to complete. */
static bool search_by_shape(kiln_body *body)
{
    uint32_t named[KILN_BONE_COUNT];
    memcpy(named, body->joints, sizeof named);
    for (size_t i = 0; i < MAX_SHAPE_POSES && !body->found; i++) {
        bool exists = false;
        clear_joints(body->joints);
        if (!kiln_take_pose(body, i, &exists) ||
            (exists && kiln_find_limbs_by_shape(body) && !kiln_choose_pose(body))) {
            return false;
        }
    }
    if (!body->found) {
        memcpy(body->joints, named, sizeof named);
    }
    return true;
}

static bool find_limbs(kiln_body *body, const uint32_t *given)
{
    bool exists = false;
    if (!kiln_take_pose(body, KILN_REST_POSE, &exists)) {
        return false;
    }
    kiln_measure_reaches(body);
    read_table(body);
    if (!has_limbs(body)) {
        kiln_find_limbs_by_name(body);
    }
    /* Any tree of parts could have a humanoid's shape by chance, so it takes a skin or a clip. */
    bool is_rig = body->scene->skin_count || body->scene->clip_count;
    if (!check_limbs(body) || (!body->found && is_rig && !search_by_shape(body))) {
        return false;
    }
    for (size_t i = 0; given && i < KILN_BONE_COUNT; i++) {
        body->joints[i] = given[i] == KILN_NONE ? body->joints[i] : given[i];
    }
    return !given || check_limbs(body);
}

/* A joint plays one part. The limbs come first, since the other bones were found from them. */
static void remove_repeats(kiln_body *body)
{
    bool is_limb[KILN_BONE_COUNT] = {[KILN_BONE_HIPS] = true};
    for (size_t i = 0; i < 2 * KILN_COUNT_OF(LIMB_BONES); i++) {
        is_limb[limb_bone(i)] = true;
    }
    for (size_t a = 0; a < KILN_BONE_COUNT; a++) {
        for (size_t b = 0; b < a; b++) {
            if (body->joints[a] == body->joints[b]) {
                body->joints[is_limb[a] && !is_limb[b] ? b : a] = KILN_NONE;
            }
        }
    }
}

bool kiln_find_body(kiln_arena *arena, const kiln_scene *scene, uint32_t root,
                    const uint32_t *given, kiln_body *out)
{
    *out = (kiln_body){.scene = scene, .arena = arena, .root = root};
    clear_joints(out->joints);
    if (scene->node_count < 2 * KILN_COUNT_OF(LIMB_BONES) || scene->node_count > MAX_NODES) {
        return true;
    }
    if (!kiln_survey_skeleton(out) || !find_limbs(out, given)) {
        return false;
    }
    if (!out->found) {
        return true;
    }
    out->leg_length = measure_leg_length(out);
    kiln_find_torso(out);
    kiln_find_fingers(out, 0);
    kiln_find_fingers(out, 1);
    remove_repeats(out);
    out->found =
        has_limbs(out) && out->joints[KILN_BONE_HIPS] != KILN_NONE && isnormal(out->leg_length);
    return !out->found || kiln_calibrate_body(out);
}

const char *kiln_describe_missing_bones(const kiln_body *body)
{
    const char *names = "";
    size_t count = 0;
    for (size_t i = 0; names && i < 2 * KILN_COUNT_OF(LIMB_BONES); i++) {
        if (body->joints[limb_bone(i)] == KILN_NONE) {
            names = kiln_format_text(body->arena, "%s%s%s", names, count++ ? ", " : "no ",
                                     BONE_NAMES[limb_bone(i)]);
        }
    }
    if (count == 2 * KILN_COUNT_OF(LIMB_BONES)) {
        return "no arms or legs";
    }
    return count ? names : "no pose in which it stands on two legs";
}

bool kiln_find_humanoid(const kiln_scene *scene, kiln_humanoid *out, kiln_error *err)
{
    kiln_budget budget = {.limit = scene->store->limits.memory};
    kiln_context ctx;
    kiln_context_start(&ctx, "<scene>", scene->store->limits, &budget);
    kiln_body body;
    bool ok = kiln_find_body(&ctx.scratch, scene, KILN_NONE, NULL, &body);
    *out = (kiln_humanoid){.found = ok && body.found};
    clear_joints(out->joints);
    if (out->found) {
        memcpy(out->joints, body.joints, sizeof out->joints);
        kiln_vec3_store(kiln_quat_rotate(body.heading, (kiln_vec3){0, 1, 0}), out->up);
        kiln_vec3_store(kiln_quat_rotate(body.heading, (kiln_vec3){0, 0, 1}), out->front);
    }
    return kiln_context_finish(&ctx, ok, err);
}
