/* Writes a layer as .usda text. */
#include "formats/usd/layer.h"

static void put_indent(kiln_buffer *text, size_t depth)
{
    kiln_put_char(text, '\n');
    for (size_t i = 0; i < depth && i < 16; i++) {
        kiln_put_text(text, "    ");
    }
}

static void put_quoted(kiln_buffer *text, const char *string)
{
    kiln_put_char(text, '"');
    for (; *string; string++) {
        unsigned char c = (unsigned char)*string;
        if (c < ' ' || c == '"' || c == '\\' || c == 0x7F) {
            const char escape[] = {'\\', (char)('0' + c / 64), (char)('0' + c / 8 % 8),
                                   (char)('0' + c % 8)};
            kiln_put_bytes(text, escape, sizeof escape);
        } else {
            kiln_put_char(text, *string);
        }
    }
    kiln_put_char(text, '"');
}

/* A path that has an @ goes between triple ones, inside which a triple is escaped. */
static void put_asset(kiln_buffer *text, const char *path)
{
    const char *delimiter = strchr(path, '@') ? "@@@" : "@";
    kiln_put_text(text, delimiter);
    while (*path) {
        bool is_triple = strncmp(path, "@@@", 3) == 0;
        kiln_put_text(text, is_triple ? "\\@@" : "");
        path += is_triple ? 2 : 0;
        kiln_put_char(text, *path++);
    }
    kiln_put_text(text, delimiter);
}

static void put_scalar(kiln_buffer *text, const usd_type *type, const usd_value *value,
                       size_t index)
{
    if (value->kind == USD_FLOATS) {
        kiln_put_float(text, value->floats[index]);
    } else if (value->kind == USD_DOUBLES) {
        kiln_put_double(text, value->doubles[index]);
    } else if (value->kind == USD_INTS) {
        kiln_put_integer(text, (uint32_t)value->ints[index]);
    } else if (type->crate_type == CRATE_ASSET) {
        put_asset(text, value->tokens[index]);
    } else {
        put_quoted(text, value->tokens[index]);
    }
}

static void put_element(kiln_buffer *text, const usd_type *type, const usd_value *value,
                        size_t element)
{
    size_t width = type->width;
    for (size_t i = 0; i < width; i++) {
        kiln_put_text(text, i ? ", " : "");
        kiln_put_text(text, width > 1 && i == 0 ? "(" : "");
        kiln_put_text(text, type->rows && i % type->rows == 0 ? "(" : "");
        put_scalar(text, type, value, element * width + (type->is_quaternion ? (i + 3) % 4 : i));
        kiln_put_text(text, type->rows && (i + 1) % type->rows == 0 ? ")" : "");
    }
    kiln_put_text(text, width > 1 ? ")" : "");
}

static void put_value(kiln_buffer *text, const char *type_name, const usd_value *value)
{
    const usd_type *type = kiln_usd_type_named(kiln_span_of(type_name));
    bool is_array = strchr(type_name, '[') != NULL;
    kiln_put_text(text, is_array ? "[" : "");
    for (size_t i = 0; i < value->count; i++) {
        kiln_put_text(text, i ? ", " : "");
        put_element(text, type, value, i);
    }
    kiln_put_text(text, is_array ? "]" : "");
}

static void put_items(kiln_buffer *text, const usd_value *list)
{
    for (size_t i = 0; i < list->count; i++) {
        kiln_put_text(text, i ? ", " : "[");
        if (list->items[i].path) {
            kiln_put_char(text, '<');
            kiln_usd_put_path(text, list->items[i].path);
            kiln_put_char(text, '>');
        } else {
            put_quoted(text, list->items[i].text);
        }
    }
    kiln_put_char(text, ']');
}

static void put_metadata(kiln_buffer *text, const usd_spec *spec, const char *opening, size_t depth)
{
    bool has_any = false;
    for (const usd_field *field = spec->fields; field; field = field->next) {
        const usd_key_info *key = &kiln_usd_keys[field->key];
        if (!*key->text_name) {
            continue;
        }
        kiln_put_text(text, has_any ? "" : opening);
        has_any = true;
        put_indent(text, depth + 1);
        kiln_put_text(text, field->value.kind == USD_ITEMS ? "prepend " : "");
        kiln_put_text(text, key->text_name);
        kiln_put_text(text, " = ");
        if (field->value.kind == USD_ITEMS) {
            put_items(text, &field->value);
        } else {
            put_value(text, key->type, &field->value);
        }
    }
    if (has_any) {
        put_indent(text, depth);
        kiln_put_char(text, ')');
    }
}

static void put_samples(kiln_buffer *text, const char *type, const usd_value *samples, size_t depth)
{
    kiln_put_text(text, ".timeSamples = {");
    for (size_t i = 0; i < samples->count; i++) {
        put_indent(text, depth + 1);
        kiln_put_double(text, samples->samples[i].time);
        kiln_put_text(text, ": ");
        put_value(text, type, &samples->samples[i].value);
        kiln_put_char(text, ',');
    }
    put_indent(text, depth);
    kiln_put_char(text, '}');
}

static void put_declaration(kiln_buffer *text, const usd_spec *spec, const char *type, size_t depth)
{
    put_indent(text, depth);
    kiln_put_text(text, spec->is_uniform ? "uniform " : "");
    kiln_put_text(text, type);
    kiln_put_char(text, ' ');
    kiln_put_text(text, spec->path->name);
}

static void put_property(kiln_buffer *text, const usd_spec *spec, size_t depth)
{
    const char *type = kiln_usd_text_of(kiln_usd_field(spec, USD_TYPE_NAME), "rel");
    const usd_value *value = kiln_usd_field(spec, USD_DEFAULT);
    const usd_value *samples = kiln_usd_field(spec, USD_TIME_SAMPLES);
    const usd_value *connections = kiln_usd_field(spec, USD_CONNECTIONS);
    const usd_value *paths = connections ? connections : kiln_usd_field(spec, USD_TARGETS);
    put_declaration(text, spec, type, depth);
    if (paths) {
        kiln_put_text(text, connections ? ".connect = " : " = ");
        put_items(text, paths);
    } else if (value) {
        kiln_put_text(text, " = ");
        put_value(text, type, value);
    }
    put_metadata(text, spec, " (", depth);
    if (samples) {
        put_declaration(text, spec, type, depth);
        put_samples(text, type, samples, depth);
    }
}

static void open_prim(kiln_buffer *text, const usd_layer *layer, const usd_spec *spec)
{
    size_t depth = spec->path->depth - 1;
    kiln_put_char(text, '\n');
    put_indent(text, depth);
    kiln_put_text(text, "def ");
    kiln_put_text(text, kiln_usd_text_of(kiln_usd_field(spec, USD_TYPE_NAME), ""));
    kiln_put_char(text, ' ');
    put_quoted(text, spec->path->name);
    put_metadata(text, spec, " (", depth);
    put_indent(text, depth);
    kiln_put_char(text, '{');
    for (size_t i = 0; i < spec->properties.count; i++) {
        put_property(text, kiln_usd_find_spec(layer, spec->properties.items[i]), depth + 1);
    }
}

void kiln_usd_write_text(const usd_layer *layer, kiln_buffer *text)
{
    kiln_put_text(text, "#usda 1.0\n");
    put_metadata(text, layer->specs.items[0], "(", 0);

    /* For each open prim, how many of its children have been written. */
    KILN_LIST(size_t) written = {0};
    const usd_spec *spec = layer->specs.items[0];
    text->failed |= !KILN_APPEND(text->arena, &written, 0);
    while (written.count && !text->failed) {
        size_t next = written.items[written.count - 1]++;
        if (next < spec->children.count) {
            spec = kiln_usd_find_spec(layer, spec->children.items[next]);
            open_prim(text, layer, spec);
            text->failed |= !KILN_APPEND(text->arena, &written, 0);
        } else if (--written.count) {
            put_indent(text, written.count - 1);
            kiln_put_char(text, '}');
            spec = kiln_usd_find_spec(layer, spec->path->parent);
        }
    }
    kiln_put_char(text, '\n');
}
