/* An XML document as a tree in scratch memory. */
#ifndef KILN_IO_XML_H
#define KILN_IO_XML_H

#include "base/context.h"

typedef struct xml_element {
    const char *name;        /* without a namespace prefix */
    const char **attributes; /* name, value, name, value, NULL */
    kiln_span text;          /* empty if it has children; may lie in the document's source */
    const char *start;       /* in the source */
    struct xml_element *parent;
    struct xml_element *first_child;
    struct xml_element *next;
    void *cache;   /* the reader's converted form */
    size_t size;   /* approximate bytes, with descendants and expanded entities */
    size_t offset; /* the same measure for everything that starts before it */
} xml_element;

typedef struct xml_document {
    const char *name;
    kiln_span source; /* as UTF-8 */
    xml_element *root;
} xml_document;

/* Entities never reach outside the document. `bytes` must last as long as the tree. */
bool kiln_xml_parse(kiln_context *ctx, const char *name, kiln_span bytes, xml_document *out);

/* All of these accept NULL for a missing element. */
bool kiln_xml_is(const xml_element *element, const char *name);
const char *kiln_xml_attribute(const xml_element *element, const char *name); /* or "" */
kiln_span kiln_xml_text(const xml_element *element);                          /* trimmed */

/* Follows the first children with the names in `path`, which has slashes between them. */
xml_element *kiln_xml_child(const xml_element *element, const char *path);

/* The next sibling with the same name. */
xml_element *kiln_xml_next(const xml_element *element);

/* The element after this one in document order, as long as that is below `top`. */
xml_element *kiln_xml_walk(const xml_element *element, const xml_element *top);

/* The first element below `top` whose name is among `names`. */
xml_element *kiln_xml_find(const xml_element *top, const char *names);

#endif
