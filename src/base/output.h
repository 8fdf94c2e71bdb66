/* The files of one save: a main file and its companions, which appear together or not at all. */
#ifndef KILN_BASE_OUTPUT_H
#define KILN_BASE_OUTPUT_H

#include "base/buffer.h"
#include "base/context.h"
#include "base/os/os.h"
#include "base/table.h"

#include <meshkiln/scene.h>

typedef struct kiln_output_file {
    const char *path;
    kiln_os_output file;
    kiln_buffer bytes; /* with `in_memory`, in scratch memory */
} kiln_output_file;

/* Start one zeroed, with `ctx` and either `path` or `stream`. One file is open at a time. */
typedef struct kiln_output {
    kiln_context *ctx;
    const char *path;
    FILE *stream;
    bool in_memory; /* `path` only names the files, whose bytes are kept in `files` */
    KILN_LIST(const char *) inputs; /* paths that must not be overwritten */
    KILN_LIST(kiln_output_file) files;
    kiln_table companion_names;
} kiln_output;

typedef enum kiln_claim {
    KILN_CLAIM_GRANTED,
    KILN_CLAIM_TAKEN, /* by another output, so a companion tries another name */
    KILN_CLAIM_FAILED /* with an error in the context */
} kiln_claim;

/* Lets a program that writes many outputs into one folder approve each file beside a main file.
 * `is_first_choice` says that this is a companion's usual name, and that it could take another. A
 * name that was granted may be claimed again. */
typedef struct kiln_output_guard {
    kiln_claim (*claim)(void *user, kiln_context *ctx, const char *name, bool is_first_choice);
    void *user;
} kiln_output_guard;

/* Applies to the whole process, so only programs may call it. NULL removes the guard. */
void kiln_output_set_guard(const kiln_output_guard *guard);

/* Adds the files that the scene was loaded from to `inputs`. */
bool kiln_protect_inputs(kiln_output *out, const kiln_scene *scene);

/* False for a stream, a pipe or a device, which have no folder to hold companions. */
bool kiln_output_has_folder(const kiln_output *out);

/* A new file name: the main file's stem, then `label` made safe unless it is empty, then
 * `extension`. NULL without memory, or if the guard fails. */
const char *kiln_output_companion_name(kiln_output *out, kiln_span label, const char *extension);

/* Starts the file called `name` in the main file's folder, or the main file if that is NULL. The
 * main file comes last. `size` is the size to come, or 0 if it is unknown. */
bool kiln_output_begin(kiln_output *out, const char *name, size_t size);
bool kiln_output_write(kiln_output *out, const void *data, size_t size);
bool kiln_output_end(kiln_output *out);

/* Writes and empties a buffer if it is large, or always with `fully`. */
bool kiln_output_drain(kiln_output *out, kiln_buffer *buffer, bool fully);

/* Adds an empty main file to an output with a `path`, and returns the temporary path at which
 * another program must write it before the commit, or NULL on failure. */
const char *kiln_output_reserve(kiln_output *out);

/* Begins, writes and ends a file. */
bool kiln_output_file_of(kiln_output *out, const char *name, kiln_span content);

bool kiln_output_commit(kiln_output *out);

/* Removes whatever was not committed. */
void kiln_output_release(kiln_output *out);

#endif
