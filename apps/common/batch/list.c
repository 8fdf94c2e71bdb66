/* Finding a batch's inputs, in folders and in lists. */
#include "base/encoding.h"
#include "base/input.h"
#include "base/os/conventions.h"
#include "base/os/os.h"
#include "common/batch/batch.h"
#include "common/formats.h"

#include <errno.h>

typedef struct walk {
    batch *batch;
    const struct walk *parent;
    const char *folder; /* with a final slash */
    size_t root_size;   /* of the part of a path that is not mirrored */
} walk;

/* An unreadable folder fails like one bad file. */
static bool add_unreadable(batch *self, const char *path, size_t root_size, int error_number)
{
    kiln_arena *scratch = &self->ctx.scratch;
    const char *input = kiln_span_copy(scratch, kiln_span_of(path));
    const char *error =
        kiln_format_text(scratch, "%s: cannot read: %s", path, kiln_os_error_text(error_number));
    return input && error &&
           KILN_APPEND(scratch, &self->tasks, (task){input, input + root_size, .error = error});
}

/* Most YAML is no model, and an .md5anim beside its .md5mesh is part of that model. A file that
 * would be its own output was made by an earlier run into the same folder. */
static bool is_separate_model(const walk *at, const char *path)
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
        return add_unreadable(self, at->folder, at->root_size, ENAMETOOLONG);
    }
    if (kiln_os_is_folder(path)) {
        bool is_new = !kiln_os_same_file(path, self->folder);
        for (const walk *above = at; is_new && above; above = above->parent) {
            is_new = !kiln_os_same_file(path, above->folder); /* a link may lead back up */
        }
        memcpy(path + strlen(path), "/", 2);
        return !is_new || walk_folder(&(walk){self, at, path, at->root_size});
    }
    if (!is_separate_model(at, path) || kiln_os_is_special(path)) {
        return true;
    }
    const char *copy = kiln_span_copy(&self->ctx.scratch, kiln_span_of(path));
    return copy && add_task(self, copy, copy + at->root_size);
}

static bool walk_folder(const walk *at)
{
    int failure = kiln_os_check_readable(at->folder);
    return failure ? add_unreadable(at->batch, at->folder, at->root_size, failure)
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
    const char *tail = path + kiln_os_drive_size(path);
    for (const char *rest = tail; *rest;) {
        kiln_span name = {rest, strcspn(rest, KILN_OS_SEPARATORS)};
        rest += name.size + (rest[name.size] != '\0');
        if (!name.size || kiln_span_is(name, ".") || kiln_span_is(name, "..")) {
            tail = rest;
        }
    }
    return tail;
}

/* Undoes Git's quoting, in which \303 is a byte and \" a quote. Returns NULL without memory. */
static const char *unescape(kiln_arena *arena, kiln_span text)
{
    static const char letters[] = "abtnvfr";
    char *path = kiln_span_copy(arena, text);
    char *out = path;
    for (const char *in = path; in && *in; in++) {
        if (in[0] != '\\' || !in[1]) {
            *out++ = *in;
        } else if (strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            const char *letter = strchr(letters, *++in);
            *out++ = (char)(letter ? '\a' + (letter - letters) : *in);
        }
    }
    if (out) {
        *out = '\0';
    }
    return path;
}

static bool exists(const char *path)
{
    return kiln_os_state_of(path).size >= 0;
}

/* Spaces and quotes around a path are dropped, unless a file really has them in its name. Returns
 * NULL without memory. */
static const char *path_in_line(kiln_arena *arena, kiln_span line)
{
    kiln_span bare = kiln_span_trim(line);
    bool is_quoted = bare.size >= 2 && (bare.data[0] == '"' || bare.data[0] == '\'') &&
                     bare.data[bare.size - 1] == bare.data[0];
    const char *path = kiln_span_copy(arena, line);
    if (!path || (bare.size == line.size && !is_quoted) || exists(path)) {
        return path;
    }
    bare = is_quoted ? (kiln_span){bare.data + 1, bare.size - 2} : bare;
    path = kiln_span_copy(arena, bare);
    if (!path || !is_quoted || exists(path)) {
        return path;
    }
    const char *unescaped = unescape(arena, bare);
    return !unescaped || exists(unescaped) ? unescaped : path;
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
        const char *path =
            has_nul ? kiln_span_copy(&ctx->scratch, line) : path_in_line(&ctx->scratch, line);
        ok = path &&
             (!kiln_span_trim(kiln_span_of(path)).size || add_path(self, path, safe_tail(path)));
    }
    kiln_input_close(ctx, &input);
    return ok;
}

static bool add_match(void *user, const char *path)
{
    batch *self = user;
    const char *copy = kiln_span_copy(&self->ctx.scratch, kiln_span_of(path));
    return copy && add_path(self, copy, NULL);
}

/* Wildcards arrive as they are from Windows's shells. A pattern that gives nothing fails like a
 * missing file. */
static bool add_argument(batch *self, const char *word)
{
    size_t count = self->tasks.count;
    if (strpbrk(word, "*?[") && !exists(word) && !kiln_os_expand(word, add_match, self)) {
        return false;
    }
    return self->tasks.count > count || add_path(self, word, NULL);
}

bool find_inputs(batch *self)
{
    const word_list *inputs = &self->passed->inputs;
    bool ok = !self->given->files_from || add_listed(self, self->given->files_from);
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = add_argument(self, inputs->words[i]);
    }
    if (ok && !self->tasks.count) {
        /* An empty list is an answer, as from a search for what has changed. */
        return !inputs->count ||
               kiln_fail(&self->ctx, KILN_ERROR_IO, kiln_in_file(inputs->words[0]),
                         "holds no model; the formats are %s", list_formats(READABLE_TITLES).text);
    }
    return ok;
}
