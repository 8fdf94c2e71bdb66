/* Meshes, nodes, skins, clips and companion files in glTF output. */
#include "support/support.h"

#define PRIMITIVE "meshes/0/primitives/0/"

TEST(gltf_positions_come_with_their_bounds_and_winding)
{
    glb file = glb_of(load_text("v -1 2 3\nv 4 -5 6\nv 0 0 -7\nf 1 2 3\n"));
    static const double corners[3][3] = {{-1, 2, 3}, {4, -5, 6}, {0, 0, -7}};
    accessor positions = read_accessor(file, PRIMITIVE "attributes/POSITION");
    accessor indices = read_accessor(file, PRIMITIVE "indices");
    assert_int_equal(indices.count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_memory_equal(positions.values + 3 * (size_t)indices.values[i], corners[i],
                            sizeof corners[i]);
    }
    size_t index = index_at(file.json, PRIMITIVE "attributes/POSITION");
    expect_json(file.json, text_of("accessors/%zu/min", index), -1, -5, -7);
    expect_json(file.json, text_of("accessors/%zu/max", index), 4, 2, 6);
}

TEST(each_gltf_primitive_finds_its_own_vertices)
{
    glb file = glb_of(load_text(OBJ_CORNERS "v 7 0 0\nv 9 0 0\nf 1 2 3\nl 4 5\np 5\n"));
    static const double last_xs[] = {0, 9, 9};
    assert_int_equal(length_at(file.json, "meshes/0/primitives"), 3);
    expect_json(file.json, "meshes/0/primitives/1/mode", 1);
    expect_json(file.json, "meshes/0/primitives/2/mode", 0);
    for (size_t i = 0; i < 3; i++) {
        accessor positions =
            read_accessor(file, text_of("meshes/0/primitives/%zu/attributes/POSITION", i));
        accessor indices = read_accessor(file, text_of("meshes/0/primitives/%zu/indices", i));
        assert_int_equal(indices.count, 3 - i);
        expect_near(positions.values[3 * (size_t)indices.values[2 - i]], last_xs[i]);
    }
}

TEST(short_indices_never_use_the_restart_value)
{
    for (size_t count = 65535; count <= 65536; count++) {
        glb file = glb_of(load_text(repeated("v 0 0 0\n", count)));
        size_t index = index_at(file.json, PRIMITIVE "indices");
        expect_json(file.json, text_of("accessors/%zu/componentType", index),
                    count == 65535 ? 5123 : 5125);
        expect_within(read_accessor(file, PRIMITIVE "indices").values[count - 1], count - 1, 0);
    }
}

TEST(the_node_tree_and_instancing_survive_with_no_added_root)
{
    const char *document = dae_document(
        "", "<node name='top'><translate>1 2 3</translate><rotate>0 0 1 90</rotate>"
            "<scale>2 3 4</scale>" DAE_TRIANGLE "<node name='leaf'>" DAE_TRIANGLE "</node></node>");
    glb file =
        glb_of(load_text(dae_with_asset(document, "<unit meter='2'/><up_axis>Z_UP</up_axis>")));
    assert_int_equal(length_at(file.json, "nodes"), 2);
    assert_int_equal(length_at(file.json, "meshes"), 1);
    expect_json(file.json, "scenes/0/nodes", 0);
    expect_json(file.json, "nodes/0/children", 1);
    expect_json(file.json, "nodes/0/translation", 2, 6, -4);
    expect_json(file.json, "nodes/0/rotation", 0, M_SQRT1_2, 0, M_SQRT1_2);
    expect_json(file.json, "nodes/0/scale", 2, 4, 3);
    expect_json(file.json, "nodes/1/mesh", 0);
}

TEST(any_name_is_valid_json)
{
    static const char name[] = "a \"b\" \\ \n\t\x01 é 模型";
    kiln_scene *scene = built_triangle();
    scene->nodes->name = name;
    assert_string_equal(string_at(glb_of(scene).json, "nodes/0/name"), name);
}

TEST(a_vertex_keeps_more_than_four_weights_in_gltf)
{
    kiln_scene *scene = built_skinned_triangle(6);
    scene->skins->inverse_binds[5].m[13] = -2;
    glb file = glb_of(scene);
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/JOINTS_0").values, 5, 4, 3, 2);
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/JOINTS_1").values, 1, 0, 0, 0);
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/WEIGHTS_0").values, 6 / 21.0, 5 / 21.0,
                   4 / 21.0, 3 / 21.0);
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/WEIGHTS_1").values, 2 / 21.0, 1 / 21.0,
                   0, 0);
    accessor binds = read_accessor(file, "skins/0/inverseBindMatrices");
    assert_int_equal(binds.count, 6);
    expect_numbers(binds.values + 5 * binds.width, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1);
    expect_json(file.json, "skins/0/joints", 1, 2, 3, 4, 5, 6);
    assert_int_equal(length_at(file.json, "scenes/0/nodes"), 1); /* joints need a common root */
}

TEST(joints_past_255_keep_their_numbers_in_gltf)
{
    glb file = glb_of(built_skinned_triangle(258));
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/JOINTS_0").values, 257, 256, 255, 254);
}

TEST(a_morph_that_moves_few_vertices_is_sparse)
{
    kiln_scene *scene = load_text(obj_grid(4));
    kiln_mesh *mesh = scene->meshes;
    size_t count = 3 * (size_t)mesh->vertex_count;
    mesh->morph_count = 3;
    mesh->morphs = kiln_scene_alloc(scene, 3, sizeof *mesh->morphs);
    for (size_t m = 0; m < 3; m++) {
        mesh->morphs[m] =
            (kiln_morph){.name = text_of("m%zu", m),
                         .weight = 0.25F * (float)m,
                         .position_deltas = kiln_scene_alloc(scene, count, sizeof(float))};
    }
    mesh->morphs[0].position_deltas[22] = 2;
    for (size_t i = 0; i < count; i++) {
        mesh->morphs[1].position_deltas[i] = (float)i;
    }
    glb file = glb_of(scene);
    for (size_t m = 0; m < 3; m++) {
        accessor deltas = read_accessor(file, text_of(PRIMITIVE "targets/%zu/POSITION", m));
        assert_int_equal(deltas.count, mesh->vertex_count);
        expect_floats_at(HERE, "the deltas", mesh->morphs[m].position_deltas, deltas.values, count);
    }
    size_t first = index_at(file.json, PRIMITIVE "targets/0/POSITION");
    expect_json(file.json, text_of("accessors/%zu/sparse/count", first), 1);
    expect_json(file.json, text_of("accessors/%zu/min", first), 0, 0, 0);
    expect_json(file.json, text_of("accessors/%zu/max", first), 0, 2, 0);
    expect_json(file.json, "meshes/0/weights", 0, 0.25, 0.5);
    assert_string_equal(string_at(file.json, "meshes/0/extras/targetNames/2"), "m2");
}

TEST(a_clip_becomes_a_named_gltf_animation)
{
    kiln_scene *scene = built_triangle();
    kiln_track track = {0, KILN_SCALE,         KILN_STEP,
                        2, (float[]){0.5F, 2}, (float[]){1, 2, 3, 4, 5, 6}};
    kiln_add_track(scene, kiln_add_clip(scene, "grow"), &track);
    glb file = glb_of(scene);
    assert_string_equal(string_at(file.json, "animations/0/name"), "grow");
    assert_string_equal(string_at(file.json, "animations/0/channels/0/target/path"), "scale");
    assert_string_equal(string_at(file.json, "animations/0/samplers/0/interpolation"), "STEP");
    expect_numbers(read_accessor(file, "animations/0/samplers/0/input").values, 0.5, 2);
    expect_numbers(read_accessor(file, "animations/0/samplers/0/output").values, 1, 2, 3, 4, 5, 6);
    size_t times = index_at(file.json, "animations/0/samplers/0/input");
    expect_json(file.json, text_of("accessors/%zu/max", times), 2);
}

TEST(both_kinds_of_camera_reach_gltf)
{
    kiln_scene *scene = built_triangle();
    kiln_add_camera(scene, NULL);
    scene->nodes->camera = kiln_add_camera(scene, NULL);
    scene->cameras[0] = (kiln_camera){
        .name = "eye", .vertical_fov = 0.5F, .aspect = 1.5F, .near_plane = 0.25F, .far_plane = 50};
    scene->cameras[1] = (kiln_camera){.name = "plan",
                                      .orthographic = true,
                                      .half_height = 3,
                                      .aspect = 2,
                                      .near_plane = 1,
                                      .far_plane = 9};
    glb file = glb_of(scene);
    expect_json(file.json, "nodes/0/camera", 1);
    expect_json(file.json, "cameras/0/perspective/yfov", 0.5);
    expect_json(file.json, "cameras/0/perspective/aspectRatio", 1.5);
    expect_json(file.json, "cameras/0/perspective/znear", 0.25);
    expect_json(file.json, "cameras/1/orthographic/xmag", 6);
    expect_json(file.json, "cameras/1/orthographic/ymag", 3);
    expect_json(file.json, "cameras/1/orthographic/zfar", 9);
}

TEST(lights_reach_gltf_except_an_ambient_one)
{
    kiln_scene *scene = built_triangle();
    kiln_add_light(scene, NULL);
    scene->nodes->light = kiln_add_light(scene, NULL);
    scene->lights[0].kind = KILN_LIGHT_AMBIENT;
    scene->lights[1] = (kiln_light){.name = "torch",
                                    .kind = KILN_LIGHT_SPOT,
                                    .color = {1, 0.5F, 0},
                                    .intensity = 7,
                                    .inner_angle = 0.25F,
                                    .outer_angle = 0.5F};
    expect_contains(save_scene(scene, "a.glb"), "ambient");
    json_t *json = parse_glb(read_blob("a.glb")).json;
    json_t *light = find_json(json, "extensions/KHR_lights_punctual/lights/0");
    expect_json(json, "nodes/0/extensions/KHR_lights_punctual/light", 0);
    assert_string_equal(string_at(light, "type"), "spot");
    expect_json(light, "color", 1, 0.5, 0);
    expect_json(light, "intensity", 7);
    expect_json(light, "spot/innerConeAngle", 0.25);
    expect_json(light, "spot/outerConeAngle", 0.5);
}

TEST(a_gltf_file_names_its_companions_as_uris)
{
    blob image = png_of_color(RED);
    write_blob("skin.png", image);
    const kiln_scene *scene = load_painted("map_Kd skin.png");
    write_text("out/other", "");
    save_scene(scene, "out/a #1.gltf");
    glb file = {parse_json(read_text("out/a #1.gltf")), read_blob("out/a #1.bin")};
    assert_string_equal(string_at(file.json, "buffers/0/uri"), "a%20%231.bin");
    assert_string_equal(string_at(file.json, "images/0/uri"), "a%20%231_skin.png");
    assert_int_equal(index_at(file.json, "buffers/0/byteLength"), file.buffer.size);
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/POSITION").values, 0, 0, 0, 1, 0, 0, 0,
                   1, 0);
    expect_same_bytes(read_blob("out/a #1_skin.png"), image);
}

static blob decode_data_uri(const char *uri)
{
    expect_contains(uri, ";base64,");
    write_text("encoded", uri + strcspn(uri, ",") + 1);
    return expect_success(
               run_program((run_setup){0}, (const char *[]){"base64", "-d", "encoded", NULL}))
        .out;
}

TEST(gltf_on_a_stream_embeds_its_companions)
{
    blob image = png_of_color(RED);
    write_blob("skin.png", image);
    load_painted("map_Kd skin.png");
    json_t *json = parse_json(
        expect_success(run_meshkiln("convert", "painted.obj", "--to", "gltf", "-o", "-")).out.data);
    glb file = {json, decode_data_uri(string_at(json, "buffers/0/uri"))};
    expect_numbers(read_accessor(file, PRIMITIVE "attributes/POSITION").values, 0, 0, 0, 1, 0, 0, 0,
                   1, 0);
    expect_same_bytes(decode_data_uri(string_at(json, "images/0/uri")), image);
}
