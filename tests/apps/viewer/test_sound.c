/* A scene's sound, through OpenAL's loopback device and in a video. */
#include "audio/audio.h"
#include "support/support.h"

#ifdef MESHKILN_HAS_AUDIO

enum { TONE_FRAMES = 4800, HEARD_FRAMES = 9600 };

/* A tenth of a second at 440 Hz, which loops without a click. */
static void write_tone(const char *path)
{
    static struct {
        uint32_t header[11];
        int16_t samples[TONE_FRAMES];
    } wave = {{0x46464952, 36 + 2 * TONE_FRAMES, 0x45564157, 0x20746D66, 16, 1 | 1 << 16,
               KILN_AUDIO_RATE, 2 * KILN_AUDIO_RATE, 2 | 16 << 16, 0x61746164, 2 * TONE_FRAMES},
              {0}};
    for (size_t i = 0; i < TONE_FRAMES; i++) {
        wave.samples[i] = (int16_t)(8000 * sin(2 * KILN_PI * 440 * (double)i / KILN_AUDIO_RATE));
    }
    write_blob(path, (blob){(const char *)&wave, sizeof wave});
}

/* Of the second half, after any fade. */
static double loudness(const int16_t *samples, size_t side)
{
    double sum = 0;
    for (size_t i = HEARD_FRAMES / 2; i < HEARD_FRAMES; i++) {
        sum += pow(samples[2 * i + side], 2);
    }
    return sqrt(2 * sum / HEARD_FRAMES);
}

/* Of the scene in the text. */
static kiln_audio *listen_to(const char *text, const kiln_scene **scene)
{
    static kiln_budget budget = {.limit = SIZE_MAX};
    kiln_context ctx;
    *scene = load_path(write_text("a.yaml", text), &(kiln_load_opts){.keep_runtime = true});
    kiln_context_start(&ctx, "a.yaml", kiln_limits_with_defaults(&(kiln_limits){0}), &budget);
    kiln_audio *audio = kiln_audio_open_loopback(&ctx);
    assert_true(
        kiln_context_finish(&ctx, audio && kiln_audio_set_scene(audio, &ctx, *scene), NULL));
    return audio;
}

TEST(a_sound_passes_from_left_to_right_fades_with_distance_and_pauses)
{
    static int16_t samples[2 * HEARD_FRAMES];
    static const double moments[][2] = {{0, 1}, {1, 1}, {2, 1}, {20, 1}, {1, 0}};
    double heard[COUNT_OF(moments)][2];
    write_tone("tone.wav");
    const kiln_scene *scene;
    kiln_audio *audio = listen_to(
        "meshkiln: 1\nentities:\n- {sound: tone.wav, position: [-4, 0, -1], velocity: [4, 0, 0]}\n",
        &scene);
    const kiln_matrix listener = kiln_matrix_identity();
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        kiln_audio_update(audio, pose_at(scene, KILN_NONE, moments[i][0]), &listener, moments[i][0],
                          moments[i][1]);
        kiln_audio_mix(audio, samples, HEARD_FRAMES);
        heard[i][0] = loudness(samples, 0);
        heard[i][1] = loudness(samples, 1);
    }
    kiln_audio_close(audio);
    assert_true(heard[0][0] > 3 * heard[0][1]);
    expect_within(heard[1][0] / heard[1][1], 1, 0.05);
    assert_true(heard[2][1] > 3 * heard[2][0]);
    assert_true(heard[3][1] < heard[2][1] / 20);
    assert_true(heard[4][0] < 2);
}

TEST(ogg_mp3_and_flac_music_keeps_its_pitch_volume_and_sides)
{
    static const char *const files[] = {"a.ogg", "a.mp3", "a.flac"};
    static int16_t samples[2 * HEARD_FRAMES];
    if (run_shell("command -v ffmpeg").status != 0) {
        skip();
    }
    expect_success(
        run_shell("ffmpeg -v error -f lavfi -i 'aevalsrc=sin(880*PI*t)/4|0:s=44100:d=0.5' "
                  "a.ogg a.mp3 a.flac"));
    const kiln_matrix listener = kiln_matrix_identity();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const kiln_scene *scene;
        kiln_audio *audio = listen_to(text_of("meshkiln: 1\nmusic: %s\n", files[i]), &scene);
        kiln_audio_update(audio, pose_at(scene, KILN_NONE, 0), &listener, 0, 1);
        kiln_audio_mix(audio, samples, HEARD_FRAMES);
        kiln_audio_close(audio);
        int waves = 0;
        for (size_t frame = HEARD_FRAMES / 2; frame < HEARD_FRAMES; frame++) {
            waves += samples[2 * frame - 2] < 0 && samples[2 * frame] >= 0;
        }
        expect_within(waves, 44, 1);
        expect_within(loudness(samples, 0) / (INT16_MAX / 4.0 / sqrt(2)), 1, 0.1);
        assert_true(loudness(samples, 1) < loudness(samples, 0) / 20);
    }
}

TEST(a_video_has_its_frames_and_its_music)
{
    if (run_shell("command -v ffmpeg").status != 0) {
        skip();
    }
    write_tone("tone.wav");
    write_text("a.yaml", "meshkiln: 1\nduration: 0.5\nmusic: tone.wav\nbackground: red\nentities: "
                         "[{shape: cube, scale: 0.1}, {camera: , position: [0, 0, 9]}]\n");
    expect_success(run_meshkiln("render", "a.yaml", "--size=32x16", "--fps=10", "-o", "-a;b.mp4"));
    const blob pictures =
        expect_success(run_shell("ffmpeg -v error -i 'file:-a;b.mp4' -f rawvideo -pix_fmt rgb24 -"))
            .out;
    const blob sound =
        expect_success(run_shell("ffmpeg -v error -i 'file:-a;b.mp4' -f s16le -")).out;
    assert_int_equal(pictures.size, 5 * 32 * 16 * 3);
    assert_true((uint8_t)pictures.data[0] > 240 && (uint8_t)pictures.data[2] < 16);
    assert_true(sound.size >= HEARD_FRAMES * sizeof(int16_t[2]));
    expect_within(loudness((const int16_t *)(const void *)sound.data, 0) / (8000 / sqrt(2)), 1,
                  0.1);
    expect_exit(run_shell("PATH=/nowhere '" MESHKILN_COMMAND "' render a.yaml --size=16 -o b.webm"),
                1, "install the package ffmpeg");
    assert_false(file_exists("b.webm"));
}

#endif
