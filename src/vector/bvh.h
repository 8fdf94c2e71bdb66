/* A bounding volume hierarchy of the projected faces, for finding occluders. */
#ifndef KILN_VECTOR_BVH_H
#define KILN_VECTOR_BVH_H

#include "vector/view.h"

enum { KILN_BVH_DEPTH = 64 };

/* A rectangle of the picture, and a depth: the nearest of a node, or the furthest of a query. */
typedef struct kiln_bvh_bounds {
    float left, bottom, right, top, depth;
} kiln_bvh_bounds;

typedef struct kiln_bvh_node {
    kiln_bvh_bounds box;
    uint32_t is_leaf : 1;
    uint32_t index : 31; /* of the face; or of the nearer child, which the other follows */
} kiln_bvh_node;

/* The root comes first. */
typedef KILN_LIST(kiln_bvh_node) kiln_bvh;

/* The nodes that a traversal has yet to visit. A copy resumes from there, with the same or smaller
 * bounds.
 */
typedef struct kiln_bvh_traversal {
    uint32_t count;
    uint32_t nodes[KILN_BVH_DEPTH];
} kiln_bvh_traversal;

bool kiln_build_bvh(const kiln_vector_view *view, kiln_bvh *out);

static inline void kiln_start_traversal(const kiln_bvh *bvh, kiln_bvh_traversal *traversal)
{
    traversal->count = bvh->count > 0;
    traversal->nodes[0] = 0;
}

static inline bool kiln_may_hide(const kiln_bvh_bounds *node, const kiln_bvh_bounds *query)
{
    /* Summed, because five branches that cannot be predicted cost more than five comparisons. */
    return (node->depth <= query->depth) + (node->left <= query->right) +
               (node->right >= query->left) + (node->bottom <= query->top) +
               (node->top >= query->bottom) ==
           5;
}

/* The next face that may hide a part of `query`, nearer ones roughly first; or KILN_NONE. Adds the
 * boxes that it enters to `*steps`. */
static inline uint32_t kiln_next_face(const kiln_bvh *bvh, kiln_bvh_traversal *traversal,
                                      const kiln_bvh_bounds *query, uint64_t *steps)
{
    uint32_t count = traversal->count;
    while (count) {
        uint32_t at = traversal->nodes[--count];
        const kiln_bvh_node *node = &bvh->items[at];
        while (kiln_may_hide(&node->box, query)) {
            ++*steps;
            if (node->is_leaf) {
                traversal->nodes[count] = at;
                traversal->count = count;
                return node->index;
            }
            traversal->nodes[count++] = node->index + 1U;
            at = node->index;
            node = &bvh->items[at];
        }
    }
    traversal->count = 0;
    return KILN_NONE;
}

/* Puts back the face that kiln_next_face() has just given. */
static inline void kiln_repeat_face(kiln_bvh_traversal *traversal)
{
    traversal->count++;
}

#endif
