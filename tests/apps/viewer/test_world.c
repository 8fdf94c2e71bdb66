/* Loading, reloading and exporting, with real files and no window. */
#include "support/support.h"
#include "world/world.h"

#include <unistd.h>

#define PAINTED "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"

static world seen;
static size_t printed_count;

static void ignore_wake(void)
{
}

static void count_line(const char *format, ...)
{
    (void)format;
    printed_count++;
}

static bool is_idle(void)
{
    bool is_stale = false;
    for (size_t i = 0; i < seen.actors.count; i++) {
        is_stale |= seen.actors.items[i]->is_stale;
    }
    return !is_stale && !seen.load && seen.check_time == 0;
}

static void wait_a_moment(int turn)
{
    assert_true(turn < 30000);
    usleep(1000);
    update_world(&seen);
}

#define await(condition)                                                                           \
    for (int turn = 0; !(is_idle() && (condition)); turn++)                                        \
    wait_a_moment(turn)

static actor *open_model(const char *path)
{
    import_file(&seen, path);
    await(true);
    return seen.actors.items[seen.actors.count - 1];
}

static void start(void)
{
    assert_true(start_world(&seen, (world_hooks){.wake = ignore_wake, .print = count_line},
                            &(kiln_load_opts){0}));
}

static bool shows_image(const actor *model, blob file)
{
    return model->scene->images->size == file.size &&
           memcmp(model->scene->images->data, file.data, file.size) == 0;
}

TEST(the_viewer_reloads_only_the_model_whose_texture_was_saved)
{
    start();
    write_text("a.mtl", "newmtl a\nmap_Kd maps/deep/a.png\n");
    actor *other = open_model(write_text("b.obj", OBJ_TRIANGLE));
    actor *model = open_model(write_text("a.obj", PAINTED));
    uint32_t other_loads = other->load_count;
    blob red = png_of_color(RED);
    write_blob("maps/deep/a.png", red);
    await(shows_image(model, red));
    write_blob("maps/deep/a.png", (blob){red.data, red.size / 2});
    await(strstr(model->error.message, "a.png"));
    assert_true(shows_image(model, red));
    assert_int_equal(rename(write_blob("new", png_of_color(BLUE)), "maps/deep/a.png"), 0);
    await(!model->error.status && shows_image(model, png_of_color(BLUE)));
    assert_int_equal(other->load_count, other_loads);
    stop_world(&seen);
}

TEST(the_viewer_waits_for_a_missing_model_and_follows_a_link)
{
    start();
    printed_count = 0;
    actor *model = open_model("later/a.obj");
    assert_non_null(strstr(model->error.message, "later/a.obj"));
    write_text("real/a.obj", OBJ_TRIANGLE);
    write_text("later/notes", "");
    assert_int_equal(symlink("../real/a.obj", "later/a.obj"), 0);
    await(model->scene);
    assert_int_equal(printed_count, 2); /* the error and its end */
    write_text("real/a.obj", OBJ_TRIANGLE "f 3 2 1\n");
    await(model->scene->meshes->index_count == 6);
    stop_world(&seen);
}

TEST(a_reload_keeps_the_clip_its_time_the_selection_and_edits)
{
    start();
    actor *model = open_model(write_blob("e.dae", read_blob(EMBER_DAE)));
    choose_clip(model, kiln_find_clip(model->scene, "wave"));
    advance_world(&seen, 2.5);
    select_actor(&seen, model, 3);
    assert_true(edit_node(model, 0, (placing){.position = {7}, .scale = {1, 1, 1}}));
    uint32_t loads = model->load_count;
    write_blob("e.dae", read_blob(EMBER_DAE));
    await(model->load_count > loads);
    assert_string_equal(model->scene->clips[model->clip].name, "wave");
    expect_within(model->time, 0.5, 1e-6);
    assert_int_equal(seen.selected_node, 3);
    expect_within(kiln_aabb_centre(actor_bounds(model)).x, 7, 0.5);
    model->loops = false;
    advance_world(&seen, 9);
    assert_false(model->is_playing);
    stop_world(&seen);
}

TEST(the_viewer_gives_a_clip_to_the_selected_model_or_turns_it_away)
{
    start();
    actor *model =
        open_model(write_blob("body.md5mesh", read_blob(case_path("md5_root_motion.md5mesh"))));
    open_model(write_blob("stride.md5anim", read_blob(case_path("md5_root_motion.md5anim"))));
    assert_int_equal(seen.actors.count, 1);
    assert_int_equal(model->scene->clip_count, 1);
    assert_string_equal(model->scene->clips->name, "stride");
    assert_int_equal(seen.arrival_count, 2); /* the camera frames the clip too */
    write_text("stride.md5anim", "MD5Version 10\nnumFrames 2\n");
    await(strstr(model->error.message, "stride.md5anim"));
    assert_int_equal(model->scene->clip_count, 1);

    actor *still = open_model(write_text("b.obj", OBJ_TRIANGLE));
    open_model(case_path("md5_root_motion.md5anim"));
    assert_non_null(strstr(seen.notice, "md5_root_motion.md5anim"));
    assert_int_equal(still->paths.count, 1);
    assert_int_equal(still->error.status, KILN_OK);
    stop_world(&seen);
}

TEST(a_model_can_be_removed_while_it_loads)
{
    start();
    import_file(&seen, EMBER_DAE);
    update_world(&seen);
    remove_actor(&seen, seen.actors.items[0]);
    await(true);
    assert_int_equal(seen.actors.count, 0);
    stop_world(&seen);
}

TEST(a_click_selects_the_nearest_model)
{
    start();
    add_shape(&seen, KILN_CUBE);
    add_shape(&seen, KILN_SPHERE);
    await(true);
    select_along(&seen, (kiln_vec3){-9, 0.1, 0.1}, (kiln_vec3){1, 0, 0});
    assert_ptr_equal(seen.selected, seen.actors.items[0]);
    select_along(&seen, (kiln_vec3){9, 0.1, 0.1}, (kiln_vec3){-1, 0, 0});
    assert_ptr_equal(seen.selected, seen.actors.items[1]);
    select_along(&seen, (kiln_vec3){9, 0.1, 0.1}, (kiln_vec3){1, 0, 0});
    assert_null(seen.selected);
    stop_world(&seen);
}

TEST(an_export_stands_as_the_world_does_and_overwrites_no_input)
{
    start();
    actor *model = open_model(EMBER_DAE);
    actor *other = open_model(write_text("b.obj", OBJ_TRIANGLE));
    model->place = (placing){{-3, 1, 0}, {0, 90, 0}, {2, 2, 2}};
    model->clip = KILN_NONE;
    assert_true(edit_node(model, 1, (placing){.degrees = {0, 0, 40}, .scale = {1, 1, 1}}));
    kiln_aabb shown = kiln_aabb_union(actor_bounds(model), actor_bounds(other));
    assert_true(export_world(&seen, "w.glb", NULL));
    double min[3];
    double max[3];
    kiln_pose *pose = kiln_pose_create(load_path("w.glb", NULL));
    assert_true(kiln_pose_bounds(pose, min, max));
    assert_int_equal(pose->scene->clip_count, 3);
    kiln_pose_free(pose);
    kiln_aabb saved = (kiln_aabb){kiln_vec3_of(min), kiln_vec3_of(max)};
    expect_within(kiln_length(kiln_subtract(saved.min, shown.min)) +
                      kiln_length(kiln_subtract(saved.max, shown.max)),
                  0, 1e-4);
    assert_true(export_world(&seen, "w.raw-text", NULL));
    assert_false(export_world(&seen, "b.obj", NULL));
    assert_false(export_world(&seen, "b.obj", NULL));
    assert_string_equal(read_text("b.obj"), OBJ_TRIANGLE);
    stop_world(&seen);
}

TEST(an_export_asks_before_it_replaces_a_file)
{
    start();
    open_model(write_text("b.obj", OBJ_TRIANGLE));
    assert_false(export_world(&seen, write_text("w.glb", "yesterday's"), NULL));
    assert_non_null(strstr(seen.notice, "export again"));
    assert_string_equal(read_text("w.glb"), "yesterday's");
    assert_true(export_world(&seen, "w.glb", NULL));
    assert_true(export_world(&seen, "w.glb", NULL));
    stop_world(&seen);
}

TEST(the_viewer_reloads_a_model_whose_library_was_always_empty)
{
    start();
    write_text("a.mtl", "");
    actor *model = open_model(write_text("a.obj", PAINTED));
    write_text("a.obj", PAINTED "f 3/1 2/1 1/1\n");
    await(model->scene->meshes->index_count == 6);
    write_text("a.mtl", "newmtl a\nKd 0 1 0\n");
    await(model->scene->materials->base_color[0] == 0);
    write_text("a.mtl", "");
    await(strstr(model->error.message, "a.mtl"));
    stop_world(&seen);
}

TEST(the_viewer_reloads_a_model_with_a_missing_texture_named_as_another)
{
    start();
    write_blob("here/a.png", png_of_color(RED));
    write_text("a.mtl", "newmtl a\nmap_Kd here/a.png\nnewmtl b\nmap_Kd gone/a.png\n");
    actor *model = open_model(write_text("a.obj", PAINTED "usemtl b\nf 3/1 2/1 1/1\n"));
    assert_int_equal(model->scene->image_count, 2);
    assert_string_equal(model->scene->images[0].name, model->scene->images[1].name);
    write_blob("here/a.png", png_of_color(BLUE));
    await(shows_image(model, png_of_color(BLUE)));
    stop_world(&seen);
}

TEST(the_viewer_waits_for_a_folder_with_a_name_of_one_letter)
{
    start();
    actor *model = open_model("m/a.obj");
    write_text("m/a.obj", OBJ_TRIANGLE);
    await(model->scene);
    assert_string_equal(seen.notice, "");
    stop_world(&seen);
}

TEST(a_saved_world_stands_and_plays_as_it_did)
{
    start();
    actor *model = open_model(EMBER_DAE);
    open_model(write_text("art/null: #1 \"\xC3\xA9\".obj", OBJ_TRIANGLE));
    add_shape(&seen, KILN_TORUS);
    await(true);
    model->place = (placing){{-3, 1, 0}, {20, 90, 10}, {2, 1, 2}};
    choose_clip(model, kiln_find_clip(model->scene, "walk"));
    advance_actor(model, 0.3);
    assert_true(edit_node(model, 1, (placing){.degrees = {0, 0, 40}, .scale = {1, 1, 1}}));
    write_text("saved/notes", "");
    assert_true(
        export_world(&seen, "saved/w.yaml", &(kiln_matrix){{1, [5] = 1, [10] = 1, [14] = 9, 1}}));
    expect_contains(read_text("saved/w.yaml"), "model: \"../art/");

    advance_actor(model, 0.25);
    kiln_aabb shown = kiln_aabb_empty();
    for (size_t i = 0; i < seen.actors.count; i++) {
        shown = kiln_aabb_union(shown, actor_bounds(seen.actors.items[i]));
    }
    stop_world(&seen);
    const kiln_scene *scene = load_path("saved/w.yaml", NULL);
    expect_no_warnings(scene);
    expect_numbers(scene->nodes[node_named(scene, "camera")].transform.translation, 0, 0, 9);
    expect_bounds(shape_at(scene, 0, 0.25), shown.min.x, shown.min.y, shown.min.z, shown.max.x,
                  shown.max.y, shown.max.z);
}

TEST(a_scene_reads_again_only_the_model_that_was_saved)
{
    start();
    set_time(write_text("a.obj", OBJ_TRIANGLE), 1000);
    set_time(write_text("b.obj", OBJ_TRIANGLE), 1000);
    const char *text = "meshkiln: 1\nentities:\n- model: a.obj\n- model: b.obj\n- model: a.obj\n";
    actor *scene = open_model(write_text("s.yaml", text));
    assert_int_equal(scene->read_count, 2);
    write_text("s.yaml", text_of("%s- model: b.obj\n", text));
    await(scene->scene->node_count == 4);
    assert_int_equal(scene->read_count, 2);
    set_time(write_text("new", OBJ_TRIANGLE "f 3 2 1\n"), 2000);
    assert_int_equal(rename("new", "b.obj"), 0);
    await(scene->scene->meshes[1].index_count == 6);
    assert_int_equal(scene->read_count, 3);
    stop_world(&seen);
}
