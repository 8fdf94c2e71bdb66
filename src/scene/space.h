/* Converting a scene's units and axes. */
#ifndef KILN_SCENE_SPACE_H
#define KILN_SCENE_SPACE_H

#include "base/context.h"
#include "base/maths.h"

#include <meshkiln/scene.h>

/* The right-handed space with this up axis, as COLLADA defines it for the positive ones. */
kiln_space kiln_space_with_up(kiln_space space, kiln_axis up);

kiln_vec3 kiln_axis_vector(kiln_axis axis);

/* Multiplies every length by `scale`, and brings the scene to the axes of `to`, which becomes its
 * space. Both are baked into the data: no node is added for them. */
bool kiln_change_space(kiln_context *ctx, kiln_scene *scene, double scale, kiln_space to);

#endif
