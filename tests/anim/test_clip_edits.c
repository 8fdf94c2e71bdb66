/* Choosing, renaming, trimming, reversing and resampling, in the library. */
#include "support/rigs.h"

/* The hips move along X, through these values. */
static kiln_scene *sliding(kiln_interpolation interpolation, const char *times, const char *xs)
{
    kiln_scene *scene = keep_scene(new_skeleton("", 1));
    add_keys(scene, "Hips", KILN_TRANSLATION, times, text_of("%s 0 0", replaced(xs, " ", " 0 0 ")))
        ->interpolation = interpolation;
    return scene;
}

#define expect_keys(scene, keys) assert_string_equal(keys_of(scene), keys)

static const char *keys_of(const kiln_scene *scene)
{
    const kiln_track *track = scene->clips[0].tracks;
    const char *text = "";
    assert_true(kiln_scene_validate(scene, NULL));
    for (size_t i = 0; i < track->key_count; i++) {
        text = text_of("%s%s%.4g:%.4g", text, i ? " " : "", track->times[i], track->values[3 * i]);
    }
    return text;
}

TEST(clips_can_be_copied_renamed_and_removed)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 1", "0 8");
    assert_int_equal(kiln_copy_clip(scene, 0, "copy", NULL), 1);
    assert_int_equal(kiln_copy_clip(scene, 1, "third", NULL), 2);
    assert_true(kiln_rename_clip(scene, 1, "second", NULL));
    assert_true(kiln_reverse_clip(scene, 0, NULL));
    kiln_remove_clip(scene, 0);
    kiln_remove_clip(scene, 7);
    assert_string_equal(clip_names(scene), "second, third");
    expect_keys(scene, "0:0 1:8");
    with_turn(scene, "Spine");
    expect_numbers(place_at(scene, 1, "Head", 1), 7.6, 0.2, 0);
}

TEST(the_keys_of_a_removed_clip_no_longer_count_against_the_limit)
{
    kiln_scene *scene = keep_scene(kiln_scene_create(&(kiln_limits){.keys = 4}));
    kiln_add_node(scene, "n", KILN_NONE);
    with_turn(scene, "n");
    for (int i = 0; i < 3; i++) {
        assert_int_equal(kiln_copy_clip(scene, 0, "copy", NULL), 1);
        assert_int_equal(kiln_copy_clip(scene, 0, "one too many", NULL), KILN_NONE);
        kiln_remove_clip(scene, 0);
    }
}

TEST(an_edit_with_wrong_arguments_is_refused_and_changes_nothing)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 1", "0 8");
    kiln_error err = {0};
    assert_false(kiln_reverse_clip(scene, 1, &err));
    expect_error(&err, KILN_ERROR_INVALID, "no clip 1");
    assert_false(kiln_trim_clip(scene, 0, 2, 3, &err));
    expect_error(&err, KILN_ERROR_INVALID, "take: the clip lasts 1 s");
    assert_false(kiln_resample_clip(scene, 0, 1e30, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "keys");
    assert_false(kiln_trim_clip(scene, 0, NAN, 1, NULL));
    assert_false(kiln_trim_clip(scene, 0, 0.6, 0.5, NULL));
    assert_false(kiln_resample_clip(scene, 0, 0, NULL));
    assert_false(kiln_reduce_clip(scene, 0, -1, NULL, NULL));
    assert_false(kiln_rename_clip(scene, 1, "x", NULL));
    assert_false(kiln_set_root_motion(scene, (kiln_root_motion)3, NULL));
    expect_keys(scene, "0:0 1:8");
}

TEST(a_trim_cuts_between_keys_and_starts_at_zero)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 1 2 3", "0 10 30 0");
    assert_true(kiln_trim_clip(scene, 0, 0.5, 2.5, NULL));
    expect_keys(scene, "0:5 0.5:10 1.5:30 2:15");
    assert_true(kiln_trim_clip(scene, 0, 0.5, INFINITY, NULL));
    expect_keys(scene, "0:10 1:30 1.5:15");
}

TEST(a_trim_keeps_steps_and_finds_a_key_by_its_rounded_time)
{
    kiln_scene *scene = sliding(KILN_STEP, "0 0.33333333 1 2", "1 2 3 4");
    assert_true(kiln_trim_clip(scene, 0, 0.3333, 1.3333, NULL));
    expect_keys(scene, "0:2 0.6667:3 1:3");
}

TEST(a_trim_that_ends_on_a_jump_keeps_it_a_jump)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 0.9999001 1 2", "0 0 50 60");
    assert_true(kiln_trim_clip(scene, 0, 0, 1, NULL));
    expect_keys(scene, "0:0 0.9999:0 1:50");
}

TEST(reversing_mirrors_times_about_the_whole_clip)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 0.25 0.5", "1 2 3");
    add_keys(scene, "Head", KILN_SCALE, "0", "2 2 2");
    assert_true(kiln_reverse_clip(with_turn(scene, "Spine"), 0, NULL));
    expect_keys(scene, "0.5:3 0.75:2 1:1");
    expect_numbers(find_track(scene, 0, "Head", KILN_SCALE)->times, 1);
    expect_numbers(place_at(scene, 0, "Head", 0), 2.6, 0.2, 0);
}

TEST(a_reversed_clip_ends_with_the_pause_that_it_began_with)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "1 3", "5 7");
    assert_true(kiln_reverse_clip(scene, 0, NULL));
    expect_keys(scene, "0:7 2:5 3:5");
}

TEST(reversed_steps_last_as_long_as_they_did)
{
    kiln_scene *scene = sliding(KILN_STEP, "0 1 4", "1 2 2");
    assert_true(kiln_reverse_clip(scene, 0, NULL));
    expect_keys(scene, "0:2 3:1 4:1");
}

TEST(a_step_at_the_very_end_survives_two_reversals)
{
    kiln_scene *scene = sliding(KILN_STEP, "0 1 4", "1 2 3");
    assert_true(kiln_reverse_clip(scene, 0, NULL));
    expect_near(place_at(scene, 0, "Hips", 0)[0], 3);
    expect_near(place_at(scene, 0, "Hips", 1e-6)[0], 2);
    assert_true(isnormal(scene->clips[0].tracks[0].times[1]));
    assert_true(kiln_reverse_clip(scene, 0, NULL));
    expect_keys(scene, "0:1 1:2 4:3");
}

TEST(resampling_gives_a_key_at_every_frame_and_at_the_end)
{
    kiln_scene *scene = sliding(KILN_LINEAR, "0 0.1 1.1", "0 10 0");
    add_keys(scene, "Head", KILN_SCALE, "0 0.5 1", "2 2 2  2 2 2  2 2 2");
    assert_true(kiln_resample_clip(with_turn(scene, "Spine"), 0, 4, NULL));
    expect_keys(scene, "0:0 0.25:8.5 0.5:6 0.75:3.5 1:1 1.1:0");
    assert_int_equal(find_track(scene, 0, "Head", KILN_SCALE)->key_count, 2);
    expect_numbers(find_track(scene, 0, "Spine", KILN_ROTATION)->values + 4, 0, 0, sin(M_PI / 16),
                   cos(M_PI / 16));
}

static void expect_same_pose(const kiln_pose *actual, const kiln_pose *expected)
{
    for (uint32_t n = 0; n < expected->scene->node_count; n++) {
        for (size_t i = 0; i < 16; i++) {
            double unit = i >= 12 ? expected->scene->space.metres_per_unit : 1;
            expect_within(actual->world[n].m[i] * unit, expected->world[n].m[i] * unit, 1e-4);
        }
    }
}

TEST(reversing_plays_any_clip_backwards_and_twice_changes_nothing)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        kiln_scene *scene = random_animation(seed);
        double end = kiln_clip_duration(scene->clips);
        assert_true(kiln_reverse_clip(scene, kiln_copy_clip(scene, 0, "once", NULL), NULL));
        assert_true(kiln_reverse_clip(scene, kiln_copy_clip(scene, 1, "twice", NULL), NULL));
        assert_true(kiln_scene_validate(scene, NULL));
        assert_true(kiln_clip_duration(&scene->clips[1]) == end);
        assert_true(kiln_clip_duration(&scene->clips[2]) == end);
        for (int frame = -1; frame < 62; frame++) {
            double time = (frame + 0.4) / 30; /* clear of the steps */
            const kiln_pose *original = pose_at(scene, 0, time);
            expect_same_pose(pose_at(scene, 1, end - time), original);
            expect_same_pose(pose_at(scene, 2, time), original);
        }
    }
}

TEST(any_trimmed_clip_plays_as_that_part_of_the_original)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        kiln_scene *scene = random_animation(seed);
        generator source = {seed};
        double start = random_between(&source, 0, 0.5) * kiln_clip_duration(scene->clips);
        double length = random_between(&source, 0.1, 0.5) * kiln_clip_duration(scene->clips);
        assert_true(kiln_trim_clip(scene, kiln_copy_clip(scene, 0, "part", NULL), start,
                                   start + length, NULL));
        expect_near(kiln_clip_duration(&scene->clips[1]), length);
        for (int step = 0; step <= 10; step++) {
            expect_same_pose(pose_at(scene, 1, length * step / 10),
                             pose_at(scene, 0, start + length * step / 10));
        }
    }
}

TEST(resampling_any_clip_at_a_multiple_of_its_rate_changes_no_pose)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        kiln_scene *scene = random_animation(seed);
        assert_true(kiln_resample_clip(scene, kiln_copy_clip(scene, 0, "dense", NULL), 60, NULL));
        for (int frame = 0; frame < 60; frame++) {
            expect_same_pose(pose_at(scene, 1, (frame + 0.3) / 30),
                             pose_at(scene, 0, (frame + 0.3) / 30));
        }
    }
}
