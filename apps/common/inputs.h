/* A command's input files, and the joint map that goes with them. */
#ifndef MESHKILN_APP_INPUTS_H
#define MESHKILN_APP_INPUTS_H

#include "base/context.h"
#include "common/console.h"
#include "common/options.h"
#include "formats/load.h"

typedef struct input_settings {
    const char *map;
} input_settings;

/* Start one with only `ctx`. Whatever fails leaves its error there. */
typedef struct input_set {
    kiln_context *ctx;
    KILN_LIST(kiln_load_input) origins;
    kiln_scene **scenes; /* one for each origin, or NULL once it has been merged into the first */
} input_set;

/* Expands the wildcards that the shell has left, and loads every input. "-" is standard input. */
bool load_inputs(input_set *inputs, const settings *given, console *screen);

bool merge_inputs(input_set *inputs, const settings *given);
void free_inputs(input_set *inputs);

#endif
