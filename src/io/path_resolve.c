/* Following one path in any letter case, with cached folder listings. */
#include "io/path_search.h"

#include "base/os/conventions.h"
#include "io/file_names.h"

#include <stdlib.h>

enum { MAX_PATH_SIZE = 4096 };

kiln_folder_cache *kiln_folder_cache_create(void)
{
    kiln_folder_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        cache->budget.limit = SIZE_MAX;
        cache->arena.budget = &cache->budget;
    }
    return cache;
}

void kiln_folder_cache_free(kiln_folder_cache *cache)
{
    if (cache) {
        kiln_arena_free(&cache->arena);
        free(cache);
    }
}

static kiln_folder_listings *cache_of(kiln_path_search *search)
{
    return search->shared ? &search->shared->listings : &search->listings;
}

static kiln_arena *cache_arena(kiln_path_search *search)
{
    return search->shared ? &search->shared->arena : search->arena;
}

/* A path that is built without allocating, because most candidates do not exist. */
typedef struct path_text {
    char text[MAX_PATH_SIZE];
    size_t size;
} path_text;

static bool extend(path_text *path, kiln_span more)
{
    if (more.size >= sizeof path->text - path->size) {
        return false;
    }
    memcpy(path->text + path->size, more.data, more.size);
    path->size += more.size;
    path->text[path->size] = '\0';
    return true;
}

static bool end_with(path_text *path, size_t folder_size, kiln_span name)
{
    path->size = folder_size;
    return extend(path, name);
}

static kiln_span text_of(const path_text *path)
{
    return (kiln_span){path->text, path->size};
}

/* Ends `path` with the folded `name`, which makes it a key of `entries`. */
static kiln_span make_key(path_text *path, size_t folder_size, kiln_span name)
{
    size_t capacity = sizeof path->text - folder_size - 1;
    path->size = folder_size + kiln_fold_name(name, path->text + folder_size, capacity);
    path->text[path->size] = '\0';
    return text_of(path);
}

static bool note_spelling(kiln_path_search *search, uint32_t *index, const char *name)
{
    const char *copy = name ? kiln_span_copy(cache_arena(search), kiln_span_of(name)) : NULL;
    if (!index || (name && !copy) ||
        !KILN_APPEND(cache_arena(search), &cache_of(search)->spellings, copy)) {
        search->failed = true;
        return false;
    }
    *index = (uint32_t)cache_of(search)->spellings.count - 1;
    return true;
}

typedef struct listing {
    kiln_path_search *search;
    path_text *path;
    size_t folder_size;
    bool has_entries; /* even an empty folder has ".", if it can be read */
} listing;

static bool note_entry_as(listing *list, const char *key_name, const char *name)
{
    kiln_path_search *search = list->search;
    kiln_span key = make_key(list->path, list->folder_size, kiln_span_of(key_name));
    uint32_t *index = kiln_table_at_copy(cache_arena(search), &cache_of(search)->entries, key);

    /* Of names with the same key, the choice must not depend on the folder's order. */
    if (index && *index != KILN_NONE &&
        strcmp(cache_of(search)->spellings.items[*index], name) < 0) {
        return true;
    }
    return note_spelling(search, index, name);
}

/* A tile is also listed under its UDIM pattern, so that one search finds the lowest tile. */
static bool note_entry(void *user, const char *name)
{
    listing *list = user;
    list->has_entries = true;
    const char *number = kiln_find_udim_number(kiln_span_of(name));
    if (number) {
        const char *pattern =
            kiln_replace_part(list->search->arena, kiln_span_of(name), number, 4, KILN_UDIM_TOKEN);
        if (!pattern || !note_entry_as(list, pattern, name)) {
            return false;
        }
    }
    return note_entry_as(list, name, name);
}

static bool is_allowed(const kiln_path_search *search, const char *path)
{
    return !search->confine || kiln_fs_is_inside(search->files, path, search->confine);
}

/* A path outside the confined folder counts as absent, unless it is a parent of that folder. */
static bool exists(const kiln_path_search *search, const char *path, bool is_folder)
{
    if (!is_folder) {
        return kiln_fs_is_file(search->files, path) && is_allowed(search, path);
    }
    return kiln_fs_is_folder(search->files, path) &&
           (is_allowed(search, path) || kiln_fs_is_inside(search->files, search->confine, path));
}

static void list_once(kiln_path_search *search, path_text *path, size_t folder_size)
{
    uint32_t *listed = kiln_table_at_copy(cache_arena(search), &cache_of(search)->listed,
                                          (kiln_span){path->text, folder_size});
    search->failed |= !listed;
    if (listed && *listed == KILN_NONE) {
        listing list = {search, path, folder_size, false};
        end_with(path, folder_size, kiln_span_of("."));
        search->failed |= is_allowed(search, path->text) &&
                          !kiln_fs_list_folder(search->files, path->text, note_entry, &list);
        *listed = list.has_entries;
    }
}

/* A folder is listed only after a name is not found as written. */
static bool look_up(kiln_path_search *search, path_text *path, size_t folder_size, kiln_span name,
                    bool is_folder)
{
    if (end_with(path, folder_size, name) && exists(search, path->text, is_folder)) {
        return true;
    }
    list_once(search, path, folder_size);
    uint32_t index = kiln_table_get(&cache_of(search)->entries, make_key(path, folder_size, name));
    return index != KILN_NONE &&
           end_with(path, folder_size, kiln_span_of(cache_of(search)->spellings.items[index])) &&
           exists(search, path->text, is_folder);
}

/* Adds `name` to a folder's path, as the folder spells it. Returns false if it is not there. A
 * missing texture has over a hundred candidate paths, so each must not cost a system call. */
static bool descend(kiln_path_search *search, path_text *path, kiln_span name, bool is_folder)
{
    size_t folder_size = path->size;
    bool is_listed_name = !kiln_is_among(name, ". .."); /* not every listing has these two */
    if (is_listed_name && kiln_table_get(&cache_of(search)->listed, text_of(path)) == true &&
        kiln_table_get(&cache_of(search)->entries, make_key(path, folder_size, name)) ==
            KILN_NONE) {
        return false;
    }
    if (!is_folder) {
        return look_up(search, path, folder_size, name, false);
    }
    if (!end_with(path, folder_size, name)) {
        return false;
    }
    uint32_t *index =
        kiln_table_at_copy(cache_arena(search), &cache_of(search)->subfolders, text_of(path));
    if (!index) {
        search->failed = true;
        return false;
    }
    if (*index == KILN_NONE) {
        bool is_there = look_up(search, path, folder_size, name, true);
        if (!note_spelling(search, index, is_there ? path->text + folder_size : NULL)) {
            return false;
        }
    }
    const char *spelled = cache_of(search)->spellings.items[*index];
    return spelled && end_with(path, folder_size, kiln_span_of(spelled)) &&
           extend(path, kiln_span_of("/"));
}

/* Appends each name of `relative` to `path`. A name with a slash after it is a folder. */
static bool walk(kiln_path_search *search, path_text *path, kiln_span relative)
{
    while (relative.size) {
        kiln_span name = kiln_take_until(&relative, '/');
        if (name.size && !descend(search, path, name, kiln_span_end(name) != relative.data)) {
            return false;
        }
    }
    return true;
}

const char *kiln_resolve_in(kiln_path_search *search, const char *folder, const char *subfolder,
                            kiln_span relative)
{
    path_text path;
    if (!kiln_path_file_name(relative).size || !end_with(&path, 0, kiln_span_of(folder)) ||
        !walk(search, &path, kiln_span_of(subfolder)) || !walk(search, &path, relative)) {
        return NULL;
    }
    const char *found = kiln_span_copy(search->arena, text_of(&path));
    search->failed |= !found;
    return found;
}

const char *kiln_resolve_path(kiln_path_search *search, const char *folder, kiln_span path)
{
    path_text relative;
    if (!end_with(&relative, 0, path)) {
        return NULL;
    }
    size_t drive = kiln_os_drive_size(relative.text);
    char root[sizeof "C:/"] = "";
    memcpy(root, relative.text, drive + 1);
    return kiln_resolve_in(search, root[drive] == '/' ? root : folder, "",
                           kiln_normalize_path(relative.text + drive, relative.size - drive));
}

const char *kiln_resolve_folder(kiln_path_search *search, const char *folder, const char *subfolder)
{
    path_text path;
    if (!end_with(&path, 0, kiln_span_of(folder)) ||
        !walk(search, &path, kiln_span_of(subfolder))) {
        return NULL;
    }
    const char *found = kiln_span_copy(search->arena, text_of(&path));
    search->failed |= !found;
    return found;
}

const kiln_folder_tree *kiln_files_below(kiln_path_search *search, const char *root,
                                         uint32_t max_depth)
{
    kiln_folder_listings *cache = cache_of(search);
    kiln_arena *arena = cache_arena(search);
    const char *key = kiln_format_text(search->arena, "%u %s", max_depth, root);
    uint32_t *index =
        key ? kiln_table_at_copy(arena, &cache->tree_indices, kiln_span_of(key)) : NULL;
    if (index && *index != KILN_NONE) {
        return cache->trees.items[*index];
    }
    kiln_folder_tree *tree = index ? kiln_alloc(arena, 1, sizeof *tree) : NULL;
    kiln_tree_request request = {search->files, search->confine, root, max_depth};
    if (!tree || !kiln_read_folder_tree(arena, request, tree) ||
        !KILN_APPEND(arena, &cache->trees, tree)) {
        search->failed = true;
        return NULL;
    }
    *index = (uint32_t)cache->trees.count - 1;
    return tree;
}
