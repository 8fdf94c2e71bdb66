/* The MD5 files of tests/cases, with the results that its README gives. */
#include "support/support.h"

static shape case_at(const char *name, size_t triangle_count, double duration, double seconds)
{
    kiln_scene *scene = load_case(text_of("%s.md5mesh", name));
    assert_int_equal(scene->clip_count, 1);
    assert_string_equal(scene->clips[0].name, name);
    expect_near(kiln_clip_duration(&scene->clips[0]), duration);
    shape whole = shape_at(scene, 0, seconds);
    assert_int_equal(whole.count, triangle_count);
    return whole;
}

TEST(md5_numbers_and_strings_come_in_every_style)
{
    kiln_scene *scene = load_case("md5_number_styles.md5mesh");
    assert_int_equal(shape_at_rest(scene).count, 1);
    expect_bounds(shape_at_rest(scene), -12.5, 85, -10, 12.5, 100, 0);
    assert_int_equal(scene->nodes[node_named(scene, "upper arm")].parent, 0);
    assert_int_equal(scene->clip_count, 0);
    expect_no_warnings(scene);
}

TEST(md5_root_motion_changes_axes_with_the_mesh)
{
    shape early = case_at("md5_root_motion", 1, 0.5, 0.125);
    expect_bounds(early, 0, 0, 1, 1, 3, 1);
    expect_facing(early, 0, 0, 1);
    expect_bounds(case_at("md5_root_motion", 1, 0.5, 0.5), 0, 0, 4, 1, 3, 4);
}

TEST(md5_components_without_a_flag_come_from_the_base_frame)
{
    expect_bounds(case_at("md5_partial_flags", 1, 1, 0.5), -1, 0, -1, 1, 3, 0);
}

TEST(md5_vertices_may_share_their_weights)
{
    expect_bounds(case_at("md5_shared_weights", 2, 2, 1), 0, 0, -1, 3, 2, 0);
}

TEST(md5_keeps_a_fifth_weight_or_else_the_strongest_four)
{
    expect_bounds(case_at("md5_five_weights", 1, 2, 1), 0, 0, -1, 1, 1, 0);
    assert_int_equal(load_case("md5_five_weights.md5mesh")->meshes[0].influence_count, 5);
    kiln_scene *trimmed =
        load_path(case_path("md5_five_weights.md5mesh"), &(kiln_load_opts){.max_weights = 4});
    assert_int_equal(trimmed->meshes[0].influence_count, 4);
    expect_bounds(shape_at(trimmed, 0, 1), 0, 0, -1, 1, 1, 0);
}

TEST(an_md5_run_past_the_last_weight_is_refused_with_its_line)
{
    expect_exit(run_meshkiln("convert", case_path("md5_bad_run.md5mesh"), "-o", "out.glb"), 1,
                "md5_bad_run.md5mesh:18: vertex 2 uses 2 weights");
    assert_false(file_exists("out.glb"));
}
