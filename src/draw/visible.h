/* Removing what is hidden. Each face and stroke is worked out alone, so any thread can take it. */
#ifndef KILN_DRAW_VISIBLE_H
#define KILN_DRAW_VISIBLE_H

#include "draw/tree.h"

/* The visible shapes of a run of faces or strokes. Their `points` are not set yet: the points of
 * one shape follow those of the last. */
typedef struct kiln_batch {
    const kiln_view *view;
    const kiln_tree *tree;
    size_t first, count;
    kiln_arena *arena;
    KILN_LIST(kiln_shape) shapes;
    KILN_LIST(kiln_point) points;
} kiln_batch;

bool kiln_find_visible_faces(kiln_batch *batch);
bool kiln_find_visible_strokes(kiln_batch *batch);

static inline bool kiln_add_shape(kiln_batch *batch, const kiln_point *points, kiln_shape shape)
{
    if (!KILN_RESERVE(batch->arena, &batch->points, shape.point_count)) {
        return false;
    }
    for (size_t i = 0; i < shape.point_count; i++) {
        batch->points.items[batch->points.count++] = points[i];
    }
    return KILN_APPEND(batch->arena, &batch->shapes, shape);
}

#endif
