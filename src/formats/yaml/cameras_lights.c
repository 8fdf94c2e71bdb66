/* An entity's camera and light. */
#include "scene/cameras_lights.h"
#include "formats/yaml/reader.h"
#include "scene/material.h"
#include "scene/store.h"

static const kiln_vec3 DEFAULT_SUN_POSITION = {-1, 2, 1.5};

bool kiln_yaml_add_camera(scene_reader *r, const scene_entity *entity)
{
    enum { FOV, HEIGHT, NEAR, FAR };
    static const char *const names[] = {"fov", "height", "near", "far", NULL};
    tree_entry keys[KILN_COUNT_OF(names)] = {0};
    double numbers[] = {[FOV] = 45, [HEIGHT] = 1, [NEAR] = 0.1, [FAR] = 1000};
    const tree_file *file = &r->file;
    kiln_node *node = &r->scene->nodes[entity->node];
    if (!kiln_tree_pick(file, entity->keys[ENTITY_CAMERA], "a camera", names, keys) ||
        !kiln_tree_number(file, keys[FOV], 1, 179, &numbers[FOV]) ||
        !kiln_tree_number(file, keys[HEIGHT], 1e-6, INFINITY, &numbers[HEIGHT]) ||
        !kiln_tree_number(file, keys[NEAR], 1e-6, INFINITY, &numbers[NEAR]) ||
        !kiln_tree_number(file, keys[FAR], numbers[NEAR], INFINITY, &numbers[FAR]) ||
        (node->camera = kiln_add_camera(r->scene, node->name)) == KILN_NONE) {
        return false;
    }
    kiln_camera *camera = &r->scene->cameras[node->camera];
    camera->orthographic = keys[HEIGHT].value != NULL;
    kiln_set_projection(
        camera, camera->orthographic ? numbers[HEIGHT] / 2 : tan(kiln_radians(numbers[FOV]) / 2), 0,
        numbers[NEAR], numbers[FAR]);
    return KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->viewpoints,
                       (kiln_viewpoint){entity->node, KILN_NONE});
}

/* A light that is given no rotation points at its parent's origin. */
static void aim(const scene_entity *entity, kiln_transform *own)
{
    kiln_vec3 from = kiln_vec3_of(own->translation);
    kiln_matrix looking = kiln_matrix_look_at(kiln_length(from) > 0 ? from : DEFAULT_SUN_POSITION,
                                              (kiln_vec3){0}, (kiln_vec3){0, 1, 0});
    kiln_transform parts;
    if (!entity->keys[ENTITY_ROTATION].value && !entity->keys[ENTITY_LOOK_AT].value) {
        kiln_matrix_decompose(&looking, &parts);
        memcpy(own->rotation, parts.rotation, sizeof own->rotation);
    }
}

bool kiln_yaml_add_light(scene_reader *r, const scene_entity *entity)
{
    enum { TYPE, COLOR, INTENSITY, REACH, ANGLE, ATTENUATION };
    static const char *const names[] = {"type",  "color",       "intensity", "reach",
                                        "angle", "attenuation", NULL};
    static const char *const types[] = {[KILN_LIGHT_POINT] = "point",
                                        [KILN_LIGHT_SPOT] = "spot",
                                        [KILN_LIGHT_DIRECTIONAL] = "sun",
                                        NULL};
    tree_entry entry = entity->keys[ENTITY_LIGHT];
    tree_entry keys[KILN_COUNT_OF(names)] = {0};
    double numbers[] = {[INTENSITY] = 1, [REACH] = 10, [ANGLE] = 60};
    float color[4] = {1, 1, 1};
    size_t type = KILN_LIGHT_POINT;
    kiln_vec3 coefficients = {0};
    const tree_file *file = &r->file;
    kiln_node *node = &r->scene->nodes[entity->node];
    keys[TYPE] = entry.value->kind == TREE_TEXT ? entry : keys[TYPE];
    if ((!keys[TYPE].value && !kiln_tree_pick(file, entry, "a light", names, keys)) ||
        !kiln_tree_choice(file, keys[TYPE], types, &type) ||
        !kiln_tree_color(file, keys[COLOR], color) ||
        !kiln_tree_number(file, keys[INTENSITY], 0, INFINITY, &numbers[INTENSITY]) ||
        !kiln_tree_number(file, keys[REACH], 1e-6, INFINITY, &numbers[REACH]) ||
        !kiln_tree_number(file, keys[ANGLE], 1, 180, &numbers[ANGLE]) ||
        !kiln_tree_vector(file, keys[ATTENUATION], &coefficients) ||
        (node->light = kiln_add_light(r->scene, node->name)) == KILN_NONE) {
        return false;
    }
    kiln_light *light = &r->scene->lights[node->light];
    const double linear[] = {kiln_to_linear(color[0]), kiln_to_linear(color[1]),
                             kiln_to_linear(color[2])};
    light->kind = (kiln_light_kind)type;
    kiln_set_brightness(light, linear, numbers[INTENSITY]);
    kiln_set_cone(light, 0.8 * kiln_radians(numbers[ANGLE]) / 2, kiln_radians(numbers[ANGLE]) / 2);
    if (type != KILN_LIGHT_POINT) {
        aim(entity, &node->transform);
    }
    kiln_attenuation attenuation = {{1, 0, (float)pow(numbers[REACH], -2)}};
    if (keys[ATTENUATION].value) {
        kiln_vec3_store_floats(coefficients, attenuation.terms);
    }
    return kiln_set_attenuation(r->scene, node->light, attenuation);
}
