/* Colouring the visible pieces of faces. */
#ifndef KILN_VECTOR_FILL_H
#define KILN_VECTOR_FILL_H

#include "vector/polygon.h"
#include "vector/visible.h"

/* Adds a piece as one shape, or as tiles where its colour varies. The depth is left unset. */
bool kiln_fill_piece(kiln_batch *batch, const kiln_face *face, const kiln_polygon *piece);

#endif
