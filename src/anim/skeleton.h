/* What merging and root motion need to know of a skeleton. */
#ifndef KILN_ANIM_SKELETON_H
#define KILN_ANIM_SKELETON_H

#include "base/context.h"
#include "base/maths.h"

#include <meshkiln/scene.h>

/* Says for each node whether a skin lists it; or NULL without memory. */
bool *kiln_skin_joints(kiln_arena *arena, const kiln_scene *scene);

/* Sets the entries of the nodes whose transform some clip moves. */
void kiln_mark_moved_nodes(const kiln_scene *scene, bool *is_moved);

/* The same as kiln_skin_joints(), but without a skin, whatever moves counts as a joint. */
bool *kiln_joints_or_moved_nodes(kiln_arena *arena, const kiln_scene *scene);

/* Sorts node indices, which puts parents first, and removes repeats. Returns how many are left. */
size_t kiln_sort_unique_nodes(uint32_t *nodes, size_t count);

/* A name without namespace, rig prefix, punctuation or capitals; or NULL without memory. */
const char *kiln_normalize_joint_name(kiln_arena *arena, const char *name);

/* Marks each tree's root chain: the hips and their ancestors, which move the whole body.
 * The hips are the first of `members` that is named so, or else the first at which they branch. */
bool *kiln_find_root_chains(kiln_arena *arena, const kiln_scene *scene, const bool *members);

#endif
