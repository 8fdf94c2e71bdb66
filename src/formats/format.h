/* What a format's reader and writer are given, and the table of formats. */
#ifndef KILN_FORMATS_FORMAT_H
#define KILN_FORMATS_FORMAT_H

#include "base/input.h"
#include "base/output.h"
#include "formats/companions.h"
#include "formats/load.h"
#include "scene/mesh/builder.h"

#include <meshkiln/io.h>

/* A reader fills the scene in the file's own units and axes, and sets `source_space` to them. */
typedef struct kiln_reader {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_builder builder;
    kiln_companions companions;
    const kiln_origin *origin; /* its `parts` are set */
    const kiln_load_opts *opts;
    kiln_input input;
    kiln_span bytes;
    bool is_alone;    /* no other input is given with it */
    bool keeps_times; /* as kiln_load_opts.keep_times */
} kiln_reader;

/* Frees the file's bytes, for a reader that has parsed them and is about to need the memory. */
void kiln_reader_drop_input(kiln_reader *reader);

typedef struct kiln_writer {
    kiln_context *ctx;
    const kiln_scene *scene; /* valid */
    const kiln_save_opts *opts;
    kiln_format format;
    kiln_output *out;
} kiln_writer;

typedef struct kiln_format_entry {
    const char *name;
    const char *title;      /* for messages */
    const char *extensions; /* with spaces between them */
    bool (*recognises)(kiln_span start);
    bool (*read)(kiln_reader *reader);
    bool (*write)(kiln_writer *writer);
} kiln_format_entry;

/* NULL if `format` is none. */
const kiln_format_entry *kiln_format_entry_of(kiln_format format);

/* The format whose reader recognises the start of a file, as UTF-8 if it is text. */
kiln_format kiln_format_from_content(kiln_span start);

/* The names of the formats that can be written, or else the titles of those that can be read. */
const char *kiln_list_formats(kiln_arena *arena, bool written);

#endif
