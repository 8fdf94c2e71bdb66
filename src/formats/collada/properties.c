/* Animated visibility, cameras, lights and materials. The channels override the numbers of their
 * target elements, so the code that reads the rest state also gives the state at any time. */
#include "formats/collada/reader.h"
#include "io/property_tracks.h"

/* For kiln_dae_charge(): what an evaluation costs beyond the owner's text, and each channel in it.
 */
enum { EVALUATION_COST = 256, CHANNEL_COST = 64 };

typedef struct property_source {
    dae_reader *dae;
    const xml_element *owner;
    const dae_effect *effect;
    kiln_element_kind kind;
    bool failed;
} property_source;

void kiln_dae_override(dae_reader *dae, const xml_element *element, double *values, size_t count)
{
    for (size_t i = 0; i < dae->override_count; i++) {
        dae_channel *channel = dae->overrides[i];
        if (channel->property != element) {
            continue;
        }
        double sampled[4];
        kiln_dae_evaluate(&channel->curve, dae->time, dae->is_before, false, sampled);
        for (size_t k = 0; k < channel->curve.values.width && channel->first + k < count; k++) {
            values[channel->first + k] = kiln_clamp(sampled[k], -1e30, 1e30);
        }
        channel->has_effect = true;
    }
}

static bool read_state(const property_source *source, kiln_element_state *state)
{
    dae_reader *dae = source->dae;
    switch (source->kind) {
    case KILN_ELEMENT_CAMERA:
        kiln_dae_read_camera(dae, source->owner, &state->camera);
        return true;
    case KILN_ELEMENT_LIGHT:
        return kiln_dae_read_light(dae, source->owner, &state->light);
    case KILN_ELEMENT_MATERIAL:
        return kiln_dae_read_factors(dae, source->effect, &state->material);
    default: {
        double visibility = 1;
        kiln_dae_override(dae, dae->overrides[0]->property, &visibility, 1);
        state->node.hidden = visibility < 0.5;
        return true;
    }
    }
}

static void evaluate(void *user, double time, bool before, kiln_element_state *state)
{
    property_source *source = user;
    dae_reader *dae = source->dae;
    size_t text_size = source->kind == KILN_ELEMENT_NODE ? 0 : source->owner->size;
    size_t cost = EVALUATION_COST + CHANNEL_COST * dae->override_count + text_size / 4;
    dae->time = time;
    dae->is_before = before;
    source->failed = source->failed || !kiln_dae_charge(dae, source->owner, (double)cost) ||
                     !read_state(source, state);
}

static bool add_element(kiln_clip_span span, kiln_property_motion motion, kiln_element_kind kind,
                        uint32_t index)
{
    property_source *source = motion.source;
    source->kind = motion.kind = kind;
    motion.index = index;
    return kiln_add_property_tracks(source->dae->ctx, source->dae->scene, span, &motion) &&
           !source->failed;
}

static bool add_elements(dae_reader *dae, kiln_clip_span span, const xml_element *owner,
                         const dae_key_times *times)
{
    property_source source = {.dae = dae, .owner = owner};
    kiln_property_motion motion = {.evaluate = evaluate,
                                   .source = &source,
                                   .key_times = times->items,
                                   .key_time_count = times->count};
    bool ok = true;
    if (kiln_xml_is(owner, "effect")) {
        for (const dae_effect_use *use = owner->cache; ok && use; use = use->next) {
            source.effect = use->effect;
            ok = add_element(span, motion, KILN_ELEMENT_MATERIAL, use->material);
        }
    } else if (kiln_xml_is(owner, "node")) {
        const dae_indices *nodes = &((const dae_node *)owner->cache)->instances;
        for (size_t i = 0; ok && i < nodes->count; i++) {
            ok = add_element(span, motion, KILN_ELEMENT_NODE, nodes->items[i]);
        }
    } else {
        ok = add_element(span, motion,
                         kiln_xml_is(owner, "camera") ? KILN_ELEMENT_CAMERA : KILN_ELEMENT_LIGHT,
                         *(const uint32_t *)owner->cache);
    }
    return ok;
}

bool kiln_dae_add_property_tracks(dae_reader *dae, kiln_clip_span span,
                                  dae_channel *const *channels, size_t count)
{
    kiln_arena arena = {.budget = dae->scratch->budget};
    dae_key_times times = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_dae_list_key_times(&arena, channels[i], span, &times);
    }
    times.count = kiln_merge_key_times(times.items, times.count);
    dae->overrides = channels;
    dae->override_count = count;
    ok = ok && add_elements(dae, span, channels[0]->owner, &times);
    dae->override_count = 0;
    kiln_arena_free(&arena);
    for (size_t i = 0; i < count; i++) {
        kiln_warn_about(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, channels[i]->element),
                        NULL, !channels[i]->has_effect,
                        "the animation of \"%.200s\" has no counterpart in a clip, and is left out",
                        kiln_xml_attribute(channels[i]->element, "target"));
    }
    return ok;
}
