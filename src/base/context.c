#include "base/context.h"

#include "base/encoding.h"
#include "base/os/conventions.h"
#include "base/os/os.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEFAULT_DEPTH = 2048,
    DEFAULT_NODES = 2000000,
    DEFAULT_KEYS = 100000000,
    DEFAULT_PIXELS = 16384 * 16384,
    DEFAULT_INSTANCED = 10000000,
    DEFAULT_EXPANSION = 256,
    FREE_EXPANSION_RATIO = 200,
    MAX_TOPICS = 32, /* per message, since a file can supply any number of topics */
    TEXT_SIZE = 600,
    PLACE_SIZE = 400
};

kiln_limits kiln_limits_with_defaults(const kiln_limits *limits)
{
    kiln_limits given = limits ? *limits : (kiln_limits){0};
    uint32_t depth = given.depth ? given.depth : DEFAULT_DEPTH;
    return (kiln_limits){
        .memory = given.memory ? given.memory : kiln_os_memory_size() / 4 * 3,
        .depth = depth < KILN_MAX_DEPTH ? depth : KILN_MAX_DEPTH,
        .nodes = given.nodes ? given.nodes : DEFAULT_NODES,
        .keys = given.keys ? given.keys : DEFAULT_KEYS,
        .pixels = given.pixels ? given.pixels : DEFAULT_PIXELS,
        .instanced = given.instanced ? given.instanced : DEFAULT_INSTANCED,
        .expansion = given.expansion ? given.expansion : DEFAULT_EXPANSION,
    };
}

void kiln_context_start(kiln_context *ctx, const char *name, kiln_limits limits,
                        kiln_budget *budget)
{
    *ctx = (kiln_context){.name = name, .limits = limits, .jobs = 1, .scratch = {.budget = budget}};
}

void kiln_report_no_memory(const char *name, size_t limit, kiln_error *err)
{
    if (err) {
        err->status = KILN_ERROR_LIMIT;
        snprintf(err->message, sizeof err->message,
                 "%.*s: needs more memory than is free, or than the memory limit of %zu MiB",
                 PLACE_SIZE, name, limit >> 20);
        kiln_make_printable(err->message);
    }
}

bool kiln_context_finish(kiln_context *ctx, bool ok, kiln_error *err)
{
    if (!ok && ctx->error.status == KILN_OK) {
        kiln_report_no_memory(ctx->name, ctx->limits.memory, &ctx->error);
    }
    if (err) {
        *err = ctx->error;
    }
    kiln_arena_free(&ctx->scratch);
    return ctx->error.status == KILN_OK;
}

static void describe_place(kiln_place place, char out[PLACE_SIZE])
{
    /* A very long path keeps its end, which has the file name. */
    size_t length = strlen(place.file);
    size_t room = PLACE_SIZE - sizeof ":byte 18446744073709551615";
    const char *file = place.file + (length > room ? length - room : 0);
    if (!place.before.data) {
        snprintf(out, PLACE_SIZE, "%s", file);
        return;
    }
    if (place.is_binary) {
        snprintf(out, PLACE_SIZE, "%s:byte %zu", file, place.before.size);
        return;
    }
    size_t line = 1;
    char previous = '\0';
    for (size_t i = 0; i < place.before.size; i++) {
        char c = place.before.data[i];
        line += c == '\r' || (c == '\n' && previous != '\r');
        previous = c;
    }
    snprintf(out, PLACE_SIZE, "%s:%zu", file, line);
}

void kiln_set_error(kiln_context *ctx, kiln_status status, kiln_place place, const char *format,
                    ...)
{
    if (ctx->error.status != KILN_OK) {
        return;
    }
    char where[PLACE_SIZE];
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    describe_place(place, where);
    ctx->error.status = status;
    snprintf(ctx->error.message, sizeof ctx->error.message, "%s: %s", where, text);
    kiln_make_printable(ctx->error.message);
}

bool kiln_fail_io(kiln_context *ctx, const char *file, const char *action, int error_number)
{
    return kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(file), "cannot %s: %s", action,
                     kiln_os_error_text(error_number));
}

bool kiln_check_instanced(kiln_context *ctx, uint64_t count)
{
    return count <= ctx->limits.instanced ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "repeated meshes add %" PRIu64
                     " vertices and triangles, which is past the instanced limit of %u",
                     count, ctx->limits.instanced);
}

bool kiln_check_expansion(kiln_context *ctx, kiln_place place, const char *what, uint64_t generated,
                          uint64_t stored)
{
    return generated <= ((uint64_t)ctx->limits.expansion << 20) + FREE_EXPANSION_RATIO * stored ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, place,
                     "%s would expand to %" PRIu64
                     " MiB, which is past the expansion limit of %u MiB",
                     what, (generated >> 20) + 1, ctx->limits.expansion);
}

static kiln_warning *find_warning(kiln_context *ctx, const char *format, const char *topic)
{
    size_t topics = 0;
    for (size_t i = 0; i < ctx->warnings.count; i++) {
        kiln_noted_warning *noted = &ctx->warnings.items[i];
        if (strcmp(noted->format, format) == 0 &&
            (strcmp(noted->topic, topic) == 0 || ++topics == MAX_TOPICS)) {
            return &noted->warning;
        }
    }
    return NULL;
}

void kiln_warn_about(kiln_context *ctx, kiln_warning_kind kind, kiln_place place, const char *topic,
                     size_t count, const char *format, ...)
{
    if (count == 0) {
        return;
    }
    topic = topic ? topic : "";
    kiln_warning *earlier = find_warning(ctx, format, topic);
    if (earlier) {
        earlier->count += count;
        return;
    }
    char where[PLACE_SIZE];
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    describe_place(place, where);
    kiln_make_printable(where);
    kiln_make_printable(text);

    kiln_arena *scratch = &ctx->scratch;
    kiln_noted_warning noted = {
        .format = format,
        .topic = kiln_span_copy(scratch, kiln_span_of(topic)),
        .warning = {kind, kiln_span_copy(scratch, kiln_span_of(where)),
                    kiln_span_copy(scratch, kiln_span_of(text)), count},
    };
    bool kept = noted.topic && noted.warning.place && noted.warning.text &&
                KILN_APPEND(scratch, &ctx->warnings, noted);
    if (!kept && ctx->error.status == KILN_OK) {
        kiln_report_no_memory(ctx->name, ctx->limits.memory, &ctx->error);
    }
}

static bool is_cancel_requested(const kiln_context *ctx)
{
    return ctx->cancel.requested && ctx->cancel.requested(ctx->cancel.user);
}

static bool fail_cancelled(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERROR_CANCELLED, kiln_in_file(ctx->name), "cancelled");
}

bool kiln_check_cancel(kiln_context *ctx)
{
    if (ctx->error.status == KILN_ERROR_CANCELLED || is_cancel_requested(ctx)) {
        return fail_cancelled(ctx);
    }
    return true;
}

static void call_progress(const kiln_context *ctx, const char *stage, double fraction)
{
    if (ctx->progress.report) {
        ctx->progress.report(ctx->progress.user, stage, fraction);
    }
}

bool kiln_report_progress(kiln_context *ctx, const char *stage, double fraction)
{
    call_progress(ctx, stage, fraction);
    return kiln_check_cancel(ctx);
}

typedef struct task_queue {
    const kiln_context *ctx;
    const char *stage;
    size_t count;
    void (*task)(void *shared, size_t index);
    void *shared;
    atomic_size_t next;
    atomic_bool is_cancelled;
} task_queue;

static void run_queue(void *shared, bool is_caller)
{
    task_queue *queue = shared;
    for (size_t i = atomic_fetch_add(&queue->next, 1); i < queue->count;
         i = atomic_fetch_add(&queue->next, 1)) {
        if (is_caller && queue->count > 1) {
            call_progress(queue->ctx, queue->stage, (double)i / (double)queue->count);
        }
        if (queue->is_cancelled || is_cancel_requested(queue->ctx)) {
            queue->is_cancelled = true;
            return;
        }
        queue->task(queue->shared, i);
    }
}

bool kiln_run_tasks(kiln_context *ctx, const char *stage, size_t count,
                    void (*task)(void *shared, size_t index), void *shared)
{
    task_queue queue = {.ctx = ctx, .stage = stage, .count = count, .task = task, .shared = shared};
    kiln_os_run_threads(count < ctx->jobs ? (uint32_t)count : ctx->jobs, run_queue, &queue);
    return !queue.is_cancelled || fail_cancelled(ctx);
}
