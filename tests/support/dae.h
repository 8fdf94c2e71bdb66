/* Pieces of COLLADA documents, so that a test shows only what it is about. */
#ifndef KILN_TESTS_DAE_H
#define KILN_TESTS_DAE_H

#include "support/files.h"

/* Every document has the geometry "tri": (0, 0, 0), (1, 0, 0) and (0, 1, 0), with the symbol "m".
 */
#define DAE_TRIANGLE "<instance_geometry url='#tri'/>"
#define DAE_TRIANGLE_NODE "<node id='n'>" DAE_TRIANGLE "</node>"

/* "tri" with the material of dae_material(). */
#define DAE_PAINTED_NODE                                                                           \
    "<node id='n'><instance_geometry url='#tri'><bind_material><technique_common>"                 \
    "<instance_material symbol='m' target='#paint'/>"                                              \
    "</technique_common></bind_material></instance_geometry></node>"

#define DAE_IDENTITY " 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1 "

/* In metres with Y up, until dae_with_asset() says otherwise. */
const char *dae_document(const char *libraries, const char *nodes);
const char *dae_with_asset(const char *document, const char *asset);
const char *dae_with_doctype(const char *declarations, const char *nodes);

/* A whole document: DAE_PAINTED_NODE with this diffuse image. */
const char *dae_textured(const char *image_path);

/* A stride of 0 makes a source of names. */
const char *dae_source(const char *id, size_t stride, const char *values);

/* The rest each give a whole library. In `primitives`, "#ID-v" is the source of vertices. */
const char *dae_mesh(const char *id, const char *positions, const char *sources,
                     const char *primitives);
const char *dae_triangle(const char *id, const char *positions);

/* The material "paint". */
const char *dae_material(const char *parameters, const char *shader);
const char *dae_image(const char *id, const char *path);

typedef struct dae_keys {
    const char *target;
    const char *times;
    const char *values;
    const char *interpolations; /* NULL: LINEAR */
    const char *in_tangents;    /* these two may be NULL */
    const char *out_tangents;
} dae_keys;

const char *dae_animation(const char *id, dae_keys keys);

typedef struct dae_binding {
    const char *source; /* the id of a geometry or a controller */
    const char *joints;
    const char *inverse_binds;
    const char *weights;
    const char *vcount;
    const char *v;
} dae_binding;

/* The controller "skin". */
const char *dae_skin(dae_binding binding);

/* The controller "morph" of "tri", whose weights are the source "weights". */
const char *dae_morph(const char *method, const char *targets, const char *weights);

typedef struct zip_member {
    const char *path;
    blob content;
} zip_member;

/* These return the path. In the second, the last member is a symbolic link to what it holds. */
const char *write_zip(const char *path, const zip_member *members, size_t count);
const char *write_zip_with_link(const char *path, const zip_member *members, size_t count);

#endif
