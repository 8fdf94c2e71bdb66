/* Where a file that a model names really is. Models come from other machines, so their paths have
 * other roots, separators and letter cases. */
#ifndef KILN_IO_PATH_SEARCH_H
#define KILN_IO_PATH_SEARCH_H

#include "base/context.h"
#include "base/table.h"

/* Folders end in a slash, or are "" for the current one. */
typedef struct kiln_path_search {
    kiln_arena *arena;
    const char *folder; /* the model's; NULL if it has none */
    kiln_span stem;     /* of the model's file name */
    const char *const *extra_folders;
    size_t extra_folder_count;
    const char *confine; /* may be NULL */

    kiln_table listed;                /* folders that have been read */
    kiln_table entries;               /* by folder and lower-case name */
    kiln_table subfolders;            /* by folder and the name that was asked for */
    KILN_LIST(const char *) spelling; /* of both; NULL for a subfolder that is not there */
    bool failed;                      /* memory ran out */
} kiln_path_search;

/* These take a path with forward slashes, and return that of a regular file or NULL. */

/* `path` from `folder`, in any letter case. */
const char *kiln_resolve_path(kiln_path_search *search, const char *folder, kiln_span path);

/* As written, then by the end of the path in the folders where exporters put such files. `folder`
 * is that of the file which names it, and may be NULL. */
const char *kiln_search_path(kiln_path_search *search, const char *folder, kiln_span path);

/* Removes ".", empty names and each "name/.." in place, and returns what is left. As in a URL or on
 * Windows, the disk has no say in it, so such a detour cannot tell whether a folder exists. */
kiln_span kiln_normalize_path(char *path, size_t size);

/* `path` with a slash after it, unless it is empty or has one; or NULL without memory. */
const char *kiln_as_folder(kiln_arena *arena, kiln_span path);

#endif
