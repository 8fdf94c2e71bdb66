/* Takes the place of openal.c in a build without OpenAL Soft or libsndfile. */
#include "audio/audio.h"

kiln_audio *kiln_audio_open_device(kiln_context *ctx)
{
    kiln_set_error(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                   "has no sound, since meshkiln was built without OpenAL Soft and libsndfile");
    return NULL;
}

kiln_audio *kiln_audio_open_loopback(kiln_context *ctx)
{
    return kiln_audio_open_device(ctx);
}

void kiln_audio_close(kiln_audio *audio)
{
    (void)audio;
}

bool kiln_audio_set_scene(kiln_audio *audio, kiln_context *ctx, const kiln_scene *scene)
{
    (void)audio, (void)ctx, (void)scene;
    return false;
}

void kiln_audio_update(kiln_audio *audio, const kiln_pose *pose, const kiln_matrix *camera_to_world,
                       double seconds, double speed)
{
    (void)audio, (void)pose, (void)camera_to_world, (void)seconds, (void)speed;
}

void kiln_audio_mix(kiln_audio *audio, int16_t *samples, size_t frame_count)
{
    (void)audio;
    memset(samples, 0, 2 * frame_count * sizeof *samples);
}
