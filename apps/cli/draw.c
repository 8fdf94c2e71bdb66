#include "base/output.h"
#include "commands.h"
#include "common/job.h"
#include "common/picture.h"

#include <meshkiln/draw.h>

#include <math.h>

enum { MAX_FRAMES = 3600 };

typedef struct draw_settings {
    settings common;
    kiln_draw_opts picture;
    double rotation[3];  /* the first is NaN if it was not given */
    float background[4]; /* likewise */
    float color[4];      /* likewise */
    const char *clip;
    double time; /* NaN if it was not given */
} draw_settings;

static const char *set_direction(const char *value, void *field)
{
    const double *xyz = field;
    return !set_triple(value, field) && (xyz[0] != 0 || xyz[1] != 0 || xyz[2] != 0)
               ? NULL
               : "a direction of three numbers, such as -1,2,2";
}

static bool set_between(const char *value, double *field, double min, double max)
{
    return !set_number(value, field) && *field >= min && *field <= max;
}

static const char *set_factor(const char *value, void *field)
{
    return set_between(value, field, 0.001, 10000) ? NULL : "a factor from 0.001 to 10000";
}

static const char *set_angle(const char *value, void *field)
{
    return set_between(value, field, 1, 179) ? NULL : "degrees from 1 to 179";
}

static const char *set_line_width(const char *value, void *field)
{
    return set_between(value, field, 0.01, 100) ? NULL : "pixels from 0.01 to 100";
}

static const char *set_frames(const char *value, void *field)
{
    return !set_count(value, field) && *(uint32_t *)field <= MAX_FRAMES
               ? NULL
               : "a whole number from 1 to 3600";
}

static const char *set_edges(const char *value, void *field)
{
    static const char *const names[] = {[KILN_EDGES_CREASES] = "creases outlines",
                                        [KILN_EDGES_NONE] = "none",
                                        [KILN_EDGES_ALL] = "all"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_is_among(kiln_span_of(value), names[i])) {
            *(kiln_edge_mode *)field = (kiln_edge_mode)i;
            return NULL;
        }
    }
    return "none, creases or all";
}

#define FIELD(name) offsetof(draw_settings, name)

static const option_spec OPTIONS[] = {
    {"--to", 0, FOR_PICTURES, "FORMAT", set_text, FIELD(common.format),
     "svg or jgr, if the output's extension does not tell"},
    {"--size", 0, FOR_PICTURES, "WxH", set_size, FIELD(picture.size),
     "in pixels, at 96 to the inch; 800x800 by default"},
    {"--rotate", 0, FOR_PICTURES, "X,Y,Z", set_triple, FIELD(rotation),
     "rotate the model, in degrees; 0,0,0 is the front, and 18,-30,0 the default"},
    {"--position", 0, FOR_PICTURES, "X,Y,Z", set_triple, FIELD(picture.position),
     "move the framed model right, up and nearer, in its own units"},
    {"--zoom", 0, FOR_PICTURES, "FACTOR", set_factor, FIELD(picture.zoom),
     "magnify the picture; at 1 the model just fits"},
    {"--fov", 0, FOR_PICTURES, "DEGREES", set_angle, FIELD(picture.field_of_view),
     "the strength of the perspective; 30 by default"},
    {"--orthographic", 0, FOR_PICTURES, NULL, set_flag, FIELD(picture.orthographic),
     "draw without perspective"},
    {"--light", 0, FOR_PICTURES, "X,Y,Z", set_direction, FIELD(picture.light),
     "where the light is: to the right, up, and towards the viewer"},
    {"--background", 0, FOR_PICTURES, "COLOR", set_color, FIELD(background),
     "white by default; black, grey, transparent or #RRGGBB"},
    {"--camera", 0, FOR_PICTURES, "NAME", set_text, FIELD(picture.camera),
     "look through this camera of the model, by name or number from 1"},
    {"--color", 0, FOR_PICTURES, "COLOR", set_color, FIELD(color),
     "shade every face in this colour, such as #c08040"},
    {"--grey", 0, FOR_PICTURES, NULL, set_flag, FIELD(picture.grey),
     "shade in grey, without the materials' colours"},
    {"--flat", 0, FOR_PICTURES, NULL, set_flag, FIELD(picture.flat),
     "give a textured face one colour, for a smaller file"},
    {"--edges", 0, FOR_PICTURES, "MODE", set_edges, FIELD(picture.edges),
     "none, creases (with outlines; the default) or all"},
    {"--crease", 0, FOR_PICTURES, "DEGREES", set_angle, FIELD(picture.crease_angle),
     "the smallest angle that is a crease; 40 by default"},
    {"--line-width", 0, FOR_PICTURES, "PIXELS", set_line_width, FIELD(picture.line_width),
     "of edges and lines; 1 by default"},
    {"--clip", 0, FOR_PICTURES, "NAME", set_text, FIELD(clip), "take the pose from this clip"},
    {"--time", 0, FOR_PICTURES, "SECONDS", set_number, FIELD(time),
     "the time in that clip, or in the first one"},
    {"--frames", 0, FOR_PICTURES, "N", set_frames, FIELD(picture.frames),
     "write a turntable as numbered files; ### in OUT places the number"},
    {"--effort", 0, FOR_PICTURES, "FACTOR", set_factor, FIELD(picture.effort),
     "multiply the limit on hidden-surface removal"},
    {0},
};

static bool sample_pose(kiln_context *ctx, const draw_settings *given, kiln_pose *pose)
{
    bool has_time = !isnan(given->time);
    uint32_t clip = has_time && pose->scene->clip_count ? 0 : KILN_NONE;
    if (given->clip && !find_clip(ctx, pose->scene, given->clip, &clip)) {
        return false;
    }
    if (has_time && clip == KILN_NONE && !is_scene_file(pose->scene)) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "has no animation, so --time changes nothing");
    }
    kiln_pose_sample(pose, clip, has_time ? given->time : 0);
    return true;
}

static bool begin_frame(kiln_output *out, const draw_settings *given, uint32_t frame)
{
    if (!given->picture.frames) {
        return kiln_output_begin(out, NULL, 0);
    }
    const char *path = frame_path(&out->ctx->scratch, out->path, frame + 1);
    return path && kiln_output_begin(out, kiln_path_file_name(kiln_span_of(path)).data, 0);
}

static bool write_frames(job *self, const draw_settings *given, kiln_drawing *drawing)
{
    kiln_context *ctx = &self->ctx;
    kiln_output out = {.ctx = ctx, .path = given->common.output};
    if (strcmp(out.path, "-") == 0) {
        out = (kiln_output){.ctx = ctx, .stream = stdout};
        ctx->name = "<stdout>";
    }
    bool ok = kiln_protect_inputs(&out, self->inputs.scenes[0]);
    for (uint32_t frame = 0; ok && (frame == 0 || frame < given->picture.frames); frame++) {
        const char *text =
            begin_frame(&out, given, frame) ? kiln_draw_frame(drawing, frame, &ctx->error) : NULL;
        ok = text && kiln_output_write(&out, text, strlen(text)) && kiln_output_end(&out);
    }
    ok = ok && kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}

/* Adds a warning of the drawing to the job's own, so that --strict counts it. */
static void collect_warning(void *ctx, const kiln_warning *warning)
{
    kiln_warn_about(ctx, warning->kind, kiln_in_file(warning->place), warning->text, warning->count,
                    "%s", warning->text);
}

static kiln_drawing *create_drawing(kiln_context *ctx, const draw_settings *given,
                                    const kiln_scene *scene)
{
    kiln_draw_opts opts = given->picture;
    opts.name = ctx->name;
    opts.rotation = isnan(given->rotation[0]) ? NULL : given->rotation;
    opts.background = isnan(given->background[0]) ? NULL : given->background;
    opts.color = isnan(given->color[0]) ? NULL : given->color;
    opts.warn = collect_warning;
    opts.warn_user = ctx;
    opts.jobs = given->common.load.jobs;
    opts.limits = ctx->limits;
    opts.progress = ctx->progress;
    kiln_drawing *drawing = NULL;
    kiln_pose *pose = kiln_pose_create(scene);
    if (pose && sample_pose(ctx, given, pose) && ctx->error.status == KILN_OK) {
        drawing = kiln_drawing_create(pose, &opts, &ctx->error);
    }
    kiln_pose_free(pose);
    return drawing;
}

static bool draw(job *self, kiln_format format)
{
    (void)format;
    const draw_settings *given = (const draw_settings *)self->given;
    if (!merge_inputs(&self->inputs, self->given) ||
        !apply_root_motion(self->given, self->inputs.scenes[0], &self->ctx.error) ||
        !accept_warnings(self, self->inputs.scenes[0])) {
        return false;
    }
    self->ctx.name = self->inputs.origins.items[0].name;
    kiln_drawing *drawing = create_drawing(&self->ctx, given, self->inputs.scenes[0]);
    bool ok = drawing && accept_own_warnings(self, 0) && write_frames(self, given, drawing);
    kiln_drawing_free(drawing);
    return ok;
}

static bool find_format(kiln_span name, kiln_draw_format *format)
{
    *format = kiln_is_among(name, "jgr jgraph") ? KILN_DRAW_JGRAPH : KILN_DRAW_SVG;
    return *format == KILN_DRAW_JGRAPH || kiln_is_among(name, "svg");
}

static int run_draw(const command *self, settings *given)
{
    draw_settings *own = (draw_settings *)given;
    if (!given->inputs.count) {
        return usage_error(self, "draw needs an input file");
    }
    if (!given->output) {
        return usage_error(self, "draw needs -o and an output file, as in \"-o model.svg\"");
    }
    const kiln_draw_opts *picture = &own->picture;
    bool moves_view = !isnan(own->rotation[0]) || picture->field_of_view != 0 ||
                      picture->orthographic || picture->position[0] != 0 ||
                      picture->position[1] != 0 || picture->position[2] != 0;
    if (picture->camera && (moves_view || picture->frames)) {
        return usage_error(self, "--camera sets the view, so --rotate, --position, --fov, "
                                 "--orthographic and --frames cannot go with it");
    }
    bool is_stream = strcmp(given->output, "-") == 0;
    if (is_stream && own->picture.frames) {
        return usage_error(self, "--frames writes numbered files, so -o cannot be -");
    }
    kiln_span implied = kiln_path_extension(kiln_span_of(is_stream ? "-.svg" : given->output));
    bool is_known =
        find_format(given->format ? kiln_span_of(given->format) : implied, &own->picture.format);
    if (!is_known && given->format) {
        return usage_error(self, "--to was given \"%s\", but takes svg or jgr", given->format);
    }
    if (!is_known) {
        return usage_error(self, "draw writes .svg or .jgr, which \"%s\" is not; %s", given->output,
                           kiln_is_among(implied, "png gif") ? "\"meshkiln render\" makes those"
                                                             : "name one with --to");
    }
    given->shown_count = 1;
    return run_job(given, draw, KILN_FORMAT_UNKNOWN);
}

static const draw_settings DEFAULTS = {
    .rotation = {NAN}, .background = {NAN}, .color = {NAN}, .time = NAN};

const command draw_command = {
    .name = "draw",
    .mask = FOR_PICTURES,
    .arguments = "IN... -o OUT.svg|.jgr",
    .summary = "draw a model as a vector picture, in SVG or jgraph",
    .description = "Frames a model and draws what can be seen of it, as flat polygons and lines. "
                   "Later inputs add\nclips or models, as in convert. IN may be - for standard "
                   "input.",
    .examples = "  meshkiln draw hero.dae -o hero.svg\n"
                "  meshkiln draw hero.fbx -o step.svg --clip walk --time 0.4 --background none\n"
                "  meshkiln draw part.obj -o top.jgr --rotate 90,0,0 --orthographic --grey\n"
                "  meshkiln draw hero.glb -o spin_##.svg --frames 24\n",
    .run = run_draw,
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
};
