/* Writing the files of an Overkill project. Vectors are text, as in the files. */
#ifndef KILN_TESTS_OVERKILL_H
#define KILN_TESTS_OVERKILL_H

#include "support/files.h"

#define OVERKILL_SCENE "assets/scenes/a.yml"

/* A field that is NULL does nothing, or for `model` is the tag "square". */
typedef struct overkill_item {
    const char *tag, *model, *position, *rotation, *scale, *velocity, *spin;
} overkill_item;

#define overkill_entity(...) overkill_entity_of((overkill_item){.tag = __VA_ARGS__})
const char *overkill_entity_of(overkill_item item);

/* With a field of view of 90 degrees. */
#define overkill_camera(mode, ...) overkill_camera_of(mode, (overkill_item){.tag = __VA_ARGS__})
const char *overkill_camera_of(const char *mode, overkill_item item);

#define OVERKILL_LAMP(tag, intensities, falloff)                                                   \
    "pointlight: " tag "\nposition: 7 7 7\nvelocity: 1 1 1\nintensities: " intensities             \
    "\nfalloff: " falloff "\n"
#define OVERKILL_SUN(rotation, intensities)                                                        \
    "dirlight: sun\nrotation: " rotation "\nangleVelocity: 0 0 0\nintensities: " intensities "\n"

/* Each field holds the records of one list, or is NULL. They are counted here. */
typedef struct overkill_lists {
    const char *cameras, *entities, *lamps, *sun, *relations;
} overkill_lists;

#define overkill_scene(...) overkill_scene_of((overkill_lists){__VA_ARGS__})
const char *overkill_scene_of(overkill_lists lists);

/* A model that faces +Z and reaches from -1 to 1, with its image upright. */
const char *overkill_square(const char *material, const char *shader);

/* Writes that as assets/models/TAG.yml. */
const char *write_overkill_square(const char *tag, const char *material, const char *shader);

#endif
