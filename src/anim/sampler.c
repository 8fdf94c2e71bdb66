#include "anim/sampler.h"

#include "base/maths.h"
#include "scene/store.h"

#include <stdlib.h>

/* The error allowed between keys. Lengths have no known unit here, so their tolerance is a fraction
 * of the distance that the node covers. */
static const double ROTATION_TOLERANCE = 1e-3; /* radians */
static const double FACTOR_TOLERANCE = 1e-3;   /* scales and morph weights */
static const double TRAVEL_TOLERANCE = 5e-4;
static const double FRAME_STRICTNESS = 0.01; /* times those tolerances, at a frame */
static const double LONG_STRICTNESS = 0.1;
static const double SHORTEST_INTERVAL = 1.0 / 240;

/* A span or a key whose time was rounded when it was written still lies on its frame. */
static const double ROUNDING = 1e-5;

enum { MAX_HALVINGS = 14, MAX_EXACT_FRAMES = 2048, ROTATION_OFFSET = 3, SCALE_OFFSET = 7 };

/* A range of a row that becomes one track. */
typedef struct property {
    kiln_property which;
    size_t offset;
    size_t width;
    double tolerance;
} property;

typedef struct key {
    double time;
    bool ends_hold; /* holds the value just before a jump at the next key's time */
} key;

typedef struct sampler {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_arena arena;
    const kiln_motion *motion;
    size_t width;
    double *rest;

    KILN_LIST(kiln_key_time) key_times; /* sorted, and cut to the span */
    double *rows;                       /* two per key time: just before it, and at it */
    double *spare_rows;                 /* one per halving, and one for probing */

    property current;
    bool is_very_long; /* the interval being refined has too many frames to be exact at each */
    KILN_LIST(key) keys;
    KILN_LIST(float) values;
} sampler;

void kiln_transform_to_row(const kiln_transform *transform, double *row)
{
    memcpy(row, transform->translation, sizeof transform->translation);
    memcpy(row + ROTATION_OFFSET, transform->rotation, sizeof transform->rotation);
    memcpy(row + SCALE_OFFSET, transform->scale, sizeof transform->scale);
}

static int earliest_first(const void *left, const void *right)
{
    double a = ((const kiln_key_time *)left)->time;
    double b = ((const kiln_key_time *)right)->time;
    return (a > b) - (a < b);
}

size_t kiln_merge_key_times(kiln_key_time *key_times, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (key_times[i].time < key_times[i - 1].time) {
            qsort(key_times, count, sizeof *key_times, earliest_first);
            break;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && key_times[i].time <= key_times[kept - 1].time) {
            key_times[kept - 1].jumps |= key_times[i].jumps;
            key_times[kept - 1].is_curved |= key_times[i].is_curved;
        } else {
            key_times[kept++] = key_times[i];
        }
    }
    return kept;
}

/* Key times outside the span are clamped to it. */
static bool gather_key_times(sampler *s, kiln_clip_span span)
{
    const kiln_motion *motion = s->motion;
    if (!KILN_RESERVE(&s->arena, &s->key_times, motion->key_time_count)) {
        return false;
    }
    for (size_t i = 0; i < motion->key_time_count; i++) {
        kiln_key_time key_time = motion->key_times[i];
        key_time.time = key_time.time < span.start + ROUNDING ? span.start : key_time.time;
        key_time.time = key_time.time > span.end - ROUNDING ? span.end : key_time.time;
        s->key_times.items[i] = key_time;
    }
    s->key_times.count = kiln_merge_key_times(s->key_times.items, motion->key_time_count);
    return true;
}

static double *row_at(const sampler *s, size_t key_time, bool before)
{
    return s->rows + (2 * key_time + !before) * s->width;
}

static void evaluate(const sampler *s, double time, bool before, double *row)
{
    s->motion->evaluate(s->motion->source, time, before, row);
}

static double distance(const property *part, const double *a, const double *b)
{
    if (part->which == KILN_ROTATION) {
        return kiln_quat_angle_between(kiln_quat_of(a + part->offset),
                                       kiln_quat_of(b + part->offset));
    }
    double largest = 0;
    for (size_t i = part->offset; i < part->offset + part->width; i++) {
        largest = fmax(largest, fabs(a[i] - b[i]));
    }
    return largest;
}

static bool add_key(sampler *s, key when, const double *row)
{
    const property *part = &s->current;
    if (!kiln_check_key_limit(s->ctx, s->scene, s->keys.count + 1) ||
        !KILN_APPEND(&s->arena, &s->keys, when) ||
        !KILN_RESERVE(&s->arena, &s->values, part->width)) {
        return false;
    }
    float *out = s->values.items + s->values.count;
    row += part->offset;

    /* Neighbouring keys fraction a hemisphere, for players that do not pick the shortest arc. */
    bool negate = part->which == KILN_ROTATION && s->values.count &&
                  kiln_quat_dot(kiln_quat_of(row), kiln_quat_of_floats(out - 4)) < 0;
    for (size_t i = 0; i < part->width; i++) {
        out[i] = (float)(negate ? -row[i] : row[i]);
    }
    s->values.count += part->width;
    return true;
}

/* The distance of `row` from the interpolation of two others, at fraction `t`. */
static double error_at(const property *part, const double *from, const double *to, double t,
                       const double *row)
{
    if (part->which == KILN_ROTATION) {
        size_t at = part->offset;
        return kiln_quat_angle_between(
            kiln_quat_slerp(kiln_quat_of(from + at), kiln_quat_of(to + at), t),
            kiln_quat_of(row + at));
    }
    double largest = 0;
    for (size_t i = part->offset; i < part->offset + part->width; i++) {
        largest = fmax(largest, fabs(from[i] + (to[i] - from[i]) * t - row[i]));
    }
    return largest;
}

/* The frame nearest to the middle of an interval, or NaN if none lies inside it. */
static double middle_frame(const sampler *s, double start, double end)
{
    double rate = s->motion->frame_rate;
    double time = rate > 0 && !s->is_very_long ? nearbyint((start + end) / 2 * rate) / rate : start;
    return time > start + ROUNDING && time < end - ROUNDING ? time : NAN;
}

/* Adds the keys needed between two times. The probes off the middle catch curves that are symmetric
 * about it, and full revolutions. */
static bool refine(sampler *s, double start, const double *from, double end, const double *to,
                   size_t depth)
{
    double frame = middle_frame(s, start, end);
    if (depth == MAX_HALVINGS || (isnan(frame) && end - start < 2 * SHORTEST_INTERVAL)) {
        return true;
    }
    double time = isnan(frame) ? (start + end) / 2 : frame;
    double strictness = isnan(frame) ? 1 : FRAME_STRICTNESS;
    double tolerance = s->current.tolerance * (s->is_very_long ? LONG_STRICTNESS : strictness);
    const double probes[] = {time, start + 0.2113 * (end - start), start + 0.7639 * (end - start)};
    double *middle = s->spare_rows + depth * s->width;
    bool deviates = false;
    for (size_t i = 0; !deviates && i < KILN_COUNT_OF(probes); i++) {
        double *row = i ? middle + s->width : middle;
        evaluate(s, probes[i], false, row);
        deviates =
            error_at(&s->current, from, to, (probes[i] - start) / (end - start), row) > tolerance;
    }
    return !deviates ||
           (refine(s, start, from, time, middle, depth + 1) &&
            add_key(s, (key){time, false}, middle) && refine(s, time, middle, end, to, depth + 1));
}

static bool collect_keys(sampler *s)
{
    s->keys.count = s->values.count = 0;
    for (size_t i = 0; i < s->key_times.count; i++) {
        const kiln_key_time *key_time = &s->key_times.items[i];
        const double *before = row_at(s, i, true);
        const double *at = row_at(s, i, false);
        s->is_very_long =
            i && (key_time->time - key_time[-1].time) * s->motion->frame_rate > MAX_EXACT_FRAMES;
        bool is_linear = s->motion->linear_properties >> s->current.which & 1;
        if (i && key_time[-1].is_curved && !is_linear &&
            !refine(s, key_time[-1].time, row_at(s, i - 1, false), key_time->time, before, 0)) {
            return false;
        }
        bool jumps = i && key_time->jumps && distance(&s->current, before, at) > 1e-7;
        if ((jumps && !add_key(s, (key){key_time->time, true}, before)) ||
            !add_key(s, (key){key_time->time, false}, at)) {
            return false;
        }
    }
    return true;
}

static bool keys_match(const sampler *s, size_t a, size_t b)
{
    size_t width = s->current.width;
    for (size_t i = 0; i < width; i++) {
        float x = s->values.items[a * width + i];
        float y = s->values.items[b * width + i];
        if (fabsf(x - y) >
            2e-7F * fmaxf(fabsf(x), s->current.which == KILN_TRANSLATION ? 0.0F : 1.0F)) {
            return false;
        }
    }
    return true;
}

static bool is_constant(const sampler *s)
{
    for (size_t i = 1; i < s->keys.count; i++) {
        if (!keys_match(s, 0, i)) {
            return false;
        }
    }
    return true;
}

/* Whether the value changes in jumps alone. */
static bool is_stepped(const sampler *s)
{
    for (size_t i = 1; i < s->keys.count; i++) {
        if (!s->keys.items[i - 1].ends_hold && !keys_match(s, i - 1, i)) {
            return false;
        }
    }
    return true;
}

static bool is_at_rest(const sampler *s)
{
    double size = s->current.which == KILN_TRANSLATION ? kiln_length(kiln_vec3_of(s->rest)) : 1;
    return distance(&s->current, row_at(s, 0, false), s->rest) <= 1e-6 * size;
}

/* Moves a key's values back towards the key before it, by a fraction of the interval. */
static void step_back(const sampler *s, size_t index, double fraction)
{
    size_t width = s->current.width;
    float *value = s->values.items + index * width;
    if (s->current.which == KILN_ROTATION) {
        kiln_quat_store_floats(kiln_quat_slerp(kiln_quat_of_floats(value),
                                               kiln_quat_of_floats(value - width), fraction),
                               value);
    }
    for (size_t i = 0; s->current.which != KILN_ROTATION && i < width; i++) {
        value[i] += (float)(fraction * ((double)*(value - width + i) - value[i]));
    }
}

/* The result points into the sampler's memory, and has no times if that ran out. */
static kiln_track finish_track(sampler *s, kiln_clip_span span, bool ends_only)
{
    bool steps = !is_constant(s) && is_stepped(s);
    size_t width = s->current.width;
    float *times = kiln_alloc(&s->arena, s->keys.count, sizeof *times);
    uint32_t count = 0;
    for (size_t i = 0; times && i < s->keys.count; i++) {
        const key *when = &s->keys.items[i];
        double time = when->time - span.start;
        if (when->ends_hold) {
            double gap = when->time - when[-1].time;
            double shift = fmin(fmax(1e-4, 1e-6 * time), gap / 2);
            time -= shift;
            step_back(s, i, steps ? 0 : shift / gap);
        }
        if ((steps && when->ends_hold) || (ends_only && i && i + 1 < s->keys.count)) {
            continue;
        }
        /* Of keys that a float cannot tell apart, the last one counts. */
        count -= count && (float)time <= times[count - 1];
        times[count] = (float)time;
        memmove(s->values.items + count++ * width, s->values.items + i * width,
                width * sizeof(float));
    }
    return (kiln_track){s->motion->node, s->current.which, steps ? KILN_STEP : KILN_LINEAR, count,
                        times,           s->values.items};
}

static bool store_track(sampler *s, kiln_clip_span span, bool ends_only)
{
    kiln_track track = finish_track(s, span, ends_only);
    return track.times && kiln_append_track(s->ctx, s->scene, span.clip, &track);
}

static double travel_tolerance(const sampler *s)
{
    const property translation = {KILN_TRANSLATION, 0, 3, 0};
    const double *first = row_at(s, 0, false);
    double travel = 0;
    for (size_t i = 1; i < s->key_times.count; i++) {
        travel = fmax(travel, distance(&translation, first, row_at(s, i, false)));
    }
    return fmax(TRAVEL_TOLERANCE * travel, 1e-5 * fmax(kiln_length(kiln_vec3_of(first)), 1));
}

static bool add_tracks(sampler *s, kiln_clip_span span)
{
    const property morph[] = {{KILN_MORPH_WEIGHTS, 0, s->width, FACTOR_TOLERANCE}};
    const property transform[] = {
        {KILN_TRANSLATION, 0, 3, s->motion->is_morph ? 0 : travel_tolerance(s)},
        {KILN_SCALE, SCALE_OFFSET, 3, FACTOR_TOLERANCE},
        {KILN_ROTATION, ROTATION_OFFSET, 4, ROTATION_TOLERANCE},
    };
    size_t count = s->motion->is_morph ? KILN_COUNT_OF(morph) : KILN_COUNT_OF(transform);
    bool has_moved = false;
    for (size_t i = 0; i < count; i++) {
        s->current = s->motion->is_morph ? morph[i] : transform[i];
        uint32_t chosen = s->motion->properties;
        if (chosen && !(chosen >> s->current.which & 1)) {
            continue;
        }
        if (!collect_keys(s)) {
            return false;
        }
        /* The last property records that the node has keys, and when, if no other does. */
        bool constant = is_constant(s);
        bool is_required = chosen || (i + 1 == count && !has_moved);
        if ((!constant || is_required || !is_at_rest(s)) &&
            !store_track(s, span, constant && !(is_required && s->motion->keeps_constant_keys))) {
            return false;
        }
        has_moved = has_moved || !constant;
    }
    return true;
}

static bool read_rest_values(sampler *s)
{
    const kiln_node *node = &s->scene->nodes[s->motion->node];
    s->rest = kiln_alloc(&s->arena, s->width, sizeof(double));
    if (!s->rest) {
        return false;
    }
    if (!s->motion->is_morph) {
        kiln_transform_to_row(&node->transform, s->rest);
        return true;
    }
    for (size_t i = 0; i < s->width; i++) {
        s->rest[i] = s->scene->meshes[node->mesh].morphs[i].weight;
    }
    return true;
}

static bool evaluate_key_times(sampler *s)
{
    s->rows = kiln_alloc(&s->arena, 2 * s->key_times.count, s->width * sizeof(double));
    s->spare_rows = kiln_alloc(&s->arena, MAX_HALVINGS + 1, s->width * sizeof(double));
    if (!s->rows || !s->spare_rows) {
        return false;
    }
    for (size_t i = 0; i < s->key_times.count; i++) {
        const kiln_key_time *key_time = &s->key_times.items[i];
        evaluate(s, key_time->time, false, row_at(s, i, false));
        if (key_time->jumps) {
            evaluate(s, key_time->time, true, row_at(s, i, true));
        } else {
            memcpy(row_at(s, i, true), row_at(s, i, false), s->width * sizeof(double));
        }
    }
    return true;
}

bool kiln_add_motion(kiln_context *ctx, kiln_scene *scene, kiln_clip_span span,
                     const kiln_motion *motion)
{
    sampler s = {
        .ctx = ctx,
        .scene = scene,
        .arena = {.budget = ctx->scratch.budget},
        .motion = motion,
        .width =
            motion->is_morph ? kiln_node_morph_count(scene, motion->node) : KILN_TRANSFORM_WIDTH,
    };
    bool ok = !motion->key_time_count || !s.width ||
              (gather_key_times(&s, span) && read_rest_values(&s) && evaluate_key_times(&s) &&
               add_tracks(&s, span));
    kiln_arena_free(&s.arena);
    return ok;
}

bool kiln_sample_values(kiln_context *ctx, kiln_scene *scene, kiln_arena *arena,
                        kiln_clip_span span, const kiln_motion *motion, size_t width,
                        kiln_track *out)
{
    sampler s = {.ctx = ctx,
                 .scene = scene,
                 .arena = {.budget = ctx->scratch.budget},
                 .motion = motion,
                 .width = width,
                 .current = {KILN_MORPH_WEIGHTS, 0, width, FACTOR_TOLERANCE}};
    *out = (kiln_track){0};
    if (gather_key_times(&s, span) && evaluate_key_times(&s) && collect_keys(&s)) {
        *out = finish_track(&s, span, is_constant(&s));
    }
    if (out->times) {
        out->times = kiln_duplicate(arena, out->times, out->key_count, sizeof(float));
        out->values = kiln_duplicate(arena, out->values, out->key_count, width * sizeof(float));
    }
    kiln_arena_free(&s.arena);
    return out->times && out->values;
}
