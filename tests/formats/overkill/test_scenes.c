/* Overkill's scenes and projects, as convert sees them. */
#include "support/overkill.h"
#include "support/support.h"

static kiln_scene *load_project(const char *scene)
{
    write_overkill_square("square", "standard", "standard");
    return load_path(write_text(OVERKILL_SCENE, scene), NULL);
}

static const char *two_entities(const char *relations)
{
    return overkill_scene(.entities = text_of("%s%s", overkill_entity("base", "NULL", "1 0 0"),
                                              overkill_entity("top", "none", "0 2 0")),
                          .relations = relations);
}

TEST(an_overkill_entity_rotates_about_z_then_y_then_x_and_is_scaled_last)
{
    const kiln_scene *scene =
        load_project(overkill_scene(.entities = overkill_entity("a", NULL, "10 0 0", "90 0 90",
                                                                .scale = "2 3 4")));
    expect_numbers(world_at(scene, "a", 0), 0, 0, 4, 0, -2, 0, 0, 0, 0, -3, 0, 0, 10, 0, 0);
    expect_bounds(shape_at_rest(scene), 8, 0, -4, 12, 0, 4);
    expect_no_warnings(scene);
}

TEST(an_overkill_entity_moves_and_carries_its_children)
{
    const kiln_scene *scene = load_project(
        overkill_scene(.entities = text_of(
                           "%s%s", overkill_entity("moon", NULL, "3 0 0"),
                           overkill_entity("hub", "_", .velocity = "0 1 0", .spin = "0 45 0")),
                       .relations = "hub: 1\nmoon\nmoon: 0\n"));
    assert_int_equal(scene->mesh_count, 1);
    expect_numbers(world_at(scene, "moon", 2) + 12, 0, 2, -3);
    expect_within(world_at(scene, "moon", 0.7)[12], 3 * cos(0.7 * M_PI / 4), 1e-3);
}

TEST(overkill_cameras_negate_z_and_ignore_their_velocity)
{
    const kiln_scene *scene = load_project(
        overkill_scene(.cameras = text_of(
                           "%s%s",
                           overkill_camera("freelook", "free", NULL, "1 0 -5", "0 90 0",
                                           .velocity = "9 9 9"),
                           overkill_camera("orbital", "round", NULL, "0 0 -5", .spin = "0 45 0"))));
    expect_numbers(world_at(scene, "free", 2) + 8, 1, 0, 0, 0, 1, 0, 5);
    expect_numbers(world_at(scene, "round", 2) + 8, 1, 0, 0, 0, 5, 0, 0);
    expect_near(scene->cameras->aspect, 1.25);
    expect_near(scene->cameras->vertical_fov, M_PI / 2);
}

TEST(an_overkill_far_plane_below_zero_is_none)
{
    const char *scene = overkill_scene(.cameras = overkill_camera("freelook", "eye"));
    assert_true(load_project(replaced(scene, "farClip: 100", "farClip: -100"))->cameras->far_plane >
                1e6);
}

TEST(an_overkill_point_light_sits_on_its_parent_and_the_sun_has_none)
{
    const kiln_scene *scene = load_project(
        overkill_scene(.entities = overkill_entity("post", "null", "1 2 3", "0 90 0"),
                       .lamps = OVERKILL_LAMP("held", "2 1 0", "1 0 1")
                           OVERKILL_LAMP("loose", "1 1 1", "1 0 1"),
                       .sun = OVERKILL_SUN("0 0 0", "1 1 1"), .relations = "post: 2\nheld\nsun\n"));
    expect_numbers(world_at(scene, "held", 3) + 12, 1, 2, 3);
    expect_numbers(world_at(scene, "loose", 3) + 12, 0, 0, 0);
    expect_numbers(world_at(scene, "sun", 0) + 8, -1, 0, 0);
    expect_numbers(scene->lights->color, 1, 0.5, 0);
}

TEST(an_overkill_scene_is_the_same_however_it_was_saved)
{
    const char *plain = two_entities("base: 1\ntop\n");
    const char *const variants[] = {
        replaced(plain, "\n", "\r\n"),
        replaced(plain, "\n", "\r"),
        replaced(replaced(plain, " ", "\t"), "\n", "\n\t  "),
        replaced(plain, "0 2 0", "0.0e0 .2E+1 -0 # up"),
        replaced(plain, "0 2 0", "0,0 2,0 0"),
        replaced(plain, "\n", "\n\n  # a: 1\n"),
        text_of("\xEF\xBB\xBF%.*s", (int)strlen(plain) - 1, plain),
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        expect_numbers(world_at(load_project(variants[i]), "top", 0) + 12, 1, 2, 0);
    }
    blob wide = encoded(text_of("\uFEFF%s", plain), "UTF-16LE");
    expect_numbers(world_at(load_blob(wide, NULL), "top", 0) + 12, 1, 2, 0);
    node_named(load_project(replaced(plain, "top", "t\xF6p")), "t\xC3\xB6p");
}

TEST(a_fault_in_an_overkill_scene_is_named_with_its_line)
{
    static const char *const faults[][3] = {
        {"entities: 2", "entities: 3", ":2: \"entities\" is 3, but the list ends after 2"},
        {"entities: 2", "entities: 1", ":2: \"entities\" is 1, but more follow"},
        {"entities: 2", "entities: two", ":2: \"entities\" needs a colon and a count"},
        {"entity: top", "entity: base", ":10: the tag \"base\" is taken"},
        {"1\ntop\n", "1\ntip\n",
         ":21: no camera, entity or light has the tag \"tip\"; did you mean"},
        {"base: 1\ntop\n", "base: 2\ntop\ntop\n", ":22: \"top\" gets a second parent"},
        {"1\nbase: 1\ntop\n", "2\nbase: 1\ntop\ntop: 1\nbase\n", "form a cycle"},
        {"1\ntop\n", "1\nbase\n", ":21: the relations form a cycle: \"base\" is below itself"},
        {"1\nbase: 1\ntop\n", "2\nbase: 0\ntop\n", ":20: \"base\" has a count of 0, but more"},
        {"1\nbase: 1\n", "2\nbase: 1\ntop: 0\n",
         ":20: \"base\" has a count of 1, but its children end"},
        {"position: 0 2 0", "position: 0 2", ":12: \"position\" needs 3 finite numbers"},
        {"position: 0 2 0", "position: 0 1.#QNAN 0", ":12: \"position\" needs 3 finite numbers"},
        {"position: 0 2 0", "scale: 0 2 0", ":12: found \"scale\" where \"position:\" should come"},
    };
    const char *sound = two_entities("base: 1\ntop\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_text(replaced(sound, faults[i][0], faults[i][1])),
                     KILN_ERROR_MALFORMED, faults[i][2]);
    }
    expect_error(refusal_of_text(replaced(sound, "1\ntop\n", "1\n")), KILN_ERROR_TRUNCATED,
                 ":20: \"base\" is 1, but the file ends after 0");
    expect_error(refusal_of_text(overkill_scene(.cameras = overkill_camera("free", "a"))),
                 KILN_ERROR_MALFORMED, ":7: the mode is \"free\"");
    expect_warning(load_text(replaced(sound, "relations: 1", "relations: 0")), KILN_WARNING_DROPPED,
                   ":20: \"base\" lies past what the counts cover");
}

TEST(the_other_files_of_an_overkill_project_say_what_they_are)
{
    expect_error(refusal_of_path(write_text("m.yml", "maps: 0\nvalues: 0\n"), NULL),
                 KILN_ERROR_FORMAT, "is an Overkill material");
    expect_error(refusal_of_path(write_text("config.yml", "GLVersionMajor: 4\n"), NULL),
                 KILN_ERROR_FORMAT, "project's settings");
    expect_error(refusal_of_path(write_text("ci.yml", "jobs:\n"), NULL), KILN_ERROR_FORMAT,
                 "is no scene or model");
}

TEST(an_overkill_project_is_found_from_its_scene_and_follows_its_settings)
{
    write_text("game/config.yml", "GLVersionMajor: 4\nPythonPath: touch ran\n"
                                  "ModelsFolder: art\\things\nTexturesFolder: art\n");
    write_text("game/art/things/square.v2.YML", overkill_square("wall", "base"));
    write_text("game/assets/materials/wall.yml", "maps: 1\nmainTex: red\nvalues: 1\nintensity: 2");
    write_blob("game/art/red.PNG", png_of_color(RED));
    const char *path =
        write_text("game/" OVERKILL_SCENE, overkill_scene(.entities = overkill_entity("a")));
    const kiln_scene *scene = load_path(path, NULL);
    expect_no_warnings(scene);
    assert_int_equal(material_named(scene, "wall.base")->maps[KILN_MAP_BASE_COLOR].image, 0);
    assert_int_equal(scene->images->format, KILN_IMAGE_PNG);
    expect_success(run_shell("cd game/assets/scenes; meshkiln convert a.yml --strict -o a.glb"));
    expect_success(run_shell("test -z \"$(find . -name ran)\""));
    const kiln_load_opts confined = {.confine = "game/assets"};
    assert_int_equal(load_path(path, &confined)->image_count, 0);
}

TEST(a_bad_overkill_setting_leaves_the_later_ones_at_their_defaults)
{
    write_text("config.yml", "GLVersionMajor: 4\nWinWidth: wide\nModelsFolder: nowhere\n");
    const kiln_scene *scene = load_project(overkill_scene(.entities = overkill_entity("a")));
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "config.yml:2: \"WinWidth\"");
    assert_int_equal(shape_at_rest(scene).count, 2);
}

TEST(overkill_entities_share_one_copy_of_their_model)
{
    write_text("assets/objs/tri/tri.obj", OBJ_PAINTED);
    write_text("assets/objs/tri/paint.mtl", "newmtl paint\nmap_Ka red.png\n");
    write_blob("assets/objs/tri/red.png", png_of_color(RED));
    const kiln_scene *scene = load_project(
        overkill_scene(.entities = text_of("%s%s%s%s", overkill_entity("a"), overkill_entity("b"),
                                           overkill_entity("c", "obj/tri"),
                                           overkill_entity("d", "obj/tri"))));
    assert_int_equal(scene->mesh_count, 2);
    assert_int_equal(scene->image_count, 1);
    assert_int_equal(shape_at_rest(scene).count, 6);
}

TEST(a_missing_overkill_model_gives_way_to_the_projects_default_or_to_ours)
{
    const char *text = overkill_scene(.entities = overkill_entity("a", "sqare"));
    const kiln_scene *scene = load_project(text);
    expect_warning(scene, KILN_WARNING_MISSING_FILE,
                   "a.yml:4: an error model stands in, because there is no \"sqare\" in "
                   "assets/models/; did you mean \"square\"?");
    assert_string_equal(mesh_of(scene, "a")->name, "ERROR");
    write_overkill_square("_default", "standard", "standard");
    assert_string_equal(mesh_of(load_project(text), "a")->name, "_default");
}

TEST(batch_takes_scenes_and_models_but_no_other_yaml)
{
    load_project(overkill_scene(.entities = overkill_entity("a")));
    write_text("assets/materials/wall.yml", "maps: 0\nvalues: 0\n");
    write_text("assets/ci.yaml", "jobs: []\n");
    write_text("assets/ball.yaml", "# A ball\nmeshkiln: 1\nentities: [{shape: sphere}]\n");
    expect_success(run_meshkiln("batch", "assets", "-o", "out"));
    assert_string_equal(list_folder("out"), ".meshkiln ball.glb models scenes");
}

TEST(an_overkill_scene_converts_to_a_scene_file_that_moves_alike)
{
    write_text("assets/models/square.yml", overkill_square("standard", "standard"));
    write_text("assets/scenes/a.yml",
               "cameras: 1\ncamera: eye\nposition: 1 2 -5\nrotation: 10 20 0\nvelocity: 0 0 0\n"
               "angleVelocity: 0 30 0\nmode: orbital\nfov: 60\nnearClip: .1\nfarClip: 100\n"
               "entities: 1\nentity: a: b\nmodel: square\nposition: 1 0 0\nrotation: 10 20 30\n"
               "scale: 1 2 3\nvelocity: 0 1 0\nangleVelocity: 40 50 0\npointlights: 0\nhasSun: "
               "0\nrelations: 0\n");
    expect_success(run_meshkiln("convert", "assets/scenes/a.yml", "-o", "a.yaml"));
    expect_contains(read_text("a.yaml"), "model: assets/models/square.yml");
    const kiln_load_opts opts = {.keep_runtime = true};
    const kiln_scene *scenes[] = {load_path("assets/scenes/a.yml", &opts),
                                  load_path("a.yaml", &opts)};
    double sums[2][16] = {0};
    for (size_t i = 0; i < 2; i++) {
        const kiln_pose *pose = pose_at(scenes[i], KILN_NONE, 1.7);
        for (size_t k = 0; k < 16 * (size_t)scenes[i]->node_count; k++) {
            const kiln_node *node = &scenes[i]->nodes[k / 16];
            sums[i][k % 16] += node->mesh != KILN_NONE || node->camera != KILN_NONE
                                   ? pose->world[k / 16].m[k % 16]
                                   : 0;
        }
    }
    expect_doubles_at(HERE, "the matrices", sums[1], sums[0], 16);
}
