#include "formats/obj/syntax.h"
#include "base/input.h"

enum { CHUNK_SIZE = 1 << 20, MAX_EXPECTED_CORNERS = 4 };

static const size_t WIDTHS[OBJ_ATTRIBUTE_COUNT] = {3, 2, 3};

kiln_place kiln_obj_place(const obj_file *file, const char *at)
{
    return kiln_in_text(file->ctx->name, file->source, file->source.data + (at - file->text.data));
}

static void count_task(void *file, size_t index)
{
    obj_chunk *chunk = &((obj_file *)file)->chunks.items[index];
    kiln_obj_count_chunk(chunk);
    kiln_input_evict(chunk->text);
}

static void parse_task(void *file, size_t index)
{
    obj_chunk *chunk = &((obj_file *)file)->chunks.items[index];
    kiln_obj_parse_chunk(file, chunk);
    kiln_input_evict(chunk->text);
}

static void precise_task(void *file, size_t index)
{
    kiln_obj_parse_precisely(file, &((obj_file *)file)->chunks.items[index]);
}

/* The chunk size does not depend on the thread count, so neither does the result. */
static bool count_lines(obj_file *file)
{
    file->chunks.count = 0;
    for (kiln_span rest = file->text; rest.size;) {
        const char *start = rest.data;
        rest = kiln_span_from(rest, rest.size < CHUNK_SIZE ? rest.size : CHUNK_SIZE);
        rest = rest.size ? kiln_span_between(rest.data - 1, kiln_span_end(rest)) : rest;
        kiln_take_line(&rest);
        obj_chunk chunk = {.text = kiln_span_between(start, rest.data),
                           .arena = {.budget = file->ctx->scratch.budget}};
        if (!KILN_APPEND(&file->ctx->scratch, &file->chunks, chunk)) {
            return false;
        }
    }
    return kiln_run_tasks(file->ctx, "reading", file->chunks.count, count_task, file);
}

/* Blanks each continuation in a copy, which leaves every byte at its offset. */
static bool join_continued_lines(obj_file *file)
{
    char *copy = kiln_span_copy(&file->ctx->scratch, file->source);
    if (!copy) {
        return false;
    }
    file->text = (kiln_span){copy, file->source.size};
    for (kiln_span rest = file->text; rest.size;) {
        kiln_span line = kiln_span_trim(kiln_take_line(&rest));
        if (line.size && line.data[0] != '#' && line.data[line.size - 1] == '\\') {
            char *backslash = copy + (kiln_span_end(line) - 1 - copy);
            memset(backslash, ' ', (size_t)(rest.data - backslash));
        }
    }
    return count_lines(file);
}

static size_t expected_indices(const obj_file *file, const obj_chunk *chunk)
{
    size_t corners = chunk->first_ring_size;
    return chunk->ring_count * file->slot_count *
           (corners < MAX_EXPECTED_CORNERS ? corners : MAX_EXPECTED_CORNERS);
}

/* Large blocks get huge pages, which many small ones would not. */
static bool allocate_index_blocks(obj_file *file)
{
    size_t ring_count = 0;
    size_t index_count = 0;
    for (size_t i = 0; i < file->chunks.count; i++) {
        ring_count += file->chunks.items[i].ring_count;
        index_count += expected_indices(file, &file->chunks.items[i]);
    }
    uint32_t *sizes = kiln_alloc(&file->ctx->scratch, ring_count, sizeof *sizes);
    uint32_t *indices = kiln_alloc(&file->ctx->scratch, index_count, sizeof *indices);
    for (size_t i = 0; sizes && indices && i < file->chunks.count; i++) {
        obj_chunk *chunk = &file->chunks.items[i];
        chunk->sizes = sizes;
        chunk->indices.items = indices;
        chunk->indices.capacity = expected_indices(file, chunk);
        sizes += chunk->ring_count;
        indices += chunk->indices.capacity;
    }
    return sizes && indices;
}

static bool allocate_arrays(obj_file *file)
{
    kiln_context *ctx = file->ctx;
    for (size_t a = 0; a < OBJ_ATTRIBUTE_COUNT; a++) {
        for (size_t i = 0; i < file->chunks.count; i++) {
            size_t own = file->chunks.items[i].counts[a];
            file->chunks.items[i].counts[a] = file->counts[a];
            file->counts[a] += own;
        }
        if (file->counts[a] >= KILN_NONE) {
            return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                             "has more than 4 billion vertices");
        }
        file->slots[a] = file->slot_count;
        file->slot_count += file->counts[a] > 0;
        file->values[a] = kiln_alloc(&ctx->scratch, file->counts[a], WIDTHS[a] * sizeof(float));
        if (!file->values[a]) {
            return false;
        }
    }
    if (!file->counts[OBJ_POSITION]) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "has no vertices, so it is no OBJ model; expected lines such as "
                         "\"v 0 0 0\"");
    }
    return allocate_index_blocks(file);
}

bool kiln_obj_add_colors(obj_file *file)
{
    size_t count = 4 * file->counts[OBJ_POSITION];
    file->colors = kiln_alloc(&file->ctx->scratch, count, sizeof *file->colors);
    for (size_t i = 0; file->colors && i < count; i++) {
        file->colors[i] = 1;
    }
    return file->colors != NULL;
}

static kiln_place place_of(const obj_file *file, obj_defect defect)
{
    return kiln_obj_place(file, defect.first ? defect.first : file->text.data);
}

static bool report(const obj_file *file, const obj_chunk *chunk)
{
    kiln_context *ctx = file->ctx;
    if (chunk->failed && chunk->error_at) {
        kiln_span rest = kiln_span_between(chunk->error_at, kiln_span_end(file->text));
        bool is_truncated = kiln_span_end(kiln_take_line(&rest)) == kiln_span_end(file->text);
        return kiln_fail(ctx, is_truncated ? KILN_ERROR_TRUNCATED : KILN_ERROR_MALFORMED,
                         kiln_obj_place(file, chunk->error_at), "%s%s", chunk->error,
                         is_truncated ? "; the file ends in this line, and may be cut short" : "");
    }
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, place_of(file, chunk->commas), NULL,
                    chunk->commas.count, "a decimal comma is read as a decimal point");
    for (size_t a = OBJ_UV; a < OBJ_ATTRIBUTE_COUNT; a++) {
        const char *name = a == OBJ_UV ? "UV" : "normal";
        kiln_warn_about(ctx, KILN_WARNING_BROKEN_REFERENCE, place_of(file, chunk->absent[a]), name,
                        chunk->absent[a].count,
                        "a corner cites a %s that the file does not have, and gets none", name);
    }
    return !chunk->failed;
}

bool kiln_obj_parse(obj_file *file)
{
    file->text = file->source;
    if (!count_lines(file)) {
        return false;
    }
    bool has_continuation = false;
    for (size_t i = 0; i < file->chunks.count; i++) {
        has_continuation = has_continuation || file->chunks.items[i].has_continuation;
    }
    if ((has_continuation && !join_continued_lines(file)) || !allocate_arrays(file)) {
        return false;
    }
    /* Most files have no colours, so the first one stops the pass, which then starts again. */
    if (!kiln_run_tasks(file->ctx, "reading", file->chunks.count, parse_task, file)) {
        return false;
    }
    if (file->needs_colors) {
        file->needs_colors = false;
        if (!kiln_obj_add_colors(file)) {
            return false;
        }
        if (!kiln_run_tasks(file->ctx, "reading", file->chunks.count, parse_task, file)) {
            return false;
        }
    }
    for (size_t i = 0; i < file->chunks.count; i++) {
        if (!report(file, &file->chunks.items[i])) {
            return false;
        }
    }
    if (!file->has_far_positions) {
        return true;
    }
    file->precise_positions =
        kiln_alloc_zeroed(&file->ctx->scratch, file->counts[OBJ_POSITION], 3 * sizeof(double));
    return file->precise_positions &&
           kiln_run_tasks(file->ctx, "reading", file->chunks.count, precise_task, file);
}

void kiln_obj_free(obj_file *file)
{
    for (size_t i = 0; i < file->chunks.count; i++) {
        kiln_arena_free(&file->chunks.items[i].arena);
    }
}
