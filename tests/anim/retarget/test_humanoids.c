/* Finding humanoids, and moving clips between them. */
#include "support/bodies.h"

#include <meshkiln/humanoid.h>

static body_desc random_desc(uint64_t seed)
{
    generator source = {seed};
    body_desc desc = {.seed = seed,
                      .skinned = true,
                      .family = seed % 3 ? NAMELESS : (name_family)(seed / 3 % NAMELESS)};
    desc.size = pow(10, random_between(&source, -1, 2));
    desc.knee_shift = random_between(&source, -0.06, 0.06);
    desc.hip_width = random_between(&source, 0, 0.1);
    desc.arms_down = random_between(&source, 0, 85);
    desc.detached_feet = !random_below(&source, 4);
    desc.twist_joints = !random_below(&source, 3);
    desc.lacks_collars_and_toes = !random_below(&source, 4);
    desc.short_spine = !random_below(&source, 3);

    /* Without names or toes, nothing tells a straight body's front from its back. */
    desc.facing = desc.lacks_collars_and_toes ? 0 : 45 * (double)random_below(&source, 8);
    return desc;
}

static kiln_humanoid humanoid_in(const kiln_scene *scene)
{
    kiln_humanoid found;
    assert_true(kiln_find_humanoid(scene, &found, NULL));
    return found;
}

static void expect_bones(const body *made)
{
    kiln_humanoid found = humanoid_in(made->scene);
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        if (found.joints[bone] != made->joints[bone]) {
            fail_with("family %d, seed %d: %s is node %d, but should be %d", made->desc.family,
                      (int)made->desc.seed, kiln_bone_name((kiln_bone)bone),
                      (int)found.joints[bone], (int)made->joints[bone]);
        }
    }
    double facing = made->desc.facing * M_PI / 180;
    expect_numbers(found.front, sin(facing), 0, cos(facing));
}

static body kept(body made)
{
    keep_scene(made.scene);
    return made;
}

static const kiln_merge_opts CLIPS_ONLY = {.clips_only = true};

static void expect_same_motion(const body *got, const body *wanted)
{
    static const kiln_bone bones[][2] = {{KILN_BONE_LEFT_UPPER_ARM, KILN_BONE_LEFT_LOWER_ARM},
                                         {KILN_BONE_LEFT_LOWER_ARM, KILN_BONE_LEFT_HAND},
                                         {KILN_BONE_RIGHT_UPPER_ARM, KILN_BONE_RIGHT_HAND},
                                         {KILN_BONE_LEFT_INDEX, KILN_BONE_LEFT_INDEX + 2},
                                         {KILN_BONE_LEFT_INDEX, KILN_BONE_LEFT_LITTLE},
                                         {KILN_BONE_LEFT_THUMB, KILN_BONE_LEFT_THUMB + 1},
                                         {KILN_BONE_NECK, KILN_BONE_HEAD},
                                         {KILN_BONE_LEFT_UPPER_LEG, KILN_BONE_LEFT_LOWER_LEG}};
    for (size_t i = 0; i < 2 * COUNT_OF(bones); i++) {
        const kiln_bone *bone = bones[i / 2];
        double angle = angle_between_bones(got, wanted, bone[0], bone[1], i % 2 ? 0.5 : 0.2);
        if (!(angle < (bone[0] == KILN_BONE_LEFT_UPPER_LEG ? 12 : 0.1))) {
            fail_with("seed %d: %s is %g degrees off", (int)got->desc.seed, kiln_bone_name(bone[0]),
                      angle);
        }
    }
}

static void expect_planted_feet(const body *got)
{
    const double *rest = bone_at(got, KILN_NONE, KILN_BONE_RIGHT_FOOT, 0);
    const double *start = bone_at(got, 0, KILN_BONE_RIGHT_FOOT, 0);
    for (int step = 1; step < 4; step++) {
        const double *foot = bone_at(got, 0, KILN_BONE_RIGHT_FOOT, step / 6.0);
        expect_within(foot[1] / got->desc.size, rest[1] / got->desc.size, 0.001);
        expect_within(distance_between(foot, start) / got->desc.size, 0, 0.001);
        expect_within(
            distance_between(foot, bone_at(got, 0, KILN_BONE_RIGHT_LOWER_LEG, step / 6.0)) /
                got->desc.size,
            0.4 + got->desc.knee_shift, 0.001);
    }
}

TEST(every_naming_family_is_recognised_without_a_skin_or_a_clip)
{
    for (name_family family = 0; family < NAMELESS; family++) {
        body made = kept(new_body((body_desc){.family = family, .twist_joints = true}));
        kiln_add_node(made.scene, "", made.joints[KILN_BONE_HEAD]);
        kiln_humanoid found = humanoid_in(made.scene);
        assert_true(found.found);
        assert_memory_equal(found.joints + KILN_BONE_LEFT_SHOULDER,
                            made.joints + KILN_BONE_LEFT_SHOULDER, 4 * sizeof(uint32_t));
        assert_memory_equal(found.joints + KILN_BONE_RIGHT_UPPER_LEG,
                            made.joints + KILN_BONE_RIGHT_UPPER_LEG, 3 * sizeof(uint32_t));
    }
}

TEST(bones_are_found_whatever_the_names_axes_rolls_and_rest_pose)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        body made = kept(new_body(random_desc(seed)));
        expect_bones(&made);
    }
}

TEST(a_clip_plays_alike_whatever_the_names_axes_rolls_and_rest_poses)
{
    for (uint64_t seed = 1; seed <= 24; seed++) {
        body_desc given = {.family = seed % 2 ? NAMELESS : POSER,
                           .seed = seed + 100,
                           .facing = 90 * (double)(seed % 4),
                           .size = 3,
                           .skinned = true};
        body wanted = kept(with_squat(new_body(given)));
        body got = new_body(random_desc(seed));
        merged(got.scene, with_squat(new_body(given)).scene, &CLIPS_ONLY);
        expect_same_motion(&got, &wanted);
        expect_planted_feet(&got);
    }
}

/* Every bone lies along X at rest, as in many BVH files, and only the clip poses the body. */
TEST(a_rest_pose_that_is_no_pose_of_a_body_is_passed_over)
{
    body wanted = kept(with_squat(new_body((body_desc){0})));
    body source = with_squat(new_body((body_desc){0}));
    for (size_t bone = KILN_BONE_LEFT_UPPER_LEG; bone < KILN_BONE_COUNT;
         bone += KILN_BONE_RIGHT_UPPER_LEG - KILN_BONE_LEFT_UPPER_LEG) {
        memcpy(source.scene->nodes[source.joints[bone]].transform.rotation, (double[]){0, 0, 1, 0},
               4 * sizeof(double));
    }
    body got = new_body((body_desc){.family = UNREAL, .seed = 5, .skinned = true});
    merged(got.scene, source.scene, NULL);
    expect_within(
        angle_between_bones(&got, &wanted, KILN_BONE_LEFT_LOWER_ARM, KILN_BONE_LEFT_HAND, 0.5), 0,
        1);
    expect_within(
        angle_between_bones(&got, &wanted, KILN_BONE_LEFT_UPPER_LEG, KILN_BONE_LEFT_LOWER_LEG, 0.5),
        0, 3);
    expect_planted_feet(&got);
}

TEST(toes_overrule_names_that_swap_the_sides)
{
    body wanted = kept(with_squat(new_body((body_desc){0})));
    body got = new_body((body_desc){.family = UNREAL, .swapped_names = true, .skinned = true});
    expect_bones(&got);
    merged(got.scene, with_squat(new_body((body_desc){0})).scene, NULL);
    expect_same_motion(&got, &wanted);
    expect_warning(got.scene, KILN_WARNING_REPAIRED, "\"thigh_r\" is its left leg");
}

TEST(a_vrm_table_wins_over_names)
{
    body made = kept(new_body((body_desc){.family = NAMELESS}));
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        made.scene->nodes[made.joints[bone]].humanoid_bone = kiln_bone_name((kiln_bone)bone);
    }
    made.scene->nodes[made.joints[KILN_BONE_LEFT_THUMB]].humanoid_bone = "leftThumbProximal";
    made.scene->nodes[made.joints[KILN_BONE_LEFT_THUMB + 1]].humanoid_bone =
        "leftThumbIntermediate";
    made.scene->nodes[made.joints[KILN_BONE_LEFT_UPPER_ARM]].name = "RightUpLeg";
    expect_bones(&made);
}

TEST(a_body_on_all_fours_is_no_humanoid)
{
    body made = kept(new_body((body_desc){.skinned = true}));
    memcpy(made.scene->nodes[made.joints[KILN_BONE_SPINE]].transform.rotation,
           (double[]){0.8, 0, 0, 0.6}, 4 * sizeof(double));
    made.scene->skin_count = 0;
    made.scene->node_count--;
    assert_false(humanoid_in(made.scene).found);
    assert_int_equal(humanoid_in(made.scene).joints[KILN_BONE_HIPS], KILN_NONE);
}

TEST(an_identical_humanoid_gets_the_tracks_unchanged)
{
    body_desc desc = {.family = UNREAL, .seed = 3, .skinned = true};
    const kiln_scene *source = kept(with_squat(new_body(desc))).scene;
    const kiln_scene *scene = merged(new_body(desc).scene, with_squat(new_body(desc)).scene, NULL);
    assert_int_equal(scene->clips[0].track_count, source->clips[0].track_count);
    assert_memory_equal(find_track(scene, 0, "calf_l", KILN_ROTATION)->values,
                        find_track(source, 0, "calf_l", KILN_ROTATION)->values,
                        sizeof(float[31][4]));
}

TEST(the_same_names_with_other_rolls_are_retargeted)
{
    body wanted = kept(with_squat(new_body((body_desc){0})));
    body got = new_body((body_desc){.seed = 7, .skinned = true});
    merged(got.scene, with_squat(new_body((body_desc){0})).scene, NULL);
    expect_same_motion(&got, &wanted);
}

TEST(two_characters_stand_side_by_side_unless_clips_are_asked_for)
{
    body_desc other = {.family = BIPED, .skinned = true};
    body model = new_body((body_desc){.skinned = true});
    assert_int_equal(merged(model.scene, with_squat(new_body(other)).scene, NULL)->skin_count, 2);
    model = new_body((body_desc){.skinned = true});
    assert_int_equal(
        merged(model.scene, with_squat(new_body(other)).scene, &CLIPS_ONLY)->skin_count, 1);
    model = new_body((body_desc){.skinned = true});
    const kiln_merge_opts mapped = {.map = &(kiln_joint_pair){"Bip01 Head", "Head"},
                                    .map_count = 1};
    assert_int_equal(merged(model.scene, with_squat(new_body(other)).scene, &mapped)->skin_count,
                     1);
}

TEST(one_accidental_match_is_a_refusal_that_says_what_is_missing)
{
    kiln_scene *scene = kept(new_body((body_desc){.skinned = true})).scene;
    kiln_scene *other = new_skeleton("", 1);
    other->nodes[0].name = "base";
    other->nodes[1].name = "stalk";
    with_turn(with_turn(with_turn(other, "base"), "stalk"), "Head");
    kiln_error err = {0};
    assert_false(kiln_merge(scene, other, NULL, &err));
    expect_error(&err, KILN_ERROR_UNSUPPORTED, "1 of 3, and not \"base\"");
    expect_contains(err.message, "no arms or legs");
}

TEST(a_map_corrects_a_single_joint)
{
    body got = new_body((body_desc){.family = UNREAL, .skinned = true});
    const kiln_merge_opts opts = {.map = &(kiln_joint_pair){"LeftHandIndex1", "Pinky_01_l"},
                                  .map_count = 1};
    merged(got.scene, with_squat(new_body((body_desc){0})).scene, &opts);
    assert_true(find_track(got.scene, 0, "Pinky_01_l", KILN_ROTATION)->key_count > 1);
    assert_true(find_track(got.scene, 0, "lowerarm_l", KILN_ROTATION)->key_count > 1);
}

TEST(a_saved_map_gives_the_same_bytes_even_for_joints_without_names)
{
    save_scene(kept(new_body((body_desc){
                        .family = NAMELESS, .seed = 1, .skinned = true, .short_spine = true}))
                   .scene,
               "hero.glb");
    save_scene(kept(with_squat(new_body((body_desc){.family = SMPL, .skinned = true}))).scene,
               "squat.glb");
    expect_success(run_meshkiln("convert", "hero.glb", "--clips-from", "squat.glb", "-o", "a.glb",
                                "--save-map", "map.txt"));
    expect_contains(read_text("map.txt"), "\nleft_knee = @");
    expect_success(
        run_meshkiln("convert", "hero.glb", "squat.glb", "-o", "b.glb", "--map", "map.txt"));
    expect_same_bytes(read_blob("a.glb"), read_blob("b.glb"));
    expect_exit(
        run_meshkiln("convert", "hero.glb", "squat.glb", "-o", "c.glb", "--save-map", "none.txt"),
        1, "would be empty");
    expect_exit(run_meshkiln("convert", "squat.glb", "--clips-from", "hero.glb", "-o", "c.glb"), 1,
                "has no clips");
}

TEST(joints_that_share_a_name_are_told_apart_by_their_parents)
{
    kiln_scene *scenes[2];
    for (size_t i = 0; i < 2; i++) {
        scenes[i] = kiln_scene_create(NULL);
        uint32_t root = add_joint(scenes[i], "root", KILN_NONE, 0, 0, 0);
        for (size_t side = 0; side < 2; side++) {
            add_joint(scenes[i], "tip",
                      add_joint(scenes[i], side == i ? "a" : "b", root, side == i ? -1 : 1, 0, 0),
                      0, 1, 0);
        }
    }
    const kiln_scene *scene = merged(scenes[0], with_turn(scenes[1], "tip"), NULL);
    assert_int_equal(scene->clips[0].track_count, 1);
    assert_string_equal(scene->nodes[scene->nodes[scene->clips[0].tracks[0].node].parent].name,
                        "b");
}

TEST(our_own_character_is_found_alike_without_its_names)
{
    kiln_scene *ember = load_path(EMBER_FBX, NULL);
    kiln_humanoid named = humanoid_in(ember);
    assert_int_equal(named.joints[KILN_BONE_LEFT_LOWER_LEG], node_named(ember, "shin_L"));
    for (uint32_t n = 0; n < ember->node_count; n++) {
        ember->nodes[n].name = "";
    }
    assert_memory_equal(humanoid_in(ember).joints, named.joints, sizeof named.joints);
}

TEST(mirroring_swaps_the_sides_whatever_the_names_and_axes)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        body made = kept(with_squat(new_body(
            (body_desc){.family = (name_family)(seed - 1), .seed = seed, .skinned = true})));
        assert_true(
            kiln_mirror_clip(made.scene, kiln_copy_clip(made.scene, 0, "mirror", NULL), NULL));
        assert_true(kiln_scene_validate(made.scene, NULL));
        const double *tip = bone_at(&made, 0, KILN_BONE_LEFT_INDEX + 2, 0.5);
        expect_numbers(bone_at(&made, 1, KILN_BONE_RIGHT_INDEX + 2, 0.5), -tip[0], tip[1], tip[2]);
        tip = bone_at(&made, 0, KILN_BONE_RIGHT_HAND, 0.5);
        expect_numbers(bone_at(&made, 1, KILN_BONE_LEFT_HAND, 0.5), -tip[0], tip[1], tip[2]);
    }
}

TEST(bake_fits_clips_to_a_character_in_its_units_and_names)
{
    save_scene(kept(new_body((body_desc){.family = BIPED, .skinned = true})).scene, "hero.glb");
    save_scene(kept(with_squat(new_body((body_desc){.size = 100}))).scene, "squat.glb");
    expect_success(run_meshkiln("bake", "squat.glb", "out.json", "--character", "hero.glb"));
    json_t *clip = find_json(parse_json(read_text("out.json")), "animations/0");
    assert_string_equal(string_at(clip, "name"), "squat.glb");
    assert_string_equal(string_at(clip, "tracks/0/name"), "Bip01_Pelvis.position");
    expect_within(number_at(clip, "tracks/0/values/1"), 0.946, 0.002);
    expect_exit(run_meshkiln("bake", "squat.glb", "out.json", "--map", "a.txt"), 2, "--character");
}
