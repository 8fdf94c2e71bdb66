#include "small_parsers.h"

#include "compose/shader_file.h"
#include "image/image.h"
#include "trial.h"

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++) {
        count += *text == '\n';
    }
    return count;
}

static bool parse_shader(kiln_context *ctx, kiln_span input)
{
    kiln_shader shader = {
        .name = ctx->name,
        .quirks = {.lenient_props = input.size % 2, .target_alpha_blend = input.size % 2}};
    if (!kiln_parse_shader(ctx, &ctx->scratch, input, &shader)) {
        return false;
    }
    const char *vertex = shader.stages[KILN_VERTEX_STAGE];
    bool is_built_in = strstr(vertex, "in vec4 own_position;");
    trial_require(is_built_in ||
                      count_lines(vertex) == count_lines(shader.stages[KILN_FRAGMENT_STAGE]),
                  "every stage keeps the file's line numbers", &ctx->error);
    trial_require(shader.factors[0] < KILN_FACTOR_COUNT && shader.factors[1] < KILN_FACTOR_COUNT,
                  "blend factors are known ones", &ctx->error);
    return true;
}

void try_shader(kiln_span input)
{
    try_parser(parse_shader, input);
}

static bool recode_image(kiln_context *ctx, kiln_span input)
{
    kiln_image image = {.name = ctx->name, .data = (const uint8_t *)input.data, .size = input.size};
    kiln_pixels pixels = {0};
    kiln_span png;
    if (!kiln_image_identify(input, &image)) {
        return true;
    }
    trial_require(image.width && image.height, "an image has a size", &ctx->error);
    kiln_float_pixels panorama;
    if (input.size % 4 == 0) {
        return kiln_image_decode_linear(ctx, &image, 8, &panorama);
    }
    return kiln_image_decode_reduced(ctx, &image, input.size % 4 == 1 ? 5 : 0, true, &pixels) &&
           (!pixels.rgba || kiln_encode_png(&ctx->scratch, &pixels, &png));
}

void try_image(kiln_span input)
{
    try_parser(recode_image, input);
}
