/* A posed scene as one list of coloured elements in world space, which is the same in any view. */
#ifndef KILN_VECTOR_MODEL_H
#define KILN_VECTOR_MODEL_H

#include "base/maths.h"
#include "scene/subject.h"
#include "vector/shapes.h"
#include "vector/surface.h"

/* A triangle, a line, or a point as a line whose ends are the same vertex. */
typedef struct kiln_element {
    uint32_t vertices[3];
    uint32_t varying;            /* KILN_NONE if it has one colour */
    kiln_surface_color unshaded; /* the mean */
} kiln_element;

/* A surface whose colour varies, on one instance of its mesh. */
typedef struct kiln_surface_instance {
    kiln_surface surface;
    uint32_t first_vertex; /* the mesh's, in the model */
} kiln_surface_instance;

typedef struct kiln_vector_model {
    size_t stored_face_count; /* with each mesh counted once */
    uint32_t vertex_count;
    float *positions;
    float *normals; /* zero where a mesh has none */
    bool *is_used;
    KILN_LIST(kiln_element) triangles;
    KILN_LIST(kiln_element) lines;
    KILN_LIST(kiln_surface_instance) varying_surfaces;
    kiln_aabb subject; /* without a large ground plane and far strays */
    kiln_vec3 centre;
    double radius, outer_radius; /* of the subject and of everything; above 0 */
} kiln_vector_model;

/* Leaves out hidden nodes and nearly transparent faces. `color` is as for the texture cache. */
bool kiln_flatten_scene(kiln_context *ctx, const kiln_pose *pose, const float *color,
                        kiln_vector_model *out);

static inline kiln_vec3 kiln_model_position(const kiln_vector_model *model, size_t vertex)
{
    return kiln_vec3_of_floats(model->positions + 3 * vertex);
}

static inline kiln_vec3 kiln_model_normal(const kiln_vector_model *model, size_t vertex)
{
    return kiln_vec3_of_floats(model->normals + 3 * vertex);
}

#endif
