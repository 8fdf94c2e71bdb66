#include "anim/pose.h"
#include "scene/hierarchy.h"

#include "anim/keys.h"
#include "base/maths.h"
#include "scene/runtime.h"
#include "scene/store.h"

#include <stdlib.h>

typedef struct pose_store {
    kiln_pose pose;
    kiln_budget budget;
    kiln_arena arena;
    double *sampled_weights; /* has room for any mesh's */
} pose_store;

kiln_pose *kiln_pose_create(const kiln_scene *scene)
{
    pose_store *store = calloc(1, sizeof *store);
    if (!store) {
        return NULL;
    }
    store->budget.limit = scene->store->limits.memory;
    store->arena.budget = &store->budget;
    kiln_pose *pose = &store->pose;
    pose->scene = scene;
    pose->local = kiln_alloc(&store->arena, scene->node_count, sizeof *pose->local);
    pose->world = kiln_alloc(&store->arena, scene->node_count, sizeof *pose->world);
    pose->morph_weights = kiln_alloc_zeroed(&store->arena, scene->node_count, sizeof(float *));
    bool ok = pose->local && pose->world && pose->morph_weights;
    uint32_t max_morphs = 0;
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        uint32_t count = kiln_node_morph_count(scene, i);
        max_morphs = count > max_morphs ? count : max_morphs;
        if (count) {
            pose->morph_weights[i] = kiln_alloc(&store->arena, count, sizeof(float));
            ok = pose->morph_weights[i] != NULL;
        }
    }
    store->sampled_weights = kiln_alloc(&store->arena, max_morphs, sizeof(double));
    if (!ok || !store->sampled_weights) {
        kiln_pose_free(pose);
        return NULL;
    }
    kiln_pose_sample(pose, KILN_NONE, 0);
    return pose;
}

void kiln_pose_free(kiln_pose *pose)
{
    if (pose) {
        kiln_arena_free(&((pose_store *)pose)->arena);
        free(pose);
    }
}

static void apply_track(kiln_pose *pose, const kiln_track *track, double seconds)
{
    size_t width = kiln_track_width(pose->scene, track);
    if (track->property != KILN_MORPH_WEIGHTS) {
        kiln_sample_track(track, width, seconds,
                          kiln_property_of(&pose->local[track->node], track->property));
        return;
    }
    double *weights = ((pose_store *)pose)->sampled_weights;
    kiln_sample_track(track, width, seconds, weights);
    for (size_t i = 0; i < width; i++) {
        pose->morph_weights[track->node][i] = (float)weights[i];
    }
}

static void apply_runtime(kiln_pose *pose, const kiln_runtime *runtime, double seconds)
{
    for (size_t i = 0; i < runtime->plays.count; i++) {
        const kiln_playback *play = &runtime->plays.items[i];
        for (uint32_t k = 0; k < play->clip.track_count; k++) {
            kiln_track track = play->clip.tracks[k];
            track.node += play->first_node;
            apply_track(pose, &track, kiln_playback_time(play, seconds));
        }
    }
    for (size_t i = 0; i < runtime->movers.count; i++) {
        const kiln_mover *mover = &runtime->movers.items[i];
        pose->local[mover->node] =
            kiln_mover_at(mover, &pose->scene->nodes[mover->node].transform, seconds);
    }
}

void kiln_pose_sample(kiln_pose *pose, uint32_t clip, double seconds)
{
    const kiln_scene *scene = pose->scene;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        pose->local[i] = scene->nodes[i].transform;
        for (uint32_t k = 0; pose->morph_weights[i] && k < kiln_node_morph_count(scene, i); k++) {
            pose->morph_weights[i][k] = scene->meshes[scene->nodes[i].mesh].morphs[k].weight;
        }
    }
    if (kiln_runtime_of(scene)) {
        apply_runtime(pose, kiln_runtime_of(scene), seconds);
    }
    for (uint32_t i = 0; clip < scene->clip_count && i < scene->clips[clip].track_count; i++) {
        apply_track(pose, &scene->clips[clip].tracks[i], seconds);
    }
    kiln_pose_update(pose);
}

void kiln_pose_update(kiln_pose *pose)
{
    for (uint32_t i = 0; i < pose->scene->node_count; i++) {
        uint32_t parent = pose->scene->nodes[i].parent;
        kiln_matrix local = kiln_matrix_of_transform(&pose->local[i]);
        pose->world[i] =
            parent == KILN_NONE ? local : kiln_matrix_multiply(&pose->world[parent], &local);
    }
}

bool kiln_pose_is_mirrored(const kiln_pose *pose, uint32_t node)
{
    return kiln_matrix_determinant(&pose->world[node]) < 0;
}

/* The morph weights and matrices that deform the mesh of one node. */
typedef struct deformer {
    const kiln_mesh *mesh;
    const float *morph_weights;
    const kiln_matrix *world;
    kiln_matrix *joints; /* NULL without a skin */
} deformer;

static bool start_deformer(const kiln_pose *pose, uint32_t index, deformer *out)
{
    const kiln_scene *scene = pose->scene;
    const kiln_node *node = &scene->nodes[index];
    *out = (deformer){&scene->meshes[node->mesh], pose->morph_weights[index], &pose->world[index],
                      NULL};
    if (node->skin == KILN_NONE) {
        return true;
    }
    const kiln_skin *skin = &scene->skins[node->skin];
    out->joints = calloc(skin->joint_count, sizeof *out->joints);
    for (uint32_t i = 0; out->joints && i < skin->joint_count; i++) {
        out->joints[i] =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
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
        double weight = shape->morph_weights[i];
        if (weight != 0) {
            kiln_vec3 delta = kiln_vec3_of_floats(morph->position_deltas + 3 * vertex);
            position = kiln_add(position, kiln_scaled(delta, weight));
        }
        if (weight != 0 && morph->normal_deltas) {
            kiln_vec3 delta = kiln_vec3_of_floats(morph->normal_deltas + 3 * vertex);
            direction = kiln_add(direction, kiln_scaled(delta, weight));
        }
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
    free(shape.joints);
    return true;
}

bool kiln_check_placed(kiln_context *ctx, const kiln_node *node, const float *values, size_t count)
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

static bool extend_bounds(const kiln_pose *pose, uint32_t node, double min[3], double max[3])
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
    free(shape.joints);
    return true;
}

bool kiln_pose_bounds(const kiln_pose *pose, double min[3], double max[3])
{
    const kiln_scene *scene = pose->scene;
    kiln_budget budget = {.limit = scene->store->limits.memory};
    kiln_arena scratch = {.budget = &budget};
    const bool *hidden = kiln_hidden_nodes(&scratch, scene);
    bool ok = hidden != NULL;
    min[0] = min[1] = min[2] = INFINITY;
    max[0] = max[1] = max[2] = -INFINITY;
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        ok = scene->nodes[i].mesh == KILN_NONE || hidden[i] || extend_bounds(pose, i, min, max);
    }
    kiln_arena_free(&scratch);
    return ok && min[0] <= max[0];
}
