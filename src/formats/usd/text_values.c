/* The values of a .usda file: numbers, tuples, arrays, time samples and lists. */
#include "base/decimal.h"
#include "base/numbers.h"
#include "formats/usd/text_parser.h"

#include <math.h>

enum { MAX_COPIED_SIZE = 1 << 16 };

static bool parse_float(usd_parser *p, float *out)
{
    kiln_usd_peek(p);
    const char *end = kiln_decimal_to_float(p->at, p->end, '.', out);
    if (!end) {
        return kiln_usd_unexpected(p, "a number");
    }
    p->at = end;
    return true;
}

static bool parse_int(usd_parser *p, int32_t *out)
{
    char first = kiln_lower(kiln_usd_peek(p));
    if (first == 't' || first == 'f') {
        *out = first == 't';
        kiln_span word = kiln_usd_word(p);
        p->at = kiln_is_among(word, "true false") ? p->at : word.data;
        return p->at != word.data || kiln_usd_unexpected(p, "true or false");
    }
    int64_t value = 0;
    const char *end = kiln_parse_integer(p->at, p->end, &value);
    if (!end || value < INT32_MIN || value > INT32_MAX) {
        return kiln_usd_unexpected(p, "a 32-bit integer");
    }
    p->at = end;
    *out = (int32_t)value;
    return true;
}

static bool parse_scalar(usd_parser *p, usd_value_kind kind, void *out)
{
    switch (kind) {
    case USD_FLOATS:
        return parse_float(p, out);
    case USD_INTS:
        return parse_int(p, out);
    case USD_DOUBLES:
        return kiln_usd_double(p, out);
    default:
        return kiln_usd_string(p, out);
    }
}

/* Text has a quaternion's real part first, so that is moved to the end. */
static bool parse_tuple(usd_parser *p, const usd_type *type, size_t width, char *out)
{
    usd_value_kind kind = kiln_usd_kind_of(type);
    size_t size = kiln_usd_scalar_size(kind);
    for (size_t i = 0; i < width; i++) {
        size_t slot = type->is_quaternion ? (i + 3) % 4 : i;
        if (!kiln_usd_expect(p, i ? ',' : '(') || !parse_scalar(p, kind, out + slot * size)) {
            return false;
        }
    }
    kiln_usd_accept(p, ',');
    return kiln_usd_expect(p, ')');
}

static bool parse_element(usd_parser *p, const usd_type *type, char *out)
{
    if (type->width == 1) {
        return parse_scalar(p, kiln_usd_kind_of(type), out);
    }
    if (!type->rows) {
        return parse_tuple(p, type, type->width, out);
    }
    for (size_t row = 0; row < type->rows; row++) {
        if (!kiln_usd_expect(p, row ? ',' : '(') ||
            !parse_tuple(p, type, type->rows, out + row * type->rows * sizeof(double))) {
            return false;
        }
    }
    kiln_usd_accept(p, ',');
    return kiln_usd_expect(p, ')');
}

/* Returns room for one more element of the current value, or NULL without memory. */
static void *add_element(usd_parser *p, size_t size)
{
    if (!KILN_RESERVE(p->buffer.arena, &p->buffer.bytes, size)) {
        return NULL;
    }
    p->buffer.bytes.count += size;
    return p->buffer.bytes.items + p->buffer.bytes.count - size;
}

/* Gives the elements to a value. A large array keeps the buffer itself, which saves a copy. */
static bool take_elements(usd_parser *p, size_t size, usd_value *out)
{
    size_t bytes = p->buffer.bytes.count;
    out->count = bytes / size;
    if (bytes > MAX_COPIED_SIZE) {
        out->data = p->buffer.bytes.items;
        p->buffer = (kiln_buffer){.arena = p->buffer.arena};
        return true;
    }
    p->buffer.bytes.count = 0;
    out->data = bytes ? kiln_duplicate(p->buffer.arena, p->buffer.bytes.items, bytes, 1) : NULL;
    return !bytes || out->data;
}

/* Passes the comma after an element of a list. */
static bool end_element(usd_parser *p, char closing)
{
    return kiln_usd_accept(p, ',') || kiln_usd_peek(p) == closing ||
           kiln_usd_unexpected(p, closing == ']' ? "\",\" or \"]\"" : "\",\" or \"}\"");
}

bool kiln_usd_parse_value(usd_parser *p, const usd_type *type, usd_value *out)
{
    *out = (usd_value){.kind = USD_BLOCKED};
    if (kiln_usd_accept_word(p, "None")) {
        return true;
    }
    if (!type) {
        out->kind = USD_IGNORED;
        return kiln_usd_skip_value(p);
    }
    *out = (usd_value){kiln_usd_kind_of(type), .width = type->width};
    size_t size = type->width * kiln_usd_scalar_size(out->kind);
    bool is_array = kiln_usd_accept(p, '[');
    while (is_array ? !kiln_usd_accept(p, ']') : !p->buffer.bytes.count) {
        char *element = add_element(p, size);
        if (!element || !parse_element(p, type, element) || (is_array && !end_element(p, ']'))) {
            return false;
        }
    }
    return take_elements(p, size, out);
}

bool kiln_usd_parse_samples(usd_parser *p, const usd_type *type, usd_value *out)
{
    KILN_LIST(usd_sample) samples = {0};
    if (!kiln_usd_expect(p, '{')) {
        return false;
    }
    while (!kiln_usd_accept(p, '}')) {
        usd_sample sample = {0};
        const char *start = p->at;
        if (!kiln_usd_double(p, &sample.time)) {
            return false;
        }
        if (!isfinite(sample.time)) {
            p->at = start;
            return kiln_usd_unexpected(p, "a finite time");
        }
        if (!kiln_usd_expect(p, ':') || !kiln_usd_parse_value(p, type, &sample.value) ||
            !end_element(p, '}') || !KILN_APPEND(&p->ctx->scratch, &samples, sample)) {
            return false;
        }
    }
    *out = (usd_value){USD_SAMPLES, .count = kiln_usd_sort_samples(samples.items, samples.count),
                       .samples = samples.items};
    return true;
}

/* Reads "(offset = 10; scale = 2)" after an arc. */
static bool parse_layer_offset(usd_parser *p, usd_item *item)
{
    while (!kiln_usd_accept(p, ')')) {
        kiln_span name = kiln_usd_word(p);
        bool ok = kiln_usd_expect(p, '=');
        if (kiln_is_among(name, "offset scale")) {
            ok = ok && kiln_usd_double(p, *name.data == 'o' ? &item->offset : &item->scale);
        } else {
            ok = ok && kiln_usd_skip_value(p);
        }
        if (!ok) {
            return false;
        }
        kiln_usd_accept(p, ';');
    }
    return true;
}

static bool parse_item(usd_parser *p, const usd_spec *spec, usd_key key, usd_item *item)
{
    const usd_path *anchor = spec->path->kind == USD_PROPERTY ? spec->path->parent : spec->path;
    if (kiln_usd_peek(p) != '<' && !kiln_usd_string(p, &item->text)) {
        return false;
    }
    if (kiln_usd_peek(p) == '<' && !kiln_usd_path_literal(p, anchor, &item->path)) {
        return false;
    }
    bool has_offset = strcmp(kiln_usd_keys[key].type, "arcs") == 0 && kiln_usd_accept(p, '(');
    return !has_offset || parse_layer_offset(p, item);
}

static bool add_item(usd_parser *p, usd_item item)
{
    void *element = add_element(p, sizeof item);
    return element && memcpy(element, &item, sizeof item);
}

/* As in USD, a statement replaces an earlier one with the same operation, and an explicit list
 * replaces all. */
static bool keep_other_operations(usd_parser *p, const usd_value *earlier, usd_list_op op)
{
    for (size_t i = 0; earlier && op != USD_EXPLICIT && i < earlier->count; i++) {
        usd_item item = earlier->items[i];
        if (item.op != op && item.op != USD_EXPLICIT && !add_item(p, item)) {
            return false;
        }
    }
    return true;
}

bool kiln_usd_parse_items(usd_parser *p, usd_spec *spec, usd_key key, usd_list_op op)
{
    const char *empty = kiln_usd_token(p->layer->pool, kiln_span_of(""));
    if (!empty || !keep_other_operations(p, kiln_usd_field(spec, key), op)) {
        return false;
    }
    bool is_done = kiln_usd_accept_word(p, "None");
    bool is_list = !is_done && kiln_usd_accept(p, '[');
    while (!is_done && !(is_list && kiln_usd_accept(p, ']'))) {
        usd_item item = {op, empty, .scale = 1};
        if (!parse_item(p, spec, key, &item) || !add_item(p, item) ||
            (is_list && !end_element(p, ']'))) {
            return false;
        }
        is_done = !is_list;
    }
    usd_value value = {USD_ITEMS, .is_explicit = op == USD_EXPLICIT};
    return take_elements(p, sizeof(usd_item), &value) &&
           kiln_usd_set_field(p->layer, spec, key, value);
}

bool kiln_usd_parse_selections(usd_parser *p, usd_spec *spec)
{
    if (!kiln_usd_expect(p, '{')) {
        return false;
    }
    while (!kiln_usd_accept(p, '}')) {
        usd_item item = {0};
        if (!kiln_usd_accept_word(p, "string")) {
            return kiln_usd_unexpected(p, "\"string\" and a variant set");
        }
        kiln_span name = kiln_usd_word(p);
        bool has_name = name.size ? (item.text = kiln_usd_token(p->layer->pool, name)) != NULL
                                  : kiln_usd_string(p, &item.text);
        if (!has_name || !kiln_usd_expect(p, '=') || !kiln_usd_string(p, &item.selection) ||
            !add_item(p, item)) {
            return false;
        }
        kiln_usd_accept(p, ';');
    }
    usd_value value = {.kind = USD_ITEMS};
    return take_elements(p, sizeof(usd_item), &value) &&
           kiln_usd_set_field(p->layer, spec, USD_VARIANT_SELECTIONS, value);
}
