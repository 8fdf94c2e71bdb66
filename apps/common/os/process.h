/* Child processes, which only the programs start. The posix_*.c or the windows_*.c files are built.
 * Functions that return an int return 0 or an errno value. */
#ifndef MESHKILN_APP_PROCESS_H
#define MESHKILN_APP_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Replaces this process with the named program from the same folder. Returns only on failure. */
int exec_sibling(const char *name, char **arguments);

/* Another program, which reads what is written to `input`. It shares standard error. */
typedef struct program {
    FILE *input;
    long process;
} program;

/* Starts arguments[0], found on the PATH, without a shell. `arguments` ends with NULL. Returns
 * ENOENT if there is no such program. If the program ends early, writes fail with EPIPE. */
int start_program(char *const *arguments, program *out);

/* Closes `input` and waits. Returns the exit status, or minus the signal that ended it. */
int finish_program(program *running);

/* For a signal handler: ends every worker and program that is running, and waits for them. */
void stop_children(int signal_number);

enum { MAX_WORKERS = 256 };

/* A copy of this process that does one task after another. Start one with the first four fields. */
typedef struct worker_process {
    int (*work)(void *user, size_t task);
    void *user;
    const char *setup; /* for serve_if_worker() */
    size_t setup_size;
    FILE *messages; /* the standard error of its last task, to be read to the end */
    bool is_busy;
    long process; /* 0 if it has none */
    int channel;
} worker_process;

/* Where a process cannot be copied, a worker is this program run again with the same arguments. In
 * such a process, this passes the parent's `setup` to `prepare`, does the parent's tasks and exits.
 * In any other it returns at once. */
typedef bool worker_preparer(void *user, const char *setup, size_t size);
void serve_if_worker(const worker_process *self, worker_preparer *prepare);

/* Starts a process for an idle worker that has none. The caller must have no other thread. */
int give_task(worker_process *worker, size_t task);

/* Waits for one of the busy workers, and sets `*which` to it, searching from the one after.
 * `status` is what `work` returned, or minus the signal that ended the process. */
int wait_for_task(worker_process *workers, size_t count, size_t *which, int *status);

/* Waits for its process to end. It can be given tasks again. */
void stop_worker(worker_process *worker);

#endif
