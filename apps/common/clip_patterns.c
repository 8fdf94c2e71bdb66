#include "common/clip_patterns.h"

#include "base/numbers.h"
#include "base/os/os.h"

#include <meshkiln/io.h>

#include <math.h>

enum { MAX_NAME_SIZE = 1024 };

kiln_span without_extension(const char *name)
{
    kiln_span whole = kiln_span_of(name);
    return kiln_format_from_path(name)
               ? kiln_span_between(name, kiln_span_end(kiln_path_stem(whole)))
               : whole;
}

static bool matches_text(kiln_span pattern, kiln_span text)
{
    char wildcard[MAX_NAME_SIZE];
    char name[MAX_NAME_SIZE];
    snprintf(wildcard, sizeof wildcard, "%.*s", (int)pattern.size, pattern.data);
    snprintf(name, sizeof name, "%.*s", (int)text.size, text.data);
    return kiln_span_equal(pattern, text) || kiln_os_matches(wildcard, name);
}

bool matches_clip(kiln_span pattern, const char *name)
{
    return matches_text(pattern, kiln_span_of(name)) ||
           matches_text(pattern, without_extension(name));
}

bool matches_any_clip(const word_list *patterns, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < patterns->count; i++) {
        found = found || matches_clip(kiln_span_of(patterns->words[i]), name);
    }
    return found;
}

kiln_span pattern_before_value(const char *text)
{
    const char *sign = strrchr(text, '=');
    return sign ? kiln_span_between(text, sign) : kiln_span_of("*");
}

static kiln_span value_of(const char *text)
{
    const char *sign = strrchr(text, '=');
    return kiln_span_of(sign ? sign + 1 : text);
}

static bool parse_number(kiln_span word, double *out)
{
    bool had_comma = false;
    return kiln_word_to_double(word, out, &had_comma) && !had_comma;
}

bool parse_range(const char *text, double span[2])
{
    kiln_span end = value_of(text);
    bool has_colon = kiln_span_find(end, ":");
    kiln_span start = kiln_take_until(&end, ':');
    span[0] = 0;
    span[1] = INFINITY;
    if (!has_colon || (start.size && !parse_number(start, &span[0])) ||
        (end.size && !parse_number(end, &span[1]))) {
        return false;
    }
    return span[0] >= 0 && span[1] > span[0];
}

double parse_speed(const char *text)
{
    double factor = 0;
    return parse_number(value_of(text), &factor) && factor > 0 && isfinite(factor) ? factor : 0;
}

kiln_span name_of_split(const char *text)
{
    return (kiln_span){text, strcspn(text, "=")};
}

const char *range_of_split(const char *text)
{
    const char *sign = strchr(text, '=');
    return sign ? sign + 1 : "";
}

/* The longest part of `name` that the pattern's last * can match. */
static bool find_capture(kiln_span before, kiln_span after, kiln_span name, kiln_span *out)
{
    size_t start = 0;
    while (start <= name.size && start < MAX_NAME_SIZE &&
           !matches_text(before, (kiln_span){name.data, start})) {
        start++;
    }
    for (size_t end = name.size + 1; end-- > start && name.size - end < MAX_NAME_SIZE;) {
        if (matches_text(after, kiln_span_from(name, end))) {
            *out = (kiln_span){name.data + start, end - start};
            return true;
        }
    }
    return false;
}

const char *renamed_clip(kiln_arena *arena, const char *renaming, const char *name)
{
    kiln_span pattern = pattern_before_value(renaming);
    const char *wanted = value_of(renaming).data;
    const char *slot = strchr(wanted, '*');
    size_t star = pattern.size;
    while (star && pattern.data[star - 1] != '*') {
        star--;
    }
    if (!slot || !star) {
        return wanted;
    }
    kiln_span before = {pattern.data, star - 1};
    kiln_span after = kiln_span_from(pattern, star);
    kiln_span capture = kiln_span_of(name);
    if (!find_capture(before, after, capture, &capture)) {
        find_capture(before, after, without_extension(name), &capture);
    }
    return kiln_format_text(arena, "%.*s%.*s%s", (int)(slot - wanted), wanted, (int)capture.size,
                            capture.data, slot + 1);
}
