#include "trial.h"

#include "base/encoding.h"
#include "base/os.h"

#include <ftw.h>
#include <stdlib.h>

static const char SEPARATOR[] = "\n=== ";
static const char PATH_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./ -";

/* Low, so that an input which grows is refused before it is slow. */
static const kiln_limits LIMITS = {
    .memory = 64 << 20, .depth = 200, .nodes = 5000, .keys = 50000, .pixels = 512 * 512};

static void require(bool holds, const char *rule, const kiln_error *err)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", rule, err->message);
        abort();
    }
}

static void check_refusal(const kiln_error *err)
{
    require(err->status != KILN_OK && strstr(err->message, ": "), "a refusal says why", err);
    kiln_error printable = *err;
    kiln_make_printable(printable.message);
    require(strcmp(printable.message, err->message) == 0, "a message is printable", &printable);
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

static kiln_scene *load_from_folder(const trial_target *target, kiln_span rest, kiln_load_opts opts,
                                    kiln_error *err)
{
    const char *parent = getenv("TMPDIR");
    char folder[FILENAME_MAX / 2];
    char path[FILENAME_MAX];
    snprintf(folder, sizeof folder, "%s/meshkiln-trial-XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(folder) != NULL, "there is a temporary folder", err);
    write_file(folder, kiln_span_of(target->path), take_file(&rest));
    while (rest.size) {
        kiln_span name = kiln_take_until(&rest, '\n');
        write_file(folder, name, take_file(&rest));
    }
    snprintf(path, sizeof path, "%s/%s", folder, target->path);
    opts.confine = folder;
    kiln_scene *scene = kiln_load_file(path, &opts, err);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return scene;
}

/* What we write as glTF, we must be able to read. */
static void check_saving(const kiln_scene *scene, kiln_save_opts opts)
{
    char *bytes = NULL;
    size_t size = 0;
    kiln_error err = {0};
    FILE *stream = open_memstream(&bytes, &size);
    opts.jobs = 1;
    opts.limits = LIMITS;
    bool ok = stream && kiln_save_stream(scene, stream, &opts, &err);
    if (stream && fclose(stream) == 0 && !ok) {
        check_refusal(&err);
    }
    if (ok && (opts.format == KILN_FORMAT_GLB || opts.format == KILN_FORMAT_GLTF)) {
        kiln_scene *again = kiln_load_memory(bytes, size, &(kiln_load_opts){.jobs = 1}, &err);
        require(again || err.status == KILN_ERROR_LIMIT || !scene->node_count, "our own glTF loads",
                &err);
        kiln_scene_free(again);
    }
    free(bytes);
}

/* The input's size chooses the options and a second writer, so that no byte is spent on them. */
bool run_trial(const trial_target *target, kiln_span input)
{
    static const kiln_save_opts other_writers[] = {
        {.format = KILN_FORMAT_OBJ},
        {.format = KILN_FORMAT_GLTF},
        {.format = KILN_FORMAT_RAW_SKIN},
        {.format = KILN_FORMAT_RAW_ANIM_TEXT},
        {.format = KILN_FORMAT_BUNDLE_CBOR},
        {.format = KILN_FORMAT_BUNDLE_JSON},
        {.format = KILN_FORMAT_GLB, .quantize = true, .compress = true},
    };
    if (target->parse) {
        target->parse(input);
        return true;
    }
    const kiln_load_opts opts = {.format = target->format,
                                 .tangents = input.size % 3 == 1,
                                 .drop_hidden = input.size % 5 == 1,
                                 .keep_times = input.size % 4 == 1,
                                 .jobs = 1,
                                 .limits = LIMITS};
    kiln_error err = {0};
    kiln_scene *scene = kiln_span_find(input, SEPARATOR)
                            ? load_from_folder(target, input, opts, &err)
                            : kiln_load_memory(input.data, input.size, &opts, &err);
    if (!scene) {
        check_refusal(&err);
        return false;
    }
    check_saving(scene, (kiln_save_opts){.format = KILN_FORMAT_GLB});
    check_saving(scene, other_writers[input.size % KILN_COUNT_OF(other_writers)]);
    kiln_scene_free(scene);
    return true;
}
