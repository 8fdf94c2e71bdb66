/* Every factor and map of a material either survives OBJ or gets a warning. */
#include "scene/material_table.h"
#include "support/support.h"

/* One white material with no maps, and one image. */
static kiln_scene *plain_scene(void)
{
    write_blob("red.png", png_of_color(RED));
    write_text("in.mtl", "newmtl m\nmap_Kd red.png\n");
    kiln_scene *scene = load_path(
        write_text("in.obj", "mtllib in.mtl\nusemtl m\nvt 0 0\n" OBJ_CORNERS "f 1/1 2/1 3/1\n"),
        NULL);
    scene->materials[0].maps[KILN_MAP_BASE_COLOR].image = KILN_NONE;
    return scene;
}

TEST(every_material_factor_survives_obj_or_gets_a_warning)
{
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        kiln_scene *scene = plain_scene();
        kiln_material *material = scene->materials;
        material->alpha_mode = factor->offset == offsetof(kiln_material, alpha_cutoff)
                                   ? KILN_ALPHA_MASK
                                   : KILN_ALPHA_OPAQUE;
        material->sheen = material->sheen_color[0] = material->sheen_color[1] =
            material->sheen_color[2] = 0.5F;
        material->emissive[0] = material->emissive_color[0] = 1;
        kiln_factor_in(material, row)[0] = factor->min + 0.25F > 0 ? factor->min + 0.25F : 0.25F;
        if (factor->is_part) {
            kiln_combine_factors(material);
        }
        const char *warnings = save_scene(scene, "out.obj");
        const kiln_material *back = load_path("out.obj", NULL)->materials;
        for (uint32_t other = 0; !*warnings && other < kiln_material_factor_count; other++) {
            if (!kiln_material_factors[other].is_part) {
                expect_near(*kiln_factor_of(back, other), *kiln_factor_of(material, other));
            }
        }
    }
}

TEST(every_map_survives_obj_with_its_factor_or_is_named_in_a_warning)
{
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_scene *scene = plain_scene();
        kiln_material *material = scene->materials;
        material->alpha_mode = slot == KILN_MAP_OPACITY ? KILN_ALPHA_BLEND : KILN_ALPHA_OPAQUE;
        material->base_color[0] = material->base_color[1] = material->base_color[2] = 0.2F;
        material->emissive[0] = material->emissive[1] = material->emissive[2] = 0.5F;
        kiln_texture_in(material, slot)->image = 0;
        const char *warnings = save_scene(scene, "out.obj");
        const kiln_material *back = load_path("out.obj", NULL)->materials;
        if (kiln_texture_of(back, slot)->image == KILN_NONE) {
            expect_contains(warnings, kiln_texture_slots[slot].name);
        }
        expect_numbers(back->base_color, 0.2, 0.2, 0.2, 1);
        expect_numbers(back->emissive, 0.5, 0.5, 0.5);
        expect_near(back->metallic, 0);
    }
}

TEST(an_emissive_map_with_a_black_factor_does_not_come_back_glowing)
{
    kiln_scene *scene = plain_scene();
    scene->materials[0].maps[KILN_MAP_EMISSIVE].image = 0;
    expect_contains(save_scene(scene, "out.obj"), "emissive map");
    expect_lacks(read_text("out.mtl"), "map_Ke");
    expect_numbers(load_path("out.obj", NULL)->materials[0].emissive, 0, 0, 0);
}

TEST(the_alpha_of_a_base_colour_map_counts_in_obj_only_if_the_material_blends)
{
    kiln_scene *scene = plain_scene();
    scene->materials[0].maps[KILN_MAP_BASE_COLOR].image =
        scene->materials[0].maps[KILN_MAP_OPACITY].image = 0;
    save_scene(scene, "opaque.obj");
    assert_int_equal(load_path("opaque.obj", NULL)->materials[0].alpha_mode, KILN_ALPHA_OPAQUE);
    scene->materials[0].maps[KILN_MAP_OPACITY].image = KILN_NONE;
    scene->materials[0].alpha_mode = KILN_ALPHA_BLEND;
    save_scene(scene, "blended.obj");
    const kiln_material *back = load_path("blended.obj", NULL)->materials;
    assert_int_equal(back->alpha_mode, KILN_ALPHA_BLEND);
    assert_int_equal(back->maps[KILN_MAP_OPACITY].image, back->maps[KILN_MAP_BASE_COLOR].image);
    assert_int_equal(back->maps[KILN_MAP_OPACITY].channel, KILN_CHANNEL_ALPHA);
}
