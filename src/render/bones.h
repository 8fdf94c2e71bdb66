#ifndef MESHKILN_VIEW_BONES_H
#define MESHKILN_VIEW_BONES_H

#include <meshkiln/scene.h>

/* Gives a scene that has no mesh a spike from each node to each of its children, so that a file
 * with only motion can be seen. */
bool add_bone_shapes(kiln_scene *scene, kiln_error *err);

#endif
