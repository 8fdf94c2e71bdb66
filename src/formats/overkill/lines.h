/* Overkill's syntax, which only looks like YAML: a "key: value" on each line, in a fixed order,
 * with counts before lists. */
#ifndef KILN_FORMATS_OVERKILL_LINES_H
#define KILN_FORMATS_OVERKILL_LINES_H

#include "base/context.h"

/* A line that says how many records follow. */
typedef struct overkill_count {
    const char *at; /* NULL for none */
    kiln_span key;
    const char *record_key; /* NULL if any key may start a record */
    uint32_t value;
} overkill_count;

typedef struct overkill_text {
    kiln_context *ctx;
    const char *file;
    kiln_span whole, rest;
    const char *line; /* the start of the last one taken */
    kiln_span key, value;
    overkill_count finished; /* the list that ended last */
} overkill_text;

bool kiln_overkill_start(kiln_context *ctx, const char *file, kiln_span bytes, overkill_text *out);

static inline kiln_place kiln_overkill_place(const overkill_text *text)
{
    return kiln_in_text(text->file, text->whole, text->line);
}

/* Takes the next line that is neither empty nor a comment; false at the end. A line without a
 * colon is all key, and its value's `data` is NULL. */
bool kiln_overkill_next(overkill_text *text);

/* These take a line that must have the key. */
bool kiln_overkill_expect(overkill_text *text, const char *key);
bool kiln_overkill_count(overkill_text *text, const char *key, const char *record_key,
                         overkill_count *out);
bool kiln_overkill_numbers(overkill_text *text, const char *key, float *out, size_t count);

/* Takes the first line of a list's record. `next_key`, which may be NULL, follows the list. */
bool kiln_overkill_record(overkill_text *text, const overkill_count *list, uint32_t index,
                          const char *next_key);

/* These read the line that was taken last. */
bool kiln_overkill_value_as_count(overkill_text *text, const char *record_key, overkill_count *out);
bool kiln_overkill_value_as_numbers(overkill_text *text, float *out, size_t count);

/* Overkill never reads past the last list, so a count that is too low there gets only a warning. */
void kiln_overkill_end(overkill_text *text);

#endif
