/* Vector pictures: a posed scene goes in, and the polygons and lines that can be seen come out. */
#ifndef KILN_VECTOR_DRAW_H
#define KILN_VECTOR_DRAW_H

#include "base/output.h"

#include <meshkiln/pose.h>

typedef enum kiln_edge_mode {
    KILN_EDGES_NONE,
    KILN_EDGES_CREASES, /* and outlines */
    KILN_EDGES_ALL
} kiln_edge_mode;

/* Angles are in degrees. The picture's axes are x to the right, y up and z towards the viewer. */
typedef struct kiln_draw_opts {
    uint32_t size[2];   /* pixels */
    double rotation[3]; /* of the model: about Y, then X, then Z */
    double position[3]; /* moves the framed model along the picture's axes, in its own units */
    double light[3];    /* towards the light, along the picture's axes */
    double zoom;
    double field_of_view; /* that the model fills, below 180 */
    double crease_angle;
    double effort;       /* multiplies the limit on the work of hiding */
    double line_width;   /* pixels */
    float background[4]; /* sRGB and alpha */
    kiln_edge_mode edges;
    uint32_t frames; /* of one turn about the model's Y axis; 0 counts as 1 */
    bool orthographic;
    bool grey;
    bool flat; /* a face has one colour, whatever its texture */
} kiln_draw_opts;

#define KILN_DRAW_DEFAULTS                                                                         \
    {                                                                                              \
        .size = {800, 800}, .rotation = {18, -30, 0}, .light = {-0.45, 0.7, 0.75}, .zoom = 1,      \
        .field_of_view = 30, .crease_angle = 40, .line_width = 1, .background = {1, 1, 1, 1},      \
        .edges = KILN_EDGES_CREASES, .effort = 1                                                   \
    }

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
typedef struct kiln_drawing {
    const kiln_draw_opts *opts;
    KILN_LIST(kiln_vector_shape) shapes;
} kiln_drawing;

/* A posed scene, framed for every frame of a spin. */
typedef struct kiln_vector_scene kiln_vector_scene;

/* The result lives in scratch memory and keeps pointers to `opts` and the scene. Fails, with NULL,
 * if there is nothing to draw. */
kiln_vector_scene *kiln_prepare_drawing(kiln_context *ctx, const kiln_pose *pose,
                                        const kiln_draw_opts *opts);

/* Draws a frame, counted from 0, into `arena`. */
bool kiln_draw(kiln_context *ctx, kiln_arena *arena, const kiln_vector_scene *prepared,
               uint32_t frame, kiln_drawing *out);

/* These write to a file that has been begun, and take their buffer from `arena`. */
bool kiln_write_svg(kiln_output *out, kiln_arena *arena, const kiln_drawing *drawing);
bool kiln_write_jgraph(kiln_output *out, kiln_arena *arena, const kiln_drawing *drawing);

#endif
