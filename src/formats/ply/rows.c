/* Finding and decoding the rows of PLY's elements. In text, a row is a line. */
#include "base/numbers.h"
#include "formats/ply/file.h"

#include <math.h>

enum { CHUNK_ROWS = 1 << 15 };

kiln_place kiln_ply_place(const ply_file *file, const char *at)
{
    return file->encoding == PLY_TEXT ? kiln_in_text(file->ctx->name, file->bytes, at)
                                      : kiln_in_bytes(file->ctx->name, file->bytes, at);
}

#define LOAD(type, bytes)                                                                          \
    do {                                                                                           \
        type value;                                                                                \
        memcpy(&value, bytes, sizeof value);                                                       \
        return (double)value;                                                                      \
    } while (0)

KILN_INLINED double load(const char *at, ply_type type, ply_encoding encoding)
{
    char reversed[8] = {0};
    if (encoding == PLY_BIG_ENDIAN) {
        for (size_t i = 0, size = kiln_ply_type_sizes[type]; i < size; i++) {
            reversed[i] = at[size - 1 - i];
        }
        at = reversed;
    }
    switch (type) {
    case PLY_INT8:
        LOAD(int8_t, at);
    case PLY_UINT8:
        LOAD(uint8_t, at);
    case PLY_INT16:
        LOAD(int16_t, at);
    case PLY_UINT16:
        LOAD(uint16_t, at);
    case PLY_INT32:
        LOAD(int32_t, at);
    case PLY_UINT32:
        LOAD(uint32_t, at);
    case PLY_FLOAT:
        LOAD(float, at);
    case PLY_INT64:
        LOAD(int64_t, at);
    case PLY_UINT64:
        LOAD(uint64_t, at);
    default:
        LOAD(double, at);
    }
}

static kiln_span take_row(kiln_span *rest)
{
    while (rest->size && kiln_is_space(*rest->data)) {
        *rest = kiln_span_from(*rest, 1);
    }
    return kiln_take_line(rest);
}

/* Returns false if the row does not fit in `rest`. Adds the lengths of its lists to `*items`. */
static inline bool skip_binary_row(const ply_file *file, const ply_element *element,
                                   kiln_span *rest, size_t *items)
{
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        size_t size = kiln_ply_type_sizes[property->type];
        if (property->count_type) {
            size_t count_size = kiln_ply_type_sizes[property->count_type];
            if (rest->size < count_size) {
                return false;
            }
            double count = load(rest->data, property->count_type, file->encoding);
            if (!(count >= 0 && count * (double)size <= (double)rest->size)) {
                return false;
            }
            *items += property->type == PLY_FLOAT ? 0 : (size_t)(int64_t)count;
            size = count_size + (size_t)(int64_t)count * size;
        }
        if (rest->size < size) {
            return false;
        }
        *rest = kiln_span_from(*rest, size);
    }
    return true;
}

/* The size of a binary row, or 0 if it varies. */
static size_t fixed_row_size(const ply_file *file, const ply_element *element)
{
    size_t size = 0;
    for (size_t i = 0; file->encoding != PLY_TEXT && i < element->properties.count; i++) {
        if (element->properties.items[i].count_type) {
            return 0;
        }
        size += kiln_ply_type_sizes[element->properties.items[i].type];
    }
    return size;
}

/* Returns how many of the chunk's rows are there. */
static size_t skip_rows(const ply_file *file, const ply_element *element, ply_chunk *chunk,
                        kiln_span *rest)
{
    size_t row_size = fixed_row_size(file, element);
    size_t rows = 0;
    if (row_size) {
        rows = rest->size / row_size < chunk->row_count ? rest->size / row_size : chunk->row_count;
        *rest = kiln_span_from(*rest, rows * row_size);
    } else if (file->encoding == PLY_TEXT) {
        while (rows < chunk->row_count && take_row(rest).size) {
            rows++;
        }
    } else {
        kiln_span left = *rest;
        size_t items = 0;
        while (rows < chunk->row_count && skip_binary_row(file, element, &left, &items)) {
            rows++;
        }
        *rest = left;
        chunk->expected_indices = items;
    }
    return rows;
}

static bool find_element_rows(ply_file *file, ply_element *element, kiln_span *rest)
{
    kiln_context *ctx = file->ctx;
    for (size_t first = 0; element->properties.count && first < element->count;) {
        size_t left = element->count - first;
        ply_chunk chunk = {.first_row = first,
                           .row_count = left < CHUNK_ROWS ? left : CHUNK_ROWS,
                           .arena = {.budget = ctx->scratch.budget}};
        const char *start = rest->data;
        size_t rows = skip_rows(file, element, &chunk, rest);
        if (rows < chunk.row_count) {
            return kiln_fail(ctx, KILN_ERROR_TRUNCATED, kiln_ply_place(file, rest->data),
                             "is cut short: the header declares %zu of \"%.*s\", but only %zu fit",
                             element->count, KILN_SHOW(element->name), first + rows);
        }
        chunk.bytes = kiln_span_between(start, rest->data);
        if (!KILN_APPEND(&ctx->scratch, &element->chunks, chunk)) {
            return false;
        }
        first += rows;
    }
    /* A row needs a byte for each property, which bounds the memory of the columns. */
    size_t size =
        element->chunks.count ? (size_t)(rest->data - element->chunks.items->bytes.data) : 0;
    if (element->count && size / element->count < element->properties.count) {
        return kiln_fail(
            ctx, KILN_ERROR_MALFORMED, kiln_ply_place(file, rest->data - size),
            "the rows of \"%.*s\" have fewer than the %zu values that the header declares",
            KILN_SHOW(element->name), element->properties.count);
    }
    return true;
}

bool kiln_ply_find_rows(ply_file *file)
{
    kiln_span rest = file->body;
    for (size_t i = 0; i < file->elements.count; i++) {
        if (!find_element_rows(file, &file->elements.items[i], &rest)) {
            return false;
        }
    }
    rest = kiln_span_trim(rest);
    kiln_warn_about(
        file->ctx, KILN_WARNING_DROPPED, kiln_ply_place(file, rest.data), NULL, rest.size > 0,
        "%zu bytes follow the rows that the header declares, and are left out", rest.size);
    return true;
}

typedef struct decode_job {
    const ply_file *file;
    const ply_element *element;
    bool has_indices, has_uvs;
} decode_job;

/* The place in one row. Text may be read ahead as far as `limit`. */
typedef struct cursor {
    const char *at, *end, *limit;
    const char *last; /* where the latest value starts */
} cursor;

KILN_INLINED bool take_value(cursor *in, ply_type type, ply_encoding encoding, bool is_precise,
                             double *out)
{
    if (encoding != PLY_TEXT) {
        /* The file may have changed since its rows were found. */
        in->last = in->at;
        if ((size_t)(in->end - in->at) < kiln_ply_type_sizes[type]) {
            return false;
        }
        *out = load(in->at, type, encoding);
        in->at += kiln_ply_type_sizes[type];
        return true;
    }
    while (in->at < in->end && kiln_is_space(*in->at)) {
        in->at++;
    }
    in->last = in->at;
    if (in->at == in->end) {
        return false;
    }
    bool had_comma = false;
    int64_t integer = 0;
    float real = 0;
    const char *after = NULL;
    if (type != PLY_FLOAT && type != PLY_DOUBLE) {
        after = kiln_parse_integer(in->at, in->limit, &integer);
        *out = (double)integer;
    } else if (!is_precise) {
        after = kiln_parse_float(in->at, in->limit, &real, &had_comma);
        *out = real;
    }
    if (!after || (after < in->end && !kiln_is_space(*after))) {
        after = kiln_parse_double(in->at, in->end, out, &had_comma);
    }
    in->at = after;
    return after && (after == in->end || kiln_is_space(*after));
}

KILN_INLINED bool store_value(const decode_job *job, ply_chunk *chunk, const ply_property *property,
                              size_t row, double value)
{
    switch (property->use) {
    case PLY_COLUMN:
        value -= property->origin;
        property->column[row * property->stride] = (float)value;
        chunk->rounded_count += property->stride == 1 && fabs(value - (float)value) >= 0.5;
        return true;
    case PLY_UVS:
        return KILN_APPEND(&chunk->arena, &chunk->uvs, (float)value);
    case PLY_INDICES:
    case PLY_STRIPS:
        if (value >= 0 && value < job->file->vertex_count && value == (uint32_t)value) {
            return KILN_APPEND(&chunk->arena, &chunk->indices, (uint32_t)value);
        }
        if (value == -1 && property->use == PLY_STRIPS) {
            return KILN_APPEND(&chunk->arena, &chunk->indices, KILN_NONE);
        }
        chunk->is_bad_index = true;
        chunk->bad_index = value;
        return false;
    default:
        return true;
    }
}

KILN_INLINED bool decode_property(const decode_job *job, ply_chunk *chunk,
                                  const ply_property *property, size_t row, cursor *in,
                                  ply_encoding encoding)
{
    bool is_precise = property->origin != 0 || property->type == PLY_DOUBLE;
    double count = 1;
    bool is_read =
        !property->count_type || (take_value(in, property->count_type, encoding, true, &count) &&
                                  count >= 0 && count < KILN_NONE / 2);
    for (int64_t i = is_read ? (int64_t)count : 0; is_read && i > 0; i--) {
        double value = 0;
        is_read = take_value(in, property->type, encoding, is_precise, &value);
        if (is_read && !store_value(job, chunk, property, row, value)) {
            if (!chunk->is_bad_index) {
                return false;
            }
            is_read = false;
        }
    }
    if (!is_read) {
        chunk->fault_at = in->last;
        chunk->fault_property = property;
    }
    return is_read;
}

/* Leaves two UV values for each index. MeshLab writes an empty list for a face without UVs. */
static bool fit_uvs(ply_chunk *chunk, size_t first_index)
{
    size_t wanted = 2 * chunk->indices.count;
    if (chunk->uvs.count == wanted) {
        return true;
    }
    chunk->unfitting_uv_count += chunk->uvs.count > 2 * first_index;
    for (chunk->uvs.count = 2 * first_index; chunk->uvs.count < wanted;) {
        if (!KILN_APPEND(&chunk->arena, &chunk->uvs, 0.0F)) {
            return false;
        }
    }
    return true;
}

/* Always inlined, so that each encoding gets a loop of its own. */
KILN_INLINED bool decode_rows(const decode_job *job, ply_chunk *chunk, ply_encoding encoding)
{
    const ply_property *properties = job->element->properties.items;
    size_t property_count = job->element->properties.count;
    kiln_span rest = chunk->bytes;
    cursor in = {rest.data, kiln_span_end(rest), kiln_span_end(rest), rest.data};
    if (job->has_indices &&
        !(KILN_RESERVE(&chunk->arena, &chunk->sizes, chunk->row_count) &&
          KILN_RESERVE(&chunk->arena, &chunk->indices, chunk->expected_indices))) {
        return false;
    }
    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->row_count; row++) {
        if (encoding == PLY_TEXT) {
            kiln_span line = take_row(&rest);
            in.at = line.data;
            in.end = kiln_span_end(line);
        }
        size_t first_index = chunk->indices.count;
        for (size_t i = 0; i < property_count; i++) {
            if (!decode_property(job, chunk, &properties[i], row, &in, encoding)) {
                return false;
            }
        }
        if (encoding == PLY_TEXT) {
            chunk->long_row_count += kiln_span_trim(kiln_span_between(in.at, in.end)).size > 0;
        }
        if (job->has_indices) {
            chunk->sizes.items[chunk->sizes.count++] =
                (uint32_t)(chunk->indices.count - first_index);
        }
        if (job->has_uvs && !fit_uvs(chunk, first_index)) {
            return false;
        }
    }
    return true;
}

static void decode_chunk(void *shared, size_t index)
{
    const decode_job *job = shared;
    /* A local copy keeps neighbouring chunks' threads off each other's cache lines. */
    ply_chunk chunk = job->element->chunks.items[index];
    if (job->file->encoding == PLY_TEXT) {
        chunk.failed = !decode_rows(job, &chunk, PLY_TEXT);
    } else if (job->file->encoding == PLY_LITTLE_ENDIAN) {
        chunk.failed = !decode_rows(job, &chunk, PLY_LITTLE_ENDIAN);
    } else {
        chunk.failed = !decode_rows(job, &chunk, PLY_BIG_ENDIAN);
    }
    job->element->chunks.items[index] = chunk;
}

static bool fail_in_chunk(const ply_file *file, const ply_element *element, const ply_chunk *chunk)
{
    if (!chunk->fault_at) {
        return false;
    }
    kiln_place place = kiln_ply_place(file, chunk->fault_at);
    kiln_span name = chunk->fault_property->name;
    if (chunk->is_bad_index) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place,
                         "a %.*s uses index %.0f, but there are only %u vertices",
                         KILN_SHOW(element->name), chunk->bad_index, file->vertex_count);
    }
    kiln_span rest = kiln_span_between(chunk->fault_at, kiln_span_end(file->bytes));
    if (!rest.size) {
        return kiln_fail(file->ctx, KILN_ERROR_TRUNCATED, place,
                         "is cut short where the \"%.*s\" of a %.*s should be", KILN_SHOW(name),
                         KILN_SHOW(element->name));
    }
    kiln_span line = file->encoding == PLY_TEXT ? kiln_take_line(&rest) : kiln_span_of("");
    kiln_span word = kiln_take_word(&line);
    if (!word.size) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place,
                         "a %.*s has too few values for its \"%.*s\"", KILN_SHOW(element->name),
                         KILN_SHOW(name));
    }
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place,
                     "found \"%.*s\", but the \"%.*s\" of a %.*s needs a number that fits it",
                     KILN_SHOW(word), KILN_SHOW(name), KILN_SHOW(element->name));
}

bool kiln_ply_decode(const ply_file *file, ply_element *element)
{
    kiln_context *ctx = file->ctx;
    decode_job job = {.file = file, .element = element};
    element->is_decoded = true;
    for (size_t i = 0; i < element->properties.count; i++) {
        ply_use use = element->properties.items[i].use;
        job.has_indices |= use == PLY_INDICES || use == PLY_STRIPS;
        job.has_uvs |= use == PLY_UVS;
    }
    if (!kiln_run_tasks(ctx, "parsing", element->chunks.count, decode_chunk, &job)) {
        return false;
    }
    for (size_t i = 0; i < element->chunks.count; i++) {
        if (element->chunks.items[i].failed) {
            return fail_in_chunk(file, element, &element->chunks.items[i]);
        }
    }
    return true;
}

void kiln_ply_free(ply_file *file)
{
    for (size_t e = 0; e < file->elements.count; e++) {
        for (size_t i = 0; i < file->elements.items[e].chunks.count; i++) {
            kiln_arena_free(&file->elements.items[e].chunks.items[i].arena);
        }
    }
}
