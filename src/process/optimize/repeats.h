/* Removing whole elements that repeat, or that nothing uses. */
#ifndef KILN_PROCESS_OPTIMIZE_REPEATS_H
#define KILN_PROCESS_OPTIMIZE_REPEATS_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Images and meshes repeat if their content does. Programs find materials by name, so those must
 * have the same name too. */
bool kiln_drop_repeats(kiln_context *ctx, kiln_scene *scene);

#endif
