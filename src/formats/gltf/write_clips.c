#include "formats/gltf/writer.h"
#include "scene/store.h"

typedef struct clip_writer {
    gltf_writer *gltf;
    kiln_table known_times;
    kiln_table known_values[KILN_MORPH_WEIGHTS + 1];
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
    bool shares_times = w->gltf->quantizes && w->gltf->compresses;
    gltf_time_sets sets =
        shares_times ? kiln_gltf_find_time_sets(w->gltf, clip) : (gltf_time_sets){0};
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
        const kiln_track *track = &clip->tracks[i];
        put_sampler(w, shares_times ? kiln_gltf_share_times(w->gltf, &sets, track) : *track);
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
