/* The edits that make a scene smaller or quicker to draw, and leave it looking the same. */
#include "anim/editing.h"
#include "mesh/rebuild.h"
#include "scene/dedup.h"
#include "scene/material_table.h"
#include "scene/store.h"

#include <meshkiln/optimize.h>
#include <meshoptimizer.h>

/* Done before welding, because the seams of these streams split vertices. */
static void drop_unused_streams(const kiln_scene *scene, kiln_mesh *mesh)
{
    uint32_t uv_sets = 0;
    bool needs_tangents = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].material == KILN_NONE) {
            continue;
        }
        const kiln_material *material = &scene->materials[mesh->primitives[i].material];
        for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
            const kiln_texture *map = kiln_texture_of(material, slot);
            if (map->image != KILN_NONE) {
                uv_sets = map->uv_set < uv_sets ? uv_sets : map->uv_set + 1;
                needs_tangents |= kiln_texture_slots[slot].uses_tangents;
            }
        }
        needs_tangents |= material->anisotropy != 0;
    }
    uv_sets += needs_tangents && !uv_sets; /* engines derive missing tangents from UVs */
    while (mesh->uv_set_count > uv_sets) {
        mesh->uvs[--mesh->uv_set_count] = NULL;
    }
    mesh->tangents = needs_tangents ? mesh->tangents : NULL;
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
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        drop_unused_streams(scene, &scene->meshes[i]);
        ok = kiln_report_progress(&ctx, "optimizing", (double)i / scene->mesh_count) &&
             kiln_rebuild_mesh(&ctx, scene, &scene->meshes[i], order_triangles, &order);
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        shorten_constant_tracks(scene, &scene->clips[i]);
    }
    return kiln_context_finish(&ctx, ok && kiln_deduplicate(&ctx, scene), err);
}
