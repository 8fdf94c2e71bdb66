/* Opening, reloading, saving and exporting. */
#include "world/paths.h"
#include "world_support.h"

#define PAINTED "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
#define TWO_CUBES                                                                                  \
    "meshkiln: 1\nentities:\n  - {name: a, shape: cube}\n  # a comment\n  - {name: b, shape: "     \
    "cube}\n"

static bool shows_image(blob file)
{
    return seen.scene->images->size == file.size &&
           memcmp(seen.scene->images->data, file.data, file.size) == 0;
}

static void import(const char *path)
{
    import_file(&seen, path, false, false);
    await(true);
}

TEST(the_viewer_reads_again_only_the_model_whose_texture_was_saved)
{
    set_time(write_text("a.mtl", "newmtl a\nmap_Kd maps/deep/a.png\n"), 1000);
    set_time(write_text("a.obj", PAINTED), 1000);
    set_time(write_text("b.obj", OBJ_TRIANGLE), 1000);
    open_world("b.obj");
    import("a.obj");
    assert_int_equal(seen.read_count, 2);
    blob red = png_of_color(RED);
    write_blob("maps/deep/a.png", red);
    await(shows_image(red));
    write_blob("maps/deep/a.png", (blob){red.data, red.size / 2});
    await(strstr(seen.error.message, "a.png"));
    assert_true(shows_image(red));
    size_t reads = seen.read_count;
    set_time(write_blob("maps/new", png_of_color(BLUE)), 2000);
    assert_int_equal(rename("maps/new", "maps/deep/a.png"), 0);
    await(!seen.error.status && shows_image(png_of_color(BLUE)));
    assert_in_range(seen.read_count, reads + 1, reads + 2);
    stop_world(&seen);
}

TEST(the_viewer_waits_for_a_missing_model_follows_a_link_and_keeps_the_last_good_version)
{
    open_world("later/a.obj");
    expect_contains(seen.notice, "later/a.obj");
    write_text("real/a.obj", OBJ_TRIANGLE);
    write_text("later/notes", "");
    assert_int_equal(symlink("../real/a.obj", "later/a.obj"), 0);
    await(seen.scene->mesh_count);
    write_text("real/a.obj", OBJ_TRIANGLE "f 3 2 1\n");
    await(seen.scene->meshes->index_count == 6);
    write_text("real/a.obj", "");
    await(strstr(seen.error.message, "a.obj"));
    assert_int_equal(seen.scene->meshes->index_count, 6);
    assert_false(has_unsaved_changes(&seen.document));
    stop_world(&seen);
}

TEST(the_viewer_gives_a_clip_to_the_selected_model_or_turns_it_away)
{
    open_world(write_blob("body.md5mesh", read_blob(case_path("md5_root_motion.md5mesh"))));
    import(write_blob("stride.md5anim", read_blob(case_path("md5_root_motion.md5anim"))));
    expect_contains(seen.document.text.data,
                    "{model: [body.md5mesh, stride.md5anim], clip: stride}");
    import(write_text("b.obj", OBJ_TRIANGLE));
    import("stride.md5anim");
    expect_contains(seen.notice, "stride.md5anim");
    expect_contains(seen.document.text.data, "{model: b.obj");
    import("mistyped.obj");
    assert_int_equal(seen.outline->entities.count + seen.imports.count, 2);
    stop_world(&seen);
}

TEST(a_world_saved_in_another_folder_while_paused_reopens_with_its_entities_and_plays)
{
    write_blob("art/ember.png", png_of_color(RED));
    open_world(write_blob("art/null: #1 \"\xC3\xA9\".dae", read_blob(EMBER_DAE)));
    assert_true(add_shape(&seen, "torus", (kiln_vec3){3, 0, 0}));
    seen.is_playing = false;
    write_text("saved/notes", "");
    assert_true(save_document(&seen, "saved/w.yaml"));
    expect_contains(read_text("saved/w.yaml"), "model: \"../art/");
    open_document(&seen, "saved/w.yaml", false);
    await(true);
    assert_int_equal(seen.outline->entities.count, 2);
    assert_int_equal(entity_at(&seen, 0)->model->clip_count, 3);
    assert_true(advance_world(&seen, 0.1));
    select_entity(&seen, 1, KILN_NONE);
    assert_true(move_by(1, 0, 0) && save_document(&seen, NULL));
    expect_contains(read_text("saved/w.yaml"), "position: [4, 0.5, 0]");
    stop_world(&seen);
}

TEST(an_export_of_models_has_their_places_and_all_their_clips_and_overwrites_no_input)
{
    open_world(EMBER_DAE);
    assert_true(move_by(-3, 1, 0));
    import(write_text("b.obj", OBJ_TRIANGLE));
    assert_true(export_model(&seen, "w.glb"));
    const kiln_scene *scene = load_path("w.glb", NULL);
    assert_int_equal(scene->clip_count, 3);
    expect_numbers(world_at_rest(scene, "ember.dae") + 12, -3, 1, 0);
    assert_false(export_model(&seen, "b.obj"));
    assert_string_equal(read_text("b.obj"), OBJ_TRIANGLE);
    stop_world(&seen);
}

TEST(a_change_on_disk_merges_with_unsaved_edits_and_the_selection_follows_its_entity)
{
    open_world(write_text("s.yaml", TWO_CUBES));
    select_entity(&seen, 1, KILN_NONE);
    assert_true(move_by(2, 0, 0));
    write_text("s.yaml", replaced(TWO_CUBES, "entities:\n", "entities:\n  - {name: new}\n"));
    await(seen.outline->entities.count == 3);
    assert_string_equal(name_of(seen.selected), "b");
    expect_numbers(position_of(2), 2, 0, 0);
    assert_true(has_unsaved_changes(&seen.document));
    stop_world(&seen);
}

TEST(a_conflict_with_the_disk_loses_neither_version)
{
    const char *theirs = replaced(TWO_CUBES, "b, shape: cube", "b, shape: cone");
    open_world(write_text("s.yaml", TWO_CUBES));
    select_entity(&seen, 1, KILN_NONE);
    assert_true(move_by(2, 0, 0));
    write_text("s.yaml", theirs);
    await(seen.document.conflict.data && strstr(seen.document.conflict.data, "cone"));
    take_conflicting_file(&seen);
    assert_string_equal(seen.document.text.data, theirs);
    undo_edit(&seen);
    expect_numbers(position_of(1), 2, 0, 0);

    /* This time the save itself finds the conflict. */
    theirs = replaced(TWO_CUBES, "b, shape: cube", "b, shape: torus");
    write_text("s.yaml", theirs);
    assert_true(save_document(&seen, NULL));
    expect_contains(read_text("s.yaml"), "position: [2, 0, 0]");
    assert_string_equal(read_text("s.yaml.1.bak"), theirs);
    stop_world(&seen);
}

TEST(undoing_and_saving_restores_a_file_in_any_encoding)
{
    const blob original = encoded("\uFEFF" TWO_CUBES, "UTF-16LE");
    open_world(write_blob("s.yaml", original));
    select_entity(&seen, 0, KILN_NONE);
    assert_true(delete_selection(&seen) && save_document(&seen, NULL));
    expect_lacks(read_text("s.yaml"), "name: a");
    undo_edit(&seen);
    assert_true(save_document(&seen, NULL));
    expect_same_bytes(read_blob("s.yaml"), original);
    stop_world(&seen);
}

TEST(a_broken_file_keeps_the_last_scene_and_refuses_edits)
{
    open_world(write_text("s.yaml", TWO_CUBES));
    select_entity(&seen, 1, KILN_NONE);
    write_text("s.yaml", TWO_CUBES "  - {shpae: cube}\n");
    await(strstr(seen.error.message, "s.yaml:6"));
    assert_false(delete_selection(&seen));
    assert_int_equal(seen.outline->entities.count, 2);
    stop_world(&seen);
}

TEST(a_prop_attaches_to_a_joint_and_an_instance_overrides_only_itself)
{
    open_world(write_text(
        "s.yaml", text_of("meshkiln: 1\nmaterials: {leaf: {color: green}}\n"
                          "prefabs:\n  tree: {children: [{shape: cone, material: leaf}]}\n"
                          "entities:\n  - {prefab: tree}\n  - {prefab: tree}\n  - {shape: cube}\n"
                          "  - {model: \"%s\", clip: wave}\n",
                          EMBER_DAE)));
    const yaml_path color = PATH_OF("material", "color");
    select_entity(&seen, 3, KILN_NONE);
    assert_true(set_text_value(&seen, &color, "red"));
    expect_contains(seen.document.text.data,
                    "{prefab: tree, parts: {cone: {material: {color: red}}}}");
    expect_contains(seen.document.text.data, "{leaf: {color: green}}");
    select_entity(&seen, 4, KILN_NONE);
    assert_true(reparent_selection(&seen, 5, seen.scene->skins->joints[3]));
    assert_string_equal(name_of(seen.selected), "cube");
    assert_int_equal(seen.scene->nodes[selected_entity(&seen)->node].parent,
                     seen.scene->skins->joints[3]);
    stop_world(&seen);
}

TEST(moving_a_keyframed_entity_sets_a_key_at_the_current_time)
{
    open_world(write_text("s.yaml", TWO_CUBES));
    select_entity(&seen, 0, KILN_NONE);
    assert_true(add_keyframe(&seen));
    seek_world(&seen, 2);
    assert_true(move_by(4, 0, 0));
    expect_numbers(position_of(0), 4, 0, 0);
    seek_world(&seen, 0.5);
    expect_numbers(position_of(0), 1, 0, 0);
    stop_world(&seen);
}

TEST(a_new_parent_keeps_the_motion_and_leaves_no_rounding_noise)
{
    open_world(write_text(
        "s.yaml", "meshkiln: 1\nprefabs:\n  hopper: {keyframes: [{time: 0, position: [0, 1, 0], "
                  "scale: 1}, {time: 2, position: [4, 1, 0], scale: 3}]}\n"
                  "entities:\n  - {position: [1, 2, 3], rotation: [11, 22, 33], scale: 2}\n"
                  "  - {prefab: hopper}\n  - {velocity: [0, 0, 5]}\n"));
    for (uint32_t i = 1; i <= 2; i++) {
        select_entity(&seen, i, KILN_NONE);
        assert_true(reparent_selection(&seen, 0, KILN_NONE));
    }
    seek_world(&seen, 1);
    expect_numbers(position_of(1), 2, 1, 0);
    expect_numbers(position_of(2), 0, 0, 5);
    expect_within(kiln_length(kiln_column(&seen.pose->world[entity_at(&seen, 1)->node], 0)), 2,
                  1e-5);
    select_entity(&seen, 1, KILN_NONE);
    assert_true(reparent_selection(&seen, KILN_NONE, KILN_NONE));
    expect_contains(seen.document.text.data, "rotation: [0, 0, 0], scale: 1,");
    stop_world(&seen);
}

TEST(a_shape_keeps_its_colour_when_another_factor_is_set)
{
    open_world(write_text("s.yaml", "meshkiln: 1\nentities: [{shape: cube}]\n"));
    select_entity(&seen, 0, KILN_NONE);
    const float grey = seen.scene->materials->base_color[0];
    const yaml_path key = PATH_OF("material", "metallic");
    assert_true(set_value(&seen, &key, "0.5", 0));
    const kiln_mesh *mesh =
        &seen.scene->meshes[seen.scene->nodes[selected_entity(&seen)->first_node].mesh];
    const kiln_material *shown = &seen.scene->materials[mesh->primitives->material];
    assert_true(grey < 1);
    expect_within(shown->metallic, 0.5, 0);
    expect_within(shown->base_color[0], grey, 0);
    stop_world(&seen);
}

TEST(a_path_completes_as_far_as_its_files_agree)
{
    char typed[64] = "Mo";
    write_text("models/hero_run.fbx", "");
    write_text("models/hero_walk.fbx", "");
    write_text("models/hints.txt", "");
    complete_path(typed, sizeof typed);
    assert_string_equal(typed, "models/");
    complete_path(typed, sizeof typed);
    assert_string_equal(typed, "models/hero_");
    choose_completion(typed, sizeof typed, "../");
    assert_string_equal(typed, "");
}
