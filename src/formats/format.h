/* The table of formats. */
#ifndef KILN_FORMATS_FORMAT_H
#define KILN_FORMATS_FORMAT_H

#include "io/reader.h"
#include "io/writer.h"

#include <meshkiln/io.h>

typedef struct kiln_format_entry {
    kiln_format_info info;
    bool has_variant_sets; /* its reader applies each "SET=NAME" of kiln_load_opts.variants */
    bool is_tried_first;   /* an earlier format would also recognise its files */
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
