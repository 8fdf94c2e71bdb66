/* The raw formats hold one skeleton. Mesh and animation files number its bones the same way. */
#ifndef KILN_FORMATS_RAW_BONES_H
#define KILN_FORMATS_RAW_BONES_H

#include "base/context.h"

#include <meshkiln/pose.h>

typedef struct raw_bone {
    const char *name;
    uint32_t node;
    uint32_t parent; /* an earlier bone, or KILN_NONE */
    kiln_matrix inverse_bind;
    uint32_t depth;
    uint32_t order;
} raw_bone;

typedef struct raw_skeleton {
    KILN_LIST(raw_bone) bones;
    uint32_t *by_node;    /* the nearest bone at or above each node, or KILN_NONE */
    kiln_matrix *by_skin; /* takes a skin's vertices to the space that the bones were bound in */
    uint32_t origin;      /* the node that root bones are relative to, or KILN_NONE */
} raw_skeleton;

/* The joints of all skins come first, by depth. Then a bone is added for each rigid mesh that no
 * joint moves; and if there is no skin, for each node that moves. */
bool kiln_raw_find_bones(kiln_context *ctx, const kiln_pose *rest, raw_skeleton *out);

/* Says for each node whether a track of the clip, or with KILN_NONE of any, moves it. */
bool *kiln_raw_moving_nodes(kiln_arena *arena, const kiln_scene *scene, uint32_t clip);

#endif
