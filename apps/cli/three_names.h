/* The names that three.js's GLTFLoader gives to a scene's objects, which its tracks bind to. */
#ifndef MESHKILN_APP_THREE_NAMES_H
#define MESHKILN_APP_THREE_NAMES_H

#include "base/context.h"

#include <meshkiln/build.h>

/* Numbers the names that repeat, and gives each primitive of a morphed mesh a node and tracks of
 * its own. The scene is then good only for writing a bundle. */
bool name_as_gltf_loader(kiln_context *ctx, kiln_scene *scene);

#endif
