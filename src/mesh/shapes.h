/* Simple solids, about the origin with +Y up, with normals and UVs. */
#ifndef KILN_MESH_SHAPES_H
#define KILN_MESH_SHAPES_H

#include <meshkiln/scene.h>

typedef enum kiln_shape_kind {
    KILN_CUBE,
    KILN_SPHERE,
    KILN_CYLINDER,
    KILN_CONE,
    KILN_TORUS,
    KILN_PLANE,
    KILN_SHAPE_COUNT
} kiln_shape_kind;

enum { KILN_MAX_SEGMENTS = 1024 };

const char *kiln_shape_name(kiln_shape_kind shape);
bool kiln_shape_is_round(kiln_shape_kind shape);

/* `size` is the width. `segments` go around a round shape, which needs 3, or along a flat one's
 * edge; 0 gives 32 or 1. */
kiln_scene *kiln_make_shape(kiln_shape_kind shape, double size, uint32_t segments, kiln_error *err);

#endif
