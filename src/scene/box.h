/* Boxes along the axes. */
#ifndef KILN_SCENE_BOX_H
#define KILN_SCENE_BOX_H

#include "base/maths.h"

#include <meshkiln/pose.h>

typedef struct kiln_box {
    kiln_vec3 min, max; /* empty if min is above max */
} kiln_box;

kiln_box kiln_empty_box(void);
bool kiln_box_is_empty(kiln_box box);
kiln_box kiln_join_boxes(kiln_box a, kiln_box b);
kiln_vec3 kiln_box_centre(kiln_box box);

/* Always a size that a camera can work with. */
double kiln_box_radius(kiln_box box);

kiln_box kiln_moved_box(const kiln_matrix *matrix, kiln_box box);
kiln_box kiln_mesh_box(const kiln_mesh *mesh);

/* Holds a node's mesh, whose own box is given, without looking at a vertex. For a skin it is
 * generous, and it does not follow morphs. */
kiln_box kiln_posed_box(const kiln_pose *pose, uint32_t node, kiln_box box);

#endif
