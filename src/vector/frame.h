#ifndef KILN_VECTOR_FRAME_H
#define KILN_VECTOR_FRAME_H

#include "vector/edges.h"

/* What all frames of a drawing share. */
typedef struct kiln_vector_scene {
    kiln_vector_model model;
    kiln_edges edges;
    kiln_vector_camera camera;
} kiln_vector_scene;

/* Draws a frame, counted from 0, into `arena`. */
bool kiln_find_visible_shapes(kiln_context *ctx, kiln_arena *arena, const kiln_vector_scene *scene,
                              uint32_t frame, kiln_shape_list *out);

#endif
