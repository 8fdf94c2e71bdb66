/* Reading MTL. */
#include "support/support.h"

static const kiln_material *material_of(const char *statements)
{
    return material_named(load_painted(statements), "paint");
}

TEST(the_pbr_statements_of_mtl_are_read)
{
    const kiln_material *paint = material_of("Kd 0.1 0.2 0.3\nKe 0 2 4\nPr 0.4\nPm 0.5\nPs 0.6\n"
                                             "Pc 0.7\nPcr 0.8\naniso 0.9\nanisor 0.25\nNi 1.33");
    expect_numbers(paint->base_color, 0.1, 0.2, 0.3, 1);
    expect_numbers(paint->emissive, 0, 2, 4);
    expect_near(paint->roughness, 0.4);
    expect_near(paint->metallic, 0.5);
    expect_near(paint->sheen, 0.6);
    expect_near(paint->clearcoat, 0.7);
    expect_near(paint->clearcoat_roughness, 0.8);
    expect_near(paint->anisotropy, 0.9);
    expect_near(paint->anisotropy_rotation, M_PI / 2);
    expect_near(paint->ior, 1.33);
}

TEST(one_number_is_a_grey)
{
    expect_numbers(material_of("Kd 0.5")->base_color, 0.5, 0.5, 0.5, 1);
}

TEST(a_sharper_highlight_is_a_smoother_surface)
{
    /* Beckmann's alpha is sqrt(2 / (Ns + 2)), and glTF's roughness its square root. */
    expect_near(material_of("Ks 1 1 1\nNs 30")->roughness, 0.5);
    expect_near(material_of("Ks 1 1 1\nNs 510")->roughness, 0.25);
    expect_near(material_of("Ks 0 0 0\nNs 510")->roughness, 1);
    expect_near(material_of("Ks 1 1 1\nNs 510")->metallic, 0);
}

TEST(dissolve_outranks_transparency)
{
    expect_near(material_of("Tr 0.25")->base_color[3], 0.75);
    expect_near(material_of("d 0.5\nTr 0.25")->base_color[3], 0.5);
    expect_near(material_of("d -halo 0.5")->base_color[3], 0.5);
    assert_int_equal(material_of("d 0.5")->alpha_mode, KILN_ALPHA_BLEND);
    assert_int_equal(material_of("d 1")->alpha_mode, KILN_ALPHA_OPAQUE);
}

TEST(a_transparency_of_one_is_read_as_older_exporters_mean_it)
{
    const kiln_scene *scene = load_painted("Tr 1\n");
    expect_near(material_named(scene, "paint")->base_color[3], 1);
    expect_warning(scene, KILN_WARNING_REPAIRED, "\"Tr 1\" would hide");
    expect_near(material_of("Tr 1\nd 0")->base_color[3], 0);
}

TEST(each_map_statement_fills_its_own_slot)
{
    static const char *const keywords[KILN_MAP_COUNT] = {
        "map_Kd", "map_d", "map_Pm", "map_Pr", "norm", "map_Bump", "map_ao", "map_Ke", "map_Ks"};
    write_blob("a.png", png_of_color(RED));
    for (size_t map = 0; map < KILN_MAP_COUNT; map++) {
        const kiln_material *paint = material_of(text_of("%s a.png", keywords[map]));
        for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
            assert_int_equal(paint->maps[i].image, i == map ? 0 : KILN_NONE);
        }
    }
}

TEST(map_options_are_told_from_the_file_name)
{
    write_blob("2 rough.png", png_of_color(RED));
    const kiln_scene *scene =
        load_painted("bump -blendu off -mm 0 1 -bm 0.5 -texres 512 2 rough.png\n"
                     "map_Pr -s 2 4 1 -imfchan g \"2 rough.png\" -clamp on");
    const kiln_texture *maps = scene->materials->maps;
    assert_int_equal(scene->image_count, 1);
    assert_int_equal(scene->images->format, KILN_IMAGE_PNG);
    expect_near(maps[KILN_MAP_BUMP].strength, 0.5);
    expect_numbers(maps[KILN_MAP_ROUGHNESS].scale, 2, 4);
    assert_int_equal(maps[KILN_MAP_ROUGHNESS].channel, KILN_CHANNEL_GREEN);
    assert_int_equal(maps[KILN_MAP_ROUGHNESS].wrap[1], KILN_WRAP_CLAMP);
    expect_no_warnings(scene);
}

TEST(an_option_takes_no_more_numbers_than_it_has)
{
    write_blob("2 rough.png", png_of_color(RED));
    expect_no_warnings(load_painted("map_Kd -mm 0 1 2 rough.png"));
    expect_no_warnings(load_painted("map_Kd -s 1 1 1 2 rough.png"));
}

TEST(a_comment_may_follow_a_file_name_but_a_name_may_hold_a_hash)
{
    write_blob("a.png", png_of_color(RED));
    write_blob("Map #1.png", png_of_color(RED));
    expect_no_warnings(load_painted("map_Kd a.png # the diffuse map"));
    expect_no_warnings(load_painted("map_Kd a.png #was b.png"));
    expect_no_warnings(load_painted("map_Kd Map #1.png"));
    expect_no_warnings(load_painted("map_Kd Map #1.png # the first"));
}

TEST(a_comment_may_follow_a_library_or_material_name)
{
    write_text("a.mtl", "newmtl red # warm\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n"
                        "newmtl Mat # 1\nKd 0.1\nnewmtl Mat # 2\nKd 0.2\n");
    const kiln_scene *scene =
        load_text("mtllib a.mtl # colours\n" OBJ_CORNERS "usemtl red\nf 1 2 3\n"
                  "usemtl blue # cold\nf 1 2 3\nusemtl Mat # 2\nf 1 2 3\n");
    expect_numbers(material_named(scene, "red")->base_color, 1, 0, 0);
    expect_numbers(material_named(scene, "blue")->base_color, 0, 0, 1);
    expect_numbers(material_named(scene, "Mat # 2")->base_color, 0.2, 0.2, 0.2);
    expect_no_warnings(scene);
}

TEST(a_missing_library_is_one_warning_and_the_names_stay)
{
    const kiln_scene *scene = load_text(OBJ_PAINTED);
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "paint.mtl");
    assert_int_equal(scene->warning_count, 1);
    expect_numbers(material_named(scene, "paint")->base_color, 1, 1, 1, 1);
}

TEST(a_material_that_no_library_has_is_named)
{
    write_text("paint.mtl", "newmtl other\nKd 1 0 0\n");
    expect_warning(load_text(OBJ_PAINTED), KILN_WARNING_BROKEN_REFERENCE, "\"paint\"");
}

TEST(a_library_that_was_renamed_with_its_model_is_found)
{
    write_text("boat.mtl", "newmtl paint\nKd 1 0 0\n");
    const kiln_scene *scene = load_path(write_text("boat.obj", OBJ_PAINTED), NULL);
    expect_numbers(material_named(scene, "paint")->base_color, 1, 0, 0, 1);
    expect_warning(scene, KILN_WARNING_REPAIRED, "paint.mtl");
}

TEST(a_model_and_its_library_may_differ_in_encoding)
{
    write_text("a.mtl", "newmtl gr\xFCn\nKd 0 1 0\n");
    const kiln_scene *scene = load_text("mtllib a.mtl\nusemtl grün\n" OBJ_TRIANGLE);
    expect_numbers(material_named(scene, "grün")->base_color, 0, 1, 0, 1);
}

TEST(a_statement_with_no_counterpart_is_named_with_its_line)
{
    expect_warning(load_painted("Kd 1 1 1\ndisp a.png"), KILN_WARNING_DROPPED,
                   "paint.mtl:3: \"disp\"");
}

TEST(an_mtl_colour_with_a_bad_number_is_not_taken_for_a_grey)
{
    static const char *const words[] = {"1.#QNAN0", "0.25,", "nan"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const kiln_scene *scene = load_painted(text_of("Kd 0.5 %s 1", words[i]));
        expect_warning(scene, KILN_WARNING_DROPPED, text_of(":2: \"Kd\" has \"%s\"", words[i]));
        expect_numbers(scene->materials->base_color, 1, 1, 1);
    }
    expect_no_warnings(load_painted("Kd 0.5 # grey"));
}
