/* Expanding "#include" lines in GLSL. */
#ifndef KILN_COMPOSE_SHADER_INCLUDE_H
#define KILN_COMPOSE_SHADER_INCLUDE_H

#include "base/buffer.h"
#include "io/external_files.h"

/* Start one zeroed for each stage, but for the first three fields. */
typedef struct kiln_includer {
    kiln_context *ctx;
    kiln_external_files *files; /* NULL: no file can be included */
    kiln_buffer *code;
    kiln_table included; /* each file goes into a stage once */
} kiln_includer;

/* Puts the file that `argument` names into the code. A compiler's messages on it cite the
 * "#include" line, whose number is `line` in the way that the stage's "#line" counts. */
bool kiln_include_file(kiln_includer *self, kiln_place place, kiln_span argument, size_t line);

#endif
