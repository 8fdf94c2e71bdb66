/* Building the blocks that preserved.h describes. */
#include "formats/gltf/reader.h"
#include "scene/store.h"

gltf_block kiln_gltf_begin_block(gltf_reader *gltf)
{
    gltf_block block = {
        .gltf = gltf, .json = {.arena = gltf->scratch}, .binary = {.arena = gltf->scratch}};
    if (gltf->spare_json.bytes.capacity) {
        block.json.bytes.items = gltf->spare_json.bytes.items;
        block.json.bytes.capacity = gltf->spare_json.bytes.capacity;
        gltf->spare_json.bytes.capacity = 0;
    }
    kiln_json_object(&block.json, NULL);
    return block;
}

static bool may_be_index(const kiln_json *json)
{
    if (json->type == KILN_JSON_STRING) {
        return json->text[0] == '/';
    }
    size_t digits = 0;
    while (json->type == KILN_JSON_NUMBER && kiln_is_digit(json->text[digits])) {
        digits++;
    }
    return digits && digits == json->size;
}

/* Extensions name their accessors as glTF does: by these words, or as vertex attributes. */
static bool is_accessor_key(const char *key)
{
    bool is_attribute = key[0] == '_' || key[0] != kiln_lower(key[0]);
    return is_attribute || strstr(key, "accessor") || strstr(key, "Accessor") ||
           kiln_is_among(kiln_span_of(key), "indices input output inverseBindMatrices");
}

/* Data that only extensions use is kept in any case. This finds what the scene uses too. */
static void note_data_reference(gltf_reader *gltf, const kiln_json *json)
{
    bool is_view = strcmp(json->key, "bufferView") == 0;
    gltf_list list = is_view ? GLTF_VIEWS : GLTF_ACCESSORS;
    double index = kiln_json_number(json);
    if ((is_view || is_accessor_key(json->key)) && index < kiln_gltf_count(gltf, list)) {
        gltf->remap[list][(size_t)index] = GLTF_USED_BY_EXTENSION;
    }
}

/* An unknown extension with no whole number and no JSON pointer cannot refer to anything. */
static unsigned find_needs(gltf_block *block, gltf_extension_info info, const kiln_json *body)
{
    bool has_index = false;
    kiln_json_walk walk = kiln_json_start_walk(block->gltf->scratch, body);
    while (info.handling == GLTF_UNKNOWN && kiln_json_step(&walk)) {
        bool is_index = may_be_index(walk.at);
        has_index |= is_index;
        if (is_index && walk.at->key && walk.at->type == KILN_JSON_NUMBER) {
            note_data_reference(block->gltf, walk.at);
        }
    }
    block->json.failed |= walk.failed;
    return info.handling == GLTF_UNKNOWN && !has_index ? 0 : info.needs;
}

static void carry_extension(gltf_block *block, gltf_extension_info info, const kiln_json *body)
{
    gltf_reader *gltf = block->gltf;
    uint32_t *index = kiln_table_at(gltf->scratch, &gltf->carried_by_name, kiln_span_of(info.name));
    if (index && *index == KILN_NONE &&
        KILN_APPEND(gltf->scratch, &gltf->carried, (gltf_extension_info){.name = info.name})) {
        *index = (uint32_t)gltf->carried.count - 1;
    }
    if (!index || *index == KILN_NONE) {
        block->json.failed = true;
        return;
    }
    unsigned needs = find_needs(block, info, body);
    gltf->carried.items[*index].needs |= needs;
    gltf->needs |= needs;
    block->needs |= needs;
    block->carries = true;
    kiln_json_put(&block->json, info.name, body);
}

/* Extensions of extensions that we read are rare, and are carried if we do not know them. */
static void keep_read_extension(gltf_block *block, const kiln_json *body)
{
    const kiln_json *nested = kiln_json_member(body, "extensions");
    kiln_json_object(&block->json, body->key);
    kiln_json_put(&block->json, "extras", kiln_json_member(body, "extras"));
    kiln_json_object(&block->json, "extensions");
    for (size_t i = 0; i < kiln_json_member_count(nested); i++) {
        gltf_extension_info info = kiln_gltf_extension_info(nested->items[i].key);
        if (info.handling <= GLTF_CARRIED) {
            carry_extension(block, info, &nested->items[i]);
        }
    }
    kiln_json_end_optional(&block->json, '}');
    kiln_json_end_object(&block->json);
}

void kiln_gltf_keep_extensions(gltf_block *block, const kiln_json *object)
{
    const kiln_json *extensions = kiln_json_member(object, "extensions");
    if (!extensions) {
        return;
    }
    kiln_json_object(&block->json, "extensions");
    for (size_t i = 0; i < kiln_json_member_count(extensions); i++) {
        const kiln_json *body = &extensions->items[i];
        gltf_extension_info info = kiln_gltf_extension_info(body->key);
        if (info.handling <= GLTF_CARRIED) {
            carry_extension(block, info, body);
        } else if (info.handling == GLTF_READ) {
            keep_read_extension(block, body);
        }
    }
    kiln_json_end_optional(&block->json, '}');
}

bool kiln_gltf_has_attachments(const kiln_json *object)
{
    const kiln_json *extensions = kiln_json_member(object, "extensions");
    bool has = kiln_json_member(object, "extras") != NULL;
    for (size_t i = 0; !has && i < kiln_json_member_count(extensions); i++) {
        has = kiln_gltf_extension_info(extensions->items[i].key).handling < GLTF_STORAGE;
    }
    return has;
}

void kiln_gltf_keep_attachments(gltf_block *block, const kiln_json *object)
{
    kiln_json_put(&block->json, "extras", kiln_json_member(object, "extras"));
    kiln_gltf_keep_extensions(block, object);
}

void kiln_gltf_keep_object(gltf_block *block, const char *key, const kiln_json *object)
{
    if (kiln_gltf_has_attachments(object)) {
        kiln_json_object(&block->json, key);
        kiln_gltf_keep_attachments(block, object);
        kiln_json_end_object(&block->json);
    }
}

static const kiln_json *element_at(const gltf_reader *gltf, gltf_list list, const kiln_json *index)
{
    double number = kiln_json_number(index);
    bool is_valid = index && number >= 0 && number < kiln_gltf_count(gltf, list);
    return is_valid ? kiln_json_at(gltf->lists[list], (size_t)number) : NULL;
}

void kiln_gltf_keep_accessor(gltf_block *block, const char *key, const kiln_json *index)
{
    const gltf_reader *gltf = block->gltf;
    if (!gltf->has_accessor_attachments) {
        return;
    }
    const kiln_json *accessor = element_at(gltf, GLTF_ACCESSORS, index);
    const kiln_json *view = element_at(gltf, GLTF_VIEWS, kiln_json_member(accessor, "bufferView"));
    if (kiln_gltf_has_attachments(accessor) || kiln_gltf_has_attachments(view)) {
        kiln_json_object(&block->json, key);
        kiln_gltf_keep_attachments(block, accessor);
        kiln_gltf_keep_object(block, "@view", view);
        kiln_json_end_object(&block->json);
    }
}

void kiln_gltf_keep_ref(gltf_block *block, const char *key, kiln_element_kind kind, uint32_t index,
                        bool pins)
{
    kiln_json_integer(&block->json, key, block->refs.count);
    block->json.failed |=
        !KILN_APPEND(block->gltf->scratch, &block->refs, (kiln_preserved_ref){kind, index, pins});
}

static void align_buffer(kiln_buffer *buffer)
{
    static const char zeros[GLTF_BLOCK_ALIGNMENT] = {0};
    kiln_put_bytes(buffer, zeros, (0 - buffer->bytes.count) % GLTF_BLOCK_ALIGNMENT);
}

void kiln_gltf_keep_bytes(gltf_block *block, const char *key, const void *data, size_t size)
{
    if (!kiln_gltf_count_generated(block->gltf, size)) {
        block->json.failed = true;
        return;
    }
    align_buffer(&block->binary);
    kiln_json_array(&block->json, key);
    kiln_json_integer(&block->json, NULL, block->binary.bytes.count);
    kiln_json_integer(&block->json, NULL, size);
    kiln_json_end_array(&block->json);
    kiln_put_bytes(&block->binary, data, size);
}

static bool store_block(gltf_block *block, kiln_metadata *out)
{
    gltf_reader *gltf = block->gltf;
    kiln_arena *arena = kiln_scene_arena(gltf->scene);
    if (block->carries) {
        kiln_json_integer(&block->json, "@document", gltf->document_id);
    }
    kiln_put_bytes(&block->json, "}", sizeof "}");
    align_buffer(&block->json);
    kiln_span json = kiln_buffer_span(&block->json);
    kiln_span binary = kiln_buffer_span(&block->binary);
    if (block->json.failed || block->binary.failed || !kiln_gltf_count_generated(gltf, json.size)) {
        return false;
    }
    char *data = kiln_alloc(arena, json.size + binary.size, 1);
    kiln_preserved preserved = {
        .data = data,
        .size = json.size + binary.size,
        .refs = kiln_duplicate(arena, block->refs.items, block->refs.count, sizeof *preserved.refs),
        .ref_count = (uint32_t)block->refs.count};
    if (!data || !preserved.refs) {
        return false;
    }
    memcpy(data, json.data, json.size);
    memcpy(data + json.size, binary.data, binary.size);
    out->preserved = kiln_duplicate(arena, &preserved, 1, sizeof preserved);
    return out->preserved != NULL;
}

static bool store_extras(gltf_reader *gltf, kiln_buffer *text, const kiln_json *extras,
                         kiln_metadata *out)
{
    text->bytes.count = 0;
    kiln_json_put(text, NULL, extras);
    if (text->failed || !kiln_gltf_count_generated(gltf, text->bytes.count)) {
        return false;
    }
    out->extras = kiln_scene_text(gltf->scene, kiln_buffer_span(text));
    return out->extras != NULL;
}

bool kiln_gltf_end_block(gltf_block *block, const kiln_json *extras, kiln_metadata *out)
{
    gltf_reader *gltf = block->gltf;
    bool is_empty = block->json.bytes.count == 1;
    bool ok = !block->json.failed && (is_empty || store_block(block, out)) &&
              (!extras || store_extras(gltf, &block->json, extras, out));
    gltf->spare_json = block->json;
    KILN_RELEASE_LIST(gltf->scratch, &block->binary.bytes);
    return ok;
}

bool kiln_gltf_finish_element(gltf_block *block, gltf_item item, kiln_metadata *out)
{
    kiln_gltf_keep_extensions(block, item.json);
    return kiln_gltf_end_block(block, kiln_json_member(item.json, "extras"), out);
}
