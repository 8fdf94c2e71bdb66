/* The places that are tried for a file, in their order. */
#include "io/path_search.h"

#include "io/file_names.h"

#include <assert.h>

enum { MAX_TAIL_NAMES = 4, MAX_PACKAGE_DEPTH = 8, MAX_NAME_SIZE = 1024 };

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
        found = kiln_resolve_in(search, folder, subfolder, tails[--count]);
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
        char own[MAX_NAME_SIZE];
        snprintf(own, sizeof own, "%.*s%s", (int)search->stem.size, search->stem.data, suffixes[i]);
        found = kiln_resolve_in(search, folder, own, kiln_path_file_name(path));
    }
    for (size_t i = 0; !found && i < kiln_nearby_folder_count; i++) {
        found = find_tails(search, folder, kiln_nearby_folders[i], path);
    }
    return found;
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
    char name[MAX_NAME_SIZE];
    kiln_span key = {name, kiln_fold_name(kiln_path_file_name(path), name, sizeof name)};
    const char *found = NULL;
    size_t best = 0;
    uint32_t index = kiln_table_get(&tree->last_by_name, key);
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
            const char *relative = kiln_format_text(search->arena, "%.*s%.*s", (int)(3 * level),
                                                    parents, (int)path.size, path.data);
            search->failed |= !relative;
            found =
                relative ? kiln_resolve_path(search, search->folder, kiln_span_of(relative)) : NULL;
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
