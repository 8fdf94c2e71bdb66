/* A curve's value at any time. */
#include "formats/fbx/reader.h"

/* The last key at or before `time`, or else the first. With `before`, a key at `time` is excluded.
 */
static const fbx_key *find_key(const fbx_curve *curve, double time, bool before)
{
    const fbx_key *key = curve->keys.items;
    for (size_t count = curve->keys.count; count > 1; count -= count / 2) {
        const fbx_key *middle = key + count / 2;
        key = (before ? middle->time < time : middle->time <= time) ? middle : key;
    }
    return key;
}

static double interpolate(const fbx_curve *curve, double time, bool before)
{
    const fbx_key *key = find_key(curve, time, before);
    if (time <= key->time || key + 1 == curve->keys.items + curve->keys.count ||
        key->interpolation == FBX_STEP) {
        return key->value;
    }
    const fbx_key *next = key + 1;
    double length = next->time - key->time;
    if (key->interpolation == FBX_LINEAR) {
        return key->value + (next->value - key->value) * (time - key->time) / length;
    }
    double out = key->weights[0] * length;
    double in = key->weights[1] * length;
    const kiln_curve_point points[] = {
        {key->time, key->value},
        {key->time + out, key->value + out * key->slopes[0]},
        {next->time - in, next->value - in * key->slopes[1]},
        {next->time, next->value},
    };
    return kiln_bezier_at(points, time);
}

static double end_slope(const fbx_curve *curve, bool is_after)
{
    const fbx_key *first = curve->keys.items;
    const fbx_key *end = is_after ? first + curve->keys.count - 1 : first;
    const fbx_key *segment = is_after && end > first ? end - 1 : first;
    if (segment->interpolation == FBX_LINEAR && curve->keys.count > 1 &&
        segment[1].time > segment->time) {
        return (segment[1].value - segment->value) / (segment[1].time - segment->time);
    }
    if (end->interpolation == FBX_CUBIC) {
        return end->slopes[0];
    }
    return segment != end && segment->interpolation == FBX_CUBIC ? segment->slopes[1] : 0;
}

static double extrapolate(const fbx_curve *curve, double time, bool before, bool is_after)
{
    const fbx_key *first = curve->keys.items;
    const fbx_key *last = first + curve->keys.count - 1;
    fbx_extrapolation rule = is_after ? curve->after : curve->before;
    double period = last->time - first->time;
    if (rule.mode == 'K' || !(period > 0)) {
        const fbx_key *end = is_after ? last : first;
        return end->value +
               (rule.mode == 'K' ? (time - end->time) * end_slope(curve, is_after) : 0);
    }
    /* The epsilon stops rounding from moving a time across a cycle boundary or a key. */
    double cycles = (time - first->time) / period + (before ? -1e-9 : 1e-9);
    double cycle = kiln_clamp(floor(cycles), is_after ? 0 : -rule.count, is_after ? rule.count : 0);
    double phase = kiln_clamp(cycles - cycle, 0, 1);
    bool is_mirrored = rule.mode == 'M' && fmod(cycle, 2) != 0;
    double value =
        interpolate(curve, first->time + (is_mirrored ? 1 - phase : phase) * period, false);
    return value + (rule.mode == 'A' ? cycle * (last->value - first->value) : 0);
}

double kiln_fbx_evaluate(const fbx_curve *curve, double time, bool before)
{
    if (curve->is_constant) {
        return curve->keys.items[0].value;
    }
    double start = curve->keys.items[0].time;
    double end = curve->keys.items[curve->keys.count - 1].time;
    if (curve->after.mode != 'C' && (before ? time > end : time >= end)) {
        return extrapolate(curve, time, before, true);
    }
    if (curve->before.mode != 'C' && (before ? time <= start : time < start)) {
        return extrapolate(curve, time, before, false);
    }
    return interpolate(curve, time, before);
}
