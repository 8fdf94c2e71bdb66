/* A scene's cameras, entities and lights, as its file gives them. */
#ifndef KILN_FORMATS_OVERKILL_OBJECTS_H
#define KILN_FORMATS_OVERKILL_OBJECTS_H

#include "base/table.h"
#include "formats/overkill/lines.h"

typedef enum overkill_role {
    OVERKILL_CAMERA,
    OVERKILL_ENTITY,
    OVERKILL_POINT_LIGHT,
    OVERKILL_SUN
} overkill_role;

typedef struct overkill_object {
    overkill_role role;
    kiln_span tag, model;
    float position[3], rotation[3], scale[3], velocity[3], spin[3];
    float projection[3]; /* the field of view, and the near and far planes */
    float intensities[3], falloff[3];
    bool is_orbital;
    bool has_children;
    uint32_t parent;
    const char *link; /* the line that gives it that parent */
    uint32_t node;
} overkill_object;

typedef struct overkill_objects {
    KILN_LIST(overkill_object) all;
    kiln_table by_tag;
} overkill_objects;

/* An object has one parent at most, but there may be cycles. */
bool kiln_overkill_read_objects(overkill_text *text, overkill_objects *out);

#endif
