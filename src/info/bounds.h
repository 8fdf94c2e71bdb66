/* The bounds of a scene at rest, in a time that does not grow as instances times vertices. */
#ifndef KILN_INFO_BOUNDS_H
#define KILN_INFO_BOUNDS_H

#include "base/arena.h"
#include "scene/aabb.h"

typedef struct kiln_rest_bounds {
    kiln_aabb box; /* around the visible vertices; empty if there are none */
    bool is_loose; /* the work ran out, so the box may be too large */
    uint64_t work; /* boxes and points that were read for instances after a mesh's first */
} kiln_rest_bounds;

/* Past `max_work`, instances are bounded by their meshes' boxes. Returns false without memory. */
bool kiln_find_rest_bounds(kiln_arena *scratch, const kiln_scene *scene, uint64_t max_work,
                           kiln_rest_bounds *out);

#endif
