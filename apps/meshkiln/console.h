/* Standard error: messages, and a progress line on a terminal. */
#ifndef MESHKILN_APP_CONSOLE_H
#define MESHKILN_APP_CONSOLE_H

#include "options.h"

typedef struct console {
    bool is_terminal;
    bool shows_progress;
    double next_update;
} console;

console start_console(void);
kiln_progress progress_on(console *screen);
void clear_progress(console *screen);

/* `screen` is a console, so that this can be a kiln_save_opts.warn. */
void print_warning(void *screen, const kiln_warning *warning);

/* Returns EXIT_BAD_INPUT. */
int print_error(console *screen, const kiln_error *err);

/* Loads a path, or standard input for "-". Returns NULL after printing why. */
kiln_scene *load_input(console *screen, const settings *given, const char *path);

/* Prints the scene's warnings. Returns false if they count as a failure. */
bool accept_warnings(console *screen, const settings *given, const kiln_scene *scene);

#endif
