/* A failure gives a clear message and status 1, and leaves an earlier output as it was. */
#include "support/support.h"

static void expect_harmless_refusal(const char *name, const char *content, const char *words)
{
    write_text(name, content);
    write_text("out/a.glb", "earlier");
    run_result run = expect_exit(run_meshkiln("convert", name, "-o", "out/a.glb"), 1, words);
    assert_memory_equal(run.err, text_of("%s:", name), strlen(name) + 1);
    assert_string_equal(read_text("out/a.glb"), "earlier");
    assert_string_equal(list_folder("out"), "a.glb");
}

TEST(a_collada_file_is_refused_when_cut_at_any_length)
{
    const char *whole = replaced(dae_document("", DAE_TRIANGLE_NODE), "0 1 0</float_array>",
                                 text_of("0 1 0%s</float_array>", repeated(" 0 0 0", 50)));
    assert_int_equal(shape_at_rest(load_text(whole)).count, 1);
    for (size_t size = 1; size < strlen(whole); size++) {
        const kiln_error *err =
            refusal_of_blob(((blob){whole, size}), &(kiln_load_opts){.name = "a.dae"});
        expect_error(err, KILN_ERROR_TRUNCATED, "a.dae:");
    }
    expect_harmless_refusal("a.dae", text_of("%.500s", whole), "cut short");
}

/* OBJ has no end mark, so a cut between lines can only be told while faces are lacking. */
TEST(an_obj_file_cut_at_any_length_never_gives_a_wrong_face)
{
    const char *whole = OBJ_CORNERS "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 3/1/1 1/1/1 2/1/1\n";
    for (size_t size = 1; size < strlen(whole); size++) {
        kiln_error err = {0};
        kiln_scene *scene = kiln_load_memory(whole, size, &(kiln_load_opts){.name = "a.obj"}, &err);
        if (!scene) {
            expect_contains(err.message, "a.obj:");
        } else if (!keep_scene(scene)->warning_count) {
            assert_int_equal(scene->meshes->vertex_count, 3);
            expect_facing(shape_at_rest(scene), 0, 0, 1);
        }
    }
    expect_harmless_refusal("a.obj", OBJ_TRIANGLE "f 1 2", "cut short");
}

TEST(an_empty_file_is_refused)
{
    expect_harmless_refusal("a.obj", "", "empty");
    expect_harmless_refusal("a.dae", " \n", "empty");
}

TEST(a_file_of_the_wrong_format_is_refused)
{
    expect_harmless_refusal("a.obj",
                            "\x7F"
                            "ELF\2\1\1",
                            "no OBJ");
    expect_harmless_refusal("a.dae", "<html><body>Not found</body></html>", "<html>");
    expect_harmless_refusal("a.dae", "Not found", "not XML");
    expect_harmless_refusal("a.txt", "Dear reader", "formats that can be read");
    expect_harmless_refusal("a.obj", "version https://git-lfs.github.com/spec/v1\n",
                            "git lfs pull");
}

TEST(a_bad_index_is_refused)
{
    expect_harmless_refusal("a.obj", OBJ_CORNERS "f 1 2 77\n", "index 77");
    const char *document = dae_document("", DAE_TRIANGLE_NODE);
    expect_harmless_refusal("a.dae", replaced(document, "<p>0 1 2", "<p>0 1 3"), "index 3");
    expect_harmless_refusal("a.dae", replaced(document, "<p>0 1 2", "<p>0 1 -1"), "index -1");
}

TEST(a_reference_cycle_is_refused)
{
    expect_harmless_refusal(
        "a.dae",
        dae_document("<library_nodes><node id='b'><instance_node url='#a'/></node></library_nodes>",
                     "<node id='a'><instance_node url='#b'/></node>"),
        "cycle");
}

TEST(a_path_that_cannot_be_used_is_named)
{
    write_text("folder.obj/a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln("convert", "absent.obj", "-o", "a.glb"), 1, "absent.obj: cannot read");
    expect_exit(run_meshkiln("convert", "folder.obj", "-o", "a.glb"), 1, "folder.obj: cannot read");
    expect_exit(run_meshkiln("convert", "folder.obj/a.obj", "-o", "absent/a.glb"), 1,
                "absent/a.glb: cannot write");
    assert_string_equal(list_folder("."), "folder.obj");
}

TEST(a_full_disk_leaves_an_earlier_output_and_its_companions_whole)
{
    static const char *const formats[] = {"glb",           "gltf",     "obj",
                                          "raw",           "raw-text", "raw-skin",
                                          "raw-skin-text", "raw-anim", "raw-anim-text"};
    static const char *const earlier[] = {"a.out", "a.bin", "a.mtl", "a_ember.png"};
    for (size_t i = 0; i < COUNT_OF(earlier); i++) {
        write_text(earlier[i], "earlier");
    }
    const char *listing = list_folder(".");

    /* The texture and the material library fit, so some companions are complete. */
    const run_setup small_disk = {.file_size_limit = 30000};
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        expect_exit(
            run_meshkiln_with(small_disk, "convert", EMBER_DAE, "-o", "a.out", "--to", formats[f]),
            1, "cannot write");
        assert_string_equal(list_folder("."), listing);
        for (size_t i = 0; i < COUNT_OF(earlier); i++) {
            assert_string_equal(read_text(earlier[i]), "earlier");
        }
    }
}

TEST(a_full_device_is_an_error_even_for_a_small_output)
{
    const run_setup full = {.output = "/dev/full"};
    write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln_with(full, "convert", "a.obj", "-o", "-"), 1,
                "<stdout>: cannot write");
    expect_exit(run_meshkiln_with(full, "info", "a.obj"), 1, "<stdout>: cannot write");
    expect_exit(run_meshkiln_with(full, "info", "a.obj", "--json"), 1, "<stdout>: cannot write");
}
