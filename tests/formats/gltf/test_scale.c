/* glTF files that share one large thing among many users, or nest deeply. */
#include "support/gltf.h"
#include "support/support.h"

/* Accessor 1 has four million points at the origin, and accessor 2 picks three. */
static const char *gltf_with_zeros(const char *members)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':4000000");
    gltf_add(draft, AS_UINT, "SCALAR", "", 0, 3999999, 7);
    return write_text("a.gltf", gltf_text(draft, members));
}

TEST(gltf_meshes_unpack_only_their_own_part_of_a_shared_accessor)
{
    enum { COUNT = 3000 };
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1},'indices':2}]}";
    gltf_with_zeros(text_of("'meshes':[%s]", numbered_list(mesh, COUNT)));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb"));
    assert_int_equal(load_path("a.glb", NULL)->mesh_count, COUNT);
}

TEST(gltf_meshes_that_expand_past_the_memory_limit_are_refused_beforehand)
{
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1}}]}";
    gltf_with_zeros(text_of("'meshes':[%s]", numbered_list(mesh, 3000)));
    expect_exit(run_capped("convert", "a.gltf", "-o", "a.glb", "--limit", "memory=100000"), 1,
                "expand to 137330 MiB, past the memory limit of 100000 MiB");
}

TEST(gltf_accessors_that_are_unpacked_again_and_again_meet_the_memory_limit)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':3000");
    gltf_add_accessor(draft, "'componentType':5125,'type':'SCALAR','count':3000");
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1},'indices':2}]}";
    const char *text = gltf_text(draft, text_of("'meshes':[%s]", numbered_list(mesh, 100)));
    expect_error(refusal_of_blob(blob_of(text), &(kiln_load_opts){.limits.memory = 4 << 20}),
                 KILN_ERROR_LIMIT, "unpack to more than the memory limit of 4 MiB");
}

TEST(many_gltf_nodes_share_a_mesh_with_many_morphs)
{
    enum { COUNT = 60000 };
    const char *members = text_of("'nodes':[%s]," GLTF_MESH(GLTF_CORNERS ",'targets':[%s]"),
                                  numbered_list("{'mesh':0}", COUNT), numbered_list("{}", COUNT));
    write_text("a.gltf", gltf_text(gltf_start(), members));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb"));
    assert_int_equal(length_at(parse_glb(read_blob("a.glb")).json, "meshes/0/weights"), COUNT);
}

TEST(many_gltf_skins_share_a_large_mesh)
{
    enum { COUNT = 20000 };
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':300000");
    gltf_add_accessor(draft, "'componentType':5121,'type':'VEC4','count':300000");
    const char *members = text_of("'nodes':[%s],'skins':[%s]," GLTF_MESH(
                                      "'attributes':{'POSITION':1,'JOINTS_0':2,'WEIGHTS_0':2}"),
                                  numbered_list("{'mesh':0,'skin':@}", COUNT),
                                  numbered_list("{'joints':[@]}", COUNT));
    write_text("a.gltf", gltf_text(draft, members));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb", "--quantize"));
    assert_int_equal(load_path("a.glb", NULL)->skin_count, COUNT);
}

static const char *gltf_chain(size_t length)
{
    return gltf_text(gltf_start(),
                     text_of("'nodes':[{},%s]", numbered_list("{'children':[@]}", length - 1)));
}

TEST(the_depth_limit_can_be_raised_to_ten_thousand_and_no_further)
{
    const kiln_load_opts deep = {.limits.depth = UINT32_MAX};
    assert_int_equal(load_text_with(gltf_chain(10000), &deep)->nodes[9999].parent, 9998);
    expect_error(refusal_of_blob(blob_of(gltf_chain(10001)), &deep), KILN_ERROR_LIMIT,
                 "depth limit of 10000");
}

TEST(deep_gltf_json_is_read_up_to_the_depth_limit)
{
    const char *nested = text_of("%s%s", repeated("[", 2000), repeated("]", 2000));
    const char *text = gltf_text(gltf_start(), text_of("'nodes':[{'extras':%s}]", nested));
    assert_int_equal(load_text(text)->node_count, 1);
    expect_error(refusal_of_blob(blob_of(text), &(kiln_load_opts){.limits.depth = 1000}),
                 KILN_ERROR_LIMIT,
                 ":4: the JSON is nested too deeply, past the depth limit of 1000");
}

TEST(members_of_a_large_json_object_are_found_and_the_last_of_two_wins)
{
    const char *members = text_of("'nodes':[{'name':'a',%s,'name':'b','scale':[2,2,2]}]",
                                  numbered_list("'o@':0", 100));
    const kiln_scene *scene = load_text(gltf_text(gltf_start(), members));
    assert_string_equal(scene->nodes[0].name, "b");
    expect_numbers(scene->nodes[0].transform.scale, 2, 2, 2);
}

TEST(a_raw_mesh_of_too_many_instances_is_refused_beforehand)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5125,'type':'SCALAR','count':300000");
    const char *members = text_of("'nodes':[%s]," GLTF_MESH(GLTF_CORNERS ",'indices':1"),
                                  numbered_list("{'mesh':0}", 10000));
    expect_exit(
        run_capped("convert", write_text("a.gltf", gltf_text(draft, members)), "-o", "a.raw"), 1,
        "instanced limit");
}
