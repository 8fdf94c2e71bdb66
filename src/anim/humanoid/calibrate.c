/* Measuring each joint's anatomical rotation in the chosen pose. The torso is taken as it stands,
 * so a character keeps its posture. Limbs are measured from their bones' directions, so that a T
 * pose, an A pose and hanging arms all give the same result. */
#include "anim/humanoid/body.h"
#include "scene/space.h"

static const kiln_vec3 LEFT = {1, 0, 0};
static const kiln_vec3 UP = {0, 1, 0};
static const kiln_vec3 DOWN = {0, -1, 0};
static const kiln_vec3 FRONT = {0, 0, 1};

typedef struct calibration {
    kiln_body *body;
    kiln_quat upright;  /* the body's rotation in the pose */
    kiln_quat *anatomy; /* by node: its anatomical rotation in the pose, in the scene's space */
    bool *is_measured;
} calibration;

static void set_anatomy(const calibration *c, uint32_t node, kiln_quat rotation)
{
    if (node != KILN_NONE) {
        c->anatomy[node] = rotation;
        c->is_measured[node] = true;
    }
}

/* Swings `frame` so that its `axis` points along `direction`. */
static kiln_quat aim(kiln_quat frame, kiln_vec3 axis, kiln_vec3 direction)
{
    return kiln_quat_multiply(kiln_shortest_arc(kiln_quat_rotate(frame, axis), direction), frame);
}

static double twist_towards(kiln_quat frame, kiln_vec3 axis, kiln_vec3 from, kiln_vec3 direction)
{
    return kiln_angle_about(axis, from, kiln_unrotate(frame, direction));
}

static kiln_quat twisted(kiln_quat frame, kiln_vec3 axis, double angle)
{
    return kiln_quat_multiply(frame, kiln_quat_from_axis_angle(axis, angle));
}

/* An elbow or knee that is clearly bent shows how its limb is rolled. A knee that is bent the other
 * way is a bird's or a goat's, not a rolled one. */
static kiln_quat measure_upper_limb(const calibration *c, const uint32_t joints[3], kiln_vec3 axis,
                                    kiln_vec3 fold)
{
    kiln_vec3 upper = kiln_between_joints(c->body, joints[0], joints[1]);
    kiln_quat frame = aim(c->upright, axis, upper);
    if (joints[2] == KILN_NONE) {
        return frame;
    }
    kiln_vec3 lower = kiln_between_joints(c->body, joints[1], joints[2]);
    double bend = acos(kiln_clamp(kiln_cosine_between(upper, lower), -1, 1));
    double twist = twist_towards(frame, axis, fold, lower);
    double weight = kiln_smooth_step(bend, kiln_radians(15), kiln_radians(35));
    return fabs(twist) > kiln_radians(120) ? frame : twisted(frame, axis, weight * twist);
}

static kiln_vec3 direction_to_child(const kiln_body *body, uint32_t node, uint32_t child)
{
    child = child == KILN_NONE && body->nodes[node].first_child != KILN_NONE &&
                    body->nodes[body->nodes[node].longest].is_end
                ? body->nodes[node].longest
                : child;
    return child == KILN_NONE ? (kiln_vec3){0} : kiln_between_joints(body, node, child);
}

/* The knuckles give the hand's direction, and the line across them its roll. */
static kiln_quat measure_hand(const calibration *c, const uint32_t *wrist, kiln_vec3 axis,
                              kiln_quat *forearm)
{
    const kiln_body *body = c->body;
    kiln_vec3 along = {0};
    uint32_t first = KILN_NONE;
    uint32_t last = KILN_NONE;
    for (size_t kind = 1; kind < KILN_FINGER_COUNT; kind++) {
        uint32_t knuckle = wrist[1 + 3 * kind];
        if (knuckle != KILN_NONE) {
            along = kiln_add(along, kiln_between_joints(body, *wrist, knuckle));
            first = first == KILN_NONE ? knuckle : first;
            last = knuckle;
        }
    }
    kiln_quat frame = aim(*forearm, axis, along);
    double twist = 0;
    if (first != last) {
        twist = twist_towards(frame, axis, FRONT, kiln_between_joints(body, last, first));
    } else if (wrist[1] != KILN_NONE) {
        /* A thumb gives the roll only roughly. */
        uint32_t tip = body->nodes[wrist[1]].longest;
        twist = twist_towards(frame, axis, (kiln_vec3){0, -0.3, 1},
                              kiln_between_joints(body, *wrist, tip == KILN_NONE ? wrist[1] : tip));
        twist *= kiln_smooth_step(fabs(twist), kiln_radians(35), kiln_radians(60));
    }
    /* A palm that faces forwards or up was turned by the forearm. */
    *forearm = twisted(*forearm, axis,
                       twist * kiln_smooth_step(fabs(twist), kiln_radians(25), kiln_radians(50)));
    return twisted(frame, axis, twist);
}

static void measure_arm(const calibration *c, size_t side)
{
    const uint32_t *arm = c->body->joints + kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, side);
    kiln_vec3 axis = kiln_scaled(LEFT, side ? -1 : 1);
    kiln_quat upper = measure_upper_limb(c, arm, axis, FRONT);
    kiln_quat lower = aim(upper, axis, direction_to_child(c->body, arm[1], arm[2]));
    kiln_quat hand = arm[2] == KILN_NONE ? lower : measure_hand(c, arm + 2, axis, &lower);
    set_anatomy(c, arm[0], upper);
    set_anatomy(c, arm[1], lower);
    set_anatomy(c, arm[2], hand);
    for (size_t kind = 0; kind < KILN_FINGER_COUNT; kind++) {
        const uint32_t *finger = arm + 3 + 3 * kind;
        kiln_vec3 straight = kind ? axis : (kiln_vec3){0.75 * axis.x, -0.35, 0.55};
        kiln_quat frame = hand;
        for (size_t i = 0; i < 3 && finger[i] != KILN_NONE; i++) {
            frame = aim(frame, straight,
                        direction_to_child(c->body, finger[i], i < 2 ? finger[i + 1] : KILN_NONE));
            set_anatomy(c, finger[i], frame);
        }
    }
}

static void measure_leg(const calibration *c, size_t side)
{
    kiln_body *body = c->body;
    const uint32_t *leg = body->joints + kiln_on_side(KILN_BONE_LEFT_UPPER_LEG, side);
    kiln_quat thigh = measure_upper_limb(c, leg, DOWN, kiln_scaled(FRONT, -1));
    kiln_quat shin = aim(thigh, DOWN, kiln_between_joints(body, leg[1], leg[2]));

    /* A modelled foot is flat. A bare skeleton with its legs wide apart tilts its feet with them.
     */
    kiln_quat foot = c->upright;
    kiln_vec3 line = kiln_unrotate(c->upright, kiln_between_joints(body, leg[0], leg[2]));
    if (!body->nodes[leg[2]].in_skinned_tree && fabs(line.x) > -line.y * tan(kiln_radians(15))) {
        foot = aim(foot, DOWN, kiln_quat_rotate(c->upright, (kiln_vec3){line.x, line.y, 0}));
    }
    uint32_t toe = kiln_toe_of(body, side);
    kiln_vec3 forward = toe == KILN_NONE ? (kiln_vec3){0} : kiln_between_joints(body, leg[2], toe);
    if (kiln_cosine_between(forward, kiln_quat_rotate(foot, FRONT)) > 0.3) {
        foot = twisted(foot, UP, twist_towards(foot, UP, FRONT, forward));
        /* An end joint marks the tips of the toes, and a foot pivots further back. */
        body->toes[side] =
            kiln_scaled(kiln_unrotate(foot, forward), body->nodes[toe].is_end ? 0.65 : 1);
    }
    set_anatomy(c, leg[0], thigh);
    set_anatomy(c, leg[1], shin);
    set_anatomy(c, leg[2], foot);
}

/* A frame of a clip is only roughly neutral, but joints' axes are nearly always the anatomy's in
 * some order. */
static kiln_quat snapped(kiln_quat frame)
{
    kiln_quat nearest = kiln_quat_of_axes(kiln_nearest_axis(kiln_quat_rotate(frame, LEFT)),
                                          kiln_nearest_axis(kiln_quat_rotate(frame, UP)));
    return kiln_quat_angle_between(frame, nearest) < kiln_radians(30) ? nearest : frame;
}

static void find_frames(const calibration *c)
{
    kiln_body *body = c->body;
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        uint32_t parent = body->scene->nodes[n].parent;
        bool in_torso = !c->is_measured[n] && (parent == KILN_NONE || !c->is_measured[parent]);
        if (!c->is_measured[n]) {
            c->anatomy[n] = in_torso ? c->upright : c->anatomy[parent];
            c->is_measured[n] = !in_torso;
        }
        body->frames[n] = kiln_quat_relative(body->pose[n].rotation, c->anatomy[n]);
        if (in_torso && body->pose_source == KILN_CLIP_POSE) {
            body->frames[n] = snapped(body->frames[n]);
        }
    }
}

static kiln_quat with_nearest_axis(kiln_quat rotation, double degrees)
{
    kiln_vec3 left = kiln_quat_rotate(rotation, LEFT);
    kiln_vec3 axis = kiln_nearest_axis(left);
    return kiln_dot(left, axis) < cos(kiln_radians(degrees))
               ? rotation
               : kiln_quat_of_axes(axis, kiln_quat_rotate(rotation, UP));
}

static void find_origin(kiln_body *body, const kiln_world *pose)
{
    double lowest = INFINITY;
    body->origin =
        kiln_unrotate(body->heading, kiln_centre_of(body, pose, KILN_BONE_LEFT_UPPER_LEG));
    body->origin.y = INFINITY;
    for (size_t side = 0; side < 2; side++) {
        const kiln_world *foot = &pose[body->joints[kiln_on_side(KILN_BONE_LEFT_FOOT, side)]];
        double height = kiln_unrotate(body->heading, kiln_world_position(foot)).y;
        body->origin.y = fmin(body->origin.y, height);
        lowest = fmin(lowest, height + fmin(body->toes[side].y, 0));
    }
    body->stands_on_floor =
        pose == body->rest && lowest > -0.06 * body->leg_length && lowest < 0.25 * body->leg_length;
}

/* The rest pose tells where the character stands and faces, unless it is no standing pose, or lies
 * along another axis than the clips play on. */
static bool find_heading(kiln_body *body)
{
    kiln_vec3 up = kiln_axis_vector(body->scene->space.up);
    bool rest_counts = isfinite(kiln_pose_cost(body, body->rest));
    body->heading = kiln_body_rotation(body, rest_counts ? body->rest : body->pose);
    if (kiln_dot(kiln_quat_rotate(body->heading, UP), up) < 0.9 && rest_counts &&
        body->scene->clip_count) {
        bool exists = false;
        if (!kiln_take_pose(body, KILN_CLIP_POSE, &exists)) {
            return false;
        }
        rest_counts =
            kiln_dot(kiln_quat_rotate(kiln_body_rotation(body, body->pose), UP), up) < 0.9;
        body->heading = kiln_body_rotation(body, rest_counts ? body->rest : body->pose);
    }
    if (rest_counts) {
        body->heading =
            with_nearest_axis(body->heading, body->pose_source == KILN_REST_POSE ? 5 : 45);
    } else if (kiln_dot(kiln_quat_rotate(body->heading, UP), up) > 0.7) {
        body->heading =
            kiln_quat_of_axes(kiln_cross(up, kiln_axis_vector(body->scene->space.front)), up);
    }
    find_origin(body, rest_counts ? body->rest : body->pose);
    if (!rest_counts) {
        body->origin.x = body->origin.z = 0;
    }
    return true;
}

bool kiln_calibrate_body(kiln_body *body)
{
    uint32_t count = body->scene->node_count;
    calibration c = {body, kiln_body_rotation(body, body->pose),
                     kiln_alloc(body->arena, count, sizeof *c.anatomy),
                     kiln_alloc_zeroed(body->arena, count, sizeof *c.is_measured)};
    body->frames = kiln_alloc(body->arena, count, sizeof *body->frames);
    if (!c.anatomy || !c.is_measured || !body->frames) {
        return false;
    }
    for (size_t side = 0; side < 2; side++) {
        measure_arm(&c, side);
        measure_leg(&c, side);
    }
    find_frames(&c);

    /* A bind pose may be in other units than the rest pose. */
    double size = kiln_length(kiln_span_across(body, body->rest, KILN_BONE_LEFT_UPPER_LEG)) /
                  kiln_length(kiln_span_across(body, body->pose, KILN_BONE_LEFT_UPPER_LEG));
    if (body->pose_source == KILN_BIND_POSE && isnormal(size)) {
        body->leg_length *= size;
        body->toes[0] = kiln_scaled(body->toes[0], size);
        body->toes[1] = kiln_scaled(body->toes[1], size);
    }
    return find_heading(body);
}
