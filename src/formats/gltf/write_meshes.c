/* Each stream of a mesh is one view, and each primitive's accessors cover only the range of
 * vertices that it uses, so that engines upload no vertex twice and most indices are short. */
#include "formats/gltf/writer.h"

typedef struct stream {
    char semantic[sizeof "TEXCOORD_4294967295"];
    uint32_t view;
    gltf_array array;
} stream;

typedef struct mesh_writer {
    gltf_writer *gltf;
    const kiln_mesh *mesh;
    KILN_LIST(stream) streams; /* positions first */
    uint32_t spare_uv_view;
    bool has_faces;
    size_t first; /* the vertices of the primitive being written */
    size_t count;
} mesh_writer;

static void add_stream(mesh_writer *w, const char *semantic, uint32_t set, gltf_array array)
{
    stream added = {.array = array};
    snprintf(added.semantic, sizeof added.semantic, set == KILN_NONE ? "%s" : "%s_%u", semantic,
             set);
    added.view = kiln_gltf_add_vertex_view(w->gltf, array, w->mesh->vertex_count, array.stride);
    w->gltf->failed |= !KILN_APPEND(w->gltf->scratch, &w->streams, added);
}

static void add_floats(mesh_writer *w, const char *semantic, uint32_t set, gltf_quantity quantity,
                       const float *values)
{
    if (values) {
        add_stream(w, semantic, set,
                   kiln_gltf_vertex_array(w->gltf, quantity, values, w->mesh->vertex_count));
    }
}

static void add_joints(mesh_writer *w, uint32_t set, const void *joints, bool are_small)
{
    add_stream(w, "JOINTS", set,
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

static void add_influence_set(mesh_writer *w, uint32_t set, bool has_small_joints)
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
    add_stream(w, "WEIGHTS", set, kiln_gltf_float_array(weights, 4));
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
static bool add_byte_influence_set(mesh_writer *w, uint32_t set, bool has_small_joints,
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
        add_stream(w, "WEIGHTS", set,
                   (gltf_array){weights, GLTF_UNSIGNED_BYTE, true, 4, 4, GLTF_NO_FILTER});
    }
    return is_used;
}

static void add_streams(mesh_writer *w)
{
    const kiln_mesh *mesh = w->mesh;
    add_floats(w, "POSITION", KILN_NONE, GLTF_GRID_POINTS, mesh->positions);
    add_floats(w, "NORMAL", KILN_NONE, GLTF_NORMALS, mesh->normals);
    add_floats(w, "TANGENT", KILN_NONE, GLTF_TANGENTS, mesh->tangents);
    add_floats(w, "COLOR", 0, GLTF_COLORS, mesh->colors);
    for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
        add_floats(w, "TEXCOORD", set, GLTF_UVS, mesh->uvs[set]);
    }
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

static void put_stream(mesh_writer *w, const stream *source, const float *bounds)
{
    const gltf_array *array = &source->array;
    gltf_accessor accessor = {
        source->view, w->first * array->stride, array->component, array->width, w->count,
        bounds,       array->normalized};
    kiln_json_integer(&w->gltf->json, source->semantic, kiln_gltf_add_accessor(w->gltf, accessor));
}

/* A material's UV set must exist. A missing set is a copy of the first, or else zeros. */
static void put_missing_uvs(mesh_writer *w, uint32_t needed)
{
    const kiln_mesh *mesh = w->mesh;
    for (uint32_t set = mesh->uv_set_count; set < needed; set++) {
        if (w->spare_uv_view == KILN_NONE) {
            size_t size = (size_t)mesh->vertex_count * 2 * sizeof(float);
            const void *uvs = set ? mesh->uvs[0] : kiln_alloc_zeroed(w->gltf->scratch, size, 1);
            w->gltf->failed |= !uvs;
            w->spare_uv_view = kiln_gltf_add_vertex_view(w->gltf, kiln_gltf_float_array(uvs, 2),
                                                         mesh->vertex_count, 2 * sizeof(float));
            kiln_warn(w->gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(w->gltf->ctx->name),
                      "the mesh \"%.200s\" lacks the UVs that its texture needs", mesh->name);
        }
        stream spare = {.view = w->spare_uv_view, .array = kiln_gltf_float_array(NULL, 2)};
        snprintf(spare.semantic, sizeof spare.semantic, "TEXCOORD_%u", set);
        put_stream(w, &spare, NULL);
    }
}

static uint32_t add_indices(mesh_writer *w, const uint32_t *indices, size_t count, gltf_codec codec)
{
    bool are_short = w->count <= UINT16_MAX; /* 65535 itself would restart a strip */
    size_t size = are_short ? sizeof(uint16_t) : sizeof(uint32_t);
    void *copy = are_short || w->first ? kiln_gltf_alloc(w->gltf, count, size) : NULL;
    uint32_t first = (uint32_t)w->first;
    for (size_t i = 0; copy && are_short && i < count; i++) {
        ((uint16_t *)copy)[i] = (uint16_t)(indices[i] - first);
    }
    for (size_t i = 0; copy && !are_short && i < count; i++) {
        ((uint32_t *)copy)[i] = indices[i] - first;
    }
    uint32_t view =
        kiln_gltf_add_view(w->gltf, copy ? copy : indices, count * size, 0, GLTF_INDEX_BUFFER);
    kiln_gltf_set_compression(w->gltf, view, (gltf_compression){size, codec, GLTF_NO_FILTER});
    return kiln_gltf_add_accessor(
        w->gltf, (gltf_accessor){view, 0, are_short ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT, 1,
                                 count, NULL, false});
}

/* A mesh's only primitive is given all its vertices, which saves a pass over the indices. */
static void choose_vertices(mesh_writer *w, const uint32_t *indices, size_t count)
{
    uint32_t low = 0;
    uint32_t high = w->mesh->vertex_count - 1;
    if (w->mesh->primitive_count > 1) {
        low = high = indices[0];
        for (size_t i = 0; i < count; i++) {
            low = indices[i] < low ? indices[i] : low;
            high = indices[i] > high ? indices[i] : high;
        }
    }
    w->first = low;
    w->count = (size_t)high - low + 1;
}

static void put_primitive(mesh_writer *w, const kiln_primitive *primitive)
{
    kiln_buffer *json = &w->gltf->json;
    const uint32_t *indices = w->mesh->indices + primitive->first_index;
    float bounds[6];
    choose_vertices(w, indices, primitive->index_count);
    kiln_gltf_find_bounds(w->mesh->positions + 3 * w->first, w->count, bounds);

    /* Among faces, the normals of lines and points are only filler. */
    bool with_normals =
        w->mesh->normals && (primitive->topology == KILN_TRIANGLES || !w->has_faces);
    kiln_json_object(json, NULL);
    kiln_json_object(json, "attributes");
    for (size_t i = 0; i < w->streams.count; i++) {
        const stream *source = &w->streams.items[i];
        if (with_normals || !kiln_is_among(kiln_span_of(source->semantic), "NORMAL TANGENT")) {
            put_stream(w, source, i ? NULL : bounds);
        }
    }
    if (primitive->material != KILN_NONE) {
        put_missing_uvs(w, w->gltf->uv_sets_needed[primitive->material]);
    }
    kiln_json_end_object(json);
    gltf_codec codec =
        primitive->topology == KILN_TRIANGLES ? GLTF_TRIANGLE_CODEC : GLTF_INDEX_CODEC;
    kiln_json_integer(json, "indices", add_indices(w, indices, primitive->index_count, codec));
    if (primitive->material != KILN_NONE) {
        kiln_json_integer(json, "material", primitive->material);
    }
    if (primitive->topology != KILN_TRIANGLES) {
        kiln_json_integer(json, "mode",
                          primitive->topology == KILN_LINES ? GLTF_LINES : GLTF_POINTS);
    }
    kiln_gltf_put_targets(w->gltf, w->mesh, w->first, w->count, with_normals);
    kiln_json_end_object(json);
}

void kiln_gltf_write_meshes(gltf_writer *gltf)
{
    kiln_buffer *json = &gltf->json;
    mesh_writer w = {.gltf = gltf};
    kiln_json_array(json, "meshes");
    for (uint32_t m = 0; !gltf->failed && m < gltf->scene->mesh_count; m++) {
        const kiln_mesh *mesh = w.mesh = &gltf->scene->meshes[m];
        w.streams.count = 0;
        w.spare_uv_view = KILN_NONE;
        w.has_faces = false;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            w.has_faces |= mesh->primitives[i].topology == KILN_TRIANGLES;
        }
        add_streams(&w);
        kiln_json_object(json, NULL);
        kiln_gltf_put_name(json, mesh->name);
        kiln_json_array(json, "primitives");
        for (uint32_t i = 0; !gltf->failed && i < mesh->primitive_count; i++) {
            put_primitive(&w, &mesh->primitives[i]);
        }
        kiln_json_end_array(json);
        if (mesh->morph_count) {
            kiln_gltf_put_morph_list(json, mesh);
        }
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, ']');
}
