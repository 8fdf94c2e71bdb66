/* A node's transform, with its tracks as time samples. */
#include "formats/usd/exporter.h"

/* USD only interpolates linearly, so a step gets a second sample this many seconds before it. */
static const float STEP_LENGTH = 1e-4F;

void kiln_usd_add_track_times(usd_exporter *e, const kiln_track *track, usd_times *times)
{
    if (!track || e->failed) {
        return;
    }
    for (uint32_t i = 0; i < track->key_count; i++) {
        if (track->interpolation == KILN_STEP && i) {
            float before = fminf(track->times[i] - STEP_LENGTH, nextafterf(track->times[i], 0));
            e->failed |= !KILN_APPEND(&e->ctx->scratch, times, fmaxf(before, track->times[i - 1]));
        }
        e->failed |= !KILN_APPEND(&e->ctx->scratch, times, track->times[i]);
    }
}

void kiln_usd_finish_times(usd_times *times)
{
    size_t count = times->count;
    if (count) {
        kiln_sort_times(times->items, count);
    }
    times->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || times->items[i] > times->items[times->count - 1]) {
            times->items[times->count++] = times->items[i];
        }
    }
}

static void export_track(usd_exporter *e, usd_spec *attribute, const kiln_track *track,
                         size_t width, usd_value_kind kind)
{
    usd_times times = {0};
    kiln_usd_add_track_times(e, track, &times);
    kiln_usd_finish_times(&times);
    void *data = kiln_usd_set_samples(e, attribute, times.items, times.count, 1);
    for (size_t i = 0; data && i < times.count; i++) {
        double values[4];
        kiln_sample_track(track, width, times.items[i], values);
        for (size_t k = 0; k < width; k++) {
            kiln_usd_store(kind, data, i * width + k, values[k]);
        }
    }
}

void kiln_usd_export_transform(usd_exporter *e, usd_spec *prim, uint32_t node)
{
    static const struct {
        const char *type, *name;
        size_t width;
        usd_value_kind kind;
    } ops[] = {[KILN_TRANSLATION] = {"double3", "xformOp:translate", 3, USD_DOUBLES},
               [KILN_ROTATION] = {"quatf", "xformOp:orient", 4, USD_FLOATS},
               [KILN_SCALE] = {"float3", "xformOp:scale", 3, USD_FLOATS}};
    kiln_transform transform = e->scene->nodes[node].transform;
    kiln_transform identity = kiln_transform_identity();
    const char **order = kiln_usd_alloc(e, KILN_COUNT_OF(ops), sizeof *order);
    size_t count = 0;
    for (kiln_property property = KILN_TRANSLATION; order && property <= KILN_SCALE; property++) {
        const kiln_track *track = e->tracks[node].of[property];
        const double *rest = kiln_property_of(&transform, property);
        bool is_needed = track != NULL;
        for (size_t i = 0; i < ops[property].width; i++) {
            is_needed |= rest[i] != kiln_property_of(&identity, property)[i];
        }
        if (!is_needed) {
            continue;
        }
        order[count++] = ops[property].name;
        usd_spec *attribute =
            kiln_usd_set_numbers(e, prim, ops[property].type, ops[property].name, rest);
        if (track) {
            export_track(e, attribute, track, ops[property].width, ops[property].kind);
        }
    }
    if (count) {
        kiln_usd_set(e, prim, "uniform token[]", "xformOpOrder", order, count);
    }
}
