#include "base/numbers.h"
#include "base/suggest.h"
#include "compose/yaml_tree.h"

#include <stdio.h>

/* Leaves room for products of such numbers in a float. */
static const double MAX_MAGNITUDE = 1e12;

bool kiln_tree_refuse(const tree_file *file, tree_entry entry, const char *wanted)
{
    bool is_text = entry.value->kind == TREE_TEXT;
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(file, entry.key),
                     "\"%.100s\" must be %s%s%.100s%s", entry.key->text, wanted,
                     is_text ? ", not \"" : "", is_text ? entry.value->text : "",
                     is_text ? "\"" : "");
}

bool kiln_tree_is(const tree_file *file, tree_entry entry, tree_kind kind, const char *wanted)
{
    return !entry.value || entry.value->kind == kind ||
           (entry.value->kind == TREE_NULL && kind != TREE_TEXT) ||
           kiln_tree_refuse(file, entry, wanted);
}

static size_t index_among(const char *word, const char *const *words)
{
    size_t i = 0;
    while (words[i] && strcmp(words[i], word) != 0) {
        i++;
    }
    return i;
}

/* Suggests the nearest of `words`, or else lists them. */
static bool refuse_word(const tree_file *file, const tree_node *word, const char *what,
                        const char *const *words)
{
    kiln_suggestion best = {.typed = word->text};
    char list[600] = "; there are";
    for (size_t i = 0; words[i]; i++) {
        kiln_offer(&best, words[i]);
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s %s", i ? "," : "", words[i]);
    }
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(file, word),
                     "\"%.100s\" is no %s%s", word->text, what, *best.text ? best.text : list);
}

bool kiln_tree_pick(const tree_file *file, tree_entry map, const char *what,
                    const char *const *keys, tree_entry *out)
{
    if (!kiln_tree_is(file, map, TREE_MAP, "a map of keys and values")) {
        return false;
    }
    for (size_t i = 0; i < kiln_tree_size(map.value); i++) {
        tree_entry entry = kiln_tree_entry(map.value, i);
        size_t index = index_among(entry.key->text, keys);
        if (!keys[index]) {
            char noun[64];
            snprintf(noun, sizeof noun, "key of %s", what);
            return refuse_word(file, entry.key, noun, keys);
        }
        out[index] = entry;
    }
    return true;
}

bool kiln_tree_choice(const tree_file *file, tree_entry entry, const char *const *choices,
                      size_t *out)
{
    if (!entry.value) {
        return true;
    }
    *out = index_among(entry.value->text, choices);
    return choices[*out] || refuse_word(file, entry.value, entry.key->text, choices);
}

const tree_node *kiln_tree_get(const tree_node *map, const char *key)
{
    for (size_t i = 0; i < kiln_tree_size(map); i++) {
        if (strcmp(kiln_tree_entry(map, i).key->text, key) == 0) {
            return kiln_tree_entry(map, i).value;
        }
    }
    return NULL;
}

bool kiln_tree_is_flag(const tree_node *node, bool *out)
{
    if (!node) {
        return false;
    }
    *out = kiln_is_among(kiln_span_of(node->text), "true yes on");
    return *out || kiln_is_among(kiln_span_of(node->text), "false no off");
}

bool kiln_tree_flag(const tree_file *file, tree_entry entry, bool *out)
{
    return !entry.value || kiln_tree_is_flag(entry.value, out) ||
           kiln_tree_refuse(file, entry, "true or false");
}

/* A decimal comma is refused, because in a list it would separate two numbers. */
static bool is_number(const tree_node *node, double *out)
{
    bool had_comma = false;
    return kiln_word_to_double(kiln_span_of(node->text), out, &had_comma) && !had_comma &&
           fabs(*out) <= MAX_MAGNITUDE;
}

bool kiln_tree_number(const tree_file *file, tree_entry entry, double least, double most,
                      double *out)
{
    if (!entry.value || (is_number(entry.value, out) && *out >= least && *out <= most)) {
        return true;
    }
    char ends[2][KILN_NUMBER_TEXT_SIZE + 1] = {"", ""};
    char wanted[200] = "a number such as 1.5";
    if (isfinite(least)) {
        kiln_print_double(ends[0], least);
        kiln_print_double(ends[1], isfinite(most) ? most : 0);
        snprintf(wanted, sizeof wanted, "a number from %s %s%s", ends[0],
                 isfinite(most) ? "to " : "up", isfinite(most) ? ends[1] : "");
    }
    return kiln_tree_refuse(file, entry, wanted);
}

/* Returns how many there are; or 0 for anything but a list of up to four numbers. */
static size_t read_numbers(const tree_node *list, double out[4])
{
    size_t count = list->kind == TREE_LIST && list->items.count <= 4 ? list->items.count : 0;
    for (size_t i = 0; i < count; i++) {
        count = is_number(list->items.items[i], &out[i]) ? count : 0;
    }
    return count;
}

size_t kiln_tree_numbers(const tree_node *node, double out[4])
{
    double values[4];
    if (!node) {
        return 0;
    }
    size_t count = is_number(node, values) ? 1 : read_numbers(node, values);
    memcpy(out, values, count * sizeof *values);
    return count;
}

bool kiln_tree_vector(const tree_file *file, tree_entry entry, kiln_vec3 *out)
{
    double values[4];
    if (!entry.value) {
        return true;
    }
    if (read_numbers(entry.value, values) != 3) {
        return kiln_tree_refuse(file, entry, "three numbers, such as [0, 1.5, -2]");
    }
    *out = kiln_vec3_of(values);
    return true;
}

static bool is_written_color(const tree_node *node, float out[4])
{
    static const char *const named[][2] = {
        {"white", "#fff"},   {"black", "#000"},  {"grey gray", "#808080"}, {"red", "#f00"},
        {"green", "#0f0"},   {"blue", "#00f"},   {"yellow", "#ff0"},       {"cyan", "#0ff"},
        {"magenta", "#f0f"}, {"orange", "#f80"},
    };
    const char *text = node->text;
    for (size_t i = 0; i < KILN_COUNT_OF(named); i++) {
        text = kiln_is_among(kiln_span_of(node->text), named[i][0]) ? named[i][1] : text;
    }
    size_t length = *text == '#' ? strlen(++text) : 0;
    size_t width = length == 3 ? 1 : 2;
    bool ok = length == 3 || length == 6 || length == 8;
    out[3] = 1;
    for (size_t i = 0; ok && i < length / width; i++) {
        int high = kiln_hex_digit(text[i * width]);
        int low = kiln_hex_digit(text[i * width + width - 1]);
        out[i] = (float)(16 * high + low) / UINT8_MAX;
        ok = high >= 0 && low >= 0;
    }
    return ok;
}

bool kiln_tree_is_color(const tree_node *node, float out[4])
{
    if (!node || is_written_color(node, out)) {
        return node != NULL;
    }
    double values[4] = {[3] = 1};
    bool ok = read_numbers(node, values) >= 3;
    for (size_t i = 0; i < 4; i++) {
        ok = ok && values[i] >= 0 && values[i] <= 1;
        out[i] = (float)values[i];
    }
    return ok;
}

bool kiln_tree_color(const tree_file *file, tree_entry entry, float out[4])
{
    return !entry.value || kiln_tree_is_color(entry.value, out) ||
           kiln_tree_refuse(file, entry,
                            "a colour: a name, \"#ff8800\" with its quotes, or numbers from 0 "
                            "to 1 such as [1, 0.5, 0]");
}

bool kiln_tree_values(const tree_file *file, tree_entry entry, float out[4], uint32_t *count)
{
    double values[4] = {0};
    bool flag = false;
    if (is_written_color(entry.value, out)) {
        *count = 4;
        return true;
    }
    *count = is_number(entry.value, values) || kiln_tree_is_flag(entry.value, &flag)
                 ? 1
                 : (uint32_t)read_numbers(entry.value, values);
    for (size_t i = 0; i < 4; i++) {
        out[i] = flag ? 1 : (float)values[i];
    }
    return *count || kiln_tree_refuse(file, entry,
                                      "a number, a list of up to four, true, false, or a colour "
                                      "such as \"#ff8800\" with its quotes");
}
