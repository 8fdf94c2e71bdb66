/* Comparing versions of a text by lines. */
#ifndef MESHKILN_VIEWER_DIFF_H
#define MESHKILN_VIEWER_DIFF_H

#include "base/buffer.h"

/* Applies the changes from `base` to `ours` and those from `base` to `theirs`. Returns false if
 * they conflict, or without memory. Scratch memory comes from the buffer's arena. */
bool merge_texts(kiln_span base, kiln_span ours, kiln_span theirs, kiln_buffer *out);

/* Returns the start of the line of `after` that the line at `at` in `before` has become. Returns
 * NULL if it was deleted, or without memory. */
const char *follow_line(kiln_arena *arena, kiln_span before, kiln_span after, const char *at);

#endif
