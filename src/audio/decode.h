/* Reading WAV, Ogg, MP3 and FLAC files through libsndfile. */
#ifndef KILN_AUDIO_DECODE_H
#define KILN_AUDIO_DECODE_H

#include "base/context.h"

typedef struct kiln_samples {
    int16_t *values; /* in scratch memory; NULL if the file could not be decoded */
    size_t frame_count;
    uint32_t channel_count; /* 1 or 2 */
    uint32_t rate;
} kiln_samples;

/* Gives mono or stereo, whatever the file has. A file that cannot be decoded gets a warning.
 * Returns false without memory. */
bool kiln_decode_sound(kiln_context *ctx, const char *path, bool wants_mono, kiln_samples *out);

#endif
