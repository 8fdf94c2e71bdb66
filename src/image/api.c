/* The public functions of image.h, whose results outlive their context. */
#include "image/image.h"

#include <stdlib.h>

enum { DEFAULT_QUALITY = 90 };

/* A result that owns its memory. The public struct comes first, so that one pointer serves. */
typedef struct owned_result {
    union {
        kiln_pixels pixels;
        kiln_encoded_image file;
    };
    kiln_budget budget;
    kiln_arena arena;
} owned_result;

static owned_result *start(kiln_context *ctx, const char *name, const kiln_limits *given,
                           kiln_error *err)
{
    kiln_limits limits = kiln_limits_with_defaults(given);
    owned_result *result = calloc(1, sizeof *result);
    if (!result) {
        kiln_report_no_memory(name, limits.memory, err);
        return NULL;
    }
    result->budget.limit = limits.memory;
    result->arena.budget = &result->budget;
    kiln_context_start(ctx, name, limits, &result->budget);
    return result;
}

static void free_result(void *public_part)
{
    owned_result *result = public_part;
    if (result) {
        kiln_arena_free(&result->arena);
        free(result);
    }
}

static void *finish(kiln_context *ctx, owned_result *result, bool ok, kiln_error *err)
{
    if (!kiln_context_finish(ctx, ok, err)) {
        free_result(result);
        return NULL;
    }
    return result;
}

bool kiln_identify_image(const void *data, size_t size, kiln_image *out)
{
    if (!kiln_image_identify((kiln_span){data, size}, out)) {
        return false;
    }
    out->data = data;
    out->size = size;
    return true;
}

static bool decode(kiln_context *ctx, kiln_span bytes, owned_result *result)
{
    kiln_image image = {.name = ctx->name};
    kiln_pixels *out = &result->pixels;
    if (!kiln_identify_image(bytes.data, bytes.size, &image)) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "is no whole " KILN_IMAGE_FORMAT_NAMES " image");
    }
    const char *problem = NULL;
    if (!kiln_image_try_decode(ctx, &image, out, &problem)) {
        return false;
    }
    if (!out->rgba) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name), "%s", problem);
    }
    out->rgba =
        kiln_move(&result->arena, &ctx->scratch, out->rgba, (size_t)out->width * out->height * 4);
    return out->rgba != NULL;
}

kiln_pixels *kiln_decode_image(const void *data, size_t size, const kiln_decode_opts *opts,
                               kiln_error *err)
{
    kiln_decode_opts given = opts ? *opts : (kiln_decode_opts){0};
    kiln_context ctx;
    owned_result *result = start(&ctx, given.name ? given.name : "<image>", &given.limits, err);
    if (!result) {
        return NULL;
    }
    return finish(&ctx, result, decode(&ctx, (kiln_span){data, size}, result), err);
}

void kiln_pixels_free(kiln_pixels *pixels)
{
    free_result(pixels);
}

static bool encode(kiln_context *ctx, const kiln_pixels *pixels, kiln_encode_opts opts,
                   owned_result *result)
{
    if (!pixels->width || !pixels->height || !pixels->rgba) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name), "has no pixels");
    }
    if (opts.quality > 100) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the quality must be at most 100");
    }
    kiln_span file;
    kiln_image_format format = opts.format ? opts.format : KILN_IMAGE_PNG;
    kiln_lossy_opts lossy = {.quality = opts.quality ? opts.quality : DEFAULT_QUALITY,
                             .keeps_hidden_color = true};
    if (!kiln_encode_as(ctx, pixels, format, lossy, &file)) {
        return false;
    }
    file.data = kiln_duplicate(&result->arena, file.data, file.size, 1);
    result->file = (kiln_encoded_image){(const uint8_t *)file.data, file.size};
    return file.data != NULL;
}

kiln_encoded_image *kiln_encode_image(const kiln_pixels *pixels, const kiln_encode_opts *opts,
                                      kiln_error *err)
{
    kiln_context ctx;
    owned_result *result = start(&ctx, "<image>", NULL, err);
    if (!result) {
        return NULL;
    }
    return finish(&ctx, result, encode(&ctx, pixels, opts ? *opts : (kiln_encode_opts){0}, result),
                  err);
}

void kiln_encoded_image_free(kiln_encoded_image *image)
{
    free_result(image);
}
