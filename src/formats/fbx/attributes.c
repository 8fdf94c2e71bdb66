/* Layer elements: attributes mapped to corners, vertices, faces or the whole mesh, directly or
 * through indices. Each adds one index to the builder's corners. */
#include "formats/fbx/geometry.h"
#include "io/authored.h"

enum { MAX_LAYERS = 4 + KILN_MAX_UV_SETS };

typedef enum mapping { BY_CORNER, BY_POSITION, BY_FACE, ALL_SAME } mapping;

typedef struct layer {
    const fbx_record *record;
    const fbx_record *list; /* of its values */
    mapping mapping;
    size_t count;
    bool has_remainder;
    fbx_array indices;
} layer;

typedef struct layer_reader {
    fbx_reader *fbx;
    fbx_geometry *geometry;
    layer layers[MAX_LAYERS];
    size_t count;
} layer_reader;

typedef struct layer_kind {
    const char *values;
    const char *indices;
    uint32_t width;
} layer_kind;

static void add_layer(layer_reader *r, const layer *added, const float *values, uint32_t width,
                      kiln_attribute_source *out)
{
    r->layers[r->count++] = *added;
    *out = (kiln_attribute_source){values, width, (uint32_t)r->count};
}

/* Old exporters write "ByPolygon" for corners, or no mapping at all, so the length is used too. */
static mapping mapping_of(const layer_reader *r, kiln_span name, size_t length)
{
    if (kiln_is_among(name, "ByVertice ByVertex ByControlPoint") ||
        (!name.size && length == r->geometry->position_count)) {
        return BY_POSITION;
    }
    if (kiln_span_is(name, "AllSame")) {
        return ALL_SAME;
    }
    if (kiln_span_is(name, "ByPolygonVertex") || length == r->geometry->corner_count) {
        return BY_CORNER;
    }
    return kiln_span_is(name, "ByPolygon") ? BY_FACE : BY_POSITION;
}

static bool read_layer(layer_reader *r, const fbx_record *record, layer_kind kind,
                       kiln_attribute_source *out)
{
    fbx_tree *tree = &r->fbx->tree;
    kiln_span name = kiln_fbx_text(tree, record, "MappingInformationType");
    bool is_direct =
        kiln_span_is(kiln_fbx_text(tree, record, "ReferenceInformationType"), "Direct");
    layer read = {.record = record, .list = kiln_fbx_child(record, kind.values)};
    fbx_array values;
    if (!kiln_fbx_array(tree, record, kind.values, FBX_FLOATS, &values) ||
        !kiln_fbx_array(tree, is_direct ? NULL : record, kind.indices, FBX_INTEGERS,
                        &read.indices)) {
        return false;
    }
    read.count = values.count / kind.width;
    read.has_remainder = values.count % kind.width != 0;
    read.mapping = mapping_of(r, name, read.indices.count ? read.indices.count : read.count);
    if (read.count && !kiln_is_among(name, "NoMappingInformation ByEdge")) {
        add_layer(r, &read, values.values, kind.width, out);
    }
    return true;
}

static bool read_normals(layer_reader *r)
{
    const fbx_record *mesh = r->geometry->object->record;
    const fbx_record *record = kiln_fbx_child(mesh, "LayerElementNormal");
    kiln_primitive_desc *desc = &r->geometry->attributes;
    const float *smoothed = NULL;
    if (!read_layer(r, record ? record : mesh, (layer_kind){"Normals", "NormalsIndex", 3},
                    &desc->normals) ||
        (!desc->normals.values && !kiln_fbx_smooth(r->fbx, r->geometry, &smoothed))) {
        return false;
    }
    if (smoothed) {
        add_layer(r, &(layer){.count = r->geometry->corner_count}, smoothed, 3, &desc->normals);
    }
    const fbx_record *tangents = kiln_fbx_child(mesh, "LayerElementTangent");
    const fbx_record *binormals = kiln_fbx_child(mesh, "LayerElementBinormal");
    kiln_warn_about(r->fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(&r->fbx->tree, tangents),
                    NULL, tangents && !binormals,
                    "tangents without binormals have no handedness, and are left out");
    if (!tangents || !binormals) {
        return true;
    }
    return read_layer(r, tangents, (layer_kind){"Tangents", "TangentsIndex", 3}, &desc->tangents) &&
           read_layer(r, binormals, (layer_kind){"Binormals", "BinormalsIndex", 3},
                      &desc->bitangents);
}

static bool linearise_colors(layer_reader *r, kiln_attribute_source *colors)
{
    size_t count = r->layers[colors->slot - 1].count;
    float *linear = kiln_alloc(r->fbx->scratch, count, 4 * sizeof *linear);
    if (!linear) {
        return false;
    }
    kiln_linearise_vertex_colors(colors->values, count, 4, 4, linear);
    colors->values = linear;
    return true;
}

static bool read_uvs_and_colors(layer_reader *r)
{
    const fbx_tree *tree = &r->fbx->tree;
    const fbx_record *mesh = r->geometry->object->record;
    kiln_primitive_desc *desc = &r->geometry->attributes;
    const fbx_record *uvs = kiln_fbx_child(mesh, "LayerElementUV");
    if (!uvs && !read_layer(r, kiln_fbx_child(mesh, "GeometryUVInfo"),
                            (layer_kind){"TextureUV", "TextureUVVerticeIndex", 2}, &desc->uvs[0])) {
        return false;
    }
    for (size_t set = 0; uvs && set < KILN_MAX_UV_SETS; uvs = kiln_fbx_next(uvs)) {
        if (!read_layer(r, uvs, (layer_kind){"UV", "UVIndex", 2}, &desc->uvs[set])) {
            return false;
        }
        if (desc->uvs[set].values) {
            r->geometry->uv_names[set++] = kiln_fbx_text(tree, uvs, "Name");
        }
    }
    const fbx_record *colors = kiln_fbx_child(mesh, "LayerElementColor");
    const fbx_record *extra = uvs ? uvs : kiln_fbx_next(colors);
    kiln_warn_about(r->fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(tree, extra), NULL,
                    extra != NULL,
                    "a mesh holds 8 sets of UVs and one of colours, so a further one is left out");
    desc->colors_have_alpha = true;
    if (!read_layer(r, colors, (layer_kind){"Colors", "ColorIndex", 4}, &desc->colors)) {
        return false;
    }
    return !desc->colors.values || linearise_colors(r, &desc->colors);
}

/* Returns how many corners refer past the layer's values. A negative index means "none". */
KILN_INLINED size_t fill_mapped(const fbx_geometry *geometry, layer source, mapping by,
                                uint32_t *out)
{
    const int32_t *indices = source.indices.values;
    size_t stride = geometry->attributes.slot_count;
    size_t out_of_range = 0;
    const int32_t *polygons = geometry->polygons;
    for (size_t corner = 0, face = 0, count = geometry->corner_count; corner < count;
         face += polygons[corner++] < 0) {
        const size_t choices[] = {corner, kiln_fbx_position_of(geometry, corner), face, 0};
        int64_t index = (int64_t)choices[by];
        if (source.indices.count) {
            index = (size_t)index < source.indices.count ? indices[index] : INT64_MAX;
        }
        out_of_range += index >= (int64_t)source.count;
        out[corner * stride] = (uint64_t)index < source.count ? (uint32_t)index : KILN_NONE;
    }
    return out_of_range;
}

/* The two common cases get loops of their own. */
static size_t fill_slot(const fbx_geometry *geometry, const layer *source, uint32_t *out)
{
    size_t stride = geometry->attributes.slot_count;
    size_t count = geometry->corner_count;
    if (source->mapping == BY_CORNER && !source->indices.count && source->count >= count) {
        for (size_t corner = 0; corner < count; corner++) {
            out[corner * stride] = (uint32_t)corner;
        }
        return 0;
    }
    if (source->mapping == BY_CORNER) {
        return fill_mapped(geometry, *source, BY_CORNER, out);
    }
    return fill_mapped(geometry, *source, source->mapping, out);
}

/* Returns the highest index that a corner uses in this slot, plus one. */
static size_t count_used(const fbx_geometry *geometry, size_t slot)
{
    size_t used = 0;
    for (size_t corner = 0; corner < geometry->corner_count; corner++) {
        uint32_t index = geometry->corners[corner * geometry->attributes.slot_count + slot];
        used = index != KILN_NONE && index >= used ? (size_t)index + 1 : used;
    }
    return used;
}

/* Before version 7, lists do not declare their lengths. */
static void warn_of_commas(const layer_reader *r)
{
    const fbx_tree *tree = &r->fbx->tree;
    const fbx_geometry *geometry = r->geometry;
    const fbx_record *vertices = kiln_fbx_child(geometry->object->record, "Vertices");
    if (!geometry->corner_count || !kiln_fbx_may_hide_commas(tree, vertices)) {
        return;
    }
    kiln_fbx_warn_of_commas(tree, vertices, geometry->position_count, count_used(geometry, 0));
    for (size_t i = 0; i < r->count; i++) {
        const layer *each = &r->layers[i];
        kiln_fbx_warn_of_commas(tree, each->list, each->count + each->has_remainder,
                                count_used(geometry, 1 + i));
    }
}

bool kiln_fbx_read_attributes(fbx_reader *fbx, fbx_geometry *geometry)
{
    layer_reader r = {.fbx = fbx, .geometry = geometry};
    if (!read_normals(&r) || !read_uvs_and_colors(&r)) {
        return false;
    }
    size_t stride = geometry->attributes.slot_count = (uint32_t)r.count + 1;
    if (!kiln_fbx_charge(fbx, "the meshes",
                         (uint64_t)geometry->corner_count * stride * sizeof(uint32_t))) {
        return false;
    }
    geometry->corners =
        kiln_alloc(fbx->scratch, geometry->corner_count, stride * sizeof *geometry->corners);
    if (!geometry->corners) {
        return false;
    }
    for (size_t corner = 0; corner < geometry->corner_count; corner++) {
        geometry->corners[corner * stride] = kiln_fbx_position_of(geometry, corner);
    }
    for (size_t i = 0; i < r.count; i++) {
        const layer *each = &r.layers[i];
        size_t out_of_range = fill_slot(geometry, each, geometry->corners + 1 + i);
        if (out_of_range) {
            kiln_warn_about(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE,
                            kiln_fbx_place(&fbx->tree, each->record), NULL, out_of_range,
                            "a corner has no value among the %zu of \"%.*s\", and gets none",
                            each->count, KILN_SHOW(each->record->name));
        }
    }
    warn_of_commas(&r);
    return true;
}
