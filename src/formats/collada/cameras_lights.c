/* Cameras and lights. */
#include "scene/cameras_lights.h"
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "io/authored.h"

#include <meshkiln/build.h>

static double setting(dae_reader *dae, const xml_element *parent, const char *name, double fallback)
{
    return kiln_dae_setting(dae, kiln_xml_child(parent, name), fallback);
}

/* Half the view's extent along one axis, at a distance of 1 if it is perspective; or 0. */
static double half_extent(dae_reader *dae, const xml_element *projection, const char *angle,
                          const char *size)
{
    return kiln_xml_is(projection, "orthographic")
               ? fabs(setting(dae, projection, size, 0))
               : tan(kiln_radians(kiln_clamp(setting(dae, projection, angle, 0), 0, 179)) / 2);
}

void kiln_dae_read_camera(dae_reader *dae, const xml_element *element, kiln_camera *camera)
{
    const xml_element *projection =
        kiln_xml_find(kiln_xml_child(element, "optics"), "perspective orthographic");
    double width = half_extent(dae, projection, "xfov", "xmag");
    double height = half_extent(dae, projection, "yfov", "ymag");
    double aspect =
        width > 0 && height > 0 ? width / height : setting(dae, projection, "aspect_ratio", 0);
    double ratio = aspect > 0 ? aspect : 1;

    /* Blender writes the extent of the picture's longer side as the horizontal one. */
    height = height > 0 ? height : width / (dae->is_from_modern_blender ? fmax(ratio, 1) : ratio);
    camera->orthographic = kiln_xml_is(projection, "orthographic");
    kiln_set_projection(camera, height, aspect, setting(dae, projection, "znear", 0),
                        setting(dae, projection, "zfar", 0));
}

bool kiln_dae_read_light(dae_reader *dae, const xml_element *element, kiln_light *light)
{
    static const char *const kinds[] = {"point", "spot", "directional", "ambient"};
    const xml_element *common = kiln_xml_child(element, "technique_common");
    const xml_element *kind = common ? common->first_child : NULL;
    for (size_t i = 0; i < KILN_COUNT_OF(kinds); i++) {
        light->kind = kiln_xml_is(kind, kinds[i]) ? (kiln_light_kind)i : light->kind;
    }
    double color[] = {1, 1, 1, 1};
    if (!kiln_dae_numbers(dae, kiln_xml_child(kind, "color"), 3, 4, color)) {
        return false;
    }
    double intensity = kiln_dae_setting(dae, kiln_xml_find(element, "intensity"), 1);

    /* Blender multiplies the colour by the light's power. */
    kiln_set_brightness(light, color,
                        dae->is_from_modern_blender && light->kind != KILN_LIGHT_AMBIENT
                            ? kiln_intensity_of_watts(light->kind, intensity)
                            : intensity);

    /* The angles span the whole cone. Exporters' extensions give the start of the soft edge. */
    double outer = setting(dae, kind, "falloff_angle", 180);
    double inner = kiln_dae_setting(
        dae, kiln_xml_find(element, "hotspot_beam"),
        outer * (1 - kiln_dae_setting(dae, kiln_xml_find(element, "spotblend"), 1)));
    kiln_set_cone(light, kiln_radians(inner) / 2, kiln_radians(outer) / 2);
    return true;
}

bool kiln_dae_camera(dae_reader *dae, const xml_element *instance, uint32_t *camera)
{
    xml_element *element = kiln_dae_resolve(dae, instance, "url", "camera");
    if (!element || element->cache) {
        *camera = element ? *(const uint32_t *)element->cache : KILN_NONE;
        return true;
    }
    uint32_t *index = kiln_dae_alloc_cache(dae, element, sizeof *index);
    if (!index) {
        return false;
    }
    *camera = *index = kiln_add_camera(dae->scene, kiln_dae_name(element));
    if (*index == KILN_NONE) {
        return false;
    }
    kiln_dae_read_camera(dae, element, &dae->scene->cameras[*index]);
    return true;
}

bool kiln_dae_light(dae_reader *dae, const xml_element *instance, uint32_t *light)
{
    xml_element *element = kiln_dae_resolve(dae, instance, "url", "light");
    if (!element || element->cache) {
        *light = element ? *(const uint32_t *)element->cache : KILN_NONE;
        return true;
    }
    uint32_t *index = kiln_dae_alloc_cache(dae, element, sizeof *index);
    if (!index) {
        return false;
    }
    *light = *index = kiln_add_light(dae->scene, kiln_dae_name(element));
    if (*index == KILN_NONE) {
        return false;
    }
    return kiln_dae_read_light(dae, element, &dae->scene->lights[*index]);
}
