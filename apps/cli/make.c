#include "base/suggest.h"
#include "commands.h"
#include "common/job.h"

typedef struct make_settings {
    settings common;
    double size;
    uint32_t segments;
} make_settings;

#define FIELD(name) offsetof(make_settings, name)

static const option_spec OPTIONS[] = {
    {"--output", 'o', FOR_MAKE, "FILE", set_text, FIELD(common.output),
     "where to write; - is standard output"},
    {"--to", 0, FOR_MAKE, "FORMAT", set_text, FIELD(common.format),
     "the output's format, if its extension does not tell"},
    {"--size", 0, FOR_MAKE, "METRES", set_positive, FIELD(size), "the width; 1 by default"},
    {"--segments", 0, FOR_MAKE, "N", set_count, FIELD(segments),
     "around a round shape (32), or along a flat one's edge (1)"},
    {"--help", 'h', FOR_MAKE, NULL, set_flag, FIELD(common.help), "print this"},
    {0},
};

static int write_shape(const command *self, const make_settings *given, kiln_shape_kind shape,
                       kiln_format format)
{
    kiln_error err;
    console screen = start_console();
    const char *output = given->common.output;
    const kiln_save_opts opts = {.format = format, .warn = print_warning, .warn_user = &screen};
    kiln_scene *scene = kiln_make_shape(shape, given->size, given->segments, &err);
    if (!scene && err.status == KILN_ERROR_INVALID) {
        return usage_error(self, "%s", err.message);
    }
    bool ok = scene && (strcmp(output, "-") == 0 ? kiln_save_stream(scene, stdout, &opts, &err)
                                                 : kiln_save_file(scene, output, &opts, &err));
    kiln_scene_free(scene);
    if (!ok) {
        print_line("%s", err.message);
    }
    return ok ? 0 : EXIT_BAD_INPUT;
}

static int run_make(const command *self, settings *common)
{
    const make_settings *given = (const make_settings *)common;
    if (common->inputs.count != 1 || !common->output) {
        return usage_error(self, "make needs one shape, then -o and an output file");
    }
    kiln_suggestion best = {.typed = common->inputs.words[0]};
    kiln_shape_kind shape = 0;
    for (; kiln_shape_name(shape) &&
           !kiln_span_is_nocase(kiln_span_of(best.typed), kiln_shape_name(shape));
         shape++) {
        kiln_offer(&best, kiln_shape_name(shape));
    }
    if (!kiln_shape_name(shape)) {
        return usage_error(self, "there is no shape \"%s\"%s", best.typed, best.text);
    }
    if (given->size < 1e-9 || given->size > 1e9) {
        return usage_error(self, "--size takes 1e-9 to 1e9 metres");
    }
    kiln_format format = KILN_FORMAT_UNKNOWN;
    int status = choose_output_format(self, common, &format);
    return status ? status : write_shape(self, given, shape, format);
}

const command make_command = {
    .name = "make",
    .mask = FOR_MAKE,
    .arguments = "SHAPE -o OUT",
    .summary = "write a cube, sphere, cylinder, cone, torus or plane",
    .description = "Writes a cube, sphere, cylinder, cone, torus or plane about the origin, with "
                   "normals and UVs.",
    .examples = "  meshkiln make sphere -o ball.glb --size 0.22 --segments 48\n",
    .run = run_make,
    .options = OPTIONS,
    .defaults = &(const make_settings){.size = 1},
    .settings_size = sizeof(make_settings),
};
