/* glTF that is damaged, or needs what we lack. */
#include "support/gltf.h"
#include "support/support.h"

static const kiln_error *refusal_of_members(const char *members)
{
    return refusal_of_text(gltf_text(gltf_start(), members));
}

/* Uses most kinds of element. */
static blob small_glb(void)
{
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 0, 1, 2);
    gltf_add(draft, AS_UBYTE, "VEC4", "", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    gltf_add(draft, AS_UBYTE, "VEC4", ",'normalized':true", 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0,
             0);
    gltf_add_floats(draft, "SCALAR", 0, 1, 2);
    return gltf_binary(draft,
                       "'nodes':[{'mesh':0,'skin':0,'children':[1]},{}],'skins':[{'joints':[1]}],"
                       "'meshes':[{'primitives':[{'indices':1,'mode':4,'targets':[{'POSITION':0}],"
                       "'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3}}]}],"
                       "'animations':[{'samplers':[{'input':4,'output':0}],"
                       "'channels':[{'sampler':0,'target':{'node':1,'path':'scale'}}]}]");
}

TEST(a_required_gltf_extension_is_refused_by_name)
{
    const char *members =
        GLTF_TRIANGLE ",'extensionsRequired':['KHR_texture_transform','ACME_compression']";
    expect_error(refusal_of_members(members), KILN_ERROR_UNSUPPORTED, "ACME_compression");
    expect_exit(run_meshkiln("convert", write_text("a.gltf", gltf_text(gltf_start(), members)),
                             "-o", "a.glb"),
                1, "ACME_compression");
    assert_false(file_exists("a.glb"));
}

TEST(other_versions_of_gltf_are_refused)
{
    const char *text = gltf_text(gltf_start(), GLTF_TRIANGLE);
    expect_error(refusal_of_text(replaced(text, "2.0", "1.0")), KILN_ERROR_FORMAT, "\"1.0\"");
    expect_error(refusal_of_blob(((blob){"glTF\1\0\0\0\14\0\0\0", 12}), NULL), KILN_ERROR_FORMAT,
                 "version 1");
}

TEST(a_bad_gltf_index_is_refused_with_its_owner)
{
    static const char *const faults[][2] = {
        {"'nodes':[{'mesh':0}]", "nodes[0] has the index 0 into \"meshes\""},
        {"'nodes':[{},{'camera':-1}]", "nodes[1] has the index -1"},
        {"'nodes':[{'children':[0.5]},{}]", "nodes[0] has the index 0.5"},
        {"'nodes':[{'children':['1']},{}]", "nodes[0] needs a number as its index"},
        {"'nodes':[{'children':[4294967297]},{}]", "nodes[0] has the index 4294967297"},
        {"'scenes':[{'nodes':[1]}],'nodes':[{}]", "scenes[0] has the index 1"},
        {GLTF_SHOWING("'attributes':{'POSITION':1}"), "meshes[0] has the index 1"},
        {GLTF_SHOWING(GLTF_CORNERS ",'material':0"), "into \"materials\""},
        {GLTF_SHOWING(GLTF_CORNERS ",'mode':7"), "mode 7"},
        {GLTF_SHOWING(GLTF_CORNERS ",'indices':0"), "needs SCALAR"},
        {GLTF_TRIANGLE
         ",'animations':[{'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]",
         "sampler is missing"},
        {"'nodes':[{'matrix':[1,2,3]}]", "16 finite numbers"},
        {"'nodes':[3]", "array of objects"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_members(faults[i][0]), KILN_ERROR_MALFORMED, faults[i][1]);
    }
}

TEST(gltf_data_cannot_reach_past_what_holds_it)
{
    static const char *const faults[][3] = {
        {"\"VEC3\",\"count\":3", "\"VEC3\",\"count\":4", "its view has only 36 bytes"},
        {"\"VEC3\",", "\"VEC3\",\"byteOffset\":4,", "its view has only 36 bytes"},
        {"\"byteOffset\":0,", "\"byteOffset\":0,\"byteStride\":16,", "16 apart"},
        {"\"byteOffset\":0,", "\"byteOffset\":0,\"byteStride\":4,", "4 apart"},
        {"\"byteOffset\":0,", "\"byteOffset\":8,", "its buffer has only 40"},
        {"\"byteOffset\":0,", "\"byteOffset\":1e19,", "whole number"},
        {"\"VEC3\",\"count\":3", "\"VEC3\",\"count\":2", "index 2, but its primitive has only 2"},
        {"5126", "5124", "componentType"},
        {";base64,", ";base64,!", "not base64"},
    };
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 0, 1, 2);
    const char *text = gltf_text(draft, GLTF_SHOWING(GLTF_CORNERS ",'indices':1"));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_text(replaced(text, faults[i][0], faults[i][1])),
                     KILN_ERROR_MALFORMED, faults[i][2]);
    }
}

TEST(gltf_nodes_must_make_trees)
{
    expect_error(refusal_of_members("'nodes':[{'children':[0]}]"), KILN_ERROR_MALFORMED, "cycle");
    expect_error(
        refusal_of_members("'scenes':[{'nodes':[0]}],'nodes':[{'children':[1]},{'children':[0]}]"),
        KILN_ERROR_MALFORMED, "cycle");
    expect_error(refusal_of_members("'nodes':[{'children':[2]},{'children':[2]},{}]"),
                 KILN_ERROR_MALFORMED, "one parent");
    const char *chain = gltf_text(gltf_start(), "'nodes':[{'children':[1]},{'children':[2]},{}]");
    expect_error(refusal_of_blob(blob_of(chain), &(kiln_load_opts){.limits.depth = 2}),
                 KILN_ERROR_LIMIT, "depth");
}

TEST(gltf_cut_at_any_byte_is_called_cut_short)
{
    const blob files[] = {small_glb(), blob_of(gltf_text(gltf_start(), GLTF_TRIANGLE))};
    const kiln_load_opts opts = {.format = KILN_FORMAT_GLTF, .name = "cut"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(shape_at_rest(load_blob(files[i], &opts)).count, 1);
        for (size_t size = strlen("glTF"); size < files[i].size; size++) {
            expect_error(refusal_of_blob(((blob){files[i].data, size}), &opts),
                         KILN_ERROR_TRUNCATED, "cut:");
        }
    }
}

TEST(a_glb_with_any_byte_changed_is_valid_or_refused_by_name)
{
    static const uint8_t steps[] = {1, 255, 5, 128};
    blob file = small_glb();
    char *copy = memcpy(allocate(file.size, 1), file.data, file.size);
    for (size_t i = 0; i < file.size * COUNT_OF(steps); i++) {
        size_t at = i / COUNT_OF(steps);
        kiln_error err = {0};
        copy[at] = (char)((uint8_t)file.data[at] + steps[i % COUNT_OF(steps)]);
        kiln_scene *scene =
            kiln_load_memory(copy, file.size, &(kiln_load_opts){.name = "odd"}, &err);
        bool is_sound = scene ? kiln_scene_validate(scene, &err)
                              : err.status != KILN_ERROR_LIMIT && strstr(err.message, "odd:");
        kiln_scene_free(scene);
        if (!is_sound) {
            fail_with("byte %zu: %s", at, err.message);
        }
        copy[at] = file.data[at];
    }
}
