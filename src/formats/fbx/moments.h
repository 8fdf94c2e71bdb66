/* The times at which a set of FBX curves needs keys. */
#ifndef KILN_FORMATS_FBX_MOMENTS_H
#define KILN_FORMATS_FBX_MOMENTS_H

#include "anim/sampler.h"
#include "formats/fbx/reader.h"

typedef struct fbx_moments {
    fbx_reader *fbx;
    kiln_arena *arena;
    kiln_clip_span span;
    KILN_LIST(kiln_key_time) list;
    const fbx_curve *newest; /* whose keys start the list's last run */
    size_t newest_start;
    size_t track_count;
} fbx_moments;

/* Counts the keys that repetition adds to a take, so as to refuse it before any is made. */
bool kiln_fbx_count_repeats(const fbx_moments *key_times, const fbx_take *take);

void kiln_fbx_clear_moments(fbx_moments *key_times);
bool kiln_fbx_add_moments(fbx_moments *key_times, const fbx_track *track);

/* Leaves one moment for each time, in order, and at least one. Each track will be evaluated at all
 * of them, which counts towards the limit on keys. */
bool kiln_fbx_settle_moments(fbx_moments *key_times);

#endif
