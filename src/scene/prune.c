/* Removing hidden nodes, unused elements and the weakest skin weights. */
#include "scene/prune.h"
#include "scene/hierarchy.h"
#include "scene/influences.h"

/* New indices for an array's elements: KILN_NONE at first, then 0 for those that stay, and after
 * compact() their new places. */
typedef struct renumbering {
    uint32_t *to;
} renumbering;

static renumbering start_renumbering(kiln_context *ctx, uint32_t count)
{
    uint32_t *to = kiln_alloc(&ctx->scratch, count, sizeof *to);
    return (renumbering){to ? memset(to, 0xFF, count * sizeof *to) : NULL};
}

static void keep(renumbering numbers, uint32_t index)
{
    if (index != KILN_NONE) {
        numbers.to[index] = 0;
    }
}

static void follow(renumbering numbers, uint32_t *index)
{
    *index = *index == KILN_NONE ? KILN_NONE : numbers.to[*index];
}

static void compact(renumbering numbers, void *items, uint32_t *count, size_t size)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++) {
        if (numbers.to[i] != KILN_NONE) {
            memmove((char *)items + kept * size, (char *)items + i * size, size);
            numbers.to[i] = kept++;
        }
    }
    *count = kept;
}

/* Removes the elements of an array that no node refers to in the index at offset `field`. */
static bool drop_unused(kiln_context *ctx, kiln_scene *scene, size_t field, void *items,
                        uint32_t *count, size_t size)
{
    renumbering numbers = start_renumbering(ctx, *count);
    if (!numbers.to) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        keep(numbers, *(uint32_t *)(void *)((char *)&scene->nodes[i] + field));
    }
    compact(numbers, items, count, size);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        follow(numbers, (uint32_t *)(void *)((char *)&scene->nodes[i] + field));
    }
    return true;
}

#define DROP_UNUSED(ctx, scene, field, array, count)                                               \
    drop_unused(ctx, scene, offsetof(kiln_node, field), (scene)->array, &(scene)->count,           \
                sizeof *(scene)->array)

static void follow_tracks(const kiln_scene *scene, renumbering nodes, kiln_clip *clip)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        kiln_track track = clip->tracks[i];
        follow(nodes, &track.node);
        if (track.node != KILN_NONE &&
            (track.property != KILN_MORPH_WEIGHTS || scene->nodes[track.node].mesh != KILN_NONE)) {
            clip->tracks[kept++] = track;
        }
    }
    clip->track_count = kept;
}

bool kiln_drop_hidden(kiln_context *ctx, kiln_scene *scene)
{
    const bool *hidden = kiln_hidden_nodes(&ctx->scratch, scene);
    renumbering nodes = start_renumbering(ctx, scene->node_count);
    if (!hidden || !nodes.to) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        kiln_node *node = &scene->nodes[i];
        if (hidden[i]) {
            node->mesh = node->skin = node->camera = node->light = KILN_NONE;
        } else {
            keep(nodes, i);
        }
    }
    if (!DROP_UNUSED(ctx, scene, mesh, meshes, mesh_count) ||
        !DROP_UNUSED(ctx, scene, skin, skins, skin_count) ||
        !DROP_UNUSED(ctx, scene, camera, cameras, camera_count) ||
        !DROP_UNUSED(ctx, scene, light, lights, light_count)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        for (uint32_t k = 0; k < scene->skins[i].joint_count; k++) {
            keep(nodes, scene->skins[i].joints[k]);
        }
    }
    for (uint32_t i = scene->node_count; i-- > 0;) {
        keep(nodes, nodes.to[i] == KILN_NONE ? KILN_NONE : scene->nodes[i].parent);
    }
    compact(nodes, scene->nodes, &scene->node_count, sizeof *scene->nodes);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        follow(nodes, &scene->nodes[i].parent);
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        for (uint32_t k = 0; k < scene->skins[i].joint_count; k++) {
            follow(nodes, &scene->skins[i].joints[k]);
        }
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        follow_tracks(scene, nodes, &scene->clips[i]);
    }
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an index_visitor */
static void keep_at(renumbering numbers, uint32_t *index)
{
    keep(numbers, *index);
}

typedef void index_visitor(renumbering numbers, uint32_t *index);

static void visit_materials(kiln_scene *scene, renumbering numbers, index_visitor *visit)
{
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        for (uint32_t i = 0; i < scene->meshes[m].primitive_count; i++) {
            visit(numbers, &scene->meshes[m].primitives[i].material);
        }
    }
}

static void visit_images(kiln_scene *scene, renumbering numbers, index_visitor *visit)
{
    for (size_t i = 0; i < (size_t)scene->material_count * KILN_MAP_COUNT; i++) {
        visit(numbers, &scene->materials[i / KILN_MAP_COUNT].maps[i % KILN_MAP_COUNT].image);
    }
}

bool kiln_drop_unused(kiln_context *ctx, kiln_scene *scene)
{
    renumbering materials = start_renumbering(ctx, scene->material_count);
    renumbering images = start_renumbering(ctx, scene->image_count);
    if (!materials.to || !images.to || !DROP_UNUSED(ctx, scene, mesh, meshes, mesh_count)) {
        return false;
    }
    visit_materials(scene, materials, keep_at);
    compact(materials, scene->materials, &scene->material_count, sizeof *scene->materials);
    visit_materials(scene, materials, follow);
    visit_images(scene, images, keep_at);
    compact(images, scene->images, &scene->image_count, sizeof *scene->images);
    visit_images(scene, images, follow);
    return true;
}

void kiln_limit_weights(kiln_scene *scene, uint32_t most)
{
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        kiln_mesh *mesh = &scene->meshes[i];
        if (mesh->influence_count <= most) {
            continue;
        }
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            size_t from = v * mesh->influence_count;
            memmove(mesh->joints + v * most, mesh->joints + from, most * sizeof *mesh->joints);
            memmove(mesh->weights + v * most, mesh->weights + from, most * sizeof *mesh->weights);
            kiln_rescale_weights(mesh->weights + v * most, most);
        }
        mesh->influence_count = most;
    }
}
