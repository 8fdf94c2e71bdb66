#include "scene/runtime_copy.h"

#include "scene/copy.h"
#include "scene/store.h"

/* Visits the `node` of each item, and removes the items that are left without one. */
#define VISIT_NODES(list, visitor)                                                                 \
    ((list).count = visit_nodes((list).items, (list).count, KILN_ITEM_SIZE(&(list)), visitor))

/* Each item starts with its node. */
static size_t visit_nodes(void *items, size_t count, size_t size, const kiln_visitor *visitor)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t *node = (void *)((char *)items + i * size);
        bool had_node = *node != KILN_NONE;
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, node);
        if (*node != KILN_NONE || !had_node) {
            memmove((char *)items + kept++ * size, node, size);
        }
    }
    return kept;
}

static void visit_playback(kiln_playback *playback, const kiln_visitor *visitor)
{
    if (!playback->owns_tracks) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &playback->first_node);
        return;
    }
    kiln_visit_element(KILN_ELEMENT_CLIP, &playback->clip, visitor);
    kiln_remap_element(KILN_ELEMENT_CLIP, &playback->clip, &(kiln_remap){0}); /* drops orphans */
}

/* Viewpoints refer to kinematics by index, so those of a removed node are looked up again. */
static void visit_kinematics(kiln_runtime *runtime, const kiln_visitor *visitor)
{
    size_t count = runtime->kinematics.count;
    VISIT_NODES(runtime->kinematics, visitor);
    VISIT_NODES(runtime->viewpoints, visitor);
    for (size_t i = 0; runtime->kinematics.count < count && i < runtime->viewpoints.count; i++) {
        kiln_viewpoint *viewpoint = &runtime->viewpoints.items[i];
        for (uint32_t k = 0; viewpoint->mover != KILN_NONE && k < runtime->kinematics.count; k++) {
            if (runtime->kinematics.items[k].node == viewpoint->node) {
                viewpoint->mover = k;
            }
        }
    }
}

void kiln_visit_runtime(kiln_runtime *runtime, const kiln_visitor *visitor)
{
    if (!runtime) {
        return;
    }
    visit_kinematics(runtime, visitor);
    VISIT_NODES(runtime->aims, visitor);
    for (size_t i = 0; i < runtime->aims.count; i++) {
        kiln_visit_index(visitor, KILN_ELEMENT_NODE, &runtime->aims.items[i].target);
    }
    VISIT_NODES(runtime->sounds, visitor);
    for (size_t i = 0; i < runtime->playbacks.count; i++) {
        visit_playback(&runtime->playbacks.items[i], visitor);
    }
    for (size_t i = 0; i < runtime->shadings.count; i++) {
        const kiln_shading *shading = &runtime->shadings.items[i];
        for (uint32_t k = 0; k < shading->uniform_count; k++) {
            kiln_visit_index(visitor, KILN_ELEMENT_IMAGE, &shading->uniforms[k].image);
        }
    }
    if (runtime->environment.sky == KILN_PANORAMA_SKY) {
        kiln_visit_index(visitor, KILN_ELEMENT_IMAGE, &runtime->environment.sky_image);
    }
}

/* A shared clip counts its nodes from `first_node`, which holds only while they keep their order.
 */
static bool own_tracks(kiln_scene *scene, kiln_playback *playback)
{
    kiln_clip clip = playback->clip;
    kiln_scene shifted = *scene;
    shifted.nodes += playback->first_node;
    if (!kiln_own_element(scene, &shifted, KILN_ELEMENT_CLIP, &clip)) {
        return false;
    }
    const kiln_remap shift = {.offsets[KILN_ELEMENT_NODE] = playback->first_node};
    kiln_remap_element(KILN_ELEMENT_CLIP, &clip, &shift);
    playback->clip = clip;
    playback->first_node = 0;
    playback->owns_tracks = true;
    return true;
}

/* Gives the element at `to` what the one at `from` had in `old`. */
static bool move_entry(kiln_scene *scene, const kiln_runtime *old, kiln_element_kind kind,
                       uint32_t from, uint32_t to)
{
    if (kind == KILN_ELEMENT_MATERIAL) {
        return kiln_set_culled(scene, to, from < old->culled.count && old->culled.items[from]) &&
               (from >= old->shadings.count ||
                kiln_set_shading(scene, to, old->shadings.items[from]));
    }
    if (kind == KILN_ELEMENT_LIGHT && from < old->attenuations.count) {
        return kiln_set_attenuation(scene, to, old->attenuations.items[from]);
    }
    if (kind == KILN_ELEMENT_NODE && from < old->draw_orders.count) {
        return kiln_set_draw_order(scene, to, old->draw_orders.items[from]);
    }
    return true;
}

bool kiln_move_runtime_lists(kiln_scene *scene, kiln_element_kind kind, const uint32_t *places)
{
    kiln_runtime *runtime = kiln_runtime_of(scene);
    if (!runtime) {
        return true;
    }
    const kiln_runtime old = *runtime;
    bool ok = true;
    for (size_t i = 0; ok && i < runtime->playbacks.count; i++) {
        kiln_playback *playback = &runtime->playbacks.items[i];
        ok = playback->owns_tracks || own_tracks(scene, playback);
    }
    if (kind == KILN_ELEMENT_MATERIAL) {
        memset(&runtime->shadings, 0, sizeof runtime->shadings);
        memset(&runtime->culled, 0, sizeof runtime->culled);
    } else if (kind == KILN_ELEMENT_LIGHT) {
        memset(&runtime->attenuations, 0, sizeof runtime->attenuations);
    } else if (kind == KILN_ELEMENT_NODE) {
        memset(&runtime->draw_orders, 0, sizeof runtime->draw_orders);
        runtime->links.count = 0;
    }
    /* Backwards, so that the first of several that share a place is kept. */
    for (uint32_t i = kiln_element_count(scene, kind); ok && i-- > 0;) {
        ok = places[i] == KILN_NONE || move_entry(scene, &old, kind, i, places[i]);
    }
    if (!ok) {
        *runtime = old;
    }
    return ok;
}

static bool copy_clip(kiln_scene *scene, const kiln_scene *from, kiln_playback *playback)
{
    kiln_scene shifted = *from; /* so that the tracks find their nodes' morph counts */
    shifted.nodes += playback->first_node;
    return kiln_own_element(scene, &shifted, KILN_ELEMENT_CLIP, &playback->clip);
}

bool kiln_import_playback(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                          const kiln_remap *remap, kiln_clip_copies *copies,
                          kiln_playback *playback)
{
    uintptr_t key = (uintptr_t)playback->clip.tracks;
    playback->owns_tracks = playback->clip.pointer_track_count || !playback->clip.track_count;
    if (playback->owns_tracks) {
        if (!copy_clip(scene, from, playback)) {
            return false;
        }
        kiln_remap shifted = *remap;
        shifted.offsets[KILN_ELEMENT_NODE] += playback->first_node;
        kiln_remap_element(KILN_ELEMENT_CLIP, &playback->clip, &shifted);
        playback->first_node = 0;
        return true;
    }
    uint32_t *known = kiln_table_at_copy(&ctx->scratch, &copies->by_tracks, KILN_KEY_OF(key));
    if (known && *known == KILN_NONE) {
        if (!copy_clip(scene, from, playback) ||
            !KILN_APPEND(&ctx->scratch, &copies->clips, playback->clip)) {
            return false;
        }
        *known = (uint32_t)copies->clips.count - 1;
    }
    if (known) {
        playback->clip = copies->clips.items[*known];
        playback->first_node += remap->offsets[KILN_ELEMENT_NODE];
    }
    return known != NULL;
}

uint64_t kiln_unshared_size(const kiln_clip *clip)
{
    const uint64_t key_size = 32;
    uint64_t keys = 0;
    for (uint32_t i = 0; clip->pointer_track_count && i < clip->track_count; i++) {
        keys += clip->tracks[i].key_count;
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        keys += clip->pointer_tracks[i].key_count;
    }
    return keys * key_size;
}

/* `text` may point to NULL. */
static bool own_text(kiln_scene *scene, const char **text)
{
    return !*text || (*text = kiln_span_copy(kiln_scene_arena(scene), kiln_span_of(*text)));
}

bool kiln_import_shadings(kiln_scene *scene, const kiln_scene *from, const kiln_remap *remap)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_runtime *to = kiln_runtime_of(scene);
    const kiln_runtime *source = kiln_runtime_of(from);
    uint32_t first_shader = (uint32_t)to->shaders.count;
    bool ok = true;
    for (size_t i = 0; ok && i < source->shaders.count; i++) {
        kiln_shader shader = source->shaders.items[i];
        for (size_t k = 0; k < KILN_STAGE_COUNT; k++) {
            ok = ok && own_text(scene, &shader.stages[k]);
        }
        ok = ok && own_text(scene, &shader.name) && KILN_APPEND(arena, &to->shaders, shader);
    }
    for (uint32_t i = 0; ok && i < source->culled.count; i++) {
        ok = kiln_set_culled(scene, kiln_remapped(remap, KILN_ELEMENT_MATERIAL, i),
                             source->culled.items[i]);
    }
    for (uint32_t i = 0; ok && i < source->shadings.count; i++) {
        kiln_shading shading = source->shadings.items[i];
        shading.shader += shading.shader == KILN_NONE ? 0 : first_shader;
        shading.uniforms =
            kiln_duplicate(arena, shading.uniforms, shading.uniform_count, sizeof(kiln_uniform));
        ok = shading.uniforms &&
             kiln_set_shading(scene, kiln_remapped(remap, KILN_ELEMENT_MATERIAL, i), shading);
        for (uint32_t k = 0; ok && k < shading.uniform_count; k++) {
            kiln_uniform *uniform = &shading.uniforms[k];
            uniform->image = kiln_remapped(remap, KILN_ELEMENT_IMAGE, uniform->image);
            ok = own_text(scene, &uniform->name);
        }
    }
    return ok;
}

bool kiln_import_node_runtime(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                              const kiln_remap *remap, kiln_clip_copies *copies)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_runtime *to = kiln_runtime_of(scene);
    const kiln_runtime *source = kiln_runtime_of(from);
    const uint32_t first = remap->offsets[KILN_ELEMENT_NODE];
    bool ok = true;
    for (uint32_t i = 0; ok && i < from->light_count; i++) {
        ok = kiln_set_attenuation(scene, kiln_remapped(remap, KILN_ELEMENT_LIGHT, i),
                                  kiln_attenuation_of(from, i));
    }
    for (size_t i = 0; ok && i < source->viewpoints.count; i++) {
        kiln_viewpoint viewpoint = source->viewpoints.items[i];
        viewpoint.node += first;
        viewpoint.mover += viewpoint.mover == KILN_NONE ? 0 : (uint32_t)to->kinematics.count;
        ok = KILN_APPEND(arena, &to->viewpoints, viewpoint);
    }
    for (size_t i = 0; ok && i < source->kinematics.count; i++) {
        kiln_kinematics kinematics = source->kinematics.items[i];
        kinematics.node += first;
        ok = KILN_APPEND(arena, &to->kinematics, kinematics);
    }
    for (size_t i = 0; ok && i < source->playbacks.count; i++) {
        kiln_playback playback = source->playbacks.items[i];
        ok = kiln_import_playback(ctx, scene, from, remap, copies, &playback) &&
             KILN_APPEND(arena, &to->playbacks, playback);
    }
    for (size_t i = 0; ok && i < source->aims.count; i++) {
        kiln_aim aim = source->aims.items[i];
        aim.node += first;
        aim.target = kiln_remapped(remap, KILN_ELEMENT_NODE, aim.target);
        ok = KILN_APPEND(arena, &to->aims, aim);
    }
    for (size_t i = 0; ok && i < source->sounds.count; i++) {
        kiln_sound sound = source->sounds.items[i];
        sound.node = kiln_remapped(remap, KILN_ELEMENT_NODE, sound.node);
        ok = own_text(scene, &sound.path) && KILN_APPEND(arena, &to->sounds, sound);
    }
    for (uint32_t i = 0; ok && i < source->draw_orders.count; i++) {
        ok = kiln_set_draw_order(scene, first + i, first + source->draw_orders.items[i]);
    }
    return ok;
}

bool kiln_import_runtime(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                         const kiln_remap *remap)
{
    const kiln_runtime *source = kiln_runtime_of(from);
    if (!source) {
        return true;
    }
    bool is_first = !kiln_runtime_of(scene);
    kiln_runtime *runtime = kiln_start_runtime(scene);
    if (!runtime) {
        return false;
    }
    runtime->stored_size += source->stored_size;
    runtime->duration = fmax(runtime->duration, source->duration);
    if (is_first) {
        runtime->environment = source->environment;
        runtime->environment.sky_image =
            kiln_remapped(remap, KILN_ELEMENT_IMAGE, source->environment.sky_image);
    }
    return (!is_first || own_text(scene, &runtime->environment.title)) &&
           kiln_import_shadings(scene, from, remap) &&
           kiln_import_node_runtime(ctx, scene, from, remap, &(kiln_clip_copies){0});
}
