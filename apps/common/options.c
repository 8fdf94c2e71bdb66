#include "common/options.h"

#include "base/encoding.h"
#include "base/os/os.h"
#include "base/suggest.h"
#include "common/formats.h"
#include "common/os/process.h"

#include <errno.h>

#define FIELD(name) offsetof(settings, name)

static const option_spec OUTPUT_OPTIONS[] = {
    {"--output", 'o', FOR_CLIPS | FOR_PICTURES, "FILE", set_text, FIELD(output),
     "where to write; - is standard output"},
    {"--to", 0, FOR_CONVERT, "FORMAT", set_text, FIELD(format),
     "the output's format, if its extension does not tell"},
    {"--depfile", 0, FOR_CLIPS, "FILE", set_text, FIELD(depfile),
     "list the files that were read, for Make or Ninja"},
    {0},
};

static const option_spec LOAD_OPTIONS[] = {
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
    {"--confine", 0, FOR_LOADING | FOR_VIEW, "DIR", set_text, FIELD(load.confine),
     "read nothing outside this folder"},
    {"--limit", 0, FOR_LOADING | FOR_VIEW, "NAME=N", set_limit, FIELD(load.limits),
     "memory or expansion (MiB), depth, nodes, keys, pixels, instanced"},
    {"--strict", 0, FOR_LOADING, NULL, set_flag, FIELD(strict), "fail on any warning"},
    {"--jobs", 'j', FOR_LOADING, "N", set_count, FIELD(load.jobs),
     "threads to use; one per core by default"},
    {"--help", 'h', FOR_LOADING | FOR_VIEW, NULL, set_flag, FIELD(help), "print this"},
    {0},
};

/* The groups that commands share, in the order of the help. */
static const struct {
    const option_group *group;
    size_t pointer; /* the offset in `settings` of the pointer to the group's own struct */
} GROUPS[] = {
    {&(const option_group){.options = OUTPUT_OPTIONS}, 0},
    {&input_options, FIELD(input)},
    {&shrink_options, FIELD(shrink)},
    {&clip_options, FIELD(clip)},
    {&texture_options, FIELD(texture)},
    {&(const option_group){.options = LOAD_OPTIONS}, 0},
};

enum { GROUP_COUNT = KILN_COUNT_OF(GROUPS) };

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

/* Iterates over the options that a command takes: its own, then those of the groups. */
typedef struct option_iterator {
    const option_spec *spec;
    size_t table; /* 0 for the command's own options, otherwise 1 + an index into GROUPS */
} option_iterator;

/* Start with a zeroed iterator. Returns false after the last option. */
static bool next_option(const command *self, option_iterator *at)
{
    at->spec = at->spec ? at->spec + 1 : self->options;
    for (;;) {
        for (; at->spec && at->spec->name; at->spec++) {
            if (at->spec->commands & self->mask) {
                return true;
            }
        }
        if (at->table == GROUP_COUNT) {
            return false;
        }
        at->spec = GROUPS[at->table++].group->options;
    }
}

static void *group_settings(const settings *given, size_t group)
{
    void *values = NULL;
    memcpy((void *)&values, (const char *)given + GROUPS[group].pointer, sizeof values);
    return values;
}

static void *field_of(option_iterator option, settings *given)
{
    bool has_own_struct = option.table && GROUPS[option.table - 1].group->settings_size;
    char *base = has_own_struct ? group_settings(given, option.table - 1) : given;
    return base + option.spec->field;
}

static void print_help(const command *self)
{
    printf("Usage: meshkiln %s %s [OPTION]...\n\n%s\n", self->name, self->arguments,
           self->description);
    if (self->lists_formats) {
        print_formats();
    }
    puts("\nOptions:");
    for (option_iterator at = {0}; next_option(self, &at);) {
        const option_spec *o = at.spec;
        char names[64];
        const char letter[] = {'-', o->letter, ',', '\0'};
        snprintf(names, sizeof names, "%s %s", o->name, o->value ? o->value : "");
        printf("  %3s %-23s  %s\n", o->letter ? letter : "", names, o->help);
    }
    printf("\nExamples:\n%s", self->examples);
}

/* Sets `*value` if the word holds one, as "--name=value" and "-ovalue" do. The result's
 * `spec` is NULL if there is no such option. */
static option_iterator find_option(const command *self, const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    for (option_iterator at = {0}; next_option(self, &at);) {
        const option_spec *o = at.spec;
        if (kiln_span_is((kiln_span){word, length}, o->name)) {
            *value = word[length] ? word + length + 1 : NULL;
            return at;
        }
        if (word[1] == o->letter && (!word[2] || (o->value && strcmp(word, o->name + 1) != 0))) {
            *value = word[2] ? word + 2 : NULL;
            return at;
        }
    }
    return (option_iterator){0};
}

static int refuse_option(const command *self, const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    kiln_suggestion best = {.typed = name};
    for (option_iterator at = {0}; next_option(self, &at);) {
        kiln_offer(&best, at.spec->name);
    }
    return usage_error(self, "%s has no option \"%s\"%s", self->name, name, best.text);
}

typedef struct argument_cursor {
    char **words;
    size_t count;
    size_t *at;
} argument_cursor;

/* Takes the next word if the option needs a value and has none. */
static int apply_option(const command *self, option_iterator option, const char *value,
                        argument_cursor cursor, settings *out)
{
    const option_spec *found = option.spec;
    if (!value && found->value && *cursor.at + 1 < cursor.count) {
        value = cursor.words[++*cursor.at];
    }
    if (!value != !found->value) {
        return usage_error(self, "%s takes %s", found->name, value ? "no value" : "a value");
    }
    const char *wanted = found->parse(value, field_of(option, out));
    return wanted
               ? usage_error(self, "%s was given \"%s\", but takes %s", found->name, value, wanted)
               : 0;
}

/* Such a value is never an option, even if it reads like one, as in "--clip -jump". */
static bool is_followed_by_value(const char *word)
{
    const char *value = NULL;
    const option_spec *found = find_option(&(command){.mask = FOR_LOADING}, word, &value).spec;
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
        option_iterator found = is_option ? find_option(self, word, &value) : (option_iterator){0};
        if (found.spec) {
            status =
                apply_option(self, found, value, (argument_cursor){arguments, *count, &i}, out);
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

int report_no_memory(void)
{
    fputs("meshkiln: out of memory\n", stderr);
    return EXIT_BAD_INPUT;
}

static int parse_arguments(const command *self, char **arguments, size_t count, settings *out)
{
    bool takes_options = true;
    for (size_t i = 0; i < count; i++) {
        const char *word = arguments[i];
        if (!takes_options || word[0] != '-' || !word[1]) {
            if (add_text(word, &out->inputs)) {
                return report_no_memory();
            }
            continue;
        }
        if (strcmp(word, "--") == 0) {
            takes_options = false;
            continue;
        }
        const char *value = NULL;
        option_iterator found = find_option(self, word, &value);
        if (!found.spec) {
            return refuse_option(self, word);
        }
        int status = apply_option(self, found, value, (argument_cursor){arguments, count, &i}, out);
        if (status) {
            return status;
        }
    }
    return 0;
}

static void *new_settings(size_t size, const void *defaults)
{
    void *values = allocate_for_arguments(size);
    if (values && defaults) {
        memcpy(values, defaults, size);
    }
    return values;
}

/* Returns the command's default settings, or NULL without memory. */
static settings *default_settings(const command *self)
{
    settings *given =
        new_settings(self->defaults ? self->settings_size : sizeof *given, self->defaults);
    for (size_t i = 0; given && i < GROUP_COUNT; i++) {
        const option_group *group = GROUPS[i].group;
        if (group->settings_size) {
            void *values = new_settings(group->settings_size, group->defaults);
            if (!values) {
                return NULL;
            }
            memcpy((char *)given + GROUPS[i].pointer, (void *)&values, sizeof values);
        }
    }
    return given;
}

static int parse_and_run(const command *self, char **arguments, size_t count)
{
    settings *given = default_settings(self);
    int status = given ? parse_arguments(self, arguments, count, given) : report_no_memory();
    if (!given || status) {
        return status;
    }
    if (given->help) {
        print_help(self);
        return 0;
    }
    given->load.sparse_morphs = true;
    for (size_t i = 0; !status && i < GROUP_COUNT; i++) {
        status = GROUPS[i].group->finish ? GROUPS[i].group->finish(self, given) : 0;
    }
    return status ? status : self->run(self, given);
}

int run_command(const command *self, char **arguments, size_t count)
{
    kiln_os_ignore_file_size_signal();
    kiln_os_handle_interrupts(stop_children);
    int status = parse_and_run(self, arguments, count);
    free_argument_memory();
    if (!status && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "<stdout>: cannot write: %s\n", strerror(errno));
        return EXIT_BAD_INPUT;
    }
    return status;
}
