/* The table of vertex attributes, and a loop over the streams that a mesh has. Code that copies,
 * compares, reorders or transforms vertices uses these, and so needs no change for a new row. */
#ifndef KILN_SCENE_ATTRIBUTES_H
#define KILN_SCENE_ATTRIBUTES_H

#include "base/arena.h"

#include <meshkiln/scene.h>

#include <string.h>

typedef enum kiln_attribute_kind {
    KILN_ATTRIBUTE_POSITION,
    KILN_ATTRIBUTE_NORMAL,
    KILN_ATTRIBUTE_TANGENT,
    KILN_ATTRIBUTE_COLOR,
    KILN_ATTRIBUTE_UV,
    KILN_ATTRIBUTE_JOINTS,
    KILN_ATTRIBUTE_WEIGHTS,
    KILN_ATTRIBUTE_POSITION_DELTA,
    KILN_ATTRIBUTE_NORMAL_DELTA,
    KILN_ATTRIBUTE_TANGENT_DELTA,
    KILN_ATTRIBUTE_CUSTOM,
    KILN_ATTRIBUTE_COUNT
} kiln_attribute_kind;

/* What a matrix does to the first three components. */
typedef enum kiln_transform_rule {
    KILN_UNTRANSFORMED,
    KILN_AS_POINT,
    KILN_AS_VECTOR,
    KILN_AS_NORMAL, /* by the inverse transpose */
} kiln_transform_rule;

/* Which struct holds the stream's pointer. */
typedef enum kiln_attribute_holder {
    KILN_IN_MESH,
    KILN_IN_UV_SET,
    KILN_IN_MORPH,
    KILN_IN_ATTRIBUTE,
} kiln_attribute_holder;

typedef struct kiln_attribute_desc {
    const char *name;      /* plural, for messages */
    const char *gltf_name; /* without a set's number */
    size_t offset;         /* of the pointer in its holder */
    kiln_attribute_holder holder;
    uint32_t width; /* components per vertex; 0: the mesh or its kiln_attribute says */
    kiln_transform_rule transform;
    bool is_unit;    /* the first three components have a length of 1 */
    bool is_integer; /* components are uint16_t; otherwise float */
} kiln_attribute_desc;

extern const kiln_attribute_desc kiln_attributes[KILN_ATTRIBUTE_COUNT];

typedef struct kiln_stream {
    kiln_attribute_kind kind;
    uint32_t set;             /* the index of the UV set, morph or kiln_attribute; otherwise 0 */
    uint32_t width;           /* components per vertex */
    size_t size;              /* bytes per vertex */
    uint32_t count;           /* of entries: the vertex count, except in a sparse morph */
    const uint32_t *vertices; /* of each entry of a sparse morph; otherwise NULL */
    void *data;
    void *field; /* the address of the pointer that `data` came from */
} kiln_stream;

/* Steps to the next stream that is not NULL, in the order of the table:
 *     for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) */
bool kiln_next_stream(const kiln_mesh *mesh, kiln_stream *stream);

/* Points the mesh, which must not be const, to other data for the stream. */
static inline void kiln_set_stream(kiln_stream *stream, void *data)
{
    stream->data = data;
    memcpy(stream->field, &data, sizeof data);
}

/* These replace the mesh's pointers, so call them on a copy of the struct: a failure leaves it half
 * done. The first copies the arrays of primitives, morphs and attributes, so that the copy can be
 * edited. */
bool kiln_copy_mesh_lists(kiln_arena *arena, kiln_mesh *mesh);

/* Gives the mesh new streams of `count` vertices, of which vertex i is the old vertex `sources[i]`.
 * With `sources` NULL the streams are only copied. The mesh must have its own lists. */
bool kiln_gather_vertices(kiln_arena *arena, kiln_mesh *mesh, const uint32_t *sources,
                          uint32_t count);

#endif
