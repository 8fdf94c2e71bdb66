/* The public interface of vector drawings. */
#include "base/os/os.h"
#include "scene/cameras_lights.h"
#include "vector/frame.h"

#include <float.h>
#include <stdlib.h>

struct kiln_drawing {
    kiln_draw_opts opts; /* with the defaults filled in, and pointing into this struct */
    double rotation[3];
    float background[4];
    kiln_budget budget;
    kiln_arena arena;
    kiln_arena text_arena;
    kiln_vector_scene scene;
};

static double or_default(double value, double fallback)
{
    return value != 0 ? value : fallback;
}

static void fill_defaults(kiln_drawing *drawing)
{
    static const double rotation[] = {18, -30, 0};
    static const double light[] = {-0.45, 0.7, 0.75};
    static const float white[] = {1, 1, 1, 1};
    kiln_draw_opts *opts = &drawing->opts;
    opts->rotation =
        memcpy(drawing->rotation, opts->rotation ? opts->rotation : rotation, sizeof rotation);
    opts->background =
        memcpy(drawing->background, opts->background ? opts->background : white, sizeof white);
    if (kiln_length(kiln_vec3_of(opts->light)) == 0) {
        memcpy(opts->light, light, sizeof light);
    }
    for (size_t axis = 0; axis < 2; axis++) {
        opts->size[axis] = opts->size[axis] ? opts->size[axis] : 800;
    }
    opts->name = opts->name ? opts->name : "<scene>";
    opts->frames = opts->frames ? opts->frames : 1;
    opts->zoom = or_default(opts->zoom, 1);
    opts->field_of_view = or_default(opts->field_of_view, 30);
    opts->crease_angle = or_default(opts->crease_angle, 40);
    opts->line_width = or_default(opts->line_width, 1);
    opts->effort = or_default(opts->effort, 1);
    opts->jobs = opts->jobs ? opts->jobs : kiln_os_core_count();
    opts->limits = kiln_limits_with_defaults(&opts->limits);
}

static bool check_options(kiln_context *ctx, const kiln_draw_opts *opts)
{
    const struct {
        const char *name;
        const double *values;
        size_t count;
        double min, max;
    } ranges[] = {
        {"rotation", opts->rotation, 3, -DBL_MAX, DBL_MAX},
        {"position", opts->position, 3, -DBL_MAX, DBL_MAX},
        {"light", opts->light, 3, -DBL_MAX, DBL_MAX},
        {"zoom", &opts->zoom, 1, 0.001, 10000},
        {"field of view", &opts->field_of_view, 1, 1, 179},
        {"crease angle", &opts->crease_angle, 1, 1, 179},
        {"line width", &opts->line_width, 1, 0.01, 100},
        {"effort", &opts->effort, 1, 0.001, 10000},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(ranges); i++) {
        for (size_t k = 0; k < ranges[i].count; k++) {
            double value = ranges[i].values[k];
            if (!(value >= ranges[i].min && value <= ranges[i].max)) {
                return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                                 "the drawing's %s is %g, but must be from %g to %g",
                                 ranges[i].name, value, ranges[i].min, ranges[i].max);
            }
        }
    }
    return true;
}

static void start_context(kiln_context *ctx, kiln_drawing *drawing)
{
    kiln_context_start(ctx, drawing->opts.name, drawing->opts.limits, &drawing->budget);
    ctx->jobs = drawing->opts.jobs;
    ctx->progress = drawing->opts.progress;
    ctx->cancel = drawing->opts.cancel;
}

static bool choose_camera(kiln_context *ctx, kiln_drawing *drawing, const kiln_pose *pose)
{
    kiln_draw_opts *opts = &drawing->opts;
    kiln_vector_scene *scene = &drawing->scene;
    uint32_t node = KILN_NONE;
    if (!opts->camera) {
        scene->camera = kiln_frame_model(&scene->model, opts);
        return true;
    }
    if (opts->frames > 1) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "a turntable cannot be drawn through a camera of the scene");
    }
    if (!kiln_find_camera_node(ctx, pose->scene, opts->camera, &node)) {
        return false;
    }
    const kiln_camera *lens = &pose->scene->cameras[pose->scene->nodes[node].camera];
    scene->camera = kiln_use_camera(&scene->model, opts, lens, &pose->world[node]);
    return true;
}

static bool prepare(kiln_context *ctx, kiln_drawing *drawing, const kiln_pose *pose)
{
    kiln_draw_opts *opts = &drawing->opts;
    kiln_vector_scene *scene = &drawing->scene;
    static const float grey[] = {0.8543058F, 0.8543058F, 0.8543058F}; /* 0.7 in linear light */
    const float *color = opts->grey && !opts->color ? grey : opts->color;
    opts->name = kiln_span_copy(&ctx->scratch, kiln_span_of(opts->name));
    if (!opts->name || !check_options(ctx, opts) ||
        !kiln_flatten_scene(ctx, pose, color, &scene->model)) {
        return false;
    }
    if (opts->edges != KILN_EDGES_NONE &&
        !kiln_find_edges(&ctx->scratch, &scene->model, &scene->edges)) {
        return false;
    }
    if (!choose_camera(ctx, drawing, pose)) {
        return false;
    }
    for (size_t i = 0; opts->warn && i < ctx->warnings.count; i++) {
        opts->warn(opts->warn_user, &ctx->warnings.items[i].warning);
    }
    return kiln_arena_adopt(&drawing->arena, &ctx->scratch);
}

kiln_drawing *kiln_drawing_create(const kiln_pose *pose, const kiln_draw_opts *opts,
                                  kiln_error *err)
{
    kiln_drawing *drawing = calloc(1, sizeof *drawing);
    if (!drawing) {
        kiln_report_no_memory("<scene>", kiln_limits_with_defaults(NULL).memory, err);
        return NULL;
    }
    drawing->opts = opts ? *opts : (kiln_draw_opts){0};
    fill_defaults(drawing);
    drawing->budget.limit = drawing->opts.limits.memory;
    drawing->arena.budget = drawing->text_arena.budget = &drawing->budget;

    kiln_context ctx;
    start_context(&ctx, drawing);
    if (!kiln_context_finish(&ctx, prepare(&ctx, drawing, pose), err)) {
        kiln_drawing_free(drawing);
        return NULL;
    }
    return drawing;
}

static bool write_frame(kiln_context *ctx, const kiln_drawing *drawing, uint32_t frame,
                        kiln_buffer *text)
{
    if (frame >= drawing->opts.frames) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the drawing has no frame %u; it has %u, counted from 0", frame,
                         drawing->opts.frames);
    }
    kiln_shape_list list;
    if (!kiln_find_visible_shapes(ctx, &ctx->scratch, &drawing->scene, frame, &list)) {
        return false;
    }
    if (drawing->opts.format == KILN_DRAW_JGRAPH) {
        kiln_write_jgraph(text, &list);
    } else {
        kiln_write_svg(text, &list);
    }
    kiln_put_char(text, '\0');
    return !text->failed;
}

const char *kiln_draw_frame(kiln_drawing *drawing, uint32_t frame, kiln_error *err)
{
    kiln_arena_free(&drawing->text_arena);
    kiln_buffer text = {.arena = &drawing->text_arena};
    kiln_context ctx;
    start_context(&ctx, drawing);
    bool ok = kiln_context_finish(&ctx, write_frame(&ctx, drawing, frame, &text), err);
    return ok ? kiln_buffer_span(&text).data : NULL;
}

void kiln_drawing_free(kiln_drawing *drawing)
{
    if (drawing) {
        kiln_arena_free(&drawing->text_arena);
        kiln_arena_free(&drawing->arena);
        free(drawing);
    }
}
