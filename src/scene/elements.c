#include "scene/elements.h"

#include "scene/store.h"

#include <string.h>

typedef struct array_desc {
    const char *noun;
    size_t items_offset;
    size_t count_offset;
    size_t size;
    size_t metadata_offset;
} array_desc;

#define ARRAY(noun, items)                                                                         \
#noun, offsetof(kiln_scene, items), offsetof(kiln_scene, noun##_count), sizeof(kiln_##noun),   \
        offsetof(kiln_##noun, metadata)

static const array_desc ARRAYS[KILN_ELEMENT_KIND_COUNT] = {
    [KILN_ELEMENT_NODE] = {ARRAY(node, nodes)},
    [KILN_ELEMENT_MESH] = {ARRAY(mesh, meshes)},
    [KILN_ELEMENT_SKIN] = {ARRAY(skin, skins)},
    [KILN_ELEMENT_MATERIAL] = {ARRAY(material, materials)},
    [KILN_ELEMENT_IMAGE] = {ARRAY(image, images)},
    [KILN_ELEMENT_CAMERA] = {ARRAY(camera, cameras)},
    [KILN_ELEMENT_LIGHT] = {ARRAY(light, lights)},
    [KILN_ELEMENT_CLIP] = {ARRAY(clip, clips)},
    [KILN_ELEMENT_VARIANT] = {ARRAY(variant, variants)},
    [KILN_ELEMENT_SUBSCENE] = {ARRAY(subscene, subscenes)},
};

static uint32_t *count_in(kiln_scene *scene, kiln_element_kind kind)
{
    return (void *)((char *)scene + ARRAYS[kind].count_offset);
}

const char *kiln_element_noun(kiln_element_kind kind)
{
    return ARRAYS[kind].noun;
}

size_t kiln_element_size(kiln_element_kind kind)
{
    return ARRAYS[kind].size;
}

uint32_t kiln_element_count(const kiln_scene *scene, kiln_element_kind kind)
{
    return *(const uint32_t *)(const void *)((const char *)scene + ARRAYS[kind].count_offset);
}

void *kiln_element_at(const kiln_scene *scene, kiln_element_kind kind, uint32_t index)
{
    char *items = NULL;
    memcpy(&items, (const char *)scene + ARRAYS[kind].items_offset, sizeof items);
    return items + index * ARRAYS[kind].size;
}

const char *kiln_element_name(const kiln_scene *scene, kiln_element_kind kind, uint32_t index)
{
    return *(const char **)kiln_element_at(scene, kind, index);
}

kiln_metadata *kiln_metadata_of(kiln_element_kind kind, void *element)
{
    return (void *)((char *)element + ARRAYS[kind].metadata_offset);
}

bool kiln_reserve_elements(kiln_scene *scene, kiln_element_kind kind, size_t more)
{
    kiln_scene_store *store = scene->store;
    size_t needed = kiln_element_count(scene, kind) + more;
    if (needed >= KILN_NONE) {
        return false;
    }
    if (kind == KILN_ELEMENT_CLIP) {
        store->track_capacities.count = scene->clip_count;
        if (!KILN_RESERVE(&store->arena, &store->track_capacities, more)) {
            return false;
        }
    }
    return kiln_grow(&store->arena, (char *)scene + ARRAYS[kind].items_offset,
                     &store->capacity.elements[kind], needed, ARRAYS[kind].size);
}

uint32_t kiln_push_element(kiln_scene *scene, kiln_element_kind kind, const void *element)
{
    if (!kiln_reserve_elements(scene, kind, 1)) {
        return KILN_NONE;
    }
    uint32_t index = (*count_in(scene, kind))++;
    memcpy(kiln_element_at(scene, kind, index), element, ARRAYS[kind].size);
    if (kind == KILN_ELEMENT_CLIP) {
        scene->store->track_capacities.items[index] = scene->clips[index].track_count;
        scene->store->track_capacities.count = scene->clip_count;
    }
    return index;
}

void kiln_permute_elements(kiln_scene *scene, kiln_element_kind kind, const void *old,
                           const uint32_t *places)
{
    uint32_t count = kiln_element_count(scene, kind);
    size_t size = ARRAYS[kind].size;
    uint32_t new_count = 0;
    /* Going backwards lets the first of the elements that share a place be written last. */
    for (uint32_t i = count; i-- > 0;) {
        if (places[i] != KILN_NONE) {
            memcpy(kiln_element_at(scene, kind, places[i]), (const char *)old + i * size, size);
            new_count = places[i] < new_count ? new_count : places[i] + 1;
        }
    }
    *count_in(scene, kind) = new_count;
    for (uint32_t i = 0; kind == KILN_ELEMENT_CLIP && i < new_count; i++) {
        scene->store->track_capacities.items[i] = scene->clips[i].track_count;
    }
}
