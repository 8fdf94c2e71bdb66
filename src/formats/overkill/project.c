/* A project's config.yml, and its assets by their tags. */
#include "base/encoding.h"
#include "base/os/conventions.h"
#include "base/suggest.h"
#include "formats/overkill/reader.h"
#include "scene/store.h"

#include <errno.h>

enum { MAX_PARENT_FOLDERS = 4, MAX_WINDOW_SIZE = 16384 };

static const double FRAMES_PER_SECOND = 60;

static const struct {
    const char *noun, *key, *folder, *extensions;
} KINDS[] = {
    [OVERKILL_TEXTURE] = {"texture", "TexturesFolder", "textures", "png jpg jpeg tga bmp"},
    [OVERKILL_SHADER] = {"shader", "ShadersFolder", "shaders", "glsl"},
    [OVERKILL_MATERIAL] = {"material", "MaterialsFolder", "materials", "yml"},
    [OVERKILL_MODEL] = {"model", "ModelsFolder", "models", "yml"},
    [OVERKILL_OBJ] = {"model", "ObjsFolder", "objs", "obj"},
};

static const kiln_file_callbacks *files_of(const overkill_project *project)
{
    return project->reader->opts->files;
}

static bool is_allowed(const overkill_project *project, const char *path)
{
    const char *confine = project->reader->opts->confine;
    return !confine || kiln_fs_is_inside(files_of(project), *path ? path : ".", confine);
}

static bool set_folders(overkill_project *project, const char *base, const char *between)
{
    bool ok = true;
    for (size_t i = 0; i < OVERKILL_KIND_COUNT; i++) {
        project->folders[i].path =
            kiln_format_text(&project->ctx->scratch, "%s%s%s/", base, between, KINDS[i].folder);
        ok = ok && project->folders[i].path;
    }
    return ok;
}

static bool read_folder(overkill_project *project, const overkill_text *text, const char *root)
{
    kiln_arena *scratch = &project->ctx->scratch;
    for (size_t i = 0; i < OVERKILL_KIND_COUNT; i++) {
        if (kiln_span_is(text->key, KINDS[i].key) && text->value.size) {
            const char *given = kiln_path_with_slashes(scratch, text->value);
            const char *path = given
                                   ? kiln_format_text(scratch, "%s%s",
                                                      kiln_os_is_absolute(given) ? "" : root, given)
                                   : NULL;
            project->folders[i].path =
                path ? kiln_path_as_folder(scratch, kiln_span_of(path)) : NULL;
            return project->folders[i].path != NULL;
        }
    }
    return true;
}

/* Of the other keys, some never had an effect, and PythonPath names a command: it is never run. */
static bool read_setting(overkill_project *project, overkill_text *text, const char *root)
{
    kiln_environment *environment = &project->environment;
    kiln_span key = text->key;
    float values[4];
    if (kiln_span_is(key, "WinName") && text->value.size) {
        return (environment->title = kiln_scene_text(project->scene, text->value)) != NULL;
    }
    if (!kiln_is_among(key, "WinWidth WinHeight ClearColor LookSensitivity PanSensitivity "
                            "MAX_LIGHTS")) {
        return read_folder(project, text, root);
    }
    bool is_color = kiln_span_is(key, "ClearColor");
    if (!kiln_overkill_value_as_numbers(text, values, is_color ? 4 : 1)) {
        return false;
    }
    for (size_t i = 0; is_color && i < 3; i++) {
        environment->background[i] = kiln_unit_clamp(values[i]);
    }
    if (kiln_span_starts(key, "Win")) {
        environment->size[kiln_span_is(key, "WinHeight")] =
            (uint32_t)kiln_clamp(values[0], 1, MAX_WINDOW_SIZE);
    } else if (kiln_span_is(key, "LookSensitivity")) {
        environment->turn_speed = values[0];
    } else if (kiln_span_is(key, "PanSensitivity")) {
        environment->travel_speed = values[0] * FRAMES_PER_SECOND;
    } else if (kiln_span_is(key, "MAX_LIGHTS")) {
        project->max_lights = (uint32_t)kiln_clamp(values[0], 0, UINT16_MAX);
    }
    return true;
}

/* As in the original, a bad value ends the reading, and the rest keep their defaults. */
static bool read_settings(overkill_project *project, overkill_text *text, const char *root)
{
    kiln_context *ctx = project->ctx;
    bool ok = set_folders(project, root, "assets/");
    while (ok && kiln_overkill_next(text)) {
        ok = read_setting(project, text, root);
    }
    if (!ok && ctx->error.status == KILN_ERROR_MALFORMED) {
        const kiln_error cause = ctx->error;
        ctx->error = (kiln_error){0};
        kiln_warn(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name),
                  "later settings keep their defaults, because %.500s", cause.message);
        return true;
    }
    return ok;
}

/* Many other programs call a file config.yml. */
static bool try_root(overkill_project *project, const char *root, bool *found)
{
    const char *path = kiln_format_text(&project->ctx->scratch, "%sconfig.yml", root);
    kiln_input input;
    overkill_text text;
    if (!path || !kiln_fs_is_file(files_of(project), path) || !is_allowed(project, path)) {
        return path != NULL;
    }
    int failure = kiln_fs_open(files_of(project), project->ctx, path, true, &input);
    if (failure) {
        return failure != ENOMEM;
    }
    bool ok = kiln_overkill_start(project->ctx, path, input.bytes, &text);
    *found = ok && kiln_span_find(text.whole, "GLVersionMajor");
    ok = ok && (!*found || (kiln_add_file_use(project->scene, path, true) &&
                            read_settings(project, &text, root)));
    kiln_input_close(project->ctx, &input);
    return ok;
}

/* Shortens the path where it can, since it appears in messages. */
static const char *parent_of(const overkill_project *project, const char *folder)
{
    kiln_arena *arena = &project->ctx->scratch;
    kiln_span path = kiln_span_of(folder);
    path.size -= path.size > 0;
    kiln_span name = kiln_path_file_name(path);
    const char *longer = kiln_format_text(arena, "%s../", folder);
    const char *shorter = kiln_span_copy(arena, kiln_path_folder(path));
    if (!longer || !shorter) {
        return NULL;
    }
    if (!name.size || kiln_is_among(name, ". ..")) {
        return longer;
    }
    return kiln_fs_same_file(files_of(project), longer, *shorter ? shorter : ".") ? shorter
                                                                                  : longer;
}

bool kiln_overkill_find_project(overkill_project *project)
{
    kiln_arena *scratch = &project->ctx->scratch;
    const char *own = project->reader->external_files.search.folder;
    project->max_lights = 8;
    project->environment = (kiln_environment){.has_background = true,
                                              .no_shadows = true,
                                              .no_default_lights = true,
                                              .background = {0.05F, 0.06F, 0.075F},
                                              .size = {1000, 800},
                                              .turn_speed = 0.084,
                                              .travel_speed = 0.3 * FRAMES_PER_SECOND};
    bool found = !own;
    const char *root = own;
    for (size_t i = 0; !found && i < MAX_PARENT_FOLDERS; i++) {
        if (!try_root(project, root, &found) || !(root = parent_of(project, root))) {
            return false;
        }
    }
    if (found) {
        return true;
    }
    /* Without settings, the assets lie beside the file's folder, or below it. */
    const char *models = kiln_format_text(scratch, "%smodels", own);
    const char *assets = kiln_format_text(scratch, "%sassets", own);
    if (!models || !assets) {
        return false;
    }
    bool has_assets = kiln_fs_is_folder(files_of(project), assets);
    root =
        has_assets || kiln_fs_is_folder(files_of(project), models) ? own : parent_of(project, own);
    return root && set_folders(project, root, has_assets ? "assets/" : "");
}

typedef struct listing {
    kiln_arena *arena;
    overkill_folder *folder;
    const char *extensions;
} listing;

static bool comes_first(const char *a, const char *b)
{
    return strlen(a) != strlen(b) ? strlen(a) < strlen(b) : strcmp(a, b) < 0;
}

/* A tag is a file's name up to its first dot. */
static bool note_file(void *user, const char *name)
{
    const listing *list = user;
    overkill_folder *folder = list->folder;
    if (!kiln_is_among(kiln_path_extension(kiln_span_of(name)), list->extensions)) {
        return true;
    }
    const char *copy = kiln_span_copy(list->arena, kiln_span_of(name));
    uint32_t *index =
        copy ? kiln_table_at(list->arena, &folder->tags, (kiln_span){copy, strcspn(copy, ".")})
             : NULL;
    if (!index || !KILN_APPEND(list->arena, &folder->files, copy)) {
        return false;
    }
    if (*index == KILN_NONE || comes_first(copy, folder->files.items[*index])) {
        *index = (uint32_t)folder->files.count - 1;
    }
    return true;
}

static bool note_absence(overkill_project *project, overkill_kind kind, kiln_span tag)
{
    kiln_span extensions = kiln_span_of(KINDS[kind].extensions);
    bool ok = true;
    for (size_t i = 0; ok && i < (kind == OVERKILL_TEXTURE ? 2U : 1U); i++) {
        kiln_span extension = kiln_take_word(&extensions);
        const char *path =
            kiln_format_text(&project->ctx->scratch, "%s%.*s.%.*s", project->folders[kind].path,
                             KILN_SHOW(tag), KILN_SHOW(extension));
        ok = path && kiln_add_file_use(project->scene, path, false);
    }
    return ok;
}

bool kiln_overkill_find_asset(overkill_project *project, overkill_kind kind, kiln_span tag,
                              const char **path)
{
    kiln_arena *scratch = &project->ctx->scratch;
    overkill_folder *folder = &project->folders[kind];
    *path = NULL;
    if (!folder->path) {
        return true;
    }
    if (kind == OVERKILL_OBJ) {
        const char *relative =
            kiln_format_text(scratch, "%.*s/%.*s", KILN_SHOW(tag), KILN_SHOW(tag));
        const char *file = relative ? kiln_format_text(scratch, "%s.obj", relative) : NULL;
        kiln_path_search *search = &project->reader->external_files.search;
        *path = file ? kiln_resolve_path(search, folder->path, kiln_span_of(file)) : NULL;
        return file && !search->failed &&
               (*path || note_absence(project, kind, kiln_span_of(relative)));
    }
    if (!folder->is_listed && is_allowed(project, folder->path) &&
        !kiln_fs_list_folder(files_of(project), folder->path, note_file,
                             &(listing){scratch, folder, KINDS[kind].extensions})) {
        return false;
    }
    folder->is_listed = true;
    uint32_t index = kiln_table_get(&folder->tags, tag);
    const char *found = index == KILN_NONE ? ""
                                           : kiln_format_text(scratch, "%s%s", folder->path,
                                                              folder->files.items[index]);
    *path = found && kiln_fs_is_file(files_of(project), found) && is_allowed(project, found) ? found
                                                                                             : NULL;
    return found && (*path || note_absence(project, kind, tag));
}

void kiln_overkill_warn_missing(overkill_project *project, overkill_kind kind, kiln_span tag,
                                kiln_place place)
{
    enum { MAX_OFFERED = 1000 };
    const overkill_folder *folder = &project->folders[kind];
    char typed[256];
    char topic[300];
    snprintf(typed, sizeof typed, "%.*s", KILN_SHOW(tag));
    snprintf(topic, sizeof topic, "%s %s", KINDS[kind].key, typed);
    kiln_suggestion best = {.typed = typed};
    for (size_t i = 0; folder->files.count <= MAX_OFFERED && i < folder->files.count; i++) {
        char other[64];
        const char *name = folder->files.items[i];
        snprintf(other, sizeof other, "%.*s", (int)strcspn(name, "."), name);
        kiln_offer(&best, other);
    }
    kiln_warn_about(project->ctx, KILN_WARNING_MISSING_FILE, place, topic, 1,
                    "an error %s stands in, because there is no \"%s\" in %.200s%s",
                    KINDS[kind].noun, typed, folder->path ? folder->path : "any folder", best.text);
}
