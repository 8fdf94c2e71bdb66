/* The polygons that a mesh's triangles were cut from, for the formats that can store them. A
 * polygon counts only while its triangles are as they were cut, so it never overrides an edit. */
#ifndef KILN_SCENE_OUTLINES_H
#define KILN_SCENE_OUTLINES_H

#include "base/arena.h"

#include <meshkiln/scene.h>

/* Marks a polygon's size in `rings`, so a mesh with this many vertices gets no outlines. */
#define KILN_RING_START 0x80000000U

typedef struct kiln_outlines {
    uint32_t index_count;
    uint32_t *indices; /* a copy of the mesh's */

    /* Zero, except where the n - 2 triangles of a polygon start in `indices`. There it has n with
     * KILN_RING_START, and then the n vertices. */
    uint32_t *rings;
} kiln_outlines;

/* A polygon, or else one of a primitive's triangles, lines or points. */
typedef struct kiln_face {
    const uint32_t *ring;
    uint32_t size;
    uint32_t index_count; /* of the mesh's indices that it stands for */
    bool is_reversed;     /* the mesh was mirrored after it was cut */
} kiln_face;

/* Outlines for the mesh that have no polygon yet, and whose `indices` are not set; or NULL without
 * memory. */
kiln_outlines *kiln_create_outlines(kiln_arena *arena, const kiln_mesh *mesh);

/* The face that starts at the primitive's index `at`. A polygon of more than `max_size` corners is
 * given as its triangles. */
kiln_face kiln_face_at(const kiln_mesh *mesh, const kiln_primitive *primitive, size_t at,
                       uint32_t max_size);

/* A polygon is mirrored about its first corner, so that a fan from there keeps its diagonals. */
static inline uint32_t kiln_face_corner(const kiln_face *face, uint32_t corner, bool is_mirrored)
{
    if (is_mirrored == face->is_reversed) {
        return face->ring[corner];
    }
    return face
        ->ring[face->size > 3 ? (face->size - corner) % face->size : face->size - 1 - corner];
}

/* Replaces the mesh's outlines with a copy in `arena`. */
bool kiln_copy_outlines(kiln_arena *arena, kiln_mesh *mesh);

/* Carries the outlines over to `indices`, which are about to replace the mesh's own, corner for
 * corner. A polygon is dropped if its triangles no longer share their vertices. `new_vertices` has
 * a new vertex or KILN_NONE for each old one, and is overwritten. */
bool kiln_renumber_outlines(kiln_arena *arena, kiln_mesh *mesh, const uint32_t *indices,
                            uint32_t *new_vertices);

#endif
