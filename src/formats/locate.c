#include "formats/locate.h"

#include "base/os.h"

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

/* Ends `path` with `name` in lower case, which makes it a key of `entries`. */
static kiln_span make_key(path_text *path, size_t folder_size, kiln_span name)
{
    path->size = folder_size;
    extend(path, name);
    for (size_t i = folder_size; i < path->size; i++) {
        path->text[i] = kiln_lower(path->text[i]);
    }
    return (kiln_span){path->text, path->size};
}

typedef struct listing {
    kiln_locator *locator;
    path_text path;
    size_t folder_size;
} listing;

static bool note_entry(void *user, const char *name)
{
    listing *list = user;
    kiln_locator *locator = list->locator;
    kiln_span key = make_key(&list->path, list->folder_size, kiln_span_of(name));
    uint32_t *index = kiln_table_at_copy(locator->arena, &locator->entries, key);

    /* Of names that differ only in case, the choice must not depend on the folder's order. */
    if (index && *index != KILN_NONE && strcmp(locator->spelling.items[*index], name) < 0) {
        return true;
    }
    const char *copy = kiln_span_copy(locator->arena, kiln_span_of(name));
    if (!index || !copy || !KILN_APPEND(locator->arena, &locator->spelling, copy)) {
        return false;
    }
    *index = (uint32_t)locator->spelling.count - 1;
    return true;
}

static bool is_allowed(const kiln_locator *locator, const char *path)
{
    return !locator->confine || kiln_os_is_inside(path, locator->confine);
}

/* Adds `name` to a folder's path, as the folder spells it. Returns false if it is not there. */
static bool descend(kiln_locator *locator, path_text *path, kiln_span name)
{
    size_t folder_size = path->size;
    if (!extend(path, name)) {
        return false;
    }
    if (kiln_os_is_file(path->text) || kiln_os_is_folder(path->text)) {
        return true;
    }
    path->text[folder_size] = '\0';
    const char *folder = folder_size ? path->text : ".";
    uint32_t *listed = kiln_table_at_copy(locator->arena, &locator->listed, kiln_span_of(folder));
    locator->failed |= !listed;
    if (listed && *listed == KILN_NONE) {
        *listed = 0;
        listing list = {locator, *path, folder_size};
        locator->failed |=
            is_allowed(locator, folder) && !kiln_os_list_folder(folder, note_entry, &list);
    }
    uint32_t index = kiln_table_get(&locator->entries, make_key(path, folder_size, name));
    path->size = folder_size;
    return index != KILN_NONE && extend(path, kiln_span_of(locator->spelling.items[index]));
}

/* Follows `way` from `path`, and leaves a slash after a folder. */
static bool walk(kiln_locator *locator, path_text *path, kiln_span way)
{
    while (way.size) {
        kiln_span name = kiln_take_until(&way, '/');
        bool is_folder = kiln_span_end(name) != way.data;
        if (name.size && !kiln_span_is(name, ".") &&
            !(descend(locator, path, name) && (!is_folder || extend(path, kiln_span_of("/"))))) {
            return false;
        }
    }
    return true;
}

static const char *locate_in(kiln_locator *locator, const char *folder, const char *subfolder,
                             kiln_span way)
{
    path_text path;
    path.size = 0;
    if (!extend(&path, kiln_span_of(folder)) || !walk(locator, &path, kiln_span_of(subfolder)) ||
        !walk(locator, &path, way) || !kiln_os_is_file(path.text) ||
        !is_allowed(locator, path.text)) {
        return NULL;
    }
    const char *found = kiln_span_copy(locator->arena, kiln_span_of(path.text));
    locator->failed |= !found;
    return found;
}

const char *kiln_locate_as_written(kiln_locator *locator, const char *folder, kiln_span path)
{
    return locate_in(locator, kiln_span_starts(path, "/") ? "/" : folder, "", path);
}

/* Tries the longest ends of the path first, which tells apart files of one name. */
static const char *locate_tails(kiln_locator *locator, const char *folder, const char *subfolder,
                                kiln_span path)
{
    kiln_span tails[LONGEST_TAIL];
    size_t count = 0;
    for (kiln_span front = path; front.size && count < LONGEST_TAIL;) {
        kiln_span name = kiln_path_file_name(front);
        if (kiln_span_is(name, "..")) {
            break;
        }
        tails[count++] = kiln_span_between(name.data, kiln_span_end(path));
        front = kiln_path_folder(front);
        front.size -= front.size > 0;
    }
    const char *found = NULL;
    while (!found && count) {
        found = locate_in(locator, folder, subfolder, tails[--count]);
    }
    return found;
}

static const char *locate_near(kiln_locator *locator, const char *folder, kiln_span path)
{
    const char *found = kiln_locate_as_written(locator, folder, path);
    found = found ? found : locate_tails(locator, folder, "", path);

    /* FBX exporters unpack textures to NAME.fbm, and SketchUp writes them to NAME. */
    static const char *const suffixes[] = {".fbm/", "/"};
    for (size_t i = 0; !found && locator->stem.size && i < KILN_COUNT_OF(suffixes); i++) {
        path_text own = {.size = 0};
        if (extend(&own, locator->stem) && extend(&own, kiln_span_of(suffixes[i]))) {
            found = locate_in(locator, folder, own.text, kiln_path_file_name(path));
        }
    }
    for (size_t i = 0; !found && i < KILN_COUNT_OF(NEARBY_FOLDERS); i++) {
        found = locate_tails(locator, folder, NEARBY_FOLDERS[i], path);
    }
    return found;
}

const char *kiln_locate(kiln_locator *locator, const char *folder, kiln_span path)
{
    const char *found = NULL;
    if (folder && (!locator->folder || strcmp(folder, locator->folder) != 0)) {
        found = kiln_locate_as_written(locator, folder, path);
        found = found ? found : locate_tails(locator, folder, "", path);
    }
    if (!found && locator->folder) {
        found = locate_near(locator, locator->folder, path);
    }
    for (size_t i = 0; !found && i < locator->extra_folder_count; i++) {
        const char *extra = kiln_as_folder(locator->arena, kiln_span_of(locator->extra_folders[i]));
        locator->failed |= !extra;
        found = extra ? locate_tails(locator, extra, "", path) : NULL;
    }
    return found;
}
