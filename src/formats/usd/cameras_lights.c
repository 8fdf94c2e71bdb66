/* Cameras, and the lights that glTF's punctual lights can approximate. */
#include "scene/cameras_lights.h"
#include "formats/usd/importer.h"

typedef struct lens {
    usd_attribute focal_length;
    double aperture;
} lens;

static double half_height_at(const lens *self, double time)
{
    double focal_length = 50;
    kiln_usd_numbers(&self->focal_length, time, 0, 1, &focal_length);
    return self->aperture / 2 / focal_length;
}

static double field_of_view_at(const void *source, double time)
{
    return kiln_clamp(2 * atan(half_height_at(source, time)), 1e-6, 3.14);
}

bool kiln_usd_add_camera(usd_importer *importer, usd_prim *prim, uint32_t node)
{
    uint32_t index = importer->scene->nodes[node].camera =
        kiln_add_camera(importer->scene, prim->path->name);
    if (index == KILN_NONE) {
        return false;
    }
    kiln_camera *camera = &importer->scene->cameras[index];
    const lens optics = {kiln_usd_attribute(&importer->stage, prim, "focalLength"),
                         kiln_usd_static_number(importer, prim, "verticalAperture", 15.2908)};
    double width = kiln_usd_static_number(importer, prim, "horizontalAperture", 20.955);
    double range[2] = {1, 1e6};
    usd_attribute clipping = {.value = kiln_usd_static(importer, prim, "clippingRange")};
    kiln_usd_numbers(&clipping, importer->start, 0, 2, range);
    camera->orthographic =
        strcmp(kiln_usd_static_text(importer, prim, "projection", ""), "orthographic") == 0;

    /* Apertures are in tenths of the stage's unit. */
    double half_height =
        camera->orthographic ? optics.aperture / 20 : half_height_at(&optics, importer->start);
    kiln_set_projection(camera, half_height, width / optics.aperture, range[0], range[1]);
    const kiln_pointer_track track = {KILN_ELEMENT_CAMERA, index, .path = "perspective/yfov"};
    usd_key_times times = {0};
    return camera->orthographic || !kiln_usd_varies(&optics.focal_length) ||
           (kiln_usd_add_key_times(importer, &optics.focal_length, true, &times) &&
            kiln_usd_add_pointer(importer, track, times, field_of_view_at, &optics));
}

/* Before USD 21.02, a light's attributes had no "inputs:" before their names. */
static const usd_value *light_input(usd_importer *importer, const usd_prim *prim, const char *name)
{
    const usd_value *value = kiln_usd_static(importer, prim, name);
    return value ? value : kiln_usd_static(importer, prim, name + strlen("inputs:"));
}

static double light_number(usd_importer *importer, const usd_prim *prim, const char *name,
                           double fallback)
{
    return kiln_usd_number_of(light_input(importer, prim, name), fallback);
}

/* USD gives a luminance. This factor turns it into candela along the light's axis, or into lux. */
static double emitting_area(usd_importer *importer, const usd_prim *prim)
{
    bool is_normalized = light_number(importer, prim, "inputs:normalize", 0) != 0;
    if (kiln_usd_is(prim, "DistantLight")) {
        double sine = sin(kiln_radians(light_number(importer, prim, "inputs:angle", 0.53)) / 2);
        return is_normalized || sine == 0 ? 1 : KILN_PI * sine * sine;
    }
    double radius = light_number(importer, prim, "inputs:radius", 0.5);
    double area = KILN_PI * radius * radius;
    double visible_fraction = kiln_usd_is(prim, "SphereLight") ? 0.25 : 1;
    if (kiln_usd_is(prim, "RectLight")) {
        area = light_number(importer, prim, "inputs:width", 1) *
               light_number(importer, prim, "inputs:height", 1);
    } else if (kiln_usd_is(prim, "CylinderLight")) {
        area = 2 * radius * light_number(importer, prim, "inputs:length", 1);
        visible_fraction = 1 / KILN_PI;
    }
    double unit = importer->scene->source_space.metres_per_unit;
    return (is_normalized || area == 0 ? visible_fraction : area) * unit * unit;
}

bool kiln_usd_add_light(usd_importer *importer, usd_prim *prim, uint32_t node)
{
    uint32_t index = importer->scene->nodes[node].light =
        kiln_add_light(importer->scene, prim->path->name);
    if (index == KILN_NONE) {
        return false;
    }
    kiln_light *light = &importer->scene->lights[index];
    bool is_distant = kiln_usd_is(prim, "DistantLight");
    double color[3] = {1, 1, 1};
    usd_attribute tint = {.value = light_input(importer, prim, "inputs:color")};
    kiln_usd_numbers(&tint, importer->start, 0, 3, color);
    double luminance = light_number(importer, prim, "inputs:intensity", is_distant ? 50000 : 1) *
                       exp2(light_number(importer, prim, "inputs:exposure", 0));
    kiln_set_brightness(light, color, luminance * emitting_area(importer, prim));

    bool is_flat = kiln_usd_is(prim, "RectLight DiskLight");
    double cone = light_number(importer, prim, "inputs:shaping:cone:angle", is_flat ? 90 : 180);
    if (is_distant) {
        light->kind = KILN_LIGHT_DIRECTIONAL;
    } else if (cone <= 90) {
        double softness = light_number(importer, prim, "inputs:shaping:cone:softness", is_flat);
        light->kind = KILN_LIGHT_SPOT;
        kiln_set_cone(light, kiln_radians(cone) * (1 - softness), kiln_radians(cone));
    }
    kiln_warn_about(importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(prim), NULL,
                    !is_distant && !kiln_usd_is(prim, "SphereLight"),
                    "the area light \"%.200s\" becomes a point or spot light", prim->path->name);
    kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim), NULL,
                    light_number(importer, prim, "inputs:enableColorTemperature", 0) != 0,
                    "the colour temperature of \"%.200s\" is ignored", prim->path->name);
    return true;
}
