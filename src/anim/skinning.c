/* Morphing and skinning vertices on the CPU. */
#include "anim/pose.h"
#include "base/maths.h"
#include "scene/morphs.h"
#include "scene/store.h"

#include <stdlib.h>

bool kiln_pose_is_mirrored(const kiln_pose *pose, uint32_t node)
{
    return kiln_matrix_determinant(&pose->world[node]) < 0;
}

/* The morph weights and matrices that deform the mesh of one node. */
typedef struct deformer {
    const kiln_mesh *mesh;
    const float *morph_weights;
    const kiln_matrix *world;
    kiln_matrix *joints;    /* NULL without a skin */
    kiln_vec3 *sparse_sums; /* by vertex: the sparse morphs' position and normal deltas; or NULL */
} deformer;

static void free_deformer(const deformer *shape)
{
    free(shape->joints);
    free(shape->sparse_sums);
}

static bool sum_sparse_morphs(deformer *shape)
{
    const kiln_mesh *mesh = shape->mesh;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        double weight = shape->morph_weights[m];
        if (weight == 0 || !morph->sparse_vertices) {
            continue;
        }
        if (!shape->sparse_sums) {
            shape->sparse_sums = calloc(mesh->vertex_count, 2 * sizeof *shape->sparse_sums);
            if (!shape->sparse_sums) {
                return false;
            }
        }
        for (size_t i = 0; i < morph->sparse_count; i++) {
            kiln_vec3 *sums = shape->sparse_sums + 2 * kiln_delta_vertex(morph, i);
            sums[0] = kiln_add(
                sums[0], kiln_scaled(kiln_vec3_of_floats(morph->position_deltas + 3 * i), weight));
            if (morph->normal_deltas) {
                sums[1] =
                    kiln_add(sums[1], kiln_scaled(kiln_vec3_of_floats(morph->normal_deltas + 3 * i),
                                                  weight));
            }
        }
    }
    return true;
}

static bool start_deformer(const kiln_pose *pose, uint32_t index, deformer *out)
{
    const kiln_scene *scene = pose->scene;
    const kiln_node *node = &scene->nodes[index];
    *out = (deformer){&scene->meshes[node->mesh], pose->morph_weights[index], &pose->world[index],
                      NULL, NULL};
    if (!sum_sparse_morphs(out)) {
        return false;
    }
    if (node->skin == KILN_NONE) {
        return true;
    }
    const kiln_skin *skin = &scene->skins[node->skin];
    out->joints = calloc(skin->joint_count, sizeof *out->joints);
    for (uint32_t i = 0; out->joints && i < skin->joint_count; i++) {
        out->joints[i] =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
    }
    if (!out->joints) {
        free_deformer(out);
    }
    return out->joints != NULL;
}

/* `normal` may be NULL. */
static kiln_vec3 deform(const deformer *shape, size_t vertex, kiln_vec3 *normal)
{
    const kiln_mesh *mesh = shape->mesh;
    kiln_vec3 position = kiln_vec3_of_floats(mesh->positions + 3 * vertex);
    kiln_vec3 direction = normal ? kiln_vec3_of_floats(mesh->normals + 3 * vertex) : position;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const kiln_morph *morph = &mesh->morphs[i];
        double weight = morph->sparse_vertices ? 0 : shape->morph_weights[i];
        if (weight != 0) {
            kiln_vec3 delta = kiln_vec3_of_floats(morph->position_deltas + 3 * vertex);
            position = kiln_add(position, kiln_scaled(delta, weight));
        }
        if (weight != 0 && morph->normal_deltas) {
            kiln_vec3 delta = kiln_vec3_of_floats(morph->normal_deltas + 3 * vertex);
            direction = kiln_add(direction, kiln_scaled(delta, weight));
        }
    }
    if (shape->sparse_sums) {
        position = kiln_add(position, shape->sparse_sums[2 * vertex]);
        direction = kiln_add(direction, shape->sparse_sums[2 * vertex + 1]);
    }
    const kiln_matrix *matrix = shape->world;
    kiln_matrix blend;
    if (shape->joints) {
        blend = (kiln_matrix){{0}};
        size_t first = vertex * mesh->influence_count;
        for (size_t k = first; k < first + mesh->influence_count && mesh->weights[k] > 0; k++) {
            for (size_t i = 0; i < 16; i++) {
                blend.m[i] += mesh->weights[k] * shape->joints[mesh->joints[k]].m[i];
            }
        }
        matrix = &blend;
    }
    if (normal) {
        kiln_matrix normal_matrix = kiln_normal_matrix(matrix);
        *normal =
            kiln_normalized(kiln_transform_vector(&normal_matrix, direction), (kiln_vec3){0, 1, 0});
    }
    return kiln_transform_point(matrix, position);
}

bool kiln_pose_vertices(const kiln_pose *pose, uint32_t node, float *positions, float *normals)
{
    return kiln_pose_vertices_from(pose, node, (double[3]){0}, positions, normals);
}

bool kiln_pose_vertices_from(const kiln_pose *pose, uint32_t node, const double origin[3],
                             float *positions, float *normals)
{
    deformer shape;
    if (node >= pose->scene->node_count || pose->scene->nodes[node].mesh == KILN_NONE ||
        !start_deformer(pose, node, &shape)) {
        return false;
    }
    normals = shape.mesh->normals ? normals : NULL;
    for (size_t v = 0; v < shape.mesh->vertex_count; v++) {
        kiln_vec3 normal = {0};
        kiln_vec3 position = deform(&shape, v, normals ? &normal : NULL);
        kiln_vec3_store_floats(kiln_subtract(position, kiln_vec3_of(origin)), positions + 3 * v);
        if (normals) {
            kiln_vec3_store_floats(normal, normals + 3 * v);
        }
    }
    free_deformer(&shape);
    return true;
}

bool kiln_check_float_range(kiln_context *ctx, const kiln_node *node, const float *values,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                             "the node \"%.200s\" lies further out than a float can hold",
                             node->name);
        }
    }
    return true;
}

bool kiln_pose_extend_bounds(const kiln_pose *pose, uint32_t node, double min[3], double max[3])
{
    deformer shape;
    if (!start_deformer(pose, node, &shape)) {
        return false;
    }
    for (size_t v = 0; v < shape.mesh->vertex_count; v++) {
        double point[3];
        kiln_vec3_store(deform(&shape, v, NULL), point);
        for (size_t axis = 0; axis < 3; axis++) {
            min[axis] = point[axis] < min[axis] ? point[axis] : min[axis];
            max[axis] = point[axis] > max[axis] ? point[axis] : max[axis];
        }
    }
    free_deformer(&shape);
    return true;
}

bool kiln_pose_bounds(const kiln_pose *pose, double min[3], double max[3])
{
    const kiln_scene *scene = pose->scene;
    kiln_budget budget = {.limit = scene->store->limits.memory};
    kiln_arena scratch = {.budget = &budget};
    bool *hidden = kiln_alloc(&scratch, scene->node_count, sizeof *hidden);
    bool ok = hidden != NULL;
    if (ok) {
        kiln_pose_find_hidden(pose, hidden);
    }
    min[0] = min[1] = min[2] = INFINITY;
    max[0] = max[1] = max[2] = -INFINITY;
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        ok = scene->nodes[i].mesh == KILN_NONE || hidden[i] ||
             kiln_pose_extend_bounds(pose, i, min, max);
    }
    kiln_arena_free(&scratch);
    return ok && min[0] <= max[0];
}
