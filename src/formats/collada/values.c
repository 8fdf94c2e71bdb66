/* Numbers in an element's text and in its attributes. */
#include "base/numbers.h"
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
        kiln_input_evict(element->text);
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
    warn_of_comma(dae, element, had_comma && !dae->override_count);
    kiln_dae_override(dae, element, out, max_count);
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
    const xml_element *holder = element->first_child ? element->first_child : element;
    kiln_span text = kiln_xml_text(holder);
    double value = kiln_is_among(text, "true false")
                       ? kiln_span_is_nocase(text, "true")
                       : kiln_dae_number_in(dae, element, text, fallback);
    kiln_dae_override(dae, holder, &value, 1);
    return value;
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
