/* Colouring the visible pieces of faces. */
#ifndef KILN_DRAW_FILL_H
#define KILN_DRAW_FILL_H

#include "draw/polygon.h"
#include "draw/visible.h"

/* Adds a piece as one shape, or as a mosaic where its colour changes. The depth is left unset. */
bool kiln_fill_piece(kiln_batch *batch, const kiln_face *face, const kiln_polygon *piece);

#endif
