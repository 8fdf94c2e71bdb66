/* An FBX file for each clip. */
#include "support/rigs.h"

static const kiln_save_opts SEPARATE = {.separate_clips = true};

TEST(each_clip_gets_an_fbx_file_with_the_skeleton_and_no_mesh)
{
    const char *input = PROJECT_FOLDER "/examples/ember/ember.dae";
    expect_success(run_meshkiln("convert", input, "-o", "e.fbx", "--separate-clips"));
    assert_string_equal(list_folder("."), "e.fbx e@idle.fbx e@walk.fbx e@wave.fbx");
    const kiln_scene *model = load_path("e.fbx", NULL);
    assert_int_equal(model->clip_count, 0);
    assert_int_equal(model->mesh_count, 1);

    const kiln_scene *walk = load_path("e@walk.fbx", NULL);
    assert_string_equal(clip_names(walk), "walk");
    assert_int_equal(walk->mesh_count + walk->material_count + walk->image_count, 0);
    assert_int_equal(walk->node_count, model->node_count);

    const kiln_scene *source = load_path(input, NULL);
    shape wanted = shape_at(source, clip_named(source, "walk"), 0.3);
    shape found = shape_at(load_merged("e.fbx", "e@walk.fbx", NULL), 0, 0.3);
    for (size_t i = 0; i < 6; i++) {
        expect_within(found.bounds[i], wanted.bounds[i], 1e-3);
    }
}

TEST(a_clip_file_keeps_only_the_mesh_whose_morphs_it_animates)
{
    kiln_scene *scene =
        keep_scene(with_morphs(with_skin(new_skeleton("", 1)), "face", "smile", "blink"));
    add_keys(scene, "face", KILN_MORPH_WEIGHTS, "0 1", "0 0 0 1");
    assert_true(kiln_save_file(scene, "a.fbx", &SEPARATE, NULL));
    const kiln_scene *back = load_path("a@take.fbx", NULL);
    assert_int_equal(back->mesh_count, 1);
    expect_numbers(pose_at(back, 0, 0.5)->morph_weights[node_named(back, "face")], 0, 0.5);
}

TEST(clip_files_have_distinct_names_that_stay_in_their_folder)
{
    static const char *const names[] = {"../Rig|Run", "../rig:run", ""};
    kiln_scene *scene = keep_scene(new_skeleton("", 1));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        kiln_add_clip(scene, names[i]);
        with_turn(scene, "Hips");
    }
    assert_true(kiln_save_file(scene, "a.fbx", &SEPARATE, NULL));
    assert_string_equal(list_folder("."), "a.fbx a@.._Rig_Run.fbx a@.._rig_run_2.fbx a@Take.fbx");
}

TEST(separate_clips_need_fbx_and_a_folder)
{
    expect_exit(run_meshkiln("convert", EMBER_FBX, "-o", "a.glb", "--separate-clips"), 2,
                "needs fbx");
    expect_exit(run_meshkiln("convert", EMBER_FBX, "-o", "-", "--to", "fbx", "--separate-clips"), 1,
                "no clip files beside it");
    kiln_error err;
    assert_false(kiln_save_file(load_text(OBJ_TRIANGLE), "a.obj", &SEPARATE, &err));
    expect_error(&err, KILN_ERROR_INVALID, "only FBX");
    assert_string_equal(list_folder("."), "");
}
