/* The rows of the clip options. clip_edits.c carries them out. */
#include "common/clip_edits.h"
#include "common/clip_patterns.h"

static const char *add_rename_option(const char *value, void *field)
{
    const char *sign = strrchr(value, '=');
    return sign && sign[1] ? add_text(value, field) : "a clip's name, = and its new name";
}

static const char *add_trim_option(const char *value, void *field)
{
    return parse_range(value, (double[2]){0})
               ? add_text(value, field)
               : "a start and a later end in seconds, as in 0.5:2 or walk=0.5:";
}

static const char *add_split_option(const char *value, void *field)
{
    return name_of_split(value).size && parse_range(range_of_split(value), (double[2]){0})
               ? add_text(value, field)
               : "a name, a start and a later end in seconds, as in walk=0.5:2";
}

static const char *add_speed_option(const char *value, void *field)
{
    return parse_speed(value) > 0 ? add_text(value, field)
                                  : "a factor above 0, as in 2 or walk=0.5";
}

static const char *set_root_motion_mode(const char *value, void *field)
{
    static const char *const names[] = {"keep", "in-place", "root"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_is_among(kiln_span_of(value), names[i])) {
            *(kiln_root_motion *)field = (kiln_root_motion)i;
            return NULL;
        }
    }
    return "keep, in-place or root";
}

static const char *set_millimetres(const char *value, void *field)
{
    return !set_positive(value, field) || (*value == '0' && *(double *)field == 0)
               ? NULL
               : "millimetres, such as 0.5";
}

static int check_options(const command *self, settings *given)
{
    if (given->clip->root_path && given->clip->root_motion == KILN_ROOT_MOTION_KEEP) {
        return usage_error(self, "--root-path needs --root-motion in-place or --root-motion root");
    }
    return 0;
}

#define FIELD(name) offsetof(clip_settings, name)

static const option_spec OPTIONS[] = {
    {"--clip", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(clips),
     "keep only these clips; may be repeated, like the next seven"},
    {"--rename", 0, FOR_CLIPS, "OLD=NEW", add_rename_option, FIELD(renamings),
     "rename clips; a * in NEW is what the * in OLD matched"},
    {"--split", 0, FOR_CLIPS, "NAME=A:B", add_split_option, FIELD(splits),
     "cut a clip into named parts; NAME=CLIP=A:B says which"},
    {"--trim", 0, FOR_CLIPS, "[PATTERN=]A:B", add_trim_option, FIELD(trims),
     "keep the part from A to B seconds"},
    {"--speed", 0, FOR_CLIPS, "[PATTERN=]FACTOR", add_speed_option, FIELD(speeds),
     "play this many times as fast"},
    {"--loop", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(looped),
     "blend the ends, to loop without a jump"},
    {"--mirror", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(mirrored),
     "add copies with left for right, called \"NAME mirror\""},
    {"--reverse", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(reversed),
     "add reversed copies, called \"NAME reverse\""},
    {"--fps", 0, FOR_CLIPS, "RATE", set_positive, FIELD(fps),
     "resample clips at this many keys a second"},
    {"--root-motion", 0, FOR_CLIPS | FOR_PICTURES, "MODE", set_root_motion_mode, FIELD(root_motion),
     "keep, in-place, or root to move the travel to a new joint"},
    {"--root-path", 0, FOR_CLIPS | FOR_PICTURES, NULL, set_flag, FIELD(root_path),
     "let --root-motion follow the curved path and the facing"},
    {"--tolerance", 0, FOR_CLIPS, "MM", set_millimetres, FIELD(tolerance),
     "drop keys while no joint moves further than this"},
    {0},
};

const option_group clip_options = {
    .options = OPTIONS, .settings_size = sizeof(clip_settings), .finish = check_options};
