/* Joining two scenes as they are. The second one's memory moves to the first, so nothing large is
 * copied. */
#include "scene/append.h"

#include "scene/store.h"

static void shift(uint32_t *index, uint32_t by)
{
    *index += *index == KILN_NONE ? 0 : by;
}

static void renumber(kiln_scene *other, const kiln_scene *scene)
{
    for (kiln_node *node = other->nodes; node < other->nodes + other->node_count; node++) {
        shift(&node->parent, scene->node_count);
        shift(&node->mesh, scene->mesh_count);
        shift(&node->skin, scene->skin_count);
        shift(&node->camera, scene->camera_count);
        shift(&node->light, scene->light_count);
    }
    for (uint32_t m = 0; m < other->mesh_count; m++) {
        for (uint32_t i = 0; i < other->meshes[m].primitive_count; i++) {
            shift(&other->meshes[m].primitives[i].material, scene->material_count);
        }
    }
    for (uint32_t s = 0; s < other->skin_count; s++) {
        for (uint32_t i = 0; i < other->skins[s].joint_count; i++) {
            shift(&other->skins[s].joints[i], scene->node_count);
        }
    }
    for (uint32_t m = 0; m < other->material_count; m++) {
        for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
            shift(&other->materials[m].maps[i].image, scene->image_count);
        }
    }
    for (uint32_t c = 0; c < other->clip_count; c++) {
        for (uint32_t i = 0; i < other->clips[c].track_count; i++) {
            shift(&other->clips[c].tracks[i].node, scene->node_count);
        }
    }
}

bool kiln_append_scene(kiln_context *ctx, kiln_scene *scene, kiln_scene *other)
{
    if ((uint64_t)scene->node_count + other->node_count > scene->store->limits.nodes) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "the scene grows past the limit of %u nodes", scene->store->limits.nodes);
    }
    renumber(other, scene);
    return kiln_check_key_limit(ctx, scene, other->store->key_count) &&
           kiln_adopt_elements(scene, other);
}

bool kiln_append_records(kiln_scene *scene, const kiln_scene *other)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < other->warning_count; i++) {
        ok = kiln_note_warning(scene, &other->warnings[i]);
    }
    for (uint32_t i = 0; ok && i < other->file_count; i++) {
        ok = kiln_note_file(scene, other->files[i].path, other->files[i].found);
    }
    return ok;
}
