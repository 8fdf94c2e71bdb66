/* Help with paths that the user types: listings, completion and recent files. */
#ifndef MESHKILN_VIEWER_PATHS_H
#define MESHKILN_VIEWER_PATHS_H

#include "base/span.h"

#include <stdio.h>

/* Removes the spaces and quotes around a pasted path, and expands "~/". Returns `out`. */
const char *plain_path(const char *typed, char out[FILENAME_MAX]);

/* Start one zeroed, and do not move it. */
typedef struct folder_listing {
    kiln_budget budget;
    kiln_arena arena;
    const char *typed;             /* that it was made for */
    KILN_LIST(const char *) names; /* folders first, each with a final slash */
} folder_listing;

/* Lists the folders and readable files that could complete `typed`, unless it has that list
 * already. */
void list_completions(folder_listing *listing, const char *typed);
void free_listing(folder_listing *listing);

/* Replaces the last part of a path by a listed name. "../" goes up. */
void choose_completion(char *typed, size_t size, const char *name);

/* Extends a path as far as all its completions agree. */
void complete_path(char *typed, size_t size);

enum { MAX_RECENT_FILES = 8 };

/* Absolute paths, the newest first. They are kept in the user's state folder. */
typedef struct recent_files {
    size_t count;
    char paths[MAX_RECENT_FILES][FILENAME_MAX];
} recent_files;

void read_recent_files(recent_files *out);

/* A path that leads to no file is not added. */
void add_recent_file(recent_files *recent, const char *path);

#endif
