/* kiln_optimize(), kiln_simplify(), and the options of the command that shrink files. */
#include "support/support.h"

static void optimize(kiln_scene *scene)
{
    assert_true(kiln_optimize(scene, KILN_ORDER_FOR_DRAWING, NULL));
    assert_true(kiln_scene_validate(scene, NULL));
}

static float *add_morph(kiln_scene *scene)
{
    kiln_mesh *mesh = &scene->meshes[0];
    mesh->morphs = kiln_scene_alloc(scene, 1, sizeof *mesh->morphs);
    mesh->morphs[0] = (kiln_morph){
        .name = "m",
        .weight = 1,
        .position_deltas = kiln_scene_alloc(scene, mesh->vertex_count, sizeof(float[3]))};
    mesh->morph_count = 1;
    return mesh->morphs[0].position_deltas;
}

TEST(optimizing_keeps_every_pose)
{
    const kiln_scene *plain = load_path(EMBER_DAE, NULL);
    kiln_scene *scene = load_path(EMBER_DAE, NULL);
    optimize(scene);
    assert_true(plain->clip_count > 0);
    for (uint32_t clip = 0; clip < plain->clip_count; clip++) {
        shape before = shape_at(plain, clip, 0.3);
        shape after = shape_at(scene, clip, 0.3);
        assert_int_equal(after.count, before.count);
        expect_near(after.area, before.area);
        assert_memory_equal(after.bounds, before.bounds, sizeof before.bounds);
    }
}

TEST(optimizing_welds_what_only_unused_uvs_split)
{
    const char *text = OBJ_CORNERS "v 1 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 3/2 2/2 4/2\n";
    kiln_scene *scene = load_text(text);
    optimize(scene);
    assert_int_equal(scene->meshes[0].vertex_count, 4);
    assert_int_equal(scene->meshes[0].uv_set_count, 0);

    scene = load_text(text);
    add_morph(scene)[3 * vertex_at(scene->meshes, 1, 0, 0) + 2] = 1;
    double area = shape_at_rest(scene).area;
    optimize(scene);
    assert_int_equal(scene->meshes[0].vertex_count, 5);
    expect_near(shape_at_rest(scene).area, area);
}

TEST(optimizing_merges_meshes_only_if_their_morphs_agree)
{
    for (uint32_t lift = 1; lift <= 2; lift++) {
        kiln_scene *scene = built_triangle();
        add_morph(scene)[2] = 1;
        save_scene(scene, "a.glb");
        scene->meshes->morphs->position_deltas[2] = (float)lift;
        save_scene(scene, "b.glb");
        scene = load_path("a.glb", NULL);
        assert_true(kiln_merge(scene, kiln_load_file("b.glb", NULL, NULL), NULL, NULL));
        optimize(scene);
        assert_int_equal(scene->mesh_count, lift);
    }
}

TEST(optimizing_merges_duplicates_and_drops_what_is_unused)
{
    write_blob("a.png", png_of_color(RED));
    kiln_scene *scene = load_painted("map_Kd a.png\n");
    assert_true(kiln_merge(scene, kiln_load_file(write_text("b.obj", OBJ_PAINTED), NULL, NULL),
                           NULL, NULL));
    blob unused = png_of_color(BLUE);
    uint32_t material = kiln_add_material(scene, "unused");
    scene->materials[material].maps[KILN_MAP_BASE_COLOR].image =
        kiln_add_image(scene, "b.png", unused.data, unused.size);
    assert_int_equal(scene->mesh_count, 2);
    optimize(scene);
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(scene->material_count, 1);
    assert_int_equal(scene->image_count, 1);
    assert_string_equal(scene->images[0].name, "a.png");
    assert_int_equal(scene->meshes[0].uv_set_count, 1);
    assert_int_equal(shape_at_rest(scene).count, 2);
}

TEST(a_constant_clip_keeps_its_duration)
{
    kiln_scene *scene = built_triangle();
    float times[] = {0, 2};
    float ones[] = {1, 1, 1, 1, 1, 1};
    uint32_t clip = kiln_add_clip(scene, "still");
    kiln_add_track(scene, clip, &(kiln_track){0, KILN_SCALE, KILN_LINEAR, 2, times, ones});
    kiln_add_track(scene, clip, &(kiln_track){0, KILN_TRANSLATION, KILN_LINEAR, 2, times, ones});
    optimize(scene);
    assert_int_equal(scene->clips[0].tracks[0].key_count + scene->clips[0].tracks[1].key_count, 3);
    expect_near(kiln_clip_duration(scene->clips), 2);
}

TEST(simplifying_keeps_the_outline_and_a_morphs_peak)
{
    kiln_scene *scene = load_text(obj_grid(20));
    add_morph(scene)[3 * vertex_at(scene->meshes, 7, 9, 0) + 2] = 3;
    assert_true(kiln_simplify(scene, 0.1, NULL));
    assert_true(kiln_scene_validate(scene, NULL));
    shape after = shape_at_rest(scene);
    assert_in_range(after.count, 40, 80);
    assert_true(scene->meshes[0].vertex_count < 80);
    expect_bounds(after, 0, 0, 0, 20, 20, 3);
}

TEST(simplifying_keeps_the_bend_of_a_flat_skin)
{
    kiln_scene *scene = load_text(obj_grid(20));
    kiln_mesh *mesh = &scene->meshes[0];
    mesh->influence_count = 1;
    mesh->joints = kiln_scene_alloc(scene, mesh->vertex_count, sizeof *mesh->joints);
    mesh->weights = kiln_scene_alloc(scene, mesh->vertex_count, sizeof *mesh->weights);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->joints[v] = mesh->positions[3 * v] > 7;
        mesh->weights[v] = 1;
    }
    uint32_t holder = scene->node_count - 1;
    uint32_t skin = kiln_add_skin(scene, "s", 2);
    scene->nodes[holder].skin = skin;
    scene->skins[skin].joints[0] = kiln_add_node(scene, "a", KILN_NONE);
    scene->skins[skin].joints[1] = kiln_add_node(scene, "b", KILN_NONE);
    scene->nodes[scene->node_count - 1].transform.translation[2] = 5;
    double area = shape_at_rest(scene).area;
    assert_true(kiln_simplify(scene, 0.1, NULL));
    assert_true(shape_at_rest(scene).count <= 80);
    expect_near(shape_at_rest(scene).area, area);
}

TEST(simplifying_never_empties_a_mesh_and_checks_its_ratio)
{
    kiln_scene *scene = built_triangle();
    assert_true(kiln_simplify(scene, 1e-9, NULL));
    assert_int_equal(shape_at_rest(scene).count, 1);
    kiln_error err;
    assert_false(kiln_simplify(scene, NAN, &err));
    expect_error(&err, KILN_ERROR_INVALID, "ratio");
}

TEST(the_command_prints_the_sizes)
{
    write_text("grid.obj", obj_grid(20));
    run_result result =
        expect_success(run_meshkiln("convert", "grid.obj", "-o", "a.glb", "--optimize",
                                    "--simplify", "0.5", "--quantize", "--compress"));
    size_t triangles = shape_at_rest(load_path("a.glb", NULL)).count;
    assert_in_range(triangles, 350, 400);
    expect_contains(result.err, text_of("800 -> %zu triangles", triangles));
    expect_contains(result.err, text_of("%zu bytes as written", read_blob("a.glb").size));
    expect_lacks(expect_success(run_meshkiln("convert", "grid.obj", "-o", "b.glb")).err, "size");
}

TEST(the_command_refuses_wrong_usage)
{
    write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "b.obj", "--quantize"), 2,
                "--quantize needs glb");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "b.obj", "--compress"), 2,
                "--compress needs glb");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "b.obj", "--simplify", "2"), 2, "at most 1");
    expect_success(
        run_meshkiln("convert", "a.obj", "-o", "b.obj", "--optimize", "--simplify", "1"));
}
