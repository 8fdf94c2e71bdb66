#include "document/rebase.h"

#include "base/os/conventions.h"
#include "base/os/os.h"
#include "compose/yaml_text.h"

#include <stdlib.h>

typedef struct found_path {
    const tree_node *node;
    bool is_shader;
} found_path;

typedef struct path_finder {
    yaml_editor *editor;
    KILN_LIST(found_path) found;
} path_finder;

static void note_path(path_finder *finder, const tree_node *node, bool is_shader)
{
    node = node->target ? node->target : node;
    if (node->kind == TREE_TEXT) {
        finder->editor->failed |= !KILN_APPEND(&finder->editor->ctx.scratch, &finder->found,
                                               (found_path){node, is_shader});
    }
}

/* `owner` is the key that the node is the value of. */
static void find_paths(path_finder *finder, const tree_node *node, kiln_span owner)
{
    /* The keys of these maps are the user's own names, which mean nothing here. */
    bool has_names = kiln_is_among(owner, "materials prefabs parts nodes morphs values maps");
    for (size_t i = node->kind == TREE_MAP; i < node->written.count;
         i += 1U + (node->kind == TREE_MAP)) {
        const tree_node *value = node->written.items[i];
        const tree_node *meant = value->target ? value->target : value;
        kiln_span key = kiln_span_of(
            node->kind == TREE_MAP && !has_names ? node->written.items[i - 1]->text : "");
        if (kiln_span_is(owner, "maps") ||
            kiln_is_among(key, "model texture normal_map shader sky music sound file")) {
            note_path(finder, value, kiln_span_is(key, "shader"));
        }
        for (size_t k = 0; kiln_span_is(key, "model") && k < meant->items.count; k++) {
            note_path(finder, meant->items.items[k], false);
        }
        find_paths(finder, value, key);
    }
}

static int by_position(const void *left, const void *right)
{
    const char *a = ((const found_path *)left)->node->source.data;
    const char *b = ((const found_path *)right)->node->source.data;
    return (a > b) - (a < b);
}

/* Returns the file from the current folder, or NULL if the name needs no change. */
static const char *locate(yaml_editor *editor, found_path each, const char *folder)
{
    kiln_arena *scratch = &editor->ctx.scratch;
    const char *name = kiln_path_with_slashes(scratch, kiln_span_of(each.node->text));
    if (!name || kiln_os_is_absolute(name)) {
        return NULL;
    }
    if (!each.is_shader || kiln_path_extension(kiln_span_of(name)).size) {
        return kiln_format_text(scratch, "%s%s", folder, name);
    }
    for (size_t i = 0; i < 2; i++) {
        const char *path =
            kiln_format_text(scratch, "%s%s%s.glsl", folder, i ? "shaders/" : "", name);
        if (path && kiln_os_is_file(path)) {
            return path;
        }
    }
    return NULL; /* a built-in shader */
}

bool rebase_paths(yaml_editor *editor, const char *old_folder, const char *new_folder)
{
    if (editor->failed ||
        kiln_os_same_file(*old_folder ? old_folder : ".", *new_folder ? new_folder : ".")) {
        return !editor->failed;
    }
    path_finder finder = {.editor = editor};
    find_paths(&finder, editor->file.root, kiln_span_of(""));
    if (finder.found.count) {
        qsort(finder.found.items, finder.found.count, sizeof(found_path), by_position);
    }
    kiln_buffer text = {.arena = &editor->ctx.scratch};
    const char *done = editor->file.text.data;
    for (size_t i = 0; i < finder.found.count; i++) {
        const tree_node *node = finder.found.items[i].node;
        const char *path =
            node->source.data < done ? NULL : locate(editor, finder.found.items[i], old_folder);
        if (!path) {
            continue;
        }
        const char *relative = kiln_relative_path(text.arena, new_folder, path);
        kiln_put_bytes(&text, done, (size_t)(node->source.data - done));
        if (node->anchor) {
            kiln_put_char(&text, '&');
            kiln_put_text(&text, node->anchor);
            kiln_put_char(&text, ' ');
        }
        kiln_put_yaml_text(&text, relative ? relative : "");
        text.failed |= !relative;
        done = kiln_span_end(node->source);
    }
    kiln_put_text(&text, done);
    return yaml_replace_text(editor, &text);
}
