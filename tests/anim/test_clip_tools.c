/* Speed, loops, root paths, blending, and pointer tracks under every edit. */
#include "scene/pointers.h"
#include "scene/store.h"
#include "support/rigs.h"

/* A light brightens from 2 to 6 in two seconds, in a clip with no other track. */
static kiln_scene *new_brightening(void)
{
    kiln_scene *scene = kiln_scene_create(NULL);
    uint32_t node = kiln_add_node(scene, "lamp", KILN_NONE);
    scene->nodes[node].light = kiln_add_light(scene, "bulb");
    kiln_pointer_track track = {KILN_ELEMENT_LIGHT, 0, "intensity",     1,
                                KILN_LINEAR,        2, (float[]){0, 2}, (float[]){2, 6}};
    kiln_context ctx;
    kiln_context_start_for(&ctx, "test", scene);
    assert_true(kiln_context_finish(
        &ctx, kiln_append_pointer_track(&ctx, scene, kiln_add_clip(scene, "glow"), &track), NULL));
    return scene;
}

static double intensity_at(const kiln_scene *scene, uint32_t clip, double seconds)
{
    assert_true(kiln_scene_validate(scene, NULL));
    return pose_at(scene, clip, seconds)->lights[scene->light_count - 1].intensity;
}

TEST(pointer_tracks_are_posed_and_follow_every_edit_of_timing)
{
    kiln_scene *scene = keep_scene(new_brightening());
    expect_near(intensity_at(scene, 0, 0.5), 3);
    expect_near(intensity_at(scene, KILN_NONE, 0.5), scene->lights[0].intensity);
    assert_true(kiln_reverse_clip(scene, kiln_copy_clip(scene, 0, "copy", NULL), NULL));
    expect_near(intensity_at(scene, 1, 0.5), 5);
    assert_true(kiln_trim_clip(scene, 1, 0.5, 1.5, NULL) && kiln_set_clip_speed(scene, 1, 2, NULL));
    expect_near(kiln_clip_duration(&scene->clips[1]), 0.5);
    expect_near(intensity_at(scene, 1, 0.25), 4);
    assert_true(kiln_resample_clip(scene, 1, 10, NULL));
    assert_int_equal(scene->clips[1].pointer_tracks[0].key_count, 6);
    assert_true(kiln_loop_clip(scene, 1, NULL));
    expect_near(intensity_at(scene, 1, 0), intensity_at(scene, 1, 0.5));
    expect_near(intensity_at(scene, 0, 0.5), 3);
}

TEST(a_pointer_track_goes_to_the_element_of_its_name_or_is_warned_of)
{
    const kiln_merge_opts opts = {.clips_only = true};
    kiln_scene *scene = new_skeleton("", 1);
    kiln_add_light(scene, "other");
    expect_warning(merged(scene, new_brightening(), &opts), KILN_WARNING_BROKEN_REFERENCE,
                   "\"bulb\"");
    scene = new_skeleton("", 1);
    kiln_add_light(scene, "other");
    kiln_add_light(scene, "bulb");
    expect_near(intensity_at(merged(scene, new_brightening(), &opts), 0, 1), 4);
}

TEST(a_bundle_warns_of_the_pointer_tracks_that_it_cannot_hold)
{
    save_scene(keep_scene(new_brightening()), "lamp.glb");
    expect_contains(expect_success(run_meshkiln("bake", "lamp.glb", "out.json")).err,
                    "animation of intensity is left out");
}

TEST(a_speed_must_be_above_zero_and_leave_a_finite_length)
{
    kiln_scene *scene = keep_scene(new_brightening());
    assert_false(kiln_set_clip_speed(scene, 0, 0, NULL));
    assert_false(kiln_set_clip_speed(scene, 0, NAN, NULL));
    assert_false(kiln_set_clip_speed(scene, 0, 1e-300, NULL));
    assert_true(kiln_set_clip_speed(scene, 0, 1e300, NULL) && kiln_scene_validate(scene, NULL));
}

TEST(a_loop_ends_as_it_starts_and_keeps_its_middle_and_its_travel)
{
    kiln_scene *scene = with_turn(keep_scene(with_skin(new_skeleton("", 1))), "Spine");
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 1", "0 1 0  0 0.8 3");
    kiln_copy_clip(scene, 0, "before", NULL);
    assert_true(kiln_loop_clip(scene, 0, NULL) && kiln_scene_validate(scene, NULL));
    const double *start = place_at(scene, 0, "Head", 0);
    expect_numbers(place_at(scene, 0, "Head", 1), start[0], start[1], start[2] + 3);
    expect_near(distance_between(place_at(scene, 0, "Head", 0.5), place_at(scene, 1, "Head", 0.5)),
                0);
}

TEST(a_loop_that_only_drifts_comes_back)
{
    kiln_scene *scene = keep_scene(with_skin(new_skeleton("", 1)));
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 1", "0 1 0  0.05 1 0");
    assert_true(kiln_loop_clip(scene, 0, NULL));
    expect_near(distance_between(place_at(scene, 0, "Hips", 0), place_at(scene, 0, "Hips", 1)), 0);
}

TEST(a_skeleton_that_is_no_humanoid_is_mirrored_by_names_with_its_morphs)
{
    kiln_scene *scene = with_morphs(empty_scene(), "Face", "blink_L", "blink_R");
    uint32_t root = add_joint(scene, "body", KILN_NONE, 0, 0, 0);
    add_joint(scene, "tip.L", add_joint(scene, "fin.L", root, 1, 0, 0), 1, 0, 0);
    add_joint(scene, "tip.R", add_joint(scene, "fin.R", root, -1, 0, 0), -1, 0, 0);
    add_keys(with_turn(scene, "fin.L"), "body", KILN_TRANSLATION, "0 1", "0 0 0  3 0 4");
    add_keys(scene, "Face", KILN_MORPH_WEIGHTS, "0", "1 0");
    assert_true(kiln_mirror_clip(scene, 0, NULL) && kiln_scene_validate(scene, NULL));
    expect_numbers(place_at(scene, 0, "tip.R", 1), -4, 1, 4);
    expect_numbers(place_at(scene, 0, "tip.L", 1), -1, 0, 4);
    expect_numbers(find_track(scene, 0, "Face", KILN_MORPH_WEIGHTS)->values, 0, 1);
}

/* Half a circle of radius 2 in six seconds, facing along it. */
static kiln_scene *turning_walk(void)
{
    enum { FRAMES = 61 };
    kiln_scene *scene = keep_scene(with_skin(new_skeleton("", 1)));
    float times[FRAMES];
    float places[3 * FRAMES];
    float turns[4 * FRAMES] = {0};
    for (size_t i = 0; i < FRAMES; i++) {
        double angle = M_PI * (double)i / (FRAMES - 1);
        times[i] = (float)i / 10;
        memcpy(places + 3 * i, (float[]){(float)(2 - 2 * cos(angle)), 1, (float)(2 * sin(angle))},
               3 * sizeof(float));
        turns[4 * i + 1] = (float)sin(angle / 2);
        turns[4 * i + 3] = (float)cos(angle / 2);
    }
    kiln_add_track(scene, kiln_add_clip(scene, "turn"),
                   &(kiln_track){0, KILN_TRANSLATION, KILN_LINEAR, FRAMES, times, places});
    kiln_add_track(scene, 0, &(kiln_track){0, KILN_ROTATION, KILN_LINEAR, FRAMES, times, turns});
    return scene;
}

TEST(a_root_path_in_place_neither_wanders_nor_turns)
{
    kiln_scene *scene = turning_walk();
    assert_true(kiln_set_root_path(scene, KILN_ROOT_MOTION_IN_PLACE, NULL) &&
                kiln_scene_validate(scene, NULL));
    for (int second = 0; second <= 6; second++) {
        expect_within(
            distance_between(place_at(scene, 0, "Thigh", second), (double[]){0.1, 0.9, 0}), 0,
            0.06);
    }
}

TEST(a_root_path_turns_the_new_joint_and_plays_as_before)
{
    kiln_scene *scene = turning_walk();
    const kiln_scene *before = turning_walk();
    assert_true(kiln_set_root_path(scene, KILN_ROOT_MOTION_ROOT, NULL) &&
                kiln_scene_validate(scene, NULL));
    expect_within(distance_between(place_at(scene, 0, "Root", 3), (double[]){2, 0, 2}), 0, 0.06);
    expect_numbers(pose_at(scene, 0, 6)->world[node_named(scene, "Root")].m, -1, 0, 0);
    for (int second = 0; second <= 6; second++) {
        expect_near(distance_between(place_at(scene, 0, "Foot", second),
                                     place_at(before, 0, "Foot", second)),
                    0);
    }
}

TEST(poses_blend_by_their_weight_and_a_mask)
{
    kiln_scene *scene = with_turn(with_turn(keep_scene(new_skeleton("", 1)), "Spine"), "Thigh");
    kiln_pose *pose = pose_at(scene, KILN_NONE, 0);
    float mask[6] = {0};
    kiln_fill_mask(scene, node_named(scene, "Spine"), 1, mask);
    expect_numbers(mask, 0, 1, 1, 0, 0, 0);
    assert_true(kiln_pose_blend(pose, pose_at(scene, 0, 1), 0.5, mask));
    expect_numbers(place_in(pose, "Head"), -0.4 * M_SQRT1_2, 1.2 + 0.4 * M_SQRT1_2, 0);
    expect_numbers(place_in(pose, "Foot"), 0.1, 0, 0);
    assert_true(kiln_pose_blend(pose, pose_at(scene, 0, 1), 1, NULL));
    expect_numbers(place_in(pose, "Foot"), 1, 0.9, 0);
    assert_false(kiln_pose_blend(pose, pose_at(built_triangle(), KILN_NONE, 0), 1, NULL));
}
