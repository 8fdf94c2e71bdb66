/* Attaches a take's tracks to the nodes and blend channels that they animate. */
#ifndef KILN_FORMATS_FBX_ATTACH_H
#define KILN_FORMATS_FBX_ATTACH_H

#include "formats/fbx/geometry.h"

/* Set the first two fields and zero the rest. */
typedef struct fbx_attachment {
    fbx_reader *fbx;
    fbx_take *take;
    KILN_LIST(fbx_node *) animated; /* parents first; other nodes are never visited */
    kiln_table other_tracks;        /* (target, property) -> first track, except transforms */
} fbx_attachment;

bool kiln_fbx_attach(fbx_attachment *a);
bool kiln_fbx_attach_blend(fbx_attachment *a, fbx_blend_channel *blend);
void kiln_fbx_detach(const fbx_attachment *a);

bool kiln_fbx_has_keys(const fbx_track *track);

/* Whether the track's value ever differs from `rest`. */
bool kiln_fbx_differs_from(const fbx_track *track, const double *rest, size_t count);

#endif
