/* The bake command and its bundle. The corpus tests also play one in three.js. */
#include "support/fbx.h"
#include "support/rigs.h"

#include <regex.h>

/* A take from 1 s to 9 s in centimetres with Z up, in which a curve moves one node. */
static const char *write_take(const char *path, const char *property, fbx_keys keys)
{
    const char *document =
        fbx_document(text_of(FBX_TAKE_LINKS "10>91;10>1:%s;11>10:d|X", property),
                     fbx_model(1, "mixamorig:Arm L.001", ""), fbx_take(1, 9), fbx_curve(10, keys));
    return write_text(
        path,
        fbx_with_settings(document, "UnitScaleFactor=1;UpAxis=2;FrontAxis=1;FrontAxisSign=-1"));
}

static const char *write_slide(const char *path)
{
    return write_take(path, "Lcl Translation",
                      (fbx_keys){.seconds = "0,0.5,2", .values = "10,-20,1.5"});
}

static json_t *clips_of(run_result run)
{
    expect_success(run);
    return find_json(parse_json(read_text("out.json")), "animations");
}

#define baked(...) clips_of(run_meshkiln("bake", __VA_ARGS__, "out.json"))

static const char *names_in(json_t *clips)
{
    const char *names = "";
    for (size_t i = 0; i < json_array_size(clips); i++) {
        names = text_of("%s%s%s", names, i ? ", " : "", string_at(clips, text_of("%zu/name", i)));
    }
    return names;
}

TEST(a_bundle_has_the_bakers_structure_and_the_files_own_units_axes_and_times)
{
    json_t *clips = baked(write_slide("clips/Fast Run.fbx"));
    assert_int_equal(json_object_size(parse_json(read_text("out.json"))), 1);
    assert_string_equal(names_in(clips), "Fast Run.fbx");
    assert_int_equal(json_object_size(find_json(clips, "0")), 5);
    expect_json(clips, "0/duration", 2);
    expect_json(clips, "0/blendMode", 2500);
    assert_int_equal(length_at(clips, "0/tracks"), 1);
    json_t *track = find_json(clips, "0/tracks/0");
    assert_int_equal(json_object_size(track), 4);
    assert_string_equal(string_at(track, "name"), "mixamorigArm_L001.position");
    assert_string_equal(string_at(track, "type"), "vector");
    expect_json(track, "times", 0, 0.5, 2);
    expect_json(track, "values", 10, 0, 0, -20, 0, 0, 1.5, 0, 0);
}

TEST(the_cbor_has_plain_arrays_definite_lengths_and_nothing_after_it)
{
    const char *uuid = string_at(baked(write_slide("a.fbx")), "0/uuid");
    expect_success(run_meshkiln("bake", "a.fbx", "out.CBOR"));
    char expected[] = "\xA1\x6A"
                      "animations\x81\xA5\x64"
                      "name\x65"
                      "a.fbx\x64"
                      "uuid\x78\x24"
                      "12345678-1234-1234-1234-123456789012\x66"
                      "tracks\x81\xA4\x64"
                      "name\x78\x1A"
                      "mixamorigArm_L001.position\x64"
                      "type\x66"
                      "vector\x65"
                      "times\x83\0\xFA\x3F\0\0\0\x02\x66"
                      "values\x89\x0A\0\0\x33\0\0\xFA\x3F\xC0\0\0\0\0\x68"
                      "duration\x02\x69"
                      "blendMode\x19\x09\xC4";
    assert_int_equal(strlen(uuid), 36);
    memcpy(strstr(expected, "12345678"), uuid, 36);
    expect_same_bytes(read_blob("out.CBOR"), ((blob){expected, sizeof expected - 1}));
}

TEST(a_scale_gives_the_later_bakers_metres)
{
    json_t *clips = baked("--scale", "0.01", write_slide("a.fbx"));
    expect_json(clips, "0/tracks/0/values", 0.1, 0, 0, -0.2, 0, 0, 0.015, 0, 0);
}

TEST(a_scale_does_not_change_what_a_tolerance_means)
{
    /* The middle key lies 278.75 mm from the line between the others. */
    write_slide("a.fbx");
    expect_json(baked("--scale", "0.01", "--tolerance", "270", "a.fbx"), "0/tracks/0/times", 0, 0.5,
                2);
    expect_json(baked("--scale", "0.01", "--tolerance", "400", "a.fbx"), "0/tracks/0/times", 0, 2);
}

TEST(a_curve_that_is_all_but_straight_keeps_just_its_own_keys)
{
    fbx_keys keys = {.seconds = "0,0.1,0.2", .values = "0,20,0", .flags = FBX_KEY_USER};
    json_t *track = find_json(baked(write_take("a.fbx", "Lcl Rotation", keys)), "0/tracks/0");
    assert_string_equal(string_at(track, "type"), "quaternion");
    expect_json(track, "times", 0, 0.1, 0.2);
    expect_json(track, "values", 0, 0, 0, 1, sin(M_PI / 18), 0, 0, cos(M_PI / 18), 0, 0, 0, 1);
}

TEST(a_curve_that_eases_or_spins_gets_the_keys_that_it_needs)
{
    static const fbx_keys curves[] = {{.seconds = "0,1", .values = "0,90", .flags = FBX_KEY_USER},
                                      {.seconds = "0,1", .values = "0,360"}};
    const double degrees[] = {90 * (3 * 0.04 - 2 * 0.008), 72};
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        const kiln_load_opts opts = {.keep_times = true, .keep_axes = true};
        kiln_scene *scene = load_path(write_take("a.fbx", "Lcl Rotation", curves[i]), &opts);
        const double *turn = pose_at(scene, 0, 0.2)->local[0].rotation;
        expect_within(2 * atan(turn[0] / turn[3]) * 180 / M_PI, degrees[i], 0.01);
    }
}

TEST(any_format_bakes_with_its_scales_steps_and_morphs)
{
    kiln_scene *scene = with_morphs(keep_scene(new_skeleton("a\u3000[b]/", 1)), "Face", "x", "y");
    add_keys(scene, "Face", KILN_MORPH_WEIGHTS, "0 1", "0 0.25  1 0.5");
    add_keys(scene, "a\u3000[b]/Hips", KILN_SCALE, "0 1", "1 1 1  2 3 4")->interpolation =
        KILN_STEP;
    save_scene(scene, "a.glb");
    json_t *tracks = find_json(baked("a.glb"), "0/tracks");
    assert_string_equal(
        names_in(tracks),
        "a_bHips.scale, Face.morphTargetInfluences[0], Face.morphTargetInfluences[1]");
    expect_json(tracks, "0/interpolation", 2300);
    assert_string_equal(string_at(tracks, "2/type"), "number");
    expect_json(tracks, "2/values", 0.25, 0.5);
    assert_string_equal(names_in(baked(case_path("md5_root_motion.md5anim"), EMBER_DAE)),
                        "md5_root_motion.md5anim, ember.dae");
}

TEST(a_morphed_gltf_mesh_of_two_primitives_gets_a_track_for_each)
{
    kiln_scene *scene = with_morphs(empty_scene(), "face", "x", "y");
    kiln_mesh *mesh = scene->meshes;
    kiln_primitive *primitives = kiln_scene_alloc(scene, 2, sizeof *primitives);
    primitives[0] = primitives[1] = mesh->primitives[0];
    primitives[1].material = kiln_add_material(scene, "other");
    mesh->name = "head";
    mesh->primitives = primitives;
    mesh->primitive_count = 2;
    add_keys(scene, "face", KILN_MORPH_WEIGHTS, "0 1", "0 0  1 0.5");
    save_scene(scene, "a.glb");
    assert_string_equal(names_in(find_json(baked("a.glb"), "0/tracks")),
                        "head.morphTargetInfluences[0], head.morphTargetInfluences[1], "
                        "head_1.morphTargetInfluences[0], head_1.morphTargetInfluences[1]");
}

TEST(only_a_files_first_clip_is_baked_and_the_rest_are_warned_of)
{
    run_result run = run_meshkiln("bake", EMBER_FBX, "out.json");
    expect_contains(run.err, "first clip is baked, here \"idle\"");
    assert_string_equal(names_in(clips_of(run)), "ember.fbx");
    expect_exit(run_meshkiln("bake", EMBER_FBX, "strict.json", "--strict"), 1, "--strict");
    assert_false(file_exists("strict.json"));
}

TEST(the_reversible_clips_that_are_there_follow_the_others_in_the_bakers_order)
{
    json_t *clips = baked(write_slide("Sneaking Forward.fbx"), write_slide("Left Strafe.fbx"),
                          write_slide("right strafe.fbx"));
    assert_string_equal(names_in(clips), "Sneaking Forward.fbx, Left Strafe.fbx, right strafe.fbx, "
                                         "right strafe reverse.fbx, Sneaking Forward reverse.fbx");
    expect_json(clips, "3/duration", 2);
    expect_json(clips, "3/tracks/0/times", 0, 1.5, 2);
    expect_json(clips, "3/tracks/0/values", 1.5, 0, 0, -20, 0, 0, 10, 0, 0);
}

TEST(all_seven_reversible_clips_are_known_and_each_is_copied_once)
{
    static const char *const names[] = {"left strafe walking",    "left strafe",
                                        "right strafe walking",   "right strafe",
                                        "Sneaking Forward",       "Crouched Sneaking Left",
                                        "Crouched Sneaking Right"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_slide(text_of("%s.fbx", names[i]));
    }
    json_t *clips = baked("*.fbx", "--reverse", "left strafe");
    assert_int_equal(json_array_size(clips), 14);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(string_at(clips, text_of("%zu/name", 7 + i)),
                            text_of("%s reverse.fbx", names[i]));
    }
}

TEST(uuids_are_well_formed_distinct_and_reproducible)
{
    json_t *clips = baked(write_slide("left strafe.fbx"), write_slide("b.fbx"));
    regex_t form;
    assert_int_equal(regcomp(&form, "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", REG_EXTENDED),
                     0);
    for (size_t i = 0; i < 3; i++) {
        const char *uuid = string_at(clips, text_of("%zu/uuid", i));
        assert_int_equal(regexec(&form, uuid, 0, NULL, 0), 0);
        assert_string_not_equal(uuid, string_at(clips, text_of("%zu/uuid", (i + 1) % 3)));
    }
    regfree(&form);
    assert_true(json_equal(clips, baked(write_slide("elsewhere/left strafe.fbx"), "b.fbx")));
    assert_string_not_equal(string_at(clips, "0/uuid"), string_at(baked("b.fbx"), "0/uuid"));
}

TEST(a_quoted_wildcard_expands_in_sorted_order_unless_a_file_has_that_name)
{
    write_slide("clips/b.fbx");
    write_slide("clips/a.fbx");
    write_text("clips/notes.txt", "no model");
    assert_string_equal(names_in(baked(write_slide("z[1].fbx"), "clips/*.fbx")),
                        "z[1].fbx, a.fbx, b.fbx");
    expect_exit(run_meshkiln("bake", "clips/*.dae", "out.cbor"), 1, "clips/*.dae: cannot read");
}

TEST(a_forgotten_output_never_overwrites_a_clip)
{
    blob before = read_blob(write_slide("b.fbx"));
    expect_exit(run_meshkiln("bake", write_slide("a.fbx"), "b.fbx"), 2,
                "must end in .cbor or .json");
    expect_exit(run_meshkiln("bake", "*.fbx"), 2, "must end in .cbor or .json");
    expect_exit(run_meshkiln("bake"), 2, "must end in .cbor or .json");
    expect_exit(run_meshkiln("bake", "out.cbor"), 2, "needs an input");
    expect_same_bytes(read_blob("b.fbx"), before);
    assert_string_equal(list_folder("."), "a.fbx b.fbx");
}

TEST(a_bundle_never_replaces_one_of_its_inputs)
{
    blob before = read_blob(write_slide("b.json"));
    expect_exit(run_meshkiln("bake", write_slide("a.fbx"), "b.json", "b.json"), 1, "input");
    expect_same_bytes(read_blob("b.json"), before);
}

TEST(an_input_with_no_clip_or_with_an_earlier_ones_name_is_refused)
{
    expect_exit(run_meshkiln("bake", write_slide("a.fbx"), write_text("still.obj", OBJ_TRIANGLE),
                             "out.cbor"),
                1, "still.obj: has no animation");
    expect_exit(run_meshkiln("bake", "a.fbx", write_slide("more/a.fbx"), "out.cbor"), 1,
                "more/a.fbx: has the file name of an earlier input");
    assert_false(file_exists("out.cbor"));
}
