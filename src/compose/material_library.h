/* Shaders and materials for the readers of scene files, with placeholders for what is missing
 * or broken. The reader's scene must have a runtime. */
#ifndef KILN_COMPOSE_MATERIAL_LIBRARY_H
#define KILN_COMPOSE_MATERIAL_LIBRARY_H

#include "io/reader.h"
#include "scene/runtime.h"

/* Start one zeroed but for the first two fields. */
typedef struct kiln_material_library {
    kiln_reader *reader;
    kiln_shader_quirks quirks; /* of every shader */
    kiln_table shaders;        /* by path, or by their kiln_built_in */
    kiln_table meshes;         /* by the mesh that they share, and their materials */
    uint32_t placeholders[2];  /* materials, counted from 1 */
    uint32_t error_word_mesh;  /* likewise */
    KILN_LIST(uint32_t) key;
} kiln_material_library;

/* KILN_FROM_FILE if no built-in shader has the tag. */
kiln_built_in kiln_find_built_in(kiln_span tag);
const char *kiln_built_in_tag(kiln_built_in which);
const char *kiln_built_in_uniforms(kiln_built_in which); /* separated by spaces */
bool kiln_shader_mentions(const kiln_shader *shader, const char *name);

/* These give an index among the runtime's shaders. A broken file gets a warning, and the error
 * shader. */
bool kiln_use_built_in(kiln_material_library *library, kiln_built_in which, uint32_t *out);
bool kiln_use_shader_file(kiln_material_library *library, const char *path, uint32_t *out);

/* Turns the context's error into a warning that a placeholder replaces `what`. Returns false,
 * and keeps the error, if a limit caused it. */
bool kiln_downgrade_error(kiln_context *ctx, const char *what, const char *path);

/* Copies the uniforms. The plain material takes the maps that it understands, for converting. */
bool kiln_shade_material(kiln_scene *scene, uint32_t material, kiln_shading shading);

/* Adds a copy with the same shader. `material` may be KILN_NONE. Returns KILN_NONE without memory.
 */
uint32_t kiln_duplicate_material(kiln_scene *scene, uint32_t material);

/* `which` is KILN_BROKEN_SHADER or KILN_BROKEN_MATERIAL. */
bool kiln_use_placeholder(kiln_material_library *library, kiln_built_in which, uint32_t *material);
bool kiln_use_error_word(kiln_material_library *library, uint32_t *mesh);

/* Gives the material that a primitive is to have in place of `*material`. */
typedef bool kiln_material_override(void *user, uint32_t *material);

/* Makes `*mesh` one that shares its streams, and has the materials that `override` gives. */
bool kiln_override_materials(kiln_material_library *library, uint32_t *mesh,
                             kiln_material_override *override, void *user);

#endif
