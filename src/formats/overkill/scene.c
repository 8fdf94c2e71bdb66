/* Builds nodes from a scene's objects. The original's quirks are kept, since they decide the look.
 */
#include "formats/overkill/objects.h"
#include "formats/overkill/reader.h"
#include "scene/cameras_lights.h"
#include "scene/store.h"

static const double FIXED_ASPECT = 1.25;
static const double NO_FAR_PLANE = 1e9;

typedef struct scene_builder {
    overkill_project *project;
    const overkill_text *text;
    kiln_scene *scene;
    kiln_runtime *runtime;
    overkill_objects objects;
    KILN_LIST(uint32_t) waiting; /* for their parents' nodes */
    uint32_t point_light_count;
} scene_builder;

static bool add_node(scene_builder *m, const overkill_object *object, const char *suffix,
                     uint32_t parent, uint32_t *out)
{
    kiln_context *ctx = m->project->ctx;
    const char *name = kiln_format_text(&ctx->scratch, "%.*s%s", KILN_SHOW(object->tag), suffix);
    return name && kiln_append_node(ctx, m->scene, name, parent, out);
}

/* A camera at rest keeps its kinematics for the viewer to steer, and the sun for its length. */
static bool add_kinematics(scene_builder *m, kiln_kinematics mover)
{
    kiln_transform *rest = &m->scene->nodes[mover.node].transform;
    kiln_transform start = kiln_kinematics_at(&mover, rest, 0);
    memcpy(start.scale, rest->scale, sizeof start.scale);
    *rest = start;
    return (mover.kind == KILN_EULER_XYZ &&
            kiln_length(mover.velocity) + kiln_length(mover.spin) == 0) ||
           KILN_APPEND(kiln_scene_arena(m->scene), &m->runtime->kinematics, mover);
}

static kiln_kinematics kinematics_of(const overkill_object *object, uint32_t node,
                                     kiln_rotation_mode kind)
{
    return (kiln_kinematics){node,
                             kind,
                             kiln_vec3_of_floats(object->position),
                             kiln_vec3_of_floats(object->velocity),
                             kiln_vec3_of_floats(object->rotation),
                             kiln_vec3_of_floats(object->spin)};
}

/* Scale acts after rotation, so an uneven one needs a node of its own above the rotating one. */
static bool place_entity(scene_builder *m, overkill_object *object, uint32_t parent)
{
    const float *scale = object->scale;
    kiln_kinematics rotating = kinematics_of(object, 0, KILN_EULER_XYZ);
    bool is_split = (scale[0] != scale[1] || scale[1] != scale[2]) &&
                    kiln_length(rotating.degrees) + kiln_length(rotating.spin) > 0;
    if (!add_node(m, object, is_split ? " scale" : "", parent, &rotating.node)) {
        return false;
    }
    kiln_vec3_store(kiln_vec3_of_floats(scale), m->scene->nodes[rotating.node].transform.scale);
    if (is_split) {
        kiln_kinematics moving = rotating;
        moving.degrees = moving.spin = rotating.position = rotating.velocity = (kiln_vec3){0};
        if (!add_kinematics(m, moving) || !add_node(m, object, "", moving.node, &rotating.node)) {
            return false;
        }
    }
    object->node = rotating.node;
    return add_kinematics(m, rotating);
}

/* Its z is negated, and its velocity has no effect. */
static bool place_camera(scene_builder *m, overkill_object *object, uint32_t parent)
{
    if (!add_node(m, object, "", parent, &object->node)) {
        return false;
    }
    kiln_kinematics mover =
        kinematics_of(object, object->node, object->is_orbital ? KILN_ORBIT_YXZ : KILN_EULER_YXZ);
    mover.position.z = -mover.position.z;
    mover.velocity = (kiln_vec3){0};
    m->runtime->viewpoints.items[object - m->objects.all.items] =
        (kiln_viewpoint){object->node, (uint32_t)m->runtime->kinematics.count};
    return add_kinematics(m, mover);
}

static bool refuse_cycle(const scene_builder *m, const overkill_object *object)
{
    return kiln_fail(m->project->ctx, KILN_ERROR_MALFORMED,
                     kiln_in_text(m->text->file, m->text->whole, object->link),
                     "the relations form a cycle: \"%.*s\" is below itself",
                     KILN_SHOW(object->tag));
}

/* Makes the nodes of an object and its ancestors. */
static bool place_object(scene_builder *m, uint32_t index)
{
    overkill_object *all = m->objects.all.items;
    for (; index != KILN_NONE && all[index].node == KILN_NONE; index = all[index].parent) {
        if (m->waiting.count > m->objects.all.count) {
            return refuse_cycle(m, &all[index]);
        }
        if (!KILN_APPEND(&m->project->ctx->scratch, &m->waiting, index)) {
            return false;
        }
    }
    bool ok = true;
    while (ok && m->waiting.count) {
        overkill_object *object = &all[m->waiting.items[--m->waiting.count]];
        ok = (object->role == OVERKILL_CAMERA ? place_camera : place_entity)(
            m, object, object->parent == KILN_NONE ? KILN_NONE : all[object->parent].node);
    }
    return ok;
}

static bool add_camera(scene_builder *m, const overkill_object *object)
{
    kiln_node *node = &m->scene->nodes[object->node];
    node->camera = kiln_add_camera(m->scene, node->name);
    if (node->camera != KILN_NONE) {
        kiln_set_projection(&m->scene->cameras[node->camera],
                            tan(kiln_radians(object->projection[0]) / 2), FIXED_ASPECT,
                            object->projection[1],
                            object->projection[2] > 0 ? object->projection[2] : NO_FAR_PLANE);
    }
    return node->camera != KILN_NONE;
}

/* A point light shines from its parent's origin whatever its position, and the sun has no parent.
 * A light's own transform affects only its children. */
static bool add_light(scene_builder *m, const overkill_object *object)
{
    bool is_sun = object->role == OVERKILL_SUN;
    uint32_t parent = is_sun ? KILN_NONE : object->parent;
    uint32_t node = 0;
    if (!place_object(m, parent) ||
        !add_node(m, object, object->has_children ? " light" : "",
                  parent == KILN_NONE ? KILN_NONE : m->objects.all.items[parent].node, &node)) {
        return false;
    }
    uint32_t light = m->scene->nodes[node].light =
        kiln_add_light(m->scene, m->scene->nodes[node].name);
    if (light == KILN_NONE) {
        return false;
    }
    double color[3];
    kiln_attenuation falloff;
    kiln_vec3_store(kiln_vec3_of_floats(object->intensities), color);
    memcpy(falloff.terms, object->falloff, sizeof falloff.terms);
    kiln_set_brightness(&m->scene->lights[light], color, 1);
    m->scene->lights[light].kind = is_sun ? KILN_LIGHT_DIRECTIONAL : KILN_LIGHT_POINT;
    kiln_warn_about(m->project->ctx, KILN_WARNING_DROPPED,
                    kiln_in_text(m->text->file, m->text->whole, object->tag.data), NULL,
                    !is_sun && ++m->point_light_count > m->project->max_lights,
                    "shaders get only the first %u point lights", m->project->max_lights);
    return is_sun ? add_kinematics(m, kinematics_of(object, node, KILN_SUN_DIRECTION))
                  : kiln_set_attenuation(m->scene, light, falloff);
}

static bool add_object(scene_builder *m, uint32_t index)
{
    const overkill_object *object = &m->objects.all.items[index];
    if (object->role >= OVERKILL_POINT_LIGHT) {
        return (!object->has_children || place_object(m, index)) && add_light(m, object);
    }
    if (!place_object(m, index)) {
        return false;
    }
    if (object->role == OVERKILL_CAMERA) {
        return add_camera(m, object);
    }
    return kiln_is_among(object->model, "null none _") ||
           (kiln_set_draw_order(m->scene, object->node, index) &&
            kiln_overkill_place_model(
                m->project, object->model,
                kiln_in_text(m->text->file, m->text->whole, object->model.data), object->node));
}

bool kiln_overkill_read_scene(overkill_project *project, overkill_text *text)
{
    scene_builder m = {.project = project,
                       .text = text,
                       .scene = project->scene,
                       .runtime = kiln_runtime_of(project->scene)};
    bool ok = kiln_overkill_read_objects(text, &m.objects);
    for (size_t i = 0; ok && i < m.objects.all.count; i++) {
        ok = m.objects.all.items[i].role != OVERKILL_CAMERA ||
             KILN_APPEND(kiln_scene_arena(m.scene), &m.runtime->viewpoints, (kiln_viewpoint){0});
    }
    for (uint32_t i = 0; ok && i < m.objects.all.count; i++) {
        ok = add_object(&m, i);
    }
    return ok;
}
