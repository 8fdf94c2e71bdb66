#include "base/maths.h"

void kiln_quat_store(kiln_quat q, double out[4])
{
    kiln_vec3_store((kiln_vec3){q.x, q.y, q.z}, out);
    out[3] = q.w;
}

void kiln_quat_store_floats(kiln_quat q, float out[4])
{
    kiln_vec3_store_floats((kiln_vec3){q.x, q.y, q.z}, out);
    out[3] = (float)q.w;
}

double kiln_quat_dot(kiln_quat a, kiln_quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

kiln_quat kiln_quat_normalized(kiln_quat q)
{
    double length = sqrt(kiln_quat_dot(q, q));
    if (!(length > 0 && isfinite(length))) {
        return (kiln_quat){0, 0, 0, 1};
    }
    return (kiln_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

kiln_quat kiln_quat_inverse(kiln_quat q)
{
    return (kiln_quat){-q.x, -q.y, -q.z, q.w};
}

kiln_quat kiln_quat_multiply(kiln_quat a, kiln_quat b)
{
    return (kiln_quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
        a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

kiln_vec3 kiln_quat_rotate(kiln_quat q, kiln_vec3 v)
{
    kiln_vec3 axis = {q.x, q.y, q.z};
    kiln_vec3 twice = kiln_scaled(kiln_cross(axis, v), 2);
    return kiln_add(kiln_add(v, kiln_scaled(twice, q.w)), kiln_cross(axis, twice));
}

kiln_quat kiln_quat_from_axis_angle(kiln_vec3 axis, double radians)
{
    kiln_vec3 v = kiln_scaled(kiln_normalized(axis, (kiln_vec3){0}), sin(radians / 2));
    return kiln_quat_normalized((kiln_quat){v.x, v.y, v.z, cos(radians / 2)});
}

kiln_quat kiln_quat_slerp(kiln_quat a, kiln_quat b, double t)
{
    double cosine = kiln_quat_dot(a, b);
    double from_a = 1 - t;
    double from_b = t;
    if (fabs(cosine) < 1 - 1e-6) {
        double angle = acos(fabs(cosine));
        from_a = sin(from_a * angle);
        from_b = sin(from_b * angle);
    }
    from_b = cosine < 0 ? -from_b : from_b;
    return kiln_quat_normalized(
        (kiln_quat){a.x * from_a + b.x * from_b, a.y * from_a + b.y * from_b,
                    a.z * from_a + b.z * from_b, a.w * from_a + b.w * from_b});
}

double kiln_quat_angle_between(kiln_quat a, kiln_quat b)
{
    kiln_quat delta = kiln_quat_multiply(kiln_quat_inverse(a), b);
    return 2 * asin(kiln_clamp(kiln_length((kiln_vec3){delta.x, delta.y, delta.z}), 0, 1));
}
