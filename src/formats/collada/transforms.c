/* A node's stack of transforms. */
#include "base/maths.h"
#include "formats/collada/reader.h"

/* For kiln_dae_charge(). An instance takes a scene node and its pose, and checks, stores and
 * indexes its name. */
enum { NODE_COST = 384, NAME_COPIES = 8 };

static const struct {
    const char *name;
    uint32_t width;
} KINDS[DAE_OP_KIND_COUNT] = {
    {"translate", 3}, {"rotate", 4}, {"scale", 3}, {"matrix", 16}, {"lookat", 9}, {"skew", 7},
};

dae_node *kiln_dae_node(dae_reader *dae, xml_element *element)
{
    if (element->cache) {
        return element->cache;
    }
    dae_node *node = kiln_dae_alloc_cache(dae, element, sizeof *node);
    if (!node || !kiln_dae_read_extras(dae, element, &node->extras)) {
        return NULL;
    }
    node->cost = NODE_COST + element->size + NAME_COPIES * strlen(kiln_dae_name(element));
    for (const xml_element *child = element->first_child; child; child = child->next) {
        node->cost -= kiln_xml_is(child, "node") ? child->size : 0;
        for (size_t kind = 0; kind < DAE_OP_KIND_COUNT; kind++) {
            if (!kiln_xml_is(child, KINDS[kind].name)) {
                continue;
            }
            dae_transform_op op = {child, (dae_op_kind)kind, KINDS[kind].width, {0}};
            if (!kiln_dae_numbers(dae, child, op.width, op.width, op.values) ||
                !KILN_APPEND(dae->scratch, &node->ops, op)) {
                return NULL;
            }
        }
    }
    return node;
}

/* RenderMan's skew: points shift along the second axis, so that the first rotates by the angle. */
static kiln_matrix skew(const double values[7])
{
    const kiln_vec3 none = {0};
    kiln_vec3 rotated = kiln_normalized(kiln_vec3_of(values + 1), none);
    kiln_vec3 along = kiln_normalized(kiln_vec3_of(values + 4), none);
    double lean = asin(kiln_clamp(kiln_dot(rotated, along), -1, 1));
    kiln_vec3 across = kiln_normalized(kiln_subtract(rotated, kiln_scaled(along, sin(lean))), none);
    kiln_vec3 slide = kiln_scaled(along, tan(lean + kiln_radians(values[0])) - tan(lean));
    return kiln_matrix_of_columns(kiln_add((kiln_vec3){1, 0, 0}, kiln_scaled(slide, across.x)),
                                  kiln_add((kiln_vec3){0, 1, 0}, kiln_scaled(slide, across.y)),
                                  kiln_add((kiln_vec3){0, 0, 1}, kiln_scaled(slide, across.z)),
                                  none);
}

/* Returns false if the op has shear. Sets `matrix` either way. */
static bool evaluate_op(const dae_transform_op *op, kiln_transform *out, kiln_matrix *matrix)
{
    *out = kiln_transform_identity();
    switch (op->kind) {
    case DAE_TRANSLATE:
        memcpy(out->translation, op->values, sizeof out->translation);
        break;
    case DAE_ROTATE:
        kiln_quat_store(
            kiln_quat_from_axis_angle(kiln_vec3_of(op->values), kiln_radians(op->values[3])),
            out->rotation);
        break;
    case DAE_SCALE:
        memcpy(out->scale, op->values, sizeof out->scale);
        break;
    case DAE_MATRIX:
        *matrix = kiln_matrix_of_rows(op->values);
        return kiln_matrix_decompose(matrix, out);
    default:
        *matrix = op->kind == DAE_SKEW
                      ? skew(op->values)
                      : kiln_matrix_look_at(kiln_vec3_of(op->values), kiln_vec3_of(op->values + 3),
                                            kiln_vec3_of(op->values + 6));
        return kiln_matrix_decompose(matrix, out);
    }
    *matrix = kiln_matrix_of_transform(out);
    return true;
}

/* Composing the transforms, rather than decomposing their product, keeps negative and zero scales.
 */
bool kiln_dae_compose(const dae_transform_op *ops, size_t count, kiln_transform *out,
                      kiln_matrix *matrix)
{
    bool is_exact = true;
    *out = kiln_transform_identity();
    *matrix = kiln_matrix_identity();
    for (size_t i = 0; i < count; i++) {
        kiln_transform op_transform;
        kiln_matrix factor;
        is_exact &= evaluate_op(&ops[i], &op_transform, &factor) &&
                    kiln_transform_compose(out, &op_transform);
        *matrix = kiln_matrix_multiply(matrix, &factor);
    }
    return is_exact || kiln_matrix_decompose(matrix, out);
}
