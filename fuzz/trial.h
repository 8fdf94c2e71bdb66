/* Runs one input through a parser and then the writers. Aborts if a check fails.
 *
 * An input is the main file, then any files that it names, each after a line "=== PATH". */
#ifndef MESHKILN_FUZZ_TRIAL_H
#define MESHKILN_FUZZ_TRIAL_H

#include "base/context.h"

#include <meshkiln/meshkiln.h>

typedef struct trial_target {
    const char *name;
    const char *path; /* of the main file */
    kiln_format format;
    void (*parse)(kiln_span input); /* for a parser that is not a format's reader; otherwise NULL */
} trial_target;

/* NULL past the last. */
const trial_target *trial_target_at(size_t index);
const trial_target *find_trial_target(const char *name);

/* Returns whether the input loaded. */
bool run_trial(const trial_target *target, kiln_span input);

/* The steps of run_trial(), for a target without `parse`. */

enum { TRIAL_FOLDER_SIZE = FILENAME_MAX / 2 };

typedef struct trial {
    const trial_target *target;
    kiln_span input;
    char folder[TRIAL_FOLDER_SIZE]; /* holds the input's files; empty if it has only one */
} trial;

extern const kiln_limits trial_limits;

void start_trial(trial *out, const trial_target *target, kiln_span input);
kiln_scene *load_trial(const trial *from, kiln_error *err);
void finish_trial(const trial *done);

void make_trial_folder(char folder[TRIAL_FOLDER_SIZE]);
void remove_trial_folder(const char *folder);

void trial_require(bool holds, const char *rule, const kiln_error *err);
void check_refusal(const kiln_error *err);

/* For a target with `parse`: supplies the context, and checks a refusal. */
void try_parser(bool (*parse)(kiln_context *ctx, kiln_span input), kiln_span input);

#endif
