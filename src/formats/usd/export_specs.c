/* Adding prims, attributes and relationships to the layer that is exported. */
#include "formats/usd/exporter.h"

#include <math.h>

enum { MAX_NAME_LENGTH = 100 };

static void *checked(usd_exporter *e, void *result)
{
    e->failed |= !result;
    return result;
}

void *kiln_usd_alloc(usd_exporter *e, size_t count, size_t size)
{
    return e->failed ? NULL : checked(e, kiln_alloc_zeroed(&e->ctx->scratch, count, size));
}

const char *kiln_usd_identifier(usd_exporter *e, const void *scope, const char *name)
{
    /* The key is the scope and the name. */
    char key[sizeof scope + MAX_NAME_LENGTH + 16];
    char *text = (char *)memcpy(key, &scope, sizeof scope) + sizeof scope;
    size_t length = 0;
    if (!*name || kiln_is_digit(*name)) {
        text[length++] = '_';
    }
    for (; *name && length < MAX_NAME_LENGTH; name++) {
        bool is_letter = kiln_lower(*name) >= 'a' && kiln_lower(*name) <= 'z';
        text[length++] = (char)(is_letter || kiln_is_digit(*name) ? *name : '_');
    }
    for (size_t size = length;;) {
        uint32_t *slot = checked(e, kiln_table_at_copy(&e->ctx->scratch, &e->names,
                                                       (kiln_span){key, sizeof scope + size}));
        if (!slot) {
            return "";
        }
        if (*slot == KILN_NONE) {
            *slot = 0;
            const char *token = kiln_usd_token(&e->pool, (kiln_span){text, size});
            e->failed |= !token;
            return token ? token : "";
        }
        uint32_t *count =
            kiln_table_at(&e->ctx->scratch, &e->names, (kiln_span){key, sizeof scope + length});
        if (!checked(e, count)) {
            return "";
        }
        size = length + (size_t)snprintf(text + length, 16, "_%u", ++*count);
    }
}

static usd_spec *add_spec(usd_exporter *e, usd_spec *owner, usd_path_kind kind, const char *name,
                          kiln_span type)
{
    if (e->failed) {
        return NULL;
    }
    const char *token = kiln_usd_token(&e->pool, kiln_span_of(name));
    usd_spec *spec =
        kiln_usd_add_spec(e->layer, owner, kiln_usd_path(&e->pool, owner->path, kind, token));
    e->failed |= !spec || (type.size && !kiln_usd_set_token(e->layer, spec, USD_TYPE_NAME, type));
    return e->failed ? NULL : spec;
}

usd_spec *kiln_usd_define(usd_exporter *e, usd_spec *parent, const char *type, const char *name)
{
    const char *identifier = kiln_usd_identifier(e, parent, *name ? name : type);
    usd_spec *prim = add_spec(e, parent, USD_PRIM, identifier, kiln_span_of(type));
    if (prim) {
        prim->specifier = USD_DEF;
    }
    if (*name && strcmp(identifier, name) != 0) {
        kiln_usd_set_metadata(e, prim, USD_DISPLAY_NAME, name, 0);
    }
    return prim;
}

static usd_value value_of(const char *type_name, const void *data, size_t count)
{
    const usd_type *type = kiln_usd_type_named(kiln_span_of(type_name));
    return (usd_value){kiln_usd_kind_of(type), type->width, .count = count, .data = data};
}

static void set_field(usd_exporter *e, usd_spec *spec, usd_key key, usd_value value)
{
    e->failed = e->failed || !kiln_usd_set_field(e->layer, spec, key, value);
}

usd_spec *kiln_usd_set(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                       const void *data, size_t count)
{
    bool is_uniform = kiln_span_starts(kiln_span_of(type), "uniform ");
    type += is_uniform ? strlen("uniform ") : 0;
    usd_spec *spec = add_spec(e, prim, USD_PROPERTY, name, kiln_span_of(type));
    if (spec) {
        spec->is_uniform = is_uniform;
    }
    if (data) {
        set_field(e, spec, USD_DEFAULT, value_of(type, data, count));
    }
    return spec;
}

/* Returns a copy of one value in the type's own form. */
static const void *copy_value(usd_exporter *e, const char *type, const char *text,
                              const double *numbers)
{
    const char *space = strchr(type, ' ');
    usd_value value = value_of(space ? space + 1 : type, NULL, 1);
    void *data = kiln_usd_alloc(e, value.width, kiln_usd_scalar_size(value.kind));
    if (data && value.kind == USD_TOKENS) {
        *(const char **)data = kiln_usd_token(&e->pool, kiln_span_of(text));
        e->failed |= !*(const char **)data;
    }
    for (size_t i = 0; data && value.kind != USD_TOKENS && i < value.width; i++) {
        kiln_usd_store(value.kind, data, i, numbers[i]);
    }
    return data;
}

usd_spec *kiln_usd_set_numbers(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                               const double *numbers)
{
    return kiln_usd_set(e, prim, type, name, copy_value(e, type, "", numbers), 1);
}

void kiln_usd_set_text(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                       const char *text)
{
    kiln_usd_set(e, prim, type, name, copy_value(e, type, text, (const double[16]){0}), 1);
}

void kiln_usd_set_metadata(usd_exporter *e, usd_spec *spec, usd_key key, const char *text,
                           double number)
{
    const char *type = kiln_usd_keys[key].type;
    set_field(e, spec, key,
              value_of(type, copy_value(e, type, text, (const double[16]){number}), 1));
}

void *kiln_usd_set_samples(usd_exporter *e, usd_spec *attribute, const float *seconds,
                           size_t sample_count, size_t count)
{
    usd_sample *samples = kiln_usd_alloc(e, sample_count, sizeof *samples);
    if (!samples) {
        return NULL;
    }
    usd_value value =
        value_of(kiln_usd_text_of(kiln_usd_field(attribute, USD_TYPE_NAME), ""), NULL, count);
    size_t size = count * value.width * kiln_usd_scalar_size(value.kind);
    char *data = kiln_usd_alloc(e, sample_count, size);
    for (size_t i = 0; data && i < sample_count; i++) {
        /* A key's time is a float, and lies only near its frame. */
        double time = seconds[i] * e->rate;
        bool is_frame = (float)(round(time) / e->rate) == seconds[i];
        value.data = data + i * size;
        samples[i] = (usd_sample){is_frame ? round(time) : time, .value = value};
    }
    set_field(e, attribute, USD_TIME_SAMPLES,
              (usd_value){USD_SAMPLES, .count = sample_count, .samples = samples});
    return e->failed ? NULL : data;
}

void kiln_usd_append(usd_exporter *e, usd_spec *spec, usd_key key, const usd_spec *target,
                     const char *name)
{
    if (e->failed) {
        return;
    }
    const usd_value *earlier = kiln_usd_field(spec, key);
    size_t count = earlier ? earlier->count : 0;

    /* The list has room up to the next power of two. */
    usd_item *items = earlier ? (usd_item *)earlier->items : NULL;
    if (!(count & (count - 1)) && (items = kiln_usd_alloc(e, 2 * count + 1, sizeof *items)) &&
        count) {
        memcpy(items, earlier->items, count * sizeof *items);
    }
    if (items) {
        bool is_explicit = key == USD_TARGETS || key == USD_CONNECTIONS;
        items[count] = (usd_item){is_explicit ? USD_EXPLICIT : USD_PREPEND, name,
                                  .path = target ? target->path : NULL, .scale = 1};
        set_field(
            e, spec, key,
            (usd_value){USD_ITEMS, .is_explicit = is_explicit, .count = count + 1, .items = items});
    }
}

usd_spec *kiln_usd_relate(usd_exporter *e, usd_spec *prim, const char *name, const usd_spec *target)
{
    usd_spec *relationship = add_spec(e, prim, USD_PROPERTY, name, kiln_span_of(""));
    kiln_usd_append(e, relationship, USD_TARGETS, target, "");
    return relationship;
}
