/* What is counted and measured in a scene, and the two layouts in which it is written. */
#ifndef KILN_INFO_SUMMARY_H
#define KILN_INFO_SUMMARY_H

#include "base/buffer.h"
#include "base/context.h"
#include "info/bounds.h"

#include <meshkiln/humanoid.h>
#include <meshkiln/info.h>

typedef struct kiln_geometry_counts {
    uint64_t vertices;
    uint64_t elements[KILN_POINTS + 1]; /* by topology */
} kiln_geometry_counts;

/* One field of kiln_sizes. */
typedef struct kiln_byte_share {
    const char *name;
    uint64_t size;
} kiln_byte_share;

enum { KILN_BYTE_SHARE_COUNT = 7 };

typedef struct kiln_summary {
    kiln_context *ctx;
    const kiln_scene *scene;
    kiln_geometry_counts *by_mesh;
    kiln_geometry_counts total; /* with every instance counted */
    bool *is_joint;
    uint32_t joint_count;
    kiln_rest_bounds bounds;
    kiln_humanoid humanoid;
    kiln_byte_share bytes[KILN_BYTE_SHARE_COUNT];
    bool bytes_are_stored; /* in the source file; otherwise they are the plain data's */
    KILN_LIST(const char *) extensions; /* the distinct names of those that are carried unread */

    kiln_buffer out;
    kiln_text_writer *write;
    void *user;
} kiln_summary;

extern const char *const kiln_axis_labels[KILN_AXIS_NEGATIVE_Z + 1];
extern const char *const kiln_topology_labels[KILN_POINTS + 1];

/* Passes the buffer on if it has grown large, so that memory does not grow with the output. The
 * last byte stays, since the JSON functions look at it to place commas. */
bool kiln_flush_summary(kiln_summary *summary);

bool kiln_put_summary_text(kiln_summary *summary);
bool kiln_put_summary_json(kiln_summary *summary);

#endif
