/* The user properties that exporters put in an element's <extra> become an `extras` object. */
#include "base/json.h"
#include "base/numbers.h"
#include "formats/collada/reader.h"
#include "scene/store.h"

#include <math.h>

typedef struct extras_writer {
    dae_reader *dae;
    kiln_buffer json;
    kiln_table names;
} extras_writer;

static bool is_number(kiln_span word, double *value)
{
    return kiln_word_to_double(word, value, &(bool){false}) && isfinite(*value);
}

/* Returns how many numbers the text is, or 0 if it holds anything else. */
static size_t count_numbers(kiln_span text)
{
    size_t count = 0;
    for (kiln_span word = kiln_take_word(&text); word.size; word = kiln_take_word(&text), count++) {
        if (!is_number(word, &(double){0})) {
            return 0;
        }
    }
    return count;
}

static void put_numbers(kiln_buffer *json, const char *name, kiln_span text, bool is_list)
{
    if (is_list) {
        kiln_json_array(json, name);
    }
    for (double value = 0; is_number(kiln_take_word(&text), &value);) {
        kiln_json_key(json, is_list ? NULL : name);
        kiln_put_double(json, value);
    }
    if (is_list) {
        kiln_json_end_array(json);
    }
}

/* Of properties with one name, the first counts. */
static bool put_property(extras_writer *w, const char *name, kiln_span type, kiln_span text)
{
    uint32_t *is_taken = kiln_table_at(w->dae->scratch, &w->names, kiln_span_of(name));
    if (!is_taken || *is_taken != KILN_NONE) {
        return is_taken != NULL;
    }
    *is_taken = 1;
    if (!w->json.bytes.count) {
        kiln_json_object(&w->json, NULL);
    }
    size_t count = type.size && !kiln_is_among(type, "string name") ? count_numbers(text) : 0;
    if (kiln_is_among(type, "bool")) {
        kiln_json_bool(&w->json, name, kiln_is_among(text, "1 true"));
    } else if (count) {
        put_numbers(&w->json, name, text, count > 1);
    } else {
        const char *copy = kiln_span_copy(w->dae->scratch, text);
        if (!copy) {
            return false;
        }
        kiln_json_string(&w->json, name, copy);
    }
    return true;
}

/* 3ds Max writes one text in <user_properties>. Maya writes typed <param> elements, or typed
 * children of <user_properties> or <dynamic_attributes>. */
static bool put_element(extras_writer *w, const xml_element *element)
{
    kiln_span type = kiln_span_of(kiln_xml_attribute(element, "type"));
    kiln_span text = kiln_xml_text(element);
    if (kiln_xml_is(element, "user_properties") && text.size) {
        return put_property(w, element->name, type, text);
    }
    if (kiln_xml_is(element, "param")) {
        return !type.size || !*kiln_dae_name(element) ||
               put_property(w, kiln_dae_name(element), type, text);
    }
    bool is_listed = kiln_xml_is(element->parent, "user_properties") ||
                     kiln_xml_is(element->parent, "dynamic_attributes");
    return !is_listed || put_property(w, element->name, type, text);
}

bool kiln_dae_read_extras(dae_reader *dae, const xml_element *element, const char **extras)
{
    extras_writer w = {.dae = dae, .json = {.arena = dae->scratch}};
    for (const xml_element *extra = kiln_xml_child(element, "extra"); extra;
         extra = kiln_xml_next(extra)) {
        if (!kiln_dae_charge(dae, extra, (double)extra->size)) {
            return false;
        }
        for (const xml_element *each = extra->first_child; each;
             each = kiln_xml_walk(each, extra)) {
            if (!put_element(&w, each)) {
                return false;
            }
        }
    }
    *extras = NULL;
    if (!w.names.count) {
        return true;
    }
    kiln_json_end_object(&w.json);
    *extras = w.json.failed ? NULL : kiln_scene_text(dae->scene, kiln_buffer_span(&w.json));
    return *extras != NULL;
}
