/* meshkiln_sweeper TARGET FILE: cuts the file at every byte, and fails each allocation in turn
 * while loading it and while writing it. With no arguments, lists the targets. */
#include "allocation_failure.h"
#include "trial.h"

#include "base/os/os.h"
#include "base/table.h"

#include <stdlib.h>

/* Truncating at every byte takes time quadratic in the size. */
enum { MAX_TRUNCATED_SIZE = 8 << 10, WRITER_GROUPS = 3 };

/* The result of a load or a save. */
typedef struct outcome {
    bool ran_out;    /* of memory */
    uint64_t digest; /* of all output and warnings, in any order */
    kiln_error err;
} outcome;

typedef struct save_job {
    const kiln_scene *scene;
    kiln_save_opts opts;
    bool to_files;
    char folder[TRIAL_FOLDER_SIZE];
    uint64_t digest;
    size_t file_count;
} save_job;

static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    *size = file ? (size_t)kiln_os_state_of(path).size : 0;
    char *bytes = file ? malloc(*size + 1) : NULL;
    if (!bytes || fread(bytes, 1, *size, file) != *size) {
        fprintf(stderr, "%s: cannot be read\n", path);
        exit(2);
    }
    fclose(file);
    return bytes;
}

static void note_warning(void *digest, const kiln_warning *warning)
{
    *(uint64_t *)digest += kiln_hash(warning->text, strlen(warning->text)) + warning->count;
}

static bool take_output(void *user, const char *name)
{
    save_job *job = user;
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", job->folder, name);
    if (kiln_os_is_file(path)) {
        size_t size = 0;
        char *bytes = read_file(path, &size);
        job->digest += kiln_hash(name, strlen(name)) ^ kiln_hash(bytes, size);
        job->file_count++;
        free(bytes);
        remove(path);
    }
    return true;
}

static outcome try_saving(void *user, size_t allowed)
{
    save_job *job = user;
    outcome result = {0};
    kiln_save_opts opts = job->opts;
    opts.jobs = 1;
    opts.limits = trial_limits;
    opts.warn = note_warning;
    opts.warn_user = &job->digest;
    job->digest = job->file_count = 0;
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/out", job->folder);
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = job->to_files ? NULL : open_memstream(&bytes, &size);
    fail_allocation_after(allowed);
    bool ok = stream ? kiln_save_stream(job->scene, stream, &opts, &result.err)
                     : kiln_save_file(job->scene, path, &opts, &result.err);
    result.ran_out = stop_failing_allocations();
    if (stream) {
        fclose(stream);
        job->digest += kiln_hash(bytes, size);
        free(bytes);
    } else {
        kiln_os_list_folder(job->folder, take_output, job);
    }
    trial_require(ok == !result.err.status, "a failure has a status", &result.err);
    trial_require(ok || !job->file_count, "a failed save leaves no file", &result.err);
    result.digest = ok ? job->digest : 0;
    return result;
}

typedef struct load_job {
    trial input;
    save_job *as_glb;
} load_job;

static outcome try_loading(void *user, size_t allowed)
{
    const load_job *job = user;
    outcome result = {0};
    fail_allocation_after(allowed);
    kiln_scene *scene = load_trial(&job->input, &result.err);
    result.ran_out = stop_failing_allocations();
    trial_require(!scene != !result.err.status, "a failure has a status", &result.err);
    if (scene) {
        job->as_glb->scene = scene;
        result.digest = try_saving(job->as_glb, SIZE_MAX - 1).digest + scene->file_count;
        for (uint32_t i = 0; i < scene->warning_count; i++) {
            note_warning(&result.digest, &scene->warnings[i]);
        }
    }
    kiln_scene_free(scene);
    return result;
}

/* Returns how many allocations there were. */
static size_t fail_each_allocation(outcome (*attempt)(void *job, size_t allowed), void *job)
{
    const outcome expected = attempt(job, SIZE_MAX - 1);
    for (size_t allowed = 0;; allowed++) {
        outcome result = attempt(job, allowed);
        bool is_expected = result.digest == expected.digest &&
                           strcmp(result.err.message, expected.err.message) == 0;
        if (!is_expected) {
            bool says_why = result.ran_out && (strstr(result.err.message, "more memory") ||
                                               strstr(result.err.message, "allocate memory"));
            if (!says_why) {
                fprintf(stderr, "when allocation %zu fails, ", allowed + 1);
            }
            trial_require(says_why, "the result is the usual one or a lack of memory", &result.err);
            check_refusal(&result.err);
        }
        if (!result.ran_out) {
            return allowed;
        }
    }
}

/* Each input goes through GLB and a third of the other writers, which `selector` chooses. */
static size_t sweep_writers(save_job *job, size_t selector)
{
    size_t count = 0;
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_format_name(format); format++) {
        if (format != KILN_FORMAT_GLB && (format + selector) % WRITER_GROUPS != 0) {
            continue;
        }
        job->opts = (kiln_save_opts){.format = format};
        job->to_files =
            format == KILN_FORMAT_GLTF || format == KILN_FORMAT_OBJ; /* with companions */
        count += kiln_get_format_info(format)->writable ? fail_each_allocation(try_saving, job) : 0;
    }
    job->opts = (kiln_save_opts){.format = KILN_FORMAT_GLTF, .quantize = true, .compress = true};
    job->to_files = false;
    return count + fail_each_allocation(try_saving, job);
}

static size_t sweep_allocations(const trial_target *target, kiln_span input)
{
    save_job saving = {.opts.format = KILN_FORMAT_GLB};
    load_job loading = {.as_glb = &saving};
    make_trial_folder(saving.folder);
    start_trial(&loading.input, target, input);
    size_t count = fail_each_allocation(try_loading, &loading);
    kiln_scene *scene = load_trial(&loading.input, NULL);
    saving.scene = scene;
    count += scene ? sweep_writers(&saving, input.size) : 0;
    kiln_scene_free(scene);
    finish_trial(&loading.input);
    remove_trial_folder(saving.folder);
    return count;
}

/* Each cut is a block of its own, so that a sanitizer sees any read past it. */
static size_t sweep_truncations(const trial_target *target, kiln_span input)
{
    for (size_t size = 1; size <= input.size; size++) {
        char *cut = malloc(size);
        if (!cut) {
            abort();
        }
        run_trial(target, (kiln_span){memcpy(cut, input.data, size), size});
        free(cut);
    }
    return input.size;
}

int main(int count, char **arguments)
{
    if (count == 1) {
        for (size_t i = 0; trial_target_at(i); i++) {
            puts(trial_target_at(i)->name);
        }
        return 0;
    }
    const trial_target *target = count == 3 ? find_trial_target(arguments[1]) : NULL;
    if (!target) {
        fputs("usage: meshkiln_sweeper [TARGET FILE], with a target of fuzz/targets.c\n", stderr);
        return 2;
    }
    size_t size = 0;
    char *bytes = read_file(arguments[2], &size);
    kiln_span input = {bytes, size};
    size_t cuts = size <= MAX_TRUNCATED_SIZE ? sweep_truncations(target, input) : 0;
    size_t failures = target->parse ? 0 : sweep_allocations(target, input);
    printf("%s: %zu cuts, %zu failed allocations\n", arguments[2], cuts, failures);
    free(bytes);
    trial_require(target->parse || failures, "the linker lets allocations fail", &(kiln_error){0});
    return 0;
}
