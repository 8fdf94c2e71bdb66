/* The material tables, and what is built on them. */
#include "support/support.h"

#include "scene/material.h"
#include "scene/material_table.h"
#include "scene/pointers.h"

TEST(the_tables_cover_every_later_field_of_a_material)
{
    const size_t first = offsetof(kiln_material, emissive_color);
    size_t covered = 0;
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *factor = &kiln_material_factors[i];
        covered += factor->offset >= first ? factor->width * sizeof(float) : 0;
    }
    covered += (kiln_texture_slot_count - KILN_MAP_COUNT) * sizeof(kiln_texture);

    /* Up to one float of padding lies before the textures. */
    assert_in_range(sizeof(kiln_material) - first - covered, 0, sizeof(float));
}

TEST(a_material_filled_in_from_zeros_has_the_later_defaults)
{
    kiln_scene *scene = built_triangle();
    save_scene(scene, "a.glb");
    size_t first = offsetof(kiln_material, metadata);
    memset((char *)scene->materials + first, 0, sizeof(kiln_material) - first);
    save_scene(keep_scene(kiln_scene_clone(scene, NULL)), "b.glb");
    assert_int_equal(read_blob("a.glb").size, read_blob("b.glb").size);
    assert_memory_equal(read_blob("a.glb").data, read_blob("b.glb").data, read_blob("a.glb").size);
}

TEST(an_edit_of_a_derived_factor_wins_over_its_parts)
{
    kiln_material material = kiln_material_default();
    material.emissive_color[0] = 0.5F;
    material.emissive_strength = 4;
    material.specular_factor = 0;
    material.sheen_color[1] = 0.5F;
    kiln_combine_factors(&material);
    kiln_material parts = kiln_split_factors(&material);
    expect_numbers(parts.emissive, 2, 0, 0);
    expect_near(parts.emissive_strength, 4);
    expect_near(parts.specular_factor, 0);

    material.emissive[2] = 8;
    material.specular[0] = 0.5F;
    material.sheen = 1;
    parts = kiln_split_factors(&material);
    expect_numbers(parts.emissive_color, 0.25, 0, 1);
    expect_near(parts.emissive_strength, 8);
    expect_numbers(parts.specular_color, 0.5, 0, 0);
    expect_near(parts.specular_factor, 1);
    expect_numbers(parts.sheen_color, 0, 1, 0);
}

static void set(kiln_element_kind kind, void *element, const char *path, float value)
{
    kiln_pointer_target target;
    assert_true(kiln_resolve_pointer(kind, path, &target));
    kiln_apply_pointer(&target, element, (const float[]){value, value, value, value});
}

TEST(a_pointer_sets_the_field_that_its_path_names)
{
    kiln_material material = kiln_material_default();
    set(KILN_ELEMENT_MATERIAL, &material, "emissiveFactor", 0.5F);
    set(KILN_ELEMENT_MATERIAL, &material, "extensions/KHR_materials_ior/ior", 0.5F);
    set(KILN_ELEMENT_MATERIAL, &material, "normalTexture/scale", 3);
    set(KILN_ELEMENT_MATERIAL, &material,
        "pbrMetallicRoughness/metallicRoughnessTexture/extensions/KHR_texture_transform/offset", 2);
    expect_numbers(material.emissive, 0.5, 0.5, 0.5);
    expect_near(material.ior, 1);
    expect_near(material.maps[KILN_MAP_NORMAL].strength, 3);
    expect_numbers(material.maps[KILN_MAP_METALLIC].offset, 2, 2);
    expect_numbers(material.maps[KILN_MAP_ROUGHNESS].offset, 2, 2);

    kiln_camera camera = {.orthographic = true, .half_height = 1, .aspect = 1};
    set(KILN_ELEMENT_CAMERA, &camera, "orthographic/xmag", 6);
    set(KILN_ELEMENT_CAMERA, &camera, "orthographic/ymag", 2);
    expect_near(camera.half_height, 2);
    expect_near(camera.aspect, 3);

    kiln_pointer_target target;
    assert_false(kiln_resolve_pointer(KILN_ELEMENT_MATERIAL, "emissiveFactors", &target));
    assert_false(kiln_resolve_pointer(KILN_ELEMENT_MATERIAL, "normalTexture", &target));
    assert_false(kiln_resolve_pointer(KILN_ELEMENT_NODE, "intensity", &target));
}
