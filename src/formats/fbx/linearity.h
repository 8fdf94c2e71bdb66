/* Finds the tracks that can keep their own keys, with no resampling. */
#ifndef KILN_FORMATS_FBX_LINEARITY_H
#define KILN_FORMATS_FBX_LINEARITY_H

#include "formats/fbx/key_times.h"

/* Mixamo reduces its baked keys and joins the rest with nearly straight curves. This marks such a
 * track as linear, so that it is not resampled. A track that really eases or spins is left alone.
 * The key times must be merged already. */
void kiln_fbx_mark_if_linear(fbx_key_times *all, fbx_node *node, kiln_property property);

#endif
