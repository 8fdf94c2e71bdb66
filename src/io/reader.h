/* What a format's reader is given. */
#ifndef KILN_IO_READER_H
#define KILN_IO_READER_H

#include "base/buffer.h"
#include "base/input.h"
#include "base/os/os.h"
#include "io/external_files.h"
#include "mesh/builder.h"

#include <meshkiln/io.h>

/* One of `path`, `stream` and `memory` is set. */
typedef struct kiln_origin {
    const char *name;
    const char *path;
    FILE *stream;
    kiln_span memory;
    bool one_of_several; /* other inputs are given with it */
    bool keep_runtime;   /* a scene file keeps its runtime, which only the renderer understands */
    bool
        names_materials_only; /* an Overkill model only names its materials, as "MATERIAL.SHADER" */

    struct kiln_model_cache *model_cache; /* keeps a scene's models between loads; may be NULL */
    const struct kiln_origin *outer;      /* the scene that names it; may be NULL */
} kiln_origin;

/* A reader fills the scene in the file's own units and axes, and sets `source_space` to them. */
typedef struct kiln_reader {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_builder builder;
    kiln_external_files external_files;
    const kiln_origin *origin; /* its model cache is set */
    const kiln_load_opts *opts;
    kiln_input input;
    kiln_span bytes;
    bool is_alone;    /* no other input is given with it */
    bool keeps_times; /* as kiln_load_opts.keep_times */

    /* Loads a model that a scene file names, and merges the later origins' clips into it. */
    kiln_scene *(*load_nested)(const kiln_origin *origins, size_t count, const kiln_load_opts *opts,
                               kiln_scene **scenes, kiln_error *err);
} kiln_reader;

/* Frees the file's bytes, for a reader that has parsed them and is about to need the memory. */
void kiln_reader_drop_input(kiln_reader *reader);

#endif
