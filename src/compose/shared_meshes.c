/* Meshes that share their streams, and differ only in their materials or morph weights. */
#include "compose/compose.h"
#include "scene/attributes.h"
#include "scene/copy.h"
#include "scene/store.h"

uint32_t kiln_share_mesh(kiln_scene *scene, uint32_t mesh)
{
    kiln_mesh copy = scene->meshes[mesh];
    if (!kiln_copy_mesh_lists(kiln_scene_arena(scene), &copy)) {
        return KILN_NONE;
    }
    return kiln_push_element(scene, KILN_ELEMENT_MESH, &copy);
}

bool kiln_separate_meshes(kiln_context *ctx, kiln_scene *scene)
{
    kiln_table owners = {0};
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        kiln_mesh *mesh = &scene->meshes[i];
        uint32_t *owner = kiln_table_at_copy(&ctx->scratch, &owners, KILN_KEY_OF(mesh->positions));
        if (!owner ||
            (*owner != KILN_NONE && !kiln_own_element(scene, scene, KILN_ELEMENT_MESH, mesh))) {
            return false;
        }
        *owner = i;
    }
    return true;
}
