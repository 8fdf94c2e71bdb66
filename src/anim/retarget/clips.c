/* Appending the source's clips to the target, whichever way their joints are moved across. */
#include "anim/retarget/merge.h"
#include "scene/elements.h"
#include "scene/pointers.h"
#include "scene/store.h"

static const char *element_name(const kiln_scene *scene, kiln_element_kind kind, uint32_t index)
{
    switch (kind) {
    case KILN_ELEMENT_NODE:
        return index < scene->node_count ? scene->nodes[index].name : NULL;
    case KILN_ELEMENT_MATERIAL:
        return index < scene->material_count ? scene->materials[index].name : NULL;
    case KILN_ELEMENT_CAMERA:
        return index < scene->camera_count ? scene->cameras[index].name : NULL;
    case KILN_ELEMENT_LIGHT:
        return index < scene->light_count ? scene->lights[index].name : NULL;
    default:
        return NULL;
    }
}

typedef struct clip_mover {
    kiln_merger *m;
    kiln_node_tracks *tracks; /* by node of the source, for the current clip */
    uint32_t *morph_clips; /* by node of the target: the last clip that moved its morphs, plus 1 */
    kiln_table elements[KILN_ELEMENT_KIND_COUNT]; /* the target's, by name; filled when needed */
} clip_mover;

static bool index_elements(clip_mover *c, kiln_element_kind kind)
{
    const kiln_scene *target = c->m->target.scene;
    for (uint32_t i = 0; element_name(target, kind, i); i++) {
        uint32_t *first = kiln_table_at(&c->m->ctx->scratch, &c->elements[kind],
                                        kiln_span_of(element_name(target, kind, i)));
        if (!first) {
            return false;
        }
        *first = *first == KILN_NONE ? i : *first;
    }
    return true;
}

/* A pointer track goes to the target's element of the same kind and name. */
static bool add_pointer_tracks(clip_mover *c, kiln_arena *arena, const kiln_clip *given,
                               uint32_t clip)
{
    const kiln_merger *m = c->m;
    kiln_table taken = {0};
    for (uint32_t i = 0; i < given->pointer_track_count; i++) {
        kiln_pointer_track track = given->pointer_tracks[i];
        const char *name = element_name(m->source.scene, track.kind, track.index);
        if (!c->elements[track.kind].count && !index_elements(c, track.kind)) {
            return false;
        }
        track.index = name && *name ? kiln_table_get(&c->elements[track.kind], kiln_span_of(name))
                                    : KILN_NONE;
        const char *key = kiln_format_text(arena, "%d %u %s", track.kind, track.index, track.path);
        uint32_t *user = key ? kiln_table_at(arena, &taken, kiln_span_of(key)) : NULL;
        if (!user) {
            return false;
        }
        if (track.index == KILN_NONE || *user != KILN_NONE) {
            kiln_warn(
                m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name),
                "the model has no match for \"%.200s\", so the animation of its %.200s is left out",
                name ? name : "", track.path);
            continue;
        }
        *user = i;
        if (!kiln_append_pointer_track(m->ctx, m->target.scene, clip, &track)) {
            return false;
        }
    }
    return true;
}

static bool add_clip(clip_mover *c, kiln_arena *arena, const kiln_clip *given)
{
    const kiln_merger *m = c->m;
    kiln_scene *target = m->target.scene;
    uint32_t clip = kiln_add_clip(target, given->name);
    if (clip == KILN_NONE) {
        return false;
    }
    if (given->metadata.extras) {
        target->clips[clip].metadata.extras =
            kiln_scene_text(target, kiln_span_of(given->metadata.extras));
        if (!target->clips[clip].metadata.extras) {
            return false;
        }
    }
    bool ok = m->humanoids ? kiln_retarget_humanoid(m->humanoids, arena, given, c->tracks, clip)
                           : kiln_retarget_by_name(m->followers, arena, given, c->tracks, clip);
    uint32_t stamp = (uint32_t)(given - m->source.scene->clips) + 1;
    for (uint32_t i = 0; ok && i < given->track_count; i++) {
        ok = given->tracks[i].property != KILN_MORPH_WEIGHTS ||
             kiln_retarget_morphs(m, arena, clip, &given->tracks[i], c->morph_clips, stamp);
    }
    if (!ok || !add_pointer_tracks(c, arena, given, clip)) {
        return false;
    }
    if (!target->clips[clip].track_count && !target->clips[clip].pointer_track_count) {
        kiln_warn(m->ctx, KILN_WARNING_DROPPED, kiln_in_file(m->ctx->name),
                  "the clip \"%.200s\" moves nothing that the model has, and is left out",
                  given->name);
        target->clip_count--;
    }
    return true;
}

bool kiln_retarget_clips(kiln_merger *m)
{
    const kiln_scene *source = m->source.scene;
    kiln_arena *scratch = &m->ctx->scratch;
    clip_mover c = {.m = m,
                    .tracks = kiln_alloc_zeroed(scratch, source->node_count, sizeof *c.tracks),
                    .morph_clips = kiln_alloc_zeroed(scratch, m->target.scene->node_count,
                                                     sizeof *c.morph_clips)};
    bool ok = c.tracks && c.morph_clips;
    for (uint32_t i = 0; ok && i < source->clip_count; i++) {
        kiln_arena arena = {.budget = scratch->budget};
        kiln_enter_tracks(c.tracks, &source->clips[i]);
        ok = kiln_report_progress(m->ctx, "retargeting", (double)i / source->clip_count) &&
             add_clip(&c, &arena, &source->clips[i]);
        kiln_clear_tracks(c.tracks, &source->clips[i]);
        kiln_arena_free(&arena);
    }
    return ok;
}
