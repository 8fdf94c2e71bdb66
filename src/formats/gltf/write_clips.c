#include "formats/gltf/writer.h"
#include "scene/store.h"

/* Baked clips give most tracks the same times, which are then stored once. */
static uint32_t add_times(gltf_writer *gltf, kiln_table *known, const kiln_track *track)
{
    kiln_span bytes = {(const char *)track->times, track->key_count * sizeof *track->times};
    uint32_t *accessor = kiln_table_at(gltf->scratch, known, bytes);
    gltf->failed |= !accessor;
    if (accessor && *accessor == KILN_NONE) {
        const float bounds[] = {track->times[0], track->times[track->key_count - 1]};
        *accessor =
            kiln_gltf_add_floats(gltf, GLTF_KEY_POOL, track->times, track->key_count, 1, bounds);
    }
    return accessor ? *accessor : 0;
}

static void put_sampler(gltf_writer *gltf, kiln_table *known_times, const kiln_track *track)
{
    kiln_buffer *json = &gltf->json;
    size_t floats = kiln_track_width(gltf->scene, track);
    size_t width = track->property == KILN_MORPH_WEIGHTS ? 1 : floats;
    size_t count = track->key_count * floats / width;
    kiln_json_object(json, NULL);
    kiln_json_integer(json, "input", add_times(gltf, known_times, track));
    kiln_json_integer(json, "output",
                      kiln_gltf_add_floats(gltf, GLTF_KEY_POOL, track->values, count, width, NULL));
    if (track->interpolation == KILN_STEP) {
        kiln_json_string(json, "interpolation", "STEP");
    }
    kiln_json_end_object(json);
}

static void put_clip(gltf_writer *gltf, kiln_table *known_times, const kiln_clip *clip)
{
    kiln_buffer *json = &gltf->json;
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
        put_sampler(gltf, known_times, &clip->tracks[i]);
    }
    kiln_json_end_array(json);
    kiln_json_end_object(json);
}

void kiln_gltf_write_clips(gltf_writer *gltf)
{
    kiln_table known_times = {0};
    kiln_json_array(&gltf->json, "animations");
    for (uint32_t i = 0; i < gltf->scene->clip_count; i++) {
        const kiln_clip *clip = &gltf->scene->clips[i];
        if (clip->track_count) {
            put_clip(gltf, &known_times, clip);
        } else {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "the clip \"%.200s\" moves nothing, and is left out", clip->name);
        }
    }
    kiln_json_end_optional(&gltf->json, ']');
}
