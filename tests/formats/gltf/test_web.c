/* --web, and the sizes that it reports. */
#include "support/glb.h"
#include "support/gltf.h"
#include "support/support.h"

#include <meshkiln/sizes.h>

static uint64_t total_of(kiln_sizes sizes)
{
    return sizes.images + sizes.vertices + sizes.indices + sizes.morphs + sizes.animation +
           sizes.json + sizes.other;
}

TEST(web_drops_a_rest_track_only_if_no_clip_moves_its_property)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 1, 3);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 0, 0, 0, 0, 0, 0);
    const char *clip = "{'samplers':[{'input':1,'output':%d},{'input':1,'output':2}],'channels':["
                       "{'sampler':0,'target':{'node':0,'path':'translation'}},"
                       "{'sampler':1,'target':{'node':1,'path':'translation'}}]}";
    write_text("a.gltf",
               gltf_text(draft, text_of("'nodes':[{},{}],'animations':[%s,%s]",
                                        replaced(clip, "%d", "0"), replaced(clip, "%d", "2"))));
    expect_success(run_meshkiln("convert", "a.gltf", "-o", "a.glb", "--web"));
    const kiln_scene *scene = load_path("a.glb", NULL);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(scene->clips[i].tracks[0].node, 0);
        expect_near(kiln_clip_duration(&scene->clips[i]), 3);
    }
    assert_int_equal(scene->clips[0].track_count, 1);
}

TEST(web_shares_equal_accessors_and_keeps_tiled_uvs)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC2", -3, 0.3, 20.7, 0, 0, 1);
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1}}]}";
    kiln_scene *scene = load_text(gltf_text(draft, text_of("'meshes':[%s,%s]", mesh, mesh)));
    assert_true(kiln_save_file(scene, "a.glb", &(kiln_save_opts){.web = true}, NULL));
    assert_int_equal(length_at(parse_glb(read_blob("a.glb")).json, "accessors"), 3);
    const kiln_scene *again = load_path("a.glb", NULL);
    expect_within(again->meshes[1].uvs[0][1], 0.3, 1.0 / 8192);
    expect_within(again->meshes[1].uvs[0][2], 20.7, 1.0 / 8192);
}

static double web_position_step(const kiln_scene *scene)
{
    assert_true(kiln_save_file(scene, "a.glb", &(kiln_save_opts){.web = true}, NULL));
    const kiln_scene *again = load_path("a.glb", NULL);
    return again->nodes[again->node_count - 1].transform.scale[0];
}

TEST(web_positions_get_more_bits_where_images_fill_the_file)
{
    write_blob("a.png", read_blob(PROJECT_FOLDER "/examples/ember/ember.png"));
    double plain = web_position_step(load_painted("Kd 1 1 1\n"));
    expect_near(plain / web_position_step(load_painted("map_Kd a.png\n")), 4);
}

TEST(web_sizes_add_up_to_the_file_when_it_is_written_and_when_it_is_read)
{
    kiln_sizes written;
    kiln_sizes read;
    kiln_scene *source = load_path(EMBER_DAE, NULL);
    assert_false(kiln_get_sizes(source, &read));
    assert_true(
        kiln_save_file(source, "a.glb", &(kiln_save_opts){.web = true, .sizes = &written}, NULL));
    assert_true(kiln_get_sizes(load_path("a.glb", NULL), &read));
    assert_int_equal(total_of(written), read_blob("a.glb").size);
    assert_int_equal(total_of(read), total_of(written));
    assert_int_equal(read.json, written.json);
    expect_within((double)read.vertices, (double)written.vertices, 16);
    expect_within((double)read.animation, (double)written.animation, 16);
}

TEST(web_prints_where_the_bytes_went_and_needs_gltf)
{
    expect_exit(run_meshkiln("convert", EMBER_DAE, "-o", "a.glb", "--web"), 0, "animation");
    expect_exit(run_meshkiln("convert", EMBER_DAE, "-o", "a.obj", "--web"), 2, "needs");
}
