/* Decoding and encoding through the public API. */
#include "support/support.h"

#include <meshkiln/image.h>

TEST(a_png_decodes_to_rgba_rows_from_the_top)
{
    blob file = png_of((picture){1, 2, (const uint32_t[]){RED, 0x01020380}});
    kiln_pixels *pixels = kiln_decode_image(file.data, file.size, NULL, NULL);
    assert_non_null(pixels);
    assert_int_equal(pixels->width, 1);
    assert_int_equal(pixels->height, 2);
    assert_memory_equal(pixels->rgba, "\xFF\0\0\xFF\1\2\3\x80", 8);
    kiln_pixels_free(pixels);
}

TEST(encoding_a_png_keeps_the_pixels_and_leaves_the_callers_alone)
{
    uint8_t rgba[] = {255, 0, 0, 255, 0, 255, 0, 255};
    kiln_encoded_image *file = kiln_encode_image(&(kiln_pixels){2, 1, rgba}, NULL, NULL);
    assert_non_null(file);
    picture read = decode_png((blob){(const char *)file->data, file->size});
    kiln_encoded_image_free(file);
    assert_int_equal(read.pixels[0], RED);
    assert_int_equal(read.pixels[1], GREEN);
    assert_memory_equal(rgba, "\xFF\0\0\xFF\0\xFF\0\xFF", 8);
}

TEST(decoding_names_the_image_and_the_cause_of_a_failure)
{
    kiln_error err;
    kiln_decode_opts opts = {.name = "wood.png", .limits.pixels = 1};
    assert_null(kiln_decode_image("text", 4, &opts, &err));
    assert_int_equal(err.status, KILN_ERROR_FORMAT);
    expect_contains(err.message, "wood.png");
    blob file = png_of((picture){2, 1, (const uint32_t[]){RED, RED}});
    assert_null(kiln_decode_image(file.data, file.size, &opts, &err));
    assert_int_equal(err.status, KILN_ERROR_LIMIT);
    assert_null(kiln_encode_image(&(kiln_pixels){0}, NULL, &err));
    assert_int_equal(err.status, KILN_ERROR_INVALID);
}
