/* Reading the container and the JSON, and checking that we know what the file needs. */
#include "base/encoding.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, JSON_COST = 40 /* bytes of tree for a value */ };

bool kiln_glb_recognises(kiln_span start)
{
    return kiln_span_starts(start, "glTF");
}

bool kiln_gltf_recognises(kiln_span start)
{
    /* Members come in any order, and a data URI in the first can fill all of `start`. */
    static const char *const members[] = {"\"asset\"", "\"accessors\"", "\"buffers\"", "\"images\"",
                                          "\"nodes\""};
    bool has_member = false;
    for (size_t i = 0; !has_member && i < KILN_COUNT_OF(members); i++) {
        has_member = kiln_span_find(start, members[i]) != NULL;
    }
    return has_member && kiln_span_starts(kiln_span_trim(start), "{");
}

static uint32_t word_at(kiln_span bytes, size_t offset)
{
    uint32_t word = 0;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

static bool split_glb(gltf_reader *gltf, kiln_span file, kiln_span *json)
{
    kiln_context *ctx = gltf->ctx;
    size_t size = file.size < HEADER_SIZE ? HEADER_SIZE : word_at(file, 8);
    if (file.size >= HEADER_SIZE && word_at(file, 4) != 2) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_bytes(ctx->name, file, file.data + 4),
                         "is GLB version %u, but only 2 can be read", word_at(file, 4));
    }
    if (size > file.size) {
        return kiln_fail(ctx, KILN_ERROR_TRUNCATED,
                         kiln_in_bytes(ctx->name, file, kiln_span_end(file)),
                         "the file is cut short: it should have %zu bytes", size);
    }
    *json = (kiln_span){0};
    for (size_t offset = HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= size;) {
        kiln_span chunk = {file.data + offset + CHUNK_HEADER_SIZE, word_at(file, offset)};
        uint32_t type = word_at(file, offset + 4);
        if (chunk.size > size - offset - CHUNK_HEADER_SIZE) {
            return kiln_fail(ctx, KILN_ERROR_MALFORMED,
                             kiln_in_bytes(ctx->name, file, file.data + offset),
                             "a chunk has %zu bytes, but only %zu remain", chunk.size,
                             size - offset - CHUNK_HEADER_SIZE);
        }
        *json = type == GLB_JSON_CHUNK && !json->data ? chunk : *json;
        gltf->binary_chunk =
            type == GLB_BINARY_CHUNK && !gltf->binary_chunk.size ? chunk : gltf->binary_chunk;
        offset += CHUNK_HEADER_SIZE + chunk.size;
    }
    return json->data ||
           kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name), "has no JSON chunk");
}

/* Jansson allocates by itself, so its need is estimated from the punctuation. */
static bool fits_memory(const kiln_context *ctx, kiln_span text)
{
    size_t cost = 0;
    for (size_t i = 0; text.size > ctx->limits.memory / (8 * (size_t)JSON_COST) && i < text.size;
         i++) {
        cost += 1U + (text.data[i] == ',' ? JSON_COST : 0U) +
                (text.data[i] == '{' || text.data[i] == '[' ? 5U * JSON_COST : 0U);
    }
    return cost <= ctx->limits.memory;
}

/* Some exporters pad the JSON with zeros. */
static json_t *load_json(kiln_span text, json_error_t *error)
{
    size_t size = (size_t)(kiln_span_end(kiln_span_trim(text)) - text.data);
    return json_loadb(text.data, size, JSON_DECODE_INT_AS_REAL, error);
}

static bool parse(gltf_reader *gltf, kiln_span file)
{
    kiln_context *ctx = gltf->ctx;
    kiln_span text = file;
    bool is_binary = kiln_glb_recognises(file);
    if ((is_binary && !split_glb(gltf, file, &text)) || !kiln_decode_text(ctx, ctx->name, &text) ||
        !fits_memory(ctx, text)) {
        return false;
    }
    json_error_t error;
    gltf->document = load_json(text, &error);
    if (!gltf->document && json_error_code(&error) == json_error_invalid_utf8) {
        kiln_warn(ctx, KILN_WARNING_REPAIRED, kiln_in_file(ctx->name),
                  "the text is not the UTF-8 that it should be, and is read as Windows-1252");
        if (!kiln_transcode(ctx, ctx->name, "WINDOWS-1252", &text)) {
            return false;
        }
        gltf->document = load_json(text, &error);
    }
    if (gltf->document || json_error_code(&error) == json_error_out_of_memory) {
        return gltf->document != NULL;
    }
    size_t offset =
        error.position > 0 && (size_t)error.position <= text.size ? (size_t)error.position : 0;
    bool is_json = kiln_span_starts(kiln_span_trim(text), "{");
    kiln_status status = !is_binary && !kiln_span_trim(kiln_span_from(text, offset)).size
                             ? KILN_ERROR_TRUNCATED
                             : KILN_ERROR_MALFORMED;
    return kiln_fail(ctx, is_json ? status : KILN_ERROR_FORMAT,
                     kiln_in_text(ctx->name, text, text.data + offset), "%s: %s",
                     is_json ? "the JSON is broken or cut short" : "is no glTF model", error.text);
}

static bool is_known(const char *extension)
{
    bool known = strcmp(extension, GLTF_SPECULAR_GLOSSINESS) == 0;
    for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++) {
        known = known || strcmp(extension, kiln_gltf_extensions[i]) == 0;
    }
    return known;
}

static bool check_needs(gltf_reader *gltf)
{
    kiln_context *ctx = gltf->ctx;
    const char *version =
        kiln_gltf_text(kiln_gltf_inside((gltf_item){.json = gltf->document}, "asset"), "version");
    if (version[0] != '2') {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "has the asset version \"%.50s\", but only glTF 2 can be read", version);
    }
    for (size_t pass = 0; pass < 2; pass++) {
        const json_t *names =
            json_object_get(gltf->document, pass ? "extensionsUsed" : "extensionsRequired");
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (name && !is_known(name) && !pass) {
                return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                                 "requires the extension %.200s, which cannot be read", name);
            }
            kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), name,
                            name && !is_known(name), "the extension %.200s is left out",
                            name ? name : "");
        }
    }
    return true;
}

static void warn_of_extras(const gltf_reader *gltf)
{
    size_t count = json_object_get(json_object_get(gltf->document, "asset"), "copyright") != NULL;
    for (size_t list = 0; list < GLTF_LIST_COUNT; list++) {
        for (size_t i = 0; i < json_array_size(gltf->lists[list]); i++) {
            const json_t *extras = json_object_get(json_array_get(gltf->lists[list], i), "extras");
            size_t kept = json_object_get(extras, "targetNames") != NULL;
            count += json_is_object(extras) ? json_object_size(extras) > kept
                                            : extras && !json_is_null(extras);
        }
    }
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL, count,
                    "a copyright notice or an element's \"extras\" is left out");
}

static void warn_of_unused(const gltf_reader *gltf)
{
    static const gltf_list lists[] = {GLTF_MESHES, GLTF_MATERIALS, GLTF_CAMERAS, GLTF_LIGHT_LIST};
    for (size_t k = 0; k < KILN_COUNT_OF(lists); k++) {
        const char *name = kiln_gltf_list_name(lists[k]);
        for (uint32_t i = 0; i < kiln_gltf_count(gltf, lists[k]); i++) {
            kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), name,
                            gltf->placed[lists[k]][i] == KILN_NONE,
                            "%s[%u] is not used by anything that is shown, and is left out", name,
                            i);
        }
    }
}

bool kiln_gltf_read(kiln_reader *reader)
{
    gltf_reader gltf = {.reader = reader,
                        .ctx = reader->ctx,
                        .scratch = &reader->ctx->scratch,
                        .scene = reader->scene,
                        .binary_chunk = {"", 0}};
    bool ok = parse(&gltf, reader->bytes) && check_needs(&gltf) && kiln_gltf_find_lists(&gltf) &&
              kiln_gltf_read_nodes(&gltf) && kiln_gltf_read_clips(&gltf);
    if (ok) {
        warn_of_extras(&gltf);
        warn_of_unused(&gltf);
    }
    kiln_gltf_close_buffers(&gltf);
    json_decref(gltf.document);
    return ok;
}
