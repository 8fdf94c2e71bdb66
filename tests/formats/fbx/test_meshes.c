/* FBX geometry: layers, smoothing and instances. */
#include "support/fbx.h"
#include "support/support.h"

/* Two triangles that make the unit square. They share the vertices 0 and 2. */
static const kiln_scene *load_square(const char *layers)
{
    return load_text(
        fbx_document("2>1", fbx_model(1, "n", ""),
                     fbx_geometry("0,0,0,1,0,0,1,1,0,0,1,0", "0,1,-3,0,2,-4", layers)));
}

/* The alpha of each corner, in tenths: the lower triangle's, then the upper one's. */
static const char *alphas_of_square(const kiln_scene *scene)
{
    static const double corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    char *alphas = allocate(7, 1);
    for (size_t i = 0; i < 6; i++) {
        const placed_triangle *face = triangle_over(shape_at_rest(scene), i < 3 ? 0.9 : 0.1, 0.5);
        for (size_t k = 0; k < 3; k++) {
            if (face->corners[k][0] == corners[i][0] && face->corners[k][1] == corners[i][1]) {
                alphas[i] =
                    (char)('0' +
                           lroundf(10 * face->mesh->colors[4 * (size_t)face->vertices[k] + 3]));
            }
        }
    }
    return alphas;
}

TEST(every_fbx_mapping_and_reference_mode_reaches_the_right_corners)
{
    static const struct {
        const char *mapping, *indices, *alphas;
        size_t count;
    } modes[] = {
        {"ByPolygonVertex", NULL, "123456", 6}, {"ByPolygonVertex", "2,1,0,0,0,1", "321112", 3},
        {"ByVertice", NULL, "123134", 4},       {"ByVertex", "1,1,0,2", "221213", 3},
        {"ByControlPoint", NULL, "123134", 4},  {"ByPolygon", NULL, "111222", 2},
        {"ByPolygon", "2,0", "333111", 3},      {"AllSame", NULL, "111111", 1},
        {"AllSame", "1", "222222", 2},
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *colors = "0,0,0,0.1";
        for (size_t k = 2; k <= modes[i].count; k++) {
            colors = text_of("%s,0,0,0,0.%zu", colors, k);
        }
        const kiln_scene *scene =
            load_square(fbx_layer("Color", modes[i].mapping, colors, modes[i].indices));
        assert_string_equal(alphas_of_square(scene), modes[i].alphas);
        expect_no_warnings(scene);
    }
}

TEST(fbx_colours_keep_their_alpha_and_a_second_set_gets_a_warning)
{
    const kiln_scene *scene =
        load_square(repeated(fbx_layer("Color", "AllSame", "1,0.5,0,0.25", NULL), 2));
    expect_numbers(mesh_of(scene, "n")->colors, 1, 0.214041, 0, 0.25);
    expect_warning(scene, KILN_WARNING_DROPPED, "colours");
}

TEST(fbx_uv_sets_keep_their_order_and_have_v_flipped)
{
    const kiln_mesh *mesh = mesh_of(
        load_square(text_of("%s%s", fbx_layer("UV", "ByVertice", "0,0,1,0,1,0.75,0,1", NULL),
                            fbx_layer("UV", "AllSame", "3,-2", NULL))),
        "n");
    assert_int_equal(mesh->uv_set_count, 2);
    expect_numbers(mesh->uvs[0] + 2 * vertex_at(mesh, 1, 1, 0), 1, 0.25);
    expect_numbers(mesh->uvs[1], 3, 3);
}

TEST(an_fbx_layer_index_past_its_values_gets_a_warning_and_a_negative_one_does_not)
{
    const kiln_scene *scene =
        load_square(fbx_layer("UV", "ByPolygonVertex", "0,0", "0,7,7,-1,0,0"));
    assert_int_equal(expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "LayerElementUV")->count,
                     2);
}

static const kiln_scene *load_tangents(const char *binormals)
{
    return load_square(text_of("%s%s%s%s", fbx_layer("Normal", "AllSame", "0,0,2", NULL),
                               fbx_layer("UV", "AllSame", "0,0", NULL),
                               fbx_layer("Tangent", "AllSame", "3,0,0", NULL), binormals));
}

TEST(fbx_tangents_take_their_sign_from_the_binormals)
{
    const kiln_mesh *right =
        mesh_of(load_tangents(fbx_layer("Binormal", "AllSame", "0,1,0", NULL)), "n");
    const kiln_mesh *left =
        mesh_of(load_tangents(fbx_layer("Binormal", "AllSame", "0,-1,0", NULL)), "n");
    expect_numbers(right->normals, 0, 0, 1);
    expect_numbers(right->tangents, 1, 0, 0, 1);
    expect_numbers(left->tangents, 1, 0, 0, -1);
}

TEST(fbx_tangents_without_binormals_are_left_out_with_a_warning)
{
    const kiln_scene *scene = load_tangents("");
    assert_null(mesh_of(scene, "n")->tangents);
    expect_warning(scene, KILN_WARNING_DROPPED, "tangents");
}

/* One face looks along Z and one along Y. They meet on the X axis, which is the first edge. */
static void expect_edge_normals(const char *mapping, const char *flags, bool is_smooth)
{
    const char *layers = text_of("%s%s", fbx_array("Edges", "0,1,2,4,5"),
                                 fbx_layer("Smoothing", mapping, flags, NULL));
    const kiln_mesh *mesh = mesh_of(
        load_text(fbx_document("2>1", fbx_model(1, "n", ""),
                               fbx_geometry("0,0,0,1,0,0,0,1,0,0,0,1", "0,1,-3,1,0,-4", layers))),
        "n");
    assert_int_equal(mesh->vertex_count, is_smooth ? 4 : 6);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 0, 1, 0), 0, 0, 1);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 0, 0, 1), 0, 1, 0);
    if (is_smooth) {
        expect_numbers(mesh->normals + 3 * vertex_at(mesh, 1, 0, 0), 0, M_SQRT1_2, M_SQRT1_2);
    }
}

TEST(fbx_faces_without_normals_are_smooth_where_their_groups_share_a_bit)
{
    expect_edge_normals("ByPolygon", "3,6", true);
    expect_edge_normals("ByPolygon", "1,2", false);
    expect_edge_normals("ByPolygon", "0,0", false);
}

TEST(fbx_faces_without_normals_are_smooth_across_soft_edges)
{
    expect_edge_normals("ByEdge", "1,0,0,0,0", true);
    expect_edge_normals("ByEdge", "0,1,1,1,1", false);
}

TEST(fbx_faces_of_one_and_two_corners_become_points_and_lines)
{
    const kiln_mesh *mesh =
        mesh_of(load_text(fbx_document("2>1", fbx_model(1, "n", ""),
                                       fbx_geometry("0,0,0,1,0,0,0,1,0", "0,1,-3,0,-2,-3", ""))),
                "n");
    uint32_t corners[3] = {0};
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        corners[mesh->primitives[i].topology] += mesh->primitives[i].index_count;
    }
    assert_int_equal(corners[KILN_TRIANGLES], 3);
    assert_int_equal(corners[KILN_LINES], 2);
    assert_int_equal(corners[KILN_POINTS], 1);
}

TEST(fbx_material_slots_follow_the_order_of_the_connections)
{
    shape whole = shape_at_rest(
        load_text(fbx_document("2>1;4>1;3>1", fbx_model(1, "n", ""),
                               fbx_geometry("0,0,0,1,0,0,1,1,0,0,1,0", "0,1,-3,0,2,-4",
                                            fbx_layer("Material", "ByPolygon", "1,0", NULL)),
                               fbx_object("Material", 3, "second", "", "", ""),
                               fbx_object("Material", 4, "first", "", "", ""))));
    assert_string_equal(triangle_over(whole, 0.9, 0.5)->material->name, "second");
    assert_string_equal(triangle_over(whole, 0.1, 0.5)->material->name, "first");
}

TEST(fbx_instances_share_a_mesh_unless_their_materials_differ)
{
    const kiln_scene *scene = load_text(
        fbx_document("2>1;2>3;2>4;5>4", fbx_model(1, "a", ""),
                     fbx_model(3, "b", "Lcl Translation=5,0,0"), fbx_model(4, "painted", ""),
                     fbx_triangle(""), fbx_object("Material", 5, "paint", "", "", "")));
    assert_int_equal(scene->mesh_count, 2);
    assert_ptr_equal(mesh_of(scene, "a"), mesh_of(scene, "b"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 6, 1, 0);
}

TEST(a_geometric_transform_moves_its_own_mesh_but_not_children_or_other_instances)
{
    const kiln_scene *scene = load_text(fbx_document(
        "2>1;2>3;3>1",
        fbx_model(1, "n",
                  "GeometricTranslation=0,0,5;GeometricRotation=0,0,90;GeometricScaling=2,1,1"),
        fbx_model(3, "child", ""), fbx_triangle("")));
    const kiln_pose *pose = pose_at(scene, KILN_NONE, 0);
    assert_int_equal(scene->node_count, 2);
    expect_numbers(posed_positions(pose, node_named(scene, "n")), 0, 0, 5, 0, 2, 5, -1, 0, 5);
    expect_numbers(posed_positions(pose, node_named(scene, "child")), 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

TEST(a_mirrored_fbx_mesh_keeps_its_front_faces)
{
    static const char *const mirrors[] = {"GeometricScaling=-1,1,1", "Lcl Scaling=-1,1,1"};
    for (size_t i = 0; i < COUNT_OF(mirrors); i++) {
        shape whole = shape_at_rest(
            load_text(fbx_document("2>1", fbx_model(1, "n", mirrors[i]), fbx_triangle(""))));
        expect_bounds(whole, -1, 0, 0, 0, 1, 0);
        expect_facing(whole, 0, 0, 1);
    }
}
