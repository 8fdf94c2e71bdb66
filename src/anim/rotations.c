#include "anim/rotations.h"

kiln_quat kiln_shortest_arc(kiln_vec3 from, kiln_vec3 to)
{
    from = kiln_direction_of(from);
    to = kiln_direction_of(to);
    double w = 1 + kiln_dot(from, to);
    kiln_vec3 axis = w > 1e-12 ? kiln_cross(from, to) : kiln_perpendicular(from);
    return kiln_quat_normalized((kiln_quat){axis.x, axis.y, axis.z, w});
}

double kiln_angle_about(kiln_vec3 axis, kiln_vec3 from, kiln_vec3 to)
{
    return atan2(kiln_dot(axis, kiln_cross(from, to)), kiln_dot(kiln_reject(from, axis), to));
}

kiln_quat kiln_quat_of_axes(kiln_vec3 x, kiln_vec3 y)
{
    kiln_quat swing = kiln_shortest_arc((kiln_vec3){0, 1, 0}, y);
    double twist = kiln_angle_about(y, kiln_quat_rotate(swing, (kiln_vec3){1, 0, 0}), x);
    return kiln_quat_multiply(kiln_quat_from_axis_angle(y, twist), swing);
}

kiln_vec3 kiln_nearest_axis(kiln_vec3 v)
{
    if (fabs(v.y) >= fabs(v.x) && fabs(v.y) >= fabs(v.z)) {
        return (kiln_vec3){0, v.y < 0 ? -1 : 1, 0};
    }
    if (fabs(v.x) >= fabs(v.z)) {
        return (kiln_vec3){v.x < 0 ? -1 : 1, 0, 0};
    }
    return (kiln_vec3){0, 0, v.z < 0 ? -1 : 1};
}
