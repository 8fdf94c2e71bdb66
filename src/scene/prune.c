#include "scene/prune.h"

#include "scene/influences.h"
#include "scene/pointers.h"
#include "scene/references.h"

#include <string.h>

static void remove_weight_tracks_without_mesh(const kiln_scene *scene, kiln_clip *clip)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        if (track->property != KILN_MORPH_WEIGHTS || scene->nodes[track->node].mesh != KILN_NONE) {
            clip->tracks[kept++] = *track;
        }
    }
    clip->track_count = kept;
}

/* Says for each node whether nothing can ever show it. NULL without memory. */
static bool *find_always_hidden(kiln_arena *arena, const kiln_scene *scene)
{
    bool *hidden = kiln_alloc(arena, scene->node_count, sizeof *hidden);
    if (!hidden) {
        return NULL;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        hidden[i] = scene->nodes[i].hidden && !scene->nodes[i].outside_scene;
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].pointer_track_count; i++) {
            const kiln_pointer_track *track = &scene->clips[c].pointer_tracks[i];
            if (track->kind == KILN_ELEMENT_NODE &&
                strcmp(track->path, KILN_VISIBILITY_PATH) == 0) {
                hidden[track->index] = false;
            }
        }
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        hidden[i] |= scene->nodes[i].parent != KILN_NONE && hidden[scene->nodes[i].parent];
    }
    return hidden;
}

bool kiln_drop_hidden(kiln_context *ctx, kiln_scene *scene)
{
    const bool *hidden = find_always_hidden(&ctx->scratch, scene);
    bool *kept = kiln_alloc(&ctx->scratch, scene->node_count, sizeof *kept);
    if (!hidden || !kept) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        kiln_node *node = &scene->nodes[i];
        kept[i] = !hidden[i];
        if (hidden[i]) {
            node->mesh = node->skin = node->camera = node->light = KILN_NONE;
        }
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        remove_weight_tracks_without_mesh(scene, &scene->clips[i]);
    }
    if (!kiln_remove_unused(ctx, scene, KILN_ELEMENT_MESH) ||
        !kiln_remove_unused(ctx, scene, KILN_ELEMENT_SKIN) ||
        !kiln_remove_unused(ctx, scene, KILN_ELEMENT_CAMERA) ||
        !kiln_remove_unused(ctx, scene, KILN_ELEMENT_LIGHT)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        for (uint32_t k = 0; k < scene->skins[i].joint_count; k++) {
            kept[scene->skins[i].joints[k]] = true;
        }
    }
    for (uint32_t i = scene->node_count; i-- > 0;) {
        if (kept[i] && scene->nodes[i].parent != KILN_NONE) {
            kept[scene->nodes[i].parent] = true;
        }
    }
    return kiln_compact(ctx, scene, KILN_ELEMENT_NODE, kept);
}

bool kiln_drop_unused(kiln_context *ctx, kiln_scene *scene)
{
    return kiln_remove_unused(ctx, scene, KILN_ELEMENT_MESH) &&
           kiln_remove_unused(ctx, scene, KILN_ELEMENT_MATERIAL) &&
           kiln_remove_unused(ctx, scene, KILN_ELEMENT_IMAGE);
}

void kiln_limit_weights(kiln_scene *scene, uint32_t max_count)
{
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        kiln_mesh *mesh = &scene->meshes[i];
        if (mesh->influence_count <= max_count) {
            continue;
        }
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            size_t from = v * mesh->influence_count;
            memmove(mesh->joints + v * max_count, mesh->joints + from,
                    max_count * sizeof *mesh->joints);
            memmove(mesh->weights + v * max_count, mesh->weights + from,
                    max_count * sizeof *mesh->weights);
            kiln_rescale_weights(mesh->weights + v * max_count, max_count);
        }
        mesh->influence_count = max_count;
    }
}
