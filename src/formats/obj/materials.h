/* MTL libraries. A material is read, and its textures are opened, only once a face uses it. */
#ifndef KILN_FORMATS_OBJ_MATERIALS_H
#define KILN_FORMATS_OBJ_MATERIALS_H

#include "io/reader.h"

typedef struct obj_definition {
    const char *path; /* of its library */
    kiln_span library;
    kiln_span statements;
} obj_definition;

/* Set `reader` and zero the rest. */
typedef struct obj_library {
    kiln_reader *reader;
    KILN_LIST(obj_definition) definitions;
    kiln_table definitions_by_name;
    kiln_table definitions_by_plain_name; /* without what looks like a comment */
    kiln_table materials_by_name;
    kiln_table named_files;
    kiln_table opened_files;
    bool lacks_file;
} obj_library;

kiln_span kiln_obj_without_quotes(kiln_span name);

/* Trims a name, and cuts off a comment. Names hold '#' too, as 3ds Max's "Map #1.png" does, so a
 * comment starts only at a '#' that stands alone or follows a whole file name. */
kiln_span kiln_obj_before_comment(kiln_span text);

/* `names` is the rest of an mtllib statement. */
bool kiln_obj_open_libraries(obj_library *library, kiln_place place, kiln_span names);

/* Gives the scene's material for a name, or KILN_NONE for a placeholder such as "(null)". */
bool kiln_obj_use_material(obj_library *library, kiln_place place, kiln_span name,
                           uint32_t *material);

/* mtl.c */
bool kiln_obj_read_material(kiln_reader *reader, const obj_definition *definition, uint32_t index);

#endif
