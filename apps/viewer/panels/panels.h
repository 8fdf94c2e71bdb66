/* The parts of the window's panels. An edit replaces the scene at once, and with it all pointers
 * into it. So the inspector queues its edits until it is drawn, and the outline stops after one. */
#ifndef MESHKILN_VIEWER_PANELS_H
#define MESHKILN_VIEWER_PANELS_H

#include "viewer.h"

void draw_menus(viewer *self);
void draw_outline(viewer *self);
void draw_inspector(viewer *self);
void draw_dialog(viewer *self);

/* materials.c. These draw sections on the selection. */
void draw_materials(viewer *self);
void draw_textures(viewer *self);

/* fields.c */
void queue_edit(viewer *self, const field_edit *edit);
void queue_text(viewer *self, field_action action, yaml_path key, const char *text);
void make_queued_edits(viewer *self);

/* Each shows a value of the selection, or of the scene if nothing is selected, and queues a change.
 * `fallback` is shown while the key is not given. */
void number_field(viewer *self, const char *label, yaml_path key, double fallback, ui_range range);
void numbers_field(viewer *self, const char *label, yaml_path key, const double *fallback,
                   size_t count, ui_range range);
void integer_field(viewer *self, const char *label, yaml_path key, double fallback);
void vector_field(viewer *self, const char *label, yaml_path key, double speed);
void color_field(viewer *self, const char *label, yaml_path key, const float fallback[4]);
void flag_field(viewer *self, const char *label, yaml_path key, bool fallback);

/* Emptying the box removes the key. */
void text_field(viewer *self, const char *label, yaml_path key, const char *hint);

/* `choices` ends with NULL. */
void choice_field(viewer *self, const char *label, yaml_path key, const char *current,
                  const char *const *choices);

#define UNIT_RANGE ((ui_range){0, 1, 0})
#define POSITIVE_RANGE(speed) ((ui_range){0, 1e9, speed})

#endif
