/* The file of --map. A line is "FROM = TO" or two words, and # starts a line of comment. */
#ifndef MESHKILN_APP_JOINT_MAP_H
#define MESHKILN_APP_JOINT_MAP_H

#include "base/context.h"

#include <meshkiln/edit.h>

typedef KILN_LIST(kiln_joint_pair) joint_map;

/* Appends to `out`, in scratch memory. `path` is for messages. */
bool parse_joint_map(kiln_context *ctx, const char *path, kiln_span text, joint_map *out);

#endif
