/* The edits that make a scene smaller or quicker to draw, and leave it looking the same. */
#include "anim/editing.h"
#include "mesh/rebuild.h"
#include "scene/dedup.h"
#include "scene/material_table.h"
#include "scene/references.h"
#include "scene/store.h"

#include <meshkiln/optimize.h>
#include <meshoptimizer.h>

typedef struct stream_needs {
    uint32_t uv_set_count;
    bool tangents;
} stream_needs;

static void add_material_needs(const kiln_material *material, stream_needs *needs)
{
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        const kiln_texture *map = kiln_texture_of(material, slot);
        if (map->image != KILN_NONE) {
            needs->uv_set_count =
                map->uv_set < needs->uv_set_count ? needs->uv_set_count : map->uv_set + 1;
            needs->tangents |= kiln_texture_slots[slot].uses_tangents;
        }
    }
    needs->tangents |= material->anisotropy != 0;
}

/* Done before welding, because the seams of these streams split vertices. */
static void drop_unused_streams(const kiln_scene *scene, kiln_mesh *mesh)
{
    stream_needs needs = {0};
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        if (primitive->material != KILN_NONE) {
            add_material_needs(&scene->materials[primitive->material], &needs);
        }
        for (uint32_t k = 0; k < primitive->variant_count; k++) {
            add_material_needs(&scene->materials[primitive->variants[k].material], &needs);
        }
    }
    if (needs.tangents && !needs.uv_set_count) {
        needs.uv_set_count = 1; /* engines derive missing tangents from UVs */
    }
    while (mesh->uv_set_count > needs.uv_set_count) {
        mesh->uvs[--mesh->uv_set_count] = NULL;
    }
    if (!needs.tangents) {
        mesh->tangents = NULL;
        for (uint32_t i = 0; i < mesh->morph_count; i++) {
            mesh->morphs[i].tangent_deltas = NULL;
        }
    }
}

/* Whether a custom attribute continues the UV sets or morphs one, which must then all stay. */
static bool has_uv_attribute(const kiln_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (kiln_span_starts(kiln_span_of(mesh->attributes[i].name), "TEXCOORD_")) {
            return true;
        }
    }
    return false;
}

static bool order_triangles(kiln_context *ctx, kiln_patch *patch, const void *order)
{
    (void)ctx;
    if (*(const kiln_order *)order == KILN_ORDER_FOR_COMPRESSION) {
        meshopt_optimizeVertexCacheStrip(patch->indices, patch->indices, patch->index_count,
                                         patch->vertex_count);
    } else {
        meshopt_optimizeVertexCache(patch->indices, patch->indices, patch->index_count,
                                    patch->vertex_count);
    }
    return true;
}

static float end_of(const kiln_track *track)
{
    return track->times[track->key_count - 1];
}

/* Constant tracks stay, because engines blend a missing track differently. If only constant tracks
 * reach the clip's end, the first of them keeps its keys. */
static void shorten_constant_tracks(const kiln_scene *scene, const kiln_clip *clip)
{
    double duration = kiln_clip_duration(clip);
    bool has_full_length_track = false;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        has_full_length_track |= end_of(&clip->tracks[i]) == duration &&
                                 !kiln_track_is_constant(scene, &clip->tracks[i]);
    }
    for (uint32_t i = 0; i < clip->track_count; i++) {
        kiln_track *track = &clip->tracks[i];
        if (!has_full_length_track && end_of(track) == duration) {
            has_full_length_track = true;
        } else if (kiln_track_is_constant(scene, track)) {
            track->key_count = 1;
        }
    }
}

bool kiln_optimize(kiln_scene *scene, kiln_order order, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    /* A preserved extension that pins a mesh may use any of its streams. */
    const bool *pinned = kiln_find_pinned(&ctx.scratch, scene, KILN_ELEMENT_MESH);
    bool ok = pinned != NULL;
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        if (!pinned[i] && !has_uv_attribute(&scene->meshes[i])) {
            drop_unused_streams(scene, &scene->meshes[i]);
        }
        ok = kiln_report_progress(&ctx, "optimizing", (double)i / scene->mesh_count) &&
             kiln_rebuild_mesh(&ctx, scene, &scene->meshes[i], order_triangles, &order);
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        shorten_constant_tracks(scene, &scene->clips[i]);
    }
    return kiln_context_finish(&ctx, ok && kiln_deduplicate(&ctx, scene), err);
}
