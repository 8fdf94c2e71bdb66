/* Images on the GPU, each uploaded once for each kind of use. */
#include "render/renderer.h"

enum { PLACEHOLDER_SIDE = 96 };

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

static void upload(const render_decoded *decoded, render_use use, render_texture *out)
{
    if (use == AS_LIGHT) {
        kiln_render_upload_environment(&decoded->atlas, &out->light);
        return;
    }
    out->is_broken = !decoded->pixels.rgba;
    if (out->is_broken) {
        out->name = upload_placeholder(use);
        return;
    }
    out->has_alpha = kiln_pixels_have_alpha(&decoded->pixels);
    out->name = kiln_render_upload_texture(decoded->pixels, use == AS_COLOR);
    if (use == AS_OPAQUE_DATA) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_ONE);
    }
}

/* Uploads what was decoded ahead, or decodes it now. With `out` NULL, it only gives any warning. */
static bool decode_and_upload(kiln_gpu_scene *model, uint32_t index, render_use use,
                              render_texture *out)
{
    kiln_context *ctx = model->renderer->ctx;
    const kiln_decoded_images *images = model->decoded;
    const uint32_t number = images->numbers[index][use];
    render_decoded late = {0};
    render_decoded *item = number ? &images->items.items[number - 1] : &late;
    const uint32_t max_side = item->is_reducible ? images->max_side : UINT32_MAX;
    if (!item->is_ready &&
        !kiln_render_decode(ctx, &model->scene->images[index], use, max_side, &late)) {
        return false;
    }
    if (out) {
        upload(item->is_ready ? item : &late, use, out);
    }
    item->is_ready = false;
    kiln_arena_free(&item->arena);
    kiln_pixels_release(&ctx->scratch, &late.pixels);
    return true;
}

/* A broken image is decoded again for each scene, so that each gets the warning. */
const render_texture *kiln_render_texture(kiln_gpu_scene *model, uint32_t index, render_use use)
{
    const render_texture **known = &model->textures[index][use];
    const kiln_image *image = &model->scene->images[index];
    bool is_new = false;
    if (*known) {
        return *known;
    }
    render_asset *asset =
        kiln_render_asset(model, KILN_TEXTURE_ASSET,
                          kiln_render_key(model->reuse, use, image->data, image->size), &is_new);
    if (!asset) {
        return NULL;
    }
    if ((is_new || asset->texture.is_broken) &&
        !decode_and_upload(model, index, use, is_new ? &asset->texture : NULL)) {
        return NULL;
    }
    return *known = &asset->texture;
}

GLuint kiln_render_sampler(kiln_renderer *renderer, const kiln_texture *map, bool has_mipmaps)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[] = {GL_LINEAR_MIPMAP_LINEAR,
                                    GL_NEAREST,
                                    GL_LINEAR,
                                    GL_NEAREST_MIPMAP_NEAREST,
                                    GL_LINEAR_MIPMAP_NEAREST,
                                    GL_NEAREST_MIPMAP_LINEAR,
                                    GL_LINEAR_MIPMAP_LINEAR};
    const kiln_filter filter = has_mipmaps ? map->min_filter : KILN_FILTER_LINEAR;
    GLuint *sampler = &renderer->samplers[map->wrap[0]][map->wrap[1]][map->pixelated][filter];
    if (!*sampler) {
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[map->wrap[0]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[map->wrap[1]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, filters[filter]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER,
                            map->pixelated ? GL_NEAREST : GL_LINEAR);
    }
    return *sampler;
}

void kiln_render_bind_texture(GLuint unit, GLuint texture, GLuint sampler)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBindSampler(unit, sampler);
}

void kiln_render_start_texture(GLuint *texture, GLint min_filter)
{
    if (!*texture) {
        glGenTextures(1, texture);
    }
    kiln_render_bind_texture(0, *texture, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, min_filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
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
    for (size_t use = 0; use < AS_LIGHT; use++) {
        if (model->textures[image][use]) {
            return model->textures[image][use]->name;
        }
    }
    return 0;
}
