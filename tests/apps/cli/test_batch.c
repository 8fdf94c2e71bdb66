#include "support/support.h"

#include <jansson.h>
#include <unistd.h>

#define PAINTED_CUP                                                                                \
    "mtllib cup.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"

static void write_assets(void)
{
    write_text("assets/a.obj", OBJ_TRIANGLE);
    write_text("assets/props/cup.OBJ", PAINTED_CUP);
    write_text("assets/props/cup.mtl", "newmtl paint\nmap_Kd paint.png\n");
    write_blob("assets/props/paint.png", png_of_color(RED));
    write_text("assets/props/deep/b.v2.obj", OBJ_TRIANGLE);
}

#define expect_batch(summary, ...)                                                                 \
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", __VA_ARGS__), 0, summary)

TEST(batch_mirrors_the_tree_with_the_bytes_of_convert)
{
    write_assets();
    write_text("assets/.hidden/c.obj", OBJ_TRIANGLE);
    write_text("assets/._a.obj", "a resource fork");
    assert_int_equal(symlink("..", "assets/props/up"), 0);
    assert_memory_equal(expect_batch(" 0 failed", "--scale", "2").err, "3 done", 6);
    assert_string_equal(list_folder("web"), ".meshkiln a.glb props");
    assert_string_equal(list_folder("web/props/deep"), "b.v2.glb");
    expect_success(
        run_meshkiln("convert", "assets/props/cup.OBJ", "-o", "cup.glb", "--scale", "2"));
    expect_same_bytes(read_blob("web/props/cup.glb"), read_blob("cup.glb"));
}

TEST(batch_expands_wildcards_that_no_shell_did)
{
    write_assets();
    expect_exit(run_meshkiln("batch", "assets/*.obj", "assets/*/d?ep", "-o", "web"), 0, "2 done");
    assert_string_equal(list_folder("web"), ".meshkiln a.glb b.v2.glb");
    expect_exit(run_meshkiln("batch", "assets/*.fbx", "-o", "web"), 1, "no file matches");
}

TEST(batch_writes_every_kind_of_output)
{
    write_assets();
    expect_batch("3 done", "--to", "GLTF");
    expect_batch("3 done", "--to", "raw-text");
    expect_batch("3 done", "--to", "png", "--size", "24x16");
    expect_batch("3 up to date", "--to", "png", "--size", "24x16");
    expect_batch("3 done", "--to", "svg", "--grey");
    assert_non_null(strstr(read_text("web/a.svg"), "<svg"));
    assert_true(file_exists("web/a.gltf"));
    assert_non_null(strstr(read_text("web/a.raw-text"), "v: 3 f: 1"));
    assert_int_equal(decode_png(read_blob("web/props/cup.png")).width, 24);
}

TEST(batch_redoes_only_what_has_changed)
{
    write_assets();
    expect_batch("3 done", "-j", "2");
    expect_batch("0 done, 3 up to date", "-j", "1");
    set_time("assets/props/paint.png", 1000); /* an older copy is a change too */
    expect_batch("1 done, 2 up to date", "-j", "1");
    write_text("web/a.glb", "cut short");
    assert_int_equal(remove("web/props/cup.glb"), 0);
    expect_batch("2 done, 1 up to date", "-j", "1");
    expect_batch("3 done", "--normals");
    expect_batch("3 up to date", "--normals");
    expect_batch("3 done", "--normals", "--force");
}

TEST(batch_redoes_what_another_version_made_or_a_damaged_stamp_describes)
{
    write_assets();
    expect_batch("3 done", "-j", "1");
    blob stamp = read_blob("web/.meshkiln/a.glb.stamp");
    char *version = strstr(stamp.data, KILN_VERSION);
    assert_non_null(version);
    version[0]++;
    write_blob("web/.meshkiln/a.glb.stamp", stamp);
    stamp = read_blob("web/.meshkiln/props/cup.glb.stamp");
    write_blob("web/.meshkiln/props/cup.glb.stamp", (blob){stamp.data, stamp.size - 3});
    expect_batch("2 done, 1 up to date", "-j", "1");
    stamp = read_blob("web/.meshkiln/a.glb.stamp");
    for (size_t size = stamp.size - 1; size > 0; size--) {
        if (stamp.data[size - 1] == '\0') {
            write_blob("web/.meshkiln/a.glb.stamp", (blob){stamp.data, size});
            expect_batch("1 done, 2 up to date", "-j", "1");
        }
    }
}

TEST(batch_notices_a_missing_file_that_appears_nearby)
{
    write_assets();
    assert_int_equal(remove("assets/props/paint.png"), 0);
    write_blob("assets/walker.md5mesh", read_blob(case_path("md5_root_motion.md5mesh")));
    expect_batch("\"paint.png\" was not found", "-j", "1");
    expect_batch("4 up to date", "-j", "1");
    write_blob("assets/textures/PAINT.png", png_of_color(RED));
    write_blob("assets/walker.md5anim", read_blob(case_path("md5_root_motion.md5anim")));
    expect_batch("2 done, 2 up to date", "-j", "1");
}

TEST(batch_carries_on_past_a_bad_file_and_reports_each)
{
    write_assets();
    write_text("assets/bad \"\033[2J.obj", "v 0 0 0\nf 1 2 3\n");
    run_result result = expect_exit(
        run_meshkiln("batch", "assets", "-o", "web", "-j", "1", "--report", "logs/r.jsonl"), 1,
        "3 done, 0 up to date, 1 failed");
    assert_null(strchr(result.err, '\033'));
    const char *line = read_text("logs/r.jsonl");
    for (size_t i = 0; i < 4; i++, line = strchr(line, '\n') + 1) {
        json_t *record = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        assert_string_equal(json_string_value(json_object_get(record, "status")),
                            i == 1 ? "failed" : "done");
        assert_int_equal(json_array_size(json_object_get(record, "messages")), i == 1);
        assert_true(i != 1 || strcmp(json_string_value(json_object_get(record, "input")),
                                     "assets/bad \"\033[2J.obj") == 0);
        json_decref(record);
    }
    assert_string_equal(line, "");
    result = expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--report", "-"), 1,
                         "3 up to date, 1 failed");
    assert_non_null(strstr(result.out.data, "\"up-to-date\""));
}

/* The pipe holds the only worker at the second file. */
TEST(a_killed_worker_fails_only_its_file)
{
    write_assets();
    run_result result =
        run_shell("mkfifo b.obj; meshkiln batch assets b.obj -o web -j 1 & "
                  "exec 3>b.obj; kill -9 $(cat /proc/$!/task/$!/children); wait $!");
    expect_exit(result, 1,
                "b.obj: its process was ended by signal 9\n3 done, 0 up to date, 1 failed");
}

TEST(a_worker_gives_each_file_only_its_own_messages)
{
    write_text("assets/a.obj", "mtllib a-library-with-a-long-name.mtl\n" OBJ_TRIANGLE);
    write_text("assets/b.obj", OBJ_TRIANGLE);
    write_text("assets/c.obj", "mtllib c.mtl\n" OBJ_TRIANGLE);
    const char *line = expect_batch("3 done", "-j", "1", "--report", "-").out.data;
    for (size_t i = 0; i < 3; i++, line = strchr(line, '\n') + 1) {
        json_t *record = parse_json(text_of("%.*s", (int)strcspn(line, "\n"), line));
        assert_int_equal(length_at(record, "messages"), i != 1);
    }
}

/* The pipe holds the first file back until progress is due. */
#define SLOW_BATCH                                                                                 \
    "rm -f 0.obj; mkfifo 0.obj; meshkiln batch 0.obj assets -o web -j 1 --force & "                \
    "{ sleep 0.35; cat assets/a.obj; } >0.obj; wait $!"

TEST(batch_shows_progress_only_on_a_terminal_and_clears_it)
{
    write_assets();
    run_result result = run_shell_with((run_setup){.has_terminal = true}, SLOW_BATCH);
    expect_exit(result, 0, "\r[####                ]  25% 1 of 4 files, ");
    expect_contains(result.err, " left\033[K\r\033[K4 done");
    assert_memory_equal(expect_success(run_shell(SLOW_BATCH)).err, "4 done", 6);
}

TEST(batch_does_not_take_its_own_outputs_for_inputs)
{
    write_assets();
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets/web"), 0, "3 done");
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets/web"), 0, "0 done, 3 up to date");
    expect_exit(run_meshkiln("batch", "assets/props", "-o", "assets/props"), 0, "2 done");
    expect_exit(run_meshkiln("batch", "assets/props", "-o", "assets/props"), 0,
                "0 done, 2 up to date");
}

TEST(batch_in_place_replaces_only_its_own_outputs)
{
    write_assets();
    write_text("assets/a.glb", "the user's");
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets"), 1, "batch did not make it");
    assert_string_equal(read_text("assets/a.glb"), "the user's");
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets", "--force"), 0, "3 done");
    write_text("assets/a.obj", "f 1 2 3\n");
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets"), 1, "1 failed");
    write_text("assets/a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln("batch", "assets", "-o", "assets"), 0, "1 done");
}

TEST(batch_keeps_a_listed_path_below_the_output_folder)
{
    write_assets();
    write_text("list",
               "\xEF\xBB\xBF./assets/a.obj\r\n\r\nassets/../assets/props/cup.OBJ\r\nassets/a.obj");
    expect_exit(
        run_meshkiln("batch", "--files-from", "list", "-o", "web", "assets/props/deep/b.v2.obj"), 0,
        "3 done");
    assert_string_equal(list_folder("web"), ".meshkiln assets b.v2.glb");
    assert_true(file_exists("web/assets/props/cup.glb"));
    write_blob("nuls", (blob){"assets/a.obj\0gone.obj\0", 22});
    expect_exit(
        run_meshkiln_with((run_setup){.input = "nuls"}, "batch", "--files-from", "-", "-o", "web"),
        1, "1 up to date, 1 failed");
    expect_exit(run_meshkiln("batch", "--files-from", "list", "-o", "web", "--report", "list"), 1,
                "input");
}

TEST(batch_explains_wrong_usage)
{
    write_assets();
    write_text("empty/notes.txt", "");
    expect_exit(run_meshkiln("batch", "assets"), 2, "-o and a folder");
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--to", "collada"), 2,
                "no format that can be written");
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--shard", "0/4"), 2, "from 1 to N");
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--normls"), 2, "--normals");
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--size", "8x8"), 2, "no option");
    expect_exit(run_meshkiln("batch", "assets", "-o", "web", "--depfile", "d"), 2, "--depfile");
    expect_exit(run_meshkiln("batch", "empty", "-o", "web"), 1, "holds no model");
    assert_false(file_exists("web"));
    assert_non_null(strstr(expect_success(run_meshkiln("batch", "--help")).out.data, "--shard"));
}
