/* Building a scene from models: each is stocked once, and then placed any number of times. The
 * scene has a staging throughout. */
#ifndef KILN_COMPOSE_COMPOSE_H
#define KILN_COMPOSE_COMPOSE_H

#include "base/context.h"
#include "base/table.h"
#include "scene/runtime.h"

/* A model whose meshes, materials, images and shaders have been copied into the scene. */
typedef struct kiln_prototype {
    const kiln_scene *model;
    uint32_t first_mesh, first_material, first_image;
    kiln_clip *clips; /* the model's own and then its plays'; `name` is NULL until one is copied */
} kiln_prototype;

/* stock.c. The stock needs its model, and lasts as long as the scratch memory. */
bool kiln_add_prototype(kiln_context *ctx, kiln_scene *scene, const kiln_scene *model,
                        kiln_prototype *out);

/* Adds the model's nodes, from `*first` on, below `parent`. A model that is one unmoved mesh only
 * gives that to `parent`, which is then the first. Of cameras and lights, only a scene's come. */
bool kiln_instantiate(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                      uint32_t parent, uint32_t *first);

/* The scene's copy of a clip of the model; or NULL without memory. */
const kiln_clip *kiln_prototype_clip(kiln_scene *scene, kiln_prototype *prototype, uint32_t clip);

/* meshes.c: these give the new mesh's index, or KILN_NONE without memory. */
uint32_t kiln_copy_mesh(kiln_scene *scene, const kiln_mesh *mesh);

/* The new mesh has primitives of its own, but shares the streams of one of the scene's. */
uint32_t kiln_share_mesh(kiln_scene *scene, uint32_t mesh);

/* Gives every mesh streams of its own again. */
bool kiln_separate_meshes(kiln_context *ctx, kiln_scene *scene);

/* bake.c: turns the staging into a clip called "scene", and removes it. */
bool kiln_bake_runtime(kiln_context *ctx, kiln_scene *scene);

/* error_word.c: the word ERROR, 3 units wide, standing on the origin. */
kiln_scene *kiln_make_error_word(void);

#endif
