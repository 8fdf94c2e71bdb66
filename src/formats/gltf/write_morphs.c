/* The morph targets of primitives. */
#include "formats/gltf/writer.h"

static bool is_zero(const float v[3])
{
    return v[0] == 0 && v[1] == 0 && v[2] == 0;
}

static void put_sparse_part(gltf_writer *gltf, const char *key, const void *data, size_t size)
{
    size_t offset = kiln_gltf_add_to_pool(gltf, GLTF_SPARSE_POOL, data, size);
    kiln_json_object(&gltf->accessors.json, key);
    kiln_json_integer(&gltf->accessors.json, "bufferView", gltf->pools[GLTF_SPARSE_POOL]);
    kiln_json_integer(&gltf->accessors.json, "byteOffset", offset);
}

/* `moved` counts the vertices to list, and is at least 1: not every loader takes an empty one. */
static void put_sparse(gltf_writer *gltf, const float *deltas, size_t count, size_t moved)
{
    kiln_buffer *json = &gltf->accessors.json;
    uint32_t *indices = kiln_gltf_alloc(gltf, moved, sizeof *indices);
    float *values = kiln_gltf_alloc(gltf, 3 * moved, sizeof *values);
    for (size_t v = 0, next = 0; indices && values && next < moved; v++) {
        if (!is_zero(deltas + 3 * v) || v + 1 == count) {
            indices[next] = (uint32_t)v;
            memcpy(values + 3 * next++, deltas + 3 * v, 3 * sizeof *values);
        }
    }
    kiln_json_object(json, "sparse");
    kiln_json_integer(json, "count", moved);
    put_sparse_part(gltf, "indices", indices, moved * sizeof *indices);
    kiln_json_integer(json, "componentType", GLTF_UNSIGNED_INT);
    kiln_json_end_object(json);
    put_sparse_part(gltf, "values", values, 3 * moved * sizeof *values);
    kiln_json_end_object(json);
    kiln_json_end_object(json);
}

/* Most morphs move a small part of their mesh, and are then stored sparsely. Compression does
 * better than that on all but the emptiest. */
static uint32_t add_deltas(gltf_writer *gltf, const float *deltas, size_t count,
                           gltf_quantity quantity)
{
    float bounds[6];
    size_t moved = 0;
    for (size_t v = 0; v < count; v++) {
        moved += !is_zero(deltas + 3 * v);
    }
    kiln_gltf_find_bounds(deltas, count, bounds);
    gltf_accessor accessor = {
        KILN_NONE, 0, GLTF_FLOAT, 3, count, quantity == GLTF_GRID_DELTAS ? bounds : NULL, false};
    if (2 * moved + 16 > count || (gltf->compresses && 64 * moved > count)) {
        gltf_array array = kiln_gltf_vertex_array(gltf, quantity, deltas, count);
        accessor.component = array.component;
        accessor.normalized = array.normalized;
        accessor.view = kiln_gltf_add_vertex_view(gltf, array, count,
                                                  array.component == GLTF_FLOAT ? 0 : array.stride);
    }
    uint32_t index = kiln_gltf_begin_accessor(gltf, accessor);
    if (accessor.view == KILN_NONE) {
        put_sparse(gltf, deltas, count, moved ? moved : 1);
    }
    kiln_json_end_object(&gltf->accessors.json);
    return index;
}

void kiln_gltf_put_targets(gltf_writer *gltf, const kiln_mesh *mesh, size_t first, size_t count,
                           bool with_normals)
{
    kiln_buffer *json = &gltf->json;
    kiln_json_array(json, "targets");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const kiln_morph *morph = &mesh->morphs[i];
        kiln_json_object(json, NULL);
        kiln_json_integer(
            json, "POSITION",
            add_deltas(gltf, morph->position_deltas + 3 * first, count, GLTF_GRID_DELTAS));
        if (with_normals && morph->normal_deltas) {
            kiln_json_integer(
                json, "NORMAL",
                add_deltas(gltf, morph->normal_deltas + 3 * first, count, GLTF_NORMAL_DELTAS));
        }
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, ']');
}

void kiln_gltf_put_morph_list(kiln_buffer *json, const kiln_mesh *mesh)
{
    kiln_json_array(json, "weights");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_json_float(json, NULL, mesh->morphs[i].weight);
    }
    kiln_json_end_array(json);
    kiln_json_object(json, "extras");
    kiln_json_array(json, "targetNames");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_json_string(json, NULL, mesh->morphs[i].name);
    }
    kiln_json_end_array(json);
    kiln_json_end_object(json);
}
