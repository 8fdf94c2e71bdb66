/* Textures that are not where, or not what, the model says. */
#include "support/support.h"

static blob map_of(const kiln_scene *scene, uint32_t material, kiln_map map)
{
    uint32_t index = scene->materials[material].maps[map].image;
    assert_true(index < scene->image_count);
    return (blob){(const char *)scene->images[index].data, scene->images[index].size};
}

static const kiln_scene *load_naming(const char *folder, const char *image,
                                     const char *texture_path)
{
    write_text(text_of("%spaint.mtl", folder), text_of("newmtl paint\nmap_Kd %s\n", image));
    kiln_load_opts opts = {.texture_paths = &texture_path,
                           .texture_path_count = texture_path != NULL};
    return load_path(write_text(text_of("%sa.obj", folder), OBJ_PAINTED), &opts);
}

static void expect_color(const kiln_scene *scene, uint32_t color)
{
    expect_same_bytes(map_of(scene, 0, KILN_MAP_BASE_COLOR), png_of_color(color));
}

TEST(a_package_uri_names_a_folder_above_the_model)
{
    write_blob("src/parts/materials/textures/a.png", png_of_color(RED));
    write_blob("src/robots/cart/materials/textures/a.png", png_of_color(GREEN));
    const char *folder = "src/robots/cart/meshes/";
    expect_color(load_naming(folder, "model://parts/materials/textures/a.png", NULL), RED);
    expect_color(load_naming(folder, "package://cart/materials/textures/a.png", NULL), GREEN);
    expect_color(load_naming(folder, "package://renamed/materials/textures/a.png", NULL), GREEN);
}

TEST(composed_and_decomposed_names_match)
{
    write_blob("e\xCC\x81t\xC3\xA9/\xE3\x81\x8B\xE3\x82\x99.png", png_of_color(RED));
    const kiln_scene *scene = load_naming("", "\xC3\x89te\xCC\x81/\xE3\x81\x8C.png", NULL);
    expect_color(scene, RED);
}

TEST(any_folder_below_a_texture_path_is_searched_and_the_most_similar_wins)
{
    write_blob("art/x/y/z/head/Skin.png", png_of_color(RED));
    write_blob("art/x/y/z/body/skin.png", png_of_color(GREEN));
    assert_int_equal(run_shell("ln -s .. art/x/up; ln -s ../.. art/x/y/up").status, 0);
    const kiln_scene *scene = load_naming("m/", "C:\\work\\head\\skin.png", "art");
    expect_color(scene, RED);
    expect_no_warnings(scene);
    expect_color(load_naming("m/", "body/skin.tga", "art"), GREEN);
    expect_warning(load_naming("m/", "skin.png", "art"), KILN_WARNING_APPROXIMATED, "could be");
    expect_warning(load_naming("m/", "skin.png", NULL), KILN_WARNING_MISSING_FILE,
                   "--texture-path, --guess-textures or --texture");
}

/* Triangles in the tiles 1002, 1012 and 1002 again, or with a last one that crosses tiles. */
static const kiln_scene *load_tiled(const char *image, bool crosses)
{
    write_text("paint.mtl", text_of("newmtl paint\nmap_Kd %s\n", image));
    return load_text(text_of("mtllib paint.mtl\n" OBJ_CORNERS
                             "vt 1 0\nvt 2 0\nvt 1 1\nvt 2 1\nvt 1 2\nvt 0 0\n"
                             "usemtl paint\nf 1/1 2/2 3/3\nf 1/3 2/4 3/5\nf 1/%d 2/4 3/3\n",
                             crosses ? 6 : 2));
}

TEST(each_udim_tile_gets_its_own_material)
{
    write_blob("tex/a.1002.png", png_of_color(RED));
    expect_warning(load_tiled("a.<udim>.png", false), KILN_WARNING_MISSING_FILE, "a.1012.png");
    write_blob("tex/a.1012.png", png_of_color(BLUE));
    const kiln_scene *scene = load_tiled("C:/a.<UDIM>.png", false);
    expect_no_warnings(scene);
    const kiln_primitive *primitives = scene->meshes[0].primitives;
    assert_int_equal(scene->meshes[0].primitive_count, 2);
    assert_int_equal(primitives[0].index_count, 6);
    expect_same_bytes(map_of(scene, primitives[0].material, KILN_MAP_BASE_COLOR),
                      png_of_color(RED));
    expect_same_bytes(map_of(scene, primitives[1].material, KILN_MAP_BASE_COLOR),
                      png_of_color(BLUE));
    expect_warning(load_tiled("a.<UDIM>.png", true), KILN_WARNING_APPROXIMATED, "one UDIM tile");
}

TEST(a_first_tile_stands_for_its_set_only_if_the_uvs_and_files_agree)
{
    write_blob("a_1001.png", png_of_color(GREEN));
    write_blob("a_1002.png", png_of_color(RED));
    expect_color(load_tiled("a_1001.png", false), GREEN);
    write_blob("a_1012.png", png_of_color(BLUE));
    expect_color(load_tiled("a_1001.png", false), RED);
    const kiln_scene *repeating = load_tiled("a_1001.png", true);
    expect_color(repeating, GREEN);
    assert_int_equal(repeating->image_count, 1);
}

TEST(a_material_whose_emissive_map_is_missing_does_not_glow)
{
    expect_numbers(load_painted("Ke 1 1 1\nmap_Ke absent.png\n")->materials[0].emissive, 0, 0, 0);
}
