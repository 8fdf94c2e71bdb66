/* FBX's encodings and versions. */
#include "support/fbx.h"
#include "support/support.h"

/* A triangle that rests 2 along Z, and moves 4 along X in a second on a weighted curve. */
static const char *moving_triangle(void)
{
    fbx_keys keys = {"0,1", "0,4", FBX_KEY_WEIGHTED, {4, 4}, {0.5F, 0.25F}, NULL};
    return fbx_document(FBX_TAKE_LINKS "2>1;10>91;10>1:Lcl Translation;11>10:d|X",
                        fbx_model(1, "n", "Lcl Translation=0,0,2.0"), fbx_triangle(""),
                        fbx_take(0, 1), fbx_curve(10, keys));
}

static void expect_moving_triangle(const kiln_scene *scene)
{
    assert_int_equal(scene->source_format, KILN_FORMAT_FBX);
    assert_int_equal(scene->node_count, 1);
    assert_string_equal(scene->nodes[0].name, "n");
    expect_bounds(shape_at_rest(scene), 0, 0, 2, 1, 1, 2);
    expect_bounds(shape_at(scene, 0, 0.2), 0.8, 0, 2, 1.8, 1, 2);
    assert_string_equal(scene->clips[0].name, "take");
    expect_no_warnings(scene);
}

TEST(ascii_fbx_is_known_by_its_content)
{
    expect_moving_triangle(load_text(moving_triangle()));
}

TEST(binary_fbx_reads_alike_in_every_width_byte_order_and_compression)
{
    for (unsigned i = 0; i < 8; i++) {
        fbx_encoding encoding = {i & 1 ? 7700 : 7400, i & 2, i & 4};
        expect_moving_triangle(load_blob(fbx_binary(moving_triangle(), encoding), NULL));
    }
}

TEST(fbx_6100_goes_by_names_and_keeps_its_curves_in_takes)
{
    const char *document = fbx_old_document(
        "Model: 'Model::n', 'Mesh' {\nProperties60: {\n"
        "Property: 'Lcl Translation', 'Lcl Translation', 'A+',0,0,2\n}\n"
        "Vertices: 0,0,0,1.0,0,0,0,1.0,0\nPolygonVertexIndex: 0,1,-3\n}",
        "Connect: 'OO', 'Model::n', 'Model::Scene'",
        "Take: 'take' {\nLocalTime: 0,46186158000\nModel: 'Model::n' {\nChannel: 'Transform' {\n"
        "Channel: 'T' {\nChannel: 'X' {\nKey: 0,0,L,46186158000,4,L\n}\n}\n}\n}\n}");
    expect_moving_triangle(load_text(document));
    expect_moving_triangle(load_blob(fbx_binary(document, (fbx_encoding){.version = 6100}), NULL));
}

TEST(fbx_5000_has_its_models_at_the_top)
{
    const kiln_scene *scene = load_text("; FBX 5.0.0 project file\n"
                                        "Model: \"Model::a\" { Children: \"Model::n\" }\n"
                                        "Model: \"Model::n\" {\nVertices: 0,0,0,100,0,0,0,100,0\n"
                                        "PolygonVertexIndex: 0,1,-3\n}\n");
    assert_int_equal(scene->nodes[node_named(scene, "n")].parent, node_named(scene, "a"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 1, 0);
}

TEST(ascii_fbx_may_have_comments_and_any_line_ends_among_its_numbers)
{
    const char *document =
        replaced(moving_triangle(), "0,0,0,1,0,0,0,1,0", "0,0,0 ; a: {\"\n,1e0,0,0,\n  0, 1.0 ,0,");
    expect_moving_triangle(load_text(document));
    expect_moving_triangle(load_text(replaced(document, "\n", "\r\n")));
}

TEST(ascii_fbx_names_lose_their_class_and_their_escapes)
{
    const kiln_scene *scene =
        load_text(fbx_document("2>1", fbx_model(1, "a::&quot;b&quot;", ""),
                               replaced(fbx_triangle(""), "mesh", "5&quot;")));
    assert_string_equal(mesh_of(scene, "a::\"b\"")->name, "5\"");
}

TEST(an_fbx_version_outside_the_known_ones_is_named)
{
    expect_error(refusal_of_text(replaced(moving_triangle(), "7400", "2000")), KILN_ERROR_FORMAT,
                 "version 2000");
    expect_warning(load_text(replaced(moving_triangle(), "7400", "7900")),
                   KILN_WARNING_APPROXIMATED, "7900");
}

TEST(an_fbx_property_falls_back_on_its_template)
{
    const kiln_scene *scene = load_text(fbx_with_section(
        fbx_document("", fbx_model(1, "plain", ""), fbx_model(3, "own", "Lcl Scaling=5,5,5")),
        "Definitions: { ObjectType: 'Model' { PropertyTemplate: 'FbxNode' {"
        "Properties70: { P: 'Lcl Scaling','','','',2,2,2 } } } }"));
    expect_numbers(scene->nodes[node_named(scene, "plain")].transform.scale, 2, 2, 2);
    expect_numbers(scene->nodes[node_named(scene, "own")].transform.scale, 5, 5, 5);
}

TEST(of_a_repeated_fbx_property_the_last_counts)
{
    const kiln_scene *scene =
        load_text(fbx_document("", fbx_model(1, "n", "Lcl Scaling=2,2,2;Lcl Scaling=3,3,3")));
    expect_numbers(scene->nodes[0].transform.scale, 3, 3, 3);
}

TEST(fbx_properties_and_records_are_found_alike_in_long_lists)
{
    const char *filler = repeated("a=1;Lcl Scalinf=4,4,4;Lcl Scalinh=4,4,4;", 20);
    const char *properties =
        text_of("%sLcl Scaling=2,2,2;%sLcl Scaling=3,3,3;%s", filler, filler, filler);
    const char *records = repeated("Layer: 0\nVertices: 0,0,0,9,0,0,0,9,0\n", 20);
    const kiln_scene *scene =
        load_text(fbx_document("2>1", fbx_model(1, "n", properties), fbx_triangle(records)));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 3, 3, 0);
}

TEST(what_gltf_cannot_hold_of_an_fbx_file_is_named_and_the_rest_converts)
{
    const kiln_scene *scene =
        load_text(fbx_document("2>1;4>2", fbx_model(1, "n", ""), fbx_triangle(""),
                               fbx_object("Model", 3, "vase", "NurbsSurface", "", ""),
                               fbx_object("Deformer", 4, "ripple", "VertexCacheDeformer", "", ""),
                               fbx_object("Constraint", 5, "gaze", "Aim", "", "")));
    expect_warning(scene, KILN_WARNING_DROPPED, "NURBS shape \"vase\"");
    expect_warning(scene, KILN_WARNING_DROPPED, "cache \"ripple\"");
    expect_warning(scene, KILN_WARNING_DROPPED, "constraint \"gaze\"");
    expect_near(shape_at_rest(scene).area, 0.5);
}
