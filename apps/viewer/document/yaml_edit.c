#include "document/yaml_splice.h"

/* Aliases can make a short text stand for an enormous value. */
enum { MAX_COPY_SIZE = 16 << 20, NO_ENTRY = -1 };

static bool parse(yaml_editor *self, kiln_span text)
{
    self->failed =
        self->failed || !kiln_tree_parse(&self->ctx, &self->ctx.scratch, text, &self->file);
    if (!self->failed && (!self->file.root || self->file.root->kind != TREE_MAP)) {
        yaml_refuse(self, "is not a map of keys and values");
    }
    return !self->failed;
}

bool yaml_start(yaml_editor *self, const char *name, kiln_span text)
{
    const kiln_limits limits = kiln_limits_with_defaults(&(kiln_limits){0});
    const char *lf = memchr(text.data, '\n', text.size);
    *self = (yaml_editor){.budget.limit = limits.memory, .newline = "\n"};
    if (memchr(text.data, '\r', lf ? (size_t)(lf - text.data) : text.size)) {
        self->newline = lf ? "\r\n" : "\r";
    }
    kiln_context_start(&self->ctx, name, limits, &self->budget);
    return parse(self, text);
}

bool yaml_finish(yaml_editor *self, kiln_error *err)
{
    return kiln_context_finish(&self->ctx, !self->failed, err);
}

bool yaml_refuse(yaml_editor *self, const char *message)
{
    kiln_set_error(&self->ctx, KILN_ERROR_INVALID, kiln_in_file(self->ctx.name), "%s", message);
    self->failed = true;
    return false;
}

bool yaml_replace_text(yaml_editor *self, const kiln_buffer *text)
{
    self->failed |= text->failed;
    return parse(self, kiln_buffer_span(text));
}

static const char *finish_value(yaml_editor *self, kiln_buffer *value)
{
    kiln_put_char(value, '\0');
    self->failed |= value->failed;
    return self->failed ? NULL : value->bytes.items;
}

static void put_flow(kiln_buffer *out, const tree_node *node)
{
    if (node->kind == TREE_NULL || node->kind == TREE_TEXT) {
        (node->kind == TREE_NULL ? kiln_put_text : kiln_put_yaml_text)(
            out, node->kind == TREE_NULL ? "null" : node->text);
        return;
    }
    kiln_put_char(out, node->kind == TREE_MAP ? '{' : '[');
    for (size_t i = 0; i < node->items.count; i++) {
        if (i > 0) {
            kiln_put_text(out, node->kind == TREE_MAP && i % 2 ? ": " : ", ");
        }
        put_flow(out, node->items.items[i]);
    }
    kiln_put_char(out, node->kind == TREE_MAP ? '}' : ']');
}

const char *yaml_flow(yaml_editor *self, const tree_node *node)
{
    kiln_buffer value = {.arena = &self->ctx.scratch};
    if (node->expanded_size > MAX_COPY_SIZE || node->expanded_depth > self->ctx.limits.depth) {
        yaml_refuse(self, "the edit would copy a value that its aliases make too large");
        return NULL;
    }
    put_flow(&value, node);
    return finish_value(self, &value);
}

const char *yaml_string(yaml_editor *self, const char *text)
{
    kiln_buffer value = {.arena = &self->ctx.scratch};
    kiln_put_yaml_text(&value, text);
    return finish_value(self, &value);
}

const char *yaml_numbers(yaml_editor *self, const double *values, size_t count)
{
    kiln_buffer value = {.arena = &self->ctx.scratch};
    kiln_put_yaml_numbers(&value, values, count);
    return finish_value(self, &value);
}

static ptrdiff_t find_entry(const tree_node *parent, yaml_step step)
{
    if (!step.key) {
        return parent->kind == TREE_LIST && step.index < parent->written.count
                   ? (ptrdiff_t)step.index
                   : NO_ENTRY;
    }
    for (size_t i = 0; parent->kind == TREE_MAP && i < parent->written.count; i += 2) {
        if (strcmp(parent->written.items[i]->text, step.key) == 0) {
            return (ptrdiff_t)i;
        }
    }
    return NO_ENTRY;
}

static const tree_node *value_at(const tree_node *parent, ptrdiff_t entry)
{
    return parent->written.items[entry + (parent->kind == TREE_MAP)];
}

static bool release_anchor(yaml_editor *self, const tree_node *node)
{
    const char *copy = yaml_flow(self, node);
    return copy && splice_anchor(self, node, copy);
}

/* Returns the node, or one below it, that an alias refers to; or NULL. */
static const tree_node *find_shared(const tree_node *node)
{
    if (node->first_alias) {
        return node;
    }
    const tree_node *found = NULL;
    for (size_t i = 0; !found && i < node->written.count; i++) {
        found = find_shared(node->written.items[i]);
    }
    return found;
}

/* What must replace a written value before `next` can be a step into it; or NULL if it will do. */
static const char *replacement_for(yaml_editor *self, const tree_node *value, yaml_step next)
{
    const tree_kind wanted = next.key ? TREE_MAP : TREE_LIST;
    const tree_node *meant = value->target ? value->target : value;
    if (meant->kind != wanted) {
        return next.key ? "{}" : "[]";
    }
    if (value->target && wanted == TREE_MAP) {
        return kiln_format_text(&self->ctx.scratch, "{<<: *%s}", meant->anchor);
    }
    bool lacks_braces = value->is_flow && wanted == TREE_MAP && value->content[-1] != '{';
    return value->target || lacks_braces ? yaml_flow(self, meant) : NULL;
}

/* Returns the collection that holds the path's last step, if that is written in place and not
 * shared. Otherwise it makes one change towards that, and returns NULL. */
static const tree_node *try_to_own_parent(yaml_editor *self, const yaml_path *path)
{
    const tree_node *node = self->file.root;
    yaml_step step = {0};
    yaml_step next;
    size_t offset = 0;
    for (path_next(path, &offset, &step); node && path_next(path, &offset, &next); step = next) {
        ptrdiff_t entry = find_entry(node, step);
        if (entry == NO_ENTRY) {
            const tree_node *merged = yaml_child(node, step);
            const char *value = merged ? yaml_flow(self, merged) : "null";
            if (!step.key) {
                yaml_refuse(self, "the entity is no longer in the file");
            } else if (value) {
                splice_key(self, node, step.key, value);
            }
            return NULL;
        }
        const tree_node *value = value_at(node, entry);
        const char *replacement = replacement_for(self, value, next);
        const tree_node *shared = replacement || value->first_alias ? find_shared(value) : NULL;
        self->failed |= value->target && !replacement;
        if (shared) {
            release_anchor(self, shared);
            return NULL;
        }
        if (replacement || self->failed) {
            self->failed = !replacement || !splice_value(self, node, (size_t)entry, replacement);
            return NULL;
        }
        node = value;
    }
    return node;
}

/* Also frees the value itself of anchors, so that it can be replaced. NULL after a failure. */
static const tree_node *own_parent(yaml_editor *self, const yaml_path *path, ptrdiff_t *entry)
{
    yaml_step last;
    path_parent(path, &last);
    if (path->is_too_long) {
        yaml_refuse(self, "the entity is nested too deeply to be edited here");
    }
    while (!self->failed) {
        const tree_node *parent = try_to_own_parent(self, path);
        if (!parent) {
            continue;
        }
        *entry = find_entry(parent, last);
        const tree_node *shared = *entry == NO_ENTRY ? NULL : find_shared(value_at(parent, *entry));
        if (!shared && *entry != NO_ENTRY) {
            shared = find_shared(parent->written.items[*entry]);
        }
        if (!shared) {
            return parent;
        }
        release_anchor(self, shared);
    }
    return NULL;
}

bool yaml_set(yaml_editor *self, const yaml_path *path, const char *value)
{
    yaml_step last;
    ptrdiff_t entry = NO_ENTRY;
    self->failed |= !value;
    const tree_node *parent = value ? own_parent(self, path, &entry) : NULL;
    path_parent(path, &last);
    if (!parent) {
        return false;
    }
    if (entry != NO_ENTRY) {
        return splice_value(self, parent, (size_t)entry, value);
    }
    return last.key ? splice_key(self, parent, last.key, value)
                    : yaml_refuse(self, "the entity is no longer in the file");
}

/* A key that "<<" brings can only be removed once the merged keys are written out. */
static bool write_out_merges(yaml_editor *self, const yaml_path *path)
{
    const yaml_path map = path_parent(path, NULL);
    const yaml_path merge = path_with_key(&map, "<<");
    const tree_node *whole = yaml_find(self->file.root, &map);
    ptrdiff_t entry = NO_ENTRY;
    for (size_t i = 0; i < kiln_tree_size(whole); i++) {
        const tree_entry each = kiln_tree_entry(whole, i);
        const yaml_path key = path_with_key(&map, each.key->text);
        if (find_entry(whole, (yaml_step){.key = each.key->text}) == NO_ENTRY &&
            !yaml_set(self, &key, yaml_flow(self, each.value))) {
            return false;
        }
    }
    const tree_node *parent = own_parent(self, &merge, &entry);
    return parent && entry != NO_ENTRY && splice_out(self, parent, (size_t)entry);
}

bool yaml_remove(yaml_editor *self, const yaml_path *path)
{
    while (!self->failed && yaml_find(self->file.root, path)) {
        ptrdiff_t entry = NO_ENTRY;
        yaml_step last;
        const tree_node *parent = own_parent(self, path, &entry);
        path_parent(path, &last);
        if (!parent || (entry == NO_ENTRY ? !write_out_merges(self, path)
                                          : !splice_out(self, parent, (size_t)entry))) {
            return false;
        }
        if (!last.key) {
            break; /* the next item has taken its index */
        }
    }
    return !self->failed;
}

/* An empty list in a block map becomes a block list, since that reads better as it grows. */
static bool insert_first(yaml_editor *self, const yaml_path *list, yaml_item item)
{
    ptrdiff_t entry = NO_ENTRY;
    const char *value = kiln_format_text(&self->ctx.scratch, "[%s]", item.flow);
    const tree_node *map = own_parent(self, list, &entry);
    if (!map || map->is_flow || map->kind != TREE_MAP) {
        return yaml_set(self, list, value);
    }
    if (entry == NO_ENTRY &&
        (!yaml_set(self, list, "") || !(map = own_parent(self, list, &entry)))) {
        return false;
    }
    return splice_first_item(self, map, (size_t)entry, item);
}

bool yaml_insert(yaml_editor *self, const yaml_path *list, uint32_t index, yaml_item item)
{
    self->failed |= !item.flow;
    if (self->failed) {
        return false;
    }
    const tree_node *items = yaml_find(self->file.root, list);
    if (!items || items->kind != TREE_LIST || !items->items.count) {
        return insert_first(self, list, item);
    }
    const yaml_path end = path_with_index(list, KILN_NONE);
    items = own_parent(self, &end, &(ptrdiff_t){0});
    return items &&
           splice_item(self, items, index < items->written.count ? index + 1 : items->written.count,
                       item);
}

static bool has_links(const tree_node *node, bool counts_aliases)
{
    bool found = node->anchor || (counts_aliases && node->target);
    for (size_t i = 0; !found && i < node->written.count; i++) {
        found = has_links(node->written.items[i], counts_aliases);
    }
    return found;
}

bool yaml_copy_item(yaml_editor *self, const yaml_path *path, bool stays_in_place, yaml_item *out)
{
    yaml_step last;
    const yaml_path parent = path_parent(path, &last);
    const tree_node *list = self->failed ? NULL : yaml_find(self->file.root, &parent);
    const tree_node *item = yaml_child(list, last);
    if (!list || !item || last.key) {
        return yaml_refuse(self, "the entity is no longer in the file");
    }
    *out = (yaml_item){.flow = yaml_flow(self, item)};
    const tree_node *written = list->written.items[last.index];

    /* A list that is reached through an alias is copied before the insertion, away from its
     * anchors. */
    const yaml_path holder = path_parent(&parent, NULL);
    stays_in_place &= !list->anchor && !yaml_find(self->file.root, &holder)->anchor;
    if (!has_links(written, !stays_in_place)) {
        out->block = copy_item_lines(self, list, last.index);
    }
    return out->flow != NULL;
}
