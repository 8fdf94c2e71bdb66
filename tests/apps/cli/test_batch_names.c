/* Which files a batch writes, and which it leaves alone. */
#include "support/support.h"

#define batch(...) run_meshkiln("batch", __VA_ARGS__)

static void write_painted(const char *stem, const char *texture, blob image)
{
    write_text(
        text_of("in/%s.obj", stem),
        text_of("mtllib %s.lib\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n",
                stem));
    write_text(text_of("in/%s.lib", stem), text_of("newmtl m\nmap_Kd %s.png\n", texture));
    write_blob(text_of("in/%s.png", texture), image);
}

static void expect_texture(const char *path, blob image)
{
    kiln_scene *scene = kiln_load_file(path, NULL, NULL);
    assert_non_null(scene);
    assert_int_equal(scene->image_count, 1);
    blob found = {(const char *)scene->images[0].data, scene->images[0].size};
    expect_same_bytes(found, image);
    kiln_scene_free(scene);
}

TEST(models_whose_companions_share_a_name_keep_their_own_textures)
{
    write_painted("chair", "old_wood", png_of_color(RED));
    write_painted("chair_old", "wood", png_of_color(GREEN));
    const char *const formats[] = {"gltf", "obj"};
    for (size_t i = 0; i < 2; i++) {
        const char *to = formats[i];
        expect_success(batch("in", "-o", to, "--to", to));
        expect_texture(text_of("%s/chair.%s", to, to), png_of_color(RED));
        expect_texture(text_of("%s/chair_old.%s", to, to), png_of_color(GREEN));
    }
    expect_success(
        run_shell("for i in 1 2; do meshkiln batch in -o a --to gltf --shard $i/2; done; "
                  "for i in 2 1; do meshkiln batch in -o b --to gltf --shard $i/2; done; "
                  "diff -r a gltf; diff -r b gltf"));
}

TEST(a_later_run_does_not_take_a_companion_of_an_earlier_one)
{
    write_painted("chair", "old_wood", png_of_color(RED));
    expect_success(batch("in", "-o", "out", "--to", "gltf"));
    write_painted("chair_old", "wood", png_of_color(GREEN));
    expect_exit(batch("in", "-o", "out", "--to", "gltf"), 0, "1 done, 1 up to date");
    expect_texture("out/chair.gltf", png_of_color(RED));
    expect_texture("out/chair_old.gltf", png_of_color(GREEN));
}

TEST(batch_replaces_the_users_own_companion_only_with_force)
{
    write_painted("a", "wood", png_of_color(RED));
    const char *const cases[][2] = {{"gltf", "a.bin"}, {"obj", "a.mtl"}, {"gltf", "a_wood.png"}};
    for (size_t i = 0; i < 3; i++) {
        const char *folder = text_of("out%zu", i);
        const char *own = write_text(text_of("%s/%s", folder, cases[i][1]), "the user's");
        for (int run = 0; run < 2; run++) {
            expect_exit(batch("in", "-o", folder, "--to", cases[i][0]), 1, "batch did not make it");
        }
        assert_string_equal(read_text(own), "the user's");
        expect_success(batch("in", "-o", folder, "--to", cases[i][0], "--force"));
        assert_string_not_equal(read_text(own), "the user's");
        expect_exit(batch("in", "-o", folder, "--to", cases[i][0], "--scale", "2"), 0, "1 done");
    }
}

TEST(batch_remakes_a_deleted_companion)
{
    write_text("in/a.obj", OBJ_TRIANGLE);
    expect_success(batch("in", "-o", "out", "--to", "gltf"));
    assert_int_equal(remove("out/a.bin"), 0);
    expect_exit(batch("in", "-o", "out", "--to", "gltf"), 0, "1 done");
    assert_true(file_exists("out/a.bin"));
}

TEST(a_stamp_of_the_first_release_stays_valid_and_owns_its_companions)
{
    static const char stamp[] = "meshkiln " KILN_VERSION "\0"
                                "3 0\0a.gltf\0"
                                "32 1000000000000\0in/a.obj\0end";
    set_time(write_text("in/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), 1000);
    write_text("out/a.gltf", "old");
    write_text("out/a.bin", "old");
    write_blob("out/.meshkiln/a.gltf.stamp", (blob){stamp, sizeof stamp});
    expect_exit(batch("in", "-o", "out", "--to", "gltf"), 0, "1 up to date");
    write_text("in/a.obj", "f 1 2 3\n");
    expect_exit(batch("in", "-o", "out", "--to", "gltf"), 1, "1 failed");
    write_text("in/a.obj", OBJ_TRIANGLE);
    expect_exit(batch("in", "-o", "out", "--to", "gltf"), 0, "1 done");
}

TEST(inputs_of_one_stem_keep_their_extensions)
{
    write_text("in/a.obj", OBJ_TRIANGLE);
    write_text("in/b.obj", OBJ_TRIANGLE);
    write_blob("in/a.dae", read_blob(EMBER_DAE));
    expect_exit(batch("in", "-o", "out", "--shard", "2/2"), 0, "1 done");
    expect_exit(batch("in", "-o", "out"), 0, "2 done, 1 up to date");
    assert_string_equal(list_folder("out"), ".meshkiln a.dae.glb a.obj.glb b.glb");
}

/* Formats are told by content, so OBJ text serves for any extension. */
TEST(a_newer_format_never_renames_the_output_of_an_older_one)
{
    write_text("a.obj", OBJ_TRIANGLE);
    write_text("a.bvh", OBJ_TRIANGLE);
    write_text("b.stl", OBJ_TRIANGLE);
    write_text("c.stl", OBJ_TRIANGLE);
    write_text("c.glb", "the user's");
    expect_exit(batch("a.obj", "a.bvh", "b.stl", "c.stl", "-o", "."), 0, "4 done");
    assert_string_equal(list_folder("."), ".meshkiln a.bvh a.bvh.glb a.glb a.obj b.glb b.stl c.glb "
                                          "c.stl c.stl.glb");
}

TEST(an_earlier_output_beside_its_source_is_not_an_input)
{
    write_text("in/a.obj", OBJ_TRIANGLE);
    expect_success(batch("in", "-o", "in", "--to", "gltf"));
    expect_exit(batch("in", "-o", "in"), 0, "1 done");
    assert_string_equal(list_folder("in"), ".meshkiln a.bin a.glb a.gltf a.obj");
    write_blob("both/a.dae", read_blob(EMBER_DAE));
    write_text("both/a.obj", OBJ_TRIANGLE);
    expect_exit(batch("both", "-o", "both"), 0, "2 done");
    expect_exit(batch("both", "-o", "both", "--to", "gltf"), 0, "2 done");
}

TEST(inputs_with_the_same_whole_name_fail_alone)
{
    write_text("x/a.obj", OBJ_TRIANGLE);
    write_text("y/a.obj", OBJ_TRIANGLE);
    write_text("y/b.obj", OBJ_TRIANGLE);
    run_result result = expect_exit(batch("x", "y", "-o", "out"), 1, "as would x/a.obj");
    expect_contains(result.err, "1 done, 0 up to date, 2 failed");
}

TEST(an_unreadable_subfolder_fails_alone)
{
    write_text("in/a.obj", OBJ_TRIANGLE);
    write_text("in/locked/b.obj", OBJ_TRIANGLE);

    /* Root needs its capabilities dropped for a folder to be unreadable. */
    run_result result =
        run_shell("chmod 0 in/locked; trap 'chmod 700 in/locked' EXIT; as=; [ $(id -u) != 0 ] || "
                  "as='setpriv --bounding-set -all --inh-caps -all'; $as meshkiln batch in -o out "
                  "--report -");
    expect_exit(result, 1,
                "in/locked/: cannot read: Permission denied\n1 done, 0 up to date, 1 fa");
    expect_contains(result.out.data, "\"failed\"");
}

TEST(a_list_may_have_blank_lines_spaces_and_quotes)
{
    const char *const names[] = {"a.obj", "b c.obj", "d.obj", "caf\xC3\xA9.obj", " e.obj"};
    for (size_t i = 0; i < 5; i++) {
        write_text(names[i], OBJ_TRIANGLE);
    }
    write_text("list", "a.obj \t\n\n  \n \"b c.obj\" \r\n'd.obj'\n\"caf\\303\\251.obj\"\n e.obj\n");
    expect_exit(batch("--files-from", "list", "-o", "out"), 0, "5 done");
    assert_true(file_exists("out/ e.glb"));
}

/* The pipe holds the only worker at the second file. */
TEST(a_report_has_each_finished_file_when_the_run_is_interrupted)
{
    write_text("a.obj", OBJ_TRIANGLE);
    run_result result =
        run_shell("mkfifo b.obj; meshkiln batch a.obj b.obj -o out -j 1 --report r & "
                  "exec 3>b.obj; cp r early; worker=$(cat /proc/$!/task/$!/children); "
                  "kill $!; wait $! || echo $?; [ ! -e /proc/${worker% } ]");
    assert_string_equal(expect_success(result).out.data, "143\n");
    expect_contains(read_text("early"), "\"done\"");
    assert_string_equal(read_text("r"), read_text("early"));
}
