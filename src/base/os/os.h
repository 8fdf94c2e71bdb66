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

uint32_t kiln_os_core_count(void);
double kiln_os_seconds(void);
int64_t kiln_os_clock(void); /* nanoseconds, as files are dated */
bool kiln_os_is_terminal(FILE *stream);

/* Returns NULL if the variable is not set. */
const char *kiln_os_get_env(const char *name);

/* Sets an environment variable, unless it is set already. */
void kiln_os_set_default_env(const char *name, const char *value);

/* Runs `work` with the C locale on this thread, whichever locale the host program has chosen. */
void kiln_os_run_in_c_locale(void (*work)(void *user), void *user);

/* Converts `*size` bytes of text to UTF-8. Leaves in `*size` the bytes that were not converted, and
 * in `*room` the bytes of `out` that were not used. Returns ENOTSUP for an unknown encoding, EILSEQ
 * for an invalid character, EINVAL for one that is cut short, and E2BIG if `out` is full. */
int kiln_os_to_utf8(const char *encoding, const char *text, size_t *size, char *out, size_t *room);

/* Loads a shared library by its file name, or returns NULL. It stays loaded. */
void *kiln_os_open_library(const char *name);

/* Loads one of the project's own optional libraries, named without its extension. It is looked for
 * beside the binary that holds this code, in that installation's library folder, and then where the
 * system looks. Returns NULL if it is absent. */
void *kiln_os_open_module(const char *name);

/* Returns NULL if the library has no such function. Cast the result to its real type. */
typedef void kiln_os_function(void);
kiln_os_function *kiln_os_find_function(void *library, const char *name);

/* posix_memory.c */

/* The least of the machine's memory, the control group's limit and the process's limits. */
size_t kiln_os_memory_size(void);

/* `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup. Returns
 * UINT64_MAX if there is no limit. */
uint64_t kiln_os_cgroup_memory_limit(const char *membership, const char *root);

/* Makes the heap grow in large steps and use huge pages, which saves most page faults. Only
 * programs may call this, before they start threads. */
void kiln_os_tune_heap(void);

/* Like malloc, but asks for huge pages where they pay. Release with free(). */
void *kiln_os_alloc(size_t size);

/* posix_signals.c. Only programs may call these, since they affect the whole process. */

/* Makes a write past the file size limit fail with EFBIG, rather than end the process. */
void kiln_os_ignore_file_size_signal(void);

/* On Ctrl-C, TERM and similar signals, calls `hook`, removes the temporary files and ends the
 * process by that signal. `hook` runs in the signal handler, and may be NULL. */
void kiln_os_handle_interrupts(void (*hook)(int signal_number));

/* Lets large inputs be mapped, which is faster than reading them. A parser cannot survive a change
 * to mapped bytes, so `on_change` must report the path and end the process. It may run in a signal
 * handler, on any thread. */
void kiln_os_allow_mapping(void (*on_change)(const char *path));

/* Writes the texts, up to a NULL, to standard error, removes the temporary files and exits. It is
 * safe in a signal handler. */
_Noreturn void kiln_os_exit_with_message(const char *const *texts, int status);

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
kiln_os_state
kiln_os_state_of_stream(FILE *stream); /* the size is -1 unless it is a regular file */

/* Returns the absolute path with links resolved, to be released with free(), or NULL. */
char *kiln_os_real_path(const char *path);

/* confinement.c. Whether `path`, with its links followed, exists in or below `folder`. */
bool kiln_os_is_inside(const char *path, const char *folder);

/* Stops and returns false when `visit` does. A folder that cannot be read has no entries. */
bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user);

/* Visits the paths that a shell's wildcards would give, in the order of their bytes. */
bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user);
bool kiln_os_matches(const char *pattern, const char *text);

/* posix_mapping.c */

/* Returns NULL if the file should be read instead, as it always is before kiln_os_allow_mapping().
 */
const char *kiln_os_map(const kiln_os_input *input, const char *path);
void kiln_os_unmap(const char *data);

/* If these bytes are part of a mapped file, takes their pages out of the process's resident memory.
 * They can still be read. Does nothing to any other memory. */
void kiln_os_evict(const char *data, size_t size);

/* posix_output.c */

/* A file being written beside its target, which stays untouched until the commit. */
typedef struct kiln_os_output {
    FILE *stream;
    char *target;
    struct kiln_os_temporary *temporary; /* NULL when writing straight to the target */
} kiln_os_output;

/* Whether writing to both paths would write one file, which need not exist yet. */
bool kiln_os_same_target(const char *a, const char *b);

int kiln_os_make_folders_for(const char *path);

/* Whether `path` is a pipe, a device, or an open descriptor such as /dev/stdout. */
bool kiln_os_is_stream_target(const char *path);

/* Opens a file for writing in place. An open descriptor such as /dev/stdout is written from where
 * it stands. With `is_exclusive`, fails with EEXIST if the file exists. */
int kiln_os_create(const char *path, bool is_exclusive, FILE **out);
void kiln_os_remove(const char *path);

/* Links are followed, even to a file that does not exist yet. */
int kiln_os_output_open(const char *path, kiln_os_output *out);

/* After closing, the path at which another program can write the content before the commit. */
const char *kiln_os_output_path(const kiln_os_output *output);

void kiln_os_output_expect(kiln_os_output *output, size_t size);
int kiln_os_output_close(kiln_os_output *output);

/* Call it while interrupts are deferred. */
int kiln_os_output_commit(kiln_os_output *output);

/* Removes whatever was not committed. Call it once for every output, even if opening failed. */
void kiln_os_output_release(kiln_os_output *output);

/* posix_temporary.c */

/* Between these two calls, which do not nest, an interrupt waits. */
void kiln_os_defer_interrupts(void);
void kiln_os_resume_interrupts(void);

/* Removes the temporary files that killed processes left in the folder of `path`. With
 * `only_if_small`, a folder of thousands of entries is not searched. */
void kiln_os_remove_stale_temporaries(const char *path, bool only_if_small);

#endif
