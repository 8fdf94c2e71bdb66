/* `convert --tangents`. In glTF the tangent points along rising U, and w * cross(normal, tangent)
 * points up the image, which is along falling V. */
#include "support/gltf.h"
#include "support/support.h"

#define ATTRIBUTE(name) "meshes/0/primitives/0/attributes/" name

static glb with_tangents(const char *path)
{
    expect_success(run_meshkiln("convert", path, "--tangents", "-o", "out.glb"));
    return parse_glb(read_blob("out.glb"));
}

static accessor tangents_of_obj(const char *text)
{
    return read_accessor(with_tangents(write_text("in.obj", text)), ATTRIBUTE("TANGENT"));
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void expect_unit_frames(glb file)
{
    accessor normals = read_accessor(file, ATTRIBUTE("NORMAL"));
    accessor tangents = read_accessor(file, ATTRIBUTE("TANGENT"));
    assert_true(tangents.count == normals.count && tangents.width == 4);
    for (size_t v = 0; v < tangents.count; v++) {
        const double *tangent = tangents.values + 4 * v;
        expect_near(dot(tangent, tangent), 1);
        expect_near(dot(tangent, normals.values + 3 * v), 0);
        expect_near(fabs(tangent[3]), 1);
    }
}

/* OBJ's V rises up the image. */
TEST(tangents_follow_u_and_tell_a_mirrored_image)
{
    static const struct {
        const char *uvs;
        double tangent[4];
    } cases[] = {
        {"vt 0 0\nvt 1 0\nvt 0 1\n", {1, 0, 0, 1}},
        {"vt 1 0\nvt 0 0\nvt 1 1\n", {-1, 0, 0, -1}},
        {"vt 0 1\nvt 1 1\nvt 0 0\n", {1, 0, 0, -1}},
        {"vt 0 1\nvt 0 0\nvt 1 1\n", {0, 1, 0, 1}},
        {"vt 0 0\nvt 0.001 0\nvt 0 50\n", {1, 0, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        accessor tangents = tangents_of_obj(text_of(OBJ_CORNERS "%sf 1/1 2/2 3/3\n", cases[i].uvs));
        for (size_t v = 0; v < 3; v++) {
            expect_doubles_at(HERE, cases[i].uvs, tangents.values + 4 * v, cases[i].tangent, 4);
        }
    }
}

TEST(tangents_split_the_vertices_where_an_image_is_mirrored)
{
    glb file = with_tangents(write_text("in.obj", OBJ_CORNERS "v -1 0 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
                                                              "f 1/1 2/2 3/3\nf 1/1 3/3 4/2\n"));
    accessor tangents = read_accessor(file, ATTRIBUTE("TANGENT"));
    accessor indices = read_accessor(file, "meshes/0/primitives/0/indices");
    assert_int_equal(tangents.count, 6);
    for (size_t i = 0; i < indices.count; i++) {
        double side = i < 3 ? 1 : -1;
        expect_numbers(tangents.values + 4 * (size_t)indices.values[i], side, 0, 0, side);
    }
}

/* At the origin, a right angle whose U runs along X meets half of one whose U runs along (1, 1). */
TEST(tangents_weigh_each_face_by_its_angle)
{
    accessor tangents = tangents_of_obj(OBJ_CORNERS "v -9 9 0\nvt 0 0\nvt 1 0\nvt 0 1\nvt -9 18\n"
                                                    "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n");
    double x = 2 + sqrt(0.5);
    double y = sqrt(0.5);
    expect_numbers(tangents.values, x / hypot(x, y), y / hypot(x, y), 0, 1);
}

TEST(tangents_are_unit_frames_on_a_character_and_where_uvs_have_no_area)
{
    expect_unit_frames(with_tangents(EMBER_DAE));
    expect_unit_frames(with_tangents(write_text("in.obj", OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n")));
}

TEST(tangents_leave_a_skinned_character_as_it_was)
{
    shape before = shape_at(load_path(EMBER_DAE, NULL), 0, 0.4);
    shape after = shape_at(load_path(EMBER_DAE, &(kiln_load_opts){.tangents = true}), 0, 0.4);
    assert_int_equal(after.count, before.count);
    for (size_t i = 0; i < 3 * before.count; i++) {
        expect_doubles_at(HERE, "a corner", after.triangles[i / 3].corners[i % 3],
                          before.triangles[i / 3].corners[i % 3], 3);
    }
}

TEST(tangents_that_the_file_has_are_kept)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1);
    gltf_add_floats(draft, "VEC2", 0, 1, 1, 1, 0, 0);
    gltf_add_floats(draft, "VEC4", 0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1);
    const char *members =
        GLTF_SHOWING("'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2,'TANGENT':3}");
    glb file = with_tangents(write_text("in.gltf", gltf_text(draft, members)));
    expect_numbers(read_accessor(file, ATTRIBUTE("TANGENT")).values, 0, 1, 0, -1);
}

TEST(tangents_follow_the_uv_set_of_the_normal_map)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC2", 0, 1, 1, 1, 0, 0);
    gltf_add_floats(draft, "VEC2", 0, 0, 0, 1, 1, 0);
    write_blob("normals.png", png_of_color(0x8080FFFF));
    const char *members =
        "'materials':[{'normalTexture':{'index':0,'texCoord':1}}],'textures':[{'source':0}],"
        "'images':[{'uri':'normals.png'}]," GLTF_SHOWING(
            "'material':0,'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2}");
    glb file = with_tangents(write_text("in.gltf", gltf_text(draft, members)));
    expect_numbers(read_accessor(file, ATTRIBUTE("TANGENT")).values, 0, 1, 0, 1);
}

TEST(tangents_are_not_made_up_without_uvs)
{
    glb file = with_tangents(write_text("in.obj", OBJ_TRIANGLE));
    assert_null(find_json(file.json, ATTRIBUTE("TANGENT")));
}

/* The two triangles share a vertex at the origin, with the same UV and winding, but no edge. */
TEST(tangents_are_averaged_only_across_shared_edges)
{
    glb file = with_tangents(write_text("in.obj", OBJ_CORNERS
                                        "v -1 0 0\nv 0 -1 0\nvt 0 0\nvt 1 0\n"
                                        "vt 0 1\nvt 0 -1\nf 1/1 2/2 3/3\nf 1/1 4/4 5/2\n"));
    accessor tangents = read_accessor(file, ATTRIBUTE("TANGENT"));
    accessor indices = read_accessor(file, "meshes/0/primitives/0/indices");
    expect_numbers(tangents.values + 4 * (size_t)indices.values[0], 1, 0, 0, 1);
    expect_numbers(tangents.values + 4 * (size_t)indices.values[3], 0, -1, 0, 1);
}
