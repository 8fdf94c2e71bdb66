/* Making a valid skin from the joints that a file lists. */
#ifndef KILN_SCENE_SKINS_H
#define KILN_SCENE_SKINS_H

#include "base/context.h"

#include <meshkiln/scene.h>

typedef struct kiln_joint {
    uint32_t node; /* may repeat; KILN_NONE if it is not in the scene */
    kiln_matrix inverse_bind;
    kiln_span name;
} kiln_joint;

/* The mesh's influences may use one more joint than is listed, for vertices that follow none. */
typedef struct kiln_skin_desc {
    const char *name;
    const kiln_joint *joints;
    uint32_t joint_count;
    /* The inverse bind matrix of that joint and of missing ones. It leads to the node's space. */
    kiln_matrix unbound;
} kiln_skin_desc;

/* Fails if the joints, plus the one for unweighted vertices, cannot be indexed in 16 bits. */
bool kiln_check_joint_count(kiln_context *ctx, kiln_place place, size_t count);

/* Adds the skin to a node that has its mesh. A helper node is added for each joint that is missing
 * or repeats another's node. */
bool kiln_attach_skin(kiln_context *ctx, kiln_scene *scene, uint32_t node,
                      const kiln_skin_desc *desc);

/* The same for a mesh that is known to use only the listed joints, which saves a pass over it. */
bool kiln_attach_complete_skin(kiln_context *ctx, kiln_scene *scene, uint32_t node,
                               const kiln_skin_desc *desc);

/* A node's world matrix at rest. */
kiln_matrix kiln_rest_matrix(const kiln_scene *scene, uint32_t node);

#endif
