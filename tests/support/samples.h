/* Small models that tests of several topics start from. */
#ifndef KILN_TESTS_SAMPLES_H
#define KILN_TESTS_SAMPLES_H

#include <meshkiln/meshkiln.h>

#define EMBER_DAE (PROJECT_FOLDER "/examples/ember/ember.dae")

#define OBJ_CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define OBJ_TRIANGLE OBJ_CORNERS "f 1 2 3\n"

/* That triangle with UVs, and with the material "paint" of paint.mtl. */
#define OBJ_PAINTED                                                                                \
    "mtllib paint.mtl\n" OBJ_CORNERS "vt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n"

/* Loads OBJ_PAINTED, with these MTL statements for its material. */
kiln_scene *load_painted(const char *statements);

/* The same triangle on the node "n", with a default material, made with the build API. */
kiln_scene *built_triangle(void);

/* The same triangle, held by the root joints "j0", "j1" and so on. On every vertex their weights
 * are as 1 to 2 to 3..., and at rest joint k has moved k along X. */
kiln_scene *built_skinned_triangle(uint32_t joint_count);

/* A grid of `side` by `side` unit squares, with UVs, in OBJ. Each row's faces follow its vertices
 * and use negative indices. */
const char *obj_grid(uint32_t side);

#endif
