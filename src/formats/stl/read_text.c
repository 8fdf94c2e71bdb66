/* Text STL. The file is cut after "endfacet" into chunks, which are parsed in parallel. */
#include "base/encoding.h"
#include "base/numbers.h"
#include "formats/stl/facets.h"
#include "io/georeference.h"

enum { CHUNK_SIZE = 1 << 20, FACET_FLOATS = 12, SNIFFED_SIZE = 512 };

typedef struct solid_start {
    kiln_span name;
    size_t facet; /* the first */
} solid_start;

typedef struct chunk {
    kiln_span text;
    kiln_arena arena;
    const kiln_vec3 *origin; /* NULL unless the file is far from zero */
    KILN_LIST(float) values;
    KILN_LIST(solid_start) solids;
    float facet[FACET_FLOATS]; /* the current one */
    size_t corner_count;
    size_t polygon_count;
    bool is_in_facet, ends_solid, had_comma;
    kiln_span bad_word;   /* empty at the end of the text */
    const char *expected; /* in its place; NULL if nothing is wrong */
    bool failed;
} chunk;

static bool is_comment(kiln_span word)
{
    return word.size && (*word.data == '#' || *word.data == ';' || kiln_span_starts(word, "//"));
}

static kiln_span take_token(kiln_span *rest)
{
    kiln_span word = kiln_take_word(rest);
    for (; is_comment(word); word = kiln_take_word(rest)) {
        *rest = kiln_span_between(word.data, kiln_span_end(*rest));
        kiln_take_line(rest);
    }
    return word;
}

bool kiln_stl_is_text(kiln_span bytes)
{
    if (!kiln_span_starts_nocase(take_token(&bytes), "solid")) {
        return false;
    }
    /* The name may be padded with NULs, but no later line has any. */
    bytes.size = bytes.size < SNIFFED_SIZE ? bytes.size : SNIFFED_SIZE;
    kiln_span first_line = kiln_take_line(&bytes);
    kiln_span rest = bytes.size ? bytes : first_line;
    return !memchr(rest.data, '\0', rest.size - (rest.size > 0));
}

static bool refuse(chunk *c, kiln_span word, const char *expected)
{
    c->bad_word = word;
    c->expected = expected;
    return false;
}

static bool take_vector(chunk *c, kiln_span *rest, const kiln_vec3 *origin, float out[3])
{
    double offset[3];
    kiln_vec3_store(origin ? *origin : (kiln_vec3){0}, offset);
    const char *end = kiln_span_end(*rest);
    for (size_t i = 0; i < 3; i++) {
        const char *at = rest->data;
        while (at < end && kiln_is_space(*at)) {
            at++;
        }
        double precise = 0;
        const char *after = origin ? kiln_parse_double(at, end, &precise, &c->had_comma)
                                   : kiln_parse_float(at, end, &out[i], &c->had_comma);
        if (!after || (after < end && !kiln_is_space(*after))) {
            return refuse(c, kiln_take_word(rest), "a number");
        }
        out[i] = origin ? (float)(precise - offset[i]) : out[i];
        *rest = kiln_span_between(after, end);
    }
    return true;
}

/* A loop of more than three corners becomes a fan. */
static bool take_corner(chunk *c, kiln_span *rest)
{
    if (c->corner_count >= 3) {
        memcpy(c->facet + 6, c->facet + 9, sizeof(float[3]));
        c->polygon_count += c->corner_count == 3;
    }
    size_t slot = c->corner_count < 2 ? c->corner_count : 2;
    if (!take_vector(c, rest, c->origin, c->facet + 3 + 3 * slot)) {
        return false;
    }
    if (++c->corner_count < 3) {
        return true;
    }
    if (!KILN_RESERVE(&c->arena, &c->values, FACET_FLOATS)) {
        return false;
    }
    memcpy(c->values.items + c->values.count, c->facet, sizeof c->facet);
    c->values.count += FACET_FLOATS;
    return true;
}

/* The name is the rest of the line, unless the whole file is on one. */
static kiln_span take_name(kiln_span *rest)
{
    const char *start = rest->data;
    for (;;) {
        kiln_span after = *rest;
        kiln_span word = kiln_take_word(&after);
        kiln_span gap = kiln_span_between(rest->data, word.size ? word.data : rest->data);
        kiln_span following = after;
        bool starts_facet = kiln_span_is_nocase(word, "facet") &&
                            kiln_span_is_nocase(kiln_take_word(&following), "normal");
        if (!word.size || starts_facet || memchr(gap.data, '\n', gap.size) ||
            memchr(gap.data, '\r', gap.size)) {
            return kiln_span_trim(kiln_span_between(start, rest->data));
        }
        *rest = after;
    }
}

static bool take_facet_statement(chunk *c, kiln_span word, kiln_span *rest)
{
    if (kiln_span_is_nocase(word, "vertex")) {
        return take_corner(c, rest);
    }
    if (kiln_span_is_nocase(word, "normal")) {
        kiln_span ahead = *rest;
        return kiln_span_is_nocase(kiln_take_word(&ahead), "outer") ||
               take_vector(c, rest, NULL, c->facet);
    }
    if (kiln_span_is_nocase(word, "endfacet")) {
        c->is_in_facet = false;
        return c->corner_count >= 3 || refuse(c, word, "\"vertex\", since a facet needs three");
    }
    return kiln_span_is_nocase(word, "outer") || kiln_span_is_nocase(word, "loop") ||
           kiln_span_is_nocase(word, "endloop") || refuse(c, word, "\"vertex\" or \"endfacet\"");
}

static bool take_statement(chunk *c, kiln_span word, kiln_span *rest)
{
    if (c->is_in_facet) {
        return take_facet_statement(c, word, rest);
    }
    c->ends_solid = kiln_span_starts_nocase(word, "endsolid") || kiln_span_is_nocase(word, "end");
    if (c->ends_solid) {
        take_name(rest);
        return true;
    }
    if (kiln_span_is_nocase(word, "facet")) {
        c->is_in_facet = true;
        c->corner_count = 0;
        memset(c->facet, 0, sizeof c->facet);
        return true;
    }
    if (kiln_span_starts_nocase(word, "solid")) {
        const solid_start start = {take_name(rest), c->values.count / FACET_FLOATS};
        return KILN_APPEND(&c->arena, &c->solids, start);
    }
    return refuse(c, word, "\"facet\" or \"endsolid\"");
}

static void parse_chunk(void *chunks, size_t index)
{
    chunk *c = (chunk *)chunks + index;
    kiln_span rest = c->text;
    for (kiln_span word = take_token(&rest); word.size; word = take_token(&rest)) {
        if (!take_statement(c, word, &rest)) {
            c->failed = true;
            return;
        }
    }
    if (c->is_in_facet) {
        c->failed = !refuse(c, rest, "\"endfacet\"");
    }
}

/* Returns the end of the first line from `offset` on that has only "endfacet". */
static size_t find_cut(kiln_span text, size_t offset)
{
    kiln_span rest = kiln_span_from(text, offset < text.size ? offset : text.size);
    kiln_take_line(&rest);
    while (rest.size && !kiln_span_is_nocase(kiln_span_trim(kiln_take_line(&rest)), "endfacet")) {
    }
    return text.size - rest.size;
}

typedef struct parsed_text {
    KILN_LIST(float) values;
    KILN_LIST(solid_start) solids;
    size_t polygon_count;
    bool ends_solid;
} parsed_text;

static bool fail_in_chunk(kiln_context *ctx, kiln_span text, const chunk *c)
{
    if (!c->expected) {
        return false;
    }
    kiln_span after = kiln_span_between(kiln_span_end(c->bad_word), kiln_span_end(text));
    if (!c->bad_word.size || !after.size) {
        return kiln_fail(ctx, KILN_ERROR_TRUNCATED,
                         kiln_in_text(ctx->name, text, kiln_span_end(text)),
                         "is cut short where %s should be", c->expected);
    }
    return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_text(ctx->name, text, c->bad_word.data),
                     "found \"%.*s\", but expected %s", KILN_SHOW(c->bad_word), c->expected);
}

static bool join_chunks(kiln_context *ctx, kiln_span text, chunk *chunks, size_t count,
                        parsed_text *out)
{
    size_t value_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (chunks[i].failed) {
            return fail_in_chunk(ctx, text, &chunks[i]);
        }
        value_count += chunks[i].values.count;
    }
    if (!value_count) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name), "has no facets");
    }
    out->values.count = out->solids.count = out->polygon_count = 0;
    if (!KILN_RESERVE(&ctx->scratch, &out->values, value_count) ||
        !KILN_APPEND(&ctx->scratch, &out->solids, (solid_start){kiln_span_of(""), 0})) {
        return false;
    }
    for (chunk *c = chunks; c < chunks + count; c++) {
        for (size_t i = 0; i < c->solids.count; i++) {
            c->solids.items[i].facet += out->values.count / FACET_FLOATS;
            if (!KILN_APPEND(&ctx->scratch, &out->solids, c->solids.items[i])) {
                return false;
            }
        }
        if (c->values.count) {
            memcpy(out->values.items + out->values.count, c->values.items,
                   c->values.count * sizeof(float));
        }
        out->values.count += c->values.count;
        out->polygon_count += c->polygon_count;
        out->ends_solid = c->ends_solid;
        kiln_arena_free(&c->arena);
    }
    return true;
}

static bool parse(kiln_context *ctx, kiln_span text, const kiln_vec3 *origin, parsed_text *out)
{
    KILN_LIST(chunk) chunks = {0};
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        end = find_cut(text, start + CHUNK_SIZE);
        const chunk added = {.text = {text.data + start, end - start},
                             .arena = {.budget = ctx->scratch.budget},
                             .origin = origin};
        if (!KILN_APPEND(&ctx->scratch, &chunks, added)) {
            return false;
        }
    }
    bool ok = kiln_run_tasks(ctx, "parsing", chunks.count, parse_chunk, chunks.items) &&
              join_chunks(ctx, text, chunks.items, chunks.count, out);
    for (size_t i = 0; i < chunks.count; i++) {
        kiln_arena_free(&chunks.items[i].arena);
    }
    return ok;
}

static kiln_vec3 choose_origin(kiln_reader *reader, const float *values, size_t count)
{
    if (!kiln_has_far_values(values, count, kiln_far_distance(reader->scene->source_space))) {
        return (kiln_vec3){0};
    }
    kiln_position_sums sums = {0};
    for (size_t i = 0; i < count; i += FACET_FLOATS) {
        kiln_include_position(&sums, (const double[]){values[i + 3], values[i + 4], values[i + 5]});
    }
    kiln_georeference geo = {.ctx = reader->ctx, .scene = reader->scene};
    return kiln_choose_origin(&geo, kiln_in_file(reader->ctx->name), sums);
}

bool kiln_stl_read_text(kiln_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    kiln_span text = reader->bytes;
    parsed_text file = {0};
    if (!kiln_decode_text(ctx, ctx->name, &text) || !parse(ctx, text, NULL, &file)) {
        return false;
    }
    /* A distant model is parsed again, so that its origin is subtracted before rounding. */
    kiln_vec3 origin = choose_origin(reader, file.values.items, file.values.count);
    if (kiln_length(origin) > 0 && !parse(ctx, text, &origin, &file)) {
        return false;
    }
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, kiln_in_text(ctx->name, text, kiln_span_end(text)),
                    NULL, !file.ends_solid,
                    "there is no \"endsolid\", so the file may be cut short");
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, kiln_in_file(ctx->name), NULL, file.polygon_count,
                    "a facet has more than three corners, and is taken to be convex");
    for (size_t i = 0; i < file.solids.count; i++) {
        const solid_start *start = &file.solids.items[i];
        size_t end = i + 1 < file.solids.count ? start[1].facet : file.values.count / FACET_FLOATS;
        const stl_solid solid = {
            .name = start->name.size ? start->name : kiln_path_stem(kiln_span_of(ctx->name)),
            .facets = {(const char *)(file.values.items + start->facet * FACET_FLOATS),
                       sizeof(float[FACET_FLOATS]), end - start->facet},
            .origin = origin,
            .material = KILN_NONE,
        };
        if (solid.facets.count && !kiln_stl_add_solid(reader, &solid)) {
            return false;
        }
    }
    return true;
}
