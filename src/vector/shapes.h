/* The visible polygons and lines of one frame, and the writers that turn them into text. */
#ifndef KILN_VECTOR_SHAPES_H
#define KILN_VECTOR_SHAPES_H

#include "base/buffer.h"
#include "base/context.h"

#include <meshkiln/draw.h>

/* Pixels from the picture's bottom left corner. */
typedef struct kiln_point {
    double x, y;
} kiln_point;

/* A dot, a line or a convex counter-clockwise polygon, as it has one, two or more points. */
typedef struct kiln_vector_shape {
    const kiln_point *points;
    uint32_t point_count;
    uint32_t color; /* 0xRRGGBB in sRGB */
    float depth;    /* larger is further away */
} kiln_vector_shape;

/* Polygons do not overlap. They come first, from far to near, and lines and dots follow. */
typedef struct kiln_shape_list {
    const kiln_draw_opts *opts; /* with the defaults filled in */
    KILN_LIST(kiln_vector_shape) shapes;
} kiln_shape_list;

void kiln_write_svg(kiln_buffer *svg, const kiln_shape_list *list);
void kiln_write_jgraph(kiln_buffer *text, const kiln_shape_list *list);

#endif
