/* Pixels, and the libraries that decode and encode them. */
#include "image/image.h"

#include <limits.h>
#include <png.h>
#include <stb/stb_image.h>
#include <turbojpeg.h>

static size_t byte_count(const kiln_pixels *pixels)
{
    return (size_t)pixels->width * pixels->height * 4;
}

bool kiln_pixels_create(kiln_arena *arena, uint32_t width, uint32_t height, kiln_pixels *out)
{
    *out = (kiln_pixels){width, height, kiln_alloc(arena, (size_t)width * height, 4)};
    return out->rgba != NULL;
}

void kiln_pixels_release(kiln_arena *arena, kiln_pixels *pixels)
{
    kiln_release(arena, pixels->rgba, byte_count(pixels));
    pixels->rgba = NULL;
}

bool kiln_pixels_have_alpha(const kiln_pixels *pixels)
{
    for (size_t i = 3; i < byte_count(pixels); i += 4) {
        if (pixels->rgba[i] != UINT8_MAX) {
            return true;
        }
    }
    return false;
}

static bool decode_png(const kiln_image *image, const kiln_pixels *out)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    bool ok = png_image_begin_read_from_memory(&png, image->data, image->size) &&
              png.width == out->width && png.height == out->height;
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* keeps the values of a 16-bit map as they are */
    ok = ok && png_image_finish_read(&png, NULL, out->rgba, 0, NULL);
    png_image_free(&png);
    return ok;
}

static bool decode_jpeg(const kiln_image *image, const kiln_pixels *out)
{
    tjhandle decoder = tjInitDecompress();
    bool ok =
        decoder && tjDecompress2(decoder, image->data, image->size, out->rgba, (int)out->width, 0,
                                 (int)out->height, TJPF_RGBA, TJFLAG_LIMITSCANS) == 0;
    if (decoder) {
        tjDestroy(decoder);
    }
    return ok;
}

static bool decode_with_stb(const kiln_image *image, const kiln_pixels *out)
{
    int width = 0;
    int height = 0;
    int channels = 0;
    stbi_uc *rgba = image->size > INT_MAX ? NULL
                                          : stbi_load_from_memory(image->data, (int)image->size,
                                                                  &width, &height, &channels, 4);
    bool ok = rgba && (uint32_t)width == out->width && (uint32_t)height == out->height;
    if (ok) {
        memcpy(out->rgba, rgba, byte_count(out));
    }
    stbi_image_free(rgba);
    return ok;
}

bool kiln_check_pixel_limit(kiln_context *ctx, const kiln_image *image)
{
    return (uint64_t)image->width * image->height <= ctx->limits.pixels ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "the image \"%.200s\" is %u by %u, past the limit of %u pixels", image->name,
                     image->width, image->height, ctx->limits.pixels);
}

bool kiln_image_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out)
{
    bool decoded = kiln_image_can_be_whole(image);
    *out = (kiln_pixels){0};
    if (!kiln_check_pixel_limit(ctx, image) ||
        (decoded && !kiln_pixels_create(&ctx->scratch, image->width, image->height, out))) {
        return false;
    }
    if (image->format == KILN_IMAGE_PNG) {
        decoded = decoded && decode_png(image, out);
    } else if (image->format == KILN_IMAGE_JPEG) {
        decoded = decoded && decode_jpeg(image, out);
    } else {
        decoded = decoded && decode_with_stb(image, out);
    }
    if (!decoded) {
        kiln_pixels_release(&ctx->scratch, out);
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the image \"%.200s\" is damaged, and is left out", image->name);
    }
    return true;
}

bool kiln_encode_png(kiln_arena *arena, kiln_pixels *pixels, kiln_span *out)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = pixels->width,
        .height = pixels->height,
        .format = kiln_pixels_have_alpha(pixels) ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
    };
    for (size_t i = 0; png.format == PNG_FORMAT_RGB && i < byte_count(pixels) / 4; i++) {
        memmove(pixels->rgba + 3 * i, pixels->rgba + 4 * i, 3);
    }
    png_alloc_size_t room = PNG_IMAGE_PNG_SIZE_MAX(png);
    png_alloc_size_t size = room;
    char *file = kiln_alloc(arena, room, 1);
    bool ok = file && png_image_write_to_memory(&png, file, &size, 0, pixels->rgba, 0, NULL);
    *out = (kiln_span){ok ? kiln_duplicate(arena, file, size, 1) : NULL, size};
    kiln_release(arena, file, room);
    return out->data != NULL;
}
