/* Depfiles, shards and the recipes, under the real tools. */
#include "support/support.h"

#define RECIPES "'" PROJECT_FOLDER "/examples/pipeline'"

static void write_hero(const char *texture)
{
    char text[256];
    write_text("assets/hero.obj",
               "mtllib hero.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    snprintf(text, sizeof text, "newmtl a\nmap_Kd %s\n", texture);
    write_text("assets/hero.mtl", text);
    snprintf(text, sizeof text, "assets/%s", texture);
    write_blob(text, png_of_color(RED));
}

static void write_library(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char path[64];
        char text[96];
        snprintf(path, sizeof path, "assets/%zu/%zu.obj", i % 3, i);
        snprintf(text, sizeof text, "v 0 0 0\nv 1 0 0\nv 0 1 %zu\nf 1 2 3\n", i);
        write_text(path, text);
    }
}

TEST(ninja_converts_again_when_a_texture_changes)
{
    write_hero("my $skin#2 (a:b).png");
    assert_non_null(strstr(
        expect_success(run_shell("cp " RECIPES "/build.ninja .; ninja >log; ninja")).out.data,
        "no work to do"));
    assert_non_null(
        strstr(expect_success(run_shell("touch -d tomorrow assets/my*; ninja")).out.data,
               "meshkiln convert"));
}

TEST(make_converts_again_when_a_texture_changes_or_goes)
{
    write_hero("my $skin#2 (a:b).png");
    write_text("Makefile",
               "hero.glb: assets/hero.obj\n\tmeshkiln convert $< -o $@ --depfile d\n-include d\n");
    expect_success(run_shell("make; make -q"));
    expect_exit(run_shell("touch -d tomorrow assets/my*; make -q"), 1, "");
    expect_exit(run_shell("rm assets/my*; make"), 0, "was not found");
}

TEST(a_depfile_leaves_out_a_name_that_make_would_run)
{
    write_hero("a;touch ran.png");
    expect_exit(run_meshkiln("convert", "assets/hero.obj", "-o", "h.glb", "--depfile", "d"), 0,
                "a depfile cannot name");
    assert_string_equal(
        read_text("d"),
        "h.glb: \\\n  assets/hero.obj \\\n  assets/hero.mtl\nassets/hero.obj:\nassets/hero.mtl:\n");
}

TEST(a_depfile_overwrites_no_input_or_output)
{
    write_hero("a.png");
    expect_exit(
        run_meshkiln("convert", "assets/hero.obj", "-o", "h.glb", "--depfile", "assets/hero.mtl"),
        1, "input");
    expect_exit(run_meshkiln("convert", "assets/hero.obj", "-o", "h.glb", "--depfile", "h.glb"), 1,
                "is the output");
    expect_exit(
        run_meshkiln("convert", "assets/hero.obj", "-o", "h.glb", "--depfile", "./assets/../h.glb"),
        1, "is the output");
    assert_non_null(strstr(read_text("assets/hero.mtl"), "newmtl"));
    assert_false(file_exists("h.glb"));
}

TEST(a_bake_lists_every_clip_in_its_depfile)
{
    write_blob("a.dae", read_blob(EMBER_DAE));
    write_blob("b.dae", read_blob(EMBER_DAE));
    expect_success(run_meshkiln("bake", "a.dae", "b.dae", "out.cbor", "--depfile", "d"));
    assert_string_equal(read_text("d"), "out.cbor: \\\n  a.dae \\\n  b.dae\na.dae:\nb.dae:\n");
}

TEST(shards_under_gnu_parallel_give_the_bytes_of_one_run)
{
    write_library(11);
    expect_success(run_shell("meshkiln batch assets -o whole; HOME=$PWD " RECIPES
                             "/parallel.sh; diff -r whole web"));
    assert_string_equal(expect_success(run_shell("cat reports/* | grep -c '\"done\"'")).out.data,
                        "11\n");
}

TEST(the_tasks_of_a_slurm_array_give_the_bytes_of_one_run)
{
    write_library(5);
    expect_success(run_shell(
        "meshkiln batch assets -o whole; export SLURM_ARRAY_TASK_COUNT=7 SLURM_CPUS_PER_TASK=2; "
        "for i in $(seq 7); do SLURM_ARRAY_TASK_ID=$i " RECIPES
        "/slurm.sh; done; diff -r whole web"));
    assert_string_equal(expect_success(run_shell("cat reports/* | wc -l")).out.data, "5\n");
}

/* The pipe blocks its reader, so the run is surely killed halfway. */
TEST(a_killed_batch_resumes)
{
    write_library(4);
    expect_success(
        run_shell("meshkiln batch assets -o whole; mkfifo 1z.obj; "
                  "setsid meshkiln batch assets 1z.obj -o web -j 1 & exec 3>1z.obj; kill -9 -$!"));
    expect_exit(run_meshkiln("batch", "assets", "-o", "web"), 0, "1 done, 3 up to date");
    expect_success(run_shell("diff -r whole web"));
}
