#include "mesh/split.h"

#include "base/table.h"
#include "scene/attributes.h"
#include "scene/outlines.h"

typedef struct splitter {
    kiln_arena *scratch;
    uint32_t *first;                     /* by old vertex: its first new one */
    kiln_table later;                    /* by old vertex and group: its other new ones */
    KILN_LIST(uint32_t) sources, groups; /* by new vertex */
} splitter;

/* Returns KILN_NONE without memory. */
static uint32_t find_vertex(splitter *s, uint32_t source, uint32_t group)
{
    uint32_t *vertex = &s->first[source];
    if (*vertex < s->groups.count && s->groups.items[*vertex] != group) {
        const uint32_t key[] = {source, group};
        vertex = kiln_table_at_copy(s->scratch, &s->later, KILN_KEY_OF(key));
    }
    if (vertex && *vertex == KILN_NONE && KILN_APPEND(s->scratch, &s->sources, source) &&
        KILN_APPEND(s->scratch, &s->groups, group)) {
        *vertex = (uint32_t)s->sources.count - 1;
    }
    return vertex ? *vertex : KILN_NONE;
}

/* The indices are not edited in place, since the meshes of a scene file may share them. */
uint32_t *kiln_split_vertices(kiln_arena *arena, kiln_arena *scratch, kiln_mesh *mesh,
                              const uint32_t *groups)
{
    splitter s = {.scratch = scratch,
                  .first = kiln_alloc(scratch, mesh->vertex_count, sizeof *s.first)};
    uint32_t *indices = kiln_alloc(arena, mesh->index_count, sizeof *indices);
    if (!s.first || !indices) {
        return NULL;
    }
    memset(s.first, 0xFF, mesh->vertex_count * sizeof *s.first);
    for (size_t i = 0; i < mesh->index_count; i++) {
        indices[i] = find_vertex(&s, mesh->indices[i], groups[i]);
        if (indices[i] == KILN_NONE) {
            return NULL;
        }
    }
    if (!kiln_renumber_outlines(arena, mesh, indices, s.first)) {
        return NULL;
    }
    mesh->indices = indices;
    if (!kiln_copy_mesh_lists(arena, mesh) ||
        !kiln_gather_vertices(arena, mesh, s.sources.items, (uint32_t)s.sources.count)) {
        return NULL;
    }
    return s.groups.items;
}
