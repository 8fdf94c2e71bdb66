/* Baking and key reduction leave each track times of its own, whose accessor can cost more than its
 * compressed keys. So a track moves to a set of times that the clip shares, if that is cheaper and
 * changes its curve by no more than two steps of its quantization. */
#include "anim/keys.h"
#include "base/maths.h"
#include "formats/gltf/writer.h"
#include "scene/store.h"

/* Rough sizes in the file, in bytes. */
static const double ACCESSOR_COST = 110;
static const double TIME_COST = 3;
static const double DENSE_NUMBER_COST = 0.4;
static const double SPARSE_NUMBER_COST = 0.8;

enum { COMMON_SHARE = 3 }; /* a time is common if one moving track in this many has it */

/* The first and last of the sorted times, and those that occur at least `least` times. */
static gltf_times pick_times(gltf_writer *gltf, const float *sorted, size_t count, size_t least)
{
    size_t room = count / least + 2;
    gltf_times picked = {kiln_gltf_alloc(gltf, room, sizeof *sorted), 0};
    for (size_t i = 0, end = 0; picked.items && i < count; i = end) {
        while (end < count && sorted[end] == sorted[i]) {
            end++;
        }
        if (i == 0 || end == count || end - i >= least) {
            picked.items[picked.count++] = sorted[i];
        }
    }
    return picked;
}

gltf_time_sets kiln_gltf_find_time_sets(gltf_writer *gltf, const kiln_clip *clip)
{
    size_t count = 0;
    size_t moving = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        count += clip->tracks[i].key_count;
        moving += clip->tracks[i].key_count > 2;
    }
    float *times = kiln_gltf_alloc(gltf, count, sizeof *times);
    if (!times) {
        return (gltf_time_sets){0};
    }
    for (size_t i = 0, done = 0; i < clip->track_count; done += clip->tracks[i++].key_count) {
        memcpy(times + done, clip->tracks[i].times, clip->tracks[i].key_count * sizeof *times);
    }
    kiln_sort_times(times, count);
    gltf_time_sets sets = {{pick_times(gltf, times, count, SIZE_MAX),
                            pick_times(gltf, times, count, moving / COMMON_SHARE + 1),
                            pick_times(gltf, times, count, 1)}};
    kiln_release(gltf->scratch, times, count * sizeof *times);
    return sets;
}

static bool stays_within(const kiln_track *resampled, const kiln_track *track, size_t width,
                         double tolerance, double *sample)
{
    for (size_t key = 0; key < track->key_count; key++) {
        const float *expected = track->values + key * width;
        kiln_sample_track(resampled, width, track->times[key], sample);
        double error = 0;
        if (track->property == KILN_ROTATION) {
            error = kiln_quat_angle_between(kiln_quat_normalized(kiln_quat_of(sample)),
                                            kiln_quat_normalized(kiln_quat_of_floats(expected)));
        }
        for (size_t i = 0; track->property != KILN_ROTATION && i < width; i++) {
            error = fmax(error, fabs(sample[i] - expected[i]));
        }
        if (error > tolerance) {
            return false;
        }
    }
    return true;
}

kiln_track kiln_gltf_share_times(gltf_writer *gltf, const gltf_time_sets *sets,
                                 const kiln_track *track)
{
    size_t width = kiln_track_width(gltf->scene, track);
    double own_cost =
        ACCESSOR_COST + track->key_count * (TIME_COST + SPARSE_NUMBER_COST * (double)width);
    double tolerance = 2 * kiln_gltf_key_step(gltf, track);
    double *sample = kiln_gltf_alloc(gltf, width, sizeof *sample);
    for (size_t s = 0; sample && track->key_count > 1 && s < KILN_COUNT_OF(sets->by_size); s++) {
        gltf_times times = sets->by_size[s];
        if (!times.count || DENSE_NUMBER_COST * (double)(times.count * width) > own_cost) {
            break;
        }
        if (times.count == track->key_count &&
            memcmp(times.items, track->times, times.count * sizeof(float)) == 0) {
            break;
        }
        kiln_track resampled = {
            track->node,          track->property,
            track->interpolation, (uint32_t)times.count,
            times.items,          kiln_gltf_alloc(gltf, times.count, width * sizeof(float))};
        for (size_t key = 0; resampled.values && key < times.count; key++) {
            kiln_sample_track(track, width, times.items[key], sample);
            for (size_t i = 0; i < width; i++) {
                resampled.values[key * width + i] = (float)sample[i];
            }
        }
        if (resampled.values && stays_within(&resampled, track, width, tolerance, sample)) {
            return resampled;
        }
    }
    return *track;
}
