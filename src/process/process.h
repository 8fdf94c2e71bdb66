/* What a load does to every reader's scene. */
#ifndef KILN_PROCESS_PROCESS_H
#define KILN_PROCESS_PROCESS_H

#include "base/context.h"
#include "base/maths.h"

#include <meshkiln/scene.h>

/* The right-handed space with this up axis, as COLLADA defines it for the positive ones. */
kiln_space kiln_space_with_up(kiln_space space, kiln_axis up);

kiln_vec3 kiln_axis_vector(kiln_axis axis);

/* Multiplies every length by `scale`, and brings the scene to the axes of `to`, which becomes its
 * space. Both are baked into the data: no node is added for them. */
bool kiln_change_space(kiln_context *ctx, kiln_scene *scene, double scale, kiln_space to);

/* Removes hidden nodes with their tracks, and what only they used. Joints of visible meshes stay.
 */
bool kiln_drop_hidden(kiln_context *ctx, kiln_scene *scene);

/* Removes the meshes, materials and images that no node shows. */
bool kiln_drop_unused(kiln_context *ctx, kiln_scene *scene);

/* Gives tangents to the meshes that have normals and UVs but none, splitting vertices where a
 * texture is mirrored. A failure leaves the scene unusable. */
bool kiln_add_tangents(kiln_scene *scene, bool only_for_normal_maps);

/* Keeps the strongest influences of each vertex, rescaled. */
void kiln_limit_weights(kiln_scene *scene, uint32_t most);

#endif
