/* A node's world transform, with its rotation kept apart from any scale above it. */
#ifndef KILN_ANIM_WORLD_H
#define KILN_ANIM_WORLD_H

#include "anim/keys.h"
#include "anim/rotations.h"

typedef struct kiln_world {
    kiln_matrix matrix;
    kiln_quat rotation;
    kiln_vec3 signs; /* of the scale, which mirror the rotations below */
} kiln_world;

static inline kiln_vec3 kiln_world_position(const kiln_world *world)
{
    return kiln_column(&world->matrix, 3);
}

/* The rotation as it appears through a scale with these signs. This is its own inverse. */
static inline kiln_quat kiln_quat_mirrored(kiln_quat q, kiln_vec3 signs)
{
    return (kiln_quat){q.x * signs.y * signs.z, q.y * signs.x * signs.z, q.z * signs.x * signs.y,
                       q.w};
}

/* `parent` is NULL for a root. */
kiln_world kiln_world_below(const kiln_world *parent, const kiln_transform *local);

/* Sets `worlds[node]` from its parent's entry. `tracks` is by node, or NULL for the rest pose. */
void kiln_update_world(kiln_world *worlds, const kiln_scene *scene, const kiln_node_tracks *tracks,
                       uint32_t node, double seconds);

#endif
