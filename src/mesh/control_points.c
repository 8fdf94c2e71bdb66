/* Joins the vertices that only a seam of normals, UVs or colours keeps apart, so that the surface
 * is connected again for modelling and rigging. */
#include "mesh/control_points.h"

#include "base/table.h"
#include "scene/morphs.h"
#include "scene/outlines.h"

static const uint64_t HASH_START = 0xCBF29CE484222325U;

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

/* Gives each vertex a hash of its weights and deltas, and of its colour unless `colors` is NULL. */
static uint64_t *hash_vertices(kiln_arena *arena, const kiln_mesh *mesh, const float *colors)
{
    uint64_t *hashes = kiln_alloc(arena, mesh->vertex_count, sizeof *hashes);
    size_t width = mesh->influence_count;
    for (size_t v = 0; hashes && v < mesh->vertex_count; v++) {
        hashes[v] = colors ? mix(HASH_START, colors + 4 * v, sizeof(float[4])) : HASH_START;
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
    uint64_t hash;
    float position[3];
    uint32_t padding;
} vertex_key;

/* Sets each vertex's entry to the first vertex that equals it. */
static bool find_equals(kiln_arena *arena, const kiln_mesh *mesh, const float *colors,
                        uint32_t *first)
{
    const uint64_t *hashes = hash_vertices(arena, mesh, colors);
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

typedef struct face_checker {
    const uint32_t *first; /* by vertex, as find_equals() sets it */
    uint32_t *uses;        /* by first vertex; zero between faces */
    bool *stays_apart;
} face_checker;

/* The same for any order of the corners. The factors are those of SplitMix64. */
static uint64_t hash_face(const face_checker *c, const kiln_face *face)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < face->size; i++) {
        uint64_t hash = (c->first[face->ring[i]] + UINT64_C(1)) * 0x9E3779B97F4A7C15U;
        hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9U;
        hash = (hash ^ hash >> 27) * 0x94D049BB133111EBU;
        sum += hash ^ hash >> 31;
    }
    return sum;
}

static void mark_repeated_corners(const face_checker *c, const kiln_face *face)
{
    for (size_t i = 0; i < face->size; i++) {
        c->uses[c->first[face->ring[i]]]++;
    }
    for (size_t i = 0; i < face->size; i++) {
        c->stays_apart[face->ring[i]] |= c->uses[c->first[face->ring[i]]] > 1;
    }
    for (size_t i = 0; i < face->size; i++) {
        c->uses[c->first[face->ring[i]]] = 0;
    }
}

/* Blender deletes a polygon that has a control point twice, and a face that has the same ones as
 * another, as the back of a two-sided surface would. This marks the vertices that must not join. */
static bool check_faces(kiln_arena *arena, const kiln_mesh *mesh, const face_checker *c)
{
    kiln_table known = {0};
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *primitive = &mesh->primitives[p];
        for (size_t i = 0; primitive->topology == KILN_TRIANGLES && i < primitive->index_count;) {
            kiln_face face = kiln_face_at(mesh, primitive, i, UINT32_MAX);
            uint64_t key = hash_face(c, &face);
            uint32_t *seen = kiln_table_at_copy(arena, &known, KILN_KEY_OF(key));
            if (!seen) {
                return false;
            }
            for (size_t k = 0; *seen != KILN_NONE && k < face.size; k++) {
                c->stays_apart[face.ring[k]] = true;
            }
            if (face.size > 3) {
                mark_repeated_corners(c, &face);
            }
            *seen = 1;
            i += face.index_count;
        }
    }
    return true;
}

bool kiln_find_control_points(kiln_arena *arena, const kiln_mesh *mesh, bool have_colors,
                              kiln_control_points *out)
{
    uint32_t *points = kiln_alloc(arena, mesh->vertex_count, sizeof *points);
    uint32_t *vertices = kiln_alloc(arena, mesh->vertex_count, sizeof *vertices);
    kiln_arena tables = {.budget = arena->budget};
    bool *stays_apart = kiln_alloc_zeroed(&tables, mesh->vertex_count, sizeof *stays_apart);
    const face_checker checker = {
        points, kiln_alloc_zeroed(&tables, mesh->vertex_count, sizeof(uint32_t)), stays_apart};
    bool ok = points && vertices && stays_apart && checker.uses &&
              find_equals(&tables, mesh, have_colors ? mesh->colors : NULL, points);
    bool joins_any = false;
    for (uint32_t v = 0; ok && v < mesh->vertex_count; v++) {
        joins_any |= points[v] != v;
    }
    ok = ok && (!joins_any || check_faces(&tables, mesh, &checker));
    *out = (kiln_control_points){points, vertices, 0};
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
