/* The state of one load, save or edit: its error, warnings, limits, threads and scratch memory. */
#ifndef KILN_BASE_CONTEXT_H
#define KILN_BASE_CONTEXT_H

#include "base/arena.h"
#include "base/span.h"

#include <meshkiln/common.h>

#include <stdarg.h>

/* Lines are counted only when a message needs one, so that parsers need not track them. */
typedef struct kiln_place {
    const char *file;
    kiln_span before; /* the file's text up to the place; `data` is NULL for the whole file */
    bool is_binary;   /* the place is then given as an offset */
} kiln_place;

typedef struct kiln_noted_warning {
    const char *format;
    const char *topic;
    kiln_warning warning;
} kiln_noted_warning;

typedef struct kiln_context {
    const char *name; /* of the file being read or written */
    kiln_limits limits;
    uint32_t jobs;
    kiln_progress progress;
    kiln_cancel cancel;
    const char *encoding;    /* of text that does not state its own, by iconv's name; NULL: UTF-8 */
    uint64_t decoded_pixels; /* of images so far, for kiln_check_expansion() */
    uint64_t stored_image_bytes; /* of the image files that those pixels came from */
    kiln_arena scratch;
    kiln_error error;
    KILN_LIST(kiln_noted_warning) warnings;
} kiln_context;

/* The largest value that the depth limit may be given. */
enum { KILN_MAX_DEPTH = 10000 };

kiln_limits kiln_limits_with_defaults(const kiln_limits *limits);

/* `limits` must have its defaults filled in. The context starts with one job. */
void kiln_context_start(kiln_context *ctx, const char *name, kiln_limits limits,
                        kiln_budget *budget);

/* Frees the scratch memory, fills `err` if there is one, and returns `ok`. */
bool kiln_context_finish(kiln_context *ctx, bool ok, kiln_error *err);

/* Fills `err` for a failure that came before there could be a context. */
void kiln_report_no_memory(const char *name, size_t limit, kiln_error *err);

static inline kiln_place kiln_in_file(const char *file)
{
    return (kiln_place){.file = file};
}

static inline kiln_place kiln_in_text(const char *file, kiln_span text, const char *at)
{
    return (kiln_place){file, kiln_span_between(text.data, at), false};
}

static inline kiln_place kiln_in_bytes(const char *file, kiln_span bytes, const char *at)
{
    return (kiln_place){file, kiln_span_between(bytes.data, at), true};
}

void kiln_set_error(kiln_context *ctx, kiln_status status, kiln_place place, const char *format,
                    ...) __attribute__((format(printf, 4, 5)));

/* Records the first error, and yields false. A macro, so that compilers and analysers see the
 * value. */
#define kiln_fail(...) (kiln_set_error(__VA_ARGS__), false)

bool kiln_fail_io(kiln_context *ctx, const char *file, const char *action, int error_number);

/* Fails if `count`, the vertices and triangles of each mesh's second and later instances, is past
 * the instanced limit. */
bool kiln_check_instanced(kiln_context *ctx, uint64_t count);

/* Fails if `generated`, the running total of bytes made from `stored` bytes of input, is past the
 * expansion limit. `what` is the message's subject, such as "the accessors". */
bool kiln_check_expansion(kiln_context *ctx, kiln_place place, const char *what, uint64_t generated,
                          uint64_t stored);

/* Warnings with the same `format` and `topic` are counted as one. `topic` may be NULL. If there
 * is no memory for the warning, kiln_context_finish() fails. */
void kiln_warn_about(kiln_context *ctx, kiln_warning_kind kind, kiln_place place, const char *topic,
                     size_t count, const char *format, ...) __attribute__((format(printf, 6, 7)));

#define kiln_warn(ctx, kind, place, ...) kiln_warn_about(ctx, kind, place, NULL, 1, __VA_ARGS__)

/* Polls the cancel callback. If it asks to stop, records KILN_ERROR_CANCELLED and returns false. */
bool kiln_check_cancel(kiln_context *ctx);

/* Reports progress, then returns kiln_check_cancel(). */
bool kiln_report_progress(kiln_context *ctx, const char *stage, double fraction);

/* Calls `task` for every index below `count`, on up to `jobs` threads. Tasks must not touch the
 * context, and their results must not depend on the order. `stage` labels the progress. Returns
 * false if the work was cancelled, in which case some tasks have not run. */
__attribute__((warn_unused_result)) bool kiln_run_tasks(kiln_context *ctx, const char *stage,
                                                        size_t count,
                                                        void (*task)(void *shared, size_t index),
                                                        void *shared);

#endif
