/* Each stream of a mesh is one view, and each primitive's accessors cover only the range of
 * vertices that it uses, so that engines upload no vertex twice and most indices are short. */
#include "formats/gltf/writer.h"

/* Where a primitive lacked colours they are white, and UVs are 0, unless they have been edited. */
static bool has_stream(const gltf_mesh_writer *w, const gltf_stream *stream)
{
    if (!(w->missing & stream->missing_bit)) {
        return true;
    }
    size_t width = stream->array.width;
    float filler = stream->missing_bit == KILN_MISSING_COLORS ? 1 : 0;
    bool is_edited = false;
    for (size_t i = w->first * width; stream->values && i < (w->first + w->count) * width; i++) {
        is_edited |= stream->values[i] != filler;
    }
    return is_edited;
}

bool kiln_gltf_primitive_has(const gltf_mesh_writer *w, const char *semantic)
{
    for (size_t i = 0; i < w->first_morph_stream; i++) {
        if (strcmp(w->streams.items[i].semantic, semantic) == 0) {
            return has_stream(w, &w->streams.items[i]);
        }
    }
    return false;
}

void kiln_gltf_put_stream(const gltf_mesh_writer *w, const gltf_stream *stream, const float *bounds)
{
    if (!has_stream(w, stream)) {
        return;
    }
    gltf_accessor accessor = kiln_gltf_accessor_of(
        stream->slice.view, stream->slice.offset + w->first * stream->array.stride, stream->array,
        w->count);
    accessor.bounds = bounds;
    if (stream->morph == KILN_NONE) {
        accessor.kept = kiln_gltf_kept(kiln_gltf_kept(w->kept, "attributes"), stream->semantic);
    }
    kiln_json_integer(&w->gltf->json, stream->semantic, kiln_gltf_add_accessor(w->gltf, accessor));
}

/* A material's UV set must exist. A missing set is a copy of the first, or else zeros. */
static void put_missing_uvs(gltf_mesh_writer *w, uint32_t needed)
{
    const kiln_mesh *mesh = w->mesh;
    gltf_stream *spare = &w->spare_uvs;
    for (uint32_t set = mesh->uv_set_count; set < needed; set++) {
        if (!spare->array.width) {
            const float *uvs =
                set ? mesh->uvs[0]
                    : kiln_gltf_alloc_zeroed(w->gltf, mesh->vertex_count, 2 * sizeof *uvs);
            spare->morph = KILN_NONE;
            spare->array = kiln_gltf_float_array(uvs, 2);
            spare->slice = kiln_gltf_add_vertices(w->gltf, GLTF_VERTEX_POOL + KILN_ATTRIBUTE_UV,
                                                  spare->array, mesh->vertex_count, true);
            kiln_warn(w->gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(w->gltf->ctx->name),
                      "the mesh \"%.200s\" lacks the UVs that its texture needs", mesh->name);
        }
        char semantic[sizeof "TEXCOORD_4294967295"];
        snprintf(semantic, sizeof semantic, "TEXCOORD_%u", set);
        gltf_stream named = *spare;
        named.semantic = semantic;
        kiln_gltf_put_stream(w, &named, NULL);
    }
}

static uint32_t add_indices(gltf_mesh_writer *w, const uint32_t *indices, size_t count,
                            gltf_codec codec)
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
    gltf_slice slice = kiln_gltf_add_indices(w->gltf, copy ? copy : indices, count, size, codec);
    gltf_accessor accessor = {.view = slice.view,
                              .offset = slice.offset,
                              .component = are_short ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT,
                              .width = 1,
                              .count = count,
                              .kept = kiln_gltf_kept(w->kept, "indices")};
    return kiln_gltf_add_accessor(w->gltf, accessor);
}

/* A mesh's only primitive is given all its vertices, which saves a pass over the indices. */
static void choose_vertices(gltf_mesh_writer *w, const uint32_t *indices, size_t count)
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

static uint32_t uv_sets_needed(const gltf_writer *gltf, const kiln_primitive *primitive)
{
    uint32_t needed =
        primitive->material == KILN_NONE ? 0 : gltf->uv_sets_needed[primitive->material];
    for (uint32_t i = 0; i < primitive->variant_count; i++) {
        uint32_t other = gltf->uv_sets_needed[primitive->variants[i].material];
        needed = other > needed ? other : needed;
    }
    return needed;
}

static uint64_t missing_streams(const gltf_mesh_writer *w, const kiln_primitive *primitive)
{
    uint64_t missing = primitive->missing_streams;

    /* Among faces, the normals of lines and points are only filler. */
    if (primitive->topology != KILN_TRIANGLES && w->has_faces &&
        !kiln_gltf_kept(w->kept, "@normals").json) {
        missing |= KILN_MISSING_NORMALS;
    }
    missing |= missing & KILN_MISSING_NORMALS ? KILN_MISSING_TANGENTS : 0;

    /* UV sets are numbered without gaps. */
    uint32_t needed = uv_sets_needed(w->gltf, primitive);
    for (uint32_t set = KILN_MAX_UV_SETS; set--;) {
        bool is_present = set < w->mesh->uv_set_count && !(missing & KILN_MISSING_UVS(set));
        needed = is_present && set >= needed ? set + 1 : needed;
        missing &= set < needed ? ~KILN_MISSING_UVS(set) : UINT64_MAX;
    }
    return missing & ~KILN_MISSING_INFLUENCES; /* a skinned mesh needs them on every primitive */
}

static void put_attributes(gltf_mesh_writer *w, const kiln_primitive *primitive)
{
    float bounds[6];
    kiln_gltf_find_bounds(w->mesh->positions + 3 * w->first, w->count, bounds);
    kiln_json_object(&w->gltf->json, "attributes");
    for (size_t i = 0; i < w->first_morph_stream; i++) {
        kiln_gltf_put_stream(w, &w->streams.items[i], i ? NULL : bounds);
    }
    put_missing_uvs(w, uv_sets_needed(w->gltf, primitive));
    kiln_json_end_object(&w->gltf->json);
}

static void put_variants(gltf_mesh_writer *w, const kiln_primitive *primitive)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    const kiln_variant_mapping *mappings = primitive->variants;
    kiln_gltf_begin_extension(gltf, GLTF_VARIANTS);
    kiln_json_array(json, "mappings");
    for (uint32_t i = 0; i < primitive->variant_count;) {
        uint32_t material = mappings[i].material;
        kiln_json_object(json, NULL);
        kiln_json_integer(json, "material",
                          kiln_gltf_index_of(gltf, KILN_ELEMENT_MATERIAL, material));
        kiln_json_array(json, "variants");
        for (; i < primitive->variant_count && mappings[i].material == material; i++) {
            kiln_json_integer(json, NULL,
                              kiln_gltf_index_of(gltf, KILN_ELEMENT_VARIANT, mappings[i].variant));
        }
        kiln_json_end_array(json);
        kiln_json_end_object(json);
    }
    kiln_json_end_array(json);
    kiln_gltf_end_extension(gltf, w->kept, kiln_gltf_extensions[GLTF_VARIANTS]);
}

static void put_primitive(gltf_mesh_writer *w, const kiln_primitive *primitive)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    const uint32_t *indices = w->mesh->indices + primitive->first_index;
    w->kept = kiln_gltf_open_block(gltf, primitive->metadata.preserved);
    w->missing = missing_streams(w, primitive);
    choose_vertices(w, indices, primitive->index_count);
    kiln_json_object(json, NULL);
    gltf->counted_size = &gltf->sizes.vertices;
    put_attributes(w, primitive);
    gltf->counted_size = &gltf->sizes.indices;

    /* The triangle codec rotates corners, which an extension may count on. */
    bool is_free = primitive->topology == KILN_TRIANGLES &&
                   !kiln_gltf_has_carried(w->kept, GLTF_NEEDS_VERTICES);
    kiln_json_integer(json, "indices",
                      add_indices(w, indices, primitive->index_count,
                                  is_free ? GLTF_TRIANGLE_CODEC : GLTF_INDEX_CODEC));
    if (primitive->material != KILN_NONE) {
        kiln_json_integer(json, "material",
                          kiln_gltf_index_of(gltf, KILN_ELEMENT_MATERIAL, primitive->material));
    }
    if (primitive->topology != KILN_TRIANGLES) {
        kiln_json_integer(json, "mode",
                          primitive->topology == KILN_LINES ? GLTF_LINES : GLTF_POINTS);
    }
    gltf->counted_size = &gltf->sizes.morphs;
    kiln_gltf_put_targets(w);
    kiln_json_object(json, "extensions");
    if (primitive->variant_count) {
        put_variants(w, primitive);
    }
    kiln_gltf_put_carried(gltf, json, w->kept, NULL);
    kiln_json_end_optional(json, '}');
    kiln_gltf_put_extras(gltf, json, primitive->metadata.extras);
    kiln_json_end_object(json);
}

static void put_mesh(gltf_mesh_writer *w, uint32_t index)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    const kiln_mesh *mesh = w->mesh = &gltf->scene->meshes[index];
    w->is_on_grid = gltf->is_on_grid && gltf->is_on_grid[index];
    w->spare_uvs = (gltf_stream){0};
    w->has_faces = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        w->has_faces |= mesh->primitives[i].topology == KILN_TRIANGLES;
    }
    gltf->counted_size = &gltf->sizes.vertices;
    kiln_gltf_add_streams(w);
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, mesh->name);
    kiln_json_array(json, "primitives");
    for (uint32_t i = 0; !gltf->failed && i < mesh->primitive_count; i++) {
        put_primitive(w, &mesh->primitives[i]);
    }
    kiln_json_end_array(json);
    kiln_gltf_put_morphs_and_extras(gltf, mesh);
    kiln_gltf_end_element(gltf, json, kiln_gltf_open_block(gltf, mesh->metadata.preserved), NULL);
}

void kiln_gltf_write_meshes(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_MESH];
    gltf_mesh_writer w = {.gltf = gltf};
    kiln_json_array(&gltf->json, "meshes");
    for (uint32_t i = 0; !gltf->failed && i < order->count; i++) {
        put_mesh(&w, order->elements[i]);
    }
    kiln_json_end_optional(&gltf->json, ']');
}
