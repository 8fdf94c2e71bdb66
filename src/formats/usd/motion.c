/* Time samples become the tracks of the stage's one clip. */
#include "formats/usd/importer.h"
#include "scene/pointers.h"

/* Samples that are closer than this many seconds are frames, and need no keys between them. */
static const double FRAME_LENGTH = 1.0 / 20;

bool kiln_usd_add_key_times(usd_importer *importer, const usd_attribute *attribute, bool is_linear,
                            usd_key_times *times)
{
    size_t count = kiln_usd_sample_count(attribute);
    if (count < 2) {
        return true;
    }
    if (!kiln_usd_charge(&importer->stage, count / 16) ||
        !KILN_RESERVE(&importer->stage.temporary, times, count)) {
        return false;
    }
    bool is_reversed = attribute->from.time.scale < 0;
    for (size_t i = 0; i < count; i++) {
        size_t next = is_reversed ? i - (i > 0) : i + (i + 1 < count);
        double time = kiln_usd_sample_time(attribute, i) / importer->rate;
        double length = kiln_usd_sample_time(attribute, next) / importer->rate - time;
        if (isfinite(time)) {
            times->items[times->count++] =
                (kiln_key_time){time, .is_curved = !is_linear && length > FRAME_LENGTH};
        }
    }
    return true;
}

static bool start_clip(usd_importer *importer)
{
    if (importer->clip == KILN_NONE) {
        kiln_span stem = kiln_path_stem(kiln_span_of(importer->ctx->name));
        const char *name = importer->stage.reader->origin->path
                               ? kiln_span_copy(&importer->ctx->scratch, stem)
                               : "stage";
        importer->clip = name ? kiln_add_clip(importer->scene, name) : KILN_NONE;
    }
    return importer->clip != KILN_NONE;
}

bool kiln_usd_moves_in_clip(const usd_importer *importer, usd_key_times times)
{
    bool is_after_start = false;
    bool is_before_end = false;
    for (size_t i = 0; i < times.count; i++) {
        is_after_start |= times.items[i].time > importer->start / importer->rate;
        is_before_end |= times.items[i].time < importer->end / importer->rate;
    }
    return is_after_start && is_before_end;
}

bool kiln_usd_add_motion(usd_importer *importer, kiln_motion motion, usd_key_times times)
{
    if (!kiln_usd_moves_in_clip(importer, times)) {
        return true;
    }
    /* The sampler sorts the times, which several motions may share. */
    motion.key_time_count = times.count;
    motion.key_times =
        kiln_duplicate(&importer->stage.temporary, times.items, times.count, sizeof *times.items);
    if (!motion.key_times || !start_clip(importer)) {
        return false;
    }
    const kiln_clip_span span = {importer->clip, importer->start / importer->rate,
                                 importer->end / importer->rate};
    return kiln_add_motion(importer->ctx, importer->scene, span, &motion);
}

bool kiln_usd_add_pointer(usd_importer *importer, kiln_pointer_track track, usd_key_times times,
                          double (*evaluate)(const void *source, double time), const void *source)
{
    if (!kiln_usd_moves_in_clip(importer, times)) {
        return true;
    }
    times.count = kiln_merge_key_times(times.items, times.count);
    track.width = 1;
    track.times = kiln_alloc(&importer->stage.temporary, times.count + 1, sizeof *track.times);
    track.values = kiln_alloc(&importer->stage.temporary, times.count + 1, sizeof *track.values);
    if (!track.times || !track.values || !start_clip(importer)) {
        return false;
    }
    for (size_t i = 0; i <= times.count; i++) {
        double time = i ? times.items[i - 1].time * importer->rate : importer->start;
        time = kiln_clamp(time, importer->start, importer->end);
        float seconds = (float)((time - importer->start) / importer->rate);
        if (!track.key_count || seconds > track.times[track.key_count - 1]) {
            track.times[track.key_count] = seconds;
            track.values[track.key_count++] = (float)evaluate(source, time);
        }
    }
    return kiln_append_pointer_track(importer->ctx, importer->scene, importer->clip, &track);
}
