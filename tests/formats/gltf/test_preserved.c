/* What glTF to glTF keeps beyond geometry, and what edits do to it. */
#include "support/glb.h"
#include "support/gltf.h"
#include "support/images.h"
#include "support/support.h"

#define ANIMATION(target, sampler)                                                                 \
    "'animations':[{'name':'go','channels':[{'sampler':0,'target':{" target "}}],"                 \
    "'samplers':[{'input':1,'output':2" sampler "}]}]"
#define POINTER(path)                                                                              \
    "'path':'pointer','extensions':{'KHR_animation_pointer':{'pointer':'" path "'}}"

static glb converted(const gltf_draft *draft, const char *members)
{
    return glb_of(load_text(gltf_text(draft, members)));
}

static void expect_same_json(glb file, const char *path, const char *expected)
{
    json_t *found = find_json(file.json, path);
    json_t *wanted = parse_json(replaced(text_of("{'value':%s}", expected), "'", "\""));
    if (!json_equal(found, find_json(wanted, "value"))) {
        fail_with("%s is %s, but should be %s", path,
                  found ? json_dumps(found, JSON_ENCODE_ANY) : "missing", expected);
    }
}

TEST(gltf_extras_survive_on_every_object_with_all_their_digits)
{
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_FLOAT, "SCALAR", ",'extras':1", 0, 1);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 1, 1, 1);
    glb file = converted(
        draft, "'extras':[9007199254740993,1.0,'\\u00e9\\n'],'scenes':[{'nodes':[0],'extras':2}],"
               "'nodes':[{'mesh':0,'camera':0,'extras':{'a':{}}}],"
               "'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':1,'extras':3}}],"
               "'materials':[{'extras':4,'pbrMetallicRoughness':{'extras':5}}],"
               "'meshes':[{'extras':{'targetNames':['m'],'b':6},'primitives':[{" GLTF_CORNERS
               ",'material':0,'extras':7,'targets':[{'POSITION':0}]}]}]," ANIMATION(
                   "'node':0,'path':'scale','extras':8", ",'extras':9"));
    static const char *const expected[][2] = {
        {"extras", "[9007199254740993,1.0,'\\u00e9\\n']"},
        {"accessors/3/extras", "1"},
        {"scenes/0/extras", "2"},
        {"nodes/0/extras", "{'a':{}}"},
        {"cameras/0/perspective", "{'yfov':1,'znear':1,'extras':3}"},
        {"materials/0/extras", "4"},
        {"materials/0/pbrMetallicRoughness/extras", "5"},
        {"meshes/0/extras", "{'targetNames':['m'],'b':6}"},
        {"meshes/0/primitives/0/extras", "7"},
        {"animations/0/channels/0/target/extras", "8"},
        {"animations/0/samplers/0/extras", "9"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        expect_same_json(file, expected[i][0], expected[i][1]);
    }
}

TEST(extras_that_are_not_json_are_refused_by_the_gltf_writer)
{
    kiln_scene *scene = load_text(gltf_text(gltf_start(), GLTF_TRIANGLE));
    kiln_error err = {0};
    scene->nodes[0].metadata.extras = "1,\"mesh\":7";
    assert_false(kiln_save_file(scene, "a.glb", NULL, &err));
    assert_int_equal(err.status, KILN_ERROR_INVALID);
}

TEST(every_gltf_scene_is_kept_and_only_the_default_one_is_shown)
{
    kiln_scene *scene = load_text(gltf_text(
        gltf_start(), "'scene':1,'scenes':[{'name':'x','nodes':[0]},{'nodes':[1]}],"
                      "'nodes':[{'name':'a','mesh':0},{'name':'b'}]," GLTF_MESH(GLTF_CORNERS)));
    assert_true(scene->nodes[node_named(scene, "a")].hidden);
    assert_false(scene->nodes[node_named(scene, "b")].hidden);
    glb file = glb_of(scene);
    expect_same_json(file, "scenes", "[{'name':'x','nodes':[1]},{'nodes':[0]}]");
    expect_same_json(file, "nodes", "[{'name':'b'},{'name':'a','mesh':0}]");
    expect_json(file.json, "scene", 1);
}

static kiln_scene *load_spline(void)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 2);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 0, 0, 0);
    return load_text(
        gltf_text(draft, GLTF_TRIANGLE "," ANIMATION("'node':0,'path':'translation'",
                                                     ",'interpolation':'CUBICSPLINE'")));
}

TEST(a_gltf_spline_is_written_back_unless_its_keys_were_edited)
{
    kiln_scene *scene = load_spline();
    glb file = glb_of(scene);
    assert_string_equal(string_at(file.json, "animations/0/samplers/0/interpolation"),
                        "CUBICSPLINE");
    expect_near(read_accessor(file, "animations/0/samplers/0/output").values[9], 12);
    scene->clips[0].tracks[0].values[0] = 5;
    file = glb_of(scene);
    assert_null(find_json(file.json, "animations/0/samplers/0/interpolation"));
    expect_near(read_accessor(file, "animations/0/samplers/0/output").values[0], 5);
}

TEST(a_gltf_pointer_follows_its_element_to_a_new_index)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 1, 0);
    glb file = converted(draft, "'nodes':[{},{'children':[0]}]," ANIMATION(
                                    POINTER("/nodes/0/extensions/KHR_node_visibility/visible"),
                                    ",'interpolation':'STEP'"));
    expect_same_json(file, "animations/0/channels/0/target",
                     "{" POINTER("/nodes/1/extensions/KHR_node_visibility/visible") "}");
    expect_same_json(file, "nodes/1/extensions", "{'KHR_node_visibility':{'visible':true}}");
    expect_json(file.json, "accessors/1/componentType", AS_UBYTE);
    expect_numbers(read_accessor(file, "animations/0/samplers/0/output").values, 1, 0);
}

TEST(gltf_primitives_keep_their_own_sets_of_attributes)
{
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_USHORT, "VEC2", "", 1, 2, 3, 4, 5, 60000);
    gltf_add_floats(draft, "VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1);
    glb file = converted(draft, GLTF_SHOWING(GLTF_CORNERS
                                             ",'targets':[{}]},{'attributes':{'POSITION':0,'_ID':1,"
                                             "'NORMAL':2,'TANGENT':3,'COLOR_0':3},"
                                             "'targets':[{'TANGENT':2,'COLOR_0':3}]"));
    assert_int_equal(json_object_size(find_json(file.json, "meshes/0/primitives/0/attributes")), 1);
    assert_int_equal(json_object_size(find_json(file.json, "meshes/0/primitives/0/targets/0")), 1);
    expect_numbers(read_accessor(file, "meshes/0/primitives/1/attributes/_ID").values, 1, 2, 3, 4,
                   5, 60000);
    expect_numbers(read_accessor(file, "meshes/0/primitives/1/attributes/TANGENT").values, 1, 0, 0,
                   1);
    expect_numbers(read_accessor(file, "meshes/0/primitives/1/targets/0/TANGENT").values, 0, 0, 1);
    expect_numbers(read_accessor(file, "meshes/0/primitives/1/targets/0/COLOR_0").values, 1, 0, 0,
                   1);
}

TEST(gltf_instances_are_nodes_in_the_scene_and_an_extension_in_the_file)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 7, 8, 9);
    kiln_scene *scene = load_text(
        gltf_text(draft, "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':"
                         "{'TRANSLATION':0,'_ID':1}}}}]," GLTF_MESH(GLTF_CORNERS)));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 2, 2, 0);
    scene->nodes[2].transform.translation[2] = 5;
    glb file = glb_of(scene);
    assert_int_equal(length_at(file.json, "nodes"), 1);
    const char *attributes = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
    expect_numbers(read_accessor(file, text_of("%s/TRANSLATION", attributes)).values, 0, 0, 0, 1, 0,
                   5);
    expect_numbers(read_accessor(file, text_of("%s/_ID", attributes)).values, 7, 8, 9);
}

/* The children come first, the first mesh and texture are unused, and both materials are equal. */
static const char *write_avatar(const char *extension)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 1, 1, 1);
    for (int i = 0; i < 8; i++) {
        gltf_add_floats(draft, "SCALAR", 40 + i);
    }
    return write_text(
        "in.gltf",
        gltf_text(
            draft,
            text_of("'nodes':[{'name':'hips','mesh':1},{'name':'top','children':[0]}],"
                    "'meshes':[{'name':'spare','primitives':[{" GLTF_CORNERS "}]},"
                    "{'primitives':[{" GLTF_CORNERS ",'material':1}]}],'materials':[{},{}],"
                    "'textures':[{'source':1},{'source':0}],'images':[{'uri':'%s'},{'uri':'%s'}],"
                    "'extensions':{%s}," ANIMATION("'node':0,'path':'scale'", ""),
                    data_uri_of(png_of_color(RED)), data_uri_of(png_of_color(BLUE)), extension)));
}

#define HUMANOID "{'humanoid':{'humanBones':{'hips':{'node':0}}},'meta':{'thumbnailImage':1}}"

TEST(a_vrm_keeps_its_indices_through_the_small_file_options)
{
    write_avatar("'VRMC_vrm':" HUMANOID);
    kiln_scene *scene = load_path("in.gltf", NULL);
    assert_string_equal(scene->nodes[node_named(scene, "hips")].humanoid_bone, "hips");
    expect_success(run_meshkiln("convert", "in.gltf", "-o", "out.vrm", "--optimize", "--quantize",
                                "--strict"));
    glb file = parse_glb(read_blob("out.vrm"));
    expect_same_json(file, "extensions/VRMC_vrm", HUMANOID);
    expect_same_json(file, "nodes", "[{'name':'hips','mesh':1},{'name':'top','children':[0]}]");
    expect_json(file.json, "meshes/1/primitives/0/material", 1);
    expect_json(file.json, "textures/0/source", 1);
    expect_same_bytes(read_image(file, 1), png_of_color(BLUE));
    expect_exit(run_meshkiln("convert", write_avatar(""), "-o", "plain.vrm"), 1,
                "needs a VRM avatar");
}

TEST(data_that_only_an_unknown_extension_uses_keeps_its_index)
{
    glb file = glb_of(load_path(write_avatar("'ACME_data':{'samples':10}"), NULL));
    expect_numbers(read_accessor(file, "extensions/ACME_data/samples").values, 47);
    expect_same_json(file, "extensionsUsed", "['ACME_data']");
}

TEST(data_that_an_unknown_extension_shares_with_a_clip_keeps_its_index)
{
    static const char *const keys[] = {"output", "scaleAccessor", "_SCALE", "SCALE"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *path = write_avatar(text_of("'ACME_data':{'%s':2}", keys[i]));
        glb file = glb_of(load_path(path, NULL));
        expect_numbers(read_accessor(file, text_of("extensions/ACME_data/%s", keys[i])).values, 0,
                       0, 0, 1, 1, 1);
    }
}

TEST(an_edit_that_breaks_an_extension_drops_it_with_a_warning)
{
    kiln_scene *scene =
        load_path(write_avatar("'ACME_play':{'clip':0},'ACME_note':{'text':'a'}"), NULL);
    kiln_remove_clip(scene, 0);
    expect_same_json(glb_of(scene), "extensions", "{'ACME_note':{'text':'a'}}");
    kiln_error err = {0};
    assert_false(kiln_save_file(scene, "a.glb", &(kiln_save_opts){.strict = true}, &err));
    assert_int_equal(err.status, KILN_ERROR_STRICT);
}

TEST(specular_glossiness_is_written_back_unless_the_material_was_edited)
{
    kiln_scene *scene = load_text(gltf_text(
        gltf_start(), "'materials':[{'extensions':{'KHR_materials_pbrSpecularGlossiness':"
                      "{'glossinessFactor':0.75}}}]," GLTF_SHOWING(GLTF_CORNERS ",'material':0")));
    expect_same_json(
        glb_of(scene), "materials/0",
        "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'glossinessFactor':0.75}}}");
    scene->materials[0].roughness = 0.5F;
    expect_same_json(glb_of(scene), "materials/0",
                     "{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.5}}");
}

#define SEED(name) (PROJECT_FOLDER "/fuzz/seeds/gltf/" name)

TEST(preserved_gltf_is_saved_whole_or_not_at_all_at_every_memory_limit)
{
    const kiln_scene *scene = load_path(SEED("preserved.gltf"), NULL);
    kiln_save_opts opts = {.limits = {.memory = 1}};
    kiln_error err;
    assert_true(kiln_save_file(scene, "whole.glb", NULL, &err));
    while (!kiln_save_file(scene, "limited.glb", &opts, &err)) {
        expect_contains(err.message, "memory");
        opts.limits.memory += 2000;
    }
    expect_same_bytes(read_blob("limited.glb"), read_blob("whole.glb"));
}

TEST(version_1_of_the_meshopt_attribute_codec_is_read)
{
    shape torus = shape_at_rest(load_path(SEED("meshopt_khr.glb"), NULL));
    assert_int_equal(torus.count, 1024);
    expect_bounds(torus, -0.5, -0.125, -0.5, 0.5, 4096.0 / 16383 - 0.125, 0.5);
}

TEST(draco_is_read_or_refused_for_want_of_its_module)
{
    kiln_error err = {0};
    kiln_scene *scene = kiln_load_file(SEED("draco.glb"), NULL, &err);
    if (!scene) {
        expect_error(&err, KILN_ERROR_UNSUPPORTED, "libmeshkiln-draco");
        skip();
    }
    shape grid = shape_at_rest(scene);
    kiln_scene_free(scene);
    assert_int_equal(grid.count, 32);
}
