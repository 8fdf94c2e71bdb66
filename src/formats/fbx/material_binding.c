/* Binds materials to primitives. One FBX material becomes several scene materials if the meshes
 * that use it differ in textures or UV sets. */
#include "formats/fbx/geometry.h"
#include "scene/material.h"
#include "scene/store.h"

/* The layer element that selects each map's texture. */
static const char *const TEXTURE_LAYERS[KILN_MAP_COUNT] = {
    [KILN_MAP_BASE_COLOR] = "LayerElementTexture",
    [KILN_MAP_OPACITY] = "LayerElementTransparentTextures",
    [KILN_MAP_METALLIC] = "",
    [KILN_MAP_ROUGHNESS] = "",
    [KILN_MAP_NORMAL] = "LayerElementNormalMapTextures",
    [KILN_MAP_BUMP] = "LayerElementBumpTextures",
    [KILN_MAP_OCCLUSION] = "",
    [KILN_MAP_EMISSIVE] = "LayerElementEmissiveTextures",
    [KILN_MAP_SPECULAR] = "LayerElementSpecularTextures",
};

bool kiln_fbx_list_material_slots(kiln_arena *arena, const fbx_object *model,
                                  fbx_material_slots *out)
{
    bool ok = true;
    for (size_t i = 0; ok && i < model->sources.count; i++) {
        fbx_object *source = model->sources.items[i].object;
        if (kiln_fbx_is(source, "Material", NULL)) {
            ok = KILN_APPEND(arena, &out->materials, source);
        } else if (kiln_fbx_is_texture(source)) {
            ok = KILN_APPEND(arena, &out->textures, source);
        }
    }
    return ok;
}

/* Before version 7, textures are connected to the model, and a layer gives each face one. */
static bool add_textures_of_face(fbx_reader *fbx, const fbx_geometry *geometry, size_t face,
                                 const fbx_material_slots *slots, fbx_material *bound)
{
    for (size_t i = 0; slots->textures.count && i < KILN_MAP_COUNT; i++) {
        const fbx_record *layer =
            bound->textures[i] ? NULL : kiln_fbx_child(geometry->object->record, TEXTURE_LAYERS[i]);
        fbx_array ids;
        if (!kiln_fbx_array(&fbx->tree, layer, "TextureId", FBX_INTEGERS, &ids)) {
            return false;
        }
        uint32_t id =
            ids.count ? ((const uint32_t *)ids.values)[face < ids.count ? face : 0] : KILN_NONE;
        if (id < slots->textures.count) {
            bound->textures[i] = slots->textures.items[id];
        }
    }
    return true;
}

static bool attach_maps(fbx_reader *fbx, const fbx_geometry *geometry, fbx_material *bound)
{
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        const fbx_texture *texture =
            bound->textures[i] ? kiln_fbx_texture(fbx, bound->textures[i]) : NULL;
        if (bound->textures[i] && !texture) {
            return false;
        }
        kiln_texture *map = &bound->factors.maps[i];
        *map = texture ? texture->map : *map;
        for (uint32_t set = KILN_MAX_UV_SETS; texture && texture->uv_name.size && set-- > 0;) {
            map->uv_set =
                kiln_span_equal(geometry->uv_names[set], texture->uv_name) ? set : map->uv_set;
        }
    }
    return true;
}

bool kiln_fbx_material(fbx_reader *fbx, const fbx_geometry *geometry,
                       const fbx_primitive *primitive, const fbx_material_slots *slots,
                       uint32_t *material)
{
    size_t slot = primitive->material_slot < slots->materials.count ? primitive->material_slot : 0;
    fbx_object *object = slots->materials.count ? slots->materials.items[slot] : NULL;
    const fbx_material plain = {
        .factors = kiln_material_default(), .base_factor = 1, .emission = 1};
    const fbx_material *given = object ? kiln_fbx_read_material(fbx, object) : &plain;
    fbx_material bound = given ? *given : plain;
    *material = KILN_NONE;
    if (!given || !add_textures_of_face(fbx, geometry, primitive->first_face, slots, &bound) ||
        !attach_maps(fbx, geometry, &bound)) {
        return false;
    }
    if (!object && !bound.textures[KILN_MAP_BASE_COLOR]) {
        return true;
    }
    uintptr_t key[1 + 2 * KILN_MAP_COUNT] = {(uintptr_t)object};
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        key[1 + 2 * i] = (uintptr_t)bound.textures[i];
        key[2 + 2 * i] = bound.factors.maps[i].uv_set;
    }
    uint32_t *index = kiln_table_at_copy(fbx->scratch, &fbx->material_cache, KILN_KEY_OF(key));
    if (index && *index == KILN_NONE) {
        kiln_fbx_replace_factors(fbx->scene, &bound);
        bound.factors.name = kiln_fbx_name(fbx, object ? object->name : kiln_span_of(""));
        *index = bound.factors.name ? kiln_copy_material(fbx->scene, &bound.factors) : KILN_NONE;
    }
    *material = index ? *index : KILN_NONE;
    return *material != KILN_NONE;
}
