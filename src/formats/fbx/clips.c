/* Converts a take to a clip: attaches its tracks to nodes and blend channels, then samples those at
 * the curves' key times. */
#include "formats/fbx/attach.h"
#include "formats/fbx/key_times.h"
#include "formats/fbx/linearity.h"
#include "scene/store.h"

/* For kiln_fbx_charge(). Time counts too, as the bytes that could be written in it. */
enum { MOTION_COST = 512, EVALUATION_COST = 20, TRACK_COST = 4, KEY_COST = 48, WEIGHT_COST = 16 };
static const char SAMPLED[] = "the sampled curves";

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
        const fbx_blend_channel *blend = &geometry->blends.items[i];
        double percent[3] = {blend->weight};
        for (const fbx_track *track = blend->tracks; track; track = track->next) {
            kiln_fbx_apply_track(track, time, before, 0, percent);
        }
        kiln_fbx_set_morph_weights(blend, percent[0], values);
    }
}

typedef struct clip_builder {
    fbx_reader *fbx;
    fbx_attachment attached;
    fbx_key_times key_times;
} clip_builder;

/* With `only_scale`, uses only the scale tracks. */
static bool add_key_times(clip_builder *m, const fbx_track *track, bool only_scale)
{
    for (; track; track = track->next) {
        if ((!only_scale || track->channel == FBX_SCALING) &&
            !kiln_fbx_add_key_times(&m->key_times, track)) {
            return false;
        }
    }
    return true;
}

/* Counts a motion's evaluations, because two keys can describe thousands of revolutions. */
typedef struct metered_motion {
    fbx_reader *fbx;
    const kiln_motion *motion;
    size_t width;
    uint64_t cost;
    bool is_over_limit;
} metered_motion;

/* Once over the limit, gives a constant, which ends the sampling. */
static void evaluate_metered(void *source, double time, bool before, double *values)
{
    metered_motion *metered = source;
    metered->is_over_limit =
        metered->is_over_limit || !kiln_fbx_charge(metered->fbx, SAMPLED, metered->cost);
    if (!metered->is_over_limit) {
        metered->motion->evaluate(metered->motion->source, time, before, values);
    } else if (metered->motion->is_morph) {
        memset(values, 0, metered->width * sizeof *values);
    } else {
        kiln_transform identity = kiln_transform_identity();
        kiln_transform_to_row(&identity, values);
    }
}

static bool add_motion(clip_builder *m, kiln_motion motion)
{
    fbx_reader *fbx = m->fbx;
    const fbx_key_times *key_times = &m->key_times;
    size_t morph_count = motion.is_morph ? kiln_node_morph_count(fbx->scene, motion.node) : 0;
    metered_motion metered = {fbx, &motion, morph_count,
                              EVALUATION_COST + TRACK_COST * key_times->track_count + morph_count,
                              false};
    kiln_motion sampled = motion;
    sampled.evaluate = evaluate_metered;
    sampled.source = &metered;
    sampled.key_times = key_times->list.items;
    sampled.key_time_count = key_times->list.count;
    sampled.frame_rate = fbx->frame_rate;
    size_t old_key_count = fbx->scene->store->key_count;
    uint64_t weights_cost = (uint64_t)morph_count * WEIGHT_COST;
    if (!kiln_fbx_charge(fbx, SAMPLED, MOTION_COST + weights_cost * key_times->list.count) ||
        !kiln_add_motion(fbx->ctx, fbx->scene, key_times->span, &sampled) ||
        metered.is_over_limit) {
        return false;
    }
    return kiln_fbx_charge(fbx, SAMPLED,
                           (fbx->scene->store->key_count - old_key_count) *
                               (KEY_COST + weights_cost / 2));
}

static uint32_t properties_affected_by(const fbx_node *node, fbx_channel channel)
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

/* The properties that need no keys between those of their curves. */
static uint32_t linear_properties_of(const fbx_node *node, bool inherits_animated_scale)
{
    uint32_t nonlinear = inherits_animated_scale ? 1U << KILN_SCALE : 0;
    for (const fbx_track *track = node->tracks; track; track = track->next) {
        bool is_linear =
            !track->layer && (track->channel == FBX_TRANSLATION || track->channel == FBX_SCALING);
        bool is_constant = !track->layer;
        for (size_t i = 0; i < 3; i++) {
            const fbx_curve *curve = &track->curves[i];
            is_linear &= !curve->keys.count || curve->is_piecewise_linear;
            is_constant &= !curve->keys.count || curve->is_constant;
        }
        bool moves_pivot = track->channel >= FBX_ROTATION_PIVOT;
        if (moves_pivot || !(is_linear || is_constant)) {
            nonlinear |= properties_affected_by(node, track->channel);
        }
    }
    return ~nonlinear;
}

/* Matches three.js's loader: one track for each property that has curves, at their key times. */
static bool add_own_keys(clip_builder *m, fbx_node *node)
{
    bool ok = true;
    for (kiln_property property = KILN_TRANSLATION; ok && property <= KILN_SCALE; property++) {
        uint32_t bit = 1U << property;
        kiln_fbx_clear_key_times(&m->key_times);
        for (const fbx_track *track = node->tracks; ok && track; track = track->next) {
            ok = !(properties_affected_by(node, track->channel) & bit) ||
                 kiln_fbx_add_key_times(&m->key_times, track);
        }
        if (ok && m->key_times.track_count) {
            if (!kiln_fbx_merge_key_times(&m->key_times)) {
                return false;
            }
            kiln_fbx_mark_if_linear(&m->key_times, node, property);
            ok = add_motion(m, (kiln_motion){.node = node->index,
                                             .properties = bit,
                                             .keeps_constant_keys = true,
                                             .evaluate = evaluate_own,
                                             .source = node});
        }
    }
    return ok;
}

static bool add_node_motion(clip_builder *m, fbx_node *node)
{
    kiln_fbx_clear_key_times(&m->key_times);
    bool inherits_animated_scale = node->parent && node->inheritance != FBX_SCALES_AS_MATRIX &&
                                   node->parent->has_animated_scale;
    inherits_animated_scale &=
        node->helper != KILN_NONE || node->inheritance == FBX_IGNORES_PARENT_SCALE;
    if (m->fbx->reader->keeps_times && !inherits_animated_scale && node->helper == KILN_NONE) {
        return add_own_keys(m, node);
    }
    bool ok = add_key_times(m, node->tracks, false);
    for (const fbx_node *above = node; ok && inherits_animated_scale && above->parent &&
                                       above->inheritance != FBX_SCALES_AS_MATRIX;
         above = above->parent) {
        ok = add_key_times(m, above->parent->tracks, true);
    }
    if (!ok || (!node->tracks && !inherits_animated_scale)) {
        return ok;
    }
    kiln_motion own = {.node = node->index,
                       .evaluate = evaluate_own,
                       .source = node,
                       .linear_properties = linear_properties_of(node, inherits_animated_scale)};
    if (!kiln_fbx_merge_key_times(&m->key_times) || !add_motion(m, own)) {
        return false;
    }
    kiln_motion helper = {.node = node->helper, .evaluate = evaluate_helper, .source = node};
    return node->helper == KILN_NONE || add_motion(m, helper);
}

static bool add_morph_motion(clip_builder *m, const fbx_node *node)
{
    fbx_geometry *geometry = node->geometry;
    bool moves = false;
    kiln_fbx_clear_key_times(&m->key_times);
    for (size_t i = 0; i < geometry->blends.count; i++) {
        fbx_blend_channel *blend = &geometry->blends.items[i];
        if (!kiln_fbx_attach_blend(&m->attached, blend) ||
            !add_key_times(m, blend->tracks, false)) {
            return false;
        }
        for (const fbx_track *track = blend->tracks; track; track = track->next) {
            moves = moves || kiln_fbx_has_keys(track) ||
                    kiln_fbx_differs_from(track, &blend->weight, 1);
        }
    }
    if (!moves || geometry->is_empty) {
        return kiln_fbx_count_visits(m->fbx, geometry->object, geometry->blends.count);
    }
    return kiln_fbx_merge_key_times(&m->key_times) &&
           add_motion(m, (kiln_motion){.node = node->mesh_node,
                                       .is_morph = true,
                                       .evaluate = evaluate_morphs,
                                       .source = geometry});
}

static void warn_of_unused(const fbx_reader *fbx, const fbx_take *take)
{
    for (size_t i = 0; i < take->tracks.count; i++) {
        const fbx_track *track = &take->tracks.items[i];

        /* A layer's weight has been applied, and Blender repeats blend weights on the geometry. */
        if (!track->is_used && track->varies &&
            !kiln_is_among(track->target->record->name, "AnimationLayer Geometry")) {
            kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, track->target),
                      "the animation of \"%.*s\" on \"%.*s\" has no counterpart in a clip, and is "
                      "left out",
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

/* Exporters write a take even if nothing is animated. An empty take gives no clip. */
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
    clip_builder m = {
        fbx, {.fbx = fbx, .take = take}, {.fbx = fbx, .arena = &take->arena, .span = span}};
    bool ok = span.clip != KILN_NONE && kiln_fbx_count_repeats(&m.key_times, take) &&
              kiln_fbx_attach(&m.attached);
    for (size_t i = 0; ok && i < m.attached.animated.count; i++) {
        fbx_node *node = m.attached.animated.items[i];
        ok = add_node_motion(&m, node) && (!node->has_morph_tracks || add_morph_motion(&m, node));
    }
    ok = ok && kiln_fbx_add_property_tracks(&m.key_times, take);
    kiln_fbx_detach(&m.attached);
    if (ok) {
        warn_of_unused(fbx, take);
        const kiln_clip *clip = &fbx->scene->clips[span.clip];
        fbx->scene->clip_count -= !clip->track_count && !clip->pointer_track_count;
    }
    return ok;
}
