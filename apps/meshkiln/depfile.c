#include "depfile.h"

#include "base/output.h"

/* Make would take these for a recipe, an assignment or the like, and has no escape for them that
 * Ninja shares. */
static bool can_be_named(const char *path)
{
    for (const char *c = path; *c; c++) {
        if ((unsigned char)*c < ' ' || strchr(";=|\\", *c)) {
            return false;
        }
    }
    return true;
}

static void put_path(kiln_buffer *text, const char *path)
{
    for (const char *c = path; *c; c++) {
        if (strchr(" #:$", *c)) {
            kiln_put_char(text, *c == '$' ? '$' : '\\');
        }
        kiln_put_char(text, *c);
    }
}

/* An empty rule for each input lets Make go on when that has been deleted. */
static void put_rules(job *self, const kiln_output *out, kiln_buffer *text)
{
    kiln_buffer empty_rules = {.arena = text->arena};
    put_path(text, self->given->output);
    kiln_put_char(text, ':');
    for (size_t i = 0; i < out->inputs.count; i++) {
        const char *path = out->inputs.items[i];
        if (!can_be_named(path)) {
            kiln_warn(&self->ctx, KILN_WARNING_DROPPED, kiln_in_file(path),
                      "a depfile cannot name a file with ; = | \\ or a control character, so "
                      "changes to it will go unseen");
            continue;
        }
        kiln_put_text(text, " \\\n  ");
        put_path(text, path);
        if (!strchr(path, '%')) {
            put_path(&empty_rules, path);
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
            "a depfile needs an output file whose name has no ; = | \\ or control character");
    }
    if (strcmp(out.path, self->given->output) == 0 ||
        kiln_os_same_file(out.path, self->given->output)) {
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
