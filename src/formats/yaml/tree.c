#include "formats/yaml/tree.h"

#include "base/encoding.h"
#include "base/numbers.h"
#include "base/table.h"

#include <yaml.h>

typedef struct open_node {
    tree_node *node;
    const char *anchor; /* may be NULL */
} open_node;

typedef struct tree_builder {
    tree_file *file;
    kiln_arena *arena;
    KILN_LIST(const char *) lines;
    KILN_LIST(open_node) open;
    KILN_LIST(tree_node *) anchored;
    kiln_table anchors;
} tree_builder;

static const char *line_of(const tree_builder *b, yaml_mark_t mark)
{
    return b->lines.items[mark.line < b->lines.count ? mark.line : b->lines.count - 1];
}

#define refuse(b, line, ...)                                                                       \
    kiln_fail((b)->file->ctx, KILN_ERROR_MALFORMED,                                                \
              kiln_in_text((b)->file->ctx->name, (b)->file->text, line), __VA_ARGS__)

/* Adds those of the entries whose keys are new. Without `merges`, all must be. */
static bool add_entries(tree_builder *b, kiln_arena *arena, kiln_table *seen, const tree_node *from,
                        bool merges, tree_node *to)
{
    for (size_t i = 0; i < kiln_tree_size(from); i++) {
        tree_node *key = from->items.items[2 * i];
        if (key->kind == TREE_LIST || key->kind == TREE_MAP) {
            return refuse(b, key->line, "a key must be a word");
        }
        uint32_t *known = kiln_table_at(arena, seen, kiln_span_of(key->text));
        if (known && *known != KILN_NONE && !merges) {
            return refuse(b, key->line, "the key \"%.200s\" is given twice", key->text);
        }
        if (!known || (*known == KILN_NONE && strcmp(key->text, "<<") != 0 &&
                       !(KILN_APPEND(b->arena, &to->items, key) &&
                         KILN_APPEND(b->arena, &to->items, from->items.items[2 * i + 1])))) {
            return false;
        }
        *known = 0;
    }
    return true;
}

static bool resolve_merges(tree_builder *b, tree_node *map)
{
    const tree_node written = *map;
    kiln_arena arena = {.budget = b->arena->budget};
    kiln_table seen = {0};
    *map = (tree_node){TREE_MAP, written.line, "", {0}};
    bool ok = add_entries(b, &arena, &seen, &written, false, map);
    for (size_t i = 0; ok && i < kiln_tree_size(&written); i++) {
        tree_entry entry = kiln_tree_entry(&written, i);
        size_t count = entry.value->kind == TREE_LIST ? entry.value->items.count : 1;
        for (size_t k = 0; ok && strcmp(entry.key->text, "<<") == 0 && k < count; k++) {
            const tree_node *other =
                entry.value->kind == TREE_LIST ? entry.value->items.items[k] : entry.value;
            ok = other->kind == TREE_MAP ? add_entries(b, &arena, &seen, other, true, map)
                                         : refuse(b, entry.key->line, "\"<<\" takes maps");
        }
    }
    kiln_arena_free(&arena);
    return ok;
}

/* An anchor counts only once its node is whole, so that no node can contain itself. */
static bool finish_node(tree_builder *b, open_node done)
{
    uint32_t *slot =
        done.anchor ? kiln_table_at(b->arena, &b->anchors, kiln_span_of(done.anchor)) : NULL;
    if (slot) {
        *slot = (uint32_t)b->anchored.count;
    }
    if (done.anchor && !(slot && KILN_APPEND(b->arena, &b->anchored, done.node))) {
        return false;
    }
    if (b->open.count) {
        return KILN_APPEND(b->arena, &b->open.items[b->open.count - 1].node->items, done.node);
    }
    bool is_second = b->file->root && done.node->kind != TREE_NULL;
    b->file->root = b->file->root ? b->file->root : done.node;
    return !is_second || refuse(b, done.node->line, "a second document starts here");
}

static bool start_node(tree_builder *b, const yaml_event_t *event, tree_kind kind,
                       const yaml_char_t *anchor, open_node *out)
{
    const tree_node node = {kind, line_of(b, event->start_mark), "", {0}};
    out->node = kiln_duplicate(b->arena, &node, 1, sizeof node);
    out->anchor = anchor ? kiln_span_copy(b->arena, kiln_span_of((const char *)anchor)) : NULL;
    return out->node && (!anchor || out->anchor);
}

static bool add_scalar(tree_builder *b, const yaml_event_t *event)
{
    kiln_span text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!text.size || kiln_is_among(text, "~ null"));
    open_node scalar;
    return start_node(b, event, is_null ? TREE_NULL : TREE_TEXT, event->data.scalar.anchor,
                      &scalar) &&
           (scalar.node->text = kiln_span_copy(b->arena, text)) && finish_node(b, scalar);
}

static bool open_collection(tree_builder *b, const yaml_event_t *event)
{
    kiln_context *ctx = b->file->ctx;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    open_node opened;
    if (!start_node(b, event, is_map ? TREE_MAP : TREE_LIST,
                    is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor,
                    &opened)) {
        return false;
    }
    return b->open.count < ctx->limits.depth
               ? KILN_APPEND(b->arena, &b->open, opened)
               : kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_tree_place(b->file, opened.node),
                           "the nesting is past the depth limit of %u", ctx->limits.depth);
}

static bool take_event(tree_builder *b, const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT) {
        return add_scalar(b, event);
    }
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
        return open_collection(b, event);
    }
    if (event->type == YAML_ALIAS_EVENT) {
        const char *name = (const char *)event->data.alias.anchor;
        uint32_t index = kiln_table_get(&b->anchors, kiln_span_of(name));
        return index < b->anchored.count
                   ? finish_node(b, (open_node){b->anchored.items[index], NULL})
                   : refuse(b, line_of(b, event->start_mark),
                            "no anchor \"&%.200s\" has ended before this", name);
    }
    if (b->open.count &&
        (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)) {
        open_node done = b->open.items[--b->open.count];
        return (done.node->kind != TREE_MAP || resolve_merges(b, done.node)) &&
               finish_node(b, done);
    }
    return true;
}

/* These two mistakes break the syntax only lines later. Returns where one is, or NULL. */
static const char *find_common_mistake(kiln_span text, const char **advice)
{
    const char *version = kiln_span_find(text, "meshkiln:");
    if (version && kiln_is_digit(version[strlen("meshkiln:")])) {
        *advice = "a colon needs a space after it";
        return version;
    }
    while (text.size) {
        kiln_span line = kiln_take_line(&text);
        kiln_span code = kiln_span_trim(kiln_take_until(&line, '#'));
        if (code.size && code.data[code.size - 1] == ':' && kiln_span_find(code, "{") &&
            line.size && kiln_hex_digit(*line.data) >= 0) {
            *advice = "a colour needs quotes, as in \"#ff8800\", since # starts a comment";
            return code.data;
        }
    }
    return NULL;
}

static bool report_syntax(const tree_builder *b, const yaml_parser_t *parser)
{
    const tree_file *file = b->file;
    if (parser->error == YAML_MEMORY_ERROR) {
        return false;
    }
    const char *at = parser->error == YAML_READER_ERROR && parser->problem_offset < file->text.size
                         ? file->text.data + parser->problem_offset
                         : line_of(b, parser->problem_mark);
    kiln_place place = kiln_in_text(file->ctx->name, file->text, at);
    if (at[strspn(at, " ")] == '\t') {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place,
                         "the line is indented with a tab, and YAML allows only spaces");
    }
    const char *advice = NULL;
    const char *mistake = find_common_mistake(file->text, &advice);
    if (mistake && mistake <= at) {
        return refuse(b, mistake, "%s", advice);
    }
    if (!parser->context) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place, "is not valid YAML: %s",
                         parser->problem);
    }
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place,
                     "is not valid YAML: %s, %s from line %zu", parser->problem, parser->context,
                     parser->context_mark.line + 1);
}

bool kiln_tree_parse(kiln_context *ctx, kiln_span bytes, tree_file *out)
{
    *out = (tree_file){.ctx = ctx};
    bool is_decoded = kiln_decode_text(ctx, ctx->name, &bytes);
    if (is_decoded && memchr(bytes.data, '\0', bytes.size)) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name),
                         "has a zero byte, and so is not text");
    }
    const char *text = is_decoded ? kiln_copy_as_utf8(&ctx->scratch, bytes) : NULL;
    tree_builder b = {.file = out, .arena = &ctx->scratch};
    yaml_parser_t parser;
    bool ok = text && KILN_APPEND(b.arena, &b.lines, text);
    out->text = kiln_span_of(ok ? text : "");
    for (kiln_span rest = out->text; ok && kiln_take_line(&rest).data && rest.size;) {
        ok = KILN_APPEND(b.arena, &b.lines, rest.data);
    }
    if (!ok || !yaml_parser_initialize(&parser)) {
        return false;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, out->text.size);
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) ? take_event(&b, &event)
                                                : report_syntax(&b, &parser);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}
