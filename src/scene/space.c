/* Every node's own axes are relabelled along with the world's, so a transform M becomes
 * B(parent) * M / B(node), where B is the change of axes. Cameras and lights must go on looking
 * along their -Z, so for their nodes B has no rotation. */
#include "scene/space.h"
#include "base/maths.h"
#include "scene/material_table.h"
#include "scene/mesh_transform.h"
#include "scene/pointers.h"
#include "scene/preserved.h"
#include "scene/store.h"

typedef struct basis {
    kiln_matrix matrix; /* swaps and negates axes */
    kiln_quat rotation; /* of the matrix, or of its negative if it mirrors */
} basis;

typedef struct space_change {
    basis world;
    basis aimed; /* of the nodes of cameras and lights */
    double scale;
} space_change;

kiln_space kiln_space_with_up(kiln_space space, kiln_axis up)
{
    static const kiln_axis right_and_front[][2] = {
        [KILN_AXIS_X] = {KILN_AXIS_NEGATIVE_Y, KILN_AXIS_Z},
        [KILN_AXIS_Y] = {KILN_AXIS_X, KILN_AXIS_Z},
        [KILN_AXIS_Z] = {KILN_AXIS_X, KILN_AXIS_NEGATIVE_Y},
        [KILN_AXIS_NEGATIVE_X] = {KILN_AXIS_Y, KILN_AXIS_Z},
        [KILN_AXIS_NEGATIVE_Y] = {KILN_AXIS_X, KILN_AXIS_NEGATIVE_Z},
        [KILN_AXIS_NEGATIVE_Z] = {KILN_AXIS_X, KILN_AXIS_Y},
    };
    return (kiln_space){space.metres_per_unit, right_and_front[up][0], up, right_and_front[up][1]};
}

kiln_vec3 kiln_axis_vector(kiln_axis axis)
{
    double parts[3] = {0};
    parts[(axis - KILN_AXIS_X) % 3] = axis <= KILN_AXIS_Z ? 1 : -1;
    return kiln_vec3_of(parts);
}

static kiln_matrix axes_of(kiln_space space)
{
    return kiln_matrix_of_columns(kiln_axis_vector(space.right), kiln_axis_vector(space.up),
                                  kiln_axis_vector(space.front), (kiln_vec3){0});
}

static basis make_basis(kiln_space from, kiln_space to)
{
    kiln_matrix given = axes_of(from);
    kiln_matrix wanted = axes_of(to);
    given = kiln_matrix_inverse(&given);
    basis result = {.matrix = kiln_matrix_multiply(&wanted, &given)};
    kiln_matrix rotation = result.matrix;
    for (size_t i = 0; i < 12; i++) {
        rotation.m[i] *= kiln_matrix_determinant(&result.matrix);
    }
    kiln_transform parts;
    kiln_matrix_decompose(&rotation, &parts);
    result.rotation = kiln_quat_of(parts.rotation);
    return result;
}

static bool has_camera_or_light(const kiln_node *node)
{
    return node->camera != KILN_NONE || node->light != KILN_NONE;
}

static const basis *basis_of(const space_change *change, const kiln_scene *scene, uint32_t node)
{
    return node != KILN_NONE && has_camera_or_light(&scene->nodes[node]) ? &change->aimed
                                                                         : &change->world;
}

static void change_vectors(const basis *axes, double scale, float *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++, values += 3) {
        kiln_vec3 rotated = kiln_transform_vector(&axes->matrix, kiln_vec3_of_floats(values));
        kiln_vec3_store_floats(kiln_scaled(rotated, scale), values);
    }
}

static kiln_quat changed_rotation(const basis *parent, const basis *own, kiln_quat rotation)
{
    kiln_quat rotated = kiln_quat_multiply(kiln_quat_multiply(parent->rotation, rotation),
                                           kiln_quat_inverse(own->rotation));
    double parts[4];
    kiln_quat_store(rotated, parts);
    for (size_t i = 0; i < 4; i++) {
        parts[i] = fabs(parts[i]) < 1e-15 ? 0 : parts[i];
    }
    return kiln_quat_normalized(kiln_quat_of(parts));
}

static kiln_vec3 changed_scale(const basis *own, kiln_vec3 scale)
{
    kiln_matrix swap = own->matrix;
    for (size_t i = 0; i < 16; i++) {
        swap.m[i] = fabs(swap.m[i]);
    }
    return kiln_transform_vector(&swap, scale);
}

static void change_node(const space_change *change, kiln_scene *scene, uint32_t index)
{
    const basis *own = basis_of(change, scene, index);
    const basis *parent = basis_of(change, scene, scene->nodes[index].parent);
    kiln_transform *local = &scene->nodes[index].transform;
    kiln_vec3 offset = kiln_transform_vector(&parent->matrix, kiln_vec3_of(local->translation));
    kiln_vec3_store(kiln_scaled(offset, change->scale), local->translation);
    kiln_quat_store(changed_rotation(parent, own, kiln_quat_of(local->rotation)), local->rotation);
    kiln_vec3_store(changed_scale(own, kiln_vec3_of(local->scale)), local->scale);
}

static void change_track(const space_change *change, const kiln_scene *scene,
                         const kiln_track *track)
{
    const basis *own = basis_of(change, scene, track->node);
    const basis *parent = basis_of(change, scene, scene->nodes[track->node].parent);
    if (track->property == KILN_TRANSLATION) {
        change_vectors(parent, change->scale, track->values, track->key_count);
    }
    for (size_t i = 0; track->property == KILN_ROTATION && i < track->key_count; i++) {
        float *key = track->values + 4 * i;
        kiln_quat_store_floats(changed_rotation(parent, own, kiln_quat_of_floats(key)), key);
    }
    for (size_t i = 0; track->property == KILN_SCALE && i < track->key_count; i++) {
        float *key = track->values + 3 * i;
        kiln_vec3_store_floats(changed_scale(own, kiln_vec3_of_floats(key)), key);
    }
}

static void change_skin(const space_change *change, const kiln_scene *scene, const kiln_skin *skin)
{
    kiln_matrix undo = kiln_matrix_inverse(&change->world.matrix);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_matrix *bind = &skin->inverse_binds[i];
        *bind = kiln_matrix_multiply(bind, &undo);
        *bind = kiln_matrix_multiply(&basis_of(change, scene, skin->joints[i])->matrix, bind);
        kiln_vec3_store(kiln_scaled(kiln_column(bind, 3), change->scale), bind->m + 12);
    }
}

static void scale_lengths(float *values, size_t count, double scale)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(values[i] * scale);
    }
}

static void scale_pointer_tracks(const kiln_clip *clip, double scale)
{
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        kiln_pointer_target target;
        if (kiln_resolve_pointer(track->kind, track->path, &target) && target.is_length) {
            scale_lengths(track->values, (size_t)track->key_count * track->width, scale);
        }
    }
}

/* Scales the lengths that have no direction. */
static void scale_distances(kiln_scene *scene, double scale)
{
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        scale_lengths(&scene->cameras[i].half_height, 1, scale);
        scale_lengths(&scene->cameras[i].near_plane, 1, scale);
        scale_lengths(&scene->cameras[i].far_plane, 1, scale);
    }
    for (uint32_t i = 0; i < scene->light_count; i++) {
        scale_lengths(&scene->lights[i].range, 1, scale);
    }
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        for (uint32_t i = 0; factor->is_length && i < scene->material_count; i++) {
            scale_lengths(kiln_factor_in(&scene->materials[i], row), factor->width, scale);
        }
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        scale_pointer_tracks(&scene->clips[i], scale);
    }
}

/* A node cannot have two sets of axes, so its camera and light move to a child if it has a mesh. */
static bool separate_cameras_and_lights(kiln_context *ctx, kiln_scene *scene)
{
    for (uint32_t i = 0, count = scene->node_count; i < count; i++) {
        uint32_t child = KILN_NONE;
        if (scene->nodes[i].mesh == KILN_NONE || !has_camera_or_light(&scene->nodes[i])) {
            continue;
        }
        if (!kiln_append_node(ctx, scene, scene->nodes[i].name, i, &child)) {
            return false;
        }
        scene->nodes[child].camera = scene->nodes[i].camera;
        scene->nodes[child].light = scene->nodes[i].light;
        scene->nodes[i].camera = scene->nodes[i].light = KILN_NONE;
    }
    return true;
}

bool kiln_change_space(kiln_context *ctx, kiln_scene *scene, double scale, kiln_space to)
{
    const kiln_space standard = {1, KILN_AXIS_X, KILN_AXIS_Y, KILN_AXIS_Z};
    const kiln_space mirrored = {1, KILN_AXIS_NEGATIVE_X, KILN_AXIS_Y, KILN_AXIS_Z};
    space_change change = {.world = make_basis(scene->space, to), .scale = scale};
    bool changes_axes = !kiln_matrix_is_identity(&change.world.matrix);
    bool mirrors = kiln_matrix_determinant(&change.world.matrix) < 0;
    change.aimed = make_basis(mirrors ? mirrored : standard, standard);
    scene->space = to;
    if (!changes_axes && scale == 1) {
        return true;
    }
    if (changes_axes && !separate_cameras_and_lights(ctx, scene)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        change_node(&change, scene, i);
    }
    kiln_matrix matrix = change.world.matrix;
    for (size_t i = 0; i < 12; i++) {
        matrix.m[i] *= scale;
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        kiln_transform_mesh(&scene->meshes[i], &matrix);
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        change_skin(&change, scene, &scene->skins[i]);
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        for (uint32_t k = 0; k < scene->clips[i].track_count; k++) {
            change_track(&change, scene, &scene->clips[i].tracks[k]);
        }
    }
    scale_distances(scene, scale);
    kiln_mark_scene_changed(scene, KILN_CHANGED_SPACE);
    return true;
}
