/* Rewrites the tests' ASCII documents, which have a record to a line, in FBX's binary encoding. */
#include "support/fbx.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 1 << 18, FIRST_WIDE_VERSION = 7500 };

typedef struct writer {
    fbx_encoding encoding;
    char *data;
    size_t size;
} writer;

static void set_number(const writer *w, size_t offset, uint64_t bits, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        w->data[offset + (w->encoding.is_big_endian ? size - 1 - i : i)] = (char)(bits >> 8 * i);
    }
}

static void put_bytes(writer *w, const void *bytes, size_t size)
{
    assert_true(size <= CAPACITY - w->size);
    memcpy(w->data + w->size, bytes, size);
    w->size += size;
}

static void put_number(writer *w, uint64_t bits, size_t size)
{
    put_bytes(w, &bits, size);
    set_number(w, w->size - size, bits, size);
}

static void put_element(writer *w, char type, const char *text)
{
    double wide = strtod(text, NULL);
    float narrow = (float)wide;
    uint64_t bits = (uint64_t)strtoll(text, NULL, 10);
    if (type == 'd') {
        memcpy(&bits, &wide, sizeof wide);
    } else if (type == 'f') {
        memcpy(&bits, &narrow, sizeof narrow);
    }
    put_number(w, bits, type == 'd' || type == 'l' ? 8 : 4);
}

static char element_type(const char *name)
{
    if (strcmp(name, "KeyTime") == 0) {
        return 'l';
    }
    if (strcmp(name, "KeyValueFloat") == 0) {
        return 'f';
    }
    bool is_whole = strstr(name, "Index") || strstr(name, "KeyAttr") || strstr(name, "Materials");
    return is_whole ? 'i' : 'd';
}

static void put_array(writer *w, const char *name, char *values)
{
    writer plain = {w->encoding, allocate(CAPACITY, 1), 0};
    size_t count = 0;
    for (; values && *values; count++) {
        put_element(&plain, element_type(name), strsep(&values, ","));
    }
    blob stored = {plain.data, plain.size};
    if (w->encoding.deflates) {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
        char *packed = allocate(CAPACITY, 1);
        stored = (blob){
            packed, libdeflate_zlib_compress(compressor, plain.data, plain.size, packed, CAPACITY)};
        libdeflate_free_compressor(compressor);
    }
    /* The text already has the bits of these floats. */
    put_number(w, (uint64_t)(strcmp(name, "KeyAttrDataFloat") == 0 ? 'f' : element_type(name)), 1);
    put_number(w, count, 4);
    put_number(w, w->encoding.deflates, 4);
    put_number(w, stored.size, 4);
    put_bytes(w, stored.data, stored.size);
}

static void put_text(writer *w, char type, blob text)
{
    put_bytes(w, &type, 1);
    put_number(w, text.size, 4);
    put_bytes(w, text.data, text.size);
}

/* "Class::name" becomes the name, a zero, a one and the class. */
static blob binary_string(const char *text)
{
    const char *colons = strstr(text, "::");
    return (blob){colons ? text_of("%s%c\1%.*s", colons + 2, 0, (int)(colons - text), text) : text,
                  strlen(text)};
}

static void put_value(writer *w, char *text)
{
    text += strspn(text, " ");
    if (*text == '"') {
        text++;
        put_text(w, 'S', binary_string(strsep(&text, "\"")));
    } else if (*text == '@') {
        put_text(w, 'R', read_blob(text + 1));
    } else if (*text >= 'A') {
        put_bytes(w, (const char[]){'C', *text}, 2);
    } else {
        bool is_whole = !strchr(text, '.');
        put_bytes(w, is_whole ? "L" : "D", 1);
        put_element(w, is_whole ? 'l' : 'd', text);
    }
}

static void put_records(writer *w, char **lines);

static void put_record(writer *w, char *line, char **lines)
{
    size_t field = w->encoding.version >= FIRST_WIDE_VERSION ? 8 : 4;
    size_t header = w->size;
    const char *name = strsep(&line, ":");
    put_bytes(w, (const char[24]){0}, 3 * field);
    put_number(w, strlen(name), 1);
    put_bytes(w, name, strlen(name));

    size_t start = w->size;
    size_t count = 0;
    char *values = strsep(&line, "{");
    bool is_array = strncmp(values, " *", 2) == 0;
    if (is_array) {
        put_array(w, name, strsep(lines, "\n") + strlen("a: "));
        strsep(lines, "\n");
        count++;
    }
    for (; !is_array && values && values[strspn(values, " ")]; count++) {
        put_value(w, strsep(&values, ","));
    }
    set_number(w, header + field, count, field);
    set_number(w, header + 2 * field, w->size - start, field);
    if (line && !is_array) {
        put_records(w, lines);
    }
    set_number(w, header, w->size, field);
}

/* Goes up to a closing brace, and ends with the empty record. */
static void put_records(writer *w, char **lines)
{
    for (char *line = strsep(lines, "\n"); line && *line != '}'; line = strsep(lines, "\n")) {
        if (*line && *line != ';') {
            put_record(w, line, lines);
        }
    }
    put_bytes(w, (const char[25]){0}, w->encoding.version >= FIRST_WIDE_VERSION ? 25 : 13);
}

blob fbx_binary(const char *document, fbx_encoding encoding)
{
    static const char magic[] = "Kaydara FBX Binary  \0\x1A";
    writer w = {encoding, allocate(CAPACITY + 1, 1), 0};
    char *lines = text_of("%s", document);
    put_bytes(&w, magic, sizeof magic - 1);
    put_number(&w, encoding.is_big_endian, 1);
    put_number(&w, encoding.version, 4);
    put_records(&w, &lines);
    return (blob){w.data, w.size};
}
