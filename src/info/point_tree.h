/* A bounding volume hierarchy of points, which bounds them under any matrix without visiting all.
 */
#ifndef KILN_INFO_POINT_TREE_H
#define KILN_INFO_POINT_TREE_H

#include "base/arena.h"
#include "scene/aabb.h"

typedef struct kiln_point_tree {
    const float *points; /* xyz, in Morton order */
    size_t point_count;
    kiln_aabb *boxes; /* box 1 is the root, and the children of box i are 2i and 2i + 1 */
    size_t first_leaf;
} kiln_point_tree;

/* `count` is above 0. Returns false without memory. */
bool kiln_build_point_tree(kiln_arena *arena, const float *points, size_t count,
                           kiln_point_tree *out);

/* Extends `bounds` by exactly the transformed points. Returns how many boxes and points it read. */
size_t kiln_extend_by_point_tree(const kiln_point_tree *tree, const kiln_matrix *matrix,
                                 kiln_aabb *bounds);

/* The same for points without a tree. */
void kiln_extend_by_points(const float *points, size_t count, const kiln_matrix *matrix,
                           kiln_aabb *bounds);

#endif
