/* The table of image formats, and coding through it. */
#include "image/codecs/codecs.h"

typedef struct image_format {
    const char *extension;
    const char *mime_type;
    kiln_identify_function *identify;
    kiln_decode_function *decode; /* NULL if it is only passed through */
    double best_ratio;            /* pixels for each bit of a file; 0 if there is no useful bound */
} image_format;

static const image_format FORMATS[] = {
    [KILN_IMAGE_MISSING] = {"", "", NULL, NULL, 0},
    [KILN_IMAGE_PNG] = {"png", "image/png", kiln_png_identify, kiln_png_decode, 0},
    [KILN_IMAGE_JPEG] = {"jpg", "image/jpeg", kiln_jpeg_identify, kiln_jpeg_decode, 64},
    [KILN_IMAGE_TGA] = {"tga", "image/x-tga", kiln_tga_identify, kiln_stb_decode, 0},
    [KILN_IMAGE_BMP] = {"bmp", "image/bmp", kiln_bmp_identify, kiln_bmp_decode, 0},
    [KILN_IMAGE_WEBP] = {"webp", "image/webp", kiln_webp_identify, kiln_webp_decode, 0},
    [KILN_IMAGE_KTX2] = {"ktx2", "image/ktx2", kiln_ktx2_identify, NULL, 0},
    [KILN_IMAGE_PSD] = {"psd", "image/vnd.adobe.photoshop", kiln_psd_identify, kiln_psd_decode, 8},
    [KILN_IMAGE_GIF] = {"gif", "image/gif", kiln_gif_identify, kiln_stb_decode, 4096.0 / 12},
    [KILN_IMAGE_HDR] = {"hdr", "image/vnd.radiance", kiln_hdr_identify, kiln_hdr_decode, 2},
    [KILN_IMAGE_DDS] = {"dds", "image/vnd-ms.dds", kiln_dds_identify, kiln_dds_decode, 0.25},
    [KILN_IMAGE_TIFF] = {"tif", "image/tiff", kiln_tiff_identify, kiln_tiff_decode, 1032},
    [KILN_IMAGE_AVIF] = {"avif", "image/avif", kiln_avif_identify, NULL, 0},
};

static const image_format *format_of(kiln_image_format format)
{
    return &FORMATS[(size_t)format < KILN_COUNT_OF(FORMATS) ? format : KILN_IMAGE_MISSING];
}

const char *kiln_image_extension(kiln_image_format format)
{
    return format_of(format)->extension;
}

const char *kiln_image_mime_type(kiln_image_format format)
{
    return format_of(format)->mime_type;
}

bool kiln_image_has_decoder(const kiln_image *image)
{
    return format_of(image->format)->decode != NULL;
}

bool kiln_image_identify(kiln_span bytes, kiln_image *out)
{
    for (size_t format = KILN_IMAGE_PNG; format < KILN_COUNT_OF(FORMATS); format++) {
        kiln_image found = *out;
        if (FORMATS[format].identify((const uint8_t *)bytes.data, bytes.size, &found) &&
            found.width && found.height) {
            *out = found;
            out->format = (kiln_image_format)format;
            return true;
        }
    }
    return false;
}

bool kiln_image_can_be_whole(const kiln_image *image)
{
    /* A caller can edit a scene's image, and the decoders rely on what identifying checks. */
    kiln_image found = {0};
    const image_format *format = format_of(image->format);
    if (!format->identify || !format->identify(image->data, image->size, &found) ||
        found.width != image->width || found.height != image->height) {
        return false;
    }
    double ratio = format->best_ratio;
    if (image->format == KILN_IMAGE_PNG) {
        ratio = kiln_png_best_ratio(image->data);
    } else if (image->format == KILN_IMAGE_BMP) {
        ratio = kiln_bmp_best_ratio(image->data);
    }
    return ratio == 0 || (double)image->width * image->height <= 8 * (double)image->size * ratio;
}

bool kiln_image_is_portable(const kiln_image *image)
{
    return image->format == KILN_IMAGE_PNG ||
           (image->format == KILN_IMAGE_JPEG && kiln_jpeg_is_portable(image->data, image->size));
}

bool kiln_check_pixel_limit(kiln_context *ctx, const kiln_image *image)
{
    return (uint64_t)image->width * image->height <= ctx->limits.pixels ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "the image \"%.200s\" is %u by %u, past the limit of %u pixels", image->name,
                     image->width, image->height, ctx->limits.pixels);
}

bool kiln_decoder_fail(kiln_decoder *decoder, const char *problem)
{
    decoder->problem = problem;
    return false;
}

bool kiln_decoder_fail_damaged(kiln_decoder *decoder)
{
    return kiln_decoder_fail(decoder, "is damaged");
}

bool kiln_decoder_allocate(kiln_decoder *decoder)
{
    return kiln_pixels_create(&decoder->ctx->scratch, decoder->width, decoder->height,
                              &decoder->pixels);
}

bool kiln_has_room(kiln_context *ctx, uint64_t bytes)
{
    const kiln_budget *budget = ctx->scratch.budget;
    size_t used = budget->used;
    return used <= budget->limit && bytes <= budget->limit - used;
}

kiln_decoder kiln_decoder_for(kiln_context *ctx, const kiln_image *image)
{
    return (kiln_decoder){ctx, image->data, image->size, .width = image->width,
                          .height = image->height};
}

static bool finish_reducing(kiln_decoder *decoder)
{
    kiln_arena *scratch = &decoder->ctx->scratch;
    kiln_pixels *pixels = &decoder->pixels;
    kiln_reducer reducer = {pixels->width, pixels->height, decoder->halvings,
                            .is_color = decoder->is_color};
    if (!kiln_reducer_start(&reducer, scratch)) {
        return false;
    }
    for (size_t y = 0; y < pixels->height; y++) {
        kiln_reducer_add_row(&reducer, pixels->rgba + 4 * y * pixels->width);
    }
    kiln_pixels_release(scratch, pixels);
    *pixels = reducer.result;
    return true;
}

bool kiln_run_decoder(kiln_decoder *decoder, const kiln_image *image)
{
    if (!kiln_image_has_decoder(image)) {
        decoder->problem = "is in a format that cannot be decoded here";
        return true;
    }
    if (!kiln_check_pixel_limit(decoder->ctx, image)) {
        return false;
    }
    bool ok = kiln_image_can_be_whole(image) ? format_of(image->format)->decode(decoder)
                                             : kiln_decoder_fail_damaged(decoder);
    if (ok && (!decoder->halvings || finish_reducing(decoder))) {
        return true;
    }
    kiln_pixels_release(&decoder->ctx->scratch, &decoder->pixels);
    return decoder->problem != NULL;
}

bool kiln_image_try_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out,
                           const char **problem)
{
    kiln_decoder decoder = kiln_decoder_for(ctx, image);
    bool ok = kiln_run_decoder(&decoder, image);
    *out = decoder.pixels;
    *problem = decoder.problem;
    return ok;
}

bool kiln_image_decode_reduced(kiln_context *ctx, const kiln_image *image, uint32_t max_side,
                               bool is_color, kiln_pixels *out)
{
    kiln_decoder decoder = kiln_decoder_for(ctx, image);
    uint32_t side = image->width > image->height ? image->width : image->height;
    decoder.halvings = kiln_halvings_for(side, max_side);
    decoder.is_color = is_color;
    bool ok = kiln_run_decoder(&decoder, image);
    *out = decoder.pixels;
    if (ok && !out->rgba) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), decoder.problem, 1,
                        "the image \"%.200s\" %s, and is left out", image->name, decoder.problem);
    }
    return ok;
}

/* One image counts with all its memory. Earlier ones have cost only time, and count half. */
static bool check_expansion(kiln_context *ctx, const kiln_image *image)
{
    if (!kiln_image_has_decoder(image) || !kiln_image_can_be_whole(image)) {
        return true;
    }
    uint64_t pixels = (uint64_t)image->width * image->height;
    uint64_t generated = 4 * pixels + 2 * ctx->decoded_pixels;
    ctx->decoded_pixels += pixels;
    ctx->stored_image_bytes += image->size;
    return kiln_check_pixel_limit(ctx, image) &&
           kiln_check_expansion(ctx, kiln_in_file(ctx->name), "the images that must be decoded",
                                generated, ctx->stored_image_bytes);
}

bool kiln_image_decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out)
{
    *out = (kiln_pixels){0};
    return check_expansion(ctx, image) && kiln_image_decode_reduced(ctx, image, 0, false, out);
}

bool kiln_encode_as(kiln_context *ctx, const kiln_pixels *pixels, kiln_image_format format,
                    kiln_lossy_opts opts, kiln_span *out)
{
    if (format == KILN_IMAGE_JPEG) {
        return kiln_encode_jpeg(ctx, pixels, opts, out);
    }
    if (format == KILN_IMAGE_WEBP) {
        return kiln_encode_webp(ctx, pixels, opts, out);
    }
    if (format != KILN_IMAGE_PNG) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "images can be written only as PNG, JPEG or WebP");
    }
    return kiln_encode_png(&ctx->scratch, pixels, out);
}
