#include "audio/decode.h"

#include "base/maths.h"

#include <sndfile.h>

/* The most samples are an hour and a half of stereo at 48 kHz, which fills a GiB. */
enum { CHUNK_VALUES = 4096, MAX_SAMPLES = 1 << 29 };

/* `out` has a sample for each of its own channels and each frame. */
static void convert_frames(const float *chunk, size_t frame_count, size_t channels, bool is_mono,
                           int16_t *out)
{
    for (const float *frame = chunk; frame < chunk + frame_count * channels; frame += channels) {
        double sum = 0;
        for (size_t k = 0; k < channels; k++) {
            sum += frame[k];
        }
        for (size_t side = 0; side < (is_mono ? 1U : 2U); side++) {
            const double value = channels == 2 && !is_mono ? frame[side] : sum / (double)channels;
            *out++ = (int16_t)(INT16_MAX * kiln_clamp(value, -1, 1));
        }
    }
}

static bool read_frames(kiln_context *ctx, SNDFILE *file, size_t channels, kiln_samples *out)
{
    float chunk[CHUNK_VALUES];
    size_t capacity = 0;
    for (sf_count_t count;
         (count = sf_readf_float(file, chunk, (sf_count_t)(CHUNK_VALUES / channels))) > 0;) {
        const size_t used = out->frame_count * out->channel_count;
        const size_t needed = used + (size_t)count * out->channel_count;
        if (needed > MAX_SAMPLES) {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "a sound is cut off after %d samples", MAX_SAMPLES);
            break;
        }
        if ((!out->values || needed > capacity) &&
            !kiln_grow(&ctx->scratch, &out->values, &capacity, needed, sizeof *out->values)) {
            return false;
        }
        convert_frames(chunk, (size_t)count, channels, out->channel_count == 1, out->values + used);
        out->frame_count += (size_t)count;
    }
    return true;
}

bool kiln_decode_sound(kiln_context *ctx, const char *path, bool wants_mono, kiln_samples *out)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    *out = (kiln_samples){.channel_count = wants_mono ? 1 : 2, .rate = (uint32_t)info.samplerate};
    bool ok = !file || read_frames(ctx, file, (size_t)info.channels, out);
    if (ok && !out->frame_count) {
        kiln_warn_about(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(path), path, 1,
                        "is left silent, since it is no WAV, Ogg, MP3 or FLAC sound (%s)",
                        file ? "it is empty" : sf_strerror(NULL));
    }
    if (file) {
        sf_close(file);
    }
    return ok;
}
