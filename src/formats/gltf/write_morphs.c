/* The morph targets of primitives. */
#include "formats/gltf/writer.h"
#include "scene/morphs.h"

#include <math.h>

/* The deltas of one stream of a morph that lie in a primitive's range of vertices. */
typedef struct delta_range {
    const float *values;
    const uint32_t *vertices; /* of each value; NULL if they are dense */
    size_t value_count;
    size_t first;
    size_t count;
} delta_range;

static bool is_zero(const float v[3])
{
    return v[0] == 0 && v[1] == 0 && v[2] == 0;
}

static size_t deltas_below(const kiln_morph *morph, size_t vertex)
{
    size_t low = 0;
    size_t high = morph->sparse_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (morph->sparse_vertices[middle] < vertex) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static delta_range range_of(const kiln_morph *morph, const float *deltas, size_t first,
                            size_t count)
{
    if (!morph->sparse_vertices) {
        return (delta_range){deltas + 3 * first, NULL, count, first, count};
    }
    size_t start = deltas_below(morph, first);
    return (delta_range){deltas + 3 * start, morph->sparse_vertices + start,
                         deltas_below(morph, first + count) - start, first, count};
}

static void put_sparse_part(gltf_writer *gltf, const char *key, const void *data, size_t size)
{
    gltf_slice slice =
        kiln_gltf_add_to_pool(gltf, (gltf_pool){.use = GLTF_SPARSE_POOL}, data, size);
    kiln_json_object(&gltf->accessors.json, key);
    kiln_json_integer(&gltf->accessors.json, "bufferView", slice.view);
    kiln_json_integer(&gltf->accessors.json, "byteOffset", slice.offset);
}

/* Lists at least one vertex, because not every loader takes an empty list. */
static void put_sparse(gltf_writer *gltf, const delta_range *range, size_t moved)
{
    kiln_buffer *json = &gltf->accessors.json;
    size_t count = moved ? moved : 1;
    size_t index_size = gltf->is_for_web && range->count <= UINT16_MAX ? 2 : 4;
    char *indices = kiln_gltf_alloc(gltf, count, index_size);
    float *values = kiln_gltf_alloc_zeroed(gltf, 3 * count, sizeof *values);
    if (!indices || !values) {
        return;
    }
    memcpy(indices, &(uint32_t){(uint32_t)range->count - 1}, index_size);
    for (size_t i = 0, next = 0; next < moved; i++) {
        if (!is_zero(range->values + 3 * i)) {
            uint32_t vertex = (uint32_t)(range->vertices ? range->vertices[i] - range->first : i);
            memcpy(indices + next * index_size, &vertex, index_size);
            memcpy(values + 3 * next++, range->values + 3 * i, 3 * sizeof *values);
        }
    }
    kiln_json_object(json, "sparse");
    kiln_json_integer(json, "count", count);
    put_sparse_part(gltf, "indices", indices, count * index_size);
    kiln_json_integer(json, "componentType",
                      index_size == 2 ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT);
    kiln_json_end_object(json);
    put_sparse_part(gltf, "values", values, 3 * count * sizeof *values);
    kiln_json_end_object(json);
    kiln_json_end_object(json);
}

static gltf_array dense_array(gltf_writer *gltf, const delta_range *range, gltf_quantity quantity)
{
    if (!range->vertices) {
        return kiln_gltf_vertex_array(gltf, quantity, range->values, range->count);
    }
    float *dense = kiln_gltf_alloc_zeroed(gltf, range->count, 3 * sizeof *dense);
    if (!dense) {
        return kiln_gltf_float_array(NULL, 3);
    }
    for (size_t i = 0; i < range->value_count; i++) {
        memcpy(dense + 3 * (range->vertices[i] - range->first), range->values + 3 * i,
               3 * sizeof *dense);
    }
    gltf_array array = kiln_gltf_vertex_array(gltf, quantity, dense, range->count);
    if (array.data != dense) {
        kiln_release(gltf->scratch, dense, range->count * 3 * sizeof *dense);
    }
    return array;
}

static void find_delta_bounds(const delta_range *range, float bounds[6])
{
    memset(bounds, 0, 6 * sizeof *bounds);
    if (range->value_count) {
        kiln_gltf_find_bounds(range->values, range->value_count, bounds);
    }
    for (size_t k = 0; range->value_count < range->count && k < 3; k++) {
        bounds[k] = fminf(bounds[k], 0);
        bounds[3 + k] = fmaxf(bounds[3 + k], 0);
    }
}

/* Most morphs move a small part of their mesh, and are then stored sparsely. Compression does
 * better than that on all but the emptiest. */
static uint32_t add_deltas(gltf_writer *gltf, delta_range range, gltf_quantity quantity,
                           bool has_bounds)
{
    float bounds[6];
    size_t count = range.count;
    size_t moved = 0;
    for (size_t i = 0; i < range.value_count; i++) {
        moved += !is_zero(range.values + 3 * i);
    }
    find_delta_bounds(&range, bounds);
    if (2 * moved + 16 > count || (gltf->compresses && 64 * moved > count)) {
        gltf_array array = dense_array(gltf, &range, quantity);
        gltf_slice slice = kiln_gltf_add_vertices(gltf, GLTF_MORPH_POOL, array, count,
                                                  array.component != GLTF_FLOAT);
        gltf_accessor dense = kiln_gltf_accessor_of(slice.view, slice.offset, array, count);
        dense.bounds = has_bounds ? bounds : NULL;
        return kiln_gltf_add_accessor(gltf, dense);
    }
    gltf_accessor zeros =
        kiln_gltf_accessor_of(KILN_NONE, 0, kiln_gltf_float_array(NULL, 3), count);
    zeros.bounds = has_bounds ? bounds : NULL;
    if (!moved && gltf->is_for_web) {
        return kiln_gltf_add_accessor(gltf, zeros);
    }
    uint32_t index = kiln_gltf_begin_accessor(gltf, zeros);
    put_sparse(gltf, &range, moved);
    kiln_json_end_object(&gltf->accessors.json);
    return index;
}

static void put_deltas(const gltf_mesh_writer *w, const kiln_morph *morph)
{
    for (kiln_attribute_kind kind = 0; kind < KILN_ATTRIBUTE_COUNT; kind++) {
        const kiln_attribute_desc *row = &kiln_attributes[kind];
        const float *deltas = NULL;
        if (row->holder == KILN_IN_MORPH) {
            memcpy((void *)&deltas, (const char *)morph + row->offset, sizeof deltas);
        }
        if (deltas && kiln_gltf_primitive_has(w, row->gltf_name)) {
            delta_range range = range_of(morph, deltas, w->first, w->count);
            kiln_json_integer(&w->gltf->json, row->gltf_name,
                              add_deltas(w->gltf, range, kiln_gltf_quantity_of(w, kind),
                                         kind == KILN_ATTRIBUTE_POSITION_DELTA));
        }
    }
}

void kiln_gltf_put_targets(const gltf_mesh_writer *w)
{
    kiln_buffer *json = &w->gltf->json;
    size_t next = w->first_morph_stream;
    kiln_json_array(json, "targets");
    for (uint32_t i = 0; i < w->mesh->morph_count; i++) {
        kiln_json_object(json, NULL);
        put_deltas(w, &w->mesh->morphs[i]);
        for (; next < w->streams.count && w->streams.items[next].morph == i; next++) {
            kiln_gltf_put_stream(w, &w->streams.items[next], NULL);
        }
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, ']');
}

void kiln_gltf_put_morphs_and_extras(gltf_writer *gltf, const kiln_mesh *mesh)
{
    kiln_buffer *json = &gltf->json;
    const kiln_json *extras = kiln_gltf_parse_extras(gltf, mesh->metadata.extras);
    kiln_json_array(json, "weights");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_json_float(json, NULL, mesh->morphs[i].weight);
    }
    kiln_json_end_optional(json, ']');
    if (!mesh->morph_count || (extras && extras->type != KILN_JSON_OBJECT)) {
        kiln_json_put(json, "extras", extras);
        return;
    }
    kiln_json_object(json, "extras");
    kiln_json_array(json, "targetNames");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_json_string(json, NULL, mesh->morphs[i].name);
    }
    kiln_json_end_array(json);
    for (size_t i = 0; i < kiln_json_member_count(extras); i++) {
        if (strcmp(extras->items[i].key, "targetNames") != 0) {
            kiln_json_put(json, extras->items[i].key, &extras->items[i]);
        }
    }
    kiln_json_end_object(json);
}
