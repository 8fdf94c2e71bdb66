/* The text changes that yaml_edit.c is made of. These know the layout of YAML, and nothing of paths
 * or sharing. An entry is the place of an item, or of a key, in a collection's `written` list. Each
 * change parses the text again, so earlier nodes no longer describe it. */
#ifndef MESHKILN_VIEWER_YAML_SPLICE_H
#define MESHKILN_VIEWER_YAML_SPLICE_H

#include "document/yaml_edit.h"

bool splice_value(yaml_editor *self, const tree_node *parent, size_t entry, const char *value);
bool splice_out(yaml_editor *self, const tree_node *parent, size_t entry);

/* An empty `value` leaves the key without one. */
bool splice_key(yaml_editor *self, const tree_node *map, const char *key, const char *value);

/* Adds an item after the first `count` of a list. It must have that many, unless it is in flow
 * style. */
bool splice_item(yaml_editor *self, const tree_node *list, size_t count, yaml_item item);

/* Makes the empty value of a block map's entry a block list of one item. */
bool splice_first_item(yaml_editor *self, const tree_node *map, size_t entry, yaml_item item);

/* Moves the node's anchor to its first alias, which becomes `copy`. */
bool splice_anchor(yaml_editor *self, const tree_node *node, const char *copy);

/* Gives yaml_item.block for an item, or NULL if it does not have its lines to itself. */
const char *copy_item_lines(yaml_editor *self, const tree_node *list, size_t entry);

#endif
