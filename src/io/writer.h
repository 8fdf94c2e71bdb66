/* What a format's writer is given. */
#ifndef KILN_IO_WRITER_H
#define KILN_IO_WRITER_H

#include "base/output.h"

#include <meshkiln/io.h>

typedef struct kiln_writer {
    kiln_context *ctx;
    const kiln_scene *scene; /* valid */
    const kiln_save_opts *opts;
    kiln_format format;
    kiln_output *out;
} kiln_writer;

#endif
