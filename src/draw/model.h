/* A posed scene as one list of coloured elements in world space, which is the same in any view. */
#ifndef KILN_DRAW_MODEL_H
#define KILN_DRAW_MODEL_H

#include "base/maths.h"
#include "draw/draw.h"

/* A triangle, a line, or a point as a line whose ends are the same vertex. */
typedef struct kiln_element {
    uint32_t vertices[3];
    float color[3]; /* linear, as is the next: what the light falls on */
    float glow[3];  /* what shows without light */
} kiln_element;

typedef struct kiln_model {
    uint32_t vertex_count;
    float *positions;
    float *normals; /* zero where a mesh has none */
    bool *is_used;
    KILN_LIST(kiln_element) triangles;
    KILN_LIST(kiln_element) lines;
    kiln_vec3 centre;
    double radius; /* above 0 */
} kiln_model;

/* Leaves out hidden nodes, and faces that are all but transparent. */
bool kiln_gather_model(kiln_context *ctx, const kiln_pose *pose, bool grey, kiln_model *out);

static inline kiln_vec3 kiln_model_position(const kiln_model *model, size_t vertex)
{
    return kiln_vec3_of_floats(model->positions + 3 * vertex);
}

static inline kiln_vec3 kiln_model_normal(const kiln_model *model, size_t vertex)
{
    return kiln_vec3_of_floats(model->normals + 3 * vertex);
}

#endif
