#include "io/property_tracks.h"

#include "base/maths.h"
#include "scene/material_table.h"
#include "scene/pointers.h"

enum { BISECTIONS = 32 };

static const char *const PERSPECTIVE_PATHS[] = {"perspective/yfov", "perspective/aspectRatio",
                                                "perspective/znear", "perspective/zfar", NULL};
static const char *const ORTHOGRAPHIC_PATHS[] = {"orthographic/xmag", "orthographic/ymag",
                                                 "orthographic/znear", "orthographic/zfar", NULL};
static const char *const LIGHT_PATHS[] = {"color", "intensity", "range", NULL};
static const char *const SPOT_PATHS[] = {"spot/innerConeAngle", "spot/outerConeAngle", NULL};

typedef struct pointer {
    const char *path;
    kiln_pointer_target target;
    bool is_animated;
    double
        magnitude; /* divides the values while they are sampled, so that tolerances are relative */
} pointer;

typedef struct property_sampler {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_arena arena;
    kiln_clip_span span;
    const kiln_property_motion *motion;
    kiln_element_state rest;
    KILN_LIST(pointer) pointers;
    const pointer *current;
} property_sampler;

static bool list_path(property_sampler *s, const char *path)
{
    pointer added = {.path = path, .magnitude = 1};
    if (!path) {
        return false;
    }
    return !kiln_resolve_pointer(s->motion->kind, path, &added.target) ||
           KILN_APPEND(&s->arena, &s->pointers, added);
}

static bool list_paths(property_sampler *s, const char *const *paths)
{
    while (*paths && list_path(s, *paths)) {
        paths++;
    }
    return !*paths;
}

static const char *material_path(kiln_arena *arena, kiln_gltf_location at)
{
    if (at.extension) {
        return kiln_format_text(arena, "extensions/%s/%s", at.extension, at.key);
    }
    return at.object ? kiln_format_text(arena, "%s/%s", at.object, at.key) : at.key;
}

static bool list_pointers(property_sampler *s)
{
    uint32_t index = s->motion->index;
    if (s->motion->kind == KILN_ELEMENT_CAMERA) {
        s->rest.camera = s->scene->cameras[index];
        return list_paths(s, s->rest.camera.orthographic ? ORTHOGRAPHIC_PATHS : PERSPECTIVE_PATHS);
    }
    if (s->motion->kind == KILN_ELEMENT_LIGHT) {
        s->rest.light = s->scene->lights[index];
        return list_paths(s, LIGHT_PATHS) &&
               (s->rest.light.kind != KILN_LIGHT_SPOT || list_paths(s, SPOT_PATHS));
    }
    s->rest.material = kiln_split_factors(&s->scene->materials[index]);
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        kiln_gltf_location at = kiln_material_factors[row].gltf;
        if (at.key && !list_path(s, material_path(&s->arena, at))) {
            return false;
        }
    }
    return true;
}

static kiln_element_state state_at(const property_sampler *s, double time, bool before)
{
    kiln_element_state state = s->rest;
    s->motion->evaluate(s->motion->source, time, before, &state);
    if (s->motion->kind == KILN_ELEMENT_MATERIAL) {
        state.material = kiln_split_factors(&state.material);
    }
    return state;
}

static double value_in(const kiln_element_state *state, const pointer *which, size_t component)
{
    const kiln_camera *camera = &state->camera;
    if (which->target.rule == KILN_POINTER_XMAG) {
        return (double)camera->half_height * (camera->aspect > 0 ? camera->aspect : 1);
    }
    if (which->target.rule == KILN_POINTER_YMAG) {
        return camera->half_height;
    }
    float value = 0;
    memcpy(&value, (const char *)state + which->target.offset + component * sizeof value,
           sizeof value);
    return value;
}

static void compare_with_rest(property_sampler *s, double time)
{
    kiln_element_state state = state_at(s, kiln_clamp(time, s->span.start, s->span.end), false);
    for (size_t n = 0; n < s->pointers.count; n++) {
        pointer *each = &s->pointers.items[n];
        for (size_t i = 0; i < each->target.width; i++) {
            double value = value_in(&state, each, i);
            double rest = value_in(&s->rest, each, i);
            each->is_animated |= fabs(value - rest) > 1e-6 * fmax(fabs(rest), 1);
            each->magnitude = fmax(each->magnitude, fabs(value));
        }
    }
}

static void evaluate_current(void *sampler, double time, bool before, double *values)
{
    const property_sampler *s = sampler;
    kiln_element_state state = state_at(s, time, before);
    for (size_t i = 0; i < s->current->target.width; i++) {
        values[i] = value_in(&state, s->current, i) / s->current->magnitude;
    }
}

/* An opaque material would ignore its animated alpha. */
static void blend_if_fading(const property_sampler *s, const kiln_pointer_track *track)
{
    if (track->kind != KILN_ELEMENT_MATERIAL ||
        s->current->target.offset != offsetof(kiln_material, base_color)) {
        return;
    }
    kiln_material *material = &s->scene->materials[track->index];
    for (size_t key = 0; key < track->key_count; key++) {
        if (material->alpha_mode == KILN_ALPHA_OPAQUE && track->values[4 * key + 3] < 0.999F) {
            material->alpha_mode = KILN_ALPHA_BLEND;
        }
    }
}

static bool add_current(property_sampler *s)
{
    const kiln_property_motion *given = s->motion;
    kiln_motion motion = {.evaluate = evaluate_current,
                          .source = s,
                          .frame_rate = given->frame_rate,
                          .key_times = given->key_times,
                          .key_time_count = given->key_time_count};
    uint32_t width = s->current->target.width;
    kiln_track keys;
    if (!kiln_sample_values(s->ctx, s->scene, &s->arena, s->span, &motion, width, &keys)) {
        return false;
    }
    for (size_t i = 0; i < (size_t)keys.key_count * width; i++) {
        keys.values[i] = (float)(keys.values[i] * s->current->magnitude);
    }
    kiln_pointer_track track = {.kind = given->kind,
                                .index = given->index,
                                .path = s->current->path,
                                .width = width,
                                .interpolation = keys.interpolation,
                                .key_count = keys.key_count,
                                .times = keys.times,
                                .values = keys.values};
    blend_if_fading(s, &track);
    return kiln_append_pointer_track(s->ctx, s->scene, s->span.clip, &track);
}

static bool add_value_tracks(property_sampler *s)
{
    if (!list_pointers(s)) {
        return false;
    }
    const kiln_key_time *keys = s->motion->key_times;
    for (size_t i = 0; i < s->motion->key_time_count; i++) {
        compare_with_rest(s, keys[i].time);
        if (i) { /* A curve may leave the rest value only between its keys. */
            compare_with_rest(s, keys[i - 1].time + 0.4 * (keys[i].time - keys[i - 1].time));
        }
    }
    for (size_t i = 0; i < s->pointers.count; i++) {
        s->current = &s->pointers.items[i];
        if (s->current->is_animated && !add_current(s)) {
            return false;
        }
    }
    return true;
}

static bool is_visible_at(const property_sampler *s, double time, bool before)
{
    return !state_at(s, time, before).node.hidden;
}

static void put_step(kiln_pointer_track *track, double time, bool is_visible)
{
    track->key_count -= track->key_count && (float)time <= track->times[track->key_count - 1];
    track->times[track->key_count] = (float)time;
    track->values[track->key_count++] = is_visible;
}

/* The visibility differs at the two ends. */
static double find_switch(const property_sampler *s, double start, double end, bool was_visible)
{
    for (size_t i = 0; i < BISECTIONS; i++) {
        double middle = (start + end) / 2;
        *(is_visible_at(s, middle, false) == was_visible ? &start : &end) = middle;
    }
    return end;
}

/* Visibility can only step, so a curve that fades switches where the reader's threshold is. */
static bool add_visibility_track(property_sampler *s)
{
    const kiln_property_motion *motion = s->motion;
    s->rest.node = s->scene->nodes[motion->index];
    size_t capacity = 2 * motion->key_time_count + 1;
    kiln_pointer_track track = {
        .kind = KILN_ELEMENT_NODE,
        .index = motion->index,
        .path = KILN_VISIBILITY_PATH,
        .width = 1,
        .interpolation = KILN_STEP,
        .times = kiln_alloc(&s->arena, capacity, sizeof(float)),
        .values = kiln_alloc(&s->arena, capacity, sizeof(float)),
    };
    if (!track.times || !track.values) {
        return false;
    }
    double previous = s->span.start;
    bool is_visible = is_visible_at(s, previous, false);
    bool leaves_rest = is_visible == s->rest.node.hidden;
    put_step(&track, 0, is_visible);
    for (size_t i = 0; i < motion->key_time_count; i++) {
        double time = kiln_clamp(motion->key_times[i].time, s->span.start, s->span.end);
        if (time > previous && is_visible_at(s, time, true) != is_visible) {
            put_step(&track, find_switch(s, previous, time, is_visible) - s->span.start,
                     !is_visible);
            is_visible = !is_visible;
            leaves_rest = true;
        }
        /* The last key stays in any case, because it gives the clip its length. */
        bool switches = is_visible_at(s, time, false) != is_visible;
        if (switches || i + 1 == motion->key_time_count) {
            is_visible ^= switches;
            leaves_rest |= switches;
            put_step(&track, time - s->span.start, is_visible);
        }
        previous = time;
    }
    return !leaves_rest || kiln_append_pointer_track(s->ctx, s->scene, s->span.clip, &track);
}

bool kiln_add_property_tracks(kiln_context *ctx, kiln_scene *scene, kiln_clip_span span,
                              const kiln_property_motion *motion)
{
    property_sampler s = {
        .ctx = ctx,
        .scene = scene,
        .arena = {.budget = ctx->scratch.budget},
        .span = span,
        .motion = motion,
    };
    bool ok = motion->kind == KILN_ELEMENT_NODE ? add_visibility_track(&s) : add_value_tracks(&s);
    kiln_arena_free(&s.arena);
    return ok;
}
