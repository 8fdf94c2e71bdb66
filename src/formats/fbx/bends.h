/* Telling the curves that need more keys than their own from those that do not. */
#ifndef KILN_FORMATS_FBX_BENDS_H
#define KILN_FORMATS_FBX_BENDS_H

#include "formats/fbx/moments.h"

/* Mixamo thins out its baked keys and joins the rest with curves that are all but straight. Such a
 * track gets no further keys, while one that really eases or spins does. Needs settled moments. */
void kiln_fbx_ignore_slight_bends(fbx_moments *all, fbx_node *node, kiln_property property);

#endif
