/* Running a batch's tasks in child processes, and reporting on them. */
#include "base/encoding.h"
#include "base/json.h"
#include "base/output.h"
#include "batch.h"

#include <errno.h>

enum { MOST_WORKERS = 256, LONGEST_MESSAGE = 4096 };

/* For the time left: what a file costs whatever its size, in bytes that take as long. */
static const double FIXED_COST = 100e3;

typedef enum outcome { DONE, UP_TO_DATE, FAILED, OUTCOME_COUNT } outcome;

typedef struct worker {
    batch *batch;
    const task *item; /* NULL while it is idle */
    long child;
    FILE *messages;
    uint32_t threads;
    int64_t started;
    double cost;
} worker;

typedef struct run {
    batch *batch;
    console screen;
    kiln_output report;
    kiln_buffer line;
    size_t counts[OUTCOME_COUNT];
    size_t pending_count;
    double total_cost;
    double finished_cost;
    double started;
    bool is_misused; /* every further file would get the same complaint */
    uint32_t busy_count;
    worker workers[MOST_WORKERS];
} run;

static bool stamp_output(job *done, const void *user)
{
    const worker *w = user;
    return write_stamp(w->batch, w->item, done, w->started);
}

/* In the child, whose changes to the settings are its own. */
static int make_file(void *user)
{
    const worker *w = user;
    batch *self = w->batch;
    settings *given = self->passed;
    const char *input = w->item->input;
    given->inputs = (word_list){&input, 1};
    given->output = kiln_format_text(&self->ctx.scratch, "%s%s", self->folder, w->item->name);
    given->format = self->maker.mask & FOR_CONVERT ? self->given->common.format : NULL;
    given->load.jobs = w->threads;
    given->after_success = stamp_output;
    given->after_success_user = w;
    int failure = given->output ? kiln_os_make_folders_for(given->output) : ENOMEM;
    if (failure) {
        print_line("%s%s: cannot write: %s", self->folder, w->item->name, strerror(failure));
        return EXIT_BAD_INPUT;
    }
    if (!claim_output(self, w->item)) {
        print_line("%s: is beside its input, and batch did not make it; choose another folder with "
                   "-o, or replace it with --force",
                   given->output);
        return EXIT_BAD_INPUT;
    }
    return self->make_one(&self->maker, given);
}

static void begin_record(run *r, const task *item, outcome result, double seconds)
{
    static const char *const names[] = {"done", "up-to-date", "failed"};
    char output[FILENAME_MAX];
    snprintf(output, sizeof output, "%s%s", r->batch->folder, item->name);
    r->counts[result]++;
    r->line.bytes.count = 0;
    kiln_json_object(&r->line, NULL);
    kiln_json_string(&r->line, "input", item->input);
    kiln_json_string(&r->line, "output", output);
    kiln_json_string(&r->line, "status", names[result]);
    kiln_json_float(&r->line, "seconds", (float)seconds);
    kiln_json_array(&r->line, "messages");
}

static bool end_record(run *r)
{
    kiln_json_end_array(&r->line);
    kiln_json_end_object(&r->line);
    kiln_put_char(&r->line, '\n');
    return !r->batch->given->report || kiln_output_drain(&r->report, &r->line, true);
}

/* A line that names no file, such as one about the size saved, gets the input's name. */
static void pass_on(run *r, const task *item, const char *message)
{
    bool is_named = r->is_misused || strstr(message, item->input) == message ||
                    strstr(message, r->batch->folder) == message;
    clear_progress(&r->screen);
    print_line("%s%s%s", is_named ? "" : item->input, is_named ? "" : ": ", message);
    kiln_json_string(&r->line, NULL, message);
}

static void show_time_left(run *r)
{
    char stage[96];
    double fraction = r->finished_cost / r->total_cost;
    long left = (long)((kiln_os_seconds() - r->started) * (1 - fraction) / fraction + 0.5);
    snprintf(stage, sizeof stage, "%zu of %zu files, %ld:%02ld left",
             r->counts[DONE] + r->counts[FAILED], r->pending_count, left / 60, left % 60);
    kiln_progress progress = progress_on(&r->screen);
    if (progress.report) {
        progress.report(progress.user, stage, fraction < 1 ? fraction : 1);
    }
}

static bool record_result(run *r, const worker *w, int status)
{
    char message[LONGEST_MESSAGE];
    if (r->is_misused) {
        return true;
    }
    r->is_misused = status == EXIT_USAGE;
    begin_record(r, w->item, status ? FAILED : DONE, 1e-9 * (double)(kiln_os_clock() - w->started));
    for (rewind(w->messages); fgets(message, sizeof message, w->messages);) {
        message[strcspn(message, "\n")] = '\0';
        pass_on(r, w->item, message);
    }
    if (status < 0) {
        snprintf(message, sizeof message, "its process was ended by signal %d", -status);
        pass_on(r, w->item, message);
    }
    r->finished_cost += w->cost;
    show_time_left(r);
    return end_record(r);
}

static bool finish_one(run *r)
{
    long child = 0;
    int status = 0;
    int failure = kiln_os_wait_for_child(&child, &status);
    if (failure) {
        r->busy_count = 0;
        return kiln_fail_io(&r->batch->ctx, "meshkiln", "wait for a process", failure);
    }
    bool ok = true;
    for (worker *w = r->workers; w < r->workers + MOST_WORKERS; w++) {
        if (w->item && w->child == child) {
            ok = record_result(r, w, status);
            w->item = NULL;
            r->busy_count--;
        }
    }
    return ok;
}

static double cost_of(const task *item)
{
    return FIXED_COST + (double)kiln_os_state_of(item->input).size;
}

static bool start_one(run *r, const task *item, uint32_t threads)
{
    worker *w = r->workers;
    while (w->item) {
        w++;
    }
    FILE *messages = w->messages ? w->messages : tmpfile();
    *w = (worker){r->batch, item, 0, messages, threads, kiln_os_clock(), cost_of(item)};
    int failure = messages ? kiln_os_start_child(make_file, w, messages, &w->child) : errno;
    if (failure) {
        w->item = NULL;
        return kiln_fail_io(&r->batch->ctx, item->input, "start a process", failure);
    }
    r->busy_count++;
    return true;
}

/* Leaves at the list's start the tasks that need doing. */
static bool skip_what_is_done(run *r)
{
    batch *self = r->batch;
    bool ok = true;
    for (size_t i = 0; ok && i < self->tasks.count; i++) {
        const task *item = &self->tasks.items[i];
        if (!self->given->force && is_up_to_date(self, item)) {
            begin_record(r, item, UP_TO_DATE, 0);
            ok = end_record(r);
        } else {
            r->total_cost += cost_of(item);
            self->tasks.items[r->pending_count++] = *item;
        }
    }
    return ok;
}

static bool work_through(run *r)
{
    uint32_t jobs = r->batch->given->common.load.jobs;
    jobs = jobs ? jobs : kiln_os_core_count();
    jobs = jobs < MOST_WORKERS ? jobs : MOST_WORKERS;
    bool ok = true;
    for (size_t i = 0; ok && i < r->pending_count && !r->is_misused; i++) {
        ok = start_one(r, &r->batch->tasks.items[i],
                       r->pending_count < jobs ? jobs / (uint32_t)r->pending_count : 1);
        while (ok && r->busy_count == jobs) {
            ok = finish_one(r);
        }
    }
    while (r->busy_count) {
        ok = finish_one(r) && ok;
    }
    for (worker *w = r->workers; w < r->workers + jobs && w->messages; w++) {
        fclose(w->messages);
    }
    clear_progress(&r->screen);
    return ok;
}

static bool begin_report(run *r)
{
    batch *self = r->batch;
    bool ok = !self->given->files_from ||
              KILN_APPEND(&self->ctx.scratch, &r->report.inputs, self->given->files_from);
    for (size_t i = 0; ok && i < self->tasks.count; i++) {
        ok = KILN_APPEND(&self->ctx.scratch, &r->report.inputs, self->tasks.items[i].input);
    }
    if (strcmp(self->given->report, "-") == 0) {
        r->report.stream = stdout;
        return ok;
    }
    r->report.path = self->given->report;
    int failure = kiln_os_make_folders_for(r->report.path);
    return ok && (failure ? kiln_fail_io(&self->ctx, r->report.path, "write", failure)
                          : kiln_output_begin(&r->report, NULL, 0));
}

int run_tasks(batch *self)
{
    run r = {.batch = self,
             .screen = start_console(),
             .report = {.ctx = &self->ctx},
             .line = {.arena = &self->ctx.scratch},
             .started = kiln_os_seconds()};
    bool ok = (!self->given->report || begin_report(&r)) && skip_what_is_done(&r) &&
              work_through(&r) && !r.is_misused &&
              (!r.report.path || (kiln_output_end(&r.report) && kiln_output_commit(&r.report)));
    kiln_output_release(&r.report);
    if (ok) {
        fprintf(stderr, "%zu done, %zu up to date, %zu failed, in %.1f s\n", r.counts[DONE],
                r.counts[UP_TO_DATE], r.counts[FAILED], kiln_os_seconds() - r.started);
    }
    if (r.is_misused) {
        return EXIT_USAGE;
    }
    return ok && !r.counts[FAILED] ? 0 : EXIT_BAD_INPUT;
}
