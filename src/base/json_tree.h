/* Parsed JSON, as a read-only tree in an arena. Every function accepts NULL for a missing value. */
#ifndef KILN_BASE_JSON_TREE_H
#define KILN_BASE_JSON_TREE_H

#include "base/buffer.h"
#include "base/json_events.h"

/* A number stays text until it is used, so that one which is passed on keeps all its digits. */
typedef struct kiln_json {
    const char *key; /* NULL unless it is a member of an object */
    union {
        const char *text;
        const struct kiln_json *items;
    };
    uint32_t size; /* of the text, or the number of items */
    kiln_json_type type;
} kiln_json;

/* `text` is UTF-8. Returns NULL with `error->text` set if it is invalid or nested past `max_depth`,
 * and with `error->text` NULL without memory. */
const kiln_json *kiln_json_parse(kiln_arena *arena, kiln_span text, size_t max_depth,
                                 kiln_json_error *error);

extern const char kiln_json_too_deep[]; /* the `error->text` for the depth limit */

/* The last member with this key, or NULL. */
const kiln_json *kiln_json_member(const kiln_json *object, const char *key);

/* 0 for anything but a number. */
double kiln_json_number(const kiln_json *json);

/* Visits a value and all that it holds, without recursion. An array or object is visited twice: the
 * second time, after its items, with `is_leaving` set. */
typedef struct kiln_json_walk {
    const kiln_json *at;
    bool is_leaving;
    bool failed; /* for lack of memory */
    const kiln_json *root;
    kiln_arena *arena;
    KILN_LIST(const kiln_json *) parents;
} kiln_json_walk;

kiln_json_walk kiln_json_start_walk(kiln_arena *arena, const kiln_json *root);
bool kiln_json_step(kiln_json_walk *walk);

/* Writes the value without spaces, as the functions of base/json.h do. */
void kiln_json_put(kiln_buffer *out, const char *key, const kiln_json *json);

static inline bool kiln_json_is(const kiln_json *json, kiln_json_type type)
{
    return json && json->type == type;
}

static inline size_t kiln_json_length(const kiln_json *array)
{
    return array && array->type == KILN_JSON_ARRAY ? array->size : 0;
}

static inline size_t kiln_json_member_count(const kiln_json *object)
{
    return object && object->type == KILN_JSON_OBJECT ? object->size : 0;
}

static inline const kiln_json *kiln_json_at(const kiln_json *array, size_t index)
{
    return array && index < kiln_json_length(array) ? &array->items[index] : NULL;
}

/* "" for anything but a string. */
static inline const char *kiln_json_text(const kiln_json *json)
{
    return json && json->type == KILN_JSON_STRING ? json->text : "";
}

#endif
