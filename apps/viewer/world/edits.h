/* What the window does to the scene. Each edit changes the document's text and shows the result
 * before it returns. One that would leave a scene that does not load changes nothing. Each returns
 * whether it worked, and otherwise posts a notice. `group` is as in change_info. */
#ifndef MESHKILN_VIEWER_EDITS_H
#define MESHKILN_VIEWER_EDITS_H

#include "world/world.h"

/* edits.c */

/* Call commit_edit() even if this fails. Pointers into the scene last until then. */
bool begin_edit(world *self, yaml_editor *editor);

/* `selection` may be NULL, to keep it. */
bool commit_edit(world *self, yaml_editor *editor, const yaml_path *selection, uint32_t group);

void undo_edit(world *self);
void redo_edit(world *self);

/* The selection's value at `key`, with prefabs and named materials looked up; or NULL. */
const tree_node *selected_value(const world *self, const yaml_path *key);

/* The name of the material that a change at `key` would edit for all its users; or NULL. */
const char *shared_material(const world *self, const yaml_path *key);

/* Sets a value of the selection, or with no selection one of the scene. `value` is in flow style,
 * and NULL removes the key. What the entity inherits is overridden for it alone. */
bool set_value(world *self, const yaml_path *key, const char *value, uint32_t group);
bool set_text_value(world *self, const yaml_path *key, const char *text);
bool set_numbers(world *self, const yaml_path *key, const double *values, size_t count,
                 uint32_t group);

/* Replaces a material's name by a copy of the material. */
bool unshare_material(world *self, const yaml_path *key);

/* `clip` is one of the selected model's, or KILN_NONE for the rest pose. */
bool choose_clip(world *self, uint32_t clip);

/* structure.c */

/* `keys` are the new entity's, in flow style without braces. It gets selected. */
bool add_entity(world *self, const char *keys);

/* Rests the shape on the ground at `place`, or beside what stands there. */
bool add_shape(world *self, const char *shape, kiln_vec3 place);
bool duplicate_selection(world *self);
bool delete_selection(world *self);
bool rename_selection(world *self, const char *name);

/* Keeps the selection where it is in the world. With a `joint`, which is a node of the parent's
 * model, it moves there instead, and keeps only its size. Either may be KILN_NONE. */
bool reparent_selection(world *self, uint32_t parent, uint32_t joint);

/* transform.c */

enum { POSITION, ROTATION, SCALE, TRANSFORM_KEY_COUNT };
extern const char *const TRANSFORM_KEYS[TRANSFORM_KEY_COUNT];

/* A transform as a scene file writes it. */
typedef struct euler_transform {
    double values[TRANSFORM_KEY_COUNT][3];
} euler_transform;

euler_transform euler_transform_of(const kiln_transform *transform);
euler_transform selected_transform(const world *self);

/* Writes the values that differ from the selection's. One that keyframes animate gets a key. */
bool set_transform(world *self, const euler_transform *wanted, uint32_t group);
bool change_transform(world *self, const transform_delta *delta, uint32_t group);

/* Removes what rounding errors have added to numbers with three decimals. */
void round_off_noise(size_t key, double values[3]);

/* Writes one value into the map at `path`, as a part of another edit. */
void write_transform_key(yaml_editor *editor, const yaml_path *path, size_t key,
                         const double values[3]);

/* Rewrites the selection's velocity and its keys of position and scale for a new parent, as a part
 * of another edit. `change` leads from the old parent's space to the new one's, and `growth` is
 * what that does to the selection's scale. */
void write_motion_in(world *self, yaml_editor *editor, const kiln_matrix *change,
                     const double growth[3]);

/* Whether the selection's keyframes animate POSITION, ROTATION or SCALE. */
bool is_keyed(const world *self, size_t key);

/* Gives the selection a keyframe with its transform at the current time. */
bool add_keyframe(world *self);

#endif
