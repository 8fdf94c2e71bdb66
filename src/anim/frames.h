/* The evenly spaced frames that a clip was made at. */
#ifndef KILN_ANIM_FRAMES_H
#define KILN_ANIM_FRAMES_H

#include "base/arena.h"

#include <meshkiln/scene.h>

typedef struct kiln_frames {
    double start; /* the time of the first key */
    uint32_t rate;
    double count;   /* a whole number from 1 up, which may be too large for an integer */
    bool fits_keys; /* every key lies on a frame; otherwise the rate is 30 */
} kiln_frames;

kiln_frames kiln_find_frames(const kiln_clip *clip);

typedef KILN_LIST(float) kiln_times;

/* Appends the times of the clip's keys, in no order and with repeats. */
bool kiln_append_key_times(kiln_arena *arena, const kiln_clip *clip, kiln_times *times);

/* Sorts the times, and removes repeats. */
void kiln_sort_unique_times(kiln_times *times);

/* The times at which to sample a clip so that linear keys follow it: those of its keys, those just
 * before its steps, and frames in the gaps. A clip with very long gaps gets fewer frames, so that
 * the count stays in proportion to the keys. */
bool kiln_list_sample_times(kiln_arena *arena, const kiln_scene *scene, const kiln_clip *clip,
                            kiln_times *out);

#endif
