/* Everything that needs the operating system. A port replaces the os_*.c files and no other.
 * Functions that return an int return 0 or an errno value. */
#ifndef KILN_BASE_OS_H
#define KILN_BASE_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* os_system.c */

size_t kiln_os_memory_size(void);
uint32_t kiln_os_core_count(void);
double kiln_os_seconds(void);
int64_t kiln_os_clock(void); /* nanoseconds, as files are dated */
bool kiln_os_is_terminal(FILE *stream);

/* Like malloc, but asks for huge pages where they pay. Release with free(). */
void *kiln_os_alloc(size_t size);

/* Replaces this process with the program of that name in its own folder. Returns only on failure.
 */
int kiln_os_exec(const char *program, char **arguments);

/* Runs `work` on up to `count` threads, the caller's among them, and waits for all. */
void kiln_os_run_threads(uint32_t count, void (*work)(void *shared, bool is_caller), void *shared);

/* os_process.c */

enum { KILN_OS_MAX_WORKERS = 256 };

/* A copy of this process that does one task after another. Start one with `work` and `user`. */
typedef struct kiln_os_worker {
    int (*work)(void *user, size_t task);
    void *user;
    FILE *messages; /* the standard error of its last task, to be read to the end */
    bool is_busy;
    long process; /* 0 if it has none */
    int line;
} kiln_os_worker;

/* Starts a process for an idle worker that has none. The caller must have no other thread. */
int kiln_os_give_task(kiln_os_worker *worker, size_t task);

/* Waits for one of the busy workers, and sets `*which` to it, searching from the one after.
 * `status` is what `work` returned, or minus the signal that ended the process. */
int kiln_os_wait_for_task(kiln_os_worker *workers, size_t count, size_t *which, int *status);

/* Waits for its process to end. It can be given tasks again. */
void kiln_os_stop_worker(kiln_os_worker *worker);

/* os_input.c */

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

/* Whether `path`, with its links followed, exists in or below `folder`. */
bool kiln_os_is_inside(const char *path, const char *folder);

/* Stops and returns false when `visit` does. A folder that cannot be read has no entries. */
bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user);

/* Visits the paths that a shell's wildcards would give, in the order of their bytes. */
bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user);
bool kiln_os_matches(const char *pattern, const char *text);

/* os_output.c */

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
