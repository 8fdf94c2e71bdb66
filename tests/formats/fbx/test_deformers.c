/* FBX skins and blend shapes. */
#include "support/fbx.h"
#include "support/support.h"

/* The bone `id`, at a height along Z, and the cluster `id + 1`, bound at another height. */
static const char *bone_and_cluster(int id, double height, double bound_height, const char *indices,
                                    const char *weights)
{
    const char *matrix = text_of("1,0,0,0,0,1,0,0,0,0,1,0,0,0,%g,1", -bound_height);
    return text_of(
        "%s%s",
        fbx_object("Model", id, text_of("bone%d", id), "LimbNode",
                   text_of("Lcl Translation=0,0,%g", height), ""),
        fbx_object("Deformer", id + 1, "cluster", "Cluster", "",
                   text_of("%s%s%s", fbx_array("Indexes", indices), fbx_array("Weights", weights),
                           fbx_array("Transform", matrix))));
}

/* The skin is 4. */
static const char *skinned_document(const char *properties, const char *links, const char *bones)
{
    return fbx_document(
        text_of("2>1;4>2;%s", links), fbx_model(1, "n", properties), fbx_triangle(""),
        fbx_object("Deformer", 4, "skin", "Skin", "", "SkinningType: 'Linear'"), bones);
}

TEST(fbx_clusters_blend_their_bones_from_where_they_were_bound)
{
    const kiln_scene *scene =
        load_text(skinned_document("", "10>11;11>4;12>13;13>4",
                                   text_of("%s%s", bone_and_cluster(10, 1, 1, "0,1", "1,0.25"),
                                           bone_and_cluster(12, 5, 1, "1,2", "0.75,1"))));
    expect_numbers(rest_positions(scene), 0, 0, 0, 1, 0, 3, 0, 1, 4);
    expect_no_warnings(scene);
}

TEST(the_unskinned_part_of_an_fbx_mesh_follows_its_own_node)
{
    const kiln_scene *scene = load_text(skinned_document("Lcl Translation=0,0,-3", "10>11;11>4",
                                                         bone_and_cluster(10, 2, 0, "1", "1")));
    expect_numbers(rest_positions(scene), 0, 0, -3, 1, 0, 2, 0, 1, -3);
}

TEST(an_fbx_vertex_keeps_more_than_four_weights_with_the_strongest_first)
{
    const char *bones = "";
    const char *links = "";
    for (int k = 1; k <= 6; k++) {
        bones =
            text_of("%s%s", bones, bone_and_cluster(10 * k, k, 0, "0,1,2", text_of("%d,1,1", k)));
        links = text_of("%s%d>%d;%d>4;", links, 10 * k, 10 * k + 1, 10 * k + 1);
    }
    const kiln_scene *scene = load_text(skinned_document("", links, bones));
    assert_int_equal(mesh_of(scene, "n")->influence_count, 6);
    expect_numbers(mesh_of(scene, "n")->weights, 6.0 / 21, 5.0 / 21, 4.0 / 21, 3.0 / 21, 2.0 / 21,
                   1.0 / 21);
    expect_numbers(rest_positions(scene), 0, 0, 91.0 / 21, 1, 0, 3.5);
}

TEST(a_geometric_transform_comes_before_the_skin)
{
    const kiln_scene *scene = load_text(skinned_document(
        "GeometricScaling=2,3,1", "10>11;11>4", bone_and_cluster(10, 2, 0, "0,1,2", "1,1,1")));
    expect_bounds(shape_at_rest(scene), 0, 0, 2, 2, 3, 2);
}

TEST(an_fbx_bone_with_no_cluster_joins_its_parents_skin)
{
    const kiln_scene *scene =
        load_text(skinned_document("", "10>11;11>4;20>10",
                                   text_of("%s%s", bone_and_cluster(10, 0, 0, "0,1,2", "1,1,1"),
                                           fbx_object("Model", 20, "tip", "LimbNode", "", ""))));
    assert_int_equal(scene->skins[0].joint_count, 2);
    assert_int_equal(scene->skins[0].joints[1], node_named(scene, "tip"));
}

TEST(an_fbx_cluster_with_no_bone_or_a_bad_index_gets_a_warning)
{
    const char *bone = bone_and_cluster(10, 2, 0, "0,9", "1,1");
    const kiln_scene *boneless = load_text(skinned_document("", "11>4", bone));
    expect_warning(boneless, KILN_WARNING_BROKEN_REFERENCE, "no bone");
    assert_int_equal(boneless->skin_count, 0);
    expect_warning(load_text(skinned_document("", "10>11;11>4", bone)),
                   KILN_WARNING_BROKEN_REFERENCE, "vertex 9");
}

TEST(a_dual_quaternion_skin_becomes_linear_with_a_warning)
{
    const char *document =
        skinned_document("", "10>11;11>4", bone_and_cluster(10, 2, 0, "0,1,2", "1,1,1"));
    const kiln_scene *scene = load_text(replaced(document, "Linear", "DualQuaternion"));
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "dual-quaternion");
    expect_bounds(shape_at_rest(scene), 0, 0, 2, 1, 1, 2);
}

static const char *shape_object(int id, const char *name, const char *index, const char *offset)
{
    return fbx_object("Geometry", id, name, "Shape", "",
                      text_of("%s%s", fbx_array("Indexes", index), fbx_array("Vertices", offset)));
}

/* The channel 5 moves the second vertex 1 along Z at 25 per cent, and 4 along X at 100. */
static const kiln_scene *load_in_between(double percent, const char *links, const char *more)
{
    return load_text(fbx_document(
        text_of("2>1;4>2;5>4;6>5;7>5;%s", links), fbx_model(1, "n", ""), fbx_triangle(""),
        fbx_object("Deformer", 4, "", "BlendShape", "", ""),
        fbx_object("Deformer", 5, "smile", "BlendShapeChannel",
                   text_of("DeformPercent=%g", percent), fbx_array("FullWeights", "25,100")),
        shape_object(6, "smirk", "1", "0,0,1"), shape_object(7, "full", "1", "4,0,0"), more));
}

TEST(an_fbx_blend_shape_rests_between_its_two_nearest_in_betweens)
{
    const kiln_mesh *mesh = mesh_of(load_in_between(0, "", ""), "n");
    assert_int_equal(mesh->morph_count, 2);
    assert_string_equal(mesh->morphs[0].name, "smirk");
    assert_string_equal(mesh->morphs[1].name, "smile");
    expect_numbers(rest_positions(load_in_between(0, "", "")) + 3, 1, 0, 0);
    expect_numbers(rest_positions(load_in_between(12.5, "", "")) + 3, 1, 0, 0.5);
    expect_numbers(rest_positions(load_in_between(62.5, "", "")) + 3, 3, 0, 0.5);
    expect_numbers(rest_positions(load_in_between(100, "", "")) + 3, 5, 0, 0);
}

TEST(a_moving_fbx_blend_weight_passes_through_its_in_between)
{
    const kiln_scene *scene =
        load_in_between(0, FBX_TAKE_LINKS "10>91;10>5:DeformPercent;11>10:d|DeformPercent",
                        text_of("%s%s", fbx_take(0, 4),
                                fbx_curve(10, (fbx_keys){.seconds = "0,4", .values = "0,100"})));
    expect_numbers(pose_at(scene, 0, 1)->morph_weights[0], 1, 0);
    expect_numbers(pose_at(scene, 0, 2.5)->morph_weights[0], 0.5, 0.5);
    expect_no_warnings(scene);
}

TEST(an_fbx_shape_with_a_bad_index_gets_a_warning)
{
    expect_warning(load_in_between(0, "8>5", shape_object(8, "stray", "3", "1,1,1")),
                   KILN_WARNING_BROKEN_REFERENCE, "moves a vertex");
}

TEST(an_fbx_6100_shape_has_its_weight_in_a_property_of_its_name)
{
    const kiln_scene *scene = load_text(fbx_old_document(
        "Model: 'Model::n', 'Mesh' { Properties60: { Property: 'wide', 'Number', 'A',50 }\n"
        "Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: 0,1,-3\n"
        "Shape: 'wide' { Indexes: 1 Vertices: 4,0,0 } }",
        "", ""));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 3, 1, 0);
}

TEST(fbx_shapes_stay_sparse_and_the_last_of_a_repeated_index_counts)
{
    const char *target =
        fbx_object("Geometry", 6, "s", "Shape", "", "Indexes: 1,1 Vertices: 9,9,9,0,0,2");
    const char *document =
        fbx_document("2>1;4>2;5>4;6>5", fbx_model(1, "n", ""), fbx_triangle(""),
                     fbx_object("Deformer", 4, "", "BlendShape", "", ""),
                     fbx_object("Deformer", 5, "s", "BlendShapeChannel", "", ""), target);
    const kiln_mesh *mesh =
        load_text_with(document, &(kiln_load_opts){.sparse_morphs = true})->meshes;
    assert_int_equal(mesh->morphs[0].sparse_count, 1);
    assert_int_equal(mesh->morphs[0].sparse_vertices[0], vertex_at(mesh, 1, 0, 0));
    expect_numbers(mesh->morphs[0].position_deltas, 0, 0, 2);
}

TEST(fbx_for_three_js_has_no_in_between_shapes_and_no_helper_nodes)
{
    const char *document =
        fbx_document("2>1;4>2;5>4;6>5;7>5;8>1", fbx_model(1, "n", "Lcl Scaling=1,2,3"),
                     fbx_triangle(""), fbx_model(8, "child", "InheritType=2;Lcl Rotation=0,0,30"),
                     fbx_object("Deformer", 4, "", "BlendShape", "", ""),
                     fbx_object("Deformer", 5, "s", "BlendShapeChannel", "DeformPercent=25",
                                "FullWeights: 25,100"),
                     fbx_object("Geometry", 6, "", "Shape", "", "Indexes: 1 Vertices: 0,0,1"),
                     fbx_object("Geometry", 7, "", "Shape", "", "Indexes: 1 Vertices: 0,0,2"));
    assert_int_equal(load_text(document)->node_count, 3);
    const kiln_scene *scene = load_text_with(document, &(kiln_load_opts){.for_three_js = true});
    assert_int_equal(scene->node_count, 2);
    assert_int_equal(scene->meshes[0].morph_count, 1);
    expect_near(scene->meshes[0].morphs[0].weight, 0.25);
}
