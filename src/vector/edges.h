/* Which sides of the triangles get a line. */
#ifndef KILN_VECTOR_EDGES_H
#define KILN_VECTOR_EDGES_H

#include "vector/sort.h"
#include "vector/view.h"

/* Triangle sides, sorted so that those of one edge are adjacent and have the same key. */
typedef struct kiln_edges {
    uint32_t *welded;  /* for each vertex, the first vertex at the same position */
    kiln_keyed *sides; /* the index is three times the triangle, plus the side's first corner */
    size_t side_count;
} kiln_edges;

bool kiln_find_edges(kiln_arena *arena, const kiln_vector_model *model, kiln_edges *out);

/* Adds a stroke for each edge that the options ask for. */
bool kiln_stroke_edges(kiln_vector_view *view, const kiln_edges *edges);

#endif
