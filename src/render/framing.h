/* Placing a camera so that a model fills the picture, and stays in it throughout a shot. */
#ifndef KILN_RENDER_FRAMING_H
#define KILN_RENDER_FRAMING_H

#include "render/render.h"

/* What one or more frames show. Frame k plays at start + k * step, wrapped into `period`. */
typedef struct kiln_shot {
    uint32_t clip;
    double start, step, period;
    uint32_t frame_count;
    bool spins;      /* one revolution over all frames */
    uint32_t camera; /* a node; or KILN_NONE for one that frames the model */
    const double
        *rotation; /* of the model, in degrees about X, Y and Z; NULL: a three-quarter view */
    double zoom;
    const kiln_vec3 *offsets; /* of a camera that follows the model, by frame; or NULL */
} kiln_shot;

/* sRGB and alpha: for a scene file that gives none, and for a picture of a model. */
extern const float kiln_default_background[4];
extern const float kiln_studio_background[4];

/* The node of the scene's camera of that number from 0, or KILN_NONE. */
uint32_t kiln_camera_node(const kiln_scene *scene, uint32_t number);

double kiln_time_of_frame(const kiln_shot *shot, uint32_t frame);

/* Fills the view's camera, bounding sphere and ground height, and the shot's offsets, which are in
 * scratch memory. The caller sets the view's size. */
bool kiln_frame_shot(kiln_context *ctx, kiln_pose *pose, kiln_shot *shot, kiln_render_view *view);

/* The view of a later frame, for which `pose` has been sampled. */
kiln_render_view kiln_view_of_frame(const kiln_pose *pose, const kiln_shot *shot,
                                    const kiln_render_view *first, uint32_t frame);

/* shots.c: chooses the clip, camera and frames that `opts` asks for. `duration` receives the length
 * of an animation in seconds, or 0 for a still. */
bool kiln_plan_shot(kiln_context *ctx, const kiln_scene *scene, const kiln_render_opts *opts,
                    kiln_shot *out, double *duration);

#endif
