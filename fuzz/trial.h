/* Putting one input through a parser and on through the writers. Aborts if a rule is broken.
 *
 * An input is the main file, then any files that it names, each after a line "=== PATH". */
#ifndef MESHKILN_FUZZ_TRIAL_H
#define MESHKILN_FUZZ_TRIAL_H

#include "base/span.h"

#include <meshkiln/meshkiln.h>

typedef struct trial_target {
    const char *name;
    const char *path; /* of the main file */
    kiln_format format;
    void (*parse)(kiln_span input); /* for a parser that is no format's; otherwise NULL */
} trial_target;

/* NULL past the last. */
const trial_target *trial_target_at(size_t index);
const trial_target *find_trial_target(const char *name);

/* Returns whether the input loaded. */
bool run_trial(const trial_target *target, kiln_span input);

#endif
