/* Child processes, which only the programs start. A port replaces the posix_*.c files. Functions
 * that return an int return 0 or an errno value. */
#ifndef MESHKILN_APP_PROCESS_H
#define MESHKILN_APP_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Replaces this process with the named program from the same folder. Returns only on failure. */
int exec_sibling(const char *program, char **arguments);

enum { MAX_WORKERS = 256 };

/* A copy of this process that does one task after another. Start one with `work` and `user`. */
typedef struct worker_process {
    int (*work)(void *user, size_t task);
    void *user;
    FILE *messages; /* the standard error of its last task, to be read to the end */
    bool is_busy;
    long process; /* 0 if it has none */
    int channel;
} worker_process;

/* Starts a process for an idle worker that has none. The caller must have no other thread. */
int give_task(worker_process *worker, size_t task);

/* Waits for one of the busy workers, and sets `*which` to it, searching from the one after.
 * `status` is what `work` returned, or minus the signal that ended the process. */
int wait_for_task(worker_process *workers, size_t count, size_t *which, int *status);

/* Waits for its process to end. It can be given tasks again. */
void stop_worker(worker_process *worker);

#endif
