/* Reads a <geometry>: binds its primitives to their sources, and checks their indices. */
#include "formats/collada/reader.h"

#include <stdlib.h>

enum { MAX_SLOTS = 64, CORNERS_PER_TASK = 1 << 17 };

typedef struct primitive_reader {
    dae_reader *dae;
    dae_geometry *geometry;
    const xml_element *element;
    dae_primitive *primitive;
    size_t uv_set_count;
    dae_source shortest[MAX_SLOTS]; /* the shortest source that each slot indexes */
} primitive_reader;

/* Inserts a UV set, sorted by its number. Returns NULL if there is no room. */
static kiln_attribute_source *insert_uv_set(primitive_reader *r, uint32_t set)
{
    dae_primitive *primitive = r->primitive;
    if (r->uv_set_count == KILN_MAX_UV_SETS) {
        return NULL;
    }
    size_t at = r->uv_set_count++;
    for (; at && primitive->uv_sets[at - 1] > set; at--) {
        primitive->uv_sets[at] = primitive->uv_sets[at - 1];
        primitive->desc.uvs[at] = primitive->desc.uvs[at - 1];
    }
    primitive->uv_sets[at] = set;
    return &primitive->desc.uvs[at];
}

/* Returns the destination of an attribute other than a UV set, or NULL if it is unused. */
static kiln_attribute_source *stream_for(kiln_primitive_desc *desc, kiln_span semantic)
{
    if (kiln_is_among(semantic, "NORMAL COLOR")) {
        return kiln_is_among(semantic, "NORMAL") ? &desc->normals : &desc->colors;
    }
    if (kiln_is_among(semantic, "TEXTANGENT TEXBINORMAL")) {
        return kiln_is_among(semantic, "TEXTANGENT") ? &desc->tangents : &desc->bitangents;
    }
    return NULL;
}

static bool use_input(primitive_reader *r, const xml_element *input, uint32_t slot)
{
    kiln_span semantic = kiln_span_of(kiln_xml_attribute(input, "semantic"));
    bool is_uv = kiln_is_among(semantic, "TEXCOORD UV");
    kiln_attribute_source *stream = stream_for(&r->primitive->desc, semantic);
    dae_source source = {0};
    uint32_t set = 0;
    if ((is_uv || stream) && !kiln_dae_source(r->dae, input, is_uv ? 2 : 3, &source)) {
        return false;
    }
    if (!source.count) {
        return true;
    }
    if (is_uv) {
        set = (uint32_t)strtoul(kiln_xml_attribute(input, "set"), NULL, 10);
        stream = insert_uv_set(r, set);
    }
    if (!stream || (!is_uv && stream->values)) {
        kiln_warn_about(
            r->dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(r->dae, input), NULL,
            is_uv || stream == &r->primitive->desc.colors,
            "a mesh holds 8 sets of UVs and one of colours, so a further one is left out");
        return true;
    }
    if (stream == &r->primitive->desc.colors && !kiln_dae_linearise(r->dae, &source)) {
        return false;
    }
    *stream = (kiln_attribute_source){source.floats, source.stride, slot};
    r->primitive->desc.colors_have_alpha |=
        stream == &r->primitive->desc.colors && source.width >= 4;
    if (!r->shortest[slot].element || source.count < r->shortest[slot].count) {
        r->shortest[slot] = source;
    }
    return true;
}

static bool use_vertices(primitive_reader *r, uint32_t slot)
{
    r->primitive->desc.position_slot = slot;
    if (!r->shortest[slot].element || r->geometry->positions.count < r->shortest[slot].count) {
        r->shortest[slot] = r->geometry->positions;
    }
    if (!kiln_dae_charge(r->dae, r->element, (double)r->geometry->vertices->size)) {
        return false;
    }
    for (const xml_element *input = kiln_xml_child(r->geometry->vertices, "input"); input;
         input = kiln_xml_next(input)) {
        if (!use_input(r, input, slot)) {
            return false;
        }
    }
    return true;
}

static bool read_inputs(primitive_reader *r)
{
    kiln_primitive_desc *desc = &r->primitive->desc;
    const xml_element *vertex_input = kiln_dae_input(r->element, "VERTEX");
    if (!vertex_input) {
        return kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->element),
                         "<%s> has no <input> with the semantic VERTEX", r->element->name);
    }
    for (const xml_element *input = kiln_xml_child(r->element, "input"); input;
         input = kiln_xml_next(input)) {
        uint32_t slot = 0;
        if (!kiln_dae_count(r->dae, input, "offset", &slot)) {
            return false;
        }
        if (slot >= MAX_SLOTS) {
            return kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, input),
                             "<input> has the offset %u, but at most %d are read", slot, MAX_SLOTS);
        }
        desc->slot_count = slot < desc->slot_count ? desc->slot_count : slot + 1;
        bool ok = input == vertex_input ? use_vertices(r, slot) : use_input(r, input, slot);
        if (!ok) {
            return false;
        }
    }
    return true;
}

typedef struct index_check {
    const primitive_reader *r;
    atomic_bool failed;
} index_check;

/* Any index but a position's may be -1, for a corner that lacks the attribute. */
static bool is_in_range(const primitive_reader *r, uint32_t slot, uint32_t index)
{
    uint32_t allowance = slot != r->primitive->desc.position_slot;
    return index + allowance < r->shortest[slot].count + allowance;
}

static void check_corners(void *shared, size_t task)
{
    index_check *check = shared;
    const dae_primitive *primitive = check->r->primitive;
    size_t slot_count = primitive->desc.slot_count;
    size_t first = task * CORNERS_PER_TASK;
    size_t end = first + CORNERS_PER_TASK < primitive->corner_count ? first + CORNERS_PER_TASK
                                                                    : primitive->corner_count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        bool fits = true;
        for (size_t i = first; check->r->shortest[slot].element && i < end; i++) {
            fits &= is_in_range(check->r, slot, primitive->run.corners[i * slot_count + slot]);
        }
        if (!fits) {
            check->failed = true;
        }
    }
}

static bool check_indices(const primitive_reader *r)
{
    const dae_primitive *primitive = r->primitive;
    index_check check = {.r = r};
    if (!kiln_run_tasks(r->dae->ctx, "checking",
                        (primitive->corner_count + CORNERS_PER_TASK - 1) / CORNERS_PER_TASK,
                        check_corners, &check)) {
        return false;
    }
    for (size_t i = 0; check.failed; i++) {
        uint32_t slot = (uint32_t)(i % primitive->desc.slot_count);
        const dae_source *source = &r->shortest[slot];
        if (source->element && !is_in_range(r, slot, primitive->run.corners[i])) {
            return kiln_fail(
                r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->element),
                "<%s> uses the index %d, but the source \"%.200s\" has only %u elements",
                r->element->name, (int32_t)primitive->run.corners[i],
                kiln_xml_attribute(source->element, "id"), source->count);
        }
    }
    return true;
}

static bool read_primitive(dae_reader *dae, dae_geometry *geometry, const xml_element *element)
{
    if (!kiln_xml_child(element, "p") && !kiln_xml_child(element, "ph")) {
        return true;
    }
    if (!geometry->positions.element) {
        return kiln_fail(
            dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, element->parent),
            "the mesh \"%.200s\" has no positions: its <vertices> refer to \"%.200s\", which is "
            "no <source> in the file",
            kiln_dae_name(geometry->element),
            kiln_xml_attribute(kiln_dae_input(geometry->vertices, "POSITION"), "source"));
    }
    dae_primitive primitive = {.symbol = kiln_xml_attribute(element, "material")};
    memset(primitive.uv_sets, 0xFF, sizeof primitive.uv_sets);
    primitive_reader r = {
        .dae = dae, .geometry = geometry, .element = element, .primitive = &primitive};
    return read_inputs(&r) && kiln_dae_read_corners(dae, element, &primitive) &&
           check_indices(&r) &&
           (!primitive.run.corners || KILN_APPEND(dae->scratch, &geometry->primitives, primitive));
}

static bool recentre_if_far(dae_reader *dae, dae_geometry *geometry)
{
    dae_source *positions = &geometry->positions;
    const double *precise = NULL;
    if (!kiln_dae_far_values(dae, positions, 3, &precise)) {
        return false;
    }
    if (!precise) {
        return true;
    }
    positions->floats = kiln_recentre(&dae->geo, kiln_dae_place(dae, geometry->element), precise,
                                      positions->count, &geometry->origin);
    positions->stride = positions->width = 3;
    return positions->floats != NULL;
}

const dae_geometry *kiln_dae_geometry(dae_reader *dae, xml_element *element)
{
    if (element->cache) {
        return element->cache;
    }
    dae_geometry *geometry = kiln_dae_alloc_cache(dae, element, sizeof *geometry);
    const xml_element *mesh = kiln_xml_child(element, "mesh");
    const xml_element *vertices = kiln_xml_child(mesh, "vertices");
    if (!geometry ||
        !kiln_dae_source(dae, kiln_dae_input(vertices, "POSITION"), 3, &geometry->positions)) {
        return NULL;
    }
    geometry->element = element;
    if (!recentre_if_far(dae, geometry)) {
        return NULL;
    }
    geometry->vertices = vertices;
    geometry->double_sided =
        kiln_dae_setting(dae, kiln_xml_find(kiln_xml_child(element, "extra"), "double_sided"), 0) !=
        0;
    if (!mesh) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, element),
                  "the geometry \"%.200s\" is no <mesh>, and is left out; export it as polygons",
                  kiln_dae_name(element));
    }
    for (const xml_element *child = mesh ? mesh->first_child : NULL; child; child = child->next) {
        if (kiln_is_among(kiln_span_of(child->name),
                          "triangles polylist polygons tristrips trifans lines linestrips") &&
            !read_primitive(dae, geometry, child)) {
            return NULL;
        }
    }
    return geometry;
}
