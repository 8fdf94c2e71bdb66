/* Collects the times at which a set of FBX curves must be sampled. */
#ifndef KILN_FORMATS_FBX_KEY_TIMES_H
#define KILN_FORMATS_FBX_KEY_TIMES_H

#include "anim/sampler.h"
#include "formats/fbx/reader.h"

typedef struct fbx_key_times {
    fbx_reader *fbx;
    kiln_arena *arena;
    kiln_clip_span span;
    KILN_LIST(kiln_key_time) list;
    const fbx_curve *last_curve; /* the last curve whose times were appended */
    size_t last_curve_start;
    size_t track_count;
} fbx_key_times;

/* Counts the keys that extrapolation adds to a take, so that too many are refused up front. */
bool kiln_fbx_count_repeats(const fbx_key_times *key_times, const fbx_take *take);

void kiln_fbx_clear_key_times(fbx_key_times *key_times);
bool kiln_fbx_add_key_times(fbx_key_times *key_times, const fbx_track *track);

/* Sorts the key times and removes duplicates, leaving at least one. Every track is evaluated at
 * each time, and those evaluations count towards the key limit. */
bool kiln_fbx_merge_key_times(fbx_key_times *key_times);

/* animated_properties.c: adds pointer tracks for the visibility, cameras, lights and materials that
 * the take animates. Its tracks must be attached. */
bool kiln_fbx_add_property_tracks(fbx_key_times *key_times, const fbx_take *take);

#endif
