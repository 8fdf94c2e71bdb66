/* Small USD stages as text. */
#ifndef KILN_TESTS_USD_H
#define KILN_TESTS_USD_H

#include "support/support.h"

#define USDA_WITH(metadata) "#usda 1.0\n(metersPerUnit = 1\n" metadata ")\n"
#define USDA USDA_WITH("")

/* The attributes of a unit square in the XY plane. */
#define USD_SQUARE                                                                                 \
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]\n"                            \
    "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\n"                       \
    "uniform token subdivisionScheme = \"none\"\n"

#endif
