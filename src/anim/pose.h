/* Parts of posing that writers share. */
#ifndef KILN_ANIM_POSE_H
#define KILN_ANIM_POSE_H

#include "base/context.h"

#include <meshkiln/pose.h>

/* Whether the node's world matrix reverses the winding of its faces. */
bool kiln_pose_is_mirrored(const kiln_pose *pose, uint32_t node);

/* Fails if one of the node's world-space vertices has overflowed a float. */
bool kiln_check_placed(kiln_context *ctx, const kiln_node *node, const float *values, size_t count);

/* As kiln_pose_vertices(), but `origin` is subtracted before positions are rounded to floats. */
bool kiln_pose_vertices_from(const kiln_pose *pose, uint32_t node, const double origin[3],
                             float *positions, float *normals);

#endif
