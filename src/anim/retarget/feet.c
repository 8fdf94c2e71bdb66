/* Keeping feet on the floor. Bodies differ in their proportions, so the source's rotations leave
 * the target's feet a little off. The hips take up the error in height, and IK what is left.
 * Lengths here are fractions of the leg. */
#include "anim/retarget/links.h"

enum { ANKLE, TOES };

static const double CONTACT_HEIGHT = 0.08;
static const double CONTACT_SPEED = 0.5; /* a second */
static const double FREE_HEIGHT = 0.35;  /* above this, the floor has no effect on a foot */
static const double MAX_CORRECTION = 0.25;
static const double MAX_DIP = 0.08;      /* of the hips, to let a foot reach its goal */
static const double FADE_SECONDS = 0.25; /* over which a correction comes and goes */

static double clearance(const kiln_vec3 points[2])
{
    return fmin(points[ANKLE].y, points[TOES].y);
}

static kiln_vec3 horizontal(kiln_vec3 v)
{
    return (kiln_vec3){v.x, 0, v.z};
}

bool kiln_estimate_floor(kiln_arena *arena, const kiln_gait *gait, double *out)
{
    float *heights = kiln_alloc(arena, gait->count, sizeof *heights);
    if (!heights) {
        return false;
    }
    for (size_t i = 0; i < gait->count; i++) {
        const kiln_foot_frame *feet = gait->frames[i].feet;
        heights[i] = (float)kiln_clamp(fmin(clearance(feet[0].wanted), clearance(feet[1].wanted)),
                                       -1e30, 1e30);
    }
    kiln_sort_times(heights, gait->count);
    *out = heights[gait->count / 10]; /* the very lowest may be noise */
    return true;
}

static double floor_weight(const kiln_gait *gait, const kiln_foot_frame *foot)
{
    return 1 - kiln_smooth_step(clearance(foot->wanted) / gait->leg_length, 0.03, FREE_HEIGHT);
}

static void shift_body(kiln_gait_frame *frame, double height)
{
    frame->hips.y += height;
    for (kiln_foot_frame *foot = frame->feet; foot < frame->feet + 2; foot++) {
        foot->thigh.y += height;
        foot->posed[ANKLE].y += height;
        foot->posed[TOES].y += height;
    }
}

/* Gives the lower foot the source's clearance by moving the whole body, which bends no knee. A body
 * that sits or lies rests on its hips instead. Leaves each foot's remaining error in its goal. */
static void match_heights(const kiln_gait *gait, kiln_gait_frame *frame)
{
    double sum = 0;
    double total = 1e-9;
    double strongest = 0;
    for (const kiln_foot_frame *foot = frame->feet; foot < frame->feet + 2; foot++) {
        double weight = floor_weight(gait, foot);
        strongest = fmax(strongest, weight);
        weight *= weight * weight * weight;
        sum += weight * (clearance(foot->wanted) - clearance(foot->posed));
        total += weight;
    }
    shift_body(frame, sum / total * strongest *
                          kiln_smooth_step(frame->hips.y / gait->leg_length, 0.1, 0.5));
    for (kiln_foot_frame *foot = frame->feet; foot < frame->feet + 2; foot++) {
        foot->goal = (kiln_vec3){
            0, floor_weight(gait, foot) * (clearance(foot->wanted) - clearance(foot->posed)), 0};
    }
}

static kiln_foot_frame *foot_at(const kiln_gait *gait, size_t frame, size_t side)
{
    return &gait->frames[frame].feet[side];
}

/* A foot whose heel is up pivots on its toes. */
static size_t contact_point(const kiln_gait *gait, const kiln_foot_frame *foot)
{
    return foot->wanted[TOES].y < foot->wanted[ANKLE].y - 0.02 * gait->leg_length ? TOES : ANKLE;
}

/* Speed is taken over a thirtieth of a second each way, since motion capture is noisy. */
static void detect_contacts(const kiln_gait *gait, size_t side)
{
    const float *times = gait->times;
    for (size_t i = 0, before = 0, after = 0; i < gait->count; i++) {
        while (before + 1 < i && times[i] - times[before + 1] >= 0.03) {
            before++;
        }
        while (after + 1 < gait->count && times[after] - times[i] < 0.03) {
            after++;
        }
        kiln_foot_frame *foot = foot_at(gait, i, side);
        size_t point = contact_point(gait, foot);
        kiln_vec3 move = kiln_subtract(foot_at(gait, after, side)->wanted[point],
                                       foot_at(gait, before, side)->wanted[point]);
        foot->is_planted = clearance(foot->wanted) < CONTACT_HEIGHT * gait->leg_length &&
                           kiln_length(horizontal(move)) <=
                               CONTACT_SPEED * gait->leg_length * (times[after] - times[before]);
    }
}

static void add_correction(kiln_foot_frame *foot, kiln_vec3 correction, double weight)
{
    foot->goal = kiln_add(foot->goal, kiln_scaled(horizontal(correction), weight));
}

/* From `first` to `last`, the contact point moves only as the source's does. The correction is
 * centred on the contact, but is zero at either end of the clip, so that a loop still closes. */
static void hold_contact(const kiln_gait *gait, size_t side, size_t first, size_t last)
{
    kiln_vec3 drift = {0};
    kiln_vec3 mean = {0};
    for (size_t i = first + 1; i <= last; i++) {
        kiln_foot_frame *foot = foot_at(gait, i, side);
        const kiln_foot_frame *before = foot_at(gait, i - 1, side);
        size_t point = contact_point(gait, foot);
        drift =
            kiln_add(drift, kiln_subtract(kiln_subtract(foot->wanted[point], before->wanted[point]),
                                          kiln_subtract(foot->posed[point], before->posed[point])));
        double length = kiln_length(horizontal(drift)) / (MAX_CORRECTION * gait->leg_length);
        drift = kiln_scaled(drift, 1 / fmax(length, 1));
        mean = kiln_add(mean, kiln_scaled(drift, 1 / (double)(last - first + 1)));
        add_correction(foot, drift, 1);
    }
    kiln_vec3 centre = last + 1 == gait->count ? drift : mean;
    for (size_t i = first; first > 0 && i <= last; i++) {
        add_correction(foot_at(gait, i, side), centre, -1);
    }
}

/* Fades the corrections of two frames into those between them. */
static void fade_between(const kiln_gait *gait, size_t side, size_t from, size_t to)
{
    const float *times = gait->times;
    double length = fmin(FADE_SECONDS, (double)times[to] - times[from]);
    for (size_t i = from + 1; i < to; i++) {
        kiln_foot_frame *foot = foot_at(gait, i, side);
        add_correction(foot, foot_at(gait, from, side)->goal,
                       1 - kiln_smooth_step((double)times[i] - times[from], 0, length));
        add_correction(foot, foot_at(gait, to, side)->goal,
                       1 - kiln_smooth_step((double)times[to] - times[i], 0, length));
    }
}

static void hold_contacts(const kiln_gait *gait, size_t side)
{
    size_t previous = 0;
    for (size_t first = 0; first < gait->count; first++) {
        if (foot_at(gait, first, side)->is_planted) {
            size_t last = first;
            while (last + 1 < gait->count && foot_at(gait, last + 1, side)->is_planted) {
                last++;
            }
            hold_contact(gait, side, first, last);
            fade_between(gait, side, previous, first);
            previous = first = last;
        }
    }
    fade_between(gait, side, previous, gait->count - 1);
}

/* Turns the corrections into goals, and lowers the hips if a leg would be too short for its own. */
static void reach_goals(const kiln_gait *gait, kiln_gait_frame *frame)
{
    double dip = 0;
    for (kiln_foot_frame *foot = frame->feet; foot < frame->feet + 2; foot++) {
        foot->goal = kiln_add(foot->goal, foot->posed[ANKLE]);
        double longest = fmax(kiln_length(kiln_subtract(foot->posed[ANKLE], foot->thigh)),
                              0.99 * gait->leg_length);
        kiln_vec3 reach = kiln_subtract(foot->goal, foot->thigh);
        double drop = sqrt(fmax(longest * longest - reach.x * reach.x - reach.z * reach.z, 0));
        dip = fmax(dip, (-reach.y - drop) * floor_weight(gait, foot));
    }
    frame->hips.y -= fmin(dip, MAX_DIP * gait->leg_length);
}

void kiln_plant_feet(const kiln_gait *gait, double floor_height)
{
    for (kiln_gait_frame *frame = gait->frames; frame < gait->frames + gait->count; frame++) {
        shift_body(frame, -floor_height);
        for (size_t i = 0; i < 4; i++) {
            frame->feet[i / 2].wanted[i % 2].y -= floor_height;
        }
        match_heights(gait, frame);
    }
    for (size_t side = 0; side < 2; side++) {
        detect_contacts(gait, side);
        hold_contacts(gait, side);
    }
    for (size_t i = 0; i < gait->count; i++) {
        reach_goals(gait, &gait->frames[i]);
    }
}

void kiln_solve_leg(kiln_quat rotations[2], const kiln_vec3 bones[2], kiln_vec3 reach)
{
    kiln_vec3 upper = kiln_quat_rotate(rotations[0], bones[0]);
    kiln_vec3 lower = kiln_quat_rotate(rotations[1], bones[1]);

    /* A leg that is nearly straight has no plane of its own, and bends about the thigh's axis. */
    kiln_vec3 own_axis = kiln_quat_rotate(rotations[0], (kiln_vec3){1, 0, 0});
    kiln_vec3 normal = kiln_cross(kiln_direction_of(upper), kiln_direction_of(lower));
    kiln_vec3 hinge = kiln_normalized(kiln_add(normal, kiln_scaled(own_axis, 0.15)), own_axis);

    /* The law of cosines, in the plane of the hinge. */
    double axial = kiln_dot(upper, hinge) * kiln_dot(lower, hinge);
    double planar = kiln_length(kiln_reject(upper, hinge)) * kiln_length(kiln_reject(lower, hinge));
    double product = (kiln_dot(reach, reach) - kiln_dot(upper, upper) - kiln_dot(lower, lower)) / 2;
    if (!(planar > 0)) {
        return;
    }
    double bend = acos(kiln_clamp((product - axial) / planar, -1, 1));
    kiln_quat knee = kiln_quat_from_axis_angle(hinge, bend - kiln_angle_about(hinge, upper, lower));
    kiln_quat swing = kiln_shortest_arc(kiln_add(upper, kiln_quat_rotate(knee, lower)), reach);
    rotations[0] = kiln_quat_multiply(swing, rotations[0]);
    rotations[1] = kiln_quat_multiply(swing, kiln_quat_multiply(knee, rotations[1]));
}
