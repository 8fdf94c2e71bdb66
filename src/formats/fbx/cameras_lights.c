/* Cameras, which look along +X, and lights, which shine along -Y. */
#include "scene/cameras_lights.h"
#include "formats/fbx/reader.h"
#include "scene/skins.h"
#include "scene/space.h"
#include "scene/store.h"

enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE, FOCAL_LENGTH };
enum { FIXED_RATIO = 1, FIXED_WIDTH = 3, FIXED_HEIGHT };
enum { POINT_LIGHT, DIRECTIONAL_LIGHT, SPOT_LIGHT };

static const double MILLIMETRES_PER_INCH = 25.4;
static const double ORTHOGRAPHIC_WIDTH = 30; /* at a zoom of 1 */

/* Before version 7, the model itself has the properties. */
static const fbx_object *attribute_of(const fbx_node *node, const char *type)
{
    const fbx_object *attribute = kiln_fbx_source(node->object, "NodeAttribute", type);
    return attribute || !kiln_span_is(node->object->type, type) ? attribute : node->object;
}

kiln_quat kiln_fbx_axis_correction(const fbx_node *node)
{
    if (attribute_of(node, "Camera")) {
        return kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0}, -KILN_PI / 2);
    }
    if (attribute_of(node, "Light")) {
        return kiln_quat_from_axis_angle((kiln_vec3){1, 0, 0}, -KILN_PI / 2);
    }
    return (kiln_quat){0, 0, 0, 1};
}

static double aspect_of(const fbx_reader *fbx, const fbx_object *object)
{
    double width =
        kiln_fbx_scalar(fbx, object, "AspectWidth", kiln_fbx_scalar(fbx, object, "AspectW", 0));
    double height =
        kiln_fbx_scalar(fbx, object, "AspectHeight", kiln_fbx_scalar(fbx, object, "AspectH", 0));
    double mode = kiln_fbx_scalar(fbx, object, "AspectRatioMode", 0);
    if (!(width > 0 && height > 0)) {
        return kiln_fbx_scalar(fbx, object, "FilmAspectRatio", 0);
    }
    return (mode == FIXED_WIDTH ? 1 : width) /
           (mode == FIXED_HEIGHT || mode == FIXED_RATIO ? 1 : height);
}

static double half_tangent(const fbx_reader *fbx, const fbx_object *object, const char *angle)
{
    return tan(kiln_radians(kiln_clamp(kiln_fbx_scalar(fbx, object, angle, 0), 0, 179)) / 2);
}

static double half_height_of(const fbx_reader *fbx, const fbx_object *object, double aspect)
{
    double mode = kiln_fbx_scalar(fbx, object, "ApertureMode", VERTICAL_ANGLE);
    if (mode == FOCAL_LENGTH) {
        enum { FITS_WIDTH = 2 };
        double height = kiln_fbx_scalar(fbx, object, "GateFit", 0) == FITS_WIDTH
                            ? kiln_fbx_scalar(fbx, object, "FilmWidth", 0) / aspect
                            : kiln_fbx_scalar(fbx, object, "FilmHeight", 0);
        return height * MILLIMETRES_PER_INCH / 2 /
               fmax(kiln_fbx_scalar(fbx, object, "FocalLength", 35), 1e-3);
    }
    return half_tangent(fbx, object, mode == BOTH_ANGLES ? "FieldOfViewY" : "FieldOfView") /
           (mode == HORIZONTAL_ANGLE ? aspect : 1);
}

static void read_camera(const fbx_reader *fbx, const fbx_object *object, kiln_camera *camera)
{
    double aspect = aspect_of(fbx, object);
    double ratio = aspect > 0 ? aspect : 1;
    double half_height = half_height_of(fbx, object, ratio);
    camera->orthographic = kiln_fbx_scalar(fbx, object, "CameraProjectionType", 0) == 1;
    if (camera->orthographic) {
        double unit = fbx->is_from_blender ? 1 : ORTHOGRAPHIC_WIDTH;
        half_height = kiln_fbx_scalar(fbx, object, "OrthoZoom", 1) * unit / 2 / fmax(ratio, 1);
    }
    kiln_set_projection(camera, half_height, aspect, kiln_fbx_scalar(fbx, object, "NearPlane", 10),
                        kiln_fbx_scalar(fbx, object, "FarPlane", 4000));
}

static void read_light(const fbx_reader *fbx, const fbx_object *object, kiln_light *light)
{
    double type = kiln_fbx_scalar(fbx, object, "LightType", POINT_LIGHT);
    double color[] = {1, 1, 1};
    kiln_fbx_vector(fbx, object, "Color", color);
    bool is_on = kiln_fbx_scalar(fbx, object, "CastLight", 1) != 0;
    kiln_set_brightness(light, color, is_on * kiln_fbx_scalar(fbx, object, "Intensity", 100) / 100);
    double inner =
        kiln_fbx_scalar(fbx, object, "InnerAngle", kiln_fbx_scalar(fbx, object, "HotSpot", 0));
    double outer =
        kiln_fbx_scalar(fbx, object, "OuterAngle", kiln_fbx_scalar(fbx, object, "Cone angle", 45));
    kiln_set_cone(light, kiln_radians(fmin(inner, outer)) / 2,
                  kiln_radians(fmax(inner, outer)) / 2);
    light->kind = type == SPOT_LIGHT ? KILN_LIGHT_SPOT : KILN_LIGHT_POINT;
    light->kind = type == DIRECTIONAL_LIGHT ? KILN_LIGHT_DIRECTIONAL : light->kind;
    kiln_warn_about(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, object), NULL,
                    type > SPOT_LIGHT, "an area or volume light becomes a point light");
}

static const fbx_node *target_of(const fbx_node *node)
{
    for (size_t i = 0; i < node->object->sources.count; i++) {
        const fbx_connection *link = &node->object->sources.items[i];
        if (kiln_span_is(link->property, "LookAtProperty") &&
            kiln_fbx_is(link->object, "Model", NULL)) {
            return link->object->cache;
        }
    }
    return NULL;
}

/* The rotation, in the node's space, that looks at the target and keeps the world's up axis up. */
static kiln_quat look_at(const kiln_scene *scene, uint32_t node, uint32_t target)
{
    kiln_matrix from = kiln_rest_matrix(scene, node);
    kiln_matrix to = kiln_rest_matrix(scene, target);
    kiln_matrix view = kiln_matrix_look_at(kiln_column(&from, 3), kiln_column(&to, 3),
                                           kiln_axis_vector(scene->source_space.up));
    from = kiln_matrix_inverse(&from);
    view = kiln_matrix_multiply(&from, &view);
    kiln_transform transform;
    kiln_matrix_decompose(&view, &transform);
    return kiln_quat_of(transform.rotation);
}

bool kiln_fbx_add_camera_or_light(fbx_reader *fbx, fbx_node *node)
{
    kiln_scene *scene = fbx->scene;
    const fbx_object *camera = attribute_of(node, "Camera");
    const fbx_object *light = camera ? NULL : attribute_of(node, "Light");
    const fbx_node *target = target_of(node);
    const char *name = scene->nodes[node->index].name;
    uint32_t holder = node->index;
    if (!camera && !light) {
        return true;
    }
    if (target || node->axis_correction.w == 1) {
        kiln_quat axis_correction =
            target ? look_at(scene, holder, target->index) : kiln_fbx_axis_correction(node);
        if (!kiln_append_node(fbx->ctx, scene, name, node->index, &holder)) {
            return false;
        }
        kiln_quat_store(axis_correction, scene->nodes[holder].transform.rotation);
        kiln_warn_about(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, node->object),
                        NULL, target != NULL,
                        "\"%.200s\" looks at its target at rest, but does not follow it", name);
    }
    uint32_t index = camera ? kiln_add_camera(scene, name) : kiln_add_light(scene, name);
    if (index != KILN_NONE && camera) {
        read_camera(fbx, camera, &scene->cameras[scene->nodes[holder].camera = index]);
    } else if (index != KILN_NONE) {
        read_light(fbx, light, &scene->lights[scene->nodes[holder].light = index]);
    }
    return index != KILN_NONE;
}
