#include "common/options.h"

#include "base/encoding.h"
#include "base/suggest.h"
#include "common/shrink.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { LIST_COUNT = 6 };

#define FIELD(name) offsetof(settings, name)

static const option_spec OPTIONS[] = {
    {"--output", 'o', FOR_CLIPS | FOR_PICTURES, "FILE", set_text, FIELD(output),
     "where to write; - is standard output"},
    {"--to", 0, FOR_CONVERT, "FORMAT", set_text, FIELD(format),
     "the output's format, if its extension does not tell"},
    {"--map", 0, FOR_MODELS, "FILE", set_text, FIELD(map),
     "lines of \"CLIP'S JOINT = MODEL'S JOINT\" for later inputs"},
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
    {"--optimize", 0, FOR_CONVERT, NULL, set_flag, FIELD(optimize),
     "reorder for the GPU, and drop repeated and unused data"},
    {"--simplify", 0, FOR_CONVERT, "RATIO", set_ratio, FIELD(simplify),
     "keep about this part of the triangles"},
    {"--quantize", 0, FOR_CONVERT, NULL, set_flag, FIELD(quantize),
     "glTF: round vertices and keys (KHR_mesh_quantization)"},
    {"--compress", 0, FOR_CONVERT, NULL, set_flag, FIELD(compress),
     "glTF: compress the data (EXT_meshopt_compression)"},
    {"--depfile", 0, FOR_CLIPS, "FILE", set_text, FIELD(depfile),
     "list the files that were read, for Make or Ninja"},
    {"--json", 0, FOR_INFO, NULL, set_flag, FIELD(json), "print JSON"},
    {"--keep-units", 0, FOR_LOADING | FOR_VIEW, NULL, set_flag, FIELD(load.keep_units),
     "do not convert to metres"},
    {"--keep-axes", 0, FOR_LOADING | FOR_VIEW, NULL, set_flag, FIELD(load.keep_axes),
     "do not convert to +Y up"},
    {"--scale", 0, FOR_LOADING | FOR_VIEW, "FACTOR", set_positive, FIELD(load.scale),
     "multiply every length"},
    {"--up", 0, FOR_LOADING | FOR_VIEW, "AXIS", set_axis, FIELD(load.up),
     "the input's real up axis: x, y, z, -x, -y or -z"},
    {"--normals", 0, FOR_MODELS, NULL, set_flag, FIELD(load.normals),
     "compute the normals that the input lacks"},
    {"--tangents", 0, FOR_CONVERT, NULL, set_flag, FIELD(load.tangents),
     "compute the MikkTSpace tangents that the input lacks"},
    {"--max-weights", 0, FOR_MODELS, "N", set_count, FIELD(load.max_weights),
     "keep a vertex's N strongest joints"},
    {"--drop-hidden", 0, FOR_MODELS | FOR_VIEW, NULL, set_flag, FIELD(load.drop_hidden),
     "remove hidden nodes"},
    {"--texture-path", 0, FOR_MODELS | FOR_VIEW, "DIR", add_text, FIELD(texture_paths),
     "also look for textures here; may be repeated"},
    {"--confine", 0, FOR_LOADING | FOR_VIEW, "DIR", set_text, FIELD(load.confine),
     "read nothing outside this folder"},
    {"--limit", 0, FOR_LOADING | FOR_VIEW, "NAME=N", set_limit, FIELD(load.limits),
     "change a limit: memory (MiB), depth, nodes, keys, pixels"},
    {"--strict", 0, FOR_LOADING, NULL, set_flag, FIELD(strict), "fail on any warning"},
    {"--jobs", 'j', FOR_LOADING, "N", set_count, FIELD(load.jobs),
     "threads to use; one per core by default"},
    {"--help", 'h', FOR_LOADING | FOR_VIEW, NULL, set_flag, FIELD(help), "print this"},
    {0},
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

/* The command's own options, then the shared ones that it takes. Starts and ends with NULL. */
static const option_spec *next_option(const command *self, const option_spec *o)
{
    if (!o) {
        o = self->options ? self->options : OPTIONS;
    } else if (!(++o)->name && o != &OPTIONS[KILN_COUNT_OF(OPTIONS) - 1]) {
        o = OPTIONS;
    }
    while (o->name && !(o->commands & self->mask)) {
        o++;
    }
    return o->name ? o : NULL;
}

static void print_help(const command *self)
{
    printf("Usage: meshkiln %s %s [OPTION]...\n\n%s\n\nOptions:\n", self->name, self->arguments,
           self->description);
    for (const option_spec *o = next_option(self, NULL); o; o = next_option(self, o)) {
        char names[64];
        const char letter[] = {'-', o->letter, ',', '\0'};
        snprintf(names, sizeof names, "%s %s", o->name, o->value ? o->value : "");
        printf("  %3s %-20s %s\n", o->letter ? letter : "", names, o->help);
    }
    printf("\nExamples:\n%s", self->examples);
}

/* Sets `*value` if the word holds one, as "--name=value" and "-ovalue" do. */
static const option_spec *find_option(const command *self, const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    for (const option_spec *o = next_option(self, NULL); o; o = next_option(self, o)) {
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
    kiln_suggestion best = {.typed = name};
    for (const option_spec *o = next_option(self, NULL); o; o = next_option(self, o)) {
        kiln_offer(&best, o->name);
    }
    return usage_error(self, "%s has no option \"%s\"%s", self->name, name, best.text);
}

typedef struct word_cursor {
    char **words;
    size_t count;
    size_t *at;
} word_cursor;

/* Takes the next word if the option needs a value and has none. */
static int apply_option(const command *self, const option_spec *found, const char *value,
                        word_cursor cursor, settings *out)
{
    if (!value && found->value && *cursor.at + 1 < cursor.count) {
        value = cursor.words[++*cursor.at];
    }
    if (!value != !found->value) {
        return usage_error(self, "%s takes %s", found->name, value ? "no value" : "a value");
    }
    const char *wanted = found->parse(value, (char *)out + found->field);
    return wanted
               ? usage_error(self, "%s was given \"%s\", but takes %s", found->name, value, wanted)
               : 0;
}

/* Such a value is never an option, even if it reads like one, as in "--clip -jump". */
static bool is_followed_by_value(const char *word)
{
    const char *value = NULL;
    const option_spec *found = find_option(&(command){.mask = FOR_LOADING}, word, &value);
    return found && found->value && !value;
}

int take_options(const command *self, char **arguments, size_t *count, settings *out)
{
    size_t kept = 0;
    int status = 0;
    bool takes_options = true;
    for (size_t i = 0; !status && i < *count; i++) {
        const char *word = arguments[i];
        const char *value = NULL;
        takes_options = takes_options && strcmp(word, "--") != 0;
        bool is_option = takes_options && word[0] == '-' && word[1];
        const option_spec *found = is_option ? find_option(self, word, &value) : NULL;
        if (found) {
            status = apply_option(self, found, value, (word_cursor){arguments, *count, &i}, out);
        } else {
            arguments[kept++] = arguments[i];
            if (is_option && i + 1 < *count && is_followed_by_value(word)) {
                arguments[kept++] = arguments[++i];
            }
        }
    }
    *count = kept;
    if (!status && out->help) {
        print_help(self);
    }
    return status;
}

static int parse_arguments(const command *self, char **arguments, size_t count, settings *out)
{
    bool takes_options = true;
    for (size_t i = 0; i < count; i++) {
        const char *word = arguments[i];
        if (!takes_options || word[0] != '-' || !word[1]) {
            add_text(word, &out->inputs);
            continue;
        }
        if (strcmp(word, "--") == 0) {
            takes_options = false;
            continue;
        }
        const char *value = NULL;
        const option_spec *found = find_option(self, word, &value);
        if (!found) {
            return refuse_option(self, word);
        }
        int status = apply_option(self, found, value, (word_cursor){arguments, count, &i}, out);
        if (status) {
            return status;
        }
    }
    out->load.texture_paths = out->texture_paths.words;
    out->load.texture_path_count = out->texture_paths.count;
    return 0;
}

static int run_with(const command *self, char **arguments, size_t count, settings *given,
                    const char **room)
{
    word_list *const lists[LIST_COUNT] = {&given->inputs, &given->texture_paths,
                                          &given->clips,  &given->renamings,
                                          &given->trims,  &given->reversed};
    if (self->defaults) {
        memcpy(given, self->defaults, self->settings_size);
    }
    for (size_t i = 0; i < LIST_COUNT; i++) {
        lists[i]->words = room + i * count;
    }
    int status = parse_arguments(self, arguments, count, given);
    if (!status && given->help) {
        print_help(self);
    } else if (!status) {
        status = self->run(self, given);
    }
    return status;
}

int run_command(const command *self, char **arguments, size_t count)
{
    /* A limit on file size then gives an error like that of a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    settings *given = calloc(1, self->defaults ? self->settings_size : sizeof *given);
    const char **room = calloc(LIST_COUNT * count + 1, sizeof *room);
    int status = EXIT_BAD_INPUT;
    if (given && room) {
        status = run_with(self, arguments, count, given, room);
    } else {
        fputs("meshkiln: out of memory\n", stderr);
    }
    free(given);
    free((void *)room);
    if (!status && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "<stdout>: cannot write: %s\n", strerror(errno));
        return EXIT_BAD_INPUT;
    }
    return status;
}
