/* Command lines: tables of options give the parsing, the help and the suggestions. */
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
    size_t field; /* an offset in the settings struct of the option's group or command */
    const char *help;
} option_spec;

struct job;

typedef struct settings {
    word_list inputs;
    const char *output;
    const char *format;
    const char *depfile;
    bool json;
    bool strict;
    bool help;

    /* The groups' own settings. They are never NULL, even in a command that takes none of them. */
    struct input_settings *input;
    struct shrink_settings *shrink;
    struct clip_settings *clip;
    struct texture_settings *texture;

    kiln_load_opts load;
    kiln_save_opts save; /* the job adds the format, callbacks, thread count and limits */
    size_t shown_count;  /* of the first inputs, which the renderer will draw as they are */

    bool (*after_success)(struct job *done, const void *user); /* may be NULL */
    const void *after_success_user;
} settings;

typedef struct command {
    const char *name;
    unsigned mask;
    const char *arguments;
    const char *summary;
    const char *description;
    bool lists_formats; /* the help lists them after the description */
    const char *examples;
    int (*run)(const struct command *self, settings *given);

    /* The command's own options, ending with one that has no name, or NULL. Their fields are in a
     * struct whose first member is `settings`, and which is initialised from `defaults`. */
    const option_spec *options;
    const void *defaults;
    size_t settings_size;
} command;

/* Options on one topic, which several commands share. */
typedef struct option_group {
    const option_spec *options; /* ends with one that has no name */
    size_t settings_size;       /* of the group's own struct; 0: its fields are in `settings` */
    const void *defaults;       /* of that struct; NULL: zeros */

    /* Runs after parsing, for every command, in the order of the declarations below. It may check
     * the options and fill in other settings. Returns 0, or the exit status. May be NULL. */
    int (*finish)(const command *self, settings *given);
} option_group;

extern const option_group input_options;   /* inputs.c */
extern const option_group shrink_options;  /* shrink.c */
extern const option_group clip_options;    /* clip_edits.c */
extern const option_group texture_options; /* textures.c */

/* Parses the arguments, runs the command, and returns its exit status. */
int run_command(const command *self, char **arguments, size_t count);

/* Parses the command's own options, prints its help if that is one, and leaves all other arguments.
 * Returns 0, or the exit status. */
int take_options(const command *self, char **arguments, size_t *count, settings *out);

/* Prints that memory ran out, and returns EXIT_BAD_INPUT. */
int report_no_memory(void);

/* Prints the error and where to find help, and returns EXIT_USAGE. `self` may be NULL. */
int usage_error(const command *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
