/* Which sides of the triangles get a line. */
#ifndef KILN_VECTOR_EDGES_H
#define KILN_VECTOR_EDGES_H

#include "vector/sort.h"
#include "vector/view.h"

/* The sides that make one edge follow each other with the same key. */
typedef struct kiln_edges {
    uint32_t *places;  /* for each vertex, a number that it shares with those at the same place */
    kiln_keyed *sides; /* the index is three times the triangle, plus the side's first corner */
    size_t side_count;
} kiln_edges;

bool kiln_find_edges(kiln_arena *arena, const kiln_vector_model *model, kiln_edges *out);

/* Adds a stroke for each edge that the options ask for. */
bool kiln_stroke_edges(kiln_vector_view *view, const kiln_edges *edges);

#endif
