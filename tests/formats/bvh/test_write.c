/* Writing BVH. tests/corpus/fbx_three.mjs checks it with another reader. */
#include "support/rigs.h"

static kiln_scene *through_bvh(const kiln_scene *scene)
{
    save_scene(scene, "a.bvh");
    kiln_scene *back = load_path("a.bvh", NULL);
    expect_no_warnings(back);
    return back;
}

static kiln_scene *turning_body(void)
{
    return keep_scene(with_turn(with_skin(new_skeleton("", 1)), "Thigh"));
}

TEST(every_joint_keeps_its_path_in_bvh_whatever_is_rotated_or_scaled_above_it)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const kiln_scene *scene = random_animation(seed);
        const kiln_scene *back = through_bvh(scene);
        double duration = kiln_clip_duration(scene->clips);
        expect_within(kiln_clip_duration(back->clips), duration, 1e-4);
        const kiln_track *frames = back->clips->tracks;
        for (uint32_t key = 0; key < frames->key_count; key += 3) {
            /* Just after the frame, since a step may lie on it. */
            const kiln_pose *wanted = pose_at(scene, 0, frames->times[key] + 1e-6);
            const kiln_pose *found = pose_at(back, 0, frames->times[key] + 1e-6);
            for (uint32_t i = 0; i < scene->clips->track_count; i++) {
                const char *name = scene->nodes[scene->clips->tracks[i].node].name;
                expect_within(distance_between(place_in(found, name), place_in(wanted, name)) *
                                  scene->space.metres_per_unit,
                              0, 1e-3);
            }
        }
    }
}

TEST(bvh_has_the_rest_pose_in_its_offsets_and_positions_only_where_joints_slide)
{
    kiln_scene *scene = turning_body();
    const kiln_scene *back = through_bvh(scene);
    expect_numbers(place_at(back, KILN_NONE, "Head", 0), 0, 0.6, 0);
    expect_numbers(place_at(back, 0, "Head", 0), 0, 1.6, 0);
    expect_near(distance_between(place_at(back, 0, "Foot", 0.5), place_at(scene, 0, "Foot", 0.5)),
                0);
    assert_null(find_track(back, 0, "Shin", KILN_TRANSLATION));
    add_keys(scene, "Shin", KILN_TRANSLATION, "0 1", "0 -0.45 0 0 -0.6 0");
    assert_non_null(find_track(through_bvh(scene), 0, "Shin", KILN_TRANSLATION));
}

TEST(bvh_that_is_written_again_stays_the_same)
{
    const kiln_scene *first =
        through_bvh(load_path(PROJECT_FOLDER "/fuzz/seeds/bvh/arm.bvh", NULL));
    assert_int_equal(first->node_count, 3);
    expect_numbers(place_at(first, 0, "Hand_end", 0.5), 0, 6, 3);
    save_scene(first, "b.bvh");
    assert_int_equal(load_path("b.bvh", NULL)->node_count, 3);
}

TEST(bvh_names_are_single_distinct_words)
{
    kiln_scene *scene = turning_body();
    scene->nodes[node_named(scene, "Spine")].name = "a }\nMOTION";
    scene->nodes[node_named(scene, "Head")].name = "Hips";
    scene->nodes[node_named(scene, "Shin")].name = "";
    const kiln_scene *back = through_bvh(scene);
    expect_numbers(place_at(back, 0, "Hips_2", 0), 0, 1.6, 0);
    assert_null(strpbrk(back->nodes[1].name, " }\n"));
    node_named(back, "joint");
}

TEST(several_skeletons_get_one_root_in_bvh)
{
    kiln_scene *scene = keep_scene(new_skeleton("", 1));
    add_joint(scene, "Other", KILN_NONE, 3, 0, 0);
    const kiln_scene *back = through_bvh(with_skin(scene));
    assert_int_equal(back->nodes[node_named(back, "Other")].parent, node_named(back, "skeleton"));
    expect_numbers(place_at(back, 0, "Other", 0), 3, 0, 0);
    expect_numbers(place_at(back, 0, "Head", 0), 0, 1.6, 0);
}

TEST(bvh_output_names_what_it_leaves_out_and_takes_the_clip_asked_for)
{
    kiln_scene *scene = turning_body();
    kiln_add_clip(scene, "grow");
    add_keys(scene, "Spine", KILN_SCALE, "0 2", "1 1 1 2 2 2");
    const char *warnings = save_scene(scene, "a.bvh");
    expect_contains(warnings, "a mesh");
    expect_contains(warnings, "a second clip");
    assert_true(kiln_save_file(scene, "b.bvh", &(kiln_save_opts){.clip = "grow"}, NULL));
    expect_numbers(place_at(load_path("b.bvh", NULL), 0, "Head", 2), 0, 2, 0);
    scene->clips[0] = scene->clips[1];
    expect_contains(save_scene(scene, "a.bvh"), "scale");
}

TEST(bvh_output_is_refused_without_a_skeleton_or_the_clip_or_with_too_many_frames)
{
    kiln_error err;
    assert_false(kiln_save_file(load_text(OBJ_TRIANGLE), "a.bvh", NULL, &err));
    expect_error(&err, KILN_ERROR_UNSUPPORTED, "no skin and nothing that moves");
    kiln_scene *scene = turning_body();
    assert_false(kiln_save_file(scene, "a.bvh", &(kiln_save_opts){.clip = "run"}, &err));
    expect_error(&err, KILN_ERROR_INVALID, "no clip \"run\"");
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 1e30", "0 0 0 1 1 1");
    assert_false(kiln_save_file(scene, "a.bvh", NULL, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "frames");
    assert_false(file_exists("a.bvh"));
}

TEST(batch_writes_bvh)
{
    expect_success(run_meshkiln("batch", EMBER_FBX, "-o", "out", "--to", "bvh", "--clip", "*walk"));
    expect_near(kiln_clip_duration(load_path("out/ember.bvh", NULL)->clips), 1);
}
