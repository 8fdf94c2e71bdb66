/* The bytes of an input file: mapped if it is large, otherwise read into scratch memory. */
#ifndef KILN_BASE_INPUT_H
#define KILN_BASE_INPUT_H

#include "base/context.h"

#include <stdio.h>

typedef struct kiln_input {
    kiln_span bytes;
    bool mapped;
} kiln_input;

/* These return 0 or an errno value. */
int kiln_input_open(kiln_context *ctx, const char *path, bool regular_only, kiln_input *out);
int kiln_input_read(kiln_context *ctx, FILE *stream, size_t expected_size, kiln_input *out);

void kiln_input_close(kiln_context *ctx, kiln_input *input);

#endif
