/* Writing glTF with `quantize` and `compress`, and reading EXT_meshopt_compression. */
#include "support/gltf.h"
#include "support/support.h"

#include <meshoptimizer.h>

static blob saved(const kiln_scene *scene, bool quantize, bool compress)
{
    size_t size = 0;
    kiln_save_opts opts = {.quantize = quantize, .compress = compress, .size = &size};
    kiln_error err;
    if (!kiln_save_file(scene, "out.glb", &opts, &err)) {
        fail_with("%s", err.message);
    }
    blob file = read_blob("out.glb");
    assert_int_equal(size, file.size);
    return file;
}

/* The worst distance along an axis between the vertices of two nodes, during the first clip. */
static double stray_of(const kiln_scene *a, uint32_t node_a, const kiln_scene *b, uint32_t node_b)
{
    double worst = 0;
    uint32_t count = a->meshes[a->nodes[node_a].mesh].vertex_count;
    assert_int_equal(b->meshes[b->nodes[node_b].mesh].vertex_count, count);
    for (int step = 0; step < 8; step++) {
        const float *left = posed_positions(pose_at(a, 0, step * 0.13), node_a);
        const float *right = posed_positions(pose_at(b, 0, step * 0.13), node_b);
        for (size_t i = 0; i < 3 * (size_t)count; i++) {
            assert_true(isfinite(right[i]));
            worst = fmax(worst, fabsf(left[i] - right[i]));
        }
    }
    return worst;
}

static uint32_t mesh_node(const kiln_scene *scene)
{
    uint32_t node = 0;
    while (scene->nodes[node].mesh == KILN_NONE) {
        node++;
    }
    return node;
}

static double stray_after(const kiln_scene *scene, bool quantize, bool compress)
{
    const kiln_scene *plain = load_blob(saved(scene, false, false), NULL);
    const kiln_scene *small = load_blob(saved(scene, quantize, compress), NULL);
    assert_int_equal(small->clip_count, plain->clip_count);
    for (uint32_t i = 0; i < plain->clip_count; i++) {
        assert_true(kiln_clip_duration(&small->clips[i]) == kiln_clip_duration(&plain->clips[i]));
    }
    return stray_of(plain, mesh_node(plain), small, mesh_node(small));
}

/* A grid whose morph lifts every `spacing`th vertex by up to `height`, while its node moves. */
static kiln_scene *morphing_grid(uint32_t spacing, float height)
{
    kiln_scene *scene = load_text(obj_grid(12));
    kiln_mesh *mesh = &scene->meshes[0];
    float *deltas = kiln_scene_alloc(scene, mesh->vertex_count, sizeof(float[3]));
    for (uint32_t v = 0; v < mesh->vertex_count; v += spacing) {
        deltas[3 * v + 2] = height * cosf((float)v);
    }
    mesh->morphs = kiln_scene_alloc(scene, 1, sizeof *mesh->morphs);
    mesh->morphs[0] = (kiln_morph){.name = "lift", .position_deltas = deltas};
    mesh->morph_count = 1;
    float times[] = {0, 0.4F, 1};
    float weights[] = {0, 1, 0.3F};
    float places[] = {1000, 0, 0, 1000.01F, 0, 0, 1000.02F, 0.01F, 0};
    uint32_t node = mesh_node(scene);
    uint32_t clip = kiln_add_clip(scene, "c");
    kiln_add_track(scene, clip,
                   &(kiln_track){node, KILN_MORPH_WEIGHTS, KILN_LINEAR, 3, times, weights});
    kiln_add_track(scene, clip, &(kiln_track){node, KILN_TRANSLATION, KILN_STEP, 3, times, places});
    return scene;
}

TEST(shrink_compression_alone_moves_nothing)
{
    const kiln_scene *scene = load_path(EMBER_DAE, NULL);
    assert_true(stray_after(scene, false, true) == 0);
    assert_true(stray_after(morphing_grid(1, 2), false, true) == 0);
    blob file = saved(scene, false, true);
    assert_true(file.size < saved(scene, false, false).size);
    json_t *json = parse_glb(file).json;
    assert_int_equal(length_at(json, "extensionsRequired"), 1);
    assert_non_null(strstr(file.data + 20, "\"fallback\":true"));
}

TEST(shrink_quantized_skins_stay_within_two_millimetres)
{
    const kiln_scene *scene = load_path(EMBER_DAE, NULL);
    expect_within(stray_after(scene, true, false), 0, 0.002);
    expect_within(stray_after(scene, true, true), 0, 0.002);
    assert_true(saved(scene, true, true).size < saved(scene, false, true).size);
    assert_true(saved(scene, true, false).size < saved(scene, false, false).size);
}

TEST(shrink_quantized_morphs_play_whether_dense_sparse_or_huge)
{
    for (int compress = 0; compress < 2; compress++) {
        expect_within(stray_after(morphing_grid(1, 2), true, compress), 0, 0.001);
        expect_within(stray_after(morphing_grid(100, 2), true, compress), 0, 0.001);
        expect_within(stray_after(morphing_grid(1, 500), true, compress), 0, 0.05);
    }
}

static void expect_too_large_to_quantize(const kiln_scene *scene)
{
    kiln_error err;
    save_scene(scene, "plain.glb");
    assert_false(kiln_save_file(scene, "out.glb", &(kiln_save_opts){.quantize = true}, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "cannot be quantized");
}

TEST(shrink_refuses_to_quantize_what_floats_could_not_restore)
{
    kiln_scene *skinned = built_skinned_triangle(1);
    skinned->meshes[0].positions[0] = -1e30F;
    skinned->skins[0].inverse_binds[0].m[0] = 1e30;
    expect_too_large_to_quantize(skinned);
    kiln_scene *morphing = morphing_grid(1, -3e38F);
    morphing->meshes[0].positions[2] = -3e38F;
    expect_too_large_to_quantize(morphing);
}

TEST(shrink_quantized_weights_add_up_and_keep_every_joint)
{
    glb file = parse_glb(saved(built_skinned_triangle(7), true, false));
    const kiln_scene *scene = load_path("out.glb", NULL);
    assert_int_equal(scene->meshes[0].influence_count, 7);
    for (size_t k = 0; k < 7; k++) {
        assert_int_equal(scene->meshes[0].joints[k], 6 - k);
        expect_within(scene->meshes[0].weights[k], (7.0 - (double)k) / 28, 1.0 / 255);
    }
    double sum = 0;
    for (size_t k = 0; k < 8; k++) {
        sum += read_accessor(file, text_of("meshes/0/primitives/0/attributes/WEIGHTS_%zu", k / 4))
                   .values[k % 4];
    }
    expect_near(sum, 1);
}

TEST(shrink_meshes_that_share_a_skin_stay_in_place)
{
    kiln_scene *scene = built_skinned_triangle(2);
    const kiln_mesh *first = &scene->meshes[0];
    kiln_polygons far = {.positions = (const float[]){5, 5, 5, 7, 5, 5, 5, 8, 5},
                         .joints = first->joints,
                         .weights = first->weights,
                         .indices = (const uint32_t[]){0, 1, 2},
                         .vertex_count = 3,
                         .influence_count = 2,
                         .face_count = 1};
    uint32_t mesh = kiln_add_mesh(scene, &far, KILN_NONE, NULL);
    for (uint32_t skin = KILN_NONE; skin != 1; skin++) { /* rigid, then skinned */
        uint32_t node = kiln_add_node(scene, "far", KILN_NONE);
        scene->nodes[node].mesh = mesh;
        scene->nodes[node].skin = skin;
    }
    shape before = shape_at_rest(scene);
    shape after = shape_at_rest(load_blob(saved(scene, true, true), NULL));
    expect_within(after.area, before.area, 0.001);
    for (size_t k = 0; k < 6; k++) {
        expect_within(after.bounds[k], before.bounds[k], 0.003);
    }
}

TEST(shrink_uvs_that_repeat_stay_exact)
{
    const kiln_scene *scene = load_text(OBJ_CORNERS "vt 0 0\nvt 3.3 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    const kiln_scene *again = load_blob(saved(scene, true, true), NULL);
    assert_memory_equal(again->meshes[0].uvs[0], scene->meshes[0].uvs[0], sizeof(float[6]));
}

TEST(shrink_lines_and_points_survive_compression)
{
    const kiln_scene *scene =
        load_text(text_of(OBJ_CORNERS "%s", repeated("l 1 2 3\np 3 1\n", 300)));
    blob file = saved(scene, false, true);
    assert_non_null(strstr(file.data + 20, "\"INDICES\""));
    const kiln_mesh *plain = load_blob(saved(scene, false, false), NULL)->meshes;
    const kiln_mesh *small = load_blob(file, NULL)->meshes;
    assert_int_equal(small->index_count, plain->index_count);
    assert_memory_equal(small->indices, plain->indices, plain->index_count * sizeof(uint32_t));
}

TEST(shrink_saving_fails_cleanly_at_every_memory_limit)
{
    const kiln_scene *scene = morphing_grid(1, 2);
    blob whole = saved(scene, true, true);
    kiln_save_opts opts = {.quantize = true, .compress = true, .limits = {.memory = 1}};
    kiln_error err;
    while (!kiln_save_file(scene, "limited.glb", &opts, &err)) {
        expect_contains(err.message, "memory");
        opts.limits.memory += 2000;
    }
    expect_same_bytes(read_blob("limited.glb"), whole);
}

TEST(shrink_options_are_refused_by_other_formats)
{
    kiln_error err;
    assert_false(
        kiln_save_file(built_triangle(), "a.obj", &(kiln_save_opts){.compress = true}, &err));
    expect_error(&err, KILN_ERROR_INVALID, "only glTF");
    assert_false(file_exists("a.obj"));
}

/* A triangle whose positions are in a compressed view, with these members in its extension. */
static const char *compressed_triangle(const char *members)
{
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    uint8_t *packed = allocate(1, 1000);
    meshopt_encodeVertexVersion(0);
    size_t size = meshopt_encodeVertexBuffer(packed, 1000, corners, 3, sizeof(float[3]));
    const char *text = text_of(
        "{'asset':{'version':'2.0'},'extensionsRequired':['EXT_meshopt_compression'],"
        "'buffers':[{'byteLength':%zu,'uri':'%s'},{'byteLength':36}],"
        "'bufferViews':[{'buffer':1,'byteLength':36,'extensions':{'EXT_meshopt_compression':"
        "{'buffer':0,'byteLength':%zu,'byteStride':12,'count':3,'mode':'ATTRIBUTES'%s}}}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}]," GLTF_TRIANGLE
        "}",
        size, data_uri_of((blob){(const char *)packed, size}), size, members);
    return replaced(text, "'", "\"");
}

TEST(shrink_reader_refuses_what_the_decoders_would_assert_on)
{
    static const char *const cases[][2] = {
        {",'mode':'STRIPS'", "\"mode\""},
        {",'filter':'BLUR'", "\"filter\""},
        {",'count':0", "above 0"},
        {",'byteStride':0", "multiple of 4"},
        {",'byteStride':6", "multiple of 4"},
        {",'byteStride':260", "multiple of 4"},
        {",'filter':'OCTAHEDRAL'", "4 or 8"},
        {",'filter':'QUATERNION'", "8 for QUATERNION"},
        {",'mode':'TRIANGLES'", "2 or 4"},
        {",'mode':'TRIANGLES','byteStride':2,'count':4", "multiple of 3"},
        {",'mode':'INDICES','byteStride':4,'filter':'EXPONENTIAL'", "no filter"},
        {",'mode':'INDICES','byteStride':4", "damaged"},
        {",'byteLength':20", "damaged"},
        {",'count':100000000000", "too few"},
        {",'count':2", "its view has only 24 bytes"},
        {",'byteOffset':1", "its buffer has only"},
    };
    expect_bounds(shape_at_rest(load_text(compressed_triangle(""))), 0, 0, 0, 1, 1, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_error(refusal_of_text(compressed_triangle(cases[i][0])), KILN_ERROR_MALFORMED,
                     cases[i][1]);
    }
}

TEST(shrink_reader_gives_a_valid_scene_or_an_error_for_damaged_data)
{
    blob file = saved(morphing_grid(1, 2), true, true);
    size_t buffer_size = parse_glb(file).buffer.size;
    char *copy = allocate(file.size, 1);
    size_t refusals = 0;
    for (size_t at = file.size - buffer_size; at < file.size; at++) {
        memcpy(copy, file.data, file.size);
        copy[at] = (char)~copy[at];
        kiln_error err;
        kiln_scene *scene = kiln_load_memory(copy, file.size, NULL, &err);
        assert_true(scene ? kiln_scene_validate(scene, &err) : err.message[0] != '\0');
        refusals += !scene;
        kiln_scene_free(scene);
    }
    assert_true(refusals > 0);
}
