/* Animations. Linear and step keys are taken as they are, and cubic splines are sampled. */
#include "anim/keys.h"
#include "anim/sampler.h"
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/store.h"

enum { SPLINE_RATE = 60, PROPERTY_COUNT = KILN_MORPH_WEIGHTS + 1 };

/* The clip being read. */
typedef struct clip_reader {
    gltf_item animation;
    uint32_t clip;
    float start;         /* 0, or the time of the first key if that lies before */
    uint32_t *last_clip; /* for each property of each node, one above the last clip that moves it */
} clip_reader;

static const float TIME_TOLERANCE = 1e-4F;

typedef struct spline {
    const kiln_track *track; /* with a tangent on each side of every value */
    size_t width;
    kiln_transform rest;
} spline;

static void evaluate_spline(void *source, double time, bool before, double *values)
{
    (void)before;
    const spline *curve = source;
    const kiln_track *track = curve->track;
    size_t width = curve->width;
    size_t key = kiln_find_key(track, time);
    size_t next = key + (key + 1 < track->key_count);
    double length = (double)track->times[next] - track->times[key];
    double t = length > 0 ? kiln_clamp((time - track->times[key]) / length, 0, 1) : 0;
    kiln_transform transform = curve->rest;
    double *out = track->property == KILN_MORPH_WEIGHTS
                      ? values
                      : kiln_property_of(&transform, track->property);
    const float *from = track->values + (3 * key + 1) * width;
    const float *to = track->values + (3 * next + 1) * width;
    for (size_t i = 0; i < width; i++) {
        out[i] = from[i] + t * t * (3 - 2 * t) * ((double)to[i] - from[i]) +
                 length * t * (1 - t) * ((1 - t) * from[width + i] - t * *(to - width + i));
    }
    if (track->property != KILN_MORPH_WEIGHTS) {
        kiln_quat_store(kiln_quat_normalized(kiln_quat_of(transform.rotation)), transform.rotation);
        kiln_transform_to_row(&transform, values);
    }
}

static bool add_spline(gltf_reader *gltf, kiln_arena *arena, uint32_t clip, const kiln_track *track)
{
    spline curve = {track, kiln_track_width(gltf->scene, track),
                    gltf->scene->nodes[track->node].transform};
    kiln_motion motion = {
        .node = track->node,
        .properties = 1U << track->property,
        .keeps_still_keys = true,
        .evaluate = evaluate_spline,
        .source = &curve,
        .frame_rate = SPLINE_RATE,
        .key_times = kiln_alloc(arena, track->key_count, sizeof *motion.key_times),
        .key_time_count = track->key_count,
        .is_morph = track->property == KILN_MORPH_WEIGHTS,
    };
    for (size_t i = 0; motion.key_times && i < track->key_count; i++) {
        motion.key_times[i] = (kiln_key_time){track->times[i], false, true};
    }
    kiln_warn(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
              "a cubic spline becomes linear keys, %d a second where it curves", SPLINE_RATE);
    return motion.key_times &&
           kiln_add_motion(gltf->ctx, gltf->scene, (kiln_clip_span){clip, 0, INFINITY}, &motion);
}

/* Exporters repeat a time for a jump, and round the first to just below 0. */
static bool check_times(gltf_reader *gltf, gltf_item accessor, float start, float *times,
                        size_t count)
{
    float given = start;
    for (size_t i = 0; i < count; i++) {
        if (!(times[i] >= given - TIME_TOLERANCE) || !isfinite(times[i] - start)) {
            return kiln_gltf_fail(
                gltf, accessor,
                "has a time at key %zu that is not finite, or lies below the one before", i);
        }
        given = times[i];
        times[i] = fmaxf(times[i] - start, i ? nextafterf(times[i - 1], INFINITY) : 0);
    }
    return true;
}

/* Quantised rotations are only nearly of length 1. */
static void normalize_rotations(const kiln_track *track)
{
    for (size_t i = 0; track->property == KILN_ROTATION && i < track->key_count; i++) {
        kiln_quat key = kiln_quat_of_floats(track->values + 4 * i);
        if (fabs(kiln_quat_dot(key, key) - 1) > 1e-5) {
            kiln_quat_store_floats(kiln_quat_normalized(key), track->values + 4 * i);
        }
    }
}

static bool read_sampler(gltf_reader *gltf, kiln_arena *arena, gltf_item sampler,
                         const clip_reader *r, kiln_track track)
{
    gltf_item input;
    gltf_item output;
    if (!kiln_gltf_follow(gltf, sampler, "input", GLTF_ACCESSORS, &input) ||
        !kiln_gltf_follow(gltf, sampler, "output", GLTF_ACCESSORS, &output)) {
        return false;
    }
    if (!input.json || !output.json) {
        return kiln_gltf_fail(
            gltf, sampler, "has a channel whose sampler is missing, or lacks its input or output");
    }
    bool is_spline = strcmp(kiln_gltf_text(sampler, "interpolation"), "CUBICSPLINE") == 0;
    size_t width = kiln_track_width(gltf->scene, &track);
    size_t element = track.property == KILN_MORPH_WEIGHTS ? 1 : width;
    size_t key_count = 0;
    size_t value_count = 0;
    track.times = kiln_gltf_floats(gltf, arena, input, 1, &key_count);
    track.values =
        track.times ? kiln_gltf_floats(gltf, arena, output, element, &value_count) : NULL;
    if (!track.values || !check_times(gltf, input, r->start, track.times, key_count)) {
        return false;
    }
    size_t wanted = key_count * (is_spline ? 3 : 1) * (width / element);
    if (value_count != wanted) {
        return kiln_gltf_fail(gltf, output, "has %zu values, but its %zu keys need %zu",
                              value_count, key_count, wanted);
    }
    track.key_count = (uint32_t)key_count;
    track.interpolation =
        strcmp(kiln_gltf_text(sampler, "interpolation"), "STEP") == 0 ? KILN_STEP : KILN_LINEAR;
    if (!key_count || is_spline) {
        return !key_count || add_spline(gltf, arena, r->clip, &track);
    }
    normalize_rotations(&track);
    return kiln_append_track(gltf->ctx, gltf->scene, r->clip, &track);
}

static bool read_channel(gltf_reader *gltf, const clip_reader *r, gltf_item channel)
{
    gltf_item animation = r->animation;
    gltf_item target = kiln_gltf_inside(channel, "target");
    gltf_item node;
    size_t index = SIZE_MAX;
    if (!kiln_gltf_follow(gltf, target, "node", GLTF_NODES, &node) ||
        !kiln_gltf_size(gltf, channel, "sampler", &index)) {
        return false;
    }
    size_t property = 0;
    while (property <= KILN_MORPH_WEIGHTS &&
           strcmp(kiln_gltf_text(target, "path"), kiln_gltf_paths[property]) != 0) {
        property++;
    }
    kiln_track track = {.node = node.json ? gltf->remap[GLTF_NODES][node.index] : KILN_NONE,
                        .property = (kiln_property)property};
    if (track.node == KILN_NONE || property > KILN_MORPH_WEIGHTS ||
        !kiln_track_width(gltf->scene, &track)) {
        kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                  "a channel of animations[%u] moves neither a node of the scene nor its morphs, "
                  "and is left out",
                  animation.index);
        return true;
    }
    uint32_t *last_clip = &r->last_clip[(size_t)track.node * PROPERTY_COUNT + property];
    if (*last_clip == r->clip + 1) {
        kiln_warn(
            gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
            "animations[%u] moves the %s of nodes[%u] twice, and the second channel is left out",
            animation.index, kiln_gltf_paths[property], node.index);
        return true;
    }
    *last_clip = r->clip + 1;
    kiln_arena arena = {.budget = gltf->scratch->budget};
    animation.json = gltf_json_at(kiln_gltf_json_member(animation.json, "samplers"), index);
    bool ok = read_sampler(gltf, &arena, animation, r, track);
    kiln_arena_free(&arena);
    return ok;
}

/* glTF forbids times below 0, but exporters write them for frames before the first. The whole clip
 * moves, so that no key is lost and its tracks stay in step. */
static bool find_start(gltf_reader *gltf, clip_reader *r)
{
    const gltf_json *samplers = kiln_gltf_json_member(r->animation.json, "samplers");
    r->start = 0;
    for (size_t i = 0; i < gltf_json_length(samplers); i++) {
        gltf_item sampler = {gltf_json_at(samplers, i), GLTF_ANIMATIONS, r->animation.index};
        gltf_item input;
        size_t count = 0;
        float first = 0;
        if (!kiln_gltf_follow(gltf, sampler, "input", GLTF_ACCESSORS, &input) ||
            (input.json && !kiln_gltf_accessor_shape(gltf, input, &(size_t){1}, &count)) ||
            (count && !kiln_gltf_unpack(gltf, input, (gltf_selection){&(uint32_t){0}, 1}, true,
                                        &first, 1))) {
            return false;
        }
        r->start = first < -TIME_TOLERANCE ? fminf(first, r->start) : r->start;
    }
    kiln_warn_about(
        gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(gltf->ctx->name), NULL, r->start < 0,
        "animations[%u] has keys before 0 s, and is last_clip to start there", r->animation.index);
    return true;
}

bool kiln_gltf_read_clips(gltf_reader *gltf)
{
    clip_reader r = {.last_clip = kiln_alloc_zeroed(gltf->scratch, gltf->scene->node_count,
                                                    PROPERTY_COUNT * sizeof *r.last_clip)};
    bool ok = r.last_clip != NULL;
    for (uint32_t a = 0; ok && a < kiln_gltf_count(gltf, GLTF_ANIMATIONS); a++) {
        r.animation = kiln_gltf_item(gltf, GLTF_ANIMATIONS, a);
        r.clip = kiln_add_clip(gltf->scene, kiln_gltf_text(r.animation, "name"));
        ok = r.clip != KILN_NONE && find_start(gltf, &r);
        const gltf_json *channels = kiln_gltf_json_member(r.animation.json, "channels");
        for (size_t i = 0; ok && i < gltf_json_length(channels); i++) {
            ok = read_channel(gltf, &r, (gltf_item){gltf_json_at(channels, i), GLTF_ANIMATIONS, a});
        }
    }
    return ok;
}
