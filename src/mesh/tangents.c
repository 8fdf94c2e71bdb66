/* Tangents as Mikkelsen defines them in "Simulation of wrinkled surfaces revisited", which is what
 * bakers of normal maps assume: the faces' directions of rising U, each flattened against the
 * vertex's normal and weighed by its angle there, among corners that are equal and whose UVs wind
 * the same way. */
#include "mesh/tangents.h"
#include "base/maths.h"
#include "base/table.h"
#include "scene/attributes.h"
#include "scene/material.h"
#include "scene/store.h"

typedef struct group {
    kiln_vec3 sum;
    bool is_mirrored;
} group;

typedef struct tangent_maker {
    kiln_arena arena;
    kiln_mesh *mesh;
    kiln_table by_corner;
    KILN_LIST(group) groups;
    uint32_t *groups_by_index;
    KILN_LIST(uint32_t) origins; /* by new vertex: the one that it is a copy of */
    KILN_LIST(uint32_t) groups_by_vertex;
} tangent_maker;

static kiln_vec3 flattened(kiln_vec3 v, kiln_vec3 normal)
{
    return kiln_normalized(kiln_subtract(v, kiln_scaled(normal, kiln_dot(v, normal))),
                           (kiln_vec3){0});
}

/* A triangle with no area in UV space has no say, and takes whichever group is there. */
static uint32_t *find_group(tangent_maker *t, const float *uvs, size_t vertex, double area)
{
    float key[9] = {[8] = (float)(area < 0)};
    for (size_t i = 0; i < 3; i++) {
        key[i] = t->mesh->positions[3 * vertex + i] + 0.0F;
        key[3 + i] = t->mesh->normals[3 * vertex + i] + 0.0F;
        key[6 + i % 2] = uvs[2 * vertex + i % 2] + 0.0F;
    }
    if (area == 0 && kiln_table_get(&t->by_corner, KILN_KEY_OF(key)) == KILN_NONE) {
        key[8] = 1;
        key[8] = (float)(kiln_table_get(&t->by_corner, KILN_KEY_OF(key)) != KILN_NONE);
    }
    uint32_t *index = kiln_table_at_copy(&t->arena, &t->by_corner, KILN_KEY_OF(key));
    if (index && *index == KILN_NONE) {
        *index = (uint32_t)t->groups.count;
        return KILN_APPEND(&t->arena, &t->groups, (group){.is_mirrored = key[8] != 0}) ? index
                                                                                       : NULL;
    }
    return index;
}

/* The bitangent points up the image, against our V. */
static bool add_triangle(tangent_maker *t, const float *uvs, size_t first, bool takes_flat)
{
    const uint32_t *vertices = t->mesh->indices + first;
    kiln_vec3 points[3];
    double u[3];
    double v[3];
    for (size_t i = 0; i < 3; i++) {
        points[i] = kiln_vec3_of_floats(t->mesh->positions + 3 * (size_t)vertices[i]);
        u[i] = (double)uvs[2 * (size_t)vertices[i]] - uvs[2 * (size_t)vertices[0]];
        v[i] = (double)uvs[2 * (size_t)vertices[0] + 1] - uvs[2 * (size_t)vertices[i] + 1];
    }
    double area = u[1] * v[2] - u[2] * v[1];
    kiln_vec3 along = kiln_subtract(kiln_scaled(kiln_subtract(points[1], points[0]), v[2]),
                                    kiln_scaled(kiln_subtract(points[2], points[0]), v[1]));
    for (size_t i = 0; (area == 0) == takes_flat && i < 3; i++) {
        const uint32_t *index = find_group(t, uvs, vertices[i], area);
        if (!index) {
            return false;
        }
        kiln_vec3 normal = kiln_vec3_of_floats(t->mesh->normals + 3 * (size_t)vertices[i]);
        kiln_vec3 ahead = flattened(kiln_subtract(points[(i + 1) % 3], points[i]), normal);
        kiln_vec3 behind = flattened(kiln_subtract(points[(i + 2) % 3], points[i]), normal);
        kiln_vec3 *sum = &t->groups.items[*index].sum;
        *sum = kiln_add(*sum, kiln_scaled(flattened(kiln_scaled(along, area), normal),
                                          acos(kiln_clamp(kiln_dot(ahead, behind), -1, 1))));
        t->groups_by_index[first + i] = *index;
    }
    return true;
}

static const kiln_texture *normal_map_of(const kiln_scene *scene, const kiln_primitive *primitive)
{
    const kiln_material *material =
        primitive->material == KILN_NONE ? NULL : &scene->materials[primitive->material];
    if (material && kiln_has_image(scene, material, KILN_MAP_NORMAL)) {
        return &material->maps[KILN_MAP_NORMAL];
    }
    return material && kiln_has_image(scene, material, KILN_MAP_BUMP)
               ? &material->maps[KILN_MAP_BUMP]
               : NULL;
}

static bool add_triangles(tangent_maker *t, const kiln_scene *scene, bool takes_flat)
{
    const kiln_mesh *mesh = t->mesh;
    bool ok = true;
    for (const kiln_primitive *primitive = mesh->primitives;
         primitive < mesh->primitives + mesh->primitive_count; primitive++) {
        const kiln_texture *map = normal_map_of(scene, primitive);
        const float *uvs = mesh->uvs[map && map->uv_set < mesh->uv_set_count ? map->uv_set : 0];
        for (size_t i = 0;
             ok && primitive->topology == KILN_TRIANGLES && i < primitive->index_count; i += 3) {
            ok = add_triangle(t, uvs, primitive->first_index + i, takes_flat);
        }
    }
    return ok;
}

/* Numbers the vertices anew, once for each group that they are in. */
static bool split_vertices(tangent_maker *t)
{
    kiln_table known = {0};
    for (size_t i = 0; i < t->mesh->index_count; i++) {
        const uint32_t key[] = {t->mesh->indices[i], t->groups_by_index[i]};
        uint32_t *vertex = kiln_table_at_copy(&t->arena, &known, KILN_KEY_OF(key));
        if (!vertex ||
            (*vertex == KILN_NONE && !(KILN_APPEND(&t->arena, &t->origins, key[0]) &&
                                       KILN_APPEND(&t->arena, &t->groups_by_vertex, key[1])))) {
            return false;
        }
        t->groups_by_index[i] = *vertex =
            *vertex == KILN_NONE ? (uint32_t)t->origins.count - 1 : *vertex;
    }
    return true;
}

/* The indices are not edited in place, since the meshes of a scene file may share them. */
static bool rebuild(const tangent_maker *t, kiln_scene *scene)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_mesh copy = *t->mesh;
    kiln_mesh *mesh = t->mesh;
    if (!kiln_copy_mesh_lists(arena, &copy) ||
        !kiln_gather_vertices(arena, &copy, t->origins.items, (uint32_t)t->origins.count)) {
        return false;
    }
    copy.indices = kiln_duplicate(arena, t->groups_by_index, copy.index_count, sizeof(uint32_t));
    copy.tangents = kiln_alloc(arena, copy.vertex_count, sizeof(float[4]));
    if (!copy.indices || !copy.tangents) {
        return false;
    }
    *mesh = copy;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t index = t->groups_by_vertex.items[v];
        group found = index == KILN_NONE ? (group){0} : t->groups.items[index];
        kiln_vec3_store_floats(kiln_normalized(found.sum, kiln_perpendicular(kiln_vec3_of_floats(
                                                              mesh->normals + 3 * v))),
                               mesh->tangents + 4 * v);
        mesh->tangents[4 * v + 3] = found.is_mirrored ? -1 : 1;
    }
    return true;
}

bool kiln_build_tangents(kiln_scene *scene, bool only_for_normal_maps)
{
    bool ok = true;
    for (uint32_t m = 0; ok && m < scene->mesh_count; m++) {
        kiln_mesh *mesh = &scene->meshes[m];
        bool is_wanted = !only_for_normal_maps;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            is_wanted = is_wanted || normal_map_of(scene, &mesh->primitives[i]);
        }
        if (!is_wanted || mesh->tangents || !mesh->normals || !mesh->uv_set_count) {
            continue;
        }
        tangent_maker t = {.arena = {.budget = kiln_scene_arena(scene)->budget}, .mesh = mesh};
        t.groups_by_index = kiln_alloc(&t.arena, mesh->index_count, sizeof *t.groups_by_index);
        ok = t.groups_by_index &&
             memset(t.groups_by_index, 0xFF, mesh->index_count * sizeof *t.groups_by_index) &&
             add_triangles(&t, scene, false) && add_triangles(&t, scene, true) &&
             split_vertices(&t) && rebuild(&t, scene);
        kiln_arena_free(&t.arena);
    }
    return ok;
}

bool kiln_compute_tangents(kiln_scene *scene, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    return kiln_context_finish(&ctx, kiln_build_tangents(scene, false), err);
}
