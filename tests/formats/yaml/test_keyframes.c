/* Keyframes, looking at entities, listed meshes, shader includes, and limits on expansion. */
#include "scene/runtime.h"
#include "support/support.h"

static const char *write_scene(const char *body)
{
    return write_text("a.yaml", text_of("meshkiln: 1\n%s", body));
}

TEST(keyframes_ease_spin_past_a_half_revolution_and_bounce)
{
    const kiln_scene *scene = load_path(
        write_scene("entities:\n- name: a\n  keyframes:\n    loop: bounce\n    keys:\n"
                    "    - {time: 0, position: [0, 0, 0], rotation: [0, 0, 0], ease: in}\n"
                    "    - {time: 2, position: [8, 0, 0], rotation: [0, 360, 0]}\n"),
        NULL);
    expect_near(kiln_clip_duration(scene->clips), 4);
    expect_numbers(world_at(scene, "a", 1) + 12, 2, 0, 0);
    expect_within(world_at(scene, "a", 1)[2], -1, 1e-4);
    expect_numbers(world_at(scene, "a", 3) + 12, 2, 0, 0);
}

TEST(keyframes_of_colour_light_and_field_of_view_become_pointer_tracks_of_their_entity_alone)
{
    const kiln_scene *scene = load_path(
        write_scene(
            "materials: {m: {color: blue}}\nentities:\n- {shape: cube, material: m}\n"
            "- {shape: cube, material: m, keyframes: [{time: 0, color: red}, {time: 1, color: "
            "green}]}\n"
            "- {light: sun, keyframes: [{time: 0, intensity: 0}, {time: 1, intensity: 2}]}\n"
            "- {camera: , keyframes: [{time: 0, fov: 30}, {time: 1, fov: 90}]}\n"),
        NULL);
    const kiln_pose *pose = pose_at(scene, 0, 0.5);
    assert_int_equal(scene->clips->pointer_track_count, 3);
    expect_numbers(
        pose->materials[scene->meshes[scene->nodes[0].mesh].primitives->material].base_color, 0, 0,
        1);
    expect_numbers(
        pose->materials[scene->meshes[scene->nodes[1].mesh].primitives->material].base_color, 0.5,
        0.5, 0);
    expect_near(pose->lights->intensity, KILN_PI);
    expect_near(pose->cameras->vertical_fov, KILN_PI / 3);
}

TEST(an_entity_follows_the_one_that_it_looks_at)
{
    const kiln_scene *scene =
        load_path(write_scene("duration: 1\nentities:\n- {name: eye, look_at: ball}\n- {name: "
                              "ball, position: [0, 0, -1], velocity: [1, 0, 0]}\n"),
                  NULL);
    expect_numbers(world_at(scene, "eye", 1) + 8, -sqrt(0.5), 0, sqrt(0.5));
}

TEST(a_scene_lists_a_mesh_and_names_a_wrong_index)
{
    const char *body = "entities:\n- mesh:\n    vertices: [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, "
                       "0]]\n    faces: [[0, 1, 2, 3]]\n";
    expect_near(shape_at_rest(load_path(write_scene(body), NULL)).area, 2);
    expect_contains(refusal_of_path(write_scene(replaced(body, "3]]", "4]]")), NULL)->message,
                    "a.yaml:5: a face uses vertex \"4\"");
}

TEST(a_fragment_shader_alone_includes_files_once_and_gets_a_vertex_stage)
{
    write_text("lib/tint.glsl", "#include \"tint.glsl\"\nconst vec3 TINT = vec3(0, 1, 0);\n");
    write_text("a.glsl", "#version 330\n#include \"lib/tint.glsl\"\nin vec2 uv;\nout vec4 "
                         "pixel;\nvoid main() { pixel = vec4(TINT, uv.x); }\n");
    const kiln_scene *scene = load_path(write_scene("entities: [{shape: cube, shader: a.glsl}]"),
                                        &(kiln_load_opts){.keep_runtime = true});
    const char *const *stages = kiln_runtime_of(scene)->shaders.items->stages;
    expect_no_warnings(scene);
    expect_contains(stages[KILN_FRAGMENT_STAGE],
                    "#version 330\n#line 2\nconst vec3 TINT = vec3(0, 1, 0);\n#line 3\nin vec2");
    expect_contains(stages[KILN_VERTEX_STAGE], "out vec2 uv;");
}

TEST(long_names_and_long_spins_that_multiply_meet_the_expansion_limit)
{
    const char *tens =
        "  p1: &ten {children: [&a {prefab: p0}, *a, *a, *a, *a, *a, *a, *a, *a, *a]}\n"
        "  p2: {children: [*ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten]}\n"
        "entities: [&b {prefab: p2}, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n";
    const char *const leaves[] = {text_of("name: n%0*d", 4000, 0), "spin: [100, 450, 70]"};
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        write_scene(text_of("duration: 3600\nprefabs:\n  p0: {%s}\n%s", leaves[i], tens));
        expect_exit(run_meshkiln("info", "a.yaml", "--limit", "expansion=2"), 1, "expansion");
    }
}
