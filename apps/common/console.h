/* Standard error: messages, and a progress line on a terminal. */
#ifndef MESHKILN_APP_CONSOLE_H
#define MESHKILN_APP_CONSOLE_H

#include <meshkiln/common.h>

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

/* Prints a line, replacing any control characters, such as those in file names. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
