/* The limits of kiln_make_shape(), for readers that report a wrong value at its place. */
#ifndef KILN_MESH_SHAPES_H
#define KILN_MESH_SHAPES_H

#include <meshkiln/build.h>

#define KILN_SHAPE_COUNT (KILN_PLANE + 1)

enum { KILN_MAX_SEGMENTS = 1024 };

bool kiln_shape_is_round(kiln_shape_kind shape);

#endif
