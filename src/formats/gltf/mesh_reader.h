/* The state of reading one mesh. Its primitives go to the builder as parts of one list of vertices.
 */
#ifndef KILN_FORMATS_GLTF_MESH_READER_H
#define KILN_FORMATS_GLTF_MESH_READER_H

#include "formats/gltf/reader.h"

typedef struct gltf_draco_primitive {
    gltf_decoded *attributes; /* in the order of the primitive's; NULL if it is not compressed */
    gltf_decoded indices;
} gltf_draco_primitive;

/* The vertices of one or more consecutive primitives that have the same accessors. */
typedef struct gltf_vertex_set {
    gltf_item primitive;
    gltf_draco_primitive draco;
    size_t stored_count; /* of each accessor */
    gltf_selection used;
    size_t first;
    size_t count;
    kiln_primitive_desc attributes;
    uint64_t streams; /* the KILN_MISSING_ bits of the streams that it has */
} gltf_vertex_set;

typedef struct gltf_primitive {
    gltf_item item;
    size_t set;
    gltf_indices indices;
} gltf_primitive;

typedef struct gltf_mesh_reader {
    gltf_reader *gltf;
    kiln_arena arena;
    gltf_item mesh;
    KILN_LIST(gltf_vertex_set) sets;
    KILN_LIST(gltf_primitive) primitives;
    size_t vertex_count;
    size_t vertex_size; /* bytes of all dense streams so far */
    float *positions, *normals, *tangents, *bitangents, *colors, *uvs[KILN_MAX_UV_SETS];
    KILN_LIST(kiln_influence) influences;
    uint32_t influence_set_count;
    KILN_LIST(kiln_morph) morphs;
    KILN_LIST(kiln_attribute) custom;
    kiln_table custom_by_key;
    KILN_LIST(kiln_primitive_desc) parts;
} gltf_mesh_reader;

/* read_draco.c. Leaves `out` as it is for a primitive that needs no decoding. */
bool kiln_gltf_decode_draco(gltf_mesh_reader *r, gltf_item primitive, gltf_draco_primitive *out);

/* read_attributes.c */

/* Follows an attribute of the set's primitive, or of one of its morph targets. */
bool kiln_gltf_find_attribute(gltf_mesh_reader *r, const gltf_vertex_set *set, gltf_item holder,
                              const char *name, gltf_item *out);

/* A zeroed stream for all of the mesh's vertices; or NULL. */
float *kiln_gltf_alloc_stream(gltf_mesh_reader *r, size_t width);

/* Unpacks an attribute, if the holder has it, into the set's range of `*stream`, which is made on
 * first use. `width` may be 0 for colours, which have three or four components. `out` may be NULL.
 */
bool kiln_gltf_read_stream(gltf_mesh_reader *r, const gltf_vertex_set *set, gltf_item holder,
                           const char *name, size_t width, float **stream,
                           kiln_attribute_source *out);

/* Reads the holder's attributes that kiln_mesh has no field for. `morph` may be KILN_NONE. */
bool kiln_gltf_read_custom(gltf_mesh_reader *r, gltf_vertex_set *set, gltf_item holder,
                           uint32_t morph);

bool kiln_gltf_read_vertex_set(gltf_mesh_reader *r, gltf_vertex_set *set);
bool kiln_gltf_tabulate_influences(gltf_mesh_reader *r, kiln_influence_table *out);

/* Gives the built mesh its custom attributes. `sources` has each vertex's position index. */
bool kiln_gltf_attach_custom(gltf_mesh_reader *r, const uint32_t *sources, kiln_mesh *mesh);

/* read_primitives.c. The two arrays are the builder's results. */
bool kiln_gltf_finish_primitives(gltf_mesh_reader *r, const uint32_t *sources,
                                 const uint32_t *part_primitives, kiln_mesh *mesh);

/* read_morphs.c */
bool kiln_gltf_read_morphs(gltf_mesh_reader *r);

#endif
