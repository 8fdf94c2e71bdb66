#include "render_command.h"

#include "base/os/os.h"
#include "video.h"

#include <math.h>

enum { MAX_EXPOSURE = 60 };

#define FIELD(name) offsetof(render_settings, name)

static const option_spec OPTIONS[] = {
    {"--size", 0, FOR_PICTURES, "WxH", set_size, FIELD(size),
     "in pixels; 512x512, an Overkill project's, or 256x256 on a sheet"},
    {"--background", 0, FOR_PICTURES, "COLOUR", set_color, FIELD(background),
     "white, black, grey, transparent or #RRGGBB"},
    {"--clip", 0, FOR_PICTURES, "NAME", set_text, FIELD(clip), "the clip to show"},
    {"--time", 0, FOR_PICTURES, "SECONDS", set_number, FIELD(time),
     "hold the clip or the scene at this time"},
    {"--camera", 0, FOR_PICTURES, "NAME", set_text, FIELD(camera),
     "look through one of the file's cameras, by name or number"},
    {"--rotate", 0, FOR_PICTURES, "X,Y,Z", set_triple, FIELD(rotate),
     "rotate the model, in degrees from its front view"},
    {"--zoom", 0, FOR_PICTURES, "FACTOR", set_positive, FIELD(zoom),
     "enlarge the picture about its middle"},
    {"--scene-lights", 0, FOR_PICTURES, NULL, set_flag, FIELD(scene_lights),
     "light it with the file's own lights"},
    {"--environment", 0, FOR_PICTURES, "FILE", set_text, FIELD(environment),
     "light it with this panorama: Radiance HDR, or any image"},
    {"--exposure", 0, FOR_PICTURES, "EV", set_number, FIELD(exposure),
     "brighten it by this many stops, or darken it if negative"},
    {"--ground", 0, FOR_PICTURES, NULL, set_flag, FIELD(ground),
     "add a soft shadow under it; the default for a model in the studio"},
    {"--no-ground", 0, FOR_PICTURES, NULL, set_flag, FIELD(no_ground), "leave that shadow out"},
    {"--turntable", 0, FOR_PICTURES, NULL, set_flag, FIELD(turntable), "spin the model once"},
    {"--fps", 0, FOR_PICTURES, "RATE", set_positive, FIELD(fps),
     "frames a second; 25, or 30 in a video"},
    {"--frames", 0, FOR_PICTURES, "N", set_count, FIELD(frames),
     "how many frames the clip or the spin gets"},
    {"--sheet", 0, FOR_PICTURES, NULL, set_flag, FIELD(sheet),
     "a labelled picture of each file, or of one file's every clip"},
    {0},
};

bool is_gif(const render_settings *given)
{
    return kiln_span_is_nocase(kiln_path_extension(kiln_span_of(given->common.output)), "gif");
}

bool is_animated(const render_settings *given)
{
    if (is_gif(given) || is_video_path(given->common.output) || given->turntable ||
        given->fps > 0 || given->frames) {
        return true;
    }
    const char *name = kiln_path_file_name(kiln_span_of(given->common.output)).data;
    return !given->sheet && strchr(name, '#');
}

bool wants_all_clips(const render_settings *given)
{
    return given->sheet && given->clip && strcmp(given->clip, "*") == 0;
}

static int run_render(const command *self, settings *common)
{
    const render_settings *given = (const render_settings *)common;
    if (!common->inputs.count || !common->output) {
        return usage_error(
            self, "render needs an input file, then -o and an output file, as in \"-o model.png\"");
    }
    bool is_stream = strcmp(common->output, "-") == 0;
    if (!is_stream && !is_video_path(common->output) &&
        !kiln_is_among(kiln_path_extension(kiln_span_of(common->output)), "png gif")) {
        return usage_error(self,
                           "the output must end in .mp4, .webm, .png or .gif; \"%s\" does not",
                           common->output);
    }
    if (is_stream && (is_animated(given) || kiln_os_is_terminal(stdout))) {
        return usage_error(self, "standard output takes one PNG, and must not be a terminal");
    }
    if (given->sheet && is_animated(given)) {
        return usage_error(self, "a sheet is one PNG, and does not move");
    }
    if (given->ground && given->no_ground) {
        return usage_error(self, "--ground and --no-ground contradict each other");
    }
    if (fabs(given->exposure) > MAX_EXPOSURE) {
        return usage_error(self, "--exposure is in stops, from -%d to %d", MAX_EXPOSURE,
                           MAX_EXPOSURE);
    }
    common->load.normals = true;
    common->shown_count = given->sheet && !wants_all_clips(given) ? SIZE_MAX : 1;
    return run_job(common, render_pictures, KILN_FORMAT_UNKNOWN);
}

const command render_command = {
    .name = "render",
    .mask = FOR_PICTURES,
    .arguments = "IN... -o OUT.png|gif|mp4|webm",
    .description = "Renders a model, framed and lit, with no display. Later inputs add clips or "
                   "models, as in convert.\n"
                   "A GIF plays the clip, or spins a model that has none. With --turntable, --fps "
                   "or --frames, a PNG\n"
                   "becomes numbered frames; a run of # in its name places the number.\n"
                   "A video is made like a GIF, with a scene's sound, and needs ffmpeg.",
    .examples = "  meshkiln render hero.fbx -o hero.png\n"
                "  meshkiln render hero.fbx walk.fbx --clip walk -o walk.gif\n"
                "  meshkiln render scene.yaml --time 2.5 -o scene.png\n"
                "  meshkiln render props/*.glb --sheet -o props.png\n"
                "  meshkiln render hero.fbx clips/*.fbx --sheet --clip '*' -o clips.png\n",
    .run = run_render,
    .options = OPTIONS,
    .defaults =
        &(const render_settings){.background = {NAN}, .time = NAN, .rotate = {NAN}, .zoom = 1},
    .settings_size = sizeof(render_settings),
};
