#include "scene/references.h"

#include "scene/material_table.h"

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
        kiln_visit_index(visitor, KILN_ELEMENT_MATERIAL, &mesh->primitives[i].material);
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
        kiln_visit_index(visitor, KILN_ELEMENT_IMAGE, &kiln_texture_in(material, slot)->image);
    }
}

static void visit_clip(kiln_clip *clip, const kiln_visitor *visitor)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &clip->tracks[i].node);
    }
}

void kiln_visit_element(kiln_element_kind kind, void *element, const kiln_visitor *visitor)
{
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
    default:
        break;
    }
}

void kiln_visit_scene(kiln_scene *scene, const kiln_visitor *visitor)
{
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            kiln_visit_element(kind, kiln_element_at(scene, kind, i), visitor);
        }
    }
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

static void remove_orphaned_tracks(kiln_clip *clip)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        if (clip->tracks[i].node != KILN_NONE) {
            clip->tracks[kept++] = clip->tracks[i];
        }
    }
    clip->track_count = kept;
}

void kiln_remap_element(kiln_element_kind kind, void *element, const kiln_remap *remap)
{
    kiln_visit_element(kind, element, &(kiln_visitor){remap_index, (void *)remap});
    if (kind == KILN_ELEMENT_CLIP) {
        remove_orphaned_tracks(element);
    }
}

void kiln_remap_scene(kiln_scene *scene, const kiln_remap *remap)
{
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            kiln_remap_element(kind, kiln_element_at(scene, kind, i), remap);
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
    if (!kiln_permute_elements(&ctx->scratch, scene, kind, places)) {
        return false;
    }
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
        kiln_visit_scene(scene, &(kiln_visitor){mark_used, &marks});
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
