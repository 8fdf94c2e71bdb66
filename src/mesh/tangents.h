/* Generating tangents. */
#ifndef KILN_MESH_TANGENTS_H
#define KILN_MESH_TANGENTS_H

#include <meshkiln/scene.h>

/* Gives tangents to the meshes that have normals and UVs but none, splitting vertices where a
 * texture is mirrored. After a failure the scene is still valid. */
bool kiln_build_tangents(kiln_scene *scene, bool only_for_normal_maps);

#endif
