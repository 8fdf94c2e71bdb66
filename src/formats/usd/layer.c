#include "formats/usd/layer.h"

#include <stdlib.h>

void kiln_usd_start_pool(usd_pool *pool, kiln_context *ctx)
{
    *pool = (usd_pool){
        .ctx = ctx, .root = {.name = "", .plain = &pool->root}, .text.arena = &ctx->scratch};
}

const char *kiln_usd_find_token(const usd_pool *pool, const char *text)
{
    uint32_t index = kiln_table_get(&pool->token_table, kiln_span_of(text));
    return index == KILN_NONE ? NULL : pool->tokens.items[index];
}

/* Adds `key`, which must last, with the index that the next element of a list will have. */
static bool add_key(kiln_arena *arena, kiln_table *table, kiln_span key, size_t count)
{
    uint32_t *slot = kiln_table_at(arena, table, key);
    if (slot) {
        *slot = (uint32_t)count;
    }
    return slot != NULL;
}

const char *kiln_usd_token(usd_pool *pool, kiln_span text)
{
    const char *end = text.size ? memchr(text.data, '\0', text.size) : NULL;
    text = end ? kiln_span_between(text.data, end) : text;
    uint32_t index = kiln_table_get(&pool->token_table, text);
    if (index != KILN_NONE) {
        return pool->tokens.items[index];
    }
    kiln_arena *arena = &pool->ctx->scratch;
    const char *token = kiln_span_copy(arena, text);
    if (!token || !KILN_RESERVE(arena, &pool->tokens, 1) ||
        !add_key(arena, &pool->token_table, (kiln_span){token, text.size}, pool->tokens.count)) {
        return NULL;
    }
    return pool->tokens.items[pool->tokens.count++] = token;
}

const char *kiln_usd_variant_name(usd_pool *pool, const char *set, const char *selection)
{
    kiln_buffer *text = &pool->text;
    text->bytes.count = 0;
    kiln_put_text(text, set);
    kiln_put_char(text, '=');
    kiln_put_text(text, selection);
    return text->failed ? NULL : kiln_usd_token(pool, kiln_buffer_span(text));
}

/* The parent, the name and the kind identify a path. */
static kiln_span key_of(const usd_path *path)
{
    return (kiln_span){(const char *)path, offsetof(usd_path, depth)};
}

const usd_path *kiln_usd_find_path(const usd_pool *pool, const usd_path *parent, usd_path_kind kind,
                                   const char *name)
{
    const usd_path wanted = {.parent = parent, .name = name, .kind = kind};
    uint32_t index = kiln_table_get(&pool->path_table, key_of(&wanted));
    return index == KILN_NONE ? NULL : pool->paths.items[index];
}

const usd_path *kiln_usd_path(usd_pool *pool, const usd_path *parent, usd_path_kind kind,
                              const char *name)
{
    const usd_path *known = kiln_usd_find_path(pool, parent, kind, name);
    if (known || !parent || !name) {
        return known;
    }
    kiln_arena *arena = &pool->ctx->scratch;
    usd_path *path = kiln_alloc(arena, 1, sizeof *path);
    if (!path) {
        return NULL;
    }
    *path = (usd_path){parent, name, kind, parent->depth + (kind == USD_PRIM), .plain = path};
    if (kind == USD_VARIANT) {
        path->plain = parent->plain;
    } else if (parent->plain != parent) {
        path->plain = kiln_usd_path(pool, parent->plain, kind, name);
    }
    if (!path->plain || !KILN_RESERVE(arena, &pool->paths, 1) ||
        !add_key(arena, &pool->path_table, key_of(path), pool->paths.count)) {
        return NULL;
    }
    pool->paths.items[pool->paths.count++] = path;
    path->index = (uint32_t)pool->paths.count;
    return path;
}

void kiln_usd_put_path(kiln_buffer *text, const usd_path *path)
{
    size_t size = 0;
    for (const usd_path *at = path->plain; at->parent; at = at->parent) {
        size += 1 + strlen(at->name);
    }
    for (size_t i = 0; i < size || i == 0; i++) {
        kiln_put_char(text, '/');
    }
    /* The names are known from the last to the first, so they are filled in backwards. */
    size_t end = text->bytes.count;
    for (const usd_path *at = path->plain; !text->failed && at->parent; at = at->parent) {
        size_t length = strlen(at->name);
        end -= length + 1;
        text->bytes.items[end] = at->kind == USD_PROPERTY ? '.' : '/';
        memcpy(text->bytes.items + end + 1, at->name, length);
    }
}

const char *kiln_usd_path_text(usd_pool *pool, const usd_path *path)
{
    kiln_buffer *text = &pool->text;
    text->bytes.count = 0;
    kiln_usd_put_path(text, path);
    kiln_put_char(text, '\0');
    return text->failed ? "" : text->bytes.items;
}

usd_layer *kiln_usd_create_layer(usd_pool *pool, const char *name)
{
    usd_layer *layer = kiln_alloc(&pool->ctx->scratch, 1, sizeof *layer);
    if (!layer) {
        return NULL;
    }
    *layer = (usd_layer){.pool = pool, .name = name};
    return kiln_usd_add_spec(layer, NULL, &pool->root) ? layer : NULL;
}

static kiln_span key_of_pointer(const usd_path *const *path)
{
    return (kiln_span){(const char *)path, sizeof(const usd_path *)};
}

usd_spec *kiln_usd_find_spec(const usd_layer *layer, const usd_path *path)
{
    uint32_t index = path ? kiln_table_get(&layer->spec_table, key_of_pointer(&path)) : KILN_NONE;
    return index < layer->specs.count ? layer->specs.items[index] : NULL;
}

usd_spec *kiln_usd_add_spec(usd_layer *layer, usd_spec *owner, const usd_path *path)
{
    usd_spec *spec = kiln_usd_find_spec(layer, path);
    if (spec || !path) {
        return spec;
    }
    kiln_arena *arena = &layer->pool->ctx->scratch;
    spec = kiln_alloc(arena, 1, sizeof *spec);
    if (!spec || !KILN_RESERVE(arena, &layer->specs, 1)) {
        return NULL;
    }
    *spec = (usd_spec){.path = path, .specifier = USD_OVER};
    if (!add_key(arena, &layer->spec_table, key_of_pointer(&spec->path), layer->specs.count)) {
        return NULL;
    }
    layer->specs.items[layer->specs.count++] = spec;
    if (owner &&
        !KILN_APPEND(arena, path->kind == USD_PRIM ? &owner->children : &owner->properties, path)) {
        return NULL;
    }
    return spec;
}

const usd_value *kiln_usd_field(const usd_spec *spec, usd_key key)
{
    for (const usd_field *field = spec ? spec->fields : NULL; field; field = field->next) {
        if (field->key == key) {
            return &field->value;
        }
    }
    return NULL;
}

bool kiln_usd_set_field(usd_layer *layer, usd_spec *spec, usd_key key, usd_value value)
{
    usd_field **link = &spec->fields;
    while (*link && (*link)->key != key) {
        link = &(*link)->next;
    }
    if (!*link && !(*link = kiln_alloc_zeroed(&layer->pool->ctx->scratch, 1, sizeof **link))) {
        return false;
    }
    (*link)->key = key;
    (*link)->value = value;
    return true;
}

bool kiln_usd_set_token(usd_layer *layer, usd_spec *spec, usd_key key, kiln_span text)
{
    const char **token = kiln_alloc(&layer->pool->ctx->scratch, 1, sizeof *token);
    if (!token || !(*token = kiln_usd_token(layer->pool, text))) {
        return false;
    }
    return kiln_usd_set_field(layer, spec, key,
                              (usd_value){USD_TOKENS, .width = 1, .count = 1, .tokens = token});
}

const char *kiln_usd_text_of(const usd_value *value, const char *fallback)
{
    return value && value->kind == USD_TOKENS && value->count ? value->tokens[0] : fallback;
}

double kiln_usd_number_of(const usd_value *value, double fallback)
{
    return value && kiln_usd_is_numeric(value) && value->count ? kiln_usd_number(value, 0)
                                                               : fallback;
}

kiln_place kiln_usd_place(const usd_layer *layer, const char *at)
{
    if (!at) {
        return kiln_in_file(layer->name);
    }
    return (layer->is_binary ? kiln_in_bytes : kiln_in_text)(layer->name, layer->bytes, at);
}

static int by_time(const void *left, const void *right)
{
    const usd_sample *a = left;
    const usd_sample *b = right;
    if (a->time != b->time) {
        return a->time < b->time ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

size_t kiln_usd_sort_samples(usd_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        samples[i].order = i;
    }
    if (count) {
        qsort(samples, count, sizeof *samples, by_time);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        kept -= kept && samples[kept - 1].time == samples[i].time;
        samples[kept++] = samples[i];
    }
    return kept;
}
