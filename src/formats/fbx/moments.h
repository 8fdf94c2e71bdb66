/* The times at which a set of FBX curves needs keys. */
#ifndef KILN_FORMATS_FBX_MOMENTS_H
#define KILN_FORMATS_FBX_MOMENTS_H

#include "formats/fbx/reader.h"
#include "process/tracks.h"

typedef struct fbx_moments {
    fbx_reader *fbx;
    kiln_arena *arena;
    kiln_clip_span span;
    KILN_LIST(kiln_moment) list;
    const fbx_curve *newest; /* whose keys start the list's last run */
    size_t newest_start;
} fbx_moments;

bool kiln_fbx_add_moments(fbx_moments *moments, const fbx_track *track);

#endif
