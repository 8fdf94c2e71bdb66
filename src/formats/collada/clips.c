/* Channels become clips: those that an <animation_clip> names, and one for all the rest. */
#include "base/maths.h"
#include "base/numbers.h"
#include "formats/collada/reader.h"
#include "process/tracks.h"

#include <meshkiln/build.h>

#include <stdlib.h>

typedef KILN_LIST(dae_channel *) channel_list;

/* The channels of one clip that move one node, or one morph's weights. */
typedef struct mover {
    dae_channel *const *channels;
    size_t count;
    dae_step *steps; /* a copy to write to */
    const dae_morph *morph;
    double signs[3];
    bool is_sheared;
} mover;

static const dae_indices *nodes_of(const dae_channel *channel)
{
    static const dae_indices none = {0};
    if (channel->node) {
        return &channel->node->instances;
    }
    return channel->morph->memo ? &((const dae_morph *)channel->morph->memo)->nodes : &none;
}

static size_t target_rank(const dae_channel *channel)
{
    const dae_indices *nodes = nodes_of(channel);
    return nodes->count ? 2 * (size_t)nodes->items[0] + !channel->node : SIZE_MAX;
}

static int by_target(const void *left, const void *right)
{
    const dae_channel *a = *(dae_channel *const *)left;
    const dae_channel *b = *(dae_channel *const *)right;
    if (target_rank(a) != target_rank(b)) {
        return target_rank(a) < target_rank(b) ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static bool moves_matrix(const dae_channel *channel)
{
    return channel->node && channel->curve.values.width == 16;
}

static void evaluate_node(void *source, double time, bool before, double *values)
{
    mover *m = source;
    for (size_t i = 0; i < m->count; i++) {
        const dae_channel *channel = m->channels[i];
        kiln_dae_evaluate(&channel->curve, time, before, moves_matrix(channel),
                          m->steps[channel->step].values + channel->first);
    }
    kiln_transform transform;
    kiln_matrix matrix;
    m->is_sheared |=
        !kiln_dae_compose(m->steps, m->channels[0]->node->steps.count, &transform, &matrix);
    if (m->steps[m->channels[0]->step].kind == DAE_MATRIX) {
        kiln_transform_match_signs(&transform, m->signs);
    }
    kiln_transform_to_row(&transform, values);
}

static void evaluate_morph(void *source, double time, bool before, double *values)
{
    const mover *m = source;
    size_t count = m->morph->targets.count;
    for (size_t i = 0; i < count; i++) {
        values[i] = m->morph->targets.items[i].weight;
    }
    for (size_t i = 0; i < m->count; i++) {
        const dae_channel *channel = m->channels[i];
        kiln_dae_evaluate(&channel->curve, time, before, false, values + channel->first);
    }
}

static kiln_moment *list_moments(kiln_arena *arena, const mover *m, size_t *count)
{
    for (size_t i = 0; i < m->count; i++) {
        *count += m->channels[i]->curve.times.count;
    }
    /* Between a matrix's keys, a track that turns it whole is better than its numbers mixed. */
    const dae_node *node = m->channels[0]->node;
    bool is_matrix = node && node->steps.count == 1 && node->steps.items[0].kind == DAE_MATRIX;
    kiln_moment *moments = kiln_alloc(arena, *count, sizeof *moments);
    kiln_moment *next = moments;
    for (size_t i = 0; moments && i < m->count; i++) {
        const dae_curve *curve = &m->channels[i]->curve;
        for (size_t key = 0; key < curve->times.count; key++, next++) {
            double time = curve->times.floats[key * curve->times.stride];
            bool jumps =
                key && (curve->interpolations[key - 1] == DAE_STEP || time == next[-1].time);
            bool is_curved = curve->interpolations[key] > DAE_STEP && !moves_matrix(m->channels[i]);
            *next = (kiln_moment){time, jumps, !is_matrix || is_curved};
        }
    }
    return moments;
}

static bool add_mover(dae_reader *dae, kiln_clip_span span, mover *m)
{
    const dae_channel *first = m->channels[0];
    const dae_indices *nodes = nodes_of(first);
    if (!nodes->count) {
        return true;
    }
    kiln_arena arena = {.budget = dae->scratch->budget};
    kiln_motion motion = {.is_morph = !first->node, .keeps_still_keys = true, .source = m};
    motion.evaluate = first->node ? evaluate_node : evaluate_morph;
    motion.moments = list_moments(&arena, m, &motion.moment_count);
    bool ok = motion.moments != NULL;
    if (first->node) {
        m->steps = kiln_duplicate(&arena, first->node->steps.items, first->node->steps.count,
                                  sizeof *m->steps);
        memcpy(m->signs, dae->scene->nodes[nodes->items[0]].transform.scale, sizeof m->signs);
        ok = ok && m->steps;
    } else {
        m->morph = first->morph->memo;
    }
    for (size_t i = 0; ok && i < nodes->count; i++) {
        motion.node = nodes->items[i];
        ok = kiln_add_motion(dae->ctx, dae->scene, span, &motion);
    }
    kiln_warn_about(
        dae->ctx, KILN_WARNING_APPROXIMATED, kiln_dae_place(dae, first->element), NULL,
        m->is_sheared,
        "the moving node \"%.200s\" is sheared, and gets the nearest rotation and scale",
        dae->scene->nodes[nodes->items[0]].name);
    kiln_arena_free(&arena);
    return ok;
}

static bool add_clip(dae_reader *dae, const char *name, double start, double end,
                     channel_list *channels)
{
    kiln_clip_span span = {kiln_add_clip(dae->scene, name), start, end};
    if (channels->count) {
        qsort(channels->items, channels->count, sizeof(dae_channel *), by_target);
    }
    bool ok = span.clip != KILN_NONE;
    for (size_t first = 0, next = 0; ok && first < channels->count; first = next) {
        while (next < channels->count &&
               target_rank(channels->items[next]) == target_rank(channels->items[first])) {
            next++;
        }
        ok = add_mover(dae, span,
                       &(mover){.channels = channels->items + first, .count = next - first});
    }
    return ok;
}

static bool take_channel(dae_reader *dae, channel_list *list, dae_channel *channel)
{
    channel->is_in_clip = true;
    if (!nodes_of(channel)->count) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, channel->element),
                  "the animation of \"%.200s\" is left out, since that is not in the scene",
                  kiln_xml_attribute(channel->element, "target"));
        return true;
    }
    const dae_morph *morph = channel->node ? NULL : channel->morph->memo;
    if (morph && channel->first + channel->curve.values.width > morph->targets.count) {
        kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, channel->element),
                  "the animation of \"%.200s\" is left out, since the morph has only %zu weights",
                  kiln_xml_attribute(channel->element, "target"), morph->targets.count);
        return true;
    }
    return KILN_APPEND(dae->scratch, list, channel);
}

static double seconds(const xml_element *clip, const char *attribute, double otherwise)
{
    double value = 0;
    kiln_span text = kiln_span_trim(kiln_span_of(kiln_xml_attribute(clip, attribute)));
    return kiln_word_to_double(text, &value, &(bool){false}) && isfinite((float)value) ? value
                                                                                       : otherwise;
}

static bool read_named_clip(dae_reader *dae, const xml_element *clip, channel_list *list)
{
    list->count = 0;
    for (const xml_element *instance = kiln_xml_child(clip, "instance_animation"); instance;
         instance = kiln_xml_next(instance)) {
        const xml_element *animation = kiln_dae_follow(dae, instance, "url", "animation");
        for (const xml_element *element = animation; element;
             element = kiln_xml_walk(element, animation)) {
            if (kiln_xml_is(element, "channel") && element->memo &&
                !take_channel(dae, list, element->memo)) {
                return false;
            }
        }
    }
    double start = seconds(clip, "start", 0);
    double end = seconds(clip, "end", start);
    return add_clip(dae, kiln_dae_name(clip), start, end > start ? end : INFINITY, list);
}

bool kiln_dae_read_clips(dae_reader *dae)
{
    channel_list list = {0};
    for (const xml_element *library = kiln_xml_child(dae->xml.root, "library_animation_clips");
         library; library = kiln_xml_next(library)) {
        for (const xml_element *clip = kiln_xml_child(library, "animation_clip"); clip;
             clip = kiln_xml_next(clip)) {
            if (!read_named_clip(dae, clip, &list)) {
                return false;
            }
        }
    }
    double start = 0; /* or the earliest key, since tracks cannot start before 0 */
    list.count = 0;
    for (size_t i = 0; i < dae->channels.count; i++) {
        dae_channel *channel = dae->channels.items[i];
        start = channel->is_in_clip ? start : fmin(start, channel->curve.times.floats[0]);
        if (!channel->is_in_clip && !take_channel(dae, &list, channel)) {
            return false;
        }
    }
    return !list.count || add_clip(dae, "default", start, INFINITY, &list);
}
