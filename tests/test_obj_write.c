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

TEST(obj_output_places_instances_and_turns_mirrored_faces)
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

TEST(obj_output_says_that_it_drops_unlit_shading_and_masks)
{
    kiln_scene *scene = built_triangle();
    scene->materials->unlit = true;
    scene->materials->alpha_mode = KILN_ALPHA_MASK;
    const char *warnings = save_scene(scene, "out.obj");
    expect_contains(warnings, "unlit");
    expect_contains(warnings, "cutoff");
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
    static const char *const names[] = {"a\nv 9 9 9\nf 1 2 -1", "a\rf 1 1 1", "ends in \\",
                                        "ends in \\ ",          "# 1",        "größe 1"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        kiln_scene *scene = built_triangle();
        scene->nodes->name = scene->materials->name = names[i];
        scene->materials->base_color[0] = 0.5F;
        const kiln_scene *copy = read_back(scene);
        shape whole = shape_at_rest(copy);
        assert_int_equal(whole.count, 1);
        expect_bounds(whole, 0, 0, 0, 1, 1, 0);
        expect_numbers(whole.triangles->material->base_color, 0.5, 1, 1, 1);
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

TEST(an_obj_whose_name_has_spaces_finds_its_library)
{
    save_scene(load_painted("Kd 1 0 0"), "my old boat.obj");
    const kiln_scene *scene = load_path("my old boat.obj", NULL);
    expect_numbers(material_named(scene, "paint")->base_color, 1, 0, 0, 1);
    expect_no_warnings(scene);
}
