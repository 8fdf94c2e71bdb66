/* Axis-aligned bounding boxes. */
#ifndef KILN_SCENE_AABB_H
#define KILN_SCENE_AABB_H

#include "base/maths.h"

#include <meshkiln/pose.h>

typedef struct kiln_aabb {
    kiln_vec3 min, max; /* empty if min is above max */
} kiln_aabb;

kiln_aabb kiln_aabb_empty(void);
bool kiln_aabb_is_empty(kiln_aabb box);
kiln_aabb kiln_aabb_union(kiln_aabb a, kiln_aabb b);
kiln_vec3 kiln_aabb_centre(kiln_aabb box);

/* Always finite and above 0, so that a camera can frame it. */
double kiln_aabb_radius(kiln_aabb box);

kiln_aabb kiln_aabb_transform(const kiln_matrix *matrix, kiln_aabb box);
kiln_aabb kiln_mesh_aabb(const kiln_mesh *mesh);

/* Bounds a node's mesh, whose own box is given, without reading any vertex. The result is loose for
 * a skin, and ignores morphs. */
kiln_aabb kiln_posed_aabb(const kiln_pose *pose, uint32_t node, kiln_aabb box);

#endif
