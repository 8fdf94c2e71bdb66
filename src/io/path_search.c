#include "io/path_search.h"

#include "io/file_names.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_PATH_SIZE = 4096, MAX_TAIL_NAMES = 4, MAX_PACKAGE_DEPTH = 8 };

const char *const kiln_nearby_folders[] = {
    "textures/",
    "texture/",
    "tex/",
    "images/",
    "img/",
    "maps/",
    "materials/",
    "materials/textures/",
    "../",
    "../textures/",
    "../texture/",
    "../images/",
    "../maps/",
    "../materials/",
    "../materials/textures/",
    "../sourceimages/",
    "../../textures/",
};
const size_t kiln_nearby_folder_count = KILN_COUNT_OF(kiln_nearby_folders);

const char *kiln_as_folder(kiln_arena *arena, kiln_span path)
{
    return kiln_path_as_folder(arena, path);
}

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

bool kiln_path_search_start(kiln_path_search *search, kiln_arena *arena, const char *model_path,
                            const kiln_load_opts *opts)
{
    *search = (kiln_path_search){
        .arena = arena,
        .stem = kiln_path_stem(kiln_span_of(model_path ? model_path : "")),
        .extra_folders = opts->texture_paths,
        .extra_folder_count = opts->texture_path_count,
        .confine = opts->confine,
        .files = opts->files,
        .shared = opts->folder_cache,
    };
    if (opts->folder) {
        search->folder = kiln_path_as_folder(arena, kiln_span_of(opts->folder));
    } else if (model_path) {
        search->folder = kiln_path_as_folder(arena, kiln_path_folder(kiln_span_of(model_path)));
    } else {
        search->folder = opts->files ? "" : NULL;
        return true;
    }
    return search->folder != NULL;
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
    if (kiln_table_get(&cache_of(search)->listed, text_of(path)) == true &&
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

static const char *find_in(kiln_path_search *search, const char *folder, const char *subfolder,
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
    const char *root = relative.text[0] == '/' ? "/" : folder;
    return find_in(search, root, "", kiln_normalize_path(relative.text, relative.size));
}

/* Tries the longest suffix of the path first, to tell apart files with the same name. */
static const char *find_tails(kiln_path_search *search, const char *folder, const char *subfolder,
                              kiln_span path)
{
    kiln_span tails[MAX_TAIL_NAMES];
    size_t count = 0;
    for (kiln_span front = path; front.size && count < MAX_TAIL_NAMES;) {
        kiln_span name = kiln_path_file_name(front);
        if (kiln_is_among(name, ". ..")) {
            break;
        }
        tails[count++] = kiln_span_between(name.data, kiln_span_end(path));
        front = kiln_path_folder(front);
        front.size -= front.size > 0;
    }
    const char *found = NULL;
    while (!found && count) {
        found = find_in(search, folder, subfolder, tails[--count]);
    }
    return found;
}

static const char *find_near(kiln_path_search *search, const char *folder, kiln_span path)
{
    const char *found = kiln_resolve_path(search, folder, path);
    found = found ? found : find_tails(search, folder, "", path);

    /* FBX exporters unpack textures to NAME.fbm, and SketchUp writes them to NAME. */
    static const char *const suffixes[] = {".fbm/", "/"};
    for (size_t i = 0; !found && search->stem.size && i < KILN_COUNT_OF(suffixes); i++) {
        path_text own;
        if (end_with(&own, 0, search->stem) && extend(&own, kiln_span_of(suffixes[i]))) {
            found = find_in(search, folder, own.text, kiln_path_file_name(path));
        }
    }
    for (size_t i = 0; !found && i < kiln_nearby_folder_count; i++) {
        found = find_tails(search, folder, kiln_nearby_folders[i], path);
    }
    return found;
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

static const char *extra_folder(kiln_path_search *search, size_t index)
{
    const char *folder =
        kiln_path_as_folder(search->arena, kiln_span_of(search->extra_folders[index]));
    search->failed |= !folder;
    return folder;
}

/* The last folder of a path, which `path` then loses. */
static kiln_span take_last_folder(kiln_span *path)
{
    *path = kiln_path_folder(*path);
    path->size -= path->size > 0;
    return kiln_path_file_name(*path);
}

/* Each folder that the paths share at their ends counts most, then a folder named like the model.
 */
static size_t similarity(const kiln_path_search *search, kiln_span wanted, kiln_span found)
{
    size_t score = 0;
    bool is_shared = true;
    while (found.size) {
        kiln_span folder = take_last_folder(&found);
        is_shared =
            is_shared && folder.size && kiln_spans_equal_nocase(folder, take_last_folder(&wanted));
        score += is_shared ? 2 : 0;
        score |= folder.size && kiln_spans_equal_nocase(folder, search->stem);
    }
    return score;
}

static const char *find_below(kiln_path_search *search, const char *root, kiln_span path)
{
    const kiln_folder_tree *tree =
        root ? kiln_files_below(search, root, KILN_MAX_TREE_DEPTH) : NULL;
    if (!tree) {
        return NULL;
    }
    path_text key;
    const char *found = NULL;
    size_t best = 0;
    uint32_t index =
        kiln_table_get(&tree->last_by_name, make_key(&key, 0, kiln_path_file_name(path)));
    for (; index != KILN_NONE; index = tree->files.items[index].same_name) {
        const char *candidate = tree->files.items[index].path;
        size_t score = similarity(search, path, kiln_span_of(candidate));
        if (score >= best) {
            search->rival = score == best ? found : NULL;
            found = candidate;
            best = score;
        }
    }
    return found;
}

/* Gazebo's and ROS's URIs start with the name of a folder: the model's own, or one beside it or
 * beside one of its parents. The model's own folder has often been renamed. */
static const char *find_in_package(kiln_path_search *search, kiln_span path)
{
    static const char parents[] = "../../../../../../../../";
    static_assert(sizeof parents == 3 * MAX_PACKAGE_DEPTH + 1, "one for each level");
    const char *found = NULL;
    for (size_t i = 0; !found && i < search->extra_folder_count; i++) {
        const char *extra = extra_folder(search, i);
        found = extra ? kiln_resolve_path(search, extra, path) : NULL;
    }
    for (size_t pass = 0; search->folder && pass < 2; pass++, kiln_take_until(&path, '/')) {
        for (size_t level = 0; !found && level <= MAX_PACKAGE_DEPTH; level++) {
            path_text relative;
            if (end_with(&relative, 0, (kiln_span){parents, 3 * level}) &&
                extend(&relative, path)) {
                found = kiln_resolve_path(search, search->folder, text_of(&relative));
            }
        }
    }
    return found;
}

static const char *find_in_extra_folders(kiln_path_search *search, kiln_span path)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < search->extra_folder_count; i++) {
        const char *extra = extra_folder(search, i);
        found =
            extra && !kiln_span_starts(path, "/") ? kiln_resolve_path(search, extra, path) : NULL;
        found = extra && !found ? find_tails(search, extra, "", path) : found;
    }
    for (size_t i = 0; !found && !search->skips_subfolders && i < search->extra_folder_count; i++) {
        found = find_below(search, extra_folder(search, i), path);
    }
    return found;
}

const char *kiln_search_path(kiln_path_search *search, const char *folder, kiln_span path)
{
    const char *found = NULL;
    search->rival = NULL;
    if (kiln_span_starts_nocase(path, "model://") || kiln_span_starts_nocase(path, "package://")) {
        kiln_take_until(&path, '/');
        path = kiln_span_from(path, 1);
        found = find_in_package(search, path);
    }
    if (!found && folder && (!search->folder || strcmp(folder, search->folder) != 0)) {
        found = kiln_resolve_path(search, folder, path);
        found = found ? found : find_tails(search, folder, "", path);
    }
    if (!found && search->folder) {
        found = find_near(search, search->folder, path);
    }
    return found ? found : find_in_extra_folders(search, path);
}

bool kiln_can_find_file(const char *model_path, const char *reference, const kiln_load_opts *opts)
{
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_arena arena = {.budget = &budget};
    kiln_path_search search;
    const char *path = kiln_path_with_slashes(&arena, kiln_span_of(reference));
    bool ok = path && kiln_path_search_start(&search, &arena, model_path,
                                             opts ? opts : &(kiln_load_opts){0});
    bool found = !ok || kiln_search_path(&search, NULL, kiln_span_of(path)) || search.failed;
    kiln_arena_free(&arena);
    return found;
}
