/* --texture, --guess-textures and --alpha. */
#include "support/support.h"

#define OBJ_UVS OBJ_CORNERS "vt 0 0\n"
#define OBJ_FACE "f 1/1 2/1 3/1\n"

static const char *image_name(const kiln_scene *scene, const char *material, kiln_map map)
{
    uint32_t index = material_named(scene, material)->maps[map].image;
    return index == KILN_NONE ? "" : scene->images[index].name;
}

/* `materials` and `images` are separated by spaces. */
static const char *write_pack(const char *model, const char *materials, const char *images)
{
    const char *text = OBJ_UVS;
    for (const char *at = materials; *at; at += strspn(at, " ")) {
        int size = (int)strcspn(at, " ");
        text = text_of("%susemtl %.*s\n" OBJ_FACE, text, size, at);
        at += size;
    }
    for (const char *at = images; *at; at += strspn(at, " ")) {
        int size = (int)strcspn(at, " ");
        write_blob(text_of("%.*s", size, at), png_of_color(0x4080C0FF));
        at += size;
    }
    return write_text(model, *materials ? text : OBJ_UVS OBJ_FACE);
}

static const kiln_scene *guessed(const char *model, const char *materials, const char *images)
{
    return load_path(write_pack(model, materials, images),
                     &(kiln_load_opts){.guess_textures = true});
}

TEST(an_attached_texture_replaces_a_missing_one_and_its_warning)
{
    write_blob("wood.png", png_of_color(RED));
    write_text("paint.mtl", "newmtl paint\nKd 0.5 0 0\nmap_Kd -s 2 2 absent.png\n");
    const kiln_attached_texture textures[] = {{"p*", "albedo", "wood.png"},
                                              {NULL, "orm", "wood.png"}};
    const kiln_scene *scene = load_text_with(
        OBJ_PAINTED, &((kiln_load_opts){.folder = "", .textures = textures, .texture_count = 2}));
    const kiln_material *paint = material_named(scene, "paint");
    expect_no_warnings(scene);
    assert_int_equal(scene->image_count, 1);
    expect_numbers(paint->base_color, 1, 1, 1, 1);
    expect_near(paint->metallic, 1);
    assert_int_equal(paint->maps[KILN_MAP_METALLIC].channel, KILN_CHANNEL_BLUE);
    expect_numbers(paint->maps[KILN_MAP_ROUGHNESS].scale, 2, 2);
}

TEST(the_command_attaches_textures_and_says_what_is_wrong)
{
    const char *model = write_pack("a.obj", "rig:skin", "n=1.png");
    glb file = parse_glb(expect_success(run_meshkiln("convert", model, "-o-", "--texture",
                                                     "rig:skin:normal_dx=n=1.png"))
                             .out);
    assert_int_equal(decode_png(read_texture(file, "materials/0/normalTexture/index")).pixels[0],
                     0x407FC0FF);
    assert_int_equal(length_at(file.json, "images"), 1);
    expect_exit(run_meshkiln("info", model, "--encoding", "Klingon"), 2, "iconv");
    expect_exit(run_meshkiln("info", model, "--texture", "shine=n.png"), 2, "base_color");
    expect_exit(run_meshkiln("info", model, "--texture", "normal=n.png"), 1, "n.png");
    expect_exit(run_meshkiln("info", model, "--texture", "normal=a.obj"), 1, "no whole");
    expect_exit(run_meshkiln("info", model, "--texture", "hair:normal=n=1.png"), 1, "\"rig:skin\"");
    expect_exit(run_meshkiln("convert", write_text("b.obj", OBJ_TRIANGLE), "-o-", "--texture",
                             "color=n=1.png"),
                0, "no UVs");
    expect_exit(run_meshkiln("info", write_pack("in/a.obj", "", ""), "--confine", "in", "--texture",
                             "color=n=1.png"),
                1, "confined");
}

TEST(the_naming_conventions_of_texture_packs_are_understood)
{
    static const struct {
        const char *color, *normal, *roughness, *others;
    } packs[] = {
        {"Wood049_1K-JPG_Color", "Wood049_1K-JPG_NormalGL", "Wood049_1K-JPG_Roughness",
         "Wood049_1K-JPG_NormalDX.png Wood049.png"},
        {"rusty_metal_diff_4k", "rusty_metal_nor_gl_4k", "rusty_metal_arm_4k",
         "rusty_metal_disp_4k.png"},
        {"T_Crate_BC", "T_Crate_N", "T_Crate_ORM", ""},
        {"crate_AlbedoTransparency", "crate_Normal", "crate_MetallicSmoothness", "preview.png"},
        {"Tiles12_COL_VAR1_3K", "Tiles12_NRM_3K", "Tiles12_GLOSS_3K", "Tiles12_REFL_3K.png"},
        {"low_DefaultMaterial_Base_color", "low_DefaultMaterial_Normal_OpenGL",
         "low_DefaultMaterial_Roughness", ""},
        {"albedo", "normalmap", "roughness", ""},
        {"Ch03_1001_Diffuse", "Ch03_1001_Normal", "Ch03_1001_Glossiness", ""},
    };
    for (size_t i = 0; i < COUNT_OF(packs); i++) {
        const char *images = text_of("%s.png %s.png %s.png %s", packs[i].color, packs[i].normal,
                                     packs[i].roughness, packs[i].others);
        images = replaced(text_of(" %s", images), " ", text_of(" p%zu/Textures/", i));
        images = *packs[i].others ? images + 1 : text_of("%sreadme.txt", images + 1);
        const kiln_scene *scene = guessed(text_of("p%zu/source/crate.obj", i), "", images);
        assert_string_equal(image_name(scene, "default", KILN_MAP_BASE_COLOR),
                            text_of("%s.png", packs[i].color));
        assert_string_equal(image_name(scene, "default", KILN_MAP_NORMAL),
                            text_of("%s.png", packs[i].normal));
        assert_string_equal(image_name(scene, "default", KILN_MAP_ROUGHNESS),
                            text_of("%s.png", packs[i].roughness));
        assert_int_equal(scene->image_count, 3);
        expect_warning(scene, KILN_WARNING_APPROXIMATED, text_of("base_color=%s", packs[i].color));
    }
}

TEST(each_material_gets_the_set_that_has_its_name)
{
    const kiln_scene *scene =
        guessed("p/knight.obj", "M_Body Head.001 cape rusty_metal eyes",
                "p/mage_body_d.png p/knight_body_d.png p/HeadMat_BaseColor.png "
                "p/maps/Cape/diffuse.png p/rusty_metal.png p/shield_diffuse.png");
    assert_string_equal(image_name(scene, "M_Body", KILN_MAP_BASE_COLOR), "knight_body_d.png");
    assert_string_equal(image_name(scene, "Head.001", KILN_MAP_BASE_COLOR),
                        "HeadMat_BaseColor.png");
    assert_string_equal(image_name(scene, "cape", KILN_MAP_BASE_COLOR), "diffuse.png");
    assert_string_equal(image_name(scene, "rusty_metal", KILN_MAP_BASE_COLOR), "rusty_metal.png");
    assert_string_equal(image_name(scene, "rusty_metal", KILN_MAP_METALLIC), "");
    assert_string_equal(image_name(scene, "eyes", KILN_MAP_BASE_COLOR), "");
}

TEST(a_guess_completes_the_set_of_a_map_and_keeps_that_map)
{
    write_pack("unused.obj", "", "oak_albedo.png oak_diffuse.png oak_normal.png paint_rough.png");
    write_text("paint.mtl", "newmtl paint\nmap_Kd oak_diffuse.png\n");
    const kiln_scene *scene =
        load_path(write_text("a.obj", OBJ_PAINTED), &(kiln_load_opts){.guess_textures = true});
    assert_string_equal(image_name(scene, "paint", KILN_MAP_BASE_COLOR), "oak_diffuse.png");
    assert_string_equal(image_name(scene, "paint", KILN_MAP_NORMAL), "oak_normal.png");
    assert_int_equal(scene->image_count, 2);
}

TEST(a_lone_image_is_the_colour_but_a_choice_is_not_guessed)
{
    const kiln_scene *scene =
        guessed("a/m/car.obj", "x", "a/m/Textures/colormap.png a/m/Preview.png");
    assert_string_equal(image_name(scene, "x", KILN_MAP_BASE_COLOR), "colormap.png");
    write_pack("c/m/duck.obj", "", "c/m/duckCM.png");
    assert_int_equal(guessed("c/m/car.obj", "x", "")->image_count, 0);
    scene = guessed("b/m/car.obj", "x", "b/m/oak_color.png b/m/pine_color.png");
    assert_int_equal(scene->image_count, 0);
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "no texture could be guessed");
}

static kiln_alpha_mode mode_with(kiln_image_alpha alpha, const char *statements)
{
    write_text("paint.mtl", text_of("newmtl paint\n%s", statements));
    return load_path(write_text("a.obj", OBJ_PAINTED), &(kiln_load_opts){.alpha = alpha})
        ->materials[0]
        .alpha_mode;
}

TEST(the_alpha_option_changes_only_materials_whose_image_has_alpha)
{
    write_blob("leaf.png", png_of_color(0x00FF0080));
    write_blob("bark.png", png_of_color(RED));
    assert_int_equal(mode_with(KILN_IMAGE_ALPHA_MASK, "map_Kd leaf.png\n"), KILN_ALPHA_MASK);
    assert_int_equal(mode_with(KILN_IMAGE_ALPHA_BLEND, "map_Kd leaf.png\n"), KILN_ALPHA_BLEND);
    assert_int_equal(mode_with(KILN_IMAGE_ALPHA_BLEND, "map_Kd bark.png\n"), KILN_ALPHA_OPAQUE);
    assert_int_equal(mode_with(KILN_IMAGE_ALPHA_OPAQUE, "map_Kd leaf.png\nmap_d leaf.png\n"),
                     KILN_ALPHA_OPAQUE);
    assert_int_equal(mode_with(KILN_IMAGE_ALPHA_OPAQUE, "d 0.5\n"), KILN_ALPHA_BLEND);
}
