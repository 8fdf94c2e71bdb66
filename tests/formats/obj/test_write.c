/* Writing OBJ and MTL. */
#include "support/support.h"

static const kiln_scene *read_back(const kiln_scene *scene)
{
    save_scene(scene, "out.obj");
    return load_path("out.obj", NULL);
}

TEST(obj_output_counts_from_one_and_has_v_pointing_up)
{
    save_scene(load_text("o a\n" OBJ_CORNERS "vt 0.25 0.1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n"
                         "o b\nf 1 2 3\n"),
               "out.obj");
    const char *text = read_text("out.obj");
    expect_contains(text, "o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.1\n");
    expect_contains(text, "vn 0 0 1\nf 1/1/1 2/2/2 3/3/3\no b\n");
    expect_contains(text, "\nf 4 5 6\n");
    assert_string_equal(list_folder("."), "out.obj");
}

TEST(obj_output_bakes_instances_and_flips_mirrored_faces)
{
    shape whole = shape_at_rest(read_back(load_case("dae_nested_instances.dae")));
    assert_int_equal(whole.count, 8);
    expect_bounds(whole, -3, 0, 0, 3, 4, 1);
    expect_facing(whole, 0, 0, 1);
}

TEST(obj_output_holds_the_rest_pose_and_names_what_it_drops)
{
    const char *warnings = save_scene(load_case("dae_skin_bind_shape.dae"), "out.obj");
    expect_contains(warnings, "a skin");
    expect_contains(warnings, "a clip");
    expect_bounds(shape_at_rest(load_path("out.obj", NULL)), 1, 0, 0, 2, 2, 0);
}

TEST(obj_output_keeps_lines_points_and_colours)
{
    save_scene(load_text("v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nl 1 2\np 2\n"), "out.obj");
    const char *text = read_text("out.obj");
    expect_contains(text, "v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\n");
    expect_contains(text, "\nl 1 2\np ");
}

TEST(obj_output_says_that_it_drops_the_alpha_of_vertices)
{
    const char *model = "v 0 0 0 1 0 0 ALPHA\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    expect_contains(save_scene(load_text(replaced(model, "ALPHA", "0.5")), "out.obj"), "alpha");
    assert_string_equal(save_scene(load_text(replaced(model, "ALPHA", "1")), "out.obj"), "");
}

TEST(obj_output_says_that_it_drops_unlit_shading_masks_and_double_sidedness)
{
    kiln_scene *scene = built_triangle();
    scene->materials->unlit = scene->materials->double_sided = true;
    scene->materials->alpha_mode = KILN_ALPHA_MASK;
    const char *warnings = save_scene(scene, "out.obj");
    expect_contains(warnings, "unlit");
    expect_contains(warnings, "cutoff");
    expect_contains(warnings, "double-sided");
}

TEST(every_float_reads_back_from_obj_unchanged)
{
    generator source = {1};
    kiln_scene *scene = built_triangle();
    float *positions = scene->meshes->positions;
    for (size_t round = 0; round < 20; round++) {
        for (size_t i = 0; i < 9; i++) {
            positions[i] =
                (float)(random_between(&source, -1, 1) * pow(10, random_between(&source, -12, 12)));
        }
        assert_memory_equal(read_back(scene)->meshes->positions, positions, 9 * sizeof *positions);
    }
}

TEST(materials_and_textures_read_back_from_obj)
{
    blob image = png_of_color(GREEN);
    write_blob("in/leaf.png", image);
    const kiln_scene *scene =
        read_back(load_painted("Kd 0.1 0.2 0.3\nd 0.5\nKe 1 0 0\nPr 0.4\nPm 0.6\n"
                               "map_Kd -s 2 3 1 -o 0.25 -0.5 0 -clamp on in/leaf.png"));
    const kiln_material *paint = material_named(scene, "paint");
    expect_numbers(paint->base_color, 0.1, 0.2, 0.3, 0.5);
    expect_numbers(paint->emissive, 1, 0, 0);
    expect_near(paint->roughness, 0.4);
    expect_near(paint->metallic, 0.6);
    expect_contains(read_text("out.mtl"),
                    "map_Kd -o 0.25 -0.5 0 -s 2 3 1 -clamp on out_leaf.png\n");
    expect_same_bytes(read_blob("out_leaf.png"), image);
    expect_no_warnings(scene);
}

TEST(names_stay_text_in_obj_output)
{
    static const char *const names[][2] = {
        {"a\nv 9 9 9\nf 1 2 -1", "a_v 9 9 9_f 1 2 -1"},
        {"a\rf 1 1 1", "a_f 1 1 1"},
        {"a\xC2\x85map_Kd x\u2028o y", "a_map_Kd x_o y"},
        {"a\x1B[2J\x7F\tb", "a_[2J__b"},
        {"ends in \\", "ends in _"},
        {"ends in \\ ", "ends in _"},
        {"a\\b", "a\\b"},
        {"# 1", "# 1"},
        {"\"quoted\"", "\"quoted\""},
        {"-s 1 2", "-s 1 2"},
        {"none", "none"},
        {"größe 1", "größe 1"},
    };
    write_blob("a.png", png_of_color(RED));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        kiln_scene *scene = load_painted("Kd 0.5 1 1\nmap_Kd a.png");
        scene->nodes->name = scene->materials->name = scene->images->name = names[i][0];
        const kiln_scene *copy = read_back(scene);
        shape whole = shape_at_rest(copy);
        assert_int_equal(whole.count, 1);
        expect_bounds(whole, 0, 0, 0, 1, 1, 0);
        expect_numbers(whole.triangles->material->base_color, 0.5, 1, 1, 1);
        assert_string_equal(copy->nodes->name, names[i][1]);
        assert_string_equal(copy->materials->name, names[i][1]);
        assert_int_equal(copy->images->format, KILN_IMAGE_PNG);
        expect_no_warnings(copy);
    }
}

TEST(materials_of_one_name_stay_apart_in_obj_output)
{
    kiln_scene *scene = load_case("dae_material_symbols.dae");
    scene->materials[0].name = scene->materials[1].name = "same";
    shape whole = shape_at_rest(read_back(scene));
    expect_numbers(triangle_over(whole, 0.2, 0.1)->material->base_color, 1, 0, 0, 1);
    expect_numbers(triangle_over(whole, 2.2, 0.1)->material->base_color, 0, 0, 1, 1);
}

TEST(a_face_without_a_material_stays_so_whatever_the_others_are_called)
{
    kiln_scene *scene = load_case("dae_material_symbols.dae");
    scene->materials[0].name = "(null)";
    scene->meshes[1].primitives->material = KILN_NONE;
    shape whole = shape_at_rest(read_back(scene));
    assert_non_null(triangle_over(whole, 0.2, 0.1)->material);
    assert_null(triangle_over(whole, 2.2, 0.1)->material);
}

TEST(an_obj_finds_its_library_and_textures_whatever_it_is_called)
{
    static const char *const names[] = {"my old boat", "-bm 1", "# 1",  "#1",
                                        "\"a\"",       " a",    "größe"};
    write_blob("a.png", png_of_color(RED));
    const kiln_scene *painted = load_painted("Kd 1 0 0\nmap_Kd a.png");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        save_scene(painted, text_of("%s.obj", names[i]));
        const kiln_scene *scene = load_path(text_of("%s.obj", names[i]), NULL);
        expect_numbers(material_named(scene, "paint")->base_color, 1, 0, 0, 1);
        assert_string_equal(scene->images->name, text_of("%s_a.png", names[i]));
        expect_no_warnings(scene);
    }
    kiln_error err = {0};
    assert_false(kiln_save_file(painted, "a\nf 1 1 1.obj", NULL, &err));
    expect_error(&err, KILN_ERROR_UNSUPPORTED, "control character");
}
