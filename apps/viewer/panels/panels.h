/* The parts of the window's panels. An edit replaces the scene at once, so a part that has made one
 * returns true, and draws no more with its old pointers. */
#ifndef MESHKILN_VIEWER_PANELS_H
#define MESHKILN_VIEWER_PANELS_H

#include "viewer.h"

void draw_menus(viewer *self);
void draw_outline(viewer *self);
void draw_inspector(viewer *self);
void draw_dialog(viewer *self);

/* materials.c. These draw sections on the selection. */
bool draw_materials(viewer *self);
void draw_textures(viewer *self);

/* fields.c. Each shows a value of the selection, or of the scene if nothing is selected, and writes
 * a change into the text. `fallback` is shown while the key is not given. */
bool number_field(viewer *self, const char *label, yaml_path key, double fallback, ui_range range);
bool vector_field(viewer *self, const char *label, yaml_path key, double speed);
bool color_field(viewer *self, const char *label, yaml_path key, const float fallback[4]);
bool flag_field(viewer *self, const char *label, yaml_path key, bool fallback);

/* Emptying the box removes the key. */
bool text_field(viewer *self, const char *label, yaml_path key, const char *hint);

/* `choices` ends with NULL. */
bool choice_field(viewer *self, const char *label, yaml_path key, const char *current,
                  const char *const *choices);

#define UNIT_RANGE ((ui_range){0, 1, 0})
#define POSITIVE_RANGE(speed) ((ui_range){0, 1e9, speed})

#endif
