#include "io/path_search.h"

#include "base/os/os.h"

enum { LONGEST_PATH = 4096, LONGEST_TAIL = 4 };

static const char *const NEARBY_FOLDERS[] = {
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

const char *kiln_as_folder(kiln_arena *arena, kiln_span path)
{
    bool needs_slash = path.size && path.data[path.size - 1] != '/';
    return kiln_format_text(arena, "%.*s%s", (int)path.size, path.data, needs_slash ? "/" : "");
}

kiln_span kiln_normalize_path(char *path, size_t size)
{
    size_t root = size && path[0] == '/';
    size_t kept = root;
    size_t depth = 0;
    for (kiln_span rest = {path, size}; rest.size;) {
        kiln_span name = kiln_take_until(&rest, '/');
        bool climbs = kiln_span_is(name, "..");
        if (climbs && depth) {
            depth--;
            kept = kiln_path_folder((kiln_span){path, kept}).size;
            kept -= kept > root;
        } else if (name.size && !kiln_span_is(name, ".")) {
            depth += !climbs;
            if (kept > root) {
                path[kept++] = '/';
            }
            memmove(path + kept, name.data, name.size);
            kept += name.size;
        }
    }
    return (kiln_span){path, kept};
}

/* A path that is built without allocating, since most of those tried lead nowhere. */
typedef struct path_text {
    char text[LONGEST_PATH];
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

/* Ends `path` with `name` in lower case, which makes it a key of `entries`. */
static kiln_span make_key(path_text *path, size_t folder_size, kiln_span name)
{
    end_with(path, folder_size, name);
    for (size_t i = folder_size; i < path->size; i++) {
        path->text[i] = kiln_lower(path->text[i]);
    }
    return text_of(path);
}

static bool note_spelling(kiln_path_search *search, uint32_t *index, const char *name)
{
    const char *copy = name ? kiln_span_copy(search->arena, kiln_span_of(name)) : NULL;
    if (!index || (name && !copy) || !KILN_APPEND(search->arena, &search->spelling, copy)) {
        search->failed = true;
        return false;
    }
    *index = (uint32_t)search->spelling.count - 1;
    return true;
}

typedef struct listing {
    kiln_path_search *search;
    path_text *path;
    size_t folder_size;
    bool has_entries; /* even an empty folder has ".", if it can be read */
} listing;

static bool note_entry(void *user, const char *name)
{
    listing *list = user;
    kiln_path_search *search = list->search;
    kiln_span key = make_key(list->path, list->folder_size, kiln_span_of(name));
    uint32_t *index = kiln_table_at_copy(search->arena, &search->entries, key);
    list->has_entries = true;

    /* Of names that differ only in case, the choice must not depend on the folder's order. */
    return (index && *index != KILN_NONE && strcmp(search->spelling.items[*index], name) < 0) ||
           note_spelling(search, index, name);
}

static bool is_allowed(const kiln_path_search *search, const char *path)
{
    return !search->confine || kiln_os_is_inside(path, search->confine);
}

/* What lies outside the confinement counts as absent, but for the folders on the way into it. */
static bool exists(const kiln_path_search *search, const char *path, bool is_folder)
{
    if (!is_folder) {
        return kiln_os_is_file(path) && is_allowed(search, path);
    }
    return kiln_os_is_folder(path) &&
           (is_allowed(search, path) || kiln_os_is_inside(search->confine, path));
}

static void list_once(kiln_path_search *search, path_text *path, size_t folder_size)
{
    uint32_t *listed =
        kiln_table_at_copy(search->arena, &search->listed, (kiln_span){path->text, folder_size});
    search->failed |= !listed;
    if (listed && *listed == KILN_NONE) {
        listing list = {search, path, folder_size, false};
        end_with(path, folder_size, kiln_span_of("."));
        search->failed |=
            is_allowed(search, path->text) && !kiln_os_list_folder(path->text, note_entry, &list);
        *listed = list.has_entries;
    }
}

/* Asks the disk. A folder is listed only once a name is not there as written. */
static bool look_up(kiln_path_search *search, path_text *path, size_t folder_size, kiln_span name,
                    bool is_folder)
{
    if (end_with(path, folder_size, name) && exists(search, path->text, is_folder)) {
        return true;
    }
    list_once(search, path, folder_size);
    uint32_t index = kiln_table_get(&search->entries, make_key(path, folder_size, name));
    return index != KILN_NONE &&
           end_with(path, folder_size, kiln_span_of(search->spelling.items[index])) &&
           exists(search, path->text, is_folder);
}

/* Adds `name` to a folder's path, as the folder spells it. Returns false if it is not there. A
 * missing texture is sought in over a hundred ways, so those must not each cost a system call. */
static bool descend(kiln_path_search *search, path_text *path, kiln_span name, bool is_folder)
{
    size_t folder_size = path->size;
    if (kiln_table_get(&search->listed, text_of(path)) == true &&
        kiln_table_get(&search->entries, make_key(path, folder_size, name)) == KILN_NONE) {
        return false;
    }
    if (!is_folder) {
        return look_up(search, path, folder_size, name, false);
    }
    if (!end_with(path, folder_size, name)) {
        return false;
    }
    uint32_t *index = kiln_table_at_copy(search->arena, &search->subfolders, text_of(path));
    if (!index || *index == KILN_NONE) {
        bool is_there = look_up(search, path, folder_size, name, true);
        if (!note_spelling(search, index, is_there ? path->text + folder_size : NULL)) {
            return false;
        }
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): note_spelling() fails without one */
    const char *spelled = search->spelling.items[*index];
    return spelled && end_with(path, folder_size, kiln_span_of(spelled)) &&
           extend(path, kiln_span_of("/"));
}

/* Follows `way` from `path`. Whatever has a slash after it is a folder. */
static bool walk(kiln_path_search *search, path_text *path, kiln_span way)
{
    while (way.size) {
        kiln_span name = kiln_take_until(&way, '/');
        if (name.size && !descend(search, path, name, kiln_span_end(name) != way.data)) {
            return false;
        }
    }
    return true;
}

static const char *locate_in(kiln_path_search *search, const char *folder, const char *subfolder,
                             kiln_span way)
{
    path_text path;
    if (!kiln_path_file_name(way).size || !end_with(&path, 0, kiln_span_of(folder)) ||
        !walk(search, &path, kiln_span_of(subfolder)) || !walk(search, &path, way)) {
        return NULL;
    }
    const char *found = kiln_span_copy(search->arena, text_of(&path));
    search->failed |= !found;
    return found;
}

const char *kiln_resolve_path(kiln_path_search *search, const char *folder, kiln_span path)
{
    path_text way;
    return end_with(&way, 0, path) ? locate_in(search, way.text[0] == '/' ? "/" : folder, "",
                                               kiln_normalize_path(way.text, way.size))
                                   : NULL;
}

/* Tries the longest ends of the path first, which tells apart files of one name. */
static const char *locate_tails(kiln_path_search *search, const char *folder, const char *subfolder,
                                kiln_span path)
{
    kiln_span tails[LONGEST_TAIL];
    size_t count = 0;
    for (kiln_span front = path; front.size && count < LONGEST_TAIL;) {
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
        found = locate_in(search, folder, subfolder, tails[--count]);
    }
    return found;
}

static const char *locate_near(kiln_path_search *search, const char *folder, kiln_span path)
{
    const char *found = kiln_resolve_path(search, folder, path);
    found = found ? found : locate_tails(search, folder, "", path);

    /* FBX exporters unpack textures to NAME.fbm, and SketchUp writes them to NAME. */
    static const char *const suffixes[] = {".fbm/", "/"};
    for (size_t i = 0; !found && search->stem.size && i < KILN_COUNT_OF(suffixes); i++) {
        path_text own;
        if (end_with(&own, 0, search->stem) && extend(&own, kiln_span_of(suffixes[i]))) {
            found = locate_in(search, folder, own.text, kiln_path_file_name(path));
        }
    }
    for (size_t i = 0; !found && i < KILN_COUNT_OF(NEARBY_FOLDERS); i++) {
        found = locate_tails(search, folder, NEARBY_FOLDERS[i], path);
    }
    return found;
}

const char *kiln_search_path(kiln_path_search *search, const char *folder, kiln_span path)
{
    const char *found = NULL;
    if (folder && (!search->folder || strcmp(folder, search->folder) != 0)) {
        found = kiln_resolve_path(search, folder, path);
        found = found ? found : locate_tails(search, folder, "", path);
    }
    if (!found && search->folder) {
        found = locate_near(search, search->folder, path);
    }
    for (size_t i = 0; !found && i < search->extra_folder_count; i++) {
        const char *extra = kiln_as_folder(search->arena, kiln_span_of(search->extra_folders[i]));
        search->failed |= !extra;
        found = extra ? locate_tails(search, extra, "", path) : NULL;
    }
    return found;
}
