#include "io/xml.h"

bool kiln_xml_is(const xml_element *element, const char *name)
{
    return element && strcmp(element->name, name) == 0;
}

const char *kiln_xml_attribute(const xml_element *element, const char *name)
{
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return "";
}

kiln_span kiln_xml_text(const xml_element *element)
{
    return element ? kiln_span_trim(element->text) : kiln_span_of("");
}

static xml_element *first_named(xml_element *element, kiln_span name)
{
    while (element && !kiln_span_is(name, element->name)) {
        element = element->next;
    }
    return element;
}

xml_element *kiln_xml_child(const xml_element *element, const char *path)
{
    xml_element *found = NULL;
    for (kiln_span rest = kiln_span_of(path); element && rest.size; element = found) {
        found = first_named(element->first_child, kiln_take_until(&rest, '/'));
    }
    return found;
}

xml_element *kiln_xml_next(const xml_element *element)
{
    return element ? first_named(element->next, kiln_span_of(element->name)) : NULL;
}

xml_element *kiln_xml_walk(const xml_element *element, const xml_element *top)
{
    if (!element || element->first_child) {
        return element ? element->first_child : NULL;
    }
    while (element != top && !element->next) {
        element = element->parent;
    }
    return element == top ? NULL : element->next;
}

xml_element *kiln_xml_find(const xml_element *top, const char *names)
{
    xml_element *element = kiln_xml_walk(top, top);
    while (element && !kiln_is_among(kiln_span_of(element->name), names)) {
        element = kiln_xml_walk(element, top);
    }
    return element;
}
