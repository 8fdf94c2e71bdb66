/* Our own scene format, as convert sees it. */
#include "support/support.h"

#include <pthread.h>

static kiln_scene *load_scene(const char *body)
{
    write_text("tri.obj", OBJ_PAINTED);
    write_text("paint.mtl", "newmtl paint\nKd 0 0 1\n");
    return load_path(write_text("a.yaml", text_of("meshkiln: 1\n%s", body)), NULL);
}

static const kiln_error *refusal_of_scene(const char *body)
{
    return refusal_of_path(write_text("a.yaml", text_of("meshkiln: 1\n%s", body)), NULL);
}

static const kiln_material *material_of(const kiln_scene *scene, const char *name)
{
    return &scene->materials[mesh_of(scene, name)->primitives->material];
}

TEST(an_entity_is_scaled_then_rotated_about_x_y_and_z_below_its_parent)
{
    const kiln_scene *scene =
        load_scene("entities:\n"
                   "  - children:\n"
                   "      - {scale: [2, 3, 4], name: a, rotation: [90, 0, 90]}\n"
                   "    position: [1, 2, 3]\n");
    expect_numbers(world_at(scene, "a", 0), 0, 2, 0, 0, 0, 0, 3, 0, 4, 0, 0, 0, 1, 2, 3);
    assert_int_equal(scene->clip_count, 0);
    expect_no_warnings(scene);
}

TEST(a_scene_may_be_json_or_have_its_version_last)
{
    node_named(load_text("{\"meshkiln\": 1, \"entities\": [{\"shape\": \"cone\"}]}"), "cone");
    node_named(load_text("\xEF\xBB\xBF---\r\nentities:\r\n- name: \xC3\xA9\r\nmeshkiln: 1"),
               "\xC3\xA9");
    node_named(load_text("meshkiln: 1\rentities:\r- name: caf\xE9\r"), "caf\xC3\xA9");
}

TEST(motion_becomes_a_clip_that_lasts_one_revolution_or_as_long_as_the_file_says)
{
    const char *body = "entities:\n"
                       "  - {spin: [0, 90, 0], children: [{name: moon, position: [2, 0, 0]}]}\n";
    const kiln_scene *scene = load_scene(body);
    expect_near(kiln_clip_duration(scene->clips), 4);
    expect_numbers(world_at(scene, "moon", 1) + 12, 0, 0, -2);
    expect_numbers(world_at(scene, "moon", 3) + 12, 0, 0, 2);
    scene = load_scene(text_of("duration: 30\n%s  - {name: b, velocity: [1, 0, 0]}\n", body));
    expect_numbers(world_at(scene, "b", 25) + 12, 25, 0, 0);
    expect_within(world_at(scene, "moon", 26)[12], -2, 1e-3);
}

TEST(a_prefab_gives_what_an_entity_does_not_say)
{
    const kiln_scene *scene =
        load_scene("materials: {red: {color: red}}\n"
                   "prefabs:\n"
                   "  tall: {prefab: flag, scale: [1, 5, 1]}\n"
                   "  flag: {model: tri.obj, position: [0, 0, 1], children: [{name: pole}]}\n"
                   "entities:\n"
                   "  - {name: a, prefab: flag}\n"
                   "  - {name: b, prefab: flag, position: [3, 0, 0], children: [{name: knob}]}\n"
                   "  - {name: c, prefab: tall, material: red}\n"
                   "  - {name: d, prefab: flag, materials: {paint: {color: [0, 1, 0]}}}\n"
                   "  - {name: e, prefab: flag, shape: cube}\n");
    expect_no_warnings(scene);
    assert_ptr_equal(mesh_of(scene, "a"), mesh_of(scene, "b"));
    assert_int_equal(scene->node_count, 11);
    expect_numbers(world_at(scene, "knob", 0) + 12, 3, 0, 0);
    expect_numbers(world_at(scene, "c", 0) + 4, 0, 5, 0, 0, 0, 0, 1, 0, 0, 0, 1);
    expect_numbers(material_of(scene, "a")->base_color, 0, 0, 1);
    expect_numbers(material_of(scene, "c")->base_color, 1, 0, 0);
    expect_numbers(material_of(scene, "d")->base_color, 0, 1, 0);
    assert_int_equal(mesh_of(scene, "e")->index_count, 36);
}

TEST(a_mesh_that_is_shared_under_two_materials_is_scaled_once)
{
    load_scene("entities: [{model: tri.obj}, {model: tri.obj, material: {color: red}}]");
    const kiln_load_opts opts = {.scale = 3, .tangents = true};
    shape both = shape_at_rest(load_path("a.yaml", &opts));
    expect_bounds(both, 0, 0, 0, 3, 3, 0);
    expect_near(both.area, 9);
}

TEST(a_scenes_material_has_srgb_colours_and_may_merge_another)
{
    write_blob("maps/Red.PNG", png_of_color(RED));
    const kiln_scene *scene =
        load_scene("materials:\n"
                   "  glass: &glass {color: '#ff800040', metallic: 1, roughness: 0.25}\n"
                   "  lamp: {<<: *glass, color: white, emissive: '#00f', unlit: yes,\n"
                   "         texture: maps\\red.png, tiles: 4}\n"
                   "entities: [{shape: cube, material: glass}, {shape: cone, material: lamp}]\n");
    const kiln_material *glass = material_named(scene, "glass");
    const kiln_material *lamp = material_named(scene, "lamp");
    expect_numbers(glass->base_color, 1, 0.2158605, 0, 64.0 / 255);
    assert_int_equal(glass->alpha_mode, KILN_ALPHA_BLEND);
    assert_true(lamp->unlit && lamp->alpha_mode == KILN_ALPHA_OPAQUE && lamp->metallic == 1);
    expect_numbers(lamp->emissive, 0, 0, 1);
    expect_numbers(lamp->maps[KILN_MAP_BASE_COLOR].scale, 4, 4);
    assert_int_equal(scene->images->format, KILN_IMAGE_PNG);
}

TEST(cameras_and_lights_look_where_they_are_told)
{
    const kiln_scene *scene = load_scene(
        "entities:\n"
        "  - {camera: {fov: 60, far: 50}, position: [4, 0, 0], look_at: [0, 0, 0]}\n"
        "  - {name: plan, camera: {height: 6}, position: [0, 9, 0], look_at: [0, 0, 0]}\n"
        "  - {light: sun, position: [0, 0, -3]}\n"
        "  - {name: spot, light: {type: spot, angle: 40, color: red}}\n");
    expect_numbers(world_at(scene, "camera", 0) + 4, 0, 1, 0, 0, 1, 0, 0);
    expect_numbers(world_at(scene, "plan", 0) + 4, 0, 0, -1, 0, 0, 1, 0);
    expect_numbers(world_at(scene, "light", 0) + 8, 0, 0, -1);
    expect_near(scene->cameras[0].vertical_fov, M_PI / 3);
    expect_near(scene->cameras[1].half_height, 3);
    assert_int_equal(scene->lights[0].kind, KILN_LIGHT_DIRECTIONAL);
    expect_near(scene->lights[1].outer_angle, M_PI / 9);
}

static void expect_pose_of_clip(const char *keys, double seconds, double clip_seconds)
{
    const kiln_scene *ember = load_path(EMBER_DAE, NULL);
    const kiln_scene *scene = load_scene(
        text_of("duration: 5\nentities: [{model: '%s', clip: walk, %s}]", EMBER_DAE, keys));
    shape wanted = shape_at(ember, kiln_find_clip(ember, "walk"), clip_seconds);
    shape found = shape_at(scene, scene->clip_count ? 0 : KILN_NONE, seconds);
    for (size_t i = 0; i < 6; i++) {
        expect_within(found.bounds[i], wanted.bounds[i], 1e-3);
    }
}

TEST(each_entity_plays_its_clip_at_its_own_speed_and_offset)
{
    const kiln_scene *ember = load_path(EMBER_DAE, NULL);
    double length = kiln_clip_duration(&ember->clips[kiln_find_clip(ember, "walk")]);
    expect_pose_of_clip("speed: 1", 0.2, 0.2);
    expect_pose_of_clip("speed: 2, offset: 0.1", 3.3, fmod(6.7, length));
    expect_pose_of_clip("offset: -0.2", 0, length - 0.2);
    expect_pose_of_clip("speed: 0, offset: 0.3", 2, 0.3);
    expect_pose_of_clip("loop: false", length + 0.3, length);
}

TEST(a_model_takes_clips_from_further_files_and_lets_a_node_be_held)
{
    const char *start =
        text_of("entities:\n- model: ['%s', '%s']\n  clip: md5_root_motion\n",
                case_path("md5_root_motion.md5mesh"), case_path("md5_root_motion.md5anim"));
    assert_int_equal(load_scene(start)->clip_count, 1);
    const kiln_scene *held = load_scene(text_of("%s  nodes: {root: {position: [7, 8, 9]}}", start));
    expect_numbers(world_at(held, "root", 0.5) + 12, 7, 8, 9);
}

TEST(a_scene_can_be_the_model_of_another_but_not_of_itself)
{
    write_text(
        "parts/orbit.yaml",
        "meshkiln: 1\nentities:\n"
        "- {spin: [0, 90, 0], children: [{name: m, model: ../tri.obj, position: [1, 0, 0]}]}");
    const kiln_scene *scene = load_scene("entities: [{model: parts/orbit.yaml, scale: 2},\n"
                                         "           {model: parts/orbit.yaml, hidden: true}]");
    assert_int_equal(scene->mesh_count, 1);
    expect_numbers(world_at(scene, "m", 1) + 12, 0, 0, -2);
    expect_error(refusal_of_scene("entities: [{model: a.yaml}]"), KILN_ERROR_MALFORMED,
                 "a.yaml:2: \"a.yaml\" would contain itself");
}

TEST(a_fault_in_a_scene_gets_its_line_and_a_suggestion)
{
    static const char *const faults[][2] = {
        {"entites: []", ":2: \"entites\" is no key of a scene; did you mean \"entities\"?"},
        {"entities:\n- name: a\n  postion: [0, 0, 0]",
         ":4: \"postion\" is no key of an entity; did you mean \"position\"?"},
        {"prefabs: {unused: {scael: 2}}",
         "\"scael\" is no key of a prefab; did you mean \"scale\"?"},
        {"materials: {a: {colour: red}}", "did you mean \"color\"?"},
        {"entities: [{camera: {zzzzzz: 1}}]", "there are fov, height, near, far"},
        {"entities: [{shape: spere}]", "\"spere\" is no shape; did you mean \"sphere\"?"},
        {"prefabs: {tree: }\nentities: [{prefab: tre}]",
         ":3: there is no prefab \"tre\"; did you mean"},
        {"prefabs: {a: {children: [{prefab: a}]}}\nentities: [{prefab: a}]",
         "would contain itself"},
        {"prefabs: {a: {prefab: b}, b: {prefab: a}}\nentities: [{prefab: a}]",
         "would contain itself"},
        {"entities: [{shape: cube, model: a.obj}]", "give either \"model\" or \"shape\""},
        {"entities: [{position: [1,5, 2, 3]}]", ":2: \"position\" must be three numbers"},
        {"entities:\n- scale: 1,5", ":3: \"scale\" must be a number such as 1.5, not \"1,5\""},
        {"entities:\n- scale: 1.#QNAN", "must be a number"},
        {"entities: [{camera: {fov: 200}}]", "a number from 1 to 179"},
        {"entities: {name: a}", "must be a list of entities"},
        {"background: #ff8800", "with its quotes"},
        {"entities: [{fov: 40}]", "it belongs under \"camera\""},
        {"entities:\n- {material: {color: #f00}}\n- name: a", ":3: a colour needs quotes"},
        {"prefabs: {unused: {children: [{positon: 3}]}}", "did you mean \"position\"?"},
        {"shadows: maybe", "true or false"},
        {"shadows: no\nshadows: no", ":3: the key \"shadows\" is given twice"},
        {"entities:\n\t- name: a", ":3: the line is indented with a tab"},
        {"entities: [{name: a}", "is not valid YAML"},
        {"entities: &a [{children: *a}]", "no anchor \"&a\" has ended"},
        {"[a]: 1", ":2: a key must be a word"},
        {"---\nentities: []", ":3: a second document"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_scene(faults[i][0]), KILN_ERROR_MALFORMED, faults[i][1]);
    }
    expect_error(refusal_of_text("meshkiln: 2\nfog: 1"), KILN_ERROR_UNSUPPORTED, "newer meshkiln");
    expect_error(refusal_of_path(write_text("b.yaml", "entities: []"), NULL), KILN_ERROR_FORMAT,
                 "no line \"meshkiln: 1\"");
}

TEST(what_a_scene_names_but_lacks_gets_a_warning_and_the_rest_converts)
{
    write_text("bad.obj", OBJ_CORNERS "f 1 2 9\n");
    const kiln_scene *scene = load_scene(text_of("materials: {rock: }\n"
                                                 "entities:\n"
                                                 "- {name: a, model: gone.obj}\n"
                                                 "- {name: b, model: bad.obj}\n"
                                                 "- {name: c, shape: cube, material: rok}\n"
                                                 "- {model: '%s', clip: wlak}\n"
                                                 "- {speed: 2}\n",
                                                 EMBER_DAE));
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "gone.obj");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE,
                   "a.yaml:5: an error model stands in, because bad.obj:4:");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "no \"rok\"; did you mean \"rock\"?");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE,
                   "no clip \"wlak\"; did you mean \"walk\"?");
    expect_warning(scene, KILN_WARNING_DROPPED, ":8: \"speed\" does nothing");
    assert_string_equal(mesh_of(scene, "a")->name, "ERROR");
    assert_ptr_equal(mesh_of(scene, "a"), mesh_of(scene, "b"));
    expect_numbers(material_of(scene, "c")->base_color, 1, 0, 1);
    expect_exit(run_meshkiln("convert", "a.yaml", "--strict", "-o", "a.glb"), 1, "gone.obj");
}

TEST(a_scene_reads_nothing_outside_its_confinement)
{
    write_text("secret.obj", OBJ_TRIANGLE);
    write_text("secret.glsl", "hidden words");
    write_blob("secret.png", png_of_color(RED));
    write_text("in/a.yaml", "meshkiln: 1\nsky: ../secret.png\nentities:\n"
                            "- {name: a, model: ../secret.obj}\n- {name: b, model: link.obj}\n"
                            "- {shape: cube, shader: ../secret}\n"
                            "- {shape: cube, shader: ../secret.glsl}\n");
    expect_success(run_shell("ln -s ../secret.obj in/link.obj"));
    run_result with = run_meshkiln("info", "--json", "--confine", "in", "in/a.yaml");
    expect_success(run_shell("rm secret.*"));
    run_result without = run_meshkiln("info", "--json", "--confine", "in", "in/a.yaml");
    expect_same_bytes(expect_success(with).out, without.out);
    assert_string_equal(with.err, without.err);
}

TEST(aliases_and_prefabs_that_multiply_meet_the_node_limit)
{
    const char *aliases = "entities:\n- &a0 {shape: cube}\n";
    const char *prefabs = "entities: [{prefab: p40}]\nprefabs:\n  p0: {shape: cube}\n";
    for (int i = 0; i < 40; i++) {
        aliases = text_of("%s- &a%d {children: [*a%d, *a%d]}\n", aliases, i + 1, i, i);
        prefabs =
            text_of("%s  p%d: {children: [{prefab: p%d}, {prefab: p%d}]}\n", prefabs, i + 1, i, i);
    }
    const run_setup capped = {.memory_limit = 2048, .cpu_limit = 60};
    for (int i = 0; i < 2; i++) {
        write_text("a.yaml", text_of("meshkiln: 1\n%s", i ? prefabs : aliases));
        expect_exit(run_meshkiln_with(capped, "info", "a.yaml", "--limit", "nodes=100000"), 1,
                    "limit");
    }
    write_text("a.yaml", text_of("meshkiln: 1\nentities: %s", repeated("[", 100000)));
    expect_exit(run_meshkiln_with(capped, "info", "a.yaml"), 1, "depth limit");
}

TEST(the_example_scenes_convert_with_only_their_shaders_and_sky_lost)
{
    static const char *const paths[] = {PROJECT_FOLDER "/examples/solar/solar.yaml",
                                        PROJECT_FOLDER "/examples/campfire/campfire.yaml"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const kiln_scene *scene = load_path(paths[i], NULL);
        assert_int_equal(scene->clip_count, 1);
        assert_true(scene->warning_count > 0);
        for (uint32_t k = 0; k < scene->warning_count; k++) {
            expect_contains(scene->warnings[k].text, "converted or merged");
        }
    }
}

TEST(a_nearer_material_wins_over_a_prefabs_materials)
{
    const kiln_scene *scene =
        load_scene("prefabs: {a: {model: tri.obj, materials: {paint: {color: green}}}}\n"
                   "entities: [{prefab: a, material: {color: red}}]");
    expect_numbers(material_of(scene, "a")->base_color, 1, 0, 0);
}

TEST(likely_mistakes_in_a_scene_get_advice)
{
    const kiln_scene *scene =
        load_scene("entities:\n- {model: cube}\n- {shape: cube, shader: standrad}\n"
                   "- {shape: cube, material: {values: {a: 1}}}\n"
                   "- {shape: cube, material: {shader: base, values: {bump: 1}}}\n"
                   "- {shape: cube, offset: 1}\n");
    expect_warning(scene, KILN_WARNING_MISSING_FILE,
                   ":3: a built-in shape is written \"shape: cube\"");
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "did you mean \"standard\"?");
    expect_warning(scene, KILN_WARNING_DROPPED, ":5: \"maps\" and \"values\" do nothing");
    expect_warning(scene, KILN_WARNING_DROPPED, "has no uniform \"bump\"");
    expect_warning(scene, KILN_WARNING_DROPPED, ":7: \"offset\" does nothing");
    expect_error(refusal_of_text("meshkiln:1\nentities: []\n"), KILN_ERROR_MALFORMED,
                 ":1: a colon needs a space");
}

TEST(a_scene_within_another_has_its_own_speed_and_offset)
{
    write_text("in.yaml",
               text_of("meshkiln: 1\nentities:\n- {spin: [0, 50, 0], velocity: [1, 0, 0],\n"
                       "   children: [{model: '%s', clip: wave, speed: 0.5, position: [2, 0, 0]}]}",
                       EMBER_DAE));
    shape wanted = shape_at(load_path("in.yaml", NULL), 0, 1.5);
    shape moving =
        shape_at(load_scene("entities: [{model: in.yaml, speed: 2, offset: 0.5}]"), 0, 0.5);
    shape held = shape_at_rest(load_scene("entities: [{model: in.yaml, speed: 0, offset: 1.5}]"));
    for (size_t i = 0; i < 6; i++) {
        expect_within(moving.bounds[i], wanted.bounds[i], 2e-3);
        expect_within(held.bounds[i], wanted.bounds[i], 2e-3);
    }
}

TEST(a_scene_and_its_own_character_given_together_both_appear)
{
    write_text("a.yaml", text_of("meshkiln: 1\nentities: [{model: '%s', clip: wave}]", EMBER_DAE));
    size_t count = shape_at_rest(load_path(EMBER_DAE, NULL)).count;
    const char *const paths[] = {"a.yaml", EMBER_DAE, "a.yaml"};
    for (size_t i = 0; i < 2; i++) {
        const kiln_scene *both = keep_scene(kiln_load_files(paths + i, 2, NULL, NULL, NULL));
        assert_int_equal(shape_at_rest(both).count, 2 * count);
    }
}

static void *load_on_thread(void *path)
{
    return kiln_load_file(path, &(kiln_load_opts){.jobs = 1}, NULL);
}

TEST(deep_prefabs_and_nested_scenes_load_on_a_small_stack)
{
    FILE *file = fopen("s0.yaml", "w");
    fputs("meshkiln: 1\nentities: [{prefab: p0}]\nprefabs:\n", file);
    for (int i = 0; i < 2000; i++) {
        fprintf(file, "  p%d: {children: [{prefab: p%d}]}\n", i, i + 1);
    }
    fputs("  p2000: {shape: cube}\n", file);
    fclose(file);
    for (int i = 1; i < 16; i++) {
        write_text(text_of("s%d.yaml", i),
                   text_of("meshkiln: 1\nentities: [{model: s%d.yaml}]", i - 1));
    }
    pthread_attr_t small;
    pthread_t thread;
    void *scene = NULL;
    pthread_attr_init(&small);
#ifndef KILN_SANITIZED
    pthread_attr_setstacksize(&small, 256 << 10);
#endif
    assert_int_equal(pthread_create(&thread, &small, load_on_thread, "s15.yaml"), 0);
    pthread_join(thread, &scene);
    pthread_attr_destroy(&small);
    assert_non_null(scene);
    assert_int_equal(((kiln_scene *)scene)->node_count, 2016);
    kiln_scene_free(scene);
}
