/* A prim's stack of transform operations, as one node or, if it shears, as several. */
#include "formats/usd/importer.h"

typedef struct transform_op {
    usd_attribute attribute;
    kiln_span kind; /* such as "rotateXYZ" */
    bool is_inverted;
} transform_op;

typedef struct op_stack {
    const usd_importer *importer;
    const transform_op *ops;
    size_t count;
    double rest_scale[3];
} op_stack;

/* Reads a vector, or the one component that a suffix such as "X" names. */
static void read_components(const transform_op *op, kiln_span axis, double time, double out[3])
{
    if (axis.size == 1) {
        kiln_usd_numbers(&op->attribute, time, 0, 1, &out[axis.data[0] - 'X']);
    } else {
        kiln_usd_numbers(&op->attribute, time, 0, 3, out);
    }
}

/* The first of the axes is applied first. */
static kiln_quat euler_rotation(const transform_op *op, kiln_span axes, double time)
{
    double degrees[3] = {0};
    read_components(op, axes, time, degrees);
    kiln_quat rotation = {0, 0, 0, 1};
    for (size_t i = 0; i < axes.size; i++) {
        int axis = axes.data[i] - 'X';
        kiln_vec3 direction = {axis == 0, axis == 1, axis == 2};
        rotation = kiln_quat_multiply(
            kiln_quat_from_axis_angle(direction, kiln_radians(degrees[axis])), rotation);
    }
    return rotation;
}

static kiln_matrix op_matrix(const transform_op *op, double time)
{
    kiln_transform transform = kiln_transform_identity();
    kiln_quat rotation = {0, 0, 0, 1};
    if (kiln_span_starts(op->kind, "translate")) {
        read_components(op, kiln_span_from(op->kind, strlen("translate")), time,
                        transform.translation);
    } else if (kiln_span_starts(op->kind, "scale")) {
        read_components(op, kiln_span_from(op->kind, strlen("scale")), time, transform.scale);
    } else if (kiln_span_starts(op->kind, "rotate")) {
        rotation = euler_rotation(op, kiln_span_from(op->kind, strlen("rotate")), time);
    } else if (kiln_span_is(op->kind, "orient")) {
        kiln_usd_quat(&op->attribute, time, 0, &rotation);
    }
    kiln_quat_store(rotation, transform.rotation);
    kiln_matrix matrix = kiln_matrix_of_transform(&transform);
    if (kiln_span_is(op->kind, "transform")) {
        kiln_usd_numbers(&op->attribute, time, 0, 16, matrix.m);
    }
    return op->is_inverted ? kiln_matrix_inverse(&matrix) : matrix;
}

static kiln_matrix stack_matrix(const op_stack *stack, double time)
{
    kiln_matrix matrix = kiln_matrix_identity();
    for (size_t i = 0; i < stack->count; i++) {
        kiln_matrix op = op_matrix(&stack->ops[i], time);
        matrix = kiln_matrix_multiply(&matrix, &op);
    }
    return matrix;
}

static void evaluate(void *source, double seconds, bool before, double *values)
{
    (void)before;
    const op_stack *stack = source;
    kiln_matrix matrix = stack_matrix(stack, seconds * stack->importer->rate);
    kiln_transform transform;
    kiln_matrix_decompose(&matrix, &transform);
    kiln_transform_match_signs(&transform, stack->rest_scale);
    kiln_transform_to_row(&transform, values);
}

/* Rotations can shear between their keys only, so a time between each two is checked too. It is
 * not the midpoint, where a whole turn would be a half one and show no shear. */
static bool shears(const op_stack *stack, usd_key_times times)
{
    for (size_t i = 0; (i + 1) / 2 < times.count; i += stack->count > 1 ? 1 : 2) {
        double seconds = 0.618 * times.items[i / 2].time + 0.382 * times.items[(i + 1) / 2].time;
        kiln_matrix matrix = stack_matrix(stack, seconds * stack->importer->rate);
        if (!kiln_matrix_decompose(&matrix, &(kiln_transform){0})) {
            return true;
        }
    }
    return false;
}

/* Adds a node below `*node`, and sets `*node` to it. A helper's name has a suffix. */
static bool add_node(usd_importer *importer, const usd_prim *prim, kiln_span suffix,
                     const kiln_transform *transform, uint32_t *node)
{
    usd_stage *stage = &importer->stage;
    const char *name =
        kiln_usd_text_of(kiln_usd_metadata(stage, prim, NULL, USD_DISPLAY_NAME), prim->path->name);
    if (suffix.size) {
        name = kiln_format_text(&stage->temporary, "%s %.*s", name, KILN_SHOW(suffix));
    }
    if (!name || !kiln_append_node(importer->ctx, importer->scene, name, *node, node)) {
        return false;
    }
    importer->scene->nodes[*node].transform = *transform;
    return true;
}

static bool collect_times(usd_importer *importer, const op_stack *stack, usd_key_times *times)
{
    for (size_t i = 0; i < stack->count; i++) {
        if (!kiln_usd_add_key_times(importer, &stack->ops[i].attribute, false, times)) {
            return false;
        }
    }
    times->count = times->count ? kiln_merge_key_times(times->items, times->count) : 0;
    return kiln_usd_charge(&importer->stage, (uint64_t)stack->count * (times->count / 4 + 1));
}

static bool add_stack(usd_importer *importer, const usd_prim *prim, op_stack stack,
                      kiln_span suffix, uint32_t *node)
{
    usd_key_times times = {0};
    if (!collect_times(importer, &stack, &times)) {
        return false;
    }
    bool is_sheared = shears(&stack, times);
    if (is_sheared && stack.count > 1) {
        bool ok = true;
        for (size_t i = 0; ok && i < stack.count; i++) {
            ok = add_stack(importer, prim, (op_stack){importer, &stack.ops[i], .count = 1},
                           i + 1 < stack.count ? stack.ops[i].kind : suffix, node);
        }
        return ok;
    }
    kiln_warn_about(importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(prim), NULL,
                    is_sheared, "the animated matrix of \"%.200s\" loses its shear",
                    prim->path->name);
    kiln_matrix matrix = stack_matrix(&stack, importer->start);
    kiln_transform transform;
    if (!kiln_matrix_decompose(&matrix, &transform) && !times.count) {
        kiln_transform outer;
        kiln_matrix_decompose_sheared(&matrix, &outer, &transform);
        if (!add_node(importer, prim, kiln_span_of("shear"), &outer, node)) {
            return false;
        }
    }
    memcpy(stack.rest_scale, transform.scale, sizeof stack.rest_scale);
    return add_node(importer, prim, suffix, &transform, node) &&
           kiln_usd_add_motion(importer,
                               (kiln_motion){*node, .evaluate = evaluate, .source = &stack}, times);
}

static bool is_known_kind(kiln_span kind)
{
    static const char kinds[] = "translate translateX translateY translateZ scale scaleX scaleY "
                                "scaleZ rotateX rotateY rotateZ rotateXYZ rotateXZY rotateYXZ "
                                "rotateYZX rotateZXY rotateZYX orient transform";
    for (kiln_span rest = kiln_span_of(kinds); rest.size;) {
        if (kiln_span_equal(kiln_take_word(&rest), kind)) {
            return true;
        }
    }
    return false;
}

bool kiln_usd_add_prim_node(usd_importer *importer, const usd_prim *prim, uint32_t parent,
                            uint32_t *out)
{
    const usd_value *order = kiln_usd_static(importer, prim, "xformOpOrder");
    size_t count = order && order->kind == USD_TOKENS && !kiln_usd_is(prim, "Scope") && *prim->type
                       ? order->count
                       : 0;
    transform_op *ops = kiln_alloc(&importer->stage.temporary, count, sizeof *ops);
    op_stack stack = {importer, ops, .count = 0};
    for (size_t i = 0; ops && i < count; i++) {
        kiln_span name = kiln_span_of(order->tokens[i]);
        if (kiln_span_is(name, "!resetXformStack!")) {
            stack.count = 0;
            parent = KILN_NONE;
            continue;
        }
        transform_op op = {.is_inverted = kiln_span_starts(name, "!invert!")};
        name = kiln_span_from(name, op.is_inverted ? strlen("!invert!") : 0);
        op.attribute = kiln_usd_attribute(&importer->stage, prim, name.data);
        kiln_take_until(&name, ':');
        op.kind = kiln_take_until(&name, ':');
        if (is_known_kind(op.kind)) {
            ops[stack.count++] = op;
        } else {
            kiln_warn(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
                      "\"%.200s\" is no known transform operation, and is ignored",
                      order->tokens[i]);
        }
    }
    *out = parent;
    return ops && add_stack(importer, prim, stack, kiln_span_of(""), out);
}
