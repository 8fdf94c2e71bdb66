/* Everything that needs the operating system. A port replaces the posix_*.c files and no other.
 * Functions that return an int return 0 or an errno value. */
#ifndef KILN_BASE_OS_H
#define KILN_BASE_OS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* posix_system.c */

size_t kiln_os_memory_size(void);
uint32_t kiln_os_core_count(void);
double kiln_os_seconds(void);
int64_t kiln_os_clock(void); /* nanoseconds, as files are dated */
bool kiln_os_is_terminal(FILE *stream);

/* Like malloc, but asks for huge pages where they pay. Release with free(). */
void *kiln_os_alloc(size_t size);

/* Returns NULL if the variable is not set. */
const char *kiln_os_get_env(const char *name);

/* Sets an environment variable, unless it is set already. */
void kiln_os_set_default_env(const char *name, const char *value);

/* Runs `work` with the C locale on this thread, whichever locale the host program has chosen. */
void kiln_os_run_in_c_locale(void (*work)(void *user), void *user);

/* Makes a write past the file size limit fail with EFBIG, rather than end the process. Only
 * programs may call this, since it affects the whole process. */
void kiln_os_ignore_file_size_signal(void);

/* Loads a shared library by its file name, or returns NULL. It stays loaded. */
void *kiln_os_open_library(const char *name);

/* Loads one of the project's own optional libraries, named without its extension. It is looked for
 * beside the binary that holds this code, in that installation's library folder, and then where the
 * system looks. Returns NULL if it is absent. */
void *kiln_os_open_module(const char *name);

/* Returns NULL if the library has no such function. Cast the result to its real type. */
typedef void kiln_os_function(void);
kiln_os_function *kiln_os_find_function(void *library, const char *name);

/* posix_threads.c */

/* Calls `work` once per zero-initialised `done`. Other callers wait until it has returned. */
void kiln_os_once(atomic_bool *done, void (*work)(void));

/* One lock for the library's few process-wide tables. Hold it briefly; it is not recursive. */
void kiln_os_lock(void);
void kiln_os_unlock(void);

/* Runs `work` on up to `count` threads, the caller's among them, and waits for all. */
void kiln_os_run_threads(uint32_t count, void (*work)(void *shared, bool is_caller), void *shared);

/* posix_input.c */

typedef struct kiln_os_input {
    FILE *stream;
    bool is_regular; /* not a pipe or a device */
    size_t size;     /* if regular */
} kiln_os_input;

/* With `regular_only`, refuses pipes and devices, which could block or never end. */
int kiln_os_open(const char *path, bool regular_only, kiln_os_input *out);
const char *kiln_os_map(const kiln_os_input *input); /* NULL if it cannot be mapped */
void kiln_os_unmap(const char *data, size_t size);

bool kiln_os_is_file(const char *path);
bool kiln_os_is_folder(const char *path);
bool kiln_os_is_special(const char *path);            /* a pipe or a device */
bool kiln_os_same_file(const char *a, const char *b); /* or the same folder */
int kiln_os_check_readable(const char *path);

typedef struct kiln_os_state {
    int64_t size; /* -1 if there is no such file */
    int64_t modified;
} kiln_os_state;

kiln_os_state kiln_os_state_of(const char *path);

/* Returns the absolute path with links resolved, to be released with free(), or NULL. */
char *kiln_os_real_path(const char *path);

/* Whether `path`, with its links followed, exists in or below `folder`. */
bool kiln_os_is_inside(const char *path, const char *folder);

/* Stops and returns false when `visit` does. A folder that cannot be read has no entries. */
bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user);

/* Visits the paths that a shell's wildcards would give, in the order of their bytes. */
bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user);
bool kiln_os_matches(const char *pattern, const char *text);

/* posix_output.c */

/* A file being written beside its target, which stays untouched until the commit. */
typedef struct kiln_os_output {
    FILE *stream;
    char *target;
    char *temporary; /* NULL when writing straight to a pipe or a device */
    bool has_name;   /* the temporary file exists in the folder */
} kiln_os_output;

/* Whether writing to both paths would write one file, which need not exist yet. */
bool kiln_os_same_target(const char *a, const char *b);

int kiln_os_make_folders_for(const char *path);
int kiln_os_output_open(const char *path, kiln_os_output *out);
void kiln_os_output_expect(kiln_os_output *output, size_t size);
int kiln_os_output_close(kiln_os_output *output);
int kiln_os_output_commit(kiln_os_output *output);

/* Removes whatever was not committed. Call it once for every output, even if opening failed. */
void kiln_os_output_release(kiln_os_output *output);

#endif
