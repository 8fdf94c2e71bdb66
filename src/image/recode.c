#include "image/recode.h"

#include <limits.h>
#include <math.h>
#include <stb/stb_image_resize.h>

enum { ALPHA_BIT = 8, DEFAULT_QUALITY = 80, LOSSLESS = 100 };

static bool is_too_large(uint32_t width, uint32_t height, const kiln_texture_opts *opts)
{
    return opts->max_size && (width > opts->max_size || height > opts->max_size);
}

static uint32_t scaled_side(uint32_t side, uint32_t longest, uint32_t max_size)
{
    uint32_t scaled = (uint32_t)(((uint64_t)side * max_size + longest / 2) / longest);
    return scaled ? scaled : 1;
}

static void renormalize(const kiln_pixels *pixels)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        uint8_t *pixel = pixels->rgba + 4 * i;
        float normal[3];
        float squared = 0;
        for (size_t c = 0; c < 3; c++) {
            normal[c] = (float)pixel[c] - 127.5F;
            squared += normal[c] * normal[c];
        }
        float scale = 127.5F / sqrtf(squared);
        for (size_t c = 0; c < 3; c++) {
            pixel[c] = (uint8_t)(normal[c] * scale + 127.999F);
        }
    }
}

/* Catmull-Rom keeps more detail than the default filter. Pixel art must not ring. */
static bool resize(kiln_context *ctx, kiln_pixels *pixels, kiln_image_use use, uint32_t max_size)
{
    uint32_t longest = pixels->width > pixels->height ? pixels->width : pixels->height;
    kiln_pixels small;
    if (kiln_pixel_count(pixels) > INT_MAX / 4) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "an image of %u by %u is too large to resize", pixels->width,
                         pixels->height);
    }
    if (!kiln_pixels_create(&ctx->scratch, scaled_side(pixels->width, longest, max_size),
                            scaled_side(pixels->height, longest, max_size), &small)) {
        return false;
    }
    bool is_opacity = use.is_color && !use.needs_hidden_color;
    int ok = stbir_resize_uint8_generic(
        pixels->rgba, (int)pixels->width, (int)pixels->height, 0, small.rgba, (int)small.width,
        (int)small.height, 0, 4, 3, is_opacity ? 0 : STBIR_FLAG_ALPHA_PREMULTIPLIED,
        STBIR_EDGE_CLAMP, use.is_pixelated ? STBIR_FILTER_BOX : STBIR_FILTER_CATMULLROM,
        use.is_color ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL);
    kiln_pixels_release(&ctx->scratch, pixels);
    *pixels = small;
    if (ok && use.is_normal && !use.is_color && !use.is_data) {
        renormalize(pixels);
    }
    return ok;
}

static bool is_constant(const kiln_pixels *pixels, size_t channel)
{
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        if (pixels->rgba[4 * i + channel] != pixels->rgba[channel]) {
            return false;
        }
    }
    return true;
}

/* Detail in a channel that is not read would cost bytes and leak into the others. It becomes a copy
 * of a channel that is read, since lossy formats keep brightness best. */
static void fill_unread_channels(const kiln_pixels *pixels, uint32_t channels)
{
    static const uint8_t sources[8] = {0, 0, 1, 1, 2, 0, 1, 1};
    for (size_t c = 0; c < 4; c++) {
        if (channels >> c & 1 || (c < 3 && is_constant(pixels, c))) {
            continue;
        }
        for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
            uint8_t *pixel = pixels->rgba + 4 * i;
            pixel[c] = c == 3 || channels == ALPHA_BIT ? UINT8_MAX : pixel[sources[channels % 8]];
        }
    }
}

/* Palettes and flat artwork are smaller without loss, and lossy coding would blur their edges. */
static bool has_few_colors(const kiln_pixels *pixels)
{
    enum { MAX_COLORS = 64 };
    uint32_t colors[MAX_COLORS];
    size_t count = 0;
    uint32_t last = 0;
    for (size_t i = 0; i < kiln_pixel_count(pixels); i++) {
        uint32_t color;
        memcpy(&color, pixels->rgba + 4 * i, sizeof color);
        size_t at = 0;
        while (color != last && at < count && colors[at] != color) {
            at++;
        }
        if (at == MAX_COLORS) {
            return false;
        }
        if (at == count) {
            colors[count++] = color;
        }
        last = color;
    }
    return true;
}

static kiln_image_format format_for(const kiln_image *source, const kiln_texture_opts *opts)
{
    if (opts->format) {
        return opts->format;
    }
    bool is_lossy = source->format == KILN_IMAGE_JPEG || source->format == KILN_IMAGE_WEBP;
    return is_lossy ? source->format : KILN_IMAGE_PNG;
}

/* Errors in normals and packed channels show more than errors in colour. */
static uint32_t quality_for(kiln_image_use use, const kiln_texture_opts *opts)
{
    uint32_t quality = opts->quality ? opts->quality : DEFAULT_QUALITY;
    if (!use.is_normal && !use.is_data) {
        return quality;
    }
    return opts->data_quality ? opts->data_quality : (quality + LOSSLESS) / 2;
}

/* Keeps the result in `out` if that is empty or larger. */
static bool try_encoding(kiln_context *ctx, const kiln_pixels *pixels, kiln_image_format format,
                         kiln_lossy_opts lossy, kiln_image *out)
{
    kiln_span file;
    if (!kiln_encode_as(ctx, pixels, format, lossy, &file)) {
        return false;
    }
    if (!out->data || file.size < out->size) {
        *out = (kiln_image){.format = format,
                            .width = pixels->width,
                            .height = pixels->height,
                            .data = (const uint8_t *)file.data,
                            .size = file.size};
    }
    return true;
}

static bool encode(kiln_context *ctx, const kiln_image *source, const kiln_pixels *pixels,
                   kiln_image_use use, const kiln_texture_opts *opts, kiln_image *out)
{
    enum { MAX_PALETTE_PIXELS = 32 * 32 };
    kiln_image_format format = format_for(source, opts);
    kiln_lossy_opts lossy = {quality_for(use, opts), use.is_normal || use.is_data,
                             use.needs_hidden_color};
    if (format == KILN_IMAGE_JPEG && kiln_pixels_have_alpha(pixels)) {
        format = KILN_IMAGE_PNG;
        if (opts->format) {
            kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                      "JPEG has no alpha, so the image \"%.200s\" is not made a JPEG",
                      source->name);
        }
    }
    /* Each pixel of a tiny image may be the whole colour of a face. */
    bool is_webp = format == KILN_IMAGE_WEBP;
    bool is_flat = is_webp && has_few_colors(pixels);
    if (is_webp &&
        ((use.is_pixelated && is_flat) || kiln_pixel_count(pixels) <= MAX_PALETTE_PIXELS)) {
        lossy.quality = LOSSLESS;
    }
    if (!try_encoding(ctx, pixels, format, lossy, out)) {
        return false;
    }
    if (is_webp && lossy.quality < LOSSLESS && (out->size >= source->size / 2 || is_flat) &&
        source->format != KILN_IMAGE_JPEG) {
        lossy.quality = LOSSLESS;
        return try_encoding(ctx, pixels, format, lossy, out);
    }
    return true;
}

bool kiln_recode_pixels(kiln_context *ctx, const kiln_image *source, kiln_pixels *pixels,
                        kiln_image_use use, const kiln_texture_opts *opts, kiln_image *out)
{
    *out = (kiln_image){0};
    if (opts->format == KILN_IMAGE_JPEG || opts->format == KILN_IMAGE_WEBP) {
        fill_unread_channels(pixels, use.channels);
    }
    bool ok = !is_too_large(pixels->width, pixels->height, opts) ||
              resize(ctx, pixels, use, opts->max_size);
    ok = ok && encode(ctx, source, pixels, use, opts, out);
    kiln_pixels_release(&ctx->scratch, pixels);
    return ok;
}

bool kiln_recode_image(kiln_context *ctx, const kiln_image *source, kiln_image_use use,
                       const kiln_texture_opts *opts, kiln_image *out)
{
    *out = (kiln_image){0};
    kiln_image_format format = format_for(source, opts);
    bool is_large = is_too_large(source->width, source->height, opts);
    bool is_requantized = opts->quality && format != KILN_IMAGE_PNG;
    if (!is_large && !is_requantized && (format == source->format || !opts->format)) {
        return true;
    }
    kiln_pixels pixels;
    const char *problem = NULL;
    if (!kiln_image_try_decode(ctx, source, &pixels, &problem)) {
        return false;
    }
    if (problem) {
        kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                  "the image \"%.200s\" %s, and is not compressed", source->name, problem);
        return true;
    }
    if (!kiln_recode_pixels(ctx, source, &pixels, use, opts, out)) {
        return false;
    }
    /* glTF cannot hold the other formats, so their size is no measure. */
    bool can_stay =
        !opts->for_gltf || kiln_image_is_portable(source) || source->format == KILN_IMAGE_WEBP;
    if (can_stay && out->size >= source->size) {
        *out = (kiln_image){0};
        if (is_large) {
            kiln_warn(
                ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                "the image \"%.200s\" stays %u by %u, because resizing it gives a larger file",
                source->name, source->width, source->height);
        }
    }
    return true;
}
