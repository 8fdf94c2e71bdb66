#include "formats/fbx/moments.h"

enum { MOST_REPEATED_KEYS = 100000 };

static bool steps_at(const fbx_curve *curve, size_t key)
{
    const fbx_key *keys = curve->keys.items;
    return key && keys[key].value != keys[key - 1].value &&
           (keys[key - 1].interpolation == FBX_STEP || keys[key - 1].time == keys[key].time);
}

/* Keys a frame apart are baked: a straight line serves between them, and is better than the spin
 * that a flip of Euler angles would give. A real turn of more than half a circle is kept. */
static bool bends_after(const fbx_moments *moments, const fbx_curve *curve, size_t key,
                        bool is_angle)
{
    const fbx_key *from = &curve->keys.items[key];
    if (key + 1 == curve->keys.count) {
        return true;
    }
    double change = fabs(from[1].value - from->value);
    return (from[1].time - from->time) * moments->fbx->frame_rate > 1.01 ||
           (is_angle && change > 200 && fabs(change - 360) > 45);
}

/* The curves of one node mostly share their times, and are then listed once. */
static bool shares_times(const fbx_curve *a, const fbx_curve *b)
{
    bool same = a && a->keys.count == b->keys.count;
    for (size_t i = 0; same && i < a->keys.count; i++) {
        same = a->keys.items[i].time == b->keys.items[i].time;
    }
    return same;
}

static bool add_keys(fbx_moments *moments, const fbx_curve *curve, bool is_angle)
{
    if (!shares_times(moments->newest, curve)) {
        if (!KILN_RESERVE(moments->arena, &moments->list, curve->keys.count)) {
            return false;
        }
        moments->newest = curve;
        moments->newest_start = moments->list.count;
        for (size_t i = 0; i < curve->keys.count; i++) {
            moments->list.items[moments->list.count++] =
                (kiln_moment){.time = curve->keys.items[i].time};
        }
    }
    for (size_t i = 0; i < curve->keys.count; i++) {
        kiln_moment *moment = &moments->list.items[moments->newest_start + i];
        moment->jumps |= steps_at(curve, i);
        moment->bends |= bends_after(moments, curve, i, is_angle);
    }
    return true;
}

/* `direction` is 1 for after the keys, and -1 for before. */
static bool add_extrapolation(fbx_moments *moments, const fbx_curve *curve, fbx_extrapolation rule,
                              int direction)
{
    double edge = direction > 0 ? moments->span.end : moments->span.start;
    size_t count = curve->keys.count;
    double first = curve->keys.items[0].time;
    double period = curve->keys.items[count - 1].time - first;
    double distance = direction > 0 ? edge - first - period : first - edge;
    if (rule.mode == 'C' || !isfinite(edge) || distance <= 0) {
        return true;
    }
    double cycles =
        rule.mode == 'K' || !(period > 0) ? 0 : fmin(ceil(distance / period), rule.count);
    if (cycles * (double)count > MOST_REPEATED_KEYS) {
        kiln_warn(moments->fbx->ctx, KILN_WARNING_APPROXIMATED,
                  kiln_in_file(moments->fbx->ctx->name),
                  "a curve repeats past %d keys, and is followed only roughly from there on",
                  MOST_REPEATED_KEYS);
        cycles = floor(MOST_REPEATED_KEYS / (double)count);
    }
    for (size_t cycle = 1; (double)cycle <= cycles; cycle++) {
        for (size_t i = 0; i < count; i++) {
            double offset = curve->keys.items[i].time - first;
            offset = rule.mode == 'M' && cycle % 2 ? period - offset : offset;
            kiln_moment moment = {first + direction * (double)cycle * period + offset, true, true};
            if (!KILN_APPEND(moments->arena, &moments->list, moment)) {
                return false;
            }
        }
    }
    return (rule.mode != 'K' && cycles * period < distance && cycles == rule.count) ||
           KILN_APPEND(moments->arena, &moments->list, (kiln_moment){edge, false, true});
}

static bool add_curve(fbx_moments *moments, const fbx_curve *curve, bool is_angle)
{
    return !curve->keys.count || (add_keys(moments, curve, is_angle) &&
                                  add_extrapolation(moments, curve, curve->before, -1) &&
                                  add_extrapolation(moments, curve, curve->after, 1));
}

bool kiln_fbx_add_moments(fbx_moments *moments, const fbx_track *track)
{
    for (size_t i = 0; i < 3; i++) {
        if (!add_curve(moments, &track->curves[i], track->channel == FBX_ROTATION)) {
            return false;
        }
    }
    return !track->layer || add_curve(moments, &track->layer->weight_curve, false);
}
