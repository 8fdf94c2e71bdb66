/* Giving a scene's meshes tangents. Each primitive is treated alone, as glTF's viewers do. */
#include "mesh/tangents.h"

#include "base/maths.h"
#include "mesh/mikktspace.h"
#include "mesh/split.h"
#include "scene/material_table.h"
#include "scene/preserved.h"
#include "scene/store.h"

#include <string.h>

/* A vertex with more different tangents than this may be split more often than it needs. */
enum { MAX_COMPARED = 32 };

typedef struct tangent_job {
    kiln_arena scratch;
    kiln_scene *scene;
    kiln_mesh mesh;       /* a copy, until all has succeeded */
    float (*tangents)[4]; /* by corner */
    uint32_t *groups;     /* by corner: the first of its vertex with the same tangent */
    uint32_t *earlier;    /* by such a first corner: the one before it at the same vertex */
    uint32_t *by_vertex;
} tangent_job;

/* The first map that needs tangents; or NULL. */
static const kiln_texture *tangent_map_of(const kiln_scene *scene, uint32_t material)
{
    for (uint32_t slot = 0; material != KILN_NONE && slot < kiln_texture_slot_count; slot++) {
        const kiln_texture *map = kiln_texture_of(&scene->materials[material], slot);
        if (kiln_texture_slots[slot].uses_tangents && map->image != KILN_NONE &&
            scene->images[map->image].format != KILN_IMAGE_MISSING) {
            return map;
        }
    }
    return NULL;
}

static bool is_material_in_scope(const kiln_scene *scene, uint32_t index, kiln_tangent_scope scope)
{
    if (index == KILN_NONE) {
        return false;
    }
    const kiln_material *material = &scene->materials[index];
    const kiln_texture *map = tangent_map_of(scene, index);
    /* Viewers generate tangents only for a material that has a normal map. */
    bool is_left_to_viewers =
        map == &material->maps[KILN_MAP_NORMAL] || map == &material->maps[KILN_MAP_BUMP];
    return (map || material->anisotropy != 0) &&
           !(scope == KILN_TANGENTS_WHERE_REQUIRED && is_left_to_viewers);
}

static bool is_in_scope(const kiln_scene *scene, const kiln_primitive *primitive,
                        kiln_tangent_scope scope)
{
    bool is_in = scope == KILN_TANGENTS_EVERYWHERE ||
                 is_material_in_scope(scene, primitive->material, scope);
    for (uint32_t i = 0; !is_in && i < primitive->variant_count; i++) {
        is_in = is_material_in_scope(scene, primitive->variants[i].material, scope);
    }
    return is_in;
}

/* The UV set from which the primitive's tangents come, or KILN_NONE if it is to get none. */
static uint32_t uv_set_for(const kiln_scene *scene, const kiln_mesh *mesh,
                           const kiln_primitive *primitive)
{
    bool has_tangents = mesh->tangents && !(primitive->missing_streams & KILN_MISSING_TANGENTS);
    if (has_tangents || primitive->topology != KILN_TRIANGLES || !mesh->normals ||
        !mesh->uv_set_count) {
        return KILN_NONE;
    }
    const kiln_texture *map = tangent_map_of(scene, primitive->material);
    uint32_t set = map && map->uv_set < mesh->uv_set_count ? map->uv_set : 0;
    bool lacks_input = primitive->missing_streams & (KILN_MISSING_NORMALS | KILN_MISSING_UVS(set));
    return lacks_input ? KILN_NONE : set;
}

static bool are_equal(const tangent_job *job, uint32_t corner, uint32_t other)
{
    const float *a = job->tangents[corner];
    const float *b = job->tangents[other];
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

/* The corners of a vertex go on sharing it if their tangents are equal. */
static void group_corners(tangent_job *job, const kiln_primitive *primitive)
{
    const uint32_t *indices = job->mesh.indices;
    uint32_t end = primitive->first_index + primitive->index_count;
    for (uint32_t corner = primitive->first_index; corner < end; corner++) {
        uint32_t *latest = &job->by_vertex[indices[corner]];
        uint32_t same = *latest;
        for (size_t tries = 0; same != KILN_NONE && !are_equal(job, corner, same); tries++) {
            same = tries < MAX_COMPARED ? job->earlier[same] : KILN_NONE;
        }
        if (same == KILN_NONE) {
            job->earlier[corner] = *latest;
            same = *latest = corner;
        }
        job->groups[corner] = same;
    }
    for (uint32_t corner = primitive->first_index; corner < end; corner++) {
        job->by_vertex[indices[corner]] = KILN_NONE;
    }
}

static bool compute_corners(tangent_job *job)
{
    const kiln_mesh *mesh = &job->mesh;
    job->tangents = kiln_alloc(&job->scratch, mesh->index_count, sizeof *job->tangents);
    job->groups = kiln_alloc(&job->scratch, mesh->index_count, sizeof *job->groups);
    job->earlier = kiln_alloc(&job->scratch, mesh->index_count, sizeof *job->earlier);
    job->by_vertex = kiln_alloc(&job->scratch, mesh->vertex_count, sizeof *job->by_vertex);
    if (!job->tangents || !job->groups || !job->earlier || !job->by_vertex) {
        return false;
    }
    memset(job->groups, 0xFF, mesh->index_count * sizeof *job->groups);
    memset(job->by_vertex, 0xFF, mesh->vertex_count * sizeof *job->by_vertex);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        uint32_t set = uv_set_for(job->scene, mesh, primitive);
        if (set == KILN_NONE) {
            continue;
        }
        const kiln_tangent_input input = {
            mesh->positions,        mesh->normals,
            mesh->uvs[set],         mesh->indices + primitive->first_index,
            primitive->index_count, job->by_vertex};
        if (!kiln_mikktspace(job->scratch.budget, &input, job->tangents + primitive->first_index)) {
            return false;
        }
        group_corners(job, primitive);
    }
    return true;
}

static bool apply_tangents(tangent_job *job)
{
    kiln_arena *arena = kiln_scene_arena(job->scene);
    kiln_mesh *mesh = &job->mesh;
    const uint32_t *corners = kiln_split_vertices(arena, &job->scratch, mesh, job->groups);
    if (!corners) {
        return false;
    }
    bool had_tangents = mesh->tangents != NULL;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        kiln_primitive *primitive = &mesh->primitives[i];
        if (uv_set_for(job->scene, mesh, primitive) != KILN_NONE) {
            primitive->missing_streams &= ~KILN_MISSING_TANGENTS;
        } else if (!had_tangents) {
            primitive->missing_streams |= KILN_MISSING_TANGENTS;
        }
    }
    if (!had_tangents) {
        mesh->tangents = kiln_alloc(arena, mesh->vertex_count, sizeof(float[4]));
    }
    for (size_t v = 0; mesh->tangents && v < mesh->vertex_count; v++) {
        float *tangent = mesh->tangents + 4 * v;
        if (corners[v] != KILN_NONE) {
            memcpy(tangent, job->tangents[corners[v]], sizeof(float[4]));
        } else if (!had_tangents) {
            kiln_vec3_store_floats(kiln_perpendicular(kiln_vec3_of_floats(mesh->normals + 3 * v)),
                                   tangent);
            tangent[3] = 1;
        }
    }
    return mesh->tangents != NULL;
}

static bool build_mesh_tangents(kiln_scene *scene, kiln_mesh *mesh, kiln_tangent_scope scope)
{
    bool is_wanted = false;
    for (uint32_t i = 0; !is_wanted && i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        is_wanted =
            uv_set_for(scene, mesh, primitive) != KILN_NONE && is_in_scope(scene, primitive, scope);
    }
    if (!is_wanted) {
        return true;
    }
    tangent_job job = {
        .scratch = {.budget = kiln_scene_arena(scene)->budget}, .scene = scene, .mesh = *mesh};
    bool ok = compute_corners(&job) && apply_tangents(&job);
    kiln_arena_free(&job.scratch);
    if (ok) {
        *mesh = job.mesh;
        kiln_mark_element_changed(KILN_ELEMENT_MESH, mesh, KILN_CHANGED_VERTICES);
    }
    return ok;
}

bool kiln_build_tangents(kiln_scene *scene, kiln_tangent_scope scope)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        ok = build_mesh_tangents(scene, &scene->meshes[i], scope);
    }
    return ok;
}

bool kiln_compute_tangents(kiln_scene *scene, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        ok = kiln_report_progress(&ctx, "computing tangents", (double)i / scene->mesh_count) &&
             build_mesh_tangents(scene, &scene->meshes[i], KILN_TANGENTS_EVERYWHERE);
    }
    return kiln_context_finish(&ctx, ok, err);
}
