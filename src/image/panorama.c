/* Decoding to floats in linear light, for image-based lighting. */
#include "image/codecs/codecs.h"

typedef struct float_reducer {
    kiln_float_pixels *out;
    uint32_t width; /* of the source */
    uint32_t height;
    uint32_t halvings;
} float_reducer;

/* How many source pixels along a side fall into the result's pixel that holds `position`. */
static float box_side(size_t position, size_t side, uint32_t halvings)
{
    size_t whole = (size_t)1 << halvings;
    size_t left = side - (position >> halvings << halvings);
    return (float)(left < whole ? left : whole);
}

static void add_float_row(void *user, size_t y, const float *rgb)
{
    const float_reducer *self = user;
    float *row = self->out->rgb + 3 * (y >> self->halvings) * self->out->width;
    float rows = box_side(y, self->height, self->halvings);
    for (size_t x = 0; x < self->width; x++) {
        float weight = 1 / (rows * box_side(x, self->width, self->halvings));
        for (size_t i = 0; i < 3; i++) {
            row[3 * (x >> self->halvings) + i] += weight * rgb[3 * x + i];
        }
    }
}

static bool read_linear(kiln_decoder *decoder, const kiln_image *image, kiln_float_pixels *out)
{
    uint32_t width = kiln_halved(image->width, decoder->halvings);
    uint32_t height = kiln_halved(image->height, decoder->halvings);
    size_t count = (size_t)width * height;
    bool is_hdr = image->format == KILN_IMAGE_HDR;
    if (is_hdr && !kiln_image_can_be_whole(image)) {
        return kiln_decoder_fail(decoder, "is cut short");
    }
    if (!is_hdr && (!kiln_run_decoder(decoder, image) || !decoder->pixels.rgba)) {
        return false;
    }
    *out = (kiln_float_pixels){width, height,
                               kiln_alloc_zeroed(&decoder->ctx->scratch, count, 3 * sizeof(float))};
    if (!out->rgb) {
        return false;
    }
    if (is_hdr) {
        float_reducer reducer = {out, image->width, image->height, decoder->halvings};
        return kiln_hdr_read_rows(decoder, add_float_row, &reducer);
    }
    float linear[256];
    for (size_t i = 0; i < KILN_COUNT_OF(linear); i++) {
        linear[i] = kiln_srgb_byte_to_linear((uint8_t)i);
    }
    for (size_t i = 0; i < 3 * count; i++) {
        out->rgb[i] = linear[decoder->pixels.rgba[i / 3 * 4 + i % 3]];
    }
    kiln_pixels_release(&decoder->ctx->scratch, &decoder->pixels);
    return true;
}

bool kiln_image_decode_linear(kiln_context *ctx, const kiln_image *image, uint32_t max_width,
                              kiln_float_pixels *out)
{
    kiln_decoder decoder = kiln_decoder_for(ctx, image);
    decoder.halvings = kiln_halvings_for(image->width, max_width);
    decoder.is_color = true;
    if (image->format == KILN_IMAGE_MISSING) {
        decoder.problem = "is no whole " KILN_IMAGE_FORMAT_NAMES " image";
    } else if (kiln_check_pixel_limit(ctx, image) && read_linear(&decoder, image, out)) {
        return true;
    }
    return decoder.problem && kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name),
                                        "the panorama \"%.200s\" %s", image->name, decoder.problem);
}
