/* Vectors, quaternions and affine matrices, in double precision. */
#ifndef KILN_BASE_MATHS_H
#define KILN_BASE_MATHS_H

#include <meshkiln/common.h>

#include <math.h>

#define KILN_PI 3.14159265358979323846

typedef struct kiln_vec3 {
    double x, y, z;
} kiln_vec3;

typedef struct kiln_quat {
    double x, y, z, w;
} kiln_quat;

static inline double kiln_radians(double degrees)
{
    return degrees * (KILN_PI / 180);
}

/* NaN becomes `low`. */
static inline double kiln_clamp(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

static inline float kiln_unit_clamp(double value)
{
    return (float)kiln_clamp(value, 0, 1);
}

static inline kiln_vec3 kiln_vec3_of(const double v[3])
{
    return (kiln_vec3){v[0], v[1], v[2]};
}

static inline kiln_vec3 kiln_vec3_of_floats(const float v[3])
{
    return (kiln_vec3){v[0], v[1], v[2]};
}

static inline void kiln_vec3_store(kiln_vec3 v, double out[3])
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline void kiln_vec3_store_floats(kiln_vec3 v, float out[3])
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline kiln_vec3 kiln_add(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline kiln_vec3 kiln_subtract(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline kiln_vec3 kiln_scaled(kiln_vec3 v, double factor)
{
    return (kiln_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double kiln_dot(kiln_vec3 a, kiln_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline kiln_vec3 kiln_cross(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double kiln_length(kiln_vec3 v)
{
    return sqrt(kiln_dot(v, v));
}

/* Returns `fallback` for a vector that has no direction. */
static inline kiln_vec3 kiln_normalized(kiln_vec3 v, kiln_vec3 fallback)
{
    double length = kiln_length(v);
    return length > 0 && isfinite(length) ? kiln_scaled(v, 1 / length) : fallback;
}

/* Some unit vector at a right angle to a unit vector. */
static inline kiln_vec3 kiln_perpendicular(kiln_vec3 v)
{
    kiln_vec3 aside = fabs(v.y) < 0.9 ? (kiln_vec3){0, 1, 0} : (kiln_vec3){0, 0, 1};
    return kiln_normalized(kiln_cross(aside, v), aside);
}

/* Twice the area, along the normal of a counter-clockwise triangle. */
static inline kiln_vec3 kiln_triangle_normal(kiln_vec3 a, kiln_vec3 b, kiln_vec3 c)
{
    return kiln_cross(kiln_subtract(b, a), kiln_subtract(c, a));
}

static inline kiln_quat kiln_quat_of(const double q[4])
{
    return (kiln_quat){q[0], q[1], q[2], q[3]};
}

static inline kiln_quat kiln_quat_of_floats(const float q[4])
{
    return (kiln_quat){q[0], q[1], q[2], q[3]};
}

void kiln_quat_store(kiln_quat q, double out[4]);
void kiln_quat_store_floats(kiln_quat q, float out[4]);
double kiln_quat_dot(kiln_quat a, kiln_quat b);
kiln_quat kiln_quat_normalized(kiln_quat q);
kiln_quat kiln_quat_inverse(kiln_quat q);
kiln_quat kiln_quat_multiply(kiln_quat a, kiln_quat b);
kiln_vec3 kiln_quat_rotate(kiln_quat q, kiln_vec3 v);
kiln_quat kiln_quat_from_axis_angle(kiln_vec3 axis, double radians);
kiln_quat kiln_quat_slerp(kiln_quat a, kiln_quat b, double t); /* by the shortest arc */
double kiln_quat_angle_between(kiln_quat a, kiln_quat b);

kiln_transform kiln_transform_identity(void);
kiln_transform kiln_transform_lerp(const kiln_transform *a, const kiln_transform *b, double t);

/* Makes `outer` apply `inner` first. Returns false, leaving `outer` undefined, if that would shear.
 */
bool kiln_transform_compose(kiln_transform *outer, const kiln_transform *inner);

static inline kiln_vec3 kiln_column(const kiln_matrix *matrix, size_t index)
{
    return kiln_vec3_of(matrix->m + 4 * index);
}

static inline kiln_vec3 kiln_transform_vector(const kiln_matrix *matrix, kiln_vec3 v)
{
    return kiln_add(kiln_add(kiln_scaled(kiln_column(matrix, 0), v.x),
                             kiln_scaled(kiln_column(matrix, 1), v.y)),
                    kiln_scaled(kiln_column(matrix, 2), v.z));
}

static inline kiln_vec3 kiln_transform_point(const kiln_matrix *matrix, kiln_vec3 point)
{
    return kiln_add(kiln_transform_vector(matrix, point), kiln_column(matrix, 3));
}

kiln_matrix kiln_matrix_identity(void);
kiln_matrix kiln_matrix_of_columns(kiln_vec3 x, kiln_vec3 y, kiln_vec3 z, kiln_vec3 translation);
kiln_matrix kiln_matrix_of_rows(const double rows[12]);
kiln_matrix kiln_matrix_of_transform(const kiln_transform *transform);
kiln_matrix kiln_matrix_look_at(kiln_vec3 eye, kiln_vec3 target, kiln_vec3 up); /* along its -Z */
kiln_matrix kiln_matrix_multiply(const kiln_matrix *a, const kiln_matrix *b);
double kiln_matrix_determinant(const kiln_matrix *matrix);
bool kiln_matrix_is_identity(const kiln_matrix *matrix);
bool kiln_matrix_is_finite(const kiln_matrix *matrix);

/* The identity for a matrix that has no inverse. */
kiln_matrix kiln_matrix_inverse(const kiln_matrix *matrix);

/* Transforms normals so that they stay on the same side of the surface. Lengths are not kept. */
kiln_matrix kiln_normal_matrix(const kiln_matrix *matrix);

/* Decomposes a matrix, even one with a zero scale. A reflection goes to the axis with the least
 * rotation. Returns false if the matrix is sheared, so that `out` only approximates it. */
bool kiln_matrix_decompose(const kiln_matrix *matrix, kiln_transform *out);

/* Decomposes any matrix exactly, as `outer` applied after `inner`, which only rotates. */
void kiln_matrix_decompose_sheared(const kiln_matrix *matrix, kiln_transform *outer,
                                   kiln_transform *inner);

/* Rewrites a transform, with the same effect, to have the signs of `scale` if that is possible. */
void kiln_transform_match_signs(kiln_transform *transform, const double scale[3]);

typedef struct kiln_curve_point {
    double time, value;
} kiln_curve_point;

/* The value of a cubic Bezier segment at a time between its ends, which differ in time. */
double kiln_bezier_at(const kiln_curve_point points[4], double time);

#endif
