#include "scene/references.h"

#include "scene/material_table.h"
#include "scene/preserved.h"
#include "scene/runtime_copy.h"

#include <string.h>

static void visit_node(kiln_node *node, const kiln_visitor *visitor)
{
    kiln_visit_index(visitor, KILN_ELEMENT_NODE, &node->parent);
    kiln_visit_index(visitor, KILN_ELEMENT_MESH, &node->mesh);
    kiln_visit_index(visitor, KILN_ELEMENT_SKIN, &node->skin);
    kiln_visit_index(visitor, KILN_ELEMENT_CAMERA, &node->camera);
    kiln_visit_index(visitor, KILN_ELEMENT_LIGHT, &node->light);
}

static void visit_mesh(kiln_mesh *mesh, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; mesh->primitives && i < mesh->primitive_count; i++) {
        kiln_primitive *primitive = &mesh->primitives[i];
        kiln_visit_index(visitor, KILN_ELEMENT_MATERIAL, &primitive->material);
        for (uint32_t k = 0; k < primitive->variant_count; k++) {
            kiln_visit_index(visitor, KILN_ELEMENT_VARIANT, &primitive->variants[k].variant);
            kiln_visit_index(visitor, KILN_ELEMENT_MATERIAL, &primitive->variants[k].material);
        }
    }
}

static void visit_skin(kiln_skin *skin, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &skin->joints[i]);
    }
}

static void visit_material(kiln_material *material, const kiln_visitor *visitor)
{
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_texture *texture = (kiln_texture *)kiln_texture_of(material, slot);
        kiln_visit_index(visitor, KILN_ELEMENT_IMAGE, &texture->image);
    }
}

static void visit_pointer_tracks(kiln_clip *clip, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        kiln_pointer_track *track = &clip->pointer_tracks[i];
        if ((unsigned)track->kind < KILN_ELEMENT_KIND_COUNT) {
            kiln_visit_index(visitor, track->kind, &track->index);
        }
    }
}

static void visit_clip(kiln_clip *clip, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &clip->tracks[i].node);
    }
    visit_pointer_tracks(clip, visitor);
}

static void visit_subscene(kiln_subscene *subscene, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; !visitor->skips_weak && i < subscene->node_count; i++) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &subscene->nodes[i]);
    }
}

static void visit_preserved(void *user, kiln_metadata *metadata)
{
    const kiln_visitor *visitor = user;
    for (kiln_preserved *block = metadata->preserved; block; block = block->next) {
        if (visitor->stamp) {
            if (block->stamp == visitor->stamp) {
                continue;
            }
            block->stamp = visitor->stamp;
        }
        for (uint32_t i = 0; i < block->ref_count; i++) {
            if (block->refs[i].pins || !visitor->skips_weak) {
                kiln_visit_index(visitor, block->refs[i].kind, &block->refs[i].index);
            }
        }
    }
}

void kiln_visit_element(kiln_element_kind kind, void *element, const kiln_visitor *visitor)
{
    kiln_visit_metadata(kind, element, visit_preserved, (void *)visitor);
    switch (kind) {
    case KILN_ELEMENT_NODE:
        visit_node(element, visitor);
        break;
    case KILN_ELEMENT_MESH:
        visit_mesh(element, visitor);
        break;
    case KILN_ELEMENT_SKIN:
        visit_skin(element, visitor);
        break;
    case KILN_ELEMENT_MATERIAL:
        visit_material(element, visitor);
        break;
    case KILN_ELEMENT_CLIP:
        visit_clip(element, visitor);
        break;
    case KILN_ELEMENT_SUBSCENE:
        visit_subscene(element, visitor);
        break;
    default:
        break;
    }
}

void kiln_visit_scene(kiln_scene *scene, const kiln_visitor *visitor)
{
    visit_preserved((void *)visitor, &scene->metadata);
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            kiln_visit_element(kind, kiln_element_at(scene, kind, i), visitor);
        }
    }
    kiln_visit_runtime(kiln_runtime_of(scene), visitor);
}

kiln_remap kiln_remap_after(const kiln_scene *scene)
{
    kiln_remap remap = {0};
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        remap.offsets[kind] = kiln_element_count(scene, kind);
    }
    return remap;
}

uint32_t kiln_remapped(const kiln_remap *remap, kiln_element_kind kind, uint32_t index)
{
    if (index == KILN_NONE) {
        return KILN_NONE;
    }
    return remap->tables[kind] ? remap->tables[kind][index] : index + remap->offsets[kind];
}

static void remap_index(void *remap, kiln_element_kind target, uint32_t *index)
{
    *index = kiln_remapped(remap, target, *index);
}

/* Removes the items of a list whose index at `offset` is KILN_NONE. */
static void remove_orphans(void *items, uint32_t *count, size_t size, size_t offset)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++) {
        const char *item = (char *)items + i * size;
        uint32_t index = 0;
        memcpy(&index, item + offset, sizeof index);
        if (index != KILN_NONE) {
            memmove((char *)items + kept++ * size, item, size);
        }
    }
    *count = kept;
}

#define REMOVE_ORPHANS(items, count, type, field)                                                  \
    remove_orphans(items, &(count), sizeof(type), offsetof(type, field))

static void remove_orphans_of(kiln_element_kind kind, void *element)
{
    if (kind == KILN_ELEMENT_CLIP) {
        kiln_clip *clip = element;
        REMOVE_ORPHANS(clip->tracks, clip->track_count, kiln_track, node);
        REMOVE_ORPHANS(clip->pointer_tracks, clip->pointer_track_count, kiln_pointer_track, index);
    } else if (kind == KILN_ELEMENT_SUBSCENE) {
        kiln_subscene *subscene = element;
        remove_orphans(subscene->nodes, &subscene->node_count, sizeof *subscene->nodes, 0);
    } else if (kind == KILN_ELEMENT_MESH) {
        kiln_mesh *mesh = element;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            kiln_primitive *each = &mesh->primitives[i];
            REMOVE_ORPHANS(each->variants, each->variant_count, kiln_variant_mapping, variant);
            REMOVE_ORPHANS(each->variants, each->variant_count, kiln_variant_mapping, material);
        }
    }
}

static kiln_visitor remapping_visitor(const kiln_remap *remap)
{
    static atomic_size_t stamps;
    return (kiln_visitor){.visit = remap_index, .user = (void *)remap, .stamp = ++stamps};
}

void kiln_remap_element(kiln_element_kind kind, void *element, const kiln_remap *remap)
{
    kiln_visitor visitor = remapping_visitor(remap);
    kiln_visit_element(kind, element, &visitor);
    remove_orphans_of(kind, element);
}

void kiln_remap_scene(kiln_scene *scene, const kiln_remap *remap)
{
    kiln_visitor visitor = remapping_visitor(remap);
    kiln_visit_scene(scene, &visitor);
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            remove_orphans_of(kind, kiln_element_at(scene, kind, i));
        }
    }
}

bool kiln_move_elements(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind,
                        const uint32_t *places)
{
    uint32_t count = kiln_element_count(scene, kind);
    uint32_t unmoved = 0;
    while (unmoved < count && places[unmoved] == unmoved) {
        unmoved++;
    }
    if (unmoved == count) {
        return true;
    }
    size_t size = kiln_element_size(kind);
    void *old = kiln_duplicate(&ctx->scratch, kiln_element_at(scene, kind, 0), count, size);
    if (!old || !kiln_move_runtime_lists(scene, kind, places)) {
        return false;
    }
    kiln_permute_elements(scene, kind, old, places);
    kiln_release(&ctx->scratch, old, count * size);
    kiln_remap remap = {0};
    remap.tables[kind] = places;
    kiln_remap_scene(scene, &remap);
    return true;
}

typedef struct use_marks {
    kiln_element_kind kind;
    bool *used;
} use_marks;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is kiln_visitor's */
static void mark_used(void *user, kiln_element_kind target, uint32_t *index)
{
    const use_marks *marks = user;
    if (target == marks->kind) {
        marks->used[*index] = true;
    }
}

bool *kiln_find_used(kiln_arena *arena, kiln_scene *scene, kiln_element_kind kind)
{
    use_marks marks = {kind,
                       kiln_alloc_zeroed(arena, kiln_element_count(scene, kind), sizeof(bool))};
    if (marks.used) {
        kiln_visit_scene(scene,
                         &(kiln_visitor){.visit = mark_used, .user = &marks, .skips_weak = true});
    }
    return marks.used;
}

bool *kiln_find_pinned(kiln_arena *arena, kiln_scene *scene, kiln_element_kind kind)
{
    use_marks marks = {kind,
                       kiln_alloc_zeroed(arena, kiln_element_count(scene, kind), sizeof(bool))};
    if (!marks.used) {
        return NULL;
    }
    kiln_visitor visitor = {.visit = mark_used, .user = &marks, .skips_weak = true};
    visit_preserved(&visitor, &scene->metadata);
    for (kiln_element_kind owner = 0; owner < KILN_ELEMENT_KIND_COUNT; owner++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, owner); i < count; i++) {
            kiln_visit_metadata(owner, kiln_element_at(scene, owner, i), visit_preserved, &visitor);
        }
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        visit_pointer_tracks(&scene->clips[i], &visitor);
    }
    return marks.used;
}

bool kiln_compact(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind, const bool *kept)
{
    uint32_t count = kiln_element_count(scene, kind);
    uint32_t *places = kiln_alloc(&ctx->scratch, count, sizeof *places);
    if (!places) {
        return false;
    }
    for (uint32_t i = 0, next = 0; i < count; i++) {
        places[i] = kept[i] ? next++ : KILN_NONE;
    }
    return kiln_move_elements(ctx, scene, kind, places);
}

bool kiln_remove_unused(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind)
{
    const bool *used = kiln_find_used(&ctx->scratch, scene, kind);
    return used && kiln_compact(ctx, scene, kind, used);
}
