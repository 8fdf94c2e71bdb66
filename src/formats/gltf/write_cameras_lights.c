#include "formats/gltf/writer.h"

static void put_camera(gltf_writer *gltf, const kiln_camera *camera)
{
    kiln_buffer *json = &gltf->json;
    gltf_kept kept = kiln_gltf_open_block(gltf, camera->metadata.preserved);
    const char *type = camera->orthographic ? "orthographic" : "perspective";
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, camera->name);
    kiln_json_string(json, "type", type);
    kiln_json_object(json, type);
    if (camera->orthographic) {
        double half_width = (double)camera->half_height * (camera->aspect > 0 ? camera->aspect : 1);
        kiln_json_double(json, "xmag", half_width);
        kiln_json_float(json, "ymag", camera->half_height);
    } else {
        kiln_json_float(json, "yfov", camera->vertical_fov);
        if (camera->aspect > 0) {
            kiln_json_float(json, "aspectRatio", camera->aspect);
        }
    }
    kiln_json_float(json, "znear", camera->near_plane);
    if (camera->orthographic || camera->far_plane != GLTF_INFINITE_FAR_PLANE) {
        kiln_json_float(json, "zfar", camera->far_plane);
    }
    kiln_gltf_end_element(gltf, json, kiln_gltf_kept(kept, "@projection"), NULL);
    kiln_gltf_end_element(gltf, json, kept, camera->metadata.extras);
}

static void put_light(gltf_writer *gltf, const kiln_light *light)
{
    kiln_buffer *json = &gltf->json;
    gltf_kept kept = kiln_gltf_open_block(gltf, light->metadata.preserved);
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, light->name);
    kiln_json_string(json, "type", kiln_gltf_light_types[light->kind]);
    kiln_json_floats(json, "color", light->color, 3);
    kiln_json_float(json, "intensity", light->intensity);
    if (light->kind == KILN_LIGHT_SPOT) {
        kiln_json_object(json, "spot");
        kiln_json_float(json, "innerConeAngle", light->inner_angle);
        kiln_json_float(json, "outerConeAngle", light->outer_angle);
        kiln_gltf_end_element(gltf, json, kiln_gltf_kept(kept, "spot"), NULL);
    }
    if (light->range > 0 && light->kind != KILN_LIGHT_DIRECTIONAL) {
        kiln_json_float(json, "range", light->range);
    }
    kiln_gltf_end_element(gltf, json, kept, light->metadata.extras);
}

void kiln_gltf_write_cameras(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_CAMERA];
    kiln_json_array(&gltf->json, "cameras");
    for (uint32_t i = 0; i < order->count; i++) {
        put_camera(gltf, &gltf->scene->cameras[order->elements[i]]);
    }
    kiln_json_end_optional(&gltf->json, ']');
}

bool kiln_gltf_begin_lights(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_LIGHT];
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                    gltf->scene->light_count - order->count,
                    "glTF has no ambient light, so one is left out");
    if (!order->count) {
        return false;
    }
    kiln_gltf_begin_extension(gltf, GLTF_LIGHTS);
    kiln_json_array(&gltf->json, "lights");
    for (uint32_t i = 0; i < order->count; i++) {
        put_light(gltf, &gltf->scene->lights[order->elements[i]]);
    }
    kiln_json_end_array(&gltf->json);
    return true;
}
