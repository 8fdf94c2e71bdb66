/* MD5 files whose weights or keys multiply. */
#include "support/support.h"

/* `run` is each vertex's first weight and its count. */
static const char *md5_with_runs(size_t count, size_t weight_count, const char *run)
{
    return write_text(
        "a.md5mesh",
        text_of("MD5Version 10 numJoints 1 numMeshes 1 joints { \"j\" -1 ( 0 0 0 ) ( 0 0 0 ) }\n"
                "mesh { numverts %zu %s numtris 1 tri 0 0 1 2 numweights %zu %s }",
                count, numbered(text_of("vert @ ( @ 0 ) %s\n", run), count), weight_count,
                numbered("weight @ 0 1 ( 1 0 0 )\n", weight_count)));
}

TEST(md5_vertices_may_share_one_long_run_of_weights_but_not_overlap_without_end)
{
    expect_success(run_meshkiln("convert", md5_with_runs(8000, 8000, "0 8000"), "-o", "a.glb"));
    expect_numbers(load_path("a.glb", NULL)->meshes[0].positions, 8000, 0, 0);
    expect_exit(run_meshkiln("convert", md5_with_runs(2000, 4000, "@ 2000"), "-o", "a.glb"), 1,
                "the runs of weights overlap");
}

TEST(md5_joints_meet_the_limits_on_depth_and_keys)
{
    enum { COUNT = 2000 };
    const char *anim =
        text_of("MD5Version 10 numJoints %d numFrames %d frameRate 24 numAnimatedComponents 1\n"
                "hierarchy { \"root\" -1 0 0 %s } baseframe { %s } %s",
                COUNT + 1, COUNT, numbered("\"j\" 0 8 0\n", COUNT),
                numbered("( 0 0 0 ) ( 0 0 0 )\n", COUNT + 1), numbered("frame @ { 0 }\n", COUNT));
    expect_exit(run_meshkiln("convert", write_text("a.md5anim", anim), "-o", "a.glb", "--limit",
                             "keys=3999999"),
                1, "limit of 3999999 keys");
    expect_error(refusal_of_path(case_path("md5_five_weights.md5mesh"),
                                 &(kiln_load_opts){.limits.depth = 1}),
                 KILN_ERROR_LIMIT, "\"j0\" is nested past the depth limit of 1");
}
