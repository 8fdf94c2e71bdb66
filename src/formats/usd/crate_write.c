/* Writes a layer as a crate file of version 0.8, which every USD since 2019 reads. */
#include "formats/usd/crate.h"

#include <lz4.h>
#include <math.h>

enum { HEADER_SIZE = 88, SECTION_COUNT = 6 };

typedef KILN_LIST(uint32_t) integer_list;

typedef struct crate_writer {
    const usd_layer *layer;
    kiln_arena *arena;
    kiln_buffer *out;
    integer_list strings, field_names, field_sets, spec_paths, spec_sets, spec_types;
    KILN_LIST(uint64_t) field_values;
    struct {
        char name[CRATE_SECTION_NAME_SIZE];
        uint64_t start, size;
    } sections[SECTION_COUNT];
    size_t section_count;
} crate_writer;

static void put_uint(kiln_buffer *out, uint64_t value, size_t size)
{
    kiln_put_bytes(out, &value, size);
}

static void add(crate_writer *w, integer_list *list, size_t value)
{
    w->out->failed |= !KILN_APPEND(w->arena, list, (uint32_t)value);
}

static uint32_t token_index(crate_writer *w, const char *text)
{
    usd_pool *pool = w->layer->pool;
    w->out->failed |= !kiln_usd_token(pool, kiln_span_of(text));
    return kiln_table_get(&pool->token_table, kiln_span_of(text));
}

static uint32_t string_index(crate_writer *w, const char *text)
{
    add(w, &w->strings, token_index(w, text));
    return (uint32_t)w->strings.count - 1;
}

/* Writes the size, a zero for "one chunk", and the LZ4 block. */
static void put_compressed(crate_writer *w, const void *data, size_t size)
{
    int capacity = size <= LZ4_MAX_INPUT_SIZE ? LZ4_compressBound((int)size) : 0;
    char *packed = capacity ? kiln_alloc(w->arena, (size_t)capacity, 1) : NULL;
    if (!packed || w->out->failed) {
        w->out->failed = true;
        return;
    }
    size_t written = (size_t)LZ4_compress_default(size ? data : "", packed, (int)size, capacity);
    put_uint(w->out, written + 1, 8);
    put_uint(w->out, 0, 1);
    kiln_put_bytes(w->out, packed, written);
    kiln_release(w->arena, packed, (size_t)capacity);
}

/* crate_bytes.c describes the encoding. The common difference is always given as 0. */
static void put_integers(crate_writer *w, const uint32_t *integers, size_t count)
{
    size_t size = sizeof(int32_t) + (count + 3) / 4;
    size_t capacity = size + count * sizeof(int32_t);
    char *encoded = kiln_alloc_zeroed(w->arena, capacity, 1);
    if (!encoded || w->out->failed) {
        w->out->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t difference = (int32_t)(integers[i] - (i ? integers[i - 1] : 0));
        int code = (difference != 0) + (difference != (int8_t)difference) +
                   (difference != (int16_t)difference);
        size_t width = code ? (size_t)1 << (code - 1) : 0;
        ((uint8_t *)encoded)[sizeof(int32_t) + i / 4] |= (uint8_t)(code << 2 * (i % 4));
        memcpy(encoded + size, &difference, width);
        size += width;
    }
    put_compressed(w, encoded, size);
    kiln_release(w->arena, encoded, capacity);
}

static uint16_t to_half(float value)
{
    double size = fmin(fabsf(value), 65504);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    long bits = (exponent + 14) * 1024L + lrint(ldexp(size, 10 - exponent));
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

static uint64_t representation(unsigned type, uint64_t flags, uint64_t payload)
{
    return flags | (uint64_t)type << CRATE_PAYLOAD_BITS | payload;
}

/* Aligns the output, and returns the representation of a value that starts there. */
static uint64_t start_value(crate_writer *w, unsigned type, uint64_t flags)
{
    put_uint(w->out, 0, (8 - w->out->bytes.count % 8) % 8);
    return representation(type, flags, w->out->bytes.count);
}

static uint64_t put_typed(crate_writer *w, const char *type_name, const usd_value *value)
{
    const usd_type *type = kiln_usd_type_named(kiln_span_of(type_name));
    bool is_array = strchr(type_name, '[') != NULL;
    if (!is_array && type->width == 1 && type->scalar != USD_DOUBLE) {
        uint32_t bits = 0;
        if (type->scalar != USD_TEXT) {
            memcpy(&bits, value->data, sizeof bits);
        } else {
            bits = (type->crate_type == CRATE_STRING ? string_index
                                                     : token_index)(w, value->tokens[0]);
        }
        return representation(type->crate_type, CRATE_IS_INLINED, bits);
    }
    bool is_compressed = type->scalar == USD_INT32 && value->count >= CRATE_MIN_COMPRESSED_COUNT;
    uint64_t result =
        start_value(w, type->crate_type,
                    (is_array ? CRATE_IS_ARRAY : 0) | (is_compressed ? CRATE_IS_COMPRESSED : 0));
    size_t count = value->count * type->width;
    put_uint(w->out, value->count, is_array ? 8 : 0);
    if (is_compressed) {
        put_integers(w, (const uint32_t *)value->ints, count);
    } else if (type->scalar == USD_TEXT) {
        for (size_t i = 0; i < count; i++) {
            put_uint(w->out, token_index(w, value->tokens[i]), 4);
        }
    } else if (type->scalar == USD_HALF) {
        for (size_t i = 0; i < count; i++) {
            put_uint(w->out, to_half(value->floats[i]), 2);
        }
    } else {
        kiln_put_bytes(w->out, value->data, count * kiln_usd_scalar_size(value->kind));
    }
    return result;
}

/* The values are written first, so both nested parts have no data of their own to skip. */
static uint64_t put_samples(crate_writer *w, const char *type_name, const usd_value *samples)
{
    uint64_t *values = kiln_alloc(w->arena, samples->count, sizeof *values);
    w->out->failed |= !values;
    for (size_t i = 0; values && i < samples->count; i++) {
        values[i] = put_typed(w, type_name, &samples->samples[i].value);
    }
    uint64_t times = start_value(w, CRATE_DOUBLE_VECTOR, 0);
    put_uint(w->out, samples->count, 8);
    for (size_t i = 0; i < samples->count; i++) {
        kiln_put_bytes(w->out, &samples->samples[i].time, sizeof(double));
    }
    uint64_t result = start_value(w, CRATE_TIME_SAMPLES, 0);
    const uint64_t header[] = {8, times, 8, samples->count};
    kiln_put_bytes(w->out, header, sizeof header);
    kiln_put_bytes(w->out, values, samples->count * sizeof *values);
    return result;
}

static uint64_t put_items(crate_writer *w, usd_key key, const usd_value *list)
{
    unsigned type = list->items[0].path ? CRATE_PATH_LIST_OP : CRATE_TOKEN_LIST_OP;
    uint64_t result = start_value(w, key == USD_REFERENCES ? CRATE_REFERENCE_LIST_OP : type, 0);
    put_uint(w->out, list->is_explicit ? 0x03 : 0x20, 1);
    put_uint(w->out, list->count, 8);
    for (size_t i = 0; i < list->count; i++) {
        const usd_item *item = &list->items[i];
        if (key == USD_REFERENCES) {
            put_uint(w->out, string_index(w, item->text), 4);
        }
        put_uint(w->out, item->path ? item->path->index : token_index(w, item->text), 4);
        if (key == USD_REFERENCES) {
            kiln_put_bytes(w->out, (const double[]){item->offset, item->scale}, 2 * sizeof(double));
            put_uint(w->out, 0, 8); /* an empty dictionary */
        }
    }
    return result;
}

static void add_field(crate_writer *w, const char *name, uint64_t value)
{
    add(w, &w->field_sets, w->field_names.count);
    add(w, &w->field_names, token_index(w, name));
    w->out->failed |= !KILN_APPEND(w->arena, &w->field_values, value);
}

static void add_names(crate_writer *w, const char *field, const usd_path_list *paths)
{
    if (paths->count) {
        add_field(w, field, start_value(w, CRATE_TOKEN_VECTOR, 0));
        put_uint(w->out, paths->count, 8);
    }
    for (size_t i = 0; i < paths->count; i++) {
        put_uint(w->out, token_index(w, paths->items[i]->name), 4);
    }
}

static void add_spec(crate_writer *w, const usd_spec *spec)
{
    const char *type_name = kiln_usd_text_of(kiln_usd_field(spec, USD_TYPE_NAME), NULL);
    crate_spec_type type = spec->path->parent ? CRATE_PRIM : CRATE_ROOT;
    if (spec->path->kind == USD_PROPERTY) {
        type = type_name ? CRATE_ATTRIBUTE : CRATE_RELATIONSHIP;
    }
    add(w, &w->spec_paths, spec->path->index);
    add(w, &w->spec_sets, w->field_sets.count);
    add(w, &w->spec_types, type);
    if (type == CRATE_PRIM) {
        add_field(w, "specifier",
                  representation(CRATE_SPECIFIER, CRATE_IS_INLINED, spec->specifier));
    } else if (type == CRATE_RELATIONSHIP || spec->is_uniform) {
        add_field(w, "variability", representation(CRATE_VARIABILITY, CRATE_IS_INLINED, 1));
    }
    for (const usd_field *field = spec->fields; field; field = field->next) {
        const usd_key_info *key = &kiln_usd_keys[field->key];
        uint64_t value = 0;
        if (field->value.kind == USD_ITEMS) {
            value = put_items(w, field->key, &field->value);
        } else if (field->value.kind == USD_SAMPLES) {
            value = put_samples(w, type_name, &field->value);
        } else {
            value = put_typed(w, field->key == USD_DEFAULT ? type_name : key->type, &field->value);
        }
        add_field(w, key->crate_name, value);
    }
    add_names(w, "primChildren", &spec->children);
    add_names(w, "properties", &spec->properties);
    add(w, &w->field_sets, KILN_NONE);
}

/* Ends the current section, and starts the next unless `name` is NULL. */
static void next_section(crate_writer *w, const char *name)
{
    if (w->section_count) {
        w->sections[w->section_count - 1].size =
            w->out->bytes.count - w->sections[w->section_count - 1].start;
    }
    if (name) {
        memcpy(w->sections[w->section_count].name, name, strlen(name));
        w->sections[w->section_count++].start = w->out->bytes.count;
    }
}

static void put_tokens(crate_writer *w)
{
    const usd_pool *pool = w->layer->pool;
    kiln_buffer text = {.arena = w->arena};
    for (size_t i = 0; i < pool->tokens.count; i++) {
        kiln_put_bytes(&text, pool->tokens.items[i], strlen(pool->tokens.items[i]) + 1);
    }
    w->out->failed |= text.failed;
    put_uint(w->out, pool->tokens.count, 8);
    put_uint(w->out, text.bytes.count, 8);
    put_compressed(w, text.bytes.items, text.bytes.count);
}

/* The paths go in depth-first order, in which a path's next sibling follows all its descendants. */
static void put_paths(crate_writer *w)
{
    const usd_pool *pool = w->layer->pool;
    size_t count = pool->paths.count + 1;
    uint32_t *sizes = kiln_alloc_zeroed(w->arena, count, 6 * sizeof *sizes); /* of each subtree */
    if (!sizes) {
        w->out->failed = true;
        return;
    }
    uint32_t *next_places = sizes + count; /* where a path's next child goes */
    uint32_t *ends = sizes + 2 * count;
    uint32_t *columns = sizes + 3 * count;
    for (size_t i = count; --i;) {
        sizes[pool->paths.items[i - 1]->parent->index] += ++sizes[i];
    }
    next_places[0] = 1;
    ends[0] = (uint32_t)count;
    columns[2 * count] = count > 1 ? (uint32_t)-1 : (uint32_t)-2;
    for (uint32_t i = 1; i < count; i++) {
        const usd_path *path = pool->paths.items[i - 1];
        uint32_t place = next_places[path->parent->index];
        uint32_t token = token_index(w, path->name);
        next_places[i] = place + 1;
        next_places[path->parent->index] = ends[i] = place + sizes[i];
        columns[place] = i;
        columns[count + place] = path->kind == USD_PROPERTY ? 0 - token : token;
        if (ends[i] < ends[path->parent->index]) {
            columns[2 * count + place] = sizes[i] > 1 ? sizes[i] : 0;
        } else {
            columns[2 * count + place] = sizes[i] > 1 ? (uint32_t)-1 : (uint32_t)-2;
        }
    }
    put_uint(w->out, count, 8);
    put_uint(w->out, count, 8);
    for (size_t i = 0; i < 3; i++) {
        put_integers(w, columns + i * count, count);
    }
}

static void put_counted(crate_writer *w, const integer_list *list)
{
    put_uint(w->out, list->count, 8);
    put_integers(w, list->items, list->count);
}

void kiln_usd_write_crate(const usd_layer *layer, kiln_buffer *bytes)
{
    crate_writer w = {layer, bytes->arena, .out = bytes};
    const char header[HEADER_SIZE] = CRATE_MAGIC "\0\10";
    kiln_put_bytes(bytes, header, sizeof header);
    for (size_t i = 0; i < layer->specs.count && !bytes->failed; i++) {
        add_spec(&w, layer->specs.items[i]);
    }
    next_section(&w, "TOKENS");
    put_tokens(&w);
    next_section(&w, "STRINGS");
    put_uint(bytes, w.strings.count, 8);
    kiln_put_bytes(bytes, w.strings.items, w.strings.count * sizeof(uint32_t));
    next_section(&w, "FIELDS");
    put_counted(&w, &w.field_names);
    put_compressed(&w, w.field_values.items, w.field_values.count * sizeof(uint64_t));
    next_section(&w, "FIELDSETS");
    put_counted(&w, &w.field_sets);
    next_section(&w, "PATHS");
    put_paths(&w);
    next_section(&w, "SPECS");
    put_counted(&w, &w.spec_paths);
    put_integers(&w, w.spec_sets.items, w.spec_sets.count);
    put_integers(&w, w.spec_types.items, w.spec_types.count);
    next_section(&w, NULL);

    uint64_t contents = bytes->bytes.count;
    put_uint(bytes, SECTION_COUNT, 8);
    kiln_put_bytes(bytes, w.sections, sizeof w.sections);
    if (!bytes->failed) {
        memcpy(bytes->bytes.items + 16, &contents, sizeof contents);
    }
}
