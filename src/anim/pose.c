#include "anim/pose.h"

#include "anim/keys.h"
#include "base/maths.h"
#include "scene/pointers.h"
#include "scene/runtime.h"
#include "scene/store.h"

#include <stdlib.h>

enum { AS_IN_SCENE, VISIBLE, HIDDEN };

typedef struct pose_store {
    kiln_pose pose;
    kiln_budget budget;
    kiln_arena arena;
    double *sampled_weights; /* has room for any mesh's */
    uint8_t *visibilities;   /* by node */
    bool *hidden;

    /* Copies for pointer tracks to change. NULL if the scene has no such track. */
    kiln_material *materials;
    kiln_camera *cameras;
    kiln_light *lights;
} pose_store;

static bool has_pointer_tracks(const kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    bool found = false;
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        found |= scene->clips[i].pointer_track_count > 0;
    }
    for (size_t i = 0; runtime && i < runtime->playbacks.count; i++) {
        found |= runtime->playbacks.items[i].clip.pointer_track_count > 0;
    }
    return found;
}

static bool allocate_elements(pose_store *store, const kiln_scene *scene)
{
    kiln_arena *arena = &store->arena;
    store->visibilities = kiln_alloc(arena, scene->node_count, sizeof *store->visibilities);
    store->hidden = kiln_alloc(arena, scene->node_count, sizeof *store->hidden);
    store->pose.hidden = store->hidden;
    if (!store->visibilities || !store->hidden) {
        return false;
    }
    if (!has_pointer_tracks(scene)) {
        return true;
    }
    store->materials = kiln_alloc(arena, scene->material_count, sizeof *store->materials);
    store->cameras = kiln_alloc(arena, scene->camera_count, sizeof *store->cameras);
    store->lights = kiln_alloc(arena, scene->light_count, sizeof *store->lights);
    return store->materials && store->cameras && store->lights;
}

static const void *reset_copy(void *copy, const void *elements, size_t bytes)
{
    return copy && bytes ? memcpy(copy, elements, bytes) : elements;
}

static void reset_elements(pose_store *store)
{
    kiln_pose *pose = &store->pose;
    const kiln_scene *scene = pose->scene;
    memset(store->visibilities, AS_IN_SCENE, scene->node_count);
    pose->materials = reset_copy(store->materials, scene->materials,
                                 scene->material_count * sizeof(kiln_material));
    pose->cameras =
        reset_copy(store->cameras, scene->cameras, scene->camera_count * sizeof(kiln_camera));
    pose->lights =
        reset_copy(store->lights, scene->lights, scene->light_count * sizeof(kiln_light));
}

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
    if (!ok || !store->sampled_weights || !allocate_elements(store, scene)) {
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

static void apply_pointer_track(pose_store *store, const kiln_pointer_track *track, double seconds)
{
    enum { MAX_WIDTH = 4 };
    uint32_t index = track->index;
    kiln_pointer_target target;
    if (!store->materials || !kiln_resolve_pointer(track->kind, track->path, &target) ||
        target.width != track->width || track->width > MAX_WIDTH) {
        return;
    }
    double sample[MAX_WIDTH];
    float values[MAX_WIDTH] = {0};
    kiln_track keys = kiln_keys_of_pointer(track);
    kiln_sample_track(&keys, track->width, seconds, sample);
    for (size_t i = 0; i < track->width; i++) {
        values[i] = (float)sample[i];
    }
    if (track->kind == KILN_ELEMENT_NODE) {
        kiln_node node = store->pose.scene->nodes[index];
        kiln_apply_pointer(&target, &node, values);
        store->visibilities[index] = node.hidden ? HIDDEN : VISIBLE;
    } else if (track->kind == KILN_ELEMENT_MATERIAL) {
        kiln_apply_pointer(&target, &store->materials[index], values);
    } else if (track->kind == KILN_ELEMENT_CAMERA) {
        kiln_apply_pointer(&target, &store->cameras[index], values);
    } else if (track->kind == KILN_ELEMENT_LIGHT) {
        kiln_apply_pointer(&target, &store->lights[index], values);
    }
}

static void apply_runtime(kiln_pose *pose, const kiln_runtime *runtime, double seconds)
{
    for (size_t i = 0; i < runtime->playbacks.count; i++) {
        const kiln_playback *play = &runtime->playbacks.items[i];
        for (uint32_t k = 0; k < play->clip.track_count; k++) {
            kiln_track track = play->clip.tracks[k];
            track.node += play->first_node;
            apply_track(pose, &track, kiln_playback_time(play, seconds));
        }
        for (uint32_t k = 0; k < play->clip.pointer_track_count; k++) {
            apply_pointer_track((pose_store *)pose, &play->clip.pointer_tracks[k],
                                kiln_playback_time(play, seconds));
        }
    }
    for (size_t i = 0; i < runtime->kinematics.count; i++) {
        const kiln_kinematics *mover = &runtime->kinematics.items[i];
        pose->local[mover->node] =
            kiln_kinematics_at(mover, &pose->scene->nodes[mover->node].transform, seconds);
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
    reset_elements((pose_store *)pose);
    if (kiln_runtime_of(scene)) {
        apply_runtime(pose, kiln_runtime_of(scene), seconds);
    }
    for (uint32_t i = 0; clip < scene->clip_count && i < scene->clips[clip].track_count; i++) {
        apply_track(pose, &scene->clips[clip].tracks[i], seconds);
    }
    for (uint32_t i = 0; clip < scene->clip_count && i < scene->clips[clip].pointer_track_count;
         i++) {
        apply_pointer_track((pose_store *)pose, &scene->clips[clip].pointer_tracks[i], seconds);
    }
    kiln_pose_find_hidden(pose, ((pose_store *)pose)->hidden);
    kiln_pose_update(pose);
    if (kiln_runtime_of(scene) && kiln_aim_nodes(kiln_runtime_of(scene), pose)) {
        kiln_pose_update(pose);
    }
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

void kiln_pose_find_hidden(const kiln_pose *pose, bool *hidden)
{
    const uint8_t *visibilities = ((const pose_store *)pose)->visibilities;
    for (uint32_t i = 0; i < pose->scene->node_count; i++) {
        const kiln_node *node = &pose->scene->nodes[i];
        hidden[i] = visibilities[i] == AS_IN_SCENE ? node->hidden : visibilities[i] == HIDDEN;
        hidden[i] |= node->parent != KILN_NONE && hidden[node->parent];
    }
}

bool kiln_pose_blend(kiln_pose *pose, const kiln_pose *other, double weight, const float *mask)
{
    if (pose->scene != other->scene) {
        return false;
    }
    for (uint32_t i = 0; i < pose->scene->node_count; i++) {
        double t = kiln_clamp(mask ? weight * mask[i] : weight, 0, 1);
        if (t == 0) {
            continue;
        }
        pose->local[i] =
            t == 1 ? other->local[i] : kiln_transform_lerp(&pose->local[i], &other->local[i], t);
        float *weights = pose->morph_weights[i];
        for (uint32_t k = 0; weights && k < kiln_node_morph_count(pose->scene, i); k++) {
            weights[k] = (float)((1 - t) * weights[k] + t * other->morph_weights[i][k]);
        }
    }
    kiln_pose_update(pose);
    return true;
}

/* Parents come first, so one pass finds the subtree, which NaN marks meanwhile. */
void kiln_fill_mask(const kiln_scene *scene, uint32_t node, float value, float *mask)
{
    for (uint32_t i = node; i < scene->node_count; i++) {
        uint32_t parent = scene->nodes[i].parent;
        mask[i] = i == node || (parent != KILN_NONE && parent >= node && isnan(mask[parent]))
                      ? NAN
                      : mask[i];
    }
    for (uint32_t i = node; i < scene->node_count; i++) {
        mask[i] = isnan(mask[i]) ? value : mask[i];
    }
}
