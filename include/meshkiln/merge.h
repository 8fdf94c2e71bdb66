/* Joining scenes. After a failure the scene is still valid, but may be partly edited. */
#ifndef MESHKILN_MERGE_H
#define MESHKILN_MERGE_H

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
KILN_API bool kiln_merge(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts,
                         kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
