#include "document/yaml_splice.h"

enum { INDENT = 2 };

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static const char *line_start(const yaml_editor *self, const char *at)
{
    while (at > self->file.text.data && !is_line_end(at[-1])) {
        at--;
    }
    return at;
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\r\n");
}

static const char *next_line(const char *at)
{
    at = line_end(at);
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0');
}

static size_t column_of(const yaml_editor *self, const char *at)
{
    return (size_t)(at - line_start(self, at));
}

static bool starts_line(const yaml_editor *self, const char *at)
{
    return strspn(line_start(self, at), " \t") >= column_of(self, at);
}

static const char *skip_spaces_and_comments(const char *at)
{
    for (at += strspn(at, " \t\r\n"); *at == '#'; at += strspn(at, " \t\r\n")) {
        at = line_end(at);
    }
    return at;
}

static size_t entry_size(const tree_node *parent)
{
    return parent->kind == TREE_MAP ? 2 : 1;
}

static const char *entry_end(const tree_node *parent, size_t entry)
{
    return kiln_span_end(parent->written.items[entry + entry_size(parent) - 1]->source);
}

/* In a block collection, an entry starts at its dash, its key, or the "?" before that. */
static const char *entry_start(const tree_node *parent, size_t entry)
{
    if (parent->is_flow) {
        return parent->written.items[entry]->source.data;
    }
    if (entry == 0) {
        return parent->content;
    }
    return skip_spaces_and_comments(entry_end(parent, entry - entry_size(parent)));
}

/* Starts the new text with all that comes before `from`. */
static kiln_buffer text_up_to(yaml_editor *self, const char *from)
{
    kiln_buffer text = {.arena = &self->ctx.scratch};
    kiln_put_bytes(&text, self->file.text.data, (size_t)(from - self->file.text.data));
    return text;
}

static bool resume_at(yaml_editor *self, kiln_buffer *text, const char *to)
{
    kiln_put_text(text, to);
    return yaml_replace_text(self, text);
}

static bool replace(yaml_editor *self, const char *from, const char *to, const char *with)
{
    kiln_buffer text = text_up_to(self, from);
    kiln_put_text(&text, with);
    return resume_at(self, &text, to);
}

static void put_newline(const yaml_editor *self, kiln_buffer *text, size_t indent)
{
    kiln_put_text(text, self->newline);
    for (size_t i = 0; i < indent; i++) {
        kiln_put_char(text, ' ');
    }
}

/* Returns the place after the colon of a map's entry, or NULL if the key has none. */
static const char *after_colon(const tree_node *map, size_t entry)
{
    const char *at = skip_spaces_and_comments(kiln_span_end(map->written.items[entry]->source));
    return *at == ':' ? at + 1 : NULL;
}

bool splice_value(yaml_editor *self, const tree_node *parent, size_t entry, const char *value)
{
    const tree_node *old = parent->written.items[entry + entry_size(parent) - 1];
    const char *from = old->source.data;
    const char *separator = old->source.size ? "" : " ";
    if (parent->kind == TREE_MAP) {
        const char *colon = after_colon(parent, entry);
        bool is_block = old->written.count && !old->is_flow;
        if (!colon && !parent->is_flow) {
            return yaml_refuse(self,
                               "a key that is written with \"?\" and no value cannot be edited");
        }
        from = is_block ? colon : from;
        separator = is_block ? " " : separator;
        separator = colon ? separator : ": ";
    }
    kiln_buffer text = text_up_to(self, from);
    kiln_put_text(&text, separator);
    kiln_put_text(&text, value);
    return resume_at(self, &text, kiln_span_end(old->source));
}

static bool remove_from_flow(yaml_editor *self, const tree_node *parent, size_t entry)
{
    const char *start = entry_start(parent, entry);
    const char *end = entry_end(parent, entry);
    const char *comma = skip_spaces_and_comments(end);
    end = *comma == ',' ? comma + 1 : end;
    const char *rest = end + strspn(end, " \t");
    bool has_own_lines = starts_line(self, start) && (is_line_end(*rest) || *rest == '#');
    const char *from = has_own_lines ? line_start(self, start) : start;
    const char *to = has_own_lines ? next_line(rest) : rest;
    if (*comma == ',' || entry == 0) {
        return replace(self, from, *to == '#' && !has_own_lines ? end : to, "");
    }
    /* The last entry takes the comma before it along. */
    comma = skip_spaces_and_comments(entry_end(parent, entry - entry_size(parent)));
    kiln_buffer text = text_up_to(self, comma);
    if (comma + 1 + strspn(comma + 1, " \t") < from) {
        kiln_put_bytes(&text, comma + 1, (size_t)(from - comma - 1));
    }
    return resume_at(self, &text, has_own_lines ? to : end);
}

bool splice_out(yaml_editor *self, const tree_node *parent, size_t entry)
{
    if (parent->is_flow) {
        return remove_from_flow(self, parent, entry);
    }
    const char *start = entry_start(parent, entry);
    const char *end = entry_end(parent, entry);
    bool is_only = parent->written.count == entry_size(parent);
    if (is_only && (parent->kind == TREE_MAP || !starts_line(self, start))) {
        return replace(self, start, end, parent->kind == TREE_MAP ? "{}" : "[]");
    }
    if (starts_line(self, start)) {
        return replace(self, line_start(self, start), next_line(end), "");
    }
    /* The entry shares its line with a dash, so the next one moves up, unless a comment is between.
     */
    const char *next = entry_start(parent, entry + entry_size(parent));
    return replace(self, start, line_start(self, next) == next_line(end) ? next : line_end(end),
                   "");
}

/* Starts the new text up to where an entry goes that follows the first `count` written nodes. */
static kiln_buffer open_entry(yaml_editor *self, const tree_node *parent, size_t count,
                              const char **resume)
{
    if (count == 0) {
        *resume = parent->content;
        return text_up_to(self, parent->content);
    }
    const char *start = entry_start(parent, count - entry_size(parent));
    const char *end = entry_end(parent, count - entry_size(parent));
    *resume = parent->is_flow ? end : line_end(end);
    kiln_buffer text = text_up_to(self, *resume);
    if (parent->is_flow) {
        kiln_put_text(&text, end[-1] == ':' ? " ," : ",");
    }
    if (parent->is_flow && !starts_line(self, start)) {
        kiln_put_char(&text, ' ');
    } else {
        put_newline(self, &text, column_of(self, start));
    }
    return text;
}

bool splice_key(yaml_editor *self, const tree_node *map, const char *key, const char *value)
{
    const char *resume = NULL;
    kiln_buffer text = open_entry(self, map, map->written.count, &resume);
    kiln_put_yaml_text(&text, key);
    kiln_put_text(&text, *value ? ": " : ":");
    kiln_put_text(&text, value);
    return resume_at(self, &text, resume);
}

static void put_block_item(const yaml_editor *self, kiln_buffer *text, size_t indent,
                           yaml_item item)
{
    if (!item.block) {
        kiln_put_text(text, "- ");
        kiln_put_text(text, item.flow);
        return;
    }
    for (const char *at = item.block; *at; at++) {
        if (*at == '\n') {
            put_newline(self, text, at[1] == '\n' ? 0 : indent);
        } else {
            kiln_put_char(text, *at);
        }
    }
}

bool splice_item(yaml_editor *self, const tree_node *list, size_t count, yaml_item item)
{
    const char *resume = NULL;
    kiln_buffer text = open_entry(self, list, count, &resume);
    if (list->is_flow) {
        kiln_put_text(&text, item.flow);
    } else {
        put_block_item(self, &text, column_of(self, list->content), item);
    }
    return resume_at(self, &text, resume);
}

bool splice_first_item(yaml_editor *self, const tree_node *map, size_t entry, yaml_item item)
{
    const char *colon = after_colon(map, entry);
    const char *end = entry_end(map, entry);
    size_t indent = column_of(self, map->content) + INDENT;
    if (!colon) {
        return yaml_refuse(self, "a key that is written with \"?\" and no value cannot be edited");
    }
    kiln_buffer text = text_up_to(self, colon);
    kiln_put_bytes(&text, end, (size_t)(line_end(end) - end));
    put_newline(self, &text, indent);
    put_block_item(self, &text, indent, item);
    return resume_at(self, &text, line_end(end));
}

bool splice_anchor(yaml_editor *self, const tree_node *node, const char *copy)
{
    const char *anchor = strchr(node->source.data, '&');
    const char *after = anchor + 1 + strlen(node->anchor);
    const kiln_span alias = node->first_alias->source;
    after += strspn(after, " ");
    bool ends_line = is_line_end(*after) && !starts_line(self, anchor) && anchor[-1] == ' ';
    kiln_buffer text = text_up_to(self, anchor - ends_line);
    kiln_put_bytes(&text, after, (size_t)(alias.data - after));
    kiln_put_char(&text, '&');
    kiln_put_text(&text, node->anchor);
    kiln_put_char(&text, ' ');
    kiln_put_text(&text, copy);
    return resume_at(self, &text, kiln_span_end(alias));
}

const char *copy_item_lines(yaml_editor *self, const tree_node *list, size_t entry)
{
    const char *start = entry_start(list, entry);
    const char *end = line_end(entry_end(list, entry));
    if (list->is_flow || !starts_line(self, start)) {
        return NULL;
    }
    kiln_buffer lines = {.arena = &self->ctx.scratch};
    size_t indent = column_of(self, start);
    for (const char *at = line_start(self, start); at < end; at = next_line(at)) {
        size_t spaces = strspn(at, " ");
        at += spaces < indent ? spaces : indent;
        kiln_put_bytes(&lines, at, (size_t)(line_end(at) - at));
        kiln_put_char(&lines, line_end(at) < end ? '\n' : '\0');
    }
    return lines.failed ? NULL : lines.bytes.items;
}
