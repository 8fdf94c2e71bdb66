/* Image-based lighting and glTF's material extensions. Under a uniform environment, the light that
 * a surface returns can be calculated. */
#include "support/rendering_row.h"
#include "support/support.h"

#include <string.h>

#define PBR(color, metallic, roughness)                                                            \
    "'pbrMetallicRoughness':{'baseColorFactor':[" color ",1],'metallicFactor':" #metallic          \
    ",'roughnessFactor':" #roughness "}"
#define WITH(name, members) ",'extensions':{'KHR_materials_" name "':{" members "}}"
#define BLACK_GLOSS PBR("0,0,0", 0, 0)
#define CLEAR_GLASS PBR("1,1,1", 0, 0)
#define MIRROR PBR("1,1,1", 1, 0)

/* A Radiance file of 4 by 1 pixels: behind and to the left, behind and to the right, and then in
 * front to the right and to the left. Each is a mantissa for red, green and blue, and an exponent.
 */
static const char *write_hdr(const char *path, const uint32_t pixels[4])
{
    static const char header[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 4\n";
    char *bytes = memcpy(allocate(sizeof header + 16, 1), header, sizeof header);
    for (size_t i = 0; i < 16; i++) {
        bytes[sizeof header - 1 + i] = (char)channel_of(pixels[i / 4], i % 4);
    }
    return write_blob(path, (blob){bytes, sizeof header + 15});
}

/* Its radiance is 2 to the power of `stops`. */
static const char *write_uniform_hdr(int stops)
{
    const uint32_t pixel = 0x80808000 | (uint32_t)(129 + stops);
    return write_hdr("uniform.hdr", (const uint32_t[]){pixel, pixel, pixel, pixel});
}

static const picture *squares_in(const char *environment, const char *background,
                                 const char *const *materials)
{
    const char *files[16] = {0};
    for (size_t i = 0; materials[i]; i++) {
        files[i] = write_square(text_of("%zu.gltf", i), materials[i], png_of_color(0xFF000000));
    }
    return rendered_cells(files, FROM_THE_FRONT, "--environment", environment, "--background",
                          background);
}

static void expect_light(picture cell, double red, double green, double blue)
{
    expect_color(middle_of(cell), shown_as(red, green, blue), 3);
}

static void expect_grey_light(picture cell, double light)
{
    expect_light(cell, light, light, light);
}

TEST(a_white_surface_returns_all_of_a_uniform_environment)
{
    const picture *cells = squares_in(write_uniform_hdr(-1), "black",
                                      WORDS(MIRROR, PBR("1,1,1", 1, 0.5), PBR("1,1,1", 1, 1),
                                            PBR("1,1,1", 0, 0.3), PBR("1,1,1", 0, 1)));
    for (size_t i = 0; i < 5; i++) {
        expect_grey_light(cells[i], 0.5);
    }
}

TEST(ior_specular_and_clearcoat_set_how_much_is_reflected)
{
    const picture *cells =
        squares_in(write_uniform_hdr(2), "black",
                   WORDS(BLACK_GLOSS, BLACK_GLOSS WITH("ior", "'ior':2"),
                         BLACK_GLOSS WITH("specular", "'specularFactor':0.5"),
                         BLACK_GLOSS WITH("specular", "'specularColorFactor':[3,1,0]"),
                         BLACK_GLOSS WITH("specular", "'specularTexture':{'index':0}"),
                         BLACK_GLOSS WITH("clearcoat", "'clearcoatFactor':1")));
    expect_grey_light(cells[0], 4 * 0.04);
    expect_grey_light(cells[1], 4 / 9.0);
    expect_grey_light(cells[2], 4 * 0.02);
    expect_light(cells[3], 4 * 0.12, 4 * 0.04, 0);
    expect_grey_light(cells[4], 0);
    expect_grey_light(cells[5], 4 * (0.04 + 0.96 * 0.04));
}

TEST(emissive_strength_sheen_and_a_thin_film_colour_a_black_surface)
{
    const picture *cells = squares_in(
        write_uniform_hdr(1), "black",
        WORDS(BLACK_GLOSS
              ",'emissiveFactor':[0.1,0,0]" WITH("emissive_strength", "'emissiveStrength':4"),
              BLACK_GLOSS WITH("sheen", "'sheenColorFactor':[0,1,0],'sheenRoughnessFactor':1"),
              BLACK_GLOSS WITH(
                  "iridescence",
                  "'iridescenceFactor':1,'iridescenceIor':2,'iridescenceThicknessMaximum':140")));
    expect_light(cells[0], 0.48, 0.08, 0.08);
    assert_true(channel_of(middle_of(cells[1]), 1) > channel_of(middle_of(cells[1]), 0) + 60);

    /* A film of half the wavelength of green reflects none of it, which leaves purple. */
    assert_true(channel_of(middle_of(cells[2]), 2) > channel_of(middle_of(cells[2]), 1) + 30);
}

TEST(glass_shows_the_background_through_its_colour_and_volume)
{
    const picture *cells = squares_in(
        write_uniform_hdr(-20), "#bcbcbc",
        WORDS(CLEAR_GLASS WITH("transmission", "'transmissionFactor':1"),
              PBR("1,0.5,0", 0, 0) WITH("transmission", "'transmissionFactor':0.5"),
              CLEAR_GLASS
              ",'extensions':{'KHR_materials_transmission':{'transmissionFactor':1},'KHR_materials_"
              "volume':"
              "{'thicknessFactor':0.2,'attenuationDistance':0.1,'attenuationColor':[1,0.5,0.8]}}"));
    const double passed = 0.503 * 0.96;
    expect_grey_light(cells[0], passed);
    expect_light(cells[1], passed / 2, passed / 4, 0);
    expect_light(cells[2], passed, passed * 0.25, passed * 0.64);
}

TEST(glass_shows_what_is_behind_it_and_is_clear_on_a_transparent_background)
{
    const char *members =
        "'nodes':[{'mesh':0},{'mesh':1,'scale':[0.4,0.4,0.4],'translation':[0,0,-0.3]}],'meshes':[{"
        "'primitives':[{" SQUARE ",'material':0}]},{'primitives':[{" SQUARE
        ",'material':1}]}],'materials':[{" CLEAR_GLASS WITH(
            "transmission", "'transmissionFactor':1") "},{" PBR("0.1,0.6,0.2", 0, 0)
            WITH("unlit", "") "}]";
    picture image = rendered(write_text("a.gltf", gltf_text(gltf_start_square(), members)),
                             FROM_THE_FRONT, "--environment", write_uniform_hdr(-20));
    expect_light(image, 0.096, 0.576, 0.192);
    assert_in_range(channel_of(pixel_at(image, 0.15, 0.15), 3), 5, 20);
}

/* The camera is on the panorama's bright side, and a mirror shows its dark side. A lobe that is
 * stretched in the plane of the reflection reaches back to the bright side. */
TEST(anisotropy_bends_a_reflection_only_along_one_direction)
{
    const char *left = write_hdr("left.hdr", (const uint32_t[]){0x80808081, 0, 0, 0x80808081});
    const picture *cells = rendered_cells(
        WORDS(write_square("plain.gltf", PBR("1,1,1", 1, 0.2), (blob){0}),
              write_square("u.gltf",
                           PBR("1,1,1", 1, 0.2) WITH("anisotropy", "'anisotropyStrength':1"),
                           (blob){0}),
              write_square("v.gltf",
                           PBR("1,1,1", 1, 0.2) WITH(
                               "anisotropy", "'anisotropyStrength':1,'anisotropyRotation':1.5708"),
                           (blob){0})),
        "--rotate", "0,60,0", "--environment", left);
    assert_true(brightness_at(cells[1], 0.5, 0.5) > brightness_at(cells[0], 0.5, 0.5) + 100);
    expect_color(middle_of(cells[2]), middle_of(cells[0]), 10);
}

TEST(a_mirror_shows_the_part_of_the_panorama_that_it_faces)
{
    const uint32_t around[] = {RED, BLUE, BLUE, WHITE, WHITE, GREEN, GREEN, RED};
    write_blob("around.png", png_of((picture){8, 1, around}));
    write_square("mirror.gltf", MIRROR, (blob){0});
    expect_color(middle_of(rendered("mirror.gltf", FROM_THE_FRONT, "--environment", "around.png")),
                 shown_as(0, 1, 0), 40);
    picture image = rendered("mirror.gltf", "--rotate", "0,80,0", "--environment", "around.png");
    assert_true(channel_of(middle_of(image), 0) > 200 && channel_of(middle_of(image), 2) > 200);
}

TEST(exposure_is_in_stops_and_leaves_the_background_alone)
{
    picture image =
        rendered(write_square("a.gltf", MIRROR, (blob){0}), FROM_THE_FRONT, "--environment",
                 write_uniform_hdr(0), "--exposure", "-2", "--background", "#808080");
    expect_grey_light(image, 0.25);
    expect_color(image.pixels[0], 0x808080FF, 0);
}

TEST(a_scenes_sky_lights_it_unless_ambient_replaces_its_diffuse_light)
{
    const char *const *cells =
        WORDS("{model: square.obj, material: {color: white, roughness: 1}}",
              "{model: square.obj, material: {color: white, metallic: 1, roughness: 0}}");
    const char *sky = "sky: {top: '#bc0000', horizon: '#bc0000', bottom: '#bc0000'}";
    const char *dark = "{light: {type: sun, intensity: 0}}";
    rendered_row row = render_row(cells, sky, dark);
    expect_light(row.cells[0], 0.5, 0, 0);
    row = render_row(cells, text_of("%s\nambient: black", sky), dark);
    assert_true(brightness_at(row.cells[0], 0.5, 0.5) < 50);
    expect_light(row.cells[1], 0.5, 0, 0);
}

TEST(a_panorama_that_is_missing_broken_or_huge_is_an_error)
{
    blob whole = read_blob(write_uniform_hdr(0));
    write_blob("cut.hdr", (blob){whole.data, whole.size - 6});
    write_text("text.hdr", "no picture");
    write_text("huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n");
    write_text("a.obj", OBJ_TRIANGLE);
    const char *const *files = WORDS("absent.hdr", "cut.hdr", "text.hdr", "huge.hdr");
    for (size_t i = 0; files[i]; i++) {
        expect_exit(run_meshkiln("render", "a.obj", "--environment", files[i], "-o", "a.png"), 1,
                    files[i]);
    }
}

TEST(variants_pointers_and_gpu_instances_are_rendered)
{
    gltf_draft *draft = gltf_start_square();
    gltf_add_floats(draft, "VEC3", -2, 0, 0, 2, 0, 0);
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 1, 0, 1, 0, 1);
    write_text(
        "a.gltf",
        gltf_text(
            draft,
            "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'"
            "TRANSLATION':5}}}}]," GLTF_MESH(
                SQUARE ",'material':0,'extensions':{'KHR_materials_variants':{'mappings':[{'"
                       "material':1,'variants':[0]}]}}") ",'materials':[{" PBR("1,0,0", 0, 1)
                WITH("unlit", "") "},{" PBR("0,0,1", 0, 1) WITH(
                    "unlit",
                    "") "}],"
                        "'extensions':{'KHR_materials_variants':{'variants':[{'name':'blue'}]}},"
                        "'animations':[{'samplers':[{'input':6,'output':7}],'channels':[{'sampler':"
                        "0,'target':{'path':'pointer',"
                        "'extensions':{'KHR_animation_pointer':{'pointer':'/materials/0/"
                        "pbrMetallicRoughness/baseColorFactor'}}}}]}]"));
    picture image = rendered("a.gltf", FROM_THE_FRONT, "--time", "1");
    expect_color(pixel_at(image, 0.2, 0.5), GREEN, 0);
    expect_color(pixel_at(image, 0.8, 0.5), GREEN, 0);
    expect_color(middle_of(image), 0, 0);
    expect_color(pixel_at(rendered("a.gltf", FROM_THE_FRONT, "--variant", "blue"), 0.2, 0.5), BLUE,
                 0);
}
