/* Finding and reading the images that a model names. */
#include "io/external_files.h"

#include "base/encoding.h"
#include "image/image.h"
#include "io/file_names.h"
#include "scene/store.h"

bool kiln_embed_image(kiln_external_files *files, kiln_place place, kiln_span name, kiln_span bytes,
                      uint32_t *image)
{
    kiln_scene *scene = files->scene;
    const char *file_name = kiln_span_copy(&files->ctx->scratch, kiln_path_file_name(name));
    *image = file_name ? kiln_add_image(scene, file_name, bytes.data, bytes.size) : KILN_NONE;
    if (*image != KILN_NONE && bytes.data && scene->images[*image].format == KILN_IMAGE_MISSING) {
        kiln_warn_about(files->ctx, KILN_WARNING_DROPPED, place, file_name, 1,
                        "the texture \"%.300s\" is no whole " KILN_IMAGE_FORMAT_NAMES
                        " image, and is left out",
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

static bool note_source(kiln_external_files *files, uint32_t image, kiln_image_source source)
{
    while (files->sources.count <= image) {
        if (!KILN_APPEND(&files->ctx->scratch, &files->sources, (kiln_image_source){0})) {
            return false;
        }
    }
    files->sources.items[image] = source;
    return true;
}

kiln_image_source kiln_source_of_image(const kiln_external_files *files, uint32_t image)
{
    return image < files->sources.count ? files->sources.items[image] : (kiln_image_source){0};
}

/* Reads each source once. A tile that stands for its set is kept apart from the plain file. */
static bool read_image(kiln_external_files *files, kiln_place place, kiln_image_source source,
                       uint32_t *image)
{
    static const char *const kinds[2][2] = {{"\nfile", "\nfiles"}, {"\nentry", "\nentries"}};
    kiln_context *ctx = files->ctx;
    kiln_span path = kiln_span_of(source.path);
    uint32_t *slot = image_slot(files, kinds[source.entry != NULL][source.is_tile_set], path);
    *image = slot ? *slot : KILN_NONE;
    if (!slot || *image != KILN_NONE) {
        return slot != NULL;
    }
    kiln_input input = {0};
    bool ok = source.entry ? kiln_zip_read(ctx, &files->archive,
                                           (size_t)(source.entry - files->archive.entries.items),
                                           &input.bytes)
                           : kiln_open_external_file(files, source.path, &input);
    ok = ok && kiln_embed_image(files, place, path, input.bytes, slot);
    kiln_input_close(ctx, &input);
    *image = *slot;
    return ok && note_source(files, *image, source);
}

bool kiln_read_image_file(kiln_external_files *files, const char *path, uint32_t *image)
{
    return read_image(files, kiln_in_file(files->ctx->name), (kiln_image_source){.path = path},
                      image);
}

static bool add_missing(kiln_external_files *files, kiln_place place, kiln_span reference,
                        uint32_t *image)
{
    kiln_image_source source = {.missing_name = kiln_copy_as_utf8(&files->ctx->scratch, reference)};
    return source.missing_name && kiln_note_missing(files, place, "texture", reference) &&
           kiln_embed_image(files, place, reference, (kiln_span){0}, image) &&
           note_source(files, *image, source);
}

static bool find_in_archive(kiln_external_files *files, kiln_span reference, kiln_image_source *out)
{
    uint32_t entry = KILN_NONE;
    if (!kiln_find_archive_entry(files, reference, &entry)) {
        return false;
    }
    if (entry != KILN_NONE) {
        out->entry = &files->archive.entries.items[entry];
        out->path = out->entry->path;
    }
    return true;
}

/* Leaves `out->path` NULL if there is no such file. */
static bool find_source(kiln_external_files *files, const char *folder, kiln_span reference,
                        kiln_image_source *out)
{
    *out = (kiln_image_source){0};
    if (!find_in_archive(files, reference, out) ||
        (!out->path && !kiln_find_external_file(files, folder, reference, &out->path))) {
        return false;
    }
    const char *token = kiln_find_udim_token(reference);
    out->is_tile_set = token != NULL;
    if (out->path || !token) {
        return true;
    }
    /* Archives, and callbacks with no listing, cannot be searched by a pattern. */
    const char *first =
        kiln_replace_part(&files->ctx->scratch, reference, token, strlen(KILN_UDIM_TOKEN), "1001");
    if (!first || !find_in_archive(files, kiln_span_of(first), out)) {
        return false;
    }
    return out->path || kiln_find_external_file(files, folder, kiln_span_of(first), &out->path);
}

/* Tries `base`, a suffix and an extension, in every combination, unless `*name` is set. */
static bool find_by_stem(kiln_external_files *files, const char *folder, kiln_span base,
                         const char *suffixes, const char **name, kiln_image_source *out)
{
    kiln_span other_suffixes = kiln_span_of(suffixes);
    do {
        kiln_span suffix = kiln_take_until(&other_suffixes, ',');
        for (kiln_span rest = kiln_span_of(KILN_IMAGE_EXTENSIONS); !*name && rest.size;) {
            kiln_span extension = kiln_take_word(&rest);
            const char *tried =
                kiln_format_text(&files->ctx->scratch, "%.*s%.*s.%.*s", (int)base.size, base.data,
                                 KILN_SHOW(suffix), KILN_SHOW(extension));
            if (!tried || !find_source(files, folder, kiln_span_of(tried), out)) {
                return false;
            }
            *name = out->path ? tried : NULL;
        }
    } while (other_suffixes.size);
    return true;
}

/* A file at the right path with another suffix is a better match than one in some deep folder. */
static bool find_near_then_deep(kiln_external_files *files, const char *folder, kiln_span base,
                                const char *suffixes, const char **name, kiln_image_source *out)
{
    files->search.skips_subfolders = true;
    bool ok = find_by_stem(files, folder, base, suffixes, name, out);
    files->search.skips_subfolders = false;
    return ok && (!files->search.extra_folder_count ||
                  find_by_stem(files, folder, base, suffixes, name, out));
}

bool kiln_find_image_by_stem(kiln_external_files *files, kiln_span base, const char *suffixes,
                             const char **name)
{
    kiln_image_source source;
    return !base.size || find_near_then_deep(files, NULL, base, suffixes, name, &source);
}

/* Asset packs often ship a PNG in place of the PSD, DDS or TGA that the model names. */
static bool find_other_format(kiln_external_files *files, kiln_place place, const char *folder,
                              kiln_span reference, kiln_image_source *source)
{
    kiln_span base = kiln_span_between(reference.data, kiln_span_end(kiln_path_stem(reference)));
    kiln_image_source other = {0};
    const char *name = NULL;
    if (!find_near_then_deep(files, folder, base, "", &name, &other)) {
        return false;
    }
    if (name) {
        *source = other;
        kiln_warn(files->ctx, KILN_WARNING_REPAIRED, place,
                  "the texture \"%.*s\" is missing or in another format, so \"%.200s\" is used",
                  KILN_SHOW(reference), other.path);
    }
    return true;
}

static bool search_image(kiln_external_files *files, kiln_place place, const char *folder,
                         kiln_span reference, uint32_t *image)
{
    kiln_image_source source;
    if (!find_source(files, folder, reference, &source)) {
        return false;
    }
    const char *rival = source.entry ? NULL : files->search.rival;
    if (source.path && rival) {
        kiln_warn(files->ctx, KILN_WARNING_APPROXIMATED, place,
                  "the texture \"%.*s\" could be \"%.200s\" or \"%.200s\", and the first is used",
                  KILN_SHOW(reference), source.path, rival);
    }
    bool is_unreadable = kiln_is_among(kiln_path_extension(reference), "exr tx");
    if ((!source.path || is_unreadable) &&
        !find_other_format(files, place, folder, reference, &source)) {
        return false;
    }
    return source.path ? read_image(files, place, source, image)
                       : add_missing(files, place, reference, image);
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

bool kiln_find_udim_tile(kiln_external_files *files, uint32_t first, uint32_t number,
                         bool is_required, uint32_t *image)
{
    kiln_path_search *search = &files->search;
    kiln_image_source set = files->sources.items[first];
    kiln_span path = kiln_span_of(set.path);
    char digits[16];
    snprintf(digits, sizeof digits, "%u", number);
    const char *wanted =
        kiln_replace_part(search->arena, path, kiln_find_udim_number(path), 4, digits);
    kiln_image_source tile = {0};
    if (!wanted || (set.entry && !find_in_archive(files, kiln_span_of(wanted), &tile))) {
        return false;
    }
    kiln_span name = kiln_path_file_name(kiln_span_of(wanted));
    if (!set.entry) {
        const char *folder = kiln_span_copy(search->arena, kiln_path_folder(path));
        tile.path = folder ? kiln_resolve_path(search, folder, name) : NULL;
        if (!folder || search->failed) {
            return false;
        }
    }
    *image = KILN_NONE;
    kiln_place place = kiln_in_file(files->ctx->name);
    if (tile.path) {
        return read_image(files, place, tile, image);
    }
    return !is_required || add_missing(files, place, name, image);
}
