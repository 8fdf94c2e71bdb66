/* The private side of a scene: its memory, and the functions with which readers add to it. */
#ifndef KILN_SCENE_STORE_H
#define KILN_SCENE_STORE_H

#include "base/table.h"
#include "scene/elements.h"

#include <meshkiln/build.h>

typedef struct kiln_scene_store {
    kiln_scene scene;
    kiln_limits limits;
    kiln_budget budget;
    kiln_arena arena;
    size_t key_count;
    struct {
        size_t elements[KILN_ELEMENT_KIND_COUNT], warnings, files;
    } capacity;
    KILN_LIST(size_t) track_capacities; /* one per clip */
    kiln_table pointer_track_capacities;
    kiln_progress progress; /* of edits */
    kiln_cancel cancel;
    bool keeps_sparse_morphs;     /* the mesh builder may leave them sparse */
    struct kiln_runtime *runtime; /* may be NULL */
} kiln_scene_store;

static inline kiln_arena *kiln_scene_arena(const kiln_scene *scene)
{
    return &scene->store->arena;
}

/* Starts a context whose scratch memory counts against the scene's limit. */
void kiln_context_start_for(kiln_context *ctx, const char *name, kiln_scene *scene);

/* A UTF-8 copy that lives as long as the scene; or NULL. */
const char *kiln_scene_text(kiln_scene *scene, kiln_span text);

/* Appends a mesh whose arrays are already in the scene's memory. Returns an index or KILN_NONE. */
uint32_t kiln_adopt_mesh(kiln_scene *scene, const kiln_mesh *mesh);

/* These return an index or KILN_NONE. A subscene starts with `node_count` zeros. */
uint32_t kiln_add_variant(kiln_scene *scene, const char *name);
uint32_t kiln_add_subscene(kiln_scene *scene, const char *name, uint32_t node_count);

/* Adds a copy, with a copy of its name. Returns an index or KILN_NONE. */
uint32_t kiln_copy_material(kiln_scene *scene, const kiln_material *material);

/* Copies the context's warnings into the scene. */
bool kiln_keep_warnings(kiln_scene *scene, const kiln_context *ctx);

bool kiln_add_warning(kiln_scene *scene, const kiln_warning *warning);
bool kiln_add_file_use(kiln_scene *scene, const char *path, bool found);

/* As kiln_add_node() and kiln_add_track(), but a limit that stops them is named in the error. */
bool kiln_append_node(kiln_context *ctx, kiln_scene *scene, const char *name, uint32_t parent,
                      uint32_t *out);
bool kiln_append_track(kiln_context *ctx, kiln_scene *scene, uint32_t clip,
                       const kiln_track *track);
bool kiln_check_node_limit(kiln_context *ctx, const kiln_scene *scene, size_t more);
bool kiln_check_key_limit(kiln_context *ctx, const kiln_scene *scene, size_t more);

/* Values per key. */
uint32_t kiln_track_width(const kiln_scene *scene, const kiln_track *track);

/* How many of the node's morphs there are; 0 without a mesh. */
uint32_t kiln_node_morph_count(const kiln_scene *scene, uint32_t node);

uint32_t kiln_corners_per_element(kiln_topology topology);

#endif
