/* Hidden-surface and hidden-line removal. Faces and strokes are independent, so they run in
 * parallel. */
#ifndef KILN_VECTOR_VISIBLE_H
#define KILN_VECTOR_VISIBLE_H

#include "vector/bvh.h"

/* The work on one frame, counted in BVH nodes visited by all threads. */
typedef struct kiln_effort {
    uint64_t limit;
    atomic_uint_least64_t steps;
} kiln_effort;

/* The visible shapes of a run of faces or strokes. Their `points` are not set yet: the points of
 * one shape follow those of the last. */
typedef struct kiln_batch {
    const kiln_vector_view *view;
    const kiln_bvh *bvh;
    kiln_effort *effort;
    size_t first, count;
    uint64_t steps; /* not yet added to `effort` */
    kiln_arena *arena;
    KILN_LIST(kiln_vector_shape) shapes;
    KILN_LIST(kiln_point) points;
} kiln_batch;

bool kiln_find_visible_faces(kiln_batch *batch);
bool kiln_find_visible_strokes(kiln_batch *batch);

/* Returns false once the frame is past its limit. The shared count is updated only occasionally. */
static inline bool kiln_within_effort(kiln_batch *batch, bool is_last)
{
    if (batch->steps < 1 << 16 && !is_last) {
        return true;
    }
    uint64_t steps = batch->steps;
    batch->steps = 0;
    return atomic_fetch_add(&batch->effort->steps, steps) + steps <= batch->effort->limit;
}

static inline bool kiln_add_shape(kiln_batch *batch, const kiln_point *points,
                                  kiln_vector_shape shape)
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
