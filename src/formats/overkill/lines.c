#include "formats/overkill/lines.h"

#include "base/encoding.h"
#include "base/numbers.h"

#include <math.h>

bool kiln_overkill_start(kiln_context *ctx, const char *file, kiln_span bytes, overkill_text *out)
{
    bool ok = kiln_decode_text(ctx, file, &bytes);
    *out = (overkill_text){ctx, file, bytes, bytes, .line = bytes.data};
    return ok;
}

bool kiln_overkill_next(overkill_text *text)
{
    while (text->rest.size) {
        kiln_span line = kiln_span_trim(kiln_take_line(&text->rest));
        if (line.size && line.data[0] != '#') {
            const char *colon = memchr(line.data, ':', line.size);
            text->line = line.data;
            text->key = colon ? kiln_span_trim(kiln_span_between(line.data, colon)) : line;
            text->value = colon ? kiln_span_trim(kiln_span_between(colon + 1, kiln_span_end(line)))
                                : (kiln_span){0};
            return true;
        }
    }
    return false;
}

static kiln_place place_of(const overkill_text *text, const overkill_count *list)
{
    return kiln_in_text(text->file, text->whole, list->at);
}

static bool is_surplus(const overkill_text *text)
{
    const overkill_count *list = &text->finished;
    return list->at && (!list->record_key || kiln_span_is(text->key, list->record_key));
}

static bool check_key(overkill_text *text, const char *key)
{
    if (kiln_span_is(text->key, key) && text->value.data) {
        text->finished.at = NULL;
        return true;
    }
    if (text->value.data && is_surplus(text)) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, place_of(text, &text->finished),
                         "\"%.*s\" is %u, but more follow: there is \"%.*s:\" where \"%s:\" should "
                         "come",
                         KILN_SHOW(text->finished.key), text->finished.value, KILN_SHOW(text->key),
                         key);
    }
    return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                     "found \"%.*s\" where \"%s:\" should come; keys have a fixed order",
                     KILN_SHOW(text->key), key);
}

bool kiln_overkill_expect(overkill_text *text, const char *key)
{
    return kiln_overkill_next(text)
               ? check_key(text, key)
               : kiln_fail(text->ctx, KILN_ERROR_TRUNCATED, kiln_overkill_place(text),
                           "the file ends where \"%s:\" should come", key);
}

bool kiln_overkill_value_as_count(overkill_text *text, const char *record_key, overkill_count *out)
{
    int64_t value = -1;
    kiln_span rest = text->value.data ? text->value : kiln_span_of("");
    kiln_span word = kiln_span_trim(kiln_take_until(&rest, '#'));
    if (!kiln_word_to_integer(kiln_take_word(&word), &value) || value < 0 || value >= KILN_NONE) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                         "\"%.*s\" needs a colon and a count", KILN_SHOW(text->key));
    }
    *out = text->finished = (overkill_count){text->line, text->key, record_key, (uint32_t)value};
    return true;
}

bool kiln_overkill_count(overkill_text *text, const char *key, const char *record_key,
                         overkill_count *out)
{
    return kiln_overkill_expect(text, key) && kiln_overkill_value_as_count(text, record_key, out);
}

bool kiln_overkill_value_as_numbers(overkill_text *text, float *out, size_t count)
{
    const char *at = text->value.data;
    const char *end = at ? kiln_span_end(text->value) : NULL;
    bool had_comma = false;
    for (size_t i = 0; i < count; i++) {
        while (at != end && kiln_is_space(*at)) {
            at++;
        }
        at = at != end ? kiln_parse_any_float(at, end, &out[i], &had_comma) : NULL;
        if (!at || !isfinite(out[i]) ||
            (at < end && (i + 1 < count ? !kiln_is_space(*at) : *at == ',' || *at == '.'))) {
            return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                             count == 1 ? "\"%.*s\" needs a colon and %zu finite number"
                                        : "\"%.*s\" needs %zu finite numbers, with spaces between",
                             KILN_SHOW(text->key), count);
        }
    }
    kiln_warn_about(text->ctx, KILN_WARNING_REPAIRED, kiln_overkill_place(text), NULL, had_comma,
                    "a number has a decimal comma, which is read as a point");
    return true;
}

bool kiln_overkill_numbers(overkill_text *text, const char *key, float *out, size_t count)
{
    return kiln_overkill_expect(text, key) && kiln_overkill_value_as_numbers(text, out, count);
}

bool kiln_overkill_record(overkill_text *text, const overkill_count *list, uint32_t index,
                          const char *next_key)
{
    bool has_line = kiln_overkill_next(text);
    if (!has_line || (next_key && kiln_span_is(text->key, next_key))) {
        return kiln_fail(text->ctx, has_line ? KILN_ERROR_MALFORMED : KILN_ERROR_TRUNCATED,
                         place_of(text, list), "\"%.*s\" is %u, but %s after %u",
                         KILN_SHOW(list->key), list->value,
                         has_line ? "the list ends" : "the file ends", index);
    }
    return !list->record_key || check_key(text, list->record_key);
}

void kiln_overkill_end(overkill_text *text)
{
    if (kiln_overkill_next(text)) {
        kiln_warn(text->ctx, KILN_WARNING_DROPPED, kiln_overkill_place(text),
                  "\"%.*s\" lies past what the counts cover, so it and the rest are not read",
                  KILN_SHOW(text->key));
    }
}
