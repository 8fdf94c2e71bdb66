/* Running programs in the test's folder. */
#ifndef KILN_TESTS_COMMAND_H
#define KILN_TESTS_COMMAND_H

#include "support/files.h"

typedef struct run_setup {
    const char *input;      /* the file for standard input; NULL: an empty one */
    const char *output;     /* the file for standard output; NULL: capture it */
    size_t file_size_limit; /* bytes; 0: none */
    size_t memory_limit;    /* MiB of address space, unless a sanitizer needs it; 0: none */
    unsigned cpu_limit;     /* seconds; 0: none */
    bool has_terminal;      /* standard error is one */
} run_setup;

typedef struct run_result {
    int status; /* 128 plus the signal, if one ended it */
    blob out;
    const char *err;
} run_result;

/* `arguments` starts with the program, and ends with NULL. */
run_result run_program(run_setup setup, const char *const *arguments);

#define run_meshkiln_with(setup, ...)                                                              \
    run_program(setup, (const char *const[]){MESHKILN_COMMAND, __VA_ARGS__, NULL})
#define run_meshkiln(...) run_meshkiln_with((run_setup){0}, __VA_ARGS__)

/* On one thread, under caps that linear work stays far below and quadratic work runs into. */
#define run_capped(...)                                                                            \
    run_meshkiln_with(((run_setup){.memory_limit = 1950, .cpu_limit = 10}), __VA_ARGS__, "--jobs", \
                      "1")

/* With meshkiln on the path, and no options from a Make that runs the tests. */
#define run_shell_with(setup, script)                                                              \
    run_program(setup, (const char *const[]){                                                      \
                           "/bin/sh", "-ec",                                                       \
                           "unset MAKEFLAGS; PATH='" BUILD_FOLDER "':$PATH; " script, NULL})
#define run_shell(script) run_shell_with((run_setup){0}, script)

/* Checks the status, and that standard error holds the words. Returns the result. */
#define expect_exit(result, status, words) expect_exit_at(HERE, result, status, words)
#define expect_success(result) expect_exit(result, 0, "")
run_result expect_exit_at(source_line where, run_result result, int status, const char *words);

/* Sets a file's modification time. */
void set_time(const char *path, long seconds);

#endif
