#include "scene/morphs.h"

#include "scene/attributes.h"

#include <stdlib.h>

/* The new vertices of each old one, as linked lists. */
typedef struct renumbering {
    kiln_arena scratch;
    uint32_t vertex_count;
    uint32_t *first;           /* by old vertex */
    uint32_t *next;            /* by new vertex */
    KILN_LIST(uint64_t) pairs; /* a new vertex in the high half, and an old delta in the low one */
} renumbering;

const float *kiln_dense_deltas(const kiln_mesh *mesh, const kiln_morph *morph, const float *deltas,
                               float *scratch)
{
    if (!morph->sparse_vertices) {
        return deltas;
    }
    memset(scratch, 0, mesh->vertex_count * sizeof(float[3]));
    for (size_t i = 0; i < morph->sparse_count; i++) {
        memcpy(scratch + 3 * kiln_delta_vertex(morph, i), deltas + 3 * i, sizeof(float[3]));
    }
    return scratch;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool list_pairs(renumbering *r, const kiln_morph *morph)
{
    bool is_sorted = true;
    r->pairs.count = 0;
    for (uint32_t i = 0; i < morph->sparse_count; i++) {
        for (uint32_t v = r->first[morph->sparse_vertices[i]]; v != KILN_NONE; v = r->next[v]) {
            uint64_t pair = (uint64_t)v << 32 | i;
            is_sorted &= !r->pairs.count || r->pairs.items[r->pairs.count - 1] < pair;
            if (!KILN_APPEND(&r->scratch, &r->pairs, pair)) {
                return false;
            }
        }
    }
    if (!is_sorted) {
        qsort(r->pairs.items, r->pairs.count, sizeof(uint64_t), ascending);
    }
    return true;
}

static uint32_t vertex_of_pair(const renumbering *r, size_t pair)
{
    return (uint32_t)(r->pairs.items[pair] >> 32);
}

static bool repeats_vertex(const renumbering *r, size_t pair)
{
    return pair && vertex_of_pair(r, pair) == vertex_of_pair(r, pair - 1);
}

static void fill_deltas(const renumbering *r, const float *from, float *to, bool is_sparse)
{
    for (size_t i = 0, distinct = 0; i < r->pairs.count; i++) {
        bool repeats = repeats_vertex(r, i);
        distinct += !repeats;
        const float *delta = from + 3 * (r->pairs.items[i] & UINT32_MAX);
        float *out = to + 3 * (is_sparse ? distinct - 1 : vertex_of_pair(r, i));
        for (size_t k = 0; k < 3; k++) {
            out[k] = repeats ? out[k] + delta[k] : delta[k];
        }
    }
}

static bool renumber_morph(renumbering *r, kiln_arena *arena, kiln_morph *morph, bool stay_sparse)
{
    if (!list_pairs(r, morph)) {
        return false;
    }
    uint32_t count = 0;
    uint32_t *vertices = stay_sparse ? kiln_alloc(arena, r->pairs.count, sizeof *vertices) : NULL;
    if (stay_sparse && !vertices) {
        return false;
    }
    for (size_t i = 0; stay_sparse && i < r->pairs.count; i++) {
        count += !repeats_vertex(r, i);
        vertices[count - 1] = vertex_of_pair(r, i);
    }
    morph->sparse_vertices = vertices;
    morph->sparse_count = count;
    const kiln_mesh holder = {.vertex_count = r->vertex_count, .morph_count = 1, .morphs = morph};
    for (kiln_stream stream = {0}; kiln_next_stream(&holder, &stream);) {
        float *deltas = kiln_alloc_zeroed(arena, stream.count, stream.size);
        if (!deltas) {
            return false;
        }
        fill_deltas(r, stream.data, deltas, stay_sparse);
        kiln_set_stream(&stream, deltas);
    }
    return true;
}

static bool link_vertices(renumbering *r, uint32_t source_count, const uint32_t *sources)
{
    r->first = kiln_alloc(&r->scratch, source_count, sizeof *r->first);
    r->next = kiln_alloc(&r->scratch, r->vertex_count, sizeof *r->next);
    if (!r->first || !r->next) {
        return false;
    }
    memset(r->first, 0xFF, source_count * sizeof *r->first);
    for (uint32_t v = r->vertex_count; v-- > 0;) {
        r->next[v] = r->first[sources[v]];
        r->first[sources[v]] = v;
    }
    return true;
}

bool kiln_renumber_sparse_morphs(kiln_arena *arena, kiln_morph *morphs, uint32_t morph_count,
                                 uint32_t source_count, const uint32_t *sources,
                                 uint32_t vertex_count, bool stay_sparse)
{
    renumbering r = {.scratch = {.budget = arena->budget}, .vertex_count = vertex_count};
    bool ok = true;
    for (uint32_t i = 0; ok && i < morph_count; i++) {
        if (morphs[i].sparse_vertices) {
            ok = (r.first || link_vertices(&r, source_count, sources)) &&
                 renumber_morph(&r, arena, &morphs[i], stay_sparse);
        }
    }
    kiln_arena_free(&r.scratch);
    return ok;
}
