/* Clamping the camera and light values of files to the ranges that a scene allows. */
#ifndef KILN_SCENE_CAMERAS_LIGHTS_H
#define KILN_SCENE_CAMERAS_LIGHTS_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* `half_height` is taken at a distance of 1 unless the camera is orthographic. An invalid
 * value, such as 0, is replaced by a default. */
void kiln_set_projection(kiln_camera *camera, double half_height, double aspect, double near_plane,
                         double far_plane);

/* Finds the node by its name, its camera's name, or its number from 1 among those with a camera. */
bool kiln_find_camera_node(kiln_context *ctx, const kiln_scene *scene, const char *name,
                           uint32_t *out);

/* The colour may be above 1. */
void kiln_set_brightness(kiln_light *light, const double color[3], double intensity);

void kiln_set_cone(kiln_light *light, double inner_angle, double outer_angle);

#endif
