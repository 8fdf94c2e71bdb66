/* Rendering the frames that were asked for, and writing them as PNGs, a GIF or a sheet. */
#include "base/output.h"
#include "common/picture.h"
#include "render_command.h"
#include "sheet.h"

#include <meshkiln/render.h>

#include <math.h>

/* How far into a clip its picture on a sheet is taken. */
static const double SHEET_CLIP_FRACTION = 0.4;

enum { DEFAULT_CELL_SIDE = 256 };

typedef struct render_job {
    job *job;
    kiln_context *ctx;
    const render_settings *given;
    kiln_renderer *renderer;
    kiln_render_opts opts;
    kiln_output out;
    sheet sheet;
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
    return (kiln_render_opts){
        .width = given->size[0],
        .height = given->size[1],
        .background = isnan(given->background[0]) ? NULL : given->background,
        .camera = given->camera,
        .rotation = isnan(given->rotate[0]) ? NULL : given->rotate,
        .zoom = given->zoom,
        .scene_lights = given->scene_lights,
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

static bool use_input(render_job *self, size_t index)
{
    const kiln_scene *scene = self->job->inputs.scenes[index];
    uint32_t clip = KILN_NONE;
    self->opts.name = self->ctx->name = self->job->inputs.origins.items[index].name;
    if (self->given->clip && !wants_all_clips(self->given) &&
        !find_clip(self->ctx, scene, self->given->clip, &clip)) {
        return false;
    }
    self->opts.clip = clip == KILN_NONE ? 0 : clip + 1;
    kiln_renderer_set_scene(self->renderer, scene);
    return accept_warnings(self->job, scene) && kiln_protect_inputs(&self->out, scene);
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

static bool render_shot(render_job *self)
{
    kiln_error err;
    if (!merge_inputs(&self->job->inputs, &self->given->common) || !use_input(self, 0)) {
        return false;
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

/* A file with nothing to show leaves its cell empty, and its label says so. */
static bool add_cell(render_job *self, const kiln_scene *scene, const char *label)
{
    kiln_error err;
    if (!kiln_render_frames(self->renderer, &self->opts, copy_to_sheet, &self->sheet, &err)) {
        if (err.status != KILN_ERROR_UNSUPPORTED || has_visible_mesh(scene)) {
            return fail_with(self, &err);
        }
        label = kiln_format_text(&self->ctx->scratch, "%s (empty)", label);
    }
    if (label) {
        finish_cell(&self->sheet, label);
    }
    return label != NULL;
}

static bool add_clip_cells(render_job *self, const kiln_scene *scene)
{
    bool ok = use_input(self, 0);
    for (uint32_t i = 0; ok && i < scene->clip_count; i++) {
        double time = SHEET_CLIP_FRACTION * kiln_clip_duration(&scene->clips[i]);
        self->opts.clip = i + 1;
        self->opts.time = isnan(self->given->time) ? &time : &self->given->time;
        ok = kiln_report_progress(self->ctx, "rendering", (double)i / scene->clip_count) &&
             add_cell(self, scene, scene->clips[i].name);
        self->opts.time = NULL;
    }
    return ok;
}

static bool add_file_cells(render_job *self, size_t count)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_report_progress(self->ctx, "rendering", (double)i / (double)count) &&
             use_input(self, i) &&
             add_cell(self, self->job->inputs.scenes[i],
                      kiln_path_file_name(kiln_span_of(self->ctx->name)).data);
    }
    return ok;
}

static bool render_sheet(render_job *self)
{
    input_set *inputs = &self->job->inputs;
    bool is_merged = inputs->origins.count == 1 || wants_all_clips(self->given);
    if (is_merged && !merge_inputs(inputs, &self->given->common)) {
        return false;
    }
    size_t file_count = is_merged ? 1 : inputs->origins.count;
    size_t clip_count = is_merged ? inputs->scenes[0]->clip_count : 0;
    if (!self->opts.width) {
        self->opts.width = self->opts.height = DEFAULT_CELL_SIDE;
    }
    const uint32_t cell[] = {self->opts.width, self->opts.height};
    if (!start_sheet(self->ctx, clip_count ? clip_count : file_count, cell, &self->sheet)) {
        return false;
    }
    bool ok =
        clip_count ? add_clip_cells(self, inputs->scenes[0]) : add_file_cells(self, file_count);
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
    bool ok = given->sheet ? render_sheet(&self) : render_shot(&self);
    ok = ok && accept_own_warnings(base, 0) && kiln_output_commit(&self.out);
    kiln_output_release(&self.out);
    kiln_renderer_set_scene(self.renderer, NULL);
    return ok;
}
