/* The words, numbers and strings that meshes and animations are both written in. */
#include "base/encoding.h"
#include "base/numbers.h"
#include "formats/md5/reader.h"

#include <inttypes.h>

enum { VERSION = 10 };

static void skip_blanks(kiln_span *rest)
{
    while (rest->size) {
        if (kiln_is_space(rest->data[0])) {
            *rest = kiln_span_from(*rest, 1);
        } else if (kiln_span_starts(*rest, "//")) {
            kiln_take_line(rest);
        } else if (kiln_span_starts(*rest, "/*")) {
            const char *end = kiln_span_find(kiln_span_from(*rest, 2), "*/");
            *rest = kiln_span_between(end ? end + 2 : kiln_span_end(*rest), kiln_span_end(*rest));
        } else {
            return;
        }
    }
}

static bool is_bracket(char c)
{
    return c == '(' || c == ')' || c == '{' || c == '}';
}

kiln_span kiln_md5_take(md5_tokens *tokens)
{
    kiln_span *rest = &tokens->rest;
    skip_blanks(rest);
    const char *start = tokens->newest = rest->data;
    bool is_word = rest->size && !is_bracket(*start) && *start != '"';
    *rest = kiln_span_from(*rest, rest->size > 0);
    if (rest->size && *start == '"') {
        kiln_take_until(rest, '"');
    }
    while (is_word && rest->size && !kiln_is_space(rest->data[0]) && !is_bracket(rest->data[0]) &&
           rest->data[0] != '"' && rest->data[0] != '/') {
        *rest = kiln_span_from(*rest, 1);
    }
    return kiln_span_between(start, rest->data);
}

kiln_span kiln_md5_peek(const md5_tokens *tokens)
{
    md5_tokens copy = *tokens;
    return kiln_md5_take(&copy);
}

kiln_place kiln_md5_place(const md5_tokens *tokens)
{
    return kiln_in_text(tokens->file, tokens->text, tokens->newest);
}

kiln_status kiln_md5_error_status(const md5_tokens *tokens)
{
    return tokens->rest.size ? KILN_ERROR_MALFORMED : KILN_ERROR_TRUNCATED;
}

static bool fail_unexpected(const md5_tokens *tokens, kiln_span found, const char *expected)
{
    if (!tokens->rest.size) {
        return kiln_fail(tokens->ctx, KILN_ERROR_TRUNCATED, kiln_md5_place(tokens),
                         "the file is cut short where %s belongs", expected);
    }
    return kiln_fail(tokens->ctx, KILN_ERROR_MALFORMED, kiln_md5_place(tokens),
                     "found \"%.*s\", but expected %s", KILN_SHOW(found), expected);
}

bool kiln_md5_accept(md5_tokens *tokens, const char *word)
{
    md5_tokens after = *tokens;
    bool found = kiln_span_is(kiln_md5_take(&after), word);
    *tokens = found ? after : *tokens;
    return found;
}

bool kiln_md5_expect(md5_tokens *tokens, const char *word)
{
    kiln_span found = kiln_md5_take(tokens);
    if (kiln_span_is(found, word)) {
        return true;
    }
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    return fail_unexpected(tokens, found, quoted);
}

bool kiln_md5_string(md5_tokens *tokens, kiln_span *out)
{
    kiln_span found = kiln_md5_take(tokens);
    if (found.size < 2 || found.data[0] != '"' || found.data[found.size - 1] != '"') {
        return fail_unexpected(tokens, found, "a name in quotes");
    }
    *out = (kiln_span){found.data + 1, found.size - 2};
    return true;
}

bool kiln_md5_numbers(md5_tokens *tokens, double *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kiln_span found = kiln_md5_take(tokens);
        bool had_comma = false;
        if (!kiln_word_to_double(found, &out[i], &had_comma) || !isfinite((float)out[i])) {
            return fail_unexpected(tokens, found, "a finite number");
        }
        if (had_comma) {
            kiln_warn(tokens->ctx, KILN_WARNING_REPAIRED, kiln_md5_place(tokens),
                      "a decimal comma is read as a decimal point");
        }
    }
    return true;
}

bool kiln_md5_tuple(md5_tokens *tokens, double *out, size_t count)
{
    return kiln_md5_expect(tokens, "(") && kiln_md5_numbers(tokens, out, count) &&
           kiln_md5_expect(tokens, ")");
}

bool kiln_md5_integer(md5_tokens *tokens, const char *what, int64_t min, int64_t limit,
                      uint32_t *out)
{
    kiln_span found = kiln_md5_take(tokens);
    int64_t value = 0;
    if (!kiln_word_to_integer(found, &value)) {
        return fail_unexpected(tokens, found, what);
    }
    *out = (uint32_t)value;
    return (value >= min && value < limit) ||
           kiln_fail(tokens->ctx, kiln_md5_error_status(tokens), kiln_md5_place(tokens),
                     "%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, what, value,
                     min, limit - 1);
}

bool kiln_md5_count(md5_tokens *tokens, const char *what, uint32_t *out)
{
    if (!kiln_md5_integer(tokens, what, 0, INT32_MAX, out)) {
        return false;
    }
    return *out <= tokens->rest.size / 2 ||
           kiln_fail(tokens->ctx, KILN_ERROR_TRUNCATED, kiln_md5_place(tokens),
                     "%s is %u, but only %zu bytes remain, so the file is cut short", what, *out,
                     tokens->rest.size);
}

static bool is_keyword(kiln_span token)
{
    return token.size && kiln_lower(token.data[0]) >= 'a' && kiln_lower(token.data[0]) <= 'z';
}

bool kiln_md5_skip_unknown(md5_tokens *tokens, kiln_span keyword)
{
    if (!is_keyword(keyword) || !tokens->rest.size) {
        return fail_unexpected(tokens, keyword, "a keyword");
    }
    if (!kiln_is_among(keyword, "commandline bounds name")) {
        kiln_warn(tokens->ctx, KILN_WARNING_DROPPED, kiln_md5_place(tokens),
                  "the keyword \"%.*s\" is unknown, and is left out", KILN_SHOW(keyword));
    }
    size_t depth = 0;
    for (kiln_span next = kiln_md5_peek(tokens);
         depth || (next.size && !is_keyword(next) && !kiln_span_is(next, "}"));
         next = kiln_md5_peek(tokens)) {
        if (!kiln_md5_take(tokens).size) {
            return fail_unexpected(tokens, next, "\"}\"");
        }
        depth = depth + kiln_span_is(next, "{") - kiln_span_is(next, "}");
    }
    return true;
}

bool kiln_md5_start(kiln_context *ctx, const char *file, kiln_span bytes, md5_tokens *out)
{
    uint32_t version = 0;
    if (!kiln_decode_text(ctx, file, &bytes)) {
        return false;
    }
    *out = (md5_tokens){ctx, file, bytes, bytes, bytes.data};
    if (!kiln_md5_accept(out, "MD5Version")) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(file),
                         "does not start with \"MD5Version\", so it is no MD5 model or animation");
    }
    if (!kiln_md5_integer(out, "the version", 0, INT32_MAX, &version)) {
        return false;
    }
    return version == VERSION ||
           kiln_fail(ctx, out->rest.size ? KILN_ERROR_FORMAT : KILN_ERROR_TRUNCATED,
                     kiln_md5_place(out), "is MD5 version %u, but only %d can be read", version,
                     VERSION);
}

/* The engine takes the positive root for w, but applies the inverse rotation. */
kiln_transform kiln_md5_transform(const double numbers[6])
{
    kiln_transform transform = kiln_transform_identity();
    kiln_vec3 axis = kiln_vec3_of(numbers + 3);
    memcpy(transform.translation, numbers, sizeof transform.translation);
    kiln_quat_store(kiln_quat_normalized((kiln_quat){axis.x, axis.y, axis.z,
                                                     -sqrt(fmax(1 - kiln_dot(axis, axis), 0))}),
                    transform.rotation);
    return transform;
}
