/* Cubic splines, sampled into the linear keys that a scene holds. */
#include "anim/keys.h"
#include "anim/sampler.h"
#include "base/maths.h"
#include "formats/gltf/clip_reader.h"

enum { FRAME_RATE = 60, MAX_FRAMES_PER_KEY = 256 };

typedef struct spline {
    const gltf_channel *channel;
    kiln_transform rest;
} spline;

static void interpolate(const gltf_channel *channel, double time, double *out)
{
    const kiln_track *track = &channel->track;
    size_t width = channel->width;
    size_t key = kiln_find_key(track, time);
    size_t next = key + (key + 1 < track->key_count);
    double length = (double)track->times[next] - track->times[key];
    double t = length > 0 ? kiln_clamp((time - track->times[key]) / length, 0, 1) : 0;
    const float *from = track->values + (3 * key + 1) * width;
    const float *to = track->values + (3 * next + 1) * width;
    for (size_t i = 0; i < width; i++) {
        out[i] = from[i] + t * t * (3 - 2 * t) * ((double)to[i] - from[i]) +
                 length * t * (1 - t) * ((1 - t) * from[width + i] - t * *(to - width + i));
    }
}

static void evaluate(void *source, double time, bool before, double *values)
{
    (void)before;
    const spline *curve = source;
    kiln_property property = curve->channel->track.property;
    if (property == KILN_MORPH_WEIGHTS) {
        interpolate(curve->channel, time, values);
        return;
    }
    kiln_transform transform = curve->rest;
    interpolate(curve->channel, time, kiln_property_of(&transform, property));
    kiln_quat_store(kiln_quat_normalized(kiln_quat_of(transform.rotation)), transform.rotation);
    kiln_transform_to_row(&transform, values);
}

static bool add_node_spline(gltf_reader *gltf, kiln_arena *arena, uint32_t clip,
                            const gltf_channel *channel, double frame_rate)
{
    const kiln_track *track = &channel->track;
    spline curve = {channel, gltf->scene->nodes[track->node].transform};
    kiln_motion motion = {
        .node = track->node,
        .properties = 1U << track->property,
        .keeps_constant_keys = true,
        .evaluate = evaluate,
        .source = &curve,
        .frame_rate = frame_rate,
        .key_times = kiln_alloc(arena, track->key_count, sizeof *motion.key_times),
        .key_time_count = track->key_count,
        .is_morph = track->property == KILN_MORPH_WEIGHTS,
    };
    for (size_t i = 0; motion.key_times && i < track->key_count; i++) {
        motion.key_times[i] = (kiln_key_time){track->times[i], false, true};
    }
    return motion.key_times &&
           kiln_add_motion(gltf->ctx, gltf->scene, (kiln_clip_span){clip, 0, INFINITY}, &motion);
}

static bool add_pointer_spline(gltf_reader *gltf, kiln_arena *arena, uint32_t clip,
                               const gltf_channel *channel, double frame_rate, size_t room)
{
    const kiln_track *track = &channel->track;
    size_t width = channel->width;
    double *sample = kiln_alloc(arena, width, sizeof *sample);
    kiln_track keys = {.node = track->node,
                       .times = kiln_alloc(arena, room, sizeof(float)),
                       .values = kiln_alloc(arena, room, width * sizeof(float))};
    if (!sample || !keys.times || !keys.values) {
        return false;
    }
    for (size_t key = 0; key < track->key_count; key++) {
        double start = track->times[key];
        double length = track->times[key + (key + 1 < track->key_count)] - start;
        size_t steps = (size_t)fmax(floor(length * frame_rate), 1);
        for (size_t step = 0; step < steps; step++) {
            float time = (float)(start + length * (double)step / (double)steps);
            if (keys.key_count && time <= keys.times[keys.key_count - 1]) {
                continue;
            }
            interpolate(channel, time, sample);
            for (size_t i = 0; i < width; i++) {
                keys.values[keys.key_count * width + i] = (float)kiln_clamp(sample[i], -1e38, 1e38);
            }
            keys.times[keys.key_count++] = time;
        }
    }
    return kiln_gltf_add_keys(gltf, clip, channel, &keys);
}

bool kiln_gltf_add_spline(gltf_reader *gltf, kiln_arena *arena, uint32_t clip,
                          const gltf_channel *channel)
{
    const kiln_track *track = &channel->track;
    double duration = (double)track->times[track->key_count - 1] - track->times[0];
    double frames = fmin(duration * FRAME_RATE, (double)track->key_count * MAX_FRAMES_PER_KEY);
    double frame_rate = frames < duration * FRAME_RATE ? frames / duration : FRAME_RATE;
    size_t room = (size_t)frames + track->key_count + 1;
    if (!kiln_gltf_count_keys(gltf, room, channel->width)) {
        return false;
    }
    return channel->path ? add_pointer_spline(gltf, arena, clip, channel, frame_rate, room)
                         : add_node_spline(gltf, arena, clip, channel, frame_rate);
}
