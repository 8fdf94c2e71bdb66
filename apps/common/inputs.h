/* A command's input files, and the joint map that goes with them. */
#ifndef MESHKILN_APP_INPUTS_H
#define MESHKILN_APP_INPUTS_H

#include "base/context.h"
#include "common/console.h"
#include "common/options.h"

typedef struct input_settings {
    const char *map;
    const char *saved_map;
    word_list clip_files;
} input_settings;

typedef KILN_LIST(kiln_load_input) input_list;

/* Start one with only `ctx`. Whatever fails leaves its error there. */
typedef struct input_set {
    kiln_context *ctx;
    input_list origins;
    input_list clip_files; /* of --clips-from */
    kiln_scene **scenes; /* of the origins, then the clip files; NULL once merged into the first */
} input_set;

/* Expands the wildcards that the shell has left, and loads every input. "-" is standard input.
 * For a sheet of several files, which has a `shown_count` of SIZE_MAX, it loads none. */
bool load_inputs(input_set *inputs, const settings *given, console *screen);

/* Loads one input of a sheet, with the clips of --clips-from. The caller releases it. */
kiln_scene *load_input(input_set *inputs, const settings *given, size_t index, kiln_error *err);

/* Merges all inputs and then the clips of --clips-from into the first, and writes --save-map. */
bool merge_inputs(input_set *inputs, const settings *given);
void free_inputs(input_set *inputs);

#endif
