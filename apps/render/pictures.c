/* Rendering the frames that were asked for, and writing them as PNGs, a GIF or a sheet. */
#include "base/input.h"
#include "base/output.h"
#include "common/picture.h"
#include "render_command.h"
#include "sheet.h"
#include "video.h"

#include <meshkiln/render.h>

#include <math.h>

/* How far into a clip its picture on a sheet is taken. */
static const double SHEET_CLIP_FRACTION = 0.4;

enum { DEFAULT_CELL_SIDE = 256, DEFAULT_VIDEO_FPS = 30 };

typedef struct render_job {
    job *job;
    kiln_context *ctx;
    const render_settings *given;
    kiln_renderer *renderer;
    kiln_render_opts opts;
    kiln_output out;
    kiln_image environment;
    sheet sheet;
    double clip_time;    /* of the sheet's current cell */
    size_t failed_count; /* of its files */
} render_job;

/* One renderer lasts as long as the process, so that a batch's files share its context and shaders.
 */
static kiln_renderer *shared_renderer(kiln_error *err)
{
    static kiln_renderer *renderer;
    if (!renderer) {
        /* Mesa complains of each GPU that a server lacks. */
        kiln_os_set_default_env("EGL_LOG_LEVEL", "fatal");
        renderer = kiln_renderer_open(err);
    }
    return renderer;
}

static void keep_warning(void *ctx, const kiln_warning *warning)
{
    kiln_warn_about(ctx, warning->kind, kiln_in_file(warning->place), warning->text, warning->count,
                    "%s", warning->text);
}

/* An error from one of our callbacks says more than the renderer's. */
static bool fail_with(render_job *self, const kiln_error *err)
{
    if (self->ctx->error.status == KILN_OK) {
        self->ctx->error = *err;
    }
    return false;
}

static kiln_render_opts options_of(const render_settings *given, kiln_context *ctx)
{
    const kiln_ground unless_asked = given->no_ground ? KILN_GROUND_OFF : KILN_GROUND_AUTO;
    return (kiln_render_opts){
        .width = given->size[0],
        .height = given->size[1],
        .background = isnan(given->background[0]) ? NULL : given->background,
        .camera = given->camera,
        .rotation = isnan(given->rotate[0]) ? NULL : given->rotate,
        .zoom = given->zoom,
        .scene_lights = given->scene_lights,
        .exposure = given->exposure,
        .ground = given->ground ? KILN_GROUND_ON : unless_asked,
        .jobs = given->common.load.jobs,
        .time = isnan(given->time) ? NULL : &given->time,
        .animate = is_animated(given),
        .turntable = given->turntable,
        .fps = given->fps,
        .frame_count = given->frames,
        .warn = keep_warning,
        .warn_user = ctx,
        .limits = ctx->limits,
        .cancel = ctx->cancel,
        .progress = given->sheet ? (kiln_progress){0} : ctx->progress,
    };
}

static bool read_environment(render_job *self, kiln_input *file)
{
    const char *path = self->given->environment;
    const char *confine = self->given->common.load.confine;
    if (!path) {
        return true;
    }
    if (confine && !kiln_os_is_inside(path, confine)) {
        return kiln_fail(self->ctx, KILN_ERROR_IO, kiln_in_file(path),
                         "is not a file in \"%.200s\", to which reading is confined", confine);
    }
    int failure = kiln_input_open(self->ctx, path, true, file);
    if (failure) {
        return kiln_fail_io(self->ctx, path, "read", failure);
    }
    self->environment = (kiln_image){
        .name = path, .data = (const uint8_t *)file->bytes.data, .size = file->bytes.size};
    self->opts.environment = &self->environment;
    return note_input_file(self->job, path) &&
           KILN_APPEND(&self->ctx->scratch, &self->out.inputs, path);
}

static bool use_scene(render_job *self, kiln_scene *scene, size_t input, kiln_error *err)
{
    if (!apply_root_motion(&self->given->common, scene, err)) {
        return false;
    }
    kiln_context lookup;
    uint32_t clip = KILN_NONE;
    self->opts.name = self->job->inputs.origins.items[input].name;
    kiln_context_start(&lookup, self->opts.name, self->ctx->limits, self->ctx->scratch.budget);
    bool found = !self->given->clip || wants_all_clips(self->given) ||
                 find_clip(&lookup, scene, self->given->clip, &clip);
    self->opts.clip = clip == KILN_NONE ? 0 : clip + 1;
    kiln_renderer_set_scene(self->renderer, scene);
    return kiln_context_finish(&lookup, found, err);
}

/* Prints the scene's warnings, and keeps the output from replacing its files. */
static bool accept_scene(render_job *self, const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->file_count; i++) {
        const char *path = kiln_span_copy(&self->ctx->scratch, kiln_span_of(scene->files[i].path));
        if (!path ||
            (scene->files[i].found && !KILN_APPEND(&self->ctx->scratch, &self->out.inputs, path))) {
            return false;
        }
    }
    return accept_warnings(self->job, scene);
}

static bool use_merged_inputs(render_job *self)
{
    input_set *inputs = &self->job->inputs;
    kiln_error err;
    if (!merge_inputs(inputs, &self->given->common)) {
        return false;
    }
    if (!use_scene(self, inputs->scenes[0], 0, &err)) {
        return fail_with(self, &err);
    }
    return accept_scene(self, inputs->scenes[0]);
}

/* `name` is as for kiln_output_begin(). */
static bool write_png(render_job *self, const char *name, const kiln_pixels *pixels)
{
    kiln_error err;
    kiln_encoded_image *png = kiln_encode_image(pixels, NULL, &err);
    if (!png) {
        return fail_with(self, &err);
    }
    bool ok =
        kiln_output_file_of(&self->out, name, (kiln_span){(const char *)png->data, png->size});
    kiln_encoded_image_free(png);
    return ok;
}

static bool write_frame(void *user, const kiln_frame *frame)
{
    render_job *self = user;
    if (!self->opts.animate) {
        return write_png(self, NULL, &frame->pixels);
    }
    const char *pattern = kiln_path_file_name(kiln_span_of(self->out.path)).data;
    const char *name = frame_path(&self->ctx->scratch, pattern, frame->index + 1);
    return name && write_png(self, name, &frame->pixels);
}

static bool write_gif(void *user, const void *data, size_t size)
{
    render_job *self = user;
    return kiln_output_file_of(&self->out, NULL, (kiln_span){data, size});
}

static bool write_video_frame(void *user, const kiln_frame *frame)
{
    return add_video_frame(user, frame, frame->pose, &frame->camera_to_world, frame->time);
}

static bool render_video(render_job *self)
{
    video film = {.out = &self->out};
    kiln_error err;
    if (self->opts.fps == 0 && !self->opts.frame_count) {
        self->opts.fps = DEFAULT_VIDEO_FPS;
    }
    bool ok = kiln_render_frames(self->renderer, &self->opts, write_video_frame, &film, &err);
    bool is_finished = finish_video(&film, ok); /* it may know why a frame was not accepted */
    return ok ? is_finished : fail_with(self, &err);
}

static bool render_shot(render_job *self)
{
    kiln_error err;
    if (!use_merged_inputs(self)) {
        return false;
    }
    if (is_video_path(self->given->common.output)) {
        return render_video(self);
    }
    if (is_gif(self->given)) {
        return kiln_render_gif(self->renderer, &self->opts, write_gif, self, &err) ||
               fail_with(self, &err);
    }
    return kiln_render_frames(self->renderer, &self->opts, write_frame, self, &err) ||
           fail_with(self, &err);
}

static bool copy_to_sheet(void *user, const kiln_frame *frame)
{
    draw_cell(user, &frame->pixels);
    return true;
}

static bool has_visible_mesh(const kiln_scene *scene)
{
    kiln_pose *pose = kiln_pose_create(scene);
    bool found = !pose || kiln_pose_bounds(pose, (double[3]){0}, (double[3]){0});
    kiln_pose_free(pose);
    return found;
}

static bool render_cell(render_job *self, kiln_error *err)
{
    return kiln_render_frames(self->renderer, &self->opts, copy_to_sheet, &self->sheet, err);
}

static bool is_empty(const kiln_scene *scene, const kiln_error *err)
{
    return scene && err->status == KILN_ERROR_UNSUPPORTED && !has_visible_mesh(scene);
}

static bool label_cell(render_job *self, const char *name, const char *note)
{
    const char *label = kiln_format_text(&self->ctx->scratch, "%s%s", name, note);
    return label && finish_cell(&self->sheet, label);
}

static const char *file_name_of(const char *path)
{
    return kiln_path_file_name(kiln_span_of(path)).data;
}

/* A scene without clips gets one cell. */
static bool add_clip_cells(render_job *self, const kiln_scene *scene, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        kiln_render_opts *opts = &self->opts;
        const kiln_clip *clip = scene->clip_count ? &scene->clips[i] : NULL;
        kiln_error err;
        if (clip) {
            self->clip_time = SHEET_CLIP_FRACTION * kiln_clip_duration(clip);
            opts->clip = i + 1;
            opts->time = isnan(self->given->time) ? &self->clip_time : &self->given->time;
        }
        const bool is_drawn = render_cell(self, &err);
        if (!is_drawn && !is_empty(scene, &err)) {
            return fail_with(self, &err);
        }
        if (!label_cell(self, clip ? clip->name : file_name_of(opts->name),
                        is_drawn ? "" : " (empty)") ||
            !kiln_report_progress(self->ctx, "rendering", (i + 1.0) / (double)count)) {
            return false;
        }
    }
    return true;
}

/* A file that fails gets a warning and an empty cell. Only one scene is in memory at a time. */
static bool add_file_cell(render_job *self, size_t index)
{
    const kiln_load_input *input = &self->job->inputs.origins.items[index];
    kiln_error err;
    kiln_scene *scene = load_input(&self->job->inputs, &self->given->common, index, &err);
    bool ok = !scene || accept_scene(self, scene);
    const bool is_drawn =
        ok && scene && use_scene(self, scene, index, &err) && render_cell(self, &err);
    const char *note = "";
    if (ok && !is_drawn && is_empty(scene, &err)) {
        note = " (empty)";
    } else if (ok && !is_drawn) {
        note = " (failed)";
        self->failed_count++;
        kiln_warn(self->ctx, KILN_WARNING_DROPPED,
                  kiln_in_file(self->out.path ? self->out.path : "<stdout>"),
                  "a cell is empty, because %s", err.message);
    }
    kiln_renderer_set_scene(self->renderer, NULL);
    kiln_scene_free(scene);
    ok = ok && (!input->path || KILN_APPEND(&self->ctx->scratch, &self->out.inputs, input->path)) &&
         label_cell(self, file_name_of(input->name), note) && accept_own_warnings(self->job, 0);
    self->ctx->warnings.count = 0; /* so that the next file's are not counted as repeats */
    return ok;
}

static bool add_file_cells(render_job *self, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!kiln_report_progress(self->ctx, "rendering", (double)i / (double)count) ||
            !add_file_cell(self, i)) {
            return false;
        }
    }
    return self->failed_count < count ||
           kiln_fail(self->ctx, KILN_ERROR_INVALID, kiln_in_file("meshkiln"),
                     "none of the %zu files can be shown", count);
}

static bool render_sheet(render_job *self)
{
    const input_set *inputs = &self->job->inputs;
    const bool is_merged = inputs->origins.count == 1 || wants_all_clips(self->given);
    size_t count = inputs->origins.count;
    if (is_merged) {
        if (!use_merged_inputs(self)) {
            return false;
        }
        count = inputs->scenes[0]->clip_count ? inputs->scenes[0]->clip_count : 1;
    }
    if (!self->opts.width) {
        self->opts.width = self->opts.height = DEFAULT_CELL_SIDE;
    }
    if (!start_sheet(self->ctx, count, (const uint32_t[]){self->opts.width, self->opts.height},
                     &self->sheet)) {
        return false;
    }
    bool ok =
        is_merged ? add_clip_cells(self, inputs->scenes[0], count) : add_file_cells(self, count);
    return ok && write_png(self, NULL, &self->sheet.pixels);
}

bool render_pictures(job *base, kiln_format format)
{
    (void)format;
    const render_settings *given = (const render_settings *)base->given;
    render_job self = {.job = base,
                       .ctx = &base->ctx,
                       .given = given,
                       .renderer = shared_renderer(&base->ctx.error),
                       .opts = options_of(given, &base->ctx),
                       .out = {.ctx = &base->ctx, .path = given->common.output}};
    if (!self.renderer) {
        return false;
    }
    if (strcmp(self.out.path, "-") == 0) {
        self.out = (kiln_output){.ctx = self.ctx, .stream = stdout};
    }
    kiln_input environment = {0};
    bool ok = read_environment(&self, &environment) &&
              (given->sheet ? render_sheet(&self) : render_shot(&self));
    kiln_input_close(self.ctx, &environment);
    ok = ok && accept_own_warnings(base, 0) && kiln_output_commit(&self.out);
    kiln_output_release(&self.out);
    kiln_renderer_set_scene(self.renderer, NULL);
    return ok;
}
