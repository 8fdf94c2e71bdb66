/* Small FBX files that expand past a limit. */
#include "support/fbx.h"
#include "support/support.h"

#include <stdio.h>

#define START(version) "FBXHeaderExtension: { FBXVersion: " #version " } Objects: {"
#define LINKS "} Connections: {"
#define NODE "Model: 1#, 'Model::n', 'LimbNode' {}\n"
#define CURVE(keys) "AnimationCurve: 5#,'','' {" keys "}\n"
#define TWO_KEYS "KeyTime: 0,1539538600 KeyValueFloat: 1,2\n"
#define TAKE "AnimationStack: 2#,'t','' {} AnimationLayer: 3#,'','' {} AnimationCurveNode: 4#\n"
#define TAKE_LINKS "C: 'OO',3#,2# C: 'OO',4#,3# "

/* Writes the pieces in a row. A piece with a '#' is written `count` times, with a number of six
 * digits in its place, which starts at 100000. */
#define write_many(count, ...) write_pieces(count, (const char *const[]){__VA_ARGS__, NULL})

static const char *write_pieces(size_t count, const char *const *pieces)
{
    FILE *file = fopen("many.fbx", "w");
    assert_non_null(file);
    for (; *pieces; pieces++) {
        for (size_t i = 0, times = strchr(*pieces, '#') ? count : 1; i < times; i++) {
            for (const char *at = *pieces; *at; at++) {
                if (*at == '#') {
                    fprintf(file, "%zu", 100000 + i);
                } else {
                    putc_unlocked(*at == '\'' ? '"' : *at, file);
                }
            }
        }
    }
    assert_int_equal(fclose(file), 0);
    return "many.fbx";
}

TEST(a_chain_of_fbx_nodes_may_be_as_deep_as_the_limit_allows)
{
    enum { DEPTH = 10000 };
    FILE *file = fopen(write_many(DEPTH, START(7400), NODE, LINKS), "a");
    assert_non_null(file);
    for (int i = 1100001; i < 1100000 + DEPTH; i++) {
        fprintf(file, "C: \"OO\",%d,%d\n", i, i - 1);
    }
    fputs("}", file);
    assert_int_equal(fclose(file), 0);
    expect_error(refusal_of_path("many.fbx", NULL), KILN_ERROR_LIMIT, "depth limit of 2048");
    const kiln_scene *scene = load_path("many.fbx", &(kiln_load_opts){.limits.depth = DEPTH});
    assert_int_equal(scene->nodes[DEPTH - 1].parent, DEPTH - 2);
}

TEST(fbx_curves_that_repeat_past_the_key_limit_are_refused_before_they_are_sampled)
{
    const char *path = write_many(
        2000,
        START(7400) "AnimationLayer: 3,'','' {} AnimationStack: 2,'t','' { Properties70: {"
                    "P: 'LocalStop','','','',9000000000000000 } }",
        NODE "AnimationCurveNode: 4#\n" CURVE(TWO_KEYS "Post-Extrapolation: { Type: R }"),
        LINKS "C: 'OO',3,2\n", "C: 'OO',4#,3 C: 'OP',5#,4#,'d|X' C: 'OP',4#,1#,'Lcl Rotation'\n",
        "}");
    expect_error(refusal_of_path(path, &(kiln_load_opts){.limits.keys = 1000000}), KILN_ERROR_LIMIT,
                 "repeating the curves takes the clips past the limit");
}

TEST(fbx_layers_whose_keys_multiply_past_the_key_limit_are_refused)
{
    const char *path = write_many(
        1100, START(7400) "Model: 1,'Model::n','Null' {} AnimationStack: 2,'t','' {}",
        "AnimationLayer: 3#,'','' {} AnimationCurveNode: 4#\n" CURVE(
            "KeyTime: #000000 KeyValueFloat: 1"),
        LINKS, "C: 'OO',3#,2 C: 'OO',4#,3# C: 'OP',5#,4#,'d|X' C: 'OP',4#,1,'Lcl Rotation'\n", "}");
    expect_error(refusal_of_path(path, &(kiln_load_opts){.limits.keys = 1000000}), KILN_ERROR_LIMIT,
                 "sampling the curves takes the clips past the limit");
}

TEST(an_fbx_curve_counts_towards_the_key_limit_each_time_that_it_is_used)
{
    const char *path =
        write_many(1000, START(7400) "Material: 1,'','' {} AnimationCurve: 5,'','' {" TWO_KEYS "}",
                   TAKE, LINKS, TAKE_LINKS "C: 'OP',5,4#,'d|X' C: 'OP',4#,1,'Shininess'\n", "}");
    load_path(path, &(kiln_load_opts){.limits.keys = 2000});
    expect_error(refusal_of_path(path, &(kiln_load_opts){.limits.keys = 1999}), KILN_ERROR_LIMIT,
                 "reading the curves");
}

TEST(fbx_arrays_that_together_inflate_past_the_memory_limit_are_refused_unread)
{
    const char *mesh = fbx_geometry(text_of("%s0", repeated("0,", 29999)), "0,1,-3", "");
    blob file = fbx_binary(fbx_document("", repeated(mesh, 10)), (fbx_encoding){7400, false, true});
    const kiln_error *err = refusal_of_blob(file, &(kiln_load_opts){.limits.memory = 2 << 20});
    expect_error(err, KILN_ERROR_LIMIT, "inflate past the memory limit of 2 MiB");
    expect_contains(err->message, ":byte ");
}

TEST(fbx_instances_that_each_need_a_mesh_of_their_own_stop_at_the_memory_limit)
{
    const char *path = write_many(
        2000, (START(7400) "Geometry: 2,'','Mesh' {"),
        "Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: ", repeated("0,1,-3,", 2000), "}",
        "Model: 1#,'','Mesh' { Properties70: { P: 'GeometricTranslation','','','',0.#,0,0 } }\n",
        LINKS, "C: 'OO',2,1#\n", "}");
    expect_error(refusal_of_path(path, &(kiln_load_opts){.limits.memory = 8 << 20}),
                 KILN_ERROR_LIMIT, "memory limit of 8 MiB");
}

TEST(every_kind_of_fbx_expansion_stops_at_the_limit)
{
    const kiln_load_opts opts = {.limits.expansion = 1};
    const char *spin = write_many(
        1,
        START(7400) "AnimationLayer: 3,'','' {} AnimationStack: 2,'t','' { Properties70: {"
                    "P: 'LocalStop','','','',46186158000000 } }",
        NODE "AnimationCurveNode: 4#\n" CURVE("KeyTime: 0,461861580000 KeyValueFloat: 0,1e6\n"
                                              "Post-Extrapolation: { Type: R }"),
        LINKS "C: 'OO',3,2\n", "C: 'OO',4#,3 C: 'OP',5#,4#,'d|X' C: 'OP',4#,1#,'Lcl Rotation'\n",
        "}");
    expect_error(refusal_of_path(spin, &opts), KILN_ERROR_LIMIT, "the sampled curves would expand");
    const char *copies = write_many(
        500, (START(7400) "Geometry: 2,'','Mesh' {"),
        "Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: ", repeated("0,1,-3,", 2000), "}",
        "Model: 1#,'','Mesh' { Properties70: { P: 'GeometricScaling','','','',#,1,1 } }\n", LINKS,
        "C: 'OO',2,1#\n", "}");
    expect_error(refusal_of_path(copies, &opts), KILN_ERROR_LIMIT, "the meshes would expand");
}
