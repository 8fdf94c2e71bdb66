/* Running a batch's tasks in worker processes, and reporting on them. */
#include "base/encoding.h"
#include "base/json.h"
#include "base/os/conventions.h"
#include "base/os/os.h"
#include "common/batch/batch.h"
#include "common/os/process.h"

#include <errno.h>

enum { LONGEST_MESSAGE = 4096 };

/* For the time left: what a file costs whatever its size, in bytes that take as long. */
static const double FIXED_COST = 100e3;

typedef enum outcome { DONE, UP_TO_DATE, FAILED, OUTCOME_COUNT } outcome;

typedef struct running_task {
    const task *item;
    int64_t started;
} running_task;

typedef struct run {
    batch *batch;
    console screen;
    FILE *report; /* may be NULL */
    kiln_buffer line;
    size_t counts[OUTCOME_COUNT];
    size_t pending_count;
    size_t finished_count;
    double total_cost;
    double finished_cost;
    double started;
    bool has_usage_error; /* every further file would get the same error */
    uint32_t worker_count;
    uint32_t busy_count;
    size_t last_worker;
    worker_process workers[MAX_WORKERS];
    running_task running_tasks[MAX_WORKERS]; /* by worker */
} run;

typedef struct worker_task {
    claims files;
    int64_t started;
} worker_task;

static bool stamp_output(job *done, const void *user)
{
    const worker_task *current = user;
    return write_stamp(&current->files, done, current->started);
}

/* Runs in a worker, so its changes to the settings do not reach the parent. */
static int make_file(void *user, size_t index)
{
    batch *self = user;
    const task *item = &self->tasks.items[index];
    path_text output = output_path(self, item->name);
    bool fits = *record_path(self, item->name, ".stamp").text;
    int failure = fits ? kiln_os_make_folders_for(output.text) : ENAMETOOLONG;
    if (failure) {
        print_line("%s%s: cannot write: %s", self->folder, item->name, kiln_os_error_text(failure));
        return EXIT_BAD_INPUT;
    }
    kiln_arena arena = {.budget = self->ctx.scratch.budget};
    worker_task current = {{self, item, .names = {.arena = &arena}}, kiln_os_clock()};
    const char *input = item->input;
    settings *given = self->passed;
    given->inputs = (word_list){&input, 1};
    given->output = output.text;
    given->format = self->converter.mask & FOR_CONVERT ? self->given->common.format : NULL;
    given->load.jobs = self->threads;
    given->after_success = stamp_output;
    given->after_success_user = &current;
    int status =
        begin_claims(&current.files) ? self->convert_one(&self->converter, given) : EXIT_BAD_INPUT;
    end_claims();
    kiln_arena_free(&arena);
    return status;
}

void serve_batch_if_worker(batch *self)
{
    serve_if_worker(&(worker_process){.work = make_file, .user = self}, adopt_setup);
}

static void begin_record(run *r, const task *item, outcome result, double seconds)
{
    static const char *const names[] = {"done", "up-to-date", "failed"};
    r->counts[result]++;
    r->line.bytes.count = 0;
    kiln_json_object(&r->line, NULL);
    kiln_json_string(&r->line, "input", item->input);
    kiln_json_string(&r->line, "output", output_path(r->batch, item->name).text);
    kiln_json_string(&r->line, "status", names[result]);
    kiln_json_float(&r->line, "seconds", (float)seconds);
    kiln_json_array(&r->line, "messages");
}

static bool end_record(run *r)
{
    kiln_json_end_array(&r->line);
    kiln_json_end_object(&r->line);
    kiln_put_char(&r->line, '\n');
    if (!r->report || r->line.failed) {
        return !r->line.failed;
    }
    /* A line is whole as soon as its file is done, so an interrupted run keeps its report. */
    bool is_written = fwrite(r->line.bytes.items, r->line.bytes.count, 1, r->report) == 1 &&
                      fflush(r->report) == 0;
    return is_written || kiln_fail_io(&r->batch->ctx, r->batch->given->report, "write", errno);
}

/* A line that names no file, such as one about the size saved, gets the input's name. */
static void forward_message(run *r, const task *item, const char *message)
{
    bool is_named = r->has_usage_error || strstr(message, item->input) == message ||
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
    snprintf(stage, sizeof stage, "%zu of %zu files, %ld:%02ld left", r->finished_count,
             r->pending_count, left / 60, left % 60);
    kiln_progress progress = progress_on(&r->screen);
    if (progress.report) {
        progress.report(progress.user, stage, fraction < 1 ? fraction : 1);
    }
}

static bool record_result(run *r, const running_task *at, FILE *messages, int status)
{
    char message[LONGEST_MESSAGE];
    if (r->has_usage_error) {
        return true;
    }
    r->has_usage_error = status == EXIT_USAGE;
    begin_record(r, at->item, status ? FAILED : DONE,
                 1e-9 * (double)(kiln_os_clock() - at->started));
    while (fgets(message, sizeof message, messages)) {
        message[strcspn(message, "\n")] = '\0';
        forward_message(r, at->item, message);
    }
    if (status < 0) {
        snprintf(message, sizeof message, "its process was ended by signal %d", -status);
        forward_message(r, at->item, message);
    }
    r->finished_count++;
    r->finished_cost += at->item->cost;
    show_time_left(r);
    return end_record(r);
}

static bool finish_one(run *r)
{
    int status = 0;
    int failure = wait_for_task(r->workers, r->worker_count, &r->last_worker, &status);
    if (failure) {
        r->busy_count = 0;
        return kiln_fail_io(&r->batch->ctx, "meshkiln", "wait for a process", failure);
    }
    r->busy_count--;
    size_t which = r->last_worker;
    return record_result(r, &r->running_tasks[which], r->workers[which].messages, status);
}

static bool start_one(run *r, size_t index)
{
    const task *item = &r->batch->tasks.items[index];
    size_t idle = 0;
    while (r->workers[idle].is_busy) {
        idle++;
    }
    r->running_tasks[idle] = (running_task){item, kiln_os_clock()};
    int failure = give_task(&r->workers[idle], index);
    r->busy_count += !failure;
    return !failure || kiln_fail_io(&r->batch->ctx, item->input, "start a process", failure);
}

/* Moves the tasks that need doing to the start of the list. */
static bool skip_up_to_date(run *r)
{
    batch *self = r->batch;
    bool ok = true;
    for (size_t i = 0; ok && i < self->tasks.count; i++) {
        task *item = &self->tasks.items[i];
        if (item->error) {
            begin_record(r, item, FAILED, 0);
            forward_message(r, item, item->error);
            ok = end_record(r);
        } else if (!self->given->force && is_up_to_date(self, item)) {
            begin_record(r, item, UP_TO_DATE, 0);
            ok = end_record(r);
        } else {
            item->cost = FIXED_COST + (double)kiln_os_state_of(item->input).size;
            r->total_cost += item->cost;
            self->tasks.items[r->pending_count++] = *item;
        }
    }
    return ok;
}

static bool run_workers(run *r)
{
    uint32_t jobs = r->batch->given->common.load.jobs;
    jobs = jobs ? jobs : kiln_os_core_count();
    jobs = jobs < MAX_WORKERS ? jobs : MAX_WORKERS;
    r->worker_count = r->pending_count < jobs ? (uint32_t)r->pending_count : jobs;
    r->batch->threads = r->worker_count ? jobs / r->worker_count : 1;
    bool ok = finish_setup(r->batch, r->pending_count);
    kiln_span setup = kiln_buffer_span(&r->batch->setup);
    for (size_t i = 0; i < r->worker_count; i++) {
        r->workers[i] = (worker_process){
            .work = make_file, .user = r->batch, .setup = setup.data, .setup_size = setup.size};
    }
    for (size_t i = 0; ok && i < r->pending_count && !r->has_usage_error; i++) {
        ok = start_one(r, i);
        while (ok && r->busy_count == r->worker_count) {
            ok = finish_one(r);
        }
    }
    while (r->busy_count) {
        ok = finish_one(r) && ok;
    }
    for (size_t i = 0; i < r->worker_count; i++) {
        stop_worker(&r->workers[i]);
    }
    clear_progress(&r->screen);
    return ok;
}

static bool is_input(const batch *self, const char *path)
{
    if (!kiln_os_is_file(path)) {
        return false;
    }
    bool found = self->given->files_from && kiln_os_same_file(path, self->given->files_from);
    for (size_t i = 0; !found && i < self->tasks.count; i++) {
        found = kiln_os_same_file(path, self->tasks.items[i].input);
    }
    return found;
}

static bool open_report(run *r)
{
    kiln_context *ctx = &r->batch->ctx;
    const char *path = r->batch->given->report;
    if (!path || strcmp(path, "-") == 0) {
        r->report = path ? stdout : NULL;
        return true;
    }
    if (is_input(r->batch, path)) {
        return kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(path),
                         "is also an input, and would be overwritten by the report");
    }
    int failure = kiln_os_make_folders_for(path);
    failure = failure ? failure : kiln_os_create(path, false, &r->report);
    return !failure || kiln_fail_io(ctx, path, "write", failure);
}

/* Once for each output folder. */
static bool remove_stale_temporaries(batch *self)
{
    kiln_table folders = {0};
    for (size_t i = 0; i < self->tasks.count; i++) {
        const char *name = self->tasks.items[i].name;
        uint32_t *seen =
            kiln_table_at(&self->ctx.scratch, &folders, kiln_path_folder(kiln_span_of(name)));
        if (!seen) {
            return false;
        }
        if (*seen == KILN_NONE) {
            *seen = 0;
            kiln_os_remove_stale_temporaries(output_path(self, name).text, false);
        }
    }
    return true;
}

int run_tasks(batch *self)
{
    run r = {.batch = self,
             .screen = start_console(),
             .line = {.arena = &self->ctx.scratch},
             .started = kiln_os_seconds()};
    bool ok = open_report(&r) && remove_stale_temporaries(self) && skip_up_to_date(&r) &&
              run_workers(&r) && !r.has_usage_error;
    if (r.report && r.report != stdout && fclose(r.report) != 0) {
        ok = kiln_fail_io(&self->ctx, self->given->report, "write", errno);
    }
    if (ok) {
        fprintf(stderr, "%zu done, %zu up to date, %zu failed, in %.1f s\n", r.counts[DONE],
                r.counts[UP_TO_DATE], r.counts[FAILED], kiln_os_seconds() - r.started);
    }
    if (r.has_usage_error) {
        return EXIT_USAGE;
    }
    return ok && !r.counts[FAILED] ? 0 : EXIT_BAD_INPUT;
}
