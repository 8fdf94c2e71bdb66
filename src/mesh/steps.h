/* The steps of the mesh builder: slice, weld, gather, triangulate; and normals where needed. */
#ifndef KILN_MESH_STEPS_H
#define KILN_MESH_STEPS_H

#include "base/maths.h"
#include "mesh/builder.h"

/* A piece of a run that is small enough to be one task, and has no ring that is too short. */
typedef struct kiln_slice {
    const kiln_primitive_desc *part;
    kiln_face_run run;
    size_t corner_count;
    size_t first_index;
    size_t index_count;
    uint32_t *vertices; /* of each corner; the mesh's own indices if they are the same */
    size_t self_intersection_count;
    bool failed;
} kiln_slice;

/* The distinct vertices of a part, each as the indices of its first corner. */
typedef struct kiln_welded {
    const kiln_primitive_desc *part;
    size_t part_index;
    kiln_slice *slices;
    size_t slice_count;
    uint32_t first_vertex;
    size_t vertex_count;
    KILN_LIST(uint32_t) corners;
} kiln_welded;

/* Fills the slices' `vertices`, and the list of corners. */
bool kiln_weld(kiln_arena *arena, const kiln_builder *builder, const kiln_mesh_desc *desc,
               kiln_welded *welded);

typedef struct kiln_gather_faults {
    size_t missing_normals;
    size_t broken_normals;
    size_t other_numbers; /* not finite */
} kiln_gather_faults;

/* Copies the attributes of the welded vertices into the mesh's streams. Returns false if
 * cancelled. */
bool kiln_gather(kiln_context *ctx, const kiln_mesh_desc *desc, const kiln_welded *welded,
                 kiln_mesh *mesh, kiln_gather_faults *faults);

/* Returns how many numbers were not finite. */
size_t kiln_zero_non_finite(float *values, size_t count);

/* Fills the slice's range of the mesh's indices, and of its outlines if it has those. */
void kiln_triangulate_slice(const kiln_mesh_desc *desc, const kiln_mesh *mesh, kiln_budget *budget,
                            kiln_slice *slice);

/* Returns copies of the description's parts in which every face corner has a usable normal; or
 * NULL. */
kiln_primitive_desc *kiln_complete_normals(kiln_arena *arena, const kiln_builder *builder,
                                           const kiln_mesh_desc *desc);

static inline bool kiln_corner_has(const kiln_attribute_source *source, const uint32_t *corner)
{
    return source->values && corner[source->slot] != KILN_NONE;
}

static inline bool kiln_is_direction(const float v[3])
{
    float squared = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    return squared > 1e-20F && squared < 1e30F;
}

#endif
