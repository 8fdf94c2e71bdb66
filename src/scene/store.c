#include "scene/store.h"

#include "base/encoding.h"
#include "base/maths.h"
#include "image/image.h"
#include "scene/material.h"

#include <stdlib.h>

/* Grows one of the scene's arrays by `element`, and gives its index or KILN_NONE. */
#define APPEND(scene, array, count, element)                                                       \
    append((scene), &(scene)->array, &(scene)->count, &(scene)->store->capacity.array, (element),  \
           sizeof *(scene)->array)

static uint32_t append(kiln_scene *scene, void *array, uint32_t *count, size_t *capacity,
                       const void *element, size_t size)
{
    if (*count == KILN_NONE - 1 ||
        !kiln_grow(kiln_scene_arena(scene), array, capacity, (size_t)*count + 1, size)) {
        return KILN_NONE;
    }
    char *items = NULL;
    memcpy(&items, array, sizeof items);
    memcpy(items + *count * size, element, size);
    return (*count)++;
}

kiln_scene *kiln_scene_create(const kiln_limits *limits)
{
    kiln_scene_store *store = calloc(1, sizeof *store);
    if (!store) {
        return NULL;
    }
    store->limits = kiln_limits_with_defaults(limits);
    store->budget.limit = store->limits.memory;
    store->arena.budget = &store->budget;
    store->scene.store = store;
    store->scene.space = (kiln_space){1, KILN_AXIS_X, KILN_AXIS_Y, KILN_AXIS_Z};
    store->scene.source_space = store->scene.space;
    return &store->scene;
}

void kiln_scene_free(kiln_scene *scene)
{
    if (scene) {
        kiln_scene_store *store = scene->store;
        kiln_arena_free(&store->arena);
        free(store);
    }
}

void kiln_context_start_for(kiln_context *ctx, const char *name, kiln_scene *scene)
{
    kiln_context_start(ctx, name, scene->store->limits, &scene->store->budget);
    ctx->cancel = scene->store->cancel;
    ctx->progress = scene->store->progress;
}

void kiln_scene_set_progress(kiln_scene *scene, const kiln_progress *progress,
                             const kiln_cancel *cancel)
{
    scene->store->cancel = cancel ? *cancel : (kiln_cancel){0};
    scene->store->progress = progress ? *progress : (kiln_progress){0};
}

void *kiln_scene_alloc(kiln_scene *scene, size_t count, size_t size)
{
    return kiln_alloc_zeroed(kiln_scene_arena(scene), count, size);
}

const char *kiln_scene_text(kiln_scene *scene, kiln_span text)
{
    return text.size ? kiln_copy_as_utf8(kiln_scene_arena(scene), text) : "";
}

static const char *copy_name(kiln_scene *scene, const char *name)
{
    return kiln_scene_text(scene, kiln_span_of(name ? name : ""));
}

uint32_t kiln_add_node(kiln_scene *scene, const char *name, uint32_t parent)
{
    kiln_node node = {
        .name = copy_name(scene, name),
        .parent = parent,
        .transform = kiln_transform_identity(),
        .mesh = KILN_NONE,
        .skin = KILN_NONE,
        .camera = KILN_NONE,
        .light = KILN_NONE,
    };
    bool allowed = node.name && scene->node_count < scene->store->limits.nodes;
    return allowed ? kiln_push_element(scene, KILN_ELEMENT_NODE, &node) : KILN_NONE;
}

bool kiln_check_node_limit(kiln_context *ctx, const kiln_scene *scene, size_t more)
{
    return (uint64_t)scene->node_count + more <= scene->store->limits.nodes ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "the scene grows past the limit of %u nodes", scene->store->limits.nodes);
}

bool kiln_append_node(kiln_context *ctx, kiln_scene *scene, const char *name, uint32_t parent,
                      uint32_t *out)
{
    if (!kiln_check_node_limit(ctx, scene, 1)) {
        return false;
    }
    *out = kiln_add_node(scene, name, parent);
    return *out != KILN_NONE;
}

uint32_t kiln_copy_material(kiln_scene *scene, const kiln_material *material)
{
    kiln_material copy = *material;
    copy.name = copy_name(scene, material->name);
    return copy.name ? kiln_push_element(scene, KILN_ELEMENT_MATERIAL, &copy) : KILN_NONE;
}

uint32_t kiln_add_material(kiln_scene *scene, const char *name)
{
    kiln_material material = kiln_material_default();
    material.name = name;
    return kiln_copy_material(scene, &material);
}

uint32_t kiln_add_camera(kiln_scene *scene, const char *name)
{
    kiln_camera camera = {
        .name = copy_name(scene, name),
        .vertical_fov = (float)kiln_radians(45),
        .half_height = 1,
        .near_plane = 0.1F,
        .far_plane = 1000,
    };
    return camera.name ? kiln_push_element(scene, KILN_ELEMENT_CAMERA, &camera) : KILN_NONE;
}

uint32_t kiln_add_light(kiln_scene *scene, const char *name)
{
    kiln_light light = {
        .name = copy_name(scene, name),
        .color = {1, 1, 1},
        .intensity = 1,
        .outer_angle = (float)kiln_radians(45),
    };
    return light.name ? kiln_push_element(scene, KILN_ELEMENT_LIGHT, &light) : KILN_NONE;
}

uint32_t kiln_add_clip(kiln_scene *scene, const char *name)
{
    kiln_clip clip = {.name = copy_name(scene, name)};
    return clip.name ? kiln_push_element(scene, KILN_ELEMENT_CLIP, &clip) : KILN_NONE;
}

uint32_t kiln_add_skin(kiln_scene *scene, const char *name, uint32_t joint_count)
{
    kiln_skin skin = {
        .name = copy_name(scene, name),
        .joint_count = joint_count,
        .joints = kiln_scene_alloc(scene, joint_count, sizeof *skin.joints),
        .inverse_binds = kiln_scene_alloc(scene, joint_count, sizeof *skin.inverse_binds),
    };
    if (!skin.name || !skin.joints || !skin.inverse_binds) {
        return KILN_NONE;
    }
    for (uint32_t i = 0; i < joint_count; i++) {
        skin.inverse_binds[i] = kiln_matrix_identity();
    }
    return kiln_push_element(scene, KILN_ELEMENT_SKIN, &skin);
}

uint32_t kiln_add_variant(kiln_scene *scene, const char *name)
{
    kiln_variant variant = {.name = copy_name(scene, name)};
    return variant.name ? kiln_push_element(scene, KILN_ELEMENT_VARIANT, &variant) : KILN_NONE;
}

uint32_t kiln_add_subscene(kiln_scene *scene, const char *name, uint32_t node_count)
{
    kiln_subscene subscene = {
        .name = copy_name(scene, name),
        .node_count = node_count,
        .nodes = kiln_scene_alloc(scene, node_count, sizeof *subscene.nodes),
    };
    if (!subscene.name || !subscene.nodes) {
        return KILN_NONE;
    }
    return kiln_push_element(scene, KILN_ELEMENT_SUBSCENE, &subscene);
}

uint32_t kiln_node_morph_count(const kiln_scene *scene, uint32_t node)
{
    uint32_t mesh = node < scene->node_count ? scene->nodes[node].mesh : KILN_NONE;
    return mesh < scene->mesh_count ? scene->meshes[mesh].morph_count : 0;
}

uint32_t kiln_track_width(const kiln_scene *scene, const kiln_track *track)
{
    if (track->property == KILN_MORPH_WEIGHTS) {
        return kiln_node_morph_count(scene, track->node);
    }
    return track->property == KILN_ROTATION ? 4 : 3;
}

uint32_t kiln_corners_per_element(kiln_topology topology)
{
    if (topology == KILN_TRIANGLES) {
        return 3;
    }
    return topology == KILN_LINES ? 2 : 1;
}

uint32_t kiln_add_track(kiln_scene *scene, uint32_t clip, const kiln_track *track)
{
    kiln_scene_store *store = scene->store;
    if (clip >= scene->clip_count ||
        (uint64_t)store->key_count + track->key_count > store->limits.keys) {
        return KILN_NONE;
    }
    kiln_track copy = *track;
    size_t value_count = (size_t)track->key_count * kiln_track_width(scene, track);
    copy.times = kiln_duplicate(&store->arena, track->times, track->key_count, sizeof(float));
    copy.values = kiln_duplicate(&store->arena, track->values, value_count, sizeof(float));
    if (!copy.times || !copy.values) {
        return KILN_NONE;
    }
    store->key_count += track->key_count;
    return append(scene, &scene->clips[clip].tracks, &scene->clips[clip].track_count,
                  &store->track_capacities.items[clip], &copy, sizeof copy);
}

bool kiln_check_key_limit(kiln_context *ctx, const kiln_scene *scene, size_t more)
{
    return (uint64_t)scene->store->key_count + more <= scene->store->limits.keys ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "the clips grow past the limit of %u keys", scene->store->limits.keys);
}

bool kiln_append_track(kiln_context *ctx, kiln_scene *scene, uint32_t clip, const kiln_track *track)
{
    return kiln_check_key_limit(ctx, scene, track->key_count) &&
           kiln_add_track(scene, clip, track) != KILN_NONE;
}

uint32_t kiln_adopt_mesh(kiln_scene *scene, const kiln_mesh *mesh)
{
    return kiln_push_element(scene, KILN_ELEMENT_MESH, mesh);
}

uint32_t kiln_add_image(kiln_scene *scene, const char *name, const void *data, size_t size)
{
    kiln_image image = {.name = copy_name(scene, name)};
    if (kiln_image_identify((kiln_span){data, size}, &image)) {
        image.data = kiln_duplicate(kiln_scene_arena(scene), data, size, 1);
        image.size = size;
        if (!image.data) {
            return KILN_NONE;
        }
    }
    return image.name ? kiln_push_element(scene, KILN_ELEMENT_IMAGE, &image) : KILN_NONE;
}

bool kiln_add_warning(kiln_scene *scene, const kiln_warning *warning)
{
    kiln_warning copy = {warning->kind, copy_name(scene, warning->place),
                         copy_name(scene, warning->text), warning->count};
    return copy.place && copy.text && APPEND(scene, warnings, warning_count, &copy) != KILN_NONE;
}

bool kiln_keep_warnings(kiln_scene *scene, const kiln_context *ctx)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ctx->warnings.count; i++) {
        ok = kiln_add_warning(scene, &ctx->warnings.items[i].warning);
    }
    return ok;
}

bool kiln_add_file_use(kiln_scene *scene, const char *path, bool found)
{
    kiln_file_use use = {kiln_span_copy(kiln_scene_arena(scene), kiln_span_of(path)), found};
    return use.path && APPEND(scene, files, file_count, &use) != KILN_NONE;
}

uint32_t kiln_find_node(const kiln_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (strcmp(scene->nodes[i].name, name) == 0) {
            return i;
        }
    }
    return KILN_NONE;
}

uint32_t kiln_find_clip(const kiln_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        if (strcmp(scene->clips[i].name, name) == 0) {
            return i;
        }
    }
    return KILN_NONE;
}

double kiln_clip_duration(const kiln_clip *clip)
{
    double duration = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        duration = track->key_count ? fmax(duration, track->times[track->key_count - 1]) : duration;
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        duration = track->key_count ? fmax(duration, track->times[track->key_count - 1]) : duration;
    }
    return duration;
}
