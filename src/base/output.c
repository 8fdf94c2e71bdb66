#include "base/output.h"

#include <errno.h>

enum { SMALLEST_PREALLOCATED = 1 << 20, DRAINED_SIZE = 1 << 18, LONGEST_LABEL = 64 };

static const kiln_output_guard *guard;

void kiln_output_set_guard(const kiln_output_guard *new_guard)
{
    guard = new_guard;
}

static kiln_claim claim(const kiln_output *out, const char *name, bool is_first_choice)
{
    return guard && !out->in_memory ? guard->claim(guard->user, out->ctx, name, is_first_choice)
                                    : KILN_CLAIM_GRANTED;
}

static bool claim_exactly(kiln_output *out, const char *name)
{
    kiln_claim result = claim(out, name, false);
    if (result == KILN_CLAIM_TAKEN) {
        return kiln_fail(out->ctx, KILN_ERROR_IO, kiln_in_file(out->path),
                         "needs the file name \"%.200s\", which another output has", name);
    }
    return result == KILN_CLAIM_GRANTED;
}

bool kiln_output_has_folder(const kiln_output *out)
{
    return out->path && (out->in_memory || !kiln_os_is_stream_target(out->path));
}

const char *kiln_output_companion_name(kiln_output *out, kiln_span label, const char *extension)
{
    kiln_arena *scratch = &out->ctx->scratch;
    label.size = label.size < LONGEST_LABEL ? label.size : LONGEST_LABEL;

    /* In lower case, so that no two collide on a file system that ignores it. */
    char *safe = kiln_span_copy_lower(scratch, label);
    for (char *at = safe; at && *at; at++) {
        *at = (char)(kiln_is_digit(*at) || (*at >= 'a' && *at <= 'z') || *at == '-' ? *at : '_');
    }
    const char *distinct =
        safe && *safe ? kiln_unique_name(scratch, &out->companion_names, safe) : safe;
    kiln_span stem = kiln_path_stem(kiln_span_of(out->path));
    if (!label.size &&
        kiln_span_is_nocase(kiln_path_extension(kiln_span_of(out->path)), extension)) {
        distinct = "data";
    }
    kiln_claim result = distinct ? KILN_CLAIM_TAKEN : KILN_CLAIM_FAILED;
    const char *name = NULL;
    for (unsigned choice = 1; result == KILN_CLAIM_TAKEN; choice++) {
        char number[sizeof "~4294967295"] = "";
        if (choice > 1) {
            snprintf(number, sizeof number, "~%u", choice);
        }
        name = kiln_format_text(scratch, "%.*s%s%s%s.%s", (int)stem.size, stem.data, number,
                                *distinct ? "_" : "", distinct, extension);
        result = name ? claim(out, name, choice == 1) : KILN_CLAIM_FAILED;
    }
    return result == KILN_CLAIM_GRANTED ? name : NULL;
}

static kiln_output_file *current_file(const kiln_output *out)
{
    return &out->files.items[out->files.count - 1];
}

static bool fail_write(kiln_output *out, int error_number)
{
    return kiln_fail_io(out->ctx, out->path ? current_file(out)->path : out->ctx->name, "write",
                        error_number ? error_number : EIO);
}

static bool refuse_inputs(kiln_output *out, const char *path)
{
    if (!kiln_os_is_file(path)) {
        return true;
    }
    for (size_t i = 0; i < out->inputs.count; i++) {
        if (kiln_os_same_file(path, out->inputs.items[i])) {
            return kiln_fail(out->ctx, KILN_ERROR_IO, kiln_in_file(path),
                             "is also an input, and would be overwritten; choose another name or "
                             "folder for the output");
        }
    }
    return true;
}

bool kiln_protect_inputs(kiln_output *out, const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->file_count; i++) {
        if (scene->files[i].found &&
            !KILN_APPEND(&out->ctx->scratch, &out->inputs, scene->files[i].path)) {
            return false;
        }
    }
    return true;
}

bool kiln_output_begin(kiln_output *out, const char *name, size_t size)
{
    if (!out->path) {
        return true;
    }
    kiln_arena *scratch = &out->ctx->scratch;
    kiln_span folder = kiln_path_folder(kiln_span_of(out->path));
    const char *path =
        name ? kiln_format_text(scratch, "%.*s%s", (int)folder.size, folder.data, name) : out->path;
    kiln_output_file added = {.path = path, .bytes = {.arena = scratch}};
    if (!path || (name && !claim_exactly(out, name))) {
        return false;
    }
    if (!(out->in_memory || refuse_inputs(out, path)) ||
        !KILN_APPEND(scratch, &out->files, added)) {
        return false;
    }
    if (out->in_memory) {
        return KILN_RESERVE(scratch, &current_file(out)->bytes.bytes, size + 1);
    }
    kiln_os_output *file = &current_file(out)->file;
    int failure = kiln_os_output_open(path, file);
    if (failure) {
        return fail_write(out, failure);
    }
    if (size >= SMALLEST_PREALLOCATED) {
        kiln_os_output_expect(file, size);
    }
    out->stream = file->stream;
    return true;
}

bool kiln_output_write(kiln_output *out, const void *data, size_t size)
{
    if (!kiln_check_cancel(out->ctx)) {
        return false;
    }
    if (out->in_memory) {
        kiln_put_bytes(&current_file(out)->bytes, data, size);
        return !current_file(out)->bytes.failed;
    }
    errno = 0;
    return size == 0 || fwrite(data, 1, size, out->stream) == size || fail_write(out, errno);
}

bool kiln_output_drain(kiln_output *out, kiln_buffer *buffer, bool fully)
{
    size_t size = buffer->bytes.count;
    if (buffer->failed || (size < DRAINED_SIZE && !fully)) {
        return !buffer->failed;
    }
    buffer->bytes.count = 0;
    return kiln_output_write(out, buffer->bytes.items, size);
}

bool kiln_output_end(kiln_output *out)
{
    if (out->in_memory) {
        return true;
    }
    if (!out->path) {
        return fflush(out->stream) == 0 || fail_write(out, errno);
    }
    out->stream = NULL;
    int failure = kiln_os_output_close(&current_file(out)->file);
    return !failure || fail_write(out, failure);
}

const char *kiln_output_reserve(kiln_output *out)
{
    if (!kiln_output_begin(out, NULL, 0) || !kiln_output_end(out)) {
        return NULL;
    }
    return kiln_os_output_path(&current_file(out)->file);
}

bool kiln_output_file_of(kiln_output *out, const char *name, kiln_span content)
{
    return kiln_output_begin(out, name, content.size) &&
           kiln_output_write(out, content.data, content.size) && kiln_output_end(out);
}

bool kiln_output_commit(kiln_output *out)
{
    if (!kiln_check_cancel(out->ctx)) {
        return false;
    }
    if (out->in_memory || !out->files.count) {
        return true;
    }
    /* Ctrl-C must not leave new companions beside an old main file. */
    int failure = 0;
    size_t next = 0;
    kiln_os_defer_interrupts();
    while (!failure && next < out->files.count) {
        failure = kiln_os_output_commit(&out->files.items[next++].file);
    }
    kiln_os_resume_interrupts();
    return !failure || kiln_fail_io(out->ctx, out->files.items[next - 1].path, "replace", failure);
}

void kiln_output_release(kiln_output *out)
{
    for (size_t i = 0; i < out->files.count; i++) {
        kiln_os_output_release(&out->files.items[i].file);
    }
    out->files.count = 0;
}
