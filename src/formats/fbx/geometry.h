/* The parts of the FBX reader that make meshes. */
#ifndef KILN_FORMATS_FBX_GEOMETRY_H
#define KILN_FORMATS_FBX_GEOMETRY_H

#include "formats/fbx/reader.h"
#include "scene/skinning.h"

/* The faces that have one material slot, one topology and, before version 7, one texture. */
typedef struct fbx_part {
    uint32_t material_slot;
    uint32_t texture_slot;
    kiln_topology topology;
    size_t first_face;
    KILN_LIST(kiln_run) runs;
} fbx_part;

/* A blend shape channel: one weight, which passes through a row of morphs. */
typedef struct fbx_blend {
    fbx_object *owner; /* with the property that is its weight */
    kiln_span property;
    double weight; /* per cent, like those at which each morph is at its full */
    uint32_t first_morph;
    KILN_LIST(double) full_weights;
    fbx_track *tracks; /* of the take being read */
} fbx_blend;

typedef struct fbx_geometry {
    fbx_object *object; /* before version 7, the model */
    const float *positions;
    uint32_t position_count;
    const int32_t *polygons; /* position indices, with the last of each face inverted */
    size_t corner_count;
    KILN_LIST(uint32_t) sizes;

    kiln_part attributes; /* with no material or runs */
    uint32_t *corners;
    kiln_span uv_names[KILN_MAX_UV_SETS];
    KILN_LIST(fbx_part) parts;

    kiln_influence_table influences;
    KILN_LIST(kiln_joint) joints;
    kiln_span skin_name;
    KILN_LIST(kiln_morph) morphs;
    KILN_LIST(fbx_blend) blends;
} fbx_geometry;

static inline uint32_t kiln_fbx_position_of(const fbx_geometry *geometry, size_t corner)
{
    int32_t index = geometry->polygons[corner];
    return (uint32_t)(index < 0 ? ~index : index);
}

/* geometry.c */
bool kiln_fbx_read_geometry(fbx_reader *fbx, fbx_geometry *geometry);

/* attributes.c: fills `attributes`, `corners` and `uv_names`. */
bool kiln_fbx_read_attributes(fbx_reader *fbx, fbx_geometry *geometry);

/* smoothing.c: gives a normal for each corner, or NULL if the mesh has no smoothing layer. */
bool kiln_fbx_smooth(fbx_reader *fbx, const fbx_geometry *geometry, const float **normals);

/* skins.c and shapes.c */
bool kiln_fbx_read_skin(fbx_reader *fbx, fbx_geometry *geometry);
bool kiln_fbx_read_shapes(fbx_reader *fbx, fbx_geometry *geometry);

/* Sets the weights of a channel's morphs, among those of the mesh. */
void kiln_fbx_weigh_morphs(const fbx_blend *blend, double percent, double *weights);

/* materials.c and textures.c */

/* Gives the scene's material for a part of a model's mesh, or KILN_NONE. `object` may be NULL. */
bool kiln_fbx_material(fbx_reader *fbx, const fbx_node *node, const fbx_part *part,
                       fbx_object *object, uint32_t *material);

typedef struct fbx_texture {
    kiln_texture map;
    kiln_span uv_name;
} fbx_texture;

bool kiln_fbx_index_videos(fbx_reader *fbx);
const fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object);

#endif
