#include "base/os/os.h"
#include "base/span.h"
#include "base/suggest.h"
#include "commands.h"
#include "common/formats.h"
#include "common/job.h"
#include "common/textures.h"

typedef struct convert_settings {
    settings common;
    double time; /* negative: not given */
    bool triangulate;
} convert_settings;

static const char *set_time(const char *value, void *field)
{
    return set_number(value, field) || *(double *)field < 0 ? "seconds, from 0 up" : NULL;
}

static const option_spec OPTIONS[] = {
    {"--time", 0, FOR_CONVERT, "SECONDS", set_time, offsetof(convert_settings, time),
     "STL and PLY: write the pose at this time of the first clip kept"},
    {"--triangulate", 0, FOR_CONVERT, NULL, set_flag, offsetof(convert_settings, triangulate),
     "FBX, OBJ and PLY: write triangles, not the input's polygons"},
    {"--separate-clips", 0, FOR_CONVERT, NULL, set_flag,
     offsetof(convert_settings, common.save.separate_clips),
     "FBX: write each clip to a file of its own, OUT@CLIP.fbx"},
    {0},
};

static int refuse_format(const command *self, const settings *given)
{
    kiln_suggestion best = {.typed = given->format
                                         ? given->format
                                         : kiln_path_extension(kiln_span_of(given->output)).data};
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_format_name(format); format++) {
        if (is_writable(format)) {
            kiln_offer(&best, kiln_format_name(format));
        }
    }
    if (given->format) {
        return usage_error(self, "\"%s\" is no format that can be written%s", given->format,
                           best.text);
    }
    return usage_error(self, "the extension of \"%s\" is no format that can be written%s",
                       given->output, *best.text ? best.text : "; name one with --to");
}

int choose_output_format(const command *self, const settings *given, kiln_format *format)
{
    bool is_stream = strcmp(given->output, "-") == 0;
    *format = is_stream ? KILN_FORMAT_GLB : kiln_format_from_path(given->output);
    *format = given->format ? kiln_format_from_name(given->format) : *format;
    if (!is_writable(*format)) {
        return refuse_format(self, given);
    }
    const kiln_format_info *info = kiln_get_format_info(*format);
    if ((given->save.quantize || given->save.compress) && !info->can_quantize) {
        const char *option = given->save.quantize ? "--quantize" : "--compress";
        return usage_error(self, "%s needs glb or gltf as the output, not %s",
                           given->save.web ? "--web" : option, kiln_format_name(*format));
    }
    if (is_stream && info->binary && kiln_os_is_terminal(stdout)) {
        return usage_error(self, "%s is binary, and standard output is a terminal",
                           kiln_format_name(*format));
    }
    return 0;
}

static int check_usage(const command *self, const settings *given, kiln_format *format)
{
    const word_list *inputs = &given->inputs;
    if (!inputs->count) {
        return usage_error(self, "convert needs an input file");
    }
    if (!given->output) {
        return usage_error(self, "convert needs -o and an output file, as in \"-o %s\"",
                           inputs->count > 1 ? inputs->words[inputs->count - 1] : "model.glb");
    }
    return choose_output_format(self, given, format);
}

static bool convert(job *self, kiln_format format)
{
    kiln_scene **scene = self->inputs.scenes;
    if (!merge_inputs(&self->inputs, self->given)) {
        return false;
    }
    note_source_sizes(*scene, self->given, &self->sizes);
    if (!check_patterns(&self->editor, scene, 1) || !edit_motion(&self->editor, *scene) ||
        !edit_list(&self->editor, *scene)) {
        return false;
    }
    return compress_textures(*scene, self->given, format, &self->ctx.error) &&
           shrink(*scene, self->given, &self->sizes, &self->ctx.error) &&
           save_scene(self, *scene, format);
}

/* A scene file refers to its models, so it cannot hold changes to them. */
static bool edits_models(const settings *given)
{
    const clip_settings *clip = given->clip;
    size_t patterns = clip->clips.count + clip->renamings.count + clip->splits.count +
                      clip->trims.count + clip->speeds.count + clip->looped.count +
                      clip->mirrored.count + clip->reversed.count;
    bool edits_clips = patterns || clip->fps > 0 || clip->tolerance > 0 || clip->root_motion;
    bool merges = given->inputs.count > 1 || given->input->clip_files.count;
    bool edits_meshes = given->shrink->optimize || given->shrink->simplify > 0 ||
                        given->load.scale != 0 || given->load.up;
    return edits_clips || merges || edits_meshes;
}

static int run_convert(const command *self, settings *given)
{
    kiln_format format = KILN_FORMAT_UNKNOWN;
    int status = check_usage(self, given, &format);
    if (status) {
        return status;
    }
    const kiln_format_info *info = kiln_get_format_info(format);
    if (format == KILN_FORMAT_SCENE && edits_models(given)) {
        return usage_error(self,
                           "a scene file refers to its models, so it cannot be merged, scaled "
                           "or edited; convert to glb for that");
    }
    if (given->save.separate_clips && format != KILN_FORMAT_FBX) {
        return usage_error(self, "--separate-clips needs fbx as the output, not %s", info->name);
    }
    const convert_settings *own = (const convert_settings *)given;
    double time = own->time;
    if (time >= 0 && !info->holds_pose) {
        return usage_error(self, "--time needs stl or ply as the output, not %s", info->name);
    }
    given->save.posed = info->holds_pose && (time >= 0 || given->clip->clips.count);
    given->save.time = time >= 0 ? time : 0;
    if (info->keeps_space) {
        keep_own_space(given);
    }
    given->load.normals |= info->needs_normals;
    given->load.keep_polygons = info->has_polygons && !own->triangulate;
    given->load.keep_runtime = format == KILN_FORMAT_SCENE;
    return run_job(given, convert, format);
}

const command convert_command = {
    .name = "convert",
    .mask = FOR_CONVERT,
    .arguments = "IN... -o OUT",
    .summary = "write a model, with clips from other files, in another format",
    .description = "Converts a model, to metres and +Y up unless the output is raw. A later input "
                   "adds its clips\n"
                   "to the skeleton, or is added whole if its joints do not match. IN may be - for "
                   "standard input.",
    .lists_formats = true,
    .examples = "  meshkiln convert hero.dae -o hero.glb\n"
                "  meshkiln convert hero.fbx clips/*.fbx -o hero.glb --root-motion in-place\n"
                "  meshkiln convert scan.obj -o scan.glb --up z --scale 0.001 --normals\n"
                "  meshkiln convert hero.dae -o walk.bin --to raw-anim --clip walk\n",
    .run = run_convert,
    .options = OPTIONS,
    .defaults = &(const convert_settings){.time = -1},
    .settings_size = sizeof(convert_settings),
};
