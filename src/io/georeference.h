/* Keeping the precision of models that lie far from the origin, such as surveys in UTM coordinates.
 * A float resolves only half a metre at 5,000 km, so such a mesh gets an origin of its own, and a
 * node's translation, which is a double, carries the offset. */
#ifndef KILN_IO_GEOREFERENCE_H
#define KILN_IO_GEOREFERENCE_H

#include "base/context.h"
#include "base/maths.h"

#include <meshkiln/scene.h>

/* Coordinates below this keep a precision of 1 mm as floats. */
float kiln_far_distance(kiln_space space);

bool kiln_has_far_values(const float *values, size_t count, float far_distance);

/* Set the first two fields and zero the rest. Use one for all of a file's meshes. */
typedef struct kiln_georeference {
    kiln_context *ctx;
    kiln_scene *scene; /* its `source_space` must be set before the first mesh */
    kiln_vec3 last_origin;
} kiln_georeference;

/* Sums for the mean and variance of positions. Unlike a bounding box, those hardly move for a stray
 * vertex at the origin. Start one zeroed. */
typedef struct kiln_position_sums {
    kiln_vec3 sum;
    double squares;
    size_t count;
} kiln_position_sums;

/* Skips a position that is not finite. */
void kiln_include_position(kiln_position_sums *sums, const double position[3]);

/* Returns the origin for a mesh, which is zero unless the mesh is far away. Warns if its parts lie
 * too far apart for any origin to keep them precise. */
kiln_vec3 kiln_choose_origin(kiln_georeference *geo, kiln_place place, kiln_position_sums sums);

/* Chooses `*origin`, and returns the positions relative to it in scratch memory, or NULL. */
float *kiln_recentre(kiln_georeference *geo, kiln_place place, const double *positions,
                     size_t count, kiln_vec3 *origin);

/* `baked` is a matrix that is to be baked into a mesh. This adapts it to positions that are
 * relative to `origin`. If its translation would then be far, removes and returns that; otherwise
 * returns zero. */
kiln_vec3 kiln_split_offset(const kiln_georeference *geo, kiln_matrix *baked, kiln_vec3 origin);

/* Unless `offset` is zero, adds a child with that translation, and sets `*node` to it. */
bool kiln_add_offset_node(const kiln_georeference *geo, kiln_vec3 offset, uint32_t *node);

/* Makes `matrix` translate by `offset` first. */
void kiln_prepend_offset(kiln_matrix *matrix, kiln_vec3 offset);

#endif
