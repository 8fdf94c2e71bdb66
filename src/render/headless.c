/* The public API: a renderer with its own EGL context, which draws one scene at a time. */
#include "render/renderer.h"

#include "base/os/os.h"
#include "image/gif.h"
#include "render/bones.h"
#include "render/framing.h"
#include "render/offscreen.h"

#include <meshkiln/build.h>

#include <stdlib.h>

enum {
    DEFAULT_SIDE = 512,
    MAX_GIF_FPS = 50 /* browsers slow down anything faster */
};

/* Maps are halved until they have this many texels for each pixel of the picture, or in all. */
static const double TEXELS_PER_PIXEL = 64;
static const double MIN_TEXEL_BUDGET = 16 << 20;

static const double MAX_EXPOSURE = 60; /* stops; a float holds no more */

typedef struct headless_renderer {
    kiln_renderer base; /* first, so that the public pointer converts to this struct */
    kiln_offscreen offscreen;
    kiln_context ctx; /* of the call in progress */
    kiln_budget budget;
    const kiln_scene *scene;
    kiln_scene *copy; /* with tangents or bone shapes added; NULL if the scene needs none */
    kiln_gpu_scene *uploaded;
    render_upload_opts upload; /* what it was uploaded for */
    kiln_pose *pose;
    kiln_gpu_environment *environment; /* the last one that was asked for */
    uint64_t environment_hash;
} headless_renderer;

/* Where the frames of one call go. Exactly one of the functions is set. */
typedef struct frame_sink {
    bool (*receive)(void *user, const kiln_frame *frame);
    bool (*write_gif)(void *user, const void *data, size_t size);
    void *user;
} frame_sink;

static void start_call(headless_renderer *self, const kiln_render_opts *opts)
{
    kiln_limits limits = kiln_limits_with_defaults(&opts->limits);
    self->budget.limit = limits.memory;
    kiln_context_start(&self->ctx, opts->name ? opts->name : "<scene>", limits, &self->budget);
    self->ctx.jobs = opts->jobs ? opts->jobs : kiln_os_core_count();
    self->ctx.progress = opts->progress;
    self->ctx.cancel = opts->cancel;
}

kiln_renderer *kiln_renderer_open(kiln_error *err)
{
    headless_renderer *self = calloc(1, sizeof *self);
    if (!self) {
        kiln_report_no_memory("meshkiln", kiln_limits_with_defaults(NULL).memory, err);
        return NULL;
    }
    kiln_renderer_start(&self->base, &self->ctx);
    start_call(self, &(kiln_render_opts){0});
    if (!kiln_context_finish(&self->ctx, kiln_offscreen_create(&self->ctx, &self->offscreen),
                             err)) {
        free(self);
        return NULL;
    }
    return &self->base;
}

/* The context must be current. */
static void release_scene(headless_renderer *self)
{
    kiln_gpu_scene_free(self->uploaded);
    kiln_pose_free(self->pose);
    kiln_scene_free(self->copy);
    self->uploaded = NULL;
    self->pose = NULL;
    self->copy = NULL;
}

void kiln_renderer_set_scene(kiln_renderer *renderer, const kiln_scene *scene)
{
    headless_renderer *self = (headless_renderer *)renderer;
    kiln_offscreen previous;
    if (self->uploaded && kiln_offscreen_enter(&self->offscreen, &previous)) {
        release_scene(self);
        kiln_offscreen_leave(&self->offscreen, &previous);
    }
    self->uploaded = NULL;
    self->scene = scene;
}

void kiln_renderer_close(kiln_renderer *renderer)
{
    headless_renderer *self = (headless_renderer *)renderer;
    kiln_offscreen previous;
    if (!self) {
        return;
    }
    if (kiln_offscreen_enter(&self->offscreen, &previous)) {
        release_scene(self);
        kiln_gpu_environment_free(self->environment);
        kiln_renderer_release(renderer);
        kiln_offscreen_leave(&self->offscreen, &previous);
    }
    kiln_offscreen_destroy(&self->offscreen);
    free(self);
}

/* Returns the caller's scene, or a copy that has what drawing needs; or NULL on failure. */
static const kiln_scene *complete_scene(headless_renderer *self)
{
    bool needs_bones = !self->scene->mesh_count && !kiln_runtime_of(self->scene);
    if (!needs_bones && !kiln_render_needs_tangents(self->scene)) {
        return self->scene;
    }
    self->copy = kiln_scene_clone(self->scene, &self->ctx.error);
    if (!self->copy) {
        return NULL;
    }
    bool ok = needs_bones ? kiln_add_bone_shapes(self->copy, &self->ctx.error)
                          : kiln_render_add_tangents(self->copy);
    return ok ? self->copy : NULL;
}

static bool upload_scene(headless_renderer *self, const kiln_render_opts *opts,
                         const uint32_t size[2])
{
    const double zoom = fmax(opts->zoom, 1);
    render_upload_opts upload = {
        .texel_budget = fmax(TEXELS_PER_PIXEL * size[0] * size[1] * zoom * zoom, MIN_TEXEL_BUDGET)};
    if (self->uploaded && upload.texel_budget == self->upload.texel_budget) {
        return true;
    }
    release_scene(self);
    if (!kiln_render_check_repeats(&self->ctx, self->scene)) {
        return false;
    }
    const kiln_scene *scene = complete_scene(self);
    self->upload = upload;
    self->pose = scene ? kiln_pose_create(scene) : NULL;
    self->uploaded = self->pose ? kiln_render_upload_scene(&self->base, scene, &upload) : NULL;
    if (!self->uploaded) {
        release_scene(self);
    }
    return self->uploaded != NULL;
}

/* The last panorama is kept, so that a batch prefilters it once. */
static bool use_environment(headless_renderer *self, const kiln_image *image,
                            kiln_render_view *view)
{
    if (!image) {
        return true;
    }
    const uint64_t hash = kiln_hash(image->data, image->size);
    if (!self->environment || hash != self->environment_hash) {
        kiln_gpu_environment_free(self->environment);
        self->environment = kiln_gpu_environment_create(
            &self->base, image->name ? image->name : "<environment>", image->data, image->size);
        self->environment_hash = hash;
    }
    view->environment = self->environment;
    return self->environment != NULL;
}

/* The options win over what a scene file says. */
static kiln_render_view start_view(const kiln_scene *scene, const kiln_render_opts *opts)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    const bool is_in_studio =
        !runtime && !opts->environment && !opts->scene_lights && !opts->camera;
    kiln_render_view view = {.size = {opts->width ? opts->width : DEFAULT_SIDE,
                                      opts->height ? opts->height : DEFAULT_SIDE},
                             .ambient = 1,
                             .uses_scene_lights = opts->scene_lights,
                             .hides_sky = opts->background != NULL,
                             .exposure = opts->exposure,
                             .has_ground =
                                 opts->ground ? opts->ground == KILN_GROUND_ON : is_in_studio};
    if (runtime && runtime->environment.size[0] && !opts->width && !opts->height) {
        memcpy(view.size, runtime->environment.size, sizeof view.size);
    }
    memcpy(view.background,
           runtime || opts->scene_lights ? kiln_default_background : kiln_studio_background,
           sizeof view.background);
    if (opts->background) {
        memcpy(view.background, opts->background, sizeof view.background);
    } else if (runtime && runtime->environment.has_background) {
        memcpy(view.background, runtime->environment.background,
               sizeof runtime->environment.background);
    }
    return view;
}

static bool draw_frame(headless_renderer *self, const kiln_shot *plan,
                       const kiln_render_view *first, kiln_frame *frame)
{
    double time = kiln_time_of_frame(plan, frame->index);
    kiln_pose_sample(self->pose, plan->clip, time);
    kiln_render_view view = kiln_view_of_frame(self->pose, plan, first, frame->index);
    frame->pose = self->pose;
    frame->camera_to_world = view.camera_to_world;
    frame->time = time;
    return kiln_render(&self->base, &(kiln_instance){self->uploaded, self->pose, time}, 1, &view) &&
           kiln_read_frame(&self->base, &frame->pixels);
}

static bool fail_in_callback(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(ctx->name),
                     "the program's callback did not accept the picture");
}

static bool write_gif(kiln_context *ctx, const kiln_pixels *frames, const kiln_frame *last,
                      const frame_sink *sink)
{
    kiln_buffer gif = {.arena = &ctx->scratch};
    if (!kiln_encode_gif(frames, last->count, last->duration, &gif)) {
        return false;
    }
    return sink->write_gif(sink->user, gif.bytes.items, gif.bytes.count) || fail_in_callback(ctx);
}

static bool check_gif_memory(kiln_context *ctx, const uint32_t size[2], uint32_t frame_count)
{
    return 4.0 * size[0] * size[1] * frame_count <= (double)ctx->limits.memory ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "%u frames of %u by %u are past the memory limit of %zu MiB; lower --size or "
                     "--fps",
                     frame_count, size[0], size[1], ctx->limits.memory >> 20);
}

static bool render_shot(headless_renderer *self, const kiln_render_opts *opts,
                        const frame_sink *sink)
{
    kiln_context *ctx = &self->ctx;
    kiln_render_view view = start_view(self->scene, opts);
    kiln_shot plan;
    kiln_frame frame = {0};
    if (!kiln_plan_shot(ctx, self->scene, opts, &plan, &frame.duration) ||
        (sink->write_gif && !check_gif_memory(ctx, view.size, plan.frame_count))) {
        return false;
    }
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                    opts->scene_lights && !self->scene->light_count,
                    "has no lights of its own, so it gets the usual ones");
    kiln_pixels *frames = kiln_alloc(&ctx->scratch, plan.frame_count, sizeof *frames);
    if (!frames || !upload_scene(self, opts, view.size) ||
        !use_environment(self, opts->environment, &view) ||
        !kiln_frame_shot(ctx, self->pose, &plan, &view)) {
        return false;
    }
    for (frame.count = plan.frame_count; frame.index < frame.count; frame.index++) {
        if (!kiln_report_progress(ctx, "rendering", (double)frame.index / frame.count)) {
            return false;
        }
        if ((!frame.index || sink->write_gif) &&
            !kiln_pixels_create(&ctx->scratch, view.size[0], view.size[1], &frame.pixels)) {
            return false;
        }
        frames[frame.index] = frame.pixels;
        if (!draw_frame(self, &plan, &view, &frame)) {
            return false;
        }
        if (sink->receive && !sink->receive(sink->user, &frame)) {
            return fail_in_callback(ctx);
        }
    }
    return !sink->write_gif || write_gif(ctx, frames, &frame, sink);
}

static bool render_in_context(headless_renderer *self, const kiln_render_opts *opts,
                              const frame_sink *sink)
{
    kiln_context *ctx = &self->ctx;
    kiln_offscreen previous;
    if (!self->scene) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the renderer has no scene; call kiln_renderer_set_scene() first");
    }
    if (!(fabs(opts->exposure) <= MAX_EXPOSURE)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the exposure must be within %.0f stops of 0", MAX_EXPOSURE);
    }
    if (!kiln_offscreen_enter(&self->offscreen, &previous)) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "cannot make the OpenGL context current on this thread");
    }
    bool ok = render_shot(self, opts, sink);
    kiln_offscreen_leave(&self->offscreen, &previous);
    return ok;
}

static bool render(kiln_renderer *renderer, const kiln_render_opts *opts, const frame_sink *sink,
                   kiln_error *err)
{
    headless_renderer *self = (headless_renderer *)renderer;
    start_call(self, opts);
    bool ok = render_in_context(self, opts, sink);
    for (size_t i = 0; opts->warn && i < self->ctx.warnings.count; i++) {
        opts->warn(opts->warn_user, &self->ctx.warnings.items[i].warning);
    }
    return kiln_context_finish(&self->ctx, ok, err);
}

bool kiln_render_frames(kiln_renderer *renderer, const kiln_render_opts *opts,
                        bool (*receive)(void *user, const kiln_frame *frame), void *user,
                        kiln_error *err)
{
    return render(renderer, opts ? opts : &(kiln_render_opts){0},
                  &(frame_sink){.receive = receive, .user = user}, err);
}

bool kiln_render_gif(kiln_renderer *renderer, const kiln_render_opts *opts,
                     bool (*write)(void *user, const void *data, size_t size), void *user,
                     kiln_error *err)
{
    kiln_render_opts animated = opts ? *opts : (kiln_render_opts){0};
    animated.animate = true;
    if (!animated.ground && animated.background && animated.background[3] < 1) {
        animated.ground = KILN_GROUND_OFF; /* a GIF has no partial transparency */
    }
    animated.fps = fmin(animated.fps, MAX_GIF_FPS);
    return render(renderer, &animated, &(frame_sink){.write_gif = write, .user = user}, err);
}
