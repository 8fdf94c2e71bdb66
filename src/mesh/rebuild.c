#include "mesh/rebuild.h"

#include "base/sizes.h"
#include "base/table.h"
#include "scene/attributes.h"
#include "scene/preserved.h"
#include "scene/store.h"

#include <math.h>

static const float NORMAL_STEPS = 512; /* normals that round alike are within 0.2 degrees */

/* Upper estimates of what meshoptimizer allocates, in bytes. */
enum { VERTEX_COST = 128, INDEX_COST = 32 };

typedef struct rebuilder {
    kiln_context *ctx;
    kiln_arena temporary;
    kiln_mesh mesh; /* the new one, whose streams are the old ones until the end */
    KILN_LIST(kiln_stream) streams;
    uint32_t *firsts;          /* by old vertex: the first that equals it */
    uint32_t *places;          /* by old vertex: KILN_NONE, except within renumber() */
    KILN_LIST(uint32_t) order; /* the old vertex of each new one */
} rebuilder;

/* Exporters leave noise in normals that would keep equal vertices apart. */
static void round_normal(char *bytes)
{
    float normal[3];
    memcpy(normal, bytes, sizeof normal);
    for (size_t k = 0; k < 3; k++) {
        normal[k] = (float)lroundf(normal[k] * NORMAL_STEPS);
    }
    memcpy(bytes, normal, sizeof normal);
}

/* Gives new classes to the vertices that a sparse stream moves, so that two vertices share a class
 * only while their deltas have been equal in every stream. */
static bool refine_classes(kiln_budget *budget, const kiln_stream *stream, uint64_t *classes,
                           uint64_t *class_count)
{
    struct {
        uint64_t old_class;
        uint32_t delta[4];
    } key = {0};
    kiln_arena arena = {.budget = budget};
    kiln_table known = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < stream->count; i++) {
        key.old_class = classes[stream->vertices[i]];
        memcpy(key.delta, (const char *)stream->data + i * stream->size, stream->size);
        if (key.delta[0] | key.delta[1] | key.delta[2]) {
            uint32_t *first = kiln_table_at_copy(&arena, &known, KILN_KEY_OF(key));
            ok = first != NULL;
            if (ok) {
                *first = *first == KILN_NONE ? i : *first;
                classes[stream->vertices[i]] = *class_count + *first;
            }
        }
    }
    *class_count += stream->count;
    kiln_arena_free(&arena);
    return ok;
}

/* Lists the streams whose values make up a vertex's key. One stream of classes stands for all the
 * sparse morphs. */
static bool list_key_streams(rebuilder *r)
{
    uint64_t *classes = NULL;
    uint64_t class_count = 1;
    for (kiln_stream stream = {0}; kiln_next_stream(&r->mesh, &stream);) {
        if (!stream.vertices) {
            if (!KILN_APPEND(&r->temporary, &r->streams, stream)) {
                return false;
            }
            continue;
        }
        if (!classes) {
            classes = kiln_alloc_zeroed(&r->temporary, r->mesh.vertex_count, sizeof *classes);
        }
        if (!classes || !refine_classes(r->temporary.budget, &stream, classes, &class_count)) {
            return false;
        }
    }
    kiln_stream sparse = {.kind = KILN_ATTRIBUTE_CUSTOM, .size = sizeof *classes, .data = classes};
    return !classes || KILN_APPEND(&r->temporary, &r->streams, sparse);
}

/* meshoptimizer's own welding takes at most 16 streams, which a few morphs exceed. */
static bool weld(rebuilder *r)
{
    if (!list_key_streams(r)) {
        return false;
    }
    kiln_arena arena = {.budget = r->temporary.budget};
    kiln_table known = {0};
    size_t size = 0;
    for (size_t i = 0; i < r->streams.count; i++) {
        size += r->streams.items[i].size;
    }
    char *row = kiln_alloc(&arena, r->mesh.vertex_count, size);
    bool ok = row != NULL;
    for (uint32_t v = 0; ok && v < r->mesh.vertex_count; v++) {
        kiln_span key = {row, size};
        for (size_t i = 0; i < r->streams.count; i++) {
            const kiln_stream *stream = &r->streams.items[i];
            memcpy(row, (const char *)stream->data + v * stream->size, stream->size);
            if (stream->kind == KILN_ATTRIBUTE_NORMAL) {
                round_normal(row);
            }
            row += stream->size;
        }
        uint32_t *first = kiln_table_at(&arena, &known, key);
        ok = first != NULL;
        if (ok) {
            r->firsts[v] = *first = *first == KILN_NONE ? v : *first;
        }
    }
    kiln_arena_free(&arena);
    return ok;
}

/* Replaces each index by `base` plus its place in `used`, and returns how many are used.
 * `old_vertices` gives the old vertex for an index. */
static size_t renumber(const rebuilder *r, uint32_t *indices, size_t count,
                       const uint32_t *old_vertices, uint32_t base, uint32_t *used)
{
    uint32_t used_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = old_vertices[indices[i]];
        if (r->places[vertex] == KILN_NONE) {
            r->places[vertex] = used_count;
            used[used_count++] = vertex;
        }
        indices[i] = base + r->places[vertex];
    }
    for (size_t i = 0; i < used_count; i++) {
        r->places[used[i]] = KILN_NONE;
    }
    return used_count;
}

/* meshoptimizer allocates by itself and cannot report a failure, so that much is allocated
 * and freed first. */
static bool has_room(const rebuilder *r, const kiln_patch *patch)
{
    kiln_arena trial = {.budget = r->temporary.budget};
    uint64_t size =
        (uint64_t)patch->vertex_count * VERTEX_COST + (uint64_t)patch->index_count * INDEX_COST;
    bool ok = kiln_alloc(&trial, kiln_saturated_size(size), 1) != NULL;
    kiln_arena_free(&trial);
    return ok;
}

static bool rebuild_primitives(rebuilder *r, const kiln_mesh *old, kiln_patch_edit *edit,
                               const void *user)
{
    uint32_t *vertices = kiln_alloc(&r->temporary, old->vertex_count, sizeof *vertices);
    r->mesh.index_count = 0;
    for (uint32_t i = 0; vertices && i < old->primitive_count; i++) {
        kiln_primitive *primitive = &r->mesh.primitives[i];
        kiln_patch patch = {old, vertices, 0, r->mesh.indices + r->mesh.index_count,
                            primitive->index_count};
        memcpy(patch.indices, old->indices + primitive->first_index,
               patch.index_count * sizeof *patch.indices);
        patch.vertex_count = renumber(r, patch.indices, patch.index_count, r->firsts, 0, vertices);
        if ((primitive->topology == KILN_TRIANGLES &&
             !(has_room(r, &patch) && edit(r->ctx, &patch, user))) ||
            !KILN_RESERVE(&r->temporary, &r->order, patch.vertex_count)) {
            return false;
        }
        r->order.count += renumber(r, patch.indices, patch.index_count, vertices,
                                   (uint32_t)r->order.count, r->order.items + r->order.count);
        primitive->first_index = r->mesh.index_count;
        primitive->index_count = (uint32_t)patch.index_count;
        r->mesh.index_count += primitive->index_count;
    }
    return vertices != NULL;
}

bool kiln_rebuild_mesh(kiln_context *ctx, kiln_scene *scene, kiln_mesh *mesh, kiln_patch_edit *edit,
                       const void *user)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    size_t index_count = 0; /* primitives may overlap */
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        index_count += mesh->primitives[i].index_count;
    }
    if (index_count >= UINT32_MAX) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "the mesh \"%.200s\" draws more than 4 billion indices", mesh->name);
    }
    rebuilder r = {.ctx = ctx, .temporary = {.budget = arena->budget}, .mesh = *mesh};
    r.mesh.indices = kiln_alloc(arena, index_count, sizeof *mesh->indices);
    r.mesh.outlines = NULL;
    r.firsts = kiln_alloc(&r.temporary, mesh->vertex_count, sizeof *r.firsts);
    r.places = kiln_alloc(&r.temporary, mesh->vertex_count, sizeof *r.places);
    bool ok = r.mesh.indices && r.firsts && r.places && kiln_copy_mesh_lists(arena, &r.mesh);
    if (ok) {
        memset(r.places, 0xFF, mesh->vertex_count * sizeof *r.places);
        ok = weld(&r) && rebuild_primitives(&r, mesh, edit, user) &&
             kiln_gather_vertices(arena, &r.mesh, r.order.items, (uint32_t)r.order.count);
    }
    if (ok) {
        *mesh = r.mesh;
        kiln_mark_element_changed(KILN_ELEMENT_MESH, mesh, KILN_CHANGED_VERTICES);
    }
    kiln_arena_free(&r.temporary);
    return ok;
}
