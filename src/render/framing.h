/* Placing a camera so that a model fills the picture, and stays in it throughout a shot. */
#ifndef MESHKILN_VIEW_FRAMING_H
#define MESHKILN_VIEW_FRAMING_H

#include "render/render.h"

/* What one or more frames show. Frame k plays at start + k * step, wrapped into `period`. */
typedef struct shot {
    uint32_t clip;
    double start, step, period;
    uint32_t frame_count;
    bool spins;         /* once round, over all frames */
    uint32_t camera;    /* a node; or KILN_NONE for one that frames the model */
    const double *turn; /* of the model, in degrees about X, Y and Z; NULL: a three-quarter view */
    double zoom;
} shot;

/* Where nothing else is said. */
extern const float USUAL_BACKGROUND[4];

/* The node of the scene's camera of that number from 0, or KILN_NONE. */
uint32_t camera_node(const kiln_scene *scene, uint32_t number);

double time_of_frame(const shot *plan, uint32_t frame);

/* Fills the view's placement, lens and sphere for the first frame. Its size is set. */
bool frame_shot(kiln_context *ctx, kiln_pose *pose, const shot *plan, kiln_render_view *view);

/* The view of a later frame, for which `pose` has been sampled. */
kiln_render_view view_of_frame(const kiln_pose *pose, const shot *plan,
                               const kiln_render_view *first, uint32_t frame);

#endif
