#include "audio/decode.h"

#include "base/maths.h"

#include <sndfile.h>

/* The most samples are an hour and a half of stereo at 48 kHz, which fills a GiB. */
enum { CHUNK_VALUES = 4096, MAX_SAMPLES = 1 << 29 };

static bool read_frames(kiln_context *ctx, SNDFILE *file, size_t channels, kiln_samples *out)
{
    KILN_LIST(int16_t) values = {0};
    const size_t mixed = channels == out->channel_count ? 1 : channels;
    const size_t copies = channels == out->channel_count ? 1 : out->channel_count;
    float chunk[CHUNK_VALUES];
    for (sf_count_t count;
         (count = sf_readf_float(file, chunk, (sf_count_t)(CHUNK_VALUES / channels))) > 0;) {
        if (values.count > MAX_SAMPLES - 2 * CHUNK_VALUES) {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "a sound is cut off after %d samples", MAX_SAMPLES);
            break;
        }
        if (!KILN_RESERVE(&ctx->scratch, &values, copies * CHUNK_VALUES)) {
            return false;
        }
        for (size_t i = 0; i < (size_t)count * channels; i += mixed) {
            double sum = 0;
            for (size_t k = 0; k < mixed; k++) {
                sum += chunk[i + k];
            }
            for (size_t k = 0; k < copies; k++) {
                values.items[values.count++] =
                    (int16_t)(INT16_MAX * kiln_clamp(sum / (double)mixed, -1, 1));
            }
        }
    }
    out->values = values.items;
    out->frame_count = values.count / out->channel_count;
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
