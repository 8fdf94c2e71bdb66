#ifndef KILN_SCENE_VALIDATE_H
#define KILN_SCENE_VALIDATE_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* As kiln_scene_validate(), reporting a broken rule with `status`. */
bool kiln_check_scene(kiln_context *ctx, const kiln_scene *scene, kiln_status status);

#endif
