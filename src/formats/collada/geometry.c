/* A <geometry>: which sources its primitives draw on, and that their indices fit them. */
#include "formats/collada/reader.h"

#include <stdlib.h>

enum { MAX_SLOTS = 64, CORNERS_PER_TASK = 1 << 17 };

typedef struct part_reader {
    dae_reader *dae;
    dae_geometry *geometry;
    const xml_element *primitive;
    dae_part *part;
    size_t uv_set_count;
    dae_source shortest[MAX_SLOTS]; /* of the sources that each slot indexes */
} part_reader;

/* Keeps UV sets in the order of their numbers. NULL if there is no room. */
static kiln_source *place_uv_set(part_reader *r, uint32_t set)
{
    dae_part *part = r->part;
    if (r->uv_set_count == KILN_MAX_UV_SETS) {
        return NULL;
    }
    size_t at = r->uv_set_count++;
    for (; at && part->uv_sets[at - 1] > set; at--) {
        part->uv_sets[at] = part->uv_sets[at - 1];
        part->part.uvs[at] = part->part.uvs[at - 1];
    }
    part->uv_sets[at] = set;
    return &part->part.uvs[at];
}

/* Where an attribute goes, other than a UV set; or NULL if it is of no use. */
static kiln_source *stream_for(kiln_primitive_desc *part, kiln_span semantic)
{
    if (kiln_is_among(semantic, "NORMAL COLOR")) {
        return kiln_is_among(semantic, "NORMAL") ? &part->normals : &part->colors;
    }
    if (kiln_is_among(semantic, "TEXTANGENT TEXBINORMAL")) {
        return kiln_is_among(semantic, "TEXTANGENT") ? &part->tangents : &part->bitangents;
    }
    return NULL;
}

static bool use_input(part_reader *r, const xml_element *input, uint32_t slot)
{
    kiln_span semantic = kiln_span_of(kiln_xml_attribute(input, "semantic"));
    bool is_uv = kiln_is_among(semantic, "TEXCOORD UV");
    kiln_source *stream = stream_for(&r->part->part, semantic);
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
        stream = place_uv_set(r, set);
    }
    if (!stream || (!is_uv && stream->values)) {
        kiln_warn_about(
            r->dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(r->dae, input), NULL,
            is_uv || stream == &r->part->part.colors,
            "a mesh holds 8 sets of UVs and one of colours, so a further one is left out");
        return true;
    }
    *stream = (kiln_source){source.floats, source.stride, slot};
    r->part->part.colors_have_alpha |= stream == &r->part->part.colors && source.width >= 4;
    if (!r->shortest[slot].element || source.count < r->shortest[slot].count) {
        r->shortest[slot] = source;
    }
    return true;
}

static bool use_vertices(part_reader *r, uint32_t slot)
{
    r->part->part.position_slot = slot;
    if (!r->shortest[slot].element || r->geometry->positions.count < r->shortest[slot].count) {
        r->shortest[slot] = r->geometry->positions;
    }
    if (!kiln_dae_expand(r->dae, r->primitive, (double)r->geometry->vertices->weight)) {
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

static bool read_inputs(part_reader *r)
{
    kiln_primitive_desc *part = &r->part->part;
    const xml_element *vertex_input = kiln_dae_input(r->primitive, "VERTEX");
    if (!vertex_input) {
        return kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->primitive),
                         "<%s> has no <input> with the semantic VERTEX", r->primitive->name);
    }
    for (const xml_element *input = kiln_xml_child(r->primitive, "input"); input;
         input = kiln_xml_next(input)) {
        uint32_t slot = 0;
        if (!kiln_dae_count(r->dae, input, "offset", &slot)) {
            return false;
        }
        if (slot >= MAX_SLOTS) {
            return kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, input),
                             "<input> has the offset %u, but at most %d are read", slot, MAX_SLOTS);
        }
        part->slot_count = slot < part->slot_count ? part->slot_count : slot + 1;
        if (!(input == vertex_input ? use_vertices(r, slot) : use_input(r, input, slot))) {
            return false;
        }
    }
    return true;
}

typedef struct index_check {
    const part_reader *r;
    atomic_bool failed;
} index_check;

/* Any index but a position's may be -1, for a corner that lacks the attribute. */
static bool is_in_range(const part_reader *r, uint32_t slot, uint32_t index)
{
    uint32_t allowance = slot != r->part->part.position_slot;
    return index + allowance < r->shortest[slot].count + allowance;
}

static void check_corners(void *shared, size_t task)
{
    index_check *check = shared;
    const dae_part *part = check->r->part;
    size_t slot_count = part->part.slot_count;
    size_t first = task * CORNERS_PER_TASK;
    size_t end = first + CORNERS_PER_TASK < part->corner_count ? first + CORNERS_PER_TASK
                                                               : part->corner_count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        bool fits = true;
        for (size_t i = first; check->r->shortest[slot].element && i < end; i++) {
            fits &= is_in_range(check->r, slot, part->run.corners[i * slot_count + slot]);
        }
        if (!fits) {
            check->failed = true;
        }
    }
}

static bool check_indices(const part_reader *r)
{
    const dae_part *part = r->part;
    index_check check = {.r = r};
    kiln_run_tasks(r->dae->ctx, "checking",
                   (part->corner_count + CORNERS_PER_TASK - 1) / CORNERS_PER_TASK, check_corners,
                   &check);
    for (size_t i = 0; check.failed; i++) {
        uint32_t slot = (uint32_t)(i % part->part.slot_count);
        const dae_source *source = &r->shortest[slot];
        if (source->element && !is_in_range(r, slot, part->run.corners[i])) {
            return kiln_fail(
                r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->primitive),
                "<%s> uses the index %d, but the source \"%.200s\" has only %u elements",
                r->primitive->name, (int32_t)part->run.corners[i],
                kiln_xml_attribute(source->element, "id"), source->count);
        }
    }
    return true;
}

static bool read_part(dae_reader *dae, dae_geometry *geometry, const xml_element *primitive)
{
    if (!kiln_xml_child(primitive, "p") && !kiln_xml_child(primitive, "ph")) {
        return true;
    }
    if (!geometry->positions.element) {
        return kiln_fail(
            dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, primitive->parent),
            "the mesh \"%.200s\" has no positions: its <vertices> refer to \"%.200s\", which is "
            "no <source> in the file",
            kiln_dae_name(geometry->element),
            kiln_xml_attribute(kiln_dae_input(geometry->vertices, "POSITION"), "source"));
    }
    dae_part part = {.symbol = kiln_xml_attribute(primitive, "material")};
    memset(part.uv_sets, 0xFF, sizeof part.uv_sets);
    part_reader r = {.dae = dae, .geometry = geometry, .primitive = primitive, .part = &part};
    return read_inputs(&r) && kiln_dae_read_corners(dae, primitive, &part) && check_indices(&r) &&
           (!part.run.corners || KILN_APPEND(dae->scratch, &geometry->parts, part));
}

const dae_geometry *kiln_dae_geometry(dae_reader *dae, xml_element *element)
{
    if (element->memo) {
        return element->memo;
    }
    dae_geometry *geometry = kiln_dae_remember(dae, element, sizeof *geometry);
    const xml_element *mesh = kiln_xml_child(element, "mesh");
    const xml_element *vertices = kiln_xml_child(mesh, "vertices");
    if (!geometry ||
        !kiln_dae_source(dae, kiln_dae_input(vertices, "POSITION"), 3, &geometry->positions)) {
        return NULL;
    }
    geometry->element = element;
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
            !read_part(dae, geometry, child)) {
            return NULL;
        }
    }
    return geometry;
}
