/* MikkTSpace tangents, as Mikkelsen defines them in "Simulation of wrinkled surfaces revisited" and
 * as bakers of normal maps assume. */
#ifndef KILN_MESH_MIKKTSPACE_H
#define KILN_MESH_MIKKTSPACE_H

#include "base/arena.h"

#include <stdint.h>

typedef struct kiln_tangent_input {
    const float *positions, *normals, *uvs; /* by vertex, as in kiln_mesh */
    const uint32_t *indices;
    size_t index_count;
    uint32_t *by_vertex; /* scratch with an entry per vertex, all KILN_NONE before and after */
} kiln_tangent_input;

/* Writes a tangent and glTF's sign for each corner of the triangles. Returns false without memory.
 */
bool kiln_mikktspace(kiln_budget *budget, const kiln_tangent_input *input, float (*tangents)[4]);

#endif
