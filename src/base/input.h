/* The bytes of an input file: read into scratch memory, or mapped if it is large and the program
 * has called kiln_os_allow_mapping(). */
#ifndef KILN_BASE_INPUT_H
#define KILN_BASE_INPUT_H

#include "base/context.h"

#include <stdio.h>

typedef struct kiln_input {
    kiln_span bytes;
    bool mapped;
} kiln_input;

#define KILN_CHANGED_MESSAGE "changed while it was being read; try again once it is saved"

/* These return 0 or an errno value. A file that changes during the read also fails the context. */
int kiln_input_open(kiln_context *ctx, const char *path, bool regular_only, kiln_input *out);
int kiln_input_read(kiln_context *ctx, FILE *stream, size_t expected_size, kiln_input *out);

void kiln_input_close(kiln_context *ctx, kiln_input *input);

/* A hint, from any thread, that these bytes of an input will not be needed soon. If the input is
 * mapped they stop counting as resident memory. They can still be read. */
void kiln_input_evict(kiln_span bytes);

#endif
