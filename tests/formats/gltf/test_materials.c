/* Materials and images in glTF output. */
#include "support/support.h"

#define PBR "materials/0/pbrMetallicRoughness/"
#define EXTENSIONS "materials/0/extensions/"

static void add_map(kiln_scene *scene, kiln_map map, const char *name, blob file)
{
    uint32_t image = kiln_add_image(scene, name, file.data, file.size);
    assert_int_not_equal(scene->images[image].format, KILN_IMAGE_MISSING);
    scene->materials->maps[map].image = image;
}

static void expect_declared(glb file, const char *extension)
{
    expect_contains(keep(json_dumps(find_json(file.json, "extensionsUsed"), 0), free), extension);
}

TEST(a_plain_material_overrides_the_metal_default_and_needs_no_extension)
{
    glb file = glb_of(built_triangle());
    expect_json(file.json, PBR "metallicFactor", 0);
    assert_null(find_json(file.json, "extensionsUsed"));
    assert_null(find_json(file.json, "materials/0/alphaMode"));
}

TEST(material_factors_reach_gltf_and_its_extensions)
{
    kiln_scene *scene = load_painted("Kd 0.1 0.2 0.3\nd 0.4\nPr 0.5\nPm 0.6\nKe 4 2 0\nNi 1.25\n"
                                     "Pc 0.7\nPcr 0.8");
    scene->materials->double_sided = true;
    glb file = glb_of(scene);
    expect_json(file.json, PBR "baseColorFactor", 0.1, 0.2, 0.3, 0.4);
    expect_json(file.json, PBR "roughnessFactor", 0.5);
    expect_json(file.json, PBR "metallicFactor", 0.6);
    expect_json(file.json, "materials/0/emissiveFactor", 1, 0.5, 0);
    expect_json(file.json, EXTENSIONS "KHR_materials_emissive_strength/emissiveStrength", 4);
    expect_json(file.json, EXTENSIONS "KHR_materials_ior/ior", 1.25);
    expect_json(file.json, EXTENSIONS "KHR_materials_clearcoat/clearcoatFactor", 0.7);
    expect_json(file.json, EXTENSIONS "KHR_materials_clearcoat/clearcoatRoughnessFactor", 0.8);
    assert_string_equal(string_at(file.json, "materials/0/alphaMode"), "BLEND");
    assert_true(json_is_true(find_json(file.json, "materials/0/doubleSided")));
    assert_int_equal(length_at(file.json, "extensionsUsed"), 3);
    expect_declared(file, "KHR_materials_clearcoat");
}

TEST(an_unlit_mask_keeps_its_cutoff)
{
    kiln_scene *scene = built_triangle();
    scene->materials->unlit = true;
    scene->materials->alpha_mode = KILN_ALPHA_MASK;
    scene->materials->alpha_cutoff = 0.25F;
    glb file = glb_of(scene);
    assert_string_equal(string_at(file.json, "materials/0/alphaMode"), "MASK");
    expect_json(file.json, "materials/0/alphaCutoff", 0.25);
    assert_non_null(find_json(file.json, EXTENSIONS "KHR_materials_unlit"));
    expect_declared(file, "KHR_materials_unlit");
}

static void expect_upright_png(const char *name, blob image)
{
    kiln_scene *scene = built_triangle();
    add_map(scene, KILN_MAP_BASE_COLOR, name, image);
    glb file = glb_of(scene);
    picture result = decode_png(read_texture(file, PBR "baseColorTexture/index"));
    static const uint32_t expected[] = {RED, GREEN, BLUE, WHITE};
    assert_string_equal(string_at(file.json, "images/0/mimeType"), "image/png");
    assert_int_equal(result.width, 2);
    assert_int_equal(result.height, 2);
    assert_memory_equal(result.pixels, expected, sizeof expected);
}

/* Both formats store rows from the bottom, and pixels as blue, green, red. */
#define BOTTOM_ROW "\xFF\0\0\xFF\xFF\xFF"
#define TOP_ROW "\0\0\xFF\0\xFF\0"

TEST(a_tga_becomes_an_upright_png)
{
    static const char upward[] = "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\0" BOTTOM_ROW TOP_ROW;
    static const char packed[] =
        "\0\0\x0A\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\x20\1" TOP_ROW "\1" BOTTOM_ROW;
    expect_upright_png("upward.tga", (blob){upward, sizeof upward - 1});
    expect_upright_png("packed.tga", (blob){packed, sizeof packed - 1});
}

TEST(a_bmp_becomes_an_upright_png)
{
    static const char bmp[] = "BM\x46\0\0\0\0\0\0\0\x36\0\0\0"
                              "\x28\0\0\0\2\0\0\0\2\0\0\0\1\0\x18\0\0\0\0\0\x10\0\0\0"
                              "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" BOTTOM_ROW "\0\0" TOP_ROW "\0\0";
    expect_upright_png("a.bmp", (blob){bmp, sizeof bmp - 1});
}

TEST(an_opacity_map_becomes_the_alpha_of_the_base_colour)
{
    write_blob("color.png", png_of_color(RED));
    write_blob("mask.png", png_of((picture){2, 1, (const uint32_t[]){0x404040FF, WHITE}}));
    glb file = glb_of(load_painted("map_Kd color.png\nmap_d mask.png"));
    picture packed = decode_png(read_texture(file, PBR "baseColorTexture/index"));
    assert_int_equal(pixel_at(packed, 0, 0), 0xFF000040);
    assert_int_equal(pixel_at(packed, 1, 0), RED);
    assert_string_equal(string_at(file.json, "materials/0/alphaMode"), "BLEND");
}

TEST(packing_keeps_the_detail_of_both_maps_whatever_their_shapes)
{
    write_blob("wide.png", png_of((picture){2, 1, (const uint32_t[]){RED, BLUE}}));
    write_blob("tall.png", png_of((picture){1, 2, (const uint32_t[]){WHITE, 0x000000FF}}));
    glb file = glb_of(load_painted("map_Kd wide.png\nmap_d tall.png"));
    picture packed = decode_png(read_texture(file, PBR "baseColorTexture/index"));
    assert_int_equal(pixel_at(packed, 0, 0), RED);
    assert_int_equal(pixel_at(packed, 1, 1), 0x0000FF00);
}

TEST(roughness_goes_to_green_and_metalness_to_blue)
{
    write_blob("rough.png", png_of_color(0x333333FF));
    write_blob("metal.png", png_of_color(0xCC0000FF));
    glb file = glb_of(load_painted("map_Pr rough.png\nmap_Pm -imfchan r metal.png"));
    picture packed = decode_png(read_texture(file, PBR "metallicRoughnessTexture/index"));
    assert_int_equal(packed.pixels[0] >> 8 & 0xFFFF, 0x33CC);
    expect_json(file.json, PBR "roughnessFactor", 1);
    expect_json(file.json, PBR "metallicFactor", 1);
}

TEST(a_bump_map_of_normals_passes_through_and_one_of_heights_is_converted)
{
    blob normals = png_of_color(0x8080FFFF);
    write_blob("a.png", normals);
    expect_same_bytes(
        read_texture(glb_of(load_painted("bump a.png")), "materials/0/normalTexture/index"),
        normals);

    /* Where the ground rises to the right, it faces left. */
    write_blob("a.png", png_of((picture){3, 1, (const uint32_t[]){0x000000FF, 0x808080FF, WHITE}}));
    expect_contains(save_scene(load_painted("bump a.png"), "a.glb"), "height");
    picture converted = decode_png(read_image(parse_glb(read_blob("a.glb")), 0));
    assert_true(pixel_at(converted, 0.5, 0) >> 24 < 127);
}

TEST(a_texture_transform_keeps_its_rotation_and_is_declared)
{
    kiln_scene *scene = built_triangle();
    add_map(scene, KILN_MAP_EMISSIVE, "a.png", png_of_color(RED));
    scene->materials->maps[KILN_MAP_EMISSIVE].rotation = 0.5F;
    glb file = glb_of(scene);
    expect_json(file.json, "materials/0/emissiveTexture/extensions/KHR_texture_transform/rotation",
                0.5);
    expect_declared(file, "KHR_texture_transform");
}

TEST(an_image_that_two_maps_use_is_embedded_once)
{
    write_blob("a.png", png_of_color(RED));
    glb file = glb_of(load_painted("map_Kd a.png\nmap_Ke -clamp on ./a.png"));
    assert_int_equal(length_at(file.json, "images"), 1);
    assert_int_equal(length_at(file.json, "textures"), 2);
}

TEST(a_missing_texture_is_a_warning_and_never_a_dangling_reference)
{
    const kiln_scene *scene = load_painted("Kd 0.5 0.5 0.5\nmap_Kd gone.png");
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "gone.png");
    glb file = glb_of(scene);
    assert_null(find_json(file.json, "images"));
    assert_null(find_json(file.json, PBR "baseColorTexture"));
    expect_json(file.json, PBR "baseColorFactor", 0.5, 0.5, 0.5, 1);
}

TEST(a_file_that_is_no_image_is_never_embedded)
{
    write_text("notes.png", "private notes, and no picture at all");
    const kiln_scene *scene = load_painted("map_Kd notes.png");
    expect_warning(scene, KILN_WARNING_DROPPED, "notes.png");
    assert_null(find_json(glb_of(scene).json, "images"));
}
