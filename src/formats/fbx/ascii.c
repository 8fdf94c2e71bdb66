/* ASCII FBX. A record is "Name: value, value {children}". Line ends matter only to comments, so
 * values run up to the next name or brace. */
#include "base/numbers.h"
#include "formats/fbx/tree.h"

#include <math.h>

typedef struct ascii_parser {
    fbx_tree *tree;
    kiln_span rest;
} ascii_parser;

static void skip_blanks(kiln_span *rest, bool and_commas)
{
    while (rest->size) {
        char c = rest->data[0];
        if (c == ';') {
            kiln_take_line(rest);
        } else if (kiln_is_space(c) || (and_commas && c == ',')) {
            *rest = kiln_span_from(*rest, 1);
        } else {
            return;
        }
    }
}

static const bool IS_PUNCTUATION[256] = {
    ['"'] = true, [';'] = true, [':'] = true, ['{'] = true, ['}'] = true};

static bool is_in_word(char c)
{
    return !kiln_is_space(c) && c != ',' && !IS_PUNCTUATION[(unsigned char)c];
}

bool kiln_fbx_take_ascii(kiln_span *rest, fbx_value *out)
{
    skip_blanks(rest, true);
    if (!rest->size) {
        return false;
    }
    *out = (fbx_value){.kind = FBX_TEXT};
    if (rest->data[0] == '"') {
        *rest = kiln_span_from(*rest, 1);
        out->text = kiln_take_until(rest, '"');
        return true;
    }
    size_t size = 1;
    while (size < rest->size && rest->data[size] != ',' && rest->data[size] != ';' &&
           !kiln_is_space(rest->data[size])) {
        size++;
    }
    out->text = (kiln_span){rest->data, size};
    *rest = kiln_span_from(*rest, size);
    if (kiln_word_to_integer(out->text, &out->integer) && size < 19) {
        out->kind = FBX_NUMBER;
        out->number = (double)out->integer;
    } else if (kiln_word_to_double(out->text, &out->number, &(bool){false})) {
        out->kind = FBX_NUMBER;
        bool is_whole = kiln_word_to_integer(out->text, &out->integer);
        out->integer =
            is_whole || !(fabs(out->number) < 9e18) ? out->integer : (int64_t)out->number;
    } else if (size == 1) {
        out->kind = FBX_LETTER;
        out->integer = (unsigned char)out->text.data[0];
        out->number = (double)out->integer;
    }
    return true;
}

static kiln_place place_of(const ascii_parser *parser, const char *at)
{
    return kiln_in_text(parser->tree->ctx->name, parser->tree->source, at);
}

/* Takes everything up to a brace, the next record's name, or the end. */
static bool take_values(ascii_parser *parser, kiln_span *out)
{
    const char *start = parser->rest.data;
    const char *end = kiln_span_end(parser->rest);
    const char *at = start;
    for (;;) {
        while (at < end && !IS_PUNCTUATION[(unsigned char)*at]) {
            at++;
        }
        if (at == end || (*at != '"' && *at != ';')) {
            break;
        }
        kiln_span rest = kiln_span_between(at + 1, end);
        if (*at == ';') {
            kiln_take_line(&rest);
        } else if (kiln_span_end(kiln_take_until(&rest, '"')) == end) {
            return kiln_fail(parser->tree->ctx, KILN_ERROR_TRUNCATED, place_of(parser, at),
                             "a string has no closing quote, so the file seems to be cut short");
        }
        at = rest.data;
    }
    for (bool is_name = at < end && *at == ':'; is_name && at > start && is_in_word(at[-1]);) {
        at--;
    }
    *out = kiln_span_between(start, at);
    parser->rest = kiln_span_between(at, end);
    return true;
}

static bool take_name(ascii_parser *parser, kiln_span *name)
{
    kiln_span rest = parser->rest;
    *name = (kiln_span){rest.data, 0};
    while (name->size < rest.size && is_in_word(rest.data[name->size])) {
        name->size++;
    }
    if (!name->size || name->size == rest.size || rest.data[name->size] != ':') {
        kiln_span word = kiln_take_word(&rest);
        kiln_status status = rest.size ? KILN_ERROR_MALFORMED : KILN_ERROR_TRUNCATED;
        return kiln_fail(
            parser->tree->ctx, parser->tree->root.first_child ? status : KILN_ERROR_FORMAT,
            place_of(parser, word.data),
            "found \"%.*s\", but expected an FBX record such as \"Objects:\"", KILN_SHOW(word));
    }
    parser->rest = kiln_span_from(rest, name->size + 1);
    return true;
}

static bool fail_truncated(const ascii_parser *parser, kiln_span inside)
{
    return kiln_fail(parser->tree->ctx, KILN_ERROR_TRUNCATED, place_of(parser, parser->rest.data),
                     "the file is cut short: it ends inside \"%.*s\"", KILN_SHOW(inside));
}

/* Parses a record up to its children. Returns NULL on failure. */
static fbx_record *parse_record(ascii_parser *parser, fbx_record *parent)
{
    fbx_record record = {.parent = parent};
    if (!take_name(parser, &record.name) || !take_values(parser, &record.values)) {
        return NULL;
    }
    if (!parser->rest.size && !kiln_span_trim(record.values).size) {
        fail_truncated(parser, record.name);
        return NULL;
    }
    return kiln_duplicate(&parser->tree->ctx->scratch, &record, 1, sizeof record);
}

static bool take_char(ascii_parser *parser, char wanted)
{
    bool found = parser->rest.size && parser->rest.data[0] == wanted;
    parser->rest = kiln_span_from(parser->rest, found);
    return found;
}

static bool parse_records(ascii_parser *parser)
{
    fbx_record *parent = &parser->tree->root;
    fbx_record **link = &parent->first_child;
    uint32_t depth = 0;
    for (skip_blanks(&parser->rest, false); parser->rest.size; skip_blanks(&parser->rest, false)) {
        if (depth && take_char(parser, '}')) {
            if (!kiln_fbx_index_children(parser->tree, parent)) {
                return false;
            }
            link = &parent->next;
            parent = parent->parent;
            depth--;
            continue;
        }
        fbx_record *record = *link = parse_record(parser, parent);
        if (!record) {
            return false;
        }
        link = &record->next;
        if (take_char(parser, '{')) {
            if (!kiln_fbx_check_depth(parser->tree, record, ++depth)) {
                return false;
            }
            parent = record;
            link = &record->first_child;
        }
    }
    return !depth || fail_truncated(parser, parent->name);
}

/* The first line is a comment such as "; FBX 7.5.0 project file". */
static double version_in_comment(kiln_span source)
{
    const char *at = source.data + strlen("; FBX ");
    bool has_version = kiln_span_starts(source, "; FBX ") && source.size > strlen("; FBX 0.0") &&
                       kiln_is_digit(at[0]) && kiln_is_digit(at[2]);
    return has_version ? 1000 * (at[0] - '0') + 100 * (at[2] - '0') : 7400;
}

bool kiln_fbx_parse_ascii(fbx_tree *tree)
{
    if (!parse_records(&(ascii_parser){tree, tree->source})) {
        return false;
    }
    double version = kiln_fbx_number(tree, kiln_fbx_child(&tree->root, "FBXHeaderExtension"),
                                     "FBXVersion", version_in_comment(tree->source));
    tree->version = (uint32_t)fmin(fmax(version, 0), UINT16_MAX);
    return kiln_fbx_check_commas(tree);
}
