/* The C interface to RapidJSON's event parser. */
#ifndef KILN_FORMATS_GLTF_JSON_EVENTS_H
#define KILN_FORMATS_GLTF_JSON_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gltf_json_type {
    GLTF_JSON_NULL,
    GLTF_JSON_FALSE,
    GLTF_JSON_TRUE,
    GLTF_JSON_NUMBER,
    GLTF_JSON_STRING,
    GLTF_JSON_ARRAY,
    GLTF_JSON_OBJECT
} gltf_json_type;

struct gltf_json_builder;

/* The parser calls these, and stops when one returns false. An array or object is a value, then its
 * contents, then an end. Strings are terminated; a number is its text, which is not. */
bool kiln_gltf_json_on_value(struct gltf_json_builder *builder, gltf_json_type type,
                             const char *text, size_t size);
bool kiln_gltf_json_on_key(struct gltf_json_builder *builder, const char *text, size_t size);
bool kiln_gltf_json_on_end(struct gltf_json_builder *builder, size_t count);

typedef struct gltf_json_error {
    const char *text; /* NULL: the JSON is valid, or the builder stopped the parser */
    size_t offset;
    bool is_at_end;
} gltf_json_error;

enum { GLTF_JSON_BYTES_PER_LEVEL = 8 };

/* Parses terminated text in place. The builder must stop before the nesting outgrows `stack`. */
bool kiln_gltf_json_events(char *text, size_t size, void *stack, size_t stack_size,
                           struct gltf_json_builder *builder, gltf_json_error *error);

#ifdef __cplusplus
}
#endif

#endif
