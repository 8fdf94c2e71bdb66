/* The COLLADA rows of cases/README.md. */
#include "support/support.h"

TEST(inches_and_z_up_become_metres_and_y_up)
{
    shape whole = shape_at_rest(load_case("dae_inches_z_up.dae"));
    assert_int_equal(whole.count, 2);
    expect_bounds(whole, 0.254, 0, -1.27, 2.794, 5.08, 0);
}

TEST(a_hole_in_a_polygon_stays_open)
{
    shape whole = shape_at_rest(load_case("dae_polygon_hole.dae"));
    assert_int_equal(whole.count, 8);
    expect_bounds(whole, 0, 0, 0, 4, 4, 0);
    expect_near(whole.area, 12);
}

TEST(a_polylist_may_hold_concave_faces)
{
    shape whole = shape_at_rest(load_case("dae_polylist_ngons.dae"));
    assert_int_equal(whole.count, 7);
    expect_bounds(whole, 0, 0, 0, 5, 3, 0);
    expect_near(whole.area, 7);
    expect_facing(whole, 0, 0, 1);
}

TEST(strips_fans_and_polygons_all_face_one_way)
{
    shape whole = shape_at_rest(load_case("dae_strips_fans_polygons.dae"));
    assert_int_equal(whole.count, 10);
    expect_bounds(whole, 0, 0, 0, 1, 1, 4);
    expect_near(whole.area, 5);
    expect_facing(whole, 0, 0, 1);
}

TEST(nested_and_mirrored_instances_keep_their_facing)
{
    const kiln_scene *scene = load_case("dae_nested_instances.dae");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 8);
    expect_bounds(whole, -3, 0, 0, 3, 4, 1);
    expect_facing(whole, 0, 0, 1);
    assert_int_equal(scene->mesh_count, 2);
}

TEST(numbers_may_start_after_any_white_space)
{
    shape whole = shape_at_rest(load_case("dae_padded_numbers.dae"));
    assert_int_equal(whole.count, 1);
    expect_bounds(whole, 5, 6, 7, 7, 8, 7);
    expect_numbers(whole.triangles[0].material->base_color, 0, 1, 0, 1);
}

TEST(decimal_commas_are_read_as_points_with_a_warning)
{
    const kiln_scene *scene = load_case("dae_decimal_commas.dae");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 1);
    expect_bounds(whole, 0, 0, -0.05, 0.15, 0.225, -0.05);
    expect_warning(scene, KILN_WARNING_REPAIRED, "comma");
}

TEST(nan_normals_never_reach_the_output)
{
    const kiln_scene *scene = load_case("dae_nan_normals.dae");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 2);
    expect_bounds(whole, 0, 0, 0, 1, 1, 0);
    accessor normals = read_accessor(glb_of(scene), "meshes/0/primitives/0/attributes/NORMAL");
    assert_true(normals.count >= 4);
    for (size_t i = 0; i < normals.count; i++) {
        expect_numbers(normals.values + 3 * i, 0, 0, 1);
    }
}

static void expect_four_colours(const char *name)
{
    static const uint32_t colors[2][2] = {{BLUE, WHITE}, {RED, GREEN}}; /* by y, then x */
    const kiln_scene *scene = load_case(name);
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 2);
    expect_bounds(whole, 0, 0, 0, 1, 1, 0);
    glb file = glb_of(scene);
    picture image =
        decode_png(read_texture(file, "materials/0/pbrMetallicRoughness/baseColorTexture/index"));
    accessor positions = read_accessor(file, "meshes/0/primitives/0/attributes/POSITION");
    accessor uvs = read_accessor(file, "meshes/0/primitives/0/attributes/TEXCOORD_0");
    assert_int_equal(positions.count, 4);
    for (size_t i = 0; i < positions.count; i++) {
        const double *at = positions.values + 3 * i;
        assert_int_equal(pixel_at(image, uvs.values[2 * i], uvs.values[2 * i + 1]),
                         colors[at[1] > 0.5][at[0] > 0.5]);
    }
}

TEST(an_image_path_in_cdata_is_found_and_lies_upright)
{
    expect_four_colours("dae_image_cdata.dae");
}

TEST(a_collada_1_5_image_is_found_and_lies_upright)
{
    expect_four_colours("dae_version_15.dae");
}

TEST(each_instance_binds_its_own_materials)
{
    shape whole = shape_at_rest(load_case("dae_material_symbols.dae"));
    assert_int_equal(whole.count, 2);
    expect_bounds(whole, 0, 0, 0, 3, 1, 0);
    expect_numbers(triangle_over(whole, 0.2, 0.1)->material->base_color, 1, 0, 0, 1);
    expect_numbers(triangle_over(whole, 2.2, 0.1)->material->base_color, 0, 0, 1, 1);
}

TEST(a_one_and_rgb_zero_transparency_run_in_opposite_directions)
{
    static const double alphas[] = {0.25, 1, 0.75};
    shape whole = shape_at_rest(load_case("dae_opacity_modes.dae"));
    assert_int_equal(whole.count, 3);
    expect_bounds(whole, 0, 0, 0, 5, 1, 0);
    for (size_t i = 0; i < 3; i++) {
        const kiln_material *material = triangle_over(whole, 2 * (double)i + 0.2, 0.1)->material;
        expect_near(material->base_color[3], alphas[i]);
        assert_int_equal(material->alpha_mode, i == 1 ? KILN_ALPHA_OPAQUE : KILN_ALPHA_BLEND);
    }
}

TEST(a_missing_camera_and_light_are_named_and_the_mesh_converts)
{
    const kiln_scene *scene = load_case("dae_dangling_camera.dae");
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 1);
    expect_bounds(whole, 0, 0, 0, 1, 1, 0);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "absent_lens");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "absent_bulb");
}

static const kiln_scene *load_clip_of_two_seconds(const char *name, size_t triangle_count)
{
    const kiln_scene *scene = load_case(name);
    assert_int_equal(shape_at_rest(scene).count, triangle_count);
    assert_int_equal(scene->clip_count, 1);
    expect_near(kiln_clip_duration(scene->clips), 2);
    return scene;
}

TEST(a_skin_applies_its_bind_shape_matrix)
{
    const kiln_scene *scene = load_clip_of_two_seconds("dae_skin_bind_shape.dae", 2);
    expect_bounds(shape_at(scene, 0, 1), 0, 0, 0, 2, 4, 0);
    expect_bounds(shape_at_rest(scene), 1, 0, 0, 2, 2, 0);
}

TEST(two_full_turns_between_two_keys_are_played)
{
    const kiln_scene *scene = load_clip_of_two_seconds("dae_two_full_turns.dae", 1);
    expect_bounds(shape_at(scene, 0, 0.25), -1, 1, 0, 0, 2, 0);
}

TEST(a_bezier_channel_eases_one_component)
{
    const kiln_scene *scene = load_clip_of_two_seconds("dae_bezier_channel.dae", 1);
    expect_bounds(shape_at(scene, 0, 0.5), 0.625, 0, 0, 1.625, 1, 0);
}

TEST(named_clips_each_start_at_zero)
{
    const kiln_scene *scene = load_case("dae_named_clips.dae");
    assert_int_equal(scene->clip_count, 2);
    assert_int_equal(kiln_find_clip(scene, "slide"), 0);
    assert_int_equal(kiln_find_clip(scene, "lift"), 1);
    expect_near(kiln_clip_duration(&scene->clips[0]), 1);
    expect_near(kiln_clip_duration(&scene->clips[1]), 2);
    assert_int_equal(shape_at_rest(scene).count, 1);
    expect_bounds(shape_at(scene, 0, 0.5), 1, 0, 0, 2, 1, 0);
    expect_bounds(shape_at(scene, 1, 0.5), 0, 1, 0, 1, 2, 0);
}

TEST(a_broken_reference_that_leaves_nothing_is_refused_by_name)
{
    expect_exit(run_meshkiln("convert", case_path("dae_bad_reference.dae"), "-o", "out.glb"), 1,
                "vanished_hull");
    assert_string_equal(list_folder("."), "");
}
