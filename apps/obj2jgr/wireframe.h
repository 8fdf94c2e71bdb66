/* The little of an OBJ file that obj2jgr reads. The library's reader would not do: it groups faces
 * by material and triangulates them, where the original takes three corners in the file's order. */
#ifndef OBJ2JGR_WIREFRAME_H
#define OBJ2JGR_WIREFRAME_H

#include "base/context.h"
#include "base/maths.h"

typedef struct triangle {
    size_t corners[3];
} triangle;

typedef struct wireframe {
    KILN_LIST(kiln_vec3) vertices;
    KILN_LIST(triangle) triangles;
} wireframe;

bool read_wireframe(kiln_context *ctx, kiln_span text, wireframe *out);

#endif
