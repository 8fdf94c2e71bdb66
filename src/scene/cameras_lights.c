#include "scene/cameras_lights.h"

#include "base/maths.h"

static const double SMALLEST = 1e-6;
static const double LARGEST = 1e18;

static double sensible(double value, double otherwise)
{
    return value > 0 ? kiln_clamp(value, SMALLEST, LARGEST) : otherwise;
}

void kiln_set_projection(kiln_camera *camera, double half_height, double aspect, double near_plane,
                         double far_plane)
{
    if (camera->orthographic) {
        camera->half_height = (float)sensible(half_height, camera->half_height);
    } else if (half_height > 0) {
        camera->vertical_fov =
            (float)kiln_clamp(2 * atan(half_height), SMALLEST, kiln_radians(179));
    }
    camera->aspect = (float)sensible(aspect, 0);
    camera->near_plane = (float)sensible(near_plane, camera->near_plane);
    far_plane = sensible(far_plane, 0);
    camera->far_plane =
        (float)(far_plane > 1.001 * camera->near_plane ? far_plane : 1e4 * camera->near_plane);
}

void kiln_set_brightness(kiln_light *light, const double color[3], double intensity)
{
    double peak = kiln_clamp(fmax(fmax(color[0], color[1]), color[2]), 1, LARGEST);
    for (size_t i = 0; i < 3; i++) {
        light->color[i] = kiln_unit_clamp(color[i] / peak);
    }
    light->intensity = (float)kiln_clamp(intensity * peak, 0, LARGEST);
}

void kiln_set_cone(kiln_light *light, double inner_angle, double outer_angle)
{
    const double widest = 1.5707962; /* the last float below a right angle */
    light->outer_angle = (float)kiln_clamp(outer_angle, SMALLEST, widest);
    light->inner_angle = (float)kiln_clamp(inner_angle, 0, 0.999 * light->outer_angle);
}
