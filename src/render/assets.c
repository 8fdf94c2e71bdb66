/* A cache of meshes, textures and shaders on the GPU. Equal data is uploaded once, and a reloaded
 * scene shares the unchanged assets of its previous version. */
#include "render/renderer.h"

#include <stdlib.h>

uint64_t kiln_render_key(const kiln_gpu_scene *model, uint64_t key, const void *data, size_t size)
{
    const uint64_t parts[] = {key, model->reuse && data ? kiln_hash(data, size) : (uintptr_t)data};
    return kiln_hash(parts, sizeof parts);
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
    uint32_t old = reuse && reuse->model && !reuse->renews[kind]
                       ? kiln_table_get(&reuse->model->assets_by_key, KILN_KEY_OF(name))
                       : KILN_NONE;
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
        } else {
            kiln_render_free_shader(&asset->shader);
        }
        free(asset);
    }
}
