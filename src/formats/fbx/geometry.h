/* The parts of the FBX reader that make meshes. */
#ifndef KILN_FORMATS_FBX_GEOMETRY_H
#define KILN_FORMATS_FBX_GEOMETRY_H

#include "formats/fbx/reader.h"
#include "scene/skins.h"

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

    kiln_primitive_desc attributes; /* with no material or runs */
    uint32_t *corners;
    kiln_span uv_names[KILN_MAX_UV_SETS];
    KILN_LIST(fbx_part) parts;

    kiln_influence_table influences;
    KILN_LIST(kiln_joint) joints;
    kiln_span skin_name;
    KILN_LIST(kiln_morph) morphs;
    KILN_LIST(fbx_blend) blends;

    fbx_node *instances;
    bool draws_nothing;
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

/* How many of a deformer's indices must be repeats or strays, and so take time but no memory. */
static inline size_t kiln_fbx_surplus(const fbx_geometry *geometry, fbx_array indices)
{
    return indices.count > geometry->position_count ? indices.count - geometry->position_count : 0;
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

/* materials.c */

/* A material's memo. */
typedef struct fbx_material {
    kiln_material factors;
    fbx_object *textures[KILN_MAP_COUNT];
    bool is_glossiness; /* what the roughness map holds */
    double base_factor; /* these two also apply to maps */
    double glow;
} fbx_material;

const fbx_material *kiln_fbx_read_material(fbx_reader *fbx, fbx_object *object);
bool kiln_fbx_is_texture(const fbx_object *object);

/* Adjusts the factors and the alpha mode, once the maps are attached. */
void kiln_fbx_replace_factors(const kiln_scene *scene, fbx_material *bound);

/* palette.c */

/* What is connected to a model, for its faces to choose from. */
typedef struct fbx_palette {
    KILN_LIST(fbx_object *) materials;
    KILN_LIST(fbx_object *) textures;
} fbx_palette;

bool kiln_fbx_list_palette(kiln_arena *arena, const fbx_object *model, fbx_palette *out);

/* Gives the scene's material for a part of a mesh, or KILN_NONE. */
bool kiln_fbx_material(fbx_reader *fbx, const fbx_geometry *geometry, const fbx_part *part,
                       const fbx_palette *palette, uint32_t *material);

/* textures.c */

typedef struct fbx_texture {
    kiln_texture map;
    kiln_span uv_name;
} fbx_texture;

bool kiln_fbx_index_videos(fbx_reader *fbx);
const fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object);

#endif
