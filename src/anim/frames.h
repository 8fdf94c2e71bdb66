/* The evenly spaced frames that a clip was made at. */
#ifndef KILN_ANIM_FRAMES_H
#define KILN_ANIM_FRAMES_H

#include <meshkiln/scene.h>

typedef struct kiln_frames {
    double start; /* the time of the first key */
    uint32_t rate;
    double count;  /* whole, at least 1, and possibly vast */
    bool are_keys; /* every key lies on a frame; otherwise the rate is 30 */
} kiln_frames;

kiln_frames kiln_find_frames(const kiln_clip *clip);

#endif
