#include "formats/fbx/key_times.h"

#include "base/sizes.h"

enum { MAX_REPEATED_KEYS = 100000 };

static bool steps_at(const fbx_curve *curve, size_t key)
{
    const fbx_key *keys = curve->keys.items;
    return key && keys[key].value != keys[key - 1].value &&
           (keys[key - 1].interpolation == FBX_STEP || keys[key - 1].time == keys[key].time);
}

/* Keys one frame apart are baked, so linear interpolation is enough. It also avoids the spin that a
 * flip of Euler angles would cause. A real rotation of more than 180 degrees is kept. */
static bool is_nonlinear_after(const fbx_key_times *key_times, const fbx_curve *curve, size_t key,
                               bool is_angle)
{
    const fbx_key *from = &curve->keys.items[key];
    if (key + 1 == curve->keys.count) {
        return true;
    }
    double change = fabs(from[1].value - from->value);
    return (from[1].time - from->time) * key_times->fbx->frame_rate > 1.01 ||
           (is_angle && change > 200 && fabs(change - 360) > 45);
}

/* The curves of one node usually share their times, which are then listed once. */
static bool shares_times(const fbx_curve *a, const fbx_curve *b)
{
    bool same = a && a->keys.count == b->keys.count;
    for (size_t i = 0; same && i < a->keys.count; i++) {
        same = a->keys.items[i].time == b->keys.items[i].time;
    }
    return same;
}

static bool add_keys(fbx_key_times *key_times, const fbx_curve *curve, bool is_angle)
{
    if (!shares_times(key_times->last_curve, curve)) {
        if (!KILN_RESERVE(key_times->arena, &key_times->list, curve->keys.count)) {
            return false;
        }
        key_times->last_curve = curve;
        key_times->last_curve_start = key_times->list.count;
        for (size_t i = 0; i < curve->keys.count; i++) {
            key_times->list.items[key_times->list.count++] =
                (kiln_key_time){.time = curve->keys.items[i].time};
        }
    }
    for (size_t i = 0; i < curve->keys.count; i++) {
        kiln_key_time *key_time = &key_times->list.items[key_times->last_curve_start + i];
        key_time->jumps |= steps_at(curve, i);
        key_time->is_curved |= is_nonlinear_after(key_times, curve, i, is_angle);
    }
    return true;
}

/* How a curve is extrapolated towards one end of the clip. */
typedef struct extrapolation_range {
    fbx_extrapolation rule;
    int direction;
    double edge;
    double distance; /* 0 if the curve is not extrapolated */
    double period;
    double cycles;
    bool is_capped;
} extrapolation_range;

static extrapolation_range range_of(const fbx_curve *curve, kiln_clip_span span, bool is_after)
{
    extrapolation_range e = {.rule = is_after ? curve->after : curve->before,
                             .direction = is_after ? 1 : -1,
                             .edge = is_after ? span.end : span.start};
    size_t count = curve->keys.count;
    if (!count || e.rule.mode == 'C' || !isfinite(e.edge)) {
        return e;
    }
    double first = curve->keys.items[0].time;
    e.period = curve->keys.items[count - 1].time - first;
    e.distance = fmax(is_after ? e.edge - first - e.period : first - e.edge, 0);
    e.cycles =
        e.rule.mode == 'K' || !(e.period > 0) ? 0 : fmin(ceil(e.distance / e.period), e.rule.count);
    e.is_capped = e.cycles * (double)count > MAX_REPEATED_KEYS;
    e.cycles = e.is_capped ? floor(MAX_REPEATED_KEYS / (double)count) : e.cycles;
    return e;
}

bool kiln_fbx_count_repeats(const fbx_key_times *key_times, const fbx_take *take)
{
    uint64_t count = 0;
    for (size_t i = 0; i < 3 * take->tracks.count; i++) {
        const fbx_curve *curve = &take->tracks.items[i / 3].curves[i % 3];
        count += curve->keys.count * (uint64_t)(range_of(curve, key_times->span, false).cycles +
                                                range_of(curve, key_times->span, true).cycles);
    }
    return kiln_fbx_count_keys(key_times->fbx, kiln_saturated_size(count), "repeating the curves");
}

static bool add_extrapolated_times(fbx_key_times *key_times, const fbx_curve *curve, bool is_after)
{
    extrapolation_range e = range_of(curve, key_times->span, is_after);
    double first = curve->keys.items[0].time;
    if (e.distance == 0) {
        return true;
    }
    kiln_warn_about(key_times->fbx->ctx, KILN_WARNING_APPROXIMATED,
                    kiln_in_file(key_times->fbx->ctx->name), NULL, e.is_capped,
                    "a curve repeats past %d keys, and is followed only roughly from there on",
                    MAX_REPEATED_KEYS);
    for (size_t cycle = 1; (double)cycle <= e.cycles; cycle++) {
        for (size_t i = 0; i < curve->keys.count; i++) {
            double offset = curve->keys.items[i].time - first;
            offset = e.rule.mode == 'M' && cycle % 2 ? e.period - offset : offset;
            kiln_key_time key_time = {first + e.direction * (double)cycle * e.period + offset, true,
                                      true};
            if (!KILN_APPEND(key_times->arena, &key_times->list, key_time)) {
                return false;
            }
        }
    }
    bool stops_early =
        e.rule.mode != 'K' && e.cycles * e.period < e.distance && e.cycles == e.rule.count;
    return stops_early ||
           KILN_APPEND(key_times->arena, &key_times->list, (kiln_key_time){e.edge, false, true});
}

static bool add_curve(fbx_key_times *key_times, const fbx_curve *curve, bool is_angle)
{
    return !curve->keys.count || (add_keys(key_times, curve, is_angle) &&
                                  add_extrapolated_times(key_times, curve, false) &&
                                  add_extrapolated_times(key_times, curve, true));
}

void kiln_fbx_clear_key_times(fbx_key_times *key_times)
{
    key_times->list.count = key_times->track_count = 0;
    key_times->last_curve = NULL;
}

bool kiln_fbx_add_key_times(fbx_key_times *key_times, const fbx_track *track)
{
    key_times->track_count++;
    for (size_t i = 0; i < 3; i++) {
        if (!add_curve(key_times, &track->curves[i], track->channel == FBX_ROTATION)) {
            return false;
        }
    }
    return !track->layer || add_curve(key_times, &track->layer->weight_curve, false);
}

bool kiln_fbx_merge_key_times(fbx_key_times *key_times)
{
    /* Keyless values that differ from the rest pose need one key at the start. */
    if (!key_times->list.count && !KILN_APPEND(key_times->arena, &key_times->list,
                                               (kiln_key_time){.time = key_times->span.start})) {
        return false;
    }
    key_times->list.count = kiln_merge_key_times(key_times->list.items, key_times->list.count);
    return kiln_fbx_count_keys(
        key_times->fbx,
        kiln_saturated_size((uint64_t)key_times->list.count * key_times->track_count),
        "sampling the curves");
}
