/* Numbers and names: in an element's text, in attributes, and behind a <source>. */
#include "base/numbers.h"
#include "base/scan.h"
#include "formats/collada/reader.h"

#include <math.h>

static void warn_of_comma(dae_reader *dae, const xml_element *element, bool had_comma)
{
    kiln_warn_about(dae->ctx, KILN_WARNING_REPAIRED, kiln_dae_place(dae, element), NULL, had_comma,
                    "a decimal comma is read as a decimal point");
}

static bool fail_on_word(dae_reader *dae, const xml_element *element, kiln_span word,
                         const char *wanted)
{
    kiln_place place = kiln_dae_place(dae, element);
    if ((uintptr_t)word.data - (uintptr_t)dae->xml.source.data < dae->xml.source.size) {
        place = kiln_in_text(dae->xml.name, dae->xml.source, word.data);
    }
    return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, place, "<%.50s> has \"%.*s\", but expected %s",
                     element->name, KILN_SHOW(word), wanted);
}

bool kiln_dae_list(dae_reader *dae, const xml_element *element, kiln_number_type type,
                   kiln_number_list *out)
{
    if (!kiln_parse_number_list(dae->ctx, element ? element->text : kiln_span_of(""), type, out)) {
        return element && out->bad_word.size &&
               fail_on_word(dae, element, out->bad_word,
                            type == KILN_INDICES ? "an index" : "a number");
    }
    if (element) {
        warn_of_comma(dae, element, out->had_comma);
    }
    return true;
}

bool kiln_dae_numbers(dae_reader *dae, const xml_element *element, size_t min_count,
                      size_t max_count, double *out)
{
    if (!element) {
        return true;
    }
    kiln_span rest = element->text;
    size_t count = 0;
    bool had_comma = false;
    for (kiln_span word = kiln_take_word(&rest); word.size; word = kiln_take_word(&rest), count++) {
        double value = 0;
        if (!kiln_word_to_double(word, &value, &had_comma) || !isfinite((float)value)) {
            return fail_on_word(dae, element, word, "a finite number");
        }
        if (count < max_count) {
            out[count] = value;
        }
    }
    warn_of_comma(dae, element, had_comma);
    return (count >= min_count && count <= max_count) ||
           kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, element),
                     "<%.50s> has %zu numbers, but needs %zu", element->name, count, max_count);
}

double kiln_dae_number_in(dae_reader *dae, const xml_element *element, kiln_span text,
                          double fallback)
{
    double value = 0;
    bool had_comma = false;
    if (kiln_word_to_double(text, &value, &had_comma) && isfinite((float)value)) {
        warn_of_comma(dae, element, had_comma);
        return value;
    }
    if (text.size) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, element),
                  "<%.50s> has \"%.*s\" in place of a number, and is left out", element->name,
                  KILN_SHOW(text));
    }
    return fallback;
}

double kiln_dae_setting(dae_reader *dae, const xml_element *element, double fallback)
{
    if (!element) {
        return fallback;
    }
    kiln_span text = kiln_xml_text(element->first_child ? element->first_child : element);
    return kiln_is_among(text, "true false") ? kiln_span_is_nocase(text, "true")
                                             : kiln_dae_number_in(dae, element, text, fallback);
}

bool kiln_dae_count(dae_reader *dae, const xml_element *element, const char *attribute,
                    uint32_t *out)
{
    if (!element) {
        return true;
    }
    kiln_span text = kiln_span_trim(kiln_span_of(kiln_xml_attribute(element, attribute)));
    int64_t value = *out;
    if (text.size && (!kiln_word_to_integer(text, &value) || value < 0 || value >= KILN_NONE)) {
        return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, element),
                         "<%.50s> has %s=\"%.*s\", but expected a whole number from 0 up",
                         element->name, attribute, KILN_SHOW(text));
    }
    *out = (uint32_t)value;
    return true;
}

xml_element *kiln_dae_input(const xml_element *parent, const char *semantic)
{
    xml_element *input = kiln_xml_child(parent, "input");
    while (input && strcmp(kiln_xml_attribute(input, "semantic"), semantic) != 0) {
        input = kiln_xml_next(input);
    }
    return input;
}

static bool holds_names(const xml_element *array)
{
    return kiln_is_among(kiln_span_of(array->name),
                         "Name_array IDREF_array SIDREF_array token_array");
}

/* Returns the array's cached values: floats, or spans if it holds names. */
static const kiln_number_list *read_array(dae_reader *dae, xml_element *array)
{
    if (array->cache) {
        return array->cache;
    }
    kiln_number_list *list = kiln_dae_alloc_cache(dae, array, sizeof *list);
    if (!list) {
        return NULL;
    }
    if (!holds_names(array)) {
        return kiln_dae_list(dae, array, KILN_FLOATS, list) ? list : NULL;
    }
    kiln_span rest = array->text;
    list->count = kiln_count_words(rest);
    kiln_span *names = list->values = kiln_alloc(dae->scratch, list->count, sizeof *names);
    for (size_t i = 0; names && i < list->count; i++) {
        names[i] = kiln_take_word(&rest);
    }
    return names ? list : NULL;
}

static xml_element *find_array(dae_reader *dae, const xml_element *source,
                               const xml_element *accessor)
{
    xml_element *array =
        kiln_dae_find(dae, kiln_span_of(kiln_xml_attribute(accessor, "source")), NULL, source);
    if (array && kiln_span_find(kiln_span_of(array->name), "_array")) {
        return array;
    }
    for (array = source->first_child;
         array && !kiln_span_find(kiln_span_of(array->name), "_array");) {
        array = array->next;
    }
    return array;
}

/* An accessor skips the values whose <param> has no name, unless none has one. */
static bool pick_named(dae_reader *dae, const xml_element *accessor, dae_source *source)
{
    uint32_t columns[4];
    uint32_t named = 0;
    uint32_t column = 0;
    for (const xml_element *param = kiln_xml_child(accessor, "param");
         param && named < KILN_COUNT_OF(columns) && column < source->width;
         param = kiln_xml_next(param), column++) {
        columns[named] = column;
        named += *kiln_xml_attribute(param, "name") != '\0';
    }
    if (!named || named == column) {
        return true;
    }
    if (!kiln_dae_charge(dae, accessor, 8.0 * source->count * named)) {
        return false;
    }
    float *picked = kiln_alloc(dae->scratch, source->count, named * sizeof *picked);
    for (size_t i = 0; picked && i < (size_t)source->count * named; i++) {
        picked[i] = source->floats[i / named * source->stride + columns[i % named]];
    }
    source->floats = picked;
    source->width = source->stride = named;
    return picked != NULL;
}

static bool apply_accessor(dae_reader *dae, const xml_element *accessor, size_t value_count,
                           uint32_t width, dae_source *out)
{
    uint32_t offset = 0;
    uint32_t declared = KILN_NONE - 1;
    out->stride = accessor || !width ? 1 : width;
    if (!kiln_dae_count(dae, accessor, "offset", &offset) ||
        !kiln_dae_count(dae, accessor, "count", &declared) ||
        !kiln_dae_count(dae, accessor, "stride", &out->stride)) {
        return false;
    }
    out->stride = out->stride ? out->stride : 1;
    offset = offset < value_count ? offset : (uint32_t)value_count;

    /* An accessor that is interleaved with others ends before its last stride does. */
    out->width = out->stride - offset % out->stride;
    out->width = out->width < width ? out->stride : out->width;
    size_t available = (value_count - offset + out->stride - out->width) / out->stride;
    out->count = available < declared ? (uint32_t)available : declared;
    out->floats = width ? out->floats + offset : NULL;
    out->names = width ? NULL : out->names + offset;
    return !width || pick_named(dae, accessor, out);
}

/* A source caches one view for each width that has been requested. */
typedef struct source_view {
    uint32_t width;
    dae_source source;
    const struct source_view *next;
} source_view;

static const dae_source *view_source(dae_reader *dae, xml_element *source, uint32_t width)
{
    const source_view *known = source->cache;
    for (const source_view *view = known; view; view = view->next) {
        if (view->width == width) {
            return &view->source;
        }
    }
    source_view *view = kiln_dae_alloc_cache(dae, source, sizeof *view);
    if (!view) {
        return NULL;
    }
    *view = (source_view){.width = width, .next = known};
    const xml_element *accessor = kiln_xml_child(source, "technique_common/accessor");
    xml_element *array = find_array(dae, source, accessor);
    if (!array || holds_names(array) != !width) {
        return &view->source;
    }
    const kiln_number_list *list = read_array(dae, array);
    if (!list) {
        return NULL;
    }
    view->source = (dae_source){.element = source, .floats = list->values, .names = list->values};
    return apply_accessor(dae, accessor, list->count, width, &view->source) ? &view->source : NULL;
}

bool kiln_dae_source(dae_reader *dae, const xml_element *input, uint32_t width, dae_source *out)
{
    *out = (dae_source){0};
    if (!input) {
        return true;
    }
    const char *url = kiln_xml_attribute(input, "source");
    xml_element *source = kiln_dae_find(dae, kiln_span_of(url), "source", input->parent->parent);
    const dae_source *view = source ? view_source(dae, source, width) : out;
    if (!view) {
        return false;
    }
    *out = *view;
    kiln_warn_about(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, input), NULL,
                    !out->element,
                    "<input> refers to \"%.200s\", but the file has no such <source> of %s", url,
                    width ? "numbers" : "names");
    return out->width >= width || !out->count ||
           kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, input),
                     "the source \"%.200s\" has %u numbers to an element, but %.50s needs %u", url,
                     out->width, kiln_xml_attribute(input, "semantic"), width);
}
