#include "formats/fbx/attach.h"

#include <stdlib.h>

/* Returns the node whose transform the track animates, or NULL. Sets the track's `channel`. */
static fbx_node *node_of(fbx_track *track)
{
    track->channel = FBX_CHANNEL_COUNT;
    for (uint32_t i = 0; kiln_fbx_is(track->target, "Model", NULL) && i < FBX_CHANNEL_COUNT; i++) {
        if (kiln_span_is(track->property, kiln_fbx_channel_names[i])) {
            track->channel = i;
            return track->target->cache;
        }
    }
    return NULL;
}

bool kiln_fbx_differs_from(const fbx_track *track, const double *rest, size_t count)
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

bool kiln_fbx_has_keys(const fbx_track *track)
{
    return track->curves[0].keys.count || track->curves[1].keys.count ||
           track->curves[2].keys.count;
}

static bool scales_nonuniformly(const fbx_node *node, const fbx_track *track)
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
            if (kiln_fbx_is_nonuniform(kiln_vec3_of(scale))) {
                return true;
            }
        }
    }
    return false;
}

bool kiln_fbx_prescan_take(fbx_reader *fbx, fbx_take *take)
{
    (void)fbx;
    for (size_t i = 0; i < take->tracks.count; i++) {
        fbx_track *track = &take->tracks.items[i];
        fbx_node *node = node_of(track);
        if (!node || !kiln_fbx_differs_from(track, node->rest[track->channel], 3)) {
            continue;
        }
        node->has_nonuniform_scale |=
            track->channel == FBX_SCALING && scales_nonuniformly(node, track);
        node->has_animated_rotation |= track->channel == FBX_ROTATION ||
                                       track->channel == FBX_PRE_ROTATION ||
                                       track->channel == FBX_POST_ROTATION;
    }
    return true;
}

static kiln_span key_of(fbx_attachment *a, const fbx_object *target, kiln_span property)
{
    kiln_buffer key = {.arena = &a->take->arena};
    kiln_put_bytes(&key, &(uintptr_t){(uintptr_t)target}, sizeof(uintptr_t));
    kiln_put_bytes(&key, property.data, property.size);
    return key.failed ? (kiln_span){0} : kiln_buffer_span(&key);
}

static bool mark_animated_scale(fbx_attachment *a, fbx_node *node)
{
    bool is_known = node->has_animated_scale;
    node->has_animated_scale = true;
    return is_known || KILN_APPEND(&a->take->arena, &a->animated, node);
}

static bool varies(const fbx_track *track)
{
    fbx_track alone = *track;
    double first[3] = {0};
    alone.layer = NULL;
    kiln_fbx_apply_track(&alone, 0, false, 0, first);
    return kiln_fbx_differs_from(&alone, first, 3);
}

/* Iterates backwards, so that each linked list ends up in layer order. */
static bool attach_tracks(fbx_attachment *a)
{
    for (size_t i = a->take->tracks.count; i-- > 0;) {
        fbx_track *track = &a->take->tracks.items[i];
        fbx_node *node = node_of(track);
        track->is_used = track->channel < FBX_CHANNEL_COUNT;
        if (node) {
            bool differs = kiln_fbx_differs_from(track, node->rest[track->channel], 3);
            track->next = node->tracks;
            node->tracks = differs || kiln_fbx_has_keys(track) ? track : node->tracks;
            if (differs && track->channel == FBX_SCALING && !mark_animated_scale(a, node)) {
                return false;
            }
            continue;
        }
        kiln_span key = key_of(a, track->target, track->property);
        uint32_t *first = key.data ? kiln_table_at(&a->take->arena, &a->other_tracks, key) : NULL;
        if (!first) {
            return false;
        }
        track->next = *first == KILN_NONE ? NULL : &a->take->tracks.items[*first];
        *first = (uint32_t)i;
        track->varies = varies(track);
        track->next_of_object = track->target->tracks;
        track->target->tracks = track;
    }
    return true;
}

static bool list_targets(fbx_attachment *a, fbx_track *track)
{
    kiln_arena *arena = &a->take->arena;
    fbx_node *target = node_of(track);
    bool ok = !target || KILN_APPEND(arena, &a->animated, target);
    for (const fbx_blend_use *use = track->target->blend_uses; ok && !target && use;
         use = use->next) {
        ok = kiln_fbx_count_visits(a->fbx, track->target, 1);
        for (fbx_node *node = use->geometry->instances; ok && node && !node->has_morph_tracks;
             node = node->next_instance) {
            node->has_morph_tracks = true;
            ok = KILN_APPEND(arena, &a->animated, node);
        }
    }
    return ok;
}

static int parents_first(const void *left, const void *right)
{
    uint32_t first = (*(fbx_node *const *)left)->index;
    uint32_t second = (*(fbx_node *const *)right)->index;
    return (first > second) - (first < second);
}

static void sort_animated(fbx_attachment *a)
{
    fbx_node **nodes = a->animated.items;
    size_t kept = 0;
    if (a->animated.count) {
        qsort(nodes, a->animated.count, KILN_ITEM_SIZE(&a->animated), parents_first);
    }
    for (size_t i = 0; i < a->animated.count; i++) {
        if (!kept || nodes[i] != nodes[kept - 1]) {
            nodes[kept++] = nodes[i];
        }
    }
    a->animated.count = kept;
}

bool kiln_fbx_attach(fbx_attachment *a)
{
    bool ok = attach_tracks(a);

    /* So far the list holds the nodes with animated scale. Add those that inherit it. */
    for (size_t i = 0; ok && i < a->animated.count; i++) {
        for (fbx_node *node = a->animated.items[i]->scale_dependents; ok && node;
             node = node->next_scale_dependent) {
            ok = kiln_fbx_count_visits(a->fbx, node->object, 1) && mark_animated_scale(a, node);
        }
    }
    for (size_t i = 0; ok && i < a->take->tracks.count; i++) {
        ok = list_targets(a, &a->take->tracks.items[i]);
    }
    sort_animated(a);
    return ok;
}

bool kiln_fbx_attach_blend(fbx_attachment *a, fbx_blend_channel *blend)
{
    kiln_span key = key_of(a, blend->owner, blend->property);
    uint32_t first = key.data ? kiln_table_get(&a->other_tracks, key) : KILN_NONE;
    blend->tracks = first == KILN_NONE ? NULL : &a->take->tracks.items[first];
    for (fbx_track *track = blend->tracks; track; track = track->next) {
        track->is_used = true;
    }
    return key.data != NULL;
}

void kiln_fbx_detach(const fbx_attachment *a)
{
    for (size_t i = 0; i < a->take->tracks.count; i++) {
        a->take->tracks.items[i].target->tracks = NULL;
    }
    for (size_t i = 0; i < a->animated.count; i++) {
        fbx_node *node = a->animated.items[i];
        node->tracks = NULL;
        node->has_animated_scale = node->has_morph_tracks = false;
    }
}
