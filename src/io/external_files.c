#include "io/external_files.h"

#include "base/encoding.h"
#include "image/image.h"
#include "scene/store.h"

#include <errno.h>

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
    return key ? kiln_span_copy_lower(arena, kiln_span_of(key)) : NULL;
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

static bool find_entry(kiln_external_files *files, kiln_span reference, uint32_t *entry)
{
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
        return kiln_note_file(files->scene, path, found);
    }
    return noted != NULL;
}

bool kiln_open_external_file(kiln_external_files *files, const char *path, kiln_input *out)
{
    int failure = kiln_fs_open(files->search.files, files->ctx, path, true, out);
    if (failure) {
        kiln_warn_about(files->ctx, KILN_WARNING_MISSING_FILE, kiln_in_file(path), path, 1,
                        "cannot be read, and is left out: %s", strerror(failure));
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
                    "the %s \"%.300s\" was not found%s", what, shown,
                    search->confine ? " in the folder to which reading is confined" : "");
    if (!search->folder) {
        return true;
    }
    /* An absolute path from another machine can be found here only by its file name. */
    bool is_foreign = written[0] == '/' || (written[0] && written[1] == ':');
    const char *path =
        kiln_format_text(search->arena, "%s%s", search->folder,
                         is_foreign ? kiln_path_file_name(kiln_span_of(written)).data : written);
    return path && note_once(files, path, false);
}

bool kiln_embed_image(kiln_external_files *files, kiln_place place, kiln_span name, kiln_span bytes,
                      uint32_t *image)
{
    kiln_scene *scene = files->scene;
    const char *file_name = kiln_span_copy(&files->ctx->scratch, kiln_path_file_name(name));
    *image = file_name ? kiln_add_image(scene, file_name, bytes.data, bytes.size) : KILN_NONE;
    if (*image != KILN_NONE && bytes.data && scene->images[*image].format == KILN_IMAGE_MISSING) {
        kiln_warn_about(files->ctx, KILN_WARNING_DROPPED, place, file_name, 1,
                        "the texture \"%.300s\" is no whole PNG, JPEG, TGA or BMP image, and is "
                        "left out",
                        scene->images[*image].name);
    }
    return *image != KILN_NONE;
}

/* Returns the cache slot for an image reference, or NULL without memory. */
static uint32_t *image_slot(kiln_external_files *files, const char *kind, kiln_span text)
{
    kiln_arena *scratch = &files->ctx->scratch;
    const char *key = kiln_format_text(scratch, "%s\n%.*s", kind, (int)text.size, text.data);
    return key ? kiln_table_at(scratch, &files->images, kiln_span_of(key)) : NULL;
}

/* Reads the archive's entry, or if that is KILN_NONE the file, unless it was read before. */
static bool read_image(kiln_external_files *files, kiln_place place, const char *path,
                       uint32_t entry, uint32_t *image)
{
    kiln_context *ctx = files->ctx;
    uint32_t *slot =
        image_slot(files, entry == KILN_NONE ? "\nfile" : "\nentry", kiln_span_of(path));
    *image = slot ? *slot : KILN_NONE;
    if (!slot || *image != KILN_NONE) {
        return slot != NULL;
    }
    kiln_input input = {0};
    bool ok = entry == KILN_NONE ? kiln_open_external_file(files, path, &input)
                                 : kiln_zip_read(ctx, &files->archive, entry, &input.bytes);
    ok = ok && kiln_embed_image(files, place, kiln_span_of(path), input.bytes, slot);
    kiln_input_close(ctx, &input);
    *image = *slot;
    return ok;
}

/* Asset packs often ship a PNG in place of the PSD, DDS or TGA that the model names. */
static bool find_other_format(kiln_external_files *files, kiln_place place, const char *folder,
                              kiln_span reference, const char **path)
{
    static const char *const extensions[] = {"png", "jpg", "jpeg", "tga", "bmp"};
    kiln_span base = kiln_span_between(reference.data, kiln_span_end(kiln_path_stem(reference)));
    for (size_t i = 0; !*path && i < KILN_COUNT_OF(extensions); i++) {
        const char *other = kiln_format_text(&files->ctx->scratch, "%.*s.%s", (int)base.size,
                                             base.data, extensions[i]);
        if (!other || !kiln_find_external_file(files, folder, kiln_span_of(other), path)) {
            return false;
        }
    }
    if (*path) {
        kiln_warn(files->ctx, KILN_WARNING_REPAIRED, place,
                  "the texture \"%.*s\" is missing or in another format, so \"%.200s\" is used",
                  KILN_SHOW(reference), *path);
    }
    return true;
}

static bool search_image(kiln_external_files *files, kiln_place place, const char *folder,
                         kiln_span reference, uint32_t *image)
{
    uint32_t entry = KILN_NONE;
    if (files->archive.zip && !find_entry(files, reference, &entry)) {
        return false;
    }
    if (entry != KILN_NONE) {
        return read_image(files, place, files->archive.entries.items[entry].path, entry, image);
    }
    const char *path = NULL;
    const char *other = NULL;
    if (!kiln_find_external_file(files, folder, reference, &path)) {
        return false;
    }
    bool is_unreadable = kiln_is_among(kiln_path_extension(reference), "psd dds tif tiff exr tx");
    if ((!path || is_unreadable) && !find_other_format(files, place, folder, reference, &other)) {
        return false;
    }
    if (path || other) {
        return read_image(files, place, other ? other : path, KILN_NONE, image);
    }
    return kiln_note_missing(files, place, "texture", reference) &&
           kiln_embed_image(files, place, reference, (kiln_span){0}, image);
}

bool kiln_find_image(kiln_external_files *files, kiln_place place, const char *folder,
                     kiln_span reference, uint32_t *image)
{
    uint32_t *slot = image_slot(files, folder ? folder : "", reference);
    *image = slot ? *slot : KILN_NONE;
    if (!slot || *image != KILN_NONE) {
        return slot != NULL;
    }
    if (!search_image(files, place, folder, reference, image)) {
        return false;
    }
    slot = image_slot(files, folder ? folder : "", reference); /* the table may have grown */
    if (slot) {
        *slot = *image;
    }
    return slot != NULL;
}
