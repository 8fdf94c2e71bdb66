/* Writing back the blocks that preserved.h describes, extras, and the lists of extensions. */
#include "formats/gltf/writer.h"

gltf_kept kiln_gltf_open_block(gltf_writer *gltf, const kiln_preserved *block)
{
    if (!block) {
        return (gltf_kept){0};
    }
    kiln_span text = kiln_span_of(block->data);
    size_t text_size = (text.size / GLTF_BLOCK_ALIGNMENT + 1) * GLTF_BLOCK_ALIGNMENT;
    gltf_kept kept = {
        .json = kiln_json_parse(gltf->scratch, text, GLTF_MAX_BLOCK_DEPTH, &(kiln_json_error){0}),
        .binary = text.data + text_size,
        .block = block};
    gltf->failed |= !kept.json;
    double id = kiln_gltf_kept_number(kept, "@document");
    uint32_t index = id > 0 ? kiln_table_get(&gltf->documents_by_id, KILN_KEY_OF(id)) : KILN_NONE;
    kept.document = index == KILN_NONE ? NULL : &gltf->documents[index];
    return kept;
}

gltf_kept kiln_gltf_kept_extension(gltf_kept kept, const char *name)
{
    return kiln_gltf_kept(kiln_gltf_kept(kept, "extensions"), name);
}

double kiln_gltf_kept_number(gltf_kept kept, const char *key)
{
    const kiln_json *json = kiln_json_member(kept.json, key);
    return kiln_json_is(json, KILN_JSON_TRUE) ? 1 : kiln_json_number(json);
}

uint32_t kiln_gltf_kept_index(gltf_kept ref)
{
    return ref.json ? ref.block->refs[(size_t)kiln_json_number(ref.json)].index : KILN_NONE;
}

kiln_span kiln_gltf_kept_bytes(gltf_kept kept, const char *key)
{
    const kiln_json *range = kiln_json_member(kept.json, key);
    return (kiln_span){kept.binary + (size_t)kiln_json_number(kiln_json_at(range, 0)),
                       (size_t)kiln_json_number(kiln_json_at(range, 1))};
}

bool kiln_gltf_is_unedited(gltf_kept kept, uint64_t fingerprint)
{
    return kiln_gltf_kept(kept, "@fingerprint").json &&
           (uint64_t)kiln_gltf_kept_number(kept, "@fingerprint") == fingerprint;
}

void kiln_gltf_use_extension(gltf_writer *gltf, const char *name, bool is_required)
{
    for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++) {
        if (strcmp(name, kiln_gltf_extensions[i]) == 0) {
            gltf->uses[i] = true;
            return;
        }
    }
    uint32_t *index =
        kiln_table_at(gltf->scratch, &gltf->other_extensions_by_name, kiln_span_of(name));
    if (index && *index == KILN_NONE &&
        KILN_APPEND(gltf->scratch, &gltf->other_extensions, (gltf_used_extension){name, false})) {
        *index = (uint32_t)gltf->other_extensions.count - 1;
    }
    if (!index || *index == KILN_NONE) {
        gltf->failed = true;
        return;
    }
    gltf->other_extensions.items[*index].is_required |= is_required;
}

void kiln_gltf_put_verbatim(gltf_writer *gltf, kiln_buffer *json, const char *key,
                            const kiln_json *value)
{
    kiln_json_walk walk = kiln_json_start_walk(gltf->scratch, value);
    while (kiln_json_step(&walk)) {
        bool lists = walk.is_leaving && walk.at->key && strcmp(walk.at->key, "extensions") == 0;
        for (size_t i = 0; lists && i < kiln_json_member_count(walk.at); i++) {
            kiln_gltf_use_extension(gltf, walk.at->items[i].key, false);
        }
    }
    gltf->failed |= walk.failed;
    kiln_json_put(json, key, value);
}

static unsigned needs_of(gltf_kept kept, const char *name)
{
    if (!kept.document) {
        return kiln_gltf_extension_info(name).needs;
    }
    return (unsigned)kiln_gltf_kept_number(kiln_gltf_kept(kept.document->kept, "@needs"), name);
}

bool kiln_gltf_can_carry(gltf_kept kept, const char *name)
{
    unsigned met = GLTF_NEEDS_SPACE | (kept.document ? kept.document->met : 0);
    if (!(kept.block->changes & KILN_CHANGED_VERTICES) &&
        !kiln_gltf_kept(kept, "@renumbered").json) {
        met |= GLTF_NEEDS_VERTICES;
    }
    return !(needs_of(kept, name) & ~met);
}

bool kiln_gltf_has_carried(gltf_kept kept, unsigned needs)
{
    const kiln_json *extensions = kiln_gltf_kept(kept, "extensions").json;
    bool has = false;
    for (size_t i = 0; i < kiln_json_member_count(extensions); i++) {
        const char *name = extensions->items[i].key;
        has |= kiln_gltf_extension_info(name).handling != GLTF_READ &&
               (needs_of(kept, name) & needs) == needs && kiln_gltf_can_carry(kept, name);
    }
    return has;
}

void kiln_gltf_put_carried(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept, const char *except)
{
    const kiln_json *extensions = kiln_gltf_kept(kept, "extensions").json;
    kiln_place place = kiln_in_file(gltf->ctx->name);
    for (size_t i = 0; i < kiln_json_member_count(extensions); i++) {
        const char *name = extensions->items[i].key;
        if (kiln_gltf_extension_info(name).handling == GLTF_READ ||
            (except && strcmp(name, except) == 0)) {
            continue;
        }
        if (!kiln_gltf_can_carry(kept, name)) {
            kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, place, name, 1,
                            "the extension %.200s is left out, because what it may refer to has "
                            "been removed, reordered or merged with another file",
                            name);
            continue;
        }
        bool is_stale =
            kept.block->changes & KILN_CHANGED_SPACE && needs_of(kept, name) & GLTF_NEEDS_SPACE;
        kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, place, name, is_stale,
                        "lengths and directions in the extension %.200s keep the source's scale "
                        "and axes",
                        name);
        kiln_gltf_use_extension(gltf, name, false);
        kiln_gltf_put_verbatim(gltf, json, name, &extensions->items[i]);
    }
}

void kiln_gltf_put_attachments(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept)
{
    if (kept.json) {
        kiln_json_object(json, "extensions");
        kiln_gltf_put_carried(gltf, json, kept, NULL);
        kiln_json_end_optional(json, '}');
        kiln_json_put(json, "extras", kiln_gltf_kept(kept, "extras").json);
    }
}

const kiln_json *kiln_gltf_parse_extras(gltf_writer *gltf, const char *text)
{
    if (!text) {
        return NULL;
    }
    kiln_json_error error;
    const kiln_json *extras =
        kiln_json_parse(gltf->scratch, kiln_span_of(text), GLTF_MAX_BLOCK_DEPTH, &error);
    gltf->failed |= !extras;
    if (error.text) {
        kiln_set_error(gltf->ctx, KILN_ERROR_INVALID, kiln_in_file(gltf->ctx->name),
                       "the extras \"%.100s\" are not JSON", text);
    }
    return extras;
}

void kiln_gltf_put_extras(gltf_writer *gltf, kiln_buffer *json, const char *text)
{
    if (text) {
        kiln_json_put(json, "extras", kiln_gltf_parse_extras(gltf, text));
    }
}

void kiln_gltf_end_element(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept, const char *extras)
{
    kiln_gltf_put_attachments(gltf, json, kept);
    kiln_gltf_put_extras(gltf, json, extras);
    kiln_json_end_object(json);
}

void kiln_gltf_end_extension(gltf_writer *gltf, gltf_kept owner, const char *name)
{
    kiln_gltf_end_element(gltf, &gltf->json, kiln_gltf_kept_extension(owner, name), NULL);
}

/* An extension that a source required stays required, if it is written. */
static void apply_source_lists(gltf_writer *gltf, const gltf_document *document, bool *is_required)
{
    const kiln_json *declared = kiln_gltf_kept(document->kept, "@declared").json;
    const kiln_json *required = kiln_gltf_kept(document->kept, "@required").json;
    for (size_t i = 0; i < kiln_json_length(declared); i++) {
        const char *name = declared->items[i].text;
        if (strcmp(name, GLTF_SPECULAR_GLOSSINESS) != 0) {
            kiln_gltf_use_extension(gltf, name, false);
        }
    }
    for (size_t i = 0; i < kiln_json_length(required); i++) {
        const char *name = required->items[i].text;
        uint32_t index = kiln_table_get(&gltf->other_extensions_by_name, kiln_span_of(name));
        if (index != KILN_NONE) {
            gltf->other_extensions.items[index].is_required = true;
        }
        for (size_t k = 0; k < GLTF_EXTENSION_COUNT; k++) {
            is_required[k] |= strcmp(name, kiln_gltf_extensions[k]) == 0;
        }
    }
}

void kiln_gltf_put_extension_lists(gltf_writer *gltf)
{
    bool is_required[GLTF_EXTENSION_COUNT] = {[GLTF_QUANTIZATION] = true, [GLTF_MESHOPT] = true};
    for (uint32_t i = 0; i < gltf->document_count; i++) {
        apply_source_lists(gltf, &gltf->documents[i], is_required);
    }
    for (int only_required = 0; only_required <= 1; only_required++) {
        kiln_json_array(&gltf->json, only_required ? "extensionsRequired" : "extensionsUsed");
        for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++) {
            if (gltf->uses[i] && (!only_required || is_required[i])) {
                kiln_json_string(&gltf->json, NULL, kiln_gltf_extensions[i]);
            }
        }
        for (size_t i = 0; i < gltf->other_extensions.count; i++) {
            if (!only_required || gltf->other_extensions.items[i].is_required) {
                kiln_json_string(&gltf->json, NULL, gltf->other_extensions.items[i].name);
            }
        }
        kiln_json_end_optional(&gltf->json, ']');
    }
}
