/* Finds a file that a model names. Models come from other machines, so their paths have other
 * roots, separators and letter cases. */
#ifndef KILN_IO_PATH_SEARCH_H
#define KILN_IO_PATH_SEARCH_H

#include "base/context.h"
#include "base/table.h"
#include "io/folder_tree.h"

typedef struct kiln_folder_listings {
    kiln_table listed;                 /* by folder: whether it could be listed */
    kiln_table entries;                /* by folder and lower-case name: an index of `spellings` */
    kiln_table subfolders;             /* the same, by folder and the name that was asked for */
    KILN_LIST(const char *) spellings; /* NULL for a subfolder that does not exist */
    kiln_table tree_indices;           /* by depth and root: an index of `trees` */
    KILN_LIST(kiln_folder_tree *) trees;
} kiln_folder_listings;

struct kiln_folder_cache {
    kiln_budget budget;
    kiln_arena arena;
    kiln_folder_listings listings;
};

/* Folders end in a slash, or are "" for the current one. */
typedef struct kiln_path_search {
    kiln_arena *arena;
    const char *folder; /* the model's; NULL if it has none */
    kiln_span stem;     /* of the model's file name */
    const char *const *extra_folders;
    size_t extra_folder_count;
    const char *confine;              /* may be NULL */
    const kiln_file_callbacks *files; /* NULL: the disk */
    kiln_folder_cache *shared;        /* if not NULL, used in place of `listings` */
    kiln_folder_listings listings;
    bool skips_subfolders; /* do not search every folder below `extra_folders` */
    const char *rival;     /* after a search there, another file that fits as well; or NULL */
    bool failed;           /* memory ran out */
} kiln_path_search;

/* `model_path` may be NULL. */
bool kiln_path_search_start(kiln_path_search *search, kiln_arena *arena, const char *model_path,
                            const kiln_load_opts *opts);

/* The next three take a path with forward slashes, and return that of a regular file or NULL. */

/* Finds `path` from `folder`, in any letter case. */
const char *kiln_resolve_path(kiln_path_search *search, const char *folder, kiln_span path);

/* The same from `subfolder` of `folder`, which is "" or ends in a slash. `relative` is not
 * normalised. */
const char *kiln_resolve_in(kiln_path_search *search, const char *folder, const char *subfolder,
                            kiln_span relative);

/* Tries the path as written, then its last names in the folders where exporters put such files.
 * Last, looks for its file name in every folder below `extra_folders`. For "model://" and
 * "package://", it first tries the folders above the model.
 * `folder` is that of the file which names it, and may be NULL. */
const char *kiln_search_path(kiln_path_search *search, const char *folder, kiln_span path);

/* The folders near a model where exporters put textures, as paths from the model's. */
extern const char *const kiln_nearby_folders[];
extern const size_t kiln_nearby_folder_count;

/* Finds `subfolder`, which ends in a slash, from `folder` in any letter case; or returns NULL. */
const char *kiln_resolve_folder(kiln_path_search *search, const char *folder,
                                const char *subfolder);

/* The files below `root`, which are read once. NULL without memory. */
const kiln_folder_tree *kiln_files_below(kiln_path_search *search, const char *root,
                                         uint32_t max_depth);

#endif
