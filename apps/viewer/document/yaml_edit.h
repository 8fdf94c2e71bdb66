/* Small changes to YAML text, at the positions that the parser reports. Comments, styles and layout
 * outside the changed value stay as they are.
 *
 * An edit changes only the value at its path. Where that value is shared through an anchor, an
 * alias or a merge key, its other users first get a copy of their own. */
#ifndef MESHKILN_VIEWER_YAML_EDIT_H
#define MESHKILN_VIEWER_YAML_EDIT_H

#include "compose/yaml_text.h"
#include "document/yaml_path.h"

/* `file` has the current text and its tree. Both last until yaml_finish(), as do earlier ones.
 * After a failure, further edits do nothing and return false. Do not move one. */
typedef struct yaml_editor {
    kiln_budget budget;
    kiln_context ctx;
    tree_file file;
    const char *newline;
    bool failed;
} yaml_editor;

/* `text` is UTF-8, and `name` is for messages. Call yaml_finish() even if this fails. */
bool yaml_start(yaml_editor *self, const char *name, kiln_span text);

/* Returns whether every edit worked, and otherwise fills `err`. */
bool yaml_finish(yaml_editor *self, kiln_error *err);

/* Fails the edit with a message for the user. Returns false. */
bool yaml_refuse(yaml_editor *self, const char *message);

/* `value` is in flow style. Maps that the path lacks are added. NULL means a lack of memory. */
bool yaml_set(yaml_editor *self, const yaml_path *path, const char *value);

/* Removes a map's key or a list's item, if it is there. */
bool yaml_remove(yaml_editor *self, const yaml_path *path);

typedef struct yaml_item {
    const char *flow;
    const char *block; /* its lines as written, from the dash on and not indented; may be NULL */
} yaml_item;

/* Adds an item after the one at `index`, or for KILN_NONE at the end. A missing list is added. */
bool yaml_insert(yaml_editor *self, const yaml_path *list, uint32_t index, yaml_item item);

/* Copies a list's item for yaml_insert(). Aliases are kept only with `stays_in_place`, which says
 * that the copy will directly follow the original. */
bool yaml_copy_item(yaml_editor *self, const yaml_path *path, bool stays_in_place, yaml_item *out);

/* Replaces the whole text. */
bool yaml_replace_text(yaml_editor *self, const kiln_buffer *text);

/* These give values in flow style that last until yaml_finish(), or NULL after a failure. */
const char *yaml_flow(yaml_editor *self, const tree_node *node);
const char *yaml_string(yaml_editor *self, const char *text);

/* One number, or a list of several. They are rounded to what a user would type. */
const char *yaml_numbers(yaml_editor *self, const double *values, size_t count);

#endif
