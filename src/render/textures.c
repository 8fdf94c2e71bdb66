/* Images on the GPU, each decoded once for each kind of use. */
#include "image/maps.h"
#include "render/renderer.h"

/* Larger images take longer to decode than a picture is worth. */
enum { MAX_PIXELS = 8192 * 8192, PLACEHOLDER_SIDE = 96 };

/* A lit surface gets a pale one, on which its shape still shows. */
static GLuint upload_placeholder(render_use use)
{
    static const char *const colors[2][2] = {{"\0\0\0\xFF", "\xFF\0\xFF\xFF"},
                                             {"\xE8\xE8\xE8\xFF", "\xE0\x88\xD0\xFF"}};
    const size_t square = PLACEHOLDER_SIDE / 8;
    uint8_t rgba[PLACEHOLDER_SIDE * PLACEHOLDER_SIDE][4];
    for (size_t i = 0; i < KILN_COUNT_OF(rgba); i++) {
        size_t place = i / PLACEHOLDER_SIDE / square + i % PLACEHOLDER_SIDE / square;
        memcpy(rgba[i], colors[use == AS_COLOR][place % 2], 4);
    }
    return kiln_render_upload_texture((kiln_pixels){PLACEHOLDER_SIDE, PLACEHOLDER_SIDE, rgba[0]},
                                      use == AS_COLOR);
}

/* Leaves `out->rgba` NULL for an image that cannot be shown. */
static bool decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out)
{
    GLint longest = 0;
    uint64_t count = (uint64_t)image->width * image->height;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &longest);
    if (count > MAX_PIXELS || count > ctx->limits.pixels || image->width > (uint32_t)longest ||
        image->height > (uint32_t)longest) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the texture \"%.200s\" is %u by %u, which is too large to show", image->name,
                  image->width, image->height);
        return true;
    }
    return image->format == KILN_IMAGE_MISSING || kiln_image_decode(ctx, image, out);
}

static bool upload(kiln_context *ctx, const kiln_image *image, render_use use, render_texture *out)
{
    kiln_pixels pixels = {0};
    kiln_pixels normals = {0};
    if (!decode(ctx, image, &pixels)) {
        return false;
    }
    out->is_broken = !pixels.rgba;
    if (out->is_broken) {
        out->name = upload_placeholder(use);
        return true;
    }
    if (use == AS_BUMP && !kiln_looks_like_normals(&pixels)) {
        if (!kiln_pixels_create(&ctx->scratch, pixels.width, pixels.height, &normals)) {
            return false;
        }
        kiln_normals_from_heights(&pixels, &normals);
    }
    out->has_alpha = kiln_pixels_have_alpha(&pixels);
    out->name = kiln_render_upload_texture(normals.rgba ? normals : pixels, use == AS_COLOR);
    if (use == AS_OPAQUE_DATA) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_ONE);
    }
    kiln_pixels_release(&ctx->scratch, &pixels);
    kiln_pixels_release(&ctx->scratch, &normals);
    return true;
}

/* A broken one is tried again for each model, so that each gets the warning. */
const render_texture *kiln_render_texture(kiln_gpu_scene *model, uint32_t index, render_use use)
{
    const render_texture **known = &model->textures[index][use];
    const kiln_image *image = &model->scene->images[index];
    bool is_new = false;
    if (*known) {
        return *known;
    }
    render_asset *asset = kiln_render_asset(
        model, KILN_TEXTURE_ASSET, kiln_render_key(model, use, image->data, image->size), &is_new);
    kiln_context *ctx = model->renderer->ctx;
    bool ok =
        asset && (is_new ? upload(ctx, image, use, &asset->texture)
                         : !asset->texture.is_broken || decode(ctx, image, &(kiln_pixels){0}));
    return *known = ok ? &asset->texture : NULL;
}

GLuint kiln_render_sampler(kiln_renderer *renderer, const kiln_texture *map, bool has_mipmaps)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    GLuint *sampler = &renderer->samplers[map->wrap[0]][map->wrap[1]][map->pixelated][has_mipmaps];
    if (!*sampler) {
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[map->wrap[0]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[map->wrap[1]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER,
                            has_mipmaps ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER,
                            map->pixelated ? GL_NEAREST : GL_LINEAR);
    }
    return *sampler;
}

GLuint kiln_render_blank_texture(kiln_renderer *renderer, bool is_normal_map)
{
    GLuint *texture = &renderer->blank_textures[is_normal_map];
    uint8_t level = is_normal_map ? 128 : UINT8_MAX;
    uint8_t rgba[] = {level, level, UINT8_MAX, UINT8_MAX};
    return *texture =
               *texture ? *texture : kiln_render_upload_texture((kiln_pixels){1, 1, rgba}, false);
}

unsigned kiln_gpu_scene_texture(const kiln_gpu_scene *model, uint32_t image)
{
    for (size_t use = 0; use < USE_COUNT; use++) {
        if (model->textures[image][use]) {
            return model->textures[image][use]->name;
        }
    }
    return 0;
}
