/* Real exports, which are skipped where the corpus is absent. Counts are those of
 * game-file-converter. */
#include "support/support.h"

static void expect_embedded_textures(const char *name)
{
    const kiln_scene *scene = load_path(corpus_path(name), NULL);
    assert_true(scene->image_count > 0);
    for (uint32_t i = 0; i < scene->image_count; i++) {
        assert_int_not_equal(scene->images[i].format, KILN_IMAGE_MISSING);
    }
    glb file = glb_of(scene);
    assert_true(length_at(file.json, "images") > 0);
    for (size_t i = 0; i < length_at(file.json, "images"); i++) {
        blob image = read_image(file, i);
        bool is_png =
            strcmp(string_at(file.json, text_of("images/%zu/mimeType", i)), "image/png") == 0;
        assert_memory_equal(image.data, is_png ? "\x89PN" : "\xFF\xD8\xFF", 3);
    }
}

TEST(the_textures_of_game_models_are_found_and_embedded)
{
    expect_embedded_textures("game/sketchup/drc_practice_wood_slats/meshes/wood_slats.dae");
    expect_embedded_textures("game/sketchup/cafe_table/meshes/cafe_table.dae");
    expect_embedded_textures("game/max/construction_cone/meshes/construction_cone.dae");
    expect_embedded_textures("game/max/fire_hydrant/meshes/fire_hydrant.dae");
}

TEST(a_game_model_of_plain_colours_misses_no_file)
{
    const kiln_scene *scene = load_path(corpus_path("game/kenney/flag.dae"), NULL);
    assert_true(scene->material_count > 0);
    for (uint32_t i = 0; i < scene->file_count; i++) {
        assert_true(scene->files[i].found);
    }
}

TEST(the_texture_of_a_mixamo_character_is_found_and_embedded)
{
    expect_embedded_textures("mixamo/dae/Idle.dae");
}

TEST(the_fox_refers_to_missing_data_and_loads_with_a_warning)
{
    const kiln_scene *scene = load_path(corpus_path("obj2jgr/fox.obj"), NULL);
    assert_true(shape_at_rest(scene).count > 0);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "that the file does not have");
}

static blob converted(const char *name, const char *format, const char *jobs)
{
    return expect_success(run_meshkiln("convert", corpus_path(name), "-o", "-", "--to", format,
                                       "--jobs", jobs))
        .out;
}

static uint32_t word_at(blob file, size_t index)
{
    uint32_t word = 0;
    assert_true((index + 1) * sizeof word <= file.size);
    memcpy(&word, file.data + index * sizeof word, sizeof word);
    return word;
}

TEST(raw_static_meshes_have_the_counts_of_the_original)
{
    expect_contains(
        converted("gfc/cube.obj", "raw-text", "1").data,
        "v: 24 f: 12\nv -1.000000 02.373557 01.000000 n -1.000000 00.000000 00.000000\n");
    expect_contains(converted("gfc/suzanne.obj", "raw-text", "1").data, "v: 2868 f: 968\n");
    expect_contains(converted("gfc/sphere.obj", "raw-text", "1").data, "v: 4034 f: 8064\n");
}

TEST(raw_skins_and_clips_have_the_counts_of_the_original)
{
    static const struct {
        const char *name;
        uint32_t vertices, triangles, bones, animated, keys;
    } models[] = {
        {"gfc/character_running.dae", 4246, 1420, 16, 12, 21},
        {"gfc/test.dae", 4252, 1420, 16, 12, 21},
        {"gfc/test2.dae", 3948, 1316, 4, 3, 20},
        {"gfc/guy.dae", 1477, 540, 3, 3, 8},
        {"gfc/pistol.dae", 1479, 540, 3, 3, 8},
        {"gfc/pistoluv.dae", 1479, 540, 3, 3, 8},
        {"gfc/sniper.dae", 2442, 852, 3, 3, 5},
    };
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        /* Vertices of equal value may be joined, which the original never does. */
        blob mesh = converted(models[i].name, "raw-skin", "1");
        assert_in_range(word_at(mesh, 0), 3, models[i].vertices);
        assert_int_equal(word_at(mesh, 1), 3 * models[i].triangles);
        assert_int_equal(word_at(converted(models[i].name, "raw-anim", "1"), 0), models[i].bones);
        const char *text = converted(models[i].name, "raw-anim-text", "1").data;
        expect_contains(text, text_of("number of animated bones: %u\n", models[i].animated));
        expect_contains(text, text_of("keyframes: %u\nframerate: 24\n", models[i].keys));
    }
}

TEST(the_first_skinned_vertex_is_that_of_the_original)
{
    static const char line[] = "\nv 00.871812 07.166132 00.204966 n 00.977207 00.014459 00.211798 "
                               "w 01.000000 00.000000 00.000000 b 09 00 00\n";
    const char *text = converted("gfc/character_running.dae", "raw-skin-text", "1").data;
    assert_string_equal(text_of("%.*s", (int)strlen(line), text + strcspn(text, "\n")), line);
}

TEST(bones_are_sorted_by_depth_as_in_the_original)
{
    static const char *const names[] = {"Torso",       "Chest",       "Upper_Leg_L", "Upper_Leg_R",
                                        "Neck",        "Upper_Arm_L", "Upper_Arm_R", "Lower_Leg_L",
                                        "Lower_Leg_R", "Head",        "Lower_Arm_L", "Lower_Arm_R",
                                        "Foot_L",      "Foot_R",      "Hand_L",      "Hand_R"};
    static const uint32_t parents[] = {0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11};
    blob binary = converted("gfc/character_running.dae", "raw-anim", "1");
    const char *rest = converted("gfc/character_running.dae", "raw-anim-text", "1").data;
    size_t in_order = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(word_at(binary, 1 + i), parents[i]);
        const char *found = strstr(rest, text_of("name: %s\n", names[i]));
        in_order += found != NULL;
        rest = found ? found : rest;
    }
    assert_int_equal(in_order, 12);
}

TEST(real_models_give_the_same_bytes_on_any_number_of_threads)
{
    static const char *const names[] = {"gfc/sphere.obj", "mixamo/dae/Idle.dae"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_same_bytes(converted(names[i], "glb", "1"), converted(names[i], "glb", "5"));
    }
}
