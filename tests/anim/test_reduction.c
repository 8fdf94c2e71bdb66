/* Dropping keys within a tolerance. */
#include "support/rigs.h"

/* Where `to` puts the point that `from` puts at `offset` from its origin, less that point. */
static double error_at(const double *from, const double *to, const double offset[3])
{
    double local[3];
    double volume = 0;
    for (size_t i = 0; i < 3; i++) {
        const double *a = from + 4 * ((i + 1) % 3);
        const double *b = from + 4 * ((i + 2) % 3);
        const double normal[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                 a[0] * b[1] - a[1] * b[0]};
        local[i] = normal[0] * offset[0] + normal[1] * offset[1] + normal[2] * offset[2];
        volume =
            normal[0] * from[4 * i] + normal[1] * from[4 * i + 1] + normal[2] * from[4 * i + 2];
    }
    double error[3];
    for (size_t i = 0; i < 3; i++) {
        error[i] = to[12 + i] - from[12 + i] - offset[i] +
                   (to[i] * local[0] + to[4 + i] * local[1] + to[8 + i] * local[2]) / volume;
    }
    return distance_between(error, (double[3]){0});
}

/* In metres, at each frame, for each node and 26 points 3 cm around it. */
static double worst_error_of(const kiln_scene *a, uint32_t clip_a, const kiln_scene *b,
                             uint32_t clip_b)
{
    double unit = a->space.metres_per_unit;
    double worst = 0;
    for (int frame = 0; frame <= 30 * kiln_clip_duration(&a->clips[clip_a]) + 0.5; frame++) {
        const kiln_pose *right = pose_at(a, clip_a, (float)frame / 30);
        const kiln_pose *reduced = pose_at(b, clip_b, (float)frame / 30);
        for (size_t i = 0; i < 27 * (size_t)a->node_count; i++) {
            const size_t steps[] = {i % 3, i / 3 % 3, i / 9 % 3};
            double offset[] = {(double)steps[0] - 1, (double)steps[1] - 1, (double)steps[2] - 1};
            double length = fmax(distance_between(offset, (double[3]){0}), 1);
            for (size_t k = 0; k < 3; k++) {
                offset[k] *= 0.03 / unit / length;
            }
            worst = fmax(worst, error_at(right->world[i / 27].m, reduced->world[i / 27].m, offset));
        }
    }
    return worst * unit;
}

static size_t bytes_of(const kiln_clip *clip)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        bytes += (size_t)clip->tracks[i].key_count *
                 (clip->tracks[i].property == KILN_ROTATION ? 20 : 16);
    }
    return bytes;
}

TEST(the_tolerance_holds_on_random_skeletons_and_clips)
{
    size_t before = 0;
    size_t after = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        kiln_scene *scene = random_animation(seed);
        double tolerance = pow(10, -4 + (double)(seed % 3));
        kiln_reduction result;
        assert_true(kiln_reduce_clip(scene, kiln_copy_clip(scene, 0, "less", NULL), tolerance,
                                     &result, NULL));
        assert_true(kiln_scene_validate(scene, NULL));
        double error = worst_error_of(scene, 0, scene, 1);
        if (!(error <= result.worst_error + 1e-9 && result.worst_error <= tolerance &&
              result.worst_error <= 2 * error + 1e-9)) {
            fail_with("seed %d strays %g m of %g, and reports %g", (int)seed, error, tolerance,
                      result.worst_error);
        }
        assert_true(kiln_clip_duration(&scene->clips[1]) == kiln_clip_duration(scene->clips));
        assert_int_equal(result.bytes_before, bytes_of(&scene->clips[0]));
        assert_int_equal(result.bytes_after, bytes_of(&scene->clips[1]));
        before += result.bytes_before;
        after += result.bytes_after;
    }
    assert_true(after < before / 3 * 2);
}

/* The middle key turns 0.02 radians: 0.6 mm at 3 cm, and 20 mm at a metre. */
static uint32_t keys_left_of_twitch(double child_offset, double metres)
{
    kiln_scene *scene = empty_scene();
    add_joint(scene, "tip", add_joint(scene, "base", KILN_NONE, 0, 0, 0), child_offset, 0, 0);
    add_keys(scene, "base", KILN_ROTATION, "0 1 2", "0 0 0 1  0 0 0.01 0.99995  0 0 0 1");
    assert_true(kiln_reduce_clip(scene, 0, metres, NULL, NULL));
    return scene->clips[0].tracks[0].key_count;
}

TEST(rotation_error_is_measured_3_cm_from_its_joint_and_down_the_hierarchy)
{
    assert_int_equal(keys_left_of_twitch(0, 0.00055), 3);
    assert_int_equal(keys_left_of_twitch(0, 0.00065), 2);
    assert_int_equal(keys_left_of_twitch(1, 0.02), 3);
    assert_int_equal(keys_left_of_twitch(1, 0.022), 2);
}

TEST(morph_keys_are_dropped_while_no_vertex_strays)
{
    kiln_scene *scene = with_morphs(empty_scene(), "Face", "a", "b");
    add_keys(scene, "Face", KILN_MORPH_WEIGHTS, "0 1 2 3", "0 0  0.5002 0  1 0  1 0.1");
    assert_true(kiln_reduce_clip(scene, 0, 0.001, NULL, NULL));
    assert_int_equal(scene->clips[0].tracks[0].key_count, 3);
    expect_numbers(scene->clips[0].tracks[0].times, 0, 2, 3);
}

TEST(the_command_prints_the_size_saved_and_the_worst_error)
{
    const char *running = corpus_path("mixamo/other-rig/Running.fbx");
    run_result run =
        expect_success(run_meshkiln("convert", running, "-o", "out.glb", "--tolerance", "2"));
    kiln_scene *original = load_path(running, NULL);
    kiln_scene *reduced = load_path("out.glb", NULL);
    size_t size = bytes_of(original->clips);
    assert_true(bytes_of(reduced->clips) < size);
    expect_contains(run.err,
                    text_of("%zu of %zu bytes saved", size - bytes_of(reduced->clips), size));
    expect_contains(run.err, "worst error ");
    double printed = strtod(strstr(run.err, "worst error ") + strlen("worst error "), NULL);
    assert_true(printed <= 2);
    expect_within(1000 * worst_error_of(original, 0, reduced, 0), printed, 0.2);
}

TEST(the_default_drops_no_key)
{
    run_result run = expect_success(run_meshkiln("convert", EMBER_FBX, "-o", "out.glb"));
    assert_string_equal(run.err, "");
    kiln_scene *original = load_path(EMBER_FBX, NULL);
    kiln_scene *written = load_path("out.glb", NULL);
    for (uint32_t clip = 0; clip < original->clip_count; clip++) {
        assert_int_equal(bytes_of(&written->clips[clip]), bytes_of(&original->clips[clip]));
    }
}
