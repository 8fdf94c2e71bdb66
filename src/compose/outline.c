#include "compose/outline.h"

#include "scene/material.h"
#include "scene/store.h"

#include <stdlib.h>

/* How many vertices one measurement may deform. */
enum { MAX_EXACT_VERTICES = 60000 };

const kiln_outline *kiln_outline_of(const kiln_scene *scene)
{
    return kiln_runtime_of(scene) ? kiln_runtime_of(scene)->outline : NULL;
}

uint32_t kiln_entity_of_node(const kiln_outline *outline, uint32_t node)
{
    size_t low = 0;
    for (size_t high = outline->entities.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(outline->entities.items[middle].node <= node ? &low : &high) = middle;
    }
    return (uint32_t)low;
}

bool kiln_is_node_shown(const kiln_scene *scene, uint32_t node)
{
    while (node != KILN_NONE && !scene->nodes[node].hidden) {
        node = scene->nodes[node].parent;
    }
    return node == KILN_NONE;
}

kiln_aabb *kiln_measure_meshes(kiln_scene *scene)
{
    kiln_aabb *boxes = kiln_scene_alloc(scene, scene->mesh_count, sizeof *boxes);
    for (uint32_t m = 0; boxes && m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        boxes[m] = m && mesh->positions == mesh[-1].positions ? boxes[m - 1] : kiln_mesh_aabb(mesh);
    }
    return boxes;
}

static kiln_aabb exact_bounds(const kiln_pose *pose, uint32_t node, kiln_aabb fallback)
{
    kiln_mesh posed = pose->scene->meshes[pose->scene->nodes[node].mesh];
    posed.positions = calloc(posed.vertex_count, 3 * sizeof(float));
    if (posed.positions && kiln_pose_vertices(pose, node, posed.positions, NULL)) {
        fallback = kiln_mesh_aabb(&posed);
    }
    free(posed.positions);
    return fallback;
}

kiln_aabb kiln_measure_nodes(const kiln_pose *pose, const kiln_aabb *meshes, uint32_t first,
                             uint32_t end)
{
    const kiln_scene *scene = pose->scene;
    kiln_aabb all = kiln_aabb_empty();
    size_t allowance = MAX_EXACT_VERTICES;
    for (uint32_t n = first; n < end; n++) {
        const kiln_node *node = &scene->nodes[n];
        if (!scene->mesh_count) {
            const kiln_vec3 point = kiln_column(&pose->world[n], 3);
            all = kiln_aabb_union(all, (kiln_aabb){point, point});
        } else if (node->mesh != KILN_NONE && !kiln_is_sky_box(scene, node->mesh) &&
                   kiln_is_node_shown(scene, n)) {
            kiln_aabb box = kiln_posed_aabb(pose, n, meshes[node->mesh]);
            if (node->skin != KILN_NONE && scene->meshes[node->mesh].vertex_count <= allowance) {
                allowance -= scene->meshes[node->mesh].vertex_count;
                box = exact_bounds(pose, n, box);
            }
            all = kiln_aabb_union(all, box);
        }
    }
    return all;
}

const char *kiln_factor_key(uint32_t factor)
{
    const kiln_material_factor *row = &kiln_material_factors[factor];
    if (row->is_part) {
        return NULL;
    }
    return row->offset == offsetof(kiln_material, base_color) ? "color" : row->name;
}

void kiln_written_factor(const kiln_material *material, uint32_t factor, float out[4])
{
    const uint32_t width = kiln_material_factors[factor].width;
    for (uint32_t i = 0; i < 4; i++) {
        out[i] = i < width ? kiln_factor_of(material, factor)[i] : 1;
        out[i] = width >= 3 && i < 3 ? kiln_unit_clamp(kiln_to_srgb(out[i])) : out[i];
    }
}

kiln_material kiln_shown_material(const kiln_scene *scene, uint32_t material)
{
    kiln_material plain = kiln_material_default();
    plain.metallic = 0;
    plain.roughness = KILN_SCENE_ROUGHNESS;
    return material == KILN_NONE ? plain : scene->materials[material];
}

bool kiln_add_warnings(kiln_scene *scene, const kiln_context *ctx)
{
    return kiln_keep_warnings(scene, ctx);
}
