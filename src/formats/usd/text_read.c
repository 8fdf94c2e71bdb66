/* The statements of a .usda file: prims, properties, variant sets and metadata. */
#include "base/encoding.h"
#include "formats/usd/text_parser.h"

/* An open pair of braces. */
typedef struct scope {
    usd_spec *spec;
    const char *variant_set; /* if not NULL, the braces hold this set's variants */
} scope;

typedef KILN_LIST(scope) scope_stack;

static usd_list_op parse_list_op(usd_parser *p)
{
    static const char *const names[] = {[USD_ADD] = "add",
                                        [USD_PREPEND] = "prepend",
                                        [USD_APPEND] = "append",
                                        [USD_DELETE] = "delete",
                                        [USD_REORDER] = "reorder"};
    kiln_span word = kiln_usd_word(p);
    for (usd_list_op op = USD_ADD; op <= USD_REORDER; op++) {
        if (kiln_span_is(word, names[op])) {
            return op;
        }
    }
    p->at = word.data;
    return USD_EXPLICIT;
}

static bool parse_field(usd_parser *p, usd_spec *spec, usd_list_op op, kiln_span name)
{
    usd_key key = 0;
    while (key < USD_KEY_COUNT && !kiln_span_is(name, kiln_usd_keys[key].text_name)) {
        key++;
    }
    if (key == USD_KEY_COUNT) {
        return kiln_usd_skip_value(p);
    }
    kiln_span type = kiln_span_of(kiln_usd_keys[key].type);
    if (kiln_is_among(type, "arcs paths names")) {
        return kiln_usd_parse_items(p, spec, key, op);
    }
    if (key == USD_VARIANT_SELECTIONS) {
        return kiln_usd_parse_selections(p, spec);
    }
    usd_value value;
    return kiln_usd_parse_value(p, kiln_usd_type_named(type), &value) &&
           (op == USD_DELETE || kiln_usd_set_field(p->layer, spec, key, value));
}

/* Reads the metadata in parentheses, if any come next. */
static bool parse_metadata(usd_parser *p, usd_spec *spec)
{
    if (!kiln_usd_accept(p, '(')) {
        return true;
    }
    while (!kiln_usd_accept(p, ')')) {
        char first = kiln_usd_peek(p);
        bool ok = false;
        if (first == '"' || first == '\'') {
            ok = kiln_usd_skip_value(p);
        } else {
            usd_list_op op = parse_list_op(p);
            kiln_span name = kiln_usd_word(p);
            ok = name.size ? kiln_usd_expect(p, '=') && parse_field(p, spec, op, name)
                           : kiln_usd_unexpected(p, "a metadata field or \")\"");
        }
        if (!ok) {
            return false;
        }
        kiln_usd_accept(p, ';');
    }
    return true;
}

static usd_spec *add_spec(usd_parser *p, usd_spec *owner, usd_path_kind kind, const char *name)
{
    const usd_path *path = kiln_usd_path(p->layer->pool, owner->path, kind, name);
    usd_spec *spec = kiln_usd_add_spec(p->layer, kind == USD_VARIANT ? NULL : owner, path);
    if (spec && !spec->at) {
        spec->at = p->at;
    }
    return spec;
}

static bool parse_assignment(usd_parser *p, usd_spec *spec, kiln_span type, usd_list_op op)
{
    kiln_span part = kiln_usd_accept(p, '.') ? kiln_usd_word(p) : kiln_span_of("");
    if (!kiln_usd_accept(p, '=')) {
        return !part.size || kiln_usd_unexpected(p, "\"=\"");
    }
    if (kiln_span_is(part, "connect")) {
        return kiln_usd_parse_items(p, spec, USD_CONNECTIONS, op);
    }
    if (kiln_span_is(type, "rel")) {
        return part.size ? kiln_usd_skip_value(p) : kiln_usd_parse_items(p, spec, USD_TARGETS, op);
    }
    usd_value value;
    const usd_type *known = kiln_usd_type_named(type);
    if (kiln_span_is(part, "timeSamples")) {
        return kiln_usd_parse_samples(p, known, &value) &&
               kiln_usd_set_field(p->layer, spec, USD_TIME_SAMPLES, value);
    }
    return kiln_usd_parse_value(p, part.size ? NULL : known, &value) &&
           kiln_usd_set_field(p->layer, spec, part.size ? USD_SPLINE : USD_DEFAULT, value);
}

static bool parse_property(usd_parser *p, usd_spec *prim, usd_list_op op, kiln_span type)
{
    while (kiln_is_among(type, "custom uniform varying config")) {
        type = kiln_usd_word(p);
    }
    if (kiln_usd_accept(p, '[') && !kiln_usd_expect(p, ']')) {
        return false;
    }
    kiln_span name = kiln_usd_word(p);
    if (!name.size) {
        return kiln_usd_unexpected(p, "a property's name");
    }
    usd_spec *spec = add_spec(p, prim, USD_PROPERTY, kiln_usd_token(p->layer->pool, name));
    return spec && kiln_usd_set_token(p->layer, spec, USD_TYPE_NAME, type) &&
           parse_assignment(p, spec, type, op) && parse_metadata(p, spec);
}

static bool open_scope(usd_parser *p, scope_stack *scopes, scope opened)
{
    if (scopes->count > p->ctx->limits.depth) {
        return kiln_fail(p->ctx, KILN_ERROR_LIMIT, kiln_usd_place(p->layer, p->at),
                         "prims are nested deeper than the limit of %u", p->ctx->limits.depth);
    }
    return kiln_usd_expect(p, '{') && KILN_APPEND(&p->ctx->scratch, scopes, opened);
}

static bool parse_prim(usd_parser *p, scope_stack *scopes, usd_specifier specifier)
{
    kiln_span type = kiln_usd_word(p);
    const char *name = NULL;
    if (!kiln_usd_string(p, &name)) {
        return false;
    }
    usd_spec *spec = add_spec(p, scopes->items[scopes->count - 1].spec, USD_PRIM, name);
    if (!spec || (type.size && !kiln_usd_set_token(p->layer, spec, USD_TYPE_NAME, type))) {
        return false;
    }
    spec->specifier = specifier;
    return parse_metadata(p, spec) && open_scope(p, scopes, (scope){.spec = spec});
}

static bool parse_variant(usd_parser *p, scope_stack *scopes)
{
    scope set = scopes->items[scopes->count - 1];
    const char *selection = NULL;
    if (!kiln_usd_string(p, &selection)) {
        return false;
    }
    const char *name = kiln_usd_variant_name(p->layer->pool, set.variant_set, selection);
    usd_spec *spec = add_spec(p, set.spec, USD_VARIANT, name);
    return spec && parse_metadata(p, spec) && open_scope(p, scopes, (scope){.spec = spec});
}

static bool parse_statement(usd_parser *p, scope_stack *scopes)
{
    static const char *const specifiers[] = {"def", "over", "class"};
    usd_spec *owner = scopes->items[scopes->count - 1].spec;
    usd_list_op op = parse_list_op(p);
    kiln_span word = kiln_usd_word(p);
    for (usd_specifier specifier = USD_DEF; specifier <= USD_CLASS; specifier++) {
        if (kiln_span_is(word, specifiers[specifier])) {
            return parse_prim(p, scopes, specifier);
        }
    }
    if (op == USD_REORDER && kiln_usd_accept(p, '=')) {
        return kiln_usd_skip_value(p);
    }
    if (!word.size || scopes->count == 1) {
        p->at = word.data;
        return kiln_usd_unexpected(p, scopes->count == 1 ? "\"def\", \"over\" or \"class\""
                                                         : "a prim, a property or \"}\"");
    }
    if (kiln_span_is(word, "variantSet")) {
        scope set = {.spec = owner};
        return kiln_usd_string(p, &set.variant_set) && kiln_usd_expect(p, '=') &&
               open_scope(p, scopes, set);
    }
    return parse_property(p, owner, op, word);
}

bool kiln_usd_parse_text(usd_layer *layer)
{
    kiln_context *ctx = layer->pool->ctx;
    if (!kiln_decode_text(ctx, layer->name, &layer->bytes)) {
        return false;
    }
    if (!kiln_span_starts(kiln_span_trim(layer->bytes), "#usda")) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(layer->name),
                         "is not a USD layer, which starts with \"#usda\" or \"PXR-USDC\"");
    }
    usd_parser p = {.ctx = ctx,
                    .layer = layer,
                    .at = layer->bytes.data,
                    .end = kiln_span_end(layer->bytes),
                    .buffer.arena = &ctx->scratch,
                    .string.arena = &ctx->scratch};
    scope_stack scopes = {0};
    usd_spec *root = layer->specs.items[0];
    bool ok =
        parse_metadata(&p, root) && KILN_APPEND(&ctx->scratch, &scopes, (scope){.spec = root});
    while (ok && (kiln_usd_peek(&p) || scopes.count > 1)) {
        if (scopes.count > 1 && kiln_usd_accept(&p, '}')) {
            scopes.count--;
        } else if (scopes.items[scopes.count - 1].variant_set) {
            ok = parse_variant(&p, &scopes);
        } else if (!kiln_usd_accept(&p, ';')) {
            ok = parse_statement(&p, &scopes);
        }
    }
    return ok;
}
