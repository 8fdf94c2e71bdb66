/* Playing a scene's sounds through OpenAL Soft, to a device or into memory. It is a library of its
 * own, so that the converter does not load OpenAL. A build without OpenAL cannot open one. */
#ifndef KILN_AUDIO_AUDIO_H
#define KILN_AUDIO_AUDIO_H

#include "base/context.h"
#include "scene/runtime.h"

enum { KILN_AUDIO_RATE = 48000 };

/* Only one may be in use at a time. */
typedef struct kiln_audio kiln_audio;

/* These return NULL with an error in `ctx`. The second plays only when kiln_audio_mix() is called.
 */
kiln_audio *kiln_audio_open_device(kiln_context *ctx);
kiln_audio *kiln_audio_open_loopback(kiln_context *ctx);

/* NULL is allowed. */
void kiln_audio_close(kiln_audio *audio);

/* Takes the sounds of a scene, which may have none. Files that have not changed are not read again,
 * and go on playing. A file that cannot be decoded gets a warning. */
bool kiln_audio_set_scene(kiln_audio *audio, kiln_context *ctx, const kiln_scene *scene);

/* Moves the sounds and the listener, and brings each sound to its place at `seconds` if it has
 * strayed. `pose` is of the last scene that was set. A `speed` of 0 pauses. */
void kiln_audio_update(kiln_audio *audio, const kiln_pose *pose, const kiln_matrix *camera_to_world,
                       double seconds, double speed);

/* Writes a left and a right sample for each frame. */
void kiln_audio_mix(kiln_audio *audio, int16_t *samples, size_t frame_count);

#endif
