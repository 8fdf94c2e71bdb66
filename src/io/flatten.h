/* For the formats that hold one posed mesh: every visible instance in world space. */
#ifndef KILN_IO_FLATTEN_H
#define KILN_IO_FLATTEN_H

#include "io/writer.h"

#include <meshkiln/pose.h>

typedef struct kiln_flattener {
    kiln_writer *writer;
    const char *title; /* of the format, for messages */
    kiln_pose *pose;
    KILN_LIST(uint32_t) nodes; /* that show a mesh */
    uint64_t vertex_count;
    uint64_t element_counts[KILN_POINTS + 1]; /* by topology */
    bool is_far;                              /* floats would lose precision in world space */

    /* Of the instance that was placed last. */
    const kiln_mesh *mesh;
    const float *positions; /* relative to `origin`, which is zero unless `is_far` */
    const float *normals;   /* NULL if the mesh has none */
    double origin[3];
    bool is_mirrored;
    KILN_LIST(float) buffer;
} kiln_flattener;

/* Takes the pose that the options ask for, counts what is visible, and warns of all that is neither
 * geometry nor a material. Call kiln_finish_flattening() even if it fails. */
bool kiln_start_flattening(kiln_flattener *flat, kiln_writer *writer, const char *title);
void kiln_finish_flattening(kiln_flattener *flat);

/* Computes the world-space vertices of `nodes.items[instance]`. */
bool kiln_place_instance(kiln_flattener *flat, size_t instance);

static inline const kiln_mesh *kiln_instance_mesh(const kiln_flattener *flat, size_t instance)
{
    const kiln_scene *scene = flat->writer->scene;
    return &scene->meshes[scene->nodes[flat->nodes.items[instance]].mesh];
}

/* Warns that the format has no place for `count` of `what`, such as "a clip". */
void kiln_warn_left_out(const kiln_flattener *flat, const char *what, size_t count);

#endif
