/* Reading and renumbering morphs, whether they are dense or sparse. */
#ifndef KILN_SCENE_MORPHS_H
#define KILN_SCENE_MORPHS_H

#include "base/arena.h"

#include <meshkiln/scene.h>

/* How many deltas each of the morph's streams has. */
static inline uint32_t kiln_delta_count(const kiln_mesh *mesh, const kiln_morph *morph)
{
    return morph->sparse_vertices ? morph->sparse_count : mesh->vertex_count;
}

/* The vertex that a delta moves. */
static inline size_t kiln_delta_vertex(const kiln_morph *morph, size_t delta)
{
    return morph->sparse_vertices ? morph->sparse_vertices[delta] : delta;
}

/* `deltas` is one of the morph's streams. Returns it if the morph is dense. Otherwise fills and
 * returns `scratch`, which has room for 3 floats per vertex. */
const float *kiln_dense_deltas(const kiln_mesh *mesh, const kiln_morph *morph, const float *deltas,
                               float *scratch);

/* `morphs` refer to `source_count` old vertices, and new vertex i is a copy of `sources[i]`.
 * Replaces the arrays of the sparse ones by arrays in `arena` for the new vertices, which are dense
 * unless `stay_sparse`. The old vertices may be listed in any order, and repeats add up. */
bool kiln_renumber_sparse_morphs(kiln_arena *arena, kiln_morph *morphs, uint32_t morph_count,
                                 uint32_t source_count, const uint32_t *sources,
                                 uint32_t vertex_count, bool stay_sparse);

#endif
