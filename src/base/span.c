#include "base/span.h"

#include <stdarg.h>
#include <stdio.h>

int kiln_hex_digit(char c)
{
    c = kiln_lower(c);
    if (c >= 'a' && c <= 'f') {
        return c - 'a' + 10;
    }
    return kiln_is_digit(c) ? c - '0' : -1;
}

bool kiln_spans_equal_nocase(kiln_span a, kiln_span b)
{
    for (size_t i = 0; a.size == b.size && i < a.size; i++) {
        if (kiln_lower(a.data[i]) != kiln_lower(b.data[i])) {
            return false;
        }
    }
    return a.size == b.size;
}

bool kiln_span_starts_nocase(kiln_span span, const char *prefix)
{
    size_t size = strlen(prefix);
    return span.size >= size && kiln_span_is_nocase((kiln_span){span.data, size}, prefix);
}

bool kiln_span_is_nocase(kiln_span span, const char *text)
{
    return kiln_spans_equal_nocase(span, kiln_span_of(text));
}

bool kiln_is_among(kiln_span word, const char *choices)
{
    for (kiln_span rest = kiln_span_of(choices); rest.size;) {
        if (kiln_spans_equal_nocase(word, kiln_take_word(&rest))) {
            return true;
        }
    }
    return false;
}

bool kiln_span_starts(kiln_span span, const char *prefix)
{
    size_t size = strlen(prefix);
    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

const char *kiln_span_find(kiln_span span, const char *text)
{
    while (span.size) {
        const char *start = memchr(span.data, text[0], span.size);
        if (!start || kiln_span_starts(kiln_span_between(start, kiln_span_end(span)), text)) {
            return start;
        }
        span = kiln_span_between(start + 1, kiln_span_end(span));
    }
    return NULL;
}

kiln_span kiln_span_trim(kiln_span span)
{
    while (span.size && kiln_is_space(span.data[0])) {
        span = kiln_span_from(span, 1);
    }
    while (span.size && kiln_is_space(span.data[span.size - 1])) {
        span.size--;
    }
    return span;
}

kiln_span kiln_take_word(kiln_span *rest)
{
    while (rest->size && kiln_is_space(rest->data[0])) {
        *rest = kiln_span_from(*rest, 1);
    }
    kiln_span word = {rest->data, 0};
    while (word.size < rest->size && !kiln_is_space(word.data[word.size])) {
        word.size++;
    }
    *rest = kiln_span_from(*rest, word.size);
    return word;
}

kiln_span kiln_take_line(kiln_span *rest)
{
    kiln_span line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r') {
        line.size++;
    }
    *rest = kiln_span_from(*rest, line.size);
    if (rest->size) {
        *rest = kiln_span_from(*rest, kiln_span_starts(*rest, "\r\n") ? 2 : 1);
    }
    return line;
}

kiln_span kiln_take_until(kiln_span *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    kiln_span piece = found ? kiln_span_between(rest->data, found) : *rest;
    *rest = kiln_span_from(*rest, piece.size + (found != NULL));
    return piece;
}

char *kiln_span_copy(kiln_arena *arena, kiln_span span)
{
    char *copy = kiln_alloc(arena, span.size + 1, 1);
    if (copy) {
        if (span.size) {
            memcpy(copy, span.data, span.size);
        }
        copy[span.size] = '\0';
    }
    return copy;
}

char *kiln_span_copy_lower(kiln_arena *arena, kiln_span span)
{
    char *copy = kiln_span_copy(arena, span);
    for (size_t i = 0; copy && i < span.size; i++) {
        copy[i] = kiln_lower(copy[i]);
    }
    return copy;
}

char *kiln_format_text(kiln_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : kiln_alloc(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

/* Returns the size of what it wrote. Escapes below `lowest` stay as they are. */
static size_t undo_escapes(kiln_span text, int lowest, char *out)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        int high = text.data[i] == '%' && i + 2 < text.size ? kiln_hex_digit(text.data[i + 1]) : -1;
        int low = high >= 0 ? kiln_hex_digit(text.data[i + 2]) : -1;
        bool is_escape = low >= 0 && high * 16 + low >= lowest;
        out[size++] = (char)(is_escape ? high * 16 + low : text.data[i]);
        i += is_escape ? 2 : 0;
    }
    return size;
}

char *kiln_percent_decode(kiln_arena *arena, kiln_span text)
{
    char *copy = kiln_alloc(arena, text.size + 1, 1);
    if (copy) {
        copy[undo_escapes(text, 1, copy)] = '\0';
    }
    return copy;
}

bool kiln_percent_decode_bytes(kiln_arena *arena, kiln_span *text)
{
    char *copy = kiln_alloc(arena, text->size, 1);
    if (copy) {
        *text = (kiln_span){copy, undo_escapes(*text, 0, copy)};
    }
    return copy != NULL;
}

kiln_span kiln_path_folder(kiln_span path)
{
    while (path.size && path.data[path.size - 1] != '/' && path.data[path.size - 1] != '\\') {
        path.size--;
    }
    return path;
}

kiln_span kiln_path_file_name(kiln_span path)
{
    return kiln_span_from(path, kiln_path_folder(path).size);
}

kiln_span kiln_path_stem(kiln_span path)
{
    kiln_span name = kiln_path_file_name(path);
    for (size_t size = name.size; size > 1; size--) {
        if (name.data[size - 1] == '.') {
            return (kiln_span){name.data, size - 1};
        }
    }
    return name;
}

kiln_span kiln_path_extension(kiln_span path)
{
    kiln_span rest = kiln_span_between(kiln_span_end(kiln_path_stem(path)), kiln_span_end(path));
    return rest.size ? kiln_span_from(rest, 1) : rest;
}

char *kiln_path_with_slashes(kiln_arena *arena, kiln_span path)
{
    char *copy = kiln_span_copy(arena, path);
    for (char *at = copy ? strchr(copy, '\\') : NULL; at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return copy;
}

const char *kiln_path_as_folder(kiln_arena *arena, kiln_span path)
{
    bool needs_slash = path.size && path.data[path.size - 1] != '/';
    return kiln_format_text(arena, "%.*s%s", (int)path.size, path.data, needs_slash ? "/" : "");
}
