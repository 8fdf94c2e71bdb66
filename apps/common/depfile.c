#include "common/depfile.h"

#include "base/os/conventions.h"
#include "base/output.h"

#define UNSAFE_NAMES                                                                               \
    "has ; = | \\ or a control character, starts with ~, or ends in ) & : or a space"

/* Make drops these before it looks at a name. */
static const char *without_dot_folders(const char *path)
{
    while (path[0] == '.' && path[1] == '/') {
        path += 1 + strspn(path + 1, "/");
    }
    return path;
}

/* Make would take these for a recipe, an assignment, a home folder, a member of an archive or the
 * like, and has no escape for them that Ninja shares. */
static bool can_be_named(const char *path)
{
    for (const char *c = path; *c; c++) {
        bool is_special = strchr(c[1] ? ";=|\\" : ";=|\\)&: ", *c) && !kiln_os_is_separator(*c);
        if ((unsigned char)*c < ' ' || is_special) {
            return false;
        }
    }
    return *without_dot_folders(path) != '~';
}

/* A rule for "%.png" is a pattern, and one for ".IGNORE" or ".c.o" changes how Make works. */
static bool can_have_empty_rule(const char *path)
{
    path = without_dot_folders(path);
    return !strchr(path, '%') && (path[0] != '.' || strchr(path, '/'));
}

static void put_path(kiln_buffer *text, const char *path, bool is_target)
{
    kiln_put_bytes(text, path, kiln_os_drive_size(path));
    for (const char *c = path + kiln_os_drive_size(path); *c; c++) {
        if (strchr(is_target ? " #:$%" : " #:$", *c)) {
            kiln_put_char(text, *c == '$' ? '$' : '\\');
        }
        kiln_put_bytes(text, kiln_os_is_separator(*c) ? "/" : c, 1);
    }
}

/* An empty rule for each input lets Make go on when that has been deleted. */
static void put_rules(job *self, const kiln_output *out, kiln_buffer *text)
{
    kiln_buffer empty_rules = {.arena = text->arena};
    put_path(text, self->given->output, true);
    kiln_put_char(text, ':');
    for (size_t i = 0; i < out->inputs.count; i++) {
        const char *path = out->inputs.items[i];
        if (!can_be_named(path)) {
            kiln_warn(&self->ctx, KILN_WARNING_DROPPED, kiln_in_file(path),
                      "a depfile cannot name a path that " UNSAFE_NAMES
                      ", so changes to it will go unseen");
            continue;
        }
        kiln_put_text(text, " \\\n  ");
        put_path(text, path, false);
        if (can_have_empty_rule(path)) {
            put_path(&empty_rules, path, true);
            kiln_put_text(&empty_rules, ":\n");
        }
    }
    kiln_put_char(text, '\n');
    kiln_put_bytes(text, kiln_buffer_span(&empty_rules).data, empty_rules.bytes.count);
    text->failed |= empty_rules.failed;
}

bool write_depfile(job *self)
{
    kiln_context *ctx = &self->ctx;
    kiln_output out = {.ctx = ctx, .path = self->given->depfile};
    kiln_buffer text = {.arena = &ctx->scratch};
    if (!can_be_named(self->given->output) || strcmp(self->given->output, "-") == 0) {
        return kiln_fail(
            ctx, KILN_ERROR_INVALID, kiln_in_file(out.path),
            "a depfile needs an output file, and cannot name a path that " UNSAFE_NAMES);
    }
    if (kiln_os_same_target(out.path, self->given->output)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(out.path),
                         "is the output, and cannot be the depfile too");
    }
    if (!kiln_protect_inputs(&out, self->inputs.scenes[0])) {
        return false;
    }
    size_t warned = ctx->warnings.count;
    put_rules(self, &out, &text);
    bool ok = accept_own_warnings(self, warned) && !text.failed &&
              kiln_output_file_of(&out, NULL, kiln_buffer_span(&text)) && kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}
