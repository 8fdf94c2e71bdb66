/* Finding a batch's inputs, and naming their outputs. */
#include "base/encoding.h"
#include "base/input.h"
#include "base/os/os.h"
#include "common/batch/batch.h"
#include "common/formats.h"

#include <errno.h>
#include <stdlib.h>

typedef struct walk {
    batch *batch;
    const struct walk *parent;
    const char *folder; /* with a final slash */
    size_t root_size;   /* of the part of a path that is not mirrored */
} walk;

static bool add_task(batch *self, const char *input, const char *mirrored)
{
    kiln_arena *scratch = &self->ctx.scratch;
    int stem_size = (int)(kiln_span_end(kiln_path_stem(kiln_span_of(mirrored))) - mirrored);
    task item = {
        input, .name = kiln_format_text(scratch, "%.*s.%s", stem_size, mirrored, self->extension)};
    return item.name && KILN_APPEND(scratch, &self->tasks, item);
}

/* Most YAML is no model, and an .md5anim beside its .md5mesh is part of that model. A file that
 * would be its own output was made by an earlier run into the same folder. */
static bool is_own_model(const walk *at, const char *path)
{
    const kiln_format_info *format = kiln_get_format_info(kiln_format_from_path(path));
    kiln_span extension = kiln_path_extension(kiln_span_of(path));
    kiln_error err;
    char other[FILENAME_MAX];
    if (!format || !format->readable ||
        (format->is_scene && !kiln_format_from_file(path, &err) && err.status != KILN_ERROR_IO)) {
        return false;
    }
    if (kiln_span_is_nocase(extension, "md5anim")) {
        snprintf(other, sizeof other, "%.*smd5mesh", (int)(extension.data - path), path);
        return !kiln_os_is_file(other);
    }
    snprintf(other, sizeof other, "%s%s", at->batch->folder, path + at->root_size);
    return !kiln_span_is(extension, at->batch->extension) || !kiln_os_same_file(path, other);
}

static bool walk_folder(const walk *at);

static bool visit_entry(void *user, const char *name)
{
    const walk *at = user;
    batch *self = at->batch;
    char path[FILENAME_MAX];
    if (name[0] == '.') {
        return true;
    }
    if (snprintf(path, sizeof path, "%s%s", at->folder, name) + 1 >= (int)sizeof path) {
        return kiln_fail_io(&self->ctx, at->folder, "read", ENAMETOOLONG);
    }
    if (kiln_os_is_folder(path)) {
        bool is_new = !kiln_os_same_file(path, self->folder);
        for (const walk *above = at; is_new && above; above = above->parent) {
            is_new = !kiln_os_same_file(path, above->folder); /* a link may lead back up */
        }
        memcpy(path + strlen(path), "/", 2);
        return !is_new || walk_folder(&(walk){self, at, path, at->root_size});
    }
    if (!is_own_model(at, path) || kiln_os_is_special(path)) {
        return true;
    }
    const char *copy = kiln_span_copy(&self->ctx.scratch, kiln_span_of(path));
    return copy && add_task(self, copy, copy + at->root_size);
}

static bool walk_folder(const walk *at)
{
    int failure = kiln_os_check_readable(at->folder);
    return failure ? kiln_fail_io(&at->batch->ctx, at->folder, "read", failure)
                   : kiln_os_list_folder(at->folder, visit_entry, (void *)at);
}

/* `mirrored` is the end of `path` that its outputs keep. */
static bool add_path(batch *self, const char *path, const char *mirrored)
{
    if (!kiln_os_is_folder(path)) {
        return add_task(self, path,
                        mirrored ? mirrored : kiln_path_file_name(kiln_span_of(path)).data);
    }
    const char *folder = kiln_path_as_folder(&self->ctx.scratch, kiln_span_of(path));
    return folder &&
           walk_folder(&(walk){self, NULL, folder,
                               mirrored && *mirrored ? (size_t)(mirrored - path) : strlen(folder)});
}

/* The longest end of a path that stays below the folder that it is put in. */
static const char *safe_tail(const char *path)
{
    const char *tail = path;
    for (kiln_span rest = kiln_span_of(path); rest.size;) {
        kiln_span name = kiln_take_until(&rest, '/');
        if (!name.size || kiln_span_is(name, ".") || kiln_span_is(name, "..")) {
            tail = rest.data;
        }
    }
    return tail;
}

static bool add_listed(batch *self, const char *list)
{
    kiln_context *ctx = &self->ctx;
    kiln_input input;
    int failure = strcmp(list, "-") == 0 ? kiln_input_read(ctx, stdin, 0, &input)
                                         : kiln_input_open(ctx, list, false, &input);
    if (failure) {
        return kiln_fail_io(ctx, list, "read", failure);
    }
    kiln_span rest = input.bytes;
    bool ok = kiln_decode_text(ctx, list, &rest);
    bool has_nul = ok && rest.size && memchr(rest.data, '\0', rest.size); /* from find -print0 */
    while (ok && rest.size) {
        kiln_span line = has_nul ? kiln_take_until(&rest, '\0') : kiln_take_line(&rest);
        const char *path = kiln_span_copy(&ctx->scratch, line);
        ok = path && (!line.size || add_path(self, path, safe_tail(path)));
    }
    kiln_input_close(ctx, &input);
    return ok;
}

static int compare_tasks(const void *a, const void *b)
{
    const task *first = a;
    const task *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->input, second->input);
}

/* Every shard sees the whole list, so all of them refuse a clash, and none depends on the order. */
static bool select_shard(batch *self)
{
    const uint32_t *shard = self->given->shard;
    size_t kept = 0;
    size_t distinct = 0;
    size_t clashes = 0;
    task last = {"", .name = ""};
    for (size_t i = 0; i < self->tasks.count; i++) {
        task item = self->tasks.items[i];
        if (strcmp(item.name, last.name) != 0) {
            last = item;
            self->tasks.items[kept] = item;
            kept += distinct++ % shard[1] == shard[0] - 1;
        } else if (strcmp(item.input, last.input) != 0 &&
                   !kiln_os_same_file(item.input, last.input)) {
            print_line("%s: would be written to %s%s, as would %s", item.input, self->folder,
                       item.name, last.input);
            clashes++;
        }
    }
    self->tasks.count = kept;
    return !clashes ||
           kiln_fail(
               &self->ctx, KILN_ERROR_INVALID, kiln_in_file("meshkiln"),
               "nothing was written; rename those inputs, or choose among them with --files-from");
}

bool list_tasks(batch *self)
{
    const word_list *inputs = &self->passed->inputs;
    bool ok = !self->given->files_from || add_listed(self, self->given->files_from);
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = add_path(self, inputs->words[i], NULL);
    }
    if (ok && !self->tasks.count) {
        /* An empty list is an answer, as from a search for what has changed. */
        return !inputs->count ||
               kiln_fail(&self->ctx, KILN_ERROR_IO, kiln_in_file(inputs->words[0]),
                         "holds no model; the formats are %s", list_formats(READABLE_TITLES).text);
    }
    if (ok) {
        qsort(self->tasks.items, self->tasks.count, sizeof(task), compare_tasks);
    }
    return ok && select_shard(self);
}
