/* Joining scenes, and editing their clips. Times are seconds. After a failure the scene is still
 * valid, but may be partly edited. */
#ifndef MESHKILN_EDIT_H
#define MESHKILN_EDIT_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_joint_pair {
    const char *from; /* in the scene that is added */
    const char *to;
} kiln_joint_pair;

/* Zero selects the default in every field, so NULL and {0} mean the same. */
typedef struct kiln_merge_opts {
    const char *name;           /* shown in messages; NULL: "<scene>" */
    const char *clip_name;      /* for the added scene's clip, if it has only one; NULL: its own */
    const kiln_joint_pair *map; /* for joints whose names do not match by themselves */
    size_t map_count;
} kiln_merge_opts;

/* Adds `other` to `scene`, in the latter's units and axes. If their joints match by name, only the
 * clips are added, fitted to the skeleton of `scene`. Otherwise `other` is placed as a model of
 * its own, or refused if it has only motion. Warnings go to `scene`.
 * Always releases `other`. */
bool kiln_merge(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts, kiln_error *err);

/* Later clips move down by one. */
void kiln_remove_clip(kiln_scene *scene, uint32_t clip);

bool kiln_rename_clip(kiln_scene *scene, uint32_t clip, const char *name, kiln_error *err);

/* Appends a copy and returns its index, or KILN_NONE. */
uint32_t kiln_copy_clip(kiln_scene *scene, uint32_t clip, const char *name, kiln_error *err);

/* Keeps the part from `start` to `end`, which may be infinite, and moves it to start at 0. */
bool kiln_trim_clip(kiln_scene *scene, uint32_t clip, double start, double end, kiln_error *err);

/* What happened at time t now happens at the clip's duration minus t. */
bool kiln_reverse_clip(kiln_scene *scene, uint32_t clip, kiln_error *err);

/* Gives each moving track a key at every frame from 0 on, and at the clip's end. */
bool kiln_resample_clip(kiln_scene *scene, uint32_t clip, double frames_per_second,
                        kiln_error *err);

typedef enum kiln_root_motion {
    KILN_ROOT_MOTION_KEEP,
    KILN_ROOT_MOTION_IN_PLACE, /* removes the travel, and keeps the sway around it */
    KILN_ROOT_MOTION_ROOT      /* moves the travel to a new joint above the skeleton */
} kiln_root_motion;

/* Applies to all clips. Travel is the steady way along the ground from a clip's start to its end.
 * A new joint changes the indices of the nodes after it, and takes along the nodes above the hips;
 * everything else plays as before. */
bool kiln_set_root_motion(kiln_scene *scene, kiln_root_motion mode, kiln_error *err);

typedef struct kiln_reduction {
    size_t bytes_before; /* of times and values */
    size_t bytes_after;
    double worst_error; /* metres, as measured */
} kiln_reduction;

/* Drops keys while no node, nor any point 3 cm from one, strays by more than `metres` in world
 * space at any of the clip's keys or frames. `out` may be NULL. */
bool kiln_reduce_clip(kiln_scene *scene, uint32_t clip, double metres, kiln_reduction *out,
                      kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
