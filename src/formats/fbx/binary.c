/* Binary FBX. A record holds its end offset, the count and size of its values, its name, the
 * values, and its children followed by a null record. Every offset and size is checked here. */
#include "formats/fbx/tree.h"

#include <math.h>

enum { BYTE_ORDER_OFFSET = 22, HEADER_SIZE = 27, FIRST_WIDE_VERSION = 7500 };

bool kiln_fbx_is_binary(kiln_span bytes)
{
    return kiln_span_starts(bytes, "Kaydara FBX Binary");
}

static inline uint64_t read_unsigned(const fbx_tree *tree, const char *bytes, size_t size)
{
    uint64_t value = 0;
    if (size == sizeof(uint32_t)) { /* a constant size is one instruction */
        memcpy(&value, bytes, sizeof(uint32_t));
    } else if (size == sizeof value) {
        memcpy(&value, bytes, sizeof value);
    } else {
        memcpy(&value, bytes, size);
    }
    return tree->is_big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

size_t kiln_fbx_element_size(char element)
{
    static const uint8_t sizes[256] = {
        ['b'] = 1, ['c'] = 1, ['z'] = 1, ['y'] = 2, ['i'] = 4, ['f'] = 4, ['l'] = 8, ['d'] = 8,
        ['B'] = 1, ['C'] = 1, ['Z'] = 1, ['Y'] = 2, ['I'] = 4, ['F'] = 4, ['L'] = 8, ['D'] = 8};
    return sizes[(unsigned char)element];
}

void kiln_fbx_read_scalar(const fbx_tree *tree, char element, const char *bytes, fbx_value *out)
{
    size_t size = kiln_fbx_element_size(element);
    uint64_t bits = read_unsigned(tree, bytes, size);
    element = kiln_lower(element);
    out->kind = element == 'c' && bits >= 'A' ? FBX_LETTER : FBX_NUMBER;
    if (element == 'f' || element == 'd') {
        float single = 0;
        memcpy(&single, &bits, sizeof single);
        memcpy(&out->number, &bits, sizeof out->number);
        out->number = element == 'f' ? single : out->number;
        out->integer = fabs(out->number) < 9e18 ? (int64_t)out->number : 0;
    } else {
        size_t unused = 64 - 8 * size;
        out->integer = (int64_t)(bits << unused) >> unused;
        out->number = (double)out->integer;
    }
}

static bool is_text(char code)
{
    return code == 'S' || code == 'R';
}

static bool is_array(char code)
{
    return code >= 'a' && code <= 'z';
}

/* A value is a type code, a fixed-size part, and then the payload of a string or array. Returns the
 * payload, whose `data` is NULL if the value does not fit in `rest`. `rest` must not be empty. */
KILN_INLINED kiln_span measure(const fbx_tree *tree, kiln_span rest)
{
    char code = rest.data[0];
    size_t fixed = is_text(code) ? 4 : kiln_fbx_element_size(code);
    fixed = fixed && is_array(code) ? 12 : fixed;
    if (!fixed || fixed >= rest.size) {
        return (kiln_span){0};
    }
    const char *bytes = rest.data + 1 + fixed;
    size_t size = is_text(code) || is_array(code) ? (uint32_t)read_unsigned(tree, bytes - 4, 4) : 0;
    return (kiln_span){size < rest.size - fixed ? bytes : NULL, size};
}

bool kiln_fbx_take_binary(const fbx_tree *tree, kiln_span *rest, fbx_value *out)
{
    kiln_span bytes = rest->size ? measure(tree, *rest) : (kiln_span){0};
    if (!bytes.data) {
        return false;
    }
    char code = rest->data[0];
    const char *body = rest->data + 1;
    *out =
        (fbx_value){.kind = is_text(code) ? FBX_TEXT : FBX_ARRAY, .text = bytes, .element = code};
    if (is_array(code)) {
        out->integer = (int64_t)read_unsigned(tree, body, 4);
        out->is_deflated = read_unsigned(tree, body + 4, 4) != 0;
    } else if (!is_text(code)) {
        kiln_fbx_read_scalar(tree, code, body, out);
    }
    *rest = kiln_span_between(kiln_span_end(bytes), kiln_span_end(*rest));
    return true;
}

static kiln_place place_at(const fbx_tree *tree, size_t offset)
{
    return kiln_in_bytes(tree->ctx->name, tree->source, tree->source.data + offset);
}

static bool fail_truncated(const fbx_tree *tree, size_t offset, uint64_t wanted_end)
{
    return kiln_fail(tree->ctx, KILN_ERROR_TRUNCATED, place_at(tree, offset),
                     "a record reaches to byte %llu, but the file is cut short at %zu",
                     (unsigned long long)wanted_end, tree->source.size);
}

static bool check_values(const fbx_tree *tree, const fbx_record *record)
{
    for (kiln_span rest = record->values; rest.size;) {
        kiln_span bytes = measure(tree, rest);
        if (!bytes.data) {
            return kiln_fail(tree->ctx, KILN_ERROR_MALFORMED,
                             place_at(tree, (size_t)(rest.data - tree->source.data)),
                             "a value of \"%.*s\" has an unknown type, or does not fit in the %zu "
                             "bytes that remain",
                             KILN_SHOW(record->name), rest.size);
        }
        rest = kiln_span_between(kiln_span_end(bytes), kiln_span_end(rest));
    }
    return true;
}

typedef struct binary_parser {
    fbx_tree *tree;
    size_t field_size; /* of the three numbers in a record's header */
    size_t header_size;
    size_t offset;
    fbx_record *parent;
    size_t parent_end;
    fbx_record **link; /* receives the next record */
    uint32_t depth;
} binary_parser;

static size_t stored_end(const binary_parser *parser, const fbx_record *record)
{
    return (size_t)read_unsigned(parser->tree, record->name.data - parser->header_size,
                                 parser->field_size);
}

/* Where the record's children must end. If its end offset is 0, an ancestor bounds them. */
static size_t end_of(const binary_parser *parser, const fbx_record *record)
{
    for (; record->parent; record = record->parent) {
        if (stored_end(parser, record)) {
            return stored_end(parser, record);
        }
    }
    return parser->tree->source.size;
}

static bool close_parent(binary_parser *parser)
{
    fbx_record *closed = parser->parent;
    if (stored_end(parser, closed)) {
        parser->offset = parser->parent_end;
    }
    parser->parent = closed->parent;
    parser->parent_end = end_of(parser, closed->parent);
    parser->link = &closed->next;
    parser->depth--;
    return kiln_fbx_index_children(parser->tree, closed);
}

static bool is_null_record(const binary_parser *parser, size_t offset)
{
    static const char zeros[3 * sizeof(uint64_t) + 1] = {0};
    return parser->parent_end - offset >= parser->header_size &&
           memcmp(parser->tree->source.data + offset, zeros, parser->header_size) == 0;
}

/* Some exporters leave a record's end offset at 0. Nothing then says whether the next record is its
 * child or its sibling, so this goes by the kinds of record that have children. */
static bool expects_children(const binary_parser *parser, const fbx_record *record)
{
    static const char containers[] =
        "FBXHeaderExtension CreationTimeStamp OtherFlags SceneInfo MetaData GlobalSettings "
        "Documents Document Definitions ObjectType PropertyTemplate Properties70 Properties60 "
        "Objects Connections Takes Take Model Channel Layer PoseNode Shape Pre-Extrapolation "
        "Post-Extrapolation";
    bool is_followed_by_null = is_null_record(parser, parser->offset);
    bool parent_needs_it =
        parser->depth && stored_end(parser, parser->parent) == parser->offset + parser->header_size;
    if (parser->offset == parser->parent_end || (is_followed_by_null && parent_needs_it)) {
        return false;
    }
    return kiln_is_among(record->name, containers) ||
           kiln_span_starts(record->name, "LayerElement") ||
           kiln_span_is(parser->parent->name, "Objects") ||
           (!record->values.size && is_followed_by_null);
}

/* Parses a record up to its children, and makes it the parent if it has any. */
static bool parse_record(binary_parser *parser, bool *is_null)
{
    fbx_tree *tree = parser->tree;
    size_t offset = parser->offset;
    const char *header = tree->source.data + offset;
    if (tree->source.size - offset < parser->header_size) {
        return fail_truncated(tree, offset, offset + parser->header_size);
    }
    uint64_t end = read_unsigned(tree, header, parser->field_size);
    uint64_t value_size = read_unsigned(tree, header + 2 * parser->field_size, parser->field_size);
    size_t name_size = (unsigned char)header[parser->header_size - 1];
    size_t values = offset + parser->header_size + name_size;
    *is_null = !end && !name_size;
    if (*is_null) {
        parser->offset = values;
        return true;
    }
    bool has_end = end != 0;
    if (!has_end) {
        end = value_size <= tree->source.size ? values + value_size : UINT64_MAX;
    }
    if (end > parser->parent_end && (!parser->depth || (!has_end && end > tree->source.size))) {
        return fail_truncated(tree, offset, end);
    }
    if (end > parser->parent_end || end < values || value_size > end - values) {
        return kiln_fail(
            tree->ctx, KILN_ERROR_MALFORMED, place_at(tree, offset),
            "a record has %llu bytes of values and ends at byte %llu, but must hold them "
            "and end by byte %zu",
            (unsigned long long)value_size, (unsigned long long)end, parser->parent_end);
    }
    fbx_record *record = *parser->link = kiln_alloc(&tree->ctx->scratch, 1, sizeof *record);
    if (!record) {
        return false;
    }
    *record = (fbx_record){.name = {header + parser->header_size, name_size},
                           .values = {tree->source.data + values, (size_t)value_size},
                           .parent = parser->parent};
    parser->offset = values + record->values.size;
    parser->link = &record->next;
    if (has_end ? parser->offset < end : expects_children(parser, record)) {
        parser->parent = record;
        parser->parent_end = has_end ? (size_t)end : parser->parent_end;
        parser->link = &record->first_child;
        parser->depth++;
    }
    return check_values(tree, record) &&
           (parser->parent != record || kiln_fbx_check_depth(tree, record, parser->depth));
}

/* Children end at a null record or at their parent's end. The file must end with a null record. */
static bool parse_records(binary_parser *parser)
{
    for (;;) {
        bool is_list_end = parser->depth && parser->offset >= parser->parent_end;
        if (!is_list_end && !parse_record(parser, &is_list_end)) {
            return false;
        }
        if (is_list_end && !parser->depth) {
            return true;
        }
        if (is_list_end && !close_parent(parser)) {
            return false;
        }
    }
}

bool kiln_fbx_parse_binary(fbx_tree *tree)
{
    if (tree->source.size < HEADER_SIZE) {
        return fail_truncated(tree, 0, HEADER_SIZE);
    }
    tree->is_binary = true;
    tree->is_big_endian = tree->source.data[BYTE_ORDER_OFFSET] != 0;
    tree->version = (uint32_t)read_unsigned(tree, tree->source.data + BYTE_ORDER_OFFSET + 1, 4);
    size_t field_size = tree->version >= FIRST_WIDE_VERSION ? 8 : 4;
    return parse_records(&(binary_parser){
        .tree = tree,
        .field_size = field_size,
        .header_size = 3 * field_size + 1,
        .offset = HEADER_SIZE,
        .parent = &tree->root,
        .parent_end = tree->source.size,
        .link = &tree->root.first_child,
    });
}
