/* Rotation maths for retargeting, mirroring and root motion. */
#ifndef KILN_ANIM_ROTATIONS_H
#define KILN_ANIM_ROTATIONS_H

#include "base/maths.h"

#define KILN_NO_ROTATION ((kiln_quat){0, 0, 0, 1})

/* The zero vector if `v` has no direction. */
static inline kiln_vec3 kiln_direction_of(kiln_vec3 v)
{
    return kiln_normalized(v, (kiln_vec3){0});
}

static inline double kiln_cosine_between(kiln_vec3 a, kiln_vec3 b)
{
    return kiln_dot(kiln_direction_of(a), kiln_direction_of(b));
}

/* The part of `v` that is perpendicular to a unit vector. */
static inline kiln_vec3 kiln_reject(kiln_vec3 v, kiln_vec3 axis)
{
    return kiln_subtract(v, kiln_scaled(axis, kiln_dot(v, axis)));
}

static inline kiln_vec3 kiln_midpoint(kiln_vec3 a, kiln_vec3 b)
{
    return kiln_scaled(kiln_add(a, b), 0.5);
}

static inline kiln_vec3 kiln_unrotate(kiln_quat q, kiln_vec3 v)
{
    return kiln_quat_rotate(kiln_quat_inverse(q), v);
}

/* The inverse of `a`, times `b`. */
static inline kiln_quat kiln_quat_relative(kiln_quat a, kiln_quat b)
{
    return kiln_quat_multiply(kiln_quat_inverse(a), b);
}

/* Rises smoothly from 0 at `low` to 1 at `high`. */
static inline double kiln_smooth_step(double value, double low, double high)
{
    double t = kiln_clamp((value - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

/* The smallest rotation between two directions; none if either is zero. */
kiln_quat kiln_shortest_arc(kiln_vec3 from, kiln_vec3 to);

/* The signed angle from one vector to another, seen along a unit axis. */
double kiln_angle_about(kiln_vec3 axis, kiln_vec3 from, kiln_vec3 to);

/* The rotation that takes +Y to the unit vector `y`, and +X as near to `x` as it can. */
kiln_quat kiln_quat_of_axes(kiln_vec3 x, kiln_vec3 y);

/* The nearest of the six axis directions. */
kiln_vec3 kiln_nearest_axis(kiln_vec3 v);

#endif
