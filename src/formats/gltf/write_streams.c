/* A mesh's vertex streams, from the table of attributes, as they are stored. */
#include "formats/gltf/writer.h"

#include <stdlib.h>

static void append_stream(gltf_mesh_writer *w, kiln_attribute_kind kind, gltf_stream stream)
{
    stream.slice = kiln_gltf_add_vertices(w->gltf, GLTF_VERTEX_POOL + (uint32_t)kind, stream.array,
                                          w->mesh->vertex_count, true);
    w->gltf->failed |= !stream.semantic || !KILN_APPEND(w->gltf->scratch, &w->streams, stream);
}

static gltf_stream stream_of(const gltf_mesh_writer *w, kiln_attribute_kind kind, uint32_t set,
                             gltf_array array)
{
    static const uint64_t missing_bits[KILN_ATTRIBUTE_COUNT] = {
        [KILN_ATTRIBUTE_NORMAL] = KILN_MISSING_NORMALS,
        [KILN_ATTRIBUTE_TANGENT] = KILN_MISSING_TANGENTS,
        [KILN_ATTRIBUTE_COLOR] = KILN_MISSING_COLORS,
        [KILN_ATTRIBUTE_JOINTS] = KILN_MISSING_INFLUENCES,
        [KILN_ATTRIBUTE_WEIGHTS] = KILN_MISSING_INFLUENCES};
    const char *name = kiln_attributes[kind].gltf_name;
    return (gltf_stream){.semantic = kiln_gltf_is_numbered(kind)
                                         ? kiln_format_text(w->gltf->scratch, "%s_%u", name, set)
                                         : name,
                         .morph = KILN_NONE,
                         .missing_bit =
                             kind == KILN_ATTRIBUTE_UV ? KILN_MISSING_UVS(set) : missing_bits[kind],
                         .array = array};
}

static void add_stream(gltf_mesh_writer *w, kiln_attribute_kind kind, uint32_t set,
                       gltf_array array)
{
    append_stream(w, kind, stream_of(w, kind, set, array));
}

static void add_joints(gltf_mesh_writer *w, uint32_t set, const void *joints, bool are_small)
{
    add_stream(w, KILN_ATTRIBUTE_JOINTS, set,
               (gltf_array){joints, are_small ? GLTF_UNSIGNED_BYTE : GLTF_UNSIGNED_SHORT, false, 4,
                            are_small ? 4 : 8, GLTF_NO_FILTER});
}

static void set_joint(void *joints, size_t index, uint16_t joint, bool are_small)
{
    if (are_small) {
        ((uint8_t *)joints)[index] = (uint8_t)joint;
    } else {
        ((uint16_t *)joints)[index] = joint;
    }
}

static void add_influence_set(gltf_mesh_writer *w, uint32_t set, bool has_small_joints)
{
    const kiln_mesh *mesh = w->mesh;
    size_t count = 4 * (size_t)mesh->vertex_count;
    void *joints = kiln_gltf_alloc(w->gltf, count, has_small_joints ? 1 : 2);
    float *weights = kiln_gltf_alloc(w->gltf, count, sizeof *weights);
    for (size_t i = 0; joints && weights && i < count; i++) {
        size_t slot = 4 * (size_t)set + i % 4;
        size_t from = i / 4 * mesh->influence_count + slot;
        weights[i] = slot < mesh->influence_count ? mesh->weights[from] : 0;
        set_joint(joints, i, weights[i] > 0 ? mesh->joints[from] : 0, has_small_joints);
    }
    add_joints(w, set, joints, has_small_joints);
    add_stream(w, KILN_ATTRIBUTE_WEIGHTS, set, kiln_gltf_float_array(weights, 4));
}

/* A joint keeps the slot that it had in earlier vertices, so that neighbours differ little and
 * compress well. `slot_joints` has the last joint of each slot; `out` starts as zeros. */
static void fill_slots(const uint16_t *joints, const uint8_t *weights, size_t count,
                       uint16_t slot_joints[4], uint8_t out[4])
{
    bool placed[4] = {false};
    for (size_t i = 0; i < count; i++) {
        for (size_t slot = 0; weights[i] && !placed[i] && slot < 4; slot++) {
            placed[i] = !out[slot] && slot_joints[slot] == joints[i];
            out[slot] = placed[i] ? weights[i] : out[slot];
        }
    }
    for (size_t i = 0, slot = 0; i < count; i++) {
        if (weights[i] && !placed[i]) {
            while (slot < 3 && out[slot]) {
                slot++;
            }
            slot_joints[slot] = joints[i];
            out[slot] = weights[i];
        }
    }
}

/* Returns false if rounding has left the set no weight, and so none to the later ones. */
static bool add_byte_influence_set(gltf_mesh_writer *w, uint32_t set, bool has_small_joints,
                                   const uint8_t *all_weights)
{
    const kiln_mesh *mesh = w->mesh;
    size_t count = 4 * (size_t)mesh->vertex_count;
    void *joints = kiln_gltf_alloc(w->gltf, count, has_small_joints ? 1 : 2);
    uint8_t *weights = kiln_gltf_alloc(w->gltf, count, sizeof *weights);
    bool is_used = false;
    size_t first = 4 * (size_t)set;
    size_t width = mesh->influence_count - first < 4 ? mesh->influence_count - first : 4;
    uint16_t slot_joints[4] = {0};
    for (size_t i = 0; joints && weights && i < count; i += 4) {
        size_t from = i / 4 * mesh->influence_count + first;
        fill_slots(mesh->joints + from, all_weights + from, width, slot_joints,
                   memset(weights + i, 0, 4));
        for (size_t k = 0; k < 4; k++) {
            set_joint(joints, i + k, weights[i + k] ? slot_joints[k] : 0, has_small_joints);
        }
        is_used |= all_weights[from] != 0;
    }
    if (is_used) {
        add_joints(w, set, joints, has_small_joints);
        add_stream(w, KILN_ATTRIBUTE_WEIGHTS, set,
                   (gltf_array){weights, GLTF_UNSIGNED_BYTE, true, 4, 4, GLTF_NO_FILTER});
    }
    return is_used;
}

static void add_influences(gltf_mesh_writer *w)
{
    const kiln_mesh *mesh = w->mesh;
    unsigned all_joints = 0;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * mesh->influence_count; i++) {
        all_joints |= mesh->joints[i];
    }
    const uint8_t *bytes =
        w->gltf->quantizes && mesh->influence_count ? kiln_gltf_byte_weights(w->gltf, mesh) : NULL;
    for (uint32_t set = 0; 4 * set < mesh->influence_count; set++) {
        if (!bytes) {
            add_influence_set(w, set, all_joints <= UINT8_MAX);
        } else if (!add_byte_influence_set(w, set, all_joints <= UINT8_MAX, bytes)) {
            break;
        }
    }
}

gltf_quantity kiln_gltf_quantity_of(const gltf_mesh_writer *w, kiln_attribute_kind kind)
{
    switch (kind) {
    case KILN_ATTRIBUTE_POSITION:
        return w->is_on_grid ? GLTF_GRID_POINTS : GLTF_EXACT_VECTORS;
    case KILN_ATTRIBUTE_POSITION_DELTA:
        return w->is_on_grid ? GLTF_GRID_DELTAS : GLTF_EXACT_VECTORS;
    case KILN_ATTRIBUTE_NORMAL:
        return GLTF_NORMALS;
    case KILN_ATTRIBUTE_TANGENT:
        return GLTF_TANGENTS;
    case KILN_ATTRIBUTE_NORMAL_DELTA:
    case KILN_ATTRIBUTE_TANGENT_DELTA:
        return GLTF_NORMAL_DELTAS;
    case KILN_ATTRIBUTE_COLOR:
        return GLTF_COLORS;
    case KILN_ATTRIBUTE_UV:
        return GLTF_UVS;
    default:
        return GLTF_EXACT_VECTORS;
    }
}

static void add_floats(gltf_mesh_writer *w, const kiln_stream *source)
{
    gltf_quantity quantity = kiln_gltf_quantity_of(w, source->kind);
    gltf_array array = quantity == GLTF_EXACT_VECTORS
                           ? kiln_gltf_float_array(source->data, source->width)
                           : kiln_gltf_vertex_array(w->gltf, quantity, source->data, source->count);
    gltf_stream stream = stream_of(w, source->kind, source->set, array);
    stream.values = quantity == GLTF_COLORS || quantity == GLTF_UVS ? source->data : NULL;
    append_stream(w, source->kind, stream);
}

/* The mesh's own come first, since KILN_NONE + 1 is 0. Ties keep their order. */
static int compare_morphs(const void *left, const void *right)
{
    const kiln_attribute *a = *(const kiln_attribute *const *)left;
    const kiln_attribute *b = *(const kiln_attribute *const *)right;
    if (a->morph != b->morph) {
        return a->morph + 1 < b->morph + 1 ? -1 : 1;
    }
    return (a > b) - (a < b);
}

static void add_custom_streams(gltf_mesh_writer *w)
{
    const kiln_mesh *mesh = w->mesh;
    const kiln_attribute **sorted =
        (const kiln_attribute **)kiln_gltf_alloc(w->gltf, mesh->attribute_count, sizeof(void *));
    w->first_morph_stream = w->streams.count;
    if (!sorted) {
        return;
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        sorted[i] = &mesh->attributes[i];
    }
    qsort((void *)sorted, mesh->attribute_count, sizeof(void *), compare_morphs);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const kiln_attribute *custom = sorted[i];
        uint32_t index = (uint32_t)(custom - mesh->attributes);
        gltf_stream stream = {
            .semantic = custom->name,
            .morph = custom->morph,
            .missing_bit = KILN_MISSING_ATTRIBUTE(index),
            .array = kiln_gltf_custom_array(w->gltf, custom, custom->values, mesh->vertex_count)};
        append_stream(w, KILN_ATTRIBUTE_CUSTOM, stream);
        w->first_morph_stream =
            custom->morph == KILN_NONE ? w->streams.count : w->first_morph_stream;
    }
}

void kiln_gltf_add_streams(gltf_mesh_writer *w)
{
    w->streams.count = 0;
    for (kiln_stream stream = {0}; kiln_next_stream(w->mesh, &stream);) {
        const kiln_attribute_desc *row = &kiln_attributes[stream.kind];
        if (row->width && row->holder != KILN_IN_MORPH) {
            add_floats(w, &stream);
        }
    }
    add_influences(w);
    add_custom_streams(w);
}
