/* The mesh builder converts polygons with separately indexed attributes into a kiln_mesh.
 * It does not copy the reader's arrays, and the reader must have checked every index. */
#ifndef KILN_MESH_BUILDER_H
#define KILN_MESH_BUILDER_H

#include "base/context.h"
#include "scene/influences.h"

/* In a ring's size: the ring is a hole in the polygon before it. */
#define KILN_HOLE 0x80000000U

/* Any other value is a smoothing group: its faces share normals where they meet. */
#define KILN_SHADE_FLAT 0U
#define KILN_SHADE_BY_ANGLE KILN_NONE /* the file does not say */

typedef struct kiln_attribute_source {
    const float *values; /* NULL if there is no such attribute */
    uint32_t stride;     /* floats from one element to the next */
    uint32_t slot;       /* which of a corner's indices selects the element; it may be KILN_NONE */
} kiln_attribute_source;

/* Consecutive polygons, polylines or points. A ring is a list of corners, and one that is too
 * short for its topology is left out. */
typedef struct kiln_face_run {
    const uint32_t *corners; /* `slot_count` indices each */
    const uint32_t *sizes;   /* corners of each ring; NULL if all have `ring_size` */
    uint32_t ring_size;
    size_t ring_count;
    uint32_t shading;
} kiln_face_run;

/* A part of the mesh description, which becomes one primitive. */
typedef struct kiln_primitive_desc {
    kiln_topology topology;
    uint32_t material;
    uint32_t slot_count;
    uint32_t position_slot;
    kiln_attribute_source normals;
    kiln_attribute_source
        tangents; /* kept only with normals and bitangents, which give their sign */
    kiln_attribute_source bitangents;
    kiln_attribute_source colors;
    bool colors_have_alpha;
    kiln_attribute_source uvs[KILN_MAX_UV_SETS];
    const kiln_face_run *runs;
    size_t run_count;
} kiln_primitive_desc;

/* A sparse morph lists positions, in any order. The deltas of a repeated one add up. */
typedef struct kiln_mesh_desc {
    kiln_span name;
    kiln_place place;
    const float *positions;
    uint32_t position_stride;
    uint32_t position_count;
    const kiln_primitive_desc *parts;
    size_t part_count;
    kiln_influence_table influences; /* width 0 without a skin */
    const kiln_morph *morphs;        /* with their deltas by position, and names in the scene */
    uint32_t morph_count;
    bool
        splits_shorter_diagonal; /* along the shorter diagonal, as Maya does; otherwise the first */
    bool uvs_point_up;           /* (0, 0) is the image's bottom left */
    bool keeps_vertex_order; /* with one index per corner; costs a pass over all positions per part
                              */

    /* Optional results. The first is allocated in the context's scratch memory, and gives the
     * position that each vertex came from. The second has an entry for each part, which receives
     * the index of its primitive, or KILN_NONE if it has nothing to draw. */
    uint32_t **vertex_positions;
    uint32_t *part_primitives;
} kiln_mesh_desc;

/* Set the first four fields and zero the rest, and use it for all of a file's meshes. */
typedef struct kiln_builder {
    kiln_context *ctx;
    kiln_scene *scene;
    bool wants_normals;
    bool keeps_polygons;
    uint32_t *by_position; /* scratch for the steps, all KILN_NONE between steps */
    size_t position_capacity;
} kiln_builder;

/* Sets `*mesh` to KILN_NONE if the description has nothing to draw. Normals that it lacks are
 * computed if it has other normals or smoothing groups, or if the builder wants them. */
bool kiln_build_mesh(kiln_builder *builder, const kiln_mesh_desc *desc, uint32_t *mesh);

extern const float kiln_absent_values[4];

/* Zeros for an attribute that the corner lacks. */
static inline const float *kiln_attribute_source_at(const kiln_attribute_source *source,
                                                    const uint32_t *corner)
{
    uint32_t index = source->values ? corner[source->slot] : KILN_NONE;
    return index == KILN_NONE ? kiln_absent_values
                              : source->values + (size_t)index * source->stride;
}

static inline uint32_t kiln_ring_size(const kiln_face_run *run, size_t ring)
{
    return run->sizes ? run->sizes[ring] & ~KILN_HOLE : run->ring_size;
}

static inline bool kiln_ring_is_hole(const kiln_face_run *run, size_t ring)
{
    return run->sizes && ring < run->ring_count && (run->sizes[ring] & KILN_HOLE);
}

#endif
