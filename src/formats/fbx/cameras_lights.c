/* Cameras, which look along +X, and lights, which shine along -Y. */
#include "scene/cameras_lights.h"
#include "formats/fbx/reader.h"
#include "io/authored.h"
#include "scene/skins.h"
#include "scene/space.h"
#include "scene/store.h"

enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE, FOCAL_LENGTH };
enum { FIXED_RATIO = 1, FIXED_WIDTH = 3, FIXED_HEIGHT };
enum { FIT_NONE, FIT_VERTICAL, FIT_HORIZONTAL, FIT_FILL, FIT_OVERSCAN };
enum { POINT_LIGHT, DIRECTIONAL_LIGHT, SPOT_LIGHT };

static const double MILLIMETRES_PER_INCH = 25.4;
static const double ORTHOGRAPHIC_WIDTH = 30; /* at a zoom of 1 */

/* Before version 7, the model itself has the properties. */
static fbx_object *attribute_of(const fbx_node *node, const char *type)
{
    fbx_object *attribute = kiln_fbx_source(node->object, "NodeAttribute", type);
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

/* In inches. The defaults are those of Autodesk's SDK. */
static double film_width(const fbx_reader *fbx, const fbx_object *object)
{
    double squeeze = kiln_fbx_scalar(fbx, object, "FilmSqueezeRatio", 1);
    return kiln_fbx_scalar(fbx, object, "FilmWidth", 0.816) * (squeeze > 0 ? squeeze : 1);
}

static double film_height(const fbx_reader *fbx, const fbx_object *object)
{
    return kiln_fbx_scalar(fbx, object, "FilmHeight", 0.612);
}

/* Whether the film gate's width, rather than its height, matches the picture's. Fill crops the
 * gate, and Overscan shows all of it. */
static bool fits_width(const fbx_reader *fbx, const fbx_object *object, double aspect)
{
    double fit = kiln_fbx_scalar(fbx, object, "GateFit", FIT_NONE);
    bool is_wider_than_film = aspect * film_height(fbx, object) > film_width(fbx, object);
    if (fit == FIT_FILL || fit == FIT_OVERSCAN) {
        return is_wider_than_film == (fit == FIT_FILL);
    }
    return fit == FIT_HORIZONTAL;
}

/* Blender always writes a horizontal fit, but by default fits the picture's longer side. */
static double perspective_half_height(const fbx_reader *fbx, const fbx_object *object,
                                      double aspect)
{
    double mode = kiln_fbx_scalar(fbx, object, "ApertureMode", VERTICAL_ANGLE);
    if (mode != FOCAL_LENGTH) {
        return half_tangent(fbx, object, mode == BOTH_ANGLES ? "FieldOfViewY" : "FieldOfView") /
               (mode == HORIZONTAL_ANGLE ? aspect : 1);
    }
    double height = film_height(fbx, object);
    if (fits_width(fbx, object, aspect)) {
        height = film_width(fbx, object) / (fbx->is_from_blender ? fmax(aspect, 1) : aspect);
    }
    return height * MILLIMETRES_PER_INCH / 2 /
           fmax(kiln_fbx_scalar(fbx, object, "FocalLength", 35), 1e-3);
}

static double orthographic_half_height(const fbx_reader *fbx, const fbx_object *object,
                                       double aspect)
{
    /* Blender writes the zoom in metres, whatever the file's unit. */
    double unit =
        fbx->is_from_blender ? 1 / fbx->scene->source_space.metres_per_unit : ORTHOGRAPHIC_WIDTH;
    double half_size = kiln_fbx_scalar(fbx, object, "OrthoZoom", 1) * unit / 2;
    if (fbx->is_from_blender || kiln_fbx_scalar(fbx, object, "GateFit", FIT_NONE) == FIT_NONE) {
        return half_size / fmax(aspect, 1);
    }
    return fits_width(fbx, object, aspect) ? half_size / aspect : half_size;
}

void kiln_fbx_read_camera(const fbx_reader *fbx, const fbx_object *object, kiln_camera *camera)
{
    double aspect = aspect_of(fbx, object);
    double ratio = aspect > 0 ? aspect : 1;
    camera->orthographic = kiln_fbx_scalar(fbx, object, "CameraProjectionType", 0) == 1;
    double half_height = camera->orthographic ? orthographic_half_height(fbx, object, ratio)
                                              : perspective_half_height(fbx, object, ratio);
    kiln_set_projection(camera, half_height, aspect, kiln_fbx_scalar(fbx, object, "NearPlane", 10),
                        kiln_fbx_scalar(fbx, object, "FarPlane", 4000));
}

void kiln_fbx_read_light(const fbx_reader *fbx, const fbx_object *object, kiln_light *light)
{
    double type = kiln_fbx_scalar(fbx, object, "LightType", POINT_LIGHT);
    double color[] = {1, 1, 1};
    kiln_fbx_vector(fbx, object, "Color", color);
    bool is_on = kiln_fbx_scalar(fbx, object, "CastLight", 1) != 0;
    light->kind = type == SPOT_LIGHT ? KILN_LIGHT_SPOT : KILN_LIGHT_POINT;
    light->kind = type == DIRECTIONAL_LIGHT ? KILN_LIGHT_DIRECTIONAL : light->kind;
    double intensity = is_on * kiln_fbx_scalar(fbx, object, "Intensity", 100) / 100;
    kiln_set_brightness(
        light, color,
        fbx->is_from_modern_blender ? kiln_intensity_of_watts(light->kind, intensity) : intensity);
    double inner =
        kiln_fbx_scalar(fbx, object, "InnerAngle", kiln_fbx_scalar(fbx, object, "HotSpot", 0));
    double outer =
        kiln_fbx_scalar(fbx, object, "OuterAngle", kiln_fbx_scalar(fbx, object, "Cone angle", 45));
    kiln_set_cone(light, kiln_radians(fmin(inner, outer)) / 2,
                  kiln_radians(fmax(inner, outer)) / 2);
    bool has_range = kiln_fbx_scalar(fbx, object, "EnableFarAttenuation", 0) != 0 &&
                     light->kind != KILN_LIGHT_DIRECTIONAL;
    light->range =
        has_range ? (float)fmax(kiln_fbx_scalar(fbx, object, "FarAttenuationEnd", 0), 0) : 0;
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

static bool add_camera(fbx_reader *fbx, const fbx_node *node, fbx_object *object, uint32_t holder)
{
    uint32_t index = kiln_add_camera(fbx->scene, fbx->scene->nodes[holder].name);
    if (index == KILN_NONE || !kiln_fbx_note_element(fbx, object, KILN_ELEMENT_CAMERA, index)) {
        return false;
    }
    kiln_camera *camera = &fbx->scene->cameras[index];
    fbx->scene->nodes[holder].camera = index;
    kiln_fbx_read_camera(fbx, object, camera);
    return object == node->object || kiln_fbx_read_extras(fbx, object, &camera->metadata);
}

static bool add_light(fbx_reader *fbx, const fbx_node *node, fbx_object *object, uint32_t holder)
{
    uint32_t index = kiln_add_light(fbx->scene, fbx->scene->nodes[holder].name);
    if (index == KILN_NONE || !kiln_fbx_note_element(fbx, object, KILN_ELEMENT_LIGHT, index)) {
        return false;
    }
    kiln_light *light = &fbx->scene->lights[index];
    fbx->scene->nodes[holder].light = index;
    kiln_fbx_read_light(fbx, object, light);
    kiln_warn_about(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, object), NULL,
                    kiln_fbx_scalar(fbx, object, "LightType", POINT_LIGHT) > SPOT_LIGHT,
                    "an area or volume light becomes a point light");
    return object == node->object || kiln_fbx_read_extras(fbx, object, &light->metadata);
}

bool kiln_fbx_add_camera_or_light(fbx_reader *fbx, fbx_node *node)
{
    kiln_scene *scene = fbx->scene;
    fbx_object *camera = attribute_of(node, "Camera");
    fbx_object *light = camera ? NULL : attribute_of(node, "Light");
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
    return camera ? add_camera(fbx, node, camera, holder) : add_light(fbx, node, light, holder);
}
