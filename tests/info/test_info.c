/* kiln_write_info(), and the bounds that it reports. */
#include "support/support.h"

#include "base/buffer.h"
#include "info/bounds.h"
#include "scene/pointers.h"
#include "scene/store.h"

#include <meshkiln/info.h>

static bool write_to_buffer(void *buffer, const char *text, size_t size)
{
    kiln_put_bytes(buffer, text, size);
    return true;
}

static const char *info_of(kiln_scene *scene, bool as_text)
{
    kiln_buffer buffer = {.arena = kiln_scene_arena(scene)};
    assert_true(kiln_write_info(scene, &(kiln_info_opts){.as_text = as_text}, write_to_buffer,
                                &buffer, NULL));
    kiln_put_char(&buffer, '\0');
    return buffer.bytes.items;
}

static json_t *json_info_of(kiln_scene *scene)
{
    json_t *json = json_loads(info_of(scene, false), 0, NULL);
    return keep(json, (void (*)(void *))json_delete);
}

static kiln_scene *annotated_scene(void)
{
    kiln_scene *scene = built_triangle();
    scene->copyright = "CC-BY \"Ann\"";
    scene->nodes->metadata.extras = "{\"health\":3}";
    scene->materials->transmission = 0.5F;
    scene->materials->clearcoat_map.image = kiln_add_image(scene, "coat.png", "", 0);
    kiln_add_variant(scene, "midnight");
    kiln_add_subscene(scene, "day", 0);
    scene->default_subscene = kiln_add_subscene(scene, "night", 0);
    kiln_add_light(scene, "lamp");
    scene->lights->range = 4;
    kiln_context ctx;
    kiln_context_start_for(&ctx, "test", scene);
    const kiln_pointer_track track = {KILN_ELEMENT_LIGHT, 0, "intensity",    1,
                                      KILN_LINEAR,        1, &(float){2.5F}, &(float){1}};
    assert_true(kiln_context_finish(
        &ctx, kiln_append_pointer_track(&ctx, scene, kiln_add_clip(scene, "blink"), &track), NULL));
    return scene;
}

TEST(info_shows_metadata_extensions_variants_and_pointers)
{
    json_t *json = json_info_of(annotated_scene());
    assert_string_equal(json_string_value(find_json(json, "copyright")), "CC-BY \"Ann\"");
    expect_near(json_number_value(find_json(json, "nodes/0/extras/health")), 3);
    expect_near(json_number_value(find_json(json, "materials/0/transmission")), 0.5);
    assert_non_null(find_json(json, "materials/0/textures/clearcoat"));
    assert_string_equal(json_string_value(find_json(json, "variants/0/name")), "midnight");
    assert_true(json_is_true(find_json(json, "scenes/1/default")));
    expect_near(json_number_value(find_json(json, "lights/0/range")), 4);
    assert_string_equal(json_string_value(find_json(json, "clips/0/pointers/0/path")), "intensity");

    static const char *const lines[] = {
        "CC-BY \"Ann\"",  "transmission 0.5", "clearcoat: coat.png",   "midnight",
        "night  default", "{\"health\":3}",   "blink: 2.5 s, 1 track", "light lamp: intensity"};
    const char *text = info_of(annotated_scene(), true);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        expect_contains(text, lines[i]);
    }
}

static bool refuse(void *user, const char *text, size_t size)
{
    (void)user;
    return !text || !size;
}

TEST(info_is_whole_across_pieces_and_stops_when_its_writer_does)
{
    kiln_scene *scene = built_triangle();
    for (size_t i = 0; i < 3000; i++) {
        kiln_add_node(scene, "child", 0);
    }
    assert_int_equal(json_array_size(find_json(json_info_of(scene), "nodes")), 3001);
    kiln_error err;
    assert_false(kiln_write_info(scene, NULL, refuse, NULL, &err));
    expect_error(&err, KILN_ERROR_IO, "could not be written");
}

TEST(info_refuses_json_in_which_shared_names_would_take_gigabytes)
{
    kiln_scene *scene = built_triangle();
    const char *name = repeated("x", 1 << 20);
    for (size_t i = 0; i < 3000; i++) {
        uint32_t node = kiln_add_node(scene, "", 0);
        scene->nodes[node].name = name;
    }
    kiln_error err;
    assert_false(kiln_write_info(scene, NULL, refuse, NULL, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "expansion");
    assert_in_range(strlen(info_of(scene, true)), 3000 * 255, 3000 * 300);
}

static kiln_scene *scattered_tori(uint32_t segments)
{
    generator source = {3};
    kiln_scene *scene = keep_scene(kiln_make_shape(KILN_TORUS, 1, segments, NULL));
    for (size_t i = 0; i < 400; i++) {
        uint32_t node = kiln_add_node(scene, "", KILN_NONE);
        kiln_transform *transform = &scene->nodes[node].transform;
        scene->nodes[node].mesh = 0;
        kiln_vec3 axis = {random_between(&source, -1, 1), random_between(&source, -1, 1), 1};
        kiln_quat_store(kiln_quat_from_axis_angle(kiln_normalized(axis, axis), (double)i),
                        transform->rotation);
        transform->translation[i % 3] = random_between(&source, -0.1, 0.1) * (double)i;
        transform->scale[i % 2] = random_between(&source, -2, 2);
    }
    return scene;
}

static kiln_rest_bounds bounds_of(kiln_scene *scene, uint64_t max_work)
{
    kiln_rest_bounds bounds;
    assert_true(kiln_find_rest_bounds(kiln_scene_arena(scene), scene, max_work, &bounds));
    return bounds;
}

TEST(the_bounds_of_instances_are_exact_until_the_work_runs_out)
{
    kiln_scene *scene = scattered_tori(24);
    double expected[6];
    assert_true(kiln_pose_bounds(pose_at(scene, KILN_NONE, 0), expected, expected + 3));
    kiln_rest_bounds exact = bounds_of(scene, UINT64_MAX);
    assert_false(exact.is_loose);
    assert_memory_equal(&exact.box, expected, sizeof expected);

    kiln_rest_bounds loose = bounds_of(scene, 1000);
    assert_true(loose.is_loose);
    kiln_aabb both = kiln_aabb_union(loose.box, exact.box);
    assert_memory_equal(&both, &loose.box, sizeof both);
}

TEST(most_instances_cost_far_less_than_their_vertices)
{
    kiln_scene *scene = scattered_tori(100);
    assert_in_range(bounds_of(scene, UINT64_MAX).work, 1, 40 * scene->meshes->vertex_count);
}

TEST(info_shows_the_humanoid_that_it_finds)
{
    kiln_scene *scene = load_path(EMBER_DAE, NULL);
    json_t *hips = find_json(json_info_of(scene), "humanoid/bones/hips");
    assert_true(json_is_integer(hips));
    const char *name = scene->nodes[json_integer_value(hips)].name;
    expect_contains(name, "hips");
    expect_contains(info_of(scene, true), text_of("facing +Z with +Y up\n  hips: %s", name));
    assert_true(json_is_null(find_json(json_info_of(built_triangle()), "humanoid")));
}

TEST(info_accounts_for_every_byte_of_a_gltf_file_and_names_carried_extensions)
{
    save_scene(load_path(EMBER_DAE, NULL), "a.glb");
    kiln_scene *scene = load_path("a.glb", NULL);
    expect_contains(info_of(scene, true), text_of("as stored: %zu\n", read_blob("a.glb").size));
    expect_near(json_number_value(find_json(json_info_of(scene), "bytes/images")),
                scene->images->size);

    scene = load_text("{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],\"nodes\":["
                      "{\"extensions\":{\"ACME_door\":{}}},{\"extensions\":{\"ACME_door\":{}}}]}");
    expect_contains(info_of(scene, true), "unread: ACME_door\n");
}
