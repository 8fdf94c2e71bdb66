#include "compose/shader_include.h"

#include "base/encoding.h"
#include "scene/store.h"

enum { MAX_INCLUDE_DEPTH = 16 };

typedef struct open_file {
    const char *path;
    kiln_span text, rest;
} open_file;

static bool find_file(kiln_includer *self, kiln_place place, kiln_span argument, const char **path)
{
    kiln_arena *scratch = &self->ctx->scratch;
    argument = kiln_span_trim(argument);
    if (!kiln_span_starts(argument, "\"") && !kiln_span_starts(argument, "<")) {
        return kiln_fail(self->ctx, KILN_ERROR_MALFORMED, place,
                         "#include needs a file's name in quotes");
    }
    kiln_span rest = kiln_span_from(argument, 1);
    const kiln_span name = kiln_take_until(&rest, *argument.data == '<' ? '>' : '"');
    const char *folder = kiln_span_copy(scratch, kiln_path_folder(kiln_span_of(place.file)));
    const char *written = kiln_path_with_slashes(scratch, name);
    if (!folder || !written) {
        return false;
    }
    *path =
        self->files ? kiln_resolve_path(&self->files->search, folder, kiln_span_of(written)) : NULL;
    if (*path || (self->files && self->files->search.failed)) {
        return *path != NULL;
    }
    /* The viewer loads the file once it appears. */
    const char *wanted = kiln_format_text(scratch, "%s%s", folder, written);
    return wanted && (!self->files || kiln_add_file_use(self->files->scene, wanted, false)) &&
           kiln_fail(self->ctx, KILN_ERROR_IO, place, "there is no file \"%.200s\" to include",
                     written);
}

/* Leaves the text empty for a file that has been included before. */
static bool open_included(kiln_includer *self, kiln_place place, kiln_span argument, open_file *out)
{
    *out = (open_file){0};
    if (!find_file(self, place, argument, &out->path)) {
        return false;
    }
    uint32_t *mark = kiln_table_at(&self->ctx->scratch, &self->included, kiln_span_of(out->path));
    if (!mark || *mark != KILN_NONE) {
        return mark != NULL;
    }
    *mark = 0;
    kiln_input input = {0};
    bool ok = kiln_open_external_file(self->files, out->path, &input) &&
              (input.bytes.data ||
               kiln_fail(self->ctx, KILN_ERROR_IO, place, "\"%.200s\" cannot be read", out->path));
    out->text =
        (kiln_span){ok ? kiln_span_copy(&self->ctx->scratch, input.bytes) : NULL, input.bytes.size};
    kiln_input_close(self->ctx, &input);
    ok = out->text.data && kiln_decode_text(self->ctx, out->path, &out->text);
    out->rest = out->text;
    return ok;
}

static void put_line_number(kiln_buffer *code, size_t line)
{
    kiln_put_text(code, "#line ");
    kiln_put_integer(code, line);
}

bool kiln_include_file(kiln_includer *self, kiln_place place, kiln_span argument, size_t line)
{
    open_file stack[MAX_INCLUDE_DEPTH];
    size_t depth = 1;
    bool continues = false;
    bool ok = open_included(self, place, argument, stack);
    while (ok && depth) {
        open_file *top = &stack[depth - 1];
        if (!top->rest.size) {
            depth--;
            continue;
        }
        const kiln_span text = kiln_take_line(&top->rest);
        kiln_span rest = text;
        if (kiln_span_is(kiln_take_word(&rest), "#include")) {
            place = kiln_in_text(top->path, top->text, text.data);
            ok = depth < MAX_INCLUDE_DEPTH
                     ? open_included(self, place, rest, &stack[depth++])
                     : kiln_fail(self->ctx, KILN_ERROR_MALFORMED, place,
                                 "includes lie over %d deep", MAX_INCLUDE_DEPTH);
            continue;
        }
        if (!continues) {
            put_line_number(self->code, line);
            kiln_put_char(self->code, '\n');
        }
        kiln_put_bytes(self->code, text.data, text.size);
        kiln_put_char(self->code, '\n');
        continues = text.size && text.data[text.size - 1] == '\\';
    }
    put_line_number(self->code, line + 1);
    return ok;
}
