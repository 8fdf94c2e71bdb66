/* One run of a command that loads models: its inputs, its error and its output. */
#ifndef MESHKILN_APP_JOB_H
#define MESHKILN_APP_JOB_H

#include "common/clip_edits.h"
#include "common/inputs.h"
#include "common/shrink.h"

typedef struct job {
    const settings *given;
    console screen;
    kiln_context ctx;
    input_set inputs;
    clip_editor editor;
    size_report sizes;
    KILN_LIST(const char *) other_files; /* see note_input_file() */
} job;

/* Loads the inputs, runs `work`, prints any error, and returns the exit status. */
int run_job(const settings *given, bool (*work)(job *self, kiln_format format), kiln_format format);

/* Records a file that was read and that no scene lists, so that batch notices when it changes. The
 * path must last as long as the job. Returns false without memory. */
bool note_input_file(job *self, const char *path);

/* Prints the scene's warnings, and fails on them with --strict. */
bool accept_warnings(job *self, const kiln_scene *scene);

/* The same for the warnings in `ctx`, from the one numbered `first` on. */
bool accept_own_warnings(job *self, size_t first);

/* Accepts the scene's and the job's warnings, and writes any depfile and then the output. */
bool save_scene(job *self, const kiln_scene *scene, kiln_format format);

/* For the formats that keep a file's own units, and its axes unless --up corrects them. */
void keep_own_space(settings *given);

#endif
