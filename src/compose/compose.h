/* Building a scene from models. Each is added once as a prototype, and then instantiated any number
 * of times. The scene must have a runtime. */
#ifndef KILN_COMPOSE_COMPOSE_H
#define KILN_COMPOSE_COMPOSE_H

#include "scene/runtime_copy.h"

/* A model whose meshes, materials, images and shaders have been copied into the scene. */
typedef struct kiln_prototype {
    const kiln_scene *model;
    kiln_remap remap; /* from the model's indices to those of the copies in the last instance */
    bool keeps_cameras, keeps_lights; /* of a model that is no scene file */
    kiln_clip_copies clips;
} kiln_prototype;

static inline uint32_t kiln_first_of(const kiln_prototype *prototype, kiln_element_kind kind)
{
    return prototype->remap.offsets[kind];
}

/* instantiate.c. The prototype points to its model, and lasts as long as the scratch memory. */
bool kiln_add_prototype(kiln_context *ctx, kiln_scene *scene, const kiln_scene *model,
                        kiln_prototype *out);

/* Adds the model's nodes below `parent`, and sets `*first` to the first. A model that is a single
 * untransformed mesh adds no node: `parent` gets the mesh, and is the first. Cameras and lights are
 * copied from a scene file, and otherwise only if the prototype says so. */
bool kiln_instantiate(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                      uint32_t parent, uint32_t *first);

/* Sets the playback's clip to one of the model's, for the last instance. */
bool kiln_play_prototype_clip(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                              uint32_t clip, kiln_playback *playback);

/* shared_meshes.c. Adds a mesh that has its own primitives and morph weights, but shares the
 * streams of `mesh`. Returns its index, or KILN_NONE without memory. */
uint32_t kiln_share_mesh(kiln_scene *scene, uint32_t mesh);

/* Copies shared streams, so that each mesh can be edited on its own. */
bool kiln_separate_meshes(kiln_context *ctx, kiln_scene *scene);

/* bake.c. Replaces the runtime by a clip called "scene". */
bool kiln_bake_runtime(kiln_context *ctx, kiln_scene *scene);

/* error_word.c. The word ERROR, 3 units wide, with its base at the origin. */
kiln_scene *kiln_make_error_word(void);

#endif
