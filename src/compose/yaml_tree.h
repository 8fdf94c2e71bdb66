/* A YAML document as a tree, and its values as the types that scenes use. */
#ifndef KILN_COMPOSE_YAML_TREE_H
#define KILN_COMPOSE_YAML_TREE_H

#include "base/context.h"
#include "base/maths.h"

typedef enum tree_kind { TREE_NULL, TREE_TEXT, TREE_LIST, TREE_MAP, TREE_ALIAS } tree_kind;

typedef KILN_LIST(struct tree_node *) tree_nodes;

/* A map's items are its keys, each before its value. */
typedef struct tree_node {
    tree_kind kind;
    const char *line; /* the start of its first line in the file's text */
    const char *text; /* "" for a list or a map */

    /* What the node means: an alias is replaced by its target, and merge keys are resolved. */
    tree_nodes items;
    uint32_t expanded_size, expanded_depth; /* roughly, if it were written without aliases */

    /* How it is written. Only this list has nodes of the kind TREE_ALIAS. */
    tree_nodes written;
    kiln_span source;    /* from its anchor or tag, if it has one, to its last character */
    const char *content; /* the first key or dash; in flow style, the place after the bracket */
    bool is_flow;
    const char *anchor;                  /* may be NULL */
    const struct tree_node *first_alias; /* may be NULL */
    const struct tree_node *target;      /* of an alias; otherwise NULL */
} tree_node;

typedef struct tree_file {
    kiln_context *ctx;
    kiln_span text;
    tree_node *root;
} tree_file;

/* Gives a file's text as terminated UTF-8, without a byte order mark. */
bool kiln_tree_decode(kiln_context *ctx, kiln_arena *arena, const char *name, kiln_span bytes,
                      kiln_span *out);

/* The tree and a copy of the UTF-8 `source` go into `arena`. Every key is text that its map has
 * once. */
bool kiln_tree_parse(kiln_context *ctx, kiln_arena *arena, kiln_span source, tree_file *out);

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

/* yaml_values.c. These four accept NULL, and report no error. */

/* Returns the map's value for the key, or NULL. */
const tree_node *kiln_tree_get(const tree_node *map, const char *key);

/* Reads one number or a list of up to four, and returns how many there are; or 0. */
size_t kiln_tree_numbers(const tree_node *node, double out[4]);
bool kiln_tree_is_flag(const tree_node *node, bool *out);
bool kiln_tree_is_color(const tree_node *node, float out[4]); /* sRGB and alpha */

/* The rest leave `out` alone for an entry that is not given. */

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
