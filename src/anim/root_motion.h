/* What the two kinds of root motion share. A root chain is the hips and their ancestors. */
#ifndef KILN_ANIM_ROOT_MOTION_H
#define KILN_ANIM_ROOT_MOTION_H

#include "anim/editing.h"
#include "anim/keys.h"
#include "base/maths.h"

/* The motion that one tree's new root joint gets in one clip. Its keys are in scratch memory. */
typedef struct kiln_root_keys {
    kiln_track translation;
    kiln_track rotation; /* has no keys for straight travel */
} kiln_root_keys;

typedef KILN_LIST(uint32_t) kiln_node_list;

/* Each array is by node. */
typedef struct kiln_root_extractor {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_root_motion mode;
    bool follows_path;
    bool *is_joint;
    bool *in_root_chain;
    uint32_t *hips; /* for a node of a root chain: the lowest node of that chain */
    uint32_t *roots;
    uint32_t *first_children, *next_siblings;

    /* Of the current clip. */
    uint32_t clip;
    double duration;
    kiln_arena arena;
    kiln_node_tracks *tracks;
    uint32_t *listed_in;   /* the last clip whose `chains` had the node, plus 1 */
    kiln_node_list chains; /* the nodes of the root chains of the trees that it moves, in order */
    kiln_root_keys **keys; /* for the root of such a tree */

    /* For straight travel. Lengths are the world's. */
    kiln_vec3 *removed;     /* from the node and its ancestors */
    bool *is_end;           /* the node's descendants need no change */
    kiln_matrix *worlds[2]; /* at the start and the end, for the nodes that are no end */
} kiln_root_extractor;

/* Whether the current clip changes a property of the node. */
bool kiln_property_changes(const kiln_root_extractor *m, uint32_t node, kiln_property property);

/* The node's track in the current clip. It is added, with the rest value, if there is none. */
kiln_track *kiln_require_track(kiln_root_extractor *m, uint32_t node, kiln_property property);

/* Whether a node that hangs from a root chain beside the hips must lose their travel too. A new
 * joint moves its whole tree. In place, only joints that move with the body lose it, such as IK
 * targets. */
bool kiln_follows_hips(const kiln_root_extractor *m, uint32_t node);

/* root_travel.c and root_path.c take the current clip's motion out of its bodies, and fill `keys`.
 */
bool kiln_remove_straight_travel(kiln_root_extractor *m);
bool kiln_remove_paths(kiln_root_extractor *m);

#endif
