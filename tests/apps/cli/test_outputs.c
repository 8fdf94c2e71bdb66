/* Links, descriptors, interrupts, and inputs that change. */
#include "support/support.h"

#include <unistd.h>

TEST(writing_to_a_standard_stream_by_name_appends_to_a_log)
{
    write_text("a.obj", OBJ_TRIANGLE);
    write_text("log", "earlier\n");
    expect_success(run_shell("meshkiln convert a.obj --to gltf -o /dev/stdout >>log; "
                             "meshkiln batch a.obj -o out --report /dev/stderr 2>>log; "
                             "meshkiln convert a.obj --to obj -o /dev/fd/3 3>>log"));
    const char *log = read_text("log");
    assert_memory_equal(log, "earlier\n{", 9);
    expect_contains(log, "data:application/octet-stream");
    expect_contains(log, "\"status\":\"done\"");
    expect_contains(log, "\nf 1 2 3");
}

TEST(an_output_link_is_followed_even_if_it_dangles)
{
    write_text("a.obj", OBJ_TRIANGLE);
    expect_success(run_shell("mkdir x y; ln -s ../y/next x/a.glb; ln -s real.glb y/next; "
                             "meshkiln convert a.obj -o x/a.glb; [ -L x/a.glb ]; [ -L y/next ]"));
    assert_memory_equal(read_blob("y/real.glb").data, "glTF", 4);
    assert_int_equal(symlink("loop.glb", "loop.glb"), 0);
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "loop.glb"), 1, "loop.glb: cannot write");
}

/* Opening the pipe for the third frame blocks, with two finished frames in temporary files. */
#define STALLED_DRAWING                                                                            \
    "mkdir -p out; [ -p out/f_0003.svg ] || mkfifo out/f_0003.svg; "                               \
    "env --default-signal meshkiln draw a.obj --frames 4 -o out/f.svg & "                          \
    "until [ $(ls -A out | wc -l) = 3 ]; do kill -0 $!; sleep 0.01; done; "

TEST(an_interrupt_removes_the_temporary_files)
{
    write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_shell(STALLED_DRAWING "kill -INT $!; wait $!"), 130, "");
    assert_string_equal(list_folder("out"), "f_0003.svg");
    expect_exit(run_shell(STALLED_DRAWING "kill -TERM $!; wait $!"), 143, "");
    assert_string_equal(list_folder("out"), "f_0003.svg");
}

TEST(a_later_run_removes_the_temporary_files_of_a_killed_run_only)
{
    write_text("a.obj", OBJ_TRIANGLE);
    expect_success(run_shell(STALLED_DRAWING "meshkiln draw a.obj -o out/g.svg; "
                                             "n=$(ls -A out | wc -l); kill -KILL $!; "
                                             "wait $! || [ $n = 4 ]"));
    expect_contains(list_folder("out"), ".meshkiln-");
    write_text("out/.meshkiln-2147483647-h00000000-0.tmp", "of another machine");
    expect_success(run_meshkiln("draw", "a.obj", "-o", "out/g.svg"));
    assert_string_equal(list_folder("out"),
                        ".meshkiln-2147483647-h00000000-0.tmp f_0003.svg g.svg");
    set_time("out/.meshkiln-2147483647-h00000000-0.tmp", 1000);
    expect_success(run_meshkiln("batch", "a.obj", "-o", "out"));
    assert_string_equal(list_folder("out"), ".meshkiln a.glb f_0003.svg g.svg");
}

static void write_large_obj(void)
{
    FILE *file = fopen("a.obj", "w");
    assert_non_null(file);
    for (int i = 0; i < 100000; i++) {
        fprintf(file, "v %d 0 0\nv 0 1 0\nv 0 0 1\nf -3 -2 -1\n", i + 1);
    }
    fclose(file);
    set_time("a.obj", 1000);
}

/* The command is stopped while it has the file mapped, and goes on after the change. */
#define WHILE_MAPPED(change)                                                                       \
    "for try in 1 2 3 4 5 6 7 8 9 10; do meshkiln convert a.obj -o a.glb & seen=; "                \
    "while [ -z $seen ] && [ ! -e a.glb ] && kill -STOP $!; do "                                   \
    "until grep -qs 'State:.[TZ]' /proc/$!/status || [ ! -e /proc/$! ]; do :; done; "              \
    "if grep -qs /a.obj /proc/$!/maps; then seen=1; " change "; fi; kill -CONT $! || :; done; "    \
    "wait $!; rm a.glb; done"

TEST(the_command_reports_an_input_that_changes_while_it_is_mapped)
{
    write_large_obj();
    expect_exit(run_shell(WHILE_MAPPED(": >a.obj")), 1, "a.obj: changed while it was being read");
    write_large_obj();
    expect_exit(run_shell(WHILE_MAPPED("printf 'v 7' 1<>a.obj")), 1, "a.obj: changed while");
    assert_string_equal(list_folder("."), "a.obj");
}

static void truncate_input(void *user, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    *(bool *)user = truncate("a.obj", 0) == 0;
}

TEST(the_library_keeps_the_version_that_it_read_when_an_input_is_truncated)
{
    write_large_obj();
    bool was_truncated = false;
    const kiln_load_opts opts = {.progress = {truncate_input, &was_truncated}, .jobs = 1};
    kiln_scene *scene = kiln_load_file("a.obj", &opts, NULL);
    assert_non_null(scene);
    assert_true(was_truncated);
    assert_int_equal(scene->meshes[0].index_count, 300000);
    kiln_scene_free(scene);
}

/* The callback is polled just before the bytes are read. */
static bool append_to_input(void *user)
{
    (void)user;
    write_text("a.obj", OBJ_TRIANGLE "v 1 1 1\n");
    return false;
}

TEST(the_library_refuses_an_input_that_changes_during_the_read)
{
    kiln_error err;
    const kiln_load_opts opts = {.cancel = {append_to_input, NULL}};
    assert_null(kiln_load_file(write_text("a.obj", OBJ_TRIANGLE), &opts, &err));
    assert_int_equal(err.status, KILN_ERROR_IO);
    expect_contains(err.message, "a.obj: changed while it was being read");
}
