#include "anim/editing.h"

#include "anim/keys.h"
#include "scene/store.h"

#include <math.h>

bool kiln_start_edit(kiln_context *ctx, kiln_scene *scene, uint32_t clip)
{
    kiln_context_start_for(
        ctx,
        clip < scene->clip_count && *scene->clips[clip].name ? scene->clips[clip].name : "<clip>",
        scene);
    return clip < scene->clip_count ||
           kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                     "there is no clip %u among the scene's %u", clip, scene->clip_count);
}

bool kiln_start_keys(kiln_key_list *keys, kiln_context *ctx, kiln_scene *scene, size_t width)
{
    *keys = (kiln_key_list){.ctx = ctx, .scene = scene, .width = width};
    keys->sample = kiln_alloc(&ctx->scratch, keys->width, sizeof *keys->sample);
    return keys->sample != NULL;
}

static float *add_key(kiln_key_list *keys, double time)
{
    kiln_arena *scratch = &keys->ctx->scratch;
    float earliest =
        keys->times.count ? nextafterf(keys->times.items[keys->times.count - 1], INFINITY) : 0;
    if (!kiln_check_key_limit(keys->ctx, keys->scene, keys->times.count + 1) ||
        !KILN_APPEND(scratch, &keys->times, fmaxf((float)time, earliest)) ||
        !KILN_RESERVE(scratch, &keys->values, keys->width)) {
        return NULL;
    }
    keys->values.count += keys->width;
    return keys->values.items + keys->values.count - keys->width;
}

bool kiln_put_key(kiln_key_list *keys, double time, const float *values)
{
    float *out = add_key(keys, time);
    return out && memcpy(out, values, keys->width * sizeof *out);
}

bool kiln_put_sample(kiln_key_list *keys, double time, const kiln_track *source, double source_time)
{
    float *out = add_key(keys, time);
    kiln_sample_track(source, keys->width, source_time, keys->sample);
    for (size_t i = 0; out && i < keys->width; i++) {
        out[i] = (float)keys->sample[i];
    }
    return out != NULL;
}

void kiln_uncount_keys(kiln_scene *scene, size_t count)
{
    size_t *total = &scene->store->key_count;
    *total -= count < *total ? count : *total;
}

bool kiln_finish_keys(kiln_key_list *keys, kiln_track *track)
{
    kiln_arena *scratch = &keys->ctx->scratch;
    kiln_arena *arena = kiln_scene_arena(keys->scene);
    float *times = kiln_duplicate(arena, keys->times.items, keys->times.count, sizeof *times);
    float *values = kiln_duplicate(arena, keys->values.items, keys->values.count, sizeof *values);
    if (times && values) {
        kiln_uncount_keys(keys->scene, track->key_count);
        keys->scene->store->key_count += keys->times.count;
        *track = (kiln_track){
            track->node, track->property, track->interpolation, (uint32_t)keys->times.count,
            times,       values};
        kiln_align_rotations(track);
    }
    KILN_RELEASE_LIST(scratch, &keys->times);
    KILN_RELEASE_LIST(scratch, &keys->values);
    return times && values;
}

bool kiln_keys_are_constant(const kiln_track *track, size_t width)
{
    for (size_t i = width; i < track->key_count * width; i++) {
        if (track->values[i] != track->values[i - width]) {
            return false;
        }
    }
    return true;
}

bool kiln_track_is_constant(const kiln_scene *scene, const kiln_track *track)
{
    return kiln_keys_are_constant(track, kiln_track_width(scene, track));
}

size_t kiln_count_all_tracks(const kiln_clip *clip)
{
    return (size_t)clip->track_count + clip->pointer_track_count;
}

kiln_track kiln_get_any_track(const kiln_scene *scene, const kiln_clip *clip, size_t index,
                              size_t *width)
{
    if (index < clip->track_count) {
        *width = kiln_track_width(scene, &clip->tracks[index]);
        return clip->tracks[index];
    }
    *width = clip->pointer_tracks[index - clip->track_count].width;
    return kiln_keys_of_pointer(&clip->pointer_tracks[index - clip->track_count]);
}

void kiln_set_any_track(kiln_clip *clip, size_t index, const kiln_track *keys)
{
    if (index < clip->track_count) {
        clip->tracks[index] = *keys;
        return;
    }
    kiln_pointer_track *track = &clip->pointer_tracks[index - clip->track_count];
    track->key_count = keys->key_count;
    track->times = keys->times;
    track->values = keys->values;
}
