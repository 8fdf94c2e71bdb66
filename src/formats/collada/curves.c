/* A <sampler>: reading its keys, and its value at any time. */
#include "base/maths.h"
#include "formats/collada/reader.h"

static double time_of(const dae_curve *curve, size_t key)
{
    return curve->times.floats[key * curve->times.stride];
}

static const float *element_of(const dae_source *source, size_t key)
{
    return source->floats + key * source->stride;
}

static bool check_keys(dae_reader *dae, const xml_element *sampler, const dae_curve *curve)
{
    kiln_place place = kiln_dae_place(dae, sampler);
    if (curve->values.count < curve->times.count) {
        return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, place,
                         "<sampler> has %u times, but only %u values", curve->times.count,
                         curve->values.count);
    }
    for (size_t key = 0; key < curve->times.count; key++) {
        bool is_finite = isfinite(time_of(curve, key));
        for (size_t i = 0; i < curve->values.width; i++) {
            is_finite = is_finite && isfinite(element_of(&curve->values, key)[i]);
        }
        if (!is_finite || (key && time_of(curve, key) < time_of(curve, key - 1))) {
            return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, place,
                             "key %zu of <sampler> %s; expected finite values at rising times", key,
                             is_finite ? "comes before the one ahead of it" : "is not a number");
        }
    }
    return true;
}

static bool has_tangents(const dae_curve *curve, const dae_source *tangents)
{
    return tangents->count >= curve->times.count && tangents->width >= curve->values.width;
}

static dae_interpolation interpolation_named(dae_reader *dae, const xml_element *sampler,
                                             const dae_curve *curve, kiln_span name)
{
    if (kiln_span_is_nocase(name, "LINEAR") || kiln_span_is_nocase(name, "STEP")) {
        return kiln_span_is_nocase(name, "STEP") ? DAE_STEP : DAE_LINEAR;
    }
    if (!kiln_is_among(name, "BEZIER HERMITE")) {
        kiln_warn(dae->ctx, KILN_WARNING_APPROXIMATED, kiln_dae_place(dae, sampler),
                  "the interpolation %.*s is played as LINEAR", KILN_SHOW(name));
        return DAE_LINEAR;
    }
    if (!has_tangents(curve, &curve->in_tangents) || !has_tangents(curve, &curve->out_tangents)) {
        return DAE_LINEAR;
    }
    return kiln_span_is_nocase(name, "BEZIER") ? DAE_BEZIER : DAE_HERMITE;
}

/* Some exporters describe a list of matrices as one of single numbers. */
static void regroup(dae_source *values, uint32_t key_count, uint32_t width)
{
    if (values->stride == 1 && values->count == (uint64_t)key_count * width) {
        values->count = key_count;
        values->stride = values->width = width;
    }
    values->width = values->width < width ? values->width : width;
}

bool kiln_dae_read_curve(dae_reader *dae, const xml_element *sampler, uint32_t width,
                         dae_curve *out)
{
    dae_source names;
    if (!kiln_dae_source(dae, kiln_dae_input(sampler, "INPUT"), 1, &out->times) ||
        !kiln_dae_source(dae, kiln_dae_input(sampler, "OUTPUT"), 1, &out->values) ||
        !kiln_dae_source(dae, kiln_dae_input(sampler, "IN_TANGENT"), 1, &out->in_tangents) ||
        !kiln_dae_source(dae, kiln_dae_input(sampler, "OUT_TANGENT"), 1, &out->out_tangents) ||
        !kiln_dae_source(dae, kiln_dae_input(sampler, "INTERPOLATION"), 0, &names)) {
        return false;
    }
    out->times.count = out->values.element ? out->times.count : 0;
    regroup(&out->values, out->times.count, width);
    size_t cost = sampler->size + (out->times.element ? out->times.element->size : 0);
    if (!kiln_dae_charge(dae, sampler,
                         (double)cost + 8.0 * out->times.count * (out->values.width + 1))) {
        return false;
    }
    out->interpolations = kiln_alloc_zeroed(dae->scratch, out->times.count, 1);
    for (size_t key = 0; out->interpolations && names.count && key < out->times.count; key++) {
        kiln_span name = names.names[(key < names.count ? key : names.count - 1) * names.stride];
        out->interpolations[key] = (uint8_t)interpolation_named(dae, sampler, out, name);
    }
    return out->interpolations && check_keys(dae, sampler, out);
}

/* The control point of one component, after or before a key. Tangents have a time and a value, or
 * in older files only a value. */
static kiln_curve_point control_point(const dae_curve *curve, size_t key, size_t component,
                                      double direction)
{
    size_t segment = direction > 0 ? key : key - 1;
    const dae_source *tangents = direction > 0 ? &curve->out_tangents : &curve->in_tangents;
    bool has_times = tangents->width >= 2 * curve->values.width;
    const float *given = element_of(tangents, key) + (has_times ? 2 * component : component);
    double length = time_of(curve, segment + 1) - time_of(curve, segment);
    kiln_curve_point point = {time_of(curve, key) + direction * length / 3, given[has_times]};
    if (curve->interpolations[segment] == DAE_HERMITE) {
        point.time = has_times ? time_of(curve, key) + direction * given[0] / 3 : point.time;
        point.value = element_of(&curve->values, key)[component] + direction * point.value / 3;
    } else if (has_times) {
        point.time = given[0];
    }
    point.value = isfinite(point.value) ? point.value : element_of(&curve->values, key)[component];
    return point;
}

/* Interpolates decomposed transforms, because interpolating matrix elements shrinks a rotation. */
static void interpolate_matrices(const float *from, const float *to, double t, double *out)
{
    kiln_transform ends[2];
    for (size_t end = 0; end < 2; end++) {
        for (size_t i = 0; i < 16; i++) {
            out[i] = (end ? to : from)[i];
        }
        kiln_matrix matrix = kiln_matrix_of_rows(out);
        kiln_matrix_decompose(&matrix, &ends[end]);
    }
    kiln_transform_match_signs(&ends[1], ends[0].scale);
    kiln_transform mixed = kiln_transform_lerp(&ends[0], &ends[1], t);
    kiln_matrix matrix = kiln_matrix_of_transform(&mixed);
    for (size_t i = 0; i < 16; i++) {
        out[i] = matrix.m[i % 4 * 4 + i / 4];
    }
}

size_t kiln_dae_find_key(const dae_curve *curve, double time, bool before)
{
    size_t low = 0;
    for (size_t high = curve->times.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        bool has_passed = before ? time_of(curve, middle) < time : time_of(curve, middle) <= time;
        *(has_passed ? &low : &high) = middle;
    }
    return low;
}

void kiln_dae_evaluate(const dae_curve *curve, double time, bool before, bool is_matrix,
                       double *out)
{
    size_t key = kiln_dae_find_key(curve, time, before);
    const float *from = element_of(&curve->values, key);
    double start = time_of(curve, key);
    dae_interpolation interpolation = curve->interpolations[key];
    if (time <= start || key + 1 == curve->times.count || interpolation == DAE_STEP) {
        for (size_t i = 0; i < curve->values.width; i++) {
            out[i] = from[i];
        }
        return;
    }
    const float *to = element_of(&curve->values, key + 1);
    double end = time_of(curve, key + 1);
    double t = (time - start) / (end - start);
    if (is_matrix) {
        interpolate_matrices(from, to, t, out);
        return;
    }
    for (size_t i = 0; i < curve->values.width; i++) {
        if (interpolation == DAE_LINEAR) {
            out[i] = from[i] + ((double)to[i] - from[i]) * t;
        } else {
            const kiln_curve_point points[] = {{start, from[i]},
                                               control_point(curve, key, i, 1),
                                               control_point(curve, key + 1, i, -1),
                                               {end, to[i]}};
            out[i] = kiln_bezier_at(points, time);
        }
    }
}
