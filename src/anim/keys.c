#include "anim/keys.h"

#include "base/maths.h"

#include <stdlib.h>

static int earliest_first(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

void kiln_sort_times(float *times, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (times[i] < times[i - 1]) {
            qsort(times, count, sizeof *times, earliest_first);
            return;
        }
    }
}

uint32_t kiln_find_key(const kiln_track *track, double seconds)
{
    uint32_t low = 0;
    for (uint32_t high = track->key_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(track->times[middle] <= (float)seconds ? &low : &high) = middle;
    }
    return low;
}

void kiln_sample_track(const kiln_track *track, size_t width, double seconds, double *out)
{
    uint32_t key = kiln_find_key(track, seconds);
    const float *from = track->values + key * width;
    const float *to = from;
    double t = 0;
    if (track->interpolation == KILN_LINEAR && key + 1 < track->key_count) {
        double start = track->times[key];
        t = kiln_clamp((seconds - start) / (track->times[key + 1] - start), 0, 1);
        to += width;
    }
    if (track->property == KILN_ROTATION) {
        kiln_quat_store(kiln_quat_slerp(kiln_quat_of_floats(from), kiln_quat_of_floats(to), t),
                        out);
        return;
    }
    for (size_t i = 0; i < width; i++) {
        out[i] = from[i] + ((double)to[i] - from[i]) * t;
    }
}

double *kiln_property_of(kiln_transform *transform, kiln_property property)
{
    if (property == KILN_ROTATION) {
        return transform->rotation;
    }
    return property == KILN_SCALE ? transform->scale : transform->translation;
}

void kiln_align_rotations(const kiln_track *track)
{
    for (size_t key = 1; track->property == KILN_ROTATION && key < track->key_count; key++) {
        float *value = track->values + 4 * key;
        bool is_far = kiln_quat_dot(kiln_quat_of_floats(value), kiln_quat_of_floats(value - 4)) < 0;
        for (size_t i = 0; is_far && i < 4; i++) {
            value[i] = -value[i];
        }
    }
}

void kiln_enter_tracks(kiln_node_tracks *index, const kiln_clip *clip)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        index[clip->tracks[i].node].of[clip->tracks[i].property] = &clip->tracks[i];
    }
}

void kiln_clear_tracks(kiln_node_tracks *index, const kiln_clip *clip)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        index[clip->tracks[i].node] = (kiln_node_tracks){0};
    }
}

kiln_node_tracks *kiln_index_tracks(kiln_arena *arena, const kiln_scene *scene,
                                    const kiln_clip *clip)
{
    kiln_node_tracks *index = kiln_alloc_zeroed(arena, scene->node_count, sizeof *index);
    if (index) {
        kiln_enter_tracks(index, clip);
    }
    return index;
}

kiln_transform kiln_sample_node(const kiln_node *node, const kiln_node_tracks *tracks,
                                double seconds)
{
    kiln_transform transform = node->transform;
    for (size_t i = 0; i <= KILN_SCALE; i++) {
        if (tracks->of[i]) {
            kiln_sample_track(tracks->of[i], i == KILN_ROTATION ? 4 : 3, seconds,
                              kiln_property_of(&transform, (kiln_property)i));
        }
    }
    return transform;
}
