/* `meshkiln batch`: another command, run on many files. Worker processes take one file at a time,
 * so a crash or a kill fails only the file at hand. */
#ifndef MESHKILN_APP_BATCH_H
#define MESHKILN_APP_BATCH_H

#include "base/buffer.h"
#include "base/table.h"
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
    const char *name;    /* of the output, below the output folder */
    const char *error;   /* why it fails without being tried, or NULL */
    uint32_t generation; /* of the input's format: 0 for those of the first release */
    double cost;         /* an estimate, for the time left */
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

    /* From the output names of all shards, in lower case and without extensions, to generations. */
    kiln_table stems;

    uint32_t threads;  /* for each file */
    kiln_buffer setup; /* for a worker that is not a copy of this process */
} batch;

/* `converters` are the commands that this program has, up to a NULL. `arguments` starts after the
 * command's name, and ends with NULL. Returns the exit status, or -1 with the arguments unchanged
 * if the output needs a converter that is not among them. */
int run_batch(const command *const *converters, char **arguments, size_t count);

typedef struct path_text {
    char text[FILENAME_MAX];
} path_text;

/* `name` is below the output folder. A path that is too long gives "", which cannot be opened. */
path_text output_path(const batch *self, const char *name);
path_text record_path(const batch *self, const char *name, const char *suffix); /* in .meshkiln */

/* list.c: adds a task for every input. */
bool find_inputs(batch *self);

/* names.c */

/* `mirrored` is the end of the input's path that the output's name keeps. */
bool add_task(batch *self, const char *input, const char *mirrored);

/* Gives each task an output of its own, then keeps this shard's tasks, in the order of their names.
 */
bool assign_outputs(batch *self);

/* Fills `stems` from the tasks. */
bool index_stems(batch *self);

/* Whether an output would go into the folder of its input. */
bool is_in_place(const batch *self, const task *item);

/* claims.c: who may write which file. */

/* The files that one task writes beside its output. Start one with `batch`, `item` and `names`. */
typedef struct claims {
    const batch *batch;
    const task *item;
    bool adopts_files; /* the last stamp is from before companions were recorded */
    kiln_buffer names; /* below the output folder, each ending in NUL */
} claims;

/* Invalidates the stamp, and guards the files beside the output until end_claims(). Prints an error
 * and returns false if the output would replace a file that it must not. */
bool begin_claims(claims *self);
void end_claims(void);

/* stamp.c: a stamp records what an output was made from. */

typedef enum stamp_version {
    NO_STAMP,
    STAMP_WITHOUT_COMPANIONS,
    STAMP_WITH_COMPANIONS
} stamp_version;

bool is_up_to_date(batch *self, const task *item);
stamp_version read_stamp_version(const batch *self, const task *item);

/* Leaves a stamp that matches nothing, and shows only that batch owns the output. */
void invalidate_stamp(const batch *self, const task *item, stamp_version version);

/* `started` is kiln_os_clock() from before anything was read. */
bool write_stamp(const claims *written, job *done, int64_t started);

/* Creates a file in .meshkiln. Returns 0 or an errno value, which is EEXIST if it exists. */
int create_record(const char *path, kiln_span content);

/* setup.c: the setup is the tasks of all shards, then the pending tasks, then `threads`. */

void put_tasks(batch *self, size_t count); /* the first `count` */
bool finish_setup(batch *self, size_t pending_count);
bool adopt_setup(void *user, const char *setup, size_t size);

/* run.c */

/* In a worker that was started anew, does the parent's tasks and exits. Otherwise returns. */
void serve_batch_if_worker(batch *self);

/* Returns the exit status. An error that concerns no single file is left in `ctx`. */
int run_tasks(batch *self);

#endif
