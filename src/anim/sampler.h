/* Converting any motion that a reader can evaluate into tracks: exact at the source's keys, close
 * between them, with jumps kept as jumps and long rotations kept whole. */
#ifndef KILN_ANIM_SAMPLER_H
#define KILN_ANIM_SAMPLER_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* A time at which one of the source's curves has a key. */
typedef struct kiln_key_time {
    double time;
    bool jumps;     /* a value may change at once here */
    bool is_curved; /* from here to the next key time, linear tracks may not follow the motion */
} kiln_key_time;

/* A transform is evaluated as translation, rotation and scale in one row. */
enum { KILN_TRANSFORM_WIDTH = 10 };

typedef struct kiln_motion {
    uint32_t node;
    bool is_morph;       /* gives the node's morph weights, not its transform */
    uint32_t properties; /* a bit for each one that gets a track in any case; 0: those that move */
    bool keeps_constant_keys; /* keep every key's time even if nothing moves */

    /* With `before`, gives the value that is approached from earlier times. */
    void (*evaluate)(void *source, double time, bool before, double *values);
    void *source;

    uint32_t linear_properties; /* a bit for each one that is linear between the key times */
    double frame_rate;          /* if not 0, tracks are also exact at the frames between keys */
    kiln_key_time *key_times;   /* in any order, with repeats */
    size_t key_time_count;
} kiln_motion;

/* The part of the source's timeline that a clip plays; its `start` becomes 0. */
typedef struct kiln_clip_span {
    uint32_t clip;
    double start;
    double end; /* may be infinite */
} kiln_clip_span;

void kiln_transform_to_row(const kiln_transform *transform, double *row);

/* Sorts key times and merges equal ones. Returns how many are left. */
size_t kiln_merge_key_times(kiln_key_time *key_times, size_t count);

/* Adds tracks for the properties that leave their rest value, and at least one. A track ends at the
 * motion's last key if that comes before the span's end. */
bool kiln_add_motion(kiln_context *ctx, kiln_scene *scene, kiln_clip_span span,
                     const kiln_motion *motion);

/* Samples any `width` factors as morph weights are sampled, into the keys and interpolation of
 * `out`, whose arrays are in `arena`. The motion's node is not used. It must have a key time. */
bool kiln_sample_values(kiln_context *ctx, kiln_scene *scene, kiln_arena *arena,
                        kiln_clip_span span, const kiln_motion *motion, size_t width,
                        kiln_track *out);

#endif
