/* Reading OBJ geometry. */
#include "support/support.h"

/* Two faces that meet at a right angle along the Y axis. */
#define FOLD_CORNERS "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\n"

TEST(each_corner_form_gives_its_own_attributes)
{
    static const char *const faces[] = {"1 2 3", "1/3 2/2 3/1", "1//2 2//2 3//2",
                                        "1/3/2 2/2/2 3/1/2"};
    for (size_t form = 0; form < COUNT_OF(faces); form++) {
        const kiln_scene *scene = load_text(text_of(
            OBJ_CORNERS "vt 0 0\nvt 1 0\nvt 0.25 0.125\nvn 1 0 0\nvn 0 3 4\nf %s\n", faces[form]));
        const kiln_mesh *mesh = scene->meshes;
        size_t origin = vertex_at(mesh, 0, 0, 0);
        assert_int_equal(mesh->uv_set_count, form % 2);
        assert_int_equal(mesh->normals != NULL, form >= 2);
        if (mesh->uv_set_count) {
            expect_numbers(mesh->uvs[0] + 2 * origin, 0.25, 0.875);
        }
        if (mesh->normals) {
            expect_numbers(mesh->normals + 3 * origin, 0, 0.6, 0.8);
        }
        expect_no_warnings(scene);
    }
}

TEST(corners_are_shared_only_where_all_their_indices_agree)
{
    const char *square = OBJ_CORNERS "v 1 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 3/1 2/UV 4/1\n";
    assert_int_equal(load_text(replaced(square, "UV", "1"))->meshes->vertex_count, 4);
    assert_int_equal(load_text(replaced(square, "UV", "2"))->meshes->vertex_count, 5);
}

TEST(corners_that_cite_absent_uvs_and_normals_load_with_a_warning)
{
    const kiln_scene *scene = load_text(OBJ_CORNERS "f 1/1/1 2/2/1 3/3/1\n");
    expect_near(shape_at_rest(scene).area, 0.5);
    assert_int_equal(scene->meshes->uv_set_count, 0);
    assert_int_equal(
        expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, ":4: a corner cites a UV")->count, 3);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "normal");
}

TEST(a_polyline_becomes_segments_and_points_stay_points)
{
    const kiln_mesh *mesh = load_text(OBJ_CORNERS "l 1 2 3\np 3 1\n")->meshes;
    static const double xs[] = {0, 1, 1, 0, 0, 0};
    static const double ys[] = {0, 0, 0, 1, 1, 0};
    assert_int_equal(mesh->primitive_count, 2);
    assert_int_equal(mesh->primitives[0].topology, KILN_LINES);
    assert_int_equal(mesh->primitives[0].index_count, 4);
    assert_int_equal(mesh->primitives[1].topology, KILN_POINTS);
    assert_int_equal(mesh->index_count, 6);
    for (size_t i = 0; i < 6; i++) {
        expect_numbers(mesh->positions + 3 * (size_t)mesh->indices[i], xs[i], ys[i], 0);
    }
}

TEST(bare_vertices_become_a_point_cloud)
{
    const kiln_scene *scene = load_text(OBJ_CORNERS);
    assert_int_equal(scene->meshes->primitives->topology, KILN_POINTS);
    assert_int_equal(scene->meshes->index_count, 3);
    expect_warning(scene, KILN_WARNING_REPAIRED, "points");
}

TEST(groups_become_children_of_their_object_and_may_be_reopened)
{
    const kiln_scene *scene = load_text(OBJ_CORNERS "o old car\ng body\nf 1 2 3\ng left wheel\n"
                                                    "f 1 2 3\ng body\nf 3 2 1\no road\nf 1 2 3\n");
    uint32_t car = node_named(scene, "old car");
    assert_int_equal(scene->node_count, 4);
    assert_int_equal(scene->nodes[node_named(scene, "body")].parent, car);
    assert_int_equal(scene->nodes[node_named(scene, "left wheel")].parent, car);
    assert_int_equal(scene->nodes[node_named(scene, "road")].parent, KILN_NONE);
    assert_int_equal(mesh_of(scene, "body")->index_count, 6);
    assert_int_equal(mesh_of(scene, "road")->index_count, 3);
}

TEST(faces_of_one_smoothing_group_share_their_normals)
{
    const kiln_mesh *mesh = load_text(FOLD_CORNERS "s 1\nf 1 3 2\nf 1 2 4\n")->meshes;
    assert_int_equal(mesh->vertex_count, 4);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 0, 0, 0), M_SQRT1_2, 0, M_SQRT1_2);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 1, 0, 0), 0, 0, 1);
}

TEST(an_edge_between_smoothing_groups_stays_sharp)
{
    static const char *const seconds[] = {"2", "off", "0"};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        shape whole = shape_at_rest(
            load_text(text_of(FOLD_CORNERS "s 1\nf 1 3 2\ns %s\nf 1 2 4\n", seconds[i])));
        assert_int_equal(whole.count, 2);
        for (size_t k = 0; k < 6; k++) {
            const placed_triangle *face = &whole.triangles[k / 3];
            expect_numbers(face->mesh->normals + 3 * (size_t)face->vertices[k % 3], k >= 3, 0,
                           k < 3);
        }
    }
}

TEST(vertex_colours_may_be_bytes_have_alpha_or_be_absent)
{
    const kiln_mesh *bytes =
        load_text("v 0 0 0 255 51 0\nv 1 0 0 0 0 1\nv 0 1 0\nf 1 2 3\n")->meshes;
    expect_numbers(bytes->colors + 4 * vertex_at(bytes, 0, 0, 0), 1, 0.033105, 0, 1);
    expect_numbers(bytes->colors + 4 * vertex_at(bytes, 1, 0, 0), 0, 0, 1 / 255.0 / 12.92, 1);
    expect_numbers(bytes->colors + 4 * vertex_at(bytes, 0, 1, 0), 1, 1, 1, 1);
    const kiln_mesh *clear = load_text("v 0 0 0\nv 1 0 0\nv 0 1 0 0 1 0 0.5\nf 1 2 3\n")->meshes;
    expect_numbers(clear->colors + 4 * vertex_at(clear, 0, 1, 0), 0, 1, 0, 0.5);
}

TEST(zbrush_comments_give_vertex_colours)
{
    const kiln_mesh *mesh =
        load_text(OBJ_CORNERS "#MRGB ffff0000ff00ff00ff000033\nf 1 2 3\n")->meshes;
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 0, 0, 0), 1, 0, 0, 1);
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 0, 1, 0), 0, 0, 0.033105, 1);
}

TEST(comments_tabs_exponents_and_a_fourth_number_are_read)
{
    const kiln_scene *scene = load_text("# a\n\n\tv\t-1e0  +.5 2. 1.0 # b\nv 2E+0 0.5 2#c\n"
                                        "v -1 25e-1 2\nf 1 2 3 # d");
    expect_bounds(shape_at_rest(scene), -1, 0.5, 2, 2, 2.5, 2);
    assert_null(scene->meshes->colors);
    expect_no_warnings(scene);
}

TEST(lines_may_end_in_lf_crlf_or_cr)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        write_text("paint.mtl", replaced("newmtl paint\nKd 0 1 0\n", "\n", ends[i]));
        const kiln_scene *scene = load_text(replaced("o sail\n" OBJ_PAINTED, "\n", ends[i]));
        assert_int_equal(mesh_of(scene, "sail")->index_count, 3);
        expect_numbers(material_named(scene, "paint")->base_color, 0, 1, 0, 1);
        expect_error(refusal_of_text(replaced(OBJ_CORNERS "f 1 2 9\n", "\n", ends[i])),
                     KILN_ERROR_MALFORMED, ":4: ");
    }
}

TEST(names_become_utf8_from_any_usual_encoding)
{
    const char *text = "o café\n" OBJ_TRIANGLE;
    const char *marked = text_of("\uFEFF%s", text);
    const blob files[] = {blob_of(text), blob_of(marked), encoded(text, "ISO-8859-1"),
                          encoded(marked, "UTF-16LE"), encoded(marked, "UTF-16BE")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(mesh_of(load_blob(files[i], NULL), "café")->index_count, 3);
    }
}

TEST(what_obj_reading_leaves_out_gets_one_warning_with_a_count)
{
    const kiln_scene *scene = load_text(OBJ_TRIANGLE "curv 0 1 1 2\ncurv 0 1 2 3\nshadow_obj a\n");
    assert_int_equal(expect_warning(scene, KILN_WARNING_DROPPED, ":5: a free-form")->count, 2);
    expect_warning(scene, KILN_WARNING_DROPPED, "shadow_obj");
    assert_int_equal(scene->warning_count, 2);
}

TEST(a_bad_obj_line_is_refused_with_its_number_and_cause)
{
    static const char *const faults[][2] = {
        {"f 1 2 4", "index 4"},  {"f 1 2 -4", "index -4"}, {"f 1 2 x", "\"x\""},
        {"v 1 2", "2 of the 3"}, {"v 1 2 3x", "\"3x\""},   {"f 1 2 4294967297", "4294967297"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const kiln_error *err = refusal_of_text(text_of(OBJ_TRIANGLE "%s\n", faults[i][0]));
        expect_error(err, KILN_ERROR_MALFORMED, faults[i][1]);
        expect_contains(err->message, "<memory>:5: ");
    }
}

enum { GRID_SIDE = 190 };

TEST(negative_indices_reach_across_the_chunks_of_a_large_file)
{
    const char *text = obj_grid(GRID_SIDE);
    assert_true(strlen(text) > 3 << 20);
    const kiln_scene *scene = load_text_with(text, &(kiln_load_opts){.jobs = 3});
    const kiln_mesh *mesh = scene->meshes;
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 2 * GRID_SIDE * GRID_SIDE);
    assert_int_equal(mesh->vertex_count, (GRID_SIDE + 1) * (GRID_SIDE + 1));
    expect_bounds(whole, 0, 0, 0, GRID_SIDE, GRID_SIDE, 0);
    for (size_t i = 0; i < whole.count; i++) {
        expect_near(whole.triangles[i].area * whole.triangles[i].normal[2], 0.5);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        expect_near(mesh->uvs[0][2 * v], mesh->positions[3 * v] / GRID_SIDE);
        expect_near(mesh->uvs[0][2 * v + 1], 1 - mesh->positions[3 * v + 1] / GRID_SIDE);
    }
}

TEST(a_large_file_gives_the_same_bytes_on_any_number_of_threads)
{
    const char *text = obj_grid(GRID_SIDE);
    save_scene(load_text_with(text, (&(kiln_load_opts){.jobs = 1, .normals = true})), "one.glb");
    save_scene(load_text_with(text, (&(kiln_load_opts){.jobs = 7, .normals = true})), "seven.glb");
    expect_same_bytes(read_blob("one.glb"), read_blob("seven.glb"));
}

TEST(continued_lines_and_a_late_colour_survive_chunk_boundaries)
{
    enum { COUNT = 70000 };
    const char *faces = repeated("f 1 \\\r\n 2 \\\r\n 3\r\n", COUNT);
    const kiln_mesh *mesh =
        load_text(text_of(OBJ_CORNERS "%sv 5 5 5 1 0 0\nf 1 2 -1\n", faces))->meshes;
    assert_int_equal(mesh->index_count, 3 * (COUNT + 1));
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 5, 5, 5), 1, 0, 0, 1);
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 0, 0, 0), 1, 1, 1, 1);
}

TEST(the_first_fault_of_a_large_file_is_reported_with_its_line)
{
    const char *padding = repeated("v 0.000000 0.000000 0.000000\n", 40000);
    const char *text = text_of("%sv 1 first 1\n%sv 1 second 1\n", padding, padding);
    expect_error(refusal_of_blob(blob_of(text), &(kiln_load_opts){.jobs = 4}), KILN_ERROR_MALFORMED,
                 ":40001: found \"first\"");
}
