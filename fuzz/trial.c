#include "trial.h"

#include "base/encoding.h"
#include "base/os/os.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char SEPARATOR[] = "\n=== ";
static const char PATH_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./ -";

/* Low, so that an input which grows is refused before it is slow. */
const kiln_limits trial_limits = {
    .memory = 64 << 20, .depth = 200, .nodes = 5000, .keys = 50000, .pixels = 512 * 512};

void trial_require(bool holds, const char *rule, const kiln_error *err)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", rule, err->message);
        abort();
    }
}

void check_refusal(const kiln_error *err)
{
    trial_require(err->status != KILN_OK && strstr(err->message, ": "), "a refusal says why", err);
    kiln_error printable = *err;
    kiln_make_printable(printable.message);
    trial_require(strcmp(printable.message, err->message) == 0, "a message is printable",
                  &printable);
}

void try_parser(bool (*parse)(kiln_context *, kiln_span), kiln_span input)
{
    kiln_budget budget = {.limit = trial_limits.memory};
    kiln_context ctx;
    kiln_error err;
    kiln_context_start(&ctx, "input", trial_limits, &budget);
    if (!kiln_context_finish(&ctx, parse(&ctx, input), &err)) {
        check_refusal(&err);
    }
}

static void write_file(const char *folder, kiln_span name, kiln_span content)
{
    char path[FILENAME_MAX];
    int length = snprintf(path, sizeof path, "%s/%.*s", folder, KILN_SHOW(name));
    const char *own = path + strlen(folder);
    if (own + strspn(own, PATH_LETTERS) != path + length || strstr(own, "..")) {
        return;
    }
    FILE *file = kiln_os_make_folders_for(path) ? NULL : fopen(path, "wb");
    if (file) {
        fwrite(content.data, 1, content.size, file);
        fclose(file);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static kiln_span take_file(kiln_span *rest)
{
    const char *next = kiln_span_find(*rest, SEPARATOR);
    kiln_span content = next ? kiln_span_between(rest->data, next) : *rest;
    *rest = kiln_span_from(*rest, content.size + (next ? strlen(SEPARATOR) : 0));
    return content;
}

/* Names are counted, not random, since they would steer a fuzzer differently on each run. */
void make_trial_folder(char folder[TRIAL_FOLDER_SIZE])
{
    const char *parent = getenv("TMPDIR");
    for (size_t number = 0;; number++) {
        snprintf(folder, TRIAL_FOLDER_SIZE, "%s/meshkiln-trial-%zu", parent ? parent : "/tmp",
                 number);
        if (mkdir(folder, S_IRWXU) == 0) {
            return;
        }
        trial_require(errno == EEXIST, "there is a temporary folder", &(kiln_error){0});
    }
}

void remove_trial_folder(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void start_trial(trial *out, const trial_target *target, kiln_span input)
{
    out->target = target;
    out->input = input;
    out->folder[0] = '\0';
    if (kiln_span_find(input, SEPARATOR)) {
        make_trial_folder(out->folder);
        write_file(out->folder, kiln_span_of(target->path), take_file(&input));
        while (input.size) {
            kiln_span name = kiln_take_until(&input, '\n');
            write_file(out->folder, name, take_file(&input));
        }
    }
}

void finish_trial(const trial *done)
{
    if (*done->folder) {
        remove_trial_folder(done->folder);
    }
}

/* The input's size chooses the options, so that no byte is spent on them. */
kiln_scene *load_trial(const trial *from, kiln_error *err)
{
    size_t size = from->input.size;
    const kiln_load_opts opts = {.format = from->target->format,
                                 .confine = *from->folder ? from->folder : NULL,
                                 .tangents = size % 3 == 1,
                                 .drop_hidden = size % 5 == 1,
                                 .keep_times = size % 4 == 1,
                                 .keep_polygons = size % 7 < 4,
                                 .jobs = 1,
                                 .limits = trial_limits};
    if (!*from->folder) {
        return kiln_load_memory(from->input.data, size, &opts, err);
    }
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", from->folder, from->target->path);
    return kiln_load_file(path, &opts, err);
}

/* Any glTF or BVH that is written must load again. */
static void check_saving(const kiln_scene *scene, kiln_save_opts opts)
{
    char *bytes = NULL;
    size_t size = 0;
    kiln_error err = {0};
    FILE *stream = open_memstream(&bytes, &size);
    opts.jobs = 1;
    opts.limits = trial_limits;
    bool ok = stream && kiln_save_stream(scene, stream, &opts, &err);
    if (stream && fclose(stream) == 0 && !ok) {
        check_refusal(&err);
    }
    if (ok && (opts.format == KILN_FORMAT_GLB || opts.format == KILN_FORMAT_GLTF ||
               opts.format == KILN_FORMAT_BVH)) {
        kiln_scene *again = kiln_load_memory(bytes, size, &(kiln_load_opts){.jobs = 1}, &err);
        trial_require(again || err.status == KILN_ERROR_LIMIT || !scene->node_count,
                      "our own file loads", &err);
        kiln_scene_free(again);
    }
    free(bytes);
}

static kiln_format choose_writer(size_t number)
{
    kiln_format writers[64];
    size_t count = 0;
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1;
         kiln_format_name(format) && count < KILN_COUNT_OF(writers); format++) {
        if (kiln_get_format_info(format)->writable) {
            writers[count++] = format;
        }
    }
    return count ? writers[number % count] : KILN_FORMAT_GLB;
}

/* The input's size also chooses a second writer. */
bool run_trial(const trial_target *target, kiln_span input)
{
    if (target->parse) {
        target->parse(input);
        return true;
    }
    trial attempt;
    kiln_error err = {0};
    start_trial(&attempt, target, input);
    kiln_scene *scene = load_trial(&attempt, &err);
    finish_trial(&attempt);
    if (!scene) {
        check_refusal(&err);
        return false;
    }
    check_saving(scene, (kiln_save_opts){.format = KILN_FORMAT_GLB});
    kiln_format other = choose_writer(input.size);
    bool shrinks = other == KILN_FORMAT_GLB;
    check_saving(scene,
                 (kiln_save_opts){.format = other, .quantize = shrinks, .compress = shrinks});
    kiln_scene_free(scene);
    return true;
}
