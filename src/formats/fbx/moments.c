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

/* How a curve goes on past its keys, towards one end of the span. */
typedef struct extension {
    fbx_extrapolation rule;
    int direction;
    double edge;
    double distance; /* 0 if the curve does not go on */
    double period;
    double cycles;
    bool is_cut;
} extension;

static extension extension_of(const fbx_curve *curve, kiln_clip_span span, bool is_after)
{
    extension e = {.rule = is_after ? curve->after : curve->before,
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
    e.is_cut = e.cycles * (double)count > MOST_REPEATED_KEYS;
    e.cycles = e.is_cut ? floor(MOST_REPEATED_KEYS / (double)count) : e.cycles;
    return e;
}

bool kiln_fbx_count_repeats(const fbx_moments *moments, const fbx_take *take)
{
    size_t count = 0;
    for (size_t i = 0; i < 3 * take->tracks.count; i++) {
        const fbx_curve *curve = &take->tracks.items[i / 3].curves[i % 3];
        count += curve->keys.count * (size_t)(extension_of(curve, moments->span, false).cycles +
                                              extension_of(curve, moments->span, true).cycles);
    }
    return kiln_fbx_count_keys(moments->fbx, count, "repeating the curves");
}

static bool add_extension(fbx_moments *moments, const fbx_curve *curve, bool is_after)
{
    extension e = extension_of(curve, moments->span, is_after);
    double first = curve->keys.items[0].time;
    if (e.distance == 0) {
        return true;
    }
    kiln_warn_about(moments->fbx->ctx, KILN_WARNING_APPROXIMATED,
                    kiln_in_file(moments->fbx->ctx->name), NULL, e.is_cut,
                    "a curve repeats past %d keys, and is followed only roughly from there on",
                    MOST_REPEATED_KEYS);
    for (size_t cycle = 1; (double)cycle <= e.cycles; cycle++) {
        for (size_t i = 0; i < curve->keys.count; i++) {
            double offset = curve->keys.items[i].time - first;
            offset = e.rule.mode == 'M' && cycle % 2 ? e.period - offset : offset;
            kiln_moment moment = {first + e.direction * (double)cycle * e.period + offset, true,
                                  true};
            if (!KILN_APPEND(moments->arena, &moments->list, moment)) {
                return false;
            }
        }
    }
    return (e.rule.mode != 'K' && e.cycles * e.period < e.distance && e.cycles == e.rule.count) ||
           KILN_APPEND(moments->arena, &moments->list, (kiln_moment){e.edge, false, true});
}

static bool add_curve(fbx_moments *moments, const fbx_curve *curve, bool is_angle)
{
    return !curve->keys.count ||
           (add_keys(moments, curve, is_angle) && add_extension(moments, curve, false) &&
            add_extension(moments, curve, true));
}

void kiln_fbx_clear_moments(fbx_moments *moments)
{
    moments->list.count = moments->track_count = 0;
    moments->newest = NULL;
}

bool kiln_fbx_add_moments(fbx_moments *moments, const fbx_track *track)
{
    moments->track_count++;
    for (size_t i = 0; i < 3; i++) {
        if (!add_curve(moments, &track->curves[i], track->channel == FBX_ROTATION)) {
            return false;
        }
    }
    return !track->layer || add_curve(moments, &track->layer->weight_curve, false);
}

bool kiln_fbx_settle_moments(fbx_moments *moments)
{
    /* Values that differ from the rest pose with no key at all hold from the start. */
    if (!moments->list.count &&
        !KILN_APPEND(moments->arena, &moments->list, (kiln_moment){.time = moments->span.start})) {
        return false;
    }
    moments->list.count = kiln_merge_moments(moments->list.items, moments->list.count);
    return kiln_fbx_count_keys(moments->fbx, moments->list.count * moments->track_count,
                               "sampling the curves");
}
