/* Clamping the camera and light values of files to the ranges that a scene allows. */
#ifndef KILN_SCENE_CAMERAS_LIGHTS_H
#define KILN_SCENE_CAMERAS_LIGHTS_H

#include <meshkiln/scene.h>

/* `half_height` is taken at a distance of 1 unless the camera is orthographic. An invalid
 * value, such as 0, is replaced by a default. */
void kiln_set_projection(kiln_camera *camera, double half_height, double aspect, double near_plane,
                         double far_plane);

/* The colour may be above 1. */
void kiln_set_brightness(kiln_light *light, const double color[3], double intensity);

void kiln_set_cone(kiln_light *light, double inner_angle, double outer_angle);

#endif
