/* Writing values for scene files. They are in flow style, and so fit anywhere in YAML. */
#ifndef KILN_COMPOSE_YAML_TEXT_H
#define KILN_COMPOSE_YAML_TEXT_H

#include "base/buffer.h"

/* In quotes if it needs them. Bytes that are not UTF-8 are taken as Latin-1. */
void kiln_put_yaml_text(kiln_buffer *out, const char *text);

/* One number, or a list of several. They are rounded to 7 decimals, unless all are tiny. */
void kiln_put_yaml_numbers(kiln_buffer *out, const double *values, size_t count);

/* The path by which a file in `folder` can name `path`. The folder ends in a slash, or is empty.
 * Returns NULL without memory. */
const char *kiln_relative_path(kiln_arena *arena, const char *folder, const char *path);

#endif
