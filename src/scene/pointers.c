#include "scene/pointers.h"

#include "base/maths.h"
#include "scene/material_table.h"
#include "scene/store.h"

#include <float.h>

typedef struct pointer_row {
    kiln_element_kind kind;
    const char *path;
    kiln_pointer_target target;
} pointer_row;

enum { FLOAT_SIZE = sizeof(float) };

#define FIELD(type, field, low, high)                                                              \
    .offset = offsetof(type, field), .width = sizeof((type){0}.field) / FLOAT_SIZE, .min = (low),  \
    .max = (high)
#define CAMERA(field) FIELD(kiln_camera, field, FLT_MIN, FLT_MAX)
#define LIGHT(field, high) FIELD(kiln_light, field, 0, high)
#define RIGHT_ANGLE 1.5707962F

static const pointer_row ROWS[] = {
    {KILN_ELEMENT_NODE, KILN_VISIBILITY_PATH, {.rule = KILN_POINTER_VISIBILITY, .width = 1}},
    {KILN_ELEMENT_CAMERA, "perspective/yfov", {FIELD(kiln_camera, vertical_fov, 1e-6F, 3.1415F)}},
    {KILN_ELEMENT_CAMERA, "perspective/aspectRatio", {CAMERA(aspect)}},
    {KILN_ELEMENT_CAMERA, "perspective/znear", {CAMERA(near_plane), .is_length = true}},
    {KILN_ELEMENT_CAMERA, "perspective/zfar", {CAMERA(far_plane), .is_length = true}},
    {KILN_ELEMENT_CAMERA, "orthographic/znear", {CAMERA(near_plane), .is_length = true}},
    {KILN_ELEMENT_CAMERA, "orthographic/zfar", {CAMERA(far_plane), .is_length = true}},
    {KILN_ELEMENT_CAMERA,
     "orthographic/xmag",
     {CAMERA(aspect), .rule = KILN_POINTER_XMAG, .is_length = true}},
    {KILN_ELEMENT_CAMERA,
     "orthographic/ymag",
     {CAMERA(half_height), .rule = KILN_POINTER_YMAG, .is_length = true}},
    {KILN_ELEMENT_LIGHT, "color", {LIGHT(color, 1)}},
    {KILN_ELEMENT_LIGHT, "intensity", {LIGHT(intensity, FLT_MAX)}},
    {KILN_ELEMENT_LIGHT, "range", {LIGHT(range, FLT_MAX), .is_length = true}},
    {KILN_ELEMENT_LIGHT, "spot/innerConeAngle", {LIGHT(inner_angle, RIGHT_ANGLE)}},
    {KILN_ELEMENT_LIGHT, "spot/outerConeAngle", {LIGHT(outer_angle, RIGHT_ANGLE)}},
};

/* Returns what follows one whole step of a path, or NULL if the path does not start with it. A NULL
 * path stays NULL, and a NULL step is skipped. */
static const char *after(const char *path, const char *step)
{
    if (!path || !step) {
        return path;
    }
    size_t size = strlen(step);
    if (strncmp(path, step, size) != 0 || (path[size] && path[size] != '/')) {
        return NULL;
    }
    return path + size + (path[size] == '/');
}

static const char *after_location(const char *path, const kiln_gltf_location *location)
{
    if (!location->key) {
        return NULL;
    }
    if (location->extension) {
        path = after(after(path, "extensions"), location->extension);
    }
    return after(after(path, location->object), location->key);
}

static bool resolve_in_texture(const kiln_texture_slot *slot, const char *path,
                               kiln_pointer_target *out)
{
    static const pointer_row transform[] = {
        {.path = "offset", .target = {FIELD(kiln_texture, offset, -FLT_MAX, FLT_MAX)}},
        {.path = "scale", .target = {FIELD(kiln_texture, scale, -FLT_MAX, FLT_MAX)}},
        {.path = "rotation", .target = {FIELD(kiln_texture, rotation, -FLT_MAX, FLT_MAX)}},
    };
    if (slot->gltf_strength_key && strcmp(path, slot->gltf_strength_key) == 0) {
        *out = (kiln_pointer_target){FIELD(kiln_texture, strength, -FLT_MAX, FLT_MAX)};
        out->offset += slot->offset;
        return true;
    }
    path = after(after(path, "extensions"), "KHR_texture_transform");
    for (size_t i = 0; path && i < KILN_COUNT_OF(transform); i++) {
        if (strcmp(path, transform[i].path) == 0) {
            *out = transform[i].target;
            out->offset += slot->offset;
            return true;
        }
    }
    return false;
}

static bool resolve_in_material(const char *path, kiln_pointer_target *out)
{
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *factor = &kiln_material_factors[i];
        const char *rest = after_location(path, &factor->gltf);
        if (rest && !*rest) {
            *out = (kiln_pointer_target){
                .rule = factor->is_part ? KILN_POINTER_FACTOR : KILN_POINTER_FLOATS,
                .offset = factor->offset,
                .width = factor->width,
                .min = factor->min,
                .max = factor->max,
                .is_length = factor->is_length,
            };
            return true;
        }
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        const char *rest = after_location(path, &kiln_texture_slots[i].gltf);
        if (rest) {
            bool found = resolve_in_texture(&kiln_texture_slots[i], rest, out);
            if (found && i == KILN_MAP_METALLIC) {
                out->rule = KILN_POINTER_PACKED_MAPS;
            }
            return found;
        }
    }
    return false;
}

bool kiln_resolve_pointer(kiln_element_kind kind, const char *path, kiln_pointer_target *out)
{
    if (kind == KILN_ELEMENT_MATERIAL) {
        return resolve_in_material(path, out);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(ROWS); i++) {
        if (ROWS[i].kind == kind && strcmp(ROWS[i].path, path) == 0) {
            *out = ROWS[i].target;
            return true;
        }
    }
    return false;
}

static void set_floats(const kiln_pointer_target *target, void *element, size_t offset,
                       const float *values)
{
    float *field = (void *)((char *)element + offset);
    for (uint32_t i = 0; i < target->width; i++) {
        field[i] = (float)kiln_clamp(values[i], target->min, target->max);
    }
}

void kiln_apply_pointer(const kiln_pointer_target *target, void *element, const float *values)
{
    const size_t to_roughness = (KILN_MAP_ROUGHNESS - KILN_MAP_METALLIC) * sizeof(kiln_texture);
    kiln_camera *camera = element;
    switch (target->rule) {
    case KILN_POINTER_VISIBILITY:
        ((kiln_node *)element)->hidden = values[0] == 0;
        break;
    case KILN_POINTER_FACTOR:
        *(kiln_material *)element = kiln_split_factors(element);
        set_floats(target, element, target->offset, values);
        kiln_combine_factors(element);
        break;
    case KILN_POINTER_PACKED_MAPS:
        set_floats(target, element, target->offset, values);
        set_floats(target, element, target->offset + to_roughness, values);
        break;
    case KILN_POINTER_XMAG:
        set_floats(target, element, target->offset, &(float){values[0] / camera->half_height});
        break;
    case KILN_POINTER_YMAG: {
        float half_width = camera->aspect * camera->half_height;
        set_floats(target, element, target->offset, values);
        camera->aspect = fminf(half_width / camera->half_height, FLT_MAX);
        break;
    }
    default:
        set_floats(target, element, target->offset, values);
    }
}

/* Capacities are kept by the array's address, so they stay right when clips are moved or removed.
 * An array that was allocated elsewhere has no entry, and is taken to be full. */
static bool make_room(kiln_scene *scene, kiln_clip *clip)
{
    kiln_scene_store *store = scene->store;
    uint32_t count = clip->pointer_track_count;
    const void *address = clip->pointer_tracks;
    uint32_t capacity = kiln_table_get(&store->pointer_track_capacities, KILN_KEY_OF(address));
    if (capacity != KILN_NONE && count < capacity) {
        return true;
    }
    if (count >= UINT32_MAX / 2) {
        return false;
    }
    capacity = 2 * count + 1;
    kiln_pointer_track *tracks = kiln_alloc(&store->arena, capacity, sizeof *tracks);
    if (!tracks) {
        return false;
    }
    address = tracks;
    uint32_t *entry =
        kiln_table_at_copy(&store->arena, &store->pointer_track_capacities, KILN_KEY_OF(address));
    if (!entry) {
        return false;
    }
    *entry = capacity;
    if (count) {
        memcpy(tracks, clip->pointer_tracks, count * sizeof *tracks);
    }
    clip->pointer_tracks = tracks;
    return true;
}

bool kiln_append_pointer_track(kiln_context *ctx, kiln_scene *scene, uint32_t clip,
                               const kiln_pointer_track *track)
{
    if (!kiln_check_key_limit(ctx, scene, track->key_count)) {
        return false;
    }
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_clip *to = &scene->clips[clip];
    kiln_pointer_track copy = *track;
    copy.path = kiln_scene_text(scene, kiln_span_of(track->path));
    copy.times = kiln_duplicate(arena, track->times, track->key_count, sizeof(float));
    copy.values =
        kiln_duplicate(arena, track->values, track->key_count, track->width * sizeof(float));
    if (!copy.path || !copy.times || !copy.values || !make_room(scene, to)) {
        return false;
    }
    to->pointer_tracks[to->pointer_track_count++] = copy;
    scene->store->key_count += copy.key_count;
    return true;
}
