/* String views, which need no terminator. Nothing here depends on the locale. */
#ifndef KILN_BASE_SPAN_H
#define KILN_BASE_SPAN_H

#include "base/arena.h"

#include <string.h>

typedef struct kiln_span {
    const char *data;
    size_t size;
} kiln_span;

/* The arguments of "%.*s", cut to a length that suits a message. */
#define KILN_SHOW(span) (int)((span).size < 200 ? (span).size : 200), (span).data

static inline kiln_span kiln_span_of(const char *text)
{
    return (kiln_span){text, strlen(text)};
}

static inline kiln_span kiln_span_between(const char *start, const char *end)
{
    return (kiln_span){start, (size_t)(end - start)};
}

static inline const char *kiln_span_end(kiln_span span)
{
    return span.data + span.size;
}

static inline kiln_span kiln_span_from(kiln_span span, size_t offset)
{
    return (kiln_span){span.data + offset, span.size - offset};
}

static inline bool kiln_span_equal(kiln_span a, kiln_span b)
{
    return a.size == b.size &&
           (a.size == 0 || (a.data[0] == b.data[0] && memcmp(a.data, b.data, a.size) == 0));
}

static inline bool kiln_span_is(kiln_span span, const char *text)
{
    return kiln_span_equal(span, kiln_span_of(text));
}

/* Control characters count as spaces, which also covers a stray NUL or DOS end-of-file mark. */
static inline bool kiln_is_space(char c)
{
    return (unsigned char)c <= ' ';
}

static inline bool kiln_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char kiln_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The value of a hexadecimal digit, or -1. */
int kiln_hex_digit(char c);

/* The _nocase functions ignore ASCII letter case. */
bool kiln_span_is_nocase(kiln_span span, const char *text);
bool kiln_span_starts_nocase(kiln_span span, const char *prefix);
bool kiln_spans_equal_nocase(kiln_span a, kiln_span b);
bool kiln_span_starts(kiln_span span, const char *prefix);
const char *kiln_span_find(kiln_span span, const char *text);
kiln_span kiln_span_trim(kiln_span span);

/* Whether `word` is one of the space-separated `choices`, ignoring letter case. */
bool kiln_is_among(kiln_span word, const char *choices);

/* These remove their result from the front of `rest`. A word is empty only at the end. */
kiln_span kiln_take_word(kiln_span *rest);
kiln_span kiln_take_line(kiln_span *rest); /* ends at LF, CRLF or CR */
kiln_span kiln_take_until(kiln_span *rest, char separator);

char *kiln_span_copy(kiln_arena *arena, kiln_span span);
char *kiln_span_copy_lower(kiln_arena *arena, kiln_span span);
char *kiln_format_text(kiln_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A copy with escapes such as %20 decoded. */
char *kiln_percent_decode(kiln_arena *arena, kiln_span text);
bool kiln_percent_decode_bytes(kiln_arena *arena, kiln_span *text); /* "%00" too */

/* Parts of a path. A backslash separates too, since models carry Windows paths. */
kiln_span kiln_path_file_name(kiln_span path);
kiln_span kiln_path_folder(kiln_span path);    /* with its final separator; may be empty */
kiln_span kiln_path_extension(kiln_span path); /* without the dot */
kiln_span kiln_path_stem(kiln_span path);      /* the file name without its extension */
char *kiln_path_with_slashes(kiln_arena *arena, kiln_span path);

/* Copies a folder's path, adding a final slash unless it is empty. NULL without memory. */
const char *kiln_path_as_folder(kiln_arena *arena, kiln_span path);

#endif
