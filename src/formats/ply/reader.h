/* The two halves of the PLY reader: the elements' meaning, and the mesh that is built of them. */
#ifndef KILN_FORMATS_PLY_READER_H
#define KILN_FORMATS_PLY_READER_H

#include "base/maths.h"
#include "formats/ply/file.h"
#include "io/reader.h"

typedef struct ply_reader {
    kiln_reader *reader;
    ply_file file;
    ply_element *vertices, *faces, *strips, *edges; /* NULL if the file has none */
    kiln_vec3 origin;

    /* By vertex. All but the first may be NULL. */
    float *positions, *normals, *uvs;
    float *colors; /* linear rgba */
    KILN_LIST(kiln_attribute) attributes;

    /* By face. Either may be NULL. */
    float *face_colors;
    float *texture_numbers;
    bool has_corner_uvs;
    bool has_alpha;
} ply_reader;

/* Adds the materials, the mesh and its node. */
bool kiln_ply_build(ply_reader *ply);

#endif
