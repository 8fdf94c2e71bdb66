#include "audio/audio.h"
#include "audio/decode.h"
#include "base/os/os.h"

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <stdlib.h>

/* A sound that strays this many seconds from the scene's clock is moved. Less would be heard as
 * clicks. */
static const double MAX_DRIFT = 0.25;

enum { MAX_VOICES = 128 };

typedef struct sound_buffer {
    char *path;
    kiln_os_state state;
    bool is_mono;
    ALuint name; /* 0 if the file is broken */
    double duration;
} sound_buffer;

typedef struct voice {
    kiln_sound sound; /* without its path */
    ALuint source, buffer;
    double duration;
} voice;

struct kiln_audio {
    ALCdevice *device;
    ALCcontext *context;
    size_t buffer_count, voice_count;
    sound_buffer buffers[2 * MAX_VOICES]; /* of the old scene and the new, while one is set */
    voice voices[MAX_VOICES];
};

static kiln_audio *start(kiln_context *ctx, ALCdevice *device, const ALCint *attributes)
{
    kiln_audio *audio = device ? calloc(1, sizeof *audio) : NULL;
    ALCcontext *context = audio ? alcCreateContext(device, attributes) : NULL;
    if (!context) {
        kiln_set_error(ctx, KILN_ERROR_IO, kiln_in_file(ctx->name),
                       "plays without sound, since there is no audio device");
        free(audio);
        if (device) {
            alcCloseDevice(device);
        }
        return NULL;
    }
    audio->device = device;
    audio->context = context;
    alcMakeContextCurrent(context);
    alDistanceModel(AL_NONE); /* the gain follows the same curve as a light's, and is set by hand */
    return audio;
}

static void ignore_message(void)
{
}

/* Without a device, OpenAL Soft and ALSA would fill the terminal with their attempts. */
static void quieten_libraries(void)
{
    kiln_os_set_default_env("ALSOFT_LOGLEVEL", "0");
    kiln_os_set_default_env("JACK_NO_START_SERVER", "1");
    void *alsa = kiln_os_open_library("libasound.so.2");
    void (*set_handler)(void (*)(void)) =
        alsa ? (void (*)(void (*)(void)))kiln_os_find_function(alsa, "snd_lib_error_set_handler")
             : NULL;
    if (set_handler) {
        set_handler(ignore_message);
    }
}

kiln_audio *kiln_audio_open_device(kiln_context *ctx)
{
    quieten_libraries();
    return start(ctx, alcOpenDevice(NULL), NULL);
}

kiln_audio *kiln_audio_open_loopback(kiln_context *ctx)
{
    static const ALCint attributes[] = {ALC_FORMAT_CHANNELS_SOFT,
                                        ALC_STEREO_SOFT,
                                        ALC_FORMAT_TYPE_SOFT,
                                        ALC_SHORT_SOFT,
                                        ALC_FREQUENCY,
                                        KILN_AUDIO_RATE,
                                        ALC_HRTF_SOFT,
                                        ALC_FALSE,
                                        0};
    quieten_libraries();
    return start(ctx, alcLoopbackOpenDeviceSOFT(NULL), attributes);
}

static void keep_voices(kiln_audio *audio, size_t count)
{
    while (audio->voice_count > count) {
        alDeleteSources(1, &audio->voices[--audio->voice_count].source);
    }
}

/* `is_used` may be NULL, to free all. */
static void free_buffers(kiln_audio *audio, const bool *is_used)
{
    size_t kept = 0;
    for (size_t i = 0; i < audio->buffer_count; i++) {
        if (is_used && is_used[i]) {
            audio->buffers[kept++] = audio->buffers[i];
        } else {
            alDeleteBuffers(1, &audio->buffers[i].name);
            free(audio->buffers[i].path);
        }
    }
    audio->buffer_count = kept;
}

void kiln_audio_close(kiln_audio *audio)
{
    if (audio) {
        keep_voices(audio, 0);
        free_buffers(audio, NULL);
        alcMakeContextCurrent(NULL);
        alcDestroyContext(audio->context);
        alcCloseDevice(audio->device);
        free(audio);
    }
}

/* OpenAL places only mono sounds in space. Returns NULL without memory. */
static sound_buffer *find_buffer(kiln_audio *audio, kiln_context *ctx, const kiln_sound *sound)
{
    sound_buffer wanted = {.state = kiln_os_state_of(sound->path),
                           .is_mono = sound->node != KILN_NONE};
    for (size_t i = 0; i < audio->buffer_count; i++) {
        sound_buffer *each = &audio->buffers[i];
        if (strcmp(each->path, sound->path) == 0 && each->is_mono == wanted.is_mono &&
            each->state.size == wanted.state.size &&
            each->state.modified == wanted.state.modified) {
            return each;
        }
    }
    kiln_samples samples;
    if (!kiln_decode_sound(ctx, sound->path, wanted.is_mono, &samples) ||
        !(wanted.path = strdup(sound->path))) {
        return NULL;
    }
    if (samples.frame_count) {
        const size_t size = samples.frame_count * samples.channel_count * sizeof *samples.values;
        wanted.duration = (double)samples.frame_count / samples.rate;
        alGenBuffers(1, &wanted.name);
        alBufferData(wanted.name,
                     samples.channel_count == 2 ? AL_FORMAT_STEREO16 : AL_FORMAT_MONO16,
                     samples.values, (ALsizei)size, (ALsizei)samples.rate);
        kiln_release(&ctx->scratch, samples.values, size);
    }
    audio->buffers[audio->buffer_count] = wanted;
    return &audio->buffers[audio->buffer_count++];
}

static void set_voice(kiln_audio *audio, size_t index, const kiln_sound *sound,
                      const sound_buffer *buffer)
{
    voice *own = &audio->voices[index];
    if (index == audio->voice_count) {
        *own = (voice){0};
        alGenSources(1, &own->source);
        alSourcei(own->source, AL_SOURCE_RELATIVE, AL_TRUE);
        alSourcef(own->source, AL_MAX_GAIN, 10);
        audio->voice_count++;
    }
    if (own->buffer != buffer->name) {
        alSourceStop(own->source);
        alSourcei(own->source, AL_BUFFER, (ALint)buffer->name);
    }
    alSourcei(own->source, AL_LOOPING, sound->loops);
    alSourcei(own->source, AL_DIRECT_CHANNELS_SOFT, sound->node == KILN_NONE);
    *own = (voice){*sound, own->source, buffer->name, buffer->duration};
    own->sound.path = NULL;
}

/* The music is last in the list, and so is kept when there are too many sounds. */
bool kiln_audio_set_scene(kiln_audio *audio, kiln_context *ctx, const kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    const size_t all = runtime ? runtime->sounds.count : 0;
    bool is_used[KILN_COUNT_OF(audio->buffers)] = {0};
    size_t count = 0;
    for (; count < all && count < MAX_VOICES; count++) {
        const kiln_sound *sound = &runtime->sounds.items[all - 1 - count];
        const sound_buffer *buffer = find_buffer(audio, ctx, sound);
        if (!buffer) {
            break;
        }
        is_used[buffer - audio->buffers] = true;
        set_voice(audio, count, sound, buffer);
    }
    keep_voices(audio, count);
    free_buffers(audio, is_used);
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                    count == MAX_VOICES ? all - count : 0, "only the last %d sounds are played",
                    MAX_VOICES);
    return count == all || count == MAX_VOICES;
}

static void place_voice(const voice *own, const kiln_pose *pose, const kiln_matrix *camera_to_world)
{
    float direction[3] = {0};
    double gain = own->sound.volume;
    if (own->sound.node != KILN_NONE) {
        const kiln_vec3 offset = kiln_subtract(kiln_column(&pose->world[own->sound.node], 3),
                                               kiln_column(camera_to_world, 3));
        const kiln_matrix to_camera = kiln_matrix_inverse(camera_to_world);
        kiln_vec3_store_floats(
            kiln_normalized(kiln_transform_vector(&to_camera, offset), (kiln_vec3){0}), direction);
        gain /= 1 + pow(kiln_length(offset) / own->sound.reach, 2);
        for (uint32_t n = own->sound.node; n != KILN_NONE; n = pose->scene->nodes[n].parent) {
            gain = pose->scene->nodes[n].hidden ? 0 : gain;
        }
    }
    alSourcefv(own->source, AL_POSITION, direction);
    alSourcef(own->source, AL_GAIN, (float)kiln_clamp(gain, 0, 10));
}

static void time_voice(const voice *own, double seconds, double speed)
{
    double time = seconds + own->sound.offset;
    ALint state = 0;
    ALfloat playing_at = 0;
    if (speed == 0 || time < 0 || !own->buffer || (!own->sound.loops && time >= own->duration)) {
        alSourceStop(own->source);
        return;
    }
    time = fmod(time, own->duration);
    alGetSourcei(own->source, AL_SOURCE_STATE, &state);
    alGetSourcef(own->source, AL_SEC_OFFSET, &playing_at);
    alSourcef(own->source, AL_PITCH, (float)speed);
    const double drift = fabs(playing_at - time);
    const bool has_just_ended = state != AL_PLAYING && !own->sound.loops &&
                                time > own->duration - MAX_DRIFT && time > MAX_DRIFT;
    if (!has_just_ended &&
        (state != AL_PLAYING ||
         fmin(drift, own->sound.loops ? own->duration - drift : drift) > MAX_DRIFT)) {
        alSourceStop(own->source);
        alSourcef(own->source, AL_SEC_OFFSET, (float)time);
        alSourcePlay(own->source);
    }
}

void kiln_audio_update(kiln_audio *audio, const kiln_pose *pose, const kiln_matrix *camera_to_world,
                       double seconds, double speed)
{
    for (size_t i = 0; i < audio->voice_count; i++) {
        place_voice(&audio->voices[i], pose, camera_to_world);
        time_voice(&audio->voices[i], seconds, speed);
    }
}

void kiln_audio_mix(kiln_audio *audio, int16_t *samples, size_t frame_count)
{
    alcRenderSamplesSOFT(audio->device, samples, (ALCsizei)frame_count);
}
