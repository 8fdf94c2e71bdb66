#include "formats/gltf/writer.h"
#include "scene/keys.h"
#include "scene/store.h"

#include <stdlib.h>

typedef struct clip_writer {
    gltf_writer *gltf;
    kiln_table known_times;
    kiln_table known_values[KILN_MORPH_WEIGHTS + 1];
    float *all_times; /* of the clip being written, if its tracks may share them */
    size_t time_count;
} clip_writer;

/* Returns the accessor that already holds these bytes, or a new one. */
static uint32_t add_once(gltf_writer *gltf, kiln_table *known, gltf_pool pool, gltf_array array,
                         size_t count, const float *bounds)
{
    uint32_t *accessor =
        gltf->failed
            ? NULL
            : kiln_table_at(gltf->scratch, known, (kiln_span){array.data, count * array.stride});
    gltf->failed |= !accessor;
    if (accessor && *accessor == KILN_NONE) {
        *accessor = kiln_gltf_add_pooled(gltf, pool, array, count, bounds);
    }
    return accessor ? *accessor : 0;
}

/* Baked clips give most tracks the same times, which are then stored once. */
static uint32_t add_times(clip_writer *w, const kiln_track *track)
{
    const float bounds[] = {track->times[0], track->times[track->key_count - 1]};
    return add_once(w->gltf, &w->known_times, GLTF_KEY_POOL, kiln_gltf_float_array(track->times, 1),
                    track->key_count, bounds);
}

static uint32_t add_values(clip_writer *w, const kiln_track *track)
{
    static const gltf_pool pools[] = {GLTF_VECTOR_POOL, GLTF_ROTATION_POOL, GLTF_VECTOR_POOL,
                                      GLTF_WEIGHT_POOL};
    gltf_writer *gltf = w->gltf;
    gltf_array array = kiln_gltf_key_array(gltf, track);
    size_t count = (size_t)track->key_count * kiln_track_width(gltf->scene, track) / array.width;
    if (!gltf->quantizes && !gltf->compresses) {
        return kiln_gltf_add_pooled(gltf, GLTF_KEY_POOL, array, count, NULL);
    }
    return add_once(gltf, &w->known_values[track->property], pools[track->property], array, count,
                    NULL);
}

static int earliest_first(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

static void list_all_times(clip_writer *w, const kiln_clip *clip)
{
    size_t count = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        count += clip->tracks[i].key_count;
    }
    float *times = w->all_times = kiln_gltf_alloc(w->gltf, count, sizeof *times);
    w->time_count = 0;
    if (!times) {
        return;
    }
    float *next = times;
    for (const kiln_track *track = clip->tracks; track < clip->tracks + clip->track_count;
         track++) {
        memcpy(next, track->times, track->key_count * sizeof *times);
        next += track->key_count;
    }
    qsort(times, count, sizeof *times, earliest_first);
    for (size_t i = 0; i < count; i++) {
        if (!i || times[i] != times[w->time_count - 1]) {
            times[w->time_count++] = times[i];
        }
    }
}

/* Key reduction leaves each track times of its own, whose accessor can cost more than the keys that
 * were saved. Such a track gets keys at all of the clip's times, on the same curve. */
static kiln_track with_cheapest_times(const clip_writer *w, const kiln_track *track)
{
    enum { ACCESSOR_COST = 110, TIME_COST = 3 }; /* bytes; a compressed number takes about one */
    size_t width = kiln_track_width(w->gltf->scene, track);
    size_t count = w->time_count;
    if (track->key_count == 1 || count <= track->key_count ||
        count * width > ACCESSOR_COST + track->key_count * (width + TIME_COST)) {
        return *track;
    }
    float *values = kiln_gltf_alloc(w->gltf, count, width * sizeof *values);
    double *sample = kiln_gltf_alloc(w->gltf, width, sizeof *sample);
    if (!values || !sample) {
        return *track;
    }
    for (size_t key = 0; key < count; key++) {
        kiln_sample_track(track, width, w->all_times[key], sample);
        for (size_t i = 0; i < width; i++) {
            values[key * width + i] = (float)sample[i];
        }
    }
    return (kiln_track){track->node,     track->property, track->interpolation,
                        (uint32_t)count, w->all_times,    values};
}

static void put_sampler(clip_writer *w, kiln_track track)
{
    kiln_buffer *json = &w->gltf->json;
    kiln_json_object(json, NULL);
    kiln_json_integer(json, "input", add_times(w, &track));
    kiln_json_integer(json, "output", add_values(w, &track));
    if (track.interpolation == KILN_STEP) {
        kiln_json_string(json, "interpolation", "STEP");
    }
    kiln_json_end_object(json);
}

static void put_clip(clip_writer *w, const kiln_clip *clip)
{
    kiln_buffer *json = &w->gltf->json;
    if (w->gltf->quantizes && w->gltf->compresses) {
        list_all_times(w, clip);
    }
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, clip->name);
    kiln_json_array(json, "channels");
    for (uint32_t i = 0; i < clip->track_count; i++) {
        kiln_json_object(json, NULL);
        kiln_json_integer(json, "sampler", i);
        kiln_json_object(json, "target");
        kiln_json_integer(json, "node", clip->tracks[i].node);
        kiln_json_string(json, "path", kiln_gltf_paths[clip->tracks[i].property]);
        kiln_json_end_object(json);
        kiln_json_end_object(json);
    }
    kiln_json_end_array(json);
    kiln_json_array(json, "samplers");
    for (uint32_t i = 0; i < clip->track_count; i++) {
        put_sampler(w, with_cheapest_times(w, &clip->tracks[i]));
    }
    kiln_json_end_array(json);
    kiln_json_end_object(json);
}

void kiln_gltf_write_clips(gltf_writer *gltf)
{
    clip_writer w = {.gltf = gltf};
    kiln_json_array(&gltf->json, "animations");
    for (uint32_t i = 0; i < gltf->scene->clip_count; i++) {
        const kiln_clip *clip = &gltf->scene->clips[i];
        if (clip->track_count) {
            put_clip(&w, clip);
        } else {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "the clip \"%.200s\" moves nothing, and is left out", clip->name);
        }
    }
    kiln_json_end_optional(&gltf->json, ']');
}
