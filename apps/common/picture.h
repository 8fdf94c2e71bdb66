/* What draw and render share: choosing a clip, and naming numbered frames. */
#ifndef MESHKILN_APP_PICTURE_H
#define MESHKILN_APP_PICTURE_H

#include "base/context.h"

#include <meshkiln/scene.h>

bool is_scene_file(const kiln_scene *scene);

/* Gives the clip with this name, or fails with a list of those that there are. */
bool find_clip(kiln_context *ctx, const kiln_scene *scene, const char *name, uint32_t *clip);

/* The path of a frame, counted from 1: a run of # in the file name becomes its number, and without
 * one "spin.png" gives "spin_0001.png". NULL without memory. */
const char *frame_path(kiln_arena *arena, const char *path, uint32_t number);

#endif
