#include "scene/validate.h"

#include "base/maths.h"
#include "scene/influences.h"
#include "scene/material_table.h"
#include "scene/pointers.h"
#include "scene/references.h"
#include "scene/rules.h"
#include "scene/store.h"

#include <stdio.h>

enum { MAX_JOINTS = UINT16_MAX + 1 };

/* Each function that returns text gives the rule that is broken, or NULL. */

static const char *node_fault(const kiln_scene *scene, uint32_t index, const uint32_t *mesh_joints)
{
    const kiln_node *node = &scene->nodes[index];
    if (node->parent != KILN_NONE && node->parent >= index) {
        return "its parent must come before it";
    }
    kiln_quat rotation = kiln_quat_of(node->transform.rotation);
    kiln_matrix matrix = kiln_matrix_of_transform(&node->transform);
    if (!kiln_matrix_is_finite(&matrix) ||
        !(fabs(kiln_quat_dot(rotation, rotation) - 1) <= UNIT_TOLERANCE)) {
        return "its transform must be finite, with a rotation of length 1";
    }
    if (node->skin != KILN_NONE &&
        (node->mesh == KILN_NONE || !mesh_joints[node->mesh] ||
         mesh_joints[node->mesh] > scene->skins[node->skin].joint_count)) {
        return "its skin needs a mesh with influences, and every joint that those use";
    }
    return NULL;
}

/* `marks` has an entry per node, and none of them holds `mark` yet. */
static const char *skin_fault(const kiln_scene *scene, const kiln_skin *skin, uint32_t *marks,
                              uint32_t mark)
{
    if (!skin->joint_count || skin->joint_count > MAX_JOINTS) {
        return "it needs 1 to 65536 joints";
    }
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t joint = skin->joints[i];
        if (joint >= scene->node_count || marks[joint] == mark) {
            return "its joints must be distinct nodes";
        }
        marks[joint] = mark;
        if (!kiln_matrix_is_finite(&skin->inverse_binds[i])) {
            return "inverse bind matrices must be finite";
        }
    }
    return NULL;
}

static const char TIMES_RULE[] = "times must be finite, from 0 up, and strictly increasing";

static bool are_key_times(const float *times, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!isfinite(times[i]) || (i ? times[i] <= times[i - 1] : times[i] < 0)) {
            return false;
        }
    }
    return true;
}

static const char *pointer_track_fault(const kiln_pointer_track *track)
{
    if ((unsigned)track->kind >= KILN_ELEMENT_KIND_COUNT || track->index == KILN_NONE ||
        !track->path || !track->key_count || (unsigned)track->interpolation > KILN_STEP) {
        return "a pointer track needs an element, a path, keys and a known interpolation";
    }
    kiln_pointer_target target;
    if (!track->width ||
        (kiln_resolve_pointer(track->kind, track->path, &target) && target.width != track->width)) {
        return "a pointer track's width must be that of its value";
    }
    if (!are_key_times(track->times, track->key_count)) {
        return TIMES_RULE;
    }
    return all_finite(track->values, (size_t)track->key_count * track->width)
               ? NULL
               : "keys must be finite";
}

static const char *track_fault(const kiln_scene *scene, const kiln_track *track)
{
    uint32_t width = kiln_track_width(scene, track);
    if (!track->key_count || !width || (unsigned)track->interpolation > KILN_STEP) {
        return "a track needs keys, a known interpolation, and morphs if it has their weights";
    }
    if (!are_key_times(track->times, track->key_count)) {
        return TIMES_RULE;
    }
    if (!all_finite(track->values, (size_t)track->key_count * width) ||
        (track->property == KILN_ROTATION &&
         !all_unit_length(track->values, track->key_count, 4))) {
        return "keys must be finite, and rotations of length 1";
    }
    return NULL;
}

/* `marks` has four entries per node, and none of them holds `mark` yet. */
static const char *clip_fault(const kiln_scene *scene, const kiln_clip *clip, uint32_t *marks,
                              uint32_t mark)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        if (track->node >= scene->node_count || (unsigned)track->property > KILN_MORPH_WEIGHTS) {
            return "a track's node and property must exist";
        }
        uint32_t *seen = &marks[(size_t)track->node * 4 + track->property];
        const char *fault =
            *seen == mark ? "two tracks move one property of a node" : track_fault(scene, track);
        if (fault) {
            return fault;
        }
        *seen = mark;
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const char *fault = pointer_track_fault(&clip->pointer_tracks[i]);
        if (fault) {
            return fault;
        }
    }
    return NULL;
}

static const char *material_fault(const kiln_material *material)
{
    bool in_range = (unsigned)material->alpha_mode <= KILN_ALPHA_MASK;
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *factor = &kiln_material_factors[i];
        in_range &=
            all_within(kiln_factor_of(material, i), factor->width, factor->min, factor->max);
    }
    if (!in_range) {
        return "its factors must lie in the ranges that glTF gives";
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        const kiln_texture *map = kiln_texture_of(material, i);
        const float numbers[] = {map->offset[0], map->offset[1], map->scale[0],
                                 map->scale[1],  map->rotation,  map->strength};
        if (map->uv_set >= KILN_MAX_UV_SETS || (unsigned)map->wrap[0] > KILN_WRAP_MIRROR ||
            (unsigned)map->wrap[1] > KILN_WRAP_MIRROR ||
            (unsigned)map->channel > KILN_CHANNEL_ALPHA ||
            (unsigned)map->min_filter > KILN_FILTER_LINEAR_MIPMAP_LINEAR ||
            !all_finite(numbers, KILN_COUNT_OF(numbers))) {
            return "a map's UV set, wrap, filter and channel must exist, and its numbers be finite";
        }
    }
    return NULL;
}

static const char *image_fault(const kiln_image *image)
{
    bool ok = (unsigned)image->format <= KILN_IMAGE_AVIF &&
              (image->format == KILN_IMAGE_MISSING || (image->data && image->size));
    return ok ? NULL : "it needs a known format, and data unless it is missing";
}

static const char *camera_fault(const kiln_camera *camera)
{
    bool has_view = camera->orthographic
                        ? camera->half_height > 0 && isfinite(camera->half_height)
                        : camera->vertical_fov > 0 && camera->vertical_fov < KILN_PI;
    bool ok = has_view && all_within(&camera->aspect, 1, 0, FLT_MAX) &&
              (camera->near_plane > 0 || (camera->orthographic && camera->near_plane == 0)) &&
              camera->far_plane > camera->near_plane && isfinite(camera->far_plane);
    return ok ? NULL : "it needs a view above 0, and a far plane beyond a near one above 0";
}

static const char *light_fault(const kiln_light *light)
{
    bool has_cone = light->inner_angle >= 0 && light->inner_angle < light->outer_angle &&
                    light->outer_angle <= KILN_PI / 2;
    bool ok = (unsigned)light->kind <= KILN_LIGHT_AMBIENT && all_within(light->color, 3, 0, 1) &&
              all_within(&light->intensity, 1, 0, FLT_MAX) &&
              all_within(&light->range, 1, 0, FLT_MAX) &&
              (light->kind != KILN_LIGHT_SPOT || has_cone);
    return ok ? NULL
              : "it needs a colour from 0 to 1, an intensity, a range, and a cone if it is a spot";
}

typedef struct checker {
    kiln_context *ctx;
    kiln_status status;
} checker;

static bool passes(checker check, const char *what, uint32_t index, const char *name,
                   const char *fault)
{
    fault = name ? fault : "its name must not be NULL";
    return !fault ||
           kiln_fail(check.ctx, check.status, kiln_in_file(check.ctx->name),
                     "%s %u (\"%.200s\") is not valid: %s", what, index, name ? name : "", fault);
}

typedef struct range_check {
    const kiln_scene *scene;
    kiln_element_kind target; /* of the index that is out of range */
    uint32_t index;           /* KILN_NONE while there is none */
} range_check;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is kiln_visitor's */
static void check_range(void *user, kiln_element_kind target, uint32_t *index)
{
    range_check *range = user;
    if (*index >= kiln_element_count(range->scene, target)) {
        range->target = target;
        range->index = *index;
    }
}

static bool check_references(checker check, const kiln_scene *scene)
{
    range_check range = {.scene = scene, .index = KILN_NONE};
    const kiln_visitor visitor = {.visit = check_range, .user = &range};
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            kiln_visit_element(kind, kiln_element_at(scene, kind, i), &visitor);
            if (range.index != KILN_NONE) {
                char fault[64];
                snprintf(fault, sizeof fault, "its %s %u must exist",
                         kiln_element_noun(range.target), range.index);
                return passes(check, kiln_element_noun(kind), i, kiln_element_name(scene, kind, i),
                              fault);
            }
        }
    }
    return true;
}

bool kiln_check_scene(kiln_context *ctx, const kiln_scene *scene, kiln_status status)
{
    checker check = {ctx, status};
    size_t mark_count = (size_t)scene->node_count * 4;
    uint32_t *marks = kiln_alloc_zeroed(&ctx->scratch, mark_count, sizeof *marks);
    uint32_t *mesh_joints = kiln_alloc(&ctx->scratch, scene->mesh_count, sizeof *mesh_joints);
    uint32_t mark = 0;
    bool ok = marks && mesh_joints && check_references(check, scene);

    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        const kiln_mesh *mesh = &scene->meshes[i];
        ok = passes(check, "mesh", i, mesh->name, kiln_mesh_fault(ctx, mesh));
        mesh_joints[i] = ok ? kiln_joints_used(mesh) : 0;
    }
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        ok = passes(check, "node", i, scene->nodes[i].name, node_fault(scene, i, mesh_joints));
    }
    for (uint32_t i = 0; ok && i < scene->skin_count; i++) {
        const kiln_skin *skin = &scene->skins[i];
        ok = passes(check, "skin", i, skin->name, skin_fault(scene, skin, marks, ++mark));
    }
    for (uint32_t i = 0; ok && i < scene->clip_count; i++) {
        const kiln_clip *clip = &scene->clips[i];
        ok = passes(check, "clip", i, clip->name, clip_fault(scene, clip, marks, ++mark));
    }
    for (uint32_t i = 0; ok && i < scene->material_count; i++) {
        const kiln_material *material = &scene->materials[i];
        ok = passes(check, "material", i, material->name, material_fault(material));
    }
    for (uint32_t i = 0; ok && i < scene->image_count; i++) {
        ok = passes(check, "image", i, scene->images[i].name, image_fault(&scene->images[i]));
    }
    for (uint32_t i = 0; ok && i < scene->camera_count; i++) {
        ok = passes(check, "camera", i, scene->cameras[i].name, camera_fault(&scene->cameras[i]));
    }
    for (uint32_t i = 0; ok && i < scene->light_count; i++) {
        ok = passes(check, "light", i, scene->lights[i].name, light_fault(&scene->lights[i]));
    }
    for (uint32_t i = 0; ok && i < scene->variant_count; i++) {
        ok = passes(check, "variant", i, scene->variants[i].name, NULL);
    }
    for (uint32_t i = 0; ok && i < scene->subscene_count; i++) {
        const kiln_subscene *subscene = &scene->subscenes[i];
        bool is_whole = all_below(subscene->nodes, subscene->node_count, scene->node_count);
        ok = passes(check, "subscene", i, subscene->name, is_whole ? NULL : "its nodes must exist");
    }
    if (ok && scene->subscene_count && scene->default_subscene >= scene->subscene_count) {
        ok = passes(check, "subscene", scene->default_subscene, "", "the default one must exist");
    }
    kiln_release(&ctx->scratch, marks, mark_count * sizeof *marks);
    return ok;
}

bool kiln_scene_validate(const kiln_scene *scene, kiln_error *err)
{
    kiln_budget budget = {.limit = scene->store->limits.memory};
    kiln_context ctx;
    kiln_context_start(&ctx, "<scene>", scene->store->limits, &budget);
    return kiln_context_finish(&ctx, kiln_check_scene(&ctx, scene, KILN_ERROR_INVALID), err);
}
