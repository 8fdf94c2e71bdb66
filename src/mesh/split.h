/* Splitting vertices whose corners need different values. */
#ifndef KILN_MESH_SPLIT_H
#define KILN_MESH_SPLIT_H

#include "base/arena.h"

#include <meshkiln/scene.h>

/* `groups` has a number, or KILN_NONE, for each of the mesh's indices. Gives `mesh` new streams and
 * indices in `arena`, with one vertex for each old vertex and group, in the order of first use.
 * Returns the group of each new vertex, in `scratch`; or NULL, with the mesh half edited. */
uint32_t *kiln_split_vertices(kiln_arena *arena, kiln_arena *scratch, kiln_mesh *mesh,
                              const uint32_t *groups);

#endif
