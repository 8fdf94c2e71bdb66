/* Triangulating concave polygons, and polygons with holes. */
#ifndef KILN_MESH_TESSELLATE_H
#define KILN_MESH_TESSELLATE_H

#include "mesh/steps.h"

/* Start one as {.arena = {.budget = budget}}, and use it on one thread. */
typedef struct kiln_tessellator {
    kiln_arena arena;
    struct GLUtesselator *glu;
    KILN_LIST(kiln_vec3) points; /* the polygon's corners, in its own plane */
    KILN_LIST(uint32_t) triangles;
    bool crossed;
    bool touched; /* the outline meets itself, at corners or where edges cross */
    bool failed;
} kiln_tessellator;

/* `polygon` has an outer ring and its holes, with a vertex of the mesh for each corner. Leaves the
 * vertices of the triangles in `triangles`, and sets `crossed` if edges cross. Parts with no area
 * give no triangles. Returns false without memory. */
bool kiln_tessellate(kiln_tessellator *tess, const kiln_mesh *mesh, const kiln_face_run *polygon,
                     kiln_vec3 normal);

void kiln_tessellator_free(kiln_tessellator *tess);

#endif
