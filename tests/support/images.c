#include "support/images.h"

#include <math.h>
#include <png.h>

/* The order of 0xRRGGBBAA in little-endian memory. */
#define PIXEL_FORMAT PNG_FORMAT_ABGR

blob png_of(picture image)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = PIXEL_FORMAT};
    png_alloc_size_t size = 1024 + (size_t)image.width * image.height * 8;
    char *data = allocate(size + 1, 1);
    assert_true(png_image_write_to_memory(&png, data, &size, 0, image.pixels, 0, NULL));
    return (blob){data, size};
}

blob png_of_color(uint32_t color)
{
    return png_of((picture){1, 1, &color});
}

picture decode_png(blob file)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file.data, file.size));
    png.format = PIXEL_FORMAT;
    uint32_t *pixels = allocate((size_t)png.width * png.height, sizeof *pixels);
    assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));
    return (picture){png.width, png.height, pixels};
}

uint32_t pixel_at(picture image, double u, double v)
{
    assert_true(u >= 0 && u <= 1 && v >= 0 && v <= 1);
    size_t x = (size_t)fmin(u * image.width, image.width - 1);
    size_t y = (size_t)fmin(v * image.height, image.height - 1);
    return image.pixels[y * image.width + x];
}
