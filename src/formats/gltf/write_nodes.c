/* Nodes, scenes, skins, cameras and lights. */
#include "base/maths.h"
#include "formats/gltf/writer.h"
#include "scene/hierarchy.h"

/* glTF wants all joints of a skin in one tree. */
static bool needs_common_root(const kiln_scene *scene, const kiln_hierarchy *links)
{
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        const kiln_skin *skin = &scene->skins[i];
        for (uint32_t k = 1; k < skin->joint_count; k++) {
            if (links[skin->joints[k]].root != links[skin->joints[0]].root) {
                return true;
            }
        }
    }
    return false;
}

static void put_children(kiln_buffer *json, const char *key, const kiln_hierarchy *links,
                         uint32_t node)
{
    kiln_json_array(json, key);
    for (uint32_t i = links[node].first_child; i != KILN_NONE; i = links[i].next_sibling) {
        kiln_json_integer(json, NULL, i);
    }
    kiln_json_end_optional(json, ']');
}

static void put_index(kiln_buffer *json, const char *key, uint32_t index)
{
    if (index != KILN_NONE) {
        kiln_json_integer(json, key, index);
    }
}

static void put_transform(kiln_buffer *json, const kiln_transform *transform)
{
    const double *t = transform->translation;
    const double *s = transform->scale;
    double r[4];
    kiln_quat_store(kiln_quat_normalized(kiln_quat_of(transform->rotation)), r);
    if (t[0] != 0 || t[1] != 0 || t[2] != 0) {
        kiln_json_doubles(json, "translation", t, 3);
    }
    if (r[0] != 0 || r[1] != 0 || r[2] != 0) {
        kiln_json_doubles(json, "rotation", r, 4);
    }
    if (s[0] != 1 || s[1] != 1 || s[2] != 1) {
        kiln_json_doubles(json, "scale", s, 3);
    }
}

static void put_node(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t index,
                     const uint32_t *lights)
{
    kiln_buffer *json = &gltf->json;
    const kiln_node *node = &gltf->scene->nodes[index];
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, node->name);
    put_transform(json, &node->transform);
    put_index(json, "mesh", node->mesh);
    put_index(json, "skin", node->skin);
    put_index(json, "camera", node->camera);
    put_children(json, "children", links, index);
    kiln_json_object(json, "extensions");
    if (node->light != KILN_NONE && lights[node->light] != KILN_NONE) {
        kiln_gltf_begin_extension(gltf, GLTF_LIGHTS);
        kiln_json_integer(json, "light", lights[node->light]);
        kiln_json_end_object(json);
    }
    if (node->hidden) {
        kiln_gltf_begin_extension(gltf, GLTF_VISIBILITY);
        kiln_json_bool(json, "visible", false);
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, '}');
    kiln_json_end_object(json);
}

static void put_tree(gltf_writer *gltf, const kiln_hierarchy *links, const uint32_t *lights)
{
    kiln_buffer *json = &gltf->json;
    uint32_t count = gltf->scene->node_count;
    bool adds_root = needs_common_root(gltf->scene, links);
    kiln_json_integer(json, "scene", 0);
    kiln_json_array(json, "scenes");
    kiln_json_object(json, NULL);
    if (adds_root) {
        kiln_json_array(json, "nodes");
        kiln_json_integer(json, NULL, count);
        kiln_json_end_array(json);
    } else {
        put_children(json, "nodes", links, count);
    }
    kiln_json_end_object(json);
    kiln_json_end_array(json);

    kiln_json_array(json, "nodes");
    for (uint32_t i = 0; i < count; i++) {
        put_node(gltf, links, i, lights);
    }
    if (adds_root) {
        kiln_json_object(json, NULL);
        kiln_gltf_put_name(json, "Root");
        put_children(json, "children", links, count);
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, ']');
}

static void put_skin(gltf_writer *gltf, const kiln_skin *skin)
{
    kiln_buffer *json = &gltf->json;
    float *binds = kiln_gltf_alloc(gltf, skin->joint_count, 16 * sizeof *binds);
    for (size_t i = 0; binds && i < 16 * (size_t)skin->joint_count; i++) {
        binds[i] =
            i % 4 == 3 ? (float)(i % 16 == 15) : (float)skin->inverse_binds[i / 16].m[i % 16];
    }
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, skin->name);
    kiln_json_integer(json, "inverseBindMatrices",
                      kiln_gltf_add_pooled(gltf, GLTF_BIND_POOL, kiln_gltf_float_array(binds, 16),
                                           skin->joint_count, NULL));
    kiln_json_array(json, "joints");
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_json_integer(json, NULL, skin->joints[i]);
    }
    kiln_json_end_array(json);
    kiln_json_end_object(json);
}

static void put_camera(kiln_buffer *json, const kiln_camera *camera)
{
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
    kiln_json_float(json, "zfar", camera->far_plane);
    kiln_json_end_object(json);
    kiln_json_end_object(json);
}

static void put_light(kiln_buffer *json, const kiln_light *light)
{
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, light->name);
    kiln_json_string(json, "type", kiln_gltf_light_types[light->kind]);
    kiln_json_floats(json, "color", light->color, 3);
    kiln_json_float(json, "intensity", light->intensity);
    if (light->kind == KILN_LIGHT_SPOT) {
        kiln_json_object(json, "spot");
        kiln_json_float(json, "innerConeAngle", light->inner_angle);
        kiln_json_float(json, "outerConeAngle", light->outer_angle);
        kiln_json_end_object(json);
    }
    kiln_json_end_object(json);
}

/* Returns the document's index for each of the scene's lights. */
static uint32_t *put_lights(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    uint32_t *indices = kiln_gltf_alloc(gltf, scene->light_count, sizeof *indices);
    uint32_t count = 0;
    for (uint32_t i = 0; indices && i < scene->light_count; i++) {
        indices[i] = scene->lights[i].kind == KILN_LIGHT_AMBIENT ? KILN_NONE : count++;
    }
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                    scene->light_count - count, "glTF has no ambient light, so one is left out");
    if (count) {
        kiln_json_object(&gltf->json, "extensions");
        kiln_gltf_begin_extension(gltf, GLTF_LIGHTS);
        kiln_json_array(&gltf->json, "lights");
        for (uint32_t i = 0; i < scene->light_count; i++) {
            if (indices[i] != KILN_NONE) {
                put_light(&gltf->json, &scene->lights[i]);
            }
        }
        kiln_json_end_array(&gltf->json);
        kiln_json_end_object(&gltf->json);
        kiln_json_end_object(&gltf->json);
    }
    return indices;
}

void kiln_gltf_write_nodes(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    const kiln_hierarchy *links = kiln_build_hierarchy(gltf->scratch, scene);
    const uint32_t *lights = put_lights(gltf);
    gltf->failed |= !links;
    if (links && lights) {
        put_tree(gltf, links, lights);
    }
    kiln_json_array(&gltf->json, "skins");
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        put_skin(gltf, &scene->skins[i]);
    }
    kiln_json_end_optional(&gltf->json, ']');
    kiln_json_array(&gltf->json, "cameras");
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        put_camera(&gltf->json, &scene->cameras[i]);
    }
    kiln_json_end_optional(&gltf->json, ']');
}
