/* Removing hidden nodes, unused elements and the weakest skin weights. */
#ifndef KILN_SCENE_PRUNE_H
#define KILN_SCENE_PRUNE_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Removes hidden nodes with their tracks, and what only they used. Joints of visible meshes stay,
 * as do nodes that a clip or another subscene shows. */
bool kiln_drop_hidden(kiln_context *ctx, kiln_scene *scene);

/* Removes the meshes, materials and images that no node shows. */
bool kiln_drop_unused(kiln_context *ctx, kiln_scene *scene);

/* Keeps the strongest influences of each vertex, rescaled. */
void kiln_limit_weights(kiln_scene *scene, uint32_t max_count);

#endif
