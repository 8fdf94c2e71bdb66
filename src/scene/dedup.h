/* Removing duplicate and unused meshes, materials and images. */
#ifndef KILN_SCENE_DEDUP_H
#define KILN_SCENE_DEDUP_H

#include "base/buffer.h"
#include "base/context.h"

#include <meshkiln/scene.h>

/* Images and meshes are duplicates if their content is equal. Programs find materials by name, so
 * those must have the same name too. */
bool kiln_deduplicate(kiln_context *ctx, kiln_scene *scene);

/* Writes bytes that are equal only for materials of the same name, factors and textures. */
void kiln_put_material_key(kiln_buffer *key, const kiln_material *material);

#endif
