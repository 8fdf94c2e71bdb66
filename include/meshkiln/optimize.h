/* Making a valid scene smaller and quicker to draw. Both calls renumber vertices, keep each
 * one's weights and morphs, and weld those that differ only by under 0.2 degrees in their normals.
 * After a failure the scene is still valid, but may be partly edited. */
#ifndef MESHKILN_OPTIMIZE_H
#define MESHKILN_OPTIMIZE_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_order {
    KILN_ORDER_FOR_DRAWING,    /* the best use of the vertex cache */
    KILN_ORDER_FOR_COMPRESSION /* nearly as good, and smaller with kiln_save_opts.compress */
} kiln_order;

/* Reorders triangles and vertices, and removes what is duplicated or has no effect: vertices, keys
 * of constant tracks, UVs and tangents that no material needs, and meshes, materials and images,
 * whose indices therefore change. Nodes, skins and clips keep theirs. */
KILN_API bool kiln_optimize(kiln_scene *scene, kiln_order order, kiln_error *err);

/* Keeps about `ratio` of the triangles, which is above 0 and at most 1; or more, where seams or the
 * shape need them. No vertex moves. */
KILN_API bool kiln_simplify(kiln_scene *scene, double ratio, kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
