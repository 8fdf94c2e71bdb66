/* Command lines: one table of options gives the parsing, the help and the suggestions. */
#ifndef MESHKILN_APP_OPTIONS_H
#define MESHKILN_APP_OPTIONS_H

#include <meshkiln/meshkiln.h>

enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

/* Which commands take an option. */
enum {
    FOR_CONVERT = 1,
    FOR_BAKE = 2,
    FOR_INFO = 4,
    FOR_CLIPS = FOR_CONVERT | FOR_BAKE,
    FOR_MODELS = FOR_CONVERT | FOR_INFO,
    FOR_LOADING = FOR_CONVERT | FOR_BAKE | FOR_INFO
};

/* Has room for every argument. */
typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

typedef struct settings {
    word_list inputs;
    const char *output;
    const char *format;
    const char *map;
    word_list clips, renamings, trims, reversed;
    double fps;
    double tolerance; /* millimetres */
    kiln_root_motion root_motion;
    bool json;
    bool strict;
    bool help;
    word_list texture_paths;
    kiln_load_opts load;
} settings;

typedef struct command {
    const char *name;
    unsigned mask;
    const char *arguments;
    const char *summary;
    const char *description;
    const char *examples;
    int (*run)(const struct command *self, settings *given);
} command;

/* Returns 0 or an exit status. Free the settings either way. */
int parse_arguments(const command *self, char **arguments, size_t count, settings *out);
void free_settings(settings *given);

void print_help(const command *self);

/* Prints the complaint and where to find help, and returns EXIT_USAGE. `self` may be NULL. */
int usage_error(const command *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
