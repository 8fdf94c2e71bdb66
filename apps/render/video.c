/* Pictures and sound share one pipe as an uncompressed AVI stream, so that neither can block the
 * other. */
#include "video.h"

#include "audio/audio.h"

#include <errno.h>

enum { MIXED_FRAMES = 1024, RATE_SCALE = 1000, BYTES_PER_SAMPLE_FRAME = 4 };

#define FOURCC(text)                                                                               \
    ((uint32_t)(text)[0] | (uint32_t)(text)[1] << 8 | (uint32_t)(text)[2] << 16 |                  \
     (uint32_t)(text)[3] << 24)

static bool has_extension(const char *path, const char *extensions)
{
    return kiln_is_among(kiln_path_extension(kiln_span_of(path)), extensions);
}

bool is_video_path(const char *path)
{
    return has_extension(path, "mp4 webm");
}

static bool put(video *self, const void *data, size_t size)
{
    return fwrite(data, 1, size, self->encoder.input) == size;
}

/* The sizes of the file and of its "movi" list are 0, which means "until the stream ends". */
static bool put_header(video *self, const kiln_frame *frame)
{
    const uint32_t width = frame->pixels.width;
    const uint32_t height = frame->pixels.height;
    const uint32_t rate = (uint32_t)kiln_clamp(
        nearbyint(RATE_SCALE * (frame->count / frame->duration)), 1, INT32_MAX);
    /* clang-format off */
    const uint32_t pictures[] = {
        FOURCC("LIST"), 116, FOURCC("strl"),
        FOURCC("strh"), 56, FOURCC("vids"), FOURCC("RGBA"), 0, 0, 0, RATE_SCALE, rate, 0,
            frame->count, 0, 0, 0, 0, 0,
        FOURCC("strf"), 40, 40, width, height, 1 | 32 << 16, FOURCC("RGBA"), 0, 0, 0, 0, 0};
    const uint32_t sound[] = {
        FOURCC("LIST"), 92, FOURCC("strl"),
        FOURCC("strh"), 56, FOURCC("auds"), 0, 0, 0, 0, 1, KILN_AUDIO_RATE, 0,
            0, 0, 0, BYTES_PER_SAMPLE_FRAME, 0, 0,
        FOURCC("strf"), 16, 1 | 2 << 16, KILN_AUDIO_RATE, KILN_AUDIO_RATE * BYTES_PER_SAMPLE_FRAME,
            BYTES_PER_SAMPLE_FRAME | 16 << 16};
    const uint32_t sound_size = self->audio ? sizeof sound : 0;
    const uint32_t start[] = {
        FOURCC("RIFF"), 0, FOURCC("AVI "),
        FOURCC("LIST"), 68 + (uint32_t)sizeof pictures + sound_size, FOURCC("hdrl"),
        FOURCC("avih"), 56, 0, 0, 0, 0, frame->count, 0, self->audio ? 2 : 1, 0, width, height,
            0, 0, 0, 0};
    const uint32_t movie[] = {FOURCC("LIST"), 0, FOURCC("movi")};
    /* clang-format on */
    return put(self, start, sizeof start) && put(self, pictures, sizeof pictures) &&
           put(self, sound, sound_size) && put(self, movie, sizeof movie);
}

static bool start_sound(video *self, const kiln_scene *scene)
{
    kiln_context *ctx = self->out->ctx;
    if (!kiln_runtime_of(scene) || !kiln_runtime_of(scene)->sounds.count) {
        return true;
    }
    self->audio = kiln_audio_open_loopback(ctx);
    if (!self->audio && ctx->error.status == KILN_ERROR_UNSUPPORTED) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(self->out->path),
                  "is silent, since meshkiln was built without OpenAL Soft and libsndfile");
        ctx->error = (kiln_error){0};
        return true;
    }
    return self->audio && kiln_audio_set_scene(self->audio, ctx, scene);
}

/* Players need even sizes and 4:2:0 colour, and guess the colour matrix unless it is stated. */
static bool start_encoder(video *self)
{
    kiln_context *ctx = self->out->ctx;
    const bool is_mp4 = has_extension(self->out->path, "mp4");
    const char *temporary = kiln_output_reserve(self->out);
    const char *target = temporary ? kiln_format_text(&ctx->scratch, "file:%s", temporary) : NULL;
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-loglevel", "error", "-y", "-f", "avi", "-i", "pipe:0",
        "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709", "-pix_fmt", "yuv420p",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-crf", is_mp4 ? "18" : "24", is_mp4 ? "-movflags" : "-b:v", is_mp4 ? "+faststart" : "0",
        "-threads", "4", "-fflags", "+bitexact", "-f", is_mp4 ? "mp4" : "webm", target, NULL};
    /* clang-format on */
    const int failure = target ? start_program((char *const *)arguments, &self->encoder) : ENOMEM;
    if (failure == ENOENT) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(self->out->path),
                         "needs the program ffmpeg, which is not on the PATH; on Debian, install "
                         "the package ffmpeg");
    }
    return !failure || (target && kiln_fail_io(ctx, "ffmpeg", "start", failure));
}

static bool put_sound(video *self, uint64_t end)
{
    int16_t samples[2 * MIXED_FRAMES];
    bool ok = true;
    while (ok && self->sample_count < end) {
        const uint32_t count = end - self->sample_count < MIXED_FRAMES
                                   ? (uint32_t)(end - self->sample_count)
                                   : MIXED_FRAMES;
        const uint32_t chunk[] = {FOURCC("01wb"), count * BYTES_PER_SAMPLE_FRAME};
        kiln_audio_mix(self->audio, samples, count);
        ok = put(self, chunk, sizeof chunk) && put(self, samples, chunk[1]);
        self->sample_count += count;
    }
    return ok;
}

bool add_video_frame(video *self, const kiln_frame *frame, const kiln_pose *pose,
                     const kiln_matrix *camera_to_world, double seconds)
{
    const bool is_first = !self->encoder.input;
    if (is_first && !(start_sound(self, pose->scene) && start_encoder(self))) {
        return false;
    }
    const uint32_t chunk[] = {FOURCC("00dc"), 4 * frame->pixels.width * frame->pixels.height};
    bool ok = (!is_first || put_header(self, frame)) && put(self, chunk, sizeof chunk) &&
              put(self, frame->pixels.rgba, chunk[1]);
    if (ok && self->audio) {
        kiln_audio_update(self->audio, pose, camera_to_world, seconds, 1);
        ok = put_sound(self, (uint64_t)(KILN_AUDIO_RATE * frame->duration * (frame->index + 1) /
                                        frame->count));
    }
    return ok || kiln_fail(self->out->ctx, KILN_ERROR_IO, kiln_in_file(self->out->path),
                           "ffmpeg stopped before the last frame");
}

bool finish_video(video *self, bool is_complete)
{
    kiln_audio_close(self->audio);
    self->audio = NULL;
    if (!self->encoder.input) {
        return false;
    }
    const int status = finish_program(&self->encoder);
    return is_complete &&
           (status == 0 || kiln_fail(self->out->ctx, KILN_ERROR_IO, kiln_in_file(self->out->path),
                                     "ffmpeg failed with status %d", status));
}
