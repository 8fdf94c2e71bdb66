/* Editing clips. Times are seconds, and pointer tracks are edited with the others. After a failure
 * the scene is still valid, but may be partly edited. */
#ifndef MESHKILN_EDIT_H
#define MESHKILN_EDIT_H

#include <meshkiln/merge.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later clips move down by one. */
KILN_API void kiln_remove_clip(kiln_scene *scene, uint32_t clip);

/* Removes the marked clips in one pass. `is_removed` has an entry for each clip. */
KILN_API void kiln_remove_clips(kiln_scene *scene, const bool *is_removed);

KILN_API bool kiln_rename_clip(kiln_scene *scene, uint32_t clip, const char *name, kiln_error *err);

/* Appends a copy and returns its index, or KILN_NONE. */
KILN_API uint32_t kiln_copy_clip(kiln_scene *scene, uint32_t clip, const char *name,
                                 kiln_error *err);

/* Keeps the part from `start` to `end`, which may be infinite, and moves it to start at 0. */
KILN_API bool kiln_trim_clip(kiln_scene *scene, uint32_t clip, double start, double end,
                             kiln_error *err);

/* What happened at time t now happens at the clip's duration minus t. */
KILN_API bool kiln_reverse_clip(kiln_scene *scene, uint32_t clip, kiln_error *err);

/* Plays the clip `factor` times as fast. */
KILN_API bool kiln_set_clip_speed(kiln_scene *scene, uint32_t clip, double factor, kiln_error *err);

/* Blends up to 0.4 s at both ends, so that the clip ends in the pose that it starts with. A body
 * that travels along the ground keeps its travel. Stepped tracks are left alone. */
KILN_API bool kiln_loop_clip(kiln_scene *scene, uint32_t clip, kiln_error *err);

/* Swaps left and right. Twin joints are found as a humanoid's bones, by their names, or by their
 * positions; twin morphs by their names. A node that has no twin keeps its motion. A skeleton that
 * is no humanoid is mirrored along the scene's right axis. */
KILN_API bool kiln_mirror_clip(kiln_scene *scene, uint32_t clip, kiln_error *err);

/* Gives each moving track a key at every frame from 0 on, and at the clip's end. */
KILN_API bool kiln_resample_clip(kiln_scene *scene, uint32_t clip, double frames_per_second,
                                 kiln_error *err);

typedef enum kiln_root_motion {
    KILN_ROOT_MOTION_KEEP,
    KILN_ROOT_MOTION_IN_PLACE, /* removes the travel, and keeps the sway around it */
    KILN_ROOT_MOTION_ROOT      /* moves the travel to a new joint above the skeleton */
} kiln_root_motion;

/* Applies to all clips. Travel is the straight, steady horizontal motion from a clip's start to its
 * end. A new joint changes the indices of the nodes after it, and moves the nodes above the hips;
 * everything else plays as before. */
KILN_API bool kiln_set_root_motion(kiln_scene *scene, kiln_root_motion mode, kiln_error *err);

/* The same, but the travel is the smoothed path of the hips, with their facing. A turning walk then
 * stays in place and faces one way, and a new joint moves under the hips and turns with them. */
KILN_API bool kiln_set_root_path(kiln_scene *scene, kiln_root_motion mode, kiln_error *err);

typedef struct kiln_reduction {
    size_t bytes_before; /* of times and values */
    size_t bytes_after;
    double worst_error; /* metres, as measured */
} kiln_reduction;

/* Drops keys while no node, nor any point 3 cm from one, moves by more than `metres` in world
 * space at any of the clip's keys or frames. `out` may be NULL. */
KILN_API bool kiln_reduce_clip(kiln_scene *scene, uint32_t clip, double metres, kiln_reduction *out,
                               kiln_error *err);

/* The same for all clips, on `jobs` threads, or one per core for 0. The result does not depend on
 * their number. This is faster than a call for each clip. */
KILN_API bool kiln_reduce_clips(kiln_scene *scene, double metres, uint32_t jobs,
                                kiln_reduction *out, kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
