#include "io/external_files.h"

#include "base/encoding.h"
#include "base/os/conventions.h"
#include "io/file_names.h"
#include "scene/store.h"

#include <errno.h>

#define TEXTURE_ADVICE "; try --texture-path, --guess-textures or --texture"

bool kiln_external_files_start(kiln_external_files *files, kiln_context *ctx, kiln_scene *scene,
                               const char *path, const kiln_load_opts *opts)
{
    *files = (kiln_external_files){.ctx = ctx, .scene = scene};
    return kiln_path_search_start(&files->search, &ctx->scratch, path, opts);
}

void kiln_external_files_finish(kiln_external_files *files)
{
    kiln_zip_close(&files->archive);
}

/* The key of `archive_entries` for a path, or with "*" as the folder for a file name. */
static const char *entry_key(kiln_arena *arena, kiln_span folder, kiln_span path)
{
    char *key = kiln_format_text(arena, "%.*s%.*s", (int)folder.size, folder.data, (int)path.size,
                                 path.data);
    key = key ? kiln_copy_as_utf8(arena, kiln_normalize_path(key, strlen(key))) : NULL;
    return key ? kiln_folded_copy(arena, kiln_span_of(key)) : NULL;
}

bool kiln_external_files_use_zip(kiln_external_files *files, size_t model)
{
    kiln_arena *scratch = &files->ctx->scratch;
    const kiln_zip_entry *entries = files->archive.entries.items;
    files->archive_folder = kiln_path_folder(kiln_span_of(entries[model].path));
    for (size_t i = 0; i < 2 * files->archive.entries.count; i++) {
        kiln_span path = kiln_span_of(entries[i / 2].path);
        const char *key = i % 2 ? entry_key(scratch, kiln_span_of("*"), kiln_path_file_name(path))
                                : entry_key(scratch, kiln_span_of(""), path);
        uint32_t *entry =
            key ? kiln_table_at(scratch, &files->archive_entries, kiln_span_of(key)) : NULL;
        if (!entry) {
            return false;
        }
        *entry = *entry == KILN_NONE ? (uint32_t)(i / 2) : *entry;
    }
    return true;
}

bool kiln_find_archive_entry(kiln_external_files *files, kiln_span reference, uint32_t *entry)
{
    *entry = KILN_NONE;
    if (!files->archive.zip) {
        return true;
    }
    kiln_arena *scratch = &files->ctx->scratch;
    const char *path = kiln_path_with_slashes(scratch, reference);
    const char *keys[] = {
        path ? entry_key(scratch, files->archive_folder, kiln_span_of(path)) : NULL,
        entry_key(scratch, kiln_span_of("*"), kiln_path_file_name(reference)),
    };
    for (size_t i = 0; *entry == KILN_NONE && keys[0] && keys[1] && i < KILN_COUNT_OF(keys); i++) {
        *entry = kiln_table_get(&files->archive_entries, kiln_span_of(keys[i]));
    }
    return keys[0] && keys[1];
}

bool kiln_find_external_file(kiln_external_files *files, const char *folder, kiln_span reference,
                             const char **path)
{
    kiln_path_search *search = &files->search;
    const char *written = kiln_path_with_slashes(search->arena, reference);
    if (!written) {
        return false;
    }
    *path = kiln_search_path(search, folder, kiln_span_of(written));

    /* A name in an old encoding is most likely UTF-8 on this disk. */
    if (!*path && !kiln_is_utf8(reference)) {
        const char *converted = kiln_copy_as_utf8(search->arena, kiln_span_of(written));
        search->failed |= !converted;
        *path = converted ? kiln_search_path(search, folder, kiln_span_of(converted)) : NULL;
    }
    return !search->failed;
}

static bool note_once(kiln_external_files *files, const char *path, bool found)
{
    uint32_t *noted = kiln_table_at(&files->ctx->scratch, &files->noted_files, kiln_span_of(path));
    if (noted && *noted == KILN_NONE) {
        *noted = 0;
        return kiln_add_file_use(files->scene, path, found);
    }
    return noted != NULL;
}

bool kiln_open_external_file(kiln_external_files *files, const char *path, kiln_input *out)
{
    int failure = kiln_fs_open(files->search.files, files->ctx, path, true, out);
    if (failure) {
        kiln_warn_about(files->ctx, KILN_WARNING_MISSING_FILE, kiln_in_file(path), path, 1,
                        "cannot be read, and is left out: %s", kiln_os_error_text(failure));
    }
    return failure != ENOMEM && note_once(files, path, true);
}

static const char *resolve_buffer(kiln_path_search *search, const char *name)
{
    const char *path = kiln_resolve_path(search, search->folder, kiln_span_of(name));
    if (path || kiln_is_utf8(kiln_span_of(name))) {
        return path;
    }
    const char *converted = kiln_copy_as_utf8(search->arena, kiln_span_of(name));
    search->failed |= !converted;
    return converted ? kiln_resolve_path(search, search->folder, kiln_span_of(converted)) : NULL;
}

bool kiln_open_buffer_file(kiln_external_files *files, const char *uri, kiln_input *out)
{
    kiln_path_search *search = &files->search;
    const char *decoded = kiln_percent_decode(search->arena, kiln_span_of(uri));
    const char *name =
        decoded ? kiln_path_with_slashes(search->arena, kiln_span_of(decoded)) : NULL;
    const char *path = name && search->folder ? resolve_buffer(search, name) : NULL;
    if (!name || search->failed) {
        return false;
    }
    if (!path || !kiln_fs_is_inside(search->files, path, *search->folder ? search->folder : ".")) {
        return kiln_fail(files->ctx, KILN_ERROR_IO, kiln_in_file(files->ctx->name),
                         "the buffer \"%.200s\" is no file in or below the model's folder", uri);
    }
    if (!kiln_open_external_file(files, path, out)) {
        return false;
    }
    return out->bytes.data ||
           kiln_fail(files->ctx, KILN_ERROR_IO, kiln_in_file(path), "cannot be read");
}

bool kiln_note_missing(kiln_external_files *files, kiln_place place, const char *what,
                       kiln_span reference)
{
    const kiln_path_search *search = &files->search;
    const char *written = kiln_path_with_slashes(search->arena, reference);
    const char *shown = kiln_copy_as_utf8(search->arena, reference);
    if (!written || !shown) {
        return false;
    }
    kiln_warn_about(files->ctx, KILN_WARNING_MISSING_FILE, place, shown, 1,
                    "the %s \"%.300s\" was not found%s%s", what, shown,
                    search->confine ? " in the folder to which reading is confined" : "",
                    strcmp(what, "texture") == 0 ? TEXTURE_ADVICE : "");
    if (!search->folder) {
        return true;
    }
    /* A URI or an absolute path from another machine can be found here only by its file name. */
    bool is_foreign =
        written[0] == '/' || (written[0] && written[1] == ':') || strstr(written, "://");
    const char *path =
        kiln_format_text(search->arena, "%s%s", search->folder,
                         is_foreign ? kiln_path_file_name(kiln_span_of(written)).data : written);
    return path && note_once(files, path, false);
}
