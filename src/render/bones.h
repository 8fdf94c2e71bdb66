#ifndef KILN_RENDER_BONES_H
#define KILN_RENDER_BONES_H

#include <meshkiln/scene.h>

/* If the scene has no mesh, adds a bone shape from each node to each of its children, so that a
 * skeleton can be seen. */
bool kiln_add_bone_shapes(kiln_scene *scene, kiln_error *err);

#endif
