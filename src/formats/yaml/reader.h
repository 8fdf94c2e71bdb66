/* The parts of the scene file's reader. */
#ifndef KILN_FORMATS_YAML_READER_H
#define KILN_FORMATS_YAML_READER_H

#include "compose/compose.h"
#include "compose/material_library.h"
#include "formats/yaml/tree.h"
#include "mesh/shapes.h"

/* In the order of entities.c's names for them. */
typedef enum entity_key {
    ENTITY_NAME,
    ENTITY_PREFAB,
    ENTITY_MODEL,
    ENTITY_SHAPE,
    ENTITY_MATERIAL,
    ENTITY_MATERIALS,
    ENTITY_SHADER,
    ENTITY_POSITION,
    ENTITY_ROTATION,
    ENTITY_LOOK_AT,
    ENTITY_SCALE,
    ENTITY_VELOCITY,
    ENTITY_SPIN,
    ENTITY_CLIP,
    ENTITY_SPEED,
    ENTITY_OFFSET,
    ENTITY_LOOP,
    ENTITY_NODES,
    ENTITY_CAMERA,
    ENTITY_LIGHT,
    ENTITY_HIDDEN,
    ENTITY_CHILDREN,
    ENTITY_KEY_COUNT
} entity_key;

/* An entity's keys, including those that it inherits from prefabs. */
typedef struct scene_entity {
    tree_entry keys[ENTITY_KEY_COUNT];
    uint32_t node;
    uint32_t depth;
    bool shader_yields; /* the shader is a prefab's, so a nearer material's own shader wins */
} scene_entity;

/* The top-level "materials" or "prefabs". */
typedef struct scene_library {
    const tree_node *map;
    kiln_table by_name;
} scene_library;

typedef struct scene_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_runtime *runtime;
    tree_file file;
    kiln_material_library library;
    scene_library materials, prefabs;
    bool *is_open; /* by prefab: its children are being read */

    kiln_table materials_by_node, shaders_by_name, shaded_materials, prototypes_by_name;
    KILN_LIST(kiln_prototype) prototypes; /* one with no model is missing or broken */
    kiln_scene *shapes[KILN_SHAPE_COUNT];
    bool has_nested_environment;
} scene_reader;

/* read.c: gives the index of an entry, or KILN_NONE and a suggestion. */
uint32_t kiln_yaml_look_up(const scene_library *library, const char *name, char suggestion[96]);

/* Leaves `*path` NULL, with a warning, if there is no such file. `what` is a noun. */
bool kiln_yaml_find_file(scene_reader *r, const tree_node *name, const char *what,
                         const char **path);
bool kiln_yaml_read_image(scene_reader *r, tree_entry entry, uint32_t *out);

/* materials.c: the entry's value is a material, or the name of one. */
bool kiln_yaml_read_material(scene_reader *r, tree_entry entry, const char *name, uint32_t *out);

/* Applies "material", "materials" and "shader" to a mesh of the entity. */
bool kiln_yaml_apply_materials(scene_reader *r, const scene_entity *entity, uint32_t *mesh);

/* models.c */
bool kiln_yaml_place_model(scene_reader *r, const scene_entity *entity);

/* cameras_lights.c */
bool kiln_yaml_add_camera(scene_reader *r, const scene_entity *entity);
bool kiln_yaml_add_light(scene_reader *r, const scene_entity *entity);

/* entities.c: `keys` is indexed by entity_key, and only those of a transform are looked at. */
bool kiln_yaml_read_transform(scene_reader *r, const tree_entry *keys, kiln_transform *out);
bool kiln_yaml_check_prefabs(scene_reader *r);
bool kiln_yaml_read_entities(scene_reader *r, tree_entry list);

#endif
