#include "scene/dedup.h"

#include "base/buffer.h"
#include "base/table.h"
#include "scene/attributes.h"
#include "scene/material_table.h"
#include "scene/preserved.h"
#include "scene/references.h"

/* Structs are put field by field, because their padding may differ. */
#define PUT(key, value) kiln_put_bytes(key, &(value), sizeof(value))

/* Writes a key that is equal only for equal elements. */
typedef void key_writer(kiln_buffer *key, const void *element);

static void put_array(kiln_buffer *key, const void *items, size_t count, size_t size)
{
    size_t bytes = items ? count * size : 0;
    PUT(key, bytes);
    if (bytes) {
        kiln_put_bytes(key, items, bytes);
    }
}

static void put_string(kiln_buffer *key, const char *text)
{
    put_array(key, text, text ? strlen(text) : 0, 1);
}

static void put_metadata(kiln_buffer *key, const kiln_metadata *metadata)
{
    put_string(key, metadata->extras);
    for (const kiln_preserved *block = metadata->preserved; block; block = block->next) {
        kiln_put_char(key, 1);
        put_array(key, block->data, block->size, 1);
        PUT(key, block->changes);
        PUT(key, block->ref_count);
        for (uint32_t i = 0; i < block->ref_count; i++) {
            PUT(key, block->refs[i].kind);
            PUT(key, block->refs[i].index);
        }
    }
    kiln_put_char(key, 0);
}

static void put_image(kiln_buffer *key, const void *element)
{
    const kiln_image *image = element;
    put_array(key, image->data, image->size, 1);
    put_string(key, image->data ? "" : image->name);
}

static void put_texture(kiln_buffer *key, const kiln_texture *texture)
{
    PUT(key, texture->image);
    PUT(key, texture->uv_set);
    PUT(key, texture->wrap);
    PUT(key, texture->offset);
    PUT(key, texture->scale);
    PUT(key, texture->rotation);
    PUT(key, texture->strength);
    PUT(key, texture->channel);
    PUT(key, texture->pixelated);
    PUT(key, texture->inverted);
    PUT(key, texture->min_filter);
    put_metadata(key, &texture->metadata);
}

void kiln_put_material_key(kiln_buffer *key, const kiln_material *material)
{
    put_string(key, material->name);
    PUT(key, material->alpha_mode);
    PUT(key, material->double_sided);
    PUT(key, material->unlit);
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        kiln_put_bytes(key, kiln_factor_of(material, i),
                       kiln_material_factors[i].width * sizeof(float));
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        put_texture(key, kiln_texture_of(material, i));
    }
}

static void put_material(kiln_buffer *key, const void *material)
{
    kiln_put_material_key(key, material);
}

static void put_primitive(kiln_buffer *key, const kiln_primitive *primitive)
{
    PUT(key, primitive->topology);
    PUT(key, primitive->material);
    PUT(key, primitive->first_index);
    PUT(key, primitive->index_count);
    PUT(key, primitive->missing_streams);
    put_array(key, primitive->variants, primitive->variant_count, sizeof *primitive->variants);
    put_metadata(key, &primitive->metadata);
}

static void put_attribute(kiln_buffer *key, const kiln_attribute *attribute)
{
    put_string(key, attribute->name);
    PUT(key, attribute->morph);
    PUT(key, attribute->component_type);
    PUT(key, attribute->normalized);
}

static void put_mesh(kiln_buffer *key, const void *element)
{
    const kiln_mesh *mesh = element;
    put_array(key, mesh->indices, mesh->index_count, sizeof *mesh->indices);
    PUT(key, mesh->primitive_count);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        put_primitive(key, &mesh->primitives[i]);
    }
    PUT(key, mesh->attribute_count);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        put_attribute(key, &mesh->attributes[i]);
    }
    PUT(key, mesh->morph_count);
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        put_string(key, mesh->morphs[i].name);
        PUT(key, mesh->morphs[i].weight);
    }
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        PUT(key, stream.kind);
        PUT(key, stream.set);
        put_array(key, stream.data, stream.count, stream.size);
        put_array(key, stream.vertices, stream.count, sizeof *stream.vertices);
    }
}

/* Gives each used element the place of the first that equals it, and the others KILN_NONE. */
static uint32_t *find_places(kiln_arena *arena, kiln_scene *scene, kiln_element_kind kind,
                             key_writer *put)
{
    uint32_t count = kiln_element_count(scene, kind);
    const bool *used = kiln_find_used(arena, scene, kind);
    uint32_t *places = kiln_alloc(arena, count, sizeof *places);
    const bool *pinned = kiln_find_pinned(arena, scene, kind);
    if (!used || !places || !pinned) {
        return NULL;
    }
    kiln_table known = {0};
    kiln_buffer key = {.arena = arena};
    for (uint32_t i = 0, next = 0; i < count; i++) {
        if (!used[i] || pinned[i] || count == 1) {
            places[i] = used[i] ? next++ : KILN_NONE;
            continue;
        }
        key.bytes.count = 0;
        void *element = kiln_element_at(scene, kind, i);
        put_metadata(&key, kiln_metadata_of(kind, element));
        put(&key, element);
        uint32_t *place =
            key.failed ? NULL : kiln_table_at_copy(arena, &known, kiln_buffer_span(&key));
        if (!place) {
            return NULL;
        }
        if (*place == KILN_NONE) {
            *place = next++;
        }
        places[i] = *place;
    }
    return places;
}

static bool deduplicate(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind,
                        key_writer *put)
{
    kiln_arena arena = {.budget = ctx->scratch.budget};
    const uint32_t *places = find_places(&arena, scene, kind, put);
    bool ok = places && kiln_move_elements(ctx, scene, kind, places);
    kiln_arena_free(&arena);
    return ok;
}

bool kiln_deduplicate(kiln_context *ctx, kiln_scene *scene)
{
    /* Merging images can make materials equal, and merging materials can make meshes equal.
     * Removing a mesh can then leave a material unused, and so an image. */
    return deduplicate(ctx, scene, KILN_ELEMENT_IMAGE, put_image) &&
           deduplicate(ctx, scene, KILN_ELEMENT_MATERIAL, put_material) &&
           deduplicate(ctx, scene, KILN_ELEMENT_MESH, put_mesh) &&
           kiln_remove_unused(ctx, scene, KILN_ELEMENT_MATERIAL) &&
           kiln_remove_unused(ctx, scene, KILN_ELEMENT_IMAGE);
}
