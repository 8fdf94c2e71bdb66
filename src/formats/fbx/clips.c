/* A take becomes a clip: its tracks are attached to their nodes and blend shapes, which are then
 * evaluated at the moments that matter. */
#include "formats/fbx/bends.h"
#include "formats/fbx/geometry.h"
#include "formats/fbx/moments.h"
#include "scene/store.h"

#include <stdlib.h>

/* The node that a track moves, with its `channel` set; or NULL. */
static fbx_node *node_of(fbx_track *track)
{
    track->channel = FBX_CHANNEL_COUNT;
    for (uint32_t i = 0; kiln_fbx_is(track->target, "Model", NULL) && i < FBX_CHANNEL_COUNT; i++) {
        if (kiln_span_is(track->property, kiln_fbx_channel_names[i])) {
            track->channel = i;
            return track->target->memo;
        }
    }
    return NULL;
}

/* Whether the track ever gives anything but `rest`. */
static bool leaves(const fbx_track *track, const double *rest, size_t count)
{
    bool differs = track->layer != NULL;
    for (size_t i = 0; i < count; i++) {
        const fbx_curve *curve = &track->curves[i];
        differs = differs || (!curve->keys.count && fabs(track->defaults[i] - rest[i]) > 1e-6);
        for (size_t k = 0; !differs && k < curve->keys.count; k++) {
            differs = fabs(curve->keys.items[k].value - rest[i]) > 1e-6 * fmax(fabs(rest[i]), 1);
        }
    }
    return differs;
}

static bool has_keys(const fbx_track *track)
{
    return track->curves[0].keys.count || track->curves[1].keys.count ||
           track->curves[2].keys.count;
}

static bool scales_unevenly(const fbx_node *node, const fbx_track *track)
{
    fbx_track alone = *track;
    alone.layer = NULL;
    for (size_t i = 0; i < 3; i++) {
        const fbx_curve *curve = &track->curves[i];
        for (size_t k = 0; k < curve->keys.count || !k; k++) {
            double scale[3];
            memcpy(scale, node->rest[FBX_SCALING], sizeof scale);
            kiln_fbx_apply_track(&alone, curve->keys.count ? curve->keys.items[k].time : 0, false,
                                 0, scale);
            if (kiln_fbx_is_uneven(kiln_vec3_of(scale))) {
                return true;
            }
        }
    }
    return false;
}

bool kiln_fbx_survey_take(fbx_reader *fbx, fbx_take *take)
{
    (void)fbx;
    for (size_t i = 0; i < take->tracks.count; i++) {
        fbx_track *track = &take->tracks.items[i];
        fbx_node *node = node_of(track);
        if (!node || !leaves(track, node->rest[track->channel], 3)) {
            continue;
        }
        node->has_uneven_scale |= track->channel == FBX_SCALING && scales_unevenly(node, track);
        node->is_turned_by_take |= track->channel == FBX_ROTATION ||
                                   track->channel == FBX_PRE_ROTATION ||
                                   track->channel == FBX_POST_ROTATION;
    }
    return true;
}

static void evaluate_own(void *node, double time, bool before, double *values)
{
    kiln_transform own;
    kiln_fbx_evaluate_node(node, time, before, &own, &(kiln_transform){0});
    kiln_transform_to_row(&own, values);
}

static void evaluate_helper(void *node, double time, bool before, double *values)
{
    kiln_transform helper;
    kiln_fbx_evaluate_node(node, time, before, &(kiln_transform){0}, &helper);
    kiln_transform_to_row(&helper, values);
}

static void evaluate_morphs(void *source, double time, bool before, double *values)
{
    const fbx_geometry *geometry = source;
    for (size_t i = 0; i < geometry->blends.count; i++) {
        const fbx_blend *blend = &geometry->blends.items[i];
        double percent[3] = {blend->weight};
        for (const fbx_track *track = blend->tracks; track; track = track->next) {
            kiln_fbx_apply_track(track, time, before, 0, percent);
        }
        kiln_fbx_weigh_morphs(blend, percent[0], values);
    }
}

typedef struct clip_maker {
    fbx_reader *fbx;
    fbx_take *take;
    fbx_moments moments;
    kiln_table other_tracks; /* that move no node: the first of each target and property */
    bool *is_used;           /* by track */
    KILN_LIST(fbx_node *) moved;
} clip_maker;

static kiln_span key_of(clip_maker *m, const fbx_object *target, kiln_span property)
{
    kiln_buffer key = {.arena = &m->take->arena};
    kiln_put_bytes(&key, &(uintptr_t){(uintptr_t)target}, sizeof(uintptr_t));
    kiln_put_bytes(&key, property.data, property.size);
    return key.failed ? (kiln_span){0} : kiln_buffer_span(&key);
}

static bool note_moving_scale(clip_maker *m, fbx_node *node)
{
    bool is_known = node->scale_moves;
    node->scale_moves = true;
    return is_known || KILN_APPEND(&m->take->arena, &m->moved, node);
}

/* Goes backwards, so that each list is in the order of the layers. */
static bool attach_tracks(clip_maker *m)
{
    for (size_t i = m->take->tracks.count; i-- > 0;) {
        fbx_track *track = &m->take->tracks.items[i];
        fbx_node *node = node_of(track);
        m->is_used[i] = track->channel < FBX_CHANNEL_COUNT;
        if (node) {
            bool differs = leaves(track, node->rest[track->channel], 3);
            track->next = node->tracks;
            node->tracks = differs || has_keys(track) ? track : node->tracks;
            if (differs && track->channel == FBX_SCALING && !note_moving_scale(m, node)) {
                return false;
            }
            continue;
        }
        kiln_span key = key_of(m, track->target, track->property);
        uint32_t *first = key.data ? kiln_table_at(&m->take->arena, &m->other_tracks, key) : NULL;
        if (!first) {
            return false;
        }
        track->next = *first == KILN_NONE ? NULL : &m->take->tracks.items[*first];
        *first = (uint32_t)i;
    }
    return true;
}

static bool note_targets(clip_maker *m, fbx_track *track)
{
    kiln_arena *arena = &m->take->arena;
    fbx_node *target = node_of(track);
    bool ok = !target || KILN_APPEND(arena, &m->moved, target);
    for (const fbx_blend_use *use = track->target->blend_uses; ok && !target && use;
         use = use->next) {
        ok = kiln_fbx_follow(m->fbx, track->target, 1);
        for (fbx_node *node = use->geometry->instances; ok && node && !node->has_morph_tracks;
             node = node->next_instance) {
            node->has_morph_tracks = true;
            ok = KILN_APPEND(arena, &m->moved, node);
        }
    }
    return ok;
}

static int parents_first(const void *left, const void *right)
{
    uint32_t a = (*(fbx_node *const *)left)->index;
    uint32_t b = (*(fbx_node *const *)right)->index;
    return (a > b) - (a < b);
}

/* Adds to the nodes whose scale moves, so that a take costs nothing for those that it leaves alone.
 * A node may be listed several times in a row. */
static bool list_moved(clip_maker *m)
{
    bool ok = true;
    for (size_t i = 0; ok && i < m->moved.count; i++) {
        for (fbx_node *node = m->moved.items[i]->followers; ok && node;
             node = node->next_follower) {
            ok = kiln_fbx_follow(m->fbx, node->object, 1) && note_moving_scale(m, node);
        }
    }
    for (size_t i = 0; ok && i < m->take->tracks.count; i++) {
        ok = note_targets(m, &m->take->tracks.items[i]);
    }
    if (ok && m->moved.count) {
        qsort(m->moved.items, m->moved.count, KILN_ITEM_SIZE(&m->moved), parents_first);
    }
    return ok;
}

/* With `only_scale`, takes just the tracks that move the scale. */
static bool add_moments(clip_maker *m, const fbx_track *track, bool only_scale)
{
    for (; track; track = track->next) {
        if ((!only_scale || track->channel == FBX_SCALING) &&
            !kiln_fbx_add_moments(&m->moments, track)) {
            return false;
        }
    }
    return true;
}

static bool add_motion(clip_maker *m, kiln_motion motion)
{
    const fbx_moments *moments = &m->moments;
    motion.moments = moments->list.items;
    motion.moment_count = moments->list.count;
    motion.frame_rate = m->fbx->frame_rate;
    return kiln_add_motion(m->fbx->ctx, m->fbx->scene, moments->span, &motion);
}

static uint32_t properties_moved_by(const fbx_node *node, fbx_channel channel)
{
    bool has_pivot = false;
    for (size_t i = FBX_ROTATION_PIVOT; i <= FBX_SCALING_PIVOT; i++) {
        has_pivot = has_pivot || kiln_length(kiln_vec3_of(node->rest[i])) > 0;
    }
    if (channel == FBX_ROTATION || channel == FBX_PRE_ROTATION || channel == FBX_POST_ROTATION) {
        return 1U << KILN_ROTATION | (uint32_t)has_pivot << KILN_TRANSLATION;
    }
    return channel == FBX_SCALING ? 1U << KILN_SCALE | (uint32_t)has_pivot << KILN_TRANSLATION
                                  : 1U << KILN_TRANSLATION;
}

/* As three.js's loader has it: a track for each property that has curves, with their keys. */
static bool add_own_keys(clip_maker *m, fbx_node *node)
{
    bool ok = true;
    for (kiln_property property = KILN_TRANSLATION; ok && property <= KILN_SCALE; property++) {
        uint32_t bit = 1U << property;
        kiln_fbx_clear_moments(&m->moments);
        for (const fbx_track *track = node->tracks; ok && track; track = track->next) {
            ok = !(properties_moved_by(node, track->channel) & bit) ||
                 kiln_fbx_add_moments(&m->moments, track);
        }
        if (ok && m->moments.track_count) {
            if (!kiln_fbx_settle_moments(&m->moments)) {
                return false;
            }
            kiln_fbx_ignore_slight_bends(&m->moments, node, property);
            ok = add_motion(m, (kiln_motion){.node = node->index,
                                             .properties = bit,
                                             .keeps_still_keys = true,
                                             .evaluate = evaluate_own,
                                             .source = node});
        }
    }
    return ok;
}

static bool add_node_motion(clip_maker *m, fbx_node *node)
{
    kiln_fbx_clear_moments(&m->moments);
    bool follows_scale =
        node->parent && node->inheritance != FBX_SCALES_AS_MATRIX && node->parent->scale_moves;
    follows_scale &= node->helper != KILN_NONE || node->inheritance == FBX_IGNORES_PARENT_SCALE;
    if (m->fbx->reader->keeps_times && !follows_scale && node->helper == KILN_NONE) {
        return add_own_keys(m, node);
    }
    bool ok = add_moments(m, node->tracks, false);
    for (const fbx_node *above = node;
         ok && follows_scale && above->parent && above->inheritance != FBX_SCALES_AS_MATRIX;
         above = above->parent) {
        ok = add_moments(m, above->parent->tracks, true);
    }
    if (!ok || (!node->tracks && !follows_scale)) {
        return ok;
    }
    return kiln_fbx_settle_moments(&m->moments) &&
           add_motion(
               m, (kiln_motion){.node = node->index, .evaluate = evaluate_own, .source = node}) &&
           (node->helper == KILN_NONE ||
            add_motion(m, (kiln_motion){
                              .node = node->helper, .evaluate = evaluate_helper, .source = node}));
}

static bool add_morph_motion(clip_maker *m, const fbx_node *node)
{
    fbx_geometry *geometry = node->geometry;
    bool moves = false;
    kiln_fbx_clear_moments(&m->moments);
    for (size_t i = 0; i < geometry->blends.count; i++) {
        fbx_blend *blend = &geometry->blends.items[i];
        kiln_span key = key_of(m, blend->owner, blend->property);
        uint32_t first = kiln_table_get(&m->other_tracks, key);
        blend->tracks = first == KILN_NONE ? NULL : &m->take->tracks.items[first];
        for (const fbx_track *track = blend->tracks; track; track = track->next) {
            m->is_used[track - m->take->tracks.items] = true;
            moves = moves || has_keys(track) || leaves(track, &blend->weight, 1);
        }
        if (!key.data || !add_moments(m, blend->tracks, false)) {
            return false;
        }
    }
    if (!moves || geometry->draws_nothing) {
        return kiln_fbx_follow(m->fbx, geometry->object, geometry->blends.count);
    }
    return kiln_fbx_settle_moments(&m->moments) &&
           add_motion(m, (kiln_motion){.node = node->index,
                                       .is_morph = true,
                                       .evaluate = evaluate_morphs,
                                       .source = geometry});
}

static void warn_of_unused(const clip_maker *m)
{
    for (size_t i = 0; i < m->take->tracks.count; i++) {
        const fbx_track *track = &m->take->tracks.items[i];
        fbx_track alone = *track;
        double first[3] = {0};
        alone.layer = NULL;
        /* A layer's weight has been applied, and Blender repeats blend weights on the geometry. */
        if (!m->is_used[i] && has_keys(track) &&
            !kiln_is_among(track->target->record->name, "AnimationLayer Geometry")) {
            kiln_fbx_apply_track(&alone, 0, false, 0, first);
            kiln_warn_about(m->fbx->ctx, KILN_WARNING_DROPPED,
                            kiln_fbx_place_of(m->fbx, track->target), NULL,
                            leaves(&alone, first, 3),
                            "the animation of \"%.*s\" on \"%.*s\" is left out: only transforms "
                            "and morph weights can move",
                            KILN_SHOW(track->property), KILN_SHOW(track->target->name));
        }
    }
}

/* Returns the time of the take's first key, or infinity if it has none. */
static double first_key(const fbx_take *take)
{
    double first = INFINITY;
    for (size_t i = 0; i < 3 * take->tracks.count; i++) {
        const fbx_curve *curve = &take->tracks.items[i / 3].curves[i % 3];
        first = curve->keys.count ? fmin(first, curve->keys.items[0].time) : first;
    }
    return first;
}

/* Exporters write a take whether or not anything moves. One that is empty is no clip. */
bool kiln_fbx_add_clip(fbx_reader *fbx, fbx_take *take)
{
    double first = first_key(take);
    if (isinf(first)) {
        return true;
    }
    const char *name = kiln_fbx_name(fbx, take->name);
    bool has_span = take->end > take->start && !fbx->reader->keeps_times;
    kiln_clip_span span = {name ? kiln_add_clip(fbx->scene, name) : KILN_NONE,
                           has_span ? take->start : fmin(first, 0),
                           has_span ? take->end : INFINITY};
    clip_maker m = {.fbx = fbx,
                    .take = take,
                    .moments = {.fbx = fbx, .arena = &take->arena, .span = span},
                    .is_used = kiln_alloc(&take->arena, take->tracks.count, sizeof *m.is_used)};
    bool ok = span.clip != KILN_NONE && m.is_used && kiln_fbx_count_repeats(&m.moments, take) &&
              attach_tracks(&m) && list_moved(&m);
    for (size_t i = 0; ok && i < m.moved.count; i++) {
        fbx_node *node = m.moved.items[i];
        ok = (i && node == m.moved.items[i - 1]) ||
             (add_node_motion(&m, node) && (!node->has_morph_tracks || add_morph_motion(&m, node)));
    }
    for (size_t i = 0; i < m.moved.count; i++) {
        fbx_node *node = m.moved.items[i];
        node->tracks = NULL;
        node->scale_moves = node->has_morph_tracks = false;
    }
    if (ok) {
        warn_of_unused(&m);
        fbx->scene->clip_count -= !fbx->scene->clips[span.clip].track_count;
    }
    return ok;
}
