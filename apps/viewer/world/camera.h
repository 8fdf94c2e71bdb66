/* The viewer's own camera. Drags are given in heights of the picture, to the right and down. */
#ifndef MESHKILN_VIEWER_CAMERA_H
#define MESHKILN_VIEWER_CAMERA_H

#include "base/maths.h"

typedef struct camera {
    kiln_vec3 target;
    double yaw, pitch; /* radians: to the right of +Z, and above the ground */
    double distance;
} camera;

#define CAMERA_FIELD_OF_VIEW kiln_radians(40)

camera start_camera(void);
kiln_matrix camera_to_world(const camera *self);

void orbit_camera(camera *self, double right, double down);
void look_around(camera *self, double right, double down);
void zoom_camera(camera *self, double notches);

/* What lies as far away as the target follows the pointer. */
void pan_camera(camera *self, double right, double down);

/* `direction` is right, up and forward. A second covers about the distance to the target. */
void fly_camera(camera *self, kiln_vec3 direction, double seconds);
void spin_camera(camera *self, double seconds);

/* `aspect` is the picture's width over its height. */
void frame_sphere(camera *self, kiln_vec3 centre, double radius, double aspect);

/* Takes over from a scene's camera, without its roll. */
void place_camera_at(camera *self, const kiln_matrix *matrix);

#endif
