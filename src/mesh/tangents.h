/* Generating tangents. */
#ifndef KILN_MESH_TANGENTS_H
#define KILN_MESH_TANGENTS_H

#include <meshkiln/scene.h>

typedef enum kiln_tangent_scope {
    KILN_TANGENTS_EVERYWHERE,
    KILN_TANGENTS_WHERE_DRAWN,   /* for materials with a normal map or anisotropy */
    KILN_TANGENTS_WHERE_REQUIRED /* where glTF does not let a viewer generate them */
} kiln_tangent_scope;

/* As kiln_compute_tangents(), for the meshes in the scope. */
bool kiln_build_tangents(kiln_scene *scene, kiln_tangent_scope scope);

#endif
