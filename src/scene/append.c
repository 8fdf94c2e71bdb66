/* Joining two scenes as they are. The second one's memory moves to the first, so nothing large is
 * copied. */
#include "scene/append.h"

#include "scene/references.h"
#include "scene/store.h"

bool kiln_append_scene(kiln_context *ctx, kiln_scene *scene, kiln_scene *other)
{
    if (!kiln_check_node_limit(ctx, scene, other->node_count) ||
        !kiln_check_key_limit(ctx, scene, other->store->key_count)) {
        return false;
    }
    /* Every step that can fail comes first, so there is never anything to roll back. */
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        if (!kiln_reserve_elements(scene, kind, kiln_element_count(other, kind))) {
            return false;
        }
    }
    if (!kiln_arena_adopt(kiln_scene_arena(scene), kiln_scene_arena(other))) {
        return false;
    }
    kiln_remap remap = kiln_remap_after(scene);
    kiln_remap_scene(other, &remap);
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_element_count(other, kind); i++) {
            kiln_push_element(scene, kind, kiln_element_at(other, kind, i));
        }
    }
    scene->store->key_count += other->store->key_count;
    return true;
}

bool kiln_append_records(kiln_scene *scene, const kiln_scene *other)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < other->warning_count; i++) {
        ok = kiln_note_warning(scene, &other->warnings[i]);
    }
    for (uint32_t i = 0; ok && i < other->file_count; i++) {
        ok = kiln_note_file(scene, other->files[i].path, other->files[i].found);
    }
    return ok;
}
