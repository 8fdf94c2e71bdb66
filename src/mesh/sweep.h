/* Triangulating a polygon that does not cross itself, in n log n time. */
#ifndef KILN_MESH_SWEEP_H
#define KILN_MESH_SWEEP_H

#include "mesh/tessellate.h"

/* Triangulates the polygon whose corners are `tess->points` into `tess->triangles`. Leaves none if
 * it cannot, as where edges cross. Returns false without memory. */
bool kiln_sweep_polygon(kiln_tessellator *tess, const kiln_face_run *polygon);

#endif
