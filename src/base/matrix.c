#include "base/maths.h"

/* The cosine between two axes above which a matrix counts as sheared. Files that round a rotation
 * to four decimals stay below it. */
static const double SHEAR_TOLERANCE = 3e-4;

kiln_transform kiln_transform_identity(void)
{
    return (kiln_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
}

kiln_transform kiln_transform_lerp(const kiln_transform *a, const kiln_transform *b, double t)
{
    kiln_transform mixed;
    for (size_t i = 0; i < 3; i++) {
        mixed.translation[i] = a->translation[i] + (b->translation[i] - a->translation[i]) * t;
        mixed.scale[i] = a->scale[i] + (b->scale[i] - a->scale[i]) * t;
    }
    kiln_quat_store(kiln_quat_slerp(kiln_quat_of(a->rotation), kiln_quat_of(b->rotation), t),
                    mixed.rotation);
    return mixed;
}

bool kiln_transform_compose(kiln_transform *outer, const kiln_transform *inner)
{
    const double *scale = outer->scale;
    kiln_quat rotation = kiln_quat_of(inner->rotation);
    bool is_exact = (scale[0] == scale[1] && scale[1] == scale[2]) ||
                    (rotation.x == 0 && rotation.y == 0 && rotation.z == 0);
    kiln_matrix matrix = kiln_matrix_of_transform(outer);
    kiln_vec3_store(kiln_transform_point(&matrix, kiln_vec3_of(inner->translation)),
                    outer->translation);
    kiln_quat_store(kiln_quat_multiply(kiln_quat_of(outer->rotation), rotation), outer->rotation);
    for (size_t i = 0; i < 3; i++) {
        outer->scale[i] *= inner->scale[i];
    }
    return is_exact;
}

kiln_matrix kiln_matrix_identity(void)
{
    return (kiln_matrix){{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
}

kiln_matrix kiln_matrix_of_columns(kiln_vec3 x, kiln_vec3 y, kiln_vec3 z, kiln_vec3 translation)
{
    kiln_vec3 t = translation;
    return (kiln_matrix){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
}

kiln_matrix kiln_matrix_of_rows(const double rows[12])
{
    kiln_matrix matrix = kiln_matrix_identity();
    for (size_t i = 0; i < 12; i++) {
        matrix.m[i % 4 * 4 + i / 4] = rows[i];
    }
    return matrix;
}

kiln_matrix kiln_matrix_of_transform(const kiln_transform *transform)
{
    kiln_quat q = kiln_quat_of(transform->rotation);
    kiln_vec3 x = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w),
                   2 * (q.x * q.z - q.y * q.w)};
    kiln_vec3 y = {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z),
                   2 * (q.y * q.z + q.x * q.w)};
    kiln_vec3 z = {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w),
                   1 - 2 * (q.x * q.x + q.y * q.y)};
    const double *scale = transform->scale;
    return kiln_matrix_of_columns(kiln_scaled(x, scale[0]), kiln_scaled(y, scale[1]),
                                  kiln_scaled(z, scale[2]), kiln_vec3_of(transform->translation));
}

kiln_matrix kiln_matrix_look_at(kiln_vec3 eye, kiln_vec3 target, kiln_vec3 up)
{
    kiln_vec3 back = kiln_normalized(kiln_subtract(eye, target), (kiln_vec3){0, 0, 1});
    kiln_vec3 right = kiln_normalized(kiln_cross(up, back), kiln_perpendicular(back));
    return kiln_matrix_of_columns(right, kiln_cross(back, right), back, eye);
}

kiln_matrix kiln_matrix_multiply(const kiln_matrix *a, const kiln_matrix *b)
{
    return kiln_matrix_of_columns(
        kiln_transform_vector(a, kiln_column(b, 0)), kiln_transform_vector(a, kiln_column(b, 1)),
        kiln_transform_vector(a, kiln_column(b, 2)), kiln_transform_point(a, kiln_column(b, 3)));
}

double kiln_matrix_determinant(const kiln_matrix *matrix)
{
    return kiln_dot(kiln_column(matrix, 0),
                    kiln_cross(kiln_column(matrix, 1), kiln_column(matrix, 2)));
}

bool kiln_matrix_is_identity(const kiln_matrix *matrix)
{
    for (size_t i = 0; i < 16; i++) {
        if (matrix->m[i] != (i % 5 == 0)) {
            return false;
        }
    }
    return true;
}

bool kiln_matrix_is_finite(const kiln_matrix *matrix)
{
    for (size_t i = 0; i < 16; i++) {
        if (!isfinite((float)matrix->m[i])) {
            return false;
        }
    }
    return true;
}

static kiln_matrix scaled_cofactors(const kiln_matrix *matrix, double factor)
{
    kiln_vec3 x = kiln_column(matrix, 0);
    kiln_vec3 y = kiln_column(matrix, 1);
    kiln_vec3 z = kiln_column(matrix, 2);
    return kiln_matrix_of_columns(kiln_scaled(kiln_cross(y, z), factor),
                                  kiln_scaled(kiln_cross(z, x), factor),
                                  kiln_scaled(kiln_cross(x, y), factor), (kiln_vec3){0});
}

kiln_matrix kiln_normal_matrix(const kiln_matrix *matrix)
{
    return scaled_cofactors(matrix, kiln_matrix_determinant(matrix) < 0 ? -1 : 1);
}

kiln_matrix kiln_matrix_inverse(const kiln_matrix *matrix)
{
    double determinant = kiln_matrix_determinant(matrix);
    if (!isnormal(determinant)) {
        return kiln_matrix_identity();
    }
    kiln_matrix transposed = scaled_cofactors(matrix, 1 / determinant);
    kiln_matrix inverse = kiln_matrix_of_rows(transposed.m);
    kiln_vec3_store(kiln_scaled(kiln_transform_vector(&inverse, kiln_column(matrix, 3)), -1),
                    inverse.m + 12);
    return inverse;
}

/* Starts from the largest component, which keeps 180-degree rotations accurate. */
static kiln_quat rotation_of_axes(const kiln_vec3 axes[3])
{
    kiln_vec3 x = axes[0];
    kiln_vec3 y = axes[1];
    kiln_vec3 z = axes[2];
    kiln_quat q;
    if (x.x + y.y + z.z > 0) {
        q = (kiln_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x >= y.y && x.x >= z.z) {
        q = (kiln_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    } else if (y.y >= z.z) {
        q = (kiln_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        q = (kiln_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    return kiln_quat_normalized(q);
}

static kiln_vec3 reject(kiln_vec3 v, kiln_vec3 unit)
{
    return kiln_subtract(v, kiln_scaled(unit, kiln_dot(v, unit)));
}

/* Right-handed unit axes that follow the columns, the longest most closely. */
static void fit_axes(const kiln_vec3 columns[3], kiln_vec3 axes[3])
{
    static const kiln_vec3 units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double sizes[3] = {kiln_length(columns[0]), kiln_length(columns[1]), kiln_length(columns[2])};
    size_t first = sizes[1] > sizes[0] ? 1 : 0;
    first = sizes[2] > sizes[first] ? 2 : first;
    size_t second = (first + (sizes[(first + 2) % 3] > sizes[(first + 1) % 3] ? 2 : 1)) % 3;
    size_t third = 3 - first - second;

    axes[first] = kiln_normalized(columns[first], units[first]);
    kiln_vec3 across = reject(columns[second], axes[first]);
    if (!(kiln_length(across) > 1e-12 * sizes[first])) {
        bool is_parallel = fabs(kiln_dot(axes[first], units[second])) > 0.9;
        across = reject(units[is_parallel ? third : second], axes[first]);
    }
    axes[second] = kiln_normalized(across, units[second]);
    axes[third] = kiln_cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
}

bool kiln_matrix_decompose(const kiln_matrix *matrix, kiln_transform *out)
{
    kiln_vec3 columns[3] = {kiln_column(matrix, 0), kiln_column(matrix, 1), kiln_column(matrix, 2)};
    size_t mirrored = 3;
    if (kiln_matrix_determinant(matrix) < 0) {
        double lowest = INFINITY;
        for (size_t i = 0; i < 3; i++) {
            double alignment = matrix->m[5 * i] / kiln_length(columns[i]);
            if (i == 0 || alignment < lowest) {
                lowest = alignment;
                mirrored = i;
            }
        }
        columns[mirrored] = kiln_scaled(columns[mirrored], -1);
    }
    kiln_vec3 axes[3];
    fit_axes(columns, axes);
    kiln_quat_store(rotation_of_axes(axes), out->rotation);
    kiln_vec3_store(kiln_column(matrix, 3), out->translation);

    bool exact = true;
    for (size_t i = 0; i < 3; i++) {
        double size = kiln_length(columns[i]);
        exact = exact && kiln_length(reject(columns[i], axes[i])) <= SHEAR_TOLERANCE * size + 1e-12;
        /* A scale this close to 1 comes from rounding in the file. */
        size = fabs(size - 1) < 1e-6 ? 1 : size;
        out->scale[i] = i == mirrored ? -size : size;
    }
    return exact;
}

static void rotate_pair(kiln_vec3 *a, kiln_vec3 *b, double angle)
{
    kiln_vec3 turned = kiln_add(kiln_scaled(*a, cos(angle)), kiln_scaled(*b, sin(angle)));
    *b = kiln_subtract(kiln_scaled(*b, cos(angle)), kiln_scaled(*a, sin(angle)));
    *a = turned;
}

/* A singular value decomposition by one-sided Jacobi sweeps: pairs of columns are rotated until all
 * are perpendicular, and `inner` undoes those rotations. */
void kiln_matrix_decompose_sheared(const kiln_matrix *matrix, kiln_transform *outer,
                                   kiln_transform *inner)
{
    enum { SWEEPS = 12 };
    kiln_vec3 columns[3] = {kiln_column(matrix, 0), kiln_column(matrix, 1), kiln_column(matrix, 2)};
    kiln_vec3 basis[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t step = 0; step < (size_t)3 * SWEEPS; step++) {
        size_t i = step % 3;
        size_t j = (step + 1) % 3;
        double overlap = kiln_dot(columns[i], columns[j]);
        double difference = kiln_dot(columns[i], columns[i]) - kiln_dot(columns[j], columns[j]);
        if (fabs(overlap) > 1e-14 * kiln_length(columns[i]) * kiln_length(columns[j])) {
            double angle = difference != 0 ? atan(2 * overlap / difference) / 2 : KILN_PI / 4;
            rotate_pair(&columns[i], &columns[j], angle);
            rotate_pair(&basis[i], &basis[j], angle);
        }
    }
    kiln_matrix square =
        kiln_matrix_of_columns(columns[0], columns[1], columns[2], kiln_column(matrix, 3));
    kiln_matrix_decompose(&square, outer);
    *inner = kiln_transform_identity();
    kiln_quat_store(kiln_quat_inverse(rotation_of_axes(basis)), inner->rotation);
}

/* Negating two scales equals a 180-degree rotation about the third axis. */
void kiln_transform_match_signs(kiln_transform *transform, const double scale[3])
{
    double half_turn[4] = {0};
    size_t differing = 0;
    for (size_t i = 0; i < 3; i++) {
        half_turn[i] = (transform->scale[i] < 0) == (scale[i] < 0);
        differing += half_turn[i] == 0;
    }
    if (differing != 2) {
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        transform->scale[i] *= half_turn[i] == 0 ? -1 : 1;
    }
    kiln_quat_store(kiln_quat_multiply(kiln_quat_of(transform->rotation), kiln_quat_of(half_turn)),
                    transform->rotation);
}
