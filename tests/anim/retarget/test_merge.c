/* Which joints match, and what a later input adds. */
#include "anim/retarget/merge.h"
#include "support/rigs.h"

static kiln_scene *new_model(const char *prefix)
{
    return with_skin(new_skeleton(prefix, 1));
}

/* with_turn() on the spine lays the head over to -X. */
static void expect_bow(const kiln_scene *scene, const char *head)
{
    expect_numbers(place_at(scene, scene->clip_count - 1, head, 1), -0.4, 1.2, 0);
}

static kiln_scene *new_foreign_clip(void)
{
    static const char *const names[] = {"pelvis", "back 1", "skull", "femur", "tibia", "tarsus"};
    kiln_scene *scene = new_skeleton("", 1);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        scene->nodes[i].name = names[i];
    }
    return with_turn(scene, "back 1");
}

static void save_new(kiln_scene *scene, const char *path)
{
    save_scene(keep_scene(scene), path);
}

TEST(joints_match_whatever_their_prefixes)
{
    static const char *const prefixes[] = {
        "", "mixamorig:", "mixamorig1:", "Armature|", "mixamorig_", "Armature|mixamorig:"};
    for (size_t i = 0; i < COUNT_OF(prefixes) * COUNT_OF(prefixes); i++) {
        const char *own = prefixes[i / COUNT_OF(prefixes)];
        const char *other = prefixes[i % COUNT_OF(prefixes)];
        kiln_scene *scene = merged(
            new_model(own), with_turn(new_skeleton(other, 1), text_of("%sSpine", other)), NULL);
        expect_no_warnings(scene);
        assert_int_equal(scene->node_count, 7);
        expect_bow(scene, text_of("%sHead", own));
    }
}

TEST(an_exact_name_wins_over_a_similar_one)
{
    kiln_scene *other = new_skeleton("", 1);
    other->nodes[1].name = "thigh_";
    with_turn(with_turn(other, "thigh_"), "Thigh");
    expect_numbers(place_at(merged(new_model(""), other, NULL), 0, "Foot", 1), 1, 0.9, 0);
}

TEST(a_joint_wins_over_a_mesh_of_its_name)
{
    kiln_scene *other = with_morphs(kiln_scene_create(NULL), "Spine", "", "");
    uint32_t spine =
        add_joint(other, "moving", add_joint(other, "Hips", KILN_NONE, 0, 1, 0), 0, 0.2, 0);
    with_turn(other, "moving")->nodes[spine].name = "Spine";
    expect_bow(merged(new_model(""), other, NULL), "Head");
}

TEST(a_map_pairs_the_joints_whose_names_differ)
{
    const kiln_joint_pair map[] = {{"pelvis", "Hips"}, {"back 1", "Spine"}, {"skull", "Nose"}};
    kiln_scene *scene = merged(new_model("mixamorig:"), new_foreign_clip(),
                               &(kiln_merge_opts){.map = map, .map_count = COUNT_OF(map)});
    expect_bow(scene, "mixamorig:Head");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "\"Nose\", which the model lacks");
}

TEST(a_map_tells_apart_names_that_differ_only_in_their_prefix)
{
    kiln_scene *other = new_skeleton("", 1);
    other->nodes[1].name = "upper:Bone";
    other->nodes[3].name = "lower:Bone";
    const kiln_joint_pair map[] = {{"lower:Bone", "Thigh"}, {"upper:Bone", "Spine"}};
    expect_bow(merged(new_model(""), with_turn(other, "upper:Bone"),
                      &(kiln_merge_opts){.map = map, .map_count = COUNT_OF(map)}),
               "Head");
}

TEST(the_command_reads_a_map_from_a_file)
{
    save_new(new_model(""), "hero.glb");
    save_new(new_foreign_clip(), "bow.glb");
    write_text("joints.txt", "# clip, then model\r\npelvis Hips\r\n\r\n back 1 = Spine \r\n");
    expect_success(
        run_meshkiln("convert", "hero.glb", "bow.glb", "-o", "out.glb", "--map", "joints.txt"));
    expect_bow(load_path("out.glb", NULL), "Head");
}

TEST(a_map_that_is_wrong_missing_or_out_of_bounds_is_refused)
{
    write_text("in/joints.txt", "pelvis Hips\nback 1 Spine\n");
    write_text("outside.txt", "pelvis Hips\n");
    save_new(new_model(""), "in/hero.glb");
    save_new(new_foreign_clip(), "in/bow.glb");
    static const char *const faults[][2] = {{"in/joints.txt", "in/joints.txt:2: expected"},
                                            {"in/none.txt", "in/none.txt: "},
                                            {"outside.txt", "outside.txt: is not a file in"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_exit(run_meshkiln("convert", "in/hero.glb", "in/bow.glb", "-o", "out.glb", "--map",
                                 faults[i][0], "--confine", "in"),
                    1, faults[i][1]);
    }
    assert_false(file_exists("out.glb"));
}

TEST(the_joints_that_did_not_match_are_reported_by_name)
{
    kiln_scene *other = with_turn(new_skeleton("", 1), "Spine");
    other->nodes[4].name = "Calf";
    add_joint(other, "Tail", 0, 0, 0, -0.2);
    kiln_scene *scene = merged(new_model(""), with_turn(with_turn(other, "Calf"), "Tail"), NULL);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE,
                   "other.fbx: no match for 2 of this file's joints: Calf, Tail");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "1 of the model's joints: Shin");
    expect_bow(scene, "Head");
}

TEST(a_later_input_with_a_skin_gives_only_its_clips)
{
    kiln_scene *scene =
        merged(new_model(""), with_turn(new_model("mixamorig:"), "mixamorig:Spine"), NULL);
    assert_int_equal(scene->node_count, 7);
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(scene->skin_count, 1);
    expect_bow(scene, "Head");
}

TEST(a_matching_input_without_clips_says_that_it_adds_nothing)
{
    expect_warning(merged(new_model(""), new_model(""), NULL), KILN_WARNING_DROPPED,
                   "adds nothing");
}

TEST(a_later_input_with_meshes_and_no_match_is_a_model_of_its_own)
{
    kiln_scene *alone = keep_scene(with_skin(new_foreign_clip()));
    kiln_scene *scene = merged(new_model(""), with_skin(new_foreign_clip()), NULL);
    assert_int_equal(scene->node_count, 14);
    assert_int_equal(scene->skin_count, 2);
    expect_bow(scene, "skull");
    expect_numbers(place_at(scene, 0, "Head", 1), 0, 1.6, 0);
    assert_memory_equal(posed_positions(pose_at(scene, 0, 1), 13),
                        posed_positions(pose_at(alone, 0, 1), 6), 9 * sizeof(float));
}

TEST(a_model_of_its_own_keeps_its_materials_and_takes_the_units_of_the_first)
{
    write_text("paint.mtl", "newmtl paint\nKd 1 0 0\n");
    write_text("a.dae", dae_with_asset(dae_document(dae_material("", "<phong/>"), DAE_PAINTED_NODE),
                                       "<unit meter='0.01'/>"));
    kiln_scene *scene = load_merged("a.dae", write_text("b.obj", OBJ_PAINTED),
                                    &(kiln_load_opts){.keep_units = true});
    shape whole = shape_at_rest(scene);
    expect_bounds(whole, 0, 0, 0, 100, 100, 0);
    expect_numbers(triangle_over(whole, 40, 40)->material->base_color, 1, 0, 0);
}

TEST(motion_with_no_match_is_refused)
{
    for (int has_camera = 0; has_camera < 2; has_camera++) {
        kiln_scene *scene = keep_scene(new_model(""));
        kiln_scene *other = new_foreign_clip();
        uint32_t node = kiln_add_node(other, "Camera", KILN_NONE);
        other->nodes[node].camera = has_camera ? kiln_add_camera(other, "") : KILN_NONE;
        kiln_error err = {0};
        assert_false(kiln_merge(scene, other, &(kiln_merge_opts){.name = "bow.fbx"}, &err));
        expect_error(&err, KILN_ERROR_UNSUPPORTED, "bow.fbx: has only motion");
        expect_contains(err.message, "\"back 1\"");
        assert_int_equal(scene->clip_count, 0);
    }
}

TEST(a_moving_camera_joins_the_scene)
{
    kiln_scene *other = new_foreign_clip();
    other->nodes[2].camera = kiln_add_camera(other, "");
    kiln_scene *scene = merged(new_model(""), other, NULL);
    assert_int_equal(scene->camera_count, 1);
    expect_bow(scene, "skull");
}

TEST(a_lone_clip_is_named_after_its_file_and_no_name_repeats)
{
    kiln_scene *pair = with_turn(new_skeleton("", 1), "Spine");
    kiln_add_clip(pair, "nod");
    save_new(with_turn(pair, "Head"), "pair.glb");
    save_new(with_turn(new_model(""), "Head"), "hero.glb");
    save_new(with_turn(new_skeleton("", 1), "Spine"), "Deep Bow.v2.glb");
    expect_success(run_meshkiln("convert", "hero.glb", "Deep*", "pair.glb", "-o", "out.glb"));
    assert_string_equal(clip_names(load_path("out.glb", NULL)), "take, Deep Bow.v2, take_2, nod");
}

TEST(morph_tracks_match_by_the_names_of_their_morphs)
{
    kiln_scene *other = with_morphs(kiln_scene_create(NULL), "Face", "frown", "smile");
    add_keys(other, "Face", KILN_MORPH_WEIGHTS, "0 1", "0 0  0.25 0.75");
    kiln_scene *model = with_morphs(new_model(""), "Face", "smile", "blink");
    model->meshes[1].morphs[1].weight = 0.5F;
    kiln_scene *scene = merged(model, other, NULL);
    assert_int_equal(scene->mesh_count, 2);
    expect_numbers(find_track(scene, 0, "Face", KILN_MORPH_WEIGHTS)->values, 0, 0.5, 0.75, 0.5);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "no morph \"frown\"");
}

TEST(morphs_without_names_match_by_their_order)
{
    kiln_scene *other = with_morphs(kiln_scene_create(NULL), "Face", "", "");
    add_keys(other, "Face", KILN_MORPH_WEIGHTS, "0", "0.25 0.75");
    kiln_scene *scene = merged(with_morphs(new_model(""), "Face", "smile", "blink"), other, NULL);
    expect_numbers(find_track(scene, 0, "Face", KILN_MORPH_WEIGHTS)->values, 0.25, 0.75);
    expect_no_warnings(scene);
}

TEST(a_clip_that_moves_nothing_of_the_model_is_left_out_with_a_warning)
{
    kiln_scene *other = with_morphs(with_turn(new_skeleton("", 1), "Spine"), "Face", "a", "b");
    kiln_add_clip(other, "grin");
    add_keys(other, "Face", KILN_MORPH_WEIGHTS, "0", "1 0");
    kiln_scene *scene = merged(new_model(""), other, NULL);
    assert_string_equal(clip_names(scene), "take");
    expect_warning(scene, KILN_WARNING_DROPPED, "\"grin\" moves nothing");
}

TEST(standard_input_can_be_only_one_of_the_inputs)
{
    run_setup setup = {.input = write_text("a.obj", OBJ_TRIANGLE)};
    expect_success(run_meshkiln_with(setup, "convert", "a.obj", "-", "-o", "two.glb"));
    assert_int_equal(shape_at_rest(load_path("two.glb", NULL)).count, 2);
    expect_exit(run_meshkiln_with(setup, "convert", "-", "-", "-o", "out.glb"), 1, "given twice");
}

TEST(a_run_of_merges_knows_the_joints_and_clips_that_earlier_ones_added)
{
    kiln_scene *scene = built_triangle();
    kiln_merge_run run = kiln_start_merging(scene);
    kiln_error err = {0};
    bool ok = kiln_merge_next(&run, with_turn(with_skin(new_skeleton("", 1)), "Spine"), NULL, &err);
    uint32_t node_count = scene->node_count;
    ok = ok && kiln_merge_next(&run, with_turn(new_skeleton("rig:", 1), "rig:Head"), NULL, &err);
    kiln_finish_merging(&run);
    assert_true(ok);
    assert_int_equal(scene->node_count, node_count);
    assert_string_equal(clip_names(scene), "take, take_2");
    assert_non_null(find_track(scene, 1, "Head", KILN_ROTATION));
}
