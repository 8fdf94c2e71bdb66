/* Channels become clips: those that an <animation_clip> names, and one for all the rest. */
#include "formats/collada/reader.h"

#include <meshkiln/build.h>

#include <math.h>
#include <stdlib.h>

enum { ELEMENT_COST = 128 }; /* for kiln_dae_charge() */

/* All clips are planned before any is sampled, so that too much is refused at once. */
typedef struct clip_plan {
    kiln_clip_span span;
    KILN_LIST(dae_channel *) channels;
} clip_plan;

typedef KILN_LIST(clip_plan) plan_list;

/* Channels of equal rank are sampled together. */
static size_t target_rank(const dae_channel *channel)
{
    if (channel->property) {
        return 3 * channel->owner->offset + 2;
    }
    return 3 * (size_t)kiln_dae_animated_nodes(channel)->items[0] + !channel->node;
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

static bool fill_clip(dae_reader *dae, const clip_plan *plan)
{
    dae_channel **channels = plan->channels.items;
    size_t count = plan->channels.count;
    if (count) {
        qsort(channels, count, sizeof(dae_channel *), by_target);
    }
    bool ok = true;
    for (size_t first = 0, next = 0; ok && first < count; first = next) {
        while (next < count && target_rank(channels[next]) == target_rank(channels[first])) {
            next++;
        }
        ok = channels[first]->property
                 ? kiln_dae_add_property_tracks(dae, plan->span, channels + first, next - first)
                 : kiln_dae_add_tracks(dae, plan->span, channels + first, next - first);
    }
    return ok;
}

static bool plan_channel(dae_reader *dae, clip_plan *plan, dae_channel *channel)
{
    channel->is_in_clip = true;
    if (channel->property ? !channel->owner->cache : !kiln_dae_animated_nodes(channel)->count) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, channel->element),
                  "the animation of \"%.200s\" is left out, since that is not in the scene",
                  kiln_xml_attribute(channel->element, "target"));
        return true;
    }
    const dae_morph *morph = channel->morph ? channel->morph->cache : NULL;
    if (morph && channel->first + channel->curve.values.width > morph->targets.count) {
        kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, channel->element),
                  "the animation of \"%.200s\" is left out, since the morph has only %zu weights",
                  kiln_xml_attribute(channel->element, "target"), morph->targets.count);
        return true;
    }
    return kiln_dae_charge_channel(dae, channel, plan->span) &&
           KILN_APPEND(dae->scratch, &plan->channels, channel);
}

static double seconds(dae_reader *dae, const xml_element *clip, const char *attribute,
                      double fallback)
{
    return kiln_dae_number_in(
        dae, clip, kiln_span_trim(kiln_span_of(kiln_xml_attribute(clip, attribute))), fallback);
}

static bool add_plan(dae_reader *dae, const char *name, clip_plan plan, plan_list *plans)
{
    plan.span.clip = kiln_add_clip(dae->scene, name);
    return plan.span.clip != KILN_NONE && KILN_APPEND(dae->scratch, plans, plan);
}

static bool plan_named_clip(dae_reader *dae, const xml_element *clip, plan_list *plans)
{
    double start = seconds(dae, clip, "start", 0);
    double end = seconds(dae, clip, "end", start);
    clip_plan plan = {.span = {.start = start, .end = end > start ? end : INFINITY}};
    for (const xml_element *instance = kiln_xml_child(clip, "instance_animation"); instance;
         instance = kiln_xml_next(instance)) {
        const xml_element *animation = kiln_dae_resolve(dae, instance, "url", "animation");
        for (const xml_element *element = animation; element;
             element = kiln_xml_walk(element, animation)) {
            if (!kiln_dae_charge(dae, instance, ELEMENT_COST) ||
                (kiln_xml_is(element, "channel") && element->cache &&
                 !plan_channel(dae, &plan, element->cache))) {
                return false;
            }
        }
    }
    return add_plan(dae, kiln_dae_name(clip), plan, plans);
}

/* The clip starts at 0, or at the earliest key if that is negative: track times cannot be. */
static bool plan_default_clip(dae_reader *dae, plan_list *plans)
{
    clip_plan plan = {.span = {.start = 0, .end = INFINITY}};
    for (size_t i = 0; i < dae->channels.count; i++) {
        dae_channel *channel = dae->channels.items[i];
        if (channel->is_in_clip) {
            continue;
        }
        plan.span.start = fmin(plan.span.start, channel->curve.times.floats[0]);
        if (!plan_channel(dae, &plan, channel)) {
            return false;
        }
    }
    return !plan.channels.count || add_plan(dae, "default", plan, plans);
}

bool kiln_dae_read_clips(dae_reader *dae)
{
    plan_list plans = {0};
    for (const xml_element *library = kiln_xml_child(dae->xml.root, "library_animation_clips");
         library; library = kiln_xml_next(library)) {
        for (const xml_element *clip = kiln_xml_child(library, "animation_clip"); clip;
             clip = kiln_xml_next(clip)) {
            if (!plan_named_clip(dae, clip, &plans)) {
                return false;
            }
        }
    }
    size_t named_count = plans.count;
    bool ok = plan_default_clip(dae, &plans);
    for (size_t i = 0; ok && i < plans.count; i++) {
        ok = fill_clip(dae, &plans.items[i]);
    }

    /* The default clip is the last, and may have only had constant properties. */
    kiln_scene *scene = dae->scene;
    if (ok && plans.count > named_count && !scene->clips[scene->clip_count - 1].track_count &&
        !scene->clips[scene->clip_count - 1].pointer_track_count) {
        scene->clip_count--;
    }
    return ok;
}
