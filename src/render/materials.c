/* Materials on the GPU. */
#include "render/renderer.h"
#include "scene/material.h"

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

static bool upload_plain(kiln_gpu_scene *model, render_material *out)
{
    static const kiln_map sources[RENDER_MAP_COUNT] = {
        KILN_MAP_BASE_COLOR, KILN_MAP_OPACITY,   KILN_MAP_METALLIC, KILN_MAP_ROUGHNESS,
        KILN_MAP_NORMAL,     KILN_MAP_OCCLUSION, KILN_MAP_EMISSIVE};
    const kiln_material *material = out->source;
    for (size_t i = 0; i < RENDER_MAP_COUNT; i++) {
        bool is_bump =
            i == RENDER_NORMAL && !kiln_has_image(model->scene, material, KILN_MAP_NORMAL);
        const kiln_texture *map = &material->maps[is_bump ? KILN_MAP_BUMP : sources[i]];
        render_use use = i == RENDER_BASE || i == RENDER_EMISSIVE ? AS_COLOR : AS_DATA;
        bool is_own_alpha = i == RENDER_OPACITY &&
                            map->image == material->maps[KILN_MAP_BASE_COLOR].image &&
                            !map->channel;
        if (map->image == KILN_NONE || is_own_alpha) {
            continue;
        }
        const render_texture *texture =
            kiln_render_texture(model, map->image, is_bump ? AS_BUMP : use);
        if (!texture) {
            return false;
        }
        out->has_broken_texture |= texture->is_broken;
        out->textures[i] = texture->is_broken && i != RENDER_BASE ? 0 : texture->name;
        out->variant |= (uint32_t)(out->textures[i] != 0) << i;
        out->samplers[i] = kiln_render_sampler(model->renderer, map, true);
        describe_map(map, i == RENDER_OPACITY && texture->has_alpha, out->placements[i],
                     out->channels[i]);
    }
    out->variant |= material->alpha_mode == KILN_ALPHA_OPAQUE ? 0U : WITH_ALPHA_TEST;
    out->variant |= material->unlit ? WITHOUT_LIGHT : 0U;
    return true;
}

/* A scene file's models bring materials that its entities have replaced. */
static bool *find_used(kiln_gpu_scene *model)
{
    const kiln_scene *scene = model->scene;
    bool *is_used = kiln_alloc_zeroed(&model->arena, scene->material_count + 1U, sizeof *is_used);
    for (uint32_t m = 0; is_used && m < scene->mesh_count; m++) {
        for (uint32_t i = 0; model->meshes[m].node_count && i < scene->meshes[m].primitive_count;
             i++) {
            uint32_t material = scene->meshes[m].primitives[i].material;
            is_used[material == KILN_NONE ? scene->material_count : material] = true;
        }
    }
    return is_used;
}

bool kiln_render_upload_materials(kiln_gpu_scene *model)
{
    const kiln_scene *scene = model->scene;
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    const bool *is_used = model->is_used = find_used(model);
    model->plain = kiln_material_default();
    model->plain.base_color[0] = model->plain.base_color[1] = model->plain.base_color[2] = 0.75F;
    model->plain.roughness = 0.6F;
    model->textures = kiln_alloc_zeroed(&model->arena, scene->image_count, sizeof *model->textures);
    model->materials = kiln_alloc_zeroed(&model->arena, (size_t)scene->material_count + 1,
                                         sizeof *model->materials);
    bool ok = is_used && model->textures && model->materials;
    for (uint32_t i = 0; ok && i <= scene->material_count; i++) {
        render_material *out = &model->materials[i];
        const kiln_shading *shading = kiln_shading_of(scene, i);
        out->source = i < scene->material_count ? &scene->materials[i] : &model->plain;
        ok = !is_used[i] ||
             (shading ? kiln_render_upload_shading(model, shading, out) : upload_plain(model, out));
        ok = ok &&
             (!runtime || !out->has_broken_texture || kiln_render_use_error_texture(model, out));
    }
    if (ok && runtime && runtime->environment.sky == KILN_PANORAMA_SKY) {
        ok = (model->sky = kiln_render_texture(model, runtime->environment.sky_image, AS_DATA)) !=
             NULL;
    }
    return ok && kiln_render_check(model->renderer, "hold a texture");
}

bool kiln_gpu_scene_uses_material(const kiln_gpu_scene *model, uint32_t material)
{
    return model->is_used[material];
}
