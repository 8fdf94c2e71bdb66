/* The parts of the Overkill reader. */
#ifndef KILN_FORMATS_OVERKILL_READER_H
#define KILN_FORMATS_OVERKILL_READER_H

#include "compose/compose.h"
#include "compose/material_library.h"
#include "formats/overkill/lines.h"

typedef enum overkill_kind {
    OVERKILL_TEXTURE,
    OVERKILL_SHADER,
    OVERKILL_MATERIAL,
    OVERKILL_MODEL,
    OVERKILL_OBJ,
    OVERKILL_KIND_COUNT
} overkill_kind;

typedef struct overkill_folder {
    const char *path; /* with its slash; NULL if the file that is read lies in none */
    bool is_listed;
    kiln_table tags;
    KILN_LIST(const char *) files;
} overkill_folder;

typedef KILN_LIST(kiln_uniform) overkill_uniforms;

typedef struct overkill_project {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_material_library library;
    overkill_folder folders[OVERKILL_KIND_COUNT];
    kiln_environment environment;
    uint32_t max_lights;
    kiln_table images, materials, models;
    KILN_LIST(kiln_prototype) prototypes; /* one with no model is missing or broken */
} overkill_project;

/* project.c: finds the folders, and reads config.yml. */
bool kiln_overkill_find_project(overkill_project *project);

/* Leaves `*path` NULL if there is none, and the scene's files then list where it was sought. */
bool kiln_overkill_find_asset(overkill_project *project, overkill_kind kind, kiln_span tag,
                              const char **path);
void kiln_overkill_warn_missing(overkill_project *project, overkill_kind kind, kiln_span tag,
                                kiln_place place);

/* model.c: the scene gets a node, a mesh, and materials called "MATERIAL.SHADER". */
bool kiln_overkill_read_model(overkill_text *text, kiln_scene *scene);

/* materials.c. `place` is where a tag is named. */
bool kiln_overkill_use_shader(overkill_project *project, kiln_span tag, kiln_place place,
                              uint32_t *out);

/* Replaces one of kiln_overkill_read_model()'s materials by what it names. */
bool kiln_overkill_use_material(overkill_project *project, kiln_place place, uint32_t *material);

/* obj.c: gives the materials of an OBJ model, from `first_material` on, Overkill's uniforms. */
bool kiln_overkill_shade_obj(overkill_project *project, const kiln_scene *model,
                             uint32_t first_material, kiln_place place);

/* models.c: gives the node the model of that tag. Any nodes that it adds get its draw order. */
bool kiln_overkill_place_model(overkill_project *project, kiln_span tag, kiln_place place,
                               uint32_t node);

/* scene.c */
bool kiln_overkill_read_scene(overkill_project *project, overkill_text *text);

#endif
