/* The clip options of convert and bake. Their patterns go by the names that clips have before any
 * is renamed, with or without a file's extension. */
#ifndef MESHKILN_APP_CLIP_EDITS_H
#define MESHKILN_APP_CLIP_EDITS_H

#include "base/context.h"
#include "common/options.h"

typedef struct clip_settings {
    word_list clips, renamings, splits, trims, speeds, looped, mirrored, reversed;
    double fps;
    double tolerance; /* millimetres */
    kiln_root_motion root_motion;
    bool root_path;
} clip_settings;

/* Start one with `ctx` and `given`. Whatever fails leaves its error in `ctx`. */
typedef struct clip_editor {
    kiln_context *ctx;
    const settings *given;
    const char *const *reversible; /* more names to reverse if they are there; ends with NULL */
    kiln_reduction reduction;
} clip_editor;

/* Fails if a pattern matches no clip of any scene. Warnings go to `ctx`. */
bool check_patterns(clip_editor *editor, kiln_scene *const *scenes, size_t count);

/* The edits that need the scene's own units: all from splitting to reducing keys. */
bool edit_motion(clip_editor *editor, kiln_scene *scene);

/* --root-motion and --root-path alone, for the commands that take no other clip option. */
bool apply_root_motion(const settings *given, kiln_scene *scene, kiln_error *err);

/* Adds mirrored and reversed copies, then chooses, then renames. */
bool edit_list(clip_editor *editor, kiln_scene *scene);

void print_reduction(const clip_editor *editor);

#endif
