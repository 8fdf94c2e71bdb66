/* Choosing one track's keys by Ramer, Douglas and Peucker's method. */
#include "anim/reduce/reduce.h"

#include <string.h>

/* A longer segment is halved, which bounds the work. */
enum { LONGEST_SEARCHED = 256 };

typedef struct segment {
    const float *from, *to;
    double cosine, sign; /* of two rotations */
} segment;

/* The squared angle between a key and the segment, nearly. */
KILN_INLINED double rotation_error(const segment *s, double t, const float *value)
{
    kiln_pair weights = kiln_slerp_weights(s->cosine, t, 1e-5);
    kiln_pair differences = {0, 0}; /* from the key and from its negation */
    for (size_t i = 0; i < 4; i++) {
        double mixed = weights[0] * s->from[i] + s->sign * weights[1] * s->to[i];
        kiln_pair difference = mixed + (kiln_pair){-value[i], value[i]};
        differences += difference * difference;
    }
    return 4 * (differences[0] < differences[1] ? differences[0] : differences[1]);
}

KILN_INLINED double linear_error(const segment *s, size_t width, double t, const float *value)
{
    double squared = 0;
    for (size_t i = 0; i < width; i++) {
        double error = s->from[i] + ((double)s->to[i] - s->from[i]) * t - value[i];
        squared += error * error;
    }
    return squared;
}

/* The key at which a segment must be split, or KILN_NONE. Steps are kept from the first that shows.
 * A negative allowance always splits a segment that has a key inside it. */
static uint32_t find_split(const kiln_reduced_track *reduced, uint32_t from, uint32_t to,
                           double allowance)
{
    const kiln_track *track = reduced->source;
    size_t width = reduced->width;
    bool is_step = track->interpolation == KILN_STEP;
    segment s = {track->values + from * width, track->values + (is_step ? from : to) * width, 1, 1};
    if (track->property == KILN_ROTATION) {
        double dot = kiln_quat_dot(kiln_quat_of_floats(s.from), kiln_quat_of_floats(s.to));
        s.cosine = fabs(dot);
        s.sign = dot < 0 ? -1 : 1;
    }
    double start = track->times[from];
    double rate = 1 / (track->times[to] - start);
    double worst = allowance < 0 ? 0 : allowance * allowance;
    uint32_t split = allowance < 0 && to - from > 1 ? from + (to - from) / 2 : KILN_NONE;
    for (uint32_t key = from + 1; key < to; key++) {
        double t = (track->times[key] - start) * rate;
        const float *value = track->values + key * width;
        double error = track->property == KILN_ROTATION ? rotation_error(&s, t, value)
                                                        : linear_error(&s, width, t, value);
        if (error > worst) {
            if (is_step || to - from > LONGEST_SEARCHED) {
                return is_step ? key : from + (to - from) / 2;
            }
            worst = error;
            split = key;
        }
    }
    return split;
}

/* The keys that are still to be reached form a stack at the far end of `kept`. */
void kiln_simplify_track(kiln_reduced_track *track)
{
    uint32_t count = track->source->key_count;
    uint32_t *kept = track->kept;
    uint32_t top = count - 1;
    kept[top] = count - 1;
    kept[0] = 0;
    track->kept_count = 1;
    while (count > 1 && top < count) {
        uint32_t split =
            find_split(track, kept[track->kept_count - 1], kept[top], track->allowance);
        if (split == KILN_NONE) {
            kept[track->kept_count++] = kept[top++];
        } else {
            kept[--top] = split;
        }
    }
}

static void mark_times(const kiln_clip_reducer *r, float start, float end)
{
    kiln_track times = {.key_count = (uint32_t)r->times.count, .times = r->times.items};
    for (size_t i = kiln_find_key(&times, start); i < r->times.count && r->times.items[i] < end;
         i++) {
        r->errors[i] = -1;
    }
}

/* The old list is moved to the far end of `kept`, where the new one cannot overtake it. */
bool kiln_refine_track(const kiln_clip_reducer *r, kiln_reduced_track *track)
{
    uint32_t count = track->kept_count;
    const uint32_t *old =
        memmove(track->kept + track->source->key_count - count, track->kept, count * sizeof *old);
    track->kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from = old[i];
        uint32_t to = i + 1 < count ? old[i + 1] : from;
        unsigned request = atomic_load_explicit(&track->requests[from], memory_order_relaxed);
        track->kept[track->kept_count++] = from;
        if (!request || to - from < 2) {
            continue;
        }
        atomic_store_explicit(&track->requests[from], 0, memory_order_relaxed);
        if (request == KILN_SPLIT_SEGMENT) {
            track->kept[track->kept_count++] = find_split(track, from, to, -1);
        }
        for (uint32_t key = from + 1; request == KILN_RESTORE_SEGMENT && key < to; key++) {
            track->kept[track->kept_count++] = key;
        }
        mark_times(r, track->source->times[from], track->source->times[to]);
    }
    return track->kept_count > count;
}
