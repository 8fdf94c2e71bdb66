#include "scene/skins.h"

#include "base/maths.h"
#include "base/table.h"
#include "scene/influences.h"
#include "scene/store.h"

bool kiln_check_joint_count(kiln_context *ctx, kiln_place place, size_t count)
{
    return count <= UINT16_MAX ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, place, "a skin has %zu joints, but can have at most %d",
                     count, UINT16_MAX);
}

kiln_matrix kiln_rest_matrix(const kiln_scene *scene, uint32_t node)
{
    kiln_matrix world = kiln_matrix_identity();
    for (; node != KILN_NONE; node = scene->nodes[node].parent) {
        kiln_matrix local = kiln_matrix_of_transform(&scene->nodes[node].transform);
        world = kiln_matrix_multiply(&local, &world);
    }
    return world;
}

static bool fill_joints(kiln_context *ctx, kiln_arena *arena, kiln_scene *scene, uint32_t node,
                        const kiln_skin_desc *desc)
{
    kiln_skin *skin = &scene->skins[scene->nodes[node].skin];
    kiln_table taken = {0};
    skin->joint_names = kiln_scene_alloc(scene, skin->joint_count, sizeof *skin->joint_names);
    for (uint32_t i = 0; skin->joint_names && i < skin->joint_count; i++) {
        kiln_joint joint = {.node = KILN_NONE, .name = kiln_span_of("unweighted")};
        if (i < desc->joint_count) {
            joint = desc->joints[i];
        }
        bool is_missing = joint.node == KILN_NONE;
        uint32_t *seen = kiln_table_at_copy(arena, &taken, KILN_KEY_OF(joint.node));
        skin->joints[i] = joint.node;
        skin->inverse_binds[i] = is_missing ? desc->unbound : joint.inverse_bind;
        skin->joint_names[i] = kiln_scene_text(scene, joint.name);
        if (!seen || !skin->joint_names[i]) {
            return false;
        }
        bool needs_helper = is_missing || *seen != KILN_NONE;
        uint32_t parent = is_missing ? node : joint.node;
        if (needs_helper &&
            !kiln_append_node(ctx, scene, skin->joint_names[i], parent, &skin->joints[i])) {
            return false;
        }
        *seen = i;
    }
    return skin->joint_names != NULL;
}

static bool add_skin(kiln_context *ctx, kiln_scene *scene, uint32_t node,
                     const kiln_skin_desc *desc, uint32_t joint_count)
{
    kiln_arena arena = {.budget = ctx->scratch.budget};
    scene->nodes[node].skin = kiln_add_skin(scene, desc->name, joint_count);
    bool ok = scene->nodes[node].skin != KILN_NONE && fill_joints(ctx, &arena, scene, node, desc);
    kiln_arena_free(&arena);
    return ok;
}

bool kiln_attach_skin(kiln_context *ctx, kiln_scene *scene, uint32_t node,
                      const kiln_skin_desc *desc)
{
    uint32_t used = kiln_joints_used(&scene->meshes[scene->nodes[node].mesh]);
    return add_skin(ctx, scene, node, desc, desc->joint_count + (used > desc->joint_count));
}

bool kiln_attach_complete_skin(kiln_context *ctx, kiln_scene *scene, uint32_t node,
                               const kiln_skin_desc *desc)
{
    return add_skin(ctx, scene, node, desc, desc->joint_count);
}
