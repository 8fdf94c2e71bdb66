/* What a scene looks like in world space, whatever the order of its vertices. */
#ifndef KILN_TESTS_MEASURE_H
#define KILN_TESTS_MEASURE_H

#include "support/expect.h"

#include <meshkiln/meshkiln.h>

typedef struct placed_triangle {
    double corners[3][3];
    double normal[3]; /* of the front face, which a mirroring node swaps as in glTF */
    double area;
    const kiln_mesh *mesh;
    const uint32_t *vertices;      /* three of the mesh's */
    const kiln_material *material; /* or NULL */
} placed_triangle;

/* The triangles of all nodes, hidden ones too. */
typedef struct shape {
    size_t count;
    placed_triangle *triangles;
    double bounds[6]; /* the minimum x, y and z, then the maximum */
    double area;
} shape;

shape shape_at_rest(const kiln_scene *scene);
shape shape_at(const kiln_scene *scene, uint32_t clip, double seconds);

/* A clip of KILN_NONE gives the rest pose. */
kiln_pose *pose_at(const kiln_scene *scene, uint32_t clip, double seconds);
const float *posed_positions(const kiln_pose *pose, uint32_t node);

/* A node's world matrix: in the first clip, if there is one; and at rest. */
const double *world_at(const kiln_scene *scene, const char *name, double seconds);
const double *world_at_rest(const kiln_scene *scene, const char *name);

/* The world-space vertices of the node "n". */
const float *rest_positions(const kiln_scene *scene);

/* The first triangle that covers a point when seen along Z. */
const placed_triangle *triangle_over(shape whole, double x, double y);

/* The first vertex of a mesh at a position. */
size_t vertex_at(const kiln_mesh *mesh, double x, double y, double z);

#define expect_bounds(whole, ...)                                                                  \
    expect_doubles_at(HERE, "the bounds", (whole).bounds, NUMBERS(__VA_ARGS__))

/* Every triangle has this normal. */
#define expect_facing(whole, x, y, z) expect_facing_at(HERE, whole, (const double[]){x, y, z})
void expect_facing_at(source_line where, shape whole, const double normal[3]);

#endif
