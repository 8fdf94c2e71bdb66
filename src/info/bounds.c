#include "info/bounds.h"

#include "anim/pose.h"
#include "base/table.h"
#include "info/point_tree.h"
#include "scene/morphs.h"

/* A tree costs as much to build as this many passes over its points. */
enum { INSTANCES_BEFORE_TREE = 32 };

typedef struct mesh_state {
    uint32_t instance_count; /* so far */
    const float *points;     /* with the morphs at rest applied */
    kiln_aabb box;           /* of those; valid once `has_box` */
    bool has_box;
    kiln_point_tree tree;
} mesh_state;

typedef struct bounds_job {
    kiln_arena *scratch;
    const kiln_pose *pose;
    mesh_state *meshes;
    kiln_table skinned_meshes; /* by mesh and skin, which alone place the vertices */
    uint64_t max_work;
    kiln_rest_bounds *out;
} bounds_job;

static const float *morphed_points(kiln_arena *arena, const kiln_mesh *mesh)
{
    float *points = NULL;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        if (morph->weight == 0) {
            continue;
        }
        if (!points) {
            points = kiln_duplicate(arena, mesh->positions, mesh->vertex_count, sizeof(float[3]));
        }
        if (!points) {
            return NULL;
        }
        for (size_t i = 0; i < 3 * (size_t)kiln_delta_count(mesh, morph); i++) {
            points[3 * kiln_delta_vertex(morph, i / 3) + i % 3] +=
                morph->weight * morph->position_deltas[i];
        }
    }
    return points ? points : mesh->positions;
}

static void extend_loosely(bounds_job *job, uint32_t node, const kiln_mesh *mesh, mesh_state *state)
{
    if (!state->has_box) {
        const kiln_matrix identity = kiln_matrix_identity();
        state->box = kiln_aabb_empty();
        kiln_extend_by_points(state->points, mesh->vertex_count, &identity, &state->box);
        state->has_box = true;
    }
    job->out->box = kiln_aabb_union(job->out->box, kiln_posed_aabb(job->pose, node, state->box));
    job->out->is_loose = true;
}

static bool extend_by_skinned(bounds_job *job, uint32_t node)
{
    double min[3];
    double max[3];
    kiln_vec3_store(job->out->box.min, min);
    kiln_vec3_store(job->out->box.max, max);
    bool ok = kiln_pose_extend_bounds(job->pose, node, min, max);
    job->out->box = (kiln_aabb){kiln_vec3_of(min), kiln_vec3_of(max)};
    return ok;
}

static bool extend_by_node(bounds_job *job, uint32_t index)
{
    const kiln_node *node = &job->pose->scene->nodes[index];
    const kiln_mesh *mesh = &job->pose->scene->meshes[node->mesh];
    const kiln_matrix *world = &job->pose->world[index];
    mesh_state *state = &job->meshes[node->mesh];
    kiln_rest_bounds *out = job->out;
    bool is_repeat = state->instance_count++ > 0;
    if (!is_repeat) {
        state->points = morphed_points(job->scratch, mesh);
    }
    if (!state->points) {
        return false;
    }
    if (is_repeat && out->work > job->max_work) {
        extend_loosely(job, index, mesh, state);
        return true;
    }
    if (node->skin != KILN_NONE) {
        const uint64_t work_per_vertex = 8 * (uint64_t)mesh->influence_count + mesh->morph_count;
        out->work += is_repeat * work_per_vertex * mesh->vertex_count;
        return extend_by_skinned(job, index);
    }
    if (state->instance_count <= INSTANCES_BEFORE_TREE) {
        out->work += is_repeat ? mesh->vertex_count : 0;
        kiln_extend_by_points(state->points, mesh->vertex_count, world, &out->box);
        return true;
    }
    if (!state->tree.boxes &&
        !kiln_build_point_tree(job->scratch, state->points, mesh->vertex_count, &state->tree)) {
        return false;
    }
    out->work += kiln_extend_by_point_tree(&state->tree, world, &out->box);
    return true;
}

static bool extend_by_nodes(bounds_job *job)
{
    const kiln_scene *scene = job->pose->scene;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        if (node->mesh == KILN_NONE || job->pose->hidden[i]) {
            continue;
        }
        if (node->skin != KILN_NONE) {
            const uint32_t key[] = {node->mesh, node->skin};
            uint32_t *first =
                kiln_table_at_copy(job->scratch, &job->skinned_meshes, KILN_KEY_OF(key));
            if (!first) {
                return false;
            }
            if (*first != KILN_NONE) {
                continue;
            }
            *first = i;
        }
        if (!extend_by_node(job, i)) {
            return false;
        }
    }
    return true;
}

bool kiln_find_rest_bounds(kiln_arena *scratch, const kiln_scene *scene, uint64_t max_work,
                           kiln_rest_bounds *out)
{
    *out = (kiln_rest_bounds){.box = kiln_aabb_empty()};
    kiln_arena arena = {.budget = scratch->budget};
    kiln_pose *pose = kiln_pose_create(scene);
    bounds_job job = {.scratch = &arena,
                      .pose = pose,
                      .meshes = kiln_alloc_zeroed(&arena, scene->mesh_count, sizeof(mesh_state)),
                      .max_work = max_work,
                      .out = out};
    bool ok = pose && job.meshes && extend_by_nodes(&job);
    kiln_pose_free(pose);
    kiln_arena_free(&arena);
    return ok;
}
