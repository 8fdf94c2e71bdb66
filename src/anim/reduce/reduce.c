#include "anim/reduce/reduce.h"

#include "anim/editing.h"
#include "base/os/os.h"
#include "scene/store.h"

static const double SHELL_RADIUS = 0.03; /* metres */

enum {
    MAX_GRID_FRAMES = 1 << 20,
    CAREFUL_PASSES = 12, /* after which a failure restores whole segments */
    TIMES_PER_TASK = 256,
    LONG_CLIP_KEYS = 100000 /* from which one clip is worth all threads */
};

typedef struct clip_job {
    kiln_clip_reducer r;
    kiln_clip *clip;
    kiln_budget *budget;
    kiln_context *ctx; /* NULL on a worker thread, where tasks run in turn */
    atomic_bool failed;
    bool is_too_large;
    kiln_reduction result;
    size_t dropped_keys;
} clip_job;

typedef struct reduction {
    kiln_scene *scene;
    kiln_reduction_hierarchy hierarchy;
    clip_job *jobs;
} reduction;

static bool run_tasks(clip_job *job, size_t count, void (*task)(void *shared, size_t index))
{
    if (job->ctx && !kiln_run_tasks(job->ctx, "reducing keys", count, task, job)) {
        return false;
    }
    for (size_t i = 0; !job->ctx && i < count; i++) {
        task(job, i);
    }
    return !job->failed;
}

static void simplify_task(void *shared, size_t index)
{
    kiln_simplify_track(&((clip_job *)shared)->r.tracks[index]);
}

static void measure_task(void *shared, size_t index)
{
    clip_job *job = shared;
    kiln_arena arena = {.budget = job->budget};
    size_t end = (index + 1) * TIMES_PER_TASK;
    if (!kiln_measure_errors(&job->r, &arena, index * TIMES_PER_TASK,
                             end < job->r.times.count ? end : job->r.times.count)) {
        job->failed = true;
    }
    kiln_arena_free(&arena);
}

/* The keys' times, and the frames between them. */
static bool list_times(kiln_arena *arena, const kiln_clip *clip, kiln_times *times)
{
    if (!kiln_append_key_times(arena, clip, times)) {
        return false;
    }
    kiln_sort_unique_times(times);
    kiln_track all = {.key_count = (uint32_t)times->count, .times = times->items};
    kiln_frames frames = kiln_find_frames(&(kiln_clip){.track_count = 1, .tracks = &all});
    if (frames.count > MAX_GRID_FRAMES ||
        (frames.fits_keys && frames.count == (double)times->count)) {
        return true;
    }
    for (size_t frame = 0; (double)frame < frames.count; frame++) {
        if (!KILN_APPEND(arena, times, (float)(frames.start + (double)frame / frames.rate))) {
            return false;
        }
    }
    kiln_sort_unique_times(times);
    return true;
}

static bool start_tracks(clip_job *job, kiln_arena *arena)
{
    kiln_clip_reducer *r = &job->r;
    r->track_count = job->clip->track_count;
    r->tracks = kiln_alloc(arena, r->track_count, sizeof *r->tracks);
    for (uint32_t i = 0; r->tracks && i < r->track_count; i++) {
        const kiln_track *source = &job->clip->tracks[i];
        r->tracks[i] = (kiln_reduced_track){
            .source = source,
            .width = kiln_track_width(r->scene, source),
            .kept = kiln_alloc(arena, source->key_count, sizeof(uint32_t)),
            .requests = kiln_alloc_zeroed(arena, source->key_count, sizeof(atomic_uchar)),
        };
        if (!r->tracks[i].kept || !r->tracks[i].requests) {
            return false;
        }
    }
    return r->tracks != NULL;
}

static bool has_lost_keys(const kiln_clip_reducer *r)
{
    for (uint32_t i = 0; i < r->track_count; i++) {
        if (r->tracks[i].kept_count < r->tracks[i].source->key_count) {
            return true;
        }
    }
    return false;
}

static bool meet_tolerance(clip_job *job, kiln_arena *arena)
{
    kiln_clip_reducer *r = &job->r;
    if (!list_times(arena, job->clip, &r->times)) {
        return false;
    }
    /* Every node is posed at every frame, so two keys that are hours apart need a limit. */
    job->is_too_large = (uint64_t)r->times.count * r->nodes.count > r->scene->store->limits.keys;
    r->errors = job->is_too_large ? NULL : kiln_alloc(arena, r->times.count, sizeof *r->errors);
    if (!r->errors) {
        return false;
    }
    for (size_t i = 0; i < r->times.count; i++) {
        r->errors[i] = -1;
    }
    bool has_changed = true;
    for (size_t pass = 0; has_changed; pass++) {
        r->is_thorough = pass >= CAREFUL_PASSES;
        if (!run_tasks(job, (r->times.count + TIMES_PER_TASK - 1) / TIMES_PER_TASK, measure_task)) {
            return false;
        }
        has_changed = false;
        for (uint32_t i = 0; i < r->track_count; i++) {
            has_changed |= kiln_refine_track(r, &r->tracks[i]);
        }
    }
    for (size_t i = 0; i < r->times.count; i++) {
        job->result.worst_error = fmax(job->result.worst_error, r->errors[i]);
    }
    return true;
}

static void keep_chosen_keys(clip_job *job)
{
    for (uint32_t i = 0; i < job->r.track_count; i++) {
        const kiln_reduced_track *reduced = &job->r.tracks[i];
        kiln_track *track = &job->clip->tracks[i];
        size_t width = reduced->width;
        for (size_t key = 0; key < reduced->kept_count; key++) {
            track->times[key] = track->times[reduced->kept[key]];
            memmove(track->values + key * width, track->values + reduced->kept[key] * width,
                    width * sizeof(float));
        }
        job->result.bytes_before += track->key_count * (1 + width) * sizeof(float);
        job->result.bytes_after += reduced->kept_count * (1 + width) * sizeof(float);
        job->dropped_keys += track->key_count - reduced->kept_count;
        track->key_count = reduced->kept_count;
        kiln_align_rotations(track);
    }
}

static void reduce_clip(const reduction *all, clip_job *job)
{
    kiln_arena arena = {.budget = job->budget};
    bool ok = start_tracks(job, &arena) &&
              kiln_list_moved_nodes(&job->r, &arena, &all->hierarchy) &&
              run_tasks(job, job->r.track_count, simplify_task) &&
              (!has_lost_keys(&job->r) || meet_tolerance(job, &arena));
    if (ok) {
        keep_chosen_keys(job);
    }
    job->failed = !ok;
    kiln_arena_free(&arena);
}

static void short_clip_task(void *shared, size_t index)
{
    const reduction *all = shared;
    if (!all->jobs[index].ctx) {
        reduce_clip(all, &all->jobs[index]);
    }
}

static bool is_long(const kiln_clip *clip)
{
    size_t keys = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        keys += clip->tracks[i].key_count;
    }
    return keys >= LONG_CLIP_KEYS;
}

/* Short clips get a thread each, and long ones all threads in turn. */
static bool reduce_clips(kiln_context *ctx, kiln_scene *scene, uint32_t first, uint32_t count,
                         double metres, kiln_reduction *out)
{
    double unit = scene->space.metres_per_unit;
    if (!(metres >= 0)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the tolerance must be at least 0");
    }
    reduction all = {.scene = scene,
                     .jobs = kiln_alloc_zeroed(&ctx->scratch, count, sizeof *all.jobs)};
    if (!all.jobs || !kiln_survey_hierarchy(&ctx->scratch, scene, &all.hierarchy)) {
        return false;
    }
    for (size_t j = 0; j < count; j++) {
        clip_job *job = &all.jobs[j];
        job->r = (kiln_clip_reducer){.scene = scene,
                                     .rest_worlds = all.hierarchy.worlds,
                                     .tolerance = metres / unit,
                                     .radius = SHELL_RADIUS / unit};
        job->clip = &scene->clips[first + (size_t)(job - all.jobs)];
        job->budget = ctx->scratch.budget;
        job->ctx = is_long(job->clip) ? ctx : NULL;
    }
    bool ok = kiln_run_tasks(ctx, "reducing keys", count, short_clip_task, &all);
    kiln_reduction total = {0};
    for (size_t j = 0; j < count; j++) {
        clip_job *job = &all.jobs[j];
        if (ok && job->ctx) {
            reduce_clip(&all, job);
        }
        if (ok && job->is_too_large) {
            kiln_set_error(ctx, KILN_ERROR_LIMIT,
                           kiln_in_file(*job->clip->name ? job->clip->name : ctx->name),
                           "measuring %zu nodes at %zu times is past the limit of %u keys",
                           job->r.nodes.count, job->r.times.count, ctx->limits.keys);
        }
        ok = ok && !job->failed;
        kiln_uncount_keys(scene, job->dropped_keys);
        total = (kiln_reduction){total.bytes_before + job->result.bytes_before,
                                 total.bytes_after + job->result.bytes_after,
                                 fmax(total.worst_error, job->result.worst_error * unit)};
    }
    if (ok && out) {
        *out = total;
    }
    return ok;
}

bool kiln_reduce_clip(kiln_scene *scene, uint32_t clip, double metres, kiln_reduction *out,
                      kiln_error *err)
{
    kiln_context ctx;
    bool ok = kiln_start_edit(&ctx, scene, clip) && reduce_clips(&ctx, scene, clip, 1, metres, out);
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_reduce_clips(kiln_scene *scene, double metres, uint32_t jobs, kiln_reduction *out,
                       kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    ctx.jobs = jobs ? jobs : kiln_os_core_count();
    return kiln_context_finish(&ctx, reduce_clips(&ctx, scene, 0, scene->clip_count, metres, out),
                               err);
}
