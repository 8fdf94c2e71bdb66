/* Converting text files and names to UTF-8. */
#ifndef KILN_BASE_ENCODING_H
#define KILN_BASE_ENCODING_H

#include "base/context.h"

/* The length of the valid UTF-8 character that starts `text`, which is not empty; or 0. */
size_t kiln_utf8_length(kiln_span text);
bool kiln_is_utf8(kiln_span text);

/* The code of a valid character that controls a terminal, ends a line or reorders text; or -1. */
int kiln_control_code(kiln_span character);

/* Replaces control characters and invalid bytes, so that a file's text cannot control a terminal.
 */
void kiln_make_printable(char *text);

/* "UTF-16LE" or "UTF-16BE" if `bytes` starts as such a text does; otherwise NULL. */
const char *kiln_wide_encoding(kiln_span bytes);

/* Converts `text` from an encoding that iconv knows, into scratch memory. */
bool kiln_transcode(kiln_context *ctx, const char *file, const char *encoding, kiln_span *text);

kiln_span kiln_without_byte_order_mark(kiln_span text);

bool kiln_is_encoding(const char *name);

/* Converts UTF-16, or text in the context's encoding, and removes a byte-order mark. Other text
 * stays where it is, and is not checked: pass the names in it to kiln_check_name(). */
bool kiln_decode_text(kiln_context *ctx, const char *file, kiln_span *text);

/* For formats that are UTF-8 by definition. Text that is not is converted from the context's
 * encoding, or else from Windows-1252 with a warning. The result is always valid UTF-8. */
bool kiln_decode_utf8_text(kiln_context *ctx, const char *file, kiln_span *text);

/* The warning that names --encoding. */
void kiln_warn_not_utf8(kiln_context *ctx, kiln_place place);

/* Gives that warning if a name or path is not UTF-8. */
void kiln_check_name(kiln_context *ctx, kiln_place place, kiln_span name);

/* For a name or path in a binary file: converts it from the context's encoding, into scratch
 * memory, or if there is none only checks it. */
bool kiln_decode_name(kiln_context *ctx, kiln_place place, kiln_span *name);

/* A terminated UTF-8 copy. Text that is not UTF-8 is taken as Windows-1252. */
char *kiln_copy_as_utf8(kiln_arena *arena, kiln_span text);

#endif
