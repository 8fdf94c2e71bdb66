#include "scene/mesh_transform.h"

#include "base/maths.h"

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

static void apply_to_deltas(const kiln_matrix *matrix, float *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++, values += 3) {
        kiln_vec3_store_floats(kiln_transform_vector(matrix, kiln_vec3_of_floats(values)), values);
    }
}

/* Directions keep their length, and so their digits if the matrix only swaps axes. */
static void apply_to_directions(const kiln_matrix *matrix, float *values, size_t count,
                                size_t stride)
{
    for (size_t i = 0; values && i < count; i++, values += stride) {
        kiln_vec3 given = kiln_vec3_of_floats(values);
        kiln_vec3 turned = kiln_transform_vector(matrix, given);
        double factor = sqrt(kiln_dot(given, given) / kiln_dot(turned, turned));
        kiln_vec3_store_floats(isnormal(factor) ? kiln_scaled(turned, factor) : given, values);
    }
}

void kiln_transform_mesh(const kiln_mesh *mesh, const kiln_matrix *matrix)
{
    if (kiln_matrix_is_identity(matrix)) {
        return;
    }
    size_t count = mesh->vertex_count;
    for (float *position = mesh->positions; position < mesh->positions + 3 * count; position += 3) {
        kiln_vec3_store_floats(kiln_transform_point(matrix, kiln_vec3_of_floats(position)),
                               position);
    }
    kiln_matrix turn = kiln_normal_matrix(matrix);
    double growth = cbrt(fabs(kiln_matrix_determinant(&turn)));
    for (size_t i = 0; isnormal(growth) && i < 12; i++) {
        turn.m[i] /= growth;
    }
    apply_to_directions(&turn, mesh->normals, count, 3);
    apply_to_directions(matrix, mesh->tangents, count, 4);
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        apply_to_deltas(matrix, mesh->morphs[i].position_deltas, count);
        apply_to_deltas(&turn, mesh->morphs[i].normal_deltas, count);
    }
    if (kiln_matrix_determinant(matrix) < 0) {
        reverse_triangles(mesh);
        for (size_t v = 0; mesh->tangents && v < count; v++) {
            mesh->tangents[4 * v + 3] *= -1;
        }
    }
}
