/* Reading glTF: containers, buffers, accessors and primitives. */
#include "support/gltf.h"
#include "support/support.h"

#include <unistd.h>

#define FROM_ACCESSOR_1 GLTF_SHOWING("'attributes':{'POSITION':1}")

static void expect_unit_triangle(const kiln_scene *scene)
{
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 1);
    expect_bounds(whole, 0, 0, 0, 1, 1, 0);
    expect_facing(whole, 0, 0, 1);
    expect_no_warnings(scene);
}

static const char *write_with_buffer_at(const char *uri)
{
    return write_text("model/a.gltf", gltf_text_with_uri(gltf_start(), uri, GLTF_TRIANGLE));
}

TEST(gltf_is_read_from_a_glb_or_a_data_uri)
{
    expect_unit_triangle(load_blob(gltf_binary(gltf_start(), GLTF_TRIANGLE), NULL));
    expect_unit_triangle(load_text(gltf_text(gltf_start(), GLTF_TRIANGLE)));
    expect_unit_triangle(
        load_text(text_of("\xEF\xBB\xBF\r\n%s\r\n", gltf_text(gltf_start(), GLTF_TRIANGLE))));
}

TEST(the_json_chunk_of_a_glb_may_be_padded_with_zeros)
{
    blob file = gltf_binary(gltf_start(), GLTF_TRIANGLE "    ");
    char *copy = memcpy(allocate(file.size, 1), file.data, file.size);
    char *end = strstr(copy + 20, "    }");
    *end = '}';
    memset(end + 1, 0, 4);
    expect_unit_triangle(load_blob(((blob){copy, file.size}), NULL));
}

TEST(gltf_that_starts_with_a_long_buffer_is_known_by_its_content)
{
    const char *uri = data_uri_of((blob){allocate(30000, 1), 30000});
    kiln_scene *scene = load_text(text_of("{\"buffers\":[{\"uri\":\"%s\",\"byteLength\":30000}],"
                                          "\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}]}",
                                          uri));
    assert_int_equal(scene->source_format, KILN_FORMAT_GLTF);
}

TEST(a_gltf_buffer_is_found_in_or_below_the_folder_of_the_model)
{
    static const char *const uris[] = {"a.bin", "./A.BIN", "sub%20folder/b.bin",
                                       "sub folder\\\\b.bin", "sub folder/../a.bin"};
    write_blob("model/a.bin", gltf_buffer(gltf_start()));
    write_blob("model/sub folder/b.bin", gltf_buffer(gltf_start()));
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        kiln_scene *scene = load_path(write_with_buffer_at(uris[i]), NULL);
        expect_unit_triangle(scene);
        assert_int_equal(scene->file_count, 2);
    }
}

TEST(a_gltf_buffer_anywhere_else_is_refused)
{
    char folder[4096];
    assert_non_null(getcwd(folder, sizeof folder));
    const char *uris[] = {"../out.bin",
                          "%2E%2E%2Fout.bin",
                          "..\\\\out.bin",
                          "../model2/out.bin",
                          "link.bin",
                          "absent.bin",
                          text_of("%s/out.bin", folder)};
    write_blob("out.bin", gltf_buffer(gltf_start()));
    write_blob("model2/out.bin", gltf_buffer(gltf_start()));
    write_with_buffer_at("");
    assert_int_equal(symlink("../out.bin", "model/link.bin"), 0);
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        expect_error(refusal_of_path(write_with_buffer_at(uris[i]), NULL), KILN_ERROR_IO,
                     "in or below the model's folder");
    }
}

TEST(a_short_gltf_buffer_is_refused_by_name)
{
    write_text("model/a.bin", "short");
    expect_error(refusal_of_path(write_with_buffer_at("a.bin"), NULL), KILN_ERROR_TRUNCATED,
                 "\"a.bin\" is cut short: it has 5 of its 36 bytes");
}

TEST(strided_gltf_accessors_share_a_view)
{
    static const float rows[] = {9, 0, 0, 0, 0.5F, 1, 9, 2, 0, 0, 3, 4, 9, 0, 3, 0, 5, 6};
    gltf_draft *draft = gltf_start();
    gltf_add_view(draft, (blob){(const char *)rows, sizeof rows}, ",'byteStride':24");
    gltf_add_accessor(draft,
                      "'bufferView':1,'byteOffset':4,'componentType':5126,'type':'VEC3','count':3");
    gltf_add_accessor(
        draft, "'bufferView':1,'byteOffset':16,'componentType':5126,'type':'VEC2','count':3");
    kiln_scene *scene =
        load_text(gltf_text(draft, GLTF_SHOWING("'attributes':{'POSITION':1,'TEXCOORD_0':2}")));
    const kiln_mesh *mesh = &scene->meshes[0];
    expect_numbers(mesh->uvs[0] + 2 * vertex_at(mesh, 0, 0, 0), 0.5, 1);
    expect_numbers(mesh->uvs[0] + 2 * vertex_at(mesh, 2, 0, 0), 3, 4);
    expect_numbers(mesh->uvs[0] + 2 * vertex_at(mesh, 0, 3, 0), 5, 6);
}

TEST(quantised_gltf_positions_follow_their_component_type)
{
    static const struct {
        int component;
        double low, high, normal_low, normal_high;
    } kinds[] = {{AS_BYTE, -128, 127, -1, 1},
                 {AS_UBYTE, 51, 255, 0.2, 1},
                 {AS_SHORT, -32768, 16384, -1, 16384.0 / 32767},
                 {AS_USHORT, 13107, 65535, 0.2, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        double low = kinds[i / 2].low;
        double high = kinds[i / 2].high;
        gltf_draft *draft = gltf_start();
        gltf_add(draft, kinds[i / 2].component, "VEC3", i % 2 ? ",'normalized':true" : "", low, low,
                 0, high, low, 0, low, high, 0);
        kiln_scene *scene = load_text(
            gltf_text(draft, "'extensionsRequired':['KHR_mesh_quantization']," FROM_ACCESSOR_1));
        low = i % 2 ? kinds[i / 2].normal_low : low;
        high = i % 2 ? kinds[i / 2].normal_high : high;
        expect_bounds(shape_at_rest(scene), low, low, 0, high, high, 0);
    }
}

TEST(gltf_normals_tangents_colours_and_further_uvs_are_kept)
{
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_BYTE, "VEC3", ",'normalized':true", 0, 60, 80, 0, 60, 80, 0, 60, 80);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1);
    gltf_add(draft, AS_UBYTE, "VEC3", ",'normalized':true", 255, 0, 0, 0, 51, 0, 0, 0, 255);
    gltf_add_floats(draft, "VEC2", 0, 0, 1, 0, 0, 1);
    gltf_add_floats(draft, "VEC2", 0, 0, 7, 8, 0, 1);
    kiln_scene *scene =
        load_text(gltf_text(draft, GLTF_SHOWING("'attributes':{'POSITION':0,'NORMAL':1,'TANGENT':2,"
                                                "'COLOR_0':3,'TEXCOORD_0':4,'TEXCOORD_1':5}")));
    const kiln_mesh *mesh = &scene->meshes[0];
    size_t vertex = vertex_at(mesh, 1, 0, 0);
    expect_numbers(mesh->normals + 3 * vertex, 0, 0.6, 0.8);
    expect_numbers(mesh->tangents + 4 * vertex, 1, 0, 0, -1);
    expect_numbers(mesh->colors + 4 * vertex, 0, 0.2, 0, 1);
    expect_numbers(mesh->uvs[1] + 2 * vertex, 7, 8);
}

static const char *with_sparse_positions(const char *base, double second_index)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, text_of("%s'componentType':5126,'type':'VEC3','count':3,'sparse':{"
                                     "'count':2,'indices':{'bufferView':1,'componentType':5123},"
                                     "'values':{'bufferView':2,'byteOffset':12}}",
                                     base));
    gltf_add(draft, AS_USHORT, "SCALAR", "", 0, second_index);
    gltf_add_floats(draft, "VEC3", 9, 9, 9, -2, 0, 0, 0, 5, 0);
    return gltf_text(draft, FROM_ACCESSOR_1);
}

TEST(sparse_gltf_values_replace_those_of_the_view_or_zeros)
{
    expect_bounds(shape_at_rest(load_text(with_sparse_positions("'bufferView':0,", 2))), -2, 0, 0,
                  1, 5, 0);
    expect_bounds(shape_at_rest(load_text(with_sparse_positions("", 2))), -2, 0, 0, 0, 5, 0);
    expect_error(refusal_of_text(with_sparse_positions("", 3)), KILN_ERROR_MALFORMED,
                 "accessors[1] has a sparse index");
}

TEST(a_tiny_gltf_cannot_ask_for_endless_zeros)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':1000000000");
    const kiln_load_opts opts = {.limits.memory = 1 << 26};
    expect_error(refusal_of_blob(blob_of(gltf_text(draft, FROM_ACCESSOR_1)), &opts),
                 KILN_ERROR_MALFORMED, "accessors[1] has 1000000000 elements, but no data");
}

/* The vertices of each element in turn, as the digit that is their X. */
static const char *elements_of_mode(int mode, int index_component, kiln_topology topology)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 1, 1, 0, 2, 4, 0, 3, 9, 0, 4, 16, 0, 5, 25, 0);
    gltf_add(draft, index_component ? index_component : AS_UINT, "SCALAR", "", 5, 4, 3, 2, 1, 0);
    kiln_scene *scene =
        load_text(gltf_text(draft, text_of(GLTF_SHOWING("'attributes':{'POSITION':1},'mode':%d%s"),
                                           mode, index_component ? ",'indices':2" : "")));
    const kiln_mesh *mesh = &scene->meshes[0];
    assert_int_equal(mesh->primitives[0].topology, topology);
    char *digits = allocate(mesh->index_count + 1U, 1);
    for (size_t i = 0; i < mesh->index_count; i++) {
        digits[i] = (char)('0' + (int)mesh->positions[3 * (size_t)mesh->indices[i]]);
    }
    return digits;
}

TEST(all_seven_gltf_modes_give_their_elements)
{
    assert_string_equal(elements_of_mode(0, 0, KILN_POINTS), "012345");
    assert_string_equal(elements_of_mode(1, 0, KILN_LINES), "012345");
    assert_string_equal(elements_of_mode(2, 0, KILN_LINES), "011223344550");
    assert_string_equal(elements_of_mode(3, 0, KILN_LINES), "0112233445");
    assert_string_equal(elements_of_mode(4, 0, KILN_TRIANGLES), "012345");
    assert_string_equal(elements_of_mode(5, 0, KILN_TRIANGLES), "012132234354");
    assert_string_equal(elements_of_mode(6, 0, KILN_TRIANGLES), "012023034045");
}

TEST(gltf_indices_come_in_three_sizes)
{
    assert_string_equal(elements_of_mode(2, AS_UBYTE, KILN_LINES), "544332211005");
    assert_string_equal(elements_of_mode(4, AS_USHORT, KILN_TRIANGLES), "543210");
    assert_string_equal(elements_of_mode(6, AS_UINT, KILN_TRIANGLES), "543532521510");
}

TEST(the_primitives_of_a_gltf_mesh_may_differ_in_their_attributes)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC3", 2, 0, 0, 3, 0, 0, 2, 1, 0);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 0.5, 1, 0, 0, 0.5, 1, 0, 0, 0.5);
    gltf_add_floats(draft, "VEC3", 0, 1, 0, 0, 1, 0, 0, 1, 0);
    kiln_scene *scene = load_text(gltf_text(
        draft, GLTF_SHOWING(GLTF_CORNERS "},{'attributes':{'POSITION':1,'COLOR_0':2,'NORMAL':3}")));
    const kiln_mesh *mesh = &scene->meshes[0];
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 1, 0, 0), 1, 1, 1, 1);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 1, 0, 0), 0, 0, 1);
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 3, 0, 0), 1, 0, 0, 0.5);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 3, 0, 0), 0, 1, 0);
}

TEST(a_small_user_of_a_shared_gltf_accessor_gets_its_own_dense_and_sparse_values)
{
    double numbers[3 * 100] = {0};
    for (size_t i = 0; i < 100; i++) {
        numbers[3 * i] = (double)i;
    }
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 5, 6, 70);
    gltf_add_numbers(draft, AS_FLOAT, "VEC3",
                     ",'sparse':{'count':3,'indices':{'bufferView':1,'componentType':5121},"
                     "'values':{'bufferView':0}}",
                     numbers, COUNT_OF(numbers));
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 99, 70, 3);
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 70, 6, 20);
    shape whole = shape_at_rest(
        load_text(gltf_text(draft, GLTF_SHOWING("'attributes':{'POSITION':2},'indices':3},"
                                                "{'attributes':{'POSITION':2},'indices':4"))));
    const double expected[2][3][3] = {{{99, 0, 0}, {0, 1, 0}, {3, 0, 0}},
                                      {{0, 1, 0}, {1, 0, 0}, {20, 0, 0}}};
    assert_int_equal(whole.count, 2);
    for (size_t i = 0; i < 6; i++) {
        expect_doubles_at(HERE, "a corner", whole.triangles[i / 3].corners[i % 3],
                          expected[i / 3][i % 3], 3);
    }
}

TEST(a_gltf_data_uri_may_be_percent_encoded)
{
    gltf_draft *draft = gltf_start();
    const char *zeros = repeated("%00", 12);
    const char *const uris[] = {
        text_of("data:application/octet-stream,%s%%00%%00%%80?%s%%00%%00%%80%%3f%%00%%00%%00%%00",
                zeros, zeros),
        replaced(replaced(data_uri_of(gltf_buffer(draft)), "AAAA", "%41AAA"), "base64", "BASE64"),
    };
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        expect_bounds(shape_at_rest(load_text(gltf_text_with_uri(draft, uris[i], GLTF_TRIANGLE))),
                      0, 0, 0, 1, 1, 0);
    }
}
