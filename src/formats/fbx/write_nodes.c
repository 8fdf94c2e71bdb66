/* Nodes become models. A model is only one of a bone, a mesh, a camera and a light, so a node that
 * is more gets a child for each further role. */
#include "anim/euler.h"
#include "formats/fbx/writer.h"

enum {
    MATRIX_INHERITANCE = 1,
    FOCAL_LENGTH_MODE = 3,
    VERTICAL_FIT = 1,
    FIXED_RESOLUTION = 2,
    MODEL_COST = 400
};

/* three.js assumes this for the film's longer side. */
static const double FILM_MILLIMETRES = 35;
static const double MILLIMETRES_PER_INCH = 25.4;
static const double ORTHOGRAPHIC_SIZE = 30; /* at a zoom of 1 */

/* FBX's cameras look along +X and its lights shine along -Y. A post-rotation makes that -Z. */
static kiln_vec3 post_rotation_of(const char *type)
{
    return (kiln_vec3){strcmp(type, "Light") == 0 ? -90 : 0, strcmp(type, "Camera") == 0 ? -90 : 0,
                       0};
}

static void put_transform(fbx_writer *w, const kiln_transform *transform)
{
    double degrees[3];
    kiln_euler_angles(kiln_quat_normalized(kiln_quat_of(transform->rotation)), 0, degrees);
    kiln_fbx_put_vector(w, "Lcl Translation", "Lcl Translation",
                        kiln_scaled(kiln_vec3_of(transform->translation), w->scale));
    kiln_fbx_put_vector(w, "Lcl Rotation", "Lcl Rotation", kiln_vec3_of(degrees));
    kiln_fbx_put_vector(w, "Lcl Scaling", "Lcl Scaling", kiln_vec3_of(transform->scale));
}

/* `node` is NULL for an added child. */
static fbx_id put_model(fbx_writer *w, const char *name, const char *type, const kiln_node *node,
                        fbx_id parent)
{
    fbx_id id = kiln_fbx_begin_object(w, FBX_MODEL, name, "Model", type);
    kiln_fbx_put(w, "Version", "i", 232);
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put_int(w, "InheritType", "enum", MATRIX_INHERITANCE);
    kiln_fbx_put_int(w, "DefaultAttributeIndex", "int", strcmp(type, "Null") == 0 ? -1 : 0);
    if (kiln_length(post_rotation_of(type)) > 0) {
        kiln_fbx_put_int(w, "RotationActive", "bool", 1);
        kiln_fbx_put_vector(w, "PostRotation", "Vector3D", post_rotation_of(type));
    }
    if (node) {
        put_transform(w, &node->transform);
        kiln_fbx_put_number(w, "Visibility", "Visibility", !node->hidden);
        kiln_fbx_put_extras(w, &node->metadata);
    }
    kiln_fbx_end(w);
    kiln_fbx_end(w);
    kiln_fbx_link(w, id, parent, NULL);
    return id;
}

static void put_bone(fbx_writer *w, fbx_id model)
{
    fbx_id id = kiln_fbx_begin_object(w, FBX_NODE_ATTRIBUTE, "", "NodeAttribute", "LimbNode");
    kiln_fbx_put(w, "TypeFlags", "s", "Skeleton");
    kiln_fbx_end(w);
    kiln_fbx_link(w, id, model, NULL);
}

/* FBX has no camera that takes its aspect from the viewport. */
static double aspect_of(const kiln_camera *camera)
{
    return camera->aspect > 0 ? camera->aspect : 16.0 / 9;
}

static double film_height_of(const kiln_camera *camera)
{
    return FILM_MILLIMETRES / fmax(aspect_of(camera), 1);
}

double kiln_fbx_focal_length(const kiln_camera *camera, double vertical_fov)
{
    return film_height_of(camera) / 2 / tan(kiln_clamp(vertical_fov, 1e-6, 3.14) / 2);
}

static fbx_id put_camera(fbx_writer *w, const kiln_camera *camera, fbx_id model)
{
    const double resolution = 1080;
    double aspect = aspect_of(camera);
    double height = film_height_of(camera) / MILLIMETRES_PER_INCH;
    fbx_id id =
        kiln_fbx_begin_object(w, FBX_NODE_ATTRIBUTE, camera->name, "NodeAttribute", "Camera");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put_int(w, "AspectRatioMode", "enum", FIXED_RESOLUTION);
    kiln_fbx_put_number(w, "AspectWidth", "double", resolution * aspect);
    kiln_fbx_put_number(w, "AspectHeight", "double", resolution);
    kiln_fbx_put_number(w, "FilmWidth", "double", height * aspect);
    kiln_fbx_put_number(w, "FilmHeight", "double", height);
    kiln_fbx_put_number(w, "FilmAspectRatio", "double", aspect);
    kiln_fbx_put_int(w, "ApertureMode", "enum", FOCAL_LENGTH_MODE);
    kiln_fbx_put_int(w, "GateFit", "enum", VERTICAL_FIT);
    kiln_fbx_put_number(w, "FocalLength", "Number",
                        kiln_fbx_focal_length(camera, camera->vertical_fov));
    kiln_fbx_put_number(w, "NearPlane", "double", camera->near_plane * w->scale);
    kiln_fbx_put_number(w, "FarPlane", "double", fmin(camera->far_plane * w->scale, 1e29));
    if (camera->orthographic) {
        kiln_fbx_put_int(w, "CameraProjectionType", "enum", 1);
        kiln_fbx_put_number(w, "OrthoZoom", "double",
                            2 * camera->half_height * w->scale / ORTHOGRAPHIC_SIZE);
    }
    kiln_fbx_put_extras(w, &camera->metadata);
    kiln_fbx_end(w);
    kiln_fbx_put(w, "TypeFlags", "s", "Camera");
    kiln_fbx_put(w, "GeometryVersion", "i", 124);
    kiln_fbx_end(w);
    kiln_fbx_link(w, id, model, NULL);
    return id;
}

static fbx_id put_light(fbx_writer *w, const kiln_light *light, fbx_id model)
{
    enum { QUADRATIC_DECAY = 2 };
    static const int types[] = {
        [KILN_LIGHT_POINT] = 0, [KILN_LIGHT_DIRECTIONAL] = 1, [KILN_LIGHT_SPOT] = 2};
    fbx_id id = kiln_fbx_begin_object(w, FBX_NODE_ATTRIBUTE, light->name, "NodeAttribute", "Light");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put_int(w, "LightType", "enum", types[light->kind]);
    kiln_fbx_put_vector(w, "Color", "Color", kiln_vec3_of_floats(light->color));
    kiln_fbx_put_number(w, "Intensity", "Number", 100.0 * light->intensity);
    kiln_fbx_put_int(w, "DecayType", "enum",
                     light->kind == KILN_LIGHT_DIRECTIONAL ? 0 : QUADRATIC_DECAY);
    if (light->kind == KILN_LIGHT_SPOT) {
        kiln_fbx_put_number(w, "InnerAngle", "Number", 2 * light->inner_angle / kiln_radians(1));
        kiln_fbx_put_number(w, "OuterAngle", "Number", 2 * light->outer_angle / kiln_radians(1));
    }
    if (light->range > 0) {
        kiln_fbx_put_int(w, "EnableFarAttenuation", "bool", 1);
        kiln_fbx_put_number(w, "FarAttenuationEnd", "Number", light->range * w->scale);
    }
    kiln_fbx_put_extras(w, &light->metadata);
    kiln_fbx_end(w);
    kiln_fbx_put(w, "TypeFlags", "s", "Light");
    kiln_fbx_put(w, "GeometryVersion", "i", 124);
    kiln_fbx_end(w);
    kiln_fbx_link(w, id, model, NULL);
    return id;
}

static bool has_triangles(const kiln_scene *scene, const kiln_node *node)
{
    const kiln_mesh *mesh = node->mesh == KILN_NONE ? NULL : &scene->meshes[node->mesh];
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].topology == KILN_TRIANGLES && mesh->primitives[i].index_count) {
            return true;
        }
    }
    return false;
}

static void put_node(fbx_writer *w, uint32_t index)
{
    const kiln_scene *scene = w->scene;
    const kiln_node *node = &scene->nodes[index];
    fbx_written_node *out = &w->nodes[index];
    bool has_mesh = !out->omits_mesh && has_triangles(scene, node);
    bool has_camera = node->camera != KILN_NONE;
    bool has_light =
        node->light != KILN_NONE && scene->lights[node->light].kind != KILN_LIGHT_AMBIENT;
    kiln_fbx_warn_of_loss(w, "an ambient light", node->light != KILN_NONE && !has_light);

    /* The post-rotation of a camera or light would also rotate its children. */
    bool is_alone = !out->is_joint && !out->has_children && has_mesh + has_camera + has_light == 1;
    const char *type = has_mesh ? "Mesh" : "Null";
    if (out->is_joint) {
        type = "LimbNode";
    } else if (is_alone && !has_mesh) {
        type = has_camera ? "Camera" : "Light";
    }
    fbx_id parent = node->parent == KILN_NONE ? 0 : w->nodes[node->parent].model;
    out->model = put_model(w, node->name, type, node, parent);
    if (out->is_joint) {
        put_bone(w, out->model);
    }
    if (has_mesh) {
        out->mesh_model =
            out->is_joint ? put_model(w, scene->meshes[node->mesh].name, "Mesh", NULL, out->model)
                          : out->model;
    }
    if (has_camera) {
        const kiln_camera *camera = &scene->cameras[node->camera];
        out->camera = put_camera(w, camera,
                                 is_alone ? out->model
                                          : put_model(w, camera->name, "Camera", NULL, out->model));
    }
    if (has_light) {
        const kiln_light *light = &scene->lights[node->light];
        out->light = put_light(
            w, light, is_alone ? out->model : put_model(w, light->name, "Light", NULL, out->model));
    }
}

/* Importers make a skeleton only of bones. So the empty nodes below a joint are bones too, as are
 * those of a file that has only clips. */
static void mark_joints(fbx_writer *w)
{
    const kiln_scene *scene = w->scene;
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        for (uint32_t k = 0; k < scene->skins[i].joint_count; k++) {
            w->nodes[scene->skins[i].joints[k]].is_joint = true;
        }
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        bool is_empty =
            node->mesh == KILN_NONE && node->camera == KILN_NONE && node->light == KILN_NONE;
        bool is_below_joint = node->parent != KILN_NONE && w->nodes[node->parent].is_joint;
        w->nodes[i].is_joint |=
            is_empty && (is_below_joint || (!scene->mesh_count && scene->clip_count));
        if (node->parent != KILN_NONE) {
            w->nodes[node->parent].has_children = true;
        }
    }
}

/* The curves of a blend shape belong to its mesh, so a clip's file keeps those meshes. */
static void omit_meshes(fbx_writer *w, const kiln_clip *clip)
{
    for (uint32_t i = 0; i < w->scene->node_count; i++) {
        w->nodes[i].omits_mesh = true;
    }
    for (uint32_t i = 0; i < clip->track_count; i++) {
        w->nodes[clip->tracks[i].node].omits_mesh &= clip->tracks[i].property != KILN_MORPH_WEIGHTS;
    }
}

bool kiln_fbx_write_nodes(fbx_writer *w)
{
    mark_joints(w);
    if (w->is_clip_file) {
        omit_meshes(w, w->clips);
    }
    for (uint32_t i = 0; i < w->scene->node_count; i++) {
        const kiln_node *node = &w->scene->nodes[i];
        size_t primitive_count =
            node->mesh == KILN_NONE ? 0 : w->scene->meshes[node->mesh].primitive_count;
        if (!kiln_fbx_charge_output(w, MODEL_COST +
                                           primitive_count * sizeof(fbx_written_connection))) {
            return false;
        }
        put_node(w, i);
    }
    return true;
}
