#include "anim/frames.h"

#include "anim/editing.h"
#include "anim/keys.h"
#include "base/maths.h"

enum { MAX_RATE = 1000, FALLBACK_RATE = 30 };

/* Files round their times, often to four decimals. */
static const double SLACK = 0.02; /* frames */

static bool keys_fit(const kiln_clip *clip, double start, uint32_t rate)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        for (uint32_t key = 0; key < clip->tracks[i].key_count; key++) {
            double frame = (clip->tracks[i].times[key] - start) * rate;
            if (fabs(frame - nearbyint(frame)) > SLACK) {
                return false;
            }
        }
    }
    return true;
}

kiln_frames kiln_find_frames(const kiln_clip *clip)
{
    double end = kiln_clip_duration(clip);
    kiln_frames frames = {.start = end, .rate = FALLBACK_RATE};
    uint32_t max_keys = 1;
    double own_rate = FALLBACK_RATE;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        frames.start = fmin(frames.start, track->times[0]);
        if (track->key_count > max_keys) {
            max_keys = track->key_count;
            own_rate = (max_keys - 1) / ((double)track->times[max_keys - 1] - track->times[0]);
        }
    }
    const uint32_t rates[] = {
        (uint32_t)kiln_clamp(nearbyint(own_rate), 1, MAX_RATE), 30, 24, 25, 60, 50};
    for (size_t i = 0; !frames.fits_keys && i < KILN_COUNT_OF(rates); i++) {
        frames.fits_keys = keys_fit(clip, frames.start, rates[i]);
        frames.rate = frames.fits_keys ? rates[i] : frames.rate;
    }
    frames.count = 1 + fmax(ceil((end - frames.start) * frames.rate - SLACK), 0);
    return frames;
}

bool kiln_append_key_times(kiln_arena *arena, const kiln_clip *clip, kiln_times *times)
{
    const kiln_track *densest = NULL;
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const kiln_track *track = &clip->tracks[t];
        size_t size = track->key_count * sizeof(float);
        if (densest && track->key_count == densest->key_count &&
            memcmp(track->times, densest->times, size) == 0) {
            continue;
        }
        if (!KILN_RESERVE(arena, times, track->key_count) || !times->items) {
            return false;
        }
        memcpy(times->items + times->count, track->times, size);
        times->count += track->key_count;
        densest = !densest || track->key_count >= densest->key_count ? track : densest;
    }
    return true;
}

void kiln_sort_unique_times(kiln_times *times)
{
    if (!times->count) {
        return;
    }
    kiln_sort_times(times->items, times->count);
    size_t kept = 1;
    for (size_t i = 1; i < times->count; i++) {
        times->items[kept] = times->items[i];
        kept += times->items[i] != times->items[kept - 1];
    }
    times->count = kept;
}

static bool append_step_times(kiln_arena *arena, const kiln_scene *scene, const kiln_clip *clip,
                              kiln_times *times)
{
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const kiln_track *track = &clip->tracks[t];
        bool jumps = track->interpolation == KILN_STEP && !kiln_track_is_constant(scene, track);
        for (size_t i = 1; jumps && i < track->key_count; i++) {
            float before = fminf(track->times[i] - 1e-4F, nextafterf(track->times[i], 0));
            if (!KILN_APPEND(arena, times, fmaxf(before, track->times[i - 1]))) {
                return false;
            }
        }
    }
    return true;
}

bool kiln_list_sample_times(kiln_arena *arena, const kiln_scene *scene, const kiln_clip *clip,
                            kiln_times *out)
{
    enum { SPARE_FRAMES = 2048, FRAMES_PER_KEY = 16 };
    kiln_times keys = {0};
    *out = keys;
    if (!kiln_append_key_times(arena, clip, &keys) ||
        !append_step_times(arena, scene, clip, &keys)) {
        return false;
    }
    kiln_sort_unique_times(&keys);
    double length = keys.count ? (double)keys.items[keys.count - 1] - keys.items[0] : 0;
    double rate =
        fmin(FALLBACK_RATE, (double)(SPARE_FRAMES + FRAMES_PER_KEY * keys.count) / fmax(length, 1));
    for (size_t i = 0; i < keys.count; i++) {
        double gap = i + 1 < keys.count ? (double)keys.items[i + 1] - keys.items[i] : 0;
        size_t pieces = (size_t)fmax(nearbyint(gap * rate), 1);
        for (size_t piece = 0; piece < pieces; piece++) {
            if (!KILN_APPEND(arena, out,
                             (float)(keys.items[i] + gap * (double)piece / (double)pieces))) {
                return false;
            }
        }
    }
    kiln_sort_unique_times(out);
    return true;
}
