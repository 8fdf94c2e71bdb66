/* Finding the part of a model that a picture should be framed on. */
#ifndef KILN_SCENE_SUBJECT_H
#define KILN_SCENE_SUBJECT_H

#include "scene/aabb.h"

/* The box around `count` finite world-space points, with +Y up, leaving out a few points far from
 * all others, and the margins of a ground plane much wider than what stands on it. It is empty if
 * there are no points. Frame the points that it contains. */
kiln_aabb kiln_subject_aabb(const float *xyz, size_t count);

kiln_aabb kiln_points_aabb(const float *xyz, size_t count);

/* Empty if they do not meet. */
kiln_aabb kiln_aabb_intersection(kiln_aabb a, kiln_aabb b);

static inline bool kiln_aabb_contains(kiln_aabb box, kiln_vec3 point)
{
    return point.x >= box.min.x && point.x <= box.max.x && point.y >= box.min.y &&
           point.y <= box.max.y && point.z >= box.min.z && point.z <= box.max.z;
}

#endif
