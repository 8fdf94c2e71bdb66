#include "io/file_names.h"

#include "image/optional_library.h"

#include <stdlib.h>

#ifdef KILN_UTF8PROC_LIBRARY
#include <utf8proc.h>

/* Returns 0 if the name is not UTF-8, or the library is absent. */
static size_t fold_unicode(kiln_span name, char *out, size_t capacity)
{
    void *library = KILN_OPEN_OPTIONAL(KILN_UTF8PROC_LIBRARY);
    KILN_IMPORT(library, map, utf8proc_map);
    utf8proc_uint8_t *folded = NULL;
    utf8proc_ssize_t size =
        map ? map((const utf8proc_uint8_t *)name.data, (utf8proc_ssize_t)name.size, &folded,
                  UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD)
            : 0;
    size_t kept = size > 0 && (size_t)size <= capacity ? (size_t)size : 0;
    if (kept) {
        memcpy(out, folded, kept);
    }
    free(folded);
    return kept;
}
#endif

size_t kiln_fold_name(kiln_span name, char *out, size_t capacity)
{
    size_t size = name.size < capacity ? name.size : capacity;
    unsigned all_bits = 0;
    for (size_t i = 0; i < size; i++) {
        all_bits |= (unsigned char)name.data[i];
        out[i] = kiln_lower(name.data[i]);
    }
#ifdef KILN_UTF8PROC_LIBRARY
    size_t folded_size = all_bits > INT8_MAX ? fold_unicode(name, out, capacity) : 0;
    return folded_size ? folded_size : size;
#else
    (void)all_bits;
    return size;
#endif
}

const char *kiln_folded_copy(kiln_arena *arena, kiln_span name)
{
    size_t capacity = 2 * name.size; /* folding lengthens a few letters */
    char *copy = kiln_alloc(arena, capacity + 1, 1);
    if (copy) {
        copy[kiln_fold_name(name, copy, capacity)] = '\0';
    }
    return copy;
}

const char *kiln_find_udim_number(kiln_span path)
{
    kiln_span name = kiln_path_file_name(path);
    const char *found = NULL;
    size_t digit_count = 0;
    for (size_t i = 0; i <= name.size; i++) {
        if (i < name.size && kiln_is_digit(name.data[i])) {
            digit_count++;
            continue;
        }
        if (digit_count == 4 && name.data[i - 4] == '1' &&
            memcmp(name.data + i - 4, "1000", 4) != 0) {
            found = name.data + i - 4;
        }
        digit_count = 0;
    }
    return found;
}

const char *kiln_find_udim_token(kiln_span path)
{
    for (kiln_span rest = kiln_path_file_name(path); rest.size; rest = kiln_span_from(rest, 1)) {
        if (*rest.data == '<' && kiln_span_starts_nocase(rest, KILN_UDIM_TOKEN)) {
            return rest.data;
        }
    }
    return NULL;
}

const char *kiln_replace_part(kiln_arena *arena, kiln_span text, const char *at, size_t size,
                              const char *replacement)
{
    kiln_span after = kiln_span_between(at + size, kiln_span_end(text));
    return kiln_format_text(arena, "%.*s%s%.*s", (int)(at - text.data), text.data, replacement,
                            (int)after.size, after.data);
}
