/* Vector drawings: the visible faces and edges of a posed scene, as SVG or jgraph. No OpenGL is
 * needed. */
#ifndef MESHKILN_DRAW_H
#define MESHKILN_DRAW_H

#include <meshkiln/pose.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_draw_format { KILN_DRAW_SVG, KILN_DRAW_JGRAPH } kiln_draw_format;

typedef enum kiln_edge_mode {
    KILN_EDGES_CREASES, /* and silhouettes */
    KILN_EDGES_NONE,
    KILN_EDGES_ALL
} kiln_edge_mode;

/* Zero selects the default in every field, so NULL and {0} mean the same. Angles are in degrees.
 * The picture's axes are x to the right, y up and z towards the viewer. */
typedef struct kiln_draw_opts {
    kiln_draw_format format;
    const char *name; /* shown in messages; NULL: "<scene>" */
    uint32_t size[2]; /* pixels, at 96 to the inch; 0: 800 */
    uint32_t frames;  /* of one turn of the model about its Y axis; 0: 1 */

    const double
        *rotation;        /* x, y, z of the model, applied in the order Y, X, Z; NULL: 18, -30, 0 */
    double position[3];   /* moves the framed model along the picture's axes, in its own units */
    double zoom;          /* 0: 1, at which the model just fits */
    double field_of_view; /* below 180; 0: 30 */
    bool orthographic;

    /* The name of a camera or its node, or its number from 1. It replaces the rotation, position,
     * field of view and projection, and allows one frame. NULL: frame the model. */
    const char *camera;

    double light[3];         /* towards the light; all 0: from the upper left */
    const float *background; /* sRGB and alpha; NULL: white */
    const float *color;      /* sRGB, for all faces in place of their materials; may be NULL */
    bool grey;               /* the same with a light grey */
    bool flat;               /* give each textured face one colour */
    kiln_edge_mode edges;
    double crease_angle; /* 0: 40 */
    double line_width;   /* pixels; 0: 1 */

    /* Told of what the drawing leaves out or approximates. The warning lasts for the call. */
    void (*warn)(void *user, const kiln_warning *warning);
    void *warn_user;

    double effort; /* multiplies the limit on the work of hidden-surface removal; 0: 1 */
    uint32_t jobs; /* threads; 0: one per core. The result does not depend on it. */
    kiln_limits limits;
    kiln_progress progress;
    kiln_cancel cancel;
} kiln_draw_opts;

typedef struct kiln_drawing kiln_drawing;

/* Frames the posed scene. The scene must outlive the drawing; the pose and the options need not.
 * Returns NULL and fills `err` on failure, such as a scene with nothing to draw. */
KILN_API kiln_drawing *kiln_drawing_create(const kiln_pose *pose, const kiln_draw_opts *opts,
                                           kiln_error *err);

/* Returns the terminated text of a frame, counted from 0, or NULL on failure. The text belongs to
 * the drawing, and lasts until the next call. */
KILN_API const char *kiln_draw_frame(kiln_drawing *drawing, uint32_t frame, kiln_error *err);

/* NULL is allowed. */
KILN_API void kiln_drawing_free(kiln_drawing *drawing);

#ifdef __cplusplus
}
#endif

#endif
