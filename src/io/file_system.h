/* The files that a load can see: those of the caller's callbacks or, if `files` is NULL, the disk.
 * Readers must use these functions rather than the operating system's. */
#ifndef KILN_IO_FILE_SYSTEM_H
#define KILN_IO_FILE_SYSTEM_H

#include "base/input.h"

#include <meshkiln/io.h>

bool kiln_fs_is_file(const kiln_file_callbacks *files, const char *path);

/* With callbacks, a folder exists if it has an entry. Without `list`, every folder exists. */
bool kiln_fs_is_folder(const kiln_file_callbacks *files, const char *path);

/* Stops and returns false when `visit` does. A folder that cannot be read has no entries. */
bool kiln_fs_list_folder(const kiln_file_callbacks *files, const char *path,
                         bool (*visit)(void *user, const char *name), void *user);

/* On disk these two follow links. With callbacks they compare the normalised paths. */
bool kiln_fs_is_inside(const kiln_file_callbacks *files, const char *path, const char *folder);
bool kiln_fs_same_file(const kiln_file_callbacks *files, const char *a, const char *b);

/* Returns 0 or an errno value. Release `out` with kiln_input_close(). */
int kiln_fs_open(const kiln_file_callbacks *files, kiln_context *ctx, const char *path,
                 bool regular_only, kiln_input *out);

/* Removes ".", empty names and each "name/.." in place, and returns what is left. The disk is not
 * consulted, so the result cannot reveal whether a folder exists. */
kiln_span kiln_normalize_path(char *path, size_t size);

#endif
