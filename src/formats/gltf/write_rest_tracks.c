/* For the web, a property that every clip holds at its rest value needs no track. One that any clip
 * moves keeps all of its tracks, because not every player resets what a clip leaves out. */
#include "anim/keys.h"
#include "base/maths.h"
#include "formats/gltf/writer.h"

enum { PROPERTY_COUNT = KILN_MORPH_WEIGHTS + 1 };

/* Exporters leave noise of about a float's last digits in keys that they bake. */
static const double NOISE = 1e-5;

static bool is_at_rest(const kiln_scene *scene, const kiln_track *track, size_t key)
{
    kiln_node node = scene->nodes[track->node];
    if (track->property == KILN_MORPH_WEIGHTS) {
        const kiln_mesh *mesh = &scene->meshes[node.mesh];
        bool same = !node.metadata.preserved; /* which may have weights of its own */
        for (size_t i = 0; same && i < mesh->morph_count; i++) {
            same = track->values[key * mesh->morph_count + i] == mesh->morphs[i].weight;
        }
        return same;
    }
    const double *rest = kiln_property_of(&node.transform, track->property);
    size_t width = track->property == KILN_ROTATION ? 4 : 3;
    const float *values = track->values + key * width;
    double size = 0;
    double difference = 0;
    double sum = 0;
    for (size_t i = 0; i < width; i++) {
        size = fmax(size, fabs(rest[i]));
        difference = fmax(difference, fabs(values[i] - rest[i]));
        sum = fmax(sum, fabs(values[i] + rest[i]));
    }
    return (width == 4 ? fmin(difference, sum) : difference) <= NOISE * size;
}

static void mark_moved(const kiln_scene *scene, const kiln_clip *clip, bool *is_moved)
{
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const kiln_track *track = &clip->tracks[t];
        bool *moved = &is_moved[(size_t)track->node * PROPERTY_COUNT + track->property];
        for (size_t key = 0; !*moved && key < track->key_count; key++) {
            *moved = !is_at_rest(scene, track, key);
        }
    }
}

static float end_of(const kiln_track *track)
{
    return track->times[track->key_count - 1];
}

/* A track stays in any case if the clip's duration depends on it. */
static void keep_moved(kiln_clip *clip, const bool *is_moved, kiln_track *kept)
{
    const kiln_track *longest = NULL;
    uint32_t count = 0;
    float end = -1;
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const kiln_track *track = &clip->tracks[t];
        if (is_moved[(size_t)track->node * PROPERTY_COUNT + track->property]) {
            kept[count++] = *track;
            end = fmaxf(end, end_of(track));
        } else if (!longest || end_of(track) > end_of(longest)) {
            longest = track;
        }
    }
    if (longest && end_of(longest) > end) {
        kept[count++] = *longest;
    }
    clip->tracks = kept;
    clip->track_count = count;
}

bool kiln_gltf_drop_rest_tracks(gltf_writer *gltf)
{
    const kiln_scene *source = gltf->scene;
    kiln_scene *scene = kiln_duplicate(gltf->scratch, source, 1, sizeof *scene);
    kiln_clip *clips =
        kiln_duplicate(gltf->scratch, source->clips, source->clip_count, sizeof *clips);
    bool *is_moved = kiln_alloc_zeroed(gltf->scratch, source->node_count, PROPERTY_COUNT);
    if (!scene || !clips || !is_moved) {
        return false;
    }
    for (uint32_t i = 0; i < source->clip_count; i++) {
        mark_moved(source, &clips[i], is_moved);
    }
    for (uint32_t i = 0; i < source->clip_count; i++) {
        kiln_track *kept = kiln_alloc(gltf->scratch, clips[i].track_count, sizeof *kept);
        if (!kept) {
            return false;
        }
        keep_moved(&clips[i], is_moved, kept);
    }
    scene->clips = clips;
    gltf->scene = scene;
    return true;
}
