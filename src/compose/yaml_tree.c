#include "compose/yaml_tree.h"

#include "base/encoding.h"
#include "base/numbers.h"
#include "base/table.h"

#include <yaml.h>

/* What a node adds to an expanded size, beside its text. */
enum { NODE_SIZE = 16 };

typedef struct tree_builder {
    tree_file *file;
    kiln_arena *arena;
    KILN_LIST(const char *) lines;
    tree_nodes open, anchored;
    kiln_table anchors;
    uint64_t merged_count; /* of entries */

    /* libyaml counts characters, so the last one that was looked up is remembered. */
    const char *cursor;
    size_t cursor_index;
} tree_builder;

static const char *position_of(tree_builder *b, yaml_mark_t mark)
{
    for (; b->cursor_index < mark.index && *b->cursor; b->cursor_index++) {
        do {
            b->cursor++;
        } while ((*b->cursor & 0xC0) == 0x80);
    }
    for (; b->cursor_index > mark.index; b->cursor_index--) {
        do {
            b->cursor--;
        } while ((*b->cursor & 0xC0) == 0x80);
    }
    return b->cursor;
}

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
    map->items = (tree_nodes){0};
    bool ok = add_entries(b, &arena, &seen, &written, false, map);
    for (size_t i = 0; ok && i < kiln_tree_size(&written); i++) {
        tree_entry entry = kiln_tree_entry(&written, i);
        size_t count = entry.value->kind == TREE_LIST ? entry.value->items.count : 1;
        for (size_t k = 0; ok && strcmp(entry.key->text, "<<") == 0 && k < count; k++) {
            const tree_node *other =
                entry.value->kind == TREE_LIST ? entry.value->items.items[k] : entry.value;
            b->merged_count += kiln_tree_size(other);
            ok = (other->kind == TREE_MAP || refuse(b, entry.key->line, "\"<<\" takes maps")) &&
                 kiln_check_expansion(b->file->ctx, kiln_tree_place(b->file, entry.key),
                                      "the merge keys", 64 * b->merged_count, b->file->text.size) &&
                 add_entries(b, &arena, &seen, other, true, map);
        }
    }
    kiln_arena_free(&arena);
    return ok;
}

/* An anchor counts only once its node is whole, so that no node can contain itself. */
static bool finish_node(tree_builder *b, tree_node *done, tree_node *meant)
{
    kiln_arena *scratch = &b->file->ctx->scratch;
    if (done->anchor) {
        uint32_t *slot = kiln_table_at(scratch, &b->anchors, kiln_span_of(done->anchor));
        if (!slot || !KILN_APPEND(scratch, &b->anchored, done)) {
            return false;
        }
        *slot = (uint32_t)b->anchored.count - 1;
    }
    if (!b->open.count) {
        bool is_second = b->file->root && meant->kind != TREE_NULL;
        b->file->root = b->file->root ? b->file->root : meant;
        return !is_second || refuse(b, done->line, "a second document starts here");
    }
    tree_node *parent = b->open.items[b->open.count - 1];
    uint64_t size = (uint64_t)parent->expanded_size + meant->expanded_size;
    parent->expanded_size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    parent->expanded_depth = parent->expanded_depth > meant->expanded_depth
                                 ? parent->expanded_depth
                                 : meant->expanded_depth + 1;
    return KILN_APPEND(b->arena, &parent->written, done) &&
           KILN_APPEND(b->arena, &parent->items, meant);
}

static tree_node *start_node(tree_builder *b, const yaml_event_t *event, tree_kind kind,
                             const yaml_char_t *anchor)
{
    const char *start = position_of(b, event->start_mark);
    const tree_node node = {
        .kind = kind,
        .line = line_of(b, event->start_mark),
        .text = "",
        .expanded_size = NODE_SIZE,
        .source = kiln_span_between(start, position_of(b, event->end_mark)),
        .anchor = anchor ? kiln_span_copy(b->arena, kiln_span_of((const char *)anchor)) : NULL};
    return anchor && !node.anchor ? NULL : kiln_duplicate(b->arena, &node, 1, sizeof node);
}

/* libyaml puts an empty value in a flow map at the next token. Its colon is a better place. */
static void place_empty_value(const tree_builder *b, tree_node *value)
{
    const tree_node *map = b->open.count ? b->open.items[b->open.count - 1] : NULL;
    if (map && map->kind == TREE_MAP && map->written.count % 2) {
        const char *key_end = kiln_span_end(map->written.items[map->written.count - 1]->source);
        const char *colon = key_end + strspn(key_end, " \t\r\n");
        value->source.data = *colon == ':' ? colon + 1 : key_end;
    }
}

static bool add_scalar(tree_builder *b, const yaml_event_t *event)
{
    kiln_span text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!text.size || kiln_is_among(text, "~ null"));
    tree_node *node =
        start_node(b, event, is_null ? TREE_NULL : TREE_TEXT, event->data.scalar.anchor);
    if (!node || !(node->text = kiln_span_copy(b->arena, text))) {
        return false;
    }
    node->expanded_size += (uint32_t)(text.size < UINT32_MAX / 2 ? text.size : UINT32_MAX / 2);
    node->source = kiln_span_trim(node->source); /* a block scalar includes its last line ends */
    if (!node->source.size) {
        place_empty_value(b, node);
    }
    return finish_node(b, node, node);
}

static bool add_alias(tree_builder *b, const yaml_event_t *event)
{
    const char *name = (const char *)event->data.alias.anchor;
    uint32_t index = kiln_table_get(&b->anchors, kiln_span_of(name));
    if (index >= b->anchored.count) {
        return refuse(b, line_of(b, event->start_mark),
                      "no anchor \"&%.200s\" has ended before this", name);
    }
    tree_node *target = b->anchored.items[index];
    tree_node *alias = start_node(b, event, TREE_ALIAS, NULL);
    if (!alias) {
        return false;
    }
    alias->target = target;
    alias->text = target->text;
    target->first_alias = target->first_alias ? target->first_alias : alias;
    return finish_node(b, alias, target);
}

static bool open_collection(tree_builder *b, const yaml_event_t *event)
{
    kiln_context *ctx = b->file->ctx;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    tree_node *node =
        start_node(b, event, is_map ? TREE_MAP : TREE_LIST,
                   is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor);
    if (!node) {
        return false;
    }
    node->is_flow = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                           : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    node->content = kiln_span_end(node->source);

    /* A list that is not indented below its key starts with its dash already read. */
    node->content -= !is_map && !node->is_flow && *node->content != '-';
    return b->open.count < ctx->limits.depth
               ? KILN_APPEND(&ctx->scratch, &b->open, node)
               : kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_tree_place(b->file, node),
                           "the nesting is past the depth limit of %u", ctx->limits.depth);
}

/* libyaml ends a collection without a closing bracket at the next token, past any comments. */
static bool close_collection(tree_builder *b, const yaml_event_t *event)
{
    tree_node *node = b->open.items[--b->open.count];
    const char *end = position_of(b, event->end_mark);
    if (event->start_mark.index == event->end_mark.index && node->written.count) {
        end = kiln_span_end(node->written.items[node->written.count - 1]->source);
    }
    node->source = kiln_span_between(node->source.data, end);
    return (node->kind != TREE_MAP || resolve_merges(b, node)) && finish_node(b, node, node);
}

static bool take_event(tree_builder *b, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(b, event);
    case YAML_ALIAS_EVENT:
        return add_alias(b, event);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(b, event);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return !b->open.count || close_collection(b, event);
    default:
        return true;
    }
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

bool kiln_tree_decode(kiln_context *ctx, kiln_arena *arena, const char *name, kiln_span bytes,
                      kiln_span *out)
{
    if (!kiln_decode_utf8_text(ctx, name, &bytes)) {
        return false;
    }
    if (memchr(bytes.data, '\0', bytes.size)) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(name),
                         "has a zero byte, and so is not text");
    }
    const char *text = kiln_span_copy(arena, bytes);
    *out = kiln_span_of(text ? text : "");
    return text != NULL;
}

bool kiln_tree_parse(kiln_context *ctx, kiln_arena *arena, kiln_span source, tree_file *out)
{
    const char *text = kiln_span_copy(arena, source);
    tree_builder b = {.file = out, .arena = arena, .cursor = text};
    yaml_parser_t parser;
    bool ok = text && KILN_APPEND(&ctx->scratch, &b.lines, text);
    *out = (tree_file){.ctx = ctx, .text = kiln_span_of(ok ? text : "")};
    for (kiln_span rest = out->text; ok && kiln_take_line(&rest).data && rest.size;) {
        ok = KILN_APPEND(&ctx->scratch, &b.lines, rest.data);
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
