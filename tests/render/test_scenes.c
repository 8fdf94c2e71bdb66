/* Built-in shaders, placeholders, skies and shadows, judged by their pixels. */
#include "support/overkill.h"
#include "support/rendering_row.h"
#include "support/support.h"

#define BLACK 0x000000FFU
#define SUN_FROM(place) "{light: {type: sun, intensity: 0.25}, position: [" place "]}"
#define NO_SCATTER "scatterScale: 0"

static const char *square_of(const char *shader, const char *values, const char *maps)
{
    return text_of("{model: square.obj, material: {shader: %s, values: {%s}, maps: {%s}}}", shader,
                   values, maps);
}

static void expect_grey(picture cell, double level)
{
    uint32_t byte = (uint32_t)lround(UINT8_MAX * level);
    expect_color(middle_of(cell), byte * 0x01010100U | UINT8_MAX, 2);
}

TEST(built_in_shaders_add_ambient_diffuse_and_specular_light)
{
    const char *const *cells = WORDS(
        square_of("standard", "specularity: 0", ""), square_of("standard", "", ""),
        square_of("standard", "specularity: 0.5", ""), square_of("objshader", "specularity: 0", ""),
        square_of("subsurfaceScatter", "specularity: 0, " NO_SCATTER, ""),
        square_of("base", "specularity: 0, intensity: 3, " NO_SCATTER, ""));
    rendered_row row = render_row(cells, .shared = SUN_FROM("0, 0, 1"));
    expect_grey(row.cells[0], 0.25 * (0.6 + 1));
    expect_grey(row.cells[1], 0.25 * (0.6 + 1 + 1));
    expect_grey(row.cells[2], 0.25 * (0.6 + 1 + 0.5));
    expect_grey(row.cells[3], 0.25 * (0.9 + 1));
    expect_grey(row.cells[4], 0.25 * (0.2 + 1));
    expect_grey(row.cells[5], 0.25 * (0.2 + 1) * 3);
    assert_string_equal(row.messages, "");

    row = render_row(cells, .shared = SUN_FROM("0, 1.7320508, 1"));
    expect_grey(row.cells[1], 0.25 * (0.6 + 0.5));
}

TEST(a_point_light_is_attenuated_by_distance)
{
    const char *matte = square_of("standard", "specularity: 0", "");
    rendered_row row =
        render_row(WORDS(matte), .shared = "{light: {reach: 5}, position: [0, 0, 10]}");
    expect_grey(row.cells[0], (0.1 + 1) / (1 + 4));
}

TEST(built_in_shaders_show_texture_specular_and_normal_maps)
{
    write_blob("red.png", png_of_color(RED));
    write_blob("black.png", png_of_color(BLACK));
    write_blob("up.png", png_of_color(0x80DADAFF));
    write_blob("down.png", png_of_color(0x8025DAFF));
    write_blob("right.png", png_of_color(0xDA80DAFF));
    const char *bright = NO_SCATTER;
    rendered_row row = render_row(WORDS(square_of("base", bright, "mainTex: red.png"),
                                        square_of("objshader", "", "map_ambient: red.png"),
                                        square_of("base", bright, "specTex: black.png"),
                                        square_of("base", bright, "specTex: red.png")),
                                  .shared = SUN_FROM("0, 0, 1"));
    expect_color(middle_of(row.cells[0]), 0x8C0000FF, 2);
    expect_color(middle_of(row.cells[1]), 0xB90000FF, 2);
    expect_grey(row.cells[2], 0.25 * 1.2);
    expect_color(middle_of(row.cells[3]), 0x8C4D4DFF, 2);

    const char *matte = text_of("%s, specularity: 0", bright);
    row = render_row(WORDS(square_of("base", matte, "bumpTex: up.png"),
                           square_of("base", matte, "bumpTex: down.png"),
                           square_of("base", matte, "bumpTex: right.png"),
                           square_of("base", matte, "")),
                     .shared = SUN_FROM("0, 1, 1"));
    expect_grey(row.cells[0], 0.25 * (0.2 + 1));
    expect_grey(row.cells[1], 0.25 * 0.2);
    expect_grey(row.cells[2], 0.25 * (0.2 + 0.5));
    expect_grey(row.cells[3], 0.25 * (0.2 + sqrt(0.5)));
}

TEST(light_from_behind_scatters_through_a_surface)
{
    rendered_row row =
        render_row(WORDS(square_of("standard", "specularity: 0", ""),
                         square_of("subsurfaceScatter", "distortion: 0", ""),
                         square_of("subsurfaceScatter",
                                   "distortion: 0, scatterScale: 4, scatterThickness: 0.5", ""),
                         square_of("subsurfaceScatter", "distortion: 0.5, scatterPower: 2", ""),
                         square_of("base", "distortion: 0", "")),
                   "shadows: false", SUN_FROM("0, 0, -1"));
    expect_grey(row.cells[0], 0.25 * 0.6);
    expect_grey(row.cells[1], 0.25 * (0.2 + 1));
    expect_grey(row.cells[2], 0.25 * (0.2 + 2));
    expect_grey(row.cells[3], 0.25 * (0.2 + 0.25));
    expect_grey(row.cells[4], 0.25 * (0.2 + 1));
}

TEST(a_sky_box_is_unlit_and_goes_with_the_camera)
{
    write_blob("sky.png", png_of_color(0x2040FFFF));
    write_text("a.yaml", "meshkiln: 1\nentities:\n- {camera: , position: [500, 0, 0]}\n"
                         "- {shape: cube, scale: 10, material: {shader: skybox, texture: sky.png,\n"
                         "                                      values: {intensity: 0.5}}}\n");
    expect_color(middle_of(rendered("a.yaml")), 0x102080FF, 1);
}

TEST(a_file_wins_over_the_built_in_shader_of_its_name)
{
    write_text("shaders/standard.glsl", flat_shader(""));
    rendered_row row =
        render_row(WORDS("{model: square.obj, material: {color: red}, shader: standard}"));
    expect_color(middle_of(row.cells[0]), RED, 0);
}

static size_t count_color(picture image, uint32_t color)
{
    size_t count = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        count += image.pixels[i] == color;
    }
    return count;
}

/* Stripes, checks, rings and letters. */
static void expect_placeholders(const picture *cells)
{
    assert_true(count_color(cells[0], 0xFFFF00FF) > 20 && count_color(cells[0], 0xFF00FFFF) > 20);
    assert_true(count_color(cells[1], BLACK) > 20 && count_color(cells[1], 0xFF00FFFF) > 20);
    assert_true(shows_magenta(cells[2]) && brightness_at(cells[2], 0.5, 0.5) > 90);
    assert_true(shows_magenta(cells[3]) &&
                !shows_magenta((picture){cells[3].width, 4, cells[3].pixels}));
}

TEST(whatever_a_scene_lacks_has_a_placeholder_and_a_message)
{
    const char *untextured =
        "{model: square.obj, material: {shader: skybox, texture: gone.png}, position: [-3, 0, -9]}";
    rendered_row row = render_row(WORDS("{model: square.obj, material: gone}", untextured,
                                        "{model: square.obj, shader: gone.glsl}",
                                        "{model: gone.obj, scale: 0.6}"));
    expect_contains(row.messages, "an error material stands in");
    expect_contains(row.messages, "gone.png");
    expect_contains(row.messages, "gone.glsl");
    expect_contains(row.messages, "gone.obj");
    expect_placeholders(row.cells);
}

static void check_overkill_placeholders(const char *const *messages)
{
    static const char *const models[] = {"no_material", "no_texture", "no_shader", "no_model"};
    write_overkill_square(models[0], "lost", "standard");
    write_overkill_square(models[1], "sky", "skybox");
    write_overkill_square(models[2], "standard", "lost");
    write_text("assets/materials/sky.yml", "maps: 1\nskyTexture: lost\nvalues: 0\n");
    const char *words[COUNT_OF(models) + 8] = {
        MESHKILN_COMMAND, "render", "--sheet", "--size=64", "--background=transparent", "-o", "-"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        words[7 + i] = write_text(text_of("assets/scenes/%zu.yml", i),
                                  overkill_scene(.cameras = overkill_camera("freelook", "eye"),
                                                 overkill_entity("a", models[i], "0 0 -1.5")));
    }
    run_result run = expect_success(run_program((run_setup){0}, words));
    picture cells[COUNT_OF(models)];
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        cells[i] = cell_of_sheet(decode_png(run.out), COUNT_OF(models), i);
        expect_contains(run.err, messages[i]);
    }
    expect_placeholders(cells);
}

TEST(whatever_an_overkill_project_lacks_has_a_placeholder_and_a_message)
{
    check_overkill_placeholders(WORDS("error material stands in, because there is no \"lost\"",
                                      "error texture stands in, because there is no \"lost\"",
                                      "error shader stands in, because there is no \"lost\"",
                                      "error model stands in, because there is no \"no_model\""));
}

TEST(whatever_is_broken_in_an_overkill_project_has_a_placeholder_and_a_message)
{
    write_text("assets/materials/lost.yml", "maps: 0\nvalues: 1\nspecularity: high\n");
    write_text("assets/textures/lost.png", "no picture");
    write_text("assets/shaders/lost.glsl", replaced(flat_shader(""), "out vec4", "out vec5"));
    write_text("assets/models/no_model.yml", replaced(overkill_square("a", "b"), "0 2 3", "0 2 7"));
    check_overkill_placeholders(WORDS("materials/lost.yml:3: ", "lost.png",
                                      "shaders/lost.glsl:11: ", "models/no_model.yml:12: "));
}

static picture picture_of(const char *body)
{
    write_text("a.yaml", text_of("meshkiln: 1\n%s", body));
    return decode_png(
        expect_success(run_meshkiln("render", "a.yaml", "--size", "64", "-o", "-")).out);
}

TEST(the_sky_is_a_gradient_or_a_panorama)
{
    picture image = picture_of("sky: {top: blue, horizon: white, bottom: red}\n"
                               "entities: [{camera: {fov: 170}}]");
    expect_color(pixel_at(image, 0.5, 0.01), BLUE, 2);
    expect_color(pixel_at(image, 0.5, 0.99), RED, 2);
    assert_true(channel_of(middle_of(image), 1) > 120);
    const uint32_t around[] = {RED, WHITE, WHITE, GREEN, GREEN, BLUE, BLUE, RED};
    write_blob("sky.png", png_of((picture){8, 1, around}));
    expect_color(middle_of(picture_of("sky: sky.png\nentities: [{camera: }]")), GREEN, 2);
    expect_color(middle_of(picture_of("sky: sky.png\nentities: [{camera: , look_at: [1, 0, 0]}]")),
                 BLUE, 2);
}

TEST(the_sun_casts_shadows_unless_they_are_off)
{
    const char *const *cells = WORDS(
        "{model: square.obj}", square_of("standard", "specularity: 0", ""), "{model: square.obj}");
    const char *shared =
        SUN_FROM("0, 1, 1") ", {shape: cube, scale: [4, 1, 0.1], position: [1, 3, 3]}";
    rendered_row row = render_row(cells, "ambient: 0", shared);
    int lit = brightness_at(row.cells[2], 0.5, 0.5);
    assert_in_range(lit, 68, 80); /* 0.25 times the cosine on a grey of 0.6, tone mapped, is 73 */
    assert_in_range(brightness_at(row.cells[0], 0.5, 0.5), 0, 5);
    expect_grey(row.cells[1], 0.25 * 0.6);
    row = render_row(cells, "ambient: 0\nshadows: false", shared);
    assert_int_equal(brightness_at(row.cells[0], 0.5, 0.5), lit);
    expect_grey(row.cells[1], 0.25 * (0.6 + sqrt(0.5)));
}

TEST(a_spot_lights_only_its_cone)
{
    rendered_row row =
        render_row(WORDS("{model: square.obj}", "{model: square.obj}"), "ambient: 0",
                   "{light: {type: spot, color: red, angle: 40, reach: 100}, position: [0, 0, 2]}");
    expect_color(middle_of(row.cells[0]), shown_as(0.65, 0, 0), 8);
    expect_color(middle_of(row.cells[1]), BLACK, 0);
}

TEST(a_scene_is_rendered_at_any_time_even_past_its_duration)
{
    const char *mover =
        "{model: square.obj, velocity: [0.02, 0, 0], material: {color: red, unlit: true}}";
    rendered_row row = render_row(WORDS(mover, ""), .time = "100");
    expect_color(middle_of(row.cells[0]), BLACK, 0);
    expect_color(middle_of(row.cells[1]), RED, 1);
}

TEST(an_overkill_project_gives_the_size_and_the_background)
{
    write_text("config.yml",
               "GLVersionMajor: 4\nWinWidth: 50\nWinHeight: 30\nClearColor: 1 .5 0 1\n");
    write_text(OVERKILL_SCENE, overkill_scene(.cameras = overkill_camera("orbital", "eye")));
    picture image =
        decode_png(expect_success(run_meshkiln("render", OVERKILL_SCENE, "-o", "-")).out);
    assert_true(image.width == 50 && image.height == 30);
    expect_color(middle_of(image), 0xFF8000FF, 1);
}

TEST(a_missing_texture_shows_at_full_strength_under_a_shader_too)
{
    rendered_row row = render_row(WORDS(square_of("base", "intensity: 0", "mainTex: gone.png")));
    assert_true(count_color(row.cells[0], BLACK) > 20 &&
                count_color(row.cells[0], 0xFF00FFFF) > 20);
}

TEST(built_in_shaders_honour_opacity_and_tiles)
{
    const uint32_t halves[] = {RED, RED, RED, RED, BLUE, BLUE, BLUE, BLUE};
    write_blob("halves.png", png_of((picture){8, 1, halves}));
    rendered_row row = render_row(
        WORDS("{model: square.obj, material: {shader: standard, color: black, opacity: 0.25}}",
              "{model: square.obj, material: {shader: objshader, texture: halves.png, tiles: 2}}"),
        "background: white\nshadows: false", SUN_FROM("0, 0, 1"));
    expect_grey(row.cells[0], 0.75);
    assert_int_equal(channel_of(pixel_at(row.cells[1], 0.37, 0.5), 0), 0);
    assert_int_equal(channel_of(pixel_at(row.cells[1], 0.62, 0.5), 2), 0);
}

TEST(the_nearest_shader_wins_and_takes_a_materials_values)
{
    write_text("red.glsl",
               replaced(flat_shader(""), "pixel = base_color", "pixel = vec4(1, 0, 0, 1)"));
    write_text("flat.glsl", flat_shader(""));
    rendered_row row =
        render_row(WORDS("{prefab: red, material: {shader: flat, color: blue}}",
                         "{prefab: red, material: {color: blue}}", "{prefab: blue, shader: red}",
                         "{prefab: red, shader: flat, material: {values: {base_color: green}}}"),
                   "prefabs: {red: {model: square.obj, shader: red},\n"
                   "          blue: {model: square.obj, material: {shader: flat, color: blue}}}");
    const uint32_t colors[] = {BLUE, RED, RED, GREEN};
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        expect_color(middle_of(row.cells[i]), colors[i], 0);
    }
    assert_string_equal(row.messages, "");
}

TEST(a_sky_box_hides_nothing_from_a_camera_that_stands_outside_it)
{
    write_text("a.yaml",
               "meshkiln: 1\nentities:\n- {shape: cube, material: {shader: skybox, color: blue}}\n"
               "- {shape: sphere, scale: 50, material: {color: red, unlit: true}}\n");
    picture image = rendered("a.yaml", "--clip", "scene");
    expect_color(middle_of(image), RED, 1);
    expect_color(pixel_at(image, 0.02, 0.02), BLUE, 1);
    write_text("a.yaml", replaced(read_text("a.yaml"), "cube,", "cube, scale: 900,"));
    blob drawn = expect_success(run_meshkiln("draw", "a.yaml", "-o", "-")).out;
    write_text("a.yaml", replaced(read_text("a.yaml"), "cube,", "cube, hidden: true,"));
    expect_same_bytes(drawn, expect_success(run_meshkiln("draw", "a.yaml", "-o", "-")).out);
    expect_success(run_meshkiln("render", write_overkill_square("a", "standard", "skybox"), "-o",
                                "alone.png"));
}
