/* The GLB container, and the JSON. */
#include "base/encoding.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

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

/* The parser's own messages do not explain the usual mistakes. */
static const char *advice_for(kiln_span text, size_t offset)
{
    kiln_span rest = kiln_span_from(text, offset);
    if (offset > 1 && rest.size && kiln_is_digit(rest.data[0]) && rest.data[-1] == ',' &&
        kiln_is_digit(rest.data[-2])) {
        return "; a number needs a decimal point, not a comma";
    }
    if (kiln_span_starts(rest, "#") || kiln_span_starts_nocase(rest, "nan") ||
        kiln_span_starts_nocase(rest, "inf") ||
        (offset && kiln_span_starts_nocase(kiln_span_from(text, offset - 1), "nan"))) {
        return "; JSON cannot hold NaN or infinity";
    }
    return kiln_span_starts(rest, "\\") ? "; a backslash must be doubled, or be a slash" : "";
}

static bool report_json_error(kiln_context *ctx, kiln_span text, bool is_binary,
                              const kiln_json_error *error)
{
    size_t offset = error->offset < text.size ? error->offset : text.size;
    kiln_place place = kiln_in_text(ctx->name, text, text.data + offset);
    if (error->text == kiln_json_too_deep) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, place, "%s, past the depth limit of %u",
                         error->text, ctx->limits.depth);
    }
    if (!kiln_span_starts(kiln_span_trim(text), "{")) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, place,
                         "is no glTF model: it does not start with a JSON object");
    }
    bool is_cut = !is_binary && error->is_at_end;
    return kiln_fail(ctx, is_cut ? KILN_ERROR_TRUNCATED : KILN_ERROR_MALFORMED, place,
                     "the JSON is broken or cut short: %c%.*s%s", kiln_lower(error->text[0]),
                     (int)strlen(error->text) - 2, error->text + 1,
                     is_cut ? "" : advice_for(text, offset));
}

bool kiln_gltf_parse(gltf_reader *gltf, kiln_span file)
{
    enum { SCHEMA_DEPTH = 32 }; /* enough for glTF's own nesting, however low the limit is set */
    kiln_context *ctx = gltf->ctx;
    kiln_span text = file;
    bool is_binary = kiln_glb_recognises(file);
    if ((is_binary && !split_glb(gltf, file, &text)) ||
        !kiln_decode_utf8_text(ctx, ctx->name, &text)) {
        return false;
    }
    gltf->sizes.json = text.size;

    /* Some exporters pad the JSON with zeros. */
    text = kiln_span_between(text.data, kiln_span_end(kiln_span_trim(text)));
    size_t depth = ctx->limits.depth > SCHEMA_DEPTH ? ctx->limits.depth : SCHEMA_DEPTH;
    kiln_json_error error;
    gltf->document = kiln_json_parse(gltf->scratch, text, depth, &error);
    if (!gltf->document && error.text) {
        return report_json_error(ctx, text, is_binary, &error);
    }
    return gltf->document != NULL;
}
