#include "scene/instances.h"

#include "scene/hierarchy.h"
#include "scene/store.h"

static uint64_t size_of(const kiln_mesh *mesh)
{
    uint64_t size = mesh->vertex_count;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        size += primitive->index_count / kiln_corners_per_element(primitive->topology);
    }
    return size;
}

bool kiln_count_instanced(kiln_arena *scratch, const kiln_scene *scene, uint64_t *count)
{
    const bool *hidden = kiln_hidden_nodes(scratch, scene);
    uint64_t *sizes = kiln_alloc_zeroed(scratch, scene->mesh_count, sizeof *sizes);
    if (!hidden || !sizes) {
        return false;
    }
    *count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        uint32_t mesh = scene->nodes[i].mesh;
        if (mesh == KILN_NONE || hidden[i]) {
            continue;
        }
        *count += sizes[mesh]; /* still 0 at the first instance */
        if (!sizes[mesh]) {
            sizes[mesh] = size_of(&scene->meshes[mesh]);
        }
    }
    return true;
}

bool kiln_check_scene_instanced(kiln_context *ctx, const kiln_scene *scene)
{
    uint64_t count = 0;
    return kiln_count_instanced(&ctx->scratch, scene, &count) && kiln_check_instanced(ctx, count);
}
