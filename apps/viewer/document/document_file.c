/* Reading and writing the document's file, so that neither its changes nor the window's are lost.
 */
#include "base/encoding.h"
#include "base/input.h"
#include "base/output.h"
#include "document/diff.h"
#include "document/document.h"

#include <stdlib.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

/* The bytes are copied, since another program may be writing the file. */
static bool read_file(kiln_context *ctx, const char *path, kiln_span *out)
{
    kiln_os_input file;
    kiln_input input = {0};
    int failure = kiln_os_open(path, true, &file);
    if (!failure) {
        failure = kiln_input_read(ctx, file.stream, file.size, &input);
        fclose(file.stream);
    }
    *out =
        (kiln_span){failure ? NULL : kiln_span_copy(&ctx->scratch, input.bytes), input.bytes.size};
    kiln_input_close(ctx, &input);
    return failure ? kiln_fail_io(ctx, path, "read", failure) : out->data != NULL;
}

static bool decode(kiln_context *ctx, const char *path, kiln_span bytes, kiln_span *out)
{
    return kiln_tree_decode(ctx, &ctx->scratch, path, bytes, out);
}

/* `bytes` is empty unless the text is news from the file. */
static bool mark_saved(document *self, kiln_span bytes, kiln_span text)
{
    if (bytes.data &&
        !(set_owned_text(&self->read, text) && set_owned_text(&self->read_bytes, bytes))) {
        return false;
    }
    if (!set_owned_text(&self->saved, text)) {
        return false;
    }
    free((void *)self->conflict.data);
    self->conflict = (kiln_span){0};
    return true;
}

static bool is_yaml(const kiln_context *outer, kiln_span text)
{
    kiln_context ctx;
    tree_file file;
    kiln_context_start(&ctx, outer->name, outer->limits, outer->scratch.budget);
    return kiln_context_finish(&ctx, kiln_tree_parse(&ctx, &ctx.scratch, text, &file), NULL);
}

bool read_document_file(kiln_context *ctx, document *self, disk_news *news, kiln_span *text)
{
    kiln_span bytes;
    kiln_span theirs;
    *news = DISK_UNCHANGED;
    *text = self->text;
    if (!read_file(ctx, self->path, &bytes) || !decode(ctx, self->path, bytes, &theirs)) {
        return false;
    }
    if (kiln_span_equal(theirs, self->saved) || kiln_span_equal(theirs, self->text)) {
        return mark_saved(self, (kiln_span){0}, theirs);
    }
    if (!has_unsaved_changes(self)) {
        *news = DISK_TAKEN;
        *text = theirs;
        return mark_saved(self, bytes, theirs);
    }
    kiln_buffer merged = {.arena = &ctx->scratch};
    if (merge_texts(self->saved, self->text, theirs, &merged) &&
        is_yaml(ctx, kiln_buffer_span(&merged))) {
        *news = DISK_MERGED;
        *text = kiln_buffer_span(&merged);
        return mark_saved(self, bytes, theirs);
    }
    *news = DISK_CONFLICT;
    return set_owned_text(&self->conflict, bytes);
}

bool accept_conflicting_file(kiln_context *ctx, document *self, kiln_span *text)
{
    return decode(ctx, self->path, self->conflict, text) && mark_saved(self, self->conflict, *text);
}

static bool write_bytes(kiln_context *ctx, const char *path, kiln_span bytes)
{
    kiln_output out = {.ctx = ctx, .path = path};
    bool ok = kiln_output_file_of(&out, NULL, bytes) && kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}

static const char *unused_backup_path(kiln_arena *arena, const char *path)
{
    const char *backup = NULL;
    unsigned number = 0;
    do {
        backup = kiln_format_text(arena, "%s.%u.bak", path, ++number);
    } while (backup && kiln_os_state_of(backup).size >= 0);
    return backup;
}

bool write_document_file(kiln_context *ctx, document *self, const char *path, kiln_span text,
                         const char **backup)
{
    kiln_buffer bytes = {.arena = &ctx->scratch};
    *backup = NULL;
    if (self->conflict.data && kiln_os_same_file(path, self->path)) {
        *backup = unused_backup_path(&ctx->scratch, path);
        if (!*backup || !write_bytes(ctx, *backup, self->conflict)) {
            return false;
        }
    }
    /* An unchanged file keeps its encoding. A changed one becomes UTF-8. */
    if (self->read_bytes.data && kiln_span_equal(text, self->read)) {
        kiln_put_bytes(&bytes, self->read_bytes.data, self->read_bytes.size);
    } else {
        bool has_mark =
            self->read_bytes.data && kiln_span_starts(self->read_bytes, BYTE_ORDER_MARK);
        kiln_put_text(&bytes, has_mark ? BYTE_ORDER_MARK : "");
        kiln_put_bytes(&bytes, text.data, text.size);
    }
    char *own_path = strdup(path);
    if (!own_path || bytes.failed || !write_bytes(ctx, path, kiln_buffer_span(&bytes))) {
        free(own_path);
        return false;
    }
    free(self->path);
    self->path = own_path;
    return mark_saved(self, (kiln_span){0}, text);
}
