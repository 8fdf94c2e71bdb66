#include "base/os.h"
#include "base/span.h"
#include "commands.h"
#include "console.h"
#include "formats/format.h"
#include "suggest.h"

static bool can_write(kiln_format format)
{
    return format && kiln_format_entry_of(format)->write;
}

static int refuse_format(const command *self, const settings *given)
{
    suggestion best = {.typed = given->format
                                    ? given->format
                                    : kiln_path_extension(kiln_span_of(given->output)).data};
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_format_name(format); format++) {
        if (can_write(format)) {
            offer(&best, kiln_format_name(format));
        }
    }
    if (given->format) {
        return usage_error(self, "\"%s\" is no format that can be written%s", given->format,
                           best.text);
    }
    return usage_error(self, "the extension of \"%s\" is no format that can be written%s",
                       given->output, *best.text ? best.text : "; name one with --to");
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
    if (inputs->count > 1) {
        return usage_error(self, "convert takes one input file, but was given %zu", inputs->count);
    }
    bool is_stream = strcmp(given->output, "-") == 0;
    *format = is_stream ? KILN_FORMAT_GLB : kiln_format_from_path(given->output);
    *format = given->format ? kiln_format_from_name(given->format) : *format;
    if (!can_write(*format)) {
        return refuse_format(self, given);
    }
    bool is_binary =
        kiln_is_among(kiln_span_of(kiln_format_name(*format)), "glb raw raw-skin raw-anim");
    if (is_stream && is_binary && kiln_os_is_terminal(stdout)) {
        return usage_error(self, "%s is binary, and standard output is a terminal",
                           kiln_format_name(*format));
    }
    return 0;
}

static int run_convert(const command *self, settings *given)
{
    kiln_format format = KILN_FORMAT_UNKNOWN;
    int status = check_usage(self, given, &format);
    if (status) {
        return status;
    }
    if (kiln_span_starts(kiln_span_of(kiln_format_name(format)), "raw")) {
        given->load.keep_units = given->load.normals = true;
        given->load.keep_axes |= !given->load.up;
    }
    console screen = start_console();
    kiln_scene *scene = load_input(&screen, given, given->inputs.words[0]);
    if (!scene || !accept_warnings(&screen, given, scene)) {
        kiln_scene_free(scene);
        return EXIT_BAD_INPUT;
    }
    bool is_stream = strcmp(given->output, "-") == 0;
    const kiln_save_opts opts = {
        .format = format,
        .name = is_stream ? "<stdout>" : NULL,
        .clip = given->clip,
        .warn = print_warning,
        .warn_user = &screen,
        .strict = given->strict,
        .jobs = given->load.jobs,
        .limits = given->load.limits,
        .progress = progress_on(&screen),
    };
    kiln_error err;
    bool ok = is_stream ? kiln_save_stream(scene, stdout, &opts, &err)
                        : kiln_save_file(scene, given->output, &opts, &err);
    clear_progress(&screen);
    kiln_scene_free(scene);
    return ok ? 0 : print_error(&screen, &err);
}

const command convert_command = {
    .name = "convert",
    .mask = FOR_CONVERT,
    .arguments = "IN -o OUT",
    .summary = "write a model in another format",
    .description =
        "Converts a model, to metres and +Y up unless the output is raw. IN may be - for standard "
        "input.\n"
        "  Reads:  FBX, OBJ, COLLADA (.dae, .zae, .kmz)\n"
        "  Writes: glb, gltf, obj, raw, raw-text, raw-skin, raw-skin-text, raw-anim, raw-anim-text",
    .examples = "  meshkiln convert hero.dae -o hero.glb\n"
                "  meshkiln convert scan.obj -o scan.glb --up z --scale 0.001 --normals\n"
                "  meshkiln convert hero.dae -o walk.bin --to raw-anim --clip walk\n",
    .run = run_convert,
};
