#include "scene/copy.h"

#include "scene/append.h"
#include "scene/attributes.h"
#include "scene/outlines.h"
#include "scene/preserved.h"
#include "scene/runtime_copy.h"
#include "scene/store.h"

/* `field` is the address of a pointer, which may be NULL. */
static bool own_array(kiln_arena *arena, void *field, size_t count, size_t size)
{
    const void *from = NULL;
    memcpy(&from, field, sizeof from);
    void *to = from ? kiln_duplicate(arena, from, count, size) : NULL;
    memcpy(field, &to, sizeof to);
    return to || !from;
}

#define OWN(arena, field, count) own_array(arena, &(field), count, sizeof *(field))

static bool own_text(kiln_arena *arena, const char **text)
{
    if (*text && !**text) {
        *text = "";
        return true;
    }
    return !*text || OWN(arena, *text, strlen(*text) + 1);
}

typedef struct metadata_copier {
    kiln_arena *arena;
    bool ok;
} metadata_copier;

static void own_metadata(void *user, kiln_metadata *metadata)
{
    metadata_copier *copier = user;
    kiln_arena *arena = copier->arena;
    bool ok = copier->ok && own_text(arena, &metadata->extras);
    for (kiln_preserved **link = &metadata->preserved; ok && *link;) {
        ok = OWN(arena, *link, 1) && own_array(arena, &(*link)->data, (*link)->size, 1) &&
             OWN(arena, (*link)->refs, (*link)->ref_count);
        link = ok ? &(*link)->next : link;
    }
    copier->ok = ok;
}

static bool own_mesh(kiln_arena *arena, kiln_mesh *mesh)
{
    if (!kiln_copy_mesh_lists(arena, mesh) || !OWN(arena, mesh->indices, mesh->index_count) ||
        !kiln_copy_outlines(arena, mesh)) {
        return false;
    }
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        if (!own_text(arena, &mesh->morphs[i].name)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (!own_text(arena, &mesh->attributes[i].name)) {
            return false;
        }
    }
    return kiln_gather_vertices(arena, mesh, NULL, mesh->vertex_count);
}

static bool own_skin(kiln_arena *arena, kiln_skin *skin)
{
    bool ok = OWN(arena, skin->joints, skin->joint_count) &&
              OWN(arena, skin->inverse_binds, skin->joint_count) &&
              OWN(arena, skin->joint_names, skin->joint_count);
    for (uint32_t i = 0; ok && skin->joint_names && i < skin->joint_count; i++) {
        ok = own_text(arena, &skin->joint_names[i]);
    }
    return ok;
}

static bool own_clip(kiln_arena *arena, const kiln_scene *from, kiln_clip *clip)
{
    bool ok = OWN(arena, clip->tracks, clip->track_count);
    for (uint32_t i = 0; ok && i < clip->track_count; i++) {
        kiln_track *track = &clip->tracks[i];
        size_t value_count = (size_t)track->key_count * kiln_track_width(from, track);
        ok = OWN(arena, track->times, track->key_count) && OWN(arena, track->values, value_count);
    }
    ok = ok && OWN(arena, clip->pointer_tracks, clip->pointer_track_count);
    for (uint32_t i = 0; ok && i < clip->pointer_track_count; i++) {
        kiln_pointer_track *track = &clip->pointer_tracks[i];
        ok = own_text(arena, &track->path) && OWN(arena, track->times, track->key_count) &&
             OWN(arena, track->values, (size_t)track->key_count * track->width);
    }
    return ok;
}

static bool own_arrays(kiln_arena *arena, const kiln_scene *from, kiln_element_kind kind,
                       void *element)
{
    switch (kind) {
    case KILN_ELEMENT_NODE:
        return own_text(arena, &((kiln_node *)element)->humanoid_bone);
    case KILN_ELEMENT_MESH:
        return own_mesh(arena, element);
    case KILN_ELEMENT_SKIN:
        return own_skin(arena, element);
    case KILN_ELEMENT_IMAGE: {
        kiln_image *image = element;
        return OWN(arena, image->data, image->size);
    }
    case KILN_ELEMENT_CLIP:
        return own_clip(arena, from, element);
    case KILN_ELEMENT_SUBSCENE: {
        kiln_subscene *subscene = element;
        return OWN(arena, subscene->nodes, subscene->node_count);
    }
    default:
        return true;
    }
}

bool kiln_own_element(kiln_scene *scene, const kiln_scene *from, kiln_element_kind kind,
                      void *element)
{
    metadata_copier copier = {kiln_scene_arena(scene), true};
    if (!own_text(copier.arena, element) || !own_arrays(copier.arena, from, kind, element)) {
        return false;
    }
    kiln_visit_metadata(kind, element, own_metadata, &copier);
    return copier.ok;
}

static size_t key_count_of(const kiln_clip *clip)
{
    size_t count = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        count += clip->tracks[i].key_count;
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        count += clip->pointer_tracks[i].key_count;
    }
    return count;
}

uint32_t kiln_import_element(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                             kiln_element_kind kind, uint32_t index, const kiln_remap *remap)
{
    kiln_any_element copy;
    memcpy(&copy, kiln_element_at(from, kind, index), kiln_element_size(kind));
    size_t key_count = kind == KILN_ELEMENT_CLIP ? key_count_of(&copy.clip) : 0;
    if (!kiln_check_node_limit(ctx, scene, kind == KILN_ELEMENT_NODE) ||
        !kiln_check_key_limit(ctx, scene, key_count) ||
        !kiln_own_element(scene, from, kind, &copy)) {
        return KILN_NONE;
    }
    kiln_remap_element(kind, &copy, remap);
    scene->store->key_count += key_count;
    return kiln_push_element(scene, kind, &copy);
}

bool kiln_import_elements(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                          kiln_element_kind kind, const kiln_remap *remap)
{
    for (uint32_t i = 0, count = kiln_element_count(from, kind); i < count; i++) {
        if (kiln_import_element(ctx, scene, from, kind, i, remap) == KILN_NONE) {
            return false;
        }
    }
    return true;
}

static bool copy_scene(kiln_context *ctx, kiln_scene *copy, const kiln_scene *scene)
{
    copy->source_format = scene->source_format;
    copy->source_space = scene->source_space;
    copy->space = scene->space;
    copy->default_subscene = scene->default_subscene;
    copy->copyright = scene->copyright;
    copy->metadata = scene->metadata;
    copy->store->keeps_sparse_morphs = scene->store->keeps_sparse_morphs;
    metadata_copier copier = {kiln_scene_arena(copy), true};
    own_metadata(&copier, &copy->metadata);
    if (!copier.ok || !own_text(copier.arena, &copy->copyright)) {
        return false;
    }
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        if (!kiln_reserve_elements(copy, kind, kiln_element_count(scene, kind)) ||
            !kiln_import_elements(ctx, copy, scene, kind, &(kiln_remap){0})) {
            return false;
        }
    }
    return kiln_import_runtime(ctx, copy, scene, &(kiln_remap){0}) &&
           kiln_append_records(copy, scene);
}

kiln_scene *kiln_scene_clone(const kiln_scene *scene, kiln_error *err)
{
    kiln_scene *copy = kiln_scene_create(&scene->store->limits);
    if (!copy) {
        kiln_report_no_memory("<scene>", scene->store->limits.memory, err);
        return NULL;
    }
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", copy);
    if (!kiln_context_finish(&ctx, copy_scene(&ctx, copy, scene), err)) {
        kiln_scene_free(copy);
        return NULL;
    }
    return copy;
}
