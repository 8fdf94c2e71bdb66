/* kiln_compute_normals(): normals for a mesh that has been built already. */
#include "base/table.h"
#include "mesh/split.h"
#include "mesh/steps.h"
#include "scene/preserved.h"
#include "scene/store.h"

#include <string.h>

/* Returns the mesh's indices with each replaced by the first vertex at the same position, so that a
 * seam in the UVs does not show in the shading. */
static uint32_t *index_by_position(kiln_arena *arena, const kiln_mesh *mesh)
{
    kiln_table known = {0};
    uint32_t *firsts = kiln_alloc(arena, mesh->vertex_count, sizeof *firsts);
    uint32_t *corners = kiln_alloc(arena, mesh->index_count, sizeof *corners);
    if (!firsts || !corners) {
        return NULL;
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const float *position = mesh->positions + 3 * (size_t)v;
        const float key[] = {position[0] + 0.0F, position[1] + 0.0F, position[2] + 0.0F};
        uint32_t *first = kiln_table_at_copy(arena, &known, KILN_KEY_OF(key));
        if (!first) {
            return NULL;
        }
        firsts[v] = *first = *first == KILN_NONE ? v : *first;
    }
    for (size_t i = 0; i < mesh->index_count; i++) {
        corners[i] = firsts[mesh->indices[i]];
    }
    return corners;
}

/* Returns one description for each primitive, with normals if it has triangles. */
static const kiln_primitive_desc *shade_primitives(kiln_arena *arena, const kiln_mesh *mesh)
{
    const uint32_t *corners = index_by_position(arena, mesh);
    kiln_primitive_desc *parts = kiln_alloc(arena, mesh->primitive_count, sizeof *parts);
    kiln_face_run *runs = kiln_alloc(arena, mesh->primitive_count, sizeof *runs);
    kiln_builder builder = {.by_position = kiln_alloc(arena, mesh->vertex_count, sizeof(uint32_t))};
    if (!corners || !parts || !runs || !builder.by_position) {
        return NULL;
    }
    memset(builder.by_position, 0xFF, mesh->vertex_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        runs[i] = (kiln_face_run){.corners = corners + primitive->first_index,
                                  .ring_size = 3,
                                  .ring_count = primitive->index_count / 3,
                                  .shading = KILN_SHADE_BY_ANGLE};
        parts[i] = (kiln_primitive_desc){
            .topology = primitive->topology, .slot_count = 1, .runs = &runs[i], .run_count = 1};
    }
    const kiln_mesh_desc desc = {.positions = mesh->positions,
                                 .position_stride = 3,
                                 .position_count = mesh->vertex_count,
                                 .parts = parts,
                                 .part_count = mesh->primitive_count};
    return kiln_complete_normals(arena, &builder, &desc);
}

static bool add_normals(kiln_arena *arena, kiln_arena *scratch, kiln_mesh *mesh)
{
    const kiln_primitive_desc *parts = shade_primitives(scratch, mesh);
    uint32_t *groups = kiln_alloc(scratch, mesh->index_count, sizeof *groups);
    if (!parts || !groups) {
        return false;
    }
    memset(groups, 0xFF, mesh->index_count * sizeof *groups);
    kiln_attribute_source normals = {0};
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (parts[p].topology != KILN_TRIANGLES) {
            continue;
        }
        normals = parts[p].normals;
        for (size_t i = 0; i < mesh->primitives[p].index_count; i++) {
            groups[mesh->primitives[p].first_index + i] = parts[p].runs->corners[2 * i + 1];
        }
    }
    groups = kiln_split_vertices(arena, scratch, mesh, groups);
    mesh->normals = groups ? kiln_alloc(arena, mesh->vertex_count, sizeof(float[3])) : NULL;
    if (!mesh->normals) {
        return false;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        static const float up[] = {0, 1, 0};
        bool is_on_face = groups[v] != KILN_NONE && normals.values;
        memcpy(mesh->normals + 3 * v,
               is_on_face ? normals.values + (size_t)groups[v] * normals.stride : up, sizeof up);
    }
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (parts[p].topology == KILN_TRIANGLES) {
            mesh->primitives[p].missing_streams &= ~KILN_MISSING_NORMALS;
        } else {
            mesh->primitives[p].missing_streams |= KILN_MISSING_NORMALS;
        }
    }
    return true;
}

static bool has_triangles(const kiln_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].topology == KILN_TRIANGLES) {
            return true;
        }
    }
    return false;
}

static bool complete_mesh(kiln_scene *scene, kiln_mesh *mesh)
{
    if (mesh->normals || !has_triangles(mesh)) {
        /* The builder has computed normals for the triangles that lacked them. */
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            if (mesh->primitives[i].topology == KILN_TRIANGLES) {
                mesh->primitives[i].missing_streams &= ~KILN_MISSING_NORMALS;
            }
        }
        return true;
    }
    kiln_arena scratch = {.budget = kiln_scene_arena(scene)->budget};
    kiln_mesh copy = *mesh;
    bool ok = add_normals(kiln_scene_arena(scene), &scratch, &copy);
    kiln_arena_free(&scratch);
    if (ok) {
        *mesh = copy;
        kiln_mark_element_changed(KILN_ELEMENT_MESH, mesh, KILN_CHANGED_VERTICES);
    }
    return ok;
}

bool kiln_compute_normals(kiln_scene *scene, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        ok = kiln_report_progress(&ctx, "computing normals", (double)i / scene->mesh_count) &&
             complete_mesh(scene, &scene->meshes[i]);
    }
    return kiln_context_finish(&ctx, ok, err);
}
