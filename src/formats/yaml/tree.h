/* A YAML document as a tree, and its values as the types that scenes use. */
#ifndef KILN_FORMATS_YAML_TREE_H
#define KILN_FORMATS_YAML_TREE_H

#include "base/context.h"
#include "base/maths.h"

typedef enum tree_kind { TREE_NULL, TREE_TEXT, TREE_LIST, TREE_MAP } tree_kind;

/* An alias is the same node as its anchor. A map's items are its keys, each before its value. */
typedef struct tree_node {
    tree_kind kind;
    const char *line; /* where it starts in the file's text */
    const char *text; /* "" for any other kind */
    KILN_LIST(struct tree_node *) items;
} tree_node;

typedef struct tree_file {
    kiln_context *ctx;
    kiln_span text;
    tree_node *root;
} tree_file;

/* tree.c: merge keys are resolved, and every other key is text that its map has only once. */
bool kiln_tree_parse(kiln_context *ctx, kiln_span bytes, tree_file *out);

static inline kiln_place kiln_tree_place(const tree_file *file, const tree_node *node)
{
    return kiln_in_text(file->ctx->name, file->text, node->line);
}

/* A key with its value; both are NULL if the key is not given. */
typedef struct tree_entry {
    const tree_node *key, *value;
} tree_entry;

static inline size_t kiln_tree_size(const tree_node *map)
{
    return map && map->kind == TREE_MAP ? map->items.count / 2 : 0;
}

static inline tree_entry kiln_tree_entry(const tree_node *map, size_t index)
{
    return (tree_entry){map->items.items[2 * index], map->items.items[2 * index + 1]};
}

/* values.c. These leave `out` alone for an entry that is not given. */

/* Fails with: "KEY" must be `wanted`. */
bool kiln_tree_refuse(const tree_file *file, tree_entry entry, const char *wanted);

/* An empty value passes for an empty list or map. */
bool kiln_tree_is(const tree_file *file, tree_entry entry, tree_kind kind, const char *wanted);

/* Sets `out[i]` to the map's entry for `keys[i]`, if it has one. `keys` ends with NULL. */
bool kiln_tree_pick(const tree_file *file, tree_entry map, const char *what,
                    const char *const *keys, tree_entry *out);

/* `choices` ends with NULL. */
bool kiln_tree_choice(const tree_file *file, tree_entry entry, const char *const *choices,
                      size_t *out);
bool kiln_tree_flag(const tree_file *file, tree_entry entry, bool *out);
bool kiln_tree_number(const tree_file *file, tree_entry entry, double least, double most,
                      double *out);
bool kiln_tree_vector(const tree_file *file, tree_entry entry, kiln_vec3 *out);

/* sRGB and alpha. */
bool kiln_tree_color(const tree_file *file, tree_entry entry, float out[4]);

/* A number, a flag, a colour or a list of up to four numbers. */
bool kiln_tree_values(const tree_file *file, tree_entry entry, float out[4], uint32_t *count);

#endif
