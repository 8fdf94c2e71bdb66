/* The parts of kiln_merge(): matching joints, fitting one skeleton to the other, and moving clips
 * or whole scenes across. The "source" is the scene that is added, and the "target" the one it
 * joins. */
#ifndef KILN_ANIM_RETARGET_MERGE_H
#define KILN_ANIM_RETARGET_MERGE_H

#include "base/context.h"
#include "base/maths.h"
#include "base/table.h"

#include <meshkiln/edit.h>

typedef struct kiln_rig {
    kiln_scene *scene;
    uint32_t *partners; /* by node: the other scene's, or KILN_NONE */
    bool *is_matched;
    kiln_matrix *worlds;  /* at rest */
    kiln_quat *rotations; /* of `worlds` */
} kiln_rig;

/* How a joint of the target follows its partner. */
typedef struct kiln_fit {
    uint32_t above;  /* the nearest matched node above it, or KILN_NONE */
    kiln_quat frame; /* its axes, in those of its partner */
    bool in_root_chain;
} kiln_fit;

/* What a run of merges knows of its target, so that none need go through all that the earlier ones
 * added. Nothing else may change the scene meanwhile. */
typedef struct kiln_merge_run {
    kiln_scene *scene;
    kiln_arena arena; /* to be freed before the scene */
    kiln_table clip_names;
    kiln_table node_names;    /* exact, and normalized with a newline in front */
    KILN_LIST(bool) is_joint; /* by node, for those in `node_names` */
    uint32_t skin_count;      /* of the skins in `is_joint` */
    size_t joint_count;
} kiln_merge_run;

typedef struct kiln_merger {
    kiln_merge_run *run;
    kiln_context *ctx;
    const kiln_merge_opts *opts;
    kiln_rig source, target;
    kiln_table map_names; /* the source's side of the joint map, keyed like `node_names` */

    kiln_fit *fits;      /* by target node */
    bool is_same_body;   /* bone offsets agree */
    bool is_same_rig;    /* and do so as numbers, along the same axes and at the same scale */
    double travel_scale; /* of the root chain's motion */
} kiln_merger;

/* merge.c */

kiln_merge_run kiln_start_merging(kiln_scene *scene);

/* As kiln_merge(). */
bool kiln_merge_next(kiln_merge_run *run, kiln_scene *other, const kiln_merge_opts *opts,
                     kiln_error *err);

/* match.c */

/* Sets `*matches` if the source is the target's skeleton. Only then are warnings given. */
bool kiln_match_joints(kiln_merger *m, bool *matches);

/* The target's node for a name of the source, or KILN_NONE. Sets `*failed` without memory. */
uint32_t kiln_find_partner(const kiln_merger *m, const char *name, bool *failed);

/* fit.c */
bool kiln_fit_skeleton(kiln_merger *m);

/* How much a node, which may be KILN_NONE, enlarges what it holds at rest. */
double kiln_world_size(const kiln_rig *rig, uint32_t node);

/* retarget.c: appends the source's clips to the target. */
bool kiln_retarget_clips(kiln_merger *m);

/* morphs.c: adds one of the source's tracks to a clip of the target. `is_taken` marks the target's
 * nodes that already have morph weights in that clip. */
bool kiln_retarget_morphs(const kiln_merger *m, kiln_arena *arena, uint32_t clip,
                          const kiln_track *given, bool *is_taken);

#endif
