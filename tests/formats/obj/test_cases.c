/* The OBJ rows of cases/README.md. */
#include "support/support.h"

TEST(library_and_material_names_may_hold_spaces)
{
    const kiln_scene *scene = load_case("obj_names_with_spaces.obj");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 4);
    expect_bounds(whole, 0, 0, 0, 2, 1, 0);
    const kiln_material *left = triangle_over(whole, 0.5, 0.4)->material;
    const kiln_material *right = triangle_over(whole, 1.5, 0.4)->material;
    expect_numbers(left->base_color, 1, 0, 0, 1);
    expect_numbers(right->base_color, 0, 0, 1, 1);
    const char *library = read_text(case_path("obj names with spaces.mtl"));
    expect_contains(library, text_of("newmtl %s\n", left->name));
    expect_contains(library, text_of("newmtl %s\n", right->name));
    expect_no_warnings(scene);
}

TEST(one_mtllib_line_may_name_two_libraries)
{
    const kiln_scene *scene = load_case("obj_two_libraries.obj");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 4);
    expect_bounds(whole, 0, 0, 0, 2, 1, 0);
    expect_numbers(triangle_over(whole, 0.5, 0.4)->material->base_color, 0, 1, 0, 1);
    expect_numbers(triangle_over(whole, 1.5, 0.4)->material->base_color, 1, 1, 0, 1);
    expect_no_warnings(scene);
}

TEST(a_concave_face_keeps_its_notch)
{
    shape whole = shape_at_rest(load_case("obj_concave.obj"));
    assert_int_equal(whole.count, 6);
    expect_bounds(whole, 0, 0, 0, 3, 3, 0);
    expect_near(whole.area, 7);
    expect_facing(whole, 0, 0, 1);
}

TEST(negative_indices_count_back_from_their_own_line)
{
    shape whole = shape_at_rest(load_case("obj_relative_blocks.obj"));
    assert_int_equal(whole.count, 3);
    expect_bounds(whole, -4, 0, -1, 4, 5, 2);
    expect_near(whole.area, 4);
}

TEST(a_backslash_continues_a_line)
{
    shape whole = shape_at_rest(load_case("obj_wrapped_lines.obj"));
    assert_int_equal(whole.count, 3);
    expect_bounds(whole, 0, 0, 0, 2, 3, 0);
    expect_near(whole.area, 4);
}

TEST(six_numbers_give_a_vertex_its_colour)
{
    const kiln_scene *scene = load_case("obj_vertex_colours.obj");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 1);
    expect_bounds(whole, 0, 0, 0, 4, 2, 0);
    glb file = glb_of(scene);
    accessor colors = read_accessor(file, "meshes/0/primitives/0/attributes/COLOR_0");
    accessor indices = read_accessor(file, "meshes/0/primitives/0/indices");
    for (size_t i = 0; i < 3; i++) {
        expect_numbers(colors.values + colors.width * (size_t)indices.values[i], i == 0, i == 1,
                       i == 2);
    }
}

TEST(mixed_corner_forms_never_give_a_zero_normal)
{
    shape whole = shape_at_rest(load_case("obj_mixed_corners.obj"));
    assert_int_equal(whole.count, 4);
    expect_bounds(whole, 0, 0, 0, 1, 1, 3);
    size_t checked = 0;
    for (size_t i = 0; i < 3 * whole.count; i++) {
        const placed_triangle *triangle = &whole.triangles[i / 3];
        if (triangle->mesh->normals) {
            expect_numbers(triangle->mesh->normals + 3 * (size_t)triangle->vertices[i % 3], 0, 0,
                           1);
            checked++;
        }
    }
    assert_true(checked >= 6);
}

TEST(map_options_reach_the_gltf_texture)
{
    const kiln_scene *scene = load_case("obj_map_options.obj");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 2);
    expect_bounds(whole, 0, 0, 0, 1, 1, 0);
    glb file = glb_of(scene);
    expect_same_bytes(read_texture(file, "materials/0/pbrMetallicRoughness/baseColorTexture/index"),
                      read_blob(case_path("maps/four colours.png")));
    expect_json(file.json, "samplers/0/wrapS", 33071);
    expect_json(file.json, "samplers/0/wrapT", 33071);

    /* With v = 1 - t, t' = 3t - 0.5 is v' = 3v - 1.5. */
    json_t *transform = find_json(file.json, "materials/0/pbrMetallicRoughness/baseColorTexture/"
                                             "extensions/KHR_texture_transform");
    expect_json(transform, "scale", 2, 3);
    expect_json(transform, "offset", 0.25, -1.5);
}

TEST(an_object_may_switch_material_and_back)
{
    shape whole = shape_at_rest(load_case("obj_material_switches.obj"));
    assert_int_equal(whole.count, 6);
    expect_bounds(whole, 0, 0, 0, 3, 1, 0);
    size_t opaque_count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        const kiln_material *material = whole.triangles[i].material;
        if (material->alpha_mode == KILN_ALPHA_OPAQUE) {
            expect_numbers(material->base_color, 1, 0, 0, 1);
            opaque_count++;
        } else {
            expect_numbers(material->base_color, 0, 1, 1, 0.25);
        }
    }
    assert_int_equal(opaque_count, 4);
}

TEST(a_face_that_counts_from_zero_is_refused_with_its_line)
{
    run_result run = run_meshkiln("convert", case_path("obj_bad_zero_based.obj"), "-o", "out.glb");
    expect_exit(run, 1, "index");
    expect_contains(run.err, "obj_bad_zero_based.obj:4: ");
    assert_string_equal(list_folder("."), "");
}
