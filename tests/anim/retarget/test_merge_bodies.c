/* How a clip plays on the skeleton that it is merged into. */
#include "support/rigs.h"

static kiln_scene *new_walk(double size)
{
    kiln_scene *scene = with_turn(new_skeleton("", size), "Thigh");
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 1",
             text_of("0 %g 0  0 %g %g", size, 0.9 * size, 2 * size));
    return scene;
}

static void expect_same_tracks(const kiln_scene *scene, uint32_t clip, const kiln_scene *source)
{
    assert_true(source->clips[0].track_count > 0);
    for (uint32_t i = 0; i < source->clips[0].track_count; i++) {
        const kiln_track *given = &source->clips[0].tracks[i];
        const kiln_track *track =
            find_track(scene, clip, source->nodes[given->node].name, given->property);
        size_t size = given->key_count * sizeof(float);
        assert_non_null(track);
        assert_int_equal(track->key_count, given->key_count);
        assert_int_equal(track->interpolation, given->interpolation);
        assert_memory_equal(track->times, given->times, size);
        assert_memory_equal(track->values, given->values,
                            size * (given->property == KILN_ROTATION ? 4 : 3));
    }
}

static kiln_scene *new_odd_clip(void)
{
    kiln_scene *scene = new_walk(1);
    add_keys(scene, "Head", KILN_SCALE, "0 0.5", "0.5 0.5 0.5  1 2 3")->interpolation = KILN_STEP;
    add_keys(scene, "Spine", KILN_ROTATION, "0.25", "-0 0.6 -0 -0.8");
    add_keys(scene, "Shin", KILN_TRANSLATION, "0 1", "-0 -0.45 0  0.1 -0.7 0");
    scene->nodes[2].transform = (kiln_transform){{0, 0.4, 0}, {0, 0, 0, 1}, {0.5, 0.5, 0.5}};
    return scene;
}

TEST(where_offsets_agree_tracks_are_copied_bit_for_bit_whatever_the_rest_poses)
{
    kiln_scene *model = with_skin(new_skeleton("", 1));
    memcpy(model->nodes[3].transform.rotation, (double[]){0, 0, 0.6, 0.8}, 4 * sizeof(double));
    expect_same_tracks(merged(model, new_odd_clip(), NULL), 0, keep_scene(new_odd_clip()));
}

TEST(a_joint_that_the_clip_leaves_alone_rests_as_in_the_clip)
{
    kiln_scene *model = with_skin(new_skeleton("", 1));
    memcpy(model->nodes[1].transform.rotation, (double[]){0, 0, 0.6, 0.8}, 4 * sizeof(double));
    expect_numbers(place_at(merged(model, new_walk(1), NULL), 0, "Head", 0), 0, 1.6, 0);
}

TEST(mixamo_clips_in_a_t_pose_are_copied_bit_for_bit_to_a_character_in_an_a_pose)
{
    const char *walking = corpus_path("mixamo/clips/walking.fbx");
    kiln_scene *scene = load_merged(corpus_path("mixamo/testMan.fbx"), walking, NULL);
    expect_same_tracks(scene, clip_named(scene, "walking"), load_path(walking, NULL));
}

TEST(a_clip_from_a_larger_body_gives_its_turns_and_its_travel_scaled_by_hip_height)
{
    kiln_scene *other = new_walk(4);
    add_keys(other, "Shin", KILN_TRANSLATION, "0 1", "0 -1.8 0  0 -1 0");
    kiln_scene *scene = merged(with_skin(new_skeleton("", 1)), other, NULL);
    expect_numbers(place_at(scene, 0, "Foot", 0), 0.1, 0, 0);
    expect_numbers(place_at(scene, 0, "Hips", 1), 0, 0.9, 2);
    expect_numbers(place_at(scene, 0, "Foot", 1), 1, 0.8, 2);
    expect_warning(scene, KILN_WARNING_DROPPED, "\"Shin\" turns but does not slide");
}

TEST(a_body_that_differs_only_in_its_legs_keeps_them)
{
    kiln_scene *model = new_skeleton("", 1);
    model->nodes[0].transform.translation[1] = 1.2;
    model->nodes[4].transform.translation[1] = -0.65;
    kiln_scene *scene = merged(with_skin(model), new_walk(1), NULL);
    expect_numbers(place_at(scene, 0, "Hips", 0), 0, 1.2, 0);
    expect_numbers(place_at(scene, 0, "Foot", 0), 0.1, 0, 0);
    expect_numbers(place_at(scene, 0, "Hips", 1), 0, 1.08, 2.4);
}

/* A skeleton in centimetres below a node that scales it to metres, as Blender exports Mixamo's. */
static kiln_scene *new_wrapped(void)
{
    kiln_scene *plain = keep_scene(new_skeleton("", 100));
    kiln_scene *scene = kiln_scene_create(NULL);
    kiln_add_node(scene, "Armature", KILN_NONE);
    memcpy(scene->nodes[0].transform.scale, (double[]){0.01, 0.01, 0.01}, 3 * sizeof(double));
    for (const kiln_node *node = plain->nodes; node < plain->nodes + plain->node_count; node++) {
        const double *offset = node->transform.translation;
        add_joint(scene, node->name, node->parent + 1, offset[0], offset[1], offset[2]);
    }
    return scene;
}

TEST(a_scaled_node_above_the_model_does_not_scale_the_clip)
{
    kiln_scene *scene = merged(new_wrapped(), new_walk(1), NULL);
    expect_numbers(place_at(scene, 0, "Foot", 1), 1, 0.8, 2);
}

TEST(the_motion_of_a_node_above_the_clips_skeleton_goes_to_the_hips)
{
    kiln_scene *other = with_turn(new_wrapped(), "Thigh");
    add_keys(other, "Armature", KILN_TRANSLATION, "0 0.5", "0 0 0  0 0 3")->interpolation =
        KILN_STEP;
    kiln_scene *scene = merged(with_skin(new_skeleton("", 1)), other, NULL);
    expect_no_warnings(scene);
    expect_numbers(place_at(scene, 0, "Hips", 0.499), 0, 1, 0);
    expect_numbers(place_at(scene, 0, "Foot", 1), 1, 0.9, 3);
}

/* In metres. The two exports approximate the same curves, each in its own way. */
static const double EXPORT_GAP = 0.005;

static double worst_gap(const kiln_scene *scene, uint32_t own, uint32_t added)
{
    double worst = 0;
    for (int frame = 0; frame <= 12; frame++) {
        double time = frame / 6.0;
        uint32_t node = node_named(scene, "ember");
        const float *expected = posed_positions(pose_at(scene, own, time), node);
        const float *actual = posed_positions(pose_at(scene, added, time), node);
        for (size_t i = 0; i < 3 * (size_t)mesh_of(scene, "ember")->vertex_count; i++) {
            worst = fmax(worst, fabs((double)actual[i] - expected[i]));
        }
    }
    return worst * scene->space.metres_per_unit;
}

static void expect_same_joints(const kiln_scene *scene, uint32_t clip, const kiln_scene *source)
{
    for (int step = 0; step <= 14; step++) {
        const kiln_pose *actual = pose_at(scene, clip + 3, step / 7.0);
        const kiln_pose *expected = pose_at(source, clip, step / 7.0);
        for (uint32_t i = 0; i < source->skins[0].joint_count; i++) {
            const char *name = source->nodes[source->skins[0].joints[i]].name;
            expect_near(distance_between(place_in(actual, name), place_in(expected, name)), 0);
        }
    }
}

static void expect_one_character(const kiln_load_opts *opts)
{
    save_scene(load_path(EMBER_DAE, NULL), "dae.glb");
    save_scene(load_path(EMBER_FBX, NULL), "fbx.glb");
    const char *const paths[] = {EMBER_DAE, EMBER_FBX, "dae.glb", "fbx.glb"};
    for (size_t i = 0; i < COUNT_OF(paths) * COUNT_OF(paths); i++) {
        const char *first = paths[i / COUNT_OF(paths)];
        const char *second = paths[i % COUNT_OF(paths)];
        kiln_scene *scene = load_merged(first, second, opts);
        expect_no_warnings(scene);
        assert_string_equal(clip_names(scene), "idle, walk, wave, idle_2, walk_2, wave_2");
        for (uint32_t clip = 0; clip < 3; clip++) {
            if (scene->space.up == KILN_AXIS_Y) {
                expect_same_joints(scene, clip, load_path(second, NULL));
            }
            double gap = worst_gap(scene, clip, clip + 3);
            if (!(gap < EXPORT_GAP)) {
                fail_with("clip %u of %s is %g m off on %s", clip, second, gap, first);
            }
        }
    }
}

TEST(one_character_plays_its_own_clips_from_any_format)
{
    expect_one_character(NULL);
}

TEST(clips_take_the_units_and_axes_that_the_first_input_keeps)
{
    expect_one_character(&(kiln_load_opts){.keep_units = true, .keep_axes = true});
}

TEST(a_clip_in_centimetres_with_z_up_fits_a_model_in_metres)
{
    kiln_scene *other = new_walk(100);
    other->space = (kiln_space){0.01, KILN_AXIS_X, KILN_AXIS_Z, KILN_AXIS_NEGATIVE_Y};
    kiln_transform *hips = &other->nodes[0].transform;
    *hips = (kiln_transform){{0, 0, 100}, {sqrt(0.5), 0, 0, sqrt(0.5)}, {1, 1, 1}};
    memcpy(other->clips[0].tracks[1].values, (float[]){0, 0, 100, 0, -200, 90}, 6 * sizeof(float));
    kiln_scene *scene = merged(with_skin(new_skeleton("", 1)), other, NULL);
    expect_numbers(place_at(scene, 0, "Foot", 1), 1, 0.8, 2);
    expect_numbers(place_at(scene, 0, "Head", 1), 0, 1.5, 2);
}

TEST(the_command_merges_into_the_units_and_axes_that_it_keeps)
{
    expect_success(run_meshkiln("convert", EMBER_DAE, EMBER_FBX, "-o", "out.glb", "--keep-units",
                                "--keep-axes"));
    kiln_scene *scene = load_path("out.glb", NULL);
    assert_true(place_at(scene, clip_named(scene, "walk_2"), "head", 0.5)[2] > 0.4);
    expect_within(worst_gap(scene, 1, 4), 0, EXPORT_GAP);
}

static const double *joint_in(const kiln_pose *pose, const char *side, const char *name)
{
    return place_in(pose, text_of("mixamorig:%s%s", side, name));
}

static double lowest_toe(const kiln_pose *pose)
{
    return fmin(fmin(joint_in(pose, "Left", "ToeBase")[1], joint_in(pose, "Right", "ToeBase")[1]),
                fmin(joint_in(pose, "Left", "Toe_End")[1], joint_in(pose, "Right", "Toe_End")[1]));
}

/* Returns the widest angle between a limb and the source's, in degrees. */
static double compare_limbs(const kiln_pose *pose, const kiln_pose *rest, const kiln_pose *source)
{
    static const char *const limbs[][2] = {
        {"UpLeg", "Leg"}, {"Leg", "Foot"}, {"Arm", "ForeArm"}, {"ForeArm", "Hand"}};
    double widest = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(limbs); i++) {
        const char *side = i % 2 ? "Left" : "Right";
        const char *const *limb = limbs[i / 2];
        const double *own[] = {joint_in(pose, side, limb[0]), joint_in(pose, side, limb[1])};
        const double *given[] = {joint_in(source, side, limb[0]), joint_in(source, side, limb[1])};
        double length = distance_between(own[0], own[1]);
        expect_near(length,
                    distance_between(joint_in(rest, side, limb[0]), joint_in(rest, side, limb[1])));
        double cosine = 0;
        for (size_t k = 0; k < 3; k++) {
            cosine += (own[1][k] - own[0][k]) * (given[1][k] - given[0][k]) / length /
                      distance_between(given[0], given[1]);
        }
        widest = fmax(widest, acos(fmin(cosine, 1)) * 180 / M_PI);
    }
    return widest;
}

static void expect_fit_on_ybot(const char *file)
{
    const char *path = corpus_path(text_of("mixamo/%s", file));
    kiln_scene *source = load_path(path, NULL);
    kiln_scene *scene = load_merged(corpus_path("mixamo/other-rig/ybot.fbx"), path, NULL);
    const kiln_pose *rest = pose_at(scene, KILN_NONE, 0);
    double height = joint_in(rest, "", "Hips")[1];
    double ratio = height / place_at(source, KILN_NONE, "mixamorig:Hips", 0)[1];
    double lowest = INFINITY;
    for (int step = 0; step <= 40; step++) {
        double time = kiln_clip_duration(&source->clips[0]) * step / 40;
        const kiln_pose *pose = pose_at(scene, 1, time);
        const kiln_pose *given = pose_at(source, 0, time);
        const double *hips = joint_in(given, "", "Hips");
        expect_within(
            distance_between(joint_in(pose, "", "Hips"),
                             (double[]){ratio * hips[0], ratio * hips[1], ratio * hips[2]}),
            0, 0.06 + 0.05 * ratio * hypot(hips[0], hips[2]));
        expect_within(joint_in(pose, "", "Hips")[1], 0.9 * height, 0.15);
        expect_within(compare_limbs(pose, rest, given), 0, 20);
        lowest = fmin(lowest, lowest_toe(pose));
    }
    expect_within(lowest, 0, 0.03);
}

TEST(a_run_from_another_rig_keeps_the_hips_at_their_height_and_reaches_the_ground)
{
    expect_fit_on_ybot("other-rig/Running.fbx");
}

TEST(clips_from_bodies_of_any_size_fit_a_rig_with_other_bone_axes)
{
    expect_fit_on_ybot("other-rig/Taunt.fbx");
    expect_fit_on_ybot("other-rig/Walking Backwards.fbx");
    expect_fit_on_ybot("clips/walking.fbx");
}
