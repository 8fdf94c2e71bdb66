/* The parts of the scene file's reader. */
#ifndef KILN_FORMATS_YAML_READER_H
#define KILN_FORMATS_YAML_READER_H

#include "compose/compose.h"
#include "compose/material_library.h"
#include "compose/model_cache.h"
#include "compose/outline.h"

#include <meshkiln/build.h>

/* In the order of kiln_yaml_entity_keys. */
typedef enum entity_key {
    ENTITY_NAME,
    ENTITY_PREFAB,
    ENTITY_MODEL,
    ENTITY_SHAPE,
    ENTITY_MESH,
    ENTITY_MATERIAL,
    ENTITY_MATERIALS,
    ENTITY_SHADER,
    ENTITY_POSITION,
    ENTITY_ROTATION,
    ENTITY_LOOK_AT,
    ENTITY_SCALE,
    ENTITY_JOINT,
    ENTITY_VELOCITY,
    ENTITY_SPIN,
    ENTITY_KEYFRAMES,
    ENTITY_CLIP,
    ENTITY_SPEED,
    ENTITY_OFFSET,
    ENTITY_LOOP,
    ENTITY_NODES,
    ENTITY_MORPHS,
    ENTITY_CAMERA,
    ENTITY_LIGHT,
    ENTITY_SOUND,
    ENTITY_HIDDEN,
    ENTITY_WITHOUT,
    ENTITY_PARTS,
    ENTITY_CHILDREN,
    ENTITY_KEY_COUNT
} entity_key;

extern const char *const kiln_yaml_entity_keys[];

/* An entity's keys, including those that it inherits from prefabs. */
typedef struct scene_entity {
    tree_entry keys[ENTITY_KEY_COUNT];
    uint32_t node;
    uint32_t depth;
    bool shader_yields; /* the shader is a prefab's, so a nearer material's own shader wins */

    /* These are set with its model, as in kiln_entity. */
    const kiln_model_summary *summary;
    uint32_t first_node, node_count;
    uint32_t clip;
} scene_entity;

/* The top-level "materials" or "prefabs". */
typedef struct scene_library {
    const tree_node *map;
    kiln_table by_name;
} scene_library;

typedef struct loaded_model {
    kiln_prototype prototype; /* has no model if that is missing or broken */
    kiln_model_summary *summary;
    uint64_t instance_cost;
} loaded_model;

/* An entity that looks at another, which may come later in the file. */
typedef struct pending_aim {
    uint32_t node;
    const tree_node *target;
} pending_aim;

typedef struct scene_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_runtime *runtime;
    kiln_document_mode mode;
    kiln_outline *outline; /* NULL unless the mode asks for it */
    tree_file file;
    kiln_material_library library;
    scene_library materials, prefabs;
    bool *is_open;      /* by prefab: its children are being read */
    uint64_t generated; /* an estimate of the bytes that the text has expanded to */

    kiln_table materials_by_node, shaders_by_name, shaded_materials, models_by_name;
    KILN_LIST(loaded_model) models;
    KILN_LIST(kiln_scene *) made_models; /* shapes and listed meshes */
    KILN_LIST(uint32_t) entity_nodes;
    KILN_LIST(pending_aim) aims;
    bool has_nested_environment;
} scene_reader;

/* read.c. Returns the index of an entry, or KILN_NONE and a suggestion. */
uint32_t kiln_yaml_look_up(const scene_library *library, const char *name, char suggestion[96]);

/* Adds to `generated`, and fails past the expansion limit. */
bool kiln_yaml_charge(scene_reader *r, const tree_node *place, uint64_t bytes);

/* Leaves `*path` NULL, with a warning, if there is no such file. `what` is a noun. */
bool kiln_yaml_find_file(scene_reader *r, const tree_node *name, const char *what,
                         const char **path);
bool kiln_yaml_read_image(scene_reader *r, tree_entry entry, uint32_t *out);

/* `node` is KILN_NONE for music. */
bool kiln_yaml_add_sound(scene_reader *r, tree_entry entry, uint32_t node);

/* Returns the index of the element with that name, or warns and returns KILN_NONE. `array` has
 * structs that start with their names. */
#define KILN_YAML_FIND(r, name, what, array, count)                                                \
    kiln_yaml_find_named(r, name, what, array, sizeof *(array), count)
uint32_t kiln_yaml_find_named(scene_reader *r, const tree_node *name, const char *what,
                              const void *names, size_t stride, uint32_t count);

/* materials.c. The entry's value is a material, or the name of one. It is to replace `*material`.
 */
bool kiln_yaml_read_material(scene_reader *r, tree_entry entry, const char *name,
                             uint32_t *material);

/* Applies "material", "materials" and "shader" to a mesh of the entity. */
bool kiln_yaml_apply_materials(scene_reader *r, const scene_entity *entity, uint32_t *mesh);

/* model_sources.c. Returns the entity's model, shape or mesh, loaded once; or NULL on failure. */
loaded_model *kiln_yaml_find_model(scene_reader *r, const scene_entity *entity);

/* models.c */
bool kiln_yaml_place_model(scene_reader *r, scene_entity *entity);

/* mesh.c. Makes a model of an entity's "mesh". */
bool kiln_yaml_read_mesh(scene_reader *r, tree_entry entry, kiln_scene *model);

/* cameras_lights.c */
bool kiln_yaml_add_camera(scene_reader *r, const scene_entity *entity);
bool kiln_yaml_add_light(scene_reader *r, const scene_entity *entity);

/* keyframes.c */
bool kiln_yaml_add_keyframes(scene_reader *r, const scene_entity *entity);

/* entities.c. `keys` is indexed by entity_key, and only those of a transform are looked at. */
bool kiln_yaml_read_transform(scene_reader *r, const tree_entry *keys, kiln_transform *out);

/* Makes the entity's node below `parent`, and all that its keys ask for but children. */
bool kiln_yaml_add_entity(scene_reader *r, scene_entity *entity, uint32_t parent);
const char *kiln_yaml_entity_name(const tree_entry *keys);
bool kiln_yaml_resolve_aims(scene_reader *r);

/* prefabs.c */

enum { MAX_ENTITY_SOURCES = 48 };

/* One of the maps that give an entity its keys. */
typedef struct entity_source {
    tree_entry map, children, parts;
    uint32_t prefab; /* or KILN_NONE */
    bool is_own;     /* it is written for this entity alone */
} entity_source;

/* The nearest first: overrides in its ancestors' "parts", the entity itself, and its prefabs. */
typedef struct source_chain {
    size_t count;
    entity_source sources[MAX_ENTITY_SOURCES];
} source_chain;

bool kiln_yaml_check_prefabs(scene_reader *r);

/* The chain comes with the maps up to the entity itself, and gains its prefabs. */
bool kiln_yaml_gather_keys(scene_reader *r, source_chain *chain, scene_entity *out);

/* hierarchy.c */
bool kiln_yaml_read_entities(scene_reader *r, tree_entry list);

#endif
