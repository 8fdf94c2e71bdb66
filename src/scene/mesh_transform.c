#include "scene/mesh_transform.h"

#include "base/maths.h"
#include "scene/attributes.h"

static void reverse_triangles(const kiln_mesh *mesh)
{
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *primitive = &mesh->primitives[p];
        uint32_t *index = mesh->indices + primitive->first_index;
        for (size_t i = 0; primitive->topology == KILN_TRIANGLES && i < primitive->index_count;
             i += 3) {
            uint32_t second = index[i + 1];
            index[i + 1] = index[i + 2];
            index[i + 2] = second;
        }
    }
}

static void apply_to_points(const kiln_matrix *matrix, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++, values += 3) {
        kiln_vec3_store_floats(kiln_transform_point(matrix, kiln_vec3_of_floats(values)), values);
    }
}

static void apply_to_deltas(const kiln_matrix *matrix, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++, values += 3) {
        kiln_vec3_store_floats(kiln_transform_vector(matrix, kiln_vec3_of_floats(values)), values);
    }
}

/* Directions keep their length, so a matrix that only swaps axes changes no digit. */
static void apply_to_directions(const kiln_matrix *matrix, float *values, size_t count,
                                size_t stride)
{
    for (size_t i = 0; i < count; i++, values += stride) {
        kiln_vec3 given = kiln_vec3_of_floats(values);
        kiln_vec3 result = kiln_transform_vector(matrix, given);
        double factor = sqrt(kiln_dot(given, given) / kiln_dot(result, result));
        kiln_vec3_store_floats(isnormal(factor) ? kiln_scaled(result, factor) : given, values);
    }
}

void kiln_transform_mesh(const kiln_mesh *mesh, const kiln_matrix *matrix)
{
    if (kiln_matrix_is_identity(matrix)) {
        return;
    }
    size_t count = mesh->vertex_count;
    kiln_matrix normal_matrix = kiln_normal_matrix(matrix);
    double scale = cbrt(fabs(kiln_matrix_determinant(&normal_matrix)));
    for (size_t i = 0; isnormal(scale) && i < 12; i++) {
        normal_matrix.m[i] /= scale;
    }
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        const kiln_attribute_desc *attribute = &kiln_attributes[stream.kind];
        const kiln_matrix *used = attribute->transform == KILN_AS_NORMAL ? &normal_matrix : matrix;
        if (attribute->transform == KILN_AS_POINT) {
            apply_to_points(used, stream.data, stream.count);
        } else if (attribute->is_unit) {
            apply_to_directions(used, stream.data, stream.count, stream.width);
        } else if (attribute->transform != KILN_UNTRANSFORMED) {
            apply_to_deltas(used, stream.data, stream.count);
        }
    }
    if (kiln_matrix_determinant(matrix) < 0) {
        reverse_triangles(mesh);
        for (size_t v = 0; mesh->tangents && v < count; v++) {
            mesh->tangents[4 * v + 3] *= -1;
        }
    }
}
