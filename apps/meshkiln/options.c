#include "options.h"

#include "base/encoding.h"
#include "base/numbers.h"
#include "clip_edits.h"
#include "suggest.h"

#include <math.h>
#include <stdlib.h>

/* Stores a value in a field of the settings, or returns what would have been right. */
typedef const char *value_parser(const char *value, void *field);

typedef struct option {
    const char *name;
    char letter;
    unsigned commands;
    const char *value; /* its name in the help; NULL for a switch */
    value_parser *parse;
    size_t field;
    const char *help;
} option;

static const char *set_flag(const char *value, void *field)
{
    (void)value;
    *(bool *)field = true;
    return NULL;
}

static const char *set_text(const char *value, void *field)
{
    *(const char **)field = value;
    return *value ? NULL : "a name";
}

static const char *add_word(const char *value, void *field)
{
    word_list *list = field;
    list->words[list->count++] = value;
    return NULL;
}

static const char *add_renaming(const char *value, void *field)
{
    const char *sign = strrchr(value, '=');
    return sign && sign[1] ? add_word(value, field) : "a clip's name, = and its new name";
}

static const char *add_trim(const char *value, void *field)
{
    return parse_trim(value, &(kiln_span){0}, (double[2]){0})
               ? add_word(value, field)
               : "a start and a later end in seconds, as in 0.5:2 or walk=0.5:";
}

static const char *set_root_motion(const char *value, void *field)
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

static const char *set_count(const char *value, void *field)
{
    int64_t count = 0;
    if (!kiln_word_to_integer(kiln_span_of(value), &count) || count < 1 || count >= UINT32_MAX) {
        return "a whole number from 1 up";
    }
    *(uint32_t *)field = (uint32_t)count;
    return NULL;
}

static const char *set_positive(const char *value, void *field)
{
    double *number = field;
    bool had_comma = false;
    bool ok = kiln_word_to_double(kiln_span_of(value), number, &had_comma) && !had_comma;
    return ok && *number > 0 && isfinite(*number) ? NULL : "a number above 0, such as 0.01";
}

static const char *set_tolerance(const char *value, void *field)
{
    return !set_positive(value, field) || (*value == '0' && *(double *)field == 0)
               ? NULL
               : "millimetres, such as 0.5";
}

static const char *set_axis(const char *value, void *field)
{
    static const char *const names[] = {"x +x", "y +y", "z +z", "-x", "-y", "-z"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_is_among(kiln_span_of(value), names[i])) {
            *(kiln_axis *)field = (kiln_axis)(KILN_AXIS_X + i);
            return NULL;
        }
    }
    return "x, y, z, -x, -y or -z";
}

static const char *set_limit(const char *value, void *field)
{
    kiln_limits *limits = field;
    uint32_t mebibytes = 0;
    const char *const names[] = {"memory", "depth", "nodes", "keys", "pixels"};
    uint32_t *const fields[] = {&mebibytes, &limits->depth, &limits->nodes, &limits->keys,
                                &limits->pixels};
    kiln_span rest = kiln_span_of(value);
    kiln_span name = kiln_take_until(&rest, '=');
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_span_is(name, names[i]) && !set_count(rest.data, fields[i])) {
            limits->memory = mebibytes ? (size_t)mebibytes << 20 : limits->memory;
            return NULL;
        }
    }
    return "memory (in MiB), depth, nodes, keys or pixels, then = and a number";
}

#define FIELD(name) offsetof(settings, name)

static const option OPTIONS[] = {
    {"--output", 'o', FOR_CLIPS, "FILE", set_text, FIELD(output),
     "where to write; - is standard output"},
    {"--to", 0, FOR_CONVERT, "FORMAT", set_text, FIELD(format),
     "the output's format, if its extension does not tell"},
    {"--map", 0, FOR_MODELS, "FILE", set_text, FIELD(map),
     "lines of \"CLIP'S JOINT = MODEL'S JOINT\" for later inputs"},
    {"--clip", 0, FOR_CLIPS, "PATTERN", add_word, FIELD(clips),
     "keep only these clips; may be repeated, like the next three"},
    {"--rename", 0, FOR_CLIPS, "OLD=NEW", add_renaming, FIELD(renamings), "rename a clip"},
    {"--trim", 0, FOR_CLIPS, "[PATTERN=]A:B", add_trim, FIELD(trims),
     "keep the part from A to B seconds"},
    {"--reverse", 0, FOR_CLIPS, "PATTERN", add_word, FIELD(reversed),
     "add reversed copies, called \"NAME reverse\""},
    {"--fps", 0, FOR_CLIPS, "RATE", set_positive, FIELD(fps),
     "resample clips at this many keys a second"},
    {"--root-motion", 0, FOR_CLIPS, "MODE", set_root_motion, FIELD(root_motion),
     "keep, in-place, or root to move the travel to a new joint"},
    {"--tolerance", 0, FOR_CLIPS, "MM", set_tolerance, FIELD(tolerance),
     "drop keys while no joint strays further than this"},
    {"--json", 0, FOR_INFO, NULL, set_flag, FIELD(json), "print JSON"},
    {"--keep-units", 0, FOR_LOADING, NULL, set_flag, FIELD(load.keep_units),
     "do not convert to metres"},
    {"--keep-axes", 0, FOR_LOADING, NULL, set_flag, FIELD(load.keep_axes),
     "do not convert to +Y up"},
    {"--scale", 0, FOR_LOADING, "FACTOR", set_positive, FIELD(load.scale), "multiply every length"},
    {"--up", 0, FOR_LOADING, "AXIS", set_axis, FIELD(load.up),
     "the input's real up axis: x, y, z, -x, -y or -z"},
    {"--normals", 0, FOR_MODELS, NULL, set_flag, FIELD(load.normals),
     "compute the normals that the input lacks"},
    {"--max-weights", 0, FOR_MODELS, "N", set_count, FIELD(load.max_weights),
     "keep a vertex's N strongest joints"},
    {"--drop-hidden", 0, FOR_MODELS, NULL, set_flag, FIELD(load.drop_hidden),
     "remove hidden nodes"},
    {"--texture-path", 0, FOR_MODELS, "DIR", add_word, FIELD(texture_paths),
     "also look for textures here; may be repeated"},
    {"--confine", 0, FOR_LOADING, "DIR", set_text, FIELD(load.confine),
     "read nothing outside this folder"},
    {"--limit", 0, FOR_LOADING, "NAME=N", set_limit, FIELD(load.limits),
     "change a limit: memory (MiB), depth, nodes, keys, pixels"},
    {"--strict", 0, FOR_LOADING, NULL, set_flag, FIELD(strict), "fail on any warning"},
    {"--jobs", 'j', FOR_LOADING, "N", set_count, FIELD(load.jobs),
     "threads to use; one per core by default"},
    {"--help", 'h', FOR_LOADING, NULL, set_flag, FIELD(help), "print this"},
};

int usage_error(const command *self, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kiln_make_printable(text);
    fprintf(stderr, "meshkiln: %s\nSee \"meshkiln %s%s--help\".\n", text, self ? self->name : "",
            self ? " " : "");
    return EXIT_USAGE;
}

void print_help(const command *self)
{
    printf("Usage: meshkiln %s %s [OPTION]...\n\n%s\n\nOptions:\n", self->name, self->arguments,
           self->description);
    for (const option *o = OPTIONS; o < OPTIONS + KILN_COUNT_OF(OPTIONS); o++) {
        if (o->commands & self->mask) {
            char names[64];
            const char letter[] = {'-', o->letter, ',', '\0'};
            snprintf(names, sizeof names, "%s %s", o->name, o->value ? o->value : "");
            printf("  %3s %-20s %s\n", o->letter ? letter : "", names, o->help);
        }
    }
    printf("\nExamples:\n%s", self->examples);
}

/* Sets `*value` if the word holds one, as "--name=value" and "-ovalue" do. */
static const option *find_option(const command *self, const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    for (const option *o = OPTIONS; o < OPTIONS + KILN_COUNT_OF(OPTIONS); o++) {
        if (!(o->commands & self->mask)) {
            continue;
        }
        if (kiln_span_is((kiln_span){word, length}, o->name)) {
            *value = word[length] ? word + length + 1 : NULL;
            return o;
        }
        if (word[1] == o->letter && (!word[2] || (o->value && strcmp(word, o->name + 1) != 0))) {
            *value = word[2] ? word + 2 : NULL;
            return o;
        }
    }
    return NULL;
}

static int refuse_option(const command *self, const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    suggestion best = {.typed = name};
    for (const option *o = OPTIONS; o < OPTIONS + KILN_COUNT_OF(OPTIONS); o++) {
        if (o->commands & self->mask) {
            offer(&best, o->name);
        }
    }
    return usage_error(self, "%s has no option \"%s\"%s", self->name, name, best.text);
}

int parse_arguments(const command *self, char **arguments, size_t count, settings *out)
{
    word_list *const lists[] = {&out->inputs,    &out->texture_paths, &out->clips,
                                &out->renamings, &out->trims,         &out->reversed};
    const char **room = calloc(KILN_COUNT_OF(lists) * count + 1, sizeof *room);
    *out = (settings){0};
    if (!room) {
        fputs("meshkiln: out of memory\n", stderr);
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(lists); i++) {
        lists[i]->words = room + i * count;
    }
    bool takes_options = true;
    for (size_t i = 0; i < count; i++) {
        const char *word = arguments[i];
        if (!takes_options || word[0] != '-' || !word[1]) {
            add_word(word, &out->inputs);
            continue;
        }
        if (strcmp(word, "--") == 0) {
            takes_options = false;
            continue;
        }
        const char *value = NULL;
        const option *found = find_option(self, word, &value);
        if (!found) {
            return refuse_option(self, word);
        }
        value = !value && found->value && i + 1 < count ? arguments[++i] : value;
        if (!value != !found->value) {
            return usage_error(self, "%s takes %s", found->name, value ? "no value" : "a value");
        }
        const char *wanted = found->parse(value, (char *)out + found->field);
        if (wanted) {
            return usage_error(self, "%s was given \"%s\", but takes %s", found->name, value,
                               wanted);
        }
    }
    out->load.texture_paths = out->texture_paths.words;
    out->load.texture_path_count = out->texture_paths.count;
    return 0;
}

void free_settings(settings *given)
{
    free((void *)given->inputs.words);
}
