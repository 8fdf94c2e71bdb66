/* The tree of entities, with their models' nodes below them. */
#include "panels/panels.h"

/* An entity, or if `node` is not KILN_NONE a node of its model. */
typedef struct outline_row {
    uint32_t entity, node;
    unsigned depth;
    bool has_children;
    uint64_t key; /* stays the same across reloads, and tells whether the row is open */
} outline_row;

typedef struct row_builder {
    viewer *viewer;
    kiln_arena arena;
    KILN_LIST(outline_row) rows;
    bool reveals; /* opens the rows above the selection */
} row_builder;

static size_t find_open_row(const outline_state *state, uint64_t key)
{
    size_t i = 0;
    while (i < state->open_rows.count && state->open_rows.items[i] != key) {
        i++;
    }
    return i;
}

static bool is_open(const viewer *self, uint64_t key)
{
    return find_open_row(&self->outline, key) < self->outline.open_rows.count;
}

static void toggle_row(viewer *self, uint64_t key)
{
    outline_state *state = &self->outline;
    if (is_open(self, key)) {
        const size_t index = find_open_row(state, key);
        state->open_rows.items[index] = state->open_rows.items[--state->open_rows.count];
    } else if (!KILN_APPEND(&self->arena, &state->open_rows, key)) {
        post_notice(&self->world, "meshkiln: out of memory");
    }
}

static uint64_t child_key(uint64_t parent, uint64_t number, const char *name)
{
    const uint64_t parts[] = {parent, number, kiln_hash(name, strlen(name))};
    return kiln_hash(parts, sizeof parts);
}

static bool has_node_rows(const kiln_entity *entity)
{
    return entity->node_count > 1 || (entity->node_count && entity->first_node != entity->node);
}

/* `parent` is the entity's own node for the model's roots. */
static void add_node_rows(row_builder *b, outline_row above, uint32_t parent)
{
    const world *all = &b->viewer->world;
    const kiln_entity *entity = entity_at(all, above.entity);
    const uint32_t end = entity->first_node + entity->node_count;
    for (uint32_t n = parent < entity->first_node ? entity->first_node : parent + 1; n < end; n++) {
        const uint32_t own_parent = all->scene->nodes[n].parent;
        if (own_parent != parent &&
            !(own_parent < entity->first_node && parent < entity->first_node)) {
            continue;
        }
        outline_row row = {above.entity, n, above.depth + 1, false,
                           child_key(above.key, n - entity->first_node, "node")};
        for (uint32_t k = n + 1; !row.has_children && k < end; k++) {
            row.has_children = all->scene->nodes[k].parent == n;
        }
        if (KILN_APPEND(&b->arena, &b->rows, row) && is_open(b->viewer, row.key)) {
            add_node_rows(b, row, n);
        }
    }
}

static void add_entity_rows(row_builder *b, uint32_t first, uint32_t end, unsigned depth,
                            uint64_t key)
{
    const world *all = &b->viewer->world;
    for (uint32_t i = first; i < end; i = entity_at(all, i)->end) {
        const kiln_entity *entity = entity_at(all, i);
        const outline_row row = {i, KILN_NONE, depth, entity->end > i + 1 || has_node_rows(entity),
                                 child_key(key, entity->index, entity->part ? entity->part : "")};
        if (b->reveals && all->selected > i && all->selected < entity->end &&
            !is_open(b->viewer, row.key)) {
            toggle_row(b->viewer, row.key);
        }
        if (KILN_APPEND(&b->arena, &b->rows, row) && row.has_children &&
            is_open(b->viewer, row.key)) {
            add_entity_rows(b, i + 1, entity->end, depth + 1, row.key);
            if (has_node_rows(entity)) {
                add_node_rows(b, row, entity->node);
            }
        }
    }
}

static const char *note_of(const kiln_entity *entity, const char *name)
{
    static const char *const kinds[] = {"prefab", "light", "camera", "sound"};
    const tree_node *joint = kiln_tree_get(entity->keys, "joint");
    for (size_t i = 0; !joint && i < KILN_COUNT_OF(kinds); i++) {
        if (kiln_tree_get(entity->keys, kinds[i])) {
            return strcmp(kinds[i], name) == 0 ? "" : kinds[i];
        }
    }
    return joint ? joint->text : "";
}

static bool is_selected(const world *all, const outline_row *row)
{
    return row->entity == all->selected && row->node == all->selected_node;
}

/* Dropping an entity on a node of a model attaches it there. Returns whether the scene has changed.
 */
static bool draw_row(viewer *self, const outline_row *row)
{
    world *all = &self->world;
    const kiln_entity *entity = entity_at(all, row->entity);
    const uint32_t node = row->node == KILN_NONE ? entity->node : row->node;
    const char *name = all->scene->nodes[node].name;
    const ui_row shown = {.id = node,
                          .depth = row->depth,
                          .text = *name ? name : "(no name)",
                          .note = row->node == KILN_NONE ? note_of(entity, name) : "",
                          .is_selected = is_selected(all, row),
                          .is_faint =
                              row->node != KILN_NONE || !kiln_is_node_shown(all->scene, node),
                          .has_children = row->has_children,
                          .is_open = is_open(self, row->key),
                          .can_drag = row->node == KILN_NONE};
    uint32_t dragged = 0;
    const ui_row_event event = ui_tree_row(&shown, &dragged);
    if (event == UI_TOGGLED) {
        toggle_row(self, row->key);
    } else if (event && (event != UI_DROPPED_ON || dragged < all->scene->node_count)) {
        const bool is_drop = event == UI_DROPPED_ON;
        select_entity(all, is_drop ? kiln_entity_of_node(all->outline, dragged) : row->entity,
                      is_drop ? KILN_NONE : row->node);
        self->shows_gizmo = true;
        if (is_drop) {
            reparent_selection(all, row->entity, row->node);
        } else if (event == UI_DOUBLE_CLICKED) {
            frame_selection(self);
        }
        return is_drop;
    }
    return false;
}

/* The first row is the scene, which takes the entities that are dragged out of their parents. */
static bool draw_scene_row(viewer *self)
{
    world *all = &self->world;
    const ui_row row = {.id = KILN_NONE,
                        .text =
                            kiln_path_file_name(kiln_span_of(document_name(&all->document))).data,
                        .note = has_unsaved_changes(&all->document) ? "not saved" : "",
                        .is_selected = all->selected == KILN_NONE};
    uint32_t dragged = 0;
    const ui_row_event event = ui_tree_row(&row, &dragged);
    if (event == UI_DROPPED_ON && dragged < all->scene->node_count) {
        select_entity(all, kiln_entity_of_node(all->outline, dragged), KILN_NONE);
        reparent_selection(all, KILN_NONE, KILN_NONE);
    } else if (event) {
        select_entity(all, KILN_NONE, KILN_NONE);
    }
    return event == UI_DROPPED_ON;
}

void draw_outline(viewer *self)
{
    const world *all = &self->world;
    const uint64_t selection = kiln_hash(all->selection.steps, all->selection.size);
    row_builder b = {self,
                     {.budget = &self->budget},
                     .reveals = selection != self->outline.revealed && all->selected != KILN_NONE};
    size_t first = 0;
    size_t end = 0;
    add_entity_rows(&b, 0, (uint32_t)all->outline->entities.count, 1, 0);
    for (size_t i = 0; b.reveals && i < b.rows.count; i++) {
        if (is_selected(all, &b.rows.items[i])) {
            ui_scroll_to_row(i + 1);
        }
    }
    self->outline.revealed = selection;
    ui_begin_rows(b.rows.count + 1, &first, &end);
    for (size_t i = first; i < end && i <= b.rows.count; i++) {
        if (i ? draw_row(self, &b.rows.items[i - 1]) : draw_scene_row(self)) {
            break;
        }
    }
    ui_end_rows(b.rows.count + 1);
    kiln_arena_free(&b.arena);
}
