/* The GLB container, and the JSON. */
#include "base/encoding.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"

#include <locale.h>

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, JSON_COST = 40 /* bytes of tree for a value */ };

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

/* Some exporters pad the JSON with zeros. Jansson reads numbers by the host program's locale, and
 * aborts in one whose decimal point takes several bytes. */
static json_t *load_json(kiln_span text, json_error_t *error)
{
    size_t size = (size_t)(kiln_span_end(kiln_span_trim(text)) - text.data);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    json_t *document = json_loadb(text.data, size, JSON_DECODE_INT_AS_REAL, error);
    uselocale(before);
    if (plain) {
        freelocale(plain);
    }
    return document;
}

/* Jansson names the token that it stopped after, which does not explain the usual mistakes. */
static const char *advice_for(kiln_span text, size_t offset, const json_error_t *error)
{
    size_t start = offset;
    while (start && kiln_is_digit(text.data[start - 1])) {
        start--;
    }
    if (start > 1 && start < offset && text.data[start - 1] == ',' &&
        kiln_is_digit(text.data[start - 2])) {
        return "; a number needs a decimal point, not a comma";
    }
    const char *token = strchr(error->text, '\'');
    if (kiln_span_starts(kiln_span_from(text, offset), "#") ||
        (token && kiln_is_among(kiln_span_of(token), "'nan' 'inf' 'infinity'"))) {
        return "; JSON cannot hold NaN or infinity";
    }
    return strstr(error->text, "invalid escape") ? "; a backslash must be doubled, or be a slash"
                                                 : "";
}

bool kiln_gltf_parse(gltf_reader *gltf, kiln_span file)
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
                     kiln_in_text(ctx->name, text, text.data + offset), "%s: %s%s",
                     is_json ? "the JSON is broken or cut short" : "is no glTF model", error.text,
                     status == KILN_ERROR_MALFORMED ? advice_for(text, offset, &error) : "");
}
