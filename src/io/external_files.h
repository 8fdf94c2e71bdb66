/* The other files that a model names: material libraries and images, on disk or in its archive. */
#ifndef KILN_IO_EXTERNAL_FILES_H
#define KILN_IO_EXTERNAL_FILES_H

#include "base/input.h"
#include "io/path_search.h"
#include "io/zip.h"

#include <meshkiln/io.h>

/* Where one of the scene's images came from. All is zero for one that the model embeds. */
typedef struct kiln_image_source {
    const char *path;
    const kiln_zip_entry *entry; /* if the path is in the archive */
    bool is_tile_set;            /* the model names it with "<UDIM>", and this is its lowest tile */
    const char *missing_name;    /* if it was not found: the topic of the warning */
} kiln_image_source;

typedef struct kiln_external_files {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_path_search search;
    kiln_zip archive;
    kiln_span archive_folder;   /* the model's, in the archive */
    kiln_table archive_entries; /* by folded path, and by "*" and folded file name */
    kiln_table noted_files;
    kiln_table images; /* by what the model calls them, and by where they were found */
    KILN_LIST(kiln_image_source) sources; /* by image; may be shorter than the scene's list */
} kiln_external_files;

/* `path` is the model's, or NULL. */
bool kiln_external_files_start(kiln_external_files *files, kiln_context *ctx, kiln_scene *scene,
                               const char *path, const kiln_load_opts *opts);

/* Makes images come from `archive`, which is open, and whose entry `model` is being read. */
bool kiln_external_files_use_zip(kiln_external_files *files, size_t model);

/* May be called on a zeroed one too. */
void kiln_external_files_finish(kiln_external_files *files);

/* Sets `*path` to the file's, or to NULL if it is not found. `folder` may be NULL. */
bool kiln_find_external_file(kiln_external_files *files, const char *folder, kiln_span reference,
                             const char **path);

/* Sets `*entry` to the archive's, or to KILN_NONE if it has none or there is no archive. */
bool kiln_find_archive_entry(kiln_external_files *files, kiln_span reference, uint32_t *entry);

/* Opens a file that was found, and adds it to the scene's list. If it cannot be read, warns and
 * leaves `out->bytes.data` NULL. */
bool kiln_open_external_file(kiln_external_files *files, const char *path, kiln_input *out);

/* Opens the file of a glTF buffer. Unlike an image, a buffer can be any file at all, so it must be
 * in or below the model's folder. Fails with a message that shows `uri` if it is not. */
bool kiln_open_buffer_file(kiln_external_files *files, const char *uri, kiln_input *out);

/* Warns, and adds the file to the scene's list. `what` is a noun such as "texture". */
bool kiln_note_missing(kiln_external_files *files, kiln_place place, const char *what,
                       kiln_span reference);

/* Gives the scene's image for a path in the model, which is KILN_IMAGE_MISSING with a warning if no
 * image is there. `folder` is that of the file which names it; NULL means the model's. */
bool kiln_find_image(kiln_external_files *files, kiln_place place, const char *folder,
                     kiln_span reference, uint32_t *image);

/* The same for an image that lies in the model's own file. */
bool kiln_embed_image(kiln_external_files *files, kiln_place place, kiln_span name, kiln_span bytes,
                      uint32_t *image);

/* Unless `*name` is set, makes it the first name that kiln_find_image() would find: `base`, one of
 * the comma-separated `suffixes`, and the extension of an image. */
bool kiln_find_image_by_stem(kiln_external_files *files, kiln_span base, const char *suffixes,
                             const char **name);

/* Gives the scene's image for a file that exists. `path` must last as long as `files`. */
bool kiln_read_image_file(kiln_external_files *files, const char *path, uint32_t *image);

kiln_image_source kiln_source_of_image(const kiln_external_files *files, uint32_t image);

/* Gives another tile of the image `first`, whose path has a tile number. If there is none, gives a
 * missing image with a warning if it `is_required`, and otherwise KILN_NONE. */
bool kiln_find_udim_tile(kiln_external_files *files, uint32_t first, uint32_t number,
                         bool is_required, uint32_t *image);

#endif
