/* Rebuilding a mesh from edited triangles. */
#ifndef KILN_MESH_REBUILD_H
#define KILN_MESH_REBUILD_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* The triangles of one primitive, over vertices that are all used and all differ. */
typedef struct kiln_patch {
    const kiln_mesh *mesh;
    const uint32_t *vertices; /* the mesh's index for each */
    size_t vertex_count;
    uint32_t *indices; /* an edit may reorder and remove these */
    size_t index_count;
} kiln_patch;

typedef bool kiln_patch_edit(kiln_context *ctx, kiln_patch *patch, const void *user);

/* Welds equal vertices, edits the triangles, and gives each primitive a run of vertices of its own,
 * in the order of their first use. A failure leaves the mesh as it was. */
bool kiln_rebuild_mesh(kiln_context *ctx, kiln_scene *scene, kiln_mesh *mesh, kiln_patch_edit *edit,
                       const void *user);

#endif
