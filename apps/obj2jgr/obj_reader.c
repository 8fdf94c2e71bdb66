#include "obj_reader.h"

#include "base/encoding.h"
#include "base/numbers.h"

typedef struct reader {
    kiln_context *ctx;
    kiln_span text;
    kiln_span rest; /* after the current line */
    kiln_span line;
    obj_model *model;
} reader;

static kiln_place place_of(const reader *self, kiln_span word)
{
    return kiln_in_text(self->ctx->name, self->text, word.data);
}

/* Returns an empty word at the end of a statement. A backslash continues it on the next line. */
static kiln_span next_word(reader *self)
{
    kiln_span word = kiln_take_word(&self->line);
    while (word.size && word.data[word.size - 1] == '\\' && !kiln_span_trim(self->line).size) {
        self->line = kiln_take_line(&self->rest);
        word.size--;
        word = word.size ? word : kiln_take_word(&self->line);
    }
    const char *comment = word.size ? memchr(word.data, '#', word.size) : NULL;
    if (comment) {
        self->line.size = 0;
        return kiln_span_between(word.data, comment);
    }
    return word;
}

static bool read_vertex(reader *self, kiln_span keyword)
{
    double xyz[3];
    for (size_t i = 0; i < 3; i++) {
        kiln_span word = next_word(self);
        bool had_comma = false;
        if (!kiln_word_to_double(word, &xyz[i], &had_comma)) {
            return kiln_fail(self->ctx, KILN_ERROR_MALFORMED, place_of(self, keyword),
                             "vertex has \"%.*s\" for %c, where a number should be",
                             KILN_SHOW(word), "xyz"[i]);
        }
    }
    return KILN_APPEND(&self->ctx->scratch, &self->model->vertices, kiln_vec3_of(xyz));
}

/* OBJ counts from 1; a negative index counts back from the newest vertex. */
static bool read_corner(const reader *self, kiln_span corner, size_t *vertex)
{
    kiln_span rest = corner;
    kiln_span word = kiln_take_until(&rest, '/');
    int64_t count = (int64_t)self->model->vertices.count;
    int64_t index = 0;
    if (!kiln_word_to_integer(word, &index)) {
        return kiln_fail(self->ctx, KILN_ERROR_MALFORMED, place_of(self, corner),
                         "face has the corner \"%.*s\", which should start with a vertex's number",
                         KILN_SHOW(corner));
    }
    if (index == 0 || index > count || index < -count) {
        return kiln_fail(self->ctx, KILN_ERROR_MALFORMED, place_of(self, corner),
                         "face uses vertex %.*s, but %zu are defined so far, counted from 1",
                         KILN_SHOW(word), self->model->vertices.count);
    }
    *vertex = (size_t)(index < 0 ? count + index : index - 1);
    return true;
}

/* Every corner is checked, though only the first three are drawn. */
static bool read_face(reader *self)
{
    triangle first = {0};
    size_t count = 0;
    for (kiln_span word = next_word(self); word.size; word = next_word(self), count++) {
        size_t unused = 0;
        if (!read_corner(self, word, count < 3 ? &first.corners[count] : &unused)) {
            return false;
        }
    }
    return count < 3 || KILN_APPEND(&self->ctx->scratch, &self->model->triangles, first);
}

bool read_obj_model(kiln_context *ctx, kiln_span text, obj_model *out)
{
    *out = (obj_model){0};
    bool ok = kiln_decode_text(ctx, ctx->name, &text);
    reader self = {.ctx = ctx, .text = text, .rest = text, .model = out};
    while (ok && self.rest.size) {
        self.line = kiln_take_line(&self.rest);
        kiln_span keyword = kiln_take_word(&self.line);
        if (kiln_span_is(keyword, "v")) {
            ok = read_vertex(&self, keyword);
        } else if (kiln_span_is(keyword, "f")) {
            ok = read_face(&self);
        }
    }
    return ok;
}
