/* COLLADA's nodes, primitives, cameras and lights. */
#include "support/support.h"

static const kiln_scene *load_transformed(const char *transforms)
{
    return load_text(
        dae_document("", text_of("<node id='n'>%s" DAE_TRIANGLE "</node>", transforms)));
}

TEST(transforms_apply_from_the_last_to_the_first)
{
    const kiln_scene *scene = load_transformed(
        "<translate>1 2 3</translate><rotate>0 0 2 90</rotate><scale>2 -3 1</scale>");
    expect_numbers(rest_positions(scene), 1, 2, 3, 1, 4, 3, 4, 2, 3);
    assert_int_equal(scene->node_count, 1);
}

TEST(lookat_points_negative_z_at_its_target)
{
    const kiln_scene *scene = load_transformed("<lookat>5 0 0  1 0 0  0 3 0</lookat>");
    expect_numbers(rest_positions(scene), 5, 0, 0, 5, 0, -1, 5, 1, 0);
}

TEST(skew_leans_one_axis_towards_another)
{
    expect_numbers(rest_positions(load_transformed("<skew>45  0 1 0  1 0 0</skew>")), 0, 0, 0, 1, 0,
                   0, 1, 1, 0);
}

TEST(a_static_shear_is_kept_exactly_and_reaches_the_children)
{
    const kiln_scene *scene = load_text(
        dae_document("", "<node><matrix>1 2 0 1  0 1 3 0  0 0 -1 0  0 0 0 1</matrix><node id='n'>"
                         "<translate>0 0 1</translate>" DAE_TRIANGLE "</node></node>"));
    expect_numbers(rest_positions(scene), 1, 3, -1, 2, 3, -1, 3, 4, -1);
    expect_no_warnings(scene);
}

TEST(x_up_becomes_y_up)
{
    /* With X up, the specification has -Y to the right. */
    const char *document = dae_document("", DAE_TRIANGLE_NODE);
    expect_numbers(rest_positions(load_text(dae_with_asset(document, "<up_axis>X_UP</up_axis>"))),
                   0, 0, 0, 0, 1, 0, -1, 0, 0);
}

TEST(a_hidden_node_is_kept_and_marked)
{
    const kiln_scene *scene = load_transformed(
        "<extra><technique profile='FCOLLADA'><visibility>0</visibility></technique></extra>");
    assert_true(scene->nodes[node_named(scene, "n")].hidden);
    assert_true(json_is_false(
        find_json(glb_of(scene).json, "nodes/0/extensions/KHR_node_visibility/visible")));
}

TEST(lines_and_line_strips_become_segments)
{
    const char *mesh = dae_mesh(
        "g", "0 0 0 1 0 0 0 1 0", "",
        "<lines count='1'><input semantic='VERTEX' source='#g-v' offset='0'/><p>0 2</p></lines>"
        "<linestrips count='2'><input semantic='VERTEX' source='#g-v' offset='0'/>"
        "<p>0 1 2</p><p>1 0</p></linestrips>");
    const kiln_mesh *lines =
        load_text(dae_document(mesh, "<node><instance_geometry url='#g'/></node>"))->meshes;
    static const uint32_t ends[] = {0, 2, 0, 1, 1, 2, 1, 0};
    assert_int_equal(lines->primitives->topology, KILN_LINES);
    assert_int_equal(lines->index_count, COUNT_OF(ends));
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        expect_numbers(lines->positions + 3 * (size_t)lines->indices[i], ends[i] == 1, ends[i] == 2,
                       0);
    }
}

TEST(an_accessor_skips_its_offset_and_unnamed_values)
{
    const char *document =
        replaced(replaced(dae_document("", DAE_TRIANGLE_NODE), "count='9'>0 0 0 1 0 0 0 1 0",
                          "count='16'>9 9 9 9  0 9 0 1  2 9 0 1  0 9 3 1"),
                 "stride='3'/>",
                 "stride='4' offset='4'><param name='X'/><param/><param name='Y'/><param "
                 "name='Z'/></accessor>");
    expect_numbers(rest_positions(load_text(document)), 0, 0, 1, 2, 0, 1, 0, 3, 1);
}

static const kiln_camera *camera_of(const char *optics, const char *asset)
{
    const char *library = text_of("<library_cameras><camera id='c'><optics><technique_common>%s"
                                  "</technique_common></optics></camera></library_cameras>",
                                  optics);
    const kiln_scene *scene = load_text(
        dae_with_asset(dae_document(library, "<node><instance_camera url='#c'/></node>"), asset));
    assert_int_equal(scene->camera_count, 1);
    return scene->cameras;
}

TEST(a_perspective_camera_may_give_any_two_of_its_measures)
{
    static const char *const measures[] = {"<xfov>90</xfov><aspect_ratio>2</aspect_ratio>",
                                           "<yfov>53.130102</yfov><aspect_ratio>2</aspect_ratio>",
                                           "<xfov>90</xfov><yfov>53.130102</yfov>"};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        const kiln_camera *camera = camera_of(
            text_of("<perspective>%s<znear>0.5</znear><zfar>80</zfar></perspective>", measures[i]),
            "");
        assert_false(camera->orthographic);
        expect_near(camera->vertical_fov, 2 * atan(0.5));
        expect_near(camera->aspect, 2);
        expect_near(camera->near_plane, 0.5);
        expect_near(camera->far_plane, 80);
    }
}

TEST(an_orthographic_camera_is_measured_in_metres)
{
    const kiln_camera *camera = camera_of("<orthographic><xmag>400</xmag><aspect_ratio>2"
                                          "</aspect_ratio><znear>10</znear><zfar>900</zfar>"
                                          "</orthographic>",
                                          "<unit meter='0.01'/>");
    assert_true(camera->orthographic);
    expect_near(camera->half_height, 2);
    expect_near(camera->near_plane, 0.1);
    expect_near(camera->far_plane, 9);
}

static const char *lit_document(const char *light, const char *more_instances)
{
    return dae_document(
        text_of("<library_lights><light id='l'><technique_common>%s"
                "</technique_common></light></library_lights>",
                light),
        text_of("<node id='n'>%s<instance_light url='#l'/></node>", more_instances));
}

TEST(each_kind_of_light_keeps_its_colour_and_brightness)
{
    static const char *const kinds[] = {"point", "spot", "directional", "ambient"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *element = text_of("<%s><color>4 2 0</color></%s>", kinds[i], kinds[i]);
        const kiln_light *light = load_text(lit_document(element, ""))->lights;
        assert_int_equal(light->kind, i);
        expect_numbers(light->color, 1, 0.5, 0);
        expect_near(light->intensity, 4);
    }
}

TEST(the_falloff_angle_of_a_spot_spans_its_whole_cone)
{
    const kiln_scene *scene = load_text(
        lit_document("<spot><color>1 1 1</color><falloff_angle>60</falloff_angle></spot>", ""));
    expect_near(scene->lights->outer_angle, M_PI / 6);
}

TEST(a_light_that_points_down_still_does_after_a_change_of_axes)
{
    static const char *const companions[] = {"", DAE_TRIANGLE};
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        const char *document =
            lit_document("<directional><color>1 1 1</color></directional>", companions[i]);
        const kiln_scene *scene = load_text(dae_with_asset(document, "<up_axis>Z_UP</up_axis>"));
        uint32_t last = scene->node_count - 1;
        assert_int_equal(scene->nodes[last].light, 0);
        expect_numbers(pose_at(scene, KILN_NONE, 0)->world[last].m + 8, 0, 1, 0);
    }
}

TEST(a_file_of_joints_alone_converts)
{
    glb file = glb_of(load_text(dae_document("", "<node name='hip' type='JOINT'/>")));
    assert_string_equal(string_at(file.json, "nodes/0/name"), "hip");
    assert_null(find_json(file.json, "meshes"));
}

TEST(a_mesh_whose_inputs_do_not_fit_is_refused)
{
    static const char *const faults[][3] = {
        {"semantic='VERTEX'", "semantic='VERTICES'", "no <input> with the semantic VERTEX"},
        {"offset='0'", "offset='4000'", "has the offset 4000"},
        {"source='#tri-p'", "source='#gone'", "has no positions"},
        {"<p>0 1 2</p>", "<p>0 1 2 0</p>", "needs a multiple of 3"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *text =
            replaced(dae_document("", DAE_TRIANGLE_NODE), faults[i][0], faults[i][1]);
        expect_error(refusal_of_text(text), KILN_ERROR_MALFORMED, faults[i][2]);
    }
}

TEST(a_count_of_triangles_that_is_too_high_gets_a_warning)
{
    const kiln_scene *scene = load_text(replaced(dae_document("", DAE_TRIANGLE_NODE),
                                                 "<triangles count='1'", "<triangles count='5'"));
    expect_warning(scene, KILN_WARNING_REPAIRED, "count=\"5\", but the indices of only 1");
    assert_int_equal(scene->meshes->index_count, 3);
}

TEST(a_spline_is_left_out_with_a_warning)
{
    const kiln_scene *scene = load_text(dae_document(
        "<library_geometries><geometry id='path'><spline/></geometry></library_geometries>",
        DAE_TRIANGLE_NODE "<node><instance_geometry url='#path'/></node>"));
    expect_warning(scene, KILN_WARNING_DROPPED, "\"path\" is no <mesh>");
    assert_int_equal(scene->mesh_count, 1);
}
