/* Uploading what a scene's materials and sky need. */
#include "render/renderer.h"
#include "scene/material.h"
#include "scene/material_table.h"

/* A broken base colour map shows as a placeholder. Any other is left out. */
static bool upload_maps(kiln_gpu_scene *model, const kiln_material *material, render_material *out)
{
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        render_use use = kiln_render_use_of_slot(model->scene, material, i);
        if (use == UNUSED) {
            continue;
        }
        const render_texture *texture =
            kiln_render_texture(model, kiln_texture_of(material, i)->image, use);
        if (!texture) {
            return false;
        }
        out->has_broken_texture |= texture->is_broken;
        out->textures[i] = texture->is_broken && i != KILN_MAP_BASE_COLOR ? NULL : texture;
    }
    return true;
}

static bool upload_material(kiln_gpu_scene *model, uint32_t index)
{
    const kiln_scene *scene = model->scene;
    const kiln_shading *shading = kiln_shading_of(scene, index);
    render_material *out = &model->materials[index];
    out->is_single_sided =
        kiln_is_single_sided(scene, index < scene->material_count ? index : KILN_NONE);
    if (shading && !kiln_render_upload_shading(model, shading, out)) {
        return false;
    }
    if (!shading && index < scene->material_count &&
        !upload_maps(model, &scene->materials[index], out)) {
        return false;
    }
    return !kiln_runtime_of(scene) || !out->has_broken_texture ||
           kiln_render_use_error_texture(model, out);
}

/* glTF defines the material of a primitive that has none. Other formats get a light grey. */
static kiln_material default_material(const kiln_scene *scene)
{
    kiln_material material = kiln_material_default();
    if (!kiln_runtime_of(scene) && kiln_is_single_sided(scene, KILN_NONE)) {
        material.metallic = 1;
        return material;
    }
    material.base_color[0] = material.base_color[1] = material.base_color[2] = 0.6F;
    material.roughness = 0.6F;
    return material;
}

static bool upload_gradient(kiln_gpu_scene *model, const kiln_environment *sky)
{
    bool is_new = false;
    render_asset *asset = kiln_render_asset(
        model, KILN_TEXTURE_ASSET, kiln_hash(sky->sky_colors, sizeof sky->sky_colors), &is_new);
    if (!asset) {
        return false;
    }
    model->sky_light = &asset->texture.light;
    return !is_new || kiln_render_upload_gradient(model->renderer->ctx, sky, &asset->texture.light);
}

static bool upload_sky(kiln_gpu_scene *model, const kiln_environment *sky)
{
    if (sky->sky != KILN_PANORAMA_SKY) {
        return sky->sky == KILN_NO_SKY || upload_gradient(model, sky);
    }
    model->sky = kiln_render_texture(model, sky->sky_image, AS_DATA);
    if (!model->sky || model->sky->is_broken) {
        return model->sky != NULL;
    }
    const render_texture *light = kiln_render_texture(model, sky->sky_image, AS_LIGHT);
    model->sky_light = light ? &light->light : NULL;
    return light != NULL;
}

bool kiln_render_upload_materials(kiln_gpu_scene *model)
{
    const kiln_scene *scene = model->scene;
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    if (kiln_texture_slot_count > RENDER_MAX_SLOTS ||
        kiln_material_factor_count > RENDER_MAX_FACTORS) {
        return kiln_fail(model->renderer->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file("meshkiln"),
                         "the material tables have more rows than render/variant.h allows");
    }
    model->is_used = kiln_render_used_materials(&model->arena, scene);
    model->default_material = default_material(scene);
    model->textures = kiln_alloc_zeroed(&model->arena, scene->image_count, sizeof *model->textures);
    model->materials = kiln_alloc_zeroed(&model->arena, (size_t)scene->material_count + 1,
                                         sizeof *model->materials);
    bool ok = model->is_used && model->textures && model->materials;
    for (uint32_t i = 0; ok && i <= scene->material_count; i++) {
        ok = !model->is_used[i] || upload_material(model, i);
    }
    if (!ok || (runtime && !upload_sky(model, &runtime->environment))) {
        return false;
    }
    return kiln_render_check(model->renderer, "hold a texture");
}

bool kiln_gpu_scene_uses_material(const kiln_gpu_scene *model, uint32_t material)
{
    return model->is_used[material];
}
