/* Generating tangents. */
#ifndef KILN_MESH_TANGENTS_H
#define KILN_MESH_TANGENTS_H

#include <meshkiln/scene.h>

/* As kiln_compute_tangents(). With `only_where_drawn`, passes over the meshes whose materials have
 * neither a normal map nor anisotropy. */
bool kiln_build_tangents(kiln_scene *scene, bool only_where_drawn);

#endif
