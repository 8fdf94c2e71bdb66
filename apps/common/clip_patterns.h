/* The values of the clip options: wildcard patterns, ranges of time and new names. */
#ifndef MESHKILN_APP_CLIP_PATTERNS_H
#define MESHKILN_APP_CLIP_PATTERNS_H

#include "base/span.h"
#include "common/values.h"

/* Only a model file's extension counts: "mixamo.com" and "walk.001" have none. */
kiln_span without_extension(const char *name);

/* A pattern matches a clip's name with or without its extension. */
bool matches_clip(kiln_span pattern, const char *name);
bool matches_any_clip(const word_list *patterns, const char *name);

/* Of "[PATTERN=]VALUE"; "*" if there is none. */
kiln_span pattern_before_value(const char *text);

/* These read the value of "[PATTERN=]VALUE". A wrong one gives false, or 0. */
bool parse_range(const char *text, double span[2]);
double parse_speed(const char *text);

/* The two parts of "NAME=[PATTERN=]A:B". */
kiln_span name_of_split(const char *text);
const char *range_of_split(const char *text);

/* Applies "OLD=NEW" to a name that OLD matches. A * in NEW stands for what the last * in OLD
 * matched. NULL without memory. */
const char *renamed_clip(kiln_arena *arena, const char *renaming, const char *name);

#endif
