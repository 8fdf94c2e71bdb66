/* The index lists of the seven primitive kinds, as rings of corners. */
#include "formats/collada/reader.h"

typedef struct corner_reader {
    dae_reader *dae;
    const xml_element *element;
    size_t slot_count;
    dae_indices indices;
    dae_indices sizes;
} corner_reader;

static bool read_list(corner_reader *r, const xml_element *list, kiln_number_list *out)
{
    if (!kiln_dae_list(r->dae, list, KILN_INDICES, out)) {
        return false;
    }
    return (out->count % r->slot_count == 0 && out->count < KILN_HOLE) ||
           kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, list),
                     "<%s> has %zu indices, but its inputs need %zu for each corner", list->name,
                     out->count, r->slot_count);
}

static bool append_indices(corner_reader *r, const uint32_t *indices, size_t count)
{
    if (!KILN_RESERVE(r->dae->scratch, &r->indices, count)) {
        return false;
    }
    if (count) {
        memcpy(r->indices.items + r->indices.count, indices, count * sizeof *indices);
    }
    r->indices.count += count;
    return true;
}

/* The common case of a single list is used in place. */
static bool append_list(corner_reader *r, const kiln_number_list *list)
{
    if (r->indices.capacity) {
        return append_indices(r, list->values, list->count);
    }
    r->indices = (dae_indices){list->values, list->count, list->count};
    return true;
}

static bool append_triangles(corner_reader *r, const kiln_number_list *list, bool is_fan)
{
    const uint32_t *corners = list->values;
    for (size_t last = 2; last < list->count / r->slot_count; last++) {
        size_t odd = !is_fan && last % 2;
        const size_t triangle[] = {is_fan ? 0 : last - 2 + odd, last - 1 - odd, last};
        for (size_t i = 0; i < 3; i++) {
            if (!append_indices(r, corners + triangle[i] * r->slot_count, r->slot_count)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_ring(corner_reader *r, const xml_element *element)
{
    kiln_span kind = kiln_span_of(r->element->name);
    kiln_number_list list;
    if (!read_list(r, element, &list)) {
        return false;
    }
    if (kiln_is_among(kind, "tristrips trifans")) {
        return append_triangles(r, &list, kiln_is_among(kind, "trifans"));
    }
    uint32_t size =
        (uint32_t)(list.count / r->slot_count) | (kiln_xml_is(element, "h") ? KILN_HOLE : 0);
    return append_list(r, &list) && (!kiln_is_among(kind, "polygons linestrips") ||
                                     KILN_APPEND(r->dae->scratch, &r->sizes, size));
}

static bool read_rings(corner_reader *r)
{
    for (const xml_element *element = r->element->first_child; element;
         element = kiln_xml_walk(element, r->element)) {
        if ((kiln_xml_is(element, "p") || kiln_xml_is(element, "h")) && !read_ring(r, element)) {
            return false;
        }
    }
    return true;
}

static bool read_vcount(corner_reader *r, size_t corner_count)
{
    kiln_number_list list;
    if (!kiln_dae_list(r->dae, kiln_xml_child(r->element, "vcount"), KILN_INDICES, &list)) {
        return false;
    }
    r->sizes = (dae_indices){list.values, list.count, list.count};
    uint64_t sum = 0;
    for (size_t i = 0; i < list.count; i++) {
        sum += r->sizes.items[i];
    }
    return (sum == corner_count && sum < KILN_HOLE) ||
           kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->element),
                     "<vcount> adds up to %llu corners, but <p> has the indices of %zu",
                     (unsigned long long)sum, corner_count);
}

static bool check_count(corner_reader *r, const dae_primitive *primitive)
{
    const kiln_face_run *run = &primitive->run;
    uint32_t declared = 0;
    if (!kiln_dae_count(r->dae, r->element, "count", &declared)) {
        return false;
    }
    if (!run->sizes && primitive->corner_count % run->ring_size) {
        return kiln_fail(r->dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(r->dae, r->element),
                         "<%s> has the indices of %zu corners, but needs a multiple of %u",
                         r->element->name, primitive->corner_count, run->ring_size);
    }
    if (declared > run->ring_count &&
        kiln_is_among(kiln_span_of(r->element->name), "triangles polylist")) {
        kiln_warn(r->dae->ctx, KILN_WARNING_REPAIRED, kiln_dae_place(r->dae, r->element),
                  "<%s> has count=\"%u\", but the indices of only %zu", r->element->name, declared,
                  run->ring_count);
    }
    return true;
}

bool kiln_dae_read_corners(dae_reader *dae, const xml_element *element, dae_primitive *primitive)
{
    corner_reader r = {.dae = dae, .element = element, .slot_count = primitive->desc.slot_count};
    if (!read_rings(&r)) {
        return false;
    }
    primitive->corner_count = r.indices.count / r.slot_count;
    if (kiln_xml_is(element, "polylist") && !read_vcount(&r, primitive->corner_count)) {
        return false;
    }
    bool has_lines = kiln_is_among(kiln_span_of(element->name), "lines linestrips");
    uint32_t ring_size = has_lines ? 2 : 3;
    primitive->desc.topology = has_lines ? KILN_LINES : KILN_TRIANGLES;
    primitive->run = (kiln_face_run){
        r.indices.items, r.sizes.items, ring_size,
        r.sizes.items ? r.sizes.count : primitive->corner_count / ring_size, KILN_SHADE_BY_ANGLE};
    return check_count(&r, primitive);
}
