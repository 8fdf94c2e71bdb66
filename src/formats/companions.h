/* The other files that a model names: material libraries and images, on disk or in its archive. */
#ifndef KILN_FORMATS_COMPANIONS_H
#define KILN_FORMATS_COMPANIONS_H

#include "base/input.h"
#include "formats/archive.h"
#include "formats/locate.h"

#include <meshkiln/io.h>

typedef struct kiln_companions {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_locator locator;
    kiln_archive archive;
    kiln_span archive_folder;   /* the model's, in the archive */
    kiln_table archive_entries; /* by lower-case path, and by "*" and lower-case file name */
    kiln_table noted_files;
    kiln_table images; /* by what the model calls them, and by where they were found */
} kiln_companions;

/* `path` is the model's, or NULL. */
bool kiln_companions_start(kiln_companions *companions, kiln_context *ctx, kiln_scene *scene,
                           const char *path, const kiln_load_opts *opts);

/* Makes images come from `archive`, which is open, and whose entry `model` is being read. */
bool kiln_companions_use_archive(kiln_companions *companions, size_t model);

/* May be called on a zeroed one too. */
void kiln_companions_finish(kiln_companions *companions);

/* Sets `*path` to the file's, or to NULL if it is not found. `folder` may be NULL. */
bool kiln_find_companion(kiln_companions *companions, const char *folder, kiln_span reference,
                         const char **path);

/* Opens a file that was found, and adds it to the scene's list. If it cannot be read, warns and
 * leaves `out->bytes.data` NULL. */
bool kiln_open_companion(kiln_companions *companions, const char *path, kiln_input *out);

/* Warns, and adds the file to the scene's list. `what` is a noun such as "texture". */
bool kiln_note_missing(kiln_companions *companions, kiln_place place, const char *what,
                       kiln_span reference);

/* Gives the scene's image for a path in the model, which is KILN_IMAGE_MISSING with a warning if no
 * image is there. `folder` is that of the file which names it; NULL means the model's. */
bool kiln_find_image(kiln_companions *companions, kiln_place place, const char *folder,
                     kiln_span reference, uint32_t *image);

/* The same for an image that lies in the model's own file. */
bool kiln_embed_image(kiln_companions *companions, kiln_place place, kiln_span name,
                      kiln_span bytes, uint32_t *image);

#endif
