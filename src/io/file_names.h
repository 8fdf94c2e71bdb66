/* Comparing file names as people do. */
#ifndef KILN_IO_FILE_NAMES_H
#define KILN_IO_FILE_NAMES_H

#include "base/span.h"

/* Writes `name` without letter case, and with accents composed, since macOS decomposes them.
 * Without utf8proc, only ASCII is folded. Returns the size, which is at most `capacity`. */
size_t kiln_fold_name(kiln_span name, char *out, size_t capacity);

/* The same as a terminated copy; or NULL without memory. */
const char *kiln_folded_copy(kiln_arena *arena, kiln_span name);

#define KILN_UDIM_TOKEN "<udim>"

/* The last number from 1001 to 1999 in a path's file name; or NULL. */
const char *kiln_find_udim_number(kiln_span path);

/* "<UDIM>" in any letter case, in a path's file name; or NULL. */
const char *kiln_find_udim_token(kiln_span path);

/* `text` with the `size` bytes at `at` replaced; or NULL without memory. */
const char *kiln_replace_part(kiln_arena *arena, kiln_span text, const char *at, size_t size,
                              const char *replacement);

#endif
