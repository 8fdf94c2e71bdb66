/* Parts of posing that writers share. */
#ifndef KILN_ANIM_POSE_H
#define KILN_ANIM_POSE_H

#include "base/context.h"

#include <meshkiln/pose.h>

/* Whether the node's faces wind the other way once they are placed in the world. */
bool kiln_pose_is_mirrored(const kiln_pose *pose, uint32_t node);

/* Fails if placing the node's vertices has taken one past what a float can hold. */
bool kiln_check_placed(kiln_context *ctx, const kiln_node *node, const float *values, size_t count);

#endif
