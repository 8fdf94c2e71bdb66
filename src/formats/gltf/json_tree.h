/* Parsed JSON, as a read-only tree in an arena. Every function accepts NULL for a missing value. */
#ifndef KILN_FORMATS_GLTF_JSON_TREE_H
#define KILN_FORMATS_GLTF_JSON_TREE_H

#include "base/buffer.h"
#include "formats/gltf/json_events.h"

/* A number stays text until it is used, so that one which is passed on keeps all its digits. */
typedef struct gltf_json {
    const char *key; /* NULL unless it is a member of an object */
    union {
        const char *text;
        const struct gltf_json *items;
    };
    uint32_t size; /* of the text, or the number of items */
    gltf_json_type type;
} gltf_json;

/* `text` is UTF-8. Returns NULL with `error->text` set if it is invalid or nested past `max_depth`,
 * and with `error->text` NULL without memory. */
const gltf_json *kiln_gltf_json_parse(kiln_arena *arena, kiln_span text, size_t max_depth,
                                      gltf_json_error *error);

extern const char kiln_gltf_json_too_deep[]; /* the `error->text` for the depth limit */

/* The last member with this key, or NULL. */
const gltf_json *kiln_gltf_json_member(const gltf_json *object, const char *key);

/* 0 for anything but a number. */
double kiln_gltf_json_number(const gltf_json *json);

/* Visits a value and all that it holds, without recursion. An array or object is visited twice: the
 * second time, after its items, with `is_leaving` set. */
typedef struct gltf_json_walk {
    const gltf_json *at;
    bool is_leaving;
    bool failed; /* for lack of memory */
    const gltf_json *root;
    kiln_arena *arena;
    KILN_LIST(const gltf_json *) parents;
} gltf_json_walk;

gltf_json_walk kiln_gltf_json_walk(kiln_arena *arena, const gltf_json *root);
bool kiln_gltf_json_step(gltf_json_walk *walk);

/* Writes the value without spaces, as the functions of base/json.h do. */
void kiln_gltf_json_put(kiln_buffer *out, const char *key, const gltf_json *json);

static inline bool gltf_json_is(const gltf_json *json, gltf_json_type type)
{
    return json && json->type == type;
}

static inline size_t gltf_json_length(const gltf_json *array)
{
    return gltf_json_is(array, GLTF_JSON_ARRAY) ? array->size : 0;
}

static inline size_t gltf_json_member_count(const gltf_json *object)
{
    return gltf_json_is(object, GLTF_JSON_OBJECT) ? object->size : 0;
}

static inline const gltf_json *gltf_json_at(const gltf_json *array, size_t index)
{
    return index < gltf_json_length(array) ? &array->items[index] : NULL;
}

/* "" for anything but a string. */
static inline const char *gltf_json_string(const gltf_json *json)
{
    return gltf_json_is(json, GLTF_JSON_STRING) ? json->text : "";
}

#endif
