/* Small skeletons and clips for the tests of merging and clip editing. */
#ifndef KILN_TESTS_RIGS_H
#define KILN_TESTS_RIGS_H

#include "support/support.h"

#define EMBER_FBX (PROJECT_FOLDER "/examples/ember/ember.fbx")

/* Joints, each with the prefix: Hips at a height of 1 holds Spine, 0.2 up, with Head 0.4 further,
 * and Thigh, 0.1 aside and down, with Shin and Foot 0.45 apart. `size` multiplies those lengths.
 * Nothing releases the scene, so that it can be merged into another. */
kiln_scene *new_skeleton(const char *prefix, double size);

/* Adds a triangle on a new root node: with a skin of all earlier nodes, or with these morphs. */
kiln_scene *with_skin(kiln_scene *scene);
kiln_scene *with_morphs(kiln_scene *scene, const char *node, const char *first, const char *second);

uint32_t add_joint(kiln_scene *scene, const char *name, uint32_t parent, double x, double y,
                   double z);

/* Adds a linear track to the last clip, or to a new one called "take". `times` and `values` are
 * lists of numbers. The result lasts until the next track is added. */
kiln_track *add_keys(kiln_scene *scene, const char *node, kiln_property property, const char *times,
                     const char *values);

/* Two keys, a second apart, for a quarter turn about Z. */
kiln_scene *with_turn(kiln_scene *scene, const char *node);

/* Merges as "other.fbx", which must succeed and leave a valid scene. `opts` may be NULL. */
kiln_scene *merged(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts);

kiln_scene *load_merged(const char *first, const char *second, const kiln_load_opts *opts);

uint32_t clip_named(const kiln_scene *scene, const char *name);
const char *clip_names(const kiln_scene *scene); /* with ", " between them */

/* Or NULL. */
const kiln_track *find_track(const kiln_scene *scene, uint32_t clip, const char *node,
                             kiln_property property);

const double *place_in(const kiln_pose *pose, const char *node);
const double *place_at(const kiln_scene *scene, uint32_t clip, const char *node, double seconds);
double distance_between(const double *a, const double *b);

/* A tree of 3 to 14 nodes in some unit, with one clip of turns, slides, scales and steps whose keys
 * lie on frames at 30 a second. The same seed gives the same scene. */
kiln_scene *random_animation(uint64_t seed);

#endif
