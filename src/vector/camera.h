/* Framing a model, and projecting it onto the picture.
 * In eye space the eye is at the origin and looks along -Z, and the model's radius is 1. */
#ifndef KILN_VECTOR_CAMERA_H
#define KILN_VECTOR_CAMERA_H

#include "vector/model.h"

/* Nothing nearer to a perspective eye is drawn. */
#define KILN_NEAR_PLANE 1e-3

typedef struct kiln_vector_camera {
    const kiln_draw_opts *opts;
    double distance;   /* from the eye to the model's centre, before the model is moved */
    double scale;      /* pixels per model radius at that distance */
    kiln_point origin; /* where the eye's axis meets the picture */
    bool is_fixed;     /* it is one of the scene's, with this rotation: */
    kiln_matrix rotation;
} kiln_vector_camera;

/* Fits the model into the picture in every frame of the turntable. */
kiln_vector_camera kiln_frame_model(const kiln_vector_model *model, const kiln_draw_opts *opts);

/* Looks through a camera of the scene. Sets the position and the projection in `opts`. */
kiln_vector_camera kiln_use_camera(const kiln_vector_model *model, kiln_draw_opts *opts,
                                   const kiln_camera *lens, const kiln_matrix *world);

/* The rotation from world space to eye space. */
kiln_matrix kiln_frame_rotation(const kiln_vector_camera *camera, uint32_t frame);

/* Returns every vertex in eye space, or NULL without memory. */
kiln_vec3 *kiln_eye_positions(kiln_arena *arena, const kiln_vector_model *model,
                              const kiln_vector_camera *camera, const kiln_matrix *rotation);

/* Above 0 on the visible side of the near plane. */
static inline double kiln_past_near_plane(const kiln_vector_camera *camera, kiln_vec3 point)
{
    return camera->opts->orthographic ? 1 : -point.z - KILN_NEAR_PLANE;
}

static inline kiln_vec3 kiln_towards_eye(const kiln_vector_camera *camera, kiln_vec3 point)
{
    return camera->opts->orthographic ? (kiln_vec3){0, 0, 1} : kiln_scaled(point, -1);
}

/* Gives x and y in pixels, and as z a depth that grows with distance. Planes stay planes, and
 * around the model's centre a unit of depth is as long as a pixel. */
static inline kiln_vec3 kiln_project(const kiln_vector_camera *camera, kiln_vec3 point)
{
    double shrink = camera->opts->orthographic ? 1 : camera->distance / -point.z;
    double scale = camera->scale * shrink;
    return (kiln_vec3){camera->origin.x + scale * point.x, camera->origin.y + scale * point.y,
                       scale * (-point.z - camera->distance)};
}

/* Returns a point in eye space on the view ray through the pixel `at`. */
static inline kiln_vec3 kiln_unproject(const kiln_vector_camera *camera, kiln_point at)
{
    return (kiln_vec3){(at.x - camera->origin.x) / camera->scale,
                       (at.y - camera->origin.y) / camera->scale, -camera->distance};
}

#endif
