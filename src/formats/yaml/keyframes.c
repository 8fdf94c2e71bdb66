/* An entity's keyframes. They become a clip of linear tracks that the entity plays, with extra keys
 * where easing or a rotation needs them. */
#include "formats/yaml/reader.h"
#include "scene/material.h"
#include "scene/store.h"

#include <stdlib.h>

enum {
    POSITION,
    ROTATION,
    SCALE,
    COLOR,
    INTENSITY,
    FOV,
    CHANNEL_COUNT,
    TIME = CHANNEL_COUNT,
    EASE
};
static const char *const FRAME_KEYS[] = {"position", "rotation", "scale", "color", "intensity",
                                         "fov",      "time",     "ease",  NULL};

typedef enum easing { LINEAR, STEP, EASE_IN, EASE_OUT, EASE_IN_OUT } easing;
static const char *const EASINGS[] = {"linear", "step", "in", "out", "in_out", NULL};

enum { EASED_STEPS = 32, KEY_COST = 64 };
static const double MAX_DEGREES_PER_STEP = 5;

typedef struct keyframe {
    double time;
    size_t order; /* in the file */
    size_t ease;  /* of the way to the next key */
    const tree_node *source;
    bool has[CHANNEL_COUNT];
    kiln_vec3 values[CHANNEL_COUNT];
} keyframe;

typedef struct animation {
    scene_reader *reader;
    const scene_entity *entity;
    KILN_LIST(keyframe) frames;
    bool bounces;
    KILN_LIST(kiln_track) tracks;
    KILN_LIST(kiln_pointer_track) pointer_tracks;
} animation;

/* One channel's keys, in the scene's memory. */
typedef struct curve {
    size_t channel, width;
    KILN_LIST(float) times;
    KILN_LIST(float) values;
} curve;

static bool read_values(const tree_file *file, const tree_entry *keys, keyframe *out)
{
    kiln_vec3 *values = out->values;
    float color[4] = {0};
    bool is_uniform = keys[SCALE].value && keys[SCALE].value->kind == TREE_TEXT;
    bool ok =
        kiln_tree_vector(file, keys[POSITION], &values[POSITION]) &&
        kiln_tree_vector(file, keys[ROTATION], &values[ROTATION]) &&
        (is_uniform ? kiln_tree_number(file, keys[SCALE], -INFINITY, INFINITY, &values[SCALE].x)
                    : kiln_tree_vector(file, keys[SCALE], &values[SCALE])) &&
        kiln_tree_color(file, keys[COLOR], color) &&
        kiln_tree_number(file, keys[INTENSITY], 0, INFINITY, &values[INTENSITY].x) &&
        kiln_tree_number(file, keys[FOV], 1, 179, &values[FOV].x);
    if (is_uniform) {
        values[SCALE].y = values[SCALE].z = values[SCALE].x;
    }
    values[COLOR] =
        (kiln_vec3){kiln_to_linear(color[0]), kiln_to_linear(color[1]), kiln_to_linear(color[2])};
    values[FOV].x = kiln_radians(values[FOV].x);
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        out->has[i] = keys[i].value != NULL;
    }
    return ok;
}

static int earliest_first(const void *left, const void *right)
{
    const keyframe *a = left;
    const keyframe *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->order > b->order) - (a->order < b->order);
}

static bool read_frames(animation *a, tree_entry list, size_t ease)
{
    const tree_file *file = &a->reader->file;
    if (!kiln_tree_is(file, list, TREE_LIST, "a list of keyframes, each with a \"time\"")) {
        return false;
    }
    for (size_t i = 0; list.value && i < list.value->items.count; i++) {
        tree_entry keys[KILN_COUNT_OF(FRAME_KEYS)] = {0};
        keyframe frame = {.order = i, .ease = ease, .source = list.value->items.items[i]};
        if (!kiln_tree_pick(file, (tree_entry){list.key, frame.source}, "a keyframe", FRAME_KEYS,
                            keys)) {
            return false;
        }
        if (!keys[TIME].value) {
            return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(file, frame.source),
                             "a keyframe needs a \"time\", in seconds");
        }
        if (!kiln_tree_number(file, keys[TIME], 0, 3600, &frame.time) ||
            !kiln_tree_choice(file, keys[EASE], EASINGS, &frame.ease) ||
            !read_values(file, keys, &frame) ||
            !KILN_APPEND(&file->ctx->scratch, &a->frames, frame)) {
            return false;
        }
    }
    if (a->frames.count) {
        qsort(a->frames.items, a->frames.count, sizeof(keyframe), earliest_first);
    }
    return true;
}

static double eased(size_t ease, double t)
{
    const double values[] = {[LINEAR] = t,
                             [STEP] = 0,
                             [EASE_IN] = t * t,
                             [EASE_OUT] = t * (2 - t),
                             [EASE_IN_OUT] = t * t * (3 - 2 * t)};
    return values[ease];
}

/* Keys that share a time make a jump, so the later one is moved to the next float. */
static bool add_row(animation *a, curve *c, double time, const float *row)
{
    kiln_arena *arena = kiln_scene_arena(a->reader->scene);
    const float earliest =
        c->times.count ? nextafterf(c->times.items[c->times.count - 1], INFINITY) : 0;
    if (!KILN_APPEND(arena, &c->times, fmaxf((float)time, earliest)) ||
        !KILN_RESERVE(arena, &c->values, c->width)) {
        return false;
    }
    memcpy(c->values.items + c->values.count, row, c->width * sizeof *row);
    c->values.count += c->width;
    return true;
}

static bool add_key(animation *a, curve *c, double time, kiln_vec3 value)
{
    float row[4];
    kiln_vec3_store_floats(value, row);
    if (c->channel == ROTATION) {
        kiln_quat_store_floats(kiln_quat_from_euler_degrees(value), row);
    }
    return add_row(a, c, time, row);
}

/* Adds the keys between two keyframes. Angles are interpolated, so 0 to 720 is two revolutions. */
static bool add_segment(animation *a, curve *c, const keyframe *from, const keyframe *to)
{
    const kiln_vec3 start = from->values[c->channel];
    const kiln_vec3 change = kiln_subtract(to->values[c->channel], start);
    if (from->ease == STEP) {
        return add_key(a, c, nextafterf((float)to->time, 0), start);
    }
    double steps = from->ease == LINEAR || kiln_length(change) == 0 ? 1 : EASED_STEPS;
    if (c->channel == ROTATION) {
        steps = fmax(
            steps, ceil((fabs(change.x) + fabs(change.y) + fabs(change.z)) / MAX_DEGREES_PER_STEP));
    }
    steps = to->time > from->time ? steps : 1;
    bool ok = kiln_yaml_charge(a->reader, to->source, (uint64_t)steps * KEY_COST);
    for (size_t i = 1; ok && i < (size_t)steps; i++) {
        const double t = (double)i / steps;
        ok = add_key(a, c, from->time + t * (to->time - from->time),
                     kiln_add(start, kiln_scaled(change, eased(from->ease, t))));
    }
    return ok;
}

static double length_of(const animation *a)
{
    return a->frames.items[a->frames.count - 1].time;
}

static bool make_curve(animation *a, curve *c)
{
    const keyframe *last = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < a->frames.count; i++) {
        const keyframe *each = &a->frames.items[i];
        if (each->has[c->channel]) {
            ok = (!last || add_segment(a, c, last, each)) &&
                 add_key(a, c, each->time, each->values[c->channel]);
            last = each;
        }
    }
    for (size_t k = c->times.count; ok && a->bounces && k-- > 0;) {
        float row[4];
        memcpy(row, c->values.items + k * c->width, c->width * sizeof *row);
        ok = c->times.items[k] >= (float)length_of(a) ||
             add_row(a, c, 2 * length_of(a) - c->times.items[k], row);
    }
    return ok;
}

static bool refuse(const animation *a, size_t channel, const char *reason)
{
    return kiln_fail(a->reader->ctx, KILN_ERROR_MALFORMED,
                     kiln_tree_place(&a->reader->file, a->entity->keys[ENTITY_KEYFRAMES].key),
                     "keyframes of \"%s\" %s", FRAME_KEYS[channel], reason);
}

static bool add_transform_track(animation *a, const curve *c)
{
    static const kiln_property properties[] = {
        [POSITION] = KILN_TRANSLATION, [ROTATION] = KILN_ROTATION, [SCALE] = KILN_SCALE};
    const tree_entry *keys = a->entity->keys;
    kiln_transform *rest = &a->reader->scene->nodes[a->entity->node].transform;
    double *const targets[] = {
        [POSITION] = rest->translation, [ROTATION] = rest->rotation, [SCALE] = rest->scale};
    if (keys[ENTITY_SPIN].value || keys[ENTITY_VELOCITY].value) {
        return refuse(a, c->channel,
                      "do not go with \"spin\" or \"velocity\"; give one of them to a child");
    }
    if (c->channel == ROTATION && keys[ENTITY_LOOK_AT].value) {
        return refuse(a, c->channel, "do not go with \"look_at\"");
    }
    for (size_t i = 0; i < c->width; i++) {
        targets[c->channel][i] = c->values.items[i];
    }
    const kiln_track track = {a->entity->node,          properties[c->channel], KILN_LINEAR,
                              (uint32_t)c->times.count, c->times.items,         c->values.items};
    return KILN_APPEND(kiln_scene_arena(a->reader->scene), &a->tracks, track);
}

/* `rest` is the value that the track animates. */
static bool add_pointer_track(animation *a, const curve *c, kiln_pointer_track track, float *rest)
{
    if (!c->values.items) {
        return true;
    }
    track.width = (uint32_t)c->width;
    track.key_count = (uint32_t)c->times.count;
    track.times = c->times.items;
    track.values = c->values.items;
    memcpy(rest, track.values, c->width * sizeof *rest);
    return KILN_APPEND(kiln_scene_arena(a->reader->scene), &a->pointer_tracks, track);
}

typedef struct recoloring {
    animation *animation;
    const curve *colors;
    kiln_table copies; /* by the material that they replace */
} recoloring;

/* The entity gets its own copy of the material, which others may share. */
static bool recolor(void *user, uint32_t *material)
{
    recoloring *job = user;
    scene_reader *r = job->animation->reader;
    uint32_t *copy = kiln_table_at_copy(&r->ctx->scratch, &job->copies, KILN_KEY_OF(*material));
    if (copy && *copy == KILN_NONE) {
        curve rgba = {.channel = COLOR, .width = 4};
        bool ok = kiln_yaml_charge(r, job->animation->frames.items->source,
                                   sizeof(kiln_material) + job->colors->times.count * KEY_COST) &&
                  (*copy = kiln_duplicate_material(r->scene, *material)) != KILN_NONE;
        for (size_t k = 0; ok && k < job->colors->times.count; k++) {
            const float *rgb = job->colors->values.items + 3 * k;
            ok = add_row(
                job->animation, &rgba, job->colors->times.items[k],
                (float[]){rgb[0], rgb[1], rgb[2], r->scene->materials[*copy].base_color[3]});
        }
        const kiln_pointer_track track = {.kind = KILN_ELEMENT_MATERIAL,
                                          .index = *copy,
                                          .path = "pbrMetallicRoughness/baseColorFactor"};
        if (!ok || !add_pointer_track(job->animation, &rgba, track,
                                      r->scene->materials[*copy].base_color)) {
            return false;
        }
        kiln_warn_about(r->ctx, KILN_WARNING_DROPPED,
                        kiln_tree_place(&r->file, job->animation->frames.items->source), NULL,
                        kiln_shading_of(r->scene, *copy) != NULL,
                        "keyframes of \"color\" do not reach a shader; use its \"time\"");
    }
    *material = copy ? *copy : KILN_NONE;
    return copy != NULL;
}

static bool add_color_tracks(animation *a, const curve *c)
{
    scene_reader *r = a->reader;
    const uint32_t light = r->scene->nodes[a->entity->node].light;
    recoloring job = {a, c, {0}};
    if (light == KILN_NONE && !a->entity->keys[ENTITY_MODEL].value && !a->entity->node_count) {
        return refuse(a, COLOR, "need a light, a model or a shape");
    }
    bool ok =
        light == KILN_NONE ||
        add_pointer_track(
            a, c, (kiln_pointer_track){.kind = KILN_ELEMENT_LIGHT, .index = light, .path = "color"},
            r->scene->lights[light].color);
    for (uint32_t i = 0; ok && i < a->entity->node_count; i++) {
        uint32_t *mesh = &r->scene->nodes[a->entity->first_node + i].mesh;
        ok = *mesh == KILN_NONE || kiln_override_materials(&r->library, mesh, recolor, &job);
    }
    return ok;
}

static bool add_channel(animation *a, size_t channel)
{
    static const size_t widths[] = {
        [POSITION] = 3, [ROTATION] = 4, [SCALE] = 3, [COLOR] = 3, [INTENSITY] = 1, [FOV] = 1};
    kiln_scene *scene = a->reader->scene;
    const kiln_node node = scene->nodes[a->entity->node];
    curve c = {.channel = channel, .width = widths[channel]};
    if (!make_curve(a, &c)) {
        return false;
    }
    if (!c.times.count) {
        return true;
    }
    if (channel <= SCALE) {
        return add_transform_track(a, &c);
    }
    if (channel == COLOR) {
        return add_color_tracks(a, &c);
    }
    if (channel == INTENSITY) {
        const kiln_pointer_track track = {
            .kind = KILN_ELEMENT_LIGHT, .index = node.light, .path = "intensity"};
        return node.light == KILN_NONE
                   ? refuse(a, channel, "need a light")
                   : add_pointer_track(a, &c, track, &scene->lights[node.light].intensity);
    }
    if (node.camera == KILN_NONE || scene->cameras[node.camera].orthographic) {
        return refuse(a, channel, "need a perspective camera");
    }
    const kiln_pointer_track track = {
        .kind = KILN_ELEMENT_CAMERA, .index = node.camera, .path = "perspective/yfov"};
    return add_pointer_track(a, &c, track, &scene->cameras[node.camera].vertical_fov);
}

bool kiln_yaml_add_keyframes(scene_reader *r, const scene_entity *entity)
{
    enum { KEYS, LOOP, DEFAULT_EASE };
    static const char *const names[] = {"keys", "loop", "ease", NULL};
    const tree_entry entry = entity->keys[ENTITY_KEYFRAMES];
    tree_entry keys[KILN_COUNT_OF(names)] = {0};
    animation a = {.reader = r, .entity = entity};
    kiln_playback playback = {
        .speed = 1, .loops = true, .owns_tracks = true, .shows_last_key = true};
    size_t ease = LINEAR;
    if (entry.value->kind != TREE_MAP) {
        keys[KEYS] = entry;
    } else if (!kiln_tree_pick(&r->file, entry, "keyframes", names, keys)) {
        return false;
    }
    a.bounces = keys[LOOP].value && strcmp(keys[LOOP].value->text, "bounce") == 0;
    if (keys[LOOP].value && !a.bounces && !kiln_tree_is_flag(keys[LOOP].value, &playback.loops)) {
        return kiln_tree_refuse(&r->file, keys[LOOP], "true, false or bounce");
    }
    bool ok = kiln_tree_choice(&r->file, keys[DEFAULT_EASE], EASINGS, &ease) &&
              read_frames(&a, keys[KEYS], ease);
    for (size_t channel = 0; ok && channel < CHANNEL_COUNT; channel++) {
        ok = add_channel(&a, channel);
    }
    if (!ok || !(a.tracks.count + a.pointer_tracks.count)) {
        return ok;
    }
    playback.length = length_of(&a) * (a.bounces ? 2 : 1);
    playback.clip = (kiln_clip){.name = "",
                                .track_count = (uint32_t)a.tracks.count,
                                .tracks = a.tracks.items,
                                .pointer_track_count = (uint32_t)a.pointer_tracks.count,
                                .pointer_tracks = a.pointer_tracks.items};
    return KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->playbacks, playback);
}
