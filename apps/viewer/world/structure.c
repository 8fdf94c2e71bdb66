/* Edits that add, remove or move entities. */
#include "world/edits.h"
#include "world/import.h"

static bool begin_with_selection(world *self, yaml_editor *editor)
{
    return begin_edit(self, editor) &&
           (self->selected != KILN_NONE || yaml_refuse(editor, "nothing is selected"));
}

static bool check_own_lines(const world *self, yaml_editor *editor)
{
    return !selected_entity(self)->part ||
           yaml_refuse(editor, "this is a part of a prefab; select the whole instance, or edit the "
                               "prefab in the text");
}

/* Returns the path of the new item. */
static yaml_path append_item(yaml_editor *editor, const yaml_path *list, yaml_item item)
{
    if (!yaml_insert(editor, list, KILN_NONE, item)) {
        return *list;
    }
    return path_with_index(list, (uint32_t)yaml_find(editor->file.root, list)->items.count - 1);
}

static yaml_path append_entity(yaml_editor *editor, const char *keys)
{
    const yaml_path list = PATH_OF("entities");
    return append_item(
        editor, &list,
        (yaml_item){.flow = keys ? kiln_format_text(&editor->ctx.scratch, "{%s}", keys) : NULL});
}

bool add_entity(world *self, const char *keys)
{
    yaml_editor editor;
    begin_edit(self, &editor);
    const yaml_path added = append_entity(&editor, keys);
    return commit_edit(self, &editor, &added, 0);
}

bool add_shape(world *self, const char *shape, kiln_vec3 place)
{
    yaml_editor editor;
    KILN_LIST(kiln_aabb) others = {0};
    const bool is_flat = strcmp(shape, "plane") == 0;
    const kiln_vec3 half = {0.5, is_flat ? 0 : 0.5, 0.5};
    place.y += half.y;
    begin_edit(self, &editor);
    for (uint32_t i = 0; !is_flat && i < self->outline->entities.count;
         i = entity_at(self, i)->end) {
        const kiln_aabb bounds = entity_bounds(self, i);
        editor.failed |=
            bounds.max.y > bounds.min.y && !KILN_APPEND(&editor.ctx.scratch, &others, bounds);
    }
    place.x += shift_to_free_place((kiln_aabb){kiln_subtract(place, half), kiln_add(place, half)},
                                   others.items, others.count);
    const yaml_path added =
        append_entity(&editor, kiln_format_text(&editor.ctx.scratch, "shape: %s", shape));
    if (kiln_length(place) > 0) {
        write_transform_key(&editor, &added, POSITION, (double[]){place.x, place.y, place.z});
    }
    return commit_edit(self, &editor, &added, 0);
}

static bool is_name_taken(const world *self, const char *name)
{
    for (size_t i = 0; i < self->outline->entities.count; i++) {
        if (strcmp(self->scene->nodes[self->outline->entities.items[i].node].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* A copy of "rock" or "rock 2" is "rock 3", if those two exist. */
static const char *name_copy(const world *self, yaml_editor *editor, const char *name)
{
    size_t length = strlen(name);
    while (length && kiln_is_digit(name[length - 1])) {
        length--;
    }
    length = length && name[length - 1] == ' ' && name[length] ? length - 1 : strlen(name);
    const char *copy = NULL;
    unsigned number = 1;
    do {
        copy = kiln_format_text(&editor->ctx.scratch, "%.*s %u", (int)length, name, ++number);
    } while (copy && is_name_taken(self, copy));
    return copy ? yaml_string(editor, copy) : NULL;
}

bool duplicate_selection(world *self)
{
    yaml_editor editor;
    yaml_path copy = {0};
    yaml_item item;
    if (begin_with_selection(self, &editor) && check_own_lines(self, &editor) &&
        yaml_copy_item(&editor, &self->selection, true, &item)) {
        yaml_step last;
        const yaml_path list = path_parent(&self->selection, &last);
        yaml_insert(&editor, &list, last.index, item);
        copy = path_with_index(&list, last.index + 1);
        const yaml_path key = path_with_key(&copy, "name");
        const tree_node *name = yaml_find(editor.file.root, &key);
        if (name && !editor.failed) {
            yaml_set(&editor, &key, name_copy(self, &editor, name->text));
        }
    }
    return commit_edit(self, &editor, &copy, 0);
}

/* An entity's last child takes the key "children" along. */
static void remove_entity(yaml_editor *editor, const yaml_path *path)
{
    yaml_step key;
    const yaml_path list = path_parent(path, NULL);
    const tree_node *items = yaml_find(editor->file.root, &list);
    path_parent(&list, &key);
    bool is_last_child = items && items->items.count == 1 && strcmp(key.key, "children") == 0;
    yaml_remove(editor, is_last_child ? &list : path);
}

/* A prefab's part cannot be removed from one instance, so it is hidden there. */
bool delete_selection(world *self)
{
    yaml_editor editor;
    if (begin_with_selection(self, &editor)) {
        const yaml_path hidden = path_with_key(&self->selection, "hidden");
        if (self->selected_node != KILN_NONE) {
            yaml_refuse(
                &editor,
                "a node of a model cannot be deleted; select its entity to delete the model");
        } else if (selected_entity(self)->part) {
            yaml_set(&editor, &hidden, "true");
        } else {
            remove_entity(&editor, &self->selection);
        }
    }
    return commit_edit(self, &editor, &(yaml_path){0}, 0);
}

/* Entities that look at the selection by its name go on doing so. */
bool rename_selection(world *self, const char *name)
{
    yaml_editor editor;
    if (begin_with_selection(self, &editor)) {
        const uint32_t node = selected_entity(self)->node;
        const kiln_runtime *runtime = kiln_runtime_of(self->scene);
        const yaml_path key = path_with_key(&self->selection, "name");
        const char *value = yaml_string(&editor, name);
        for (size_t i = 0; *name && i < runtime->aims.count; i++) {
            const uint32_t viewer = kiln_entity_of_node(self->outline, runtime->aims.items[i].node);
            if (runtime->aims.items[i].target == node &&
                entity_at(self, viewer)->node == runtime->aims.items[i].node) {
                yaml_path path = path_of_entity(self->outline, viewer);
                path = path_with_key(&path, "look_at");
                yaml_set(&editor, &path, value);
            }
        }
        if (*name) {
            yaml_set(&editor, &key, value);
        } else {
            yaml_remove(&editor, &key);
        }
    }
    return commit_edit(self, &editor, NULL, 0);
}

static euler_transform transform_below(const world *self, uint32_t parent_node, bool is_on_joint)
{
    const kiln_node *node = &self->scene->nodes[selected_entity(self)->node];
    kiln_matrix matrix = kiln_matrix_of_transform(&node->transform);
    kiln_transform local;
    if (node->parent != KILN_NONE) {
        matrix = kiln_matrix_multiply(&self->pose->world[node->parent], &matrix);
    }
    if (is_on_joint) {
        const kiln_matrix *joint = &self->pose->world[parent_node];
        local = kiln_transform_identity();
        for (size_t i = 0; i < 3; i++) {
            double size = kiln_length(kiln_column(joint, i));
            local.scale[i] = size > 0 ? kiln_length(kiln_column(&matrix, i)) / size : 1;
        }
        return euler_transform_of(&local);
    }
    if (parent_node != KILN_NONE) {
        const kiln_matrix inverse = kiln_matrix_inverse(&self->pose->world[parent_node]);
        matrix = kiln_matrix_multiply(&inverse, &matrix);
    }
    kiln_matrix_decompose(&matrix, &local);
    kiln_transform_match_signs(&local, node->transform.scale);
    return euler_transform_of(&local);
}

static kiln_matrix world_of(const world *self, uint32_t node)
{
    return node == KILN_NONE ? kiln_matrix_identity() : self->pose->world[node];
}

static void keep_motion(world *self, yaml_editor *editor, uint32_t parent_node, const double old[3],
                        const double new[3])
{
    const kiln_matrix from = world_of(self, self->scene->nodes[selected_entity(self)->node].parent);
    const kiln_matrix to = world_of(self, parent_node);
    const kiln_matrix inverse = kiln_matrix_inverse(&to);
    const kiln_matrix change = kiln_matrix_multiply(&inverse, &from);
    double growth[3];
    for (size_t i = 0; i < 3; i++) {
        growth[i] = old[i] == 0 ? 1 : new[i] / old[i];
    }
    write_motion_in(self, editor, &change, growth);
}

/* Returns whether keys of rotation now mean something else. They are left as they are, since angles
 * beyond a revolution cannot be converted. */
static bool write_new_place(world *self, yaml_editor *editor, uint32_t parent, uint32_t joint)
{
    const kiln_entity *entity = selected_entity(self);
    const uint32_t parent_node = parent == KILN_NONE ? KILN_NONE : entity_at(self, parent)->node;
    const euler_transform old = euler_transform_of(&self->scene->nodes[entity->node].transform);
    euler_transform new =
        transform_below(self, joint == KILN_NONE ? parent_node : joint, joint != KILN_NONE);
    const tree_node *look_at = kiln_tree_get(entity->keys, "look_at");
    bool differs[TRANSFORM_KEY_COUNT];
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        round_off_noise(key, new.values[key]);
        differs[key] = kiln_length(kiln_subtract(kiln_vec3_of(old.values[key]),
                                                 kiln_vec3_of(new.values[key]))) > 1e-6;
    }
    const bool turns_keys = differs[ROTATION] && is_keyed(self, ROTATION);
    /* A point to look at, and a light's default direction, depend on the parent's space. */
    differs[ROTATION] |= differs[POSITION] && (look_at || kiln_tree_get(entity->keys, "light"));
    differs[ROTATION] &= !look_at || look_at->kind != TREE_TEXT;
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        if (differs[key]) {
            write_transform_key(editor, &self->selection, key, new.values[key]);
        }
    }
    const yaml_path key = path_with_key(&self->selection, "joint");
    if (joint == KILN_NONE) {
        yaml_remove(editor, &key);
        keep_motion(self, editor, parent_node, old.values[SCALE], new.values[SCALE]);
    } else {
        yaml_set(editor, &key, yaml_string(editor, self->scene->nodes[joint].name));
    }
    return turns_keys;
}

static yaml_path move_lines(world *self, yaml_editor *editor, uint32_t parent)
{
    yaml_item item;
    yaml_path list = path_of_entity(self->outline, parent);
    list = path_with_key(&list, parent == KILN_NONE ? "entities" : "children");
    if (!yaml_copy_item(editor, &self->selection, false, &item)) {
        return list;
    }
    const yaml_path moved = append_item(editor, &list, item);
    remove_entity(editor, &self->selection);
    return path_after_removal(&moved, &self->selection);
}

bool reparent_selection(world *self, uint32_t parent, uint32_t joint)
{
    yaml_editor editor;
    yaml_path moved = self->selection;
    const uint32_t load_count = self->load_count;
    bool turns_keys = false;
    if (begin_with_selection(self, &editor) && self->load_count == load_count) {
        const kiln_entity *entity = selected_entity(self);
        if (parent >= self->selected && parent < entity->end) {
            yaml_refuse(&editor, "an entity cannot be its own parent, or a child of its child");
        } else if (parent == entity->parent) {
            turns_keys = write_new_place(self, &editor, parent, joint);
        } else if (check_own_lines(self, &editor)) {
            turns_keys = write_new_place(self, &editor, parent, joint);
            moved = move_lines(self, &editor, parent);
        }
    } else if (!editor.failed) {
        yaml_refuse(&editor, "has just been reloaded; choose the parent again");
    }
    const bool ok = commit_edit(self, &editor, &moved, 0);
    if (ok && turns_keys) {
        post_notice(self, "Its keyframes of rotation now turn with the new parent.");
    }
    return ok;
}
