#include "scene/preserved.h"

#include "scene/elements.h"
#include "scene/material_table.h"

static void visit_if_set(kiln_metadata *metadata, kiln_metadata_visitor *visit, void *user)
{
    if (metadata->extras || metadata->preserved) {
        visit(user, metadata);
    }
}

void kiln_visit_metadata(kiln_element_kind kind, void *element, kiln_metadata_visitor *visit,
                         void *user)
{
    visit_if_set(kiln_metadata_of(kind, element), visit, user);
    if (kind == KILN_ELEMENT_MESH) {
        kiln_mesh *mesh = element;
        for (uint32_t i = 0; mesh->primitives && i < mesh->primitive_count; i++) {
            visit_if_set(&mesh->primitives[i].metadata, visit, user);
        }
    } else if (kind == KILN_ELEMENT_MATERIAL) {
        for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
            visit_if_set((kiln_metadata *)&kiln_texture_of(element, slot)->metadata, visit, user);
        }
    }
}

static void mark(void *changes, kiln_metadata *metadata)
{
    for (kiln_preserved *block = metadata->preserved; block; block = block->next) {
        block->changes |= *(const uint32_t *)changes;
    }
}

void kiln_mark_element_changed(kiln_element_kind kind, void *element, uint32_t changes)
{
    kiln_visit_metadata(kind, element, mark, &changes);
}

void kiln_mark_scene_changed(kiln_scene *scene, uint32_t changes)
{
    mark(&changes, &scene->metadata);
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0, count = kiln_element_count(scene, kind); i < count; i++) {
            kiln_mark_element_changed(kind, kiln_element_at(scene, kind, i), changes);
        }
    }
}
