/* Reading and writing PLY. */
#include "support/support.h"

#define TEXT "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define SQUARE "element vertex 4\n" XYZ
#define CORNERS "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define QUAD TEXT SQUARE FACES(1) "end_header\n" CORNERS "4 0 1 2 3\n"

static const kiln_load_opts AS_PLY = {.name = "a.ply"};

static void expect_square(const kiln_scene *scene)
{
    expect_near(shape_at_rest(scene).area, 1);
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 1, 0);
    expect_facing(shape_at_rest(scene), 0, 0, 1);
}

TEST(text_ply_takes_any_line_ends)
{
    expect_square(load_text(QUAD));
    expect_square(load_text(replaced(QUAD, "\n", "\r\n")));
    expect_square(load_text(replaced(QUAD, "\n", "\r")));
    expect_square(load_text(replaced(QUAD, "\n", " \n\n")));
    expect_no_warnings(load_text(QUAD));
}

/* The faces come first, and the first byte of the data is a line feed. */
static blob binary_square(bool is_big, const char *line_end)
{
    const char *header = replaced(
        text_of("ply\nformat binary_%s_endian 1.0\nelement face 1\nproperty uchar flags\n"
                "property list ushort short vertex_index\nelement vertex 4\nproperty char z\n"
                "property double y\nproperty uint x\nend_header\n",
                is_big ? "big" : "little"),
        "\n", line_end);
    char *bytes = allocate(strlen(header) + 64, 1);
    char *at = stpcpy(bytes, header);
    *at++ = '\n';
    for (size_t i = 0; i < 5; i++, at += 2) {
        at[is_big] = (char)(i ? i - 1 : 4);
    }
    for (size_t v = 0; v < 4; v++, at += 13) {
        at[is_big ? 1 : 8] = (char)(v >= 2 ? 0x3F : 0);
        at[is_big ? 2 : 7] = (char)(v >= 2 ? 0xF0 : 0);
        at[is_big ? 12 : 9] = (char)(v == 1 || v == 2);
    }
    return (blob){bytes, (size_t)(at - bytes)};
}

TEST(binary_ply_takes_any_byte_order_types_and_order_of_properties)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < 6; i++) {
        const kiln_scene *scene = load_blob(binary_square(i % 2, line_ends[i / 2]), NULL);
        expect_square(scene);
        expect_warning(scene, KILN_WARNING_DROPPED, "\"flags\"");
    }
}

TEST(binary_ply_is_refused_when_cut_at_any_length)
{
    blob whole = binary_square(false, "\n");
    for (size_t size = 3; size < whole.size; size++) {
        expect_error(refusal_of_blob(((blob){whole.data, size}), &AS_PLY), KILN_ERROR_TRUNCATED,
                     "cut short");
    }
}

TEST(damaged_text_ply_names_the_line)
{
    static const char *const cases[][3] = {
        {"4 0 1 2 3", "4 0 1 2 4", "a.ply:14: a face uses index 4"},
        {"4 0 1 2 3", "4 0 1 2", "a.ply:14: a face has too few values"},
        {"1 1 0", "1 one 0", "a.ply:12: found \"one\""},
        {"float y", "real y", "a.ply:5: \"real\" is no type"},
        {"float y", "float w", "x, y and z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_error(refusal_of_blob(blob_of(replaced(QUAD, cases[i][0], cases[i][1])), &AS_PLY),
                     KILN_ERROR_MALFORMED, cases[i][2]);
    }
    expect_error(refusal_of_text(replaced(QUAD, "vertex 4", "vertex 4000000000")),
                 KILN_ERROR_TRUNCATED, "only 5 fit");
}

TEST(a_ply_point_cloud_keeps_colours_properties_and_precision_when_written_again)
{
    const kiln_scene *scene = load_text(
        TEXT "comment Copyright: Ann\nelement vertex 2\nproperty double x\nproperty double y\n"
             "property double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
             "property uchar alpha\nproperty int intensity\nend_header\n"
             "500000.126 0 0 255 128 0 0 7\n500001 0 0 0 0 0 0 9\n");
    for (size_t round = 0; round < 2; round++) {
        const kiln_mesh *mesh = scene->meshes;
        assert_int_equal(mesh->primitives->topology, KILN_POINTS);
        expect_near(scene->nodes->transform.translation[0] + mesh->positions[0] - 5e5, 0.126);
        expect_numbers(mesh->colors, 1, 0.2158605, 0, 1);
        assert_string_equal(mesh->attributes->name, "_intensity");
        expect_numbers(mesh->attributes->values, 7, 9);
        assert_string_equal(scene->copyright, "Ann");
        assert_string_equal(save_scene(scene, text_of("%zu.ply", round)), "");
        scene = load_path(text_of("%zu.ply", round), NULL);
    }
}

TEST(ply_faces_may_have_their_own_uvs_textures_and_colours)
{
    write_blob("a b.png", png_of_color(RED));
    write_blob("c.png", png_of_color(BLUE));
    const kiln_scene *scene =
        load_text(TEXT "comment TextureFile a b.png\ncomment TextureFile c.png\n" SQUARE FACES(
            2) "property list uchar float texcoord\nproperty int texnumber\nproperty float red\n"
               "property float green\nproperty float blue\nend_header\n" CORNERS
               "3 0 1 2 6 0 0.25 1 0 1 1 1 0 1 0\n3 0 2 3 6 0 0 1 1 0 1 0 1 1 1\n");
    expect_square(scene);
    const placed_triangle *first = triangle_over(shape_at_rest(scene), 0.9, 0.1);
    assert_string_equal(scene->images[first->material->maps->image].name, "c.png");
    expect_numbers(first->mesh->uvs[0] + 2 * (size_t)first->vertices[0], 0, 0.75);
    expect_numbers(first->mesh->colors + 4 * (size_t)first->vertices[0], 0, 1, 0, 1);
    expect_no_warnings(scene);
}

TEST(ply_strips_and_edges_are_read)
{
    const kiln_scene *scene =
        load_text(TEXT SQUARE "element tristrips 1\nproperty list int int vertex_indices\n"
                              "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
                              "end_header\n" CORNERS "7 0 1 3 2 -1 0 1\n0 2\n");
    expect_square(scene);
    save_scene(scene, "a.ply");
    const kiln_mesh *mesh = load_path("a.ply", NULL)->meshes;
    assert_int_equal(mesh->primitives[1].topology, KILN_LINES);
    assert_int_equal(mesh->primitives[1].index_count, 2);
}

TEST(a_textured_grid_survives_ply_across_chunks)
{
    kiln_scene *scene = load_text(obj_grid(200));
    blob png = png_of_color(RED);
    scene->meshes->primitives->material = kiln_add_material(scene, "paint");
    scene->materials[scene->material_count - 1].maps->image =
        kiln_add_image(scene, "red.png", png.data, png.size);
    assert_string_equal(save_scene(scene, "a.ply"), "");
    const kiln_scene *back = load_path("a.ply", NULL);
    assert_int_equal(back->images->format, KILN_IMAGE_PNG);
    assert_int_equal(back->meshes->index_count, scene->meshes->index_count);
    assert_memory_equal(back->meshes->indices, scene->meshes->indices,
                        scene->meshes->index_count * sizeof(uint32_t));
    expect_near(back->meshes->uvs[0][1001], scene->meshes->uvs[0][1001]);
}

TEST(ply_normals_that_are_all_zero_count_as_absent)
{
    const kiln_scene *scene =
        load_text(TEXT "element vertex 1\n" XYZ "property float nx\n"
                       "property float ny\nproperty float nz\nend_header\n1 2 3 0 0 0\n");
    assert_null(scene->meshes->normals);
}
