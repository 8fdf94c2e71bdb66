/* Binds materials to primitives. One FBX material becomes several scene materials if the meshes
 * that use it differ in textures or UV sets. */
#include "formats/fbx/materials.h"
#include "scene/material.h"
#include "scene/store.h"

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

/* The map of a layer such as "LayerElementBumpTextures", or FBX_MAP_COUNT. Some names have an
 * underscore before "Textures". */
static size_t map_of_layer(const fbx_reader *fbx, kiln_span name)
{
    static const char prefix[] = "LayerElement";
    const char *end = kiln_span_starts(name, prefix) ? kiln_span_find(name, "Texture") : NULL;
    if (!end) {
        return FBX_MAP_COUNT;
    }
    kiln_span property = kiln_span_between(name.data + strlen(prefix), end - (end[-1] == '_'));
    return property.size ? kiln_fbx_classic_map(fbx, property) : KILN_MAP_BASE_COLOR;
}

/* Before version 7, textures are connected to the model, and a layer gives each face one. */
static bool add_textures_of_face(fbx_reader *fbx, const fbx_geometry *geometry, size_t face,
                                 const fbx_material_slots *slots, fbx_material *bound)
{
    const fbx_record *layer = slots->textures.count ? geometry->object->record->first_child : NULL;
    for (; layer; layer = layer->next) {
        size_t map = map_of_layer(fbx, layer->name);
        bool is_wanted = map < FBX_MAP_COUNT && !bound->textures[map];
        fbx_array ids;
        if (!kiln_fbx_count_visits(fbx, geometry->object, 1) ||
            !kiln_fbx_array(&fbx->tree, is_wanted ? layer : NULL, "TextureId", FBX_INTEGERS,
                            &ids)) {
            return false;
        }
        uint32_t id =
            ids.count ? ((const uint32_t *)ids.values)[face < ids.count ? face : 0] : KILN_NONE;
        if (id < slots->textures.count) {
            bound->textures[map] = slots->textures.items[id];
        }
    }
    return true;
}

/* What tells apart the scene materials of one FBX material. */
typedef struct material_key {
    uintptr_t object;
    uintptr_t textures[FBX_MAP_COUNT];
    uintptr_t uv_sets[FBX_MAP_COUNT];
} material_key;

static bool fill_key(fbx_reader *fbx, const fbx_geometry *geometry, const fbx_material *bound,
                     material_key *key)
{
    for (size_t i = 0; i < FBX_MAP_COUNT; i++) {
        if (!bound->textures[i]) {
            continue;
        }
        const fbx_texture *texture = kiln_fbx_load_texture(fbx, bound->textures[i]);
        if (!texture) {
            return false;
        }
        key->textures[i] = (uintptr_t)bound->textures[i];
        for (uint32_t set = KILN_MAX_UV_SETS; texture->uv_name.size && set-- > 0;) {
            if (kiln_span_equal(geometry->uv_names[set], texture->uv_name)) {
                key->uv_sets[i] = set;
            }
        }
    }
    return true;
}

/* Returns the material's index, or KILN_NONE. `object` is NULL for textures with no material. */
static uint32_t add_material(fbx_reader *fbx, fbx_object *object, const fbx_material *bound,
                             const material_key *key)
{
    kiln_material material = kiln_material_default();
    for (size_t i = 0; i < FBX_MAP_COUNT; i++) {
        if (bound->textures[i]) {
            kiln_texture *map = kiln_fbx_map_in(&material, i);
            *map = ((const fbx_texture *)bound->textures[i]->cache)->map;
            map->uv_set = (uint32_t)key->uv_sets[i];
        }
    }
    if (!object) {
        kiln_reset_mapped_factors(fbx->scene, &material);
        material.alpha_mode = kiln_has_image(fbx->scene, &material, KILN_MAP_OPACITY)
                                  ? KILN_ALPHA_BLEND
                                  : KILN_ALPHA_OPAQUE;
        return kiln_copy_material(fbx->scene, &material);
    }
    kiln_fbx_read_factors(fbx, object, &material);
    material.name = kiln_fbx_name(fbx, object->name);
    uint32_t index = material.name ? kiln_copy_material(fbx->scene, &material) : KILN_NONE;
    bool ok = index != KILN_NONE &&
              kiln_fbx_charge(fbx, "the materials", sizeof material + object->name.size) &&
              kiln_fbx_read_extras(fbx, object, &fbx->scene->materials[index].metadata) &&
              kiln_fbx_note_element(fbx, object, KILN_ELEMENT_MATERIAL, index);
    return ok ? index : KILN_NONE;
}

bool kiln_fbx_material(fbx_reader *fbx, const fbx_geometry *geometry,
                       const fbx_primitive *primitive, const fbx_material_slots *slots,
                       uint32_t *material)
{
    size_t slot = primitive->material_slot < slots->materials.count ? primitive->material_slot : 0;
    fbx_object *object = slots->materials.count ? slots->materials.items[slot] : NULL;
    const fbx_material *chosen = object ? kiln_fbx_choose_maps(fbx, object) : &(fbx_material){0};
    *material = KILN_NONE;
    if (!chosen) {
        return false;
    }
    fbx_material bound = *chosen;
    material_key key = {.object = (uintptr_t)object};
    if (!add_textures_of_face(fbx, geometry, primitive->first_face, slots, &bound) ||
        !fill_key(fbx, geometry, &bound, &key)) {
        return false;
    }
    if (memcmp(&key, &(material_key){0}, sizeof key) == 0) {
        return true;
    }
    uint32_t *index = kiln_table_at_copy(fbx->scratch, &fbx->material_cache, KILN_KEY_OF(key));
    if (!index) {
        return false;
    }
    if (*index == KILN_NONE) {
        *index = add_material(fbx, object, &bound, &key);
    }
    *material = *index;
    return *material != KILN_NONE;
}

static const fbx_object *model_or_attribute_using(const fbx_object *texture)
{
    const fbx_object *found = NULL;
    for (size_t i = 0; i < texture->destinations.count; i++) {
        const fbx_object *user = texture->destinations.items[i].object;
        if (kiln_fbx_is(user, "Material", NULL)) { /* which has had its own warnings */
            return NULL;
        }
        found = kiln_is_among(user->record->name, "Model NodeAttribute") ? user : found;
    }
    return found;
}

bool kiln_fbx_warn_of_unbound_textures(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->objects.count; i++) {
        fbx_object *object = fbx->objects.items[i];
        const fbx_object *user =
            kiln_fbx_is_texture(object) ? model_or_attribute_using(object) : NULL;
        if (!user) {
            continue;
        }
        const fbx_texture *texture = kiln_fbx_texture(fbx, object);
        if (!texture) {
            return false;
        }
        if (texture->path.size && kiln_table_get(&fbx->used_files, texture->path) == KILN_NONE) {
            kiln_warn(
                fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, object),
                "the texture \"%.*s\" of \"%.*s\" fills no map of a material, and is left out",
                KILN_SHOW(kiln_path_file_name(texture->path)), KILN_SHOW(user->name));
        }
    }
    return true;
}
