/* The parts of kiln_merge(): matching joints, fitting one skeleton to the other, and moving clips
 * or whole scenes across. The "source" is the scene that is added, and the "target" the one it
 * joins. */
#ifndef KILN_ANIM_RETARGET_MERGE_H
#define KILN_ANIM_RETARGET_MERGE_H

#include "anim/humanoid/body.h"
#include "base/context.h"
#include "base/table.h"

#include <meshkiln/edit.h>

typedef struct kiln_rig {
    kiln_scene *scene;
    uint32_t *partners; /* by node: the other scene's, or KILN_NONE */
    bool *is_matched;
    kiln_matrix *worlds;  /* at rest */
    kiln_quat *rotations; /* of `worlds` */
    const kiln_body *body;
    const char **map_names; /* by node: what a joint map calls it; filled when needed */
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
    kiln_arena arena;
    kiln_table clip_names;
    kiln_table node_names;    /* exact, and normalized with a newline in front */
    KILN_LIST(bool) is_joint; /* by node, for those in `node_names` */
    uint32_t skin_count;      /* of the skins in `is_joint` */
    size_t joint_count;
    kiln_body body;
    kiln_arena body_arena;
    uint32_t body_node_count; /* that the scene had when `body` was found */

    /* Scene files of version 1 allow a whole model among an entity's clips. */
    bool places_unmatched_models;
} kiln_merge_run;

typedef struct kiln_merger {
    kiln_merge_run *run;
    kiln_context *ctx;
    const kiln_merge_opts *opts;
    kiln_rig source, target;

    uint32_t *mapped; /* by node of the source: the target's that the map gives it, or KILN_NONE */
    bool uses_map;    /* the map pairs a joint that the clips move */
    size_t match_count;        /* of the source's joints and morphed meshes */
    size_t joint_count;        /* of the source */
    size_t target_match_count; /* of the joints of its skins, whether or not they move */

    /* One of these moves the joints across. */
    struct kiln_humanoid_retargeter *humanoids;
    struct kiln_followers *followers;

    kiln_fit *fits;      /* by target node */
    bool is_same_body;   /* bone offsets agree */
    bool is_same_rig;    /* and do so as numbers, along the same axes and at the same scale */
    double travel_scale; /* of the root chain's motion */
} kiln_merger;

/* merge.c */

kiln_merge_run kiln_start_merging(kiln_scene *scene);

/* Call it before the scene is freed. */
void kiln_finish_merging(kiln_merge_run *run);

/* As kiln_merge(). */
bool kiln_merge_next(kiln_merge_run *run, kiln_scene *other, const kiln_merge_opts *opts,
                     kiln_error *err);

/* match.c */

/* Sets `match_count` and `joint_count`, at a cost that is the source's alone, however large the
 * target has grown. The count of matches is an upper bound. */
bool kiln_count_name_matches(kiln_merger *m);

/* Pairs the nodes by the map and their names, and makes `match_count` exact. */
bool kiln_match_joints(kiln_merger *m);

/* Whether half of either skeleton matches. Two models may well share only a "Root". */
bool kiln_has_enough_matches(const kiln_merger *m);

/* report.c: the first warns of the unmatched joints of both sides, and reports the pairs. */
bool kiln_report_name_matches(const kiln_merger *m);
bool kiln_start_reporting_pairs(kiln_merger *m);
bool kiln_report_pair(const kiln_merger *m, uint32_t source_node, uint32_t target_node);
bool kiln_warn_of_unmatched(const kiln_merger *m, const kiln_scene *scene, const bool *is_unmatched,
                            const char *whose);

/* The target's node for one of the source, by the map or its name; or KILN_NONE.
 * Sets `*failed` without memory. */
uint32_t kiln_find_partner(const kiln_merger *m, uint32_t node, bool *failed);

/* Marks the nodes above the joints that are none themselves, such as Blender's armature object. */
bool *kiln_find_wrappers(kiln_arena *arena, const kiln_scene *scene, const bool *is_joint);

/* fit.c */
bool kiln_fit_skeleton(kiln_merger *m);

/* How much a node, which may be KILN_NONE, enlarges what it holds at rest. */
double kiln_world_size(const kiln_rig *rig, uint32_t node);

/* bodies.c */

/* Sets both rigs' `body`, whether or not it is a humanoid. */
bool kiln_find_bodies(kiln_merger *m);

/* For two humanoids. The second needs the fitted skeleton. */
bool kiln_limbs_match_by_name(const kiln_merger *m);
bool kiln_limb_axes_agree(const kiln_merger *m);

/* by_name.c and humanoids.c add the transform tracks of one of the source's clips to a clip of the
 * target. `tracks` indexes the given clip. Starting returns NULL on failure. */

struct kiln_followers *kiln_start_retargeting_by_name(const kiln_merger *m);
bool kiln_retarget_by_name(struct kiln_followers *all, kiln_arena *arena, const kiln_clip *given,
                           const kiln_node_tracks *tracks, uint32_t clip);

struct kiln_humanoid_retargeter *kiln_start_humanoid_retargeting(const kiln_merger *m);
bool kiln_retarget_humanoid(struct kiln_humanoid_retargeter *r, kiln_arena *arena,
                            const kiln_clip *given, const kiln_node_tracks *tracks, uint32_t clip);

/* clips.c: appends the source's clips to the target. */
bool kiln_retarget_clips(kiln_merger *m);

/* morphs.c: adds one of the source's tracks to a clip of the target. `stamps` has `stamp` for the
 * target's nodes that already have morph weights in that clip. */
bool kiln_retarget_morphs(const kiln_merger *m, kiln_arena *arena, uint32_t clip,
                          const kiln_track *given, uint32_t *stamps, uint32_t stamp);

#endif
