/* --texture-size, --texture-format and --texture-quality. */
#include "support/support.h"

enum { SIDE = 128 };

/* Columns of two colours, with noise in the low bits so that a smaller image is a smaller file. */
static void write_stripes(const char *path, uint32_t even, uint32_t odd)
{
    uint32_t *pixels = allocate((size_t)SIDE * SIDE, sizeof *pixels);
    uint32_t state = 1;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        state = state * 1664525 + 1013904223;
        pixels[i] = (i % 2 ? odd : even) ^ (state & 0x03030300);
    }
    write_blob(path, png_of((picture){SIDE, SIDE, pixels}));
}

static kiln_scene *compressed(const char *statements, kiln_texture_opts opts)
{
    kiln_scene *scene = load_painted(statements);
    kiln_error err = {0};
    if (!kiln_compress_textures(scene, &opts, &err) && strstr(err.message, "needs libwebp")) {
        skip();
    }
    assert_string_equal(err.message, "");
    assert_true(kiln_scene_validate(scene, NULL));
    return scene;
}

static const kiln_image *image_of(const kiln_scene *scene, kiln_map map)
{
    return &scene->images[scene->materials[0].maps[map].image];
}

static blob bytes_of(const kiln_image *image)
{
    return (blob){(const char *)image->data, image->size};
}

static void expect_middle(const kiln_image *image, uint32_t color, int tolerance)
{
    kiln_pixels *pixels = kiln_decode_image(image->data, image->size, NULL, NULL);
    assert_non_null(pixels);
    uint8_t pixel[4];
    memcpy(pixel,
           pixels->rgba + 4 * ((size_t)pixels->width * (pixels->height / 2) + pixels->width / 2),
           4);
    kiln_pixels_free(pixels);
    for (size_t c = 0; c < 4; c++) {
        if (abs(pixel[c] - (int)(color >> (24 - 8 * c) & 255)) > tolerance) {
            fail_with("found %02X%02X%02X%02X, not %08X", pixel[0], pixel[1], pixel[2], pixel[3],
                      color);
        }
    }
}

TEST(colour_shrinks_in_linear_light_and_data_as_it_is)
{
    write_stripes("a.png", 0x000000FF, WHITE);
    write_stripes("b.png", 0x000000FF, WHITE);
    const kiln_scene *scene =
        compressed("map_Kd a.png\nmap_Pr b.png\n", (kiln_texture_opts){.max_size = 32});
    assert_int_equal(scene->images[0].width, 32);
    expect_middle(image_of(scene, KILN_MAP_BASE_COLOR), 0xBBBBBBFF, 3);
    expect_middle(image_of(scene, KILN_MAP_ROUGHNESS), 0x808080FF, 3);
}

TEST(transparent_colour_does_not_bleed_when_shrinking)
{
    write_stripes("a.png", RED, 0x00FF0000);
    const kiln_scene *scene =
        compressed("map_Kd a.png\nmap_d a.png\n", (kiln_texture_opts){.max_size = 32});
    expect_middle(&scene->images[0], 0xFF000080, 3);
}

TEST(shrunk_normals_have_unit_length)
{
    write_stripes("a.png", 0xDA80DAFF, 0x2580DAFF);
    expect_middle(&compressed("norm a.png\n", (kiln_texture_opts){.max_size = 32})->images[0],
                  0x8080FFFF, 3);
}

TEST(a_result_that_is_larger_than_its_source_is_not_kept)
{
    write_blob("a.png", png_of_color(RED));
    const kiln_scene *scene =
        compressed("map_Kd a.png\n", (kiln_texture_opts){.format = KILN_IMAGE_JPEG});
    expect_same_bytes(bytes_of(scene->images), read_blob("a.png"));
}

TEST(maps_are_packed_before_they_are_compressed_for_gltf)
{
    write_stripes("color.png", RED, RED);
    write_stripes("opacity.png", 0x404040FF, 0x404040FF);
    write_stripes("rough.png", 0x202020FF, 0x202020FF);
    write_stripes("metal.png", 0xE0E0E0FF, 0xE0E0E0FF);
    const char *statements =
        "map_Kd color.png\nmap_d opacity.png\nmap_Pr rough.png\nmap_Pm metal.png\n";
    kiln_texture_opts opts = {
        .format = KILN_IMAGE_JPEG, .max_size = 100, .for_gltf = true, .jobs = 3};
    const kiln_scene *scene = compressed(statements, opts);
    assert_int_equal(scene->image_count, 2);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "JPEG has no alpha");
    expect_middle(image_of(scene, KILN_MAP_BASE_COLOR), 0xFF000040, 4);
    const kiln_image *packed = image_of(scene, KILN_MAP_METALLIC);
    assert_int_equal(packed->format, KILN_IMAGE_JPEG);
    expect_middle(packed, 0xFF20E0FF, 4);

    opts.jobs = 1;
    glb file = glb_of(compressed(statements, opts));
    expect_same_bytes(
        read_texture(file, "materials/0/pbrMetallicRoughness/metallicRoughnessTexture/index"),
        bytes_of(packed));
}

TEST(webp_is_lossless_at_the_highest_quality_and_smaller_below_it)
{
    write_stripes("a.png", 0x804020FF, 0x884020FF);
    const kiln_image *exact =
        compressed("map_Kd a.png\n", (kiln_texture_opts){.format = KILN_IMAGE_WEBP, .quality = 100})
            ->images;
    const kiln_image *lossy =
        compressed("map_Kd a.png\n", (kiln_texture_opts){.format = KILN_IMAGE_WEBP})->images;
    assert_string_equal(exact->name, "a.webp");
    expect_middle(exact, decode_png(read_blob("a.png")).pixels[SIDE * SIDE / 2 + SIDE / 2], 0);
    expect_middle(lossy, 0x844020FF, 8);
    assert_true(lossy->size < exact->size / 2);
}

TEST(wrong_texture_options_are_refused)
{
    const char *model = write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_meshkiln("convert", model, "-o-", "--texture-format", "gif"), 2,
                "webp, jpeg or png");
    expect_exit(run_meshkiln("convert", model, "-o-", "--texture-quality", "101"), 2, "1 to 100");
    kiln_error err;
    assert_false(kiln_compress_textures(built_triangle(),
                                        &(kiln_texture_opts){.format = KILN_IMAGE_TGA}, &err));
    assert_int_equal(err.status, KILN_ERROR_INVALID);
}
