/* Framing a model, and the way from world space to the picture.
 * In eye space the eye is at the origin and looks along -Z, and the model's radius is 1. */
#ifndef KILN_VECTOR_CAMERA_H
#define KILN_VECTOR_CAMERA_H

#include "vector/model.h"

/* Nothing nearer to a perspective eye is drawn. */
#define KILN_NEAR_PLANE 1e-3

typedef struct kiln_lens {
    const kiln_draw_opts *opts;
    double distance;   /* from the eye to the model's centre, before the model is moved */
    double scale;      /* pixels to a radius at that distance */
    kiln_point origin; /* where the eye's axis meets the picture */
} kiln_lens;

/* Fits all the frames of the spin. */
kiln_lens kiln_frame_model(const kiln_vector_model *model, const kiln_draw_opts *opts);

/* Turns directions into eye space. */
kiln_matrix kiln_turn_of_frame(const kiln_draw_opts *opts, uint32_t frame);

/* Every vertex in eye space; or NULL. */
kiln_vec3 *kiln_eye_positions(kiln_arena *arena, const kiln_vector_model *model,
                              const kiln_lens *lens, const kiln_matrix *turn);

/* Above 0 on the visible side of the near plane. */
static inline double kiln_past_near_plane(const kiln_lens *lens, kiln_vec3 point)
{
    return lens->opts->orthographic ? 1 : -point.z - KILN_NEAR_PLANE;
}

static inline kiln_vec3 kiln_towards_eye(const kiln_lens *lens, kiln_vec3 point)
{
    return lens->opts->orthographic ? (kiln_vec3){0, 0, 1} : kiln_scaled(point, -1);
}

/* Gives x and y in pixels, and as z a depth that grows with distance. Planes stay planes, and
 * around the model's centre a unit of depth is as long as a pixel. */
static inline kiln_vec3 kiln_project(const kiln_lens *lens, kiln_vec3 point)
{
    double shrink = lens->opts->orthographic ? 1 : lens->distance / -point.z;
    double scale = lens->scale * shrink;
    return (kiln_vec3){lens->origin.x + scale * point.x, lens->origin.y + scale * point.y,
                       scale * (-point.z - lens->distance)};
}

/* A point in eye space that the picture shows at `at`. So is any along kiln_towards_eye() of it. */
static inline kiln_vec3 kiln_unproject(const kiln_lens *lens, kiln_point at)
{
    return (kiln_vec3){(at.x - lens->origin.x) / lens->scale, (at.y - lens->origin.y) / lens->scale,
                       -lens->distance};
}

#endif
