/* Reading and writing STL. */
#include "support/support.h"

#define FACET(z)                                                                                   \
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 " z "\n  vertex 1 0 " z "\n  vertex 0 1 " z     \
    "\n endloop\nendfacet\n"

static const kiln_load_opts AS_STL = {.name = "a.stl"};

/* A strip of unit squares along X, as two facets each. */
static blob binary_stl(const char *header, uint32_t count, uint16_t attribute)
{
    char *bytes = allocate(84 + 50 * (size_t)count, 1);
    memcpy(bytes, header, strlen(header) + 1);
    memcpy(bytes + 80, &count, 4);
    for (size_t i = 0; i < count; i++) {
        float x = floorf((float)i / 2);
        const float facets[2][12] = {{0, 0, 1, x, 0, 0, x + 1, 0, 0, x, 1, 0},
                                     {0, 0, 0, x + 1, 0, 0, x + 1, 1, -0.0F, x, 1, 0}};
        memcpy(bytes + 84 + 50 * i, facets[i % 2], 48);
        memcpy(bytes + 84 + 50 * i + 48, &attribute, 2);
    }
    return (blob){bytes, 84 + 50 * (size_t)count};
}

TEST(binary_stl_is_welded_even_if_it_starts_with_solid)
{
    const kiln_scene *scene = load_blob(binary_stl("solid facet\n", 20000, 0), NULL);
    assert_int_equal(scene->source_format, KILN_FORMAT_STL);
    assert_int_equal(scene->meshes->vertex_count, 20002);
    expect_near(shape_at_rest(scene).area, 10000);
    expect_facing(shape_at_rest(scene), 0, 0, 1);
    expect_no_warnings(scene);
}

TEST(binary_stl_is_refused_when_cut_at_any_length)
{
    blob whole = binary_stl("solid a", 3, 0);
    for (size_t size = 10; size < whole.size; size++) {
        expect_error(refusal_of_blob(((blob){whole.data, size}), &AS_STL), KILN_ERROR_TRUNCATED,
                     "cut short");
    }
}

TEST(binary_stl_has_colours_in_two_conventions)
{
    expect_numbers(load_blob(binary_stl("", 2, 0x801F), NULL)->meshes->colors, 0, 0, 1, 1);
    expect_numbers(load_blob(binary_stl("COLOR=\1\1\1", 2, 0x1F), NULL)->meshes->colors, 1, 0, 0,
                   1);
    const kiln_scene *plain = load_blob(binary_stl("COLOR=\xFF\x80\xFF", 2, 0), NULL);
    assert_null(plain->meshes->colors);
    expect_numbers(plain->materials->base_color, 1, 0.2158605, 1, 1);
    assert_null(load_blob(binary_stl("", 2, 0x2020), NULL)->meshes->colors);
}

TEST(text_stl_may_have_several_solids_comments_and_no_normals)
{
    const kiln_scene *scene = load_text("# made by hand\r\nsolid left arm\r\n" FACET(
        "0") "endsolid left arm\n; two\nSOLID b FACET NORMAL "
             "0 0 0 OUTER LOOP VERTEX 0 0 1 VERTEX 2e0 0 1 VERTEX 0 +2 1 ENDLOOP ENDFACET\n"
             "facet\nouter loop\nvertex 0 0 2\nvertex 1 0 2 // note\nvertex 0 1 "
             "2\nendloop\nendfacet\nendsolid");
    assert_int_equal(mesh_of(scene, "left arm")->index_count, 3);
    assert_int_equal(mesh_of(scene, "b")->index_count, 6);
    expect_near(shape_at_rest(scene).area, 3);
    expect_no_warnings(scene);
}

TEST(text_stl_is_read_whole_across_chunks)
{
    const char *text =
        text_of("solid a\n%ssolid b\n" FACET("-1") "endsolid\n", numbered(FACET("@"), 15000));
    const kiln_scene *scene = load_text(text);
    assert_int_equal(mesh_of(scene, "a")->vertex_count, 45000);
    assert_int_equal(mesh_of(scene, "b")->vertex_count, 3);
}

TEST(damaged_text_stl_names_the_line)
{
    const char *whole = "solid a\n" FACET("0") "endsolid\n";
    expect_error(refusal_of_blob(blob_of(replaced(whole, "1 0 0", "1 x 0")), &AS_STL),
                 KILN_ERROR_MALFORMED, "a.stl:5: found \"x\"");
    expect_error(refusal_of_blob(blob_of(replaced(whole, "vertex 1 0 0", "")), &AS_STL),
                 KILN_ERROR_MALFORMED, "needs three");
    expect_error(refusal_of_blob(((blob){whole, 55}), &AS_STL), KILN_ERROR_TRUNCATED, "cut short");
    expect_warning(load_text("solid a\n" FACET("0")), KILN_WARNING_REPAIRED, "endsolid");
    expect_warning(load_text(replaced(whole, "0 0 1", "0 0 -1")), KILN_WARNING_REPAIRED,
                   "opposite");
}

TEST(distant_text_stl_keeps_its_precision)
{
    const kiln_scene *scene = load_text("solid a\n" FACET("5000000.126") "endsolid\n");
    expect_near(scene->nodes->transform.translation[2] + scene->meshes->positions[2] - 5e6, 0.126);
    expect_contains(save_scene(scene, "a.stl"), "far from the origin");
}

TEST(stl_is_written_in_the_pose_that_is_asked_for)
{
    const kiln_scene *scene = load_path(EMBER_DAE, NULL);
    const kiln_save_opts opts = {.posed = true, .clip = scene->clips->name, .time = 0.4};
    assert_true(kiln_save_file(scene, "a.stl", &opts, NULL));
    shape wanted = shape_at(scene, 0, 0.4);
    shape written = shape_at_rest(load_path("a.stl", NULL));
    assert_int_equal(written.count, wanted.count);
    expect_doubles_at(HERE, "the bounds", written.bounds, wanted.bounds, 6);
    expect_contains(save_scene(scene, "rest.stl"), "a clip");

    kiln_error err;
    assert_false(kiln_save_file(built_triangle(), "b.stl", &(kiln_save_opts){.posed = true}, &err));
    expect_error(&err, KILN_ERROR_INVALID, "no clip");
}

TEST(a_mirrored_node_still_faces_outwards_in_stl_and_ply)
{
    kiln_scene *scene = built_triangle();
    scene->nodes->transform.scale[0] = -1;
    save_scene(scene, "a.stl");
    save_scene(scene, "a.ply");
    expect_facing(shape_at_rest(load_path("a.stl", NULL)), 0, 0, 1);
    expect_facing(shape_at_rest(load_path("a.ply", NULL)), 0, 0, 1);
}
