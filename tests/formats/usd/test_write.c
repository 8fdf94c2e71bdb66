/* Writing USD, and reading it back. `make usd-test` has OpenUSD read it. */
#include "support/usd.h"

static const char *const PATHS[] = {"out.usda", "out.usdc", "out.usdz"};

static void expect_same_shape(shape actual, shape expected)
{
    assert_int_equal(actual.count, expected.count);
    expect_within(actual.area, expected.area, 1e-3);
    for (size_t i = 0; i < 6; i++) {
        expect_within(actual.bounds[i], expected.bounds[i], 1e-3);
    }
}

TEST(a_skinned_character_plays_the_same_after_usd)
{
    const kiln_scene *ember = load_path(EMBER_DAE, NULL);
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        expect_contains(save_scene(ember, PATHS[i]), "USD holds one clip");
        const kiln_scene *again = load_path(PATHS[i], NULL);
        expect_no_warnings(again);
        expect_same_shape(shape_at_rest(again), shape_at_rest(ember));
        expect_same_shape(shape_at(again, 0, 0.37), shape_at(ember, 0, 0.37));
        expect_same_bytes(((blob){(const char *)again->images->data, again->images->size}),
                          ((blob){(const char *)ember->images->data, ember->images->size}));
    }
}

TEST(materials_survive_usd_or_get_a_warning)
{
    write_blob("a.png", png_of_color(RED));
    kiln_scene *scene =
        load_painted("Kd 0.5 0.25 1\nPr 0.75\nd 0.5\nmap_Pr -s 2 3 -o 0.5 0.25 a.png\n");
    kiln_texture *before = &scene->materials->maps[KILN_MAP_ROUGHNESS];
    before->inverted = true;
    before->rotation = 0.5F;
    scene->materials->transmission = 1;
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        expect_contains(save_scene(scene, PATHS[i]), "has no transmission");
        const kiln_material *material = material_named(load_path(PATHS[i], NULL), "paint");
        const float *color = scene->materials->base_color;
        const kiln_texture *after = &material->maps[KILN_MAP_ROUGHNESS];
        expect_numbers(material->base_color, color[0], color[1], color[2], 0.5);
        assert_int_equal(material->alpha_mode, KILN_ALPHA_BLEND);
        expect_near(material->roughness, scene->materials->roughness);
        assert_true(after->inverted);
        expect_numbers(after->offset, before->offset[0], before->offset[1]);
        expect_near(after->rotation, 0.5);
    }
}

TEST(names_stay_text_in_usd_and_instances_stay_shared)
{
    static const char name[] = "9 \"a\"\\ }\n@é@";
    kiln_scene *scene = built_triangle();
    for (size_t i = 1; i <= 2; i++) {
        uint32_t node = kiln_add_node(scene, name, KILN_NONE);
        scene->nodes[node].mesh = 0;
        scene->nodes[node].transform.translation[0] = (double)i;
    }
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        save_scene(scene, PATHS[i]);
        const kiln_scene *again = load_path(PATHS[i], NULL);
        expect_near(world_at_rest(again, name)[12], 1);
        assert_int_equal(again->mesh_count, 1);
        expect_same_shape(shape_at_rest(again), shape_at_rest(scene));
    }
}

TEST(steps_and_morphs_survive_usd)
{
    kiln_scene *scene = built_triangle();
    float deltas[9] = {[5] = 2};
    scene->meshes->morphs = &(kiln_morph){.name = "up", .position_deltas = deltas};
    scene->meshes->morph_count = 1;
    uint32_t clip = kiln_add_clip(scene, "c");
    kiln_add_track(
        scene, clip,
        &(kiln_track){0, KILN_MORPH_WEIGHTS, KILN_LINEAR, 2, (float[]){0, 2}, (float[]){0, 1}});
    kiln_add_track(scene, clip,
                   &(kiln_track){0, KILN_TRANSLATION, KILN_STEP, 2, (float[]){0, 1},
                                 (float[]){0, 0, 0, 5, 0, 0}});
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        save_scene(scene, PATHS[i]);
        const kiln_scene *again = load_path(PATHS[i], NULL);
        expect_same_shape(shape_at(again, 0, 0.99), shape_at(scene, 0, 0.99));
        expect_same_shape(shape_at(again, 0, 1.5), shape_at(scene, 0, 1.5));
    }
}
