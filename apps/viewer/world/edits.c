/* Edits of single values, and what all edits share. */
#include "world/edits.h"

#include "compose/yaml_text.h"

bool begin_edit(world *self, yaml_editor *editor)
{
    const document *doc = &self->document;
    finish_loading(self);
    if (!kiln_span_equal(self->outline->text, doc->text)) {
        reload_now(self);
    }
    if (yaml_start(editor, document_name(doc), doc->text) &&
        !kiln_span_equal(self->outline->text, doc->text)) {
        yaml_refuse(editor,
                    "has an error; fix it in the text, or undo with Ctrl+Z, before editing here");
    }
    return !editor->failed;
}

bool commit_edit(world *self, yaml_editor *editor, const yaml_path *selection, uint32_t group)
{
    const yaml_path before = self->selection;
    const yaml_path after = selection ? *selection : before;
    const kiln_span text = editor->file.text;
    kiln_error err;
    self->has_preview = false;
    if (!editor->failed && !kiln_span_equal(text, self->document.text)) {
        self->selection = after;
        editor->failed = !show_text(self, text, &editor->ctx.error);
        if (editor->failed) {
            self->selection = before;
        } else if (!change_document(&self->document, text, (change_info){&before, &after, group})) {
            editor->failed = self->is_stale = true;
        }
        self->notice[0] = '\0';
        self->is_newly_opened = false;
    } else {
        update_pose(self);
    }
    if (editor->failed) {
        update_pose(self);
    }
    return report_failure(self, yaml_finish(editor, &err), &err);
}

static void move_in_history(world *self, bool (*move)(document *, yaml_path *))
{
    finish_loading(self);
    if (move(&self->document, &self->selection)) {
        self->notice[0] = '\0';
        reload_now(self);
    }
}

void undo_edit(world *self)
{
    move_in_history(self, undo_change);
}

void redo_edit(world *self)
{
    move_in_history(self, redo_change);
}

/* The size of the start of `key` that leads to a material, or 0 if it leads to none. */
static size_t material_prefix(const yaml_path *key)
{
    yaml_step step = {0};
    size_t offset = 0;
    if (!path_next(key, &offset, &step) || !step.key) {
        return 0;
    }
    if (strcmp(step.key, "materials") == 0) {
        return path_next(key, &offset, &step) ? offset : 0;
    }
    return strcmp(step.key, "material") == 0 ? offset : 0;
}

static yaml_path path_before(const yaml_path *path, size_t offset)
{
    yaml_path out = *path;
    out.size = offset;
    return out;
}

static yaml_path path_after(const yaml_path *path, size_t offset)
{
    yaml_path out = {.size = path->size - offset};
    memcpy(out.steps, path->steps + offset, out.size);
    return out;
}

/* The name that the selection gives in place of the material that `key` leads to, or NULL. */
static const char *material_name(const world *self, const yaml_path *key)
{
    const yaml_path material = path_before(key, material_prefix(key));
    const tree_node *value =
        material.size ? yaml_find(selected_entity(self)->keys, &material) : NULL;
    return value && value->kind == TREE_TEXT ? value->text : NULL;
}

static const tree_node *named_material(const world *self, const char *name)
{
    return kiln_tree_get(kiln_tree_get(self->outline->root, "materials"), name);
}

const tree_node *selected_value(const world *self, const yaml_path *key)
{
    if (self->selected == KILN_NONE) {
        return yaml_find(self->outline->root, key);
    }
    const char *name = material_name(self, key);
    if (name && material_prefix(key) < key->size) {
        const yaml_path rest = path_after(key, material_prefix(key));
        return yaml_find(named_material(self, name), &rest);
    }
    return yaml_find(selected_entity(self)->keys, key);
}

/* An instance of a prefab never changes a material for others. */
const char *shared_material(const world *self, const yaml_path *key)
{
    const char *name = self->selected == KILN_NONE ? NULL : material_name(self, key);
    if (!name || selected_entity(self)->part ||
        kiln_tree_get(selected_entity(self)->keys, "prefab")) {
        return NULL;
    }
    return named_material(self, name) ? name : NULL;
}

static void copy_named_material(world *self, yaml_editor *editor, const yaml_path *key)
{
    const yaml_path material = path_before(key, material_prefix(key));
    const yaml_path path = path_joined(&self->selection, &material);
    const tree_node *named = named_material(self, material_name(self, key));
    yaml_set(editor, &path, named ? yaml_flow(editor, named) : "{}");
}

/* A key replaces the prefab's whole, so changing a part of its value starts from a copy. A word
 * that stands for a map, as in "light: sun", is written out. */
static void own_first_key(world *self, yaml_editor *editor, const yaml_path *key)
{
    static const char *const shorthands[][2] = {
        {"light", "type"}, {"sound", "file"}, {"music", "file"}};
    yaml_step first;
    size_t offset = 0;
    path_next(key, &offset, &first);
    const yaml_path start = path_before(key, offset);
    const yaml_path path = path_joined(&self->selection, &start);
    const tree_node *value = selected_value(self, &start);
    if (offset == key->size || !value) {
        return;
    }
    const char *flow = yaml_flow(editor, value);
    for (size_t i = 0; flow && value->kind == TREE_TEXT && i < KILN_COUNT_OF(shorthands); i++) {
        if (strcmp(first.key, shorthands[i][0]) == 0) {
            yaml_set(editor, &path,
                     kiln_format_text(&editor->ctx.scratch, "{%s: %s}", shorthands[i][1], flow));
        }
    }
    if (!yaml_find(editor->file.root, &path)) {
        yaml_set(editor, &path, flow);
    }
}

/* A first material would drop a model's textures, and turn a grey shape white. */
static bool should_inherit(const world *self, const yaml_path *key)
{
    const yaml_path color = PATH_OF("material", "color");
    const yaml_path texture = PATH_OF("material", "texture");
    return kiln_tree_get(selected_entity(self)->keys, "model") ||
           !(path_equals(key, &color) || path_equals(key, &texture));
}

/* Returns the path from the root at which the selection's `key` can be changed. */
static yaml_path own_key(world *self, yaml_editor *editor, const yaml_path *key)
{
    const size_t prefix = self->selected == KILN_NONE ? 0 : material_prefix(key);
    const bool is_in_material = prefix && prefix < key->size;
    if (is_in_material && shared_material(self, key)) {
        const yaml_path named = PATH_OF("materials", shared_material(self, key));
        const yaml_path rest = path_after(key, prefix);
        return path_joined(&named, &rest);
    }
    own_first_key(self, editor, key);
    const yaml_path material = path_before(key, prefix);
    if (is_in_material && material_name(self, key)) {
        copy_named_material(self, editor, key);
    } else if (is_in_material && !selected_value(self, &material) && should_inherit(self, key)) {
        const yaml_path path = path_joined(&self->selection, &material);
        yaml_set(editor, &path, "{inherit: true}");
    }
    return path_joined(&self->selection, key);
}

bool set_value(world *self, const yaml_path *key, const char *value, uint32_t group)
{
    yaml_editor editor;
    if (begin_edit(self, &editor)) {
        if (self->selected == KILN_NONE) {
            self->selection = (yaml_path){0};
        }
        const yaml_path path = own_key(self, &editor, key);
        const yaml_path look_at = PATH_OF("look_at");
        if (value && path_equals(key, &look_at)) {
            const yaml_path rotation = path_with_key(&self->selection, "rotation");
            yaml_remove(&editor, &rotation); /* the two exclude each other */
        }
        if (value) {
            yaml_set(&editor, &path, value);
        } else if (yaml_find(editor.file.root, &path)) {
            yaml_remove(&editor, &path);
        } else if (selected_value(self, key)) {
            const yaml_path without = path_with_key(&self->selection, "without");
            yaml_step last;
            path_parent(key, &last);
            yaml_insert(&editor, &without, KILN_NONE,
                        (yaml_item){.flow = last.key}); /* it is a prefab's */
        }
    }
    return commit_edit(self, &editor, NULL, group);
}

static bool set_buffer(world *self, const yaml_path *key, kiln_buffer *value, uint32_t group)
{
    kiln_put_char(value, '\0');
    if (value->failed) {
        post_notice(self, "meshkiln: out of memory");
    }
    bool ok = !value->failed && set_value(self, key, value->bytes.items, group);
    kiln_arena_free(value->arena);
    return ok;
}

bool set_text_value(world *self, const yaml_path *key, const char *text)
{
    kiln_buffer value = {.arena = &(kiln_arena){.budget = &self->budget}};
    kiln_put_yaml_text(&value, text);
    return set_buffer(self, key, &value, 0);
}

bool set_numbers(world *self, const yaml_path *key, const double *values, size_t count,
                 uint32_t group)
{
    kiln_buffer value = {.arena = &(kiln_arena){.budget = &self->budget}};
    kiln_put_yaml_numbers(&value, values, count);
    return set_buffer(self, key, &value, group);
}

bool unshare_material(world *self, const yaml_path *key)
{
    yaml_editor editor;
    if (begin_edit(self, &editor) && shared_material(self, key)) {
        copy_named_material(self, &editor, key);
    }
    return commit_edit(self, &editor, NULL, 0);
}

/* Looking through a model's clips is not work that could be lost. */
bool choose_clip(world *self, uint32_t clip)
{
    document *doc = &self->document;
    finish_loading(self);
    const kiln_entity *entity = selected_entity(self);
    if (!entity || !entity->model || (clip != KILN_NONE && clip >= entity->model->clip_count)) {
        return false;
    }
    bool was_unmodified = !doc->path && !has_unsaved_changes(doc);
    const yaml_path key = PATH_OF("clip");
    bool ok = clip == KILN_NONE ? set_value(self, &key, NULL, 0)
                                : set_text_value(self, &key, entity->model->clips[clip].name);
    if (ok && was_unmodified) {
        self->is_playing = true;
        seek_world(self, 0);
        ok = set_owned_text(&doc->saved, doc->text);
    }
    return ok;
}
