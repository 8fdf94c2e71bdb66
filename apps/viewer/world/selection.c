/* The selection is a path into the text, so it outlasts reloads and does not depend on indices. */
#include "document/diff.h"
#include "world/world.h"

const kiln_entity *entity_at(const world *self, uint32_t entity)
{
    return entity == KILN_NONE ? NULL : &self->outline->entities.items[entity];
}

const kiln_entity *selected_entity(const world *self)
{
    return entity_at(self, self->selected);
}

yaml_path path_of_entity(const kiln_outline *outline, uint32_t entity)
{
    yaml_path path = {0};
    for (; entity != KILN_NONE && !path.is_too_long;
         entity = outline->entities.items[entity].parent) {
        const kiln_entity *each = &outline->entities.items[entity];
        yaml_path steps = PATH_OF(each->parent == KILN_NONE ? "entities" : "children");
        steps = each->part ? PATH_OF("parts", each->part) : path_with_index(&steps, each->index);
        path = path_joined(&steps, &path);
    }
    return path;
}

void select_entity(world *self, uint32_t entity, uint32_t node)
{
    self->selection = path_of_entity(self->outline, entity);
    self->selected = entity;
    self->selected_node = node;
    self->has_preview = false;
    self->revision++;
}

static uint32_t find_child(const world *self, uint32_t parent, yaml_step step)
{
    uint32_t end = parent == KILN_NONE ? (uint32_t)self->outline->entities.count
                                       : entity_at(self, parent)->end;
    for (uint32_t i = parent + 1; i < end; i = entity_at(self, i)->end) {
        const kiln_entity *each = entity_at(self, i);
        if (step.key ? each->part && strcmp(each->part, step.key) == 0
                     : !each->part && each->index == step.index) {
            return i;
        }
    }
    return KILN_NONE;
}

void resolve_selection(world *self)
{
    yaml_step list;
    yaml_step step;
    size_t offset = 0;
    self->selected = KILN_NONE;
    while (!self->selection.is_too_long && path_next(&self->selection, &offset, &list) &&
           path_next(&self->selection, &offset, &step)) {
        self->selected = find_child(self, self->selected, step);
        if (self->selected == KILN_NONE) {
            return;
        }
    }
}

typedef struct line_search {
    const char *line;
    size_t skipped; /* entities that start on the line before the one that is sought */
    const tree_node *sought;
    yaml_path found;
} line_search;

/* Visits the entities that are written below `map`, and counts those that start on the line. It
 * stops at `sought`, or if that is NULL after `skipped` of them. */
static bool search_line(line_search *search, const tree_node *map, size_t *count, bool is_root)
{
    const char *key = is_root ? "entities" : "children";
    const tree_node *list = kiln_tree_get(map, key);
    bool is_here = list && list->kind == TREE_LIST && list->source.data >= map->source.data;
    for (uint32_t i = 0; is_here && i < list->written.count; i++) {
        const tree_node *item = list->written.items[i];
        bool is_found = item->line == search->line &&
                        (search->sought ? item == search->sought : *count == search->skipped);
        *count += !is_found && item->line == search->line;
        if (is_found || search_line(search, item, count, false)) {
            yaml_path steps = PATH_OF(key);
            steps = path_with_index(&steps, i);
            search->found = path_joined(&steps, &search->found);
            return true;
        }
    }
    return false;
}

/* The deepest item of the path that is written in place, and the rest of the path after it. */
static const tree_node *find_written_item(const tree_node *node, const yaml_path *path,
                                          yaml_path *rest)
{
    const tree_node *item = NULL;
    yaml_step key;
    yaml_step step;
    for (size_t offset = 0;
         path_next(path, &offset, &key) && path_next(path, &offset, &step) && !step.key;) {
        const tree_node *list = yaml_child(node, key);
        if (!yaml_child(list, step) || list->source.data < node->source.data) {
            break;
        }
        item = node = list->written.items[step.index];
        rest->size = path->size - offset;
        memcpy(rest->steps, path->steps + offset, rest->size);
    }
    return item;
}

static yaml_path follow_item(yaml_editor *before, const yaml_editor *after, const yaml_path *path)
{
    yaml_path rest = {0};
    size_t count = 0;
    line_search old = {.sought = find_written_item(before->file.root, path, &rest)};
    if (!old.sought) {
        return *path;
    }
    old.line = old.sought->line;
    search_line(&old, before->file.root, &count, true);
    line_search new = {.skipped = count};
    new.line = follow_line(&before->ctx.scratch, before->file.text, after->file.text, old.line);
    count = 0;
    return search_line(&new, after->file.root, &count, true) ? path_joined(&new.found, &rest)
                                                             : (yaml_path){0};
}

/* While the text is broken, the selection goes on describing the text of the scene on screen. */
yaml_path follow_selection(world *self, kiln_span text)
{
    yaml_path path = path_of_entity(self->outline, self->selected);
    if (!path.size) {
        return path;
    }
    yaml_editor before;
    yaml_editor after;
    bool ok = yaml_start(&before, "", self->outline->text);
    if (yaml_start(&after, "", text) && ok) {
        path = follow_item(&before, &after, &path);
    }
    yaml_finish(&before, NULL);
    yaml_finish(&after, NULL);
    return path;
}

uint32_t selected_transform_node(const world *self)
{
    if (self->selected == KILN_NONE) {
        return KILN_NONE;
    }
    return self->selected_node == KILN_NONE ? selected_entity(self)->node : self->selected_node;
}

void select_by_click(world *self, uint32_t entity)
{
    uint32_t chosen = entity;
    while (chosen != KILN_NONE && entity_at(self, chosen)->part) {
        const uint32_t parent = entity_at(self, chosen)->parent;
        if (self->selected >= parent && self->selected < entity_at(self, parent)->end &&
            self->selected != entity) {
            break;
        }
        chosen = parent;
    }
    select_entity(self, chosen, KILN_NONE);
}
