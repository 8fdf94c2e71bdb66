#include "io/textures/names.h"

#include "io/file_names.h"

enum { MAX_WORDS = 32, MAX_ROLE_WORDS = 4 };

#define PREFIXES "t tx m mi sm sk"
#define FILLERS                                                                                    \
    "tex texture textures mat mtl material materials map maps sg jpg png tga tif srgb raw linear " \
    "lod0 var1 256 512 1024 2048 4096 8192 1001"
#define OTHER_IMAGES                                                                               \
    "preview thumbnail thumb screenshot render sample icon logo cover promo uv uvs wireframe id "  \
    "mask curvature cavity thickness position translucency scattering sss lightmap refl fuzz"

typedef struct word_list {
    kiln_span words[MAX_WORDS];
    size_t count;
} word_list;

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_letter(char c)
{
    return (kiln_lower(c) >= 'a' && kiln_lower(c) <= 'z') || (unsigned char)c > INT8_MAX;
}

/* "BaseColor" and "AOMap" are two words each, and so is "Rock01". "2K" and "LOD0" are one. */
static size_t word_size(kiln_span rest)
{
    const char *text = rest.data;
    size_t size = 1;
    if (kiln_is_digit(*text)) {
        while (size < rest.size && kiln_is_digit(text[size])) {
            size++;
        }
        bool is_last = size + 1 >= rest.size || !is_letter(text[size + 1]);
        return size + (size < rest.size && kiln_lower(text[size]) == 'k' && is_last);
    }
    if (kiln_span_starts_nocase(rest, "lod0") || kiln_span_starts_nocase(rest, "var1")) {
        return 4;
    }
    for (; size < rest.size && is_letter(text[size]); size++) {
        bool precedes_lower =
            size + 1 < rest.size && is_letter(text[size + 1]) && !is_upper(text[size + 1]);
        if (is_upper(text[size]) && (!is_upper(text[size - 1]) || precedes_lower)) {
            break;
        }
    }
    return size;
}

static word_list split_words(kiln_span rest)
{
    word_list list = {0};
    while (rest.size && list.count < MAX_WORDS) {
        size_t size = 1;
        if (is_letter(*rest.data) || kiln_is_digit(*rest.data)) {
            size = word_size(rest);
            list.words[list.count++] = (kiln_span){rest.data, size};
        }
        rest = kiln_span_from(rest, size);
    }
    return list;
}

static bool is_filler(kiln_span word)
{
    bool is_size = kiln_is_digit(*word.data) && kiln_lower(word.data[word.size - 1]) == 'k';
    return is_size || kiln_is_among(word, FILLERS);
}

static const char *key_of(kiln_arena *arena, const word_list *list, size_t count)
{
    const char *key = "";
    for (size_t i = 0; key && i < count; i++) {
        kiln_span word = list->words[i];
        if (!is_filler(word) && !(i == 0 && count > 1 && kiln_is_among(word, PREFIXES))) {
            key = kiln_format_text(arena, "%s %.*s", key, KILN_SHOW(word));
        }
    }
    return key ? kiln_folded_copy(arena, kiln_span_of(key)) : NULL;
}

const char *kiln_name_key(kiln_arena *arena, kiln_span name)
{
    word_list list = split_words(name);
    return key_of(arena, &list, list.count);
}

static const kiln_texture_role *role_of(const kiln_span *words, size_t count)
{
    char joined[64];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (words[i].size > sizeof joined - size) {
            return NULL;
        }
        memcpy(joined + size, words[i].data, words[i].size);
        size += words[i].size;
    }
    kiln_span suffix = {joined, size};
    for (size_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < kiln_texture_role_count; i++) {
            if (kiln_is_among(suffix, kiln_texture_roles[i].suffixes)) {
                return &kiln_texture_roles[i];
            }
        }
        if (size <= 4 || !kiln_span_is_nocase(kiln_span_from(suffix, size - 3), "map")) {
            break;
        }
        suffix.size -= 3; /* "normalmap" */
    }
    return NULL;
}

/* Finds the longest role that ends before `end`, and returns where it starts. */
static size_t find_role(const word_list *list, size_t end, kiln_texture_name *out)
{
    for (size_t count = end < MAX_ROLE_WORDS ? end : MAX_ROLE_WORDS; count; count--) {
        out->role = role_of(list->words + end - count, count);
        if (out->role) {
            out->is_initial = count == 1 && list->words[end - 1].size == 1;
            return end - count;
        }
    }
    return list->count;
}

bool kiln_parse_texture_name(kiln_arena *arena, kiln_span stem, kiln_texture_name *out)
{
    word_list list = split_words(stem);
    size_t set_count = list.count;
    *out = (kiln_texture_name){0};
    for (size_t end = list.count; end && !out->role; end--) {
        kiln_span last = list.words[end - 1];
        set_count = find_role(&list, end, out);
        if (!out->role && !is_filler(last)) {
            bool is_tile = last.size == 4 && kiln_find_udim_number(last);
            out->is_other = kiln_is_among(last, OTHER_IMAGES) ||
                            (is_tile && end > 1 && role_of(list.words + end - 2, 1));
            break;
        }
    }
    out->set = key_of(arena, &list, set_count);
    out->whole = key_of(arena, &list, list.count);
    return out->set && out->whole;
}

bool kiln_key_ends_with(kiln_span key, const char *end, size_t *rest_size)
{
    size_t at = key.size;
    for (size_t i = strlen(end); i--;) {
        if (end[i] == ' ') {
            continue;
        }
        while (at && key.data[at - 1] == ' ') {
            at--;
        }
        if (!at || key.data[--at] != end[i]) {
            return false;
        }
    }
    *rest_size = at ? at - 1 : 0;
    return *end && at && key.data[at - 1] == ' ';
}

bool kiln_keys_equal(kiln_span key, const char *other)
{
    size_t rest_size = 0;
    return kiln_key_ends_with(key, other, &rest_size) && !rest_size;
}
