/* All the files below a folder, for finding one by its name alone. */
#ifndef KILN_IO_FOLDER_TREE_H
#define KILN_IO_FOLDER_TREE_H

#include "base/table.h"
#include "io/file_system.h"

typedef struct kiln_tree_file {
    const char *path;
    uint32_t depth;     /* 0 directly in the root */
    uint32_t same_name; /* an earlier file whose folded name is the same, or KILN_NONE */
} kiln_tree_file;

typedef struct kiln_folder_tree {
    KILN_LIST(kiln_tree_file) files; /* by depth, then by path */
    kiln_table last_by_name; /* by folded name, and by that with "<udim>" for a tile number */
    bool is_partial;         /* it has more entries than are read */
} kiln_folder_tree;

typedef struct kiln_tree_request {
    const kiln_file_callbacks *files;
    const char *confine; /* may be NULL */
    const char *root;    /* ends in a slash, or is "" */
    uint32_t max_depth;
} kiln_tree_request;

enum { KILN_MAX_TREE_ENTRIES = 200000, KILN_MAX_TREE_DEPTH = 16 };

/* Skips hidden names, and links that lead back up. Returns false without memory. */
bool kiln_read_folder_tree(kiln_arena *arena, kiln_tree_request request, kiln_folder_tree *out);

#endif
