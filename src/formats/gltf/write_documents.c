/* The document blocks of the files that the scene came from. The arrays that their carried
 * extensions refer to are put back in the files' order, where the scene's edits still allow that.
 */
#include "formats/gltf/writer.h"
#include "scene/elements.h"

static bool can_be_written(const kiln_scene *scene, kiln_element_kind kind, uint32_t index)
{
    if (kind == KILN_ELEMENT_CLIP) {
        const kiln_clip *clip = &scene->clips[index];
        bool has_track = clip->track_count != 0;
        for (uint32_t i = 0; !has_track && i < clip->pointer_track_count; i++) {
            has_track = kiln_gltf_can_point_to(scene, &clip->pointer_tracks[i]);
        }
        return has_track;
    }
    return kind != KILN_ELEMENT_LIGHT || scene->lights[index].kind != KILN_LIGHT_AMBIENT;
}

/* An array can follow one document only, and only if it still has each of its elements once. */
static bool claim_order(gltf_writer *gltf, gltf_kept document, kiln_element_kind kind)
{
    const kiln_json *refs = kiln_json_at(kiln_gltf_kept(document, "@order").json, kind);
    gltf_order *order = &gltf->orders[kind];
    size_t count = kiln_json_length(refs);
    if (!count) {
        return true;
    }
    if (order->count) {
        return false;
    }
    uint32_t *elements = kiln_gltf_alloc(gltf, count, sizeof *elements);
    bool *is_taken =
        kiln_gltf_alloc_zeroed(gltf, kiln_element_count(gltf->scene, kind), sizeof(bool));
    if (!elements || !is_taken) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        document.json = &refs->items[i];
        elements[i] = kiln_gltf_kept_index(document);
        if (elements[i] >= kiln_element_count(gltf->scene, kind) || is_taken[elements[i]] ||
            !can_be_written(gltf->scene, kind, elements[i])) {
            return false;
        }
        is_taken[elements[i]] = true;
    }
    *order = (gltf_order){.elements = elements, .count = (uint32_t)count};
    return true;
}

/* The root can hold each extension once, and those below it may refer to it. */
static bool claim_root(gltf_writer *gltf, gltf_kept document, kiln_table *names)
{
    const kiln_json *extensions = kiln_gltf_kept(document, "extensions").json;
    bool is_free = true;
    for (size_t i = 0; i < kiln_json_member_count(extensions); i++) {
        const char *name = extensions->items[i].key;
        is_free &= kiln_gltf_extension_info(name).handling == GLTF_READ ||
                   kiln_table_get(names, kiln_span_of(name)) == KILN_NONE;
    }
    for (size_t i = 0; is_free && i < kiln_json_member_count(extensions); i++) {
        uint32_t *taken =
            kiln_table_at(gltf->scratch, names, kiln_span_of(extensions->items[i].key));
        gltf->failed |= !taken;
        if (taken) {
            *taken = 0;
        }
    }
    return is_free;
}

static unsigned claim(gltf_writer *gltf, gltf_kept document, kiln_table *root_names)
{
    if (!claim_root(gltf, document, root_names)) {
        return 0;
    }
    unsigned ordered = (unsigned)kiln_gltf_kept_number(document, "@ordered");
    unsigned met = GLTF_NEEDS_ROOT;
    for (unsigned kind = 0; kind < GLTF_ORDERED_KIND_COUNT; kind++) {
        bool is_free = kind != KILN_ELEMENT_IMAGE || !gltf->ordered_textures.json;
        if (ordered >> kind & 1 && is_free &&
            claim_order(gltf, document, (kiln_element_kind)kind)) {
            met |= 1U << kind;
        }
    }
    if (met & GLTF_NEEDS(IMAGE)) {
        gltf->ordered_textures = document;
    }
    if (ordered & GLTF_NEEDS_DATA && !gltf->reserved_accessors.json && !gltf->reserved_views.json) {
        gltf->reserved_accessors = kiln_gltf_kept(document, "@accessors");
        gltf->reserved_views = kiln_gltf_kept(document, "@views");
        met |= GLTF_NEEDS_DATA;
    }
    return met;
}

void kiln_gltf_open_documents(gltf_writer *gltf)
{
    kiln_table root_names = {0};
    size_t count = 0;
    for (const kiln_preserved *at = gltf->scene->metadata.preserved; at; at = at->next) {
        count++;
    }
    gltf->documents = kiln_gltf_alloc(gltf, count, sizeof *gltf->documents);
    for (const kiln_preserved *at = gltf->scene->metadata.preserved; at && gltf->documents;
         at = at->next) {
        gltf_document *document = &gltf->documents[gltf->document_count];
        document->kept = kiln_gltf_open_block(gltf, at);
        document->kept.document = document;
        document->met = claim(gltf, document->kept, &root_names);
        double id = kiln_gltf_kept_number(document->kept, "@document");
        uint32_t *index =
            kiln_table_at_copy(gltf->scratch, &gltf->documents_by_id, KILN_KEY_OF(id));
        gltf->failed |= !index;
        if (index && *index == KILN_NONE) {
            *index = gltf->document_count;
        }
        gltf->document_count++;
    }
}

static bool is_written(const gltf_writer *gltf, kiln_element_kind kind, uint32_t index)
{
    if (kind == KILN_ELEMENT_NODE) {
        uint32_t parent = gltf->scene->nodes[index].parent;
        return !gltf->scene->nodes[index].is_instance || parent == KILN_NONE ||
               !gltf->instance_counts[parent];
    }
    return kind != KILN_ELEMENT_IMAGE && can_be_written(gltf->scene, kind, index);
}

void kiln_gltf_complete_orders(gltf_writer *gltf)
{
    for (kiln_element_kind kind = 0; !gltf->failed && kind <= KILN_ELEMENT_VARIANT; kind++) {
        gltf_order *order = &gltf->orders[kind];
        uint32_t count = kiln_element_count(gltf->scene, kind);
        uint32_t *elements = kiln_gltf_alloc(gltf, count, sizeof *elements);
        order->indices = kiln_gltf_alloc(gltf, count, sizeof *order->indices);
        if (!elements || !order->indices) {
            return;
        }
        memset(order->indices, 0xFF, count * sizeof *order->indices);
        for (uint32_t i = 0; i < order->count; i++) {
            elements[i] = order->elements[i];
            order->indices[elements[i]] = i;
        }
        for (uint32_t i = 0; i < count; i++) {
            if (order->indices[i] == KILN_NONE && is_written(gltf, kind, i)) {
                order->indices[i] = order->count;
                elements[order->count++] = i;
            }
        }
        order->elements = elements;
    }
}
