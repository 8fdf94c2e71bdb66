/* Parts of posing that writers share. */
#ifndef KILN_ANIM_POSE_H
#define KILN_ANIM_POSE_H

#include "base/context.h"

#include <meshkiln/pose.h>

/* Whether the node's world matrix reverses the winding of its faces. */
bool kiln_pose_is_mirrored(const kiln_pose *pose, uint32_t node);

/* Fails if one of the node's world-space vertices has overflowed a float. */
bool kiln_check_float_range(kiln_context *ctx, const kiln_node *node, const float *values,
                            size_t count);

/* As kiln_pose_vertices(), but `origin` is subtracted before positions are rounded to floats. */
bool kiln_pose_vertices_from(const kiln_pose *pose, uint32_t node, const double origin[3],
                             float *positions, float *normals);

/* Grows a box by the posed vertices of a node that has a mesh. Returns false without memory. */
bool kiln_pose_extend_bounds(const kiln_pose *pose, uint32_t node, double min[3], double max[3]);

/* Fills an array like `pose->hidden`, with any edits to the scene since the pose was sampled. */
void kiln_pose_find_hidden(const kiln_pose *pose, bool *hidden);

#endif
