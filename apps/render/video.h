/* Writing frames and a scene's sound as MP4 or WebM, through ffmpeg. */
#ifndef MESHKILN_RENDER_VIDEO_H
#define MESHKILN_RENDER_VIDEO_H

#include "base/output.h"
#include "common/os/process.h"

#include <meshkiln/pose.h>
#include <meshkiln/render.h>

/* Start one zeroed but for `out`, whose context gets the errors and warnings. */
typedef struct video {
    kiln_output *out;
    program encoder;          /* `input` is NULL until the first frame */
    struct kiln_audio *audio; /* NULL for a silent video */
    uint64_t sample_count;    /* of each channel, so far */
} video;

bool is_video_path(const char *path);

/* The frame rate follows from the frame's count and duration. `seconds` is the scene's time. */
bool add_video_frame(video *self, const kiln_frame *frame, const kiln_pose *pose,
                     const kiln_matrix *camera_to_world, double seconds);

/* Call it in any case. If it returns true, the output is ready to be committed. */
bool finish_video(video *self, bool is_complete);

#endif
