/* A tree of boxes around a view's faces, to find those that may lie in front of something. */
#ifndef KILN_DRAW_TREE_H
#define KILN_DRAW_TREE_H

#include "draw/view.h"

enum { KILN_TREE_DEPTH = 64 };

/* A rectangle of the picture, and a depth: the nearest of a node, or the furthest of a query. */
typedef struct kiln_box {
    float left, bottom, right, top, depth;
} kiln_box;

typedef struct kiln_tree_node {
    kiln_box box;
    uint32_t is_leaf : 1;
    uint32_t index : 31; /* of the face; or of the nearer child, which the other follows */
} kiln_tree_node;

/* The root comes first. */
typedef KILN_LIST(kiln_tree_node) kiln_tree;

/* What a search has yet to visit. A copy goes on from the same place, and may take a smaller box.
 */
typedef struct kiln_search {
    uint32_t count;
    uint32_t nodes[KILN_TREE_DEPTH];
} kiln_search;

bool kiln_build_tree(const kiln_view *view, kiln_tree *out);

static inline void kiln_start_search(const kiln_tree *tree, kiln_search *search)
{
    search->count = tree->count > 0;
    search->nodes[0] = 0;
}

static inline bool kiln_may_hide(const kiln_box *node, const kiln_box *query)
{
    /* Summed, because five branches that cannot be predicted cost more than five comparisons. */
    return (node->depth <= query->depth) + (node->left <= query->right) +
               (node->right >= query->left) + (node->bottom <= query->top) +
               (node->top >= query->bottom) ==
           5;
}

/* The next face that may hide a part of `query`, nearer ones roughly first; or KILN_NONE. Adds the
 * boxes that it enters to `*steps`. */
static inline uint32_t kiln_next_face(const kiln_tree *tree, kiln_search *search,
                                      const kiln_box *query, uint64_t *steps)
{
    uint32_t count = search->count;
    while (count) {
        uint32_t at = search->nodes[--count];
        const kiln_tree_node *node = &tree->items[at];
        while (kiln_may_hide(&node->box, query)) {
            ++*steps;
            if (node->is_leaf) {
                search->nodes[count] = at;
                search->count = count;
                return node->index;
            }
            search->nodes[count++] = node->index + 1U;
            at = node->index;
            node = &tree->items[at];
        }
    }
    search->count = 0;
    return KILN_NONE;
}

/* Puts back the face that kiln_next_face() has just given. */
static inline void kiln_repeat_face(kiln_search *search)
{
    search->count++;
}

#endif
