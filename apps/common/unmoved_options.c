/* Groups of options that have no table in their own file yet. */
#include "common/options.h"

#define FIELD(name) offsetof(settings, name)

static const option_spec INPUT[] = {
    {"--map", 0, FOR_MODELS, "FILE", set_text, FIELD(map),
     "lines of \"CLIP'S JOINT = MODEL'S JOINT\" for later inputs"},
    {0},
};
__attribute__((weak)) const option_group input_options = {.options = INPUT};

static const option_spec CLIP[] = {
    {"--clip", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(clips),
     "keep only these clips; may be repeated, like the next three"},
    {"--rename", 0, FOR_CLIPS, "OLD=NEW", add_renaming, FIELD(renamings), "rename a clip"},
    {"--trim", 0, FOR_CLIPS, "[PATTERN=]A:B", add_trim, FIELD(trims),
     "keep the part from A to B seconds"},
    {"--reverse", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(reversed),
     "add reversed copies, called \"NAME reverse\""},
    {"--fps", 0, FOR_CLIPS, "RATE", set_positive, FIELD(fps),
     "resample clips at this many keys a second"},
    {"--root-motion", 0, FOR_CLIPS, "MODE", set_root_motion, FIELD(root_motion),
     "keep, in-place, or root to move the travel to a new joint"},
    {"--tolerance", 0, FOR_CLIPS, "MM", set_tolerance, FIELD(tolerance),
     "drop keys while no joint strays further than this"},
    {0},
};
__attribute__((weak)) const option_group clip_options = {.options = CLIP};

static const option_spec TEXTURE[] = {
    {"--texture-path", 0, FOR_MODELS | FOR_VIEW, "DIR", add_text, FIELD(texture_paths),
     "also look for textures here; may be repeated"},
    {0},
};
__attribute__((weak)) const option_group texture_options = {.options = TEXTURE};
