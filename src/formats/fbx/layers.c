/* How an animation layer combines with those below it. */
#include "formats/fbx/reader.h"

static double signed_power(double value, double exponent)
{
    return exponent <= 0 ? 1 : copysign(pow(fabs(value), exponent), value);
}

static void compose_rotation(bool is_additive, double weight, uint32_t order, const double own[3],
                             double values[3])
{
    kiln_quat below = kiln_euler_rotation(values, order);
    kiln_quat rotation = kiln_euler_rotation(own, order);
    kiln_quat result =
        is_additive
            ? kiln_quat_multiply(below, kiln_quat_slerp((kiln_quat){0, 0, 0, 1}, rotation, weight))
            : kiln_quat_slerp(below, rotation, weight);
    kiln_euler_angles(result, order, values);
}

static void blend(const fbx_track *track, double weight, uint32_t order, const double own[3],
                  double values[3])
{
    const fbx_layer *layer = track->layer;
    bool is_additive = layer->is_additive;
    if (track->channel == FBX_ROTATION && layer->composes_rotation) {
        compose_rotation(is_additive, weight, order, own, values);
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        if (track->channel == FBX_SCALING && layer->composes_scale) {
            values[i] = signed_power(values[i], is_additive ? 1 : 1 - weight) *
                        signed_power(own[i], weight);
        } else {
            values[i] += (own[i] - (is_additive ? 0 : values[i])) * weight;
        }
    }
}

void kiln_fbx_apply_track(const fbx_track *track, double time, bool before, uint32_t order,
                          double values[3])
{
    const fbx_layer *layer = track->layer;
    bool is_additive = layer && layer->is_additive;
    double neutral = is_additive && track->channel == FBX_SCALING && layer->composes_scale;
    double own[3];
    for (size_t i = 0; i < 3; i++) {
        own[i] = track->curves[i].keys.count ? kiln_fbx_evaluate(&track->curves[i], time, before)
                                             : track->defaults[i];
        if (isnan(own[i])) {
            own[i] = is_additive ? neutral : values[i];
        }
    }
    if (!layer || layer->is_override) {
        memcpy(values, own, sizeof own);
        return;
    }
    double weight = layer->weight_curve.keys.count
                        ? kiln_fbx_evaluate(&layer->weight_curve, time, before)
                        : layer->weight;
    blend(track, kiln_clamp(weight / 100, 0, 1), order, own, values);
}
