/* The direction from a YAML document's root to a value: a key for each map, an index for each list.
 */
#ifndef MESHKILN_VIEWER_YAML_PATH_H
#define MESHKILN_VIEWER_YAML_PATH_H

#include "compose/yaml_tree.h"

/* A zeroed path is the root. */
typedef struct yaml_path {
    size_t size;
    bool is_too_long; /* it then leads nowhere */
    char steps[2048]; /* each is a tag character, a key or a number, and a NUL */
} yaml_path;

typedef struct yaml_step {
    const char *key; /* NULL for an index */
    uint32_t index;
} yaml_step;

yaml_path path_with_key(const yaml_path *path, const char *key);
yaml_path path_with_index(const yaml_path *path, uint32_t index);
yaml_path path_joined(const yaml_path *path, const yaml_path *rest);

/* From a list of keys: PATH_OF("material", "color"). */
#define PATH_OF(...) path_of_keys((const char *const[]){__VA_ARGS__, NULL})
yaml_path path_of_keys(const char *const *keys);

/* Removes the last step, and gives it in `last`, which may be NULL and points into `path`. */
yaml_path path_parent(const yaml_path *path, yaml_step *last);

/* Reads the step at `*offset`, and advances that. Returns false at the end. */
bool path_next(const yaml_path *path, size_t *offset, yaml_step *out);

bool path_starts_with(const yaml_path *path, const yaml_path *prefix);
bool path_equals(const yaml_path *a, const yaml_path *b);

/* Where `path` leads once the list item at `removed`, which does not hold it, is gone. */
yaml_path path_after_removal(const yaml_path *path, const yaml_path *removed);

/* These follow aliases and merge keys. They accept NULL, and return it if there is no such value.
 */
const tree_node *yaml_child(const tree_node *node, yaml_step step);
const tree_node *yaml_find(const tree_node *node, const yaml_path *path);

#endif
