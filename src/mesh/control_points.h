/* FBX and OBJ share a position, with its weights and deltas, among corners that differ in their
 * other attributes. FBX calls it a control point. */
#ifndef KILN_MESH_CONTROL_POINTS_H
#define KILN_MESH_CONTROL_POINTS_H

#include "base/arena.h"

#include <meshkiln/scene.h>

typedef struct kiln_control_points {
    uint32_t *of_vertex;
    uint32_t *vertices; /* the first of each control point */
    uint32_t count;
} kiln_control_points;

/* With `have_colors`, vertices of different colours stay apart. */
bool kiln_find_control_points(kiln_arena *arena, const kiln_mesh *mesh, bool have_colors,
                              kiln_control_points *out);

#endif
