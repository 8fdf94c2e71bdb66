/* A node's stack of transforms. */
#include "base/maths.h"
#include "formats/collada/reader.h"

enum { NAME_COPIES = 8 }; /* each instance checks, stores and indexes its name */

static const struct {
    const char *name;
    uint32_t width;
} KINDS[DAE_STEP_KIND_COUNT] = {
    {"translate", 3}, {"rotate", 4}, {"scale", 3}, {"matrix", 16}, {"lookat", 9}, {"skew", 7},
};

dae_node *kiln_dae_node(dae_reader *dae, xml_element *element)
{
    if (element->memo) {
        return element->memo;
    }
    dae_node *node = kiln_dae_remember(dae, element, sizeof *node);
    if (!node) {
        return NULL;
    }
    node->weight = element->weight + NAME_COPIES * strlen(kiln_dae_name(element));
    for (const xml_element *child = element->first_child; child; child = child->next) {
        node->weight -= kiln_xml_is(child, "node") ? child->weight : 0;
        for (size_t kind = 0; kind < DAE_STEP_KIND_COUNT; kind++) {
            if (!kiln_xml_is(child, KINDS[kind].name)) {
                continue;
            }
            dae_step step = {child, (dae_step_kind)kind, KINDS[kind].width, {0}};
            if (!kiln_dae_numbers(dae, child, step.width, step.width, step.values) ||
                !KILN_APPEND(dae->scratch, &node->steps, step)) {
                return NULL;
            }
        }
    }
    return node;
}

/* RenderMan's skew: points slide along the second axis, so that the first turns by the angle. */
static kiln_matrix skew(const double values[7])
{
    const kiln_vec3 none = {0};
    kiln_vec3 turned = kiln_normalized(kiln_vec3_of(values + 1), none);
    kiln_vec3 along = kiln_normalized(kiln_vec3_of(values + 4), none);
    double lean = asin(kiln_clamp(kiln_dot(turned, along), -1, 1));
    kiln_vec3 across = kiln_normalized(kiln_subtract(turned, kiln_scaled(along, sin(lean))), none);
    kiln_vec3 slide = kiln_scaled(along, tan(lean + kiln_radians(values[0])) - tan(lean));
    return kiln_matrix_of_columns(kiln_add((kiln_vec3){1, 0, 0}, kiln_scaled(slide, across.x)),
                                  kiln_add((kiln_vec3){0, 1, 0}, kiln_scaled(slide, across.y)),
                                  kiln_add((kiln_vec3){0, 0, 1}, kiln_scaled(slide, across.z)),
                                  none);
}

/* Returns false if the step shears. Sets `matrix` either way. */
static bool evaluate_step(const dae_step *step, kiln_transform *out, kiln_matrix *matrix)
{
    *out = kiln_transform_identity();
    switch (step->kind) {
    case DAE_TRANSLATE:
        memcpy(out->translation, step->values, sizeof out->translation);
        break;
    case DAE_ROTATE:
        kiln_quat_store(
            kiln_quat_from_axis_angle(kiln_vec3_of(step->values), kiln_radians(step->values[3])),
            out->rotation);
        break;
    case DAE_SCALE:
        memcpy(out->scale, step->values, sizeof out->scale);
        break;
    case DAE_MATRIX:
        *matrix = kiln_matrix_of_rows(step->values);
        return kiln_matrix_decompose(matrix, out);
    default:
        *matrix = step->kind == DAE_SKEW ? skew(step->values)
                                         : kiln_matrix_look_at(kiln_vec3_of(step->values),
                                                               kiln_vec3_of(step->values + 3),
                                                               kiln_vec3_of(step->values + 6));
        return kiln_matrix_decompose(matrix, out);
    }
    *matrix = kiln_matrix_of_transform(out);
    return true;
}

/* Joining the parts, rather than splitting their product, keeps negative and zero scales. */
bool kiln_dae_compose(const dae_step *steps, size_t count, kiln_transform *out, kiln_matrix *matrix)
{
    bool is_joined = true;
    *out = kiln_transform_identity();
    *matrix = kiln_matrix_identity();
    for (size_t i = 0; i < count; i++) {
        kiln_transform part;
        kiln_matrix factor;
        is_joined &= evaluate_step(&steps[i], &part, &factor) && kiln_transform_compose(out, &part);
        *matrix = kiln_matrix_multiply(matrix, &factor);
    }
    return is_joined || kiln_matrix_decompose(matrix, out);
}
