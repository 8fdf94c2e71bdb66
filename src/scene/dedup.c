#include "scene/dedup.h"

#include "base/buffer.h"
#include "base/table.h"

#define PUT(key, value) kiln_put_bytes(key, &(value), sizeof(value))

/* One of the scene's arrays, and every index that refers to it. */
typedef struct collection {
    void *items;
    uint32_t *count;
    size_t size;
    void (*describe)(kiln_buffer *key, const void *item); /* equal keys mean equal items */
    KILN_LIST(uint32_t *) references;
} collection;

static void put_array(kiln_buffer *key, const void *items, size_t count, size_t size)
{
    size_t bytes = items ? count * size : 0;
    PUT(key, bytes);
    if (bytes) {
        kiln_put_bytes(key, items, bytes);
    }
}

static void describe_image(kiln_buffer *key, const void *item)
{
    const kiln_image *image = item;
    put_array(key, image->data, image->size, 1);
    kiln_put_text(key, image->data ? "" : image->name);
}

static void describe_material(kiln_buffer *key, const void *item)
{
    /* The ranges leave out padding. */
    const kiln_material *material = item;
    kiln_put_bytes(key, (const char *)item + offsetof(kiln_material, base_color),
                   offsetof(kiln_material, unlit) + sizeof(bool) -
                       offsetof(kiln_material, base_color));
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        kiln_put_bytes(key, &material->maps[i], offsetof(kiln_texture, inverted) + sizeof(bool));
    }
    kiln_put_text(key, material->name);
}

static void describe_mesh(kiln_buffer *key, const void *item)
{
    const kiln_mesh *mesh = item;
    size_t count = mesh->vertex_count;
    put_array(key, mesh->positions, count, sizeof(float[3]));
    put_array(key, mesh->normals, count, sizeof(float[3]));
    put_array(key, mesh->tangents, count, sizeof(float[4]));
    put_array(key, mesh->colors, count, sizeof(float[4]));
    put_array(key, mesh->joints, count, mesh->influence_count * sizeof *mesh->joints);
    put_array(key, mesh->weights, count, mesh->influence_count * sizeof *mesh->weights);
    put_array(key, mesh->indices, mesh->index_count, sizeof *mesh->indices);
    put_array(key, mesh->primitives, mesh->primitive_count, sizeof *mesh->primitives);
    PUT(key, mesh->uv_set_count);
    for (uint32_t i = 0; i < mesh->uv_set_count; i++) {
        put_array(key, mesh->uvs[i], count, sizeof(float[2]));
    }
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const kiln_morph *morph = &mesh->morphs[i];
        put_array(key, morph->name, strlen(morph->name), 1);
        PUT(key, morph->weight);
        put_array(key, morph->position_deltas, count, sizeof(float[3]));
        put_array(key, morph->normal_deltas, count, sizeof(float[3]));
    }
}

static bool refer(kiln_context *ctx, collection *to, uint32_t *index)
{
    return *index == KILN_NONE || KILN_APPEND(&ctx->scratch, &to->references, index);
}

/* `places` is 0 for the items that are used, and becomes their new index. */
static bool find_places(kiln_arena *arena, const collection *all, uint32_t *places)
{
    kiln_table known = {0};
    kiln_buffer key = {.arena = arena};
    uint32_t next = 0;
    for (uint32_t i = 0; *all->count > 1 && i < *all->count; i++) {
        if (places[i] != KILN_NONE) {
            key.bytes.count = 0;
            all->describe(&key, (const char *)all->items + i * all->size);
            uint32_t *place =
                key.failed ? NULL : kiln_table_at_copy(arena, &known, kiln_buffer_span(&key));
            if (!place) {
                return false;
            }
            places[i] = *place = *place == KILN_NONE ? next++ : *place;
        }
    }
    return true;
}

static bool compact(kiln_context *ctx, collection *all)
{
    uint32_t *places = kiln_alloc(&ctx->scratch, *all->count, sizeof *places);
    if (!places) {
        return false;
    }
    memset(places, 0xFF, *all->count * sizeof *places);
    for (size_t i = 0; i < all->references.count; i++) {
        places[*all->references.items[i]] = 0;
    }
    kiln_arena keys = {.budget = ctx->scratch.budget};
    bool ok = find_places(&keys, all, places);
    kiln_arena_free(&keys);
    if (!ok) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *all->count; i++) {
        if (places[i] == kept) {
            memmove((char *)all->items + kept++ * all->size, (char *)all->items + i * all->size,
                    all->size);
        }
    }
    *all->count = kept;
    for (size_t i = 0; i < all->references.count; i++) {
        *all->references.items[i] = places[*all->references.items[i]];
    }
    return true;
}

static bool compact_images(kiln_context *ctx, kiln_scene *scene)
{
    collection all = {
        scene->images, &scene->image_count, sizeof *scene->images, describe_image, {0}};
    bool ok = true;
    for (size_t i = 0; ok && i < (size_t)scene->material_count * KILN_MAP_COUNT; i++) {
        ok = refer(ctx, &all, &scene->materials[i / KILN_MAP_COUNT].maps[i % KILN_MAP_COUNT].image);
    }
    return ok && compact(ctx, &all);
}

static bool compact_materials(kiln_context *ctx, kiln_scene *scene)
{
    collection all = {
        scene->materials, &scene->material_count, sizeof *scene->materials, describe_material, {0}};
    bool ok = true;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        for (uint32_t i = 0; ok && i < scene->meshes[m].primitive_count; i++) {
            ok = refer(ctx, &all, &scene->meshes[m].primitives[i].material);
        }
    }
    return ok && compact(ctx, &all);
}

static bool compact_meshes(kiln_context *ctx, kiln_scene *scene)
{
    collection all = {scene->meshes, &scene->mesh_count, sizeof *scene->meshes, describe_mesh, {0}};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        ok = refer(ctx, &all, &scene->nodes[i].mesh);
    }
    return ok && compact(ctx, &all);
}

bool kiln_deduplicate(kiln_context *ctx, kiln_scene *scene)
{
    /* Equality spreads up from the images, and disuse spreads down from the meshes. */
    return compact_images(ctx, scene) && compact_materials(ctx, scene) &&
           compact_meshes(ctx, scene) && compact_materials(ctx, scene) &&
           compact_images(ctx, scene);
}
