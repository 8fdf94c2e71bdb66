/* The FBX reader's materials and textures. */
#ifndef KILN_FORMATS_FBX_MATERIALS_H
#define KILN_FORMATS_FBX_MATERIALS_H

#include "formats/fbx/geometry.h"

/* materials.c */

bool kiln_fbx_is_physical(const fbx_reader *fbx, const fbx_object *object);

/* Sets the factors of a material whose maps are attached. The parameters must be indexed. */
void kiln_fbx_read_factors(const fbx_reader *fbx, const fbx_object *object,
                           kiln_material *material);

/* material_maps.c */

/* The first are in the order of kiln_map. */
enum { FBX_MAP_COUNT = KILN_MAP_COUNT + 7 };

/* The cached form of a Material object. */
typedef struct fbx_material {
    fbx_object *textures[FBX_MAP_COUNT];
} fbx_material;

const fbx_material *kiln_fbx_choose_maps(fbx_reader *fbx, fbx_object *object);
kiln_texture *kiln_fbx_map_in(kiln_material *material, size_t map);

/* The map that a Lambert or Phong property such as "DiffuseColor" holds, or FBX_MAP_COUNT. */
size_t kiln_fbx_classic_map(const fbx_reader *fbx, kiln_span property);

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

/* Warns of the textures of models, cameras and lights that no material has taken. */
bool kiln_fbx_warn_of_unbound_textures(fbx_reader *fbx);

/* textures.c and shader_nodes.c */

/* The cached form of a Texture or LayeredTexture object. */
typedef struct fbx_texture {
    fbx_object *bitmap;        /* the object at or below this one that names a file, or NULL */
    kiln_span path;            /* of that file */
    const fbx_object *skipped; /* the first node on the way whose effect is lost, or NULL */
    kiln_texture map;          /* its image is set by kiln_fbx_load_texture() */
    kiln_span uv_name;
    bool is_loaded;
} fbx_texture;

bool kiln_fbx_is_texture(const fbx_object *object);
bool kiln_fbx_index_videos(fbx_reader *fbx);

/* Both return NULL on failure. The first opens no file and gives no warning. */
fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object);
const fbx_texture *kiln_fbx_load_texture(fbx_reader *fbx, fbx_object *object);

/* The file of a bitmap node of OSL, Arnold, V-Ray or Corona; or "". */
kiln_span kiln_fbx_shader_file(const fbx_reader *fbx, const fbx_object *node);

/* Whether a node hands its input on with no change that matters. */
bool kiln_fbx_passes_through(const fbx_reader *fbx, const fbx_object *node);

/* The channel that a node selects of its input. */
kiln_channel kiln_fbx_output_channel(const fbx_reader *fbx, const fbx_object *node);

/* Reads the UV set, transform and wrapping of such a bitmap node. */
bool kiln_fbx_read_shader_mapping(fbx_reader *fbx, fbx_texture *texture);

#endif
