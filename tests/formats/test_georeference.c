/* Models far from the origin keep their precision. */
#include "support/fbx.h"
#include "support/support.h"

#define EAST 512345.1
#define NORTH 5412345.1
#define CORNERS "512345.1 5412345.1 312.5 512345.2 5412345.1 312.5 512345.1 5412345.2 312.5"
#define OBJ_SURVEY                                                                                 \
    "v 512345.1 5412345.1 312.5\nv 512345.2 5412345.1 312.5\nv 512345.1 5412345.2 312.5\nf -3 -2 " \
    "-1\n"
#define TRIANGLES "<triangles><input semantic='VERTEX' source='#g-v'/><p>0 1 2</p></triangles>"

/* The last node with a mesh must hold the 10 cm triangle, with its first corner at x and y. */
static void expect_triangle(const kiln_scene *scene, double x, double y)
{
    uint32_t index = scene->node_count - 1;
    while (scene->nodes[index].mesh == KILN_NONE) {
        index--;
    }
    const kiln_node *node = &scene->nodes[index];
    const kiln_mesh *mesh = &scene->meshes[node->mesh];
    const kiln_skin *skin = node->skin == KILN_NONE ? NULL : &scene->skins[node->skin];
    const double *world = pose_at(scene, KILN_NONE, 0)->world[skin ? skin->joints[0] : index].m;
    const double expected[3][2] = {{x, y}, {x + 0.1, y}, {x, y + 0.1}};
    for (size_t corner = 0; corner < 3; corner++) {
        for (size_t axis = 0; axis < 2; axis++) {
            double offset = world[12 + axis] + (skin ? skin->inverse_binds[0].m[12 + axis] : 0);
            expect_within(offset + mesh->positions[3 * (size_t)mesh->indices[corner] + axis] -
                              expected[corner][axis],
                          0, 1e-4);
        }
    }
}

TEST(a_survey_keeps_its_precision_from_obj_to_gltf_and_back)
{
    const kiln_scene *scene = load_text(OBJ_SURVEY);
    expect_triangle(scene, EAST, NORTH);
    save_scene(scene, "a.glb");
    save_scene(load_path("a.glb", NULL), "b.obj");
    expect_contains(read_text("b.obj"), "v 512345.1 5412345.1 312.5\nv 512345.2 5412345.1 312.5\n");
}

TEST(each_obj_object_gets_its_own_origin_and_a_near_one_gets_none)
{
    const kiln_scene *scene =
        load_text("o near\nv 9000 0 0\nv 9001 0 0\nv 9000 1 0\nf 1 2 3\no far\n" OBJ_SURVEY);
    expect_numbers(scene->nodes[0].transform.translation, 0, 0, 0);
    expect_triangle(scene, EAST, NORTH);
}

TEST(neighbouring_tiles_share_their_origin)
{
    const kiln_scene *scene =
        load_text(text_of("o a\n" OBJ_SURVEY "o b\n%s", replaced(OBJ_SURVEY, "512345", "512445")));
    assert_memory_equal(scene->nodes[0].transform.translation,
                        scene->nodes[1].transform.translation, 3 * sizeof(double));
    expect_triangle(scene, EAST + 100, NORTH);
}

TEST(a_stray_vertex_at_the_origin_does_not_cost_a_survey_its_precision)
{
    const char *stray = "v 0 0 0\nf -1 -2 -3\n";
    const kiln_scene *scene = load_text(text_of("%s%s", repeated(OBJ_SURVEY, 3000), stray));
    expect_triangle(scene, EAST, NORTH);
    expect_warning(load_text(text_of(OBJ_SURVEY "%s", stray)), KILN_WARNING_APPROXIMATED,
                   "too far apart");
}

static const char *fbx_survey(const char *properties, const char *links, const char *objects)
{
    return fbx_document(text_of("2>1;%s", links), fbx_model(1, "n", properties),
                        fbx_geometry(replaced(CORNERS, " ", ","), "0,1,-3", ""), objects);
}

TEST(an_fbx_survey_keeps_its_precision_in_both_encodings)
{
    expect_triangle(load_text(fbx_survey("", "", "")), EAST, NORTH);
    expect_triangle(
        load_blob(fbx_binary(fbx_survey("", "", ""), (fbx_encoding){7400, false, true}), NULL),
        EAST, NORTH);
}

TEST(a_geometric_translation_may_move_an_fbx_mesh_to_or_from_afar)
{
    const kiln_scene *cancelled =
        load_text(fbx_survey("GeometricTranslation=-512345,-5412345,0", "", ""));
    assert_int_equal(cancelled->node_count, 1);
    expect_triangle(cancelled, 0.1, 0.1);
    const char *model = fbx_model(1, "n", "GeometricTranslation=512345.1,5412345.1,0");
    expect_triangle(
        load_text(fbx_document("2>1", model, fbx_geometry("0,0,0,0.1,0,0,0,0.1,0", "0,1,-3", ""))),
        EAST, NORTH);
}

TEST(a_skinned_fbx_mesh_may_lie_far_away)
{
    const char *objects =
        text_of("%s%s%s", fbx_model(3, "bone", "Lcl Translation=512345.3,5412345.3,0"),
                fbx_object("Deformer", 4, "", "Skin", "", ""),
                fbx_object("Deformer", 5, "", "Cluster", "",
                           "Indexes: 0,1,2 Weights: 1,1,1\n"
                           "Transform: 1,0,0,0,0,1,0,0,0,0,1,0,-512345.3,-5412345.3,0,1"));
    const kiln_scene *scene = load_text(fbx_survey("", "4>2;5>4;3>5", objects));
    expect_triangle(scene, EAST, NORTH);
    save_scene(scene, "a.obj");
    expect_triangle(load_path("a.obj", NULL), EAST, NORTH);
}

TEST(a_collada_survey_keeps_its_precision_with_or_without_a_skin)
{
    const char *mesh = dae_mesh("g", CORNERS, "", TRIANGLES);
    expect_triangle(load_text(dae_document(mesh, "<node><instance_geometry url='#g'/></node>")),
                    EAST, NORTH);
    const char *skin =
        dae_skin((dae_binding){"g", "j", "1 0 0 -512345.3  0 1 0 -5412345.3  0 0 1 0  0 0 0 1", "1",
                               "1 1 1", "0 0 0 0 0 0"});
    const char *nodes = "<node sid='j'><translate>512345.3 5412345.3 0</translate></node>"
                        "<node><instance_controller url='#skin'/></node>";
    expect_triangle(load_text(dae_document(text_of("%s%s", mesh, skin), nodes)), EAST, NORTH);
}

TEST(a_collada_morph_target_may_have_another_origin_than_its_base)
{
    const char *libraries =
        text_of("%s%s", dae_triangle("far", CORNERS), dae_morph("NORMALIZED", "far", "0"));
    const kiln_mesh *mesh = load_text(dae_document(libraries, DAE_TRIANGLE_NODE))->meshes;
    expect_numbers(mesh->morphs[0].position_deltas + 3 * vertex_at(mesh, 0, 0, 0), EAST, NORTH,
                   312.5);
}
