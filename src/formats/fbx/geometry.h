/* The FBX reader's meshes and deformers. */
#ifndef KILN_FORMATS_FBX_GEOMETRY_H
#define KILN_FORMATS_FBX_GEOMETRY_H

#include "formats/fbx/reader.h"
#include "scene/skins.h"

/* The faces that share a material slot, a topology and, before version 7, a texture. */
typedef struct fbx_primitive {
    uint32_t material_slot;
    uint32_t texture_slot;
    kiln_topology topology;
    size_t first_face;
    KILN_LIST(kiln_face_run) runs;
} fbx_primitive;

/* A blend shape channel: one weight that drives a sequence of morphs (the in-betweens). */
typedef struct fbx_blend_channel {
    fbx_object *owner; /* has the weight, in `property` */
    kiln_span property;
    double weight; /* in per cent, like `full_weights` */
    uint32_t first_morph;
    KILN_LIST(double) full_weights;
    fbx_track *tracks; /* of the take being read */
} fbx_blend_channel;

typedef struct fbx_geometry {
    fbx_object *object;     /* before version 7, the model */
    const float *positions; /* relative to `origin` */
    kiln_vec3 origin;
    uint32_t position_count;
    const int32_t *polygons; /* position indices, with the last of each face inverted */
    size_t corner_count;
    KILN_LIST(uint32_t) sizes;

    kiln_primitive_desc attributes; /* with no material or runs */
    uint32_t *corners;
    kiln_span uv_names[KILN_MAX_UV_SETS];
    KILN_LIST(fbx_primitive) primitives;

    kiln_influence_table influences;
    KILN_LIST(kiln_joint) joints;
    kiln_span skin_name;
    KILN_LIST(kiln_morph) morphs; /* sparse, by position */
    uint32_t *delta_of_position;
    KILN_LIST(fbx_blend_channel) blends;

    fbx_node *instances;
    bool is_empty;
} fbx_geometry;

typedef struct fbx_blend_use {
    const fbx_geometry *geometry;
    struct fbx_blend_use *next;
} fbx_blend_use;

static inline uint32_t kiln_fbx_position_of(const fbx_geometry *geometry, size_t corner)
{
    int32_t index = geometry->polygons[corner];
    return (uint32_t)(index < 0 ? ~index : index);
}

/* The number of a deformer's indices that must be duplicates or out of range. They cost time but no
 * memory, so the memory limit does not bound them. */
static inline size_t kiln_fbx_excess_indices(const fbx_geometry *geometry, fbx_array indices)
{
    return indices.count > geometry->position_count ? indices.count - geometry->position_count : 0;
}

/* geometry.c */
bool kiln_fbx_read_geometry(fbx_reader *fbx, fbx_geometry *geometry);

/* attributes.c: fills `attributes`, `corners` and `uv_names`. */
bool kiln_fbx_read_attributes(fbx_reader *fbx, fbx_geometry *geometry);

/* smoothing.c: gives a normal for each corner, or NULL if the mesh has no smoothing layer. */
bool kiln_fbx_smooth(fbx_reader *fbx, const fbx_geometry *geometry, const float **normals);

/* skins.c and blend_shapes.c */
bool kiln_fbx_read_skin(fbx_reader *fbx, fbx_geometry *geometry);
bool kiln_fbx_read_shapes(fbx_reader *fbx, fbx_geometry *geometry);

/* Sets the weights of the channel's morphs in `weights`, which covers all morphs of the mesh. */
void kiln_fbx_set_morph_weights(const fbx_blend_channel *blend, double percent, double *weights);

#endif
