/* Joining two scenes as they are. The second one's memory moves to the first, so nothing large is
 * copied. */
#include "scene/append.h"

#include "scene/preserved.h"
#include "scene/references.h"
#include "scene/runtime_copy.h"
#include "scene/store.h"

#include <string.h>

/* Variants of the same name become one, so that choosing it changes both models. */
static uint32_t *place_variants(kiln_context *ctx, const kiln_scene *scene, const kiln_scene *other)
{
    kiln_table known = {0};
    uint32_t *places = kiln_alloc(&ctx->scratch, other->variant_count, sizeof *places);
    for (uint32_t i = 0; places && other->variant_count && i < scene->variant_count; i++) {
        uint32_t *place =
            kiln_table_at(&ctx->scratch, &known, kiln_span_of(scene->variants[i].name));
        if (!place) {
            return NULL;
        }
        *place = i;
    }
    for (uint32_t i = 0, next = scene->variant_count; places && i < other->variant_count; i++) {
        kiln_span name = kiln_span_of(other->variants[i].name);
        places[i] = kiln_table_get(&known, name);
        if (places[i] == KILN_NONE) {
            places[i] = next++;
        } else {
            /* A primitive may map each variant only once, so a repeated name is not joined again.
             */
            uint32_t *place = kiln_table_at(&ctx->scratch, &known, name);
            if (!place) {
                return NULL;
            }
            *place = KILN_NONE;
        }
    }
    return places;
}

/* The two default subscenes become one. */
static uint32_t *place_subscenes(kiln_context *ctx, const kiln_scene *scene,
                                 const kiln_scene *other)
{
    uint32_t *places = kiln_alloc(&ctx->scratch, other->subscene_count, sizeof *places);
    for (uint32_t i = 0, next = scene->subscene_count; places && i < other->subscene_count; i++) {
        bool is_joined = scene->subscene_count && i == other->default_subscene;
        places[i] = is_joined ? scene->default_subscene : next++;
    }
    return places;
}

/* Returns the notice for both scenes, or NULL without memory. `other` has one. */
static const char *join_copyrights(kiln_scene *scene, const kiln_scene *other)
{
    if (!scene->copyright) {
        return other->copyright;
    }
    if (strstr(scene->copyright, other->copyright)) {
        return scene->copyright;
    }
    return kiln_format_text(kiln_scene_arena(scene), "%s; %s", scene->copyright, other->copyright);
}

static void join_metadata(kiln_context *ctx, const char *noun, kiln_metadata *to,
                          const kiln_metadata *from)
{
    if (!to->extras) {
        to->extras = from->extras;
    } else if (from->extras && strcmp(to->extras, from->extras) != 0) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), noun, 1,
                        "its %s extras are left out, since an earlier file has its own", noun);
    }
    kiln_preserved **end = &to->preserved;
    while (*end) {
        end = &(*end)->next;
    }
    *end = from->preserved;
}

static void move_elements(kiln_context *ctx, kiln_scene *scene, kiln_scene *other,
                          const kiln_remap *remap)
{
    if (!scene->subscene_count) {
        scene->default_subscene = other->default_subscene;
    }
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_element_count(other, kind); i++) {
            void *element = kiln_element_at(other, kind, i);
            uint32_t place = kiln_remapped(remap, kind, i);
            if (place < remap->offsets[kind]) {
                join_metadata(ctx, kiln_element_noun(kind),
                              kiln_metadata_of(kind, kiln_element_at(scene, kind, place)),
                              kiln_metadata_of(kind, element));
            } else {
                kiln_push_element(scene, kind, element);
            }
        }
    }
    join_metadata(ctx, "top-level", &scene->metadata, &other->metadata);
    scene->store->key_count += other->store->key_count;
}

static void clear_dangling_index(void *scene, kiln_element_kind target, uint32_t *index)
{
    *index = *index < kiln_element_count(scene, target) ? *index : KILN_NONE;
}

bool kiln_append_scene(kiln_context *ctx, kiln_scene *scene, kiln_scene *other)
{
    if (!kiln_check_node_limit(ctx, scene, other->node_count) ||
        !kiln_check_key_limit(ctx, scene, other->store->key_count)) {
        return false;
    }
    /* Every step that can fail comes first, so only the runtime ever needs to be rolled back. */
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        if (!kiln_reserve_elements(scene, kind, kiln_element_count(other, kind))) {
            return false;
        }
    }
    kiln_remap remap = kiln_remap_after(scene);
    remap.tables[KILN_ELEMENT_VARIANT] = place_variants(ctx, scene, other);
    remap.tables[KILN_ELEMENT_SUBSCENE] = place_subscenes(ctx, scene, other);
    const char *copyright = other->copyright ? join_copyrights(scene, other) : scene->copyright;
    if (!remap.tables[KILN_ELEMENT_VARIANT] || !remap.tables[KILN_ELEMENT_SUBSCENE] ||
        (other->copyright && !copyright) || !kiln_import_runtime(ctx, scene, other, &remap) ||
        !kiln_arena_adopt(kiln_scene_arena(scene), kiln_scene_arena(other))) {
        kiln_visit_runtime(kiln_runtime_of(scene),
                           &(kiln_visitor){.visit = clear_dangling_index, .user = scene});
        return false;
    }
    scene->copyright = copyright;
    other->store->runtime = NULL;
    kiln_remap_scene(other, &remap);
    move_elements(ctx, scene, other, &remap);
    return true;
}

bool kiln_append_records(kiln_scene *scene, const kiln_scene *other)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < other->warning_count; i++) {
        ok = kiln_add_warning(scene, &other->warnings[i]);
    }
    for (uint32_t i = 0; ok && i < other->file_count; i++) {
        ok = kiln_add_file_use(scene, other->files[i].path, other->files[i].found);
    }
    return ok;
}
