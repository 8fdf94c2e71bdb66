/* The command line. */
#include "support/support.h"

#include <unistd.h>

static json_t *info_of(run_result run)
{
    return parse_json(expect_success(run).out.data);
}

TEST(every_command_has_help_with_an_example)
{
    static const char *const names[] = {"convert", "info"};
    const char *overview = expect_success(run_meshkiln("--help")).out.data;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        run_result help = expect_success(run_meshkiln(names[i], "--help"));
        expect_contains(overview, text_of("\n  %s ", names[i]));
        expect_contains(help.out.data, text_of("\n  meshkiln %s ", names[i]));
        assert_string_equal(help.err, "");
        expect_same_bytes(run_meshkiln("help", names[i]).out, help.out);
    }
}

TEST(the_version_is_that_of_the_headers)
{
    expect_contains(expect_success(run_meshkiln("--version")).out.data,
                    "meshkiln " KILN_VERSION "\nReads:      obj, collada, fbx");
}

TEST(a_typo_gets_a_suggestion)
{
    expect_exit(run_meshkiln("covnert"), 2, "\"convert\"");
    expect_exit(run_meshkiln("convert", "a.obj", "--keep-unit"), 2, "\"--keep-units\"");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "a", "--to", "raw-txt"), 2, "\"raw-text\"");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.gtlf"), 2, "\"gltf\"");
    expect_exit(run_meshkiln("a.obj"), 2, "meshkiln convert a.obj");
}

TEST(wrong_usage_exits_with_2_and_writes_nothing)
{
    write_text("a.obj", OBJ_TRIANGLE);
    static const char *const faults[][2] = {
        {"--scale", "0"},     {"--scale", "nan"},       {"--up", "w"},
        {"--jobs", "-1"},     {"--max-weights", "1.5"}, {"--limit", "size=1"},
        {"--limit", "nodes"}, {"--scale", NULL},        {"--json", NULL}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.glb", faults[i][0], faults[i][1]), 2,
                    faults[i][0]);
    }
    expect_exit(run_meshkiln(NULL), 2, "Usage");
    expect_exit(run_meshkiln("convert", "a.obj", "a.glb"), 2, "-o a.glb");
    expect_exit(run_meshkiln("convert", "-o", "a.glb"), 2, "input");
    expect_exit(run_meshkiln("info"), 2, "input");
    assert_string_equal(list_folder("."), "a.obj");
}

TEST(a_clean_conversion_is_silent_and_goes_by_content_not_extension)
{
    write_text("really-collada.obj", dae_document("", DAE_TRIANGLE_NODE));
    run_result run = expect_success(run_meshkiln("convert", "really-collada.obj", "-o", "A.GLB"));
    assert_string_equal(run.err, "");
    assert_int_equal(run.out.size, 0);
    assert_string_equal(string_at(parse_glb(read_blob("A.GLB")).json, "nodes/0/name"), "n");
}

TEST(a_dash_is_standard_input_or_output)
{
    write_text("paint.mtl", "newmtl paint\nKd 1 0 0\n");
    const run_setup piped = {.input = write_text("a.obj", OBJ_PAINTED)};
    glb file = parse_glb(expect_success(run_meshkiln_with(piped, "convert", "-", "-o", "-")).out);
    expect_json(file.json, "materials/0/pbrMetallicRoughness/baseColorFactor", 1, 0, 0, 1);
    expect_exit(run_meshkiln("info", "-"), 1, "<stdin>: ");
}

TEST(options_take_their_values_in_every_usual_form)
{
    write_text("-a.obj", OBJ_TRIANGLE);
    expect_success(run_meshkiln("convert", "-oout.obj", "--scale=3", "--up", "-z", "--normals",
                                "--", "-a.obj"));
    const kiln_scene *scene = load_path("out.obj", NULL);
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 3, 0, 3);
    expect_numbers(scene->meshes->normals, 0, -1, 0);
}

TEST(the_options_of_a_load_reach_the_library)
{
    const char *inches = case_path("dae_inches_z_up.dae");
    expect_json(info_of(run_meshkiln("info", inches, "--json", "--keep-units", "--keep-axes")),
                "bounds/max", 110, 50, 200);
    expect_json(info_of(run_meshkiln("info", EMBER_DAE, "--json", "--max-weights", "1")),
                "meshes/0/influences", 1);
    expect_exit(run_meshkiln("info", EMBER_DAE, "--limit", "nodes=5"), 1, "5 nodes");
    expect_exit(run_meshkiln("info", EMBER_DAE, "--confine", "."), 1, "confined");
    write_blob("elsewhere/a.png", png_of_color(RED));
    write_text("paint.mtl", "newmtl paint\nmap_Kd a.png\n");
    write_text("a.obj", OBJ_PAINTED);
    expect_json(info_of(run_meshkiln("info", "a.obj", "--json", "--texture-path", "elsewhere")),
                "textures/0/width", 1);
}

TEST(strict_turns_a_warning_of_the_load_or_the_save_into_a_failure)
{
    const char *const models[] = {case_path("dae_dangling_camera.dae"),
                                  case_path("dae_named_clips.dae")};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        expect_exit(run_meshkiln("convert", models[i], "-o", "out.obj"), 0, ": warning: ");
        write_text("out.obj", "earlier");
        expect_exit(run_meshkiln("convert", models[i], "-o", "out.obj", "--strict"), 1,
                    ": warning: ");
        assert_string_equal(read_text("out.obj"), "earlier");
    }
    expect_exit(run_meshkiln("info", models[0], "--strict"), 1, "absent_lens");
    expect_success(run_meshkiln("convert", models[1], "-o", "out.glb", "--strict"));
}

TEST(an_output_that_is_an_input_is_refused_under_any_name)
{
    static const char *const outputs[] = {"a.obj", "./a.obj", "soft.obj", "hard.obj", "paint.obj"};
    write_text("paint.mtl", "newmtl paint\n");
    write_text("a.obj", OBJ_PAINTED);
    assert_int_equal(symlink("a.obj", "soft.obj"), 0);
    assert_int_equal(link("a.obj", "hard.obj"), 0);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        expect_exit(run_meshkiln("convert", "a.obj", "-o", outputs[i]), 1, "also an input");
    }
    assert_string_equal(read_text("a.obj"), OBJ_PAINTED);
    assert_string_equal(read_text("paint.mtl"), "newmtl paint\n");
    assert_string_equal(list_folder("."), "a.obj hard.obj paint.mtl soft.obj");
}

TEST(info_prints_the_tree_textures_clips_and_warnings)
{
    const char *ember = expect_success(run_meshkiln("info", EMBER_DAE)).out.data;
    expect_contains(ember, "\n  ember_rig\n    root");
    expect_contains(ember, "ember.png");
    expect_contains(ember, "walk: 1 s");
    const char *dangling =
        expect_success(run_meshkiln("info", case_path("dae_dangling_camera.dae"))).out.data;
    expect_contains(dangling, "1 triangle,");
    expect_contains(dangling, "absent_bulb");
}

TEST(info_json_counts_every_instance)
{
    json_t *info = info_of(run_meshkiln("info", case_path("dae_nested_instances.dae"), "--json"));
    expect_json(info, "counts/triangles", 8);
    expect_json(info, "counts/meshes", 2);
    expect_json(info, "bounds/min", -3, 0, 0);
    expect_json(info, "bounds/max", 3, 4, 1);
    assert_true(json_is_null(find_json(info, "nodes/0/parent")));
}

TEST(info_json_lists_clips_and_warnings)
{
    json_t *clips = info_of(run_meshkiln("info", case_path("dae_named_clips.dae"), "--json"));
    assert_string_equal(string_at(clips, "clips/1/name"), "lift");
    expect_json(clips, "clips/1/duration", 2);
    json_t *dangling =
        info_of(run_meshkiln("info", case_path("dae_dangling_camera.dae"), "--json"));
    assert_string_equal(string_at(dangling, "warnings/0/kind"), "broken_reference");
    expect_contains(string_at(dangling, "warnings/0/place"), "dae_dangling_camera.dae:");
}

TEST(info_json_is_valid_whatever_the_encoding_of_paths_and_names)
{
    write_text("caf\xE9.obj", "mtllib gr\xFCn.mtl\no \xE9\x1B\nbogus\xFF\n" OBJ_TRIANGLE);
    json_t *info = info_of(run_meshkiln("info", "caf\xE9.obj", "--json"));
    expect_json(info, "counts/triangles", 1);
    assert_int_equal(length_at(info, "warnings"), 3);
}

TEST(names_in_a_model_cannot_control_the_terminal)
{
    write_text("a.obj", "o a\x1B[2J\nusemtl b\x1B[2J\nc\x1B[2J\n" OBJ_TRIANGLE);
    expect_lacks(expect_success(run_meshkiln("info", "a.obj")).out.data, "\x1B");
    expect_lacks(expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.glb"), 0, "warning").err,
                 "\x1B");
}

TEST(options_that_the_output_cannot_honour_are_wrong_usage)
{
    write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.glb", "--time", "1"), 2, "stl or ply");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.yaml", "--scale", "2"), 2, "refers to");
}

TEST(time_poses_an_stl)
{
    blob rest = expect_success(run_meshkiln("convert", EMBER_DAE, "--to=stl", "-o-")).out;
    blob posed =
        expect_success(run_meshkiln("convert", EMBER_DAE, "--to=stl", "-o-", "--time=0.3")).out;
    assert_int_equal(posed.size, rest.size);
    assert_memory_not_equal(posed.data, rest.data, rest.size);
}
