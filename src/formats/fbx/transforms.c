/* A node's pivots, offsets and rotations, folded into one translation, rotation and scale. From the
 * right, FBX applies:
 *     T * Roff * Rpivot * Rpre * R / Rpost / Rpivot * Soff * Spivot * S / Spivot */
#include "formats/fbx/reader.h"

const char *const kiln_fbx_channel_names[FBX_CHANNEL_COUNT] = {
    "Lcl Translation", "Lcl Rotation",  "Lcl Scaling",   "PreRotation",  "PostRotation",
    "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot",
};

/* Before version 6, the rest values are the defaults of channels. */
static void read_legacy_channels(const fbx_reader *fbx, fbx_node *node)
{
    const fbx_record *group = kiln_fbx_child(node->object->rest_channels, "Channel");
    for (size_t channel = 0; group && channel <= FBX_SCALING;
         channel++, group = kiln_fbx_next(group)) {
        const fbx_record *axis = kiln_fbx_child(group, "Channel");
        for (size_t i = 0; axis && i < 3; i++, axis = kiln_fbx_next(axis)) {
            node->rest[channel][i] =
                kiln_fbx_number(&fbx->tree, axis, "Default", node->rest[channel][i]);
        }
    }
}

static kiln_vec3 multiply(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

bool kiln_fbx_is_nonuniform(kiln_vec3 scale)
{
    return fmax(fabs(scale.x - scale.y), fabs(scale.x - scale.z)) > 5e-4 * fabs(scale.x);
}

static const fbx_node *find_scale_source(const fbx_node *node)
{
    if (node->parent && node->inheritance == FBX_IGNORES_PARENT_SCALE) {
        return node->parent->scale_source;
    }
    return node->inheritance == FBX_SCALES_BY_AXIS ? node->parent : NULL;
}

/* Whether the rotation order and the pre- and post-rotations apply. */
static bool has_rotation_space(const fbx_reader *fbx, const fbx_object *object)
{
    return kiln_fbx_scalar(fbx, object, "RotationActive", 1) != 0 &&
           kiln_fbx_scalar(fbx, object, "RotationSpaceForLimitOnly", 0) == 0;
}

void kiln_fbx_read_transform(const fbx_reader *fbx, fbx_node *node)
{
    const fbx_object *object = node->object;
    kiln_vec3_store((kiln_vec3){1, 1, 1}, node->rest[FBX_SCALING]);
    for (size_t i = 0; i < FBX_CHANNEL_COUNT; i++) {
        kiln_fbx_vector(fbx, object, kiln_fbx_channel_names[i], node->rest[i]);
    }
    read_legacy_channels(fbx, node);
    double order = kiln_fbx_scalar(fbx, object, "RotationOrder", 0);
    if (!has_rotation_space(fbx, object)) {
        order = 0;
        memset(node->rest[FBX_PRE_ROTATION], 0, sizeof *node->rest);
        memset(node->rest[FBX_POST_ROTATION], 0, sizeof *node->rest);
    }
    double inheritance = fbx->for_three_js
                             ? FBX_SCALES_AS_MATRIX
                             : kiln_fbx_scalar(fbx, object, "InheritType", FBX_SCALES_AS_MATRIX);
    node->order = order > 0 && order < KILN_EULER_ORDER_COUNT ? (uint32_t)order : 0;
    node->inheritance =
        inheritance == 0 || inheritance == 2 ? (fbx_inheritance)inheritance : FBX_SCALES_AS_MATRIX;
    node->pre_rotation = kiln_euler_rotation(node->rest[FBX_PRE_ROTATION], 0);
    node->post_rotation = kiln_euler_rotation(node->rest[FBX_POST_ROTATION], 0);
    const fbx_node *source = node->scale_source = find_scale_source(node);
    node->scale = multiply(kiln_vec3_of(node->rest[FBX_SCALING]),
                           source ? source->scale : (kiln_vec3){1, 1, 1});
}

static kiln_vec3 scale_at(const fbx_node *node, double time, bool before)
{
    kiln_vec3 product = {1, 1, 1};
    for (; node && node->has_animated_scale; node = node->scale_source) {
        double own[3];
        memcpy(own, node->rest[FBX_SCALING], sizeof own);
        for (const fbx_track *track = node->tracks; track; track = track->next) {
            if (track->channel == FBX_SCALING) {
                kiln_fbx_apply_track(track, time, before, 0, own);
            }
        }
        product = multiply(product, kiln_vec3_of(own));
    }
    return node ? multiply(product, node->scale) : product;
}

static bool is_identity(kiln_quat q)
{
    return q.x == 0 && q.y == 0 && q.z == 0;
}

static kiln_transform flatten_pivots(const fbx_node *node, double values[FBX_CHANNEL_COUNT][3],
                                     bool has_animated_pre_post)
{
    kiln_quat pre = has_animated_pre_post ? kiln_euler_rotation(values[FBX_PRE_ROTATION], 0)
                                          : node->pre_rotation;
    kiln_quat post = has_animated_pre_post ? kiln_euler_rotation(values[FBX_POST_ROTATION], 0)
                                           : node->post_rotation;
    kiln_quat rotation = kiln_euler_rotation(values[FBX_ROTATION], node->order);
    if (!is_identity(pre)) {
        rotation = kiln_quat_multiply(pre, rotation);
    }
    if (!is_identity(post)) {
        rotation = kiln_quat_multiply(rotation, kiln_quat_inverse(post));
    }
    kiln_vec3 scale = kiln_vec3_of(values[FBX_SCALING]);
    kiln_vec3 scale_pivot = kiln_vec3_of(values[FBX_SCALING_PIVOT]);
    kiln_vec3 pivot = kiln_vec3_of(values[FBX_ROTATION_PIVOT]);
    kiln_vec3 origin = kiln_add(kiln_subtract(scale_pivot, multiply(scale_pivot, scale)),
                                kiln_vec3_of(values[FBX_SCALING_OFFSET]));
    origin = kiln_subtract(origin, pivot);
    origin =
        kiln_add(kiln_dot(origin, origin) > 0 ? kiln_quat_rotate(rotation, origin) : origin, pivot);
    origin = kiln_add(kiln_add(origin, kiln_vec3_of(values[FBX_ROTATION_OFFSET])),
                      kiln_vec3_of(values[FBX_TRANSLATION]));

    kiln_transform result;
    kiln_vec3_store(origin, result.translation);
    kiln_quat_store(rotation, result.rotation);
    kiln_vec3_store(scale, result.scale);
    return result;
}

/* A scale of zero has no inverse. */
static double reciprocal(double value)
{
    return fabs(value) > 1e-12 ? 1 / value : 1;
}

/* Unless it is inherited as a matrix, the parent's scale affects the node's position and is then
 * cancelled: by the helper node, or in the node's own scale if it is uniform. */
static void cancel_parent_scale(const fbx_node *node, double time, bool before, kiln_transform *own,
                                kiln_transform *helper)
{
    kiln_vec3 parent = scale_at(node->parent, time, before);
    kiln_vec3 inverse = {reciprocal(parent.x), reciprocal(parent.y), reciprocal(parent.z)};
    kiln_vec3 scale =
        multiply(kiln_vec3_of(own->scale), scale_at(node->scale_source, time, before));
    if (node->helper != KILN_NONE) {
        memcpy(helper->translation, own->translation, sizeof own->translation);
        memset(own->translation, 0, sizeof own->translation);
        kiln_vec3_store(inverse, helper->scale);
        kiln_vec3_store(scale, own->scale);
    } else if (node->inheritance == FBX_IGNORES_PARENT_SCALE) {
        kiln_vec3_store(multiply(scale, inverse), own->scale);
    }
}

void kiln_fbx_evaluate_node(const fbx_node *node, double time, bool before, kiln_transform *own,
                            kiln_transform *helper)
{
    double values[FBX_CHANNEL_COUNT][3];
    bool has_animated_pre_post = false;
    memcpy(values, node->rest, sizeof values);
    for (const fbx_track *track = node->tracks; track; track = track->next) {
        kiln_fbx_apply_track(track, time, before, node->order, values[track->channel]);
        has_animated_pre_post |=
            track->channel == FBX_PRE_ROTATION || track->channel == FBX_POST_ROTATION;
    }
    *own = flatten_pivots(node, values, has_animated_pre_post);
    if (node->helper != KILN_NONE) {
        *helper = kiln_transform_identity();
    }
    if (node->parent && node->inheritance != FBX_SCALES_AS_MATRIX) {
        cancel_parent_scale(node, time, before, own, helper);
    }
    if (node->axis_correction.w != 1) {
        kiln_quat_store(kiln_quat_multiply(kiln_quat_of(own->rotation), node->axis_correction),
                        own->rotation);
    }
}
