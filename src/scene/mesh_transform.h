#ifndef KILN_SCENE_MESH_TRANSFORM_H
#define KILN_SCENE_MESH_TRANSFORM_H

#include <meshkiln/scene.h>

/* Bakes a matrix into the vertices and morphs. Faces stay facing outwards through a mirror. */
void kiln_transform_mesh(const kiln_mesh *mesh, const kiln_matrix *matrix);

#endif
