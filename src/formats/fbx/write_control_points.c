/* Joins the vertices that only a seam of normals, UVs or colours keeps apart, so that the surface
 * is connected again for modelling and rigging. */
#include "base/table.h"
#include "formats/fbx/writer.h"
#include "scene/morphs.h"

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    }
    return hash;
}

static bool is_zero(const float delta[3])
{
    return delta[0] == 0 && delta[1] == 0 && delta[2] == 0;
}

/* Gives each vertex a hash of its weights and deltas. */
static uint64_t *hash_deformations(kiln_arena *arena, const kiln_mesh *mesh)
{
    uint64_t *hashes = kiln_alloc(arena, mesh->vertex_count, sizeof *hashes);
    size_t width = mesh->influence_count;
    for (size_t v = 0; hashes && v < mesh->vertex_count; v++) {
        hashes[v] = 0xCBF29CE484222325U;
        for (size_t i = v * width; i < (v + 1) * width && mesh->weights[i] > 0; i++) {
            hashes[v] = mix(mix(hashes[v], &mesh->joints[i], sizeof *mesh->joints),
                            &mesh->weights[i], sizeof *mesh->weights);
        }
    }
    for (uint32_t m = 0; hashes && m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        for (size_t i = 0; i < kiln_delta_count(mesh, morph); i++) {
            uint64_t *hash = &hashes[kiln_delta_vertex(morph, i)];
            if (!is_zero(morph->position_deltas + 3 * i)) {
                *hash = mix(mix(*hash, &m, sizeof m), morph->position_deltas + 3 * i,
                            3 * sizeof(float));
            }
        }
    }
    return hashes;
}

typedef struct vertex_key {
    uint64_t deformation;
    float position[3];
    uint32_t padding;
} vertex_key;

/* Sets each vertex's entry to the first vertex that equals it. */
static bool find_equals(kiln_arena *arena, const kiln_mesh *mesh, uint32_t *first)
{
    const uint64_t *hashes = hash_deformations(arena, mesh);
    vertex_key *keys = kiln_alloc(arena, mesh->vertex_count, sizeof *keys);
    kiln_table known = {0};
    if (!hashes || !keys) {
        return false;
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const float *position = mesh->positions + 3 * (size_t)v;
        keys[v] = (vertex_key){
            hashes[v], {position[0] + 0.0F, position[1] + 0.0F, position[2] + 0.0F}, 0};
        uint32_t *found = kiln_table_at(arena, &known, KILN_KEY_OF(keys[v]));
        if (!found) {
            return false;
        }
        first[v] = *found = *found == KILN_NONE ? v : *found;
    }
    return true;
}

static void sort_three(uint32_t values[3])
{
    static const size_t pairs[][2] = {{0, 1}, {1, 2}, {0, 1}};
    for (size_t i = 0; i < 3; i++) {
        uint32_t a = values[pairs[i][0]];
        uint32_t b = values[pairs[i][1]];
        values[pairs[i][0]] = a < b ? a : b;
        values[pairs[i][1]] = a < b ? b : a;
    }
}

/* A two-sided surface has two triangles on the same positions, and Blender deletes one of those if
 * they share their control points. This marks the second one's vertices. */
static bool mark_doubled_faces(kiln_arena *arena, const kiln_mesh *mesh, const uint32_t *first,
                               bool *stays_apart)
{
    kiln_table known = {0};
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *primitive = &mesh->primitives[p];
        size_t end = primitive->topology == KILN_TRIANGLES
                         ? (size_t)primitive->first_index + primitive->index_count
                         : 0;
        for (size_t i = primitive->first_index; i < end; i += 3) {
            uint32_t key[] = {first[mesh->indices[i]], first[mesh->indices[i + 1]],
                              first[mesh->indices[i + 2]]};
            sort_three(key);
            uint32_t *seen = kiln_table_at_copy(arena, &known, KILN_KEY_OF(key));
            if (!seen) {
                return false;
            }
            for (size_t k = 0; *seen != KILN_NONE && k < 3; k++) {
                stays_apart[mesh->indices[i + k]] = true;
            }
            *seen = 1;
        }
    }
    return true;
}

bool kiln_fbx_find_control_points(kiln_arena *arena, const kiln_mesh *mesh, fbx_control_points *out)
{
    uint32_t *points = kiln_alloc(arena, mesh->vertex_count, sizeof *points);
    uint32_t *vertices = kiln_alloc(arena, mesh->vertex_count, sizeof *vertices);
    kiln_arena tables = {.budget = arena->budget};
    bool *stays_apart = kiln_alloc_zeroed(&tables, mesh->vertex_count, sizeof *stays_apart);
    bool ok = points && vertices && stays_apart && find_equals(&tables, mesh, points);
    bool joins_any = false;
    for (uint32_t v = 0; ok && v < mesh->vertex_count; v++) {
        joins_any |= points[v] != v;
    }
    ok = ok && (!joins_any || mark_doubled_faces(&tables, mesh, points, stays_apart));
    *out = (fbx_control_points){points, vertices, 0};
    for (uint32_t v = 0; ok && v < mesh->vertex_count; v++) {
        if (points[v] == v || stays_apart[v]) {
            vertices[out->count] = v;
            points[v] = out->count++;
        } else {
            points[v] = points[points[v]];
        }
    }
    kiln_arena_free(&tables);
    return ok;
}
