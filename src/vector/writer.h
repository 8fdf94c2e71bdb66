/* What the SVG and jgraph writers share. Neither writes any text that comes from a model. */
#ifndef KILN_VECTOR_WRITER_H
#define KILN_VECTOR_WRITER_H

#include "vector/shapes.h"

/* In pixels. A polygon is outlined in its own colour: where two abut, each would otherwise cover
 * only a part of the pixels along the seam, and the background would show through. */
#define KILN_SEAM_WIDTH 1.2

/* The width of a dot, in line widths. */
#define KILN_DOT_WIDTH 3.0

double kiln_stroke_width(const kiln_shape_list *list, const kiln_vector_shape *shape);

/* Rounded to at most `decimals` places, and with no exponent. Below 0 counts as 0. */
void kiln_put_rounded(kiln_buffer *text, double value, unsigned decimals);

/* 0xRRGGBB */
uint32_t kiln_background_color(const kiln_shape_list *list);

#endif
