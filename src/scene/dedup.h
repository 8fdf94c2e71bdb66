/* Removing duplicate and unused meshes, materials and images. */
#ifndef KILN_SCENE_DEDUP_H
#define KILN_SCENE_DEDUP_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Images and meshes are duplicates if their content is equal. Programs find materials by name, so
 * those must have the same name too. */
bool kiln_deduplicate(kiln_context *ctx, kiln_scene *scene);

#endif
