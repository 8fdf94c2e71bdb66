/* Materials, lights and shadows, on squares whose pixels can be predicted. */
#include "support/rendering.h"
#include "support/support.h"

#define UNLIT "'extensions':{'KHR_materials_unlit':{}}"
#define MATTE "'pbrMetallicRoughness':{'metallicFactor':0,'baseColorFactor':[0.5,0.5,0.5,1]}"
#define TEXTURED "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}," UNLIT
#define FLAT_COLOR(rgba) "'pbrMetallicRoughness':{'baseColorFactor':[" rgba "]}," UNLIT
#define TWO_SQUARES                                                                                \
    "'meshes':[{'primitives':[{" SQUARE ",'material':0}]},{'primitives':[{" SQUARE                 \
    ",'material':1}]}]"

/* From left to right, then top to bottom. */
static blob png_of_quarters(const uint32_t colors[4])
{
    uint32_t pixels[16 * 16];
    for (size_t i = 0; i < COUNT_OF(pixels); i++) {
        pixels[i] = colors[i / 128 * 2 + i % 16 / 8];
    }
    return png_of((picture){16, 16, pixels});
}

static void expect_quarters(picture image, const uint32_t colors[4], int tolerance)
{
    for (size_t i = 0; i < 4; i++) {
        expect_color(pixel_at(image, i % 2 ? 0.7 : 0.3, i / 2 ? 0.7 : 0.3), colors[i], tolerance);
    }
}

static const char *write_scene(const char *path, const char *members)
{
    return write_text(path, gltf_text(gltf_start_square(), members));
}

TEST(a_texture_renders_upright_with_its_own_colours)
{
    const uint32_t colors[] = {RED, GREEN, BLUE, 0x804020FF};
    write_square("square.gltf", TEXTURED, png_of_quarters(colors));
    expect_quarters(rendered("square.gltf", FROM_THE_FRONT), colors, 2);
}

/* Half of the light is 188 in sRGB. */
TEST(a_fine_texture_renders_as_its_mean_in_linear_light)
{
    const uint32_t side = 512;
    uint32_t *pixels = allocate((size_t)side * side, sizeof *pixels);
    for (size_t i = 0; i < (size_t)side * side; i++) {
        pixels[i] = (i + i / side) % 2 ? WHITE : 0x000000FF;
    }
    write_square("square.gltf", TEXTURED, png_of((picture){side, side, pixels}));
    const uint32_t grey = 0xBCBCBCFF;
    expect_quarters(rendered("square.gltf", FROM_THE_FRONT), (uint32_t[]){grey, grey, grey, grey},
                    4);
}

TEST(a_large_texture_with_odd_sides_keeps_its_colours_in_a_small_render)
{
    const uint32_t colors[] = {0x030A80FF, 0xFE4011FF, WHITE, 0x20C060FF};
    enum { WIDTH = 1023, HEIGHT = 255 };
    uint32_t *pixels = allocate((size_t)WIDTH * HEIGHT, sizeof *pixels);
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        pixels[i] = colors[2 * (i / WIDTH) / HEIGHT * 2 + 2 * (i % WIDTH) / WIDTH];
    }
    write_square("square.gltf", TEXTURED, png_of((picture){WIDTH, HEIGHT, pixels}));
    expect_quarters(rendered("square.gltf", FROM_THE_FRONT), colors, 2);
}

TEST(rendered_edges_are_smoothed_and_keep_their_colour)
{
    picture image = rendered(write_square("square.gltf", FLAT_COLOR("1,0,0,1"), (blob){0}));
    size_t partial = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        if (channel_of(image.pixels[i], 3) % UINT8_MAX) {
            expect_color(image.pixels[i] | UINT8_MAX, RED, 4);
            partial++;
        }
    }
    assert_true(partial > RENDERED_SIDE);
}

TEST(vertex_colours_tint_the_rendered_material)
{
    gltf_draft *draft = gltf_start_square();
    gltf_add_floats(draft, "VEC3", 1, 1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1);
    const char *members = GLTF_SHOWING(
        SQUARE_WITH(",'COLOR_0':5") ",'material':0") ",'materials':[{" FLAT_COLOR("0,1,1,1") "}]";
    picture image = rendered(write_text("square.gltf", gltf_text(draft, members)), FROM_THE_FRONT);
    expect_color(pixel_at(image, 0.5, 0.5), 0x00BCBCFF, 5);
    expect_color(pixel_at(image, 0.5, 0.08), BLUE, 60);
    expect_color(pixel_at(image, 0.5, 0.92), GREEN, 60);
}

/* The main light is above the camera, and to its left. */
TEST(normal_emissive_and_occlusion_maps_change_the_rendered_light)
{
    const uint32_t left_right_up_down[] = {0x2680DAFF, 0xDA80DAFF, 0x80DADAFF, 0x8026DAFF};
    const uint32_t red_and_black[] = {RED, 0xFF, 0xFF, 0xFF};
    const picture *cells = rendered_cells(
        WORDS(write_square("plain.gltf", MATTE, (blob){0}),
              write_square("normal.gltf", MATTE ",'normalTexture':{'index':0}",
                           png_of_quarters(left_right_up_down)),
              write_square("emissive.gltf",
                           MATTE ",'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0}",
                           png_of_quarters(red_and_black)),
              write_square("occlusion.gltf", MATTE ",'occlusionTexture':{'index':0}",
                           png_of_quarters(red_and_black))),
        FROM_THE_FRONT);
    assert_true(brightness_at(cells[1], 0.3, 0.3) > brightness_at(cells[1], 0.7, 0.3) + 15);
    assert_true(brightness_at(cells[1], 0.3, 0.7) > brightness_at(cells[1], 0.7, 0.7) + 40);

    expect_color(pixel_at(cells[2], 0.3, 0.3), pixel_at(cells[0], 0.3, 0.3) | RED, 24);
    expect_color(pixel_at(cells[2], 0.7, 0.7), pixel_at(cells[0], 0.7, 0.7), 2);

    expect_color(pixel_at(cells[3], 0.3, 0.3), pixel_at(cells[0], 0.3, 0.3), 2);
    assert_true(brightness_at(cells[3], 0.7, 0.7) < brightness_at(cells[0], 0.7, 0.7) - 15);
}

TEST(a_mask_cuts_holes_in_what_is_rendered)
{
    blob image = png_of_quarters((uint32_t[]){RED, 0xFF000090, 0xFF000070, 0xFF000000});
    const picture *cells =
        rendered_cells(WORDS(write_square("mask.gltf", TEXTURED ",'alphaMode':'MASK'", image),
                             write_square("opaque.gltf", TEXTURED, image)),
                       FROM_THE_FRONT);
    expect_quarters(cells[0], (uint32_t[]){RED, RED, 0, 0}, 2);
    expect_quarters(cells[1], (uint32_t[]){RED, RED, RED, RED}, 2);
}

static const char *write_panes(const char *path, double red_depth)
{
    return write_scene(path,
                       text_of("'nodes':[{'mesh':0,'translation':[0,0,%g]},{'mesh':1}]," TWO_SQUARES
                               ",'materials':[{'alphaMode':'BLEND',%s},{'alphaMode':'BLEND',%s}]",
                               red_depth, FLAT_COLOR("1,0,0,0.5"), FLAT_COLOR("0,0,1,0.5")));
}

TEST(blended_surfaces_render_from_back_to_front)
{
    const picture *cells =
        rendered_cells(WORDS(write_panes("red.gltf", 0.5), write_panes("blue.gltf", -0.5)),
                       FROM_THE_FRONT, "--background", "black");
    expect_color(pixel_at(cells[0], 0.5, 0.5), 0x800040FF, 3);
    expect_color(pixel_at(cells[1], 0.5, 0.5), 0x400080FF, 3);
}

/* SketchUp writes walls like this. */
TEST(of_two_faces_back_to_back_the_one_that_faces_the_camera_renders)
{
    const char *members = "'nodes':[{'mesh':0,'rotation':[0,1,0,0]},{'mesh':1}]," TWO_SQUARES
                          ",'materials':[{" FLAT_COLOR("1,0,0,1") "},{" FLAT_COLOR("0,0,1,1") "}]";
    write_scene("wall.gltf", members);
    expect_quarters(rendered("wall.gltf"), (uint32_t[]){BLUE, BLUE, BLUE, BLUE}, 2);
    expect_quarters(rendered("wall.gltf", "--rotate", "10,160,0"), (uint32_t[]){RED, RED, RED, RED},
                    2);
}

TEST(only_single_sided_gltf_materials_are_culled)
{
    const char *away =
        "'nodes':[{'mesh':0,'rotation':[0,1,0,0]}]," GLTF_MESH(SQUARE ",'material':0");
    const char *mirrored =
        "'nodes':[{'mesh':0,'scale':[-1,1,1]}]," GLTF_MESH(SQUARE ",'material':0");
    const picture *cells = rendered_cells(
        WORDS(write_square("front.gltf", MATTE, (blob){0}),
              write_scene("both.gltf",
                          text_of("%s,'materials':[{'doubleSided':true," MATTE "}]", away)),
              write_scene("mirrored.gltf", text_of("%s,'materials':[{" MATTE "}]", mirrored)),
              write_scene("culled.gltf", text_of("%s,'materials':[{" MATTE "}]", away)),
              write_text("away.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 3 2 1\n")),
        NULL);
    expect_within(agreement_of(cells[0], cells[1], 4), 1, 0.02);
    expect_within(agreement_of(cells[0], cells[2], 4), 1, 0.02);
    assert_int_equal(coverage_of(cells[3]).count, 0);
    assert_true(coverage_of(cells[4]).count > 500);
}

/* The square, a light on a node with the members `place`, and any `more` nodes. */
static const char *write_lit(const char *path, const char *light, const char *place,
                             const char *more)
{
    return write_scene(
        path,
        text_of("'nodes':[{'mesh':0},{%s,'extensions':{'KHR_lights_punctual':{'light':0}}}%s],"
                "'extensions':{'KHR_lights_punctual':{'lights':[{%s}]}},"
                "'materials':[{" MATTE "}]," GLTF_MESH(SQUARE ",'material':0"),
                place, more, light));
}

TEST(the_scenes_own_lights_shine_in_a_render_when_asked)
{
    const char *const *files = WORDS(
        write_lit("sun.gltf", "'type':'directional','color':[1,0,0]", "'name':'sun'", ""),
        write_lit("behind.gltf", "'type':'directional'", "'rotation':[0,1,0,0]", ""),
        write_lit("point.gltf", "'type':'point','intensity':900", "'translation':[-0.6,0,0.5]", ""),
        write_lit("spot.gltf", "'type':'spot','spot':{'innerConeAngle':0.15,'outerConeAngle':0.2}",
                  "'translation':[0,0.45,2]", ""));
    const picture *cells = rendered_cells(files, FROM_THE_FRONT, "--scene-lights");
    const uint32_t red = shown_as(0.5, 0.01, 0.01);
    expect_quarters(cells[0], (uint32_t[]){red, red, red, red}, 8);
    assert_true(coverage_of(cells[1]).brightness < 40);
    assert_true(brightness_at(cells[2], 0.25, 0.5) > brightness_at(cells[2], 0.5, 0.5) + 40);
    assert_true(brightness_at(cells[2], 0.5, 0.5) > brightness_at(cells[2], 0.8, 0.5) + 30);
    assert_true(brightness_at(cells[3], 0.5, 0.3) > 150 && brightness_at(cells[3], 0.5, 0.6) < 40);

    cells = rendered_cells(files, FROM_THE_FRONT);
    expect_within(agreement_of(cells[0], cells[3], 2), 1, 0.01);
}

/* The sun is 45 degrees to the right, so the shadow falls as far to the left as its cause is high.
 */
TEST(the_sun_casts_a_shadow_in_a_render_and_no_speckles)
{
    write_lit("shade.gltf", "'type':'directional'", "'rotation':[0,0.382683,0,0.92388]",
              ",{'mesh':0,'scale':[0.2,0.2,0.2],'translation':[0,0,0.6]}");
    picture image = rendered("shade.gltf", FROM_THE_FRONT, "--scene-lights");
    assert_true(brightness_at(image, 0.23, 0.5) < 40);
    for (int i = 10; i < 90; i++) {
        assert_in_range(brightness_at(image, 0.77, i / 100.0), 150, 180);
    }
}
