/* Cameras and lights. */
#include "scene/cameras_lights.h"
#include "base/maths.h"
#include "formats/collada/reader.h"

#include <meshkiln/build.h>

static double setting(dae_reader *dae, const xml_element *parent, const char *name,
                      double otherwise)
{
    return kiln_dae_setting(dae, kiln_xml_child(parent, name), otherwise);
}

/* Half the view's extent along one axis, at a distance of 1 if it is perspective; or 0. */
static double half_extent(dae_reader *dae, const xml_element *optics, const char *angle,
                          const char *size)
{
    return kiln_xml_is(optics, "orthographic")
               ? fabs(setting(dae, optics, size, 0))
               : tan(kiln_radians(kiln_clamp(setting(dae, optics, angle, 0), 0, 179)) / 2);
}

static void read_camera(dae_reader *dae, const xml_element *element, kiln_camera *camera)
{
    const xml_element *optics =
        kiln_xml_find(kiln_xml_child(element, "optics"), "perspective orthographic");
    double width = half_extent(dae, optics, "xfov", "xmag");
    double height = half_extent(dae, optics, "yfov", "ymag");
    double aspect =
        width > 0 && height > 0 ? width / height : setting(dae, optics, "aspect_ratio", 0);
    height = height > 0 ? height : width / (aspect > 0 ? aspect : 1);
    camera->orthographic = kiln_xml_is(optics, "orthographic");
    kiln_set_projection(camera, height, aspect, setting(dae, optics, "znear", 0),
                        setting(dae, optics, "zfar", 0));
}

static bool read_light(dae_reader *dae, const xml_element *element, kiln_light *light)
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
    kiln_set_brightness(light, color,
                        kiln_dae_setting(dae, kiln_xml_find(element, "intensity"), 1));

    /* The angles span the whole cone. The exporters' own say where its soft edge starts. */
    double outer = setting(dae, kind, "falloff_angle", 180);
    double inner = kiln_dae_setting(
        dae, kiln_xml_find(element, "hotspot_beam"),
        outer * (1 - kiln_dae_setting(dae, kiln_xml_find(element, "spotblend"), 1)));
    kiln_set_cone(light, kiln_radians(inner) / 2, kiln_radians(outer) / 2);
    return true;
}

/* Returns the memo that holds the element's index in the scene, and sets `*is_new`; or NULL. */
static uint32_t *index_of(dae_reader *dae, xml_element *element, bool *is_new)
{
    *is_new = !element->memo;
    return element->memo ? element->memo : kiln_dae_remember(dae, element, sizeof(uint32_t));
}

bool kiln_dae_camera(dae_reader *dae, const xml_element *instance, uint32_t *camera)
{
    xml_element *element = kiln_dae_follow(dae, instance, "url", "camera");
    bool is_new = false;
    uint32_t *index = element ? index_of(dae, element, &is_new) : NULL;
    if (index && is_new &&
        (*index = kiln_add_camera(dae->scene, kiln_dae_name(element))) != KILN_NONE) {
        read_camera(dae, element, &dae->scene->cameras[*index]);
    }
    *camera = index ? *index : KILN_NONE;
    return !element || *camera != KILN_NONE;
}

bool kiln_dae_light(dae_reader *dae, const xml_element *instance, uint32_t *light)
{
    xml_element *element = kiln_dae_follow(dae, instance, "url", "light");
    bool is_new = false;
    uint32_t *index = element ? index_of(dae, element, &is_new) : NULL;
    if (index && is_new &&
        (*index = kiln_add_light(dae->scene, kiln_dae_name(element))) != KILN_NONE &&
        !read_light(dae, element, &dae->scene->lights[*index])) {
        return false;
    }
    *light = index ? *index : KILN_NONE;
    return !element || *light != KILN_NONE;
}
