/* Command lines: one table of options gives the parsing, the help and the suggestions. */
#ifndef MESHKILN_APP_OPTIONS_H
#define MESHKILN_APP_OPTIONS_H

#include "common/values.h"

#include <meshkiln/meshkiln.h>

enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

/* Which commands take an option. */
enum {
    FOR_CONVERT = 1,
    FOR_BAKE = 2,
    FOR_INFO = 4,
    FOR_PICTURES = 8,
    FOR_BATCH = 16,
    FOR_MAKE = 32,
    FOR_VIEW = 64,
    FOR_CLIPS = FOR_CONVERT | FOR_BAKE,
    FOR_MODELS = FOR_CONVERT | FOR_INFO | FOR_PICTURES,
    FOR_LOADING = FOR_MODELS | FOR_BAKE
};

typedef struct option_spec {
    const char *name;
    char letter;
    unsigned commands;
    const char *value; /* its name in the help; NULL for a switch */
    value_parser *parse;
    size_t field; /* an offset in the settings */
    const char *help;
} option_spec;

struct job;

typedef struct settings {
    word_list inputs;
    const char *output;
    const char *format;
    const char *map;
    const char *depfile;
    word_list clips, renamings, trims, reversed;
    double fps;
    double tolerance; /* millimetres */
    kiln_root_motion root_motion;
    double simplify; /* 0: no */
    bool optimize, quantize, compress;
    bool json;
    bool strict;
    bool help;
    word_list texture_paths;
    kiln_load_opts load;
    size_t shown_count; /* of the first inputs, which the renderer will draw as they are */

    bool (*after_success)(struct job *done, const void *user); /* may be NULL */
    const void *after_success_user;
} settings;

typedef struct command {
    const char *name;
    unsigned mask;
    const char *arguments;
    const char *summary;
    const char *description;
    const char *examples;
    int (*run)(const struct command *self, settings *given);

    /* Options that it alone has, up to one with no name; or NULL. Their fields lie in a struct that
     * starts with the settings, and begins as a copy of `defaults`. */
    const option_spec *options;
    const void *defaults;
    size_t settings_size;
} command;

/* Parses the arguments, runs the command, and returns its exit status. */
int run_command(const command *self, char **arguments, size_t count);

/* Parses the command's own options, prints its help if that is one, and leaves all other arguments.
 * Returns 0, or the exit status. */
int take_options(const command *self, char **arguments, size_t *count, settings *out);

/* Prints the complaint and where to find help, and returns EXIT_USAGE. `self` may be NULL. */
int usage_error(const command *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
