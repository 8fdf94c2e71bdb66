#include "base/number_list.h"

#include "base/numbers.h"
#include "base/scan.h"

enum { CHUNK_SIZE = 256 << 10 };

typedef struct chunk {
    kiln_span text;
    size_t first;
    size_t count;
    bool had_comma;
    const char *bad_word;
} chunk;

typedef struct list_job {
    chunk *chunks;
    const char *end;
    kiln_number_type type;
    void *values;
} list_job;

static void count_chunk(void *shared, size_t index)
{
    chunk *part = &((list_job *)shared)->chunks[index];
    part->count = kiln_count_words(part->text);
}

static inline const char *parse_index(const char *word, const char *end, uint32_t *out)
{
    int64_t value = 0;
    const char *stop = kiln_parse_integer(word, end, &value);
    *out = (uint32_t)value;
    return value >= -1 && value < KILN_NONE ? stop : NULL;
}

/* Knowing where words start beforehand lets the processor work on several numbers at once.
 * Always inlined, so that each type gets a loop of its own. */
KILN_INLINED void parse_words(const list_job *job, chunk *part, kiln_number_type type)
{
    const char *end = job->end;
    void *values = job->values;
    size_t next = part->first;
    kiln_scanner scanner;
    kiln_scan_start(&scanner, part->text, KILN_SCAN_WORD_STARTS);
    while (kiln_scan_block(&scanner)) {
        for (size_t i = 0; i < scanner.mask_count; i++) {
            for (uint64_t mask = scanner.masks[i]; mask; mask &= mask - 1, next++) {
                const char *word = kiln_scan_match(&scanner, i, mask);
                const char *stop = NULL;
                if (type == KILN_FLOATS) {
                    stop = kiln_parse_float(word, end, (float *)values + next, &part->had_comma);
                } else if (type == KILN_DOUBLES) {
                    stop = kiln_parse_double(word, end, (double *)values + next, &part->had_comma);
                } else {
                    stop = parse_index(word, end, (uint32_t *)values + next);
                }
                if (!stop || (stop < end && !kiln_is_space(*stop))) {
                    part->bad_word = word;
                    return;
                }
            }
        }
    }
}

static void parse_chunk(void *shared, size_t index)
{
    const list_job *job = shared;
    chunk *part = &job->chunks[index];
    if (job->type == KILN_FLOATS) {
        parse_words(job, part, KILN_FLOATS);
    } else if (job->type == KILN_DOUBLES) {
        parse_words(job, part, KILN_DOUBLES);
    } else {
        parse_words(job, part, KILN_INDICES);
    }
}

static size_t cut_chunks(kiln_span text, chunk *chunks)
{
    size_t count = 0;
    while (text.size) {
        size_t size = text.size < CHUNK_SIZE ? text.size : CHUNK_SIZE;
        while (size < text.size && !kiln_is_space(text.data[size])) {
            size++;
        }
        chunks[count++] = (chunk){.text = {text.data, size}};
        text = kiln_span_from(text, size);
    }
    return count;
}

bool kiln_parse_number_list(kiln_context *ctx, kiln_span text, kiln_number_type type,
                            kiln_number_list *out)
{
    *out = (kiln_number_list){0};
    chunk only;
    list_job job = {.chunks = &only, .end = kiln_span_end(text), .type = type};
    if (text.size > CHUNK_SIZE) {
        job.chunks = kiln_alloc(&ctx->scratch, text.size / CHUNK_SIZE + 1, sizeof *job.chunks);
        if (!job.chunks) {
            return false;
        }
    }
    size_t chunk_count = cut_chunks(text, job.chunks);
    if (!kiln_run_tasks(ctx, "reading", chunk_count, count_chunk, &job)) {
        return false;
    }
    for (size_t i = 0; i < chunk_count; i++) {
        job.chunks[i].first = out->count;
        out->count += job.chunks[i].count;
    }
    job.values = out->values = kiln_alloc(&ctx->scratch, out->count,
                                          type == KILN_DOUBLES ? sizeof(double) : sizeof(float));
    if (!job.values || !kiln_run_tasks(ctx, "reading", chunk_count, parse_chunk, &job)) {
        return false;
    }
    for (size_t i = 0; i < chunk_count; i++) {
        out->had_comma |= job.chunks[i].had_comma;
        if (job.chunks[i].bad_word) {
            kiln_span rest = kiln_span_between(job.chunks[i].bad_word, job.end);
            out->bad_word = kiln_take_word(&rest);
            return false;
        }
    }
    return true;
}
