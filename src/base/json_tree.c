#include "base/json_tree.h"

#include "base/decimal.h"
#include "base/json.h"

#include <stdlib.h>

/* A larger object is followed by its members' addresses in key order, so that looking into it many
 * times cannot take quadratic time. */
enum { MAX_UNSORTED_MEMBERS = 32 };

const char kiln_json_too_deep[] = "the JSON is nested too deeply";

typedef struct kiln_json_builder {
    kiln_arena *arena;
    KILN_LIST(kiln_json) open; /* each unfinished array or object, then its items so far */
    const char *key;
    size_t levels_left;
    const char *fault;
} kiln_json_builder;

static bool check_string(kiln_json_builder *builder, const char *text, size_t size)
{
    if (strlen(text) != size) {
        builder->fault = "A string may not hold \\u0000.";
    }
    return !builder->fault;
}

bool kiln_json_on_key(kiln_json_builder *builder, const char *text, size_t size)
{
    builder->key = text;
    return check_string(builder, text, size);
}

bool kiln_json_on_value(kiln_json_builder *builder, kiln_json_type type, const char *text,
                        size_t size)
{
    if (type >= KILN_JSON_ARRAY && !builder->levels_left--) {
        builder->fault = kiln_json_too_deep;
        return false;
    }
    if (type == KILN_JSON_STRING && !check_string(builder, text, size)) {
        return false;
    }
    kiln_json value = {.key = builder->key, .text = text, .size = (uint32_t)size, .type = type};
    builder->key = NULL;
    return KILN_APPEND(builder->arena, &builder->open, value);
}

static int compare_members(const void *left, const void *right)
{
    const kiln_json *a = *(const kiln_json *const *)left;
    const kiln_json *b = *(const kiln_json *const *)right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a > b) - (a < b);
}

bool kiln_json_on_end(kiln_json_builder *builder, size_t count)
{
    builder->levels_left++;
    builder->open.count -= count;
    kiln_json *container = &builder->open.items[builder->open.count - 1];
    bool is_sorted = container->type == KILN_JSON_OBJECT && count > MAX_UNSORTED_MEMBERS;
    kiln_json *items =
        kiln_alloc(builder->arena, count, sizeof *items + (is_sorted ? sizeof(void *) : 0));
    if (!items) {
        return false;
    }
    container->items = memcpy(items, container + 1, count * sizeof *items);
    container->size = (uint32_t)count;
    if (is_sorted) {
        const kiln_json **sorted = (const kiln_json **)(void *)(items + count);
        for (size_t i = 0; i < count; i++) {
            sorted[i] = &items[i];
        }
        qsort((void *)sorted, count, sizeof(void *), compare_members);
    }
    return true;
}

const kiln_json *kiln_json_parse(kiln_arena *arena, kiln_span text, size_t max_depth,
                                 kiln_json_error *error)
{
    *error = (kiln_json_error){0};
    if (text.size >= UINT32_MAX) {
        error->text = "The text is larger than 4 GiB.";
        return NULL;
    }
    size_t levels = text.size < max_depth ? text.size : max_depth;
    size_t stack_size = (levels + 2) * KILN_JSON_BYTES_PER_LEVEL;
    void *stack = kiln_alloc(arena, stack_size, 1);
    char *copy = kiln_span_copy(arena, text);
    if (!stack || !copy) {
        return NULL;
    }
    kiln_json_builder builder = {.arena = arena, .levels_left = levels};
    bool ok = kiln_json_events(copy, text.size, stack, stack_size, &builder, error);
    const kiln_json *root = ok ? kiln_duplicate(arena, builder.open.items, 1, sizeof *root) : NULL;
    if (builder.fault) {
        error->text = builder.fault;
    }
    KILN_RELEASE_LIST(arena, &builder.open);
    return root;
}

static const kiln_json *find_sorted(const kiln_json *object, const char *key)
{
    const kiln_json *const *sorted =
        (const kiln_json *const *)(const void *)(object->items + object->size);
    size_t low = 0;
    size_t high = object->size;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sorted[middle]->key, key) <= 0) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return strcmp(sorted[low]->key, key) == 0 ? sorted[low] : NULL;
}

const kiln_json *kiln_json_member(const kiln_json *object, const char *key)
{
    size_t count = kiln_json_member_count(object);
    if (count > MAX_UNSORTED_MEMBERS) {
        return find_sorted(object, key);
    }
    while (count--) {
        const kiln_json *member = &object->items[count];
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0) {
            return member;
        }
    }
    return NULL;
}

double kiln_json_number(const kiln_json *json)
{
    enum { MAX_EXACT_DIGITS = 15 };
    if (!kiln_json_is(json, KILN_JSON_NUMBER)) {
        return 0;
    }
    int64_t whole = 0;
    size_t digits = 0;
    while (digits < MAX_EXACT_DIGITS && kiln_is_digit(json->text[digits])) {
        whole = 10 * whole + (json->text[digits++] - '0');
    }
    double value = (double)whole;
    if (digits != json->size) {
        kiln_decimal_to_double(json->text, json->text + json->size, '.', &value);
    }
    return value;
}

kiln_json_walk kiln_json_start_walk(kiln_arena *arena, const kiln_json *root)
{
    return (kiln_json_walk){.arena = arena, .root = root};
}

bool kiln_json_step(kiln_json_walk *walk)
{
    const kiln_json *at = walk->at;
    if (!at) {
        walk->at = walk->root;
        return walk->at != NULL;
    }
    if (at->type >= KILN_JSON_ARRAY && !walk->is_leaving) {
        walk->is_leaving = !at->size;
        walk->at = at->size ? at->items : at;
        walk->failed = at->size && !KILN_APPEND(walk->arena, &walk->parents, at);
        return !walk->failed;
    }
    if (!walk->parents.count) {
        return false;
    }
    const kiln_json *parent = walk->parents.items[walk->parents.count - 1];
    walk->is_leaving = at + 1 == parent->items + parent->size;
    walk->parents.count -= walk->is_leaving;
    walk->at = walk->is_leaving ? parent : at + 1;
    return true;
}

void kiln_json_put(kiln_buffer *out, const char *key, const kiln_json *json)
{
    static const char *const words[] = {"null", "false", "true", "", "", "[", "{"};
    kiln_json_walk walk = kiln_json_start_walk(out->arena, json);
    while (kiln_json_step(&walk)) {
        const kiln_json *at = walk.at;
        const char *name = at == json ? key : at->key;
        if (walk.is_leaving) {
            kiln_put_char(out, at->type == KILN_JSON_ARRAY ? ']' : '}');
        } else if (at->type == KILN_JSON_STRING) {
            kiln_json_string(out, name, at->text);
        } else {
            kiln_json_key(out, name);
            kiln_put_text(out, words[at->type]);
            kiln_put_bytes(out, at->text, at->type == KILN_JSON_NUMBER ? at->size : 0);
        }
    }
    out->failed |= walk.failed;
}
