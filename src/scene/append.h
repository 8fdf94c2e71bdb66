/* Appending one scene to another, without retargeting. */
#ifndef KILN_SCENE_APPEND_H
#define KILN_SCENE_APPEND_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Moves all of `other` into `scene` as it is, with no regard to units, axes or names. `other` can
 * then only be freed. On failure `scene` has none of its elements. */
bool kiln_append_scene(kiln_context *ctx, kiln_scene *scene, kiln_scene *other);

/* Copies the warnings and the list of files. */
bool kiln_append_records(kiln_scene *scene, const kiln_scene *other);

#endif
