/* Sorting and normalizing the skin weights that files give. */
#ifndef KILN_SCENE_INFLUENCES_H
#define KILN_SCENE_INFLUENCES_H

#include "base/arena.h"

#include <meshkiln/scene.h>

typedef struct kiln_influence {
    uint32_t position;
    uint32_t joint; /* at most UINT16_MAX */
    float weight;
} kiln_influence;

/* `width` joints and weights for each position, as kiln_mesh has them for each vertex. */
typedef struct kiln_influence_table {
    uint32_t width;
    uint16_t *joints;
    float *weights;
} kiln_influence_table;

/* Adds up repeated joints, leaves out weights that are not above 0, and keeps ties in their order.
 * A position that is left with nothing follows `fallback_joint`. */
bool kiln_build_influence_table(kiln_arena *arena, const kiln_influence *influences, size_t count,
                                uint32_t position_count, uint16_t fallback_joint,
                                kiln_influence_table *out);

/* Scales weights, of which at least one is above 0, to add up to 1. */
void kiln_rescale_weights(float *weights, size_t count);

/* One above the highest joint that the mesh names; 0 without influences. */
uint32_t kiln_joints_used(const kiln_mesh *mesh);

#endif
