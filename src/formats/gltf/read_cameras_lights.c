/* Cameras and lights. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/cameras_lights.h"

#include <meshkiln/build.h>

bool kiln_gltf_read_camera(gltf_reader *gltf, gltf_item item, uint32_t *out)
{
    *out = item.json ? gltf->remap[GLTF_CAMERAS][item.index] : KILN_NONE;
    if (!item.json || *out != KILN_NONE) {
        return true;
    }
    *out = gltf->remap[GLTF_CAMERAS][item.index] =
        kiln_add_camera(gltf->scene, kiln_gltf_text(item, "name"));
    if (*out == KILN_NONE) {
        return false;
    }
    kiln_camera *camera = &gltf->scene->cameras[*out];
    camera->orthographic = strcmp(kiln_gltf_text(item, "type"), "orthographic") == 0;
    gltf_item view = kiln_gltf_inside(item, camera->orthographic ? "orthographic" : "perspective");
    double height = camera->orthographic ? fabs(kiln_gltf_number(view, "ymag", 0))
                                         : tan(kiln_gltf_number(view, "yfov", 0) / 2);
    double aspect = camera->orthographic && height > 0
                        ? fabs(kiln_gltf_number(view, "xmag", 0)) / height
                        : kiln_gltf_number(view, "aspectRatio", 0);
    if (camera->orthographic) {
        camera->near_plane =
            0; /* allowed here, but kiln_set_projection() takes 0 for "not given" */
    }
    kiln_set_projection(camera, height, aspect, kiln_gltf_number(view, "znear", 0),
                        kiln_gltf_number(view, "zfar", GLTF_INFINITE_FAR_PLANE));
    camera->far_plane = camera->far_plane > 0 ? camera->far_plane : GLTF_INFINITE_FAR_PLANE;
    gltf_block block = kiln_gltf_begin_block(gltf);
    kiln_gltf_keep_object(&block, "@projection", view.json);
    return kiln_gltf_finish_element(&block, item, &camera->metadata);
}

bool kiln_gltf_read_light(gltf_reader *gltf, gltf_item item, uint32_t *out)
{
    double color[] = {1, 1, 1};
    *out = item.json ? gltf->remap[GLTF_LIGHT_LIST][item.index] : KILN_NONE;
    if (!item.json || *out != KILN_NONE) {
        return true;
    }
    *out = gltf->remap[GLTF_LIGHT_LIST][item.index] =
        kiln_add_light(gltf->scene, kiln_gltf_text(item, "name"));
    if (*out == KILN_NONE || !kiln_gltf_numbers(gltf, item, "color", color, 3)) {
        return false;
    }
    kiln_light *light = &gltf->scene->lights[*out];
    for (size_t kind = 0; kind < KILN_COUNT_OF(kiln_gltf_light_types); kind++) {
        light->kind = strcmp(kiln_gltf_text(item, "type"), kiln_gltf_light_types[kind]) == 0
                          ? (kiln_light_kind)kind
                          : light->kind;
    }
    gltf_item spot = kiln_gltf_inside(item, "spot");
    kiln_set_brightness(light, color, kiln_gltf_number(item, "intensity", 1));
    kiln_set_cone(light, kiln_gltf_number(spot, "innerConeAngle", 0),
                  kiln_gltf_number(spot, "outerConeAngle", KILN_PI / 4));
    light->range = (float)fmax(kiln_gltf_number(item, "range", 0), 0);
    gltf_block block = kiln_gltf_begin_block(gltf);
    kiln_gltf_keep_object(&block, "spot", spot.json);
    return kiln_gltf_finish_element(&block, item, &light->metadata);
}
