#include "world/camera.h"

static const double RADIANS_PER_HEIGHT = KILN_PI;
static const double STEEPEST = KILN_PI / 2 - 0.01;
static const double SPIN_SECONDS = 20;
static const double ZOOM_PER_NOTCH = 0.85;

camera start_camera(void)
{
    return (camera){.yaw = kiln_radians(30), .pitch = kiln_radians(17), .distance = 4};
}

static kiln_vec3 to_eye(const camera *self)
{
    kiln_vec3 direction = {sin(self->yaw) * cos(self->pitch), sin(self->pitch),
                           cos(self->yaw) * cos(self->pitch)};
    return kiln_scaled(direction, self->distance);
}

static double seen_height(const camera *self)
{
    return 2 * self->distance * tan(CAMERA_FIELD_OF_VIEW / 2);
}

kiln_matrix camera_to_world(const camera *self)
{
    return kiln_matrix_look_at(kiln_add(self->target, to_eye(self)), self->target,
                               (kiln_vec3){0, 1, 0});
}

void orbit_camera(camera *self, double right, double down)
{
    self->yaw -= right * RADIANS_PER_HEIGHT;
    self->pitch = kiln_clamp(self->pitch + down * RADIANS_PER_HEIGHT, -STEEPEST, STEEPEST);
}

void look_around(camera *self, double right, double down)
{
    kiln_vec3 eye = kiln_add(self->target, to_eye(self));
    orbit_camera(self, right / 2, down / 2);
    self->target = kiln_subtract(eye, to_eye(self));
}

void zoom_camera(camera *self, double notches)
{
    self->distance = kiln_clamp(self->distance * pow(ZOOM_PER_NOTCH, notches), 1e-9, 1e12);
}

void pan_camera(camera *self, double right, double down)
{
    kiln_matrix matrix = camera_to_world(self);
    self->target = kiln_add(self->target,
                            kiln_transform_vector(&matrix, kiln_scaled((kiln_vec3){-right, down, 0},
                                                                       seen_height(self))));
}

void fly_camera(camera *self, kiln_vec3 direction, double seconds)
{
    kiln_matrix matrix = camera_to_world(self);
    kiln_vec3 move = kiln_transform_vector(&matrix, (kiln_vec3){direction.x, 0, -direction.z});
    move.y += direction.y;
    self->target = kiln_add(
        self->target, kiln_scaled(kiln_normalized(move, (kiln_vec3){0}), seconds * self->distance));
}

void spin_camera(camera *self, double seconds)
{
    self->yaw -= 2 * KILN_PI * seconds / SPIN_SECONDS;
}

void frame_sphere(camera *self, kiln_vec3 centre, double radius, double aspect)
{
    self->target = centre;
    self->distance =
        (radius > 0 ? radius : 1) / sin(atan(tan(CAMERA_FIELD_OF_VIEW / 2) * fmin(aspect, 1)));
}

void place_camera_at(camera *self, const kiln_matrix *matrix)
{
    kiln_vec3 back = kiln_normalized(kiln_column(matrix, 2), (kiln_vec3){0, 0, 1});
    self->yaw = atan2(back.x, back.z);
    self->pitch = kiln_clamp(asin(back.y), -STEEPEST, STEEPEST);
    self->target = kiln_subtract(kiln_column(matrix, 3), to_eye(self));
}
