/* The FBX reader's meshes, deformers and materials. */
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
    KILN_LIST(kiln_run) runs;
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
    fbx_object *object; /* before version 7, the model */
    const float *positions;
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
    KILN_LIST(kiln_morph) morphs;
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

/* materials.c */

/* The cached form of a Material object. */
typedef struct fbx_material {
    kiln_material factors;
    fbx_object *textures[KILN_MAP_COUNT];
    bool is_glossiness; /* the roughness map is inverted */
    double base_factor; /* these two also apply to maps */
    double emission;
} fbx_material;

const fbx_material *kiln_fbx_read_material(fbx_reader *fbx, fbx_object *object);
bool kiln_fbx_is_texture(const fbx_object *object);

/* Adjusts the factors and the alpha mode, once the maps are attached. */
void kiln_fbx_replace_factors(const kiln_scene *scene, fbx_material *bound);

/* material_binding.c */

/* The materials and textures connected to a model. Its faces index these lists. */
typedef struct fbx_material_slots {
    KILN_LIST(fbx_object *) materials;
    KILN_LIST(fbx_object *) textures;
} fbx_material_slots;

bool kiln_fbx_list_material_slots(kiln_arena *arena, const fbx_object *model,
                                  fbx_material_slots *out);

/* Gives the scene's material for a primitive, or KILN_NONE. */
bool kiln_fbx_material(fbx_reader *fbx, const fbx_geometry *geometry,
                       const fbx_primitive *primitive, const fbx_material_slots *slots,
                       uint32_t *material);

/* textures.c */

typedef struct fbx_texture {
    kiln_texture map;
    kiln_span uv_name;
} fbx_texture;

bool kiln_fbx_index_videos(fbx_reader *fbx);
const fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object);

#endif
