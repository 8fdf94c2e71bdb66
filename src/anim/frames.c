#include "anim/frames.h"

#include "base/arena.h"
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
    for (size_t i = 0; !frames.are_keys && i < KILN_COUNT_OF(rates); i++) {
        frames.are_keys = keys_fit(clip, frames.start, rates[i]);
        frames.rate = frames.are_keys ? rates[i] : frames.rate;
    }
    frames.count = 1 + fmax(ceil((end - frames.start) * frames.rate - SLACK), 0);
    return frames;
}
