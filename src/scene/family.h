/* The node tree seen from above. */
#ifndef KILN_SCENE_FAMILY_H
#define KILN_SCENE_FAMILY_H

#include "base/arena.h"

#include <meshkiln/scene.h>

typedef struct kiln_family {
    uint32_t first_child; /* this and the next may be KILN_NONE */
    uint32_t next_sibling;
    uint32_t root;
} kiln_family;

/* An entry for each node, and one more whose children are the roots; or NULL without memory. */
kiln_family *kiln_find_families(kiln_arena *arena, const kiln_scene *scene);

#endif
