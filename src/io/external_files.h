/* The other files that a model names: material libraries and images, on disk or in its archive. */
#ifndef KILN_IO_EXTERNAL_FILES_H
#define KILN_IO_EXTERNAL_FILES_H

#include "base/input.h"
#include "io/path_search.h"
#include "io/zip.h"

#include <meshkiln/io.h>

typedef struct kiln_external_files {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_path_search search;
    kiln_zip archive;
    kiln_span archive_folder;   /* the model's, in the archive */
    kiln_table archive_entries; /* by lower-case path, and by "*" and lower-case file name */
    kiln_table noted_files;
    kiln_table images; /* by what the model calls them, and by where they were found */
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

#endif
