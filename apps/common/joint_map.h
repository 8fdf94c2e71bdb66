/* The file of --map. A line is "FROM = TO" or two words, and # starts a line of comment. */
#ifndef MESHKILN_APP_JOINT_MAP_H
#define MESHKILN_APP_JOINT_MAP_H

#include "base/buffer.h"
#include "base/context.h"
#include "base/table.h"

#include <meshkiln/edit.h>

typedef KILN_LIST(kiln_joint_pair) joint_map;

/* Appends to `out`, in scratch memory. `path` is for messages. */
bool parse_joint_map(kiln_context *ctx, const char *path, kiln_span text, joint_map *out);

/* Collects the lines of a map. Start one with the arena of its `text`. */
typedef struct map_writer {
    kiln_buffer text;
    kiln_table written; /* the joints on the left that have a line */
} map_writer;

/* A kiln_merge_opts.report_pair, whose user is a map_writer. */
bool add_joint_pair(void *user, const kiln_joint_pair *pair);

/* Fails if there are no pairs, or if `path` is one of the scene's files. */
bool save_joint_map(kiln_context *ctx, const map_writer *writer, const kiln_scene *scene,
                    const char *path);

#endif
