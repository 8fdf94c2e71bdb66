/* What an editor needs to know of a loaded scene file: which text made which nodes. */
#ifndef KILN_COMPOSE_OUTLINE_H
#define KILN_COMPOSE_OUTLINE_H

#include "compose/yaml_tree.h"
#include "scene/aabb.h"
#include "scene/material_table.h"
#include "scene/runtime.h"

/* The default of a scene file's materials. */
#define KILN_SCENE_ROUGHNESS 0.6F

typedef struct kiln_clip_summary {
    const char *name;
    double duration, frame_rate;
} kiln_clip_summary;

typedef struct kiln_model_summary {
    kiln_format format;
    bool is_scene, has_meshes, has_cameras;
    uint32_t clip_count;
    kiln_clip_summary *clips;
    uint32_t first_material, material_count; /* the scene's copies of its own */
} kiln_model_summary;

typedef struct kiln_entity {
    uint32_t node;
    uint32_t parent; /* an entity, or KILN_NONE */
    uint32_t end;    /* the entity after its last descendant */

    /* A child that comes from a prefab has a key in its parent's "parts". Any other has an index in
     * its parent's "children". */
    const char *part;
    uint32_t index;

    const tree_node *keys;           /* a map, which includes those that it inherits */
    const kiln_model_summary *model; /* NULL if it has no model or shape, or a broken one */
    uint32_t first_node, node_count; /* of the model; the first may be `node` itself */
    uint32_t clip;                   /* of the model, which it plays; or KILN_NONE */
} kiln_entity;

/* It lives in the scene's memory. Editing or cloning the scene does not carry it along. */
typedef struct kiln_outline {
    kiln_span text;
    const tree_node *root;
    KILN_LIST(kiln_entity) entities; /* each before its children, as are their nodes */
    bool has_nested_scene;
    kiln_error model_error; /* why the first missing or broken model is so */
} kiln_outline;

/* NULL unless the load's kiln_document_mode asked for one. */
const kiln_outline *kiln_outline_of(const kiln_scene *scene);

uint32_t kiln_entity_of_node(const kiln_outline *outline, uint32_t node);

/* Whether neither the node nor any above it is hidden. */
bool kiln_is_node_shown(const kiln_scene *scene, uint32_t node);

/* Returns a box for each mesh, in the scene's memory; or NULL without memory. */
kiln_aabb *kiln_measure_meshes(kiln_scene *scene);

/* The box around the shown meshes of the nodes from `first` up to `end`. If the scene has no mesh,
 * it is the box around the nodes. It is generous for rotated meshes, and for crowds of skinned
 * ones. */
kiln_aabb kiln_measure_nodes(const kiln_pose *pose, const kiln_aabb *meshes, uint32_t first,
                             uint32_t end);

/* The key by which a scene file sets a row of the material table, or NULL if it has none. */
const char *kiln_factor_key(uint32_t factor);

/* Gives a factor as a scene file writes it, where colours are sRGB. */
void kiln_written_factor(const kiln_material *material, uint32_t factor, float out[4]);

/* The material that a primitive is drawn with; `material` may be KILN_NONE. */
kiln_material kiln_shown_material(const kiln_scene *scene, uint32_t material);

typedef struct kiln_declared_uniform {
    char name[64];
    uint32_t width; /* 1 to 4 numbers, or 0 for a map */
    bool is_flag, is_integer;
    double initial[4];
} kiln_declared_uniform;

/* shader_uniforms.c. Lists the uniforms that a material's "values" and "maps" can set, as far as
 * they are declared at the start of a line. Returns how many it gave. */
size_t kiln_list_uniforms(const kiln_shader *shader, kiln_declared_uniform *out, size_t capacity);

/* Adds the warnings of later work on the scene, such as compiling its shaders. */
bool kiln_add_warnings(kiln_scene *scene, const kiln_context *ctx);

#endif
