#include "scene/cameras_lights.h"

#include "base/maths.h"
#include "base/numbers.h"

static const double SMALLEST = 1e-6;
static const double LARGEST = 1e18;

static double positive_or(double value, double otherwise)
{
    return value > 0 ? kiln_clamp(value, SMALLEST, LARGEST) : otherwise;
}

void kiln_set_projection(kiln_camera *camera, double half_height, double aspect, double near_plane,
                         double far_plane)
{
    if (camera->orthographic) {
        camera->half_height = (float)positive_or(half_height, camera->half_height);
    } else if (half_height > 0) {
        camera->vertical_fov =
            (float)kiln_clamp(2 * atan(half_height), SMALLEST, kiln_radians(179));
    }
    camera->aspect = (float)positive_or(aspect, 0);
    camera->near_plane = (float)positive_or(near_plane, camera->near_plane);
    far_plane = positive_or(far_plane, 0);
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

bool kiln_find_camera_node(kiln_context *ctx, const kiln_scene *scene, const char *name,
                           uint32_t *out)
{
    int64_t number = 0;
    uint32_t count = 0;
    bool is_number = kiln_word_to_integer(kiln_span_of(name), &number);
    *out = KILN_NONE;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        if (node->camera == KILN_NONE) {
            continue;
        }
        if (!strcmp(node->name, name) || !strcmp(scene->cameras[node->camera].name, name)) {
            *out = i;
            return true;
        }
        count++;
        *out = is_number && count == number ? i : *out;
    }
    return *out != KILN_NONE ||
           kiln_fail(
               ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
               "has no camera \"%.200s\"; it has %u, which may be given by name or number from 1",
               name, count);
}
