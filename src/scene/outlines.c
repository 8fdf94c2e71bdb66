#include "scene/outlines.h"

#include "scene/store.h"

#include <string.h>

kiln_outlines *kiln_create_outlines(kiln_arena *arena, const kiln_mesh *mesh)
{
    const kiln_outlines created = {
        .index_count = mesh->index_count,
        .indices = kiln_alloc(arena, mesh->index_count, sizeof(uint32_t)),
        .rings = kiln_alloc_zeroed(arena, mesh->index_count, sizeof(uint32_t)),
    };
    return created.indices && created.rings ? kiln_duplicate(arena, &created, 1, sizeof created)
                                            : NULL;
}

/* Mirroring a mesh swaps the last two corners of each triangle. */
static bool has_triangles(const uint32_t *indices, const uint32_t *cut, const kiln_face *face)
{
    size_t second = face->is_reversed ? 2 : 1;
    bool is_same = true;
    for (size_t i = 0; is_same && i < face->index_count; i += 3) {
        is_same = indices[i] == cut[i] && indices[i + 1] == cut[i + second] &&
                  indices[i + 2] == cut[i + 3 - second];
    }
    return is_same;
}

static bool has_vertices(const kiln_mesh *mesh, const kiln_face *face)
{
    bool has_all = true;
    for (size_t i = 0; i < face->size; i++) {
        has_all &= face->ring[i] < mesh->vertex_count;
    }
    return has_all;
}

/* Whether an unedited polygon starts at the mesh's index `first`, and ends by `end`. */
static bool find_polygon(const kiln_mesh *mesh, size_t first, size_t end, kiln_face *face)
{
    const kiln_outlines *outlines = mesh->outlines;
    if (first >= outlines->index_count || !(outlines->rings[first] & KILN_RING_START)) {
        return false;
    }
    uint32_t size = outlines->rings[first] & ~KILN_RING_START;
    *face = (kiln_face){outlines->rings + first + 1, size, 3 * (size - 2), false};
    if (face->index_count > end - first) {
        return false;
    }
    face->is_reversed = !has_triangles(mesh->indices + first, outlines->indices + first, face);
    return (!face->is_reversed ||
            has_triangles(mesh->indices + first, outlines->indices + first, face)) &&
           has_vertices(mesh, face);
}

kiln_face kiln_face_at(const kiln_mesh *mesh, const kiln_primitive *primitive, size_t at,
                       uint32_t max_size)
{
    size_t first = primitive->first_index;
    kiln_face face;
    if (mesh->outlines && primitive->topology == KILN_TRIANGLES &&
        find_polygon(mesh, first + at, first + primitive->index_count, &face) &&
        face.size <= max_size) {
        return face;
    }
    uint32_t size = kiln_corners_per_element(primitive->topology);
    return (kiln_face){mesh->indices + first + at, size, size, false};
}

bool kiln_copy_outlines(kiln_arena *arena, kiln_mesh *mesh)
{
    if (!mesh->outlines) {
        return true;
    }
    kiln_outlines copy = *mesh->outlines;
    copy.indices = kiln_duplicate(arena, copy.indices, copy.index_count, sizeof *copy.indices);
    copy.rings = kiln_duplicate(arena, copy.rings, copy.index_count, sizeof *copy.rings);
    mesh->outlines =
        copy.indices && copy.rings ? kiln_duplicate(arena, &copy, 1, sizeof copy) : NULL;
    return mesh->outlines != NULL;
}

static void renumber_polygon(const kiln_face *face, const uint32_t *before, const uint32_t *after,
                             uint32_t *new_vertices, uint32_t *ring)
{
    bool is_whole = true;
    for (size_t i = 0; i < face->index_count; i++) {
        new_vertices[before[i]] = after[i];
    }
    for (size_t i = 0; i < face->index_count; i++) {
        is_whole &= new_vertices[before[i]] == after[i];
    }
    for (uint32_t i = 0; i < face->size; i++) {
        is_whole &= new_vertices[face->ring[i]] < KILN_RING_START;
    }
    for (uint32_t i = 0; is_whole && i < face->size; i++) {
        ring[i + 1] = new_vertices[kiln_face_corner(face, i, false)];
    }
    ring[0] = is_whole ? face->size | KILN_RING_START : 0;
}

bool kiln_renumber_outlines(kiln_arena *arena, kiln_mesh *mesh, const uint32_t *indices,
                            uint32_t *new_vertices)
{
    if (!mesh->outlines) {
        return true;
    }
    kiln_outlines *renumbered = kiln_create_outlines(arena, mesh);
    if (!renumbered) {
        return false;
    }
    memcpy(renumbered->indices, indices, mesh->index_count * sizeof *indices);
    for (size_t i = 0; i < mesh->index_count; i++) {
        kiln_face face;
        if (find_polygon(mesh, i, mesh->index_count, &face)) {
            renumber_polygon(&face, mesh->indices + i, indices + i, new_vertices,
                             renumbered->rings + i);
        }
    }
    mesh->outlines = renumbered;
    return true;
}
