/* All that a mesh is made from. It is gathered first, so that equal meshes are built only once. */
#ifndef KILN_FORMATS_USD_MESH_SOURCE_H
#define KILN_FORMATS_USD_MESH_SOURCE_H

#include "formats/usd/importer.h"

typedef enum usd_interpolation {
    USD_CONSTANT,
    USD_UNIFORM, /* one value for each face */
    USD_VERTEX,
    USD_FACE_VARYING
} usd_interpolation;

typedef struct usd_primvar {
    const char *name;
    const usd_value *values;  /* NULL if the prim has no such primvar */
    const usd_value *indices; /* may be NULL */
    usd_interpolation interpolation;
    uint32_t element_size;
} usd_primvar;

/* The faces that share a material. */
typedef struct usd_subset {
    const usd_value *faces; /* NULL for those that are in no other subset */
    const usd_material *material;
    uint32_t material_index;
    usd_primvar colors;
    usd_primvar uvs[KILN_MAX_UV_SETS];
} usd_subset;

typedef struct usd_mesh_source {
    usd_importer *importer;
    usd_prim *prim;
    kiln_buffer key; /* the values and settings that have been read */
    usd_geometry geometry;
    const usd_value *holes;
    usd_primvar normals;
    KILN_LIST(usd_subset) subsets; /* the one without `faces` comes last */
    const usd_value *joints;       /* NULL without a skin */
    usd_primvar joint_indices, joint_weights;
    usd_morphs morphs;
    bool is_left_handed, is_smooth, is_points;
} usd_mesh_source;

/* Gives KILN_NONE if there is nothing to draw. */
bool kiln_usd_build_mesh(usd_mesh_source *source, uint32_t *out);

#endif
