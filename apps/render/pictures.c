/* Rendering the frames that were asked for, and writing them as a PNG, many, a GIF or a sheet. */
#include "base/output.h"
#include "common/picture.h"
#include "image/gif.h"
#include "mesh/tangents.h"
#include "render/bones.h"
#include "render/headless.h"
#include "render_command.h"
#include "scene/runtime.h"
#include "sheet.h"

/* How far into a clip its picture on a sheet is taken. */
static const double TELLING_SHARE = 0.4;

typedef struct studio {
    job *job;
    kiln_context *ctx;
    const render_settings *given;
    kiln_output out;
    kiln_renderer *renderer;
    kiln_gpu_scene *model;
    kiln_pose *pose;
    kiln_render_view view;
} studio;

static void leave_scene(studio *s)
{
    kiln_gpu_scene_free(s->model);
    kiln_pose_free(s->pose);
    s->model = NULL;
    s->pose = NULL;
}

/* What the command line says wins over what a scene file does. */
static void set_background(studio *s, const kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    s->view.hides_sky = !isnan(s->given->background[0]);
    memcpy(s->view.background, s->view.hides_sky ? s->given->background : USUAL_BACKGROUND,
           sizeof s->view.background);
    if (!s->view.hides_sky && runtime && runtime->environment.has_background) {
        memcpy(s->view.background, runtime->environment.background,
               sizeof runtime->environment.background);
    }
}

static bool enter_scene(studio *s, size_t input)
{
    kiln_scene *scene = s->job->inputs.scenes[input];
    leave_scene(s);
    set_background(s, scene);
    s->ctx->name = s->job->inputs.origins.items[input].name;
    kiln_warn_about(s->ctx, KILN_WARNING_DROPPED, kiln_in_file(s->ctx->name), NULL,
                    s->given->scene_lights && !scene->light_count,
                    "has no lights of its own, so it gets the usual ones");
    if (!accept_warnings(s->job, scene) || !kiln_protect_inputs(&s->out, scene) ||
        !(kiln_runtime_of(scene) || add_bone_shapes(scene, &s->ctx->error)) ||
        !kiln_build_tangents(scene, true)) {
        return false;
    }
    s->pose = kiln_pose_create(scene);
    s->model = s->pose ? kiln_gpu_scene_create(s->renderer, scene, NULL) : NULL;
    return s->model != NULL;
}

static bool take_picture(studio *s, const shot *plan, uint32_t frame, kiln_pixels *out)
{
    if ((!frame && !frame_shot(s->ctx, s->pose, plan, &s->view)) ||
        !kiln_pixels_create(&s->ctx->scratch, s->view.size[0], s->view.size[1], out)) {
        return false;
    }
    kiln_pose_sample(s->pose, plan->clip, time_of_frame(plan, frame));
    kiln_render_view view = view_of_frame(s->pose, plan, &s->view, frame);
    return kiln_render(s->renderer, &(kiln_instance){s->model, s->pose, time_of_frame(plan, frame)},
                       1, &view) &&
           kiln_read_frame(s->renderer, out);
}

/* Releases the pixels. `name` is as for kiln_output_begin(). */
static bool write_png(studio *s, const char *name, kiln_pixels *pixels)
{
    kiln_span file = {0};
    bool ok = kiln_encode_png(&s->ctx->scratch, pixels, &file) &&
              kiln_output_file_of(&s->out, name, file);
    kiln_release(&s->ctx->scratch, (char *)file.data, file.size);
    kiln_pixels_release(&s->ctx->scratch, pixels);
    return ok;
}

/* A GIF's frames are all held until its palette is chosen. */
static bool check_room(const studio *s, const shot *plan)
{
    uint64_t size = 4 * (uint64_t)s->view.size[0] * s->view.size[1] * plan->frame_count;
    return !is_gif(s->given) || size <= s->ctx->limits.memory ||
           kiln_fail(s->ctx, KILN_ERROR_LIMIT, kiln_in_file(s->out.path),
                     "%u frames of %u by %u are past the memory limit of %zu MiB; lower --size or "
                     "--fps",
                     plan->frame_count, s->view.size[0], s->view.size[1],
                     s->ctx->limits.memory >> 20);
}

static bool render_shot(studio *s)
{
    kiln_arena *scratch = &s->ctx->scratch;
    shot plan;
    double seconds = 0;
    kiln_pixels *frames =
        merge_inputs(&s->job->inputs, &s->given->common) &&
                plan_shot(s->ctx, s->given, s->job->inputs.scenes[0], &plan, &seconds) &&
                check_room(s, &plan) && enter_scene(s, 0)
            ? kiln_alloc(scratch, plan.frame_count, sizeof *frames)
            : NULL;
    bool ok = frames != NULL;
    for (uint32_t i = 0; ok && i < plan.frame_count; i++) {
        kiln_report_progress(s->ctx, "rendering", (double)i / plan.frame_count);
        ok = take_picture(s, &plan, i, &frames[i]);
        if (ok && !is_gif(s->given)) {
            const char *name =
                seconds > 0 ? frame_path(scratch,
                                         kiln_path_file_name(kiln_span_of(s->out.path)).data, i + 1)
                            : NULL;
            ok = (name || seconds == 0) && write_png(s, name, &frames[i]);
        }
    }
    kiln_buffer gif = {.arena = scratch};
    return ok &&
           (!is_gif(s->given) || (kiln_encode_gif(frames, plan.frame_count, seconds, &gif) &&
                                  kiln_output_file_of(&s->out, NULL, kiln_buffer_span(&gif))));
}

/* A file with nothing to show leaves its cell empty, and says so there. */
static bool add_cell(studio *s, sheet *page, const shot *plan, const char *label)
{
    kiln_pixels picture = {0};
    if (!kiln_pose_bounds(s->pose, (double[3]){0}, (double[3]){0})) {
        label = kiln_format_text(&s->ctx->scratch, "%s (empty)", label);
    } else if (!take_picture(s, plan, 0, &picture)) {
        return false;
    }
    if (label) {
        add_to_sheet(page, picture.rgba ? &picture : NULL, label);
    }
    kiln_pixels_release(&s->ctx->scratch, &picture);
    return label != NULL;
}

static bool render_sheet(studio *s)
{
    input_set *inputs = &s->job->inputs;
    bool is_merged =
        inputs->origins.count == 1 || (s->given->clip && strcmp(s->given->clip, "*") == 0);
    if (is_merged && !merge_inputs(inputs, &s->given->common)) {
        return false;
    }
    bool shows_clips = is_merged && inputs->scenes[0]->clip_count;
    size_t file_count = is_merged ? 1 : inputs->origins.count;
    size_t count = shows_clips ? inputs->scenes[0]->clip_count : file_count;
    sheet page;
    bool ok = start_sheet(s->ctx, count, s->view.size, &page);
    for (size_t i = 0; ok && i < count; i++) {
        const kiln_scene *scene = inputs->scenes[shows_clips ? 0 : i];
        shot plan;
        kiln_report_progress(s->ctx, "rendering", (double)i / (double)count);
        ok = ((shows_clips && i) || enter_scene(s, i)) &&
             plan_shot(s->ctx, s->given, scene, &plan, &(double){0});
        if (shows_clips) {
            plan.clip = (uint32_t)i;
            plan.start = isnan(s->given->time)
                             ? TELLING_SHARE * kiln_clip_duration(&scene->clips[i])
                             : s->given->time;
        }
        ok = ok && add_cell(s, &page, &plan,
                            shows_clips ? scene->clips[i].name
                                        : kiln_path_file_name(kiln_span_of(s->ctx->name)).data);
    }
    return ok && write_png(s, NULL, &page.pixels);
}

bool render_pictures(job *self, kiln_format format)
{
    (void)format;
    const render_settings *given = (const render_settings *)self->given;
    uint32_t side = given->sheet ? 256 : 512;
    studio s = {.job = self,
                .ctx = &self->ctx,
                .given = given,
                .out = {.ctx = &self->ctx, .path = given->common.output}};
    s.view = (kiln_render_view){
        .size = {given->size[0] ? given->size[0] : side, given->size[1] ? given->size[1] : side},
        .ambient = 1,
        .uses_scene_lights = given->scene_lights};
    const kiln_runtime *runtime = kiln_runtime_of(self->inputs.scenes[0]);
    if (runtime && runtime->environment.size[0] && !given->size[0] && !given->sheet) {
        memcpy(s.view.size, runtime->environment.size, sizeof s.view.size);
    }
    if (strcmp(s.out.path, "-") == 0) {
        s.out = (kiln_output){.ctx = s.ctx, .stream = stdout};
    }
    s.renderer = start_headless(s.ctx) ? kiln_renderer_create(s.ctx) : NULL;
    bool ok = s.renderer && (given->sheet ? render_sheet : render_shot)(&s) &&
              accept_own_warnings(self, 0) && kiln_output_commit(&s.out);
    kiln_output_release(&s.out);
    leave_scene(&s);
    kiln_renderer_free(s.renderer);
    return ok;
}
