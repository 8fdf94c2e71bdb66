/* Loading several inputs at once, and merging them into the first. */
#include "anim/retarget/merge.h"
#include "base/context.h"
#include "base/os/os.h"
#include "formats/load.h"
#include "scene/store.h"

#include <stdlib.h>

typedef struct load_job {
    const kiln_origin *origins;
    kiln_load_opts opts;
    kiln_scene **scenes;
    kiln_error *errors;
} load_job;

/* The first input is the model, which is usually large enough to use several threads. */
static void load_task(void *shared, size_t index)
{
    const load_job *job = shared;
    kiln_load_opts opts = job->opts;
    kiln_origin origin = job->origins[index];
    origin.one_of_several = true;
    opts.jobs = index ? 1 : opts.jobs;
    opts.folder = origin.stream && !opts.folder ? "" : opts.folder;
    job->scenes[index] = kiln_load_origin(origin, &opts, &job->errors[index]);
}

static void free_scenes(kiln_scene **scenes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kiln_scene_free(scenes[i]);
        scenes[i] = NULL;
    }
}

bool kiln_load_origins(const kiln_origin *origins, size_t count, const kiln_load_opts *opts,
                       kiln_scene **scenes, kiln_error *err)
{
    load_job job = {origins, opts ? *opts : (kiln_load_opts){0}, scenes, NULL};
    job.opts.name = NULL;
    if (count == 1) {
        job.opts.folder = origins->stream && !job.opts.folder ? "" : job.opts.folder;
        return (scenes[0] = kiln_load_origin(origins[0], &job.opts, err)) != NULL;
    }
    job.errors = calloc(count, sizeof *job.errors);
    if (!job.errors) {
        kiln_report_no_memory(origins->name, kiln_limits_with_defaults(&job.opts.limits).memory,
                              err);
        return false;
    }
    kiln_context tasks = {.jobs = job.opts.jobs ? job.opts.jobs : kiln_os_core_count(),
                          .progress = job.opts.progress,
                          .name = origins->name,
                          .cancel = job.opts.cancel};
    job.opts.progress = (kiln_progress){0};
    job.opts.cancel = (kiln_cancel){0};
    if (!kiln_run_tasks(&tasks, "loading", count, load_task, &job)) {
        free_scenes(scenes, count);
        free(job.errors);
        return kiln_context_finish(&tasks, false, err);
    }
    size_t first = 0;
    while (first + 1 < count && scenes[first]) {
        first++;
    }
    if (err) {
        *err = job.errors[first];
    }
    bool ok = scenes[first] != NULL;
    free_scenes(scenes, ok ? 0 : count);
    free(job.errors);
    return ok;
}

static bool merge_input(kiln_merge_run *run, const kiln_origin *origin, kiln_scene **scene,
                        kiln_merge_opts opts, kiln_error *err)
{
    char stem[256];
    kiln_span whole = kiln_path_stem(kiln_span_of(origin->name));
    snprintf(stem, sizeof stem, "%.*s", (int)whole.size, whole.data);
    opts.name = origin->name;
    opts.map_path = NULL;
    opts.clip_name = origin->path ? stem : NULL;
    bool ok = kiln_merge_next(run, *scene, &opts, err);
    *scene = NULL;
    return ok;
}

/* Without `inputs`, the later scenes are a scene file's `clips`. */
static bool merge_all(const kiln_origin *origins, const kiln_load_input *inputs, size_t count,
                      kiln_scene **scenes, const kiln_merge_opts *merge, kiln_error *err)
{
    kiln_merge_run run = kiln_start_merging(scenes[0]);
    run.places_unmatched_models = !inputs;
    bool ok = !merge || !merge->map_path || kiln_add_file_use(scenes[0], merge->map_path, true);
    if (!ok) {
        kiln_report_no_memory(merge->map_path, run.arena.budget->limit, err);
    }
    for (size_t i = 1; ok && i < count; i++) {
        kiln_merge_opts opts = merge ? *merge : (kiln_merge_opts){0};
        opts.clips_only |= inputs ? inputs[i].clips_only : scenes[i]->clip_count > 0;
        ok = merge_input(&run, &origins[i], &scenes[i], opts, err);
    }
    kiln_finish_merging(&run);
    free_scenes(scenes, ok ? 0 : count);
    return ok;
}

kiln_scene *kiln_merge_loaded(const kiln_origin *origins, size_t count, kiln_scene **scenes,
                              const kiln_merge_opts *merge, kiln_error *err)
{
    return merge_all(origins, NULL, count, scenes, merge, err) ? scenes[0] : NULL;
}

static const char *name_of(const kiln_load_input *input)
{
    if (input->name || input->path) {
        return input->name ? input->name : input->path;
    }
    return input->stream ? "<stream>" : "<memory>";
}

/* Returns a block to free; or NULL, with an error. */
static kiln_origin *origins_of(const kiln_load_input *inputs, size_t count, kiln_error *err)
{
    if (!count) {
        kiln_context ctx;
        kiln_context_start(&ctx, "<files>", kiln_limits_with_defaults(NULL), NULL);
        kiln_set_error(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                       "there must be at least one path");
        kiln_context_finish(&ctx, false, err);
        return NULL;
    }
    kiln_origin *origins = calloc(count, sizeof *origins);
    if (!origins) {
        kiln_report_no_memory(name_of(inputs), kiln_limits_with_defaults(NULL).memory, err);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const kiln_load_input *input = &inputs[i];
        origins[i] = (kiln_origin){.name = name_of(input),
                                   .path = input->path,
                                   .stream = input->stream,
                                   .keep_runtime = input->keep_runtime};
        if (!input->path && !input->stream) {
            origins[i].memory = (kiln_span){input->size ? input->data : "", input->size};
        }
    }
    return origins;
}

bool kiln_load_inputs(const kiln_load_input *inputs, size_t count, const kiln_load_opts *opts,
                      kiln_scene **scenes, kiln_error *err)
{
    for (size_t i = 0; i < count; i++) {
        scenes[i] = NULL;
    }
    kiln_origin *origins = origins_of(inputs, count, err);
    bool ok = origins && kiln_load_origins(origins, count, opts, scenes, err);
    free(origins);
    return ok;
}

bool kiln_merge_inputs(const kiln_load_input *inputs, size_t count, kiln_scene **scenes,
                       const kiln_merge_opts *opts, kiln_error *err)
{
    kiln_origin *origins = origins_of(inputs, count, err);
    bool ok = origins && merge_all(origins, inputs, count, scenes, opts, err);
    free(origins);
    free_scenes(scenes, ok ? 0 : count);
    return ok;
}

kiln_scene *kiln_load_files(const char *const *paths, size_t count, const kiln_load_opts *opts,
                            const kiln_merge_opts *merge, kiln_error *err)
{
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_context ctx;
    kiln_context_start(&ctx, count ? paths[0] : "<files>", kiln_limits_with_defaults(NULL),
                       &budget);
    kiln_load_input *inputs = kiln_alloc(&ctx.scratch, count, sizeof *inputs);
    kiln_scene **scenes = kiln_alloc_zeroed(&ctx.scratch, count, sizeof(kiln_scene *));
    for (size_t i = 0; inputs && i < count; i++) {
        inputs[i] = (kiln_load_input){.path = paths[i]};
    }
    bool ok = inputs && scenes && kiln_load_inputs(inputs, count, opts, scenes, &ctx.error) &&
              kiln_merge_inputs(inputs, count, scenes, merge, &ctx.error);
    kiln_scene *scene = ok ? scenes[0] : NULL;
    kiln_context_finish(&ctx, ok, err);
    return scene;
}
