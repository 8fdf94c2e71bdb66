/* Links from parents to children, which the scene itself does not store. */
#ifndef KILN_SCENE_HIERARCHY_H
#define KILN_SCENE_HIERARCHY_H

#include "base/arena.h"

#include <meshkiln/scene.h>

typedef struct kiln_hierarchy {
    uint32_t first_child; /* this and the next may be KILN_NONE */
    uint32_t next_sibling;
    uint32_t root;
} kiln_hierarchy;

/* An entry for each node, and one more whose children are the roots; or NULL without memory. */
kiln_hierarchy *kiln_build_hierarchy(kiln_arena *arena, const kiln_scene *scene);

/* Says for each node whether it, or an ancestor, is hidden. NULL without memory. */
bool *kiln_hidden_nodes(kiln_arena *arena, const kiln_scene *scene);

#endif
