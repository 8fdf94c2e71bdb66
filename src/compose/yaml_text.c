#include "compose/yaml_text.h"

#include "base/encoding.h"
#include "base/os/os.h"

#include <math.h>
#include <stdlib.h>

/* The code of a character that YAML allows only as an escape, or -1. */
static int escaped_code(kiln_span character, bool is_valid)
{
    if (!is_valid) {
        return (unsigned char)*character.data;
    }
    if (kiln_span_is(character, "\xEF\xBB\xBF")) {
        return 0xFEFF;
    }
    if (kiln_span_is(character, "\xEF\xBF\xBE") || kiln_span_is(character, "\xEF\xBF\xBF")) {
        return 0xFFC0 | (character.data[2] & 0x3F);
    }
    return (unsigned char)*character.data < ' ' ? *character.data : kiln_control_code(character);
}

static kiln_span take_character(kiln_span *rest, int *code)
{
    size_t length = kiln_utf8_length(*rest);
    kiln_span character = {rest->data, length ? length : 1};
    *code = escaped_code(character, length > 0);
    *rest = kiln_span_from(*rest, character.size);
    return character;
}

static bool can_be_plain(kiln_span text)
{
    if (!text.size || kiln_span_trim(text).size < text.size ||
        kiln_is_among(text, "null - --- ...") || kiln_span_starts(text, "- ")) {
        return false;
    }
    for (int code = -1; text.size;) {
        const char first = kiln_lower(*take_character(&text, &code).data);
        bool is_word =
            (unsigned char)first >= 0x80 || kiln_is_digit(first) || (first >= 'a' && first <= 'z');
        if (code >= 0 || !(is_word || strchr(" _./+-()", first))) {
            return false;
        }
    }
    return true;
}

void kiln_put_yaml_text(kiln_buffer *out, const char *text)
{
    kiln_span rest = kiln_span_of(text);
    if (can_be_plain(rest)) {
        kiln_put_text(out, text);
        return;
    }
    kiln_put_char(out, '"');
    for (int code = -1; rest.size;) {
        kiln_span character = take_character(&rest, &code);
        char escape[16];
        if (code >= 0) {
            snprintf(escape, sizeof escape, "\\u%04X", (unsigned)code);
            character = kiln_span_of(escape);
        } else if (*character.data == '"' || *character.data == '\\') {
            kiln_put_char(out, '\\');
        }
        kiln_put_bytes(out, character.data, character.size);
    }
    kiln_put_char(out, '"');
}

void kiln_put_yaml_numbers(kiln_buffer *out, const double *values, size_t count)
{
    const double noise = 1e-12;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    double scale = largest > noise && largest < 1e-3 ? pow(10, 4 - floor(log10(largest))) : 1e7;
    kiln_put_text(out, count == 1 ? "" : "[");
    for (size_t i = 0; i < count; i++) {
        kiln_put_text(out, i ? ", " : "");
        kiln_put_double(out, isfinite(values[i]) ? nearbyint(values[i] * scale) / scale + 0.0 : 0);
    }
    kiln_put_text(out, count == 1 ? "" : "]");
}

/* Absolute, with links resolved as far as the folder exists, and with a final slash. */
static const char *real_folder(kiln_arena *arena, kiln_span folder)
{
    for (kiln_span known = folder;;
         known = kiln_path_folder((kiln_span){known.data, known.size - 1})) {
        const char *given = known.size ? kiln_span_copy(arena, known) : ".";
        char *real = given ? kiln_os_real_path(given) : NULL;
        if (real || !given || !known.size) {
            const kiln_span rest = kiln_span_from(folder, known.size);
            const char *start = real ? kiln_path_as_folder(arena, kiln_span_of(real)) : NULL;
            free(real);
            return start ? kiln_format_text(arena, "%s%.*s", start, (int)rest.size, rest.data)
                         : NULL;
        }
    }
}

const char *kiln_relative_path(kiln_arena *arena, const char *folder, const char *path)
{
    const char *from = real_folder(arena, kiln_span_of(folder));
    const char *to = real_folder(arena, kiln_path_folder(kiln_span_of(path)));
    kiln_buffer relative = {.arena = arena};
    size_t shared = 0;
    if (!from || !to) {
        return NULL;
    }
    for (size_t i = 0; to[i] && to[i] == from[i]; i++) {
        shared = to[i] == '/' ? i + 1 : shared;
    }
    /* Folders that have only the root in common are unlikely to move together. */
    shared = shared > 1 ? shared : 0;
    for (const char *at = from + shared; shared && *at; at++) {
        kiln_put_text(&relative, *at == '/' ? "../" : "");
    }
    kiln_put_text(&relative, to + shared);
    kiln_put_text(&relative, kiln_path_file_name(kiln_span_of(path)).data);
    kiln_put_char(&relative, '\0');
    return relative.failed ? NULL : relative.bytes.items;
}
