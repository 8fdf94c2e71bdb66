/* Morph targets. One that moves few vertices goes to the builder as a sparse morph. */
#include "base/maths.h"
#include "formats/gltf/mesh_reader.h"
#include "scene/attributes.h"
#include "scene/store.h"

/* Scanning deltas is cheap beside keeping them, so it counts for this much less. */
enum { SCAN_DISCOUNT = 32 };

/* The dense deltas of the morph being read, by attribute. They are zero between morphs. */
typedef struct morph_scratch {
    float *deltas[KILN_ATTRIBUTE_COUNT];
    bool has[KILN_ATTRIBUTE_COUNT];
    uint32_t *moved;
} morph_scratch;

static gltf_item target_of(const gltf_vertex_set *set, size_t index)
{
    gltf_item target = set->primitive;
    target.json = kiln_json_at(kiln_json_member(target.json, "targets"), index);
    return target;
}

static bool unpack_target(gltf_mesh_reader *r, gltf_vertex_set *set, uint32_t index,
                          morph_scratch *scratch)
{
    gltf_item target = target_of(set, index);
    for (size_t kind = 0; kind < KILN_ATTRIBUTE_COUNT; kind++) {
        const kiln_attribute_desc *row = &kiln_attributes[kind];
        if (row->holder == KILN_IN_MORPH && kiln_json_member(target.json, row->gltf_name)) {
            scratch->has[kind] = true;
            if (!kiln_gltf_count_generated(r->gltf, 12 * (uint64_t)r->vertex_count / r->sets.count /
                                                        SCAN_DISCOUNT) ||
                !kiln_gltf_read_stream(r, set, target, row->gltf_name, 3, &scratch->deltas[kind],
                                       NULL)) {
                return false;
            }
        }
    }
    return kiln_gltf_read_custom(r, set, target, index);
}

static uint32_t list_moved(const gltf_mesh_reader *r, morph_scratch *scratch)
{
    const float *streams[KILN_ATTRIBUTE_COUNT];
    size_t stream_count = 0;
    for (size_t kind = 0; kind < KILN_ATTRIBUTE_COUNT; kind++) {
        if (scratch->has[kind]) {
            streams[stream_count++] = scratch->deltas[kind];
        }
    }
    uint32_t count = 0;
    for (size_t v = 0; stream_count && v < r->vertex_count; v++) {
        bool moves = false;
        for (size_t i = 0; i < stream_count; i++) {
            const float *delta = streams[i] + 3 * v;
            moves |= delta[0] != 0 || delta[1] != 0 || delta[2] != 0;
        }
        scratch->moved[count] = (uint32_t)v;
        count += moves;
    }
    return count;
}

/* Moves one stream's deltas from the scratch to the morph. Returns NULL on failure. */
static float *take_deltas(gltf_mesh_reader *r, const kiln_morph *morph, float **dense)
{
    float *deltas = *dense;
    if (!morph->sparse_vertices && deltas) {
        *dense = NULL;
        return deltas;
    }
    if (!morph->sparse_vertices) {
        return kiln_gltf_alloc_stream(r, 3);
    }
    size_t size = 3 * sizeof(float);
    r->vertex_size += r->gltf->scene->store->keeps_sparse_morphs ? 0 : size;
    if (!kiln_gltf_count_generated(r->gltf, 2 * (uint64_t)size * morph->sparse_count)) {
        return NULL;
    }
    float *sparse = kiln_alloc_zeroed(&r->arena, morph->sparse_count, size);
    for (size_t i = 0; sparse && deltas && i < morph->sparse_count; i++) {
        float *delta = deltas + 3 * (size_t)morph->sparse_vertices[i];
        memcpy(sparse + 3 * i, delta, size);
        memset(delta, 0, size);
    }
    return sparse;
}

static bool read_deltas(gltf_mesh_reader *r, uint32_t index, morph_scratch *scratch,
                        kiln_morph *morph)
{
    memset(scratch->has, 0, sizeof scratch->has);
    for (size_t i = 0; i < r->sets.count; i++) {
        if (!unpack_target(r, &r->sets.items[i], index, scratch)) {
            return false;
        }
    }
    uint32_t moved = list_moved(r, scratch);
    if (moved < r->vertex_count / 2) {
        morph->sparse_count = moved;
        morph->sparse_vertices = kiln_duplicate(&r->arena, scratch->moved, moved, sizeof(uint32_t));
        if (!morph->sparse_vertices) {
            return false;
        }
    }
    scratch->has[KILN_ATTRIBUTE_POSITION_DELTA] = true;
    for (size_t kind = 0; kind < KILN_ATTRIBUTE_COUNT; kind++) {
        if (scratch->has[kind]) {
            float *deltas = take_deltas(r, morph, &scratch->deltas[kind]);
            memcpy((char *)morph + kiln_attributes[kind].offset, (void *)&deltas, sizeof deltas);
            if (!deltas) {
                return false;
            }
        }
    }
    return true;
}

/* Early exporters of VRM put the names on the primitives. */
static const kiln_json *find_names(const gltf_mesh_reader *r)
{
    const kiln_json *names =
        kiln_gltf_inside(kiln_gltf_inside(r->mesh, "extras"), "targetNames").json;
    gltf_item extras = kiln_gltf_inside(r->sets.items[0].primitive, "extras");
    return names ? names : kiln_gltf_inside(extras, "targetNames").json;
}

bool kiln_gltf_read_morphs(gltf_mesh_reader *r)
{
    enum { TARGET_COST = 256 }; /* of one morph of one primitive, when it is written */
    size_t count = 0;
    for (size_t i = 0; i < r->sets.count; i++) {
        size_t length =
            kiln_json_length(kiln_gltf_inside(r->sets.items[i].primitive, "targets").json);
        count = length > count ? length : count;
    }
    if (!count) {
        return true;
    }
    const kiln_json *names = find_names(r);
    const kiln_json *weights = kiln_gltf_inside(r->mesh, "weights").json;
    morph_scratch scratch = {.moved = kiln_alloc(&r->arena, r->vertex_count, sizeof(uint32_t))};
    if (!scratch.moved ||
        !kiln_gltf_count_generated(r->gltf, (uint64_t)count * r->primitives.count * TARGET_COST)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *name = kiln_json_text(kiln_json_at(names, i));
        double weight = kiln_json_number(kiln_json_at(weights, i));
        kiln_morph morph = {.name = kiln_scene_text(r->gltf->scene, kiln_span_of(name)),
                            .weight = (float)kiln_clamp(weight, -1e30, 1e30)};
        if (!morph.name || !read_deltas(r, i, &scratch, &morph) ||
            !KILN_APPEND(&r->arena, &r->morphs, morph)) {
            return false;
        }
    }
    return true;
}
