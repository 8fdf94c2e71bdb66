/* Reads the vertices and faces of an OBJ file. The library's reader is unsuitable: it groups faces
 * by material and triangulates them, where the original takes three corners in the file's order. */
#ifndef OBJ2JGR_OBJ_READER_H
#define OBJ2JGR_OBJ_READER_H

#include "base/context.h"
#include "base/maths.h"

typedef struct triangle {
    size_t corners[3];
} triangle;

typedef struct obj_model {
    KILN_LIST(kiln_vec3) vertices;
    KILN_LIST(triangle) triangles;
} obj_model;

bool read_obj_model(kiln_context *ctx, kiln_span text, obj_model *out);

#endif
