/* Taking the travel out of a clip, and giving it to a new joint. */
#include "support/rigs.h"

/* The hips go 4 along Z in two seconds, swaying aside and bobbing, and end 0.5 higher. */
static kiln_scene *swaying_walk(void)
{
    kiln_scene *scene = keep_scene(with_skin(new_skeleton("", 1)));
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 0.5 1.5 2",
             "0 1 1  0.1 0.9 2.2  -0.1 0.9 4  0 1.5 5");
    return with_turn(scene, "Thigh");
}

/* Base holds Hips, and beside them Target, which keeps pace with them, and the still Marker. */
static kiln_scene *game_rig(void)
{
    kiln_scene *scene = empty_scene();
    uint32_t base = add_joint(scene, "Base", KILN_NONE, 0, 0, 0);
    add_joint(scene, "Marker", base, 5, 0, 0);
    add_joint(scene, "Target", base, 1, 0, 0);
    add_joint(scene, "Head", add_joint(scene, "Hips", base, 0, 1, 0), 0, 1, 0);
    add_keys(with_skin(scene), "Hips", KILN_TRANSLATION, "0 2", "0 1 0  0 1 4");
    add_keys(scene, "Target", KILN_TRANSLATION, "0 2", "1 0 0  1 0 4");
    return scene;
}

static kiln_scene *turning_rig(void)
{
    kiln_scene *scene = game_rig();
    add_keys(scene, "Base", KILN_ROTATION, "0 2", "0 0 0 1  0 0.6 0 0.8");
    return scene;
}

static kiln_scene *stepping_walk(void)
{
    kiln_scene *scene = swaying_walk();
    scene->clips[0].tracks[0].interpolation = KILN_STEP;
    return scene;
}

static kiln_scene *two_walkers(void)
{
    kiln_scene *scene = empty_scene();
    uint32_t group = add_joint(scene, "Group", KILN_NONE, 0, 0, 0);
    add_joint(scene, "A", group, 0, 0, 0);
    add_joint(scene, "B", group, 0, 0, 0);
    add_keys(scene, "A", KILN_TRANSLATION, "0 2", "0 0 0  0 0 4");
    add_keys(scene, "B", KILN_TRANSLATION, "0 2", "1 0 0  7 0 0");
    return scene;
}

static kiln_scene *moved(kiln_scene *scene, kiln_root_motion mode)
{
    kiln_error err = {0};
    if (!kiln_set_root_motion(scene, mode, &err) || !kiln_scene_validate(scene, &err)) {
        fail_with("%s", err.message);
    }
    return scene;
}

/* `carried` lists the nodes above the hips, which go along with the new joint. */
static void expect_same_play(const kiln_scene *scene, const kiln_scene *original,
                             const char *carried)
{
    for (uint32_t clip = 0; clip < original->clip_count; clip++) {
        for (int step = 0; step <= 24; step++) {
            double time = kiln_clip_duration(&original->clips[clip]) * step / 24;
            const kiln_pose *actual = pose_at(scene, clip, time);
            const kiln_pose *expected = pose_at(original, clip, time);
            for (uint32_t n = 0; n < original->node_count; n++) {
                const kiln_node *node = &original->nodes[n];
                uint32_t same = node_named(scene, node->name);
                if (node->mesh != KILN_NONE) {
                    const float *vertex = posed_positions(expected, n);
                    expect_numbers(posed_positions(actual, same), vertex[0], vertex[1], vertex[2]);
                } else if (!strstr(carried, node->name)) {
                    expect_doubles_at(HERE, node->name, actual->world[same].m, expected->world[n].m,
                                      16);
                }
            }
        }
    }
}

TEST(keep_leaves_the_travel_in_the_hips)
{
    expect_numbers(place_at(moved(swaying_walk(), KILN_ROOT_MOTION_KEEP), 0, "Hips", 2), 0, 1.5, 5);
}

TEST(in_place_ends_where_it_began_and_keeps_sway_surge_and_height)
{
    kiln_scene *scene = moved(swaying_walk(), KILN_ROOT_MOTION_IN_PLACE);
    assert_int_equal(scene->node_count, 7);
    expect_numbers(find_track(scene, 0, "Hips", KILN_TRANSLATION)->values, 0, 1, 1, 0.1, 0.9, 1.2,
                   -0.1, 0.9, 1, 0, 1.5, 1);
}

TEST(in_place_uses_the_scenes_up_axis)
{
    kiln_scene *scene = swaying_walk();
    scene->space = (kiln_space){1, KILN_AXIS_X, KILN_AXIS_Z, KILN_AXIS_NEGATIVE_Y};
    expect_numbers(place_at(moved(scene, KILN_ROOT_MOTION_IN_PLACE), 0, "Hips", 2), 0, 1, 5);
}

TEST(in_place_holds_below_a_joint_that_turns)
{
    kiln_scene *scene = moved(turning_rig(), KILN_ROOT_MOTION_IN_PLACE);
    expect_numbers(place_at(scene, 0, "Hips", 0), 0, 1, 0);
    expect_numbers(place_at(scene, 0, "Hips", 2), 0, 1, 0);
}

TEST(in_place_also_holds_the_joints_that_keep_pace_beside_the_hips)
{
    kiln_scene *scene = moved(game_rig(), KILN_ROOT_MOTION_IN_PLACE);
    expect_numbers(place_at(scene, 0, "Target", 2), 1, 0, 0);
    expect_numbers(place_at(scene, 0, "Marker", 2), 5, 0, 0);
}

TEST(a_real_walk_in_place_ends_where_it_began_and_keeps_its_sway)
{
    const char *walking = corpus_path("mixamo/clips/walking.fbx");
    expect_success(run_meshkiln("convert", walking, "-o", "out.glb", "--root-motion", "in-place"));
    kiln_scene *original = load_path(walking, NULL);
    kiln_scene *scene = load_path("out.glb", NULL);
    double end = kiln_clip_duration(original->clips);
    const double *first = place_at(original, 0, "mixamorig:Hips", 0);
    const double *last = place_at(original, 0, "mixamorig:Hips", end);
    double sway = 0;
    assert_true(last[2] - first[2] > 3);
    for (int step = 0; step <= 20; step++) {
        double share = step / 20.0;
        const double *given = place_at(original, 0, "mixamorig:Hips", share * end);
        const double *hips = place_at(scene, 0, "mixamorig:Hips", share * end);
        expect_numbers(hips, given[0] - share * (last[0] - first[0]), given[1],
                       given[2] - share * (last[2] - first[2]));
        sway = fmax(sway, fabs(hips[0] - first[0]));
    }
    assert_true(sway > 0.03);
}

TEST(root_gives_the_travel_to_a_new_joint_of_the_skin)
{
    kiln_scene *scene = moved(swaying_walk(), KILN_ROOT_MOTION_ROOT);
    uint32_t root = node_named(scene, "Root");
    assert_int_equal(scene->nodes[root].parent, KILN_NONE);
    assert_int_equal(scene->nodes[node_named(scene, "Hips")].parent, root);
    assert_int_equal(scene->skins[0].joint_count, 7);
    assert_int_equal(scene->skins[0].joints[6], root);
    expect_numbers(place_at(scene, 0, "Root", 0.5), 0, 0, 1);
    expect_numbers(pose_at(scene, 0, 2)->local[node_named(scene, "Hips")].translation, 0, 1.5, 1);
    expect_same_play(scene, swaying_walk(), "");
}

TEST(root_plays_as_the_original_with_steps_turns_branches_and_several_bodies)
{
    kiln_scene *(*const makers[])(void) = {stepping_walk, game_rig, turning_rig, two_walkers};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        kiln_scene *scene = moved(makers[i](), KILN_ROOT_MOTION_ROOT);
        expect_near(distance_between(place_at(scene, 0, "Root", 2), (double[3]){0}), 4);
        expect_same_play(scene, makers[i](), "Base Group");
    }
}

TEST(root_moves_no_end_of_any_random_skeleton)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        const kiln_scene *original = random_animation(seed);
        const kiln_scene *scene = moved(random_animation(seed), KILN_ROOT_MOTION_ROOT);
        const char *leaf = original->nodes[original->node_count - 1].name;
        for (int step = 0; step <= 20; step++) {
            double time = (step + 0.1) / 10;
            double gap =
                distance_between(place_at(scene, 0, leaf, time), place_at(original, 0, leaf, time));
            expect_near(gap * scene->space.metres_per_unit, 0);
        }
    }
}

TEST(root_plays_real_clips_as_the_original)
{
    const char *model = corpus_path("mixamo/other-rig/ybot.fbx");
    const char *clip = corpus_path("mixamo/clips/left strafe.fbx");
    expect_success(run_meshkiln("convert", model, clip, "-o", "keep.glb"));
    expect_success(run_meshkiln("convert", model, clip, "-o", "root.glb", "--root-motion", "root"));
    kiln_scene *scene = load_path("root.glb", NULL);
    assert_true(place_at(scene, 1, "Root", 9)[0] > 1);
    expect_same_play(scene, load_path("keep.glb", NULL), "");
}

TEST(a_new_joint_takes_no_name_that_is_in_use)
{
    kiln_scene *scene = moved(load_path(EMBER_DAE, NULL), KILN_ROOT_MOTION_ROOT);
    assert_string_equal(scene->nodes[0].name, "RootMotion");
    expect_same_play(scene, load_path(EMBER_DAE, NULL), "ember_rig root");
    assert_string_equal(moved(scene, KILN_ROOT_MOTION_ROOT)->nodes[0].name, "RootMotion_2");
}

TEST(each_of_several_bodies_gets_its_own_root_and_travel)
{
    kiln_scene *scene = empty_scene();
    add_joint(scene, "a", KILN_NONE, 0, 0, 0);
    add_joint(scene, "still", KILN_NONE, 0, 0, 0);
    add_joint(scene, "b", KILN_NONE, 0, 0, 0);
    add_joint(scene, "hat", 0, 0, 1, 0);
    add_keys(scene, "a", KILN_TRANSLATION, "0 1", "0 0 0  1 0 0");
    add_keys(scene, "b", KILN_TRANSLATION, "0 1", "0 0 0  0 0 2");
    assert_true(kiln_set_root_motion(scene, KILN_ROOT_MOTION_ROOT, NULL));
    assert_int_equal(scene->node_count, 6);
    assert_int_equal(scene->nodes[node_named(scene, "still")].parent, KILN_NONE);
    expect_numbers(place_at(scene, 0, "Root_2", 1), 1, 0, 0);
    expect_numbers(place_at(scene, 0, "Root", 1), 0, 0, 2);
    expect_numbers(place_at(scene, 0, "hat", 1), 1, 1, 0);
    expect_numbers(place_at(scene, 0, "b", 1), 0, 0, 2);
}
