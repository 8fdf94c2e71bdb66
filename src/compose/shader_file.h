/* Single-file shaders: "#shader" lines start the stages, and "#prop" lines set the state. */
#ifndef KILN_COMPOSE_SHADER_FILE_H
#define KILN_COMPOSE_SHADER_FILE_H

#include "io/external_files.h"
#include "scene/runtime.h"

/* `out` comes with its name and quirks. The stages go into `arena`. */
bool kiln_parse_shader(kiln_context *ctx, kiln_arena *arena, kiln_span text, kiln_shader *out);

/* The same, but it follows "#include" lines. */
bool kiln_parse_shader_file(kiln_context *ctx, kiln_external_files *files, kiln_arena *arena,
                            kiln_span text, kiln_shader *out);

/* How often GLSL text has the name as a whole word, up to twice. */
size_t kiln_count_identifier(const char *text, kiln_span name);

#endif
