/* Small files that ask for too much, and large ones that must cost no more than their size. The
 * caps are far above what either needs, and far below what it would take to get them wrong. */
#include "support/support.h"

#define CAPS ((run_setup){.memory_limit = 1024, .cpu_limit = 10})
#define convert_capped(...) run_meshkiln_with(CAPS, "convert", "-o", "out.glb", "-j1", __VA_ARGS__)

static void expect_refusal(run_result result, const char *file, const char *words)
{
    expect_contains(expect_exit(result, 1, words).err, file);
    assert_false(file_exists("out.glb"));
}

/* Each level holds the one below twice, which makes a million million nodes. */
static const char *write_instancing(void)
{
    const char *levels = "<node id='n0'/>";
    for (int i = 0; i < 40; i++) {
        levels = text_of(
            "%s<node id='n%d'><instance_node url='#n%d'/><instance_node url='#n%d'/></node>",
            levels, i + 1, i, i);
    }
    return write_text("in.dae", dae_document(text_of("<library_nodes>%s</library_nodes>", levels),
                                             "<node><instance_node url='#n40'/></node>"));
}

TEST(the_command_refuses_a_file_past_the_node_limit)
{
    expect_refusal(convert_capped(write_instancing(), "--limit", "nodes=50000"), "in.dae",
                   "limit of 50000 nodes");
}

TEST(the_command_refuses_a_file_past_the_memory_limit)
{
    expect_refusal(
        convert_capped(write_instancing(), "--limit", "memory=16", "--limit", "nodes=4000000000"),
        "in.dae", "memory limit of 16 MiB");
}

TEST(the_command_refuses_a_file_past_the_depth_limit)
{
    const char *path = write_text(
        "in.dae",
        dae_document("", text_of("%s%s", repeated("<node>", 50000), repeated("</node>", 50000))));
    expect_refusal(convert_capped(path), "in.dae", "depth limit of 2048");
    expect_refusal(convert_capped(path, "--limit", "depth=10000"), "in.dae",
                   "depth limit of 10000");
    expect_exit(convert_capped(path, "--limit", "depth=10001"), 2, "at most 10000");
}

TEST(the_command_refuses_a_file_past_the_pixel_limit)
{
    blob image = png_of((picture){2, 2, (const uint32_t[4]){0}});
    char *bytes = memcpy(allocate(image.size, 1), image.data, image.size);
    bytes[18] = bytes[22] = '\xFF'; /* the header now claims 65,282 by 65,282 */
    write_blob("huge.png", (blob){bytes, image.size});
    write_text("paint.mtl", "newmtl paint\nmap_d huge.png\n");
    expect_refusal(convert_capped(write_text("in.obj", OBJ_PAINTED)), "huge.png",
                   "limit of 268435456");
    write_blob("huge.png", image);
    expect_refusal(convert_capped("in.obj", "--limit", "pixels=3"), "huge.png", "limit of 3");
}

/* Root nodes that all slide in each clip. */
static kiln_scene *new_sliders(uint32_t node_count, uint32_t clip_count, float seconds)
{
    kiln_scene *scene = kiln_scene_create(NULL);
    char name[32];
    for (uint32_t n = 0; n < node_count; n++) {
        snprintf(name, sizeof name, "n%u", n);
        kiln_add_node(scene, name, KILN_NONE);
    }
    for (uint32_t c = 0; c < clip_count; c++) {
        snprintf(name, sizeof name, "take%u", c);
        kiln_add_clip(scene, name);
        for (uint32_t n = 0; n < node_count; n++) {
            kiln_add_track(scene, c,
                           &(kiln_track){n, KILN_TRANSLATION, KILN_LINEAR, 2, (float[]){0, seconds},
                                         (float[]){0, 0, 0, 1, 0, 0}});
        }
    }
    return scene;
}

static const char *write_sliders(uint32_t node_count, uint32_t clip_count, float seconds)
{
    save_scene(keep_scene(new_sliders(node_count, clip_count, seconds)), "in.glb");
    return "in.glb";
}

TEST(the_command_refuses_a_file_past_the_key_limit)
{
    expect_refusal(convert_capped(write_sliders(1, 1, 1e8F), "--fps", "30"), "take0",
                   "limit of 100000000 keys");
    expect_refusal(convert_capped(write_sliders(2000, 1, 1e6F), "--limit", "keys=100"), "in.glb",
                   "limit of 100 keys");
    /* Key reduction works from the keys, so a long clip costs it nothing. */
    expect_success(convert_capped("in.glb", "--tolerance", "1"));
}

TEST(draw_refuses_to_work_past_its_effort)
{
    expect_success(run_meshkiln("make", "cylinder", "--segments", "1024", "-o", "in.glb"));
    expect_exit(run_meshkiln_with(CAPS, "draw", "in.glb", "-o", "a.svg", "--effort", "0.001"), 1,
                "in.glb: too many of its 4096 faces overlap");
    assert_false(file_exists("a.svg"));
    expect_success(run_meshkiln_with(CAPS, "draw", "in.glb", "-o", "a.svg"));
}
