/* Measuring how much a scene's instances multiply its meshes. */
#ifndef KILN_SCENE_INSTANCES_H
#define KILN_SCENE_INSTANCES_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Counts the vertices, triangles, lines and points of each mesh's second and later instances, as
 * kiln_check_instanced() wants them. Hidden nodes are left out. Returns false without memory. */
bool kiln_count_instanced(kiln_arena *scratch, const kiln_scene *scene, uint64_t *count);

/* Fails if that count is past the limit. Call it before flattening or drawing the instances. */
bool kiln_check_scene_instanced(kiln_context *ctx, const kiln_scene *scene);

#endif
