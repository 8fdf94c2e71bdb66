/* The C interface to RapidJSON's event parser. */
#ifndef KILN_BASE_JSON_EVENTS_H
#define KILN_BASE_JSON_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_json_type {
    KILN_JSON_NULL,
    KILN_JSON_FALSE,
    KILN_JSON_TRUE,
    KILN_JSON_NUMBER,
    KILN_JSON_STRING,
    KILN_JSON_ARRAY,
    KILN_JSON_OBJECT
} kiln_json_type;

struct kiln_json_builder;

/* The parser calls these, and stops when one returns false. An array or object is a value, then its
 * contents, then an end. Strings are terminated; a number is its text, which is not. */
bool kiln_json_on_value(struct kiln_json_builder *builder, kiln_json_type type, const char *text,
                        size_t size);
bool kiln_json_on_key(struct kiln_json_builder *builder, const char *text, size_t size);
bool kiln_json_on_end(struct kiln_json_builder *builder, size_t count);

typedef struct kiln_json_error {
    const char *text; /* NULL: the JSON is valid, or the builder stopped the parser */
    size_t offset;
    bool is_at_end;
} kiln_json_error;

enum { KILN_JSON_BYTES_PER_LEVEL = 8 };

/* Parses terminated text in place. The builder must stop before the nesting outgrows `stack`. */
bool kiln_json_events(char *text, size_t size, void *stack, size_t stack_size,
                      struct kiln_json_builder *builder, kiln_json_error *error);

#ifdef __cplusplus
}
#endif

#endif
