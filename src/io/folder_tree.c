#include "io/folder_tree.h"

#include "io/file_names.h"

#include <stdlib.h>

typedef struct tree_folder {
    const char *path;
    uint32_t parent;
    uint32_t depth;
} tree_folder;

typedef struct tree_walk {
    kiln_arena *arena;
    kiln_tree_request request;
    kiln_folder_tree *tree;
    KILN_LIST(tree_folder) folders;  /* a queue */
    KILN_LIST(const char *) entries; /* the paths in the current folder */
    uint32_t current;
    size_t entry_count;
} tree_walk;

static bool is_allowed(const tree_walk *walk, const char *path)
{
    const char *confine = walk->request.confine;
    return !confine || kiln_fs_is_inside(walk->request.files, *path ? path : ".", confine);
}

static bool add_entry(void *user, const char *name)
{
    tree_walk *walk = user;
    if (name[0] == '.') {
        return true;
    }
    const char *path =
        kiln_format_text(walk->arena, "%s%s", walk->folders.items[walk->current].path, name);
    return path && KILN_APPEND(walk->arena, &walk->entries, path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_file(tree_walk *walk, const char *path, uint32_t depth)
{
    kiln_folder_tree *tree = walk->tree;
    uint32_t index = (uint32_t)tree->files.count;
    const char *name = kiln_folded_copy(walk->arena, kiln_path_file_name(kiln_span_of(path)));
    uint32_t *last =
        name ? kiln_table_at(walk->arena, &tree->last_by_name, kiln_span_of(name)) : NULL;
    if (!last || !KILN_APPEND(walk->arena, &tree->files, (kiln_tree_file){path, depth, *last})) {
        return false;
    }
    *last = index;
    const char *number = kiln_find_udim_number(kiln_span_of(name));
    if (!number) {
        return true;
    }
    const char *pattern =
        kiln_replace_part(walk->arena, kiln_span_of(name), number, 4, KILN_UDIM_TOKEN);
    last = pattern ? kiln_table_at(walk->arena, &tree->last_by_name, kiln_span_of(pattern)) : NULL;
    if (last && *last == KILN_NONE) {
        *last = index;
    }
    return last != NULL;
}

static bool add_folder(tree_walk *walk, const char *path, uint32_t depth)
{
    for (uint32_t i = walk->current; i != KILN_NONE; i = walk->folders.items[i].parent) {
        const char *above = walk->folders.items[i].path;
        if (kiln_fs_same_file(walk->request.files, path, *above ? above : ".")) {
            return true;
        }
    }
    tree_folder folder = {kiln_path_as_folder(walk->arena, kiln_span_of(path)), walk->current,
                          depth};
    return folder.path && KILN_APPEND(walk->arena, &walk->folders, folder);
}

static bool read_folder(tree_walk *walk)
{
    const kiln_file_callbacks *files = walk->request.files;
    tree_folder folder = walk->folders.items[walk->current];
    walk->entries.count = 0;
    if (!is_allowed(walk, folder.path)) {
        return true;
    }
    if (!kiln_fs_list_folder(files, *folder.path ? folder.path : ".", add_entry, walk)) {
        return false;
    }
    if (walk->entries.count) {
        qsort((void *)walk->entries.items, walk->entries.count, sizeof(const char *),
              compare_paths);
    }
    walk->entry_count += walk->entries.count;
    bool ok = true;
    for (size_t i = 0; ok && i < walk->entries.count; i++) {
        const char *path = walk->entries.items[i];
        if (i && strcmp(path, walk->entries.items[i - 1]) == 0) {
            continue; /* a callback may name a subfolder once for each of its files */
        }
        if (kiln_fs_is_file(files, path)) {
            ok = !is_allowed(walk, path) || add_file(walk, path, folder.depth);
        } else if (folder.depth < walk->request.max_depth) {
            ok = add_folder(walk, path, folder.depth + 1);
        }
    }
    return ok;
}

bool kiln_read_folder_tree(kiln_arena *arena, kiln_tree_request request, kiln_folder_tree *out)
{
    tree_walk walk = {.arena = arena, .request = request, .tree = out};
    *out = (kiln_folder_tree){0};
    bool ok = KILN_APPEND(arena, &walk.folders, (tree_folder){request.root, KILN_NONE, 0});
    for (; ok && walk.current < walk.folders.count && walk.entry_count < KILN_MAX_TREE_ENTRIES;
         walk.current++) {
        ok = read_folder(&walk);
    }
    out->is_partial = walk.current < walk.folders.count;
    return ok;
}
