/* One frame in screen space, before hidden surfaces are removed. */
#ifndef KILN_VECTOR_VIEW_H
#define KILN_VECTOR_VIEW_H

#include "vector/camera.h"

/* A point this many pixels from a line lies on it. */
#define KILN_ON_LINE 1e-4

typedef struct kiln_face {
    kiln_vec3 corners[3]; /* counter-clockwise, as kiln_project() gives them */
    kiln_point slope;     /* of the depth */
    float side_lengths[3];
    float area;
    uint32_t triangle; /* of the model */
    bool is_front;
} kiln_face;

typedef struct kiln_stroke {
    kiln_vec3 ends[2];
    uint32_t color;
    bool is_dot;
} kiln_stroke;

typedef struct kiln_vector_view {
    kiln_arena *arena;
    const kiln_vector_model *model;
    const kiln_vector_camera *camera;
    kiln_matrix rotation;
    const kiln_vec3 *eye_positions;
    double thickness; /* of a plane, in pixels: rounding moves a vertex less than this */
    KILN_LIST(kiln_face) faces;
    KILN_LIST(kiln_stroke) strokes;
} kiln_vector_view;

/* Projects the model's triangles, lines and points, clipped at the near plane. */
bool kiln_start_view(kiln_arena *arena, const kiln_vector_model *model,
                     const kiln_vector_camera *camera, uint32_t frame, kiln_vector_view *out);

/* Between two vertices of the model. */
bool kiln_add_stroke(kiln_vector_view *view, uint32_t from, uint32_t to, uint32_t color);

/* The light that falls on one of the model's triangles, on the side that is seen. */
double kiln_light_on(const kiln_vector_view *view, uint32_t triangle);

static inline double kiln_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double kiln_max(double a, double b)
{
    return a > b ? a : b;
}

static inline double kiln_depth_at(const kiln_face *face, double x, double y)
{
    const kiln_vec3 *first = face->corners;
    return first->z + face->slope.x * (x - first->x) + face->slope.y * (y - first->y);
}

/* The distance from a side towards the inside, times the side's length. */
static inline double kiln_inside_of(const kiln_face *face, size_t side, double x, double y)
{
    const kiln_vec3 *from = &face->corners[side];
    const kiln_vec3 *to = &face->corners[side == 2 ? 0 : side + 1];
    return (to->x - from->x) * (y - from->y) - (to->y - from->y) * (x - from->x);
}

/* The depth tolerance within which a point lies in a face's plane. */
static inline double kiln_depth_tolerance(const kiln_vector_view *view, const kiln_face *face)
{
    return view->thickness * (1 + fabs(face->slope.x) + fabs(face->slope.y));
}

#endif
