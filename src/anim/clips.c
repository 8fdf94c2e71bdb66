/* Editing the list of clips, and the timing of one. */
#include "anim/editing.h"
#include "anim/keys.h"
#include "scene/copy.h"
#include "scene/store.h"

#include <float.h>
#include <math.h>

/* A key within this many seconds of a cut or a frame counts as lying on it. The value is larger
 * than rounding to four decimals, and smaller than the gap between the two keys of a jump. */
static const double TIME_EPSILON = 6e-5;

static void uncount_clip(kiln_scene *scene, uint32_t clip)
{
    for (size_t i = 0; i < kiln_count_all_tracks(&scene->clips[clip]); i++) {
        kiln_uncount_keys(
            scene, kiln_get_any_track(scene, &scene->clips[clip], i, &(size_t){0}).key_count);
    }
}

/* The clips that are removed: those that are marked, or else one. */
typedef struct removal {
    const bool *is_removed;
    uint32_t clip;
} removal;

static bool is_removed_clip(const removal *r, uint32_t clip)
{
    return r->is_removed ? r->is_removed[clip] : clip == r->clip;
}

/* Only a file's preserved extensions refer to clips, so counting needs no table, and cannot fail.
 */
static void renumber_reference(void *user, kiln_element_kind target, uint32_t *index)
{
    uint32_t clip = *index;
    for (uint32_t i = 0; target == KILN_ELEMENT_CLIP && i <= clip; i++) {
        if (is_removed_clip(user, i)) {
            *index = i == clip ? KILN_NONE : *index - 1;
        }
    }
}

static void remove_clips(kiln_scene *scene, removal r)
{
    static atomic_size_t stamps; /* counts down, away from those of kiln_remap_scene() */
    size_t *capacities = scene->store->track_capacities.items;
    uint32_t kept = 0;
    for (uint32_t clip = 0; clip < scene->clip_count; clip++) {
        if (is_removed_clip(&r, clip)) {
            uncount_clip(scene, clip);
        } else {
            capacities[kept] = capacities[clip];
            scene->clips[kept++] = scene->clips[clip];
        }
    }
    if (kept < scene->clip_count) {
        scene->clip_count = kept;
        kiln_visit_scene(
            scene, &(kiln_visitor){.visit = renumber_reference, .user = &r, .stamp = --stamps});
    }
}

void kiln_remove_clip(kiln_scene *scene, uint32_t clip)
{
    remove_clips(scene, (removal){NULL, clip});
}

void kiln_remove_clips(kiln_scene *scene, const bool *is_removed)
{
    remove_clips(scene, (removal){is_removed, KILN_NONE});
}

bool kiln_rename_clip(kiln_scene *scene, uint32_t clip, const char *name, kiln_error *err)
{
    kiln_context ctx;
    const char *copy = kiln_start_edit(&ctx, scene, clip)
                           ? kiln_scene_text(scene, kiln_span_of(name ? name : ""))
                           : NULL;
    if (copy) {
        scene->clips[clip].name = copy;
    }
    return kiln_context_finish(&ctx, copy != NULL, err);
}

uint32_t kiln_copy_clip(kiln_scene *scene, uint32_t clip, const char *name, kiln_error *err)
{
    kiln_context ctx;
    const char *text = kiln_start_edit(&ctx, scene, clip)
                           ? kiln_scene_text(scene, kiln_span_of(name ? name : ""))
                           : NULL;
    uint32_t copy =
        text ? kiln_import_element(&ctx, scene, scene, KILN_ELEMENT_CLIP, clip, &(kiln_remap){0})
             : KILN_NONE;
    if (copy != KILN_NONE) {
        scene->clips[copy].name = text;
    }
    return kiln_context_finish(&ctx, copy != KILN_NONE, err) ? copy : KILN_NONE;
}

/* A span of a clip's timeline, and a frame rate or a speed. */
typedef struct timing {
    double start, end, rate;
} timing;

typedef bool track_edit(kiln_key_list *keys, const kiln_track *track, timing when);

static bool edit_track(kiln_context *ctx, kiln_scene *scene, kiln_clip *clip, size_t index,
                       track_edit *edit, timing when)
{
    size_t width = 0;
    kiln_track track = kiln_get_any_track(scene, clip, index, &width);
    kiln_key_list keys;
    if (!kiln_start_keys(&keys, ctx, scene, width) || !edit(&keys, &track, when) ||
        !kiln_finish_keys(&keys, &track)) {
        return false;
    }
    kiln_set_any_track(clip, index, &track);
    return true;
}

static bool edit_tracks(kiln_context *ctx, kiln_scene *scene, uint32_t clip, track_edit *edit,
                        timing when)
{
    size_t count = kiln_count_all_tracks(&scene->clips[clip]);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_report_progress(ctx, "editing clips", (double)i / (double)count) &&
             edit_track(ctx, scene, &scene->clips[clip], i, edit, when);
    }
    return ok;
}

static bool put_cut(kiln_key_list *keys, double time, const kiln_track *track, double cut)
{
    size_t key = kiln_find_key(track, cut + TIME_EPSILON);
    return fabs(track->times[key] - cut) <= TIME_EPSILON
               ? kiln_put_key(keys, time, track->values + key * keys->width)
               : kiln_put_sample(keys, time, track, cut);
}

static bool trim_track(kiln_key_list *keys, const kiln_track *track, timing when)
{
    bool ok = put_cut(keys, 0, track, when.start);
    for (size_t i = 0; ok && i < track->key_count && track->times[i] < when.end - TIME_EPSILON;
         i++) {
        ok = track->times[i] <= when.start + TIME_EPSILON ||
             kiln_put_key(keys, track->times[i] - when.start, track->values + i * keys->width);
    }
    return ok && (when.end <= when.start || put_cut(keys, when.end - when.start, track, when.end));
}

bool kiln_trim_clip(kiln_scene *scene, uint32_t clip, double start, double end, kiln_error *err)
{
    kiln_context ctx;
    bool ok = kiln_start_edit(&ctx, scene, clip);
    double duration = ok ? kiln_clip_duration(&scene->clips[clip]) : 0;
    if (ok && !(start >= 0 && start <= end && start <= duration + TIME_EPSILON)) {
        ok = kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                       "the clip lasts %.4g s, so it has no part from %.4g s to %.4g s", duration,
                       start, end);
    }
    return kiln_context_finish(
        &ctx,
        ok && edit_tracks(&ctx, scene, clip, trim_track, (timing){start, fmin(end, duration), 0}),
        err);
}

/* A step holds its value after its key, so reversed it starts at the key that followed it. A step
 * at the very end gets a duration so short that a second reversal rounds it away. */
static bool reverse_steps(kiln_key_list *keys, const kiln_track *track, double end)
{
    size_t width = keys->width;
    size_t last = track->key_count - 1;
    const float *final = track->values + last * width;
    last -= track->times[last] >= end && memcmp(final, final - width, width * sizeof *final) == 0;
    bool ok = kiln_put_key(keys, 0, final);
    for (size_t i = last; ok && i > 0; i--) {
        ok = kiln_put_key(keys, fmax(end - track->times[i], end * 0x1p-26),
                          track->values + (i - 1) * width);
    }
    return ok;
}

static bool reverse_track(kiln_key_list *keys, const kiln_track *track, timing when)
{
    if (track->interpolation == KILN_STEP && track->key_count > 1) {
        return reverse_steps(keys, track, when.end);
    }
    bool ok = true;
    for (size_t i = track->key_count; ok && i-- > 0;) {
        ok = kiln_put_key(keys, when.end - track->times[i], track->values + i * keys->width);
    }
    return ok;
}

static bool retime_track(kiln_key_list *keys, const kiln_track *track, timing when)
{
    bool ok = true;
    for (size_t i = 0; ok && i < track->key_count; i++) {
        ok = kiln_put_key(keys, track->times[i] / when.rate, track->values + i * keys->width);
    }
    return ok;
}

static bool extend_track(kiln_key_list *keys, const kiln_track *track, timing when)
{
    return retime_track(keys, track, (timing){.rate = 1}) &&
           kiln_put_key(keys, when.end, track->values + (track->key_count - 1) * keys->width);
}

bool kiln_reverse_clip(kiln_scene *scene, uint32_t clip, kiln_error *err)
{
    kiln_context ctx;
    bool ok = kiln_start_edit(&ctx, scene, clip);
    timing when = {.end = ok ? kiln_clip_duration(&scene->clips[clip]) : 0};
    ok = ok && edit_tracks(&ctx, scene, clip, reverse_track, when);

    /* A clip that began with a pause now ends with one, which takes a key on one of its tracks. */
    if (ok && kiln_clip_duration(&scene->clips[clip]) < when.end) {
        ok = edit_track(&ctx, scene, &scene->clips[clip], 0, extend_track, when);
    }
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_set_clip_speed(kiln_scene *scene, uint32_t clip, double factor, kiln_error *err)
{
    kiln_context ctx;
    bool ok = kiln_start_edit(&ctx, scene, clip);
    if (ok && !(factor > 0 && isfinite(factor) &&
                kiln_clip_duration(&scene->clips[clip]) / factor < FLT_MAX / 2)) {
        ok = kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                       "the speed is %g, but must be above 0 and give a finite length", factor);
    }
    return kiln_context_finish(
        &ctx, ok && edit_tracks(&ctx, scene, clip, retime_track, (timing){.rate = factor}), err);
}

static bool resample_track(kiln_key_list *keys, const kiln_track *track, timing when)
{
    double slack = track->interpolation == KILN_STEP ? TIME_EPSILON : 0;
    double count = fmax(ceil((when.end - TIME_EPSILON) * when.rate), 0);
    count = kiln_keys_are_constant(track, keys->width) ? fmin(count, 1) : count;
    bool ok = kiln_check_key_limit(keys->ctx, keys->scene, (size_t)fmin(count, UINT32_MAX));
    for (size_t frame = 0; ok && (double)frame < count; frame++) {
        ok = kiln_put_sample(keys, (double)frame / when.rate, track,
                             (double)frame / when.rate + slack);
    }
    return ok && kiln_put_sample(keys, when.end, track, when.end);
}

bool kiln_resample_clip(kiln_scene *scene, uint32_t clip, double frames_per_second, kiln_error *err)
{
    kiln_context ctx;
    bool ok = kiln_start_edit(&ctx, scene, clip);
    if (ok && !(frames_per_second > 0 && isfinite(frames_per_second))) {
        ok = kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                       "the frame rate must be above 0");
    }
    ok = ok && edit_tracks(&ctx, scene, clip, resample_track,
                           (timing){0, kiln_clip_duration(&scene->clips[clip]), frames_per_second});
    return kiln_context_finish(&ctx, ok, err);
}
