/* The evenly spaced frames that a clip was made at. */
#ifndef KILN_ANIM_FRAMES_H
#define KILN_ANIM_FRAMES_H

#include <meshkiln/scene.h>

typedef struct kiln_frames {
    double start; /* the time of the first key */
    uint32_t rate;
    double count;  /* a whole number from 1 up, which may be too large for an integer */
    bool are_keys; /* every key lies on a frame; otherwise the rate is 30 */
} kiln_frames;

kiln_frames kiln_find_frames(const kiln_clip *clip);

#endif
