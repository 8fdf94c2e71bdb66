/* Materials and their textures on the GPU. */
#include "image/maps.h"
#include "render/renderer.h"
#include "scene/material.h"

/* Larger images take longer to decode than a picture is worth. */
enum { MOST_PIXELS = 8192 * 8192, PLACEHOLDER_SIDE = 64 };

typedef enum image_use { AS_COLOR, AS_DATA, AS_BUMP, USE_COUNT } image_use;

typedef struct render_image {
    GLuint textures[USE_COUNT];
    bool is_broken;
    bool has_alpha;
} render_image;

static GLuint upload_placeholder(void)
{
    uint8_t rgba[PLACEHOLDER_SIDE * PLACEHOLDER_SIDE][4];
    for (size_t i = 0; i < KILN_COUNT_OF(rgba); i++) {
        bool is_pink = (i / PLACEHOLDER_SIDE / 8 + i % PLACEHOLDER_SIDE / 8) % 2;
        memcpy(rgba[i], is_pink ? "\xE0\x88\xD0\xFF" : "\xE8\xE8\xE8\xFF", 4);
    }
    return kiln_render_upload_texture((kiln_pixels){PLACEHOLDER_SIDE, PLACEHOLDER_SIDE, rgba[0]},
                                      true);
}

/* Leaves `out->rgba` NULL for an image that cannot be shown. */
static bool decode(kiln_context *ctx, const kiln_image *image, kiln_pixels *out)
{
    GLint longest = 0;
    uint64_t count = (uint64_t)image->width * image->height;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &longest);
    *out = (kiln_pixels){0};
    if (count > MOST_PIXELS || count > ctx->limits.pixels || image->width > (uint32_t)longest ||
        image->height > (uint32_t)longest) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the texture \"%.200s\" is %u by %u, which is too large to show", image->name,
                  image->width, image->height);
        return true;
    }
    return image->format == KILN_IMAGE_MISSING || kiln_image_decode(ctx, image, out);
}

/* An image that cannot be shown gives 0, or for a base colour a placeholder. */
static bool texture_of(kiln_context *ctx, kiln_model *model, uint32_t index, image_use use,
                       bool needs_placeholder, GLuint *out)
{
    render_image *image = &model->images[index];
    kiln_pixels pixels = {0};
    kiln_pixels normals = {0};
    if (!image->textures[use] && !image->is_broken) {
        if (!decode(ctx, &model->scene->images[index], &pixels)) {
            return false;
        }
        image->is_broken = !pixels.rgba;
    }
    if (pixels.rgba && use == AS_BUMP && !kiln_looks_like_normals(&pixels)) {
        if (!kiln_pixels_create(&ctx->scratch, pixels.width, pixels.height, &normals)) {
            return false;
        }
        kiln_normals_from_heights(&pixels, &normals);
    }
    if (pixels.rgba) {
        image->has_alpha = kiln_pixels_have_alpha(&pixels);
        image->textures[use] =
            kiln_render_upload_texture(normals.rgba ? normals : pixels, use == AS_COLOR);
    } else if (image->is_broken && needs_placeholder && !image->textures[use]) {
        image->textures[use] = upload_placeholder();
    }
    kiln_pixels_release(&ctx->scratch, &pixels);
    kiln_pixels_release(&ctx->scratch, &normals);
    *out = image->is_broken && !needs_placeholder ? 0 : image->textures[use];
    return true;
}

static GLuint sampler_of(kiln_renderer *renderer, const kiln_texture *map)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    GLuint *sampler = &renderer->samplers[map->wrap[0]][map->wrap[1]][map->pixelated];
    if (!*sampler) {
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[map->wrap[0]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[map->wrap[1]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER,
                            map->pixelated ? GL_NEAREST : GL_LINEAR);
    }
    return *sampler;
}

static void describe_map(const kiln_texture *map, bool prefers_alpha, float placement[8],
                         float channel[4])
{
    static const float weights[][4] = {
        {0.2126F, 0.7152F, 0.0722F, 0}, {1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
    float cosine = cosf(map->rotation);
    float sine = sinf(map->rotation);
    const float rows[] = {
        cosine * map->scale[0], sine * map->scale[1],
        map->offset[0],         map->uv_set < RENDER_UV_SETS ? (float)map->uv_set : 0,
        -sine * map->scale[0],  cosine * map->scale[1],
        map->offset[1],         map->strength};
    memcpy(placement, rows, sizeof rows);
    for (size_t i = 0; i < 4; i++) {
        channel[i] =
            weights[!map->channel && prefers_alpha ? KILN_CHANNEL_ALPHA : map->channel][i] *
            (map->inverted ? -1.0F : 1.0F);
    }
}

static bool upload_material(kiln_renderer *renderer, kiln_model *model, render_material *out)
{
    static const kiln_map sources[RENDER_MAP_COUNT] = {
        KILN_MAP_BASE_COLOR, KILN_MAP_OPACITY,   KILN_MAP_METALLIC, KILN_MAP_ROUGHNESS,
        KILN_MAP_NORMAL,     KILN_MAP_OCCLUSION, KILN_MAP_EMISSIVE};
    const kiln_material *material = out->source;
    for (size_t i = 0; i < RENDER_MAP_COUNT; i++) {
        bool is_bump =
            i == RENDER_NORMAL && !kiln_has_image(model->scene, material, KILN_MAP_NORMAL);
        const kiln_texture *map = &material->maps[is_bump ? KILN_MAP_BUMP : sources[i]];
        image_use use = i == RENDER_BASE || i == RENDER_EMISSIVE ? AS_COLOR : AS_DATA;
        bool is_own_alpha = i == RENDER_OPACITY &&
                            map->image == material->maps[KILN_MAP_BASE_COLOR].image &&
                            !map->channel;
        if (map->image == KILN_NONE || is_own_alpha) {
            continue;
        }
        if (!texture_of(renderer->ctx, model, map->image, is_bump ? AS_BUMP : use, i == RENDER_BASE,
                        &out->textures[i])) {
            return false;
        }
        out->variant |= (uint32_t)(out->textures[i] != 0) << i;
        out->samplers[i] = sampler_of(renderer, map);
        describe_map(map, i == RENDER_OPACITY && model->images[map->image].has_alpha,
                     out->placements[i], out->channels[i]);
    }
    out->variant |= material->alpha_mode == KILN_ALPHA_OPAQUE ? 0U : WITH_ALPHA_TEST;
    out->variant |= material->unlit ? WITHOUT_LIGHT : 0U;
    return kiln_render_check(renderer, "hold a texture");
}

bool kiln_render_upload_materials(kiln_renderer *renderer, kiln_model *model)
{
    const kiln_scene *scene = model->scene;
    model->plain = kiln_material_default();
    model->plain.base_color[0] = model->plain.base_color[1] = model->plain.base_color[2] = 0.75F;
    model->plain.roughness = 0.6F;
    model->images = kiln_alloc_zeroed(&model->arena, scene->image_count, sizeof *model->images);
    model->materials = kiln_alloc_zeroed(&model->arena, (size_t)scene->material_count + 1,
                                         sizeof *model->materials);
    bool ok = model->images && model->materials;
    for (uint32_t i = 0; ok && i <= scene->material_count; i++) {
        model->materials[i].source =
            i < scene->material_count ? &scene->materials[i] : &model->plain;
        ok = upload_material(renderer, model, &model->materials[i]);
    }
    return ok;
}

unsigned kiln_model_texture(const kiln_model *model, uint32_t image)
{
    GLuint found = 0;
    for (size_t use = 0; !found && use < USE_COUNT; use++) {
        found = model->images[image].textures[use];
    }
    return found;
}

void kiln_render_free_materials(kiln_model *model)
{
    for (uint32_t i = 0; model->images && i < model->scene->image_count; i++) {
        glDeleteTextures(USE_COUNT, model->images[i].textures);
    }
}
