/* Corners become one vertex if they share a position index and their other attributes are equal.
 * Equal positions under different indices stay apart: skins and morphs may tell them apart. */
#include "base/table.h"
#include "mesh/steps.h"

/* A position's vertices form a chain. Past this length a hash table takes over. */
enum { MAX_CHAIN_LENGTH = 12, MAX_ATTRIBUTES = 4 + KILN_MAX_UV_SETS };

typedef struct attribute {
    kiln_attribute_source source;
    size_t width;
} attribute;

typedef struct welder {
    kiln_arena *arena;
    kiln_welded *out;
    uint32_t *first;          /* by position */
    KILN_LIST(uint32_t) next; /* by vertex; filled only as far as chains need */
    kiln_table overflow;
    attribute attributes[MAX_ATTRIBUTES];
    size_t attribute_count;
} welder;

static void list_attributes(welder *weld)
{
    const kiln_primitive_desc *part = weld->out->part;
    attribute all[MAX_ATTRIBUTES] = {{part->normals, 3},
                                     {part->tangents, 3},
                                     {part->bitangents, 3},
                                     {part->colors, part->colors_have_alpha ? 4 : 3}};
    for (size_t set = 0; set < KILN_MAX_UV_SETS; set++) {
        all[MAX_ATTRIBUTES - KILN_MAX_UV_SETS + set] = (attribute){part->uvs[set], 2};
    }
    for (size_t i = 0; i < MAX_ATTRIBUTES; i++) {
        if (all[i].source.values) {
            weld->attributes[weld->attribute_count++] = all[i];
        }
    }
}

KILN_INLINED bool have_equal_values(const welder *weld, const uint32_t *a, const uint32_t *b)
{
    for (const attribute *each = weld->attributes; each < weld->attributes + weld->attribute_count;
         each++) {
        size_t i = a[each->source.slot];
        size_t k = b[each->source.slot];
        if (i == k) {
            continue;
        }
        if (i == KILN_NONE || k == KILN_NONE) {
            return false;
        }
        /* Every attribute has 2 to 4 components, and comparing one twice is cheaper than a loop. */
        const float *first = each->source.values + i * each->source.stride;
        const float *second = each->source.values + k * each->source.stride;
        size_t last = each->width - 1;
        if (first[0] != second[0] || first[1] != second[1] || first[last] != second[last] ||
            first[last - 1] != second[last - 1]) {
            return false;
        }
    }
    return true;
}

/* Returns the new vertex, or KILN_NONE without memory. */
static inline uint32_t add_vertex(welder *weld, const uint32_t *corner, size_t slot_count)
{
    kiln_welded *out = weld->out;
    if (!KILN_RESERVE(weld->arena, &out->corners, slot_count)) {
        return KILN_NONE;
    }
    for (size_t i = 0; i < slot_count; i++) {
        out->corners.items[out->corners.count + i] = corner[i];
    }
    out->corners.count += slot_count;
    return (uint32_t)out->vertex_count++;
}

static uint32_t find_in_overflow(welder *weld, const uint32_t *corner)
{
    uint32_t words[1 + 5 * MAX_ATTRIBUTES] = {corner[weld->out->part->position_slot]};
    size_t size = 1;
    for (const attribute *each = weld->attributes; each < weld->attributes + weld->attribute_count;
         each++) {
        words[size++] = kiln_corner_has(&each->source, corner);
        memcpy(words + size, kiln_attribute_source_at(&each->source, corner),
               each->width * sizeof(float));
        size += each->width;
    }
    kiln_span key = {(const char *)words, size * sizeof *words};
    uint32_t *vertex = kiln_table_at_copy(weld->arena, &weld->overflow, key);
    if (vertex && *vertex == KILN_NONE) {
        *vertex = add_vertex(weld, corner, weld->out->part->slot_count);
    }
    return vertex ? *vertex : KILN_NONE;
}

/* For a corner whose values differ from those of its position's first vertex. */
__attribute__((noinline)) static uint32_t find_by_value(welder *weld, const uint32_t *corner,
                                                        uint32_t vertex)
{
    const kiln_primitive_desc *part = weld->out->part;
    for (size_t length = 1;; length++) {
        if (length == MAX_CHAIN_LENGTH) {
            return find_in_overflow(weld, corner);
        }
        while (weld->next.count <= vertex) {
            if (!KILN_APPEND(weld->arena, &weld->next, KILN_NONE)) {
                return KILN_NONE;
            }
        }
        if (weld->next.items[vertex] == KILN_NONE) {
            return weld->next.items[vertex] = add_vertex(weld, corner, part->slot_count);
        }
        vertex = weld->next.items[vertex];
        const uint32_t *other = weld->out->corners.items + (size_t)vertex * part->slot_count;
        if (have_equal_values(weld, corner, other)) {
            return vertex;
        }
    }
}

/* Always inlined, so that the common slot counts get loops of their own. */
KILN_INLINED bool weld_corners(welder *weld, const kiln_slice *slice, size_t slot_count)
{
    const uint32_t *corner = slice->run.corners;
    uint32_t position_slot = slice->part->position_slot;
    uint32_t first_vertex = weld->out->first_vertex;
    uint32_t *first = weld->first;
    uint32_t *vertices = slice->vertices;
    for (size_t i = 0, count = slice->corner_count; i < count; i++, corner += slot_count) {
        uint32_t vertex = first[corner[position_slot]];
        if (vertex == KILN_NONE) {
            vertex = first[corner[position_slot]] = add_vertex(weld, corner, slot_count);
        } else {
            const uint32_t *other = weld->out->corners.items + (size_t)vertex * slot_count;
            uint32_t differences = 0;
            for (size_t k = 0; k < slot_count; k++) {
                differences |= corner[k] ^ other[k];
            }
            if (differences && !have_equal_values(weld, corner, other)) {
                vertex = find_by_value(weld, corner, vertex);
            }
        }
        if (vertex == KILN_NONE) {
            return false;
        }
        vertices[i] = first_vertex + vertex;
    }
    return true;
}

static bool weld_slice(welder *weld, const kiln_slice *slice)
{
    switch (slice->part->slot_count) {
    case 2:
        return weld_corners(weld, slice, 2);
    case 3:
        return weld_corners(weld, slice, 3);
    default:
        return weld_corners(weld, slice, slice->part->slot_count);
    }
}

typedef struct renumbering {
    const kiln_welded *welded;
    const uint32_t *first;
} renumbering;

static void renumber_slice(void *shared, size_t index)
{
    const renumbering *job = shared;
    const kiln_slice *slice = &job->welded->slices[index];
    uint32_t first_vertex = job->welded->first_vertex;
    for (size_t i = 0, count = slice->corner_count; i < count; i++) {
        slice->vertices[i] = first_vertex + job->first[slice->run.corners[i]];
    }
}

/* With one index a corner there is nothing to compare, and vertices keep the file's order. */
static bool weld_in_order(kiln_context *ctx, welder *weld, uint32_t position_count)
{
    kiln_welded *out = weld->out;
    uint32_t *first = weld->first;
    for (size_t s = 0; s < out->slice_count; s++) {
        const kiln_slice *slice = &out->slices[s];
        for (size_t i = 0, count = slice->corner_count; i < count; i++) {
            first[slice->run.corners[i]] = 0;
        }
    }
    for (uint32_t position = 0; position < position_count; position++) {
        if (first[position] == 0) {
            first[position] = add_vertex(weld, &position, 1);
            if (first[position] == KILN_NONE) {
                return false;
            }
        }
    }
    return kiln_run_tasks(ctx, "welding", out->slice_count, renumber_slice,
                          &(renumbering){out, first});
}

bool kiln_weld(kiln_arena *arena, const kiln_builder *builder, const kiln_mesh_desc *desc,
               kiln_welded *welded)
{
    const kiln_primitive_desc *part = welded->part;
    welder weld = {.arena = arena, .out = welded, .first = builder->by_position};
    size_t corner_count = 0;
    list_attributes(&weld);
    for (size_t i = 0; i < welded->slice_count; i++) {
        corner_count += welded->slices[i].corner_count;
    }
    size_t expected = corner_count < desc->position_count ? corner_count : desc->position_count;
    bool ok = KILN_RESERVE(arena, &welded->corners, expected * part->slot_count);

    /* A small part of a large file cannot afford a walk over all positions. */
    if (part->slot_count == 1 &&
        (desc->keeps_vertex_order || desc->position_count <= 4 * corner_count)) {
        ok = ok && weld_in_order(builder->ctx, &weld, desc->position_count);
    } else {
        for (size_t i = 0; ok && i < welded->slice_count; i++) {
            ok = weld_slice(&weld, &welded->slices[i]);
        }
    }
    for (size_t i = part->position_slot; i < welded->corners.count; i += part->slot_count) {
        weld.first[welded->corners.items[i]] = KILN_NONE;
    }
    KILN_RELEASE_LIST(arena, &weld.next);
    return ok;
}
