/* `meshkiln batch`: another command, run on many files. Worker processes take one file at a time,
 * so a crash or a kill fails only the file at hand. */
#ifndef MESHKILN_APP_BATCH_H
#define MESHKILN_APP_BATCH_H

#include "common/job.h"

typedef struct batch_settings {
    settings common;
    const char *files_from;
    const char *report;
    uint32_t shard[2]; /* which one, from 1, and of how many */
    bool force;
} batch_settings;

typedef struct task {
    const char *input;
    const char *name; /* of the output, below the output folder */
    double cost;      /* a guess, for the time left */
} task;

typedef struct batch {
    command converter; /* first, so that its `run` can find the rest */
    int (*convert_one)(const command *self, settings *given);
    const batch_settings *given;
    settings *passed; /* what the converter gets */
    char **arguments; /* those that it was given */
    size_t argument_count;

    kiln_context ctx;
    const char *folder;    /* of the outputs, with a final slash */
    const char *extension; /* of the outputs */
    kiln_span signature;   /* the version and the options, as a stamp has them */
    KILN_LIST(task) tasks;
} batch;

/* `converters` are the commands that this program has, up to a NULL. `arguments` starts after the
 * command's name, and ends with NULL. Returns the exit status, or -1 with the arguments unchanged
 * if the output needs a converter that is not among them. */
int run_batch(const command *const *converters, char **arguments, size_t count);

/* list.c: fills `tasks` with this shard's share, in the order of their names. */
bool list_tasks(batch *self);

/* stamp.c: a stamp records what an output was made from. `started` is kiln_os_clock() from
 * before anything was read. */
bool is_up_to_date(batch *self, const task *item);
bool write_stamp(const batch *self, const task *item, job *done, int64_t started);

/* Voids the stamp before the work. Returns false if the output would replace a file of the user's.
 */
bool claim_output(const batch *self, const task *item);

/* run.c: returns the exit status, and leaves in `ctx` an error that is no one file's. */
int run_tasks(batch *self);

#endif
