/* Tying a take's tracks to the nodes and blend shapes that they move. */
#ifndef KILN_FORMATS_FBX_ATTACH_H
#define KILN_FORMATS_FBX_ATTACH_H

#include "formats/fbx/geometry.h"

/* Start one zeroed but for the first two fields. */
typedef struct fbx_attachment {
    fbx_reader *fbx;
    fbx_take *take;
    KILN_LIST(fbx_node *) moved; /* parents first; a take costs nothing for the other nodes */
    kiln_table other_tracks;     /* that move no node: the first of each target and property */
} fbx_attachment;

bool kiln_fbx_attach(fbx_attachment *a);
bool kiln_fbx_attach_blend(fbx_attachment *a, fbx_blend *blend);
void kiln_fbx_detach(const fbx_attachment *a);

bool kiln_fbx_has_keys(const fbx_track *track);

/* Whether the track ever gives anything but `rest`. */
bool kiln_fbx_leaves(const fbx_track *track, const double *rest, size_t count);

#endif
