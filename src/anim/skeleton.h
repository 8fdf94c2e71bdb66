/* What merging and root motion need to know of a skeleton. */
#ifndef KILN_ANIM_SKELETON_H
#define KILN_ANIM_SKELETON_H

#include "base/context.h"
#include "base/maths.h"

#include <meshkiln/scene.h>

/* Says for each node whether a skin lists it; or NULL without memory. */
bool *kiln_skin_joints(kiln_arena *arena, const kiln_scene *scene);

/* A name without namespace, rig prefix, punctuation or capitals; or NULL without memory. */
const char *kiln_plain_joint_name(kiln_arena *arena, const char *name);

/* Marks the nodes that carry a body through the world: in each tree, the hips and all above them.
 * The hips are the first of `members` that is named so, or else the first at which they branch. */
bool *kiln_find_trunks(kiln_arena *arena, const kiln_scene *scene, const bool *members);

#endif
