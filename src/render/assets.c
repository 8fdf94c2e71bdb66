/* A cache of meshes, textures and shaders on the GPU. Equal data is uploaded once, and a reloaded
 * scene shares the unchanged assets of its previous version. */
#include "render/renderer.h"

#include <stdlib.h>

uint64_t kiln_render_key(const kiln_reuse *reuse, uint64_t key, const void *data, size_t size)
{
    const uint64_t parts[] = {key, reuse && data ? kiln_hash(data, size) : (uintptr_t)data};
    return kiln_hash(parts, sizeof parts);
}

/* Returns the asset's index in the scene's earlier version, or KILN_NONE. */
static uint32_t find_earlier(const kiln_reuse *reuse, kiln_asset_kind kind, uint64_t key)
{
    const uint64_t name[] = {kind, key};
    if (!reuse || !reuse->model || reuse->renews[kind]) {
        return KILN_NONE;
    }
    return kiln_table_get(&reuse->model->assets_by_key, KILN_KEY_OF(name));
}

bool kiln_render_keeps_texture(const kiln_reuse *reuse, const kiln_image *image, render_use use)
{
    return find_earlier(reuse, KILN_TEXTURE_ASSET,
                        kiln_render_key(reuse, use, image->data, image->size)) != KILN_NONE;
}

render_asset *kiln_render_asset(kiln_gpu_scene *model, kiln_asset_kind kind, uint64_t key,
                                bool *is_new)
{
    const uint64_t name[] = {kind, key};
    uint32_t *own = kiln_table_at_copy(&model->arena, &model->assets_by_key, KILN_KEY_OF(name));
    *is_new = false;
    if (!own || *own != KILN_NONE) {
        return own ? model->assets.items[*own] : NULL;
    }
    const kiln_reuse *reuse = model->reuse;
    uint32_t old = find_earlier(reuse, kind, key);
    if (!KILN_RESERVE(&model->arena, &model->assets, 1)) {
        return NULL;
    }
    *is_new = old == KILN_NONE;
    render_asset *asset = *is_new ? calloc(1, sizeof *asset) : reuse->model->assets.items[old];
    if (asset) {
        asset->kind = kind;
        asset->reference_count++;
        model->renderer->stats.made[kind] += *is_new;
        *own = (uint32_t)model->assets.count;
        model->assets.items[model->assets.count++] = asset;
    }
    return asset;
}

void kiln_render_release_assets(kiln_gpu_scene *model)
{
    for (size_t i = 0; i < model->assets.count; i++) {
        render_asset *asset = model->assets.items[i];
        if (--asset->reference_count) {
            continue;
        }
        if (asset->kind == KILN_MESH_ASSET) {
            kiln_render_free_mesh(&asset->mesh);
        } else if (asset->kind == KILN_TEXTURE_ASSET) {
            glDeleteTextures(1, &asset->texture.name);
            glDeleteTextures(1, &asset->texture.light.texture);
        } else {
            kiln_render_free_shader(&asset->shader);
        }
        free(asset);
    }
}
