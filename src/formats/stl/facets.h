/* What the two STL parsers give, and the step that makes a mesh of it. */
#ifndef KILN_FORMATS_STL_FACETS_H
#define KILN_FORMATS_STL_FACETS_H

#include "base/maths.h"
#include "io/reader.h"

enum { STL_HEADER_SIZE = 80, STL_DATA_START = 84, STL_RECORD_SIZE = 50 };

/* Records that start with a normal and three corners, as 12 floats that need not be aligned. */
typedef struct stl_facets {
    const char *records;
    size_t stride;
    size_t count;
} stl_facets;

typedef struct stl_solid {
    kiln_span name;
    stl_facets facets;
    kiln_vec3 origin; /* that the corners are relative to */
    uint32_t material;
    const float *palette;         /* rgb; NULL without colours */
    const uint16_t *facet_colors; /* indices into it */
} stl_solid;

/* Welds the corners, and adds the mesh and its node. */
bool kiln_stl_add_solid(kiln_reader *reader, const stl_solid *solid);

/* Whether the first word that is no comment is "solid", and what follows is text too. */
bool kiln_stl_is_text(kiln_span bytes);
bool kiln_stl_read_text(kiln_reader *reader);

#endif
