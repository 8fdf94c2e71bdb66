/* The fuzzer's seeds, which ImageMagick, Pillow and NVIDIA's texture tools wrote, decode right. */
#include "support/support.h"

#include "image/image.h"

static blob seed(const char *name)
{
    return read_blob(text_of(PROJECT_FOLDER "/fuzz/seeds/image/%s", name));
}

static void free_pixels(void *pixels)
{
    kiln_pixels_free(pixels);
}

/* Skips the test in a build without the format's library. */
static const kiln_pixels *decoded(blob file, const char *name)
{
    kiln_error err;
    kiln_pixels *pixels =
        kiln_decode_image(file.data, file.size, &(kiln_decode_opts){.name = name}, &err);
    if (!pixels && strstr(err.message, "which needs lib")) {
        skip();
    }
    if (!pixels) {
        fail_with("%s", err.message);
    }
    return keep(pixels, free_pixels);
}

static void expect_pixel(const kiln_pixels *pixels, size_t x, size_t y, uint32_t color,
                         int tolerance, const char *name)
{
    const uint8_t *pixel = pixels->rgba + 4 * (y * pixels->width + x);
    for (size_t c = 0; c < 4; c++) {
        if (abs(pixel[c] - (int)(color >> (24 - 8 * c) & 255)) > tolerance) {
            fail_with("%s at %zu, %zu is %02X%02X%02X%02X, not %08X", name, x, y, pixel[0],
                      pixel[1], pixel[2], pixel[3], color);
        }
    }
}

static const char *const QUARTERS[] = {
    "rle_psd",    "cmyk_psd",  "indexed_psb",      "gif",           "hdr",        "rle8_bmp",
    "rle4_bmp",   "cmyk_jpeg", "stray_bytes_jpeg", "unended_jpeg",  "plain_dds",  "bc1_dds",
    "bc2_dds",    "bc3_dds",   "bc7_dds",          "lossless_webp", "lossy_webp", "lzw_tiff",
    "tiled_tiff",
};

TEST(every_image_format_shows_its_four_quarters)
{
    static const uint32_t colors[] = {RED, GREEN, BLUE, 0xFFFF00FF};
    for (size_t i = 0; i < COUNT_OF(QUARTERS); i++) {
        const kiln_pixels *pixels = decoded(seed(text_of("quarters_%s", QUARTERS[i])), QUARTERS[i]);
        assert_int_equal(pixels->width, 16);
        for (size_t q = 0; q < 4; q++) {
            expect_pixel(pixels, q % 2 * 11 + 2, q / 2 * 11 + 2, colors[q], 8, QUARTERS[i]);
        }
    }
}

TEST(colour_is_not_changed_by_its_alpha)
{
    static const char *const names[] = {"alpha_psd", "alpha_dds", "alpha_webp", "alpha_tiff"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_pixel(decoded(seed(names[i]), names[i]), 1, 1, 0x28507840, 0, names[i]);
    }
}

static blob psd_pixel(uint8_t layer_count_sign, const char *rgba)
{
    static const char start[] = "8BPS\0\1\0\0\0\0\0\0\0\4\0\0\0\1\0\0\0\1\0\x08\0\3"
                                "\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0\2\0\1\0";
    char *file = allocate(sizeof start + 4, 1);
    memcpy(file, start, sizeof start);
    file[sizeof start - 4] = (char)layer_count_sign;
    memcpy(file + sizeof start, rgba, 4);
    return (blob){file, sizeof start + 4};
}

TEST(photoshops_white_matte_is_removed_only_from_transparency)
{
    expect_pixel(decoded(psd_pixel(0xFF, "\xFF\x7F\x7F\x80"), "a"), 0, 0, 0xFF000080, 0, "layer");
    expect_pixel(decoded(psd_pixel(0, "\xFF\x7F\x7F\x80"), "a"), 0, 0, 0xFF7F7F80, 0, "channel");
}

TEST(png_gamma_is_ignored)
{
    expect_pixel(decoded(seed("gamma_png"), "gamma"), 0, 0, 0x808080FF, 0, "gamma");
}

TEST(bc5_gets_the_z_of_its_normals)
{
    blob file = seed("bc5_dds");
    memcpy((char *)file.data + 128, "\x80\x80\0\0\0\0\0\0\x80\x80\0\0\0\0\0\0", 16);
    expect_pixel(decoded(file, "bc5"), 0, 0, 0x8080FFFF, 0, "bc5");
}

TEST(an_image_that_is_cut_short_is_refused_or_whole)
{
    for (size_t i = 0; i < COUNT_OF(QUARTERS); i++) {
        blob file = seed(text_of("quarters_%s", QUARTERS[i]));
        const kiln_pixels *whole = decoded(file, QUARTERS[i]);
        for (size_t size = 1; size < file.size; size += 5) {
            void *prefix = memcpy(allocate(size, 1), file.data, size);
            kiln_pixels *pixels = kiln_decode_image(prefix, size, NULL, NULL);
            if (pixels &&
                memcmp(((kiln_pixels *)keep(pixels, free_pixels))->rgba, whole->rgba, 1024) != 0) {
                fail_with("%s cut to %zu bytes gives other pixels", QUARTERS[i], size);
            }
        }
    }
}

TEST(every_decoder_obeys_the_limits)
{
    for (size_t i = 0; i < COUNT_OF(QUARTERS); i++) {
        blob file = seed(text_of("quarters_%s", QUARTERS[i]));
        const kiln_decode_opts limited[] = {{.limits.pixels = 255}, {.limits.memory = 1000}};
        decoded(file, QUARTERS[i]);
        for (size_t l = 0; l < COUNT_OF(limited); l++) {
            kiln_error err;
            assert_null(kiln_decode_image(file.data, file.size, &limited[l], &err));
            assert_int_equal(err.status, KILN_ERROR_LIMIT);
        }
    }
}

static kiln_image identified(blob file)
{
    kiln_image image = {.name = "a"};
    assert_true(kiln_identify_image(file.data, file.size, &image));
    return image;
}

TEST(ktx2_and_avif_are_recognised_but_not_decoded)
{
    assert_int_equal(identified(seed("header_ktx2")).format, KILN_IMAGE_KTX2);
    kiln_image avif = identified(seed("header_avif"));
    assert_int_equal(avif.format, KILN_IMAGE_AVIF);
    assert_int_equal(avif.height, 4);
    kiln_error err;
    assert_null(kiln_decode_image(avif.data, avif.size, NULL, &err));
    expect_contains(err.message, "cannot be decoded");
}

static void free_scratch(void *ctx)
{
    kiln_context_finish(ctx, true, NULL);
}

static kiln_context *context_with(size_t memory)
{
    kiln_context *ctx = allocate(1, sizeof *ctx);
    kiln_budget *budget = allocate(1, sizeof *budget);
    budget->limit = memory;
    kiln_context_start(ctx, "test", kiln_limits_with_defaults(NULL), budget);
    return keep(ctx, free_scratch);
}

TEST(a_reduced_decode_averages_in_linear_light_within_little_memory)
{
    enum { SIDE = 513 };
    uint32_t *stripes = allocate((size_t)SIDE * SIDE, sizeof *stripes);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        stripes[i] = i % SIDE % 2 ? WHITE : 0x000000FF;
    }
    kiln_image image = identified(png_of((picture){SIDE, SIDE, stripes}));
    kiln_pixels pixels;
    assert_true(kiln_image_decode_reduced(context_with((size_t)SIDE * SIDE * 2), &image, 100, true,
                                          &pixels));
    assert_int_equal(pixels.width, 65);
    expect_pixel(&pixels, 3, 64, 0xBCBCBCFF, 1, "colour");
    assert_true(kiln_image_decode_reduced(context_with(SIZE_MAX), &image, 100, false, &pixels));
    expect_pixel(&pixels, 3, 64, 0x808080FF, 1, "data");
    image = identified(seed("quarters_cmyk_jpeg"));
    assert_true(kiln_image_decode_reduced(context_with(SIZE_MAX), &image, 2, true, &pixels));
    expect_pixel(&pixels, 1, 0, GREEN, 8, "JPEG");
}

TEST(a_panorama_keeps_values_above_one_and_a_broken_one_is_an_error)
{
    blob file = blob_of("#?RADIANCE\n\n-Y 1 +X 2\n\x80\x40\x20\x84\x80\x40\x20\x83");
    kiln_image image = identified(file);
    kiln_context *ctx = context_with(SIZE_MAX);
    kiln_float_pixels pixels;
    assert_true(kiln_image_decode_linear(ctx, &image, 0, &pixels));
    expect_numbers(pixels.rgb, 8, 4, 2, 4, 2, 1);
    assert_true(kiln_image_decode_linear(ctx, &image, 1, &pixels));
    expect_numbers(pixels.rgb, 6, 3, 1.5);
    kiln_image grey = identified(png_of_color(0x808080FF));
    assert_true(kiln_image_decode_linear(ctx, &grey, 0, &pixels));
    expect_within(pixels.rgb[0], 0.2159, 1e-3);
    image.size--;
    assert_false(kiln_image_decode_linear(ctx, &image, 0, &pixels));
    expect_contains(ctx->error.message, "cut short");
}
